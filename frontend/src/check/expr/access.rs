//! Members, elements and addresses, and which length each index is checked against.

use jib_syntax::ast::{self, Designator, Identifier};
use jib_syntax::{Diagnostic, Name, Span};

use super::Operand;
use crate::check::Checker;
use crate::tree::{ExprId, ExprKind, LocalId, Place, PlaceId, PlaceKind, Sequence};
use crate::types::{BitField, Field, Length, Qualifiers, RecordId, RecordKind, Type, TypeKind};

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
    fn find_member(&mut self, mut base: PlaceId, name: Name, span: Span) -> Option<PlaceId> {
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

    pub fn index(
        &mut self,
        base: ast::ExprId,
        index: ast::ExprId,
        bracket: Span,
        span: Span,
    ) -> Operand {
        let (mut base, mut index) = (self.operand(base), self.operand(index));
        let is_index_first = self.types.is_integer(self.type_of_operand(base))
            && !self.types.is_arithmetic(self.type_of_operand(index));
        if is_index_first {
            (base, index) = (index, base);
        }
        let index = self.load(index);
        let element = self.element(base, index, bracket, span);
        if let Some(element) = element.filter(|_| is_index_first) {
            self.evaluate_index_first(element);
        }
        element.map_or_else(|| Operand::Value(self.invalid(span)), Operand::Place)
    }

    /// An element evaluates its base first, which in `i[a]` is the right operand.
    fn evaluate_index_first(&mut self, element: PlaceId) {
        let Place { kind: PlaceKind::Element { base, index, length, end_allowed }, ty, span } =
            self.body[element]
        else {
            return;
        };
        let mut setup = Vec::new();
        let index = self.reusable(index, &mut setup);
        if setup.is_empty() {
            return;
        }
        let start = match base {
            Sequence::Pointer(pointer) => pointer,
            Sequence::Array(array) => self.address(array, ty, span),
        };
        let base = Sequence::Pointer(self.after(setup, start));
        self.body.places[element].kind = PlaceKind::Element { base, index, length, end_allowed };
    }

    fn element(
        &mut self,
        base: Operand,
        index: ExprId,
        bracket: Span,
        span: Span,
    ) -> Option<PlaceId> {
        let (base_type, index_type) = (self.type_of_operand(base), self.body[index].ty);
        if self.types.is_error(base_type) || self.types.is_error(index_type) {
            return None;
        }
        if let TypeKind::Vector(element, _) = self.types.kind(base_type) {
            let nowhere = self.refuse(Type::VOID_POINTER, span, "vector arithmetic");
            return Some(self.object_at(nowhere, element));
        }
        let element = self.types.element(base_type).map(|(element, _)| element);
        let Some(ty) =
            element.or(self.types.pointee(base_type)).filter(|&ty| !self.types.is_function(ty))
        else {
            self.error(
                bracket,
                format!(
                    "{} cannot be indexed, since it is not an array or a pointer",
                    self.quoted(base_type)
                ),
            );
            return None;
        };
        if !self.types.is_integer(index_type) {
            self.error(
                self.body[index].span,
                format!("an index must be an integer, not {}", self.quoted(index_type)),
            );
            return None;
        }
        self.require_stride(ty, bracket)?;
        let index = self.promote(index);
        let (base, length) = match base {
            Operand::Place(place) => {
                self.counted(place).unwrap_or_else(|| (base, self.stated_length(place)))
            }
            Operand::Value(_) => (base, None),
        };
        let sequence = match base {
            Operand::Place(array) if element.is_some() => Sequence::Array(array),
            _ => Sequence::Pointer(self.load(base)),
        };
        let place = self.place(
            PlaceKind::Element { base: sequence, index, length, end_allowed: false },
            ty,
            span,
        );
        self.admit_end(place, false);
        if let Some(parameter) = self.parameter_in(base).filter(|_| length.is_some()) {
            self.function.parameter_elements.push((place, parameter));
        }
        if self.dead_depth == 0
            && length.is_some_and(|length| self.is_literal(length))
            && self.is_literal(index)
        {
            self.function.constant_elements.push(place);
        }
        Some(place)
    }

    fn parameter_in(&self, operand: Operand) -> Option<LocalId> {
        let Operand::Place(place) = operand else { return None };
        let PlaceKind::Local(local) = self.body[place].kind else { return None };
        self.function.locals[local].bound.map(|_| local)
    }

    /// The length that the type of an array or of a parameter states, if it is to be checked.
    /// A length of zero states nothing: GNU C uses it to mark an address.
    fn stated_length(&mut self, place: PlaceId) -> Option<ExprId> {
        let checks = self.body.checks;
        let Place { ty, span, .. } = self.body[place];
        let length = match self.parameter_in(Operand::Place(place)) {
            Some(parameter) => {
                self.function.locals[parameter].bound.filter(|_| checks.parameter_bounds)?
            }
            None => self.types.element(ty)?.1,
        };
        let is_trailing = self.field_of(place).is_some_and(|(_, is_last)| is_last);
        match length {
            _ if !checks.bounds => None,
            Length::Unknown | Length::Unspecified | Length::Fixed(0) => None,
            Length::Fixed(length) if is_trailing && (length == 1 || !checks.trailing_bounds) => {
                None
            }
            Length::Fixed(length) => Some(self.int(length.into(), Type::ULONG, span)),
            Length::Variable(local) => Some(self.load_local(local, span)),
        }
    }

    /// For a `counted_by` member: the same member and its count, both reached through a temporary
    /// pointer so that the record is found only once.
    fn counted(&mut self, member: PlaceId) -> Option<(Operand, Option<ExprId>)> {
        let (field, _) = self.field_of(member).filter(|_| self.body.checks.bounds)?;
        let (name, count, declared) = (field.name?, field.counted_by?, field.span);
        let (mut holder, span) = (member, self.body[member].span);
        while !self
            .types
            .record(self.body[holder].ty)
            .is_some_and(|record| record.members.contains_key(&count))
        {
            let PlaceKind::Member { base, .. } = self.body[holder].kind else {
                self.error(
                    declared,
                    format!("'counted_by' names '{}', which is not a member", self.text(count)),
                );
                return None;
            };
            holder = base;
        }
        // An address constant must stay one.
        self.function.symbol.filter(|_| !self.in_static_initializer)?;
        let ty = self.body[holder].ty;
        let address = self.address(holder, ty, span);
        let (pointer, saved) = self.save(address);
        let (record, pointer) = (self.object_at(saved, ty), self.load_local(pointer, span));
        let same_record = self.object_at(pointer, ty);
        let member = self.find_member(record, name, span)?;
        let count = self
            .find_member(same_record, count, span)
            .filter(|&count| self.types.is_integer(self.body[count].ty))?;
        self.body.places[count].ty = self.body[count].ty.unqualified();
        let count = self.read(count);
        Some((Operand::Place(member), Some(self.promote(count))))
    }

    pub fn dereference(&mut self, pointer: ExprId, span: Span) -> Operand {
        let ty = self.body[pointer].ty;
        match (self.types.pointee(ty), self.body[pointer].kind) {
            (Some(pointee), ExprKind::Address(function)) if self.types.is_function(pointee) => {
                Operand::Place(function)
            }
            (Some(pointee), _) => Operand::Place(self.pointed_to(pointer, pointee, span)),
            (None, _) if self.types.is_error(ty) => Operand::Value(pointer),
            (None, _) => Operand::Value(
                self.fail(span, format!("'*' needs a pointer, not {}", self.quoted(ty))),
            ),
        }
    }

    pub fn address_of(&mut self, operand: Operand, span: Span) -> ExprId {
        let ty = self.type_of_operand(operand);
        let message = match operand {
            _ if self.types.is_error(ty) => return self.invalid(span),
            Operand::Place(place) => match self.body[self.whole_object(place)].kind {
                _ if self.bit_field(place).is_some() => {
                    "cannot take the address of a bit-field".to_owned()
                }
                PlaceKind::Local(local) if self.function.locals[local].is_register => {
                    "cannot take the address of a 'register' variable".to_owned()
                }
                _ => return self.address_or_end(place, ty, span),
            },
            Operand::Value(_) => format!(
                "cannot take the address of a value of type {}, only of an object",
                self.quoted(ty)
            ),
        };
        self.fail(span, message)
    }

    /// The object of type `ty` that `pointer` points to.
    pub fn pointed_to(&mut self, pointer: ExprId, ty: Type, span: Span) -> PlaceId {
        self.note_access_through(pointer);
        self.place(PlaceKind::Deref(pointer), ty, span)
    }

    /// The address of `place`, as a pointer to `pointee`, in order to access it.
    pub fn address(&mut self, place: PlaceId, pointee: Type, span: Span) -> ExprId {
        self.note_address_taken(place);
        let ty = self.types.pointer_to(pointee);
        self.node(ExprKind::Address(place), ty, span)
    }

    /// An address that the program asks for, by `&` or by decay. It may be an end pointer.
    pub fn address_or_end(&mut self, place: PlaceId, pointee: Type, span: Span) -> ExprId {
        self.admit_end(place, true);
        self.address(place, pointee, span)
    }

    /// Takes back the licence to be an end pointer, so that `*&a[N]` is checked like `a[N]`.
    pub fn note_access_through(&mut self, pointer: ExprId) {
        if let Some(place) = self.addressed(pointer) {
            self.admit_end(place, false);
        }
    }

    fn note_address_taken(&mut self, place: PlaceId) {
        if let PlaceKind::Local(local) | PlaceKind::Literal(local, _) =
            self.body[self.whole_object(place)].kind
        {
            self.body.locals[local].address_taken = true;
        }
    }

    /// Says whether `place` may lie at the end of its array, as in `&a[N]`. The same then holds for
    /// all that begins where it does, as in `&m[N][0]` and `&*m[N]`.
    pub(super) fn admit_end(&mut self, place: PlaceId, is_allowed: bool) {
        let mut next = Some(place);
        while let Some(place) = next {
            if let PlaceKind::Element { end_allowed, .. } = &mut self.body.places[place].kind {
                *end_allowed = is_allowed;
            }
            next = self.begun_by(place);
        }
    }

    /// The place that `place` is derived from, if both are sure to have one address.
    fn begun_by(&self, place: PlaceId) -> Option<PlaceId> {
        match self.body[place].kind {
            PlaceKind::Member { base, offset: 0, .. } => Some(base),
            PlaceKind::Deref(pointer) => self.addressed(pointer),
            PlaceKind::Element { base, index, .. } if self.body.int_value(index) == Some(0) => {
                match base {
                    Sequence::Array(array) => Some(array),
                    Sequence::Pointer(pointer) => self.addressed(pointer),
                }
            }
            _ => None,
        }
    }

    /// The place whose address `pointer` is. After a cast it is a plain pointer, and there is none.
    fn addressed(&self, pointer: ExprId) -> Option<PlaceId> {
        match self.body[pointer].kind {
            ExprKind::Address(place) => Some(place),
            _ => None,
        }
    }

    /// The variable, temporary or pointed-to object that `place` is part of.
    pub fn whole_object(&self, mut place: PlaceId) -> PlaceId {
        while let PlaceKind::Member { base, .. }
        | PlaceKind::Element { base: Sequence::Array(base), .. } = self.body[place].kind
        {
            place = base;
        }
        place
    }

    /// Pointer arithmetic needs to know the size of `pointee`.
    pub fn require_stride(&mut self, pointee: Type, span: Span) -> Option<()> {
        if self.types.is_complete(pointee)
            || self.types.is_void(pointee)
            || self.types.is_function(pointee)
        {
            return Some(());
        }
        self.incomplete(pointee, span, "arithmetic on a pointer to the");
        None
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
