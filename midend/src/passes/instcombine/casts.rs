//! Conversions, and computing in the narrower type.

use jib_ir::{BinOp, Builder, CastOp, Flags, Int, Op, Type, Value};

use super::{NONE, Rewrite, Rules, cast};
use crate::analysis::{Range, range_of};
use crate::pattern::Pattern;

/// How far below a truncation an extension is looked for.
const MAX_NARROWING_DEPTH: u32 = 3;

impl Rules<'_> {
    pub(super) fn cast(&mut self, op: CastOp, operand: Value) -> Option<Rewrite> {
        let func = self.func();
        match op {
            CastOp::ZExt | CastOp::SExt => self.extend(op, operand),
            CastOp::Trunc => self.truncate(operand),
            CastOp::FpTrunc => self.round_to_float(operand),
            // Only the signed conversion is one instruction on x86-64.
            CastOp::UiToFp => {
                cast(CastOp::SiToFp, NONE, operand).filter(|_| self.is_non_negative(operand))
            }
            CastOp::SiToFp => cast(
                op,
                NONE,
                func.as_cast(operand, CastOp::SExt).filter(|&x| func.ty(x).bits() >= 32)?,
            ),
            CastOp::FpToSi | CastOp::FpToUi => {
                cast(op, NONE, func.as_cast(operand, CastOp::FpExt)?)
            }
            CastOp::Bitcast | CastOp::IntToPtr | CastOp::PtrToInt => self.load_as(operand),
            CastOp::FpExt => None,
        }
    }

    fn extend(&mut self, op: CastOp, operand: Value) -> Option<Rewrite> {
        let func = self.func();
        let signed = op == CastOp::SExt;
        match func.as_extension(operand) {
            Some((narrow, false)) => return cast(CastOp::ZExt, func.flags(operand), narrow),
            Some((narrow, true)) if signed => return cast(op, NONE, narrow),
            _ => {}
        }
        if let Some(wide) = func.as_cast(operand, CastOp::Trunc) {
            let narrow = Range::full(func.ty(operand).bits()).cast(op, NONE, func.ty(wide).bits());
            let is_lossless =
                func.flags(operand).contains(if signed { Flags::NSW } else { Flags::NUW })
                    || func.ty(wide).bits() <= Range::MAX_WIDTH
                        && narrow.covers(range_of(func, wide));
            if is_lossless {
                return Some(Rewrite::Value(self.build.resize(wide, self.ty, signed)));
            }
            if !signed && func.ty(wide) == self.ty && func.ty(operand).bits() < 32 {
                let mask = Int::all_ones(func.ty(operand).bits()).unsigned();
                return self.binary_imm(BinOp::And, NONE, wide, mask as i128);
            }
        }
        cast(CastOp::ZExt, Flags::NNEG, operand).filter(|_| signed && self.is_non_negative(operand))
    }

    fn truncate(&mut self, operand: Value) -> Option<Rewrite> {
        let func = self.func();
        if let Some((narrow, signed)) = func.as_extension(operand) {
            return Some(Rewrite::Value(self.build.resize(narrow, self.ty, signed)));
        }
        if let Some(wide) = func.as_cast(operand, CastOp::Trunc) {
            return cast(CastOp::Trunc, self.flags & func.flags(operand), wide);
        }
        if self.ty != Type::I1 && self.holds_extension(operand, MAX_NARROWING_DEPTH) {
            let (op, args) = self.as_narrowable(operand)?;
            let args = args.map(|arg| self.build.cast(CastOp::Trunc, arg, self.ty));
            return Some(Rewrite::Op(Op::Binary(op, args), NONE));
        }
        cast(CastOp::Trunc, NONE, self.demand(operand, Int::all_ones(self.ty.bits()).unsigned())?)
    }

    /// An operation, used once, whose low bits need only the low bits of its operands.
    fn as_narrowable(&self, value: Value) -> Option<(BinOp, [Value; 2])> {
        use BinOp::{Add, And, Mul, Or, Shl, Sub, Xor};
        let func = self.func();
        match *func.as_op(value).filter(|_| func.has_one_use(value))? {
            Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor), args) => Some((op, args)),
            Op::Binary(Shl, args) if func.as_int(args[1])?.unsigned() < self.ty.bits().into() => {
                Some((Shl, args))
            }
            _ => None,
        }
    }

    /// Whether computing a value in the result's type makes an extension vanish.
    fn holds_extension(&self, value: Value, depth: u32) -> bool {
        let func = self.func();
        self.as_narrowable(value).is_some_and(|(_, args)| {
            args.into_iter().any(|arg| match func.as_extension(arg) {
                Some((narrow, _)) => func.ty(narrow) == self.ty,
                None => depth > 0 && self.holds_extension(arg, depth - 1),
            })
        })
    }

    /// Loads as the type that the only user wants.
    fn load_as(&mut self, operand: Value) -> Option<Rewrite> {
        let func = self.func();
        let load = func.as_inst(operand).filter(|_| func.has_one_use(operand))?;
        let &Op::Load { address, volatile: false } = func.op(load) else { return None };
        (func.ty(operand).bits() == self.ty.bits())
            .then(|| Rewrite::Value(Builder::before(self.build.func, load).load(self.ty, address)))
    }
}
