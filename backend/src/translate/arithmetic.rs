//! Arithmetic on scalars.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use jib_ir::{BinOp, Inst, Int, OverflowOp, Scalar, UnOp, Value};

use super::Translator;
use super::values::register_type;

impl Translator<'_> {
    pub(super) fn binary_inst(&mut self, inst: Inst, op: BinOp, [a, b]: [Value; 2]) -> clif::Value {
        let (func, scalar) = (self.func, self.func.ty(a).lane());
        let (a, b) = if op.is_commutative() && func.as_int(a).is_some() { (b, a) } else { (a, b) };
        let constant = func.as_int(b).filter(|_| scalar != Scalar::I1);
        if op == BinOp::Sub && scalar != Scalar::I1 && func.as_int(a).is_some_and(Int::is_zero) {
            let y = self.value(b);
            return self.ins().ineg(y);
        }
        let x = self.value(a);
        let result = match (op, constant) {
            (BinOp::Mul, Some(factor)) => self.multiply_by(x, factor.signed()),
            (BinOp::Xor, Some(mask)) if mask.is_all_ones() => self.ins().bnot(x),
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
            (SMin, Scalar::I128) => self.first_if(IntCC::SignedLessThan, x, y),
            (SMax, Scalar::I128) => self.first_if(IntCC::SignedGreaterThan, x, y),
            (UMin, Scalar::I128) => self.first_if(IntCC::UnsignedLessThan, x, y),
            (UMax, Scalar::I128) => self.first_if(IntCC::UnsignedGreaterThan, x, y),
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

    fn saturating(
        &mut self,
        op: OverflowOp,
        scalar: Scalar,
        x: clif::Value,
        y: clif::Value,
    ) -> clif::Value {
        let (wrapped, overflowed) = self.overflowing(op, scalar, x, y);
        let limit = match op {
            OverflowOp::UAdd => self.int_like(x, -1),
            OverflowOp::USub => self.int_like(x, 0),
            _ => {
                let sign = self.sign_mask(x);
                let max = self.int_like(x, Int::signed_max(scalar.bits()).signed());
                self.ins().bxor(sign, max)
            }
        };
        self.ins().select(overflowed, limit, wrapped)
    }

    fn sign_mask(&mut self, x: clif::Value) -> clif::Value {
        let count = self.int(types::I64, (self.type_of(x).bits() - 1).into());
        self.ins().sshr(x, count)
    }

    /// The wrapped result, and whether it differs from the exact one.
    pub(super) fn overflowing(
        &mut self,
        op: OverflowOp,
        scalar: Scalar,
        x: clif::Value,
        y: clif::Value,
    ) -> (clif::Value, clif::Value) {
        match (op, scalar) {
            (_, Scalar::I1) => {
                let [x, y] = [x, y].map(|arg| self.extend(scalar, arg, types::I8, op.is_signed()));
                let exact = self.native_binary(op.wrapping(), x, y);
                let wrapped = self.normalized(scalar, exact);
                let again = self.extend(scalar, wrapped, types::I8, op.is_signed());
                (wrapped, self.ins().icmp(IntCC::NotEqual, exact, again))
            }
            (OverflowOp::UMul, Scalar::I128) => {
                (self.ins().imul(x, y), self.wide_product_overflows(x, y))
            }
            (OverflowOp::SMul, Scalar::I128) => self.wide_signed_product(x, y),
            (OverflowOp::SAdd, _) => self.ins().sadd_overflow(x, y),
            (OverflowOp::UAdd, _) => self.ins().uadd_overflow(x, y),
            (OverflowOp::SSub, _) => self.ins().ssub_overflow(x, y),
            (OverflowOp::USub, _) => self.ins().usub_overflow(x, y),
            (OverflowOp::SMul, _) => self.ins().smul_overflow(x, y),
            (OverflowOp::UMul, _) => self.ins().umul_overflow(x, y),
        }
    }

    /// Whether an unsigned product needs more than 128 bits.
    fn wide_product_overflows(&mut self, x: clif::Value, y: clif::Value) -> clif::Value {
        let ((x_low, x_high), (y_low, y_high)) = (self.ins().isplit(x), self.ins().isplit(y));
        let smaller_high = self.ins().umin(x_high, y_high);
        let both_wide = self.compare_with(IntCC::NotEqual, smaller_high, 0);
        let (first, first_overflows) = self.ins().umul_overflow(x_high, y_low);
        let (second, second_overflows) = self.ins().umul_overflow(x_low, y_high);
        // Unless both are wide, one of these is zero.
        let cross = self.ins().bor(first, second);
        let carried = self.ins().umulhi(x_low, y_low);
        let (_, sum_overflows) = self.ins().uadd_overflow(cross, carried);
        let flags = [first_overflows, second_overflows, sum_overflows];
        flags.into_iter().fold(both_wide, |any, flag| self.ins().bor(any, flag))
    }

    fn wide_signed_product(
        &mut self,
        x: clif::Value,
        y: clif::Value,
    ) -> (clif::Value, clif::Value) {
        let [x_size, y_size] = [x, y].map(|arg| self.unary(UnOp::Abs, Scalar::I128, arg));
        let too_wide = self.wide_product_overflows(x_size, y_size);
        let size = self.ins().imul(x_size, y_size);
        // A negative product may be larger by one.
        let signs = self.ins().bxor(x, y);
        let (negative, max) = (self.sign_mask(signs), self.int(types::I128, i128::MAX));
        let limit = self.ins().isub(max, negative);
        let too_large = self.ins().icmp(IntCC::UnsignedGreaterThan, size, limit);
        (self.ins().imul(x, y), self.ins().bor(too_wide, too_large))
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
