//! Turns a function's calls of itself in tail position into a loop.
//!
//! ```text
//! f(n): if (!n) return 1;             f(n): for (product = 1; n; n--)
//!       return n * f(n - 1);    =>              product *= n;
//!                                           return product;
//! ```
//!
//! One associative operation may stand between the call and the return. A checked one never does,
//! as its check is in the way: regrouping would change which operation overflows.

use jib_ir::{
    BinOp, Block, Builder, Edge, Function, Inst, Intrinsic, Op, ParamFacts, Value, Values,
};

use crate::transform::{remove_orphans, remove_trivial_phis};
use crate::{Event, Pass, PassContext};

pub(crate) const PASS: Pass = Pass::function("tailcallelim", run);

/// Through how many blocks that do nothing else a result may travel to its return.
const MAX_HOPS: usize = 4;

struct TailCall {
    call: Inst,
    /// The operation on the result, which is the next instruction.
    pending: Option<BinOp>,
}

fn run(func: &mut Function, cx: &mut PassContext) {
    let mut calls: Vec<TailCall> =
        func.blocks().filter_map(|block| tail_call(func, block)).collect();
    let operation = calls.iter().find_map(|call| call.pending);
    calls.retain(|call| call.pending.is_none_or(|op| Some(op) == operation));
    if calls.is_empty() || !may_reuse_frame(func, cx) {
        return;
    }
    if !cx.permit(Event::Other("recursions made loops"), func.loc(calls[0].call)) {
        return;
    }
    if let Some(entries) = func.entry_count {
        let frequencies = cx.frequencies(func);
        let counts =
            calls.iter().filter_map(|tail| frequencies.count(func, func.block_of(tail.call)));
        let from_outside = entries.saturating_sub(counts.sum());
        func.entry_count = Some(from_outside.max(entries.min(1)));
    }
    make_loop(func, &calls, operation);
}

fn tail_call(func: &Function, block: Block) -> Option<TailCall> {
    let last = func.prev_inst(func.terminator(block))?;
    let (call, pending) = match *func.op(last) {
        Op::Binary(op, [left, right])
            if identity(op).is_some()
                && left != right
                && func.ty(left) == func.signature().result.ty =>
        {
            let is_operand = |call: &Inst| [left, right].contains(&call.value());
            (func.prev_inst(last).filter(is_operand)?, Some(op))
        }
        _ => (last, None),
    };
    let Op::Call(details) = func.op(call) else { return None };
    let is_recursive =
        func.direct_callee(call) == Some(func.symbol()) && details.signature == *func.signature();
    (is_recursive && is_returned(func, block, last.value())).then_some(TailCall { call, pending })
}

/// The operand that leaves the other as it is.
fn identity(op: BinOp) -> Option<i128> {
    match op {
        BinOp::Add | BinOp::Or | BinOp::Xor | BinOp::UMax => Some(0),
        BinOp::Mul => Some(1),
        BinOp::And | BinOp::UMin => Some(-1),
        _ => None,
    }
}

/// Whether the end of a block returns `result`, or nothing, with nothing else done.
fn is_returned(func: &Function, block: Block, result: Value) -> bool {
    let mut path: Vec<Edge> = Vec::new();
    let mut current = block;
    while *func.op(func.terminator(current)) == Op::Jump && path.len() < MAX_HOPS {
        path.push(Edge::new(current, 0));
        current = func.target(Edge::new(current, 0));
        if !func.op(func.first_non_phi(current)).is_terminator() {
            return false;
        }
    }
    let Op::Return(returned) = *func.op(func.terminator(current)) else { return false };
    returned.is_none_or(|value| {
        path.iter().rev().fold(value, |v, &edge| func.value_on_edge(v, edge)) == result
    })
}

/// Whether the next call may take the place of this one: it can see none of its slots.
fn may_reuse_frame(func: &Function, cx: &PassContext) -> bool {
    let signature = func.signature();
    let is_own_frame = |inst: Inst| match func.op(inst) {
        // A slot starts as zero in each call, and one that is left after scalar replacement is
        // mostly passed on anyway.
        Op::Alloca { .. } => func.use_count(inst.value()) > 0,
        Op::Intrinsic(which, _) => {
            matches!(which, Intrinsic::FrameAddress | Intrinsic::ReturnAddress)
        }
        _ => false,
    };
    signature.variadic_after.is_none()
        && !signature.params.iter().any(|param| param.passing.is_by_value())
        && !cx.module.symbols[func.symbol()].is_replaceable()
        && !func.all_insts().any(is_own_frame)
}

fn make_loop(func: &mut Function, calls: &[TailCall], operation: Option<BinOp>) {
    let entry = func.entry();
    let slots: Vec<Inst> = func.body(entry).filter(|&inst| func.is_slot(inst.value())).collect();
    slots.into_iter().for_each(|unused| func.remove_inst(unused));
    let header = func.split_block_before(func.first_non_phi(entry));
    let result_type = func.signature().result.ty;
    let start = operation.and_then(identity).map(|identity| func.int(result_type, identity));
    let accumulator = start.map(|start| func.add_phi_of(header, result_type, vec![start]).value());
    for param in func.params().collect::<Vec<Value>>().into_iter().rev() {
        let phi = func.add_phi(header, func.ty(param));
        func.replace_uses(param, phi.value());
        func.set_operand(phi, 0, param);
    }
    // Each call promised this for its own duration only.
    func.param_facts.iter_mut().for_each(|facts| facts.remove(ParamFacts::NOALIAS));
    for tail in calls {
        jump_back(func, tail, header, accumulator);
    }
    if let Some((op, accumulator)) = operation.zip(accumulator) {
        for exit in func.blocks().map(|block| func.terminator(block)).collect::<Vec<Inst>>() {
            if let Op::Return(Some(value)) = *func.op(exit) {
                let total = Builder::before(func, exit).binary(op, accumulator, value);
                func.set_operand(exit, 0, total);
            }
        }
    }
    remove_trivial_phis(func, header);
}

fn jump_back(func: &mut Function, tail: &TailCall, header: Block, accumulator: Option<Value>) {
    let (call, block) = (tail.call, func.block_of(tail.call));
    let mut inputs: Values = func.operands(call)[1..].into();
    let operation = func.next_inst(call).filter(|_| tail.pending.is_some());
    inputs.extend(accumulator.map(|so_far| match operation.map(|inst| func.op(inst)) {
        Some(&Op::Binary(op, [left, right])) => {
            let other = if left == call.value() { right } else { left };
            Builder::before(func, call).binary(op, so_far, other)
        }
        _ => so_far,
    }));
    let next = func.succs(block).next();
    func.set_jump(block, header, &inputs, func.loc(call));
    next.into_iter().for_each(|next| remove_orphans(func, next));
    operation.into_iter().chain([call]).for_each(|inst| func.remove_inst(inst));
}
