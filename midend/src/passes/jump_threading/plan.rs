//! What threading one branch would copy and redirect, and what that costs.

use indexmap::IndexSet;
use jib_ir::{Block, Edge, Function, Inst, Op, Value};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::analysis::cost;
use crate::{Explanation, PassContext};

/// A block with more phis than this is not copied: repairing SSA form would take too long.
const MAX_PHIS: usize = 76;
/// How many of a plan's edges its remark lists.
const MAX_EXPLAINED: usize = 4;

/// The paths on which one branch is decided.
pub(super) struct Plan {
    /// The blocks on those paths. The first holds the branch.
    pub(super) nodes: Vec<Node>,
    /// The edges at which the paths start.
    pub(super) entries: Vec<Entry>,
}

/// A block on the way to the branch. It gets a copy for each outcome that passes through it.
pub(super) struct Node {
    pub(super) block: Block,
    /// The edges that lead on towards the branch, each with the node that it enters.
    pub(super) links: SmallVec<(Edge, usize), 1>,
}

/// An edge after which the branch has a known outcome, as long as control follows the links.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) edge: Edge,
    pub(super) node: usize,
    pub(super) outcome: Outcome,
}

/// What the copy of the branch does.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Outcome {
    /// It jumps along this edge of the original.
    Takes(Edge),
    /// It still branches, but on the simpler condition that this one edge supplies.
    RetestsAfter(Edge),
}

impl Plan {
    /// A plan with no path yet.
    pub(super) fn new(branch: Block) -> Self {
        Self { nodes: vec![Node { block: branch, links: SmallVec::new() }], entries: Vec::new() }
    }

    /// The block that holds the branch.
    pub(super) fn branch(&self) -> Block {
        self.nodes[0].block
    }

    /// Adds a node for the source of an edge into another node.
    pub(super) fn add_node(&mut self, edge: Edge, next: usize) -> usize {
        self.nodes.push(Node { block: edge.from, links: SmallVec::from([(edge, next)]) });
        self.nodes.len() - 1
    }

    /// The copies that the entries need, as nodes and outcomes.
    pub(super) fn copies(&self) -> IndexSet<(usize, Outcome), FxBuildHasher> {
        let mut copies: IndexSet<(usize, Outcome), FxBuildHasher> =
            self.entries.iter().map(|entry| (entry.node, entry.outcome)).collect();
        let mut next = 0;
        while let Some(&(node, outcome)) = copies.get_index(next) {
            copies.extend(self.nodes[node].links.iter().map(|&(_, node)| (node, outcome)));
            next += 1;
        }
        copies
    }

    /// The block behind each of the [`copies`](Self::copies).
    pub(super) fn blocks(&self) -> impl Iterator<Item = Block> {
        self.copies().into_iter().map(|(node, _)| self.nodes[node].block)
    }

    /// Drops the paths that another plan has redirected.
    pub(super) fn drop_stale_entries(&mut self, func: &Function) {
        let enters = |edge: Edge, node: usize| func.target(edge) == self.nodes[node].block;
        let links = |(node, _): (usize, Outcome)| &self.nodes[node].links;
        let is_whole =
            self.copies().into_iter().flat_map(links).all(|&(edge, to)| enters(edge, to));
        let entries =
            self.entries.iter().filter(|entry| is_whole && enters(entry.edge, entry.node));
        self.entries = entries.copied().collect();
    }

    /// The number of instructions in the copies, phis apart.
    pub(super) fn growth(&self, func: &Function) -> usize {
        self.blocks().map(|block| func.body(block).count() + 1).sum()
    }

    /// Tells a user which paths skip the branch.
    pub(super) fn explain(&self, func: &Function) -> Explanation {
        let paths = match self.entries.len() {
            1 => "one path knows".to_string(),
            count => format!("{count} paths know"),
        };
        let fact = |entry: &Entry| {
            (func.loc(func.terminator(entry.edge.from)), "the path through here".into())
        };
        let reason = match self.entries[0].outcome {
            Outcome::Takes(_) => format!("{paths} the outcome of this test"),
            Outcome::RetestsAfter(_) => format!("{paths} a simpler form of this test"),
        };
        Explanation { reason, facts: self.entries.iter().take(MAX_EXPLAINED).map(fact).collect() }
    }
}

/// Drops the coldest plans until the rest fit into the allowance, and charges those to it.
pub(super) fn fit_allowance(
    func: &Function,
    cx: &PassContext,
    plans: &mut Vec<Plan>,
    allowance: &mut usize,
) {
    let growths: Vec<usize> = plans.iter().map(|plan| plan.growth(func)).collect();
    let mut ranking: Vec<usize> = (0..plans.len()).collect();
    if growths.iter().sum::<usize>() > *allowance {
        let frequencies = cx.frequencies(func);
        let heat = |plan: &Plan| plan.entries.iter().map(|e| frequencies.edge(e.edge)).sum::<f64>();
        let gains: Vec<f64> =
            plans.iter().zip(&growths).map(|(p, &g)| heat(p) / g as f64).collect();
        ranking.sort_by(|&a, &b| gains[b].total_cmp(&gains[a]));
    }
    for index in ranking {
        match allowance.checked_sub(growths[index]) {
            Some(rest) => *allowance = rest,
            None => plans[index].entries.clear(),
        }
    }
    plans.retain(|plan| !plan.entries.is_empty());
}

/// Whether a profile shows that an edge is never taken.
pub(super) fn never_runs(func: &Function, cx: &PassContext, edge: Edge) -> bool {
    func.entry_count.is_some_and(|calls| calls == 0 || cx.frequencies(func).edge(edge) == 0.0)
}

/// The cost of copying a block on the way to the branch, unless it is above `limit`.
pub(super) fn passing_cost(func: &Function, block: Block, limit: u32) -> Option<u32> {
    let terminator = cost::size(func, func.terminator(block));
    Some(terminator + body_cost(func, block, limit.checked_sub(terminator)?, SmallVec::new())?)
}

/// The cost of copying the branch's own block, unless it is above `limit`. What only serves the
/// branch dies with it, and is free.
pub(super) fn branch_cost(func: &Function, block: Block, limit: u32) -> Option<u32> {
    body_cost(func, block, limit, func.operands(func.terminator(block)).into())
}

/// `dying` has an entry for each use that will not be copied.
fn body_cost(
    func: &Function,
    block: Block,
    limit: u32,
    mut dying: SmallVec<Value, 8>,
) -> Option<u32> {
    /// Bounds the work on a long block of free instructions.
    const MAX_FREE: usize = 24;
    let mut total = 0;
    let mut body = func.insts_reversed(block).skip(1).take_while(|&inst| !func.op(inst).is_phi());
    for inst in body.by_ref().take(limit as usize + MAX_FREE) {
        let dying_uses = dying.iter().filter(|&&value| value == inst.value()).count();
        if dying_uses == func.use_count(inst.value()) && !func.op(inst).has_effect() {
            dying.extend(func.operands(inst));
        } else {
            total += copy_cost(func, inst);
        }
        if total > limit {
            return None;
        }
    }
    (body.next().is_none() && func.phis(block).nth(MAX_PHIS).is_none()).then_some(total)
}

fn copy_cost(func: &Function, inst: Inst) -> u32 {
    match func.op(inst) {
        Op::Call(_) => 4,
        Op::Intrinsic(..) => 2,
        _ => cost::size(func, inst).min(1),
    }
}
