//! Indexing (C17 6.5.2.1), and which length each index is checked against.

use jib_syntax::{Span, ast};

use super::Operand;
use crate::check::Checker;
use crate::tree::{ExprId, LocalId, Place, PlaceId, PlaceKind, Sequence};
use crate::types::{Length, Type, TypeKind};

impl Checker<'_> {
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
}
