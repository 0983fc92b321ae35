//! Assignment, compound assignment, `++` and `--` (C17 6.5.2.4, 6.5.16).

use jib_syntax::{Diagnostic, Span, ast};

use super::{Operand, Purpose};
use crate::check::Checker;
use crate::tree::{ExprId, ExprKind, Place, PlaceId, PlaceKind};
use crate::types::Type;

impl Checker<'_> {
    pub fn assignment(
        &mut self,
        op: Option<ast::BinaryOp>,
        target: ast::ExprId,
        value: ast::ExprId,
        operator: Span,
    ) -> ExprId {
        let span = self.tree[target].span.to(self.tree[value].span);
        let target = self.operand(target);
        let value = self.value(value);
        let Some(place) = self.modifiable(target, op.is_some()) else { return self.invalid(span) };
        if let Some(op) = op {
            return self.update(op, place, value, false, operator, span);
        }
        if let PlaceKind::Local(local) = self.body[place].kind {
            self.function.locals[local].assignments += 1;
        }
        let value = self.coerce(value, self.body[place].ty, Purpose::Assignment);
        if self.is_atomic_aggregate(self.body[place].ty) {
            return self.atomic_write(place, value);
        }
        self.write(place, value)
    }

    /// `++` or `--`.
    pub fn step(
        &mut self,
        op: ast::BinaryOp,
        target: Operand,
        postfix: bool,
        operator: Span,
        span: Span,
    ) -> ExprId {
        let Some(place) = self.modifiable(target, true) else { return self.invalid(span) };
        let ty = self.body[place].ty;
        if !self.types.is_scalar(ty) {
            return self.fail(
                span,
                format!("cannot increment or decrement a value of type {}", self.quoted(ty)),
            );
        }
        let one = self.int(1, Type::INT, operator);
        self.update(op, place, one, postfix, operator, span)
    }

    fn update(
        &mut self,
        op: ast::BinaryOp,
        place: PlaceId,
        operand: ExprId,
        postfix: bool,
        operator: Span,
        span: Span,
    ) -> ExprId {
        let Place { ty, span: place_span, .. } = self.body[place];
        if self.is_atomic_aggregate(ty) {
            return self.refuse(ty, span, "atomic arithmetic on 16 bytes");
        }
        let old = self.node(ExprKind::OldValue, ty, place_span);
        let old = self.promote_as(old, self.bit_field(place));
        let operand = self.promote(operand);
        let right = match self.is_literal(operand) {
            true => operand,
            false => self.node(ExprKind::Operand, self.body[operand].ty, self.body[operand].span),
        };
        let result = self.combine(op, old, right, operator);
        let result = self.coerce(result, ty, Purpose::Assignment);
        self.node(ExprKind::Update { place, operand, result, postfix }, ty, span)
    }

    /// The place that `target` is, if it may be assigned to (C17 6.3.2.1p1).
    pub fn modifiable(&mut self, target: Operand, is_read: bool) -> Option<PlaceId> {
        let ty = self.type_of_operand(target);
        if self.types.is_error(ty) {
            return None;
        }
        let place = match target {
            Operand::Place(place) => place,
            Operand::Value(value) => {
                self.error(
                    self.body[value].span,
                    "the expression is a value, not an object that can be assigned to",
                );
                return None;
            }
        };
        if let Some(error) = self.why_unmodifiable(place) {
            self.report(error);
            return None;
        }
        if is_read {
            self.warn_if_unset(place);
        }
        if let PlaceKind::Local(local) = self.body[place].kind {
            self.function.locals[local].is_modified = true;
        }
        Some(place)
    }

    fn why_unmodifiable(&self, place: PlaceId) -> Option<Diagnostic> {
        let Place { ty, span, .. } = self.body[place];
        let error = |message: String| Diagnostic::error(span, message);
        let whole = self.body[self.whole_object(place)];
        if self.types.is_array(ty) {
            let error =
                error(format!("an array of type {} cannot be assigned to", self.quoted(ty)));
            return Some(error.with_help("copy its contents with 'memcpy' or 'strcpy'"));
        }
        if !self.types.is_complete(ty) {
            return Some(error(format!(
                "something of type {} cannot be assigned to",
                self.quoted(ty)
            )));
        }
        if matches!(whole.kind, PlaceKind::Temporary(_)) && self.field_of(place).is_some() {
            return Some(error("a member of a temporary value cannot be assigned to".into()));
        }
        if self.types.record(ty).is_some_and(|record| record.has_const_member) {
            return Some(error(format!(
                "{} has a 'const' member, so it cannot be assigned to",
                self.quoted(ty)
            )));
        }
        let variable = match whole.kind {
            _ if !ty.is_const() => return None,
            PlaceKind::Local(local) => self.body[local].name.zip(Some(self.body[local].span)),
            PlaceKind::Symbol(symbol) => {
                self.symbols[symbol].name.zip(Some(self.symbols[symbol].span))
            }
            _ => None,
        };
        Some(match variable.filter(|_| whole.ty.is_const()) {
            Some((name, declared)) => {
                error(format!("cannot assign to '{}', which is 'const'", self.text(name)))
                    .with_label(declared, format!("declared here as {}", self.quoted(whole.ty)))
            }
            None => {
                error(format!("cannot assign to a read-only object of type {}", self.quoted(ty)))
            }
        })
    }
}
