//! Carries out a plan: copies its blocks, redirects its edges and repairs SSA form.

use indexmap::IndexSet;
use jib_ir::{Block, CopyMap, Edge, Function, Inst, Op};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::plan::{Outcome, Plan};
use crate::transform::{repair_ssa, weights_of};

/// Gives the copies, not yet simplified. The originals stay, even if nothing enters them now.
pub(super) fn carry_out(func: &mut Function, plan: &Plan) -> Vec<Block> {
    let wanted = plan.copies();
    let originals: Vec<Block> = wanted.iter().map(|&(node, _)| plan.nodes[node].block).collect();
    let models: Vec<Vec<Edge>> = (wanted.iter().zip(&originals))
        .map(|(&wanted, &block)| match wanted {
            (0, Outcome::Takes(edge)) => vec![edge],
            _ => func.edges(block).collect(),
        })
        .collect();
    let maps: Vec<CopyMap> = models.iter().map(|models| copy_block(func, models)).collect();
    let copies: Vec<Block> = maps.iter().zip(&originals).map(|(map, &b)| map.block(b)).collect();
    let copy_of = |key: (usize, Outcome)| copies[wanted.get_index_of(&key).expect("it is wanted")];

    let shortcuts: FxHashMap<Edge, Block> = plan
        .entries
        .iter()
        .map(|entry| (entry.edge, copy_of((entry.node, entry.outcome))))
        .collect();
    for ((&(node, outcome), models), &copy) in wanted.iter().zip(&models).zip(&copies) {
        for (edge, model) in func.edges(copy).zip(models) {
            let link = plan.nodes[node].links.iter().find(|link| link.0 == *model);
            let linked = link.map(|&(_, next)| copy_of((next, outcome)));
            if let Some(target) = linked.or_else(|| shortcuts.get(model).copied()) {
                func.redirect_edge(edge, target, &func.edge_inputs(edge));
            }
        }
    }
    for entry in &plan.entries {
        // An edge may be listed for two nodes of one block, and is redirected only once.
        if func.target(entry.edge) == plan.nodes[entry.node].block {
            func.redirect_edge(entry.edge, shortcuts[&entry.edge], &func.edge_inputs(entry.edge));
        }
    }
    let distinct: Vec<Block> =
        originals.into_iter().collect::<IndexSet<Block, FxBuildHasher>>().into_iter().collect();
    repair_ssa(func, &distinct, &maps.iter().collect::<Vec<&CopyMap>>());
    copies
}

/// Copies a block with these of its edges: all, or one that the copy jumps along. Its phis have no
/// inputs yet, and its edges pass on the originals of its values until SSA form is repaired.
fn copy_block(func: &mut Function, edges: &[Edge]) -> CopyMap {
    let (block, copy) = (edges[0].from, func.add_block());
    let mut map = CopyMap::default();
    map.set_block(block, copy);
    for phi in func.phis(block).collect::<Vec<Inst>>().into_iter().rev() {
        let twin = func.add_phi(copy, func.ty(phi.value()));
        map.set_value(phi.value(), twin.value());
    }
    for inst in func.body(block).collect::<Vec<Inst>>() {
        func.copy_inst(inst, copy, &mut map);
    }
    if edges.len() == 1 {
        func.reshape_terminator(copy, Op::Jump, edges);
        return map;
    }
    let mut terminator = func.op(func.terminator(block)).clone();
    map.apply(&mut terminator);
    func.reshape_terminator(copy, terminator, edges);
    if let Some(weights) = weights_of(func, block) {
        func.set_weights(copy, &weights);
    }
    map
}
