//! Floating-point rules, none of which changes a bit of any result.

use jib_ir::{BinOp, CastOp, Const, Def, FloatPred, Op, Type, UnOp, Value};

use super::{NONE, Rewrite, Rules, binary};
use crate::pattern::Pattern;

/// How many operations deep the sign of a float is traced.
const MAX_SIGN_DEPTH: u32 = 6;

impl Rules<'_> {
    /// A double has over twice a float's digits, so rounding one operation twice changes nothing.
    pub(super) fn round_to_float(&mut self, operand: Value) -> Option<Rewrite> {
        use BinOp::{FAdd, FDiv, FMul, FSub};
        let op = match *self.func().as_op(operand).filter(|_| self.func().has_one_use(operand))? {
            Op::Binary(op @ (FAdd | FSub | FMul | FDiv), [a, b]) => {
                Op::Binary(op, [self.as_float(a)?, self.as_float(b)?])
            }
            Op::Unary(op @ (UnOp::FNeg | UnOp::FAbs | UnOp::Sqrt), a) => {
                Op::Unary(op, self.as_float(a)?)
            }
            _ => return None,
        };
        Some(Rewrite::Op(op, NONE))
    }

    /// Two floats that were widened compare as they did before.
    pub(super) fn fcmp(&mut self, pred: FloatPred, [a, b]: [Value; 2]) -> Option<Rewrite> {
        self.func().as_cast(a, CastOp::FpExt)?;
        Some(Rewrite::Op(Op::Fcmp(pred, [self.as_float(a)?, self.as_float(b)?]), NONE))
    }

    /// The float that a double equals.
    fn as_float(&mut self, double: Value) -> Option<Value> {
        let Some(Const::Bits(bits)) = self.func().as_const(double) else {
            return self.func().as_cast(double, CastOp::FpExt);
        };
        let value = bits.float();
        (f64::from(value as f32) == value).then(|| self.build.func.float(Type::F32, value))
    }

    /// Dividing by a power of two is multiplying by its exact reciprocal.
    pub(super) fn reciprocal(&mut self, a: Value, b: Value) -> Option<Rewrite> {
        const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
        let Const::Bits(divisor) = self.func().as_const(b)? else { return None };
        let is_power = divisor.float().to_bits().trailing_zeros() >= FRACTION_BITS;
        let inverse = 1.0 / divisor.float();
        (is_power && (inverse as f32).is_normal())
            .then(|| binary(BinOp::FMul, NONE, a, self.build.func.float(self.ty, inverse)))?
    }

    /// Whether a float may be less than zero, as a sum of squares cannot.
    pub(super) fn may_be_negative(&self, value: Value) -> bool {
        self.may_be_negative_within(value, MAX_SIGN_DEPTH)
    }

    fn may_be_negative_within(&self, value: Value, depth: u32) -> bool {
        let either = |args: &[Value]| {
            depth == 0 || args.iter().any(|&arg| self.may_be_negative_within(arg, depth - 1))
        };
        match *self.func().def(value) {
            Def::Const(Const::Bits(bits)) => bits.float() < 0.0,
            Def::Inst(Op::Binary(BinOp::FMul, [a, b])) if a == b => false,
            Def::Inst(Op::Binary(BinOp::FAdd | BinOp::FMul, args)) => either(&args),
            Def::Inst(Op::Cast(CastOp::FpExt | CastOp::FpTrunc, operand)) => either(&[operand]),
            Def::Inst(Op::Cast(CastOp::SiToFp, operand)) => !self.is_non_negative(operand),
            Def::Inst(Op::Cast(CastOp::UiToFp, _) | Op::Unary(UnOp::FAbs | UnOp::Sqrt, _)) => false,
            _ => true,
        }
    }
}
