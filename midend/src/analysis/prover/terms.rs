//! Writes values as sums of atoms, exactly.
//!
//! Wrapping is spelled out rather than ruled out beforehand: `a + b` is `a + b - 2^w * carry`, and the
//! unsigned reading of `x` is its signed one plus `2^w * sign`. Ranges settle most carries and signs
//! at once; the others become atoms, which the elimination settles along with everything else. So
//! there is no side condition to prove first, and no term is expanded twice.
//!
//! A flag is believed only here, on the way down from an operand of the goal or of a fact, through
//! operations that pass poison on. If it is broken, the goal is poison or the fact was never learnt.

use jib_ir::{BinOp, CastOp, Flags, Int, Op, UnOp, Value};

use super::linear::{Bounds, Linear, UNBOUNDED, ceil_div, floor_div, is_finite};
use super::query::{Node, Query};
use super::system::{Meaning, Rounding};
use crate::analysis::{Range, known_bits};

/// How deep a definition is followed.
const MAX_DEPTH: u32 = 16;
/// A product that may wrap around more often than this is a hash, about which nothing is provable.
const MAX_SCALED_CARRIES: i128 = 1 << 16;

/// A sum, and whether it equals a value's signed reading or its unsigned one.
type Reading = (Linear, bool);

impl Query<'_> {
    /// A value's signed or unsigned reading. The value is taken not to be poison.
    pub(super) fn term(&mut self, value: Value, signed: bool) -> Linear {
        if let Some(constant) = self.func.as_int(value) {
            return constant_reading(constant, signed);
        }
        if let Some(node) = self.node(value, signed) {
            return node.sum.clone();
        }
        let has_own_flag = self.func.flags(value).contains(no_wrap(signed));
        if has_own_flag || self.node(value, !signed).is_none() {
            let range = self.range(value);
            self.system.is_contradictory |= range.is_empty();
            let (sum, reading) = self.expand(value, signed, range);
            self.add_node(value, reading, range, &sum);
            if reading == signed {
                return sum;
            }
        }
        self.convert(value, signed)
    }

    fn add_node(&mut self, value: Value, signed: bool, range: Range, sum: &Linear) {
        self.system.confine(sum, range.bounds(signed));
        self.nodes.push(Node::new(value, signed, range, sum.clone()));
    }

    /// The reading of a value from its other one, which is at hand.
    fn convert(&mut self, value: Value, signed: bool) -> Linear {
        let other = self.node(value, !signed).expect("one reading is known");
        let (sum, range) = (other.sum.clone(), other.range);
        if range.is_non_negative() {
            return sum;
        }
        let converted = if range.width() <= Range::MAX_WIDTH {
            let modulus = 1 << range.width();
            sum.combined(1, &self.sign(value), if signed { -modulus } else { modulus })
        } else if matches!(self.system.bounds_of(&sum), (0.., high) if !signed || is_finite(high)) {
            sum
        } else {
            self.system.atom(Meaning::Value(value, signed), range.bounds(signed))
        };
        self.nodes.push(Node::new(value, signed, range, converted.clone()));
        converted
    }

    /// One if a value of at most 64 bits is negative, else zero.
    fn sign(&mut self, value: Value) -> Linear {
        if let Some(sign) = self.system.find(&Meaning::Sign(value)) {
            return sign;
        }
        let signed = self.natural_reading(value);
        let (sum, range) = (self.term(value, signed), self.range(value));
        let mut halves = range.intervals();
        let (Some(negative), Some(natural)) = (halves.next(), halves.next()) else {
            return Linear::constant(range.is_negative().into());
        };
        let sign = self.system.atom(Meaning::Sign(value), (0, 1));
        let shift = if signed { 0 } else { 1 << range.width() };
        let bound = |natural: i128, negative: i128| &sign * (negative + shift - natural) + natural;
        self.system.order(&bound(natural.0, negative.0), &sum);
        self.system.order(&sum, &bound(natural.1, negative.1));
        sign
    }

    fn expand(&mut self, value: Value, signed: bool, range: Range) -> Reading {
        let is_worthwhile = self.depth < MAX_DEPTH && self.has_room() && !range.is_empty();
        self.depth += 1;
        let expanded = is_worthwhile.then(|| self.definition(value, signed, range)).flatten();
        self.depth -= 1;
        expanded
            .filter(|(sum, _)| !sum.is_lost)
            .unwrap_or_else(|| (self.leaf(value, signed, range), signed))
    }

    fn leaf(&mut self, value: Value, signed: bool, range: Range) -> Linear {
        self.system.atom(Meaning::Value(value, signed), range.bounds(signed))
    }

    fn definition(&mut self, value: Value, signed: bool, range: Range) -> Option<Reading> {
        let flags = self.func.flags(value);
        Some(match *self.func.as_op(value)? {
            Op::Phi(_) if self.situation.is_first_round && self.known.is_loop_phi(value) => {
                (self.term(self.known.start_of(value)?, signed), signed)
            }
            Op::Phi(_) => (self.term(self.situation.input_of(self.func, value)?, signed), signed),
            Op::Select([condition, yes, no]) => {
                let chosen = if self.range(condition).as_constant()?.is_zero() { no } else { yes };
                (self.term(chosen, signed), signed)
            }
            Op::Binary(op, operands) => self.binary(value, op, operands, signed, range)?,
            Op::Extract(pair, 0) => match *self.func.as_op(pair)? {
                Op::Overflowing(op, operands) => {
                    self.arithmetic(op.wrapping(), flags, operands, op.is_signed(), range)?
                }
                _ => return None,
            },
            Op::Cast(CastOp::SExt, operand) => (self.term(operand, true), true),
            Op::Cast(CastOp::ZExt, operand) if flags.contains(Flags::NNEG) => {
                let sum = self.term(operand, self.natural_reading(operand));
                self.system
                    .confine(&sum, (0, Range::full(self.func.ty(operand).bits()).bounds(true).1));
                (sum, signed)
            }
            Op::Cast(CastOp::ZExt, operand) => (self.term(operand, false), signed),
            Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr, operand)
                if self.func.ty(operand).bits() == range.width() =>
            {
                (self.term(operand, false), false)
            }
            Op::Cast(CastOp::Trunc, operand) => match exact_reading(flags, signed) {
                Some(reading) => (self.term(operand, reading), reading),
                None => {
                    let (sum, bounds) =
                        (self.term(operand, signed), self.range(operand).bounds(signed));
                    (self.wrapped(sum, bounds, signed, range, i128::MAX)?, signed)
                }
            },
            Op::PtrAdd { args, scale, .. } => {
                (self.address(flags, args, scale.into(), range)?, false)
            }
            Op::Unary(UnOp::Abs, operand) => {
                let (operand, result) = (self.term(operand, true), self.leaf(value, false, range));
                self.system.equate_extreme(&result, false, &operand, &-&operand);
                (result, false)
            }
            _ => return None,
        })
    }

    fn address(
        &mut self,
        flags: Flags,
        [base, index]: [Value; 2],
        scale: i128,
        range: Range,
    ) -> Option<Linear> {
        let is_index_signed = flags.contains(Flags::INBOUNDS) || !flags.contains(Flags::NUW);
        let (base, index) = (self.term(base, false), self.term(index, is_index_signed));
        if flags.contains(Flags::NUW) && scale > 0 {
            self.system.require(-&index);
        }
        let sum = base.combined(1, &index, scale);
        match flags.intersects(Flags::INBOUNDS | Flags::NUW) {
            true => Some(sum),
            false => self.wrapped(sum, UNBOUNDED, false, range, MAX_SCALED_CARRIES),
        }
    }

    fn binary(
        &mut self,
        value: Value,
        op: BinOp,
        [a, b]: [Value; 2],
        signed: bool,
        range: Range,
    ) -> Option<Reading> {
        let (func, flags) = (self.func, self.func.flags(value));
        let is_disjoint = || known_bits(func, a).is_disjoint(known_bits(func, b));
        match op {
            BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl => {
                self.arithmetic(op, flags, [a, b], signed, range)
            }
            BinOp::Or
                if flags.contains(Flags::DISJOINT) || func.as_int(b).is_some() && is_disjoint() =>
            {
                self.arithmetic(BinOp::Add, Flags::NSW | Flags::NUW, [a, b], signed, range)
            }
            BinOp::Xor if func.as_int(b).is_some_and(Int::is_all_ones) => {
                Some((&self.term(b, signed) - &self.term(a, signed), signed))
            }
            _ if range.width() > Range::MAX_WIDTH => None,
            _ => match self
                .range(b)
                .as_constant()
                .and_then(|b| self.by_constant(op, flags, a, b, signed))
            {
                Some(reading) => Some(reading),
                None => self.bounded(value, op, [a, b], range),
            },
        }
    }

    fn arithmetic(
        &mut self,
        op: BinOp,
        flags: Flags,
        [a, b]: [Value; 2],
        signed: bool,
        range: Range,
    ) -> Option<Reading> {
        let exact = exact_reading(flags, signed);
        let reading = exact.unwrap_or(signed);
        let left = self.term(a, reading);
        // Modulo the width either reading of a constant will do, and the signed one is smaller.
        let right_reading = reading || exact.is_none() && self.func.as_int(b).is_some();
        let right = self.term(b, right_reading && op != BinOp::Shl);
        let sum = match op {
            BinOp::Add => &left + &right,
            BinOp::Sub => &left - &right,
            BinOp::Mul => self.system.product(&left, &right),
            _ => match right.as_constant() {
                Some(count) if (0..range.width().min(127).into()).contains(&count) => {
                    &left * (1 << count)
                }
                _ => return self.shifted_left(&left, exact?, range),
            },
        };
        if exact.is_some() {
            return Some((sum, reading));
        }
        let bounds = match op {
            _ if range.width() > Range::MAX_WIDTH => return None,
            BinOp::Shl => UNBOUNDED,
            _ => {
                Range::exact(op, self.range(a).bounds(reading), self.range(b).bounds(right_reading))
            }
        };
        let is_scaled = left.as_constant().or(right.as_constant()).is_some();
        let carries = if is_scaled { MAX_SCALED_CARRIES } else { i128::MAX };
        Some((self.wrapped(sum, bounds, reading, range, carries)?, reading))
    }

    /// A shift by a variable that loses no bit makes a non-negative value no smaller.
    fn shifted_left(&mut self, operand: &Linear, signed: bool, range: Range) -> Option<Reading> {
        (self.system.bounds_of(operand).0 >= 0).then(|| {
            let result = self.system.atom(Meaning::Other, range.bounds(signed));
            self.system.order(operand, &result);
            (result, signed)
        })
    }

    /// The reading of the low bits of `sum`, which lies within `bounds`, if that reading is in `range`.
    fn wrapped(
        &mut self,
        sum: Linear,
        bounds: Bounds,
        signed: bool,
        range: Range,
        max_carries: i128,
    ) -> Option<Linear> {
        let modulus = (range.width() <= Range::MAX_WIDTH).then(|| 1 << range.width())?;
        let (own, (min, max)) = (self.system.bounds_of(&sum), range.bounds(signed));
        let (low, high) = (own.0.max(bounds.0), own.1.min(bounds.1));
        let fewest = if is_finite(low) { ceil_div(low.checked_sub(max)?, modulus) } else { low };
        let most = if is_finite(high) { floor_div(high.checked_sub(min)?, modulus) } else { high };
        (most.saturating_sub(fewest) <= max_carries).then(|| {
            let carry = self.system.atom(Meaning::Discrete, (fewest, most));
            sum.combined(1, &carry, -modulus)
        })
    }

    /// A division, a remainder, a right shift or a mask, in terms of a quotient.
    fn by_constant(
        &mut self,
        op: BinOp,
        flags: Flags,
        a: Value,
        b: Int,
        signed: bool,
    ) -> Option<Reading> {
        let power = || (b.unsigned() < b.width().into()).then(|| 1 << b.unsigned());
        let either = if signed { Rounding::SignedDown } else { Rounding::Unsigned };
        let keeps_low_bits = b.signed() >= 0;
        let (rounding, divisor) = match op {
            BinOp::UDiv | BinOp::URem => (Rounding::Unsigned, b.unsigned()),
            BinOp::SDiv | BinOp::SRem => (Rounding::SignedTowardZero, b.signed().unsigned_abs()),
            BinOp::LShr => (Rounding::Unsigned, power()?),
            BinOp::AShr => (Rounding::SignedDown, power()?),
            BinOp::And if keeps_low_bits => {
                (either, Some(b.unsigned() + 1).filter(|n| n.is_power_of_two())?)
            }
            BinOp::And => {
                (either, Some(b.signed().unsigned_abs()).filter(|n| n.is_power_of_two())?)
            }
            _ => return None,
        };
        let divisor = u64::try_from(divisor).ok().filter(|&divisor| divisor > 0)?;
        let reading = rounding != Rounding::Unsigned;
        let (dividend, quotient) = (self.term(a, reading), self.quotient(a, rounding, divisor));
        let remainder = dividend.combined(1, &quotient, -i128::from(divisor));
        if flags.contains(Flags::EXACT) {
            self.system.confine(&remainder, (0, 0));
        }
        let sum = match op {
            BinOp::URem | BinOp::SRem => remainder,
            BinOp::And if keeps_low_bits => remainder,
            BinOp::And => &quotient * divisor.into(),
            BinOp::SDiv => &quotient * b.signed().signum(),
            _ => quotient,
        };
        Some((sum, reading))
    }

    fn quotient(&mut self, value: Value, rounding: Rounding, divisor: u64) -> Linear {
        let (range, signed) = (self.range(value), rounding != Rounding::Unsigned);
        let rounding = if range.is_non_negative() { Rounding::Unsigned } else { rounding };
        let meaning = Meaning::Quotient(value, rounding, divisor);
        if let Some(quotient) = self.system.find(&meaning) {
            return quotient;
        }
        let (divisor, (low, high)) = (i128::from(divisor), range.bounds(signed));
        let mut dividend = self.term(value, signed);
        let mut bounds = (floor_div(low, divisor), floor_div(high, divisor));
        if rounding == Rounding::SignedTowardZero {
            dividend = dividend.combined(1, &self.sign(value), divisor - 1);
            bounds = (low / divisor, high / divisor);
        }
        let quotient = self.system.atom(meaning, bounds);
        self.system.confine(&dividend.combined(1, &quotient, -divisor), (0, divisor - 1));
        quotient
    }

    /// An operation that is no sum, as an atom with bounds in terms of the operands.
    fn bounded(
        &mut self,
        value: Value,
        op: BinOp,
        [a, b]: [Value; 2],
        range: Range,
    ) -> Option<Reading> {
        use BinOp::*;
        let signed = match op {
            SDiv | SRem | AShr | SMin | SMax | SAddSat | SSubSat => true,
            UDiv | URem | LShr | And | Or | Xor | UMin | UMax | UAddSat | USubSat => false,
            _ => return None,
        };
        let result = self.leaf(value, signed, range);
        let (left, right) = (self.term(a, signed), self.term(b, signed));
        let system = &mut self.system;
        match op {
            SMin | UMin | SMax | UMax => {
                system.equate_extreme(&result, matches!(op, SMin | UMin), &left, &right);
            }
            SAddSat | UAddSat | SSubSat | USubSat => {
                let exact =
                    left.combined(1, &right, if matches!(op, SAddSat | UAddSat) { 1 } else { -1 });
                let (min, max) = Range::full(range.width()).bounds(signed);
                system.require_either(&exact - &result, -&result + max);
                system.require_either(&result - &exact, result.clone() + -min);
            }
            And | URem => {
                system.order(&result, &left);
                system.order(&result, &(right + -i128::from(op == URem)));
            }
            Or | Xor => {
                system.order(&result, &(&left + &right));
                if op == Or {
                    system.order(&left, &result);
                    system.order(&right, &result);
                }
            }
            UDiv | LShr => {
                let least = system.bounds_of(&right).0;
                let divisor = if op == UDiv { least.max(1) } else { 1 << least.clamp(0, 63) };
                system.order(&(&result * divisor), &left);
            }
            _ => self.bound_signed_division(op, &result, [a, b]),
        }
        if op == UDiv
            || op == SDiv && self.range(a).is_non_negative() && self.range(b).is_non_negative()
        {
            let (dividend, divisor) = (self.term(a, signed), self.term(b, signed));
            let multiple = self.system.product(&result, &divisor);
            self.system.order(&multiple, &dividend);
            self.system.order(&(dividend + 1), &(&multiple + &divisor));
        }
        Some((result, signed))
    }

    /// A signed remainder, and a quotient by something positive, lie between zero and the dividend.
    fn bound_signed_division(&mut self, op: BinOp, result: &Linear, [a, b]: [Value; 2]) {
        if op == BinOp::SRem {
            let (divisor, is_negative) = (self.term(b, true), self.sign(b));
            for (when, magnitude) in [(true, -&divisor), (false, divisor)] {
                self.system.require_if(&is_negative, when, result - &magnitude + 1);
                self.system.require_if(&is_negative, when, &-result - &magnitude + 1);
            }
        } else if op == BinOp::SDiv && !self.range(b).is_non_negative() {
            return;
        }
        let (dividend, is_negative) = (self.term(a, true), self.sign(a));
        for (when, direction) in [(false, 1), (true, -1)] {
            self.system.require_if(&is_negative, when, result * -direction);
            self.system.require_if(
                &is_negative,
                when,
                result.combined(direction, &dividend, -direction),
            );
        }
    }
}

fn constant_reading(constant: Int, signed: bool) -> Linear {
    let number = if signed { Some(constant.signed()) } else { constant.unsigned().try_into().ok() };
    number.map_or(Linear::lost(), Linear::constant)
}

/// The flag which promises that a result is exact in a reading.
pub(super) fn no_wrap(signed: bool) -> Flags {
    if signed { Flags::NSW } else { Flags::NUW }
}

/// A reading in which flags promise an exact result, preferably the wanted one.
fn exact_reading(flags: Flags, wanted: bool) -> Option<bool> {
    [wanted, !wanted].into_iter().find(|&signed| flags.contains(no_wrap(signed)))
}
