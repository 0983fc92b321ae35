//! Removes a cycle's extra entries by copying the blocks from them to the main one.
//!
//! ```text
//! if (odd) goto second;              if (odd) { b(); if (!more) goto done; }
//! do { a(); second: b(); }     =>    do { a(); b(); } while (more);
//! while (more);                      done:
//! ```
//!
//! The copy is the first, partial round. What is left is the loop as it was written, whose counters
//! step in every round; behind a hub they would not, and the loop passes could do little.

use indexmap::IndexSet;
use jib_ir::{Block, Dominators, Edge, Function};

use crate::analysis::{Cycle, Cycles, Frequencies, cost};
use crate::transform::repair_ssa;
use crate::{Event, PassContext, Threshold};

/// How much may be copied for each extra entry.
pub(super) const COPY_COST: Threshold =
    Threshold { name: "fix-irreducible-copy-cost", default: 12 };
/// A cycle with a hot block may have this many times as much.
const HOT_SCALE: u32 = 8;
/// Each entry is tried as the main one, so there must be few.
const MAX_ENTRIES: usize = 16;
/// A cycle inside the loop or its copy may have several entries too. Each round takes one level.
const MAX_ROUNDS: usize = 4;

/// The blocks to copy, and the edges to send to the copies.
struct Plan {
    main: Block,
    blocks: Vec<Block>,
    edges: Vec<Edge>,
    cost: u32,
}

/// Copies where that is cheap, from the outside in. The function at most doubles.
pub(super) fn copy_cheap_ones(func: &mut Function, cx: &mut PassContext) {
    let dominators = cx.cached::<Dominators>(func);
    let mut allowance = cost::function_size(func) + 64;
    for _ in 0..MAX_ROUNDS {
        let before = allowance;
        copy_outermost(func, cx, &mut allowance);
        if allowance == before || cx.cycles(func).are_all_reducible() {
            break;
        }
    }
    if let Some(dominators) = dominators {
        cx.keep(func, dominators.updated(func));
    }
}

/// Takes the irreducible cycles that lie inside no other such cycle.
fn copy_outermost(func: &mut Function, cx: &mut PassContext, allowance: &mut u32) {
    let (cycles, frequencies) = (cx.cycles(func), cx.frequencies(func));
    let mut pending: Vec<Cycle> =
        cycles.inner_to_outer().filter(|&cycle| cycles.parent(cycle).is_none()).collect();
    while let Some(cycle) = pending.pop() {
        if cycles.is_reducible(cycle) {
            pending.extend(cycles.children(cycle));
            continue;
        }
        let is_hot = !cx.options.optimize_size
            && cycles.blocks(cycle).iter().any(|&block| frequencies.is_hot(func, block));
        let per_entry = cx.threshold(COPY_COST).saturating_mul(if is_hot { HOT_SCALE } else { 1 });
        let plans = plans(func, &cycles, cycle, per_entry, *allowance);
        if let Some(plan) = best(func, &cycles, cycle, &frequencies, plans)
            && cx.permit(Event::Untangled, func.loc(func.terminator(plan.blocks[0])))
        {
            *allowance -= plan.cost;
            let copies = func.clone_blocks(&plan.blocks);
            plan.edges.iter().for_each(|&edge| func.redirect_to_copy(edge, &copies));
            repair_ssa(func, &plan.blocks, &[&copies]);
        }
    }
}

/// A plan for each entry that could become the main one at a bearable cost.
fn plans(
    func: &Function,
    cycles: &Cycles,
    cycle: Cycle,
    per_entry: u32,
    allowance: u32,
) -> Vec<Plan> {
    let entering: Vec<Edge> = cycles.entry_edges(func, cycle).collect();
    let entries: IndexSet<Block> = entering.iter().map(|&edge| func.target(edge)).collect();
    if entries.len() > MAX_ENTRIES {
        return Vec::new();
    }
    let limit = allowance.min(per_entry.saturating_mul(entries.len() as u32 - 1));
    let plan_for = |&main: &Block| {
        let mut blocks: IndexSet<Block> = entries.iter().copied().filter(|&e| e != main).collect();
        let (mut cost, mut next) = (0, 0);
        while let Some(&block) = blocks.get_index(next) {
            cost += cost::block_size(func, block).max(1);
            if cost > limit {
                return None;
            }
            blocks.extend(func.succs(block).filter(|&s| s != main && cycles.contains(cycle, s)));
            next += 1;
        }
        let edges = entering.iter().copied().filter(|&edge| func.target(edge) != main).collect();
        Some(Plan { main, blocks: blocks.into_iter().collect(), edges, cost })
    };
    entries.iter().filter_map(plan_for).collect()
}

/// Of the plans that cost about the least, the one whose entry the cycle comes back to least often.
/// That entry follows the loop's exit test, and lies outside its inner loops.
fn best(
    func: &Function,
    cycles: &Cycles,
    cycle: Cycle,
    frequencies: &Frequencies,
    plans: Vec<Plan>,
) -> Option<Plan> {
    let least = plans.iter().map(|plan| plan.cost).min()?;
    let returns = |plan: &Plan| -> f64 {
        let inner = func.preds(plan.main).iter().filter(|edge| cycles.contains(cycle, edge.from));
        inner.map(|&edge| frequencies.edge(edge)).sum()
    };
    let cheap = plans.into_iter().filter(|plan| plan.cost <= least + least / 2);
    cheap.min_by(|a, b| returns(a).total_cmp(&returns(b)))
}
