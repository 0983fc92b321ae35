//! Tests in all lanes whether a check might fail. A false alarm only costs a replay.

use jib_ir::{
    BinOp, Builder, CastOp, CheckKind, CheckTest, FloatPred, IntPred, OverflowOp, Type, UnOp, Value,
};

use super::Emitter;
use super::lanes::has_lanes;
use crate::analysis::evolution::limits;

/// Three roundings of a float cannot take a product of 2^31 or more below this.
const SAFE_PRODUCT: f64 = 2_147_482_624.0;

impl Emitter<'_, '_> {
    pub(super) fn check(&mut self, kind: CheckKind, [a, b]: [Value; 2]) -> Option<()> {
        has_lanes(self.b.func.ty(a)).then_some(())?;
        if self.range(a).passes(kind.test(), self.range(b)) == Some(true) {
            return Some(());
        }
        let failing = match kind.test() {
            CheckTest::Holds(pred) => {
                let (a, b) = (self.full(a)?, self.full(b)?);
                self.b.icmp(pred.negated(), a, b)
            }
            CheckTest::QuotientFits => {
                let divisor = self.full(b)?;
                self.b.icmp_imm(IntPred::Eq, divisor, -1)
            }
            CheckTest::Fits(op) if [a, b].iter().any(|part| self.plan.partial.contains(part)) => {
                self.exceeds_share(op, a, b)?
            }
            CheckTest::Fits(OverflowOp::SMul) => self.product_may_overflow(a, b)?,
            CheckTest::Fits(op) => self.sum_overflows(op, a, b)?,
        };
        self.doubt(failing);
        Some(())
    }

    /// Every value that a running sum takes on the way is a sum of one value of each lane, plus
    /// less than the number of lanes. So none overflows while each lane keeps to its share.
    fn exceeds_share(&mut self, op: OverflowOp, a: Value, b: Value) -> Option<Value> {
        let share = -limits(self.b.func.ty(a), true).0 / i128::from(self.lanes);
        let (a, b) = (self.full(a)?, self.full(b)?);
        let (sum, ty) = (self.b.binary(op.wrapping(), a, b), self.b.func.ty(a));
        let (low, high) =
            (self.b.int(ty.lane().into(), -share), self.b.int(ty.lane().into(), share - 1));
        Some(self.is_outside(sum, low, high))
    }

    fn sum_overflows(&mut self, op: OverflowOp, mut a: Value, mut b: Value) -> Option<Value> {
        if op == OverflowOp::SAdd
            && !self.range(b).is_non_negative()
            && self.range(a).is_non_negative()
        {
            (a, b) = (b, a);
        }
        let is_rising = self.range(b).is_non_negative();
        let (a, b) = (self.full(a)?, self.full(b)?);
        let result = self.b.binary(op.wrapping(), a, b);
        let backwards = if op == OverflowOp::SAdd { IntPred::Slt } else { IntPred::Sgt };
        let went_backwards = self.b.icmp(backwards, result, a);
        if is_rising {
            return Some(went_backwards);
        }
        let should_have = self.b.icmp_imm(IntPred::Slt, b, 0);
        Some(self.b.binary(BinOp::Xor, went_backwards, should_have))
    }

    fn product_may_overflow(&mut self, a: Value, b: Value) -> Option<Value> {
        let ty = self.b.func.ty(a);
        let is_fixed = |value: Value| {
            self.plan.kernels.cycles.is_invariant(self.b.func, self.plan.lp.cycle, value)
        };
        if let Some((factor, data)) =
            [(a, b), (b, a)].into_iter().find(|&(factor, _)| is_fixed(factor))
        {
            let (low, high) = self.once(|b, _| safe_cofactors(b, factor));
            let data = self.full(data)?;
            return Some(self.is_outside(data, low, high));
        }
        (ty == Type::I32).then_some(())?;
        let floats = self.vector_of(Type::F32);
        let (a, b) = (self.full(a)?, self.full(b)?);
        let (a, b) =
            (self.b.cast(CastOp::SiToFp, a, floats), self.b.cast(CastOp::SiToFp, b, floats));
        let product = self.b.binary(BinOp::FMul, a, b);
        let (magnitude, limit) =
            (self.b.unary(UnOp::FAbs, product), self.b.func.float(floats, SAFE_PRODUCT));
        Some(self.b.fcmp(FloatPred::Olt, limit, magnitude))
    }

    /// The lanes outside `low..=high`, two fixed scalars, by one addition and one signed comparison.
    fn is_outside(&mut self, vector: Value, low: Value, high: Value) -> Value {
        let (shift, top) = self.once(|b, _| {
            let ty = b.func.ty(low);
            let least = b.int(ty, limits(ty, true).0);
            let shift = b.binary(BinOp::Sub, least, low);
            (shift, b.binary(BinOp::Add, high, shift))
        });
        let (shift, top) = (self.splat(shift), self.splat(top));
        let shifted = self.b.binary(BinOp::Add, vector, shift);
        self.b.icmp(IntPred::Sgt, shifted, top)
    }
}

/// The least and the greatest number that `factor` can surely be multiplied by.
fn safe_cofactors(b: &mut Builder, factor: Value) -> (Value, Value) {
    let ty = b.func.ty(factor);
    let factor = b.freeze(factor);
    let magnitude = b.unary(UnOp::Abs, factor);
    let divisor = b.binary_imm(BinOp::UMax, magnitude, 1);
    let (zero, most) = (b.int(ty, 0), b.int(ty, limits(ty, true).1));
    let high = b.binary(BinOp::UDiv, most, divisor);
    (b.binary(BinOp::Sub, zero, high), high)
}
