//! One attempt at a goal in one situation: assume an outcome, fetch what bears on it, eliminate.
//!
//! A row with a positive factor on `x` can only be contradicted by one that bounds `x` from below. So
//! facts are fetched by demand, for an atom and a direction, and most goals fetch none.

use jib_ir::{Block, Function, IntPred, OverflowOp, Type, Value};
use smallvec::SmallVec;

use super::elimination::{Elimination, Infeasible, Row};
use super::goal::{Goal, Outcomes, Sum};
use super::invariants::Invariants;
use super::knowledge::{Knowledge, Situation};
use super::linear::{Atoms, Linear, members};
use super::system::{Meaning, System};
use super::witness;
use crate::analysis::Range;
use crate::analysis::facts::Claim;

/// How many of the nearest facts on one value are looked at.
const MAX_FACTS_PER_VALUE: usize = 48;
/// Stands in for the limits of a 128-bit type, beyond every product of 64-bit values.
const WIDE_LIMIT: i128 = 3 << 125;

/// How much work a query may do.
#[derive(Clone, Copy, Debug)]
pub(super) struct Allowance {
    /// Values that are expanded.
    pub(super) nodes: usize,
    /// Rows that an elimination makes.
    pub(super) steps: i32,
}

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
    signs: (Atoms, Atoms),
    /// Whether the facts that bound it from above, and from below, have been fetched.
    fetched: [bool; 2],
}

impl Node {
    pub(super) fn new(value: Value, signed: bool, range: Range, sum: Linear) -> Self {
        Self { value, signed, range, signs: sum.signs(), sum, fetched: [false; 2] }
    }
}

/// The atoms for which upper bounds are wanted, and those for which lower bounds are.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Demand {
    upper: Atoms,
    lower: Atoms,
}

impl Demand {
    /// Whether an upper bound on a sum with these positive and negative atoms is of use.
    #[inline]
    fn wants_upper(self, (positive, negative): (Atoms, Atoms)) -> bool {
        positive & self.upper | negative & self.lower != 0
    }

    fn extend(&mut self, row: &Row) {
        self.lower |= row.positive;
        self.upper |= row.negative;
    }
}

pub(super) struct Query<'a> {
    pub(super) func: &'a Function,
    pub(super) situation: &'a Situation,
    pub(super) system: &'a mut System,
    pub(super) nodes: &'a mut Vec<Node>,
    /// How many definitions are being expanded.
    pub(super) depth: u32,
    known: &'a Knowledge<'a>,
    invariants: &'a Invariants,
    trace: &'a mut Trace,
    allowance: Allowance,
    fetched_facts: SmallVec<u32, 16>,
    fetched_invariants: SmallVec<usize, 8>,
    fetched_rounds: SmallVec<Block, 2>,
    /// Whether the goal is about overflow, the only kind that other overflow checks help.
    is_about_overflow: bool,
    demanded: Atoms,
}

impl<'a> Query<'a> {
    pub(super) fn new(
        known: &'a Knowledge<'a>,
        invariants: &'a Invariants,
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
            fetched_facts: SmallVec::new(),
            fetched_invariants: SmallVec::new(),
            fetched_rounds: SmallVec::new(),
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
                    IntPred::Eq => self.refutes(&[-&difference, difference]),
                    IntPred::Ne => {
                        self.refutes(&[-&difference + 1]) && self.refutes(&[difference + 1])
                    }
                    _ => self.refutes(&[difference]),
                }
            }
            Goal::Fits(op, [a, b]) => {
                self.is_about_overflow = true;
                let exact = self.exact_result(op, a, b);
                let (min, max) = Range::full(self.func.ty(a).bits()).bounds(op.is_signed());
                let (low, high) = (min.max(-WIDE_LIMIT), max.min(WIDE_LIMIT));
                match holds {
                    true => high == max && self.refutes(&[-&exact + low, exact + -high]),
                    false => {
                        self.refutes(&[-&exact + (high + 1)]) && self.refutes(&[exact + (1 - low)])
                    }
                }
            }
            Goal::NotPositive(ref sum) => {
                let sum = self.sum(sum);
                self.refutes(&[if holds { sum } else { -&sum + 1 }])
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

    pub(super) fn node(&self, value: Value, signed: bool) -> Option<&Node> {
        self.nodes.iter().find(|node| node.value == value && node.signed == signed)
    }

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

    pub(super) fn has_room(&self) -> bool {
        self.nodes.len() < self.allowance.nodes
    }

    /// For an ordering, a sum that is at most zero exactly when it holds; otherwise `a - b`.
    fn difference(&mut self, pred: IntPred, a: Value, b: Value) -> Linear {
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

    fn exact_result(&mut self, op: OverflowOp, a: Value, b: Value) -> Linear {
        let (a, b) = (self.term(a, op.is_signed()), self.term(b, op.is_signed()));
        match op {
            OverflowOp::SAdd | OverflowOp::UAdd => &a + &b,
            OverflowOp::SSub | OverflowOp::USub => &a - &b,
            OverflowOp::SMul | OverflowOp::UMul => self.system.product(&a, &b),
        }
    }

    fn sum(&mut self, sum: &Sum) -> Linear {
        let mut total = Linear::default() + sum.constant;
        for &(factor, value, signed) in &sum.terms {
            total = total.combined(1, &self.term(value, signed), factor);
        }
        if let Some((factor, header)) = sum.rounds {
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
    fn refutes(&mut self, assumed: &[Linear]) -> bool {
        let is_impossible = |system: &System| {
            system.is_contradictory || assumed.iter().any(|sum| system.bounds_of(sum).0 > 0)
        };
        if is_impossible(self.system) {
            return true;
        }
        let relevant = self.gather(assumed);
        self.trace.cost += self.nodes.len() as i64;
        if is_impossible(self.system) {
            return true;
        }
        let products = self.system.products & self.demanded;
        let has_rounding = |sum: &Linear| sum.terms.iter().all(|term| term.factor.abs() > 1);
        if relevant.is_empty() && products == 0 && !assumed.iter().all(has_rounding) {
            return false;
        }
        let known = relevant.iter().map(|&row| &self.system.rows[row].sum);
        let sums: SmallVec<&Linear, 16> = assumed.iter().chain(known).collect();
        self.trace.cost += sums.len() as i64;
        if products == 0 && witness::exists(&sums, &self.system.bounds, self.system.discrete) {
            return false;
        }
        drop(sums);
        let mut rows = Elimination {
            rows: Vec::with_capacity(relevant.len() + 4),
            bounds: self.system.bounds.clone(),
            discrete: self.system.discrete,
            steps_left: self.allowance.steps,
        };
        let mut eliminate = || -> Result<(), Infeasible> {
            assumed.iter().try_for_each(|sum| rows.add(sum.clone()))?;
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

    /// Fetches all that may contradict the assumed rows, and gives the indices of those rows.
    fn gather(&mut self, assumed: &[Linear]) -> SmallVec<usize, 16> {
        let mut demand = Demand::default();
        for (positive, negative) in assumed.iter().map(Linear::signs) {
            demand = Demand { upper: demand.upper | negative, lower: demand.lower | positive };
        }
        let mut relevant = SmallVec::new();
        let mut waiting: SmallVec<usize, 16> = SmallVec::new();
        let mut seen = 0;
        loop {
            let before = demand;
            self.fetch(&mut demand);
            waiting.extend(seen..self.system.rows.len());
            seen = self.system.rows.len();
            waiting.retain(|&index| {
                let row = &self.system.rows[index];
                let is_relevant = demand.wants_upper((row.positive, row.negative));
                if is_relevant {
                    demand.extend(row);
                    relevant.push(index);
                }
                !is_relevant
            });
            if demand == before {
                self.demanded |= demand.upper | demand.lower;
                return relevant;
            }
        }
    }

    /// Adds the claims of the situation itself.
    pub(super) fn add_assumptions(&mut self) {
        self.situation.assumed.iter().for_each(|claim| self.add_claim(claim));
    }

    fn fetch(&mut self, demand: &mut Demand) {
        // What is known of a product may bound each of its factors.
        for product in members(self.system.products) {
            let is_wanted = |factor: &u8| (demand.upper | demand.lower) >> factor & 1 == 1;
            if self.system.factors(product).iter().any(is_wanted) {
                *demand = Demand {
                    upper: demand.upper | 1 << product,
                    lower: demand.lower | 1 << product,
                };
            }
        }
        for atom in members(demand.upper | demand.lower) {
            match self.system.meanings[usize::from(atom)] {
                Meaning::Product(ref factors) => {
                    let all = factors.iter().fold(0, |all: Atoms, factor| all | 1 << factor);
                    *demand = Demand { upper: demand.upper | all, lower: demand.lower | all };
                }
                Meaning::Rounds(header) if !self.fetched_rounds.contains(&header) => {
                    self.fetched_rounds.push(header);
                    self.fetch_counters(header);
                }
                _ => {}
            }
        }
        let mut index = 0;
        while let Some(node) = self.nodes.get_mut(index) {
            let (positive, negative) = node.signs;
            let wanted =
                [(positive, negative), (negative, positive)].map(|signs| demand.wants_upper(signs));
            let fresh = [0, 1].map(|side| wanted[side] && !node.fetched[side]);
            if fresh != [false; 2] {
                node.fetched = [0, 1].map(|side| wanted[side] || node.fetched[side]);
                let (value, signed) = (node.value, node.signed);
                let reading = (!node.range.is_non_negative()).then_some(signed);
                self.fetch_facts(value, reading, fresh);
                if self.known.is_loop_phi(value) {
                    self.fetch_invariants(value, reading, fresh);
                }
            }
            index += 1;
        }
    }

    /// Fetches the facts that may bound a value from above, or from below, in a reading or in both.
    fn fetch_facts(&mut self, value: Value, reading: Option<bool>, [upper, lower]: [bool; 2]) {
        let known = self.known;
        for &position in &self.situation.positions {
            for index in known.relations.of(value, position).take(MAX_FACTS_PER_VALUE) {
                let fact = &known.facts().all()[index as usize];
                let is_of_use = match fact.claim {
                    Claim::Compare(pred, a, b)
                        if (a == value) != (b == value)
                            && !pred.is_equality()
                            && reading.is_none_or(|signed| signed == pred.is_signed()) =>
                    {
                        let is_less =
                            matches!(pred.with_signedness(true), IntPred::Slt | IntPred::Sle);
                        if is_less == (a == value) { upper } else { lower }
                    }
                    Claim::Fits(..) => {
                        self.is_about_overflow || known.func.op(fact.origin).is_terminator()
                    }
                    _ => true,
                };
                if !self.has_room() {
                    return;
                }
                if is_of_use
                    && !self.fetched_facts.contains(&index)
                    && !self.trace.withheld.contains(&index)
                {
                    self.fetched_facts.push(index);
                    self.trace.facts.iter_mut().for_each(|facts| facts.push(index));
                    self.add_claim(&fact.claim);
                }
            }
        }
    }

    fn add_claim(&mut self, claim: &Claim) {
        match *claim {
            Claim::Compare(pred, a, b) => {
                let difference = self.difference(pred, a, b);
                match pred {
                    IntPred::Eq => self.system.confine(&difference, (0, 0)),
                    IntPred::Ne => self.system.require_either(-&difference + 1, difference + 1),
                    _ => self.system.require(difference),
                }
            }
            Claim::Fits(op, a, b) => {
                let exact = self.exact_result(op, a, b);
                self.system
                    .confine(&exact, Range::full(self.func.ty(a).bits()).bounds(op.is_signed()));
            }
            Claim::Within(value, range) if range.width() > 1 => {
                let signed = self.natural_reading(value);
                let sum = self.term(value, signed);
                self.system.confine(&sum, range.bounds(signed));
            }
            Claim::Among(value, _) | Claim::Outside(value, _) => {
                self.term(value, self.natural_reading(value));
            }
            Claim::Within(..) | Claim::CompareFloats(..) => {}
        }
    }

    /// The number of rounds is bounded by way of the loop's other counters.
    fn fetch_counters(&mut self, header: Block) {
        for phi in super::candidates::related_phis(self.func, header) {
            if self.known.steps_of(phi).is_some_and(|steps| steps.never_rests())
                && self.is_trusted(phi)
            {
                self.fetch_invariants(phi, None, [true; 2]);
            }
        }
    }

    fn fetch_invariants(&mut self, phi: Value, reading: Option<bool>, [upper, lower]: [bool; 2]) {
        let invariants = self.invariants;
        if !invariants.is_explored(phi) && !self.trace.unexplored.contains(&phi) {
            self.trace.unexplored.push(phi);
        }
        for (index, invariant) in invariants.of(phi) {
            let bounds_phi = |&(factor, value, signed): &(i128, Value, bool)| {
                value == phi && (reading == Some(!signed) || if factor > 0 { upper } else { lower })
            };
            let is_of_use =
                invariant.modulus.is_some() || invariant.sum.terms.iter().any(bounds_phi);
            if !is_of_use
                || !self.has_room()
                || self.fetched_invariants.contains(&index)
                || !invariant
                    .must_be_trusted
                    .iter()
                    .all(|&other| other == phi || self.is_trusted(other))
            {
                continue;
            }
            self.fetched_invariants.push(index);
            self.trace.invariants.push(index);
            let sum = self.sum(&invariant.sum);
            match invariant.modulus {
                None if let Some(start) = invariant.unless_at => {
                    let (sign, own, signed) = invariant.sum.terms[0];
                    let travel = &self.term(own, signed) - &self.term(start, signed);
                    self.system.require_either(sum, &travel * sign);
                }
                None => self.system.require(sum),
                Some(modulus) => {
                    let times = self.system.atom(Meaning::Other, super::linear::UNBOUNDED);
                    self.system.confine(&sum.combined(1, &times, -modulus), (0, 0));
                }
            }
        }
    }

    fn is_trusted(&self, value: Value) -> bool {
        let positions = &self.situation.positions;
        self.nodes.iter().any(|node| node.value == value)
            || positions.iter().any(|&position| self.known.is_trusted_at(value, position))
    }
}
