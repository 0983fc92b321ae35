//! Says why a check passes, and which part of one could not be proved. In the texts, `$1` and `$2`
//! stand for the check's operands.

use jib_ir::{BinOp, CheckKind, CheckTest, Inst, IntPred, Op, Value};

use super::goal::{Goal, Outcomes};
use super::knowledge::RANGE_DEPTH;
use super::relations::modelled_operands;
use super::situation::Situation;
use super::{Place, Prover};
use crate::Explanation;
use crate::analysis::Range;
use crate::analysis::grounds::{End, Grounds};
use crate::analysis::predicate_info::Name;

/// A proof that has fetched more facts is not searched for those that it needs.
const MAX_MINIMISED_FACTS: usize = 12;

impl Prover<'_> {
    /// The source behind a check that was just [proved](Self::proves). No later answer depends on
    /// whether this was asked.
    pub fn grounds(&mut self, check: Inst) -> Explanation {
        let Op::Check(kind, [a, b]) = *self.known.func.op(check) else {
            return Explanation::default();
        };
        let (test, situation) = (kind.test(), self.situation(Place::Before(check)));
        let by_ranges =
            self.operand_range(check, a).passes(test, self.operand_range(check, b)) == Some(true);
        let goal = Goal::of_check(test, a, b).filter(|_| !by_ranges);
        let (facts, invariants) =
            goal.map(|goal| self.needed_facts(&situation, &goal)).unwrap_or_default();
        let known = &self.known;
        let range = |name: Name| known.ranges.set_of(known.subject(), name);
        let mut grounds = Grounds::new(known.subject(), &range, check);
        facts.iter().for_each(|&index| grounds.cite_fact(known.fact(index)));
        for invariant in invariants.iter().map(|&index| &self.invariants.all[index]) {
            let phis = invariant.sum.terms.iter().filter(|term| known.is_loop_phi(term.1));
            phis.take(1).for_each(|term| grounds.cite_loop_variable(term.1));
        }
        if !by_ranges {
            self.cite_operations(&mut grounds, a, RANGE_DEPTH);
        }
        match facts.is_empty() || matches!(test, CheckTest::Fits(_)) {
            true => grounds.trace_needed_bounds(test, [a, b]),
            false => grounds.trace_operand(a, End::Lower),
        }
        grounds.into_explanation()
    }

    /// The facts without which a goal is not proved, and the invariants that its proof then reads.
    fn needed_facts(&mut self, situation: &Situation, goal: &Goal) -> (Vec<u32>, Vec<usize>) {
        let spent = self.trace.cost;
        let attempt = |prover: &mut Self| {
            (prover.trace.facts, prover.trace.cost) = (Some(Vec::new()), 0);
            prover.trace.invariants.clear();
            let is_proved = !prover.rule_out_by_cases(situation, goal, Outcomes::FAILS).is_empty();
            let mut facts = prover.trace.facts.take().unwrap_or_default();
            facts.sort_unstable();
            facts.dedup();
            is_proved.then(|| (facts, prover.trace.invariants.clone()))
        };
        let mut needed = attempt(self).unwrap_or_default();
        let doubted =
            if needed.0.len() <= MAX_MINIMISED_FACTS { needed.0.clone() } else { Vec::new() };
        for fact in doubted {
            self.trace.withheld.push(fact);
            match attempt(self) {
                Some(fewer) => needed = fewer,
                None => drop(self.trace.withheld.pop()),
            }
        }
        self.trace.withheld.clear();
        self.trace.cost = spent;
        needed
    }

    fn cite_operations(&self, grounds: &mut Grounds, value: Value, depth: u32) {
        if !grounds.cite_operation(value) && depth > 0 {
            let operands = modelled_operands(self.known.func, value);
            operands.iter().for_each(|&operand| self.cite_operations(grounds, operand, depth - 1));
        }
    }

    /// What is still in doubt about a check.
    pub fn obstacle(&mut self, check: Inst) -> Explanation {
        let func = self.known.func;
        let (Op::Check(kind, [a, b]), true) =
            (func.op(check).clone(), self.is_reachable(func.block_of(check)))
        else {
            return Explanation::default();
        };
        let (at, width) = (Place::Before(check), func.ty(a).bits());
        let limit = |end: &str| {
            format!(
                "{}_{end}",
                match width {
                    ..=32 => "INT",
                    33..=64 => "LONG",
                    _ => "INT128",
                }
            )
        };
        let (subject, lower, upper) = match kind {
            CheckKind::Unreachable | CheckKind::Returned => {
                return "cannot prove that this is never reached".to_owned().into();
            }
            CheckKind::ZeroDivisor => return "cannot prove $1 != 0".to_owned().into(),
            CheckKind::Div | CheckKind::Rem => {
                return format!("cannot prove $1 != {} or $2 != -1", limit("MIN")).into();
            }
            CheckKind::Neg => return format!("cannot prove $2 != {}", limit("MIN")).into(),
            CheckKind::Index { signed }
            | CheckKind::EndIndex { signed }
            | CheckKind::Shift { signed } => {
                let (pred, sign) = match kind {
                    CheckKind::EndIndex { .. } => (IntPred::Sle, "<="),
                    _ => (IntPred::Slt, "<"),
                };
                let has_floor = !signed || self.proves_sum(at, &[(-1, a, true)], 0);
                let has_ceiling =
                    self.proves(at, CheckTest::Holds(pred.with_signedness(signed)), a, b);
                (
                    "$1",
                    (!has_floor).then(|| "0".to_owned()),
                    (has_floor || !has_ceiling).then(|| format!("{sign} $2")),
                )
            }
            CheckKind::Add | CheckKind::Sub | CheckKind::Mul | CheckKind::PromotedMul => {
                let (op, subject) = match kind {
                    CheckKind::Add => (BinOp::Add, "$1 + $2"),
                    CheckKind::Sub => (BinOp::Sub, "$1 - $2"),
                    _ => (BinOp::Mul, "$1 * $2"),
                };
                let [has_floor, has_ceiling] = self.stays_within_type(at, op, [a, b]);
                (
                    subject,
                    (!has_floor).then(|| limit("MIN")),
                    (has_floor || !has_ceiling).then(|| format!("<= {}", limit("MAX"))),
                )
            }
        };
        match (lower, upper) {
            (Some(lower), Some(upper)) => format!("cannot prove {lower} <= {subject} {upper}"),
            (Some(lower), None) => format!("cannot prove {subject} >= {lower}"),
            (None, upper) => format!("cannot prove {subject} {}", upper.unwrap_or_default()),
        }
        .into()
    }

    /// Whether an exact result is at least its type's least value, and at most its greatest.
    fn stays_within_type(&mut self, at: Place, op: BinOp, [a, b]: [Value; 2]) -> [bool; 2] {
        let (left, right) = (self.range(at, a), self.range(at, b));
        if left.width() > Range::MAX_WIDTH {
            return [false; 2];
        }
        let (min, max) = Range::full(left.width()).bounds(true);
        if op == BinOp::Mul {
            let (low, high) = Range::exact(op, left.bounds(true), right.bounds(true));
            return [low >= min, high <= max];
        }
        let sign = if op == BinOp::Add { 1 } else { -1 };
        [(-1, min), (1, -max)].map(|(side, bound)| {
            self.proves_sum(at, &[(side, a, true), (side * sign, b, true)], bound)
        })
    }
}
