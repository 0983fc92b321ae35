//! Arithmetic that says whether it overflows, or that saturates if it does.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use jib_ir::{Int, OverflowOp, Scalar, UnOp};

use super::Translator;

impl Translator<'_> {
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

    pub(super) fn saturating(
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
}
