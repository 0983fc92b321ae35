//! Traces a check that is kept to the value about which too little is known.

use std::collections::VecDeque;

use jib_ir::{BinOp, CheckKind, CheckTest, Def, Function, Inst, Loc, Op, Symbol, Value};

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
    /// Where it arises or is changed; for a parameter, where its function is defined.
    pub loc: Loc,
}

/// A source of values that the optimiser cannot bound; a later one is likelier to be at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// A variable that each round of a loop moves by the same step.
    Counter,
    /// Another variable that a loop changes.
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
            Origin::Counter | Origin::Loop | Origin::RunningTotal => {
                change_of(func, cycles, source)
            }
            Origin::Call(_) | Origin::Memory => func.loc(func.as_inst(source)?),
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
    let Some(Op::Phi(inputs)) = func.as_op(value).filter(|_| cycles.carrier(func, value).is_some())
    else {
        return false;
    };
    // Under a condition, the new total first meets the old one.
    inputs.iter().any(|&input| match func.as_op(input) {
        Some(join @ (Op::Phi(_) | Op::Select(_))) => join.operands().iter().any(|&v| is_guarded(v)),
        _ => is_guarded(input),
    })
}

fn is_counter(func: &Function, cycles: &Cycles, value: Value) -> bool {
    let (Some(cycle), Some(phi)) = (cycles.carrier(func, value), func.as_op(value)) else {
        return false;
    };
    let is_fixed = |value: Value| cycles.is_invariant(func, cycle, value);
    phi.operands().iter().all(|&input| match func.as_op(input) {
        Some(&Op::Binary(BinOp::Add | BinOp::Sub, [old, step])) if old == value => is_fixed(step),
        _ => is_fixed(input),
    })
}

/// A place where the loop that carries `value` gives it a new one.
fn change_of(func: &Function, cycles: &Cycles, value: Value) -> Loc {
    let Some(cycle) = cycles.carrier(func, value) else { return Loc::default() };
    let mut queue = VecDeque::from([value]);
    for _ in 0..MAX_VALUES {
        let Some(inst) = queue.pop_front().and_then(|value| func.as_inst(value)) else { break };
        if !func.op(inst).is_phi() && func.loc(inst).is_known() {
            return func.loc(inst);
        }
        let inputs = func.operands(inst).iter().take(MAX_VALUES);
        queue.extend(inputs.filter(|&&v| v != value && !cycles.is_invariant(func, cycle, v)));
    }
    Loc::default()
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
            Some(_) if is_counter(func, cycles, value) => Err(Origin::Counter),
            Some(_) if cycles.carrier(func, value).is_some() => Err(Origin::Loop),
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
