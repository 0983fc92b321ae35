//! Keeps branch weights right when paths leave a branch.

use std::iter::successors;

use jib_ir::{Block, Edge, Function, Op};
use rustc_hash::FxHashSet;

use super::plan::{Entry, Outcome, Plan};
use crate::analysis::{Cycles, has_usable_weights};
use crate::transform::{EdgeFlows, set_shares};

/// Enough sweeps for the shares of the small loops that a path may contain.
const SWEEPS: usize = 16;
/// How many single predecessors are climbed to find the branch behind a path.
const MAX_CLIMB: usize = 8;

/// Makes the paths that surely leave a loop no more frequent than that exit. The exit's count is
/// exact, whereas a path may start at a branch whose odds are a mean over other places, as those of
/// an inlined or rotated loop are. Believing those would cut the loop short, and make it look cold.
pub(super) fn respect_exits(
    func: &mut Function,
    plan: &Plan,
    cycles: &Cycles,
    flows: &mut EdgeFlows,
) {
    let Some(cycle) = cycles.innermost(plan.branch()) else { return };
    let leaves = |&edge: &Edge| !cycles.contains(cycle, func.target(edge));
    let exits: FxHashSet<Edge> = func.edges(plan.branch()).filter(leaves).collect();
    if exits.is_empty() {
        return;
    }
    let is_leaving = |entry: &&Entry| {
        matches!(entry.outcome, Outcome::Takes(edge) if exits.contains(&edge))
            && cycles.contains(cycle, entry.edge.from)
    };
    let (entries, arrivals) =
        (plan.entries.iter().filter(is_leaving), chances_of_arriving(func, plan, flows));
    let claimed: f64 =
        entries.clone().map(|entry| flows.of(entry.edge) * arrivals[entry.node]).sum();
    let own_exits = func.edges(plan.branch()).filter(|edge| exits.contains(edge));
    let available: f64 = own_exits.map(|exit| flows.of(exit)).sum();
    if claimed <= 2.0 * available {
        return;
    }
    for entry in entries {
        let way = way_from_cause(func, entry.edge);
        let Some(&cause) = way.last().filter(|it| cycles.innermost(it.from) == Some(cycle)) else {
            continue;
        };
        let total: f64 = func.edges(cause.from).map(|edge| flows.of(edge)).sum();
        let (old, others) = (flows.of(cause), total - flows.of(cause));
        if others > 0.0 {
            // Half of the exit's flow stays with the original, which must not look dead either.
            let new = old * available / claimed / 2.0;
            for edge in func.edges(cause.from) {
                flows.set(edge, flows.of(edge) * (total - new) / others);
            }
            way.iter().for_each(|&edge| flows.set(edge, new));
            let shares: Vec<f64> = func.edges(cause.from).map(|edge| flows.of(edge)).collect();
            set_shares(func, cause.from, &shares);
        }
    }
}

/// The edges back from `edge` to that of the branch which alone leads to it; none if there is none.
fn way_from_cause(func: &Function, edge: Edge) -> Vec<Edge> {
    let climb = || successors(Some(edge), |edge| func.single_pred(edge.from)).take(MAX_CLIMB);
    let cause = climb().position(|edge| func.edges(edge.from).len() > 1);
    climb().take(cause.map_or(0, |index| index + 1)).collect()
}

/// Takes the flow of a plan's paths off the originals, and reweighs the branch by what is left.
/// Call it before the plan is carried out. The other blocks keep their odds, as do their copies.
pub(super) fn move_counts(func: &mut Function, plan: &Plan, flows: &mut EdgeFlows) {
    let branch = plan.branch();
    let arrivals = chances_of_arriving(func, plan, flows);
    let mut through = vec![0.0; plan.nodes.len()];
    let mut losses: Vec<(Edge, f64)> = Vec::new();
    for entry in &plan.entries {
        let flow = flows.of(entry.edge);
        through[entry.node] += flow;
        match entry.outcome {
            Outcome::Takes(edge) => losses.push((edge, flow * arrivals[entry.node])),
            Outcome::RetestsAfter(_) => {
                losses
                    .extend(func.edges(branch).map(|edge| (edge, flow * share(func, flows, edge))));
            }
        }
    }
    // The search finds a node after the one that it leads to.
    for (index, node) in plan.nodes.iter().enumerate().skip(1).rev() {
        for edge in func.edges(node.block).filter(|_| through[index] > 0.0).collect::<Vec<Edge>>() {
            let flow = through[index] * share(func, flows, edge);
            losses.push((edge, flow));
            if let Some(&(_, next)) = node.links.iter().find(|link| link.0 == edge) {
                through[next] += flow;
            }
        }
    }
    losses.into_iter().for_each(|(edge, flow)| flows.subtract(edge, flow));
    // Guessed odds need not add up, so they never become weights.
    if has_usable_weights(func, branch) && matches!(plan.entries[0].outcome, Outcome::Takes(_)) {
        let calls = func.entry_count.unwrap_or(1) as f64;
        let counts: Vec<f64> = func.edges(branch).map(|edge| flows.of(edge) * calls).collect();
        set_shares(func, branch, &counts);
    }
}

/// For each node, the chance that control goes on along the links until it meets the branch.
fn chances_of_arriving(func: &Function, plan: &Plan, flows: &EdgeFlows) -> Vec<f64> {
    let mut chances = vec![1.0; plan.nodes.len()];
    let is_tree = plan.nodes.iter().all(|node| node.links.len() <= 1);
    for _ in 0..if is_tree { 1 } else { SWEEPS } {
        for (index, node) in plan.nodes.iter().enumerate().skip(1) {
            let onward = |&(edge, next): &(Edge, usize)| share(func, flows, edge) * chances[next];
            chances[index] = node.links.iter().map(onward).sum();
        }
    }
    chances
}

/// An edge's part in the flow out of its block.
fn share(func: &Function, flows: &EdgeFlows, edge: Edge) -> f64 {
    let total: f64 = func.edges(edge.from).map(|edge| flows.of(edge)).sum();
    if total > 0.0 { flows.of(edge) / total } else { 0.0 }
}

/// Without a profile, weights are hints. A path that forces the unlikely outcome of a hinted
/// branch is unlikely too, so the hint is copied to the unweighted branch that starts the path.
pub(super) fn pass_hint_back(func: &mut Function, plan: &Plan) {
    let branch: Block = plan.branch();
    if !has_usable_weights(func, branch) {
        return;
    }
    let total: u64 = func.edges(branch).filter_map(|edge| func.weight(edge)).map(u64::from).sum();
    for entry in plan.entries.iter().filter(|entry| entry.node == 0) {
        let Outcome::Takes(taken) = entry.outcome else { continue };
        let weight = u64::from(func.weight(taken).unwrap_or(0));
        let Some(cause) = way_from_cause(func, entry.edge).pop() else { continue };
        let is_two_way = |block| matches!(func.op(func.terminator(block)), Op::Branch(_));
        if 2 * weight < total
            && is_two_way(branch)
            && is_two_way(cause.from)
            && !func.has_weights(cause.from)
        {
            let mut weights = [total - weight; 2];
            weights[cause.index as usize] = weight;
            func.set_weights(cause.from, &weights);
        }
    }
}
