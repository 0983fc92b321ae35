//! Takes the correction for a negative dividend off a loop's critical path.
//!
//! ```text
//! loop { h = (h * 31 + c) % M; }     =>     loop { t = h * 31 + c; h = t >= 0 ? t %u M : t % M; }
//! ```
//!
//! The sign of a value that feeds itself like this seldom changes, so the branch is well predicted,
//! and the next round need not wait for it.

use jib_ir::{BinOp, Builder, Function, Inst, IntPred, Op, Type, Value};

use super::{quotient, remainder};
use crate::analysis::range_of;
use crate::transform::Variants;
use crate::{Event, PassContext};

/// How many values are searched for a way from a division back to its dividend.
const MAX_SEEN: usize = 24;
/// Each split costs a walk through its block.
const MAX_SPLITS: usize = 32;
/// The weights of the natural dividends and of the others.
const WEIGHTS: [u64; 2] = [1 << 12, 1];

pub(super) fn split(func: &mut Function, cx: &mut PassContext, divisions: &[Inst]) {
    let is_wanted = |&inst: &Inst| {
        signed_operands(func, inst).is_some_and(|operands| feeds_itself(func, operands))
            && cx.frequencies(func).is_hot(func, func.block_of(inst))
    };
    let chosen: Vec<Inst> = divisions.iter().copied().filter(is_wanted).take(MAX_SPLITS).collect();
    for inst in chosen {
        if !func.is_removed(inst)
            && cx.permit(Event::Other("divisions split by sign"), func.loc(inst))
        {
            branch_on_sign(func, inst);
        }
    }
}

/// The operands of a signed division that takes a multiplication and then the correction.
fn signed_operands(func: &Function, inst: Inst) -> Option<[Value; 2]> {
    let Op::Binary(BinOp::SDiv | BinOp::SRem, operands @ [dividend, divisor]) = *func.op(inst)
    else {
        return None;
    };
    let divisor = func.as_int(divisor)?;
    let is_plain =
        matches!(func.ty(dividend), Type::I32 | Type::I64) && func.flags(inst.value()).is_empty();
    (is_plain && divisor.signed() > 0 && divisor.exact_log2().is_none()).then_some(operands)
}

fn feeds_itself(func: &Function, operands: [Value; 2]) -> bool {
    let mut seen = vec![operands[0]];
    let mut next = 0;
    while let Some(&value) = seen.get(next).filter(|_| next < MAX_SEEN) {
        next += 1;
        let Some(inst) = func.as_inst(value) else { continue };
        if signed_operands(func, inst) == Some(operands) {
            return !range_of(func, operands[0]).is_non_negative();
        }
        if func.op(inst).is_pure() || func.op(inst).is_phi() {
            for operand in func.operands(inst).iter().take(MAX_SEEN) {
                seen.extend((!seen.contains(operand)).then_some(operand));
            }
        }
    }
    false
}

/// Serves the later divisions of the block that have the same operands too.
fn branch_on_sign(func: &mut Function, first: Inst) {
    let Some(operands @ [dividend, divisor]) = signed_operands(func, first) else { return };
    let later = std::iter::successors(Some(first), |&inst| func.next_inst(inst));
    let served: Vec<Inst> =
        later.filter(|&inst| signed_operands(func, inst) == Some(operands)).collect();
    let (ty, constant) = (func.ty(dividend), func.as_int(divisor).expect("it is a constant"));
    let mut b = Builder::before(func, first);
    let dividend = b.freeze(dividend);
    let general = b.insert(Op::Binary(BinOp::SDiv, [dividend, divisor]), ty);
    for inst in served {
        let result = match b.func.op(inst) {
            Op::Binary(BinOp::SDiv, _) => general.value(),
            _ => remainder(&mut Builder::before(b.func, inst), dividend, divisor, general.value()),
        };
        b.func.replace_inst(inst, result);
    }
    let variants = Variants::of(func, general);
    let natural = variants.add(func, 0, dividend);
    let copy = func.first_non_phi(natural);
    let quotient = quotient::natural(&mut Builder::before(func, copy), dividend, constant);
    func.replace_inst(copy, quotient);
    let mut b = Builder::at_end(func, variants.head);
    let is_natural = b.icmp_imm(IntPred::Sgt, dividend, -1);
    b.branch(is_natural, natural, variants.general);
    func.set_weights(variants.head, &WEIGHTS);
}
