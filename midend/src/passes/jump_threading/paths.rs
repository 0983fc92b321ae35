//! Searches backwards from a branch for short paths on which the prover can decide it.
//!
//! The prover is asked only where it has a chance: the search tracks which values the test still
//! depends on, and gives up on a path once the test reads something that the path itself loads.

use cranelift_entity::EntitySet;
use jib_ir::{BinOp, Block, CastOp, Const, Edge, Function, Op, Type, Value, Values};
use smallvec::SmallVec;

use super::Stage;
use super::plan::{Entry, Outcome, Plan, branch_cost, never_runs, passing_cost};
use super::test_chain::TestChain;
use crate::analysis::{Place, Prover, has_range, range_of};
use crate::pattern::Pattern;
use crate::transform::tested_value;
use crate::{PassContext, Threshold};

/// What the copies for one path may cost; twice that for a switch, and again if it is hot.
pub(super) const COPY_COST: Threshold = Threshold { name: "jump-threading-cost", default: 6 };
/// How many blocks a path may copy.
pub(super) const PATH_BLOCKS: Threshold = Threshold { name: "jump-threading-blocks", default: 10 };
/// How many edges are visited for one branch, besides those into its own block.
const MAX_VISITS: usize = 48;
/// How deep a condition is taken apart, where an operation on two variables counts double, and how
/// many uses of its inputs are looked at.
const MAX_DEPTH: u32 = 12;
const MAX_USES: usize = 12;

/// The surroundings of one round's searches.
pub(super) struct PathSearch<'a> {
    pub(super) func: &'a Function,
    pub(super) cx: &'a PassContext<'a>,
    pub(super) headers: &'a EntitySet<Block>,
    pub(super) stage: Stage,
}

/// A path from the start of a block to the branch.
struct Path {
    node: usize,
    edges: SmallVec<Edge, 4>,
    cost: u32,
    /// The name that the root of the test has at the start of the block.
    root: Value,
    /// The values at the start of the block that could decide the test.
    inputs: Values,
}

/// The edge that a block must take, judged at a place at its end. A `freeze` that only the branch
/// reads may as well choose what its operand is known to be.
pub(super) fn edge_taken(
    func: &Function,
    prover: &mut Prover,
    at: Place,
    block: Block,
) -> Option<Edge> {
    if let Op::Branch(frozen) = *func.op(func.terminator(block))
        && let Some(&Op::Freeze(condition)) = func.as_op(frozen)
        && func.has_one_use(frozen)
        && func.def_block(frozen) == Some(block)
    {
        return Some(Edge::new(block, u32::from(!prover.condition(at, condition)?)));
    }
    prover.successor(at, block)
}

impl PathSearch<'_> {
    /// The paths that decide a block's branch, or else those that simplify it. Without a prover,
    /// only constants decide.
    pub(super) fn plan(&self, mut prover: Option<&mut Prover>, branch: Block) -> Option<Plan> {
        let func = self.func;
        let inputs = self.inputs_before(branch, &[tested_value(func, branch)?]);
        if inputs.is_empty() {
            return None;
        }
        let limit = self.cost_limit(branch);
        let cost = branch_cost(func, branch, limit)?;
        let (mut plan, mut chain) = (Plan::new(branch), TestChain::new(func, branch)?);
        let root = chain.root();
        let first = Path { node: 0, edges: SmallVec::new(), cost, root, inputs };
        let mut pending: SmallVec<Path, 4> = SmallVec::from([first]);
        let mut visits = MAX_VISITS + func.preds(branch).len();
        while let Some(path) = pending.pop() {
            let edges = func.preds(plan.nodes[path.node].block);
            let Some(rest) = visits.checked_sub(edges.len()) else { continue };
            visits = rest;
            for &edge in edges {
                if path.cost > 0 && never_runs(func, self.cx, edge) {
                    continue;
                }
                let inputs: Values =
                    path.inputs.iter().map(|&v| func.value_on_edge(v, edge)).collect();
                // The only edge into a block teaches nothing that was not asked after it.
                let taken = (edges.len() > 1).then(|| {
                    self.decide(prover.as_deref_mut(), &mut chain, &path, edge, &inputs, branch)
                });
                match taken.flatten() {
                    Some(taken) if self.may_thread(taken) => {
                        plan.entries.push(Entry {
                            edge,
                            node: path.node,
                            outcome: Outcome::Takes(taken),
                        });
                    }
                    Some(_) => {}
                    None => pending.extend(self.extend(&mut plan, &path, edge, &inputs, limit)),
                }
            }
        }
        if plan.entries.is_empty() {
            self.add_retests(&mut plan, &chain, cost);
        }
        (!plan.entries.is_empty()).then_some(plan)
    }

    fn cost_limit(&self, branch: Block) -> u32 {
        let func = self.func;
        let is_switch = matches!(func.op(func.terminator(branch)), Op::Switch(..));
        let is_hot = func.entry_count.is_some() && self.cx.frequencies(func).is_hot(func, branch);
        let base = self.cx.threshold(COPY_COST);
        let base = if self.cx.options.optimize_size { base / 2 } else { base };
        base.saturating_mul((1 + u32::from(is_switch)) * (1 + u32::from(is_hot)))
    }

    /// The edge that the branch takes after `edge` and `path`.
    fn decide(
        &self,
        prover: Option<&mut Prover>,
        chain: &mut TestChain,
        path: &Path,
        edge: Edge,
        inputs: &[Value],
        branch: Block,
    ) -> Option<Edge> {
        let func = self.func;
        if let Some(taken) = chain.edge_for(func, func.value_on_edge(path.root, edge)) {
            return Some(taken);
        }
        let prover = prover?;
        // A branch on poison may go either way, which is worth having if nothing is copied for it.
        let is_poison =
            func.as_const(func.value_on_edge(chain.root(), edge)) == Some(Const::Poison);
        if path.node == 0 && path.cost == 0 && is_poison && !chain.is_frozen(func) {
            return Some(Edge::new(branch, 0));
        }
        if !inputs.iter().zip(&path.inputs).any(|(&input, &old)| self.is_promising(input, old)) {
            return None;
        }
        let edges: SmallVec<Edge, 5> =
            std::iter::once(edge).chain(path.edges.iter().copied()).collect();
        edge_taken(func, prover, Place::Path(&edges), branch)
    }

    /// Whether an edge may know more about an input than the block after it does, where the input
    /// has the name `merged`.
    fn is_promising(&self, input: Value, merged: Value) -> bool {
        let func = self.func;
        let is_phi_input = input != merged;
        if func.as_const(input).is_some() {
            return is_phi_input;
        }
        // Unless it is renamed, one of its tests is the branch's own.
        let needed = if is_phi_input { 1 } else { 2 };
        let tests = func.users(input).take(MAX_USES).filter(|&user| match func.op(user) {
            Op::Icmp(..) | Op::Branch(_) | Op::Switch(..) | Op::Check(..) | Op::Assume(_) => true,
            Op::Binary(..) | Op::Cast(..) | Op::Select(_) | Op::Freeze(_) => {
                let is_test =
                    |next| matches!(func.op(next), Op::Icmp(..) | Op::Branch(_) | Op::Switch(..));
                func.users(user.value()).take(2).any(is_test)
            }
            _ => false,
        });
        func.use_count(input) > MAX_USES
            || tests.count() >= needed
            || func.ty(input) == Type::I1
            || is_phi_input
                && has_range(func.ty(input))
                && (!range_of(func, input).is_full() || func.as_op(input).is_some_and(Op::is_pure))
    }

    /// Whether a path may jump along this edge without spoiling a loop.
    fn may_thread(&self, taken: Edge) -> bool {
        let target = self.func.target(taken);
        if self.headers.contains(taken.from) {
            // Only a path that leaves the loop at once cannot become a second way into it.
            let cycles = self.cx.cycles(self.func);
            return cycles
                .innermost(taken.from)
                .is_some_and(|cycle| !cycles.contains(cycle, target));
        }
        self.stage == Stage::Last || !self.headers.contains(target)
    }

    /// The path with the source of `edge` put in front, if that may be copied and could help.
    fn extend(
        &self,
        plan: &mut Plan,
        path: &Path,
        edge: Edge,
        inputs: &[Value],
        limit: u32,
    ) -> Option<Path> {
        let func = self.func;
        let is_at_header =
            self.headers.contains(edge.from) || self.headers.contains(func.target(edge));
        let is_too_long = path.edges.len() + 1 >= self.cx.threshold(PATH_BLOCKS) as usize;
        if is_at_header || is_too_long || edge.from == func.entry() {
            return None;
        }
        let inputs = self.inputs_before(edge.from, inputs);
        if inputs.is_empty() {
            return None;
        }
        let cost = path.cost + passing_cost(func, edge.from, limit - path.cost)?;
        let edges = std::iter::once(edge).chain(path.edges.iter().copied()).collect();
        let root = func.value_on_edge(path.root, edge);
        Some(Path { node: plan.add_node(edge, path.node), edges, cost, root, inputs })
    }

    /// What values at the end of a block are computed from: its phis, and values from before it.
    fn inputs_before(&self, block: Block, values: &[Value]) -> Values {
        let mut inputs = Values::new();
        for &value in values {
            self.add_inputs(block, value, MAX_DEPTH, &mut inputs);
        }
        inputs
    }

    /// Adds the inputs of one value, and says whether they could decide it.
    fn add_inputs(&self, block: Block, value: Value, depth: u32, inputs: &mut Values) -> bool {
        let func = self.func;
        let op =
            func.as_op(value).filter(|op| func.def_block(value) == Some(block) && !op.is_phi());
        let Some(op) = op else {
            if func.as_const(value).is_none() && !inputs.contains(&value) {
                inputs.push(value);
            }
            return true;
        };
        if depth == 0
            || !op.is_pure()
            || matches!(op, Op::Fcmp(..)) && func.as_const(op.operands()[1]).is_none()
        {
            return false;
        }
        let before = inputs.len();
        let variables = op.operands().iter().filter(|&&operand| func.as_const(operand).is_none());
        let depth = depth.saturating_sub(variables.take(2).count().max(1) as u32);
        let known =
            op.operands().iter().filter(|&&v| self.add_inputs(block, v, depth, inputs)).count();
        let one_is_enough = matches!(op, Op::Select(_) | Op::Binary(BinOp::And | BinOp::Or, _));
        let could_decide = known == op.operands().len() || one_is_enough && inputs.len() > before;
        if !could_decide {
            inputs.truncate(before);
        }
        could_decide
    }

    /// Adds the predecessors in which a copy of the branch would test their own comparison, or
    /// one side of an `xor` whose other side they know.
    fn add_retests(&self, plan: &mut Plan, chain: &TestChain, cost: u32) {
        let (func, branch) = (self.func, plan.branch());
        let Op::Branch(condition) = *func.op(func.terminator(branch)) else { return };
        let is_near_header = func.succs(branch).any(|succ| self.headers.contains(succ));
        if func.preds(branch).len() < 2
            || self.headers.contains(branch)
            || is_near_header && self.stage != Stage::Last
        {
            return;
        }
        let sides = func
            .as_binary(condition, BinOp::Xor)
            .filter(|_| func.def_block(condition) == Some(branch));
        for &edge in func.preds(branch) {
            let on_edge =
                |value| Some(func.value_on_edge(value, edge)).filter(|&input| input != value);
            let is_comparison = |value: Value| {
                let value = func.as_cast(value, CastOp::ZExt).unwrap_or(value);
                matches!(func.as_op(value), Some(Op::Icmp(..) | Op::Fcmp(..)))
                    && func.def_block(value) == Some(edge.from)
            };
            let compares = func.edges(edge.from).len() == 1
                && on_edge(chain.root()).is_some_and(is_comparison);
            let knows_a_side =
                sides.into_iter().flatten().filter_map(on_edge).any(|v| func.as_int(v).is_some());
            if (compares || knows_a_side) && (cost == 0 || !never_runs(func, self.cx, edge)) {
                plan.entries.push(Entry { edge, node: 0, outcome: Outcome::RetestsAfter(edge) });
            }
        }
    }
}
