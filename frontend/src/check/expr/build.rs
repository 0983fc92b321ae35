//! Constructors of nodes. They assume well-typed operands, and fold constants.

use cranelift_entity::EntityList;
use jib_syntax::{Diagnostic, Span};

use crate::check::Checker;
use crate::check::constant::integer;
use crate::tree::{
    BinaryOp, Builtin, CompareOp, Expr, ExprId, ExprKind, LocalId, Place, PlaceId, PlaceKind,
    UnaryOp,
};
use crate::types::Type;

impl Checker<'_> {
    pub fn node(&mut self, kind: ExprKind, ty: Type, span: Span) -> ExprId {
        self.body.exprs.push(Expr { kind, ty: ty.unqualified(), span })
    }

    pub fn place(&mut self, kind: PlaceKind, ty: Type, span: Span) -> PlaceId {
        self.body.places.push(Place { kind, ty, span })
    }

    /// A node, or its value if all its `operands` are literals.
    pub fn fold(&mut self, kind: ExprKind, operands: &[ExprId], ty: Type, span: Span) -> ExprId {
        let is_constant = operands.iter().all(|&operand| self.is_literal(operand));
        let literal = is_constant.then(|| self.evaluate_kind(kind, ty)?.literal()).flatten();
        self.node(literal.unwrap_or(kind), ty, span)
    }

    pub fn is_literal(&self, expr: ExprId) -> bool {
        matches!(self.body[expr].kind, ExprKind::Int(_) | ExprKind::Float(_))
    }

    /// Whether a condition holds, if it is a literal.
    pub fn truth(&self, condition: ExprId) -> Option<bool> {
        self.is_literal(condition).then(|| self.evaluate_truth(condition)).flatten()
    }

    pub fn int(&mut self, value: i128, ty: Type, span: Span) -> ExprId {
        self.node(ExprKind::Int(value.into()), ty, span)
    }

    pub fn float(&mut self, bits: u128, ty: Type, span: Span) -> ExprId {
        self.node(ExprKind::Float((bits as i128).into()), ty, span)
    }

    /// A `void` expression that does nothing.
    pub fn nothing(&mut self, span: Span) -> ExprId {
        let zero = self.int(0, Type::INT, span);
        self.convert(zero, Type::VOID)
    }

    /// Stands for an error that was already reported.
    pub fn invalid(&mut self, span: Span) -> ExprId {
        self.node(ExprKind::Invalid, Type::ERROR, span)
    }

    pub fn fail(&mut self, span: Span, message: impl Into<String>) -> ExprId {
        self.error(span, message);
        self.invalid(span)
    }

    pub fn is_invalid(&self, expr: ExprId) -> bool {
        self.types.is_error(self.body[expr].ty)
    }

    /// A value of type `ty` that is an error only if it can be evaluated.
    pub fn refuse(&mut self, ty: Type, span: Span, what: &str) -> ExprId {
        let placeholder = self.node(ExprKind::Invalid, ty, span);
        if let Some(function) = self.function.symbol {
            let error = Diagnostic::error(span, format!("{what} is not supported"));
            self.refusals.insert((function, placeholder), error);
        }
        placeholder
    }

    pub fn convert(&mut self, value: ExprId, ty: Type) -> ExprId {
        let Expr { ty: from, span, .. } = self.body[value];
        if self.types.kind(from) == self.types.kind(ty) || self.types.is_error(from) {
            return value;
        }
        self.fold(ExprKind::Convert(value), &[value], ty, span)
    }

    pub fn unary(&mut self, op: UnaryOp, operand: ExprId, span: Span) -> ExprId {
        let ty = if op == UnaryOp::Not { Type::INT } else { self.body[operand].ty };
        let kind = ExprKind::Unary(op, operand);
        if op == UnaryOp::Negate && self.must_trap(BinaryOp::Subtract, Some(0), operand, ty, span) {
            return self.node(kind, ty, span);
        }
        self.fold(kind, &[operand], ty, span)
    }

    pub fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, operator: Span) -> ExprId {
        let (ty, span) = (self.body[left].ty, self.spanning(left, right));
        let kind = ExprKind::Binary { op, left, right, operator };
        if self.must_trap(op, self.body.int_value(left), right, ty, operator) {
            return self.node(kind, ty, span);
        }
        self.fold(kind, &[left, right], ty, span)
    }

    /// Whether constants overflow where that is checked, so that they may not be folded.
    fn must_trap(
        &mut self,
        op: BinaryOp,
        left: Option<i128>,
        right: ExprId,
        ty: Type,
        operator: Span,
    ) -> bool {
        let outcome = || {
            integer::arithmetic(op, left?, self.body.int_value(right)?, self.types.int_range(ty)?)
        };
        if self.options.wrapping || !matches!(outcome(), Some((_, true))) {
            return false;
        }
        let message = format!("overflow in an expression of type {}", self.quoted(ty));
        self.warn_if_live("integer-overflow", operator, message);
        self.body.checks.overflow
    }

    pub fn compare(&mut self, op: CompareOp, left: ExprId, right: ExprId) -> ExprId {
        self.fold(
            ExprKind::Compare(op, left, right),
            &[left, right],
            Type::INT,
            self.spanning(left, right),
        )
    }

    /// `left && right` if `is_and`, and otherwise `left || right`.
    pub fn logical(&mut self, is_and: bool, left: ExprId, right: ExprId) -> ExprId {
        let span = self.spanning(left, right);
        if self.truth(left) == Some(!is_and) {
            return self.int((!is_and).into(), Type::INT, span);
        }
        let kind = if is_and { ExprKind::And(left, right) } else { ExprKind::Or(left, right) };
        self.fold(kind, &[left, right], Type::INT, span)
    }

    pub fn select(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> ExprId {
        match self.truth(condition) {
            Some(true) => then,
            Some(false) => otherwise,
            None => {
                let kind = ExprKind::Conditional(condition, then, otherwise);
                self.node(kind, self.body[then].ty, self.spanning(condition, otherwise))
            }
        }
    }

    /// `value`, evaluated after each of `effects`.
    pub fn after(&mut self, effects: impl IntoIterator<Item = ExprId>, value: ExprId) -> ExprId {
        let comma = |checker: &mut Self, first, second: ExprId| {
            checker.node(
                ExprKind::Comma(first, second),
                checker.body[second].ty,
                checker.spanning(first, second),
            )
        };
        match effects.into_iter().reduce(|first, second| comma(self, first, second)) {
            Some(effects) => comma(self, effects, value),
            None => value,
        }
    }

    pub fn builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[ExprId],
        ty: Type,
        span: Span,
    ) -> ExprId {
        let kind = ExprKind::Builtin(
            builtin,
            EntityList::from_slice(arguments, &mut self.body.expr_lists),
        );
        self.fold(kind, arguments, ty, span)
    }

    pub fn local_place(&mut self, local: LocalId, span: Span) -> PlaceId {
        self.place(PlaceKind::Local(local), self.body[local].ty, span)
    }

    pub fn read(&mut self, place: PlaceId) -> ExprId {
        self.node(ExprKind::Load(place), self.body[place].ty, self.body[place].span)
    }

    pub fn write(&mut self, place: PlaceId, value: ExprId) -> ExprId {
        let span = self.body[place].span.to(self.body[value].span);
        self.node(ExprKind::Assign(place, value), self.body[place].ty, span)
    }

    pub fn load_local(&mut self, local: LocalId, span: Span) -> ExprId {
        let place = self.local_place(local, span);
        self.read(place)
    }

    pub fn assign_local(&mut self, local: LocalId, value: ExprId) -> ExprId {
        let place = self.local_place(local, self.body[value].span);
        self.write(place, value)
    }

    /// A new temporary, and the expression that puts `value` into it.
    pub fn save(&mut self, value: ExprId) -> (LocalId, ExprId) {
        let local = self.new_local(None, self.body[value].ty, self.body[value].span);
        (local, self.assign_local(local, value))
    }

    /// An expression that gives `value` as often as needed, once `setup` has been evaluated.
    /// What must be a constant needs no temporary, and could not be evaluated with one.
    pub fn reusable(&mut self, value: ExprId, setup: &mut Vec<ExprId>) -> ExprId {
        if self.is_literal(value) || self.needs_constant() {
            return value;
        }
        let (local, assignment) = self.save(value);
        setup.push(assignment);
        self.load_local(local, self.body[value].span)
    }

    /// The object of type `ty` at `pointer`, whatever that is declared to point to.
    pub fn object_at(&mut self, pointer: ExprId, ty: Type) -> PlaceId {
        self.note_access_through(pointer);
        let pointer_type = self.types.pointer_to(ty);
        let pointer = self.convert(pointer, pointer_type);
        self.place(PlaceKind::Deref(pointer), ty, self.body[pointer].span)
    }

    pub fn spanning(&self, first: ExprId, last: ExprId) -> Span {
        self.body[first].span.to(self.body[last].span)
    }
}
