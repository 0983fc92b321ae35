//! Integer arithmetic on constants.

use std::cmp::Ordering;

use crate::tree::{BinaryOp, Builtin};
use crate::types::IntRange;

/// The wrapped result, and whether signed arithmetic overflowed. `None` if there is no result.
pub(in crate::check) fn arithmetic(
    op: BinaryOp,
    a: i128,
    b: i128,
    range: IntRange,
) -> Option<(i128, bool)> {
    let unsigned = |op: fn(u128, u128) -> u128| (op(a as u128, b as u128) as i128, false);
    let (exact, overflowed) = match op {
        BinaryOp::Add => a.overflowing_add(b),
        BinaryOp::Subtract => a.overflowing_sub(b),
        BinaryOp::Multiply => a.overflowing_mul(b),
        BinaryOp::Divide | BinaryOp::Remainder if b == 0 => return None,
        BinaryOp::Divide if range.signed => a.overflowing_div(b),
        BinaryOp::Divide => unsigned(|a, b| a / b),
        BinaryOp::Remainder if range.signed => {
            (a.wrapping_rem(b), arithmetic(BinaryOp::Divide, a, b, range)?.1)
        }
        BinaryOp::Remainder => unsigned(|a, b| a % b),
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight if !(0..range.bits.into()).contains(&b) => {
            return None;
        }
        BinaryOp::ShiftLeft => (range.wrap(a << b), false),
        BinaryOp::ShiftRight if range.signed => (a >> b, false),
        BinaryOp::ShiftRight => unsigned(|a, b| a >> b),
        BinaryOp::BitAnd => (a & b, false),
        BinaryOp::BitOr => (a | b, false),
        BinaryOp::BitXor => (a ^ b, false),
    };
    let wrapped = range.wrap(exact);
    Some((wrapped, range.signed && (overflowed || wrapped != exact)))
}

pub(in crate::check) fn compare(a: i128, b: i128, range: IntRange) -> Ordering {
    if range.signed { a.cmp(&b) } else { (a as u128).cmp(&(b as u128)) }
}

/// A built-in that takes one unsigned integer of `bits` bits.
pub(super) fn bit_operation(builtin: Builtin, value: u128, bits: u32) -> Option<i128> {
    let unused = u128::BITS - bits;
    Some(match builtin {
        Builtin::CountLeadingZeros => (value.leading_zeros() - unused).into(),
        Builtin::CountTrailingZeros => value.trailing_zeros().min(bits).into(),
        Builtin::CountOnes => value.count_ones().into(),
        Builtin::SwapBytes => (value.swap_bytes() >> unused) as i128,
        _ => return None,
    })
}
