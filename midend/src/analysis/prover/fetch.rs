//! Fetches the facts and invariants that bear on a query.
//!
//! A row with a positive factor on `x` can only be contradicted by one that bounds `x` from below. So
//! they are fetched by demand, for an atom and a direction, and most goals fetch none.

use jib_ir::{Block, IntPred, Value};
use smallvec::SmallVec;

use super::candidates::related_phis;
use super::elimination::Row;
use super::invariants::Invariant;
use super::linear::{Atoms, UNBOUNDED, members};
use super::query::Query;
use super::system::Meaning;
use crate::analysis::Range;
use crate::analysis::facts::Claim;

/// What a query has fetched.
#[derive(Default)]
pub(super) struct Fetched {
    facts: SmallVec<u32, 16>,
    invariants: SmallVec<usize, 8>,
    /// The headers whose counters have been fetched.
    rounds: SmallVec<Block, 2>,
    /// The requests for invariants, while those wait.
    postponed: Option<Vec<Request>>,
}

/// A phi, its reading unless both are the same, and whether to bound it from above and from below.
type Request = (Value, Option<bool>, [bool; 2]);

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

impl Query<'_> {
    /// Fetches all that may contradict the assumed rows, and gives the indices of those rows.
    pub(super) fn gather(&mut self, assumed: &[Row]) -> SmallVec<usize, 32> {
        let mut demand = Demand::default();
        assumed.iter().for_each(|row| demand.extend(row));
        let mut relevant = SmallVec::new();
        let mut waiting: SmallVec<usize, 32> = SmallVec::new();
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

    /// Leaves the invariants of loops unfetched for now.
    pub(super) fn postpone_invariants(&mut self) {
        self.fetched.postponed = Some(Vec::new());
    }

    /// Fetches the invariants that were postponed, and says whether they add any row.
    pub(super) fn resume_invariants(&mut self) -> bool {
        let before = self.fetched.invariants.len();
        for (phi, reading, sides) in self.fetched.postponed.take().into_iter().flatten() {
            self.fetch_invariants(phi, reading, sides);
        }
        self.fetched.invariants.len() > before
    }

    /// Adds the claims of the situation itself.
    pub(super) fn add_assumptions(&mut self) {
        self.situation.assumed.iter().for_each(|claim| self.add_claim(claim));
    }

    /// Fetches what is newly demanded, and demands what goes with it.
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
                Meaning::Rounds(header) if !self.fetched.rounds.contains(&header) => {
                    self.fetched.rounds.push(header);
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
                    match &mut self.fetched.postponed {
                        Some(postponed) => postponed.push((value, reading, fresh)),
                        None => self.fetch_invariants(value, reading, fresh),
                    }
                }
            }
            index += 1;
        }
    }

    /// Fetches the facts that may bound a value from above, or from below, in a reading or in both.
    fn fetch_facts(&mut self, value: Value, reading: Option<bool>, [upper, lower]: [bool; 2]) {
        let known = self.known;
        for &position in &self.situation.positions {
            for index in known.relations.of(value, position) {
                let fact = known.fact(index);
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
                    Claim::Fits(..) => self.is_about_overflow || !known.is_overflow_check(index),
                    _ => true,
                };
                if !self.has_room() {
                    return;
                }
                if is_of_use
                    && !self.fetched.facts.contains(&index)
                    && !self.trace.withheld.contains(&index)
                {
                    self.fetched.facts.push(index);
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
        for phi in related_phis(self.func, header) {
            if self.known.steps_of(phi).is_some_and(|steps| steps.never_rests())
                && self.is_trusted(phi)
            {
                self.fetch_invariants(phi, None, [true; 2]);
            }
        }
    }

    /// Like [`fetch_facts`](Self::fetch_facts), for the invariants of a loop's phi.
    fn fetch_invariants(&mut self, phi: Value, reading: Option<bool>, [upper, lower]: [bool; 2]) {
        if self.situation.is_first_round && self.known.start_of(phi).is_some() {
            return;
        }
        let (indices, is_explored) = self.invariants.meet(self.known, phi);
        if !is_explored && !self.trace.unexplored.contains(&phi) {
            self.trace.unexplored.push(phi);
        }
        for index in indices {
            let invariant = &self.invariants.all[index];
            let bounds_phi = |&(factor, value, signed): &(i128, Value, bool)| {
                value == phi && (reading == Some(!signed) || if factor > 0 { upper } else { lower })
            };
            let is_of_use =
                invariant.modulus.is_some() || invariant.sum.terms.iter().any(bounds_phi);
            if !is_of_use
                || !self.has_room()
                || self.fetched.invariants.contains(&index)
                || !invariant
                    .must_be_trusted
                    .iter()
                    .all(|&other| other == phi || self.is_trusted(other))
            {
                continue;
            }
            self.fetched.invariants.push(index);
            self.trace.invariants.push(index);
            let Invariant { ref sum, modulus, unless_at, .. } = *invariant;
            let (first, sum) = (sum.terms[0], self.sum(&sum.clone()));
            match modulus {
                None if let Some(start) = unless_at => {
                    let (sign, own, signed) = first;
                    let travel = &self.term(own, signed) - &self.term(start, signed);
                    self.system.require_either(sum, &travel * sign);
                }
                None => self.system.require(sum),
                Some(modulus) => {
                    let times = self.system.atom(Meaning::Other, UNBOUNDED);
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
