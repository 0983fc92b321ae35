//! Tries a goal with ever more effort: by ranges, by elimination, and for each input of a phi or a
//! select under that input's facts.

use jib_ir::{IntPred, Op, Type, Value};
use smallvec::SmallVec;

use super::goal::{Goal, Outcomes};
use super::knowledge::Situation;
use super::query::{Allowance, Query};
use super::{Effort, Prover};
use crate::analysis::facts::Claim;

/// The most inputs of a phi that is split.
const MAX_CASES: usize = 8;
/// The most queries for one goal.
const MAX_QUERIES: u32 = 48;
/// How many levels of an operand's definition get fresh ranges.
pub(super) const RANGE_DEPTH: u32 = 2;
/// For a query while the function's budget lasts: room for a chain of a hundred facts.
const AMPLE: Allowance = Allowance { nodes: 120, steps: 3000 };
/// For the check of a guessed invariant. Most are wrong, and the right ones take few steps.
const FOR_A_GUESS: Allowance = Allowance { steps: 500, ..AMPLE };
/// For a cheap query, which a thorough one mostly follows.
const MODEST: Allowance = Allowance { nodes: 32, steps: 300 };
/// For a glance, and for any query once the budget is spent.
const SCANT: Allowance = Allowance { nodes: 12, steps: 60 };

impl Prover<'_> {
    /// Some of the `wanted` outcomes that are impossible, with the invariants that are at hand.
    pub(super) fn rule_out_by_cases(
        &mut self,
        situation: &Situation,
        goal: &Goal,
        wanted: Outcomes,
    ) -> Outcomes {
        let splits = match self.effort {
            Effort::Glance => 0,
            Effort::Cheap => 2,
            Effort::Thorough => 4,
        };
        self.rule_out_within(situation, goal, wanted, splits, &mut { MAX_QUERIES })
    }

    /// Like [`rule_out_by_cases`](Self::rule_out_by_cases), with so many nested splits.
    pub(super) fn rule_out_within(
        &mut self,
        situation: &Situation,
        goal: &Goal,
        wanted: Outcomes,
        splits: u32,
        queries_left: &mut u32,
    ) -> Outcomes {
        // Ranges cannot tell whether a case in which they see the goal fail arises at all.
        let is_doubted = self.effort == Effort::Thorough && wanted.contains(Outcomes::FAILS);
        match self.rule_out_by_ranges(situation, goal) {
            Some(Outcomes::HOLDS) if is_doubted && !situation.is_plain() => {}
            Some(impossible) => return impossible & wanted,
            None => {}
        }
        let Some(left) = queries_left.checked_sub(1) else { return Outcomes::empty() };
        // A case that cannot arise has to say so, or it would settle which outcome the others need.
        let is_case = std::mem::replace(queries_left, left) < MAX_QUERIES;
        let may_split = splits > 0 && self.has_credit();
        let allowance = match self.effort {
            Effort::Thorough if self.has_credit() && self.is_guessing => FOR_A_GUESS,
            Effort::Thorough if self.has_credit() => AMPLE,
            Effort::Cheap if self.has_credit() => MODEST,
            Effort::Glance if !self.has_credit() => return Outcomes::empty(),
            _ => SCANT,
        };
        let Self { known, invariants, trace, scratch, .. } = self;
        let mut query = Query::new(known, invariants, situation, allowance, trace, scratch);
        query.add_assumptions();
        let mut impossible = Outcomes::empty();
        for outcome in
            [Outcomes::FAILS, Outcomes::HOLDS].into_iter().filter(|&o| wanted.contains(o))
        {
            if (is_case || impossible.is_empty()) && query.rules_out(goal, outcome) {
                impossible |= outcome;
            }
        }
        if !impossible.is_empty() || !may_split {
            return impossible;
        }
        let opaque: SmallVec<Value, 8> = query.opaque_values().collect();
        drop(query);
        let Some(cases) = opaque.into_iter().find_map(|value| self.cases_of(situation, value))
        else {
            return impossible;
        };
        let mut impossible = wanted;
        for case in cases {
            impossible = self.rule_out_within(&case, goal, impossible, splits - 1, queries_left);
            if impossible.is_empty() {
                break;
            }
        }
        impossible
    }

    /// The impossible outcomes, if ranges settle the matter or nothing else could.
    fn rule_out_by_ranges(&self, situation: &Situation, goal: &Goal) -> Option<Outcomes> {
        let (Goal::Compare(_, [a, b]) | Goal::Fits(_, [a, b])) = *goal else { return None };
        let [left, right] = [a, b].map(|value| self.known.range(situation, value, RANGE_DEPTH));
        if left.is_empty() || right.is_empty() {
            return Some(Outcomes::all());
        }
        let truth = match *goal {
            Goal::Compare(pred, _) if pred.is_equality() => {
                let is_excluded =
                    self.is_excluded(situation, a, b) || self.is_excluded(situation, b, a);
                let is_null_test =
                    self.known.func.ty(b) == Type::PTR && right.as_constant().is_some();
                match left.compare(pred, right).or(is_excluded.then_some(pred == IntPred::Ne)) {
                    None if is_null_test && !self.is_related(situation, a) => {
                        return Some(Outcomes::empty());
                    }
                    truth => truth,
                }
            }
            Goal::Compare(pred, _) => left.compare(pred, right),
            Goal::Fits(op, _) => left.overflows(op, right).map(|overflows| !overflows),
            Goal::NotPositive(_) => None,
        };
        truth.map(Outcomes::ruled_out_by)
    }

    /// Whether some fact relates a value to another.
    pub(super) fn is_related(&self, situation: &Situation, value: Value) -> bool {
        let is_related_at = |&position| self.known.relations.of(value, position).next().is_some();
        situation.positions.iter().any(is_related_at)
            || situation.input_of(self.known.func, value).is_some()
    }

    /// Whether a nearby fact says in so many words that two values differ.
    fn is_excluded(&self, situation: &Situation, value: Value, other: Value) -> bool {
        let (known, func) = (&self.known, self.known.func);
        let case = func.as_int(other).map(|case| case.signed() as i64);
        let facts = situation
            .positions
            .iter()
            .flat_map(|&position| known.relations.of(value, position).take(32));
        facts.map(|index| &known.facts().all()[index as usize].claim).any(|claim| match claim {
            Claim::Compare(IntPred::Ne, a, b) => [*a, *b] == [value, other],
            Claim::Among(subject, cases) | Claim::Outside(subject, cases) if *subject == value => {
                case.is_some_and(|case| {
                    cases.binary_search(&case).is_ok() == matches!(claim, Claim::Outside(..))
                })
            }
            _ => false,
        })
    }

    /// The situations that arise from each input of a select, or of a phi that closes no cycle.
    fn cases_of(&self, situation: &Situation, value: Value) -> Option<Vec<Situation>> {
        let (known, func) = (&self.known, self.known.func);
        match *func.as_op(value)? {
            Op::Select([condition, ..]) if known.range(situation, condition, 1).is_full() => Some(
                [true, false].map(|truth| situation.clone().given(func, condition, truth)).into(),
            ),
            Op::Phi(ref inputs) if inputs.len() <= MAX_CASES && !known.is_loop_phi(value) => {
                let edges = known.ways_in(func.def_block(value)?, true);
                let is_open = situation.input_of(func, value).is_none();
                is_open.then(|| edges.map(|edge| situation.clone().through(known, edge)).collect())
            }
            _ => None,
        }
    }
}
