//! Traces a check that is kept to the value about which too little is known.

use std::collections::VecDeque;

use jib_ir::{BinOp, CheckTest, Def, Function, Inst, Loc, Op, Symbol, Value};

use super::growth;
use crate::analysis::Cycles;

/// How many values are searched behind each operand.
pub(super) const MAX_VALUES: usize = 24;

/// Why the value of an operand is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cause {
    /// Which operand of the check it is.
    pub operand: usize,
    /// Whether the operand is the value itself, rather than computed from it.
    pub is_direct: bool,
    /// Whether the operand is the same in all rounds of the loops around the check.
    pub is_fixed: bool,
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
    /// A variable that the checked operation helps to compute from its value in the round before.
    Feedback,
    /// Such a variable that is only added to, and seldom enough for 64 bits to hold it.
    NarrowSum,
}

/// The likeliest cause. Of a bounds check, the length is blamed only if the index is innocent.
pub(super) fn find(func: &Function, cycles: &Cycles, check: Inst, start: Loc) -> Option<Cause> {
    let &Op::Check(kind, operands) = func.op(check) else { return None };
    let outermost = cycles.around(func.block_of(check)).last();
    let of = |operand: usize| {
        let value = underlying(func, cycles, operands[operand]);
        let mut sources = sources(func, cycles, value);
        sources.extend(growth::feedback(func, cycles, check, value).map(|v| (Origin::Feedback, v)));
        let &(origin, source) = sources.iter().max_by_key(|source| source.0)?;
        let loc = match origin {
            Origin::Parameter => start,
            Origin::Counter | Origin::Loop | Origin::Feedback | Origin::NarrowSum => {
                change_of(func, cycles, source)
            }
            Origin::Call(_) | Origin::Memory => func.loc(func.as_inst(source)?),
        };
        Some(Cause {
            operand,
            is_direct: source == value,
            is_fixed: outermost.is_none_or(|cycle| cycles.is_invariant(func, cycle, value)),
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

/// Looks through casts, and through a phi that only hands a load on to the next round.
fn underlying(func: &Function, cycles: &Cycles, value: Value) -> Value {
    let value = without_casts(func, value);
    let (Some(cycle), Some(phi)) = (cycles.carrier(func, value), func.as_op(value)) else {
        return value;
    };
    let inputs = phi.operands().iter().map(|&input| without_casts(func, input));
    let mut fresh = inputs.filter(|&input| !cycles.is_invariant(func, cycle, input));
    let is_load = |input: &Value| matches!(func.as_op(*input), Some(Op::Load { .. }));
    fresh.next().filter(|first| is_load(first) && fresh.all(|v| is_load(&v))).unwrap_or(value)
}

pub(super) fn extend_once(seen: &mut Vec<Value>, values: impl Iterator<Item = Value>) {
    for value in values.take(MAX_VALUES) {
        if !seen.contains(&value) {
            seen.push(value);
        }
    }
}

pub(super) fn is_counter(func: &Function, cycles: &Cycles, value: Value) -> bool {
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
pub(super) fn change_of(func: &Function, cycles: &Cycles, value: Value) -> Loc {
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
                extend_once(&mut seen, inputs.iter().map(|&input| underlying(func, cycles, input)))
            }
        }
    }
    found.reverse();
    found
}
