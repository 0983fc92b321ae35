//! Gives loops the copies that their plans call for.

use jib_ir::{Arch, BinOp, Block, Builder, Dominators, Edge, Function, Inst, Op, Type, Use, Value};
use rustc_hash::FxHashMap;

use super::copy;
use super::plan::{Plan, can_copy, is_costly_constant, outside_reads};
use super::pressure::takes_registers;
use crate::analysis::{Cycle, Cycles};
use crate::transform::ensure_preheader;
use crate::{Event, PassContext};

/// A loop with more exits hands its results out as they are.
const MAX_EXITS: usize = 8;

/// Carries out plans, outer loops first, and gives the copies that must outlive calls.
pub(super) fn apply(func: &mut Function, cx: &mut PassContext, mut plans: Vec<Plan>) -> Vec<Value> {
    let cycles = cx.cycles(func);
    plans.retain(|plan| {
        let loc = func.loc(func.terminator(cycles.header(plan.cycle)));
        plan.has_work(func, &cycles) && cx.permit(Event::Other("loops shaped for registers"), loc)
    });
    if plans.is_empty() {
        return Vec::new();
    }
    let headers: Vec<Block> = plans.iter().map(|plan| cycles.header(plan.cycle)).collect();
    for plan in &plans {
        ensure_preheader(func, &cycles, plan.cycle);
    }
    // The new blocks belong to the loops around, so the forest is built again.
    let cycles = cx.cycles(func);
    let mut renamer = Renamer { arch: cx.module.arch, originals: FxHashMap::default() };
    let (mut across_calls, mut isolated) = (Vec::new(), Vec::new());
    for (plan, header) in plans.into_iter().zip(headers) {
        let Some(cycle) = cycles.headed_by(header) else { continue };
        let Some(preheader) = cycles.preheader(func, cycle) else { continue };
        let copies =
            renamer.rename_reads(func, &cycles, &Plan { cycle, ..plan.clone() }, preheader);
        across_calls.extend(copies.into_iter().filter(|_| plan.calls));
        if plan.is_isolated {
            copy_first_values(func, Edge::new(preheader, 0));
            isolated.push(cycle);
        }
    }
    if !isolated.is_empty() {
        let dominators = cx.dominators(func);
        let results =
            isolated.into_iter().flat_map(|cycle| results(func, &cycles, &dominators, cycle));
        let results = results.collect();
        hand_out(func, results);
    }
    across_calls
}

impl Plan {
    fn has_work(&self, func: &Function, cycles: &Cycles) -> bool {
        let blocks = cycles.blocks(self.cycle).iter();
        let mut reads = blocks.flat_map(|&block| outside_reads(func, cycles, self.cycle, block));
        self.is_isolated
            || !self.copied.is_empty()
            || reads.any(|(_, value)| is_refolded(func, value))
    }
}

/// Whether the back end would work a value out again at its uses, from more registers than one.
fn is_refolded(func: &Function, value: Value) -> bool {
    let is_word = matches!(func.ty(value), Type::I32 | Type::I64 | Type::PTR);
    match func.as_op(value) {
        Some(Op::Binary(BinOp::Add | BinOp::Shl | BinOp::Mul, _) | Op::PtrAdd { .. }) => is_word,
        _ => false,
    }
}

struct Renamer {
    arch: Arch,
    /// What each stand-in stands for, which is how plans name it.
    originals: FxHashMap<Value, Value>,
}

impl Renamer {
    /// Makes a loop read stand-ins for values from outside, and gives the copies among them.
    fn rename_reads(
        &mut self,
        func: &mut Function,
        cycles: &Cycles,
        plan: &Plan,
        preheader: Block,
    ) -> Vec<Value> {
        let blocks = cycles.blocks(plan.cycle).iter();
        let reads: Vec<(Use, Value)> =
            blocks.flat_map(|&block| outside_reads(func, cycles, plan.cycle, block)).collect();
        let mut stand_ins: FxHashMap<Value, Value> = FxHashMap::default();
        let mut copies = Vec::new();
        for (usage, value) in reads {
            let original = self.originals.get(&value).copied().unwrap_or(value);
            let is_copied = plan.copied.contains(&original)
                && (takes_registers(func, value)
                    || is_costly_constant(func, self.arch, usage, value));
            if !is_copied && !is_refolded(func, value) {
                continue;
            }
            let stand_in = *stand_ins.entry(value).or_insert_with(|| {
                let mut builder = Builder::at_end(func, preheader);
                let stand_in = if is_copied {
                    copy(&mut builder, value)
                } else {
                    freeze_at_definition(func, value)
                };
                copies.extend(is_copied.then_some(stand_in));
                self.originals.insert(stand_in, original);
                stand_in
            });
            read_through(func, usage, value, stand_in);
        }
        copies
    }
}

fn freeze_at_definition(func: &mut Function, value: Value) -> Value {
    let next = func.as_inst(value).and_then(|inst| func.next_inst(inst));
    Builder::before(func, next.expect("a terminator follows")).freeze(value)
}

/// Makes a use of `value`, or of an address near it, read `stand_in`.
fn read_through(func: &mut Function, usage: Use, value: Value, stand_in: Value) {
    let operand = func.operands(usage.user)[usage.index as usize];
    if operand == value {
        return func.set_use(usage, stand_in);
    }
    let mut address = func.as_op(operand).expect("the operand is an address").clone();
    address.operands_mut()[0] = stand_in;
    let address = Builder::before(func, usage.user).insert(address, Type::PTR);
    func.set_use(usage, address.value());
    func.remove_if_dead(operand);
}

/// Keeps a loop's phis from sharing their registers with what they start as.
fn copy_first_values(func: &mut Function, entry: Edge) {
    for phi in func.phis(func.target(entry)).collect::<Vec<Inst>>() {
        let first = func.phi_input(phi, entry);
        let is_fresh = func.def_block(first) == Some(entry.from)
            && func.use_count(first) == 1
            && !func.as_op(first).is_some_and(Op::is_phi);
        if takes_registers(func, first) && can_copy(func.ty(first)) && !is_fresh {
            let copied = copy(&mut Builder::at_end(func, entry.from), first);
            func.set_phi_input(phi, entry, copied);
        }
    }
}

/// The uses outside a loop of what it carries round, each with the one exit that leads there.
fn results(
    func: &Function,
    cycles: &Cycles,
    dominators: &Dominators,
    cycle: Cycle,
) -> Vec<(Edge, Use)> {
    let exits: Vec<Edge> = cycles.exit_edges(func, cycle).collect();
    if exits.len() > MAX_EXITS {
        return Vec::new();
    }
    let leads_to = |exit: Edge, usage: Use| {
        let target = func.target(exit);
        func.use_edge(usage) == Some(exit)
            || func.preds(target).len() == 1 && dominators.dominates(target, func.use_block(usage))
    };
    let phis = func.phis(cycles.header(cycle));
    let carried = phis.flat_map(|phi| func.operands(phi).iter().copied().chain([phi.value()]));
    let own = carried
        .filter(|&value| !cycles.is_invariant(func, cycle, value) && can_copy(func.ty(value)));
    let outside = own
        .flat_map(|value| func.uses(value))
        .filter(|usage| !cycles.contains(cycle, func.block_of(usage.user)));
    outside
        .filter_map(|usage| Some((*exits.iter().find(|&&exit| leads_to(exit, usage))?, usage)))
        .collect()
}

/// Makes each use read a copy that is made on its exit.
fn hand_out(func: &mut Function, results: Vec<(Edge, Use)>) {
    // Splitting an edge moves phi inputs about, so those are named by their edges.
    let describe = |(exit, usage): (Edge, Use)| {
        (exit, usage, func.use_edge(usage), func.operands(usage.user)[usage.index as usize])
    };
    let results: Vec<_> = results.into_iter().map(describe).collect();
    let mut landings: FxHashMap<Edge, Block> = FxHashMap::default();
    for &(exit, ..) in &results {
        landings.entry(exit).or_insert_with(|| split_in_place(func, exit));
    }
    let mut copies: FxHashMap<(Edge, Value), Value> = FxHashMap::default();
    for (exit, usage, phi_edge, value) in results {
        let copied = *copies
            .entry((exit, value))
            .or_insert_with(|| copy(&mut Builder::at_end(func, landings[&exit]), value));
        match phi_edge
            .map(|edge| landings.get(&edge).map_or(edge, |&landing| Edge::new(landing, 0)))
        {
            Some(edge) => func.set_phi_input(usage.user, edge, copied),
            None => func.set_use(usage, copied),
        }
    }
}

/// A new block on an edge, which is as cold as its target.
fn split_in_place(func: &mut Function, edge: Edge) -> Block {
    let is_cold = func.is_cold(func.target(edge));
    let block = func.split_edge(edge);
    func.set_cold(block, is_cold);
    block
}
