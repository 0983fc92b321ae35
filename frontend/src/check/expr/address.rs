//! `&` and `*` (C17 6.5.3.2), and which addresses may be end pointers.

use jib_syntax::Span;

use super::Operand;
use crate::check::Checker;
use crate::tree::{ExprId, ExprKind, PlaceId, PlaceKind, Sequence};
use crate::types::Type;

impl Checker<'_> {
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
}
