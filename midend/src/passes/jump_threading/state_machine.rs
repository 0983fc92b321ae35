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
use std::rc::Rc;

use indexmap::IndexMap;
use jib_ir::{Block, Dominators, Edge, Function, Op, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::plan::{Entry, Outcome, Plan, branch_cost, never_runs, passing_cost};
use super::selects::{self, Choice};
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
/// How many phis are looked through before the search starts. Past them it has to find out itself.
const MAX_PHIS_AHEAD: usize = 16;
/// How deep selects of states may be nested.
const MAX_SELECT_DEPTH: usize = 4;

/// The plans for those blocks whose tests are the dispatches of state machines, in their order. The
/// selects that choose between states first become branches, so that each path has a constant.
pub(super) fn plans(func: &mut Function, cx: &mut PassContext, branches: &[Block]) -> Vec<Plan> {
    let mut depth = 0;
    loop {
        let mut machines: Vec<Search> =
            branches.iter().filter_map(|&branch| Search::run(func, cx, branch)).collect();
        let choices: Vec<Choice> = machines.iter_mut().flat_map(Search::take_choices).collect();
        if choices.is_empty() || depth == MAX_SELECT_DEPTH {
            return machines.into_iter().filter_map(Search::into_plan).collect();
        }
        drop(machines);
        choices.iter().for_each(|choice| selects::unfold(func, cx, choice));
        depth += 1;
    }
}

/// Follows the state of one dispatch backwards.
struct Search<'a> {
    func: &'a Function,
    cx: &'a PassContext<'a>,
    chain: TestChain,
    cycles: Rc<Cycles>,
    /// The loop that carries the state.
    cycle: Cycle,
    plan: Plan,
    choices: Vec<Choice>,
    /// The node for each block and name of the state.
    nodes: FxHashMap<(Block, Value), usize>,
    pending: VecDeque<Pending>,
    /// Whether every way round the loop has a known state.
    is_complete: bool,
}

/// A node that waits for its incoming edges to be visited.
#[derive(Clone, Copy)]
struct Pending {
    node: usize,
    state: Value,
    cost: u32,
    length: u32,
}

impl<'a> Search<'a> {
    /// The finished search, if a block's test is the dispatch of a state machine.
    fn run(func: &'a Function, cx: &'a PassContext<'a>, branch: Block) -> Option<Self> {
        let chain = TestChain::new(func, branch)?;
        let state = chain.root();
        let Op::Phi(inputs) = func.as_op(state)? else { return None };
        let could_be_state = |&&input: &&Value| {
            func.as_int(input).is_some()
                || matches!(func.as_op(input), Some(Op::Phi(_) | Op::Select(_)))
        };
        // A two-way test is too cheap to copy a loop for, unless it leaves the loop altogether.
        let is_switch = matches!(func.op(func.terminator(branch)), Op::Switch(..));
        let needed = if is_switch { 1 } else { (inputs.len() - 1).max(1) };
        if inputs.iter().filter(could_be_state).count() < needed {
            return None;
        }
        let cycles = cx.cycles(func);
        let cycle =
            cycles.innermost(func.def_block(state)?).filter(|&c| cycles.contains(c, branch))?;
        if !is_switch && !is_set_to_constants(func, &cycles, cycle, state) {
            return None;
        }
        let cost = branch_cost(func, branch, cx.threshold(COPY_COST))?;
        let pending = VecDeque::from([Pending { node: 0, state, cost, length: 1 }]);
        let (plan, choices, nodes) = (Plan::new(branch), Vec::new(), FxHashMap::default());
        let mut search = Self {
            func,
            cx,
            chain,
            cycles,
            cycle,
            plan,
            choices,
            nodes,
            pending,
            is_complete: true,
        };
        let mut visits = MAX_VISITS + 4 * func.edges(branch).len();
        while let Some(next) = search.pending.pop_front() {
            let edges = func.preds(search.plan.nodes[next.node].block);
            visits = visits.checked_sub(edges.len())?;
            for &edge in edges {
                search.visit(edge, next);
                if !is_switch && !search.is_complete {
                    return None;
                }
            }
        }
        search.carries_state().then_some(search)
    }

    /// Follows the state back along an edge into a node.
    fn visit(&mut self, edge: Edge, after: Pending) {
        let (func, cx, node) = (self.func, self.cx, after.node);
        let state = func.value_on_edge(after.state, edge);
        if let Some(taken) = self.outcome(edge, state) {
            self.plan.entries.push(Entry { edge, node, outcome: Outcome::Takes(taken) });
        } else if state != after.state && selects::is_choice_of_constants(func, state) {
            self.choices.push(Choice { phi: after.state, edge, needs_freeze: true, odds: None });
            self.is_complete = false;
        } else if let Some(&known) = self.nodes.get(&(edge.from, state)) {
            self.plan.nodes[known].links.push((edge, node));
        } else if after.length < cx.threshold(PATH_BLOCKS)
            && edge.from != self.plan.branch()
            && self.cycles.contains(self.cycle, edge.from)
            && func.as_op(state).is_some_and(Op::is_phi)
            && let Some(step) = passing_cost(func, edge.from, cx.threshold(COPY_COST) - after.cost)
        {
            let node = self.plan.add_node(edge, node);
            self.nodes.insert((edge.from, state), node);
            self.pending.push_back(Pending {
                node,
                state,
                cost: after.cost + step,
                length: after.length + 1,
            });
        } else {
            self.is_complete &= !self.cycles.contains(self.cycle, edge.from);
        }
    }

    /// Where the dispatch goes next, if control is on `edge` and the state is `state`.
    fn outcome(&mut self, edge: Edge, state: Value) -> Option<Edge> {
        if state == self.chain.root() && !self.chain.is_frozen(self.func) {
            return case_around(
                self.func,
                &self.cx.dominators(self.func),
                self.plan.branch(),
                edge,
            );
        }
        self.chain.edge_for(self.func, state)
    }

    /// Whether the search has crossed the header, and some state is set inside the loop.
    fn carries_state(&self) -> bool {
        let cycles = &self.cycles;
        let entries = self.plan.entries.iter().map(|entry| entry.edge);
        let mut starts = entries.chain(self.choices.iter().map(|choice| choice.edge));
        self.plan.nodes.iter().any(|node| node.block == cycles.header(self.cycle))
            && starts.any(|edge| cycles.contains(self.cycle, edge.from))
    }

    /// The selects that are worth unfolding, with their odds.
    fn take_choices(&mut self) -> Vec<Choice> {
        self.choices.retain(|choice| !never_runs(self.func, self.cx, choice.edge));
        let outcome = |entry: &Entry| match entry.outcome {
            Outcome::Takes(taken) => Some((entry.edge, taken)),
            Outcome::RetestsAfter(_) => None,
        };
        let known: Vec<(Edge, Edge)> = self.plan.entries.iter().filter_map(outcome).collect();
        selects::estimate_odds(self.func, self.cx, &mut self.chain, &known, &mut self.choices);
        std::mem::take(&mut self.choices)
    }

    /// The plan for the states that run and that there is room for.
    fn into_plan(self) -> Option<Plan> {
        let Self { func, cx, cycles, cycle, mut plan, .. } = self;
        plan.entries.retain(|entry| !never_runs(func, cx, entry.edge));
        let loop_size: usize =
            cycles.blocks(cycle).iter().map(|&block| func.insts(block).count()).sum();
        let room = (loop_size * MAX_HALF_RATIO / 2).min(2 * func.inst_count());
        keep_hottest_states(func, cx, &mut plan, room);
        (!plan.entries.is_empty()).then_some(plan)
    }
}

/// Whether all that a loop gives a phi, by way of other phis, is constant.
fn is_set_to_constants(func: &Function, cycles: &Cycles, cycle: Cycle, state: Value) -> bool {
    let mut phis: SmallVec<Value, MAX_PHIS_AHEAD> = SmallVec::from([state]);
    for next in 0..MAX_PHIS_AHEAD {
        let Some(&phi) = phis.get(next) else { break };
        let (Some(Op::Phi(inputs)), Some(block)) = (func.as_op(phi), func.def_block(phi)) else {
            return false;
        };
        for (edge, &input) in func.preds(block).iter().zip(inputs) {
            let is_open = cycles.contains(cycle, edge.from) && func.as_const(input).is_none();
            if is_open && phis.len() < MAX_PHIS_AHEAD && !phis.contains(&input) {
                phis.push(input);
            }
        }
    }
    true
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
