//! Turns a claim about every round into claims that can be tested before the first.
//!
//! A polynomial that is linear in a round is least in the first round or in the last. Taking rounds
//! out from the innermost loop outwards keeps relations such as `j <= i` in a triangular nest.

use jib_ir::{Block, Value};

use super::facts::Guards;
use super::{Atom, Clause, Evolution, Poly};
use crate::analysis::Cycle;

/// Bounds the search for one claim.
const MAX_STEPS: u32 = 48;
/// Alternatives multiply clauses; past this many, only the first is kept.
const MAX_CLAUSES: usize = 4;

/// How much room a claim is expected to have. A test that fails costs speed, so a bound that the
/// program may never come near is used only where there is plenty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slack {
    /// None, as between an index and a length.
    Tight,
    /// Plenty, as between a sum and the limit of its type.
    Loose,
}

/// The bytes that an access touches in all rounds.
#[derive(Clone, Debug)]
pub struct Extent {
    /// The first address.
    pub start: Poly,
    /// The address after the last.
    pub end: Poly,
    /// This holds only if none of these is negative at the access.
    pub needs: Vec<Poly>,
}

struct Search {
    block: Block,
    slack: Slack,
    guards: Guards,
    steps: u32,
}

impl Evolution<'_> {
    /// Clauses over fixed atoms which ensure that no goal is negative whenever `block` runs.
    pub fn ensure(&mut self, goals: Vec<Poly>, block: Block, slack: Slack) -> Option<Vec<Clause>> {
        if goals.is_empty() {
            return Some(Vec::new());
        }
        let mut search = Search { block, slack, guards: self.guards_of(block), steps: 0 };
        self.ensure_all(goals, &mut search)
    }

    fn ensure_all(&mut self, goals: Vec<Poly>, search: &mut Search) -> Option<Vec<Clause>> {
        let mut clauses = Vec::new();
        for goal in goals {
            clauses.extend(self.ensure_one(goal, search)?);
        }
        Some(clauses)
    }

    fn ensure_one(&mut self, goal: Poly, search: &mut Search) -> Option<Vec<Clause>> {
        if self.is_evident(&goal) {
            return Some(Vec::new());
        }
        search.steps += 1;
        if search.steps > MAX_STEPS || !goal.is_manageable() || self.bounds(&goal).1 < 0 {
            return None;
        }
        if let Some(value) = self.data_in(&goal) {
            let goals = self.without_data(&goal, value, search.slack)?;
            return self.ensure_all(goals, search);
        }
        let Some(cycle) = self.innermost_round(&goal) else {
            return self.is_steady(&goal, self.scope.cycle).then(|| vec![Clause::of(goal)]);
        };
        let guarded = self.without_round_by_guard(&goal, cycle, &search.guards);
        let by_guard = guarded.and_then(|goal| self.ensure_one(goal, search));
        if by_guard.as_ref().is_some_and(Vec::is_empty) {
            return by_guard;
        }
        let is_risky =
            search.slack == Slack::Tight && search.guards.obscured.contains(&Atom::Round(cycle));
        let by_count =
            self.least_over_rounds(&goal, cycle, search.block).and_then(|(least, mut needs)| {
                needs.push(least);
                self.ensure_all(needs, search).filter(|clauses| clauses.is_empty() || !is_risky)
            });
        match (by_guard, by_count) {
            (Some(first), Some(second)) if first.len() * second.len() <= MAX_CLAUSES => {
                Some(first.iter().flat_map(|a| second.iter().map(|b| a.or(b))).collect())
            }
            (first, second) => first.or(second),
        }
    }

    fn innermost_round(&self, poly: &Poly) -> Option<Cycle> {
        let rounds = poly.atoms().filter_map(|atom| match atom {
            Atom::Round(cycle) => Some(cycle),
            _ => None,
        });
        rounds.max_by_key(|&cycle| self.kernels.cycles.depth(cycle))
    }

    /// The goal less a multiple of the nearest fact that changes in step with it.
    fn without_round_by_guard(&self, goal: &Poly, cycle: Cycle, guards: &Guards) -> Option<Poly> {
        let round = Atom::Round(cycle);
        let (slope, _) = goal.split(round)?;
        let leading = |poly: &Poly| poly.terms().first().map_or(poly.constant, |term| term.1);
        guards.facts.iter().find_map(|fact| {
            let (fact_slope, rest) = fact.split(round)?;
            let factor = leading(&slope).checked_div(leading(&fact_slope)).filter(|&f| f > 0)?;
            let cancels = fact_slope.scaled(factor)? == slope && self.is_steady(&rest, cycle);
            cancels.then(|| fact.scaled(factor).map(|multiple| goal.clone() - &multiple))?
        })
    }

    /// The least value of a polynomial over the rounds of a loop in which `block` runs, and what
    /// must not be negative for that to hold.
    fn least_over_rounds(
        &mut self,
        poly: &Poly,
        cycle: Cycle,
        block: Block,
    ) -> Option<(Poly, Vec<Poly>)> {
        let (slope, start) = self.progression(poly, cycle)?;
        let (rises, mut needs) = direction(&slope)?;
        if rises {
            return Some((start, needs));
        }
        let lp = self.kernels.get(cycle).filter(|_| self.kernels.cycles.contains(cycle, block))?;
        let trips = self.trips(lp)?;
        needs.extend_from_slice(&trips.needs);
        let is_after_test =
            block != trips.exit.from && self.kernels.dominators.dominates(trips.exit.from, block);
        let mut last = trips.last.clone();
        if !is_after_test {
            last = last + 1;
            needs.push(last.clone());
        }
        Some((start + &slope.times(&last)?, needs))
    }

    /// The least value of a polynomial in one round of the scope, and what must not be negative for
    /// that to hold.
    pub fn least_in_round(&mut self, mut poly: Poly, block: Block) -> Option<(Poly, Vec<Poly>)> {
        let mut needs = Vec::new();
        while let Some(inner) =
            self.innermost_round(&poly).filter(|&cycle| cycle != self.scope.cycle)
        {
            let (least, more) = self.least_over_rounds(&poly, inner, block)?;
            needs.extend(more);
            poly = least;
        }
        Some((poly, needs))
    }

    /// The bytes that accesses of `size` bytes at an address in `block` may touch.
    pub fn extent(&mut self, address: Value, size: u64, block: Block) -> Option<Extent> {
        let form = self.form(address);
        let mut needs = form.needs;
        let start = self.least(form.poly.clone(), block, &mut needs)?;
        let end = -self.least(-form.poly, block, &mut needs)? + i128::from(size);
        Some(Extent { start, end, needs })
    }

    fn least(&mut self, mut poly: Poly, block: Block, needs: &mut Vec<Poly>) -> Option<Poly> {
        /// A table that data indexes is not taken to be larger than this.
        const MAX_TABLE: i128 = 1 << 16;
        for _ in 0..MAX_STEPS {
            if let Some(value) = self.data_in(&poly) {
                let (slope, rest) = poly.split(Atom::Value(value))?;
                let (low, high) = self.atom_bounds(Atom::Value(value));
                let slope = slope.as_constant().filter(|_| high - low <= MAX_TABLE)?;
                poly = rest + slope.checked_mul(if slope > 0 { low } else { high })?;
            } else if let Some(cycle) = self.innermost_round(&poly) {
                let (least, more) = self.least_over_rounds(&poly, cycle, block)?;
                needs.extend(more);
                poly = least;
            } else {
                return self.is_steady(&poly, self.scope.cycle).then_some(poly);
            }
        }
        None
    }
}

/// Whether a slope is taken not to be negative, and what must hold for that. Sizes and strides are
/// positive in nearly all programs, so the signs of the coefficients decide.
pub(super) fn direction(slope: &Poly) -> Option<(bool, Vec<Poly>)> {
    let Some(&(_, leading)) = slope.terms().first() else {
        return Some((slope.constant >= 0, Vec::new()));
    };
    let rises = leading > 0;
    let agrees = slope.terms().iter().all(|&(_, coefficient)| (coefficient > 0) == rises);
    agrees.then(|| (rises, vec![if rises { slope.clone() } else { -slope.clone() }]))
}
