//! Arithmetic on numbers, with its checks.

use jib_ir::{BinOp, CheckKind, Flags, IntPred, UnOp, Value};
use jib_syntax::Span;

use super::function::Lowering;
use crate::tree::{BinaryOp, ExprId, ExprKind};

impl Lowering<'_> {
    /// A check that is reported at `span`.
    pub fn check(&mut self, kind: CheckKind, operands: [Value; 2], span: Span) {
        self.at(span);
        self.ir.check(kind, operands[0], operands[1]);
    }

    pub fn negate(&mut self, operand: ExprId, span: Span) -> Value {
        let value = self.scalar(operand);
        let ty = self.ir.func.ty(value);
        if ty.is_float() {
            return self.ir.unary(UnOp::FNeg, value);
        }
        let operands = [self.ir.int(ty, 0), value];
        let is_signed = self.types.is_signed(self.body[operand].ty);
        self.ring_operation(BinOp::Sub, is_signed.then_some(CheckKind::Neg), operands, span)
    }

    pub fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> Value {
        let operands @ [a, b] = [self.scalar(left), self.scalar(right)];
        if self.ir.func.ty(a).is_float() {
            return self.ir.binary(float_operation(op), a, b);
        }
        let is_signed = self.types.is_signed(self.body[left].ty);
        let if_signed = |kind| is_signed.then_some(kind);
        match op {
            BinaryOp::Add => {
                self.ring_operation(BinOp::Add, if_signed(CheckKind::Add), operands, span)
            }
            BinaryOp::Subtract => {
                self.ring_operation(BinOp::Sub, if_signed(CheckKind::Sub), operands, span)
            }
            BinaryOp::Multiply => {
                let is_promoted =
                    self.is_promoted_unsigned(left) && self.is_promoted_unsigned(right);
                let kind = if is_promoted { CheckKind::PromotedMul } else { CheckKind::Mul };
                self.ring_operation(BinOp::Mul, if_signed(kind), operands, span)
            }
            BinaryOp::Divide if is_signed => self.divide(BinOp::SDiv, operands, span),
            BinaryOp::Divide => self.divide(BinOp::UDiv, operands, span),
            BinaryOp::Remainder if is_signed => self.divide(BinOp::SRem, operands, span),
            BinaryOp::Remainder => self.divide(BinOp::URem, operands, span),
            BinaryOp::ShiftLeft => self.shift(BinOp::Shl, operands, right, span),
            BinaryOp::ShiftRight if is_signed => self.shift(BinOp::AShr, operands, right, span),
            BinaryOp::ShiftRight => self.shift(BinOp::LShr, operands, right, span),
            BinaryOp::BitAnd => self.ir.binary(BinOp::And, a, b),
            BinaryOp::BitOr => self.ir.binary(BinOp::Or, a, b),
            BinaryOp::BitXor => self.ir.binary(BinOp::Xor, a, b),
        }
    }

    /// Whether `id` is unsigned in the source and signed only by the integer promotions.
    fn is_promoted_unsigned(&self, id: ExprId) -> bool {
        let ExprKind::Convert(operand) = self.body[id].kind else { return false };
        let range = |id: ExprId| self.types.int_range(self.body[id].ty);
        range(id).is_some_and(|to| to.bits == 32)
            && range(operand).is_some_and(|from| !from.signed && from.bits < 32)
    }

    /// An addition, subtraction or multiplication; a signed one comes with the kind of its check.
    fn ring_operation(
        &mut self,
        op: BinOp,
        overflow: Option<CheckKind>,
        operands @ [a, b]: [Value; 2],
        span: Span,
    ) -> Value {
        let Some(kind) = overflow.filter(|_| !self.context.options.wrapping) else {
            return self.ir.binary(op, a, b);
        };
        if self.body.checks.overflow {
            self.check(kind, operands, span);
        }
        self.ir.binary_with(op, Flags::NSW, a, b)
    }

    fn divide(&mut self, op: BinOp, operands @ [a, b]: [Value; 2], span: Span) -> Value {
        let zero = self.ir.int(self.ir.func.ty(b), 0);
        if self.body.checks.division {
            self.check(CheckKind::ZeroDivisor, [b, zero], span);
        }
        let may_be_minus_one = self.ir.func.as_int(b).is_none_or(|divisor| divisor.is_all_ones());
        if !(matches!(op, BinOp::SDiv | BinOp::SRem) && may_be_minus_one) {
            return self.ir.binary(op, a, b);
        }
        if self.context.options.wrapping {
            // `a / -1` is `-a / 1`, which wraps where the machine's division would fault.
            let is_minus_one = self.ir.icmp_imm(IntPred::Eq, b, -1);
            let (negated, one) =
                (self.ir.binary(BinOp::Sub, zero, a), self.ir.int(self.ir.func.ty(b), 1));
            let (a, b) =
                (self.ir.select(is_minus_one, negated, a), self.ir.select(is_minus_one, one, b));
            return self.ir.binary(op, a, b);
        }
        if self.body.checks.overflow {
            let kind = if op == BinOp::SDiv { CheckKind::Div } else { CheckKind::Rem };
            self.check(kind, operands, span);
        }
        self.ir.binary(op, a, b)
    }

    fn shift(
        &mut self,
        op: BinOp,
        [value, count]: [Value; 2],
        source: ExprId,
        span: Span,
    ) -> Value {
        let ty = self.ir.func.ty(value);
        if self.body.checks.shift {
            let signed = self.types.is_signed(self.body[source].ty);
            let width = self.ir.int(self.ir.func.ty(count), ty.bits().into());
            self.check(CheckKind::Shift { signed }, [count, width], span);
        }
        let count = self.ir.resize(count, ty, false);
        self.ir.binary(op, value, count)
    }
}

fn float_operation(op: BinaryOp) -> BinOp {
    match op {
        BinaryOp::Add => BinOp::FAdd,
        BinaryOp::Subtract => BinOp::FSub,
        BinaryOp::Multiply => BinOp::FMul,
        BinaryOp::Divide => BinOp::FDiv,
        _ => unreachable!("{op:?} takes integers"),
    }
}
