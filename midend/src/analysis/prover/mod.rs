//! Decides comparisons and checks from all that is known at a place.
//!
//! ```text
//! facts ──> names ──> ranges ──┬─> decided?
//!   └─────> relations ─────────┴─> linear rows ──> witness ──> elimination ──> cases ──> loop invariants
//! ```
//!
//! Facts, names and ranges are worked out for the whole function, in linear time. All else is done
//! for one question at a time and only if the step before has failed, under a budget of steps that
//! grows with the function. An answer holds unless an operand of the question is poison.
//!
//! Of memory and of other functions it knows what their [contracts](jib_ir::Contract) say. It knows
//! nothing of bits beyond masks and shifts, nor of products of more than three variables.

mod candidates;
mod cases;
mod elimination;
mod explain;
mod goal;
mod invariants;
mod knowledge;
mod linear;
mod products;
mod query;
mod relations;
mod reproducer;
mod shrinking;
mod steps;
mod system;
mod terms;
mod witness;

use jib_ir::{Block, CheckTest, Edge, Function, Inst, Int, IntPred, Op, Value};

use super::facts::{Junction, Position, negated_condition};
use super::{Range, has_range};
use crate::transform::are_edges_alike;
use crate::{PassContext, Threshold};
use goal::{Goal, Outcomes, Sum};
use invariants::Invariants;
use knowledge::{Knowledge, Situation};
use query::{Scratch, Trace};

/// The steps that each instruction adds to a function's budget. Once that is spent, questions get
/// only small queries.
pub const STEPS_PER_INSTRUCTION: Threshold =
    Threshold { name: "prover-steps-per-instruction", default: 30 };
/// The steps that even the smallest function may take.
const MIN_STEPS: i64 = 30_000;
/// More instructions than an interpreter's main loop has add nothing to the budget.
const MAX_PAID_SIZE: usize = 30_000;
/// Enough to find the invariants of a few plain loops.
const SPARE_GUESSING_STEPS: i64 = 2_000;
/// How deep a tree of `and`, `or` and `not` is followed.
const MAX_CONDITION_DEPTH: u32 = 4;
/// A range with more values is not held against the cases of a switch one by one.
const MAX_LISTED_VALUES: i128 = 64;

/// How hard the prover tries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// It looks only at the nearest facts, for passes that ask very many questions.
    Glance,
    /// Of loops it knows only ranges, and what the steps of counters say.
    Cheap,
    /// It also guesses and checks loop invariants, and splits more cases.
    Thorough,
}

/// Where a question is asked.
#[derive(Clone, Copy, Debug)]
pub enum Place<'a> {
    /// Just before an instruction that is no phi.
    Before(Inst),
    /// Just before a block's terminator.
    End(Block),
    /// On an edge, where the phis of its target read their inputs.
    Edge(Edge),
    /// Just before the terminator of the block that these consecutive edges have led to.
    Path(&'a [Edge]),
}

/// Answers questions about a function that does not change meanwhile.
pub struct Prover<'f> {
    known: Knowledge<'f>,
    invariants: Invariants,
    trace: Trace,
    scratch: Scratch,
    effort: Effort,
    budget: i64,
    /// The steps that the search for loop invariants may still take, within the budget.
    guessing_budget: i64,
    is_guessing: bool,
}

impl<'f> Prover<'f> {
    /// Collects the facts of a function and works out its ranges.
    pub fn new(func: &'f Function, cx: &PassContext<'f>, effort: Effort) -> Self {
        let paid_size = func.inst_count().min(MAX_PAID_SIZE) as i64;
        let budget = MIN_STEPS + i64::from(cx.threshold(STEPS_PER_INSTRUCTION)) * paid_size;
        let (invariants, trace, scratch) = Default::default();
        let (known, guessing_budget) = (Knowledge::new(func, cx), budget);
        Self {
            known,
            invariants,
            trace,
            scratch,
            effort,
            budget,
            guessing_budget,
            is_guessing: false,
        }
    }

    /// Leaves few steps for new loop invariants, as the questions to come matter less.
    pub fn guess_sparingly(&mut self) {
        self.guessing_budget = SPARE_GUESSING_STEPS + self.known.func.inst_count() as i64;
    }

    /// The blocks that the entry reaches, each after its dominators.
    pub fn blocks(&self) -> &[Block] {
        self.known.facts().blocks()
    }

    /// Whether the graph has a path to a block. No question may be asked about any other.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.known.facts().dominators().is_reachable(block)
    }

    /// The range of an integer or a pointer. It is empty where the program cannot be.
    pub fn range(&self, at: Place, value: Value) -> Range {
        let own = self.known.range(&self.situation(at), value, cases::RANGE_DEPTH);
        let earlier = self.before_cycle(at).and_then(|(situation, edges)| {
            Some(self.known.range(&situation, self.translate(value, edges)?, cases::RANGE_DEPTH))
        });
        earlier.map_or(own, |earlier| own.intersect(earlier))
    }

    /// Like [`range`](Self::range), but quicker: without a second look at the value's definition.
    #[inline]
    pub fn named_range(&self, at: Place, value: Value) -> Range {
        self.known.range_at(value, self.position(at))
    }

    /// The [`named_range`](Self::named_range) of an instruction's operand, or of its result.
    #[inline]
    pub fn operand_range(&self, user: Inst, value: Value) -> Range {
        self.named_range(Place::Before(user), value)
    }

    /// Whether no instruction of this function can have made a value poison.
    pub fn is_trusted(&self, at: Place, value: Value) -> bool {
        self.known.is_trusted_at(value, self.position(at))
    }

    /// The outcome of a comparison of integers or pointers, if it is certain.
    pub fn decide(&mut self, at: Place, pred: IntPred, a: Value, b: Value) -> Option<bool> {
        let goal = has_range(self.known.func.ty(a)).then_some(Goal::Compare(pred, [a, b]))?;
        self.answer(at, &goal, Outcomes::all())
    }

    /// Whether a check would pass, if that is certain.
    pub fn passes(&mut self, at: Place, test: CheckTest, a: Value, b: Value) -> Option<bool> {
        match test {
            CheckTest::Holds(pred) => self.decide(at, pred, a, b),
            CheckTest::Fits(op) => self.answer(at, &Goal::Fits(op, [a, b]), Outcomes::all()),
            CheckTest::QuotientFits => {
                self.range(at, a).passes(test, self.range(at, b)).or_else(|| {
                    let min = Int::signed_min(self.known.func.ty(a).bits()).signed();
                    let fits = self.proves_sum(at, &[(-1, b, true)], 0)
                        || self.proves_sum(at, &[(-1, a, true)], min + 1);
                    fits.then_some(true)
                })
            }
        }
    }

    /// Whether a check is certain to pass. This is quicker than asking [`passes`](Self::passes).
    pub fn proves(&mut self, at: Place, test: CheckTest, a: Value, b: Value) -> bool {
        let answer = match Goal::of_check(test, a, b) {
            Some(goal) => self.answer(at, &goal, Outcomes::FAILS),
            None => self.passes(at, test, a, b),
        };
        answer == Some(true)
    }

    /// Like [`proves`](Self::proves), for what is merely nice to know: it tries ranges, and one query
    /// if facts relate the operands to anything.
    pub fn readily_proves(&mut self, before: Inst, test: CheckTest, a: Value, b: Value) -> bool {
        if let Some(passes) =
            self.operand_range(before, a).passes(test, self.operand_range(before, b))
        {
            return passes;
        }
        let situation = self.situation(Place::Before(before));
        let is_promising =
            |value| self.known.func.as_int(value).is_some() || self.is_related(&situation, value);
        let goal = Goal::of_check(test, a, b).filter(|_| is_promising(a) && is_promising(b));
        goal.is_some_and(|goal| {
            !self.rule_out_within(&situation, &goal, Outcomes::FAILS, 0, &mut 1).is_empty()
        })
    }

    /// Whether a sum is certain to be at most zero, in exact integers. Each term is a factor, a value
    /// and whether that is read as signed.
    pub fn proves_sum(&mut self, at: Place, terms: &[(i128, Value, bool)], constant: i128) -> bool {
        let sum = Sum { terms: terms.into(), rounds: None, constant, pace: None };
        self.answer(at, &Goal::NotPositive(Box::new(sum)), Outcomes::FAILS).is_some()
    }

    /// The truth of a condition, if it is certain.
    pub fn condition(&mut self, at: Place, condition: Value) -> Option<bool> {
        self.condition_within(at, condition, MAX_CONDITION_DEPTH)
    }

    /// The truth of a comparison, if it is certain once another condition is known to have a truth.
    pub fn comparison_given(
        &mut self,
        at: Place,
        comparison: Value,
        given: Value,
        truth: bool,
    ) -> Option<bool> {
        let func = self.known.func;
        let goal = Goal::of_comparison(func, comparison)?;
        let situation = self.situation(at).given(func, given, truth);
        self.rule_out(&situation, &goal, Outcomes::all()).remaining_truth()
    }

    /// The edge that a block's branch or switch must take, at a place at the block's end.
    pub fn successor(&mut self, at: Place, block: Block) -> Option<Edge> {
        let func = self.known.func;
        match func.op(func.terminator(block)) {
            &Op::Branch(condition) => {
                Some(Edge::new(block, u32::from(!self.condition(at, condition)?)))
            }
            Op::Switch(value, cases) => self.switch_edge(at, block, *value, cases),
            _ => None,
        }
    }

    /// An edge that stands for all those that a switch may take.
    fn switch_edge(&self, at: Place, block: Block, value: Value, cases: &[Int]) -> Option<Edge> {
        let (func, info, range) = (self.known.func, &self.known.info, self.range(at, value));
        let situation = self.situation(at);
        let value = situation.input_of(func, value).unwrap_or(value);
        let is_possible = |&number: &Int| {
            let excludes =
                |&position: &Position| info.excludes(func, info.name_at(value, position), number);
            range.contains(number) && !situation.positions.iter().any(excludes)
        };
        let size: i128 = range.intervals().map(|(low, high)| high - low + 1).sum();
        if size > MAX_LISTED_VALUES {
            return (!cases.iter().any(is_possible)).then_some(Edge::new(block, 0));
        }
        let numbers = range
            .intervals()
            .flat_map(|(low, high)| low..=high)
            .map(|number| Int::new(range.width(), number));
        let mut edges = numbers.filter(is_possible).map(|number| func.edge_taken(block, number));
        let first = edges.next().unwrap_or(Edge::new(block, 0));
        edges.all(|edge| are_edges_alike(func, first, edge)).then_some(first)
    }

    fn condition_within(&mut self, at: Place, condition: Value, depth: u32) -> Option<bool> {
        let func = self.known.func;
        if let Some(truth) = self.range(at, condition).as_constant() {
            return Some(!truth.is_zero());
        }
        let depth = depth.checked_sub(1)?;
        if let Some(inner) = negated_condition(func, condition) {
            return self.condition_within(at, inner, depth).map(|truth| !truth);
        }
        if let Some(Junction { is_and, operands: [a, b] }) = Junction::of(func, condition) {
            let first = self.condition_within(at, a, depth);
            if first == Some(!is_and) {
                return first;
            }
            return self
                .condition_within(at, b, depth)
                .filter(|&second| second != is_and || first.is_some());
        }
        match *func.as_op(condition)? {
            Op::Icmp(pred, [a, b]) => self.decide(at, pred, a, b),
            Op::Extract(pair, 1) => {
                let &Op::Overflowing(op, [a, b]) = func.as_op(pair)? else { return None };
                self.passes(at, CheckTest::Fits(op), a, b).map(|fits| !fits)
            }
            // Along forward edges alone, the input means at the end what it meant on its edge.
            Op::Phi(_) if self.before_cycle(at).is_none() => {
                let input = self.situation(at).input_of(func, condition)?;
                self.condition_within(at, input, depth)
            }
            _ => None,
        }
    }

    fn answer(&mut self, at: Place, goal: &Goal, wanted: Outcomes) -> Option<bool> {
        if matches!(at, Place::Before(inst) if !self.known.ranges.is_reached(self.known.func.block_of(inst)))
        {
            return Some(true);
        }
        self.rule_out(&self.situation(at), goal, wanted).remaining_truth().or_else(|| {
            let (situation, edges) = self.before_cycle(at)?;
            let goal = goal.translated(|value| self.translate(value, edges))?;
            self.rule_out(&situation, &goal, wanted).remaining_truth()
        })
    }

    /// Some of the `wanted` outcomes that are impossible.
    fn rule_out(&mut self, situation: &Situation, goal: &Goal, wanted: Outcomes) -> Outcomes {
        loop {
            self.trace.unexplored.clear();
            self.trace.invariants.clear();
            let impossible = self.rule_out_by_cases(situation, goal, wanted);
            if !impossible.is_empty()
                || self.trace.unexplored.is_empty()
                || !self.explore_on_budget()
            {
                return impossible;
            }
        }
    }

    fn explore_on_budget(&mut self) -> bool {
        let (budget, start) = (self.budget, self.trace.cost);
        (self.budget, self.is_guessing) = (budget.min(start + self.guessing_budget), true);
        let has_found = self.explore_loops();
        (self.budget, self.is_guessing) = (budget, false);
        self.guessing_budget -= self.trace.cost - start;
        has_found
    }

    fn has_credit(&self) -> bool {
        self.trace.cost < self.budget
    }

    #[inline]
    fn position(&self, at: Place) -> Position {
        let (func, facts) = (self.known.func, self.known.facts());
        match at {
            Place::Before(inst) => facts.before(inst),
            Place::End(block) => facts.end_of(block),
            Place::Edge(edge) => facts.on_edge(func, edge),
            Place::Path(edges) => {
                facts.end_of(func.target(*edges.last().expect("a path has an edge")))
            }
        }
    }

    /// The situation at a place. Of a path, only what follows its last backward edge counts.
    fn situation(&self, at: Place) -> Situation {
        let situation = Situation::at(self.position(at));
        if let Place::Path(edges) = at {
            self.after_forward_edges(situation, edges)
        } else {
            situation
        }
    }

    fn after_forward_edges(&self, situation: Situation, edges: &[Edge]) -> Situation {
        let forward = edges
            .iter()
            .rev()
            .take_while(|&&edge| self.known.facts().is_forward(self.known.func, edge));
        forward.fold(situation, |situation, &edge| situation.through(&self.known, edge))
    }

    /// The situation on a path's last backward edge, and the edges from that one on.
    fn before_cycle<'p>(&self, at: Place<'p>) -> Option<(Situation, &'p [Edge])> {
        let Place::Path(edges) = at else { return None };
        let cut = edges
            .iter()
            .rposition(|&edge| !self.known.facts().is_forward(self.known.func, edge))?;
        let on_edge = self.situation(Place::Edge(edges[cut]));
        Some((self.after_forward_edges(on_edge, &edges[..cut]), &edges[cut..]))
    }

    /// The value before these edges that a value is after them, if only phis lie in between.
    fn translate(&self, value: Value, edges: &[Edge]) -> Option<Value> {
        let func = self.known.func;
        edges.iter().rev().try_fold(value, |value, &edge| {
            let is_computed = func.as_op(value).is_some_and(|op| !op.is_phi());
            let is_new = is_computed && func.def_block(value) == Some(func.target(edge));
            (!is_new).then(|| func.value_on_edge(value, edge))
        })
    }
}
