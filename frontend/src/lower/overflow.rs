//! `__builtin_add_overflow` and its kin, which take integers of any three types.

use jib_ir::{BinOp, IntPred, Op, OverflowOp, Scalar, Type as IrType, Value};

use super::function::Lowering;
use super::int_type;
use super::place::Location;
use crate::tree::{self, ExprId};
use crate::types::{IntRange, Type};

impl Lowering<'_> {
    /// Stores the wrapped result, and gives whether it is not the exact one.
    pub fn overflow(
        &mut self,
        op: tree::OverflowOp,
        arguments: &[ExprId],
        values: &[Value],
    ) -> Value {
        let ty = self.pointee(arguments[2]);
        let range = |ty| self.types.int_range(ty).expect("the operands are integers");
        let [left, right, target] =
            [self.body[arguments[0]].ty, self.body[arguments[1]].ty, ty].map(range);
        let operands = [(values[0], left), (values[1], right)];

        // The narrowest type that holds every value of all three.
        let signed = left.signed || right.signed || target.signed;
        let bits =
            [left, right, target].map(|range| range.bits + u32::from(signed && !range.signed));
        let (exact, overflowed) = match bits.into_iter().max().unwrap_or(0) {
            bits @ ..=128 => {
                self.overflow_within(op, operands, int_type(bits.max(32).into()), signed)
            }
            _ => return self.overflow_by_magnitude(op, operands, (values[2], ty)),
        };
        let wrapped = self.ir.resize(exact, self.ir_type(ty), false);
        self.store(Location { address: values[2], ty, bits: None }, wrapped);
        let widened = self.ir.resize(wrapped, self.ir.func.ty(exact), target.signed);
        if widened == exact {
            return overflowed;
        }
        let is_cut = self.ir.icmp(IntPred::Ne, widened, exact);
        self.ir.binary(BinOp::Or, overflowed, is_cut)
    }

    fn overflow_within(
        &mut self,
        op: tree::OverflowOp,
        operands: [(Value, IntRange); 2],
        ty: IrType,
        signed: bool,
    ) -> (Value, Value) {
        let op = match (op, signed) {
            (tree::OverflowOp::Add, true) => OverflowOp::SAdd,
            (tree::OverflowOp::Add, false) => OverflowOp::UAdd,
            (tree::OverflowOp::Subtract, true) => OverflowOp::SSub,
            (tree::OverflowOp::Subtract, false) => OverflowOp::USub,
            (tree::OverflowOp::Multiply, true) => OverflowOp::SMul,
            (tree::OverflowOp::Multiply, false) => OverflowOp::UMul,
        };
        let operands = operands.map(|(value, range)| self.ir.resize(value, ty, range.signed));
        self.overflowing(op, operands)
    }

    /// The wrapped result, and whether it overflowed.
    pub fn overflowing(&mut self, op: OverflowOp, operands: [Value; 2]) -> (Value, Value) {
        let pair = IrType::Pair(self.ir.func.ty(operands[0]).lane(), Scalar::I1);
        let outcome = self.ir.insert(Op::Overflowing(op, operands), pair).value();
        (self.ir.extract(outcome, 0), self.ir.extract(outcome, 1))
    }

    /// No type holds both `unsigned __int128` and a signed one, so this uses sign and magnitude.
    fn overflow_by_magnitude(
        &mut self,
        op: tree::OverflowOp,
        operands: [(Value, IntRange); 2],
        (address, ty): (Value, Type),
    ) -> Value {
        let [(a_is_negative, a), (mut b_is_negative, b)] = operands.map(|(value, range)| {
            let value = self.ir.resize(value, IrType::I128, range.signed);
            let is_negative = match range.signed {
                true => self.ir.icmp_imm(IntPred::Slt, value, 0),
                false => self.ir.func.bool(false),
            };
            (is_negative, self.negate_if(is_negative, value))
        });
        if op == tree::OverflowOp::Subtract {
            b_is_negative = self.ir.not(b_is_negative);
        }
        let signs_differ = self.ir.binary(BinOp::Xor, a_is_negative, b_is_negative);
        let (is_negative, (magnitude, is_huge)) = if op == tree::OverflowOp::Multiply {
            (signs_differ, self.overflowing(OverflowOp::UMul, [a, b]))
        } else {
            let (sum, carry) = self.overflowing(OverflowOp::UAdd, [a, b]);
            let (difference, borrow) = self.overflowing(OverflowOp::USub, [a, b]);
            let (difference, no) = (self.negate_if(borrow, difference), self.ir.func.bool(false));
            let flips = self.ir.binary(BinOp::And, signs_differ, borrow);
            let outcome = (
                self.ir.select(signs_differ, difference, sum),
                self.ir.select(signs_differ, no, carry),
            );
            (self.ir.binary(BinOp::Xor, a_is_negative, flips), outcome)
        };
        let wrapped = self.negate_if(is_negative, magnitude);
        let wrapped = self.ir.resize(wrapped, self.ir_type(ty), false);
        self.store(Location { address, ty, bits: None }, wrapped);

        let bits = self.ir_type(ty).bits();
        let (below, above) = match self.types.is_signed(ty) {
            true => (1u128 << (bits - 1), (1u128 << (bits - 1)) - 1),
            false => (0, u128::MAX >> (128 - bits)),
        };
        let [below, above] = [below, above].map(|bound| self.ir.int(IrType::I128, bound as i128));
        let bound = self.ir.select(is_negative, below, above);
        let is_outside = self.ir.icmp(IntPred::Ugt, magnitude, bound);
        self.ir.binary(BinOp::Or, is_huge, is_outside)
    }

    fn negate_if(&mut self, condition: Value, value: Value) -> Value {
        let zero = self.ir.int(self.ir.func.ty(value), 0);
        let negated = self.ir.binary(BinOp::Sub, zero, value);
        self.ir.select(condition, negated, value)
    }
}
