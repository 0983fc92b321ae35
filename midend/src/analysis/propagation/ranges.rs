//! [`Range`] as a set that is propagated.

use jib_ir::{
    BinOp, CastOp, Const, Flags, Function, Int, Linkage, Module, Op, OverflowOp, Type, Value,
};

use super::{Subject, ValueSet};
use crate::analysis::facts::Claim;
use crate::analysis::predicate_info::{Constraint, Copy, Name};
use crate::analysis::{Range, has_range};

impl ValueSet for Range {
    const PATIENCE: u8 = 2;

    #[inline]
    fn describes(ty: Type) -> bool {
        has_range(ty)
    }

    #[inline]
    fn nothing(ty: Type) -> Self {
        Self::empty(ty.bits())
    }

    #[inline]
    fn anything(ty: Type) -> Self {
        Self::full(ty.bits())
    }

    #[inline]
    fn of_constant(module: &Module, ty: Type, constant: Const) -> Self {
        match constant {
            Const::Bits(bits) => Self::constant(bits),
            Const::Symbol(symbol)
                if module.symbols[module.symbols.resolve(symbol)].linkage != Linkage::Weak =>
            {
                Self::non_zero(ty.bits())
            }
            Const::Symbol(_) | Const::Poison => Self::anything(ty),
        }
    }

    #[inline]
    fn of_result(func: &Function, value: Value, operand: impl FnMut(Value) -> Self) -> Self {
        Self::of_result(func, value, operand)
    }

    fn of_copy(
        Subject { func, info, .. }: Subject,
        copy: &Copy,
        set: impl Fn(Name) -> Self,
    ) -> Self {
        let previous = set(copy.previous);
        match copy.constraint {
            Constraint::Compares(pred, other) => previous.refined(pred, set(other)),
            Constraint::Claimed => previous.under(func, &info.fact_of(copy).claim),
            Constraint::Yields(result) => {
                previous.yielding(func, info.original(result), set(result))
            }
        }
    }

    #[inline]
    fn union(&self, other: &Self) -> Self {
        Self::union(*self, *other)
    }

    fn widened(&self, next: &Self, stops: &[i64]) -> Self {
        let (widest, most) =
            (Self::widened(*self, *next), Self::union(*self, *next).bounds(true).1);
        match stops.iter().map(|&stop| i128::from(stop)).find(|&stop| stop >= most) {
            Some(stop) => widest.intersect(Self::signed(self.width(), i128::MIN, stop)),
            None => widest,
        }
    }

    #[inline]
    fn contains(&self, value: Int) -> bool {
        Self::contains(*self, value)
    }

    fn exceeds(&self, cases: &[Int]) -> bool {
        self.size() > cases.iter().filter(|&&case| self.contains(case)).count() as i128
    }
}

impl Range {
    /// Those of these values that a claim allows to its only variable operand.
    pub(crate) fn under(self, func: &Function, claim: &Claim) -> Self {
        let width = self.width();
        let single = |case: i64| Self::constant(Int::new(width, case.into()));
        match claim {
            Claim::Within(_, range) => self.intersect(*range),
            Claim::Among(_, cases) => {
                let allowed = cases.iter().map(|&case| single(case).intersect(self));
                allowed.fold(Self::empty(width), Self::union)
            }
            Claim::Outside(_, cases) => {
                let from_both_ends = cases.iter().chain(cases.iter().rev());
                from_both_ends
                    .fold(self, |rest, &case| rest.refined(jib_ir::IntPred::Ne, single(case)))
            }
            Claim::Fits(op, a, b) if width <= Self::MAX_WIDTH => {
                match (func.as_int(*a), func.as_int(*b)) {
                    (_, Some(constant)) => self.intersect(fitting(*op, constant, true)),
                    (Some(constant), _) => self.intersect(fitting(*op, constant, false)),
                    _ => self,
                }
            }
            Claim::Fits(..) | Claim::Compare(..) | Claim::CompareFloats(..) => self,
        }
    }

    /// Those of these values of its variable operand for which `result` lies in `range`.
    pub(crate) fn yielding(self, func: &Function, result: Value, range: Self) -> Self {
        let (width, plain) = (self.width(), Flags::empty());
        let constant = |value: Value| func.as_int(value).map(Self::constant);
        let operand = match func.as_op(result) {
            Some(Op::Cast(CastOp::Trunc, _)) => {
                let fits = |flag: Flags, extension: CastOp| {
                    let representable = Self::full(range.width()).cast(extension, plain, width);
                    let is_exact = func.flags(result).contains(flag) || representable.covers(self);
                    if is_exact { range.cast(extension, plain, width) } else { self }
                };
                fits(Flags::NSW, CastOp::SExt).intersect(fits(Flags::NUW, CastOp::ZExt))
            }
            Some(Op::Cast(..)) => range.cast(CastOp::Trunc, plain, width),
            Some(&Op::Binary(op, [a, b])) => match (op, constant(a), constant(b)) {
                (BinOp::Add, Some(offset), _) | (BinOp::Add, _, Some(offset)) => {
                    range.binary(BinOp::Sub, func.flags(result), offset)
                }
                (_, _, Some(offset)) => range.binary(BinOp::Add, func.flags(result), offset),
                (_, Some(whole), _) => whole.binary(BinOp::Sub, func.flags(result), range),
                _ => self,
            },
            _ => self,
        };
        self.intersect(operand)
    }
}

/// The values on which an operation with a constant, as its second operand or its first, fits.
fn fitting(op: OverflowOp, constant: Int, is_second: bool) -> Range {
    let (width, signed) = (constant.width(), op.is_signed());
    let (min, max) = Range::full(width).bounds(signed);
    let (constant, _) = Range::constant(constant).bounds(signed);
    let (low, high) = match op.wrapping() {
        BinOp::Add => (min - constant, max - constant),
        BinOp::Sub if is_second => (min + constant, max + constant),
        BinOp::Sub => (constant - max, constant - min),
        _ if constant > 0 => (min / constant, max / constant),
        _ if constant < 0 => (max / constant, min / constant),
        _ => (min, max),
    };
    Range::between(width, signed, low, high)
}
