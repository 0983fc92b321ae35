//! The range of each operation's result, from the ranges of its operands.

use jib_ir::{BinOp, CastOp, Flags, Function, Int, IntPred, Op, UnOp, Value};

use super::{KnownBits, Range, Span};

/// The least and the greatest of some numbers.
type Bounds = (i128, i128);

impl Range {
    /// The range of an instruction's result, given a way to get those of its operands. It is full
    /// for a phi, and for whatever does not follow from the operands.
    pub fn of_result(func: &Function, value: Value, mut range: impl FnMut(Value) -> Self) -> Self {
        let (width, flags) = (func.ty(value).bits(), func.flags(value));
        match func.as_op(value) {
            Some(&Op::Binary(op, [a, b])) if a == b => range(a).with_itself(op, flags),
            Some(&Op::Binary(op, [a, b])) => range(a).binary(op, flags, range(b)),
            Some(&Op::Unary(op, a)) => range(a).unary(op, flags),
            Some(&Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt), a)) => {
                range(a).cast(op, flags, width)
            }
            Some(&Op::Icmp(pred, [a, b])) => Self::condition(range(a).compare(pred, range(b))),
            Some(&Op::Select([condition, a, b])) => {
                let chosen = range(condition);
                let mut arm = |arm: Value, truth: bool| match chosen.contains(Int::from_bool(truth))
                {
                    true => arm_range(func, condition, truth, arm, &mut range),
                    false => Self::empty(width),
                };
                arm(a, true).union(arm(b, false))
            }
            Some(&Op::Splat(lane)) => range(lane),
            Some(&Op::Extract(pair, member)) => match func.as_op(pair) {
                Some(&Op::Overflowing(op, [a, b])) if member == 0 => {
                    range(a).binary(op.wrapping(), Flags::empty(), range(b))
                }
                Some(&Op::Overflowing(op, [a, b])) => {
                    Self::condition(range(a).overflows(op, range(b)))
                }
                _ => Self::full(width),
            },
            Some(Op::Alloca { .. }) => Self::non_zero(width),
            Some(&Op::PtrAdd { args: [base, _], .. })
                if flags.intersects(Flags::INBOUNDS | Flags::NUW) =>
            {
                Self::unsigned(width, range(base).bounds(false).0.min(1), i128::MAX)
            }
            _ => Self::full(width),
        }
    }

    /// The results of a binary operation on any of these values and any of `other`.
    pub fn binary(self, op: BinOp, flags: Flags, other: Self) -> Self {
        let width = self.width;
        let may_be_anything =
            |a: Self, b: Self| a.is_full() && (b.is_full() || flags.is_empty() && !b.is_empty());
        match op {
            _ if width > Self::MAX_WIDTH => Self::full(width),
            BinOp::Add | BinOp::Sub | BinOp::Xor
                if may_be_anything(self, other) || may_be_anything(other, self) =>
            {
                Self::full(width)
            }
            // Most operations are these, and each arm is compiled for its own.
            BinOp::Add => self.map_pairs(other, |a, b| arithmetic(BinOp::Add, flags, width, a, b)),
            BinOp::Sub => self.map_pairs(other, |a, b| arithmetic(BinOp::Sub, flags, width, a, b)),
            _ => self.map_pairs(other, |a, b| binary(op, flags, width, a, b)),
        }
    }

    /// Like [`binary`](Self::binary) with one value as both operands, so a square is not negative.
    fn with_itself(self, op: BinOp, flags: Flags) -> Self {
        self.map(self.width, |span| binary(op, flags, self.width, span, span))
    }

    /// The results of a unary operation.
    pub fn unary(self, op: UnOp, flags: Flags) -> Self {
        let width = self.width;
        self.map(width, |span| {
            let (low, high) = span.unsigned(width);
            let length = |value: i128| i128::from(128 - value.leading_zeros());
            let all = i128::from(width);
            match op {
                UnOp::Abs if span.low >= 0 => Self::signed(width, low, high),
                UnOp::Abs => {
                    let (low, high) = span.signed();
                    Self::between(width, flags.contains(Flags::NSW), -high, -low)
                }
                UnOp::Ctlz => Self::unsigned(width, all - length(high), all - length(low)),
                UnOp::Cttz => {
                    Self::unsigned(width, 0, if low == 0 { all } else { length(high) - 1 })
                }
                UnOp::Ctpop => Self::unsigned(width, low.min(1), length(high)),
                _ => Self::full(width),
            }
        })
    }

    /// The results of a conversion to `width` bits.
    pub fn cast(self, op: CastOp, flags: Flags, width: u32) -> Self {
        self.map(width, |span| {
            let (signed, unsigned) = (span.signed(), span.unsigned(self.width));
            match op {
                CastOp::ZExt if flags.contains(Flags::NNEG) && span.low < 0 => Self::empty(width),
                CastOp::ZExt => Self::unsigned(width, unsigned.0, unsigned.1),
                CastOp::SExt => Self::signed(width, signed.0, signed.1),
                CastOp::Trunc => fitted(width, flags, signed, || unsigned),
                _ => Self::full(width),
            }
        })
    }

    /// The bounds of a sum, a difference or a product in unlimited precision; a product saturates.
    #[inline]
    pub(crate) fn exact(op: BinOp, a: Bounds, b: Bounds) -> Bounds {
        match op {
            BinOp::Add => (a.0 + b.0, a.1 + b.1),
            BinOp::Sub => (a.0 - b.1, a.1 - b.0),
            _ => corners(a, b, i128::saturating_mul),
        }
    }

    /// The union of what a rule gives for each span of this range with each of the other.
    #[inline]
    fn map_pairs(self, other: Self, rule: impl Fn(Span, Span) -> Self) -> Self {
        let mut result = Self::empty(self.width);
        for a in [self.negative, self.natural] {
            for b in [other.negative, other.natural] {
                if !a.is_empty() && !b.is_empty() {
                    result = result.union(rule(a, b));
                }
            }
        }
        result
    }

    fn map(self, width: u32, rule: impl Fn(Span) -> Self) -> Self {
        if self.width.max(width) > Self::MAX_WIDTH {
            return Self::full(width);
        }
        self.spans().map(rule).fold(Self::empty(width), Self::union)
    }
}

/// The range of a select's arm when it is chosen.
fn arm_range(
    func: &Function,
    condition: Value,
    truth: bool,
    arm: Value,
    range: &mut impl FnMut(Value) -> Range,
) -> Range {
    let own = range(arm);
    let Some(&Op::Icmp(pred, [a, b])) = func.as_op(condition) else { return own };
    let pred: IntPred = if truth { pred } else { pred.negated() };
    match arm {
        _ if arm == a => own.refined(pred, range(b)),
        _ if arm == b => own.refined(pred.swapped(), range(a)),
        _ => own,
    }
}

/// The bounds of a function that is monotonic in each operand.
#[inline]
fn corners(a: Bounds, b: Bounds, function: impl Fn(i128, i128) -> i128) -> Bounds {
    let (p, q) = (function(a.0, b.0), function(a.0, b.1));
    let (r, s) = (function(a.1, b.0), function(a.1, b.1));
    (p.min(q).min(r).min(s), p.max(q).max(r).max(s))
}

/// The range of a result whose exact signed and unsigned values are given, under no-wrap flags.
#[inline]
fn fitted(width: u32, flags: Flags, signed: Bounds, unsigned: impl Fn() -> Bounds) -> Range {
    let range = match flags.contains(Flags::NSW) {
        true => Range::signed(width, signed.0, signed.1),
        false => Range::wrapping(width, signed.0, signed.1),
    };
    match flags.contains(Flags::NUW) {
        true => {
            let (low, high) = unsigned();
            range.intersect(Range::unsigned(width, low, high))
        }
        false => range,
    }
}

/// The range of a sum, a difference or a product.
#[inline(always)]
fn arithmetic(op: BinOp, flags: Flags, width: u32, a: Span, b: Span) -> Range {
    let unsigned = || Range::exact(op, a.unsigned(width), b.unsigned(width));
    fitted(width, flags, Range::exact(op, a.signed(), b.signed()), unsigned)
}

fn binary(op: BinOp, flags: Flags, width: u32, a: Span, b: Span) -> Range {
    let (sa, sb, ua, ub) = (a.signed(), b.signed(), a.unsigned(width), b.unsigned(width));
    let signed = |(low, high): Bounds| Range::signed(width, low, high);
    let unsigned = |(low, high): Bounds| Range::unsigned(width, low, high);
    let saturated = |is_signed: bool, (low, high): Bounds| {
        let (min, max) = Range::full(width).bounds(is_signed);
        Range::between(width, is_signed, low.clamp(min, max), high.clamp(min, max))
    };
    let bits = |span: Span| KnownBits::of_range(signed(span.signed()));
    let counts = (ub.0, ub.1.min(i128::from(width) - 1));
    match op {
        BinOp::Add | BinOp::Sub | BinOp::Mul => arithmetic(op, flags, width, a, b),
        BinOp::Shl | BinOp::LShr | BinOp::AShr if counts.0 > counts.1 => Range::empty(width),
        BinOp::Shl => {
            let shifted = |bounds| corners(bounds, counts, |value, count| value << count);
            fitted(width, flags, shifted(sa), || shifted(ua))
        }
        BinOp::LShr => unsigned(corners(ua, counts, |value, count| value >> count)),
        BinOp::AShr => signed(corners(sa, counts, |value, count| value >> count)),
        BinOp::SDiv | BinOp::UDiv | BinOp::SRem | BinOp::URem if b.high == 0 => Range::empty(width),
        BinOp::UDiv => unsigned((ua.0 / ub.1, ua.1 / ub.0.max(1))),
        BinOp::SDiv => signed(corners(sa, (if sb.0 == 0 { 1 } else { sb.0 }, sb.1), |a, b| a / b)),
        BinOp::URem => unsigned(remainder(ua, ub)),
        BinOp::SRem => {
            let magnitude = |(low, high): Bounds| if low < 0 { (-high, -low) } else { (low, high) };
            let (low, high) = remainder(magnitude(sa), magnitude(sb));
            signed(if a.low < 0 { (-high, -low) } else { (low, high) })
        }
        BinOp::And => bits(a).and(bits(b)).range().intersect(unsigned((0, ua.1.min(ub.1)))),
        BinOp::Or => {
            let least = if flags.contains(Flags::DISJOINT) { ua.0 + ub.0 } else { ua.0.max(ub.0) };
            bits(a).or(bits(b)).range().intersect(unsigned((least, ua.1 + ub.1)))
        }
        BinOp::Xor if sb == (-1, -1) => signed((!sa.1, !sa.0)),
        BinOp::Xor => bits(a).xor(bits(b)).range(),
        BinOp::SMin => signed(corners(sa, sb, i128::min)),
        BinOp::SMax => signed(corners(sa, sb, i128::max)),
        BinOp::UMin => unsigned(corners(ua, ub, i128::min)),
        BinOp::UMax => unsigned(corners(ua, ub, i128::max)),
        BinOp::SAddSat => saturated(true, Range::exact(BinOp::Add, sa, sb)),
        BinOp::SSubSat => saturated(true, Range::exact(BinOp::Sub, sa, sb)),
        BinOp::UAddSat => saturated(false, Range::exact(BinOp::Add, ua, ub)),
        BinOp::USubSat => saturated(false, Range::exact(BinOp::Sub, ua, ub)),
        BinOp::SMulHigh => signed(corners(sa, sb, |a, b| (a * b) >> width)),
        BinOp::UMulHigh => {
            unsigned(corners(ua, ub, |a, b| ((a as u128 * b as u128) >> width) as i128))
        }
        BinOp::Rotl | BinOp::FAdd | BinOp::FSub | BinOp::FMul | BinOp::FDiv | BinOp::CopySign => {
            Range::full(width)
        }
    }
}

/// The bounds of a remainder of non-negative numbers, where the divisor can be positive.
fn remainder(dividend: Bounds, divisor: Bounds) -> Bounds {
    if dividend.1 < divisor.0 {
        dividend
    } else if divisor.0 == divisor.1 && dividend.0 / divisor.0 == dividend.1 / divisor.0 {
        (dividend.0 % divisor.0, dividend.1 % divisor.0)
    } else {
        (0, dividend.1.min(divisor.1 - 1))
    }
}
