//! Members of structs and unions (C17 6.5.2.3), and `offsetof`.

use jib_syntax::ast::{self, Designator, Identifier};
use jib_syntax::{Diagnostic, Name, Span};

use super::Operand;
use crate::check::Checker;
use crate::tree::{ExprId, PlaceId, PlaceKind, Sequence};
use crate::types::{BitField, Field, Qualifiers, RecordId, RecordKind, Type, TypeKind};

impl Checker<'_> {
    pub fn member_access(
        &mut self,
        base: ast::ExprId,
        member: Identifier,
        arrow: bool,
        span: Span,
    ) -> Operand {
        let base = self.operand(base);
        let place = self
            .record_place(base, member, arrow)
            .and_then(|base| self.member_place(base, member, span));
        place.map_or_else(|| Operand::Value(self.invalid(span)), Operand::Place)
    }

    /// The record on the left of `.` or `->`.
    fn record_place(&mut self, base: Operand, member: Identifier, arrow: bool) -> Option<PlaceId> {
        let written = self.type_of_operand(base);
        let is_record = self.types.record(written).is_some();
        if let (Operand::Place(place), false, true) = (base, arrow, is_record) {
            return Some(place);
        }
        let value = self.load(base);
        let (ty, span) = (self.body[value].ty, self.body[value].span);
        let pointee =
            self.types.pointee(ty).filter(|&pointee| self.types.record(pointee).is_some());
        let error = |problem: &str| {
            Diagnostic::error(member.span, format!("{} {problem}", self.quoted(written)))
        };
        let text = self.text(member.name);
        let error = match (pointee, arrow) {
            (Some(record), true) => return Some(self.pointed_to(value, record, span)),
            (None, false) if is_record => {
                return Some(self.place(PlaceKind::Temporary(value), ty, span));
            }
            _ if self.types.is_error(ty) => return None,
            (Some(_), false) => error("is a pointer, so '.' cannot be applied to it")
                .with_help(format!("did you mean '->{text}'?")),
            (None, true) if is_record => error("is not a pointer, so '->' cannot be applied to it")
                .with_help(format!("did you mean '.{text}'?")),
            (None, true) => error("is not a pointer to a struct or union"),
            (None, false) => error("is not a struct or union"),
        };
        self.report(error);
        None
    }

    fn member_place(&mut self, base: PlaceId, member: Identifier, span: Span) -> Option<PlaceId> {
        self.require_member(self.body[base].ty, member)?;
        self.find_member(base, member.name, span)
    }

    /// The position of the field of `ty` that is `member` or holds it; reports if there is none.
    pub fn require_member(&mut self, ty: Type, member: Identifier) -> Option<u32> {
        let TypeKind::Record(id) = self.types.kind(ty) else {
            if !self.types.is_error(ty) {
                self.error(member.span, format!("{} has no members", self.quoted(ty)));
            }
            return None;
        };
        if let Some(&position) = self.types[id].members.get(&member.name) {
            return Some(position);
        }
        if self.types[id].complete {
            let message = format!(
                "no member named '{}' in {}",
                self.text(member.name),
                self.quoted(ty.unqualified())
            );
            let error = Diagnostic::error(member.span, message);
            self.report(self.with_suggestion(error, member.name, self.member_names(id)));
        } else {
            self.incomplete(ty.unqualified(), member.span, "member access into the");
        }
        None
    }

    pub fn member_names(&self, id: RecordId) -> impl Iterator<Item = (Name, Span)> {
        let record = &self.types[id];
        record
            .members
            .iter()
            .map(|(&name, &position)| (name, record.fields[position as usize].span))
    }

    /// Steps through anonymous members to the one called `name`.
    pub(super) fn find_member(
        &mut self,
        mut base: PlaceId,
        name: Name,
        span: Span,
    ) -> Option<PlaceId> {
        loop {
            let inherited = self.body[base].ty.qualifiers().without(Qualifiers::ATOMIC);
            let record = self.types.record(self.body[base].ty)?;
            let field = *record.members.get(&name)?;
            let Field { name, ty, offset, bits, .. } = record.fields[field as usize];
            base = self.place(
                PlaceKind::Member { base, offset, bits, field },
                ty.with(inherited),
                span,
            );
            if name.is_some() {
                return Some(base);
            }
        }
    }

    pub fn bit_field(&self, place: PlaceId) -> Option<BitField> {
        match self.body[place].kind {
            PlaceKind::Member { bits, .. } => bits,
            _ => None,
        }
    }

    /// The field that `place` is, and whether nothing follows it in its record.
    pub fn field_of(&self, place: PlaceId) -> Option<(&Field, bool)> {
        let PlaceKind::Member { base, field, .. } = self.body[place].kind else { return None };
        let record = self.types.record(self.body[base].ty)?;
        let is_last = record.kind == RecordKind::Union || field as usize + 1 == record.fields.len();
        Some((&record.fields[field as usize], is_last))
    }

    pub fn offset_of(&mut self, ty: ast::TypeNameId, path: &[Designator], span: Span) -> ExprId {
        let ty = self.type_name(ty);
        let null = self.int(0, Type::VOID_POINTER, span);
        let record = self.object_at(null, ty);
        let Some(place) =
            path.iter().try_fold(record, |place, &step| self.offset_step(place, step, span))
        else {
            return self.invalid(span);
        };
        let address = self.address_of(Operand::Place(place), span);
        let offset = self.convert(address, Type::ULONG);
        self.folded(offset).unwrap_or(offset)
    }

    /// No object is accessed, so no index is checked: `offsetof(struct s, tail[n])` is a size.
    fn offset_step(&mut self, place: PlaceId, step: Designator, span: Span) -> Option<PlaceId> {
        match (step, self.types.element(self.body[place].ty)) {
            (Designator::Member(member), _) => self.member_place(place, member, span),
            (Designator::Index(index), Some((ty, _))) => {
                let index = self.integer_value(index, "an index")?;
                let base = Sequence::Array(place);
                Some(self.place(
                    PlaceKind::Element { base, index, length: None, end_allowed: true },
                    ty,
                    span,
                ))
            }
            _ => {
                self.error(span, "'offsetof' can index only an array, and with one index");
                None
            }
        }
    }
}
