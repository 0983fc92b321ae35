//! Comparisons and selects. A comparison is written anew before each branch or select that tests
//! it, so that it lives in the flags and never in a register.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use jib_ir::{Arch, BinOp, FloatPred, Inst, Int, IntPred, Op, Scalar, Type, Value};
use smallvec::SmallVec;

use super::Translator;
use super::values::{Parts, register_type};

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
        let is_zero_test = pred.is_equality() && self.func.as_int(b).is_some_and(Int::is_zero);
        let x = match is_zero_test && self.arch == Arch::X86_64 {
            true => self.tested_bit(a).unwrap_or_else(|| self.tested_for_zero(a)),
            false => self.value(a),
        };
        let y = self.value(b);
        self.compare_integers(pred, self.func.ty(a).lane(), x, y)
    }

    /// Cranelift tests a sum, a difference, an `or` or a `xor` by the flags that it sets, and to that
    /// end computes it here. That is a second time unless nothing has read it since the first.
    fn tested_for_zero(&mut self, value: Value) -> clif::Value {
        use clif::Opcode::{Bor, Bxor, Iadd, Isub};
        const MAX_DISTANCE: usize = 8;
        let register = self.value(value);
        let (dfg, layout) = (&self.builder.func.dfg, &self.builder.func.layout);
        let Some(source) = dfg.value_def(register).inst() else { return register };
        let mut since = std::iter::successors(layout.next_inst(source), |&it| layout.next_inst(it));
        let is_fresh = layout.inst_block(source) == self.builder.current_block()
            && since.by_ref().take(MAX_DISTANCE).all(|it| !dfg.inst_args(it).contains(&register))
            && since.next().is_none();
        let sets_flags = matches!(dfg.insts[source].opcode(), Iadd | Isub | Bor | Bxor);
        if sets_flags && !is_fresh { self.opaque(register) } else { register }
    }

    /// Writes `x >> n & 1` as `x & 1 << n`, which x86 tests in one instruction.
    fn tested_bit(&mut self, bit: Value) -> Option<clif::Value> {
        let func = self.func;
        let only_here = |value: Value| func.as_op(value).filter(|_| func.use_count(value) == 1);
        let &Op::Binary(BinOp::And, [shifted, mask]) = only_here(bit)? else { return None };
        let &Op::Binary(BinOp::LShr | BinOp::AShr, [word, count]) = only_here(shifted)? else {
            return None;
        };
        let is_near = func.block_of(func.as_inst(shifted)?) == func.block_of(func.as_inst(bit)?);
        let applies = is_near
            && matches!(func.ty(bit), Type::I32 | Type::I64)
            && func.as_int(mask)?.signed() == 1
            && func.as_int(count).is_none();
        applies.then(|| {
            let [word, one, count] = [word, mask, count].map(|value| self.value(value));
            let selector = self.ins().ishl(one, count);
            self.ins().band(word, selector)
        })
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
        let (func, result) = (self.func, inst.value());
        // The instruction overwrites the arm for zero. Only integers compare as fast both ways.
        let is_turned = matches!(func.as_op(condition), Some(Op::Icmp(..)))
            && self.overwrites_second(result, [if_false, if_true]);
        let widened = self.widened[result];
        let [if_true, if_false] = [if_true, if_false].map(|arm| match widened {
            Some(signed) => SmallVec::from([self.wide_value(arm, signed)]),
            None => self.parts(arm),
        });
        let test = self.test(condition, is_turned);
        let (nonzero, zero) =
            if test.is_negated { (if_false, if_true) } else { (if_true, if_false) };
        let mut parts: Parts = nonzero
            .into_iter()
            .zip(zero)
            .map(|(x, y)| self.ins().select(test.value, x, y))
            .collect();
        if let Some(signed) = widened {
            parts[0] = self.low_part(parts[0], register_type(func.ty(result).lane()), signed);
        }
        self.define_parts(result, &parts);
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
