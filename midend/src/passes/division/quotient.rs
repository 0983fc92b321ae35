//! Quotients by a constant, after Granlund and Montgomery, "Division by Invariant Integers using
//! Multiplication" (1994).
//!
//! With `m = ceil(2^s / d)`, `floor(x * m / 2^s)` is `floor(x / d)` for all `x < 2^n` if the error
//! `m * d - 2^s`, times `2^n`, is at most `2^s`. For `-2^n <= x < 0` it is then one too low.

use jib_ir::{BinOp, Builder, CastOp, Flags, Int, IntPred, Type, Value};

use crate::analysis::{known_bits, range_of};

/// A multiplier, and the shift that follows it.
struct Reciprocal {
    multiplier: u128,
    shift: u32,
}

impl Reciprocal {
    /// The smallest one, shifting by at least `least_shift`, for dividends up to `2^bits`. The
    /// divisor is below `2^63` and no power of two.
    fn new(divisor: u128, bits: u32, least_shift: u32) -> Self {
        let with_shift =
            |shift: u32| Self { multiplier: (1u128 << shift).div_ceil(divisor), shift };
        let is_precise = |this: &Self| {
            (this.multiplier * divisor - (1 << this.shift)) << bits <= 1 << this.shift
        };
        (least_shift..128)
            .map(with_shift)
            .find(is_precise)
            .expect("the error is less than the divisor")
    }
}

/// The inverse of an odd number modulo `2^128`, by Newton's method.
pub(super) fn inverse(odd: u128) -> u128 {
    // A start with 3 right bits, which each step doubles.
    (0..6).fold(odd, |guess, _| guess.wrapping_mul(2u128.wrapping_sub(odd.wrapping_mul(guess))))
}

/// The quotient of a multiple of the divisor.
pub(super) fn exact(build: &mut Builder, dividend: Value, divisor: Int, signed: bool) -> Value {
    let twos = divisor.unsigned().trailing_zeros();
    let odd = if signed { (divisor.signed() >> twos) as u128 } else { divisor.unsigned() >> twos };
    let shifted = shift(build, if signed { BinOp::AShr } else { BinOp::LShr }, dividend, twos);
    if odd == 1 { shifted } else { build.binary_imm(BinOp::Mul, shifted, inverse(odd) as i128) }
}

/// The quotient rounded towards zero; none for a 128-bit one that needs a multiplication.
pub(super) fn truncated(
    build: &mut Builder,
    dividend: Value,
    divisor: Int,
    signed: bool,
) -> Option<Value> {
    if !signed || divisor.signed() > 0 && range_of(build.func, dividend).is_non_negative() {
        return unsigned(build, dividend, divisor.unsigned(), 0);
    }
    let quotient = by_magnitude(build, dividend, divisor.signed().unsigned_abs())?;
    let zero = build.int(build.func.ty(dividend), 0);
    Some(if divisor.signed() < 0 { build.binary(BinOp::Sub, zero, quotient) } else { quotient })
}

/// The quotient of a dividend of at most 64 bits that is not negative, by a positive divisor.
pub(super) fn natural(build: &mut Builder, dividend: Value, divisor: Int) -> Value {
    unsigned(build, dividend, divisor.unsigned(), 1).expect("the dividend is narrow enough")
}

fn shift(build: &mut Builder, op: BinOp, value: Value, count: u32) -> Value {
    if count == 0 { value } else { build.binary_imm(op, value, count.into()) }
}

/// The dividend is known to start with so many `zeros`, if not more.
fn unsigned(build: &mut Builder, dividend: Value, divisor: u128, zeros: u32) -> Option<Value> {
    let ty = build.func.ty(dividend);
    let width = ty.bits();
    if divisor.is_power_of_two() {
        return Some(shift(build, BinOp::LShr, dividend, divisor.trailing_zeros()));
    }
    if divisor >> (width - 1) == 1 {
        let reaches = build.icmp_imm(IntPred::Uge, dividend, divisor as i128);
        return Some(build.cast(CastOp::ZExt, reaches, ty));
    }
    if width > 64 {
        return None;
    }
    let bits = width - known_bits(build.func, dividend).leading_zeros().max(zeros);
    if !ty.is_vector() && bits <= 32 {
        return Some(unsigned_in_64_bits(build, dividend, divisor, bits));
    }
    let Reciprocal { multiplier, shift: count } = Reciprocal::new(divisor, bits, width);
    if multiplier >> width != 0 && divisor.is_multiple_of(2) {
        let halved = shift(build, BinOp::LShr, dividend, divisor.trailing_zeros());
        return unsigned(build, halved, divisor >> divisor.trailing_zeros(), 0);
    }
    let high = build.binary_imm(BinOp::UMulHigh, dividend, multiplier as i128);
    if multiplier >> width == 0 {
        return Some(shift(build, BinOp::LShr, high, count - width));
    }
    // The multiplier's top bit adds the dividend once more; this average cannot overflow.
    let gap = build.binary(BinOp::Sub, dividend, high);
    let half_gap = shift(build, BinOp::LShr, gap, 1);
    let average = build.binary(BinOp::Add, half_gap, high);
    Some(shift(build, BinOp::LShr, average, count - width - 1))
}

/// A dividend of at most 32 bits leaves room for the whole product, or for a longer multiplier.
fn unsigned_in_64_bits(build: &mut Builder, dividend: Value, divisor: u128, bits: u32) -> Value {
    let ty = build.func.ty(dividend);
    if divisor >> bits != 0 {
        return build.int(ty, 0);
    }
    let wide = build.resize(dividend, Type::I64, false);
    let Reciprocal { multiplier, shift: count } = Reciprocal::new(divisor, bits, bits);
    let quotient = if multiplier >> (64 - bits) == 0 && count < 64 {
        let multiplier = build.int(Type::I64, multiplier as i128);
        let product = build.binary_with(BinOp::Mul, Flags::NUW, wide, multiplier);
        shift(build, BinOp::LShr, product, count)
    } else {
        build.binary_imm(
            BinOp::UMulHigh,
            wide,
            Reciprocal::new(divisor, bits, 64).multiplier as i128,
        )
    };
    build.resize(quotient, ty, false)
}

/// A signed dividend by a positive divisor.
fn by_magnitude(build: &mut Builder, dividend: Value, divisor: u128) -> Option<Value> {
    let ty = build.func.ty(dividend);
    let width = ty.bits();
    if divisor == 1 {
        return Some(dividend);
    }
    if divisor.is_power_of_two() {
        // A negative dividend is first raised by `divisor - 1`.
        let count = divisor.trailing_zeros();
        let signs = shift(build, BinOp::AShr, dividend, if count == 1 { 0 } else { width - 1 });
        let bias = shift(build, BinOp::LShr, signs, width - count);
        let raised = build.binary(BinOp::Add, dividend, bias);
        return Some(shift(build, BinOp::AShr, raised, count));
    }
    if width > 64 {
        return None;
    }
    let Reciprocal { multiplier, shift: count } = Reciprocal::new(divisor, width - 1, width);
    let floor = if !ty.is_vector() && width <= 32 {
        let wide = build.resize(dividend, Type::I64, true);
        let product = build.binary_imm(BinOp::Mul, wide, multiplier as i128);
        let shifted = shift(build, BinOp::AShr, product, count);
        build.resize(shifted, ty, true)
    } else {
        let mut high = build.binary_imm(BinOp::SMulHigh, dividend, multiplier as i128);
        // Read as signed, such a multiplier is too small by `2^width`.
        if multiplier >> (width - 1) == 1 {
            high = build.binary(BinOp::Add, high, dividend);
        }
        shift(build, BinOp::AShr, high, count - width)
    };
    let minus_one_if_negative = shift(build, BinOp::AShr, dividend, width - 1);
    Some(build.binary(BinOp::Sub, floor, minus_one_if_negative))
}
