//! One attempt at a goal in one situation: assume an outcome, fetch what bears on it, eliminate.

use jib_ir::{Function, IntPred, OverflowOp, Type, Value};
use smallvec::SmallVec;

use super::budget::Allowance;
use super::elimination::{Elimination, Infeasible, Row};
use super::fetch::Fetched;
use super::goal::{Goal, Outcomes, Sum};
use super::invariants::Invariants;
use super::knowledge::Knowledge;
use super::linear::{Atoms, Linear, members};
use super::situation::Situation;
use super::system::{Meaning, System};
use super::witness;
use crate::analysis::Range;

/// Stands in for the limits of a 128-bit type, beyond every product of 64-bit values.
const WIDE_LIMIT: i128 = 3 << 125;

/// What queries have met, besides their answers.
#[derive(Default)]
pub(super) struct Trace {
    /// Phis of loops whose invariants have not been looked for.
    pub(super) unexplored: Vec<Value>,
    /// The invariants that were used.
    pub(super) invariants: Vec<usize>,
    /// The facts that were used, if they are wanted.
    pub(super) facts: Option<Vec<u32>>,
    /// Facts that must not be used, to see whether they are needed.
    pub(super) withheld: Vec<u32>,
    /// The steps that were taken.
    pub(super) cost: i64,
}

/// The buffers that serve query after query.
#[derive(Default)]
pub(super) struct Scratch {
    system: System,
    nodes: Vec<Node>,
}

/// A value that has been written as a sum.
pub(super) struct Node {
    pub(super) value: Value,
    pub(super) signed: bool,
    pub(super) range: Range,
    pub(super) sum: Linear,
    /// The atoms with a positive factor in the sum, and those with a negative one.
    pub(super) signs: (Atoms, Atoms),
    /// Whether the facts that bound it from above, and from below, have been fetched.
    pub(super) fetched: [bool; 2],
}

impl Node {
    pub(super) fn new(value: Value, signed: bool, range: Range, sum: Linear) -> Self {
        Self { value, signed, range, signs: sum.signs(), sum, fetched: [false; 2] }
    }
}

/// The rows for one goal in one situation.
pub(super) struct Query<'a> {
    pub(super) func: &'a Function,
    pub(super) situation: &'a Situation,
    pub(super) system: &'a mut System,
    pub(super) nodes: &'a mut Vec<Node>,
    /// How many definitions are being expanded.
    pub(super) depth: u32,
    pub(super) known: &'a Knowledge<'a>,
    pub(super) invariants: &'a mut Invariants,
    pub(super) trace: &'a mut Trace,
    allowance: Allowance,
    pub(super) fetched: Fetched,
    /// Whether the goal is about overflow, the only kind that other overflow checks help.
    pub(super) is_about_overflow: bool,
    /// The atoms for which some bound has been wanted.
    pub(super) demanded: Atoms,
}

impl<'a> Query<'a> {
    pub(super) fn new(
        known: &'a Knowledge<'a>,
        invariants: &'a mut Invariants,
        situation: &'a Situation,
        allowance: Allowance,
        trace: &'a mut Trace,
        Scratch { system, nodes }: &'a mut Scratch,
    ) -> Self {
        system.clear();
        nodes.clear();
        Self {
            func: known.func,
            situation,
            system,
            nodes,
            depth: 0,
            known,
            invariants,
            trace,
            allowance,
            fetched: Fetched::default(),
            is_about_overflow: false,
            demanded: 0,
        }
    }

    /// Whether a goal cannot have one outcome.
    pub(super) fn rules_out(&mut self, goal: &Goal, outcome: Outcomes) -> bool {
        let holds = outcome == Outcomes::HOLDS;
        match *goal {
            Goal::Compare(pred, [a, b]) => {
                let pred = if holds { pred } else { pred.negated() };
                let difference = self.difference(pred, a, b);
                match pred {
                    IntPred::Eq => self.refutes([-&difference, difference]),
                    IntPred::Ne => {
                        self.refutes([-&difference + 1]) && self.refutes([difference + 1])
                    }
                    _ => self.refutes([difference]),
                }
            }
            Goal::Fits(op, [a, b]) => {
                self.is_about_overflow = true;
                let exact = self.exact_result(op, a, b);
                let (min, max) = Range::full(self.func.ty(a).bits()).bounds(op.is_signed());
                let (low, high) = (min.max(-WIDE_LIMIT), max.min(WIDE_LIMIT));
                match holds {
                    true => high == max && self.refutes([-&exact + low, exact + -high]),
                    false => {
                        self.refutes([-&exact + (high + 1)]) && self.refutes([exact + (1 - low)])
                    }
                }
            }
            Goal::NotPositive(ref sum) => {
                let sum = self.sum(sum);
                self.refutes([if holds { sum } else { -&sum + 1 }])
            }
        }
    }

    /// The values that were wanted and not looked into, nearest to the goal first.
    pub(super) fn opaque_values(&self) -> impl Iterator<Item = Value> {
        members(self.demanded).filter_map(|atom| match self.system.meanings[usize::from(atom)] {
            Meaning::Value(value, _) => Some(value),
            _ => None,
        })
    }

    /// The sum for a reading of a value, if it has been written.
    pub(super) fn node(&self, value: Value, signed: bool) -> Option<&Node> {
        self.nodes.iter().find(|node| node.value == value && node.signed == signed)
    }

    /// The range of a value in the situation.
    pub(super) fn range(&self, value: Value) -> Range {
        match self.nodes.iter().find(|node| node.value == value) {
            Some(node) => node.range,
            None => self.known.range(self.situation, value, 1),
        }
    }

    /// Whether a value is best read as signed: as it has been read, or else as is usual.
    pub(super) fn natural_reading(&self, value: Value) -> bool {
        let node = self.nodes.iter().find(|node| node.value == value);
        node.map_or(self.func.ty(value) != Type::PTR, |node| node.signed)
    }

    /// Whether more values may be expanded.
    pub(super) fn has_room(&self) -> bool {
        self.nodes.len() < self.allowance.nodes
    }

    /// For an ordering, a sum that is at most zero exactly when it holds; otherwise `a - b`.
    pub(super) fn difference(&mut self, pred: IntPred, a: Value, b: Value) -> Linear {
        let signed = match pred.is_equality() {
            true => self.natural_reading(a) && self.natural_reading(b),
            false => pred.is_signed(),
        };
        let (a, b) = (self.term(a, signed), self.term(b, signed));
        match pred.with_signedness(true) {
            IntPred::Slt => &a - &b + 1,
            IntPred::Sgt => &b - &a + 1,
            IntPred::Sge => &b - &a,
            _ => &a - &b,
        }
    }

    /// The result of an operation in unlimited precision.
    pub(super) fn exact_result(&mut self, op: OverflowOp, a: Value, b: Value) -> Linear {
        let (a, b) = (self.term(a, op.is_signed()), self.term(b, op.is_signed()));
        match op {
            OverflowOp::SAdd | OverflowOp::UAdd => &a + &b,
            OverflowOp::SSub | OverflowOp::USub => &a - &b,
            OverflowOp::SMul | OverflowOp::UMul => self.system.product(&a, &b),
        }
    }

    /// A sum of values as one of atoms.
    pub(super) fn sum(&mut self, sum: &Sum) -> Linear {
        let mut total = Linear::constant(sum.constant);
        for &(factor, value, signed) in &sum.terms {
            total = total.combined(1, &self.term(value, signed), factor);
        }
        if let Some((factor, header)) = sum.rounds.filter(|_| !self.situation.is_first_round) {
            let meaning = Meaning::Rounds(header);
            let found = self.system.find(&meaning);
            let mut rounds = found.unwrap_or_else(|| {
                let most = self.known.rounds_until_used_up(header, &self.situation.positions);
                self.system.atom(meaning, (0, most.unwrap_or(i128::MAX)))
            });
            if let Some((pace, signed)) = sum.pace {
                let pace = self.term(pace, signed);
                rounds = self.system.product(&rounds, &pace);
            }
            total = total.combined(1, &rounds, factor);
        }
        total
    }

    /// Whether these sums cannot all be at most zero.
    fn refutes<const N: usize>(&mut self, assumed: [Linear; N]) -> bool {
        let assumed = assumed.map(Row::new);
        // Products multiply the rows, and those of a loop's rounds would crowd out the ones that count.
        if self.products() != 0 && self.demanded == 0 {
            self.postpone_invariants();
        }
        self.refutes_rows(&assumed) || self.resume_invariants() && self.refutes_rows(&assumed)
    }

    /// The products that the query may relate to each other.
    fn products(&self) -> Atoms {
        if self.allowance.multiplies { self.system.products } else { 0 }
    }

    fn refutes_rows(&mut self, assumed: &[Row]) -> bool {
        let is_impossible = |system: &System| {
            system.is_contradictory || assumed.iter().any(|row| row.sum.least(&system.bounds) > 0)
        };
        if is_impossible(self.system) {
            return true;
        }
        let relevant = self.gather(assumed);
        self.trace.cost += self.nodes.len() as i64;
        if is_impossible(self.system) {
            return true;
        }
        let products = self.products() & self.demanded;
        let has_rounding = |row: &Row| row.sum.terms.iter().all(|term| term.factor.abs() > 1);
        if relevant.is_empty() && products == 0 && !assumed.iter().all(has_rounding) {
            return false;
        }
        let known = relevant.iter().map(|&row| &self.system.rows[row]);
        let all: SmallVec<&Row, 32> = assumed.iter().chain(known).collect();
        self.trace.cost += all.len() as i64;
        if products == 0 && witness::exists(&all, &self.system.bounds, self.system.discrete) {
            return false;
        }
        drop(all);
        let mut rows = Elimination {
            rows: Vec::with_capacity(relevant.len() + 4),
            bounds: self.system.bounds.clone(),
            discrete: self.system.discrete,
            steps_left: self.allowance.steps,
        };
        let mut eliminate = || -> Result<(), Infeasible> {
            assumed.iter().try_for_each(|row| rows.add(row.sum.clone()))?;
            relevant.iter().try_for_each(|&row| rows.add(self.system.rows[row].sum.clone()))?;
            if products != 0 {
                self.system.relate_products(products, &mut rows)?;
            }
            // The bounds are narrower now, which leads the search past more traps.
            if rows.has_witness() { Ok(()) } else { rows.solve() }
        };
        let is_refuted = eliminate().is_err();
        self.trace.cost += i64::from(self.allowance.steps - rows.steps_left);
        is_refuted
    }
}
