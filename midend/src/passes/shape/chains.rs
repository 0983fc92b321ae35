//! Regroups a chain of one associative operation so that the operands that come late go in last.
//!
//! ```text
//! sum = sum + late(x) + a + b;    =>    sum = sum + (late(x) + (a + b));
//! ```
//!
//! The result is then ready one instruction after its last operand. Wrapping sums, bitwise
//! operations, minima and maxima give the same in any order, and the new ones have no flags. A sum
//! that is checked stays as it is.

use cranelift_entity::SecondaryMap;
use jib_ir::{BinOp, Block, Builder, Function, Inst, Op, Type, Value};
use smallvec::SmallVec;

use crate::analysis::{Cycles, cost};
use crate::{Event, Pass, PassContext};

pub(crate) const PASS: Pass = Pass::function("regroup-chains", run);

/// A longer chain would hold too many registers when it is regrouped.
const MAX_OPERANDS: usize = 6;
/// What the last round computed is taken to come this many cycles after the counters, which run
/// ahead, and so after the loads that depend on counters alone.
const CARRIED_DELAY: u32 = 16;

/// When each value is ready, in cycles from the start of its block.
type Times = SecondaryMap<Value, u32>;

fn run(func: &mut Function, cx: &mut PassContext) {
    let cycles = cx.cycles(func);
    let mut times = Times::new();
    let is_busy = |&block: &Block| cycles.innermost(block).is_some() && !func.is_cold(block);
    for block in func.blocks().filter(is_busy).collect::<Vec<Block>>() {
        for phi in func.phis(block) {
            let is_late =
                func.operands(phi).iter().any(|&input| is_work(func, &cycles, phi, input));
            times[phi.value()] = if is_late { CARRIED_DELAY } else { 0 };
        }
        for inst in func.body(block).collect::<Vec<Inst>>() {
            let operands = func.operands(inst).iter().map(|&it| ready(func, &times, block, it));
            times[inst.value()] = operands.max().unwrap_or(0) + cost::latency(func, inst);
            if let Some(op) = link(func, inst)
                && !is_inner_link(func, inst.value(), op, block)
            {
                regroup(func, cx, &mut times, inst, op);
            }
        }
    }
}

/// Whether a phi's input is computed in its loop, by more than a counter's step.
fn is_work(func: &Function, cycles: &Cycles, phi: Inst, input: Value) -> bool {
    let cycle = |inst: Inst| cycles.innermost(func.block_of(inst));
    func.as_inst(input).is_some_and(|inst| match *func.op(inst) {
        Op::Binary(BinOp::Add, [old, step]) | Op::PtrAdd { args: [old, step], .. }
            if old == phi.value() && func.as_const(step).is_some() =>
        {
            false
        }
        ref op => !op.is_phi() && cycle(inst) == cycle(phi),
    })
}

fn ready(func: &Function, times: &Times, block: Block, value: Value) -> u32 {
    if func.as_inst(value).is_some_and(|inst| func.block_of(inst) == block) {
        times[value]
    } else {
        0
    }
}

/// The operation of an instruction that can be part of a chain. A constant stays where it is, since
/// it may be part of an address or a counter.
fn link(func: &Function, inst: Inst) -> Option<BinOp> {
    let &Op::Binary(op, [_, second]) = func.op(inst) else { return None };
    let fits = op.is_associative()
        && op.is_commutative()
        && cost::latency(func, inst) == 1
        && matches!(func.ty(second), Type::I32 | Type::I64)
        && func.as_const(second).is_none()
        && !func.prev_inst(inst).is_some_and(
            |before| matches!(func.op(before), Op::Check(_, args) if args == func.operands(inst)),
        );
    fits.then_some(op)
}

fn is_inner_link(func: &Function, value: Value, op: BinOp, block: Block) -> bool {
    let is_link = |inst: Inst| func.block_of(inst) == block && link(func, inst) == Some(op);
    func.as_inst(value).is_some_and(is_link)
        && func.use_count(value) == 1
        && func.users(value).all(is_link)
}

fn regroup(func: &mut Function, cx: &mut PassContext, times: &mut Times, root: Inst, op: BinOp) {
    let block = func.block_of(root);
    let mut operands: SmallVec<(u32, Value), 8> = SmallVec::new();
    let mut pending: SmallVec<(Value, u32), 8> = [(root.value(), 0)].into();
    let mut old_time = 0;
    while let Some((value, depth)) = pending.pop() {
        match func.as_op(value).filter(|_| depth == 0 || is_inner_link(func, value, op, block)) {
            _ if operands.len() + pending.len() >= MAX_OPERANDS => return,
            Some(link) => pending.extend(link.operands().iter().map(|&it| (it, depth + 1))),
            None => {
                let time = ready(func, times, block, value);
                old_time = old_time.max(time + depth);
                operands.push((time, value));
            }
        }
    }
    operands.sort_by_key(|&(time, _)| time);
    let finish = |time: u32, &(next, _): &(u32, Value)| time.max(next) + 1;
    let new_time = operands[1..].iter().fold(operands[0].0, finish);
    if new_time >= old_time || !cx.permit(Event::Other("chains regrouped"), func.loc(root)) {
        return;
    }
    let mut total = operands[0].1;
    for &(_, operand) in &operands[1..] {
        let time = ready(func, times, block, total).max(ready(func, times, block, operand)) + 1;
        let ty = func.ty(total);
        total = Builder::before(func, root).insert(Op::Binary(op, [total, operand]), ty).value();
        times[total] = time;
    }
    func.replace_uses(root.value(), total);
    func.remove_if_dead(root.value());
}
