//! Removes a cycle's extra entries by copying the few blocks from them to the main one.

use indexmap::IndexSet;
use jib_ir::{Block, Edge, Function};

use crate::analysis::{Cycle, Cycles, cost};
use crate::transform::repair_ssa;
use crate::{Event, PassContext, Threshold};

/// How much may be copied for each extra entry.
pub(super) const COPY_COST: Threshold =
    Threshold { name: "fix-irreducible-copy-cost", default: 12 };
/// Each entry is tried as the main one, so there must be few.
const MAX_ENTRIES: usize = 4;

/// The blocks to copy, and the edges to send to the copies.
struct Plan {
    blocks: Vec<Block>,
    edges: Vec<Edge>,
    cost: u32,
}

/// Copies where that is cheap, in the irreducible cycles that lie inside no other such cycle.
pub(super) fn copy_cheap_ones(func: &mut Function, cx: &mut PassContext) {
    let (cycles, dominators) = (cx.cycles(func), cx.cached::<jib_ir::Dominators>(func));
    let limit = cx.threshold(COPY_COST);
    let mut pending: Vec<Cycle> =
        cycles.inner_to_outer().filter(|&cycle| cycles.parent(cycle).is_none()).collect();
    while let Some(cycle) = pending.pop() {
        if cycles.is_reducible(cycle) {
            pending.extend(cycles.children(cycle));
        } else if let Some(plan) = cheapest_plan(func, &cycles, cycle, limit)
            && cx.permit(Event::Untangled, func.loc(func.terminator(plan.blocks[0])))
        {
            let copies = func.clone_blocks(&plan.blocks);
            plan.edges.iter().for_each(|&edge| func.redirect_to_copy(edge, &copies));
            repair_ssa(func, &plan.blocks, &[&copies]);
        }
    }
    if let Some(dominators) = dominators {
        cx.keep(func, dominators.updated(func));
    }
}

fn cheapest_plan(func: &Function, cycles: &Cycles, cycle: Cycle, limit: u32) -> Option<Plan> {
    let entering: Vec<Edge> = cycles.entry_edges(func, cycle).collect();
    let entries: IndexSet<Block> = entering.iter().map(|&edge| func.target(edge)).collect();
    if entries.len() > MAX_ENTRIES {
        return None;
    }
    let limit = limit * (entries.len() as u32 - 1);
    let plan_for = |&main: &Block| {
        let mut blocks: IndexSet<Block> = entries.iter().copied().filter(|&e| e != main).collect();
        let (mut cost, mut next) = (0, 0);
        while let Some(&block) = blocks.get_index(next) {
            cost += cost::block_size(func, block).max(1);
            // A copy of an inner cycle could be irreducible in its turn.
            if cost > limit || cycles.innermost(block) != Some(cycle) {
                return None;
            }
            blocks.extend(func.succs(block).filter(|&s| s != main && cycles.contains(cycle, s)));
            next += 1;
        }
        let edges = entering.iter().copied().filter(|&edge| func.target(edge) != main).collect();
        Some(Plan { blocks: blocks.into_iter().collect(), edges, cost })
    };
    entries.iter().filter_map(plan_for).min_by_key(|plan| plan.cost)
}
