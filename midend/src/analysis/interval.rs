//! The values that pass a comparison with a constant, as one interval that may wrap around.

use jib_ir::{BinOp, Function, IntPred, Value};

use crate::pattern::Pattern;

/// The claim `value - start <u length`.
#[derive(Clone, Copy)]
pub(crate) struct Interval {
    pub(crate) value: Value,
    pub(crate) start: u128,
    pub(crate) length: u128,
    /// How many values the type has.
    pub(crate) modulus: u128,
}

impl Interval {
    /// What a comparison with a constant claims, unless it always or never holds. It looks through
    /// the addition of a constant.
    pub(crate) fn of(func: &Function, pred: IntPred, [tested, bound]: [Value; 2]) -> Option<Self> {
        let bound = func.as_int(bound).filter(|it| func.ty(tested).is_int() && it.width() <= 64)?;
        let (modulus, bound) = (1u128 << bound.width(), bound.unsigned());
        let least = if pred.is_signed() { modulus / 2 } else { 0 };
        let (start, end) = match pred.with_signedness(false) {
            IntPred::Eq => (bound, bound + 1),
            IntPred::Ne => (bound + 1, bound),
            IntPred::Ult => (least, bound),
            IntPred::Ule => (least, bound + 1),
            IntPred::Ugt => (bound + 1, least),
            _ => (bound, least),
        };
        let (value, addend) = (func.as_binary_imm(tested, BinOp::Add))
            .map_or((tested, 0), |(value, addend)| (value, addend.unsigned()));
        let (start, length) =
            (start.wrapping_sub(addend) % modulus, end.wrapping_sub(start) % modulus);
        (length > 0).then_some(Self { value, start, length, modulus })
    }

    /// The first value after it.
    pub(crate) fn end(self) -> u128 {
        (self.start + self.length) % self.modulus
    }

    pub(crate) fn is_full(self) -> bool {
        self.length == self.modulus
    }

    pub(crate) fn complement(self) -> Self {
        Self { start: self.end(), length: self.modulus - self.length, ..self }
    }

    /// The claim that either holds, if both are about one value and leave no gap on one side.
    pub(crate) fn union(self, other: Self) -> Option<Self> {
        (self.value == other.value).then_some(())?;
        self.extended_by(other).or_else(|| other.extended_by(self))
    }

    fn extended_by(self, next: Self) -> Option<Self> {
        let offset = next.start.wrapping_sub(self.start) % self.modulus;
        let length = (offset + next.length).clamp(self.length, self.modulus);
        (offset <= self.length).then_some(Self { length, ..self })
    }
}
