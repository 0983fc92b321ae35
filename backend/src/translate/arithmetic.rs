//! Arithmetic on scalars.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use jib_ir::{Arch, BinOp, Inst, Int, OverflowOp, Scalar, UnOp, Value};

use super::Translator;
use super::values::register_type;

impl Translator<'_> {
    pub(super) fn binary_inst(&mut self, inst: Inst, op: BinOp, [a, b]: [Value; 2]) -> clif::Value {
        let (func, scalar) = (self.func, self.func.ty(a).lane());
        let is_swapped = op.is_commutative()
            && (func.as_int(a).is_some() || self.overwrites_second(inst.value(), [a, b]));
        let (a, b) = if is_swapped { (b, a) } else { (a, b) };
        if let Some(signed) = self.widened[inst.value()] {
            let [x, y] = [a, b].map(|arg| self.wide_value(arg, signed));
            let wide = self.native_binary(op, x, y);
            let wide = self.opaque(wide);
            return self.low_part(wide, register_type(scalar), signed);
        }
        let is_x86_word = self.arch == Arch::X86_64 && matches!(scalar, Scalar::I32 | Scalar::I64);
        let constant = func.as_int(b).filter(|_| scalar != Scalar::I1);
        if op == BinOp::Sub && scalar != Scalar::I1 && func.as_int(a).is_some_and(Int::is_zero) {
            let y = self.value(b);
            return self.ins().ineg(y);
        }
        let x = self.operand_for(inst, a);
        let result = match (op, constant) {
            (BinOp::Mul, Some(factor)) => self.multiply_by(x, factor.signed()),
            (BinOp::Xor, Some(mask)) if mask.is_all_ones() => self.ins().bnot(x),
            // Unlike `and`, an extension leaves its operand as it is.
            (BinOp::And, Some(mask)) if is_x86_word && matches!(mask.signed(), 0xff | 0xffff) => {
                let part = if mask.signed() == 0xff { types::I8 } else { types::I16 };
                let low = self.ins().ireduce(part, x);
                self.extended(low, register_type(scalar), false)
            }
            (BinOp::Shl | BinOp::LShr | BinOp::AShr | BinOp::Rotl, None) if is_x86_word => {
                let count = self.operand_for(inst, b);
                self.native_binary(op, x, count)
            }
            // The select overwrites its last operand.
            (BinOp::SMin | BinOp::SMax | BinOp::UMin | BinOp::UMax, None) if is_x86_word => {
                let y = self.value(b);
                self.first_if(extremum_condition(op), y, x)
            }
            _ => {
                let y = self.value(b);
                self.binary(op, scalar, x, y)
            }
        };
        if op == BinOp::Add { self.pinned_if_carried(inst.value(), result) } else { result }
    }

    pub(super) fn binary(
        &mut self,
        op: BinOp,
        scalar: Scalar,
        x: clif::Value,
        y: clif::Value,
    ) -> clif::Value {
        use BinOp::*;
        match (op, scalar) {
            (And | Or | Xor, _) => self.native_binary(op, x, y),
            (_, Scalar::I1) => self.binary_on_bits(op, x, y),
            (SDiv, Scalar::I128) => self.wide_division("__divti3", x, y),
            (UDiv, Scalar::I128) => self.wide_division("__udivti3", x, y),
            (SRem, Scalar::I128) => self.wide_division("__modti3", x, y),
            (URem, Scalar::I128) => self.wide_division("__umodti3", x, y),
            (SAddSat, _) => self.saturating(OverflowOp::SAdd, scalar, x, y),
            (UAddSat, _) => self.saturating(OverflowOp::UAdd, scalar, x, y),
            (SSubSat, _) => self.saturating(OverflowOp::SSub, scalar, x, y),
            (USubSat, _) => self.saturating(OverflowOp::USub, scalar, x, y),
            // Unlike x86's widening multiplication, a plain one takes any registers.
            (SMulHigh | UMulHigh, Scalar::I8 | Scalar::I16 | Scalar::I32) => {
                let [x, y] = [x, y].map(|arg| self.resize(arg, types::I64, op == SMulHigh));
                let product = self.ins().imul(x, y);
                let high = self.ins().ushr_imm_u(product, i64::from(scalar.bits()));
                self.resize(high, register_type(scalar), false)
            }
            _ => self.native_binary(op, x, y),
        }
    }

    /// Cranelift's instruction of the same meaning, which exists for some types only.
    pub(super) fn native_binary(
        &mut self,
        op: BinOp,
        x: clif::Value,
        y: clif::Value,
    ) -> clif::Value {
        let ins = self.ins();
        match op {
            BinOp::Add => ins.iadd(x, y),
            BinOp::Sub => ins.isub(x, y),
            BinOp::Mul => ins.imul(x, y),
            BinOp::SDiv => ins.sdiv(x, y),
            BinOp::UDiv => ins.udiv(x, y),
            BinOp::SRem => ins.srem(x, y),
            BinOp::URem => ins.urem(x, y),
            BinOp::And => ins.band(x, y),
            BinOp::Or => ins.bor(x, y),
            BinOp::Xor => ins.bxor(x, y),
            BinOp::Shl => ins.ishl(x, y),
            BinOp::LShr => ins.ushr(x, y),
            BinOp::AShr => ins.sshr(x, y),
            BinOp::Rotl => ins.rotl(x, y),
            BinOp::SMin => ins.smin(x, y),
            BinOp::SMax => ins.smax(x, y),
            BinOp::UMin => ins.umin(x, y),
            BinOp::UMax => ins.umax(x, y),
            BinOp::SAddSat => ins.sadd_sat(x, y),
            BinOp::UAddSat => ins.uadd_sat(x, y),
            BinOp::SSubSat => ins.ssub_sat(x, y),
            BinOp::USubSat => ins.usub_sat(x, y),
            BinOp::SMulHigh => ins.smulhi(x, y),
            BinOp::UMulHigh => ins.umulhi(x, y),
            BinOp::FAdd => ins.fadd(x, y),
            BinOp::FSub => ins.fsub(x, y),
            BinOp::FMul => ins.fmul(x, y),
            BinOp::FDiv => ins.fdiv(x, y),
            BinOp::CopySign => ins.fcopysign(x, y),
        }
    }

    /// On one bit, whether in a byte or as a lane of ones or zeros, all arithmetic is logic.
    pub(super) fn binary_on_bits(
        &mut self,
        op: BinOp,
        x: clif::Value,
        y: clif::Value,
    ) -> clif::Value {
        use BinOp::*;
        match op {
            Add | Sub | Xor => self.ins().bxor(x, y),
            Mul | And | SMax | UMin => self.ins().band(x, y),
            Or | SMin | UMax | SAddSat | UAddSat => self.ins().bor(x, y),
            SSubSat | USubSat => self.ins().band_not(x, y),
            // The only divisor is 1, and the only count is 0.
            SDiv | UDiv | Shl | LShr | AShr | Rotl => x,
            SRem | URem | SMulHigh | UMulHigh => self.ins().bxor(x, x),
            FAdd | FSub | FMul | FDiv | CopySign => unreachable!("{op:?} takes floats"),
        }
    }

    /// Multiplies with at most two one-cycle instructions where that can be done.
    pub(super) fn multiply_by(&mut self, x: clif::Value, factor: i128) -> clif::Value {
        if factor > 0 {
            let (shift, odd) =
                (factor.trailing_zeros(), (factor >> factor.trailing_zeros()) as u128);
            let is_word = matches!(self.type_of(x), types::I32 | types::I64);
            if odd == 1 {
                return self.shifted(x, shift);
            }
            if is_word && (odd - 1).is_power_of_two() && (shift == 0 || odd <= 9) {
                let multiple = self.shifted(x, odd.ilog2());
                let sum = self.ins().iadd(x, multiple);
                return self.shifted(sum, shift);
            }
            if is_word && (odd + 1).is_power_of_two() && shift == 0 {
                let multiple = self.shifted(x, odd.ilog2() + 1);
                return self.ins().isub(multiple, x);
            }
        }
        let factor = self.int_like(x, factor);
        self.ins().imul(x, factor)
    }

    fn shifted(&mut self, x: clif::Value, count: u32) -> clif::Value {
        if count == 0 {
            return x;
        }
        let count = self.int(types::I64, count.into());
        self.ins().ishl(x, count)
    }

    fn first_if(&mut self, code: IntCC, x: clif::Value, y: clif::Value) -> clif::Value {
        let holds = self.ins().icmp(code, x, y);
        self.ins().select(holds, x, y)
    }

    fn wide_division(&mut self, name: &'static str, x: clif::Value, y: clif::Value) -> clif::Value {
        let (x, y) = (self.ins().isplit(x), self.ins().isplit(y));
        let halves = self.call_library(name, &[x.0, x.1, y.0, y.1], &[types::I64; 2]);
        self.ins().iconcat(halves[0], halves[1])
    }

    pub(super) fn sign_mask(&mut self, x: clif::Value) -> clif::Value {
        let count = self.int(types::I64, (self.type_of(x).bits() - 1).into());
        self.ins().sshr(x, count)
    }

    pub(super) fn unary(&mut self, op: UnOp, scalar: Scalar, x: clif::Value) -> clif::Value {
        match (op, scalar) {
            (UnOp::Ctlz | UnOp::Cttz, Scalar::I1) => self.ins().bxor_imm_u(x, 1),
            (_, Scalar::I1) | (UnOp::Bswap, Scalar::I8) => x,
            (UnOp::Abs, Scalar::I128) => {
                let sign = self.sign_mask(x);
                let flipped = self.ins().bxor(x, sign);
                self.ins().isub(flipped, sign)
            }
            _ => self.native_unary(op, x),
        }
    }

    /// Cranelift's instruction of the same meaning, which exists for some types only.
    pub(super) fn native_unary(&mut self, op: UnOp, x: clif::Value) -> clif::Value {
        let ins = self.ins();
        match op {
            UnOp::Abs => ins.iabs(x),
            UnOp::Ctlz => ins.clz(x),
            UnOp::Cttz => ins.ctz(x),
            UnOp::Ctpop => ins.popcnt(x),
            UnOp::Bswap => ins.bswap(x),
            UnOp::FNeg => ins.fneg(x),
            UnOp::FAbs => ins.fabs(x),
            UnOp::Sqrt => ins.sqrt(x),
            UnOp::Floor => ins.floor(x),
            UnOp::Ceil => ins.ceil(x),
            UnOp::FTrunc => ins.trunc(x),
        }
    }
}

/// The comparison under which a minimum or a maximum is its first operand.
fn extremum_condition(op: BinOp) -> IntCC {
    match op {
        BinOp::SMin => IntCC::SignedLessThan,
        BinOp::SMax => IntCC::SignedGreaterThan,
        BinOp::UMin => IntCC::UnsignedLessThan,
        BinOp::UMax => IntCC::UnsignedGreaterThan,
        _ => unreachable!("{op:?} is no extremum"),
    }
}
