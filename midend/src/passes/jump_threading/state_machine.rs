//! Finds a switch in a loop whose next operand is a constant on the paths that lead back to it.
//!
//! ```text
//! for (;;) switch (state) {           a: ...; goto b;
//!     case A: ...; state = B;   =>    b: ...; goto a;
//! ```
//!
//! The search follows the state backwards through phis. A node is a block with the name that the
//! state has at its start, so paths share their common parts, and each block between a constant
//! and the switch is copied once for each state, however many paths there are.

use std::collections::VecDeque;

use indexmap::IndexMap;
use jib_ir::{Block, Dominators, Edge, Function, Op, Value};
use rustc_hash::FxHashMap;

use super::plan::{Entry, Outcome, Plan, branch_cost, never_runs, passing_cost};
use super::selects;
use super::test_chain::TestChain;
use crate::analysis::{Cycle, Cycles};
use crate::transform::are_edges_alike;
use crate::{PassContext, Threshold};

/// What the copies between a constant and the switch may cost.
pub(super) const COPY_COST: Threshold = Threshold { name: "state-machine-cost", default: 50 };
/// How many blocks may lie between a constant and the switch.
pub(super) const PATH_BLOCKS: Threshold = Threshold { name: "state-machine-blocks", default: 20 };
/// How many edges are visited, besides a few for each case.
const MAX_VISITS: usize = 2500;
/// How many states get copies.
const MAX_STATES: usize = 200;
/// How many times the loop's size the copies may be, in halves.
const MAX_HALF_RATIO: usize = 15;
/// How many dominators are climbed to find the case that a block belongs to.
const MAX_CLIMB: usize = 32;
/// How deep selects of states may be nested.
const MAX_SELECT_DEPTH: usize = 4;

/// The plan for a block whose test is the dispatch of a state machine.
pub(super) fn plan(func: &Function, cx: &PassContext, branch: Block) -> Option<Plan> {
    let Found { mut plan, loop_blocks, .. } = search(func, cx, branch)?;
    plan.entries.retain(|entry| !never_runs(func, cx, entry.edge));
    let loop_size: usize = loop_blocks.iter().map(|&block| func.insts(block).count()).sum();
    let room = (loop_size * MAX_HALF_RATIO / 2).min(2 * func.inst_count());
    keep_hottest_states(func, cx, &mut plan, room);
    (!plan.entries.is_empty()).then_some(plan)
}

/// Turns the selects that choose between states into branches, so that each path has a constant.
pub(super) fn unfold_selects(func: &mut Function, cx: &mut PassContext, branches: &[Block]) {
    for _ in 0..MAX_SELECT_DEPTH {
        let is_switch =
            |&&block: &&Block| matches!(func.op(func.terminator(block)), Op::Switch(..));
        let machines =
            branches.iter().filter(is_switch).filter_map(|&block| search(func, cx, block));
        let choices: Vec<(Value, Edge)> = machines.flat_map(|found| found.choices).collect();
        if choices.is_empty() {
            break;
        }
        for (phi, edge) in choices {
            selects::unfold(func, cx, phi, edge, true);
        }
    }
}

struct Found {
    plan: Plan,
    /// The phis that read a select of states, with the edges on which they do.
    choices: Vec<(Value, Edge)>,
    loop_blocks: Vec<Block>,
}

/// A node that waits for its incoming edges to be visited.
struct Pending {
    node: usize,
    state: Value,
    cost: u32,
    length: u32,
}

fn search(func: &Function, cx: &PassContext, branch: Block) -> Option<Found> {
    let mut chain = TestChain::new(func, branch)?;
    let Op::Phi(inputs) = func.as_op(chain.root())? else { return None };
    let could_be_state = |&input: &Value| {
        func.as_int(input).is_some()
            || matches!(func.as_op(input), Some(Op::Phi(_) | Op::Select(_)))
    };
    let is_switch = matches!(func.op(func.terminator(branch)), Op::Switch(..));
    if !if is_switch {
        inputs.iter().any(could_be_state)
    } else {
        inputs.iter().all(could_be_state)
    } {
        return None;
    }
    let (cycles, dominators) = (cx.cycles(func), cx.dominators(func));
    let cycle =
        cycles.innermost(func.def_block(chain.root())?).filter(|&c| cycles.contains(c, branch))?;
    let (limit, max_length) = (cx.threshold(COPY_COST), cx.threshold(PATH_BLOCKS));
    let cost = branch_cost(func, branch, limit)?;

    let (mut plan, mut choices) = (Plan::new(branch), Vec::new());
    let mut nodes: FxHashMap<(Block, Value), usize> = FxHashMap::default();
    let mut pending = VecDeque::from([Pending { node: 0, state: chain.root(), cost, length: 1 }]);
    let mut visits = MAX_VISITS + 4 * func.edges(branch).len();
    let mut is_complete = true;
    while let Some(Pending { node, state: merged, cost, length }) = pending.pop_front() {
        let edges = func.preds(plan.nodes[node].block);
        visits = visits.checked_sub(edges.len())?;
        for &edge in edges {
            let state = func.value_on_edge(merged, edge);
            let unchanged = || {
                (state == chain.root() && !chain.is_frozen(func))
                    .then(|| case_around(func, &dominators, branch, edge))?
            };
            if let Some(taken) = unchanged().or_else(|| chain.edge_for(func, state)) {
                plan.entries.push(Entry { edge, node, outcome: Outcome::Takes(taken) });
            } else if state != merged && selects::is_choice_of_constants(func, state) {
                choices.push((merged, edge));
                is_complete = false;
            } else if let Some(&known) = nodes.get(&(edge.from, state)) {
                plan.nodes[known].links.push((edge, node));
            } else if length < max_length
                && edge.from != branch
                && cycles.contains(cycle, edge.from)
                && func.as_op(state).is_some_and(Op::is_phi)
                && let Some(step) = passing_cost(func, edge.from, limit - cost)
            {
                let node = plan.add_node(edge, node);
                nodes.insert((edge.from, state), node);
                pending.push_back(Pending { node, state, cost: cost + step, length: length + 1 });
            } else {
                is_complete = false;
            }
        }
    }
    // A two-way test is too cheap to copy a loop for, unless it goes altogether.
    let is_worthwhile =
        (is_switch || is_complete) && carries_state(&cycles, cycle, &plan, &choices);
    is_worthwhile.then(|| Found { plan, choices, loop_blocks: cycles.blocks(cycle).to_vec() })
}

/// Whether some constant comes from inside the loop, and not only from before it, and the search
/// has crossed the header.
fn carries_state(cycles: &Cycles, cycle: Cycle, plan: &Plan, choices: &[(Value, Edge)]) -> bool {
    let mut starts = plan.entries.iter().map(|entry| entry.edge).chain(choices.iter().map(|c| c.1));
    plan.nodes.iter().any(|node| node.block == cycles.header(cycle))
        && starts.any(|edge| cycles.contains(cycle, edge.from))
}

/// The edge of the dispatch that control has last taken when it is on `edge`. If the state has not
/// changed since, the dispatch will do the same again.
fn case_around(
    func: &Function,
    dominators: &Dominators,
    dispatch: Block,
    edge: Edge,
) -> Option<Edge> {
    if edge.from == dispatch {
        return Some(edge);
    }
    let mut ancestors = dominators.ancestors(edge.from).take(MAX_CLIMB);
    let case = ancestors.find(|&block| dominators.parent(block) == Some(dispatch))?;
    let first = *func.preds(case).iter().find(|edge| edge.from == dispatch)?;
    let is_same_way = |&other: &Edge| match other.from == dispatch {
        true => are_edges_alike(func, first, other),
        false => dominators.dominates(case, other.from),
    };
    func.preds(case).iter().all(is_same_way).then_some(first)
}

/// Drops the coldest states until the copies of the rest fit into `room` instructions.
fn keep_hottest_states(func: &Function, cx: &PassContext, plan: &mut Plan, mut room: usize) {
    let mut states: IndexMap<Outcome, Vec<Entry>> = IndexMap::new();
    plan.entries.iter().for_each(|&entry| states.entry(entry.outcome).or_default().push(entry));
    if states.len() <= MAX_STATES && plan.growth(func) <= room {
        return;
    }
    let frequencies = cx.frequencies(func);
    let heat = |entries: &Vec<Entry>| entries.iter().map(|e| frequencies.edge(e.edge)).sum::<f64>();
    let mut ranked: Vec<(f64, Vec<Entry>)> = states.into_values().map(|e| (heat(&e), e)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let total: f64 = ranked.iter().map(|state| state.0).sum();
    let (mut kept, mut kept_heat) = (Vec::new(), 0.0);
    for (heat, entries) in ranked.into_iter().take(MAX_STATES) {
        plan.entries = entries;
        let Some(rest) = room.checked_sub(plan.growth(func)) else { break };
        (room, kept_heat) = (rest, kept_heat + heat);
        kept.append(&mut plan.entries);
    }
    // A tangle that still dispatches most of the time is worse than the plain loop.
    plan.entries = if 2.0 * kept_heat >= total { kept } else { Vec::new() };
}
