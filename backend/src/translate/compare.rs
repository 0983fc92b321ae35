//! Comparisons and selects. A comparison is written anew before each branch or select that tests
//! it, so that it lives in the flags and never in a register.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use jib_ir::{Arch, BinOp, FloatPred, Inst, IntPred, Op, Scalar, Value};

use super::Translator;
use super::values::Parts;

/// Something that `brif` and `select` compare with zero.
pub(super) struct Test {
    pub(super) value: clif::Value,
    /// Whether it is zero where the condition holds.
    pub(super) is_negated: bool,
}

impl Translator<'_> {
    /// Whether a condition is needed by branches and scalar selects only.
    pub(super) fn is_only_tested(&self, condition: Value) -> bool {
        self.func.uses(condition).all(|usage| match self.func.op(usage.user) {
            Op::Branch(_) | Op::Assume(_) => true,
            Op::Select(_) => usage.index == 0,
            _ => false,
        })
    }

    /// A test of a condition, negated as wished unless that would cost an instruction.
    pub(super) fn test(&mut self, condition: Value, negated: bool) -> Test {
        let func = self.func;
        let (condition, is_flipped) = self.bare_condition(condition);
        let wish = negated != is_flipped;
        let test = match func.as_op(condition) {
            Some(&Op::Icmp(pred, args)) => {
                let pred = if wish { pred.negated() } else { pred };
                Test { value: self.icmp(pred, args), is_negated: wish }
            }
            Some(&Op::Reduce(BinOp::Or, mask)) => self.any_lane(mask, wish),
            Some(&Op::Fcmp(pred, args)) => self.float_test(pred, args, wish),
            _ => {
                let value = self.value(condition);
                let value = if wish { self.compare_with(IntCC::Equal, value, 0) } else { value };
                Test { value, is_negated: wish }
            }
        };
        Test { is_negated: test.is_negated != is_flipped, ..test }
    }

    /// A condition without the freezes and negations around it, and whether that turned it round.
    fn bare_condition(&self, mut condition: Value) -> (Value, bool) {
        const MAX_DEPTH: usize = 4;
        let (func, mut is_flipped) = (self.func, false);
        for _ in 0..MAX_DEPTH {
            match func.as_op(condition) {
                Some(&Op::Freeze(inner)) => condition = inner,
                Some(&Op::Binary(BinOp::Xor, [inner, ones]))
                    if func.as_int(ones).is_some_and(|ones| ones.is_all_ones()) =>
                {
                    (condition, is_flipped) = (inner, !is_flipped);
                }
                _ => break,
            }
        }
        (condition, is_flipped)
    }

    /// A comparison's result, as 0 or 1.
    pub(super) fn comparison_value(&mut self, comparison: Value) -> clif::Value {
        let test = self.test(comparison, false);
        if test.is_negated { self.ins().bxor_imm_u(test.value, 1) } else { test.value }
    }

    fn icmp(&mut self, pred: IntPred, [a, b]: [Value; 2]) -> clif::Value {
        let (x, y) = (self.value(a), self.value(b));
        self.compare_integers(pred, self.func.ty(a).lane(), x, y)
    }

    pub(super) fn compare_integers(
        &mut self,
        pred: IntPred,
        scalar: Scalar,
        x: clif::Value,
        y: clif::Value,
    ) -> clif::Value {
        // As a signed number, a true `i1` is the smaller one.
        let pred = match scalar {
            Scalar::I1 if pred.is_signed() => pred.with_signedness(false).swapped(),
            _ => pred,
        };
        self.ins().icmp(integer_condition(pred), x, y)
    }

    pub(super) fn compare_with(&mut self, code: IntCC, x: clif::Value, y: i128) -> clif::Value {
        let y = self.int_like(x, y);
        self.ins().icmp(code, x, y)
    }

    fn float_test(&mut self, pred: FloatPred, [a, b]: [Value; 2], negated: bool) -> Test {
        let (x, y) = (self.value(a), self.value(b));
        let pred = if negated { pred.negated() } else { pred };
        if self.arch == Arch::X86_64 {
            return Test { value: self.fcmp(pred, x, y), is_negated: negated };
        }
        let (value, is_opposite) = self.portable_fcmp(pred, x, y);
        Test { value, is_negated: negated != is_opposite }
    }

    /// Compares with the conditions that Cranelift has for all types on both targets, and says
    /// whether the result is the opposite of what was asked.
    pub(super) fn portable_fcmp(
        &mut self,
        pred: FloatPred,
        x: clif::Value,
        y: clif::Value,
    ) -> (clif::Value, bool) {
        use FloatPred::*;
        match pred {
            Oeq | Une | Olt | Ole | Ogt | Oge | Ord | Uno => (self.fcmp(pred, x, y), false),
            Ult | Ule | Ugt | Uge => (self.fcmp(pred.negated(), x, y), true),
            One | Ueq => {
                let (less, greater) = (self.fcmp(Olt, x, y), self.fcmp(Ogt, x, y));
                (self.ins().bor(less, greater), pred == Ueq)
            }
        }
    }

    fn fcmp(&mut self, pred: FloatPred, x: clif::Value, y: clif::Value) -> clif::Value {
        // Only under "less than" does Cranelift recognise a minimum or a maximum.
        let (code, x, y) = match pred {
            FloatPred::Oeq => (FloatCC::Equal, x, y),
            FloatPred::One => (FloatCC::OrderedNotEqual, x, y),
            FloatPred::Olt => (FloatCC::LessThan, x, y),
            FloatPred::Ole => (FloatCC::LessThanOrEqual, x, y),
            FloatPred::Ogt => (FloatCC::LessThan, y, x),
            FloatPred::Oge => (FloatCC::LessThanOrEqual, y, x),
            FloatPred::Ord => (FloatCC::Ordered, x, y),
            FloatPred::Ueq => (FloatCC::UnorderedOrEqual, x, y),
            FloatPred::Une => (FloatCC::NotEqual, x, y),
            FloatPred::Ult => (FloatCC::UnorderedOrLessThan, x, y),
            FloatPred::Ule => (FloatCC::UnorderedOrLessThanOrEqual, x, y),
            FloatPred::Ugt => (FloatCC::UnorderedOrGreaterThan, x, y),
            FloatPred::Uge => (FloatCC::UnorderedOrGreaterThanOrEqual, x, y),
            FloatPred::Uno => (FloatCC::Unordered, x, y),
        };
        self.ins().fcmp(code, x, y)
    }

    pub(super) fn select(&mut self, inst: Inst, [condition, if_true, if_false]: [Value; 3]) {
        let (if_true, if_false) = (self.parts(if_true), self.parts(if_false));
        let test = self.test(condition, false);
        let (nonzero, zero) =
            if test.is_negated { (if_false, if_true) } else { (if_true, if_false) };
        let parts: Parts = nonzero
            .into_iter()
            .zip(zero)
            .map(|(x, y)| self.ins().select(test.value, x, y))
            .collect();
        self.define_parts(inst.value(), &parts);
    }
}

pub(super) fn integer_condition(pred: IntPred) -> IntCC {
    match pred {
        IntPred::Eq => IntCC::Equal,
        IntPred::Ne => IntCC::NotEqual,
        IntPred::Slt => IntCC::SignedLessThan,
        IntPred::Sle => IntCC::SignedLessThanOrEqual,
        IntPred::Sgt => IntCC::SignedGreaterThan,
        IntPred::Sge => IntCC::SignedGreaterThanOrEqual,
        IntPred::Ult => IntCC::UnsignedLessThan,
        IntPred::Ule => IntCC::UnsignedLessThanOrEqual,
        IntPred::Ugt => IntCC::UnsignedGreaterThan,
        IntPred::Uge => IntCC::UnsignedGreaterThanOrEqual,
    }
}
