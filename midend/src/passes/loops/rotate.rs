//! Moves a loop's test from its top to its bottom, so that each round takes one branch.
//!
//! ```text
//! while (i < n) body;      =>      if (i < n) do body; while (i < n);
//! ```
//!
//! The header is copied for the first round, so the same instructions run in the same order. The
//! body then surely runs once the loop is entered, which lets its loads and checks be hoisted.

use jib_ir::{Block, Edge, Function, Op};

use crate::analysis::{Cycle, Cycles, Frequencies, cost, has_usable_weights};
use crate::transform::{
    decided_edge, ensure_preheader, remove_trivial_phis, repair_ssa, set_odds, set_shares,
    simplify_block,
};
use crate::{Event, Pass, PassContext, Threshold};

pub(crate) const PASS: Pass = Pass::function("loop-rotate", run).with_thresholds(&[HEADER_SIZE]);

const HEADER_SIZE: Threshold = Threshold { name: "loop-rotate-header-size", default: 24 };
/// How much likelier a loop without weights is to be entered than to be skipped.
const ENTRY_ODDS: f64 = 7.0;
/// The least part of its flow that a back edge keeps, as its odds may be a mean over other places.
const MIN_KEPT: f64 = 1.0 / 64.0;

fn run(func: &mut Function, cx: &mut PassContext) {
    let cycles = cx.cycles(func);
    if cycles.is_empty() {
        return;
    }
    let frequencies = cx.frequencies(func);
    let limit = cx.threshold(HEADER_SIZE);
    let is_worthwhile = |header: Block| {
        cost::block_size(func, header)
            <= if frequencies.is_cold(func, header) { limit / 4 } else { limit }
    };
    let plans: Vec<(Cycle, Edge)> = (cycles.inner_to_outer().rev())
        .filter_map(|cycle| Some((cycle, edge_into_body(func, &cycles, cycle)?)))
        .filter(|(_, into_body)| is_worthwhile(into_body.from))
        .collect();
    // All preheaders come first, while the forest still says rightly what enters each loop.
    let preheaders: Vec<Block> =
        plans.iter().map(|&(cycle, _)| ensure_preheader(func, &cycles, cycle)).collect();
    for ((_, into_body), preheader) in plans.into_iter().zip(preheaders) {
        if cx.permit(Event::Other("loops rotated"), func.loc(func.terminator(into_body.from))) {
            let guard = rotate(func, preheader, into_body);
            reweigh(func, &frequencies, guard, into_body);
        }
    }
}

/// The edge on which a loop that is tested at its top, and not at its bottom, goes on.
fn edge_into_body(func: &Function, cycles: &Cycles, cycle: Cycle) -> Option<Edge> {
    let header = cycles.header(cycle);
    let leaves = |block: Block| func.succs(block).any(|succ| !cycles.contains(cycle, succ));
    let is_tested_last =
        |edge: Edge| leaves(edge.from) && cycles.innermost(edge.from) == Some(cycle);
    if !cycles.is_reducible(cycle)
        || !matches!(func.op(func.terminator(header)), Op::Branch(_))
        || !leaves(header)
        || cycles.back_edges(func, cycle).all(is_tested_last)
    {
        return None;
    }
    func.edges(header)
        .find(|&edge| cycles.contains(cycle, func.target(edge)) && func.target(edge) != header)
}

/// Gives the copy of the header, which guards the loop.
fn rotate(func: &mut Function, preheader: Block, into_body: Edge) -> Block {
    let header = into_body.from;
    if func.preds(func.target(into_body)).len() > 1 {
        func.split_edge(into_body);
    }
    let copy = func.clone_blocks(&[header]);
    func.redirect_to_copy(Edge::new(preheader, 0), &copy);
    repair_ssa(func, &[header], &[&copy]);
    let guard = copy.block(header);
    remove_trivial_phis(func, header);
    remove_trivial_phis(func, guard);
    simplify_block(func, guard);
    guard
}

/// Both tests start with the header's odds, which add up only while the guard may skip the loop.
/// If it never does, the other test goes on once less for each entry.
fn reweigh(func: &mut Function, frequencies: &Frequencies, guard: Block, into_body: Edge) {
    let header = into_body.from;
    if !has_usable_weights(func, header) {
        set_odds(func, Edge::new(guard, into_body.index), ENTRY_ODDS);
    } else if func.entry_count.is_some()
        && decided_edge(func, guard) == Some(Edge::new(guard, into_body.index))
    {
        let goes_on = frequencies.probability(into_body);
        let mut shares = [1.0 - goes_on; 2];
        shares[into_body.index as usize] =
            (goes_on - 1.0 / frequencies.trip_count(header)).max(goes_on * MIN_KEPT);
        set_shares(func, header, &shares);
    }
}
