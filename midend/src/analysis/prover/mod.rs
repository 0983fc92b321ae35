//! Decides comparisons and checks from all that is known at a place.
//!
//! ```text
//! facts ──> names ──> ranges ──┬─> decided?
//!   └─────> relations ─────────┴─> prospects ──> rows ──> witness ──> elimination ──> cases ──> invariants
//! ```
//!
//! Facts, names and ranges are worked out for the whole function, in linear time. All else is done
//! for one question at a time and only if the step before has failed, under a budget of steps that
//! grows with the function. An answer holds unless an operand of the question is poison.
//!
//! Of memory and of other functions it knows what their [contracts](jib_ir::Contract) say. It knows
//! nothing of bits beyond masks and shifts, nor of products of more than three variables.

mod budget;
mod candidates;
mod cases;
mod conditions;
mod elimination;
mod explain;
mod fetch;
mod goal;
mod invariants;
mod knowledge;
mod linear;
mod place;
mod products;
mod prospects;
mod query;
mod relations;
mod reproducer;
mod shrinking;
mod situation;
mod steps;
mod system;
mod terms;
mod trust;
mod witness;

use jib_ir::{Block, CheckTest, Function, Inst, Int, IntPred, Value};

use super::{Range, has_range};
use crate::PassContext;
use budget::Budget;
pub use budget::{Effort, STEPS_PER_INSTRUCTION};
use goal::{Goal, Outcomes, Sum};
use invariants::Invariants;
use knowledge::{Knowledge, RANGE_DEPTH};
pub use place::Place;
use query::{Scratch, Trace};

/// Answers questions about a function that does not change meanwhile.
pub struct Prover<'f> {
    known: Knowledge<'f>,
    invariants: Invariants,
    trace: Trace,
    scratch: Scratch,
    effort: Effort,
    budget: Budget,
    /// Whether guessed invariants are being checked.
    is_guessing: bool,
}

impl<'f> Prover<'f> {
    /// Collects the facts of a function and works out its ranges.
    pub fn new(func: &'f Function, cx: &PassContext<'f>, effort: Effort) -> Self {
        let (known, budget) = (Knowledge::new(func, cx), Budget::new(func, cx));
        let (invariants, trace, scratch) = Default::default();
        Self { known, invariants, trace, scratch, effort, budget, is_guessing: false }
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
        self.range_within(at, value, RANGE_DEPTH)
    }

    fn range_within(&self, at: Place, value: Value, depth: u32) -> Range {
        let own = self.known.range(&self.situation(at), value, depth);
        let earlier = self.before_cycle(at).and_then(|(situation, edges)| {
            Some(self.known.range(&situation, self.translate(value, edges)?, depth))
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
        let Some(goal) = goal else { return false };
        let effort = self.replace_effort(Effort::Glance);
        let impossible = self.rule_out_by_cases(&situation, &goal, Outcomes::FAILS);
        self.effort = effort;
        !impossible.is_empty()
    }

    /// Whether a sum is certain to be at most zero, in exact integers. Each term is a factor, a value
    /// and whether that is read as signed.
    pub fn proves_sum(&mut self, at: Place, terms: &[(i128, Value, bool)], constant: i128) -> bool {
        let sum = Sum { terms: terms.into(), rounds: None, constant, pace: None };
        self.answer(at, &Goal::NotPositive(Box::new(sum)), Outcomes::FAILS).is_some()
    }

    /// The truth of a goal, if one of the `wanted` outcomes is impossible.
    fn answer(&mut self, at: Place, goal: &Goal, wanted: Outcomes) -> Option<bool> {
        if let Place::Before(inst) = at
            && !self.known.ranges.is_reached(self.known.func.block_of(inst))
        {
            return Some(true);
        }
        self.rule_out(&self.situation(at), goal, wanted).remaining_truth().or_else(|| {
            let (situation, edges) = self.before_cycle(at)?;
            let goal = goal.translated(|value| self.translate(value, edges))?;
            self.rule_out(&situation, &goal, wanted).remaining_truth()
        })
    }
}
