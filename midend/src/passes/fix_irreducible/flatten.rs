//! The last resort for a deep tangle: one hub for the back edges of all its levels.
//!
//! The hub then also jumps to blocks that were no entries. A value that was available there no
//! longer is, so it travels through a stack slot: phis for all such values on all the hub's edges
//! would again take quadratic room. For the same reason the targets keep even their trivial phis:
//! control may pass the hub again, and overwrite its phis, before their values are read.

use cranelift_entity::EntitySet;
use indexmap::IndexSet;
use jib_ir::{Block, Builder, Dominators, Edge, Function, Inst, Type, Use};

use super::hub::route_through_hub;
use crate::analysis::{Cycle, Cycles};
use crate::transform::{Definitions, EdgeFlows};

/// Makes a cycle and all inside it reducible, given the edges that an ordinary hub would take.
pub(super) fn flatten(
    func: &mut Function,
    cycles: &Cycles,
    tangle: Cycle,
    entering: Vec<Edge>,
    flows: &mut EdgeFlows,
) {
    let mut edges: IndexSet<Edge> = entering.into_iter().collect();
    let mut dissolved: EntitySet<Cycle> = EntitySet::new();
    let inner =
        cycles.blocks(tangle)[1..].iter().rev().filter_map(|&block| cycles.headed_by(block));
    for cycle in inner {
        // A natural loop would gain an entry if the hub jumped into its middle.
        let holds_dissolved = cycles.children(cycle).iter().any(|&child| dissolved.contains(child));
        if holds_dissolved || !cycles.is_reducible(cycle) {
            dissolved.insert(cycle);
            edges.extend(cycles.back_edges(func, cycle));
        }
    }
    let mut edges: Vec<Edge> = edges.into_iter().collect();
    edges.sort_by_key(|&edge| func.target(edge));
    route_through_hub(func, &edges, flows);
}

/// Restores SSA form once all tangles have been flattened.
pub(super) fn reconnect_values(func: &mut Function) {
    let dominators = Dominators::new(func);
    for inst in func.all_insts().collect::<Vec<Inst>>() {
        let home = func.block_of(inst);
        let is_cut_off = |&usage: &Use| !dominators.dominates(home, func.use_block(usage));
        let uses: Vec<Use> = func.uses(inst.value()).filter(is_cut_off).collect();
        if !uses.is_empty() {
            reconnect(func, inst, home, &uses);
        }
    }
}

fn reconnect(func: &mut Function, inst: Inst, home: Block, uses: &[Use]) {
    let ty = func.ty(inst.value());
    if !matches!(ty, Type::Scalar(_)) {
        let mut definitions = Definitions::new(ty);
        definitions.add(home, inst.value());
        return definitions.rewrite(func, uses);
    }
    let slot = func.add_alloca(ty.bytes(), ty.bytes() as u32);
    Builder::at_end(func, home).store(slot, inst.value());
    for &usage in uses {
        let reader = func.use_edge(usage).map_or(usage.user, |edge| func.terminator(edge.from));
        let reloaded = Builder::before(func, reader).load(ty, slot);
        func.set_use(usage, reloaded);
    }
}
