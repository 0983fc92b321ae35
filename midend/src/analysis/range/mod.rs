//! Sets of integers, as bounds on their signed and their unsigned reading.
//!
//! A [`Range`] keeps one interval of negative values and one of non-negative values. The four ends
//! are exactly the signed and the unsigned bounds, and within either interval both readings rise
//! together, so each rule in `transfer` is stated once for both.
//!
//! A range describes a value that is not poison. A pointer is a 64-bit integer. Values of 128 bits
//! are not tracked: their range is always full.

mod flags;
mod known_bits;
mod transfer;

use std::fmt;

use jib_ir::{CheckTest, Const, Def, Function, Int, IntPred, Op, OverflowOp, Type, Value};

pub(crate) use flags::{kept_flags, overflow_ops};
pub use known_bits::{KnownBits, known_bits};

/// The values that an integer may have.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Range {
    negative: Span,
    natural: Span,
    width: u32,
}

/// The signed values `low..=high`, all of one sign.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Span {
    low: i64,
    high: i64,
}

impl Span {
    const EMPTY: Self = Self { low: i64::MAX, high: i64::MIN };

    #[inline]
    fn new(low: i128, high: i128) -> Self {
        if low <= high { Self { low: low as i64, high: high as i64 } } else { Self::EMPTY }
    }

    #[inline]
    fn is_empty(self) -> bool {
        self.low > self.high
    }

    #[inline]
    fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline]
    fn intersect(self, other: Self) -> Self {
        let common = Self { low: self.low.max(other.low), high: self.high.min(other.high) };
        if common.is_empty() { Self::EMPTY } else { common }
    }

    #[inline]
    fn signed(self) -> (i128, i128) {
        (self.low.into(), self.high.into())
    }

    #[inline]
    fn unsigned(self, width: u32) -> (i128, i128) {
        let mask = u64::MAX >> (64 - width);
        ((self.low as u64 & mask).into(), (self.high as u64 & mask).into())
    }
}

impl Range {
    /// The widest values whose bounds are tracked.
    pub const MAX_WIDTH: u32 = 64;

    /// Every value of a width.
    #[inline]
    pub fn full(width: u32) -> Self {
        let low = i64::MIN >> Self::MAX_WIDTH.saturating_sub(width);
        Self { negative: Span { low, high: -1 }, natural: Span { low: 0, high: !low }, width }
    }

    /// No value: the range of poison, and of what is never computed.
    #[inline]
    pub fn empty(width: u32) -> Self {
        Self { negative: Span::EMPTY, natural: Span::EMPTY, width }
    }

    /// One value.
    #[inline]
    pub fn constant(value: Int) -> Self {
        let width = value.width();
        if width > Self::MAX_WIDTH {
            return Self::full(width);
        }
        let number = ((value.unsigned() as i64) << (64 - width)) >> (64 - width);
        let span = Span { low: number, high: number };
        let (negative, natural) =
            if number < 0 { (span, Span::EMPTY) } else { (Span::EMPTY, span) };
        Self { negative, natural, width }
    }

    /// Every value but zero.
    #[inline]
    pub fn non_zero(width: u32) -> Self {
        Self::unsigned(width, 1, i128::MAX)
    }

    /// A condition that is known, or is not.
    #[inline]
    pub fn condition(truth: Option<bool>) -> Self {
        truth.map_or(Self::full(1), |truth| Self::constant(Int::from_bool(truth)))
    }

    /// The values whose signed reading is in `low..=high`.
    #[inline]
    pub fn signed(width: u32, low: i128, high: i128) -> Self {
        if width > Self::MAX_WIDTH {
            return Self::full(width);
        }
        let max = i128::from(i64::MAX >> (64 - width));
        let negative = Span::new(low.max(!max), high.min(-1));
        Self { negative, natural: Span::new(low.max(0), high.min(max)), width }
    }

    /// The values whose unsigned reading is in `low..=high`.
    #[inline]
    pub fn unsigned(width: u32, low: i128, high: i128) -> Self {
        if width > Self::MAX_WIDTH {
            return Self::full(width);
        }
        let max = i128::from(i64::MAX >> (64 - width));
        let (low, high, modulus) = (low.max(0), high.max(-1), 2 * (max + 1));
        let negative = Span::new((low - modulus).max(!max), (high - modulus).min(-1));
        Self { negative, natural: Span::new(low, high.min(max)), width }
    }

    /// [`signed`](Self::signed) or [`unsigned`](Self::unsigned).
    #[inline]
    pub fn between(width: u32, signed: bool, low: i128, high: i128) -> Self {
        if signed { Self::signed(width, low, high) } else { Self::unsigned(width, low, high) }
    }

    /// The low bits of the numbers in `low..=high`.
    pub fn wrapping(width: u32, low: i128, high: i128) -> Self {
        let length = high.saturating_sub(low);
        if width > Self::MAX_WIDTH || length >= 1 << width {
            return Self::full(width);
        }
        let start = Int::new(width, low).signed();
        if start + length < 1 << (width - 1) {
            return Self::signed(width, start, start + length);
        }
        let unwrapped = Self::signed(width, start, start + length);
        unwrapped.union(Self::signed(width, i128::MIN, start + length - (1 << width)))
    }

    /// The values `x` for which `x pred y` holds with some `y` of `other`.
    pub fn satisfying(pred: IntPred, other: Self) -> Self {
        let (width, signed) = (other.width, pred.is_signed());
        if width > Self::MAX_WIDTH || other.is_empty() {
            return other;
        }
        let (low, high) = other.bounds(signed);
        match pred.with_signedness(true) {
            IntPred::Eq => other,
            IntPred::Ne => Self::full(width).refined(pred, other),
            IntPred::Slt => Self::between(width, signed, i128::MIN, high - 1),
            IntPred::Sle => Self::between(width, signed, i128::MIN, high),
            IntPred::Sgt => Self::between(width, signed, low + 1, i128::MAX),
            _ => Self::between(width, signed, low, i128::MAX),
        }
    }

    /// The number of bits.
    #[inline]
    pub fn width(self) -> u32 {
        self.width
    }

    /// Whether there is no value.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.negative.is_empty() && self.natural.is_empty()
    }

    /// Whether nothing is known.
    #[inline]
    pub fn is_full(self) -> bool {
        self == Self::full(self.width)
    }

    /// Whether no value has its sign bit set.
    #[inline]
    pub fn is_non_negative(self) -> bool {
        self.negative.is_empty()
    }

    /// Whether every value has its sign bit set.
    #[inline]
    pub fn is_negative(self) -> bool {
        self.natural.is_empty()
    }

    /// How many values there are. At 128 bits, only those of 64 count.
    pub fn size(self) -> i128 {
        self.intervals().map(|(low, high)| high - low + 1).sum()
    }

    /// The only value.
    #[inline]
    pub fn as_constant(self) -> Option<Int> {
        let Span { low, high } = self.negative.union(self.natural);
        (low == high).then(|| Int::new(self.width, low.into()))
    }

    /// The least and the greatest signed or unsigned reading, the wrong way round if there is none.
    /// At 128 bits, `i128::MAX` stands for any larger unsigned reading too.
    #[inline]
    pub fn bounds(self, signed: bool) -> (i128, i128) {
        if self.width > Self::MAX_WIDTH {
            return (if signed { i128::MIN } else { 0 }, i128::MAX);
        }
        if signed || self.negative.is_empty() {
            return self.negative.union(self.natural).signed();
        }
        let (low, high) = self.negative.unsigned(self.width);
        (if self.natural.is_empty() { low } else { self.natural.low.into() }, high)
    }

    /// Whether a value is among these.
    #[inline]
    pub fn contains(self, value: Int) -> bool {
        !self.intersect(Self::constant(value)).is_empty()
    }

    /// Whether all of `other` is among these.
    #[inline]
    pub fn covers(self, other: Self) -> bool {
        self.union(other) == self
    }

    /// The least range that covers both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        let negative = self.negative.union(other.negative);
        Self { negative, natural: self.natural.union(other.natural), ..self }
    }

    /// The values that are in both.
    #[inline]
    pub fn intersect(self, other: Self) -> Self {
        let negative = self.negative.intersect(other.negative);
        Self { negative, natural: self.natural.intersect(other.natural), ..self }
    }

    /// A range that covers both, in which each end that `next` moves has gone as far as its sign
    /// allows. Repeating this comes to rest within six steps.
    pub fn widened(self, next: Self) -> Self {
        let widen = |old: Span, new: Span, limit: Span| match old.is_empty() {
            true => new,
            false => Span {
                low: if new.low < old.low { limit.low } else { old.low },
                high: if new.high > old.high { limit.high } else { old.high },
            },
        };
        let full = Self::full(self.width);
        let negative = widen(self.negative, next.negative, full.negative);
        Self { negative, natural: widen(self.natural, next.natural, full.natural), ..self }
    }

    /// Those of these values `x` for which `x pred y` holds with some `y` of `other`.
    pub fn refined(self, pred: IntPred, other: Self) -> Self {
        if pred != IntPred::Ne {
            return self.intersect(Self::satisfying(pred, other));
        }
        let Some(excluded) = other.as_constant().map(Int::signed) else { return self };
        let trim = |span: Span| {
            let (low, high) = span.signed();
            Span::new(low + i128::from(low == excluded), high - i128::from(high == excluded))
        };
        Self { negative: trim(self.negative), natural: trim(self.natural), ..self }
    }

    /// The outcome of comparing any of these values with any of `other`, if it is always the same.
    pub fn compare(self, pred: IntPred, other: Self) -> Option<bool> {
        if self.width > Self::MAX_WIDTH {
            return None;
        }
        let (own, others) = (self.bounds(pred.is_signed()), other.bounds(pred.is_signed()));
        let less = |(a_low, a_high): (i128, i128), (b_low, b_high): (i128, i128)| {
            if a_high < b_low { Some(true) } else { (a_low >= b_high).then_some(false) }
        };
        match pred.with_signedness(true) {
            IntPred::Eq if self.intersect(other).is_empty() => Some(false),
            IntPred::Eq => (self == other && own.0 == own.1).then_some(true),
            IntPred::Ne => self.compare(IntPred::Eq, other).map(|equal| !equal),
            IntPred::Slt => less(own, others),
            IntPred::Sgt => less(others, own),
            IntPred::Sle => less(others, own).map(|greater| !greater),
            _ => less(own, others).map(|less| !less),
        }
    }

    /// Whether an operation on any of these values and any of `other` overflows, if that is always
    /// the same.
    pub fn overflows(self, op: OverflowOp, other: Self) -> Option<bool> {
        if self.width > Self::MAX_WIDTH || self.is_empty() || other.is_empty() {
            return None;
        }
        let signed = op.is_signed();
        let (low, high) = Self::exact(op.wrapping(), self.bounds(signed), other.bounds(signed));
        let (min, max) = Self::full(self.width).bounds(signed);
        if low >= min && high <= max {
            Some(false)
        } else {
            (high < min || low > max).then_some(true)
        }
    }

    /// Whether a check on any of these values and any of `other` passes, if that is always the same.
    pub fn passes(self, test: CheckTest, other: Self) -> Option<bool> {
        match test {
            CheckTest::Holds(pred) => self.compare(pred, other),
            CheckTest::Fits(op) => self.overflows(op, other).map(|overflows| !overflows),
            CheckTest::QuotientFits => {
                let (min, minus_one) = (Int::signed_min(self.width), Int::all_ones(self.width));
                let must_fail =
                    self.as_constant() == Some(min) && other.as_constant() == Some(minus_one);
                let may_fail = self.contains(min) && other.contains(minus_one);
                (must_fail || !may_fail).then_some(!may_fail)
            }
        }
    }

    /// The intervals of signed readings that make up the range, in rising order.
    pub fn intervals(self) -> impl Iterator<Item = (i128, i128)> {
        self.spans().map(Span::signed)
    }

    #[inline]
    fn spans(self) -> impl Iterator<Item = Span> {
        [self.negative, self.natural].into_iter().filter(|span| !span.is_empty())
    }
}

impl fmt::Debug for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "i{} ", self.width)?;
        f.debug_set().entries(self.intervals().map(|(low, high)| low..=high)).finish()
    }
}

/// Whether values of a type have a [`Range`]: scalar integers and pointers do.
#[inline]
pub fn has_range(ty: Type) -> bool {
    ty.is_int() || ty == Type::PTR
}

/// What a few levels of its definition say about an integer or a pointer, wherever it is used. For a
/// vector of integers, the range of every lane.
pub fn range_of(func: &Function, value: Value) -> Range {
    /// Enough for an extended, scaled and offset remainder; each level may double the work.
    const DEPTH: u32 = 4;
    range_within(func, value, DEPTH)
}

fn range_within(func: &Function, value: Value, depth: u32) -> Range {
    let full = Range::full(func.ty(value).bits());
    match func.def(value) {
        Def::Const(Const::Bits(bits)) => Range::constant(*bits),
        Def::Param(_) | Def::Const(_) => full,
        Def::Inst(_) if depth == 0 => full,
        Def::Inst(Op::Phi(inputs)) if inputs.len() <= 4 => {
            let ranges = inputs.iter().map(|&input| range_within(func, input, 1.min(depth - 1)));
            ranges.reduce(Range::union).unwrap_or(full)
        }
        Def::Inst(_) => Range::of_result(func, value, |arg| range_within(func, arg, depth - 1)),
    }
}
