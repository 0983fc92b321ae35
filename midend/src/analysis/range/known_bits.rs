//! The bits of a value that are the same whenever it is not poison.

use jib_ir::{BinOp, CastOp, Const, Def, Flags, Function, Int, Op, UnOp, Value};

use super::Range;

/// Which bits of an integer are certainly clear, and which are certainly set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownBits {
    /// The clear bits; none lies beyond the width.
    pub zeros: u128,
    /// The set bits; none lies beyond the width.
    pub ones: u128,
    width: u32,
}

impl KnownBits {
    /// No bit is known.
    pub fn unknown(width: u32) -> Self {
        Self::new(width, 0, 0)
    }

    /// Every bit is known.
    pub fn constant(value: Int) -> Self {
        Self::new(value.width(), !value.unsigned(), value.unsigned())
    }

    /// The leading bits that all values of a range share.
    pub fn of_range(range: Range) -> Self {
        if range.width() > Range::MAX_WIDTH || range.is_empty() {
            return Self::unknown(range.width());
        }
        let (low, high) = range.bounds(false);
        let shared = !low_bits(128 - (low ^ high).leading_zeros());
        Self::new(range.width(), !low as u128 & shared, low as u128 & shared)
    }

    #[inline]
    fn new(width: u32, zeros: u128, ones: u128) -> Self {
        Self { zeros: zeros & low_bits(width), ones: ones & low_bits(width), width }
    }

    /// The bits that may be set.
    pub fn possible_ones(self) -> u128 {
        !self.zeros & low_bits(self.width)
    }

    /// The value, if every bit is known.
    pub fn as_constant(self) -> Option<Int> {
        (self.possible_ones() == self.ones).then(|| Int::from_bits(self.width, self.ones))
    }

    /// Whether the sign bit is clear.
    pub fn is_non_negative(self) -> bool {
        self.leading_zeros() > 0
    }

    /// How many of the highest bits are clear.
    pub fn leading_zeros(self) -> u32 {
        (self.zeros << (128 - self.width)).leading_ones()
    }

    /// How many of the lowest bits are clear.
    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// Whether no bit can be set in both.
    pub fn is_disjoint(self, other: Self) -> bool {
        self.possible_ones() & other.possible_ones() == 0
    }

    /// The values that have these bits.
    pub fn range(self) -> Range {
        Range::unsigned(self.width, self.ones as i128, self.possible_ones() as i128)
    }

    /// What is known of the bitwise and.
    pub fn and(self, other: Self) -> Self {
        Self { zeros: self.zeros | other.zeros, ones: self.ones & other.ones, ..self }
    }

    /// What is known of the bitwise or.
    pub fn or(self, other: Self) -> Self {
        Self { zeros: self.zeros & other.zeros, ones: self.ones | other.ones, ..self }
    }

    /// What is known of the exclusive or.
    pub fn xor(self, other: Self) -> Self {
        let zeros = self.zeros & other.zeros | self.ones & other.ones;
        Self { zeros, ones: self.zeros & other.ones | self.ones & other.zeros, ..self }
    }

    /// What is known of a value that is either of two.
    pub fn either(self, other: Self) -> Self {
        Self { zeros: self.zeros & other.zeros, ones: self.ones & other.ones, ..self }
    }

    /// What is known of the result of a binary operation.
    pub fn binary(self, op: BinOp, flags: Flags, other: Self) -> Self {
        let width = self.width;
        let count = other.as_constant().map(Int::unsigned).filter(|&count| count < width.into());
        let spread = |bits: u128| Int::from_bits(width, bits).signed();
        match (op, count.map(|count| count as u32)) {
            (BinOp::And, _) => self.and(other),
            (BinOp::Or, _) => self.or(other),
            (BinOp::Xor, _) => self.xor(other),
            (BinOp::Add, _) => self.sum(other, 0),
            (BinOp::Sub, _) => self.sum(Self { zeros: other.ones, ones: other.zeros, width }, 1),
            (BinOp::Shl, Some(count)) => {
                Self::new(width, self.zeros << count | low_bits(count), self.ones << count)
            }
            (BinOp::LShr, Some(count)) => {
                Self::new(width, !(self.possible_ones() >> count), self.ones >> count)
            }
            (BinOp::AShr, Some(count)) => {
                let shift = |bits: u128| (spread(bits) >> count) as u128;
                Self::new(width, shift(self.zeros), shift(self.ones))
            }
            _ => {
                let bounded = Self::of_range(self.range().binary(op, flags, other.range()));
                let trailing = match op {
                    BinOp::Mul => self.trailing_zeros() + other.trailing_zeros(),
                    BinOp::Shl => self.trailing_zeros(),
                    _ => 0,
                };
                Self::new(
                    width,
                    bounded.zeros | low_bits(trailing),
                    bounded.ones & !low_bits(trailing),
                )
            }
        }
    }

    /// A bit of a sum is known if both operands' are, and the least and the greatest sum carry alike.
    fn sum(self, other: Self, carry: u128) -> Self {
        let carries = |a: u128, b: u128| a.wrapping_add(b).wrapping_add(carry) ^ a ^ b;
        let least = carries(self.ones, other.ones);
        let greatest = carries(self.possible_ones(), other.possible_ones());
        self.xor(other).xor(Self::new(self.width, !greatest, least))
    }

    fn cast(self, op: CastOp, width: u32) -> Self {
        let spread = |bits: u128| Int::from_bits(self.width, bits).signed() as u128;
        match op {
            CastOp::SExt => Self::new(width, spread(self.zeros), spread(self.ones)),
            _ => Self::new(width, !self.possible_ones(), self.ones),
        }
    }
}

#[inline]
fn low_bits(count: u32) -> u128 {
    !u128::MAX.unbounded_shl(count)
}

/// What a few levels of its definition say about the bits of an integer, or of every lane of a vector.
pub fn known_bits(func: &Function, value: Value) -> KnownBits {
    /// Enough to see through the assembly of a word from bytes; each level may double the work.
    const DEPTH: u32 = 5;
    bits_within(func, value, DEPTH)
}

fn bits_within(func: &Function, value: Value, depth: u32) -> KnownBits {
    let width = func.ty(value).bits();
    let unknown = KnownBits::unknown(width);
    let bits = |operand: Value| bits_within(func, operand, depth - 1);
    match *func.def(value) {
        Def::Const(Const::Bits(constant)) => KnownBits::constant(constant),
        _ if depth == 0 => unknown,
        Def::Inst(Op::Binary(op, [a, b])) => bits(a).binary(op, func.flags(value), bits(b)),
        Def::Inst(Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt), a)) => {
            bits(a).cast(op, width)
        }
        Def::Inst(Op::Unary(UnOp::Ctlz | UnOp::Cttz | UnOp::Ctpop, _)) => {
            KnownBits::of_range(Range::unsigned(width, 0, width.into()))
        }
        Def::Inst(Op::Select([_, a, b])) => bits(a).either(bits(b)),
        Def::Inst(Op::Splat(lane)) => bits(lane),
        Def::Inst(Op::Phi(ref inputs)) if inputs.len() <= 4 => {
            let known = inputs.iter().map(|&input| bits_within(func, input, 1.min(depth - 1)));
            known.reduce(KnownBits::either).unwrap_or(unknown)
        }
        _ => unknown,
    }
}
