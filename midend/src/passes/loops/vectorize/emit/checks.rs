//! Tests in all lanes whether a check might fail. A false alarm only costs a replay.

use jib_ir::{
    BinOp, Builder, CastOp, CheckKind, CheckTest, Inst, IntPred, Op, OverflowOp, Scalar, Type,
    UnOp, Value,
};

use super::Emitter;
use super::lanes::has_lanes;
use crate::analysis::evolution::limits;

/// Takes a product of 2^31 to 2, with enough to spare for four roundings of a float.
const PRODUCT_SCALE: f64 = (1.0 + 1.0 / (1 << 21) as f64) / (1 << 30) as f64;

impl Emitter<'_, '_> {
    pub(super) fn check(&mut self, kind: CheckKind, [a, b]: [Value; 2]) -> Option<()> {
        has_lanes(self.b.func.ty(a)).then_some(())?;
        let is_partial = [a, b].iter().any(|part| self.plan.partial.contains(part));
        if !is_partial && self.range(a).passes(kind.test(), self.range(b)) == Some(true) {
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
            CheckTest::Fits(op) if is_partial => self.exceeds_share(op.wrapping(), a, b)?,
            CheckTest::Fits(OverflowOp::SMul) => self.product_may_overflow(a, b)?,
            CheckTest::Fits(op) => self.sum_overflows(op, a, b)?,
        };
        self.doubt(failing);
        Some(())
    }

    /// Notes that the round must be given up if a lane that runs this block is set or negative.
    pub(super) fn doubt(&mut self, lanes: Value) {
        let mut lanes = self.b.freeze(lanes);
        if let Some(mask) = self.mask {
            let running = self.b.resize(mask.value, self.b.func.ty(lanes), true);
            lanes = self.b.binary(BinOp::And, running, lanes);
        }
        self.doubts.push(lanes);
    }

    /// Branches on all doubts so far at once.
    pub(super) fn settle_doubts(&mut self) {
        let doubts = std::mem::take(&mut self.doubts);
        let Some(ty) = doubts.iter().map(|&doubt| self.b.func.ty(doubt)).max() else { return };
        let widened: Vec<Value> =
            doubts.into_iter().map(|doubt| self.b.resize(doubt, ty, true)).collect();
        let all = widened[1..]
            .iter()
            .fold(widened[0], |all, &doubt| self.b.binary(BinOp::Or, all, doubt));
        let mask = if ty.bits() == 1 { all } else { self.b.icmp_imm(IntPred::Slt, all, 0) };
        let any = self.any(mask);
        self.bail_if(any);
    }

    /// Where one step of a running sum is checked, its other steps must keep to their share too.
    pub(super) fn keep_to_share(&mut self, step: Inst) -> Option<()> {
        if let Op::Binary(op, [a, b]) = *self.b.func.op(step)
            && self.plan.unchecked_steps.contains(&step)
        {
            let exceeds = self.exceeds_share(op, a, b)?;
            self.doubt(exceeds);
        }
        Some(())
    }

    /// Every value that a running sum takes on the way is a sum of one value of each lane, plus
    /// less than the number of lanes. So none overflows while each lane keeps to its share.
    fn exceeds_share(&mut self, op: BinOp, a: Value, b: Value) -> Option<Value> {
        let share = -limits(self.b.func.ty(a), true).0 / i128::from(self.lanes);
        let (a, b) = (self.full(a)?, self.full(b)?);
        let (sum, ty) = (self.b.binary(op, a, b), self.b.func.ty(a));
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
        // Without an overflow, it goes backwards exactly if the second operand is negative.
        let went_backwards = self.b.resize(went_backwards, self.b.func.ty(b), true);
        Some(self.b.binary(BinOp::Xor, went_backwards, b))
    }

    fn product_may_overflow(&mut self, mut a: Value, mut b: Value) -> Option<Value> {
        if self.plan.varying.contains(&a) {
            (a, b) = (b, a);
        }
        let (factor, data) = (self.scalar(a), self.full(b)?);
        let is_shared = !self.plan.varying.contains(&a);
        if is_shared && self.is_fixed(factor) {
            let (low, high) = self.once(|b, _| safe_cofactors(b, factor));
            return Some(self.is_outside(data, low, high));
        }
        (self.b.func.ty(a) == Type::I32).then_some(())?;
        let factor = if is_shared { factor } else { self.full(a)? };
        let as_float = |b: &mut Builder, int: Value| {
            b.cast(CastOp::SiToFp, int, b.func.ty(int).with_lane(Scalar::F32))
        };
        let (factor, data) = (as_float(&mut self.b, factor), as_float(&mut self.b, data));
        let scale = self.b.func.float(self.b.func.ty(factor), PRODUCT_SCALE);
        let scaled = self.b.binary(BinOp::FMul, factor, scale);
        let scaled = if is_shared { self.splat(scaled) } else { scaled };
        let product = self.b.binary(BinOp::FMul, data, scaled);
        // The top bit of a float's exponent is set from 2 upwards.
        let bits = self.b.cast(CastOp::Bitcast, product, self.int_vector(32));
        Some(self.b.binary_imm(BinOp::Shl, bits, 1))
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
