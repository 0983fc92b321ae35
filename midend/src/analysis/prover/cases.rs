//! Tries a goal with ever more effort: by ranges, by elimination, and for each input of a phi or a
//! select under that input's facts.

use jib_ir::{IntPred, Op, Type, Value};
use smallvec::SmallVec;

use super::goal::{Goal, Outcomes};
use super::knowledge::{Knowledge, RANGE_DEPTH};
use super::query::Query;
use super::situation::Situation;
use super::{Effort, Prover};
use crate::analysis::facts::Claim;

/// The most inputs of a phi that is split.
const MAX_CASES: usize = 8;
/// A query that has failed after more steps is not repeated for each case.
const MAX_SPLIT_STEPS: i64 = 400;
/// The most queries for one goal.
const MAX_QUERIES: u32 = 48;

impl Prover<'_> {
    /// Some of the `wanted` outcomes that are impossible, with the invariants that are at hand.
    pub(super) fn rule_out_by_cases(
        &mut self,
        situation: &Situation,
        goal: &Goal,
        wanted: Outcomes,
    ) -> Outcomes {
        let splits = self.effort.splits();
        self.rule_out_within(situation, goal, wanted, splits, &mut { MAX_QUERIES })
    }

    /// Like [`rule_out_by_cases`](Self::rule_out_by_cases), with so many nested splits.
    fn rule_out_within(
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
        let may_choose = may_split || situation.is_first_round;
        let is_promising = || self.known.is_promising(situation, goal, self.effort, may_choose);
        let Some(allowance) = self.allowance().filter(|_| is_promising()) else {
            return Outcomes::empty();
        };
        let start = self.trace.cost;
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
        if !impossible.is_empty() || !may_choose {
            return impossible;
        }
        let opaque: SmallVec<Value, 8> = query.opaque_values().collect();
        drop(query);
        if !may_split || self.trace.cost - start > MAX_SPLIT_STEPS {
            // Invariants each get splits of their own, so the first round has the benefit of the doubt.
            let is_open = |&nearest: &Value| self.cases_of(situation, nearest).is_some();
            let is_spared = situation.is_first_round && opaque.first().is_some_and(is_open);
            return if is_spared { wanted } else { impossible };
        }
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

    /// Whether some fact or some edge relates a value to another.
    pub(super) fn is_related(&self, situation: &Situation, value: Value) -> bool {
        self.known.has_relations(situation, value, true)
            || situation.input_of(self.known.func, value).is_some()
    }

    /// Whether a nearby fact says in so many words that two values differ.
    fn is_excluded(&self, situation: &Situation, value: Value, other: Value) -> bool {
        let Knowledge { func, ref info, ref relations, .. } = self.known;
        let differ = Claim::Compare(IntPred::Ne, value, other);
        let says_so = |index: u32| self.known.fact(index).claim == differ;
        let excludes = |at, number| info.excludes(func, info.name_at(value, at), number);
        situation.positions.iter().any(|&at| {
            func.as_int(other).is_some_and(|number| excludes(at, number))
                || relations.of(value, at).any(says_so)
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
