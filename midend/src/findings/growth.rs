//! Finds the variable that a loop feeds back through a checked operation, and whether a wider type
//! would hold it.

use std::cell::LazyCell;

use jib_ir::{BinOp, CheckTest, Function, Inst, Op, Value};

use super::cause::{self, Cause, MAX_VALUES, Origin, extend_once, is_counter};
use crate::analysis::{Cycle, Cycles, Place, Prover};

/// So many terms of 32 bits cannot overflow 64.
const MAX_ROUNDS: i128 = u32::MAX as i128;

/// The variable behind `value` that a loop carries round through the checked operation, with
/// nothing on the way to keep it small.
pub(super) fn feedback(
    func: &Function,
    cycles: &Cycles,
    check: Inst,
    value: Value,
) -> Option<Value> {
    let &Op::Check(kind, [a, b]) = func.op(check) else { return None };
    let CheckTest::Fits(op) = kind.test() else { return None };
    let is_guarded = |input: &Value| {
        matches!(func.as_op(*input), Some(&Op::Binary(other, args))
            if other == op.wrapping() && (args == [a, b] || args == [b, a]))
    };
    terms(func, cycles, &[value]).into_iter().find(|&term| {
        cycles.carrier(func, term).is_some()
            && next_terms(func, cycles, term).iter().any(is_guarded)
    })
}

/// The cause of a check on a narrow sum, if 64 bits would be proved to hold that sum.
///
/// This reads the code as written: later passes hide counters, and carry what was in memory.
pub(super) fn narrow_sum<'f>(
    func: &Function,
    cycles: &Cycles,
    check: Inst,
    prover: &LazyCell<Prover<'f>, impl FnOnce() -> Prover<'f>>,
) -> Option<Cause> {
    let &Op::Check(_, operands) = func.op(check) else { return None };
    let width = func.ty(operands[0]).bits();
    let (operand, sum) =
        (0..2).find_map(|index| Some((index, feedback(func, cycles, check, operands[index])?)))?;
    if width >= 64 || !is_only_added_to(func, cycles, sum) {
        return None;
    }
    let cycle = cycles.carrier(func, sum)?;
    if !ends_its_loop(func, cycles, cycle, sum) {
        let mut carriers = carriers(func, cycles, sum);
        carriers.try_fold(1, |all: i128, cycle| {
            let rounds = max_rounds(func, cycles, prover, cycle, sum, check)?;
            all.checked_mul(rounds).filter(|&all| all <= MAX_ROUNDS)
        })?;
    }
    Some(Cause {
        operand,
        is_direct: operands[operand] == sum,
        is_fixed: false,
        width,
        origin: Origin::NarrowSum,
        loc: cause::change_of(func, cycles, sum),
    })
}

/// Whether nothing that grows but `sum` goes into its next value, and that without being multiplied.
fn is_only_added_to(func: &Function, cycles: &Cycles, sum: Value) -> bool {
    let reads_sum = |value: Value| terms(func, cycles, &[value]).contains(&sum);
    next_terms(func, cycles, sum).into_iter().all(|term| match func.as_op(term) {
        Some(&Op::Binary(BinOp::Mul | BinOp::Shl, [a, b])) => !reads_sum(a) && !reads_sum(b),
        Some(&Op::Binary(BinOp::Add | BinOp::Sub, [a, b])) => !(reads_sum(a) && reads_sum(b)),
        _ if term != sum && cycles.carrier(func, term).is_some() => {
            cycles.carrier(func, term) != cycles.carrier(func, sum)
                || !next_terms(func, cycles, term).contains(&sum)
        }
        _ => true,
    })
}

/// Whether the loop goes on only while `variable` is below or above something.
fn ends_its_loop(func: &Function, cycles: &Cycles, cycle: Cycle, variable: Value) -> bool {
    cycles.exit_edges(func, cycle).any(|exit| {
        let &Op::Branch(condition) = func.op(func.terminator(exit.from)) else { return false };
        matches!(func.as_op(condition), Some(&Op::Icmp(pred, args))
            if !pred.is_equality() && args.contains(&variable))
    })
}

/// The loop that carries `sum`, and those around it that do not start it afresh.
fn carriers(func: &Function, cycles: &Cycles, sum: Value) -> impl Iterator<Item = Cycle> {
    let outer = move |&inner: &Value| {
        let parent = cycles.parent(cycles.carrier(func, inner)?)?;
        next_terms(func, cycles, inner).into_iter().find(|&term| {
            cycles.carrier(func, term) == Some(parent)
                && next_terms(func, cycles, term).contains(&inner)
        })
    };
    std::iter::successors(Some(sum), outer).filter_map(move |phi| cycles.carrier(func, phi))
}

/// How many rounds of a loop can reach `check`, by the ranges of its counters other than `sum`.
fn max_rounds(
    func: &Function,
    cycles: &Cycles,
    prover: &Prover,
    cycle: Cycle,
    sum: Value,
    check: Inst,
) -> Option<i128> {
    let phis = func.phis(cycles.header(cycle)).take(MAX_VALUES).map(Inst::value);
    let counters = phis.filter(|&phi| phi != sum && is_counter(func, cycles, phi));
    let ranges = counters.map(|counter| prover.range(Place::Before(check), counter));
    let bounds = ranges.flat_map(|range| [true, false].map(|signed| range.bounds(signed)));
    bounds.map(|(low, high)| high.saturating_sub(low).saturating_add(1)).min()
}

/// The [`terms`] of what a phi reads.
fn next_terms(func: &Function, cycles: &Cycles, phi: Value) -> Vec<Value> {
    terms(func, cycles, func.as_op(phi).map_or(&[], Op::operands))
}

/// These values, and those of the same round that they grow from without bound.
fn terms(func: &Function, cycles: &Cycles, values: &[Value]) -> Vec<Value> {
    let mut seen: Vec<Value> = values.iter().copied().take(MAX_VALUES).collect();
    for next in 0..MAX_VALUES {
        let Some(&value) = seen.get(next) else { break };
        let inputs = match func.as_op(value) {
            Some(Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl, args)) => &args[..],
            Some(Op::Select([_, arms @ ..])) => arms,
            Some(Op::Phi(inputs)) if cycles.carrier(func, value).is_none() => inputs,
            _ => continue,
        };
        extend_once(&mut seen, inputs.iter().copied());
    }
    seen
}
