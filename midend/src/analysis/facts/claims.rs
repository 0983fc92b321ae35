//! What a condition, an edge or an executed instruction says about values.

use jib_ir::{
    BinOp, Block, CheckTest, Edge, Flags, FloatPred, Function, Inst, Int, IntPred, Module, Op,
    OverflowOp, Type, Value,
};
use smallvec::SmallVec;

use crate::analysis::Range;
use crate::analysis::contracts::library_name;

/// The most conditions that are taken from one tree of `and` and `or`.
const MAX_CONDITIONS: usize = 64;

/// A statement about values, none of which is then poison.
#[derive(Clone, Debug, PartialEq)]
pub enum Claim {
    /// Two integers or pointers compare this way.
    Compare(IntPred, Value, Value),
    /// Two floats compare this way.
    CompareFloats(FloatPred, Value, Value),
    /// The operation does not overflow.
    Fits(OverflowOp, Value, Value),
    /// The value is in the range.
    Within(Value, Range),
    /// The value's signed reading is one of these, which are sorted.
    Among(Value, Box<[i64]>),
    /// The value's signed reading is none of these, which are sorted.
    Outside(Value, Box<[i64]>),
}

/// The operands of an `and` or an `or` of conditions, in either of its forms.
#[derive(Clone, Copy, Debug)]
pub struct Junction {
    /// Whether both operands must hold.
    pub is_and: bool,
    /// The operands.
    pub operands: [Value; 2],
}

impl Junction {
    /// The junction that a condition is. A select that is both counts as `or`.
    pub fn of(func: &Function, condition: Value) -> Option<Self> {
        let is = |value: Value, truth: bool| func.as_int(value) == Some(Int::from_bool(truth));
        let (is_and, operands) = match *func.as_op(condition)? {
            _ if func.ty(condition) != Type::I1 => return None,
            Op::Binary(BinOp::And, operands) => (true, operands),
            Op::Binary(BinOp::Or, operands) => (false, operands),
            Op::Select([a, yes, b]) if is(yes, true) => (false, [a, b]),
            Op::Select([a, b, no]) if is(no, false) => (true, [a, b]),
            _ => return None,
        };
        Some(Self { is_and, operands })
    }
}

/// The condition that this one negates.
pub fn negated_condition(func: &Function, condition: Value) -> Option<Value> {
    let is_true = |value: Value| func.as_int(value) == Some(Int::from_bool(true));
    match *func.as_op(condition)? {
        Op::Binary(BinOp::Xor, [a, b]) if is_true(b) => Some(a),
        Op::Binary(BinOp::Xor, [a, b]) if is_true(a) => Some(b),
        _ => None,
    }
}

/// Reports what follows from the truth of a condition.
pub fn claims_of_condition(
    func: &Function,
    condition: Value,
    truth: bool,
    report: &mut impl FnMut(Claim),
) {
    let mut pending: SmallVec<(Value, bool), 8> = SmallVec::from([(condition, truth)]);
    for _ in 0..MAX_CONDITIONS {
        let Some((condition, truth)) = pending.pop() else { return };
        let mut is_understood = true;
        if let Some(inner) = negated_condition(func, condition) {
            pending.push((inner, !truth));
        } else if let Some(junction) = Junction::of(func, condition) {
            is_understood = junction.is_and == truth;
            if is_understood {
                pending.extend(junction.operands.into_iter().rev().map(|part| (part, truth)));
            }
        } else {
            is_understood = claims_of_test(func, condition, truth, report);
        }
        if !is_understood || func.use_count(condition) > 1 {
            report(Claim::Within(condition, Range::condition(Some(truth))));
        }
    }
}

/// Reports what a comparison or an overflow flag says about its operands, if it is one.
fn claims_of_test(
    func: &Function,
    test: Value,
    truth: bool,
    report: &mut impl FnMut(Claim),
) -> bool {
    match func.as_op(test) {
        Some(&Op::Icmp(pred, [a, b])) => {
            let pred = if truth { pred } else { pred.negated() };
            report(Claim::Compare(pred, a, b));
            if func.flags(test).contains(Flags::SAMESIGN) && !pred.is_equality() {
                report(Claim::Compare(pred.with_signedness(!pred.is_signed()), a, b));
            }
        }
        Some(&Op::Fcmp(pred, [a, b])) => {
            report(Claim::CompareFloats(if truth { pred } else { pred.negated() }, a, b));
        }
        Some(&Op::Extract(pair, 1)) if !truth => match func.as_op(pair) {
            Some(&Op::Overflowing(op, [a, b])) => report(Claim::Fits(op, a, b)),
            _ => return false,
        },
        _ => return false,
    }
    true
}

/// Reports what is known when one of these edges, which leave one block, is taken.
pub(super) fn claims_of_edges(func: &Function, edges: &[Edge], report: &mut impl FnMut(Claim)) {
    match (func.op(func.terminator(edges[0].from)), edges) {
        (&Op::Branch(condition), [edge]) => {
            claims_of_condition(func, condition, edge.index == 0, report);
        }
        (Op::Switch(value, _), _) if func.ty(*value).bits() > Range::MAX_WIDTH => {}
        (Op::Switch(value, cases), &[Edge { index: index @ 1.., .. }]) => {
            report(Claim::Within(*value, Range::constant(cases[index as usize - 1])));
        }
        (Op::Switch(value, cases), _) => {
            let sorted = |mut cases: Vec<i64>| {
                cases.sort_unstable();
                cases.into_boxed_slice()
            };
            let case_of = |edge: &Edge| Some(cases[edge.index.checked_sub(1)? as usize]);
            let taken =
                sorted(edges.iter().filter_map(case_of).map(|c| c.signed() as i64).collect());
            if taken.len() == edges.len() {
                return report(Claim::Among(*value, taken));
            }
            let all = cases.iter().map(|case| case.signed() as i64);
            let others = all.filter(|case| taken.binary_search(case).is_err()).collect();
            report(Claim::Outside(*value, sorted(others)));
        }
        _ => {}
    }
}

/// Reports what is known once an instruction has run.
pub(super) fn claims_of_inst(
    func: &Function,
    module: &Module,
    inst: Inst,
    report: &mut impl FnMut(Claim),
) {
    let mut access = |address: Value, accessed: Value| {
        if let Some(claim) = index_within_object(func, module, address, func.ty(accessed).bytes()) {
            report(claim);
        }
    };
    match *func.op(inst) {
        Op::Load { address, volatile: false } => access(address, inst.value()),
        Op::Store { args: [address, value], volatile: false } => access(address, value),
        Op::Assume(condition) => claims_of_condition(func, condition, true, report),
        Op::Call(ref call) => {
            let limit = match (library_name(func, module, call), call.args()) {
                (Some("strnlen"), &[_, limit]) | (Some("fread" | "fwrite"), &[_, _, limit, _]) => {
                    limit
                }
                _ => return,
            };
            if func.ty(limit) == Type::I64 && func.ty(inst.value()) == Type::I64 {
                report(Claim::Compare(IntPred::Ule, inst.value(), limit));
            }
        }
        Op::Check(kind, [a, b]) => match kind.test() {
            CheckTest::Holds(pred) => report(Claim::Compare(pred, a, b)),
            CheckTest::Fits(op) => report(Claim::Fits(op, a, b)),
            CheckTest::QuotientFits => {}
        },
        _ => {}
    }
}

/// An access to an element of a whole object of known size bounds the index.
fn index_within_object(
    func: &Function,
    module: &Module,
    address: Value,
    bytes: u64,
) -> Option<Claim> {
    // An address with a limit follows a check, which says more.
    let &Op::PtrAdd { args: [base, index], scale, limit: None } = func.as_op(address)? else {
        return None;
    };
    if func.as_const(index).is_some()
        || !func.flags(address).intersects(Flags::INBOUNDS | Flags::NUW)
    {
        return None;
    }
    let size = match func.as_op(base) {
        Some(&Op::Alloca { size, .. }) => size,
        _ => {
            let data = &module.symbols[func.as_symbol(base)?];
            let variable = data.variable().filter(|variable| variable.initializer.is_some())?;
            (!data.is_replaceable()).then_some(variable.size)?
        }
    };
    let last = size.checked_sub(bytes)?.checked_div(scale)?;
    Some(Claim::Within(index, Range::unsigned(64, 0, last.into())))
}

/// The edges through which alone a block is first entered, if they all leave one block.
pub(super) fn entering_edges(
    func: &Function,
    block: Block,
    is_outside: impl Fn(Block) -> bool,
) -> SmallVec<Edge, 2> {
    let mut edges: SmallVec<Edge, 2> = SmallVec::new();
    for &edge in func.preds(block).iter().filter(|edge| is_outside(edge.from)) {
        if edges.first().is_some_and(|first| first.from != edge.from) {
            return SmallVec::new();
        }
        edges.push(edge);
    }
    edges
}
