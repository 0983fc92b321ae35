//! Checks: a test, and a branch to a few cold instructions that call the reporter.
//!
//! ```text
//!     add  eax, ecx           fail:   sub    eax, ecx        ; the first operand, once more
//!     seto dl                         movsxd rsi, eax
//!     test dl, dl                     movsxd rdx, ecx
//!     jne  fail                       mov    edi, position
//!                                     call   stub            ; adds the file and the message
//! ```
//!
//! The failing path is built to leave the passing one alone. It copies the operands rather than
//! ask for them in the argument registers, and its call claims to preserve every register, which
//! is true enough of a call that never returns and spares the allocator most of its work.
//!
//! In `stack[top++]` no index that passes can overflow, so that check waits on the other's failing
//! path, where it still comes first.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use cranelift_codegen::isa::CallConv;
use jib_ir::{
    Arch, BinOp, CheckKind, CheckTest, Inst, Int, Loc, Op, OverflowOp, Passing, Scalar, Type, Value,
};
use smallvec::SmallVec;

use super::Translator;
use super::values::Parts;
use crate::link::{Stub, Target};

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
        let mut shown = None;
        let (fails, wrapped) = match kind.test() {
            CheckTest::Fits(OverflowOp::SMul) if self.multiplies_wide(args) => {
                let (fails, factors) = self.wide_product(inst, args);
                shown = Some(factors[..].into());
                (fails, None)
            }
            CheckTest::Holds(pred) => {
                let (x, y) = (self.value(args[0]), self.value(args[1]));
                (self.compare_integers(pred.negated(), scalar, x, y), None)
            }
            CheckTest::QuotientFits => (self.quotient_overflows(args), None),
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
        let operands = shown.unwrap_or_else(|| self.failed_operands(kind, args, wrapped));
        self.report(func.loc(inst), kind, scalar, &operands);
        self.builder.switch_to_block(rest);
        self.mark(|mark| mark.heat = if is_doomed { 0.0 } else { func.heat(block) });
        self.nearby_constants = constants;
    }

    /// Cranelift's checked multiplication ties up two particular registers of x86, and sets a third.
    fn multiplies_wide(&self, factors: [Value; 2]) -> bool {
        self.arch == Arch::X86_64
            && self.func.ty(factors[0]) == Type::I32
            && factors.iter().all(|&factor| self.func.as_int(factor).is_none())
    }

    /// The test for an overflow of an `i32` product that is computed in 64 bits, and its factors.
    fn wide_product(&mut self, check: Inst, args: [Value; 2]) -> (clif::Value, [clif::Value; 2]) {
        let factors = args.map(|factor| {
            let factor = self.value(factor);
            self.ins().sextend(types::I64, factor)
        });
        let exact = self.ins().imul(factors[0], factors[1]);
        let wrapped = self.ins().ireduce(types::I32, exact);
        if let Some(guarded) = self.guarded_operation(check, BinOp::Mul, args) {
            self.define(guarded.value(), wrapped);
        }
        let again = self.ins().sextend(types::I64, wrapped);
        (self.ins().icmp(IntCC::NotEqual, exact, again), factors)
    }

    /// The test for an overflow, and the wrapped result if the test computes it.
    fn overflows(
        &mut self,
        check: Inst,
        op: OverflowOp,
        args: [Value; 2],
    ) -> (clif::Value, Option<clif::Value>) {
        if let Some((variable, low, high)) = self.safe_range(op, args) {
            let variable = self.value(variable);
            return (self.is_outside(variable, low, high), None);
        }
        let (x, y) = (self.value(args[0]), self.value(args[1]));
        let (wrapped, overflowed) = self.overflowing(op, self.func.ty(args[0]).lane(), x, y);
        if let Some(guarded) = self.guarded_operation(check, op.wrapping(), args) {
            self.define(guarded.value(), wrapped);
        }
        (overflowed, Some(wrapped))
    }

    /// If one operand is a constant, the other one and the bounds within which all is well.
    fn safe_range(&self, op: OverflowOp, [a, b]: [Value; 2]) -> Option<(Value, i128, i128)> {
        let width = self.func.ty(a).bits();
        // Wider limits are no immediate operands, and cost as much as reading the flag.
        if width > 64 || width > 32 && op != OverflowOp::SMul {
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

    fn quotient_overflows(&mut self, [dividend, divisor]: [Value; 2]) -> clif::Value {
        let min = Int::signed_min(self.func.ty(dividend).bits()).signed();
        let (x, y) = (self.value(dividend), self.value(divisor));
        let min = self.int_like(x, min);
        let (from_min, from_minus_one) = (self.ins().bxor(x, min), self.ins().bnot(y));
        let distance = self.ins().bor(from_min, from_minus_one);
        self.compare_with(IntCC::Equal, distance, 0)
    }

    /// The operands that the message shows. The first of a sum or a difference is worked out from
    /// the result, so that the operation may overwrite it.
    fn failed_operands(
        &mut self,
        kind: CheckKind,
        [a, b]: [Value; 2],
        wrapped: Option<clif::Value>,
    ) -> Parts {
        if matches!(kind, CheckKind::ZeroDivisor | CheckKind::Unreachable | CheckKind::Returned) {
            return Parts::new();
        }
        let second = self.value(b);
        let first = match (kind, wrapped) {
            (CheckKind::Neg, _) => return SmallVec::from([second]),
            (CheckKind::Add, Some(sum)) => self.ins().isub(sum, second),
            (CheckKind::Sub, Some(difference)) => self.ins().iadd(difference, second),
            _ => self.value(a),
        };
        SmallVec::from([first, second])
    }

    fn report(&mut self, loc: Loc, kind: CheckKind, scalar: Scalar, operands: &[clif::Value]) {
        let mut args: Parts = SmallVec::from([self.int(types::I64, position(loc).into())]);
        for &operand in operands {
            match scalar.bits() {
                128 => args.extend(self.words(scalar, Passing::Plain, operand)),
                _ if self.type_of(operand) == types::I64 => {
                    args.push(self.ins().iadd_imm_s(operand, 0));
                }
                _ => args.push(self.extend(scalar, operand, types::I64, kind.shows_signed())),
            }
        }
        let file = loc.is_known().then_some(loc.file);
        let stub = Stub::Report { file, kind, width: scalar.bits() };
        let signature = self.signature_for(&args, &[], CallConv::PreserveAll);
        self.call_target(Target::Stub(stub), signature, &args);
        self.stop();
    }
}

/// A line and a column in one number, which has 32 bits for all but the most unusual: 12 bits of
/// the column, the line, and the rest of the column.
fn position(loc: Loc) -> u64 {
    let (line, column) = (u64::from(loc.line), u64::from(loc.column));
    column & 0xfff | line << 12 | column >> 12 << 44
}
