//! Sums, products and quotients.

use jib_ir::{BinOp, CastOp, Flags, Int, IntPred, Op, OverflowOp, Type, UnOp, Value, eval};

use super::{NONE, Rewrite, Rules, binary, cast};
use crate::analysis::alias::Address;
use crate::analysis::{known_bits, range_of};
use crate::pattern::Pattern;

impl Rules<'_> {
    pub(super) fn binary(&mut self, op: BinOp, a: Value, b: Value) -> Option<Rewrite> {
        use BinOp::*;
        if self.ty == Type::I1 && matches!(op, Add | Sub | Mul) {
            return binary(if op == Mul { And } else { Xor }, NONE, a, b);
        }
        self.reassociate(op, a, b).or_else(|| match op {
            Add => self.add(a, b),
            Sub => self.sub(a, b),
            Mul => self.mul(a, b),
            SDiv | SRem => self.signed_division(op, a, b),
            UDiv | URem => self.unsigned_division(op, a, b),
            And | Or | Xor => self.logic(op, a, b),
            Shl | LShr | AShr => self.shift(op, a, b),
            SMin | SMax | UMin | UMax => self.extremum(op, a, b),
            FDiv => self.reciprocal(a, b),
            _ => None,
        })
    }

    /// `(x op c) op d` is `x op (c op d)`.
    fn reassociate(&mut self, op: BinOp, a: Value, b: Value) -> Option<Rewrite> {
        let outer = self.func().as_int(b).filter(|_| op.is_associative())?;
        let (x, inner) = self.func().as_binary_imm(a, op)?;
        let mut flags = self.flags & self.func().flags(a);
        if eval::binary(op, Flags::NSW, inner, outer).is_err() {
            flags.remove(Flags::NSW);
        }
        let merged = eval::binary(op, NONE, inner, outer).ok()?;
        binary(op, flags, x, self.constant(x, merged))
    }

    fn add(&mut self, a: Value, b: Value) -> Option<Rewrite> {
        let func = self.func();
        if a == b {
            return self.binary_imm(BinOp::Shl, self.flags, a, 1);
        }
        for (x, y) in [(a, b), (b, a)] {
            if let Some(negated) = func.as_negation(y) {
                return binary(BinOp::Sub, self.flags & func.flags(y) & Flags::NSW, x, negated);
            }
        }
        let constant = func.as_int(b)?.signed();
        // `(c - x) + d` is `(c + d) - x`, and `~x` is `-1 - x`.
        let (minuend, x) = match func.as_binary(a, BinOp::Sub) {
            Some([minuend, x]) => (func.as_int(minuend)?.signed(), x),
            None => (-1, func.as_not(a)?),
        };
        binary(BinOp::Sub, NONE, self.build.int(self.ty, minuend.wrapping_add(constant)), x)
    }

    fn sub(&mut self, a: Value, b: Value) -> Option<Rewrite> {
        let func = self.func();
        let signed = self.flags & Flags::NSW;
        if let Some(constant) = func.as_int(b) {
            let flags = if constant == Int::signed_min(constant.width()) { NONE } else { signed };
            return self.binary_imm(BinOp::Add, flags, a, constant.signed().wrapping_neg());
        }
        if let Some(negated) = func.as_negation(b) {
            return binary(BinOp::Add, signed & func.flags(b), a, negated);
        }
        if func.is_int(a, -1) {
            return binary(BinOp::Xor, NONE, b, a);
        }
        if let Some([x, y]) = func.as_binary(b, BinOp::Sub).filter(|_| func.is_int(a, 0)) {
            return binary(BinOp::Sub, signed & func.flags(b), y, x);
        }
        if let Some([x, y]) = func.as_binary(b, BinOp::Add) {
            return self.subtract_sum(a, b, [x, y]).or_else(|| self.subtract_sum(a, b, [y, x]));
        }
        if let Some([x, y]) = func.as_binary(a, BinOp::Sub).filter(|&[x, _]| x == b) {
            return binary(BinOp::Sub, NONE, self.build.int(self.func().ty(x), 0), y);
        }
        self.pointer_difference(a, b)
    }

    /// `a - (x + y)`, where `a` holds `x` too.
    fn subtract_sum(&mut self, a: Value, sum: Value, [x, y]: [Value; 2]) -> Option<Rewrite> {
        let func = self.func();
        let flags = self.flags & func.flags(sum) & Flags::NSW;
        if let Some((minuend, part)) = func.as_int(a).zip(func.as_int(x)) {
            let flags = if eval::overflows(OverflowOp::SSub, minuend, part) { NONE } else { flags };
            return binary(BinOp::Sub, flags, self.build.binary(BinOp::Sub, a, x), y);
        }
        if a == x {
            return binary(BinOp::Sub, flags, self.build.int(self.ty, 0), y);
        }
        let rest = match func.as_binary(a, BinOp::Add)? {
            [shared, rest] | [rest, shared] if shared == x => rest,
            _ => return None,
        };
        binary(BinOp::Sub, flags & func.flags(a), rest, y)
    }

    /// `(p + i) - p` is `i`.
    fn pointer_difference(&mut self, a: Value, b: Value) -> Option<Rewrite> {
        let func = self.func();
        let (end, start) =
            func.as_cast(a, CastOp::PtrToInt).zip(func.as_cast(b, CastOp::PtrToInt))?;
        if let Some(distance) = Address::of(func, start).distance_to(&Address::of(func, end)) {
            return self.replace_by_int(distance.into());
        }
        match *func.as_op(end)? {
            Op::PtrAdd { args: [base, index], scale, .. }
                if base == start && self.ty == Type::I64 =>
            {
                let flags =
                    if func.flags(end).contains(Flags::INBOUNDS) { Flags::NSW } else { NONE };
                self.binary_imm(BinOp::Mul, flags, index, scale.into())
            }
            _ => None,
        }
    }

    fn mul(&mut self, a: Value, b: Value) -> Option<Rewrite> {
        let func = self.func();
        let factor = func.as_int(b)?;
        if factor.is_all_ones() {
            return binary(BinOp::Sub, self.flags & Flags::NSW, self.build.int(self.ty, 0), a);
        }
        if let Some(count) = factor.exact_log2() {
            let flags =
                if count + 1 == factor.width() { self.flags & Flags::NUW } else { self.flags };
            return self.binary_imm(BinOp::Shl, flags, a, count.into());
        }
        let (x, count) = func.as_binary_imm(a, BinOp::Shl).filter(|_| func.has_one_use(a))?;
        self.scale_factor(x, factor, count, self.flags & func.flags(a))
    }

    /// `x * (factor << count)`, with those of `flags` that the new factor allows.
    pub(super) fn scale_factor(
        &mut self,
        x: Value,
        factor: Int,
        count: Int,
        mut flags: Flags,
    ) -> Option<Rewrite> {
        if eval::binary(BinOp::Shl, Flags::NSW, factor, count).is_err() {
            flags.remove(Flags::NSW);
        }
        let scaled = eval::binary(BinOp::Shl, NONE, factor, count).ok()?;
        binary(BinOp::Mul, flags, x, self.constant(x, scaled))
    }

    fn signed_division(&mut self, op: BinOp, a: Value, b: Value) -> Option<Rewrite> {
        let divisor = self.func().as_int(b);
        if op == BinOp::SDiv && divisor.is_some_and(Int::is_all_ones) {
            return binary(BinOp::Sub, Flags::NSW, self.build.int(self.ty, 0), a);
        }
        if self.flags.contains(Flags::EXACT)
            && let Some(count) =
                divisor.filter(|divisor| divisor.signed() > 0).and_then(Int::exact_log2)
        {
            return self.binary_imm(BinOp::AShr, Flags::EXACT, a, count.into());
        }
        let unsigned = if op == BinOp::SDiv { BinOp::UDiv } else { BinOp::URem };
        binary(unsigned, self.flags, a, b)
            .filter(|_| self.is_non_negative(b) && self.is_non_negative(a))
    }

    fn unsigned_division(&mut self, op: BinOp, a: Value, b: Value) -> Option<Rewrite> {
        let func = self.func();
        let count = match func.as_int(b).and_then(Int::exact_log2) {
            Some(count) => Some(self.build.int(self.ty, count.into())),
            None => func
                .as_binary(b, BinOp::Shl)
                .filter(|&[one, _]| func.is_int(one, 1))
                .map(|args| args[1]),
        };
        match (count, op) {
            (Some(count), BinOp::UDiv) => binary(BinOp::LShr, self.flags, a, count),
            (Some(_), _) => binary(BinOp::And, NONE, a, self.build.binary_imm(BinOp::Add, b, -1)),
            (None, _) => self.narrow_division(op, a, b),
        }
    }

    /// A division of 128 bits is a call, and one of 64 bits is slower than one of 32.
    fn narrow_division(&mut self, op: BinOp, a: Value, b: Value) -> Option<Rewrite> {
        let half = Type::int(self.ty.bits() / 2).filter(|half| half.bits() >= 32)?;
        let fits = |value: Value| known_bits(self.func(), value).leading_zeros() >= half.bits();
        if !fits(b) || !fits(a) {
            return None;
        }
        let [a, b] = [a, b]
            .map(|value| self.build.compute(Op::Cast(CastOp::Trunc, value), Flags::NUW, half));
        cast(CastOp::ZExt, NONE, self.build.binary_with(op, self.flags, a, b))
    }

    fn extremum(&mut self, op: BinOp, a: Value, b: Value) -> Option<Rewrite> {
        let signed = matches!(op, BinOp::SMin | BinOp::SMax);
        let [first, second] = [a, b].map(|value| range_of(self.func(), value));
        let at_most = IntPred::Sle.with_signedness(signed);
        let is_first_less = match (first.compare(at_most, second), second.compare(at_most, first)) {
            (Some(true), _) => true,
            (_, Some(true)) => false,
            _ => return None,
        };
        let wants_less = matches!(op, BinOp::SMin | BinOp::UMin);
        Some(Rewrite::Value(if is_first_less == wants_less { a } else { b }))
    }

    pub(super) fn unary(&mut self, op: UnOp, operand: Value) -> Option<Rewrite> {
        match op {
            UnOp::Abs if self.is_non_negative(operand) => Some(Rewrite::Value(operand)),
            UnOp::Abs => Some(Rewrite::Op(Op::Unary(op, self.func().as_negation(operand)?), NONE)),
            _ => None,
        }
    }

    /// A part of an overflowing operation whose flag is unused or known.
    pub(super) fn extract(&mut self, whole: Value, index: u8) -> Option<Rewrite> {
        let func = self.func();
        let &Op::Overflowing(op, [a, b]) = func.as_op(whole)? else { return None };
        match (index, range_of(func, a).overflows(op, range_of(func, b))) {
            (0, Some(false)) => binary(op.wrapping(), op.flag(), a, b),
            (0, _) => binary(op.wrapping(), NONE, a, b).filter(|_| func.has_one_use(whole)),
            (_, overflows) => self.replace_by_int(overflows?.into()),
        }
    }
}
