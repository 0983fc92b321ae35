//! Unary, binary and conditional operators (C17 6.5.3 to 6.5.15).

use jib_syntax::{Diagnostic, Span, ast};

use super::Operand;
use crate::check::Checker;
use crate::tree::{BinaryOp, CompareOp, ExprId, ExprKind, UnaryOp};
use crate::types::{Type, TypeKind};

/// The families of binary operator.
enum Family {
    Arithmetic(BinaryOp),
    Comparison(CompareOp),
    Logical { is_and: bool },
}

fn family(op: ast::BinaryOp) -> (Family, &'static str) {
    use Family::{Arithmetic, Comparison, Logical};
    use ast::BinaryOp as Syntax;
    match op {
        Syntax::Multiply => (Arithmetic(BinaryOp::Multiply), "*"),
        Syntax::Divide => (Arithmetic(BinaryOp::Divide), "/"),
        Syntax::Remainder => (Arithmetic(BinaryOp::Remainder), "%"),
        Syntax::Add => (Arithmetic(BinaryOp::Add), "+"),
        Syntax::Subtract => (Arithmetic(BinaryOp::Subtract), "-"),
        Syntax::ShiftLeft => (Arithmetic(BinaryOp::ShiftLeft), "<<"),
        Syntax::ShiftRight => (Arithmetic(BinaryOp::ShiftRight), ">>"),
        Syntax::BitAnd => (Arithmetic(BinaryOp::BitAnd), "&"),
        Syntax::BitXor => (Arithmetic(BinaryOp::BitXor), "^"),
        Syntax::BitOr => (Arithmetic(BinaryOp::BitOr), "|"),
        Syntax::Less => (Comparison(CompareOp::Less), "<"),
        Syntax::Greater => (Comparison(CompareOp::Greater), ">"),
        Syntax::LessEqual => (Comparison(CompareOp::LessEqual), "<="),
        Syntax::GreaterEqual => (Comparison(CompareOp::GreaterEqual), ">="),
        Syntax::Equal => (Comparison(CompareOp::Equal), "=="),
        Syntax::NotEqual => (Comparison(CompareOp::NotEqual), "!="),
        Syntax::LogicalAnd => (Logical { is_and: true }, "&&"),
        Syntax::LogicalOr => (Logical { is_and: false }, "||"),
    }
}

impl Checker<'_> {
    pub fn unary_operator(
        &mut self,
        op: ast::UnaryOp,
        operand: ast::ExprId,
        operator: Span,
        span: Span,
    ) -> Operand {
        use ast::BinaryOp::{Add, Subtract};
        use ast::UnaryOp as Syntax;
        let operand = self.operand(operand);
        Operand::Value(match op {
            Syntax::Dereference => {
                let pointer = self.load(operand);
                return self.dereference(pointer, span);
            }
            Syntax::AddressOf => self.address_of(operand, span),
            Syntax::PreIncrement => self.step(Add, operand, false, operator, span),
            Syntax::PreDecrement => self.step(Subtract, operand, false, operator, span),
            Syntax::PostIncrement => self.step(Add, operand, true, operator, span),
            Syntax::PostDecrement => self.step(Subtract, operand, true, operator, span),
            Syntax::Plus => self.value_operator(None, operand, span),
            Syntax::Negate => self.value_operator(Some(UnaryOp::Negate), operand, span),
            Syntax::Complement => self.value_operator(Some(UnaryOp::Complement), operand, span),
            Syntax::Not => self.value_operator(Some(UnaryOp::Not), operand, span),
            Syntax::ComplexPart => {
                let part = match self.types.kind(self.type_of_operand(operand)) {
                    TypeKind::Complex(kind) => Type::float(kind),
                    _ => self.type_of_operand(operand),
                };
                let nowhere = self.refuse(Type::VOID_POINTER, span, "'_Complex' arithmetic");
                return Operand::Place(self.object_at(nowhere, part));
            }
        })
    }

    /// `-`, `~`, `!` or, for `None`, `+`.
    fn value_operator(&mut self, op: Option<UnaryOp>, operand: Operand, span: Span) -> ExprId {
        let value = self.load(operand);
        let ty = self.body[value].ty;
        let (is_valid, symbol) = match op {
            None => (self.types.is_arithmetic(ty), '+'),
            Some(UnaryOp::Negate) => (self.types.is_arithmetic(ty), '-'),
            Some(UnaryOp::Complement) => (
                self.types.is_integer(ty) || matches!(self.types.kind(ty), TypeKind::Complex(_)),
                '~',
            ),
            Some(UnaryOp::Not) => (self.types.is_scalar(ty), '!'),
        };
        match op {
            _ if matches!(self.types.kind(ty), TypeKind::Error | TypeKind::Vector(..)) => value,
            _ if !is_valid => self.fail(
                span,
                format!("invalid operand of type {} to unary '{symbol}'", self.quoted(ty)),
            ),
            Some(UnaryOp::Not) => self.unary(UnaryOp::Not, value, span),
            Some(op) => {
                let value = self.promote(value);
                self.unary(op, value, span)
            }
            None => self.promote(value),
        }
    }

    pub fn binary_operator(
        &mut self,
        op: ast::BinaryOp,
        left: ast::ExprId,
        right: ast::ExprId,
        operator: Span,
    ) -> ExprId {
        self.warn_of_precedence(op, left, right, operator);
        let left = self.value(left);
        let is_dead =
            matches!(family(op).0, Family::Logical { is_and } if self.truth(left) == Some(!is_and));
        let right = self.maybe_dead(is_dead, |checker| checker.value(right));
        self.combine(op, left, right, operator)
    }

    /// `left op right`, on values.
    pub fn combine(
        &mut self,
        op: ast::BinaryOp,
        left: ExprId,
        right: ExprId,
        operator: Span,
    ) -> ExprId {
        let (left_type, right_type) = (self.body[left].ty, self.body[right].ty);
        let span = self.spanning(left, right);
        if self.types.is_error(left_type) || self.types.is_error(right_type) {
            return self.invalid(span);
        }
        let (family, symbol) = family(op);
        let result = match family {
            Family::Arithmetic(op)
                if self.types.is_pointer(left_type) || self.types.is_pointer(right_type) =>
            {
                self.pointer_arithmetic(op, left, right, operator)
            }
            Family::Arithmetic(op) => self.arithmetic(op, left, right, operator),
            Family::Comparison(op) => self.comparison(op, left, right, operator),
            Family::Logical { is_and } => (self.types.is_scalar(left_type)
                && self.types.is_scalar(right_type))
            .then(|| self.logical(is_and, left, right)),
        };
        if let Some(result) = result {
            return result;
        }
        if let Some(vector) = [left_type, right_type]
            .into_iter()
            .find(|&ty| matches!(self.types.kind(ty), TypeKind::Vector(..)))
        {
            return self.refuse(vector, span, "vector arithmetic");
        }
        let message = format!(
            "invalid operands to '{symbol}' ({} and {})",
            self.quoted(left_type),
            self.quoted(right_type)
        );
        let error = Diagnostic::error(operator, message);
        let is_real = self.types.is_arithmetic(left_type) && self.types.is_arithmetic(right_type);
        self.report(if is_real && symbol == "%" {
            error.with_help("'fmod' gives the remainder of floating values")
        } else {
            error
        });
        self.invalid(span)
    }

    fn arithmetic(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        operator: Span,
    ) -> Option<ExprId> {
        let takes_floats = matches!(
            op,
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::Divide
        );
        let is_valid = |ty| {
            if takes_floats { self.types.is_arithmetic(ty) } else { self.types.is_integer(ty) }
        };
        if !is_valid(self.body[left].ty) || !is_valid(self.body[right].ty) {
            return None;
        }
        let (left, right) = match op {
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => (self.promote(left), self.promote(right)),
            _ => self.balance(left, right),
        };
        self.warn_of_right_operand(op, self.body[left].ty, right, operator);
        Some(self.binary(op, left, right, operator))
    }

    fn pointer_arithmetic(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        operator: Span,
    ) -> Option<ExprId> {
        let (left_type, right_type) = (self.body[left].ty, self.body[right].ty);
        let span = self.spanning(left, right);
        let pointee = self.types.pointee(left_type).or(self.types.pointee(right_type))?;
        if self.require_stride(pointee, operator).is_none() {
            return Some(self.invalid(span));
        }
        let mut setup = Vec::new();
        let (pointer, count) = match op {
            BinaryOp::Add | BinaryOp::Subtract if self.types.is_integer(right_type) => {
                (left, self.promote(right))
            }
            BinaryOp::Add if self.types.is_integer(left_type) => {
                let count = self.promote(left);
                // `Offset` evaluates the pointer first, which here is the right operand.
                (right, self.reusable(count, &mut setup))
            }
            BinaryOp::Subtract
                if self.types.compatible_unqualified(
                    self.types.pointee(left_type)?,
                    self.types.pointee(right_type)?,
                ) =>
            {
                return Some(self.node(ExprKind::Distance(left, right), Type::LONG, span));
            }
            _ => return None,
        };
        let backwards = op == BinaryOp::Subtract;
        let moved =
            self.node(ExprKind::Offset { pointer, count, backwards }, self.body[pointer].ty, span);
        Some(self.after(setup, moved))
    }

    fn comparison(
        &mut self,
        op: CompareOp,
        left: ExprId,
        right: ExprId,
        operator: Span,
    ) -> Option<ExprId> {
        let (left_type, right_type) = (self.body[left].ty, self.body[right].ty);
        if self.types.is_arithmetic(left_type) && self.types.is_arithmetic(right_type) {
            self.warn_of_mixed_signs(left, right, operator);
            let (left, right) = self.balance(left, right);
            return Some(self.compare(op, left, right));
        }
        let ty = self.common_pointer_type(left, right, operator, "comparison")?;
        self.warn_of_string_comparison(left, right, operator);
        let (left, right) = (self.convert(left, ty), self.convert(right, ty));
        Some(self.compare(op, left, right))
    }

    /// The type in which two operands meet, one of them a pointer (C17 6.5.15p6).
    fn common_pointer_type(
        &mut self,
        left: ExprId,
        right: ExprId,
        span: Span,
        what: &str,
    ) -> Option<Type> {
        let (left_type, right_type) = (self.body[left].ty, self.body[right].ty);
        let (warning, ty) = match (self.types.pointee(left_type), self.types.pointee(right_type)) {
            (Some(_), _) if self.is_null(right) => return Some(left_type),
            _ if self.types.is_pointer(right_type) && self.is_null(left) => {
                return Some(right_type);
            }
            _ if self.types.is_pointer(left_type) && self.is_null(right) => return Some(left_type),
            (Some(a), Some(b)) => {
                let qualifiers = a.qualifiers() | b.qualifiers();
                if self.types.compatible_unqualified(a, b) {
                    let pointee = self.types.composite(a, b);
                    return Some(self.types.pointer_to(pointee.with(qualifiers)));
                }
                let ty = self.types.pointer_to(Type::VOID.with(qualifiers));
                if self.types.is_void(a) || self.types.is_void(b) {
                    return Some(ty);
                }
                ("compare-distinct-pointer-types", ty)
            }
            (Some(_), None) if self.types.is_integer(right_type) => {
                ("pointer-integer-compare", left_type)
            }
            (None, Some(_)) if self.types.is_integer(left_type) => {
                ("pointer-integer-compare", right_type)
            }
            _ => return None,
        };
        let message = format!(
            "{what} between mismatched types ({} and {})",
            self.quoted(left_type),
            self.quoted(right_type)
        );
        self.warn(warning, span, message);
        Some(ty)
    }

    pub fn conditional(
        &mut self,
        condition: ast::ExprId,
        then: Option<ast::ExprId>,
        otherwise: ast::ExprId,
        span: Span,
    ) -> ExprId {
        let mut condition = self.condition(condition);
        let truth = self.truth(condition);
        let mut setup = Vec::new();
        let then = match then {
            Some(then) => self.maybe_dead(truth == Some(false), |checker| checker.value(then)),
            None => {
                condition = self.promote(condition);
                condition = self.reusable(condition, &mut setup);
                condition
            }
        };
        let otherwise = self.maybe_dead(truth == Some(true), |checker| checker.value(otherwise));
        if [condition, then, otherwise].into_iter().any(|operand| self.is_invalid(operand)) {
            return self.invalid(span);
        }
        let (a, b) = (self.body[then].ty, self.body[otherwise].ty);
        let (then, otherwise) = if self.types.is_arithmetic(a) && self.types.is_arithmetic(b) {
            self.balance(then, otherwise)
        } else {
            let ty = match self.types.kind(a) {
                _ if self.types.is_void(a) || self.types.is_void(b) => Some(Type::VOID),
                TypeKind::Record(_) | TypeKind::Vector(..) => {
                    self.types.compatible(a, b).then_some(a)
                }
                _ => self.common_pointer_type(then, otherwise, span, "choice"),
            };
            let Some(ty) = ty else {
                return self.fail(
                    span,
                    format!(
                        "the arms of '?:' have incompatible types ({} and {})",
                        self.quoted(a),
                        self.quoted(b)
                    ),
                );
            };
            (self.convert(then, ty), self.convert(otherwise, ty))
        };
        let chosen = self.select(condition, then, otherwise);
        self.after(setup, chosen)
    }
}
