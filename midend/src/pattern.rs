//! Recognising the shapes of values.

use jib_ir::{BinOp, CastOp, Const, Function, Int, IntPred, Op, Value};

/// Questions about the instruction behind a value. Constants are expected on the right, where
/// `instcombine` puts them.
pub trait Pattern {
    /// An integer constant, or the one in every lane of a vector.
    fn lane_int(&self, value: Value) -> Option<Int>;

    /// Whether a value is the integer constant with this signed reading.
    fn is_int(&self, value: Value, expected: i128) -> bool;

    /// The operands of a binary operation.
    fn as_binary(&self, value: Value, op: BinOp) -> Option<[Value; 2]>;

    /// The operands of a binary operation with a constant.
    fn as_binary_imm(&self, value: Value, op: BinOp) -> Option<(Value, Int)>;

    /// The operand of a conversion.
    fn as_cast(&self, value: Value, op: CastOp) -> Option<Value>;

    /// The operand of an extension, and whether that is signed.
    fn as_extension(&self, value: Value) -> Option<(Value, bool)>;

    /// The parts of a comparison of integers or pointers.
    fn as_icmp(&self, value: Value) -> Option<(IntPred, [Value; 2])>;

    /// The condition and the arms of a select.
    fn as_select(&self, value: Value) -> Option<[Value; 3]>;

    /// The `x` of `x ^ -1`.
    fn as_not(&self, value: Value) -> Option<Value>;

    /// The `x` of `0 - x`.
    fn as_negation(&self, value: Value) -> Option<Value>;

    /// Whether a value has exactly one use.
    fn has_one_use(&self, value: Value) -> bool;
}

impl Pattern for Function {
    #[inline]
    fn lane_int(&self, value: Value) -> Option<Int> {
        match self.as_const(value)? {
            Const::Bits(bits) if !self.ty(value).lane().is_float() => Some(bits),
            _ => None,
        }
    }

    #[inline]
    fn is_int(&self, value: Value, expected: i128) -> bool {
        self.lane_int(value).is_some_and(|int| int.signed() == expected)
    }

    #[inline]
    fn as_binary(&self, value: Value, op: BinOp) -> Option<[Value; 2]> {
        match *self.as_op(value)? {
            Op::Binary(actual, args) if actual == op => Some(args),
            _ => None,
        }
    }

    #[inline]
    fn as_binary_imm(&self, value: Value, op: BinOp) -> Option<(Value, Int)> {
        let [operand, constant] = self.as_binary(value, op)?;
        Some((operand, self.lane_int(constant)?))
    }

    #[inline]
    fn as_cast(&self, value: Value, op: CastOp) -> Option<Value> {
        match *self.as_op(value)? {
            Op::Cast(actual, operand) if actual == op => Some(operand),
            _ => None,
        }
    }

    #[inline]
    fn as_extension(&self, value: Value) -> Option<(Value, bool)> {
        match *self.as_op(value)? {
            Op::Cast(CastOp::SExt, operand) => Some((operand, true)),
            Op::Cast(CastOp::ZExt, operand) => Some((operand, false)),
            _ => None,
        }
    }

    #[inline]
    fn as_icmp(&self, value: Value) -> Option<(IntPred, [Value; 2])> {
        match *self.as_op(value)? {
            Op::Icmp(pred, args) => Some((pred, args)),
            _ => None,
        }
    }

    #[inline]
    fn as_select(&self, value: Value) -> Option<[Value; 3]> {
        match *self.as_op(value)? {
            Op::Select(args) => Some(args),
            _ => None,
        }
    }

    #[inline]
    fn as_not(&self, value: Value) -> Option<Value> {
        let (operand, constant) = self.as_binary_imm(value, BinOp::Xor)?;
        constant.is_all_ones().then_some(operand)
    }

    #[inline]
    fn as_negation(&self, value: Value) -> Option<Value> {
        let [zero, operand] = self.as_binary(value, BinOp::Sub)?;
        self.is_int(zero, 0).then_some(operand)
    }

    #[inline]
    fn has_one_use(&self, value: Value) -> bool {
        self.use_count(value) == 1
    }
}
