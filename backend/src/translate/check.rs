//! Checks: a test, and a branch to a few cold instructions that call the reporter.
//!
//! ```text
//!     add  eax, ecx           fail:   sub    eax, ecx        ; the first operand, once more
//!     jo   fail                       movsxd rsi, eax
//!                                     movsxd rdx, ecx
//!                                     mov    edi, position
//!                                     call   stub            ; adds the file and the message
//! ```
//!
//! Cranelift branches on the flag itself only if nothing reads the result ahead of the branch.
//!
//! In `stack[top++]` no index that passes can overflow, so that check waits on the other's failing
//! path, where it still comes first.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder};
use jib_ir::{Arch, BinOp, CheckKind, CheckTest, Inst, Int, Op, OverflowOp, Value};

use super::Translator;
use super::report::Wrapped;

/// How many instructions after a check are searched for the operation that it guards.
const FUSION_WINDOW: usize = 16;

impl Translator<'_> {
    pub(super) fn check(&mut self, inst: Inst, kind: CheckKind, args: [Value; 2]) {
        if self.is_implied_by_next(inst, kind, args) {
            self.waiting_check = Some((inst, kind, args));
        } else {
            self.test_and_report(inst, kind, args, false);
        }
    }

    /// Whether a step by a constant cannot overflow if the index check right after it passes.
    fn is_implied_by_next(&self, check: Inst, kind: CheckKind, args: [Value; 2]) -> bool {
        let func = self.func;
        let CheckTest::Fits(op) = kind.test() else { return false };
        let mut later = std::iter::successors(func.next_inst(check), |&inst| func.next_inst(inst));
        let next = later.by_ref().take(FUSION_WINDOW).find(|&inst| !func.is_speculatable(inst));
        let Some(&Op::Check(CheckKind::Index { .. }, [index, length])) = next.map(|it| func.op(it))
        else {
            return false;
        };
        let Some(((variable, low, high), length)) =
            self.safe_range(op, args).zip(func.as_int(length))
        else {
            return false;
        };
        let step = match func.as_op(index) {
            _ if index == variable => Some(0),
            Some(&Op::Binary(BinOp::Add, [term, step])) if term == variable => {
                func.as_int(step).map(Int::signed)
            }
            _ => None,
        };
        step.is_some_and(|step| low <= -step && length.unsigned() as i128 - 1 - step <= high)
    }

    fn test_and_report(&mut self, inst: Inst, kind: CheckKind, args: [Value; 2], is_doomed: bool) {
        let (func, block) = (self.func, self.func.block_of(inst));
        let scalar = func.ty(args[0]).lane();
        let (fails, wrapped) = match kind.test() {
            CheckTest::Holds(pred) => {
                let (x, y) = (self.value(args[0]), self.value(args[1]));
                (self.compare_integers(pred.negated(), scalar, x, y), None)
            }
            CheckTest::QuotientFits => return self.check_quotient(inst, kind, args),
            CheckTest::Fits(op) => self.overflows(inst, op, args),
        };
        // As the first target, the failure comes last in the order that registers are given out
        // in, where it splits no live range.
        let (failure, rest) =
            (self.new_block(true), self.new_block(is_doomed || func.is_cold(block)));
        self.ins().brif(fails, failure, &[], rest, &[]);

        let constants = std::mem::take(&mut self.nearby_constants);
        self.builder.switch_to_block(failure);
        self.mark(|mark| mark.heat = 0.0);
        if let Some((earlier, kind, args)) = self.waiting_check.take() {
            self.test_and_report(earlier, kind, args, true);
        }
        let operands = self.failed_operands(kind, args, wrapped);
        self.report(func.loc(inst), kind, scalar, &operands);
        self.builder.switch_to_block(rest);
        self.mark(|mark| mark.heat = if is_doomed { 0.0 } else { func.heat(block) });
        self.nearby_constants = constants;
        if let Some(Wrapped { result, guarded: Some(guarded), .. }) = wrapped
            && !is_doomed
        {
            self.define_arrived(guarded, result);
        }
    }

    /// The test for an overflow, and the wrapped result if the test computes it.
    fn overflows(
        &mut self,
        check: Inst,
        op: OverflowOp,
        args: [Value; 2],
    ) -> (clif::Value, Option<Wrapped>) {
        let guarded = self.guarded_operation(check, op.wrapping(), args);
        if let Some((variable, low, high)) = self.safe_range(op, args)
            && !guarded.is_some_and(|step| self.is_step_by_flag(check, step))
        {
            let variable = self.value(variable);
            return (self.is_outside(variable, low, high), None);
        }
        // A product with a constant is often ready sooner by shifts, with its check on the side.
        let has_constant = args.iter().any(|&arg| self.func.as_int(arg).is_some());
        let guarded = guarded.filter(|_| op != OverflowOp::SMul || !has_constant).map(Inst::value);
        let overwrites_second =
            op == OverflowOp::SAdd && guarded.is_some_and(|sum| self.overwrites_second(sum, args));
        let (x, y) = (self.value(args[0]), self.value(args[1]));
        let (x, y) = if overwrites_second { (y, x) } else { (x, y) };
        let (result, overflowed) = self.overflowing(op, self.func.ty(args[0]).lane(), x, y);
        (overflowed, Some(Wrapped { result, guarded, overwrites_second }))
    }

    /// Whether a step by a constant is better checked by its flag than against a limit. AArch64
    /// would put the flag into a register, and a step that was moved away must not come back.
    fn is_step_by_flag(&self, check: Inst, step: Inst) -> bool {
        let func = self.func;
        self.arch == Arch::X86_64
            && matches!(*func.op(step), Op::Binary(BinOp::Add | BinOp::Sub, [_, by]) if func.as_int(by).is_some())
            && func.next_inst(check) == Some(step)
            && self.widened[step.value()].is_none()
    }

    /// If one operand is a constant, the other one and the bounds within which all is well.
    fn safe_range(&self, op: OverflowOp, [a, b]: [Value; 2]) -> Option<(Value, i128, i128)> {
        let width = self.func.ty(a).bits();
        // Wider limits are no immediate operands.
        if width > 32 {
            return None;
        }
        let (min, max) = (Int::signed_min(width).signed(), Int::signed_max(width).signed());
        let constant = |value| self.func.as_int(value).map(Int::signed);
        let (variable, c) = constant(b).map(|c| (a, c)).or(constant(a).map(|c| (b, c)))?;
        let (low, high) = match op {
            OverflowOp::SAdd => (min - c, max - c),
            OverflowOp::SSub if variable == a => (min + c, max + c),
            OverflowOp::SSub => (c - max, c - min),
            OverflowOp::SMul if c > 0 => (min / c, max / c),
            OverflowOp::SMul if c < 0 => (max / c, min / c),
            _ => return None,
        };
        Some((variable, low.max(min), high.min(max)))
    }

    fn is_outside(&mut self, value: clif::Value, low: i128, high: i128) -> clif::Value {
        let width = self.type_of(value).bits();
        if low == Int::signed_min(width).signed() {
            return self.compare_with(IntCC::SignedGreaterThan, value, high);
        }
        if high == Int::signed_max(width).signed() {
            return self.compare_with(IntCC::SignedLessThan, value, low);
        }
        let bias = self.int_like(value, -low);
        let distance = self.ins().iadd(value, bias);
        self.compare_with(IntCC::UnsignedGreaterThan, distance, high - low)
    }

    fn guarded_operation(&self, check: Inst, op: BinOp, [a, b]: [Value; 2]) -> Option<Inst> {
        let func = self.func;
        let later = std::iter::successors(func.next_inst(check), |&inst| func.next_inst(inst));
        later.take(FUSION_WINDOW).find(|&inst| {
            matches!(*func.op(inst), Op::Binary(other, args)
                if other == op && (args == [a, b] || op.is_commutative() && args == [b, a]))
        })
    }

    /// Tests the dividend out of line, and only if the divisor is -1.
    fn check_quotient(&mut self, check: Inst, kind: CheckKind, [dividend, divisor]: [Value; 2]) {
        let (func, block) = (self.func, self.func.block_of(check));
        let (x, y) = (self.value(dividend), self.value(divisor));
        let [suspect, failure, rest] =
            [true, true, func.is_cold(block)].map(|is_cold| self.new_block(is_cold));
        let negates = self.compare_with(IntCC::Equal, y, -1);
        self.ins().brif(negates, suspect, &[], rest, &[]);

        self.builder.switch_to_block(suspect);
        self.mark(|mark| mark.heat = 0.0);
        let min = Int::signed_min(func.ty(dividend).bits()).signed();
        let fails = self.compare_with(IntCC::Equal, x, min);
        self.ins().brif(fails, failure, &[], rest, &[]);
        self.builder.switch_to_block(failure);
        self.report(func.loc(check), kind, func.ty(dividend).lane(), &[x, y]);
        self.builder.switch_to_block(rest);
        self.mark(|mark| mark.heat = func.heat(block));
    }
}
