//! Traces a check that is kept to the value about which too little is known.

use std::iter::successors;

use jib_ir::{CheckKind, CheckTest, Def, Function, Inst, Loc, Op, Symbol, Value};

use crate::analysis::Cycles;

/// How many values are searched behind each operand.
const MAX_VALUES: usize = 24;

/// Why the value of an operand is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cause {
    /// Which operand of the check it is.
    pub operand: usize,
    /// Whether the operand is the value itself, rather than computed from it.
    pub is_direct: bool,
    /// The width of the operands, in bits.
    pub width: u32,
    /// Where the value comes from.
    pub origin: Origin,
    /// Where it arises; for a parameter, where its function is defined.
    pub loc: Loc,
}

/// A source of values that the optimiser cannot bound; a later one is likelier to be at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// A variable that changes from one round of a loop to the next.
    Loop,
    /// A parameter of a function that other objects may call.
    Parameter,
    /// The result of a call, with the callee if that is known.
    Call(Option<Symbol>),
    /// A load.
    Memory,
    /// The result of the checked operation itself, from the round before.
    RunningTotal,
}

/// The likeliest cause. Of a bounds check, the length is blamed only if the index is innocent.
pub(super) fn find(func: &Function, cycles: &Cycles, check: Inst, start: Loc) -> Option<Cause> {
    let &Op::Check(kind, operands) = func.op(check) else { return None };
    let of = |operand: usize| {
        let value = without_casts(func, operands[operand]);
        let (origin, source) = match is_running_total(func, cycles, kind, operands, value) {
            true => (Origin::RunningTotal, value),
            false => sources(func, cycles, value).into_iter().max_by_key(|source| source.0)?,
        };
        let loc = match origin {
            Origin::Parameter => start,
            // A phi has no position, but the first thing that its loop does has one.
            _ => successors(func.as_inst(source), |&inst| func.next_inst(inst))
                .map(|inst| func.loc(inst))
                .find(|loc| loc.is_known())
                .unwrap_or_default(),
        };
        Some(Cause {
            operand,
            is_direct: source == value,
            width: func.ty(operands[0]).bits(),
            origin,
            loc,
        })
    };
    match (kind.test(), of(0), of(1)) {
        (CheckTest::Holds(_), Some(index), Some(length))
            if index.origin == Origin::Loop && length.origin == Origin::Memory =>
        {
            Some(length)
        }
        (CheckTest::Holds(_), index, length) => index.or(length),
        (CheckTest::QuotientFits, _, divisor) => divisor,
        (CheckTest::Fits(_), left, right) => right.into_iter().chain(left).max_by_key(|c| c.origin),
    }
}

fn without_casts(func: &Function, mut value: Value) -> Value {
    while let Some(&(Op::Cast(_, inner) | Op::Freeze(inner))) = func.as_op(value) {
        value = inner;
    }
    value
}

/// Whether `value` is carried round a loop, and gets there from the operation that is checked.
fn is_running_total(
    func: &Function,
    cycles: &Cycles,
    kind: CheckKind,
    [a, b]: [Value; 2],
    value: Value,
) -> bool {
    let CheckTest::Fits(op) = kind.test() else { return false };
    let is_guarded = |input: Value| {
        matches!(func.as_op(input), Some(&Op::Binary(other, args))
            if other == op.wrapping() && (args == [a, b] || args == [b, a]))
    };
    let Some(Op::Phi(inputs)) = func.as_op(value).filter(|_| is_carried(func, cycles, value))
    else {
        return false;
    };
    // Under a condition, the new total first meets the old one.
    inputs.iter().any(|&input| match func.as_op(input) {
        Some(join @ (Op::Phi(_) | Op::Select(_))) => join.operands().iter().any(|&v| is_guarded(v)),
        _ => is_guarded(input),
    })
}

fn is_carried(func: &Function, cycles: &Cycles, value: Value) -> bool {
    func.as_op(value).is_some_and(Op::is_phi)
        && func.def_block(value).is_some_and(|block| cycles.headed_by(block).is_some())
}

/// The open values that `value` is computed from, the nearest last.
fn sources(func: &Function, cycles: &Cycles, value: Value) -> Vec<(Origin, Value)> {
    let (mut seen, mut found) = (vec![value], Vec::new());
    for next in 0..MAX_VALUES {
        let Some(&value) = seen.get(next) else { break };
        let inputs = match func.as_op(value) {
            None if matches!(func.def(value), Def::Param(_)) => Err(Origin::Parameter),
            None => continue,
            Some(Op::Load { .. }) => Err(Origin::Memory),
            Some(Op::Call(call)) => Err(Origin::Call(func.as_symbol(call.callee()))),
            Some(_) if is_carried(func, cycles, value) => Err(Origin::Loop),
            Some(Op::Select([_, arms @ ..])) => Ok(&arms[..]),
            Some(op) => Ok(op.operands()),
        };
        match inputs {
            Err(origin) => found.push((origin, value)),
            Ok(inputs) => {
                for &input in inputs.iter().take(MAX_VALUES) {
                    if !seen.contains(&input) {
                        seen.push(input);
                    }
                }
            }
        }
    }
    found.reverse();
    found
}
