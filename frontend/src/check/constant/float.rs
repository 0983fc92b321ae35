//! Floating constants in the target's formats, whatever the host's arithmetic does.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::Target;
use crate::tree::BinaryOp;
use crate::types::{FloatKind, IntRange};

/// A floating format. Its methods take and give bit patterns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::check) enum Format {
    Single,
    Double,
    X87,
    Quad,
}

/// Evaluates `$body` with `$F` standing for the software float of `$format`.
macro_rules! in_format {
    (@ $float:ty, $F:ident, $body:expr) => {{
        type $F = $float;
        $body
    }};
    ($format:expr, $F:ident => $body:expr) => {
        match $format {
            Format::Single => in_format!(@ Single, $F, $body),
            Format::Double => in_format!(@ Double, $F, $body),
            Format::X87 => in_format!(@ X87DoubleExtended, $F, $body),
            Format::Quad => in_format!(@ Quad, $F, $body),
        }
    };
}

impl Format {
    pub fn of(kind: FloatKind, target: Target) -> Self {
        match kind {
            FloatKind::Float => Self::Single,
            FloatKind::Double => Self::Double,
            FloatKind::LongDouble if target.is_aarch64() => Self::Quad,
            FloatKind::LongDouble => Self::X87,
        }
    }

    /// The value of a decimal or hexadecimal constant, and whether it was too large.
    pub fn parse(self, text: &str) -> Option<(u128, bool)> {
        in_format!(self, F => {
            let parsed = F::from_str_r(text, Round::NearestTiesToEven).ok()?;
            Some((parsed.value.to_bits(), parsed.status.contains(Status::OVERFLOW)))
        })
    }

    pub fn infinity(self) -> u128 {
        in_format!(self, F => F::INFINITY.to_bits())
    }

    pub fn smallest_normal(self) -> u128 {
        in_format!(self, F => F::smallest_normalized().to_bits())
    }

    pub fn nan(self, payload: u128, is_quiet: bool) -> u128 {
        let payload = Some(payload);
        in_format!(self, F => if is_quiet { F::qnan(payload) } else { F::snan(payload) }.to_bits())
    }

    pub fn sign_bit(self) -> u128 {
        in_format!(self, F => 1 << (F::BITS - 1))
    }

    pub fn arithmetic(self, op: BinaryOp, a: u128, b: u128) -> Option<u128> {
        in_format!(self, F => {
            let (a, b) = (F::from_bits(a), F::from_bits(b));
            let result = match op {
                BinaryOp::Add => a + b,
                BinaryOp::Subtract => a - b,
                BinaryOp::Multiply => a * b,
                BinaryOp::Divide => a / b,
                _ => return None,
            };
            Some(result.value.to_bits())
        })
    }

    pub fn compare(self, a: u128, b: u128) -> Option<Ordering> {
        in_format!(self, F => F::from_bits(a).partial_cmp(&F::from_bits(b)))
    }

    pub fn convert(self, bits: u128, to: Self) -> u128 {
        if self == to {
            return bits;
        }
        in_format!(self, From => in_format!(to, To => {
            FloatConvert::<To>::convert(From::from_bits(bits), &mut false).value.to_bits()
        }))
    }

    pub fn round_int(self, value: i128, signed: bool) -> u128 {
        in_format!(self, F => {
            let rounded = if signed { F::from_i128(value) } else { F::from_u128(value as u128) };
            rounded.value.to_bits()
        })
    }

    /// Truncates, and saturates as the conversion does at run time.
    pub fn truncate(self, bits: u128, range: IntRange) -> i128 {
        let width = range.bits as usize;
        in_format!(self, F => match F::from_bits(bits) {
            value if value.is_nan() => 0,
            value if range.signed => value.to_i128(width).value,
            value => value.to_u128(width).value as i128,
        })
    }
}
