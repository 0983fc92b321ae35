//! How often a loop goes round.

use std::rc::Rc;

use jib_ir::{Edge, IntPred, Op, Value};

use super::{Atom, Evolution, Poly, is_counter_type, limits};
use crate::transform::Loop;

/// An exit whose test runs in every round, and first leaves the loop in a round known ahead.
#[derive(Clone, Debug)]
pub struct Trips {
    /// The exit.
    pub exit: Edge,
    /// The last round in which the test stays in the loop, from 0; negative if there is none.
    pub last: Poly,
    /// Not negative exactly if the test stays in the loop in round 0.
    pub span: Poly,
    /// All of this holds only if none of these, which are the same in all rounds, is negative.
    pub needs: Vec<Poly>,
}

impl Evolution<'_> {
    /// The count of a loop in the scope, which other exits may cut short.
    pub fn trips(&mut self, lp: &Loop) -> Option<Rc<Trips>> {
        if let Some(known) = self.trips.get(&lp.cycle) {
            return known.clone();
        }
        let kernels = self.kernels;
        let is_tested_each_round = |exit: &&Edge| {
            kernels.cycles.innermost(exit.from) == Some(lp.cycle)
                && kernels.runs_every_round(lp, exit.from)
        };
        // The test in the latch or, failing that, in the header is the loop statement's own.
        let mut exits: Vec<Edge> = lp.exits.iter().filter(is_tested_each_round).copied().collect();
        exits.sort_by_key(|e| (e.from != lp.back_edge.from, kernels.dominators.rank(e.from)));
        let trips = exits.into_iter().find_map(|exit| self.count(lp, exit)).map(Rc::new);
        self.trips.insert(lp.cycle, trips.clone());
        trips
    }

    fn count(&mut self, lp: &Loop, exit: Edge) -> Option<Trips> {
        let func = self.func;
        let Op::Branch(condition) = *func.op(func.terminator(exit.from)) else { return None };
        let Op::Icmp(pred, [left, right]) = *func.as_op(condition)? else { return None };
        let stays = if exit.index == 0 { pred.negated() } else { pred };
        if !is_counter_type(func.ty(left)) {
            return None;
        }
        let mut trips = match self.form(right).poly.mentions(Atom::Round(lp.cycle)) {
            true => self.count_up_to(lp, exit, stays.swapped(), right, left)?,
            false => self.count_up_to(lp, exit, stays, left, right)?,
        };
        // A need holds in all rounds that run the test if it does in the first and the last.
        let round = Atom::Round(lp.cycle);
        for need in std::mem::take(&mut trips.needs) {
            let (step, start) = self.progression(&need, lp.cycle)?;
            if step != Poly::default() {
                trips.needs.push(need.substitute(round, &(trips.last.clone() + 1))?);
            }
            trips.needs.push(start);
        }
        trips.needs.retain(|need| self.bounds(need).0 < 0);
        Some(trips)
    }

    /// The count of a loop that goes on while `counter` compares with `bound` as `stays` says.
    fn count_up_to(
        &mut self,
        lp: &Loop,
        exit: Edge,
        stays: IntPred,
        counter: Value,
        bound: Value,
    ) -> Option<Trips> {
        use IntPred::{Ne, Sge, Sgt, Sle, Slt};
        let (ty, counter) = (self.func.ty(counter), self.form(counter));
        let (step, start) = self.progression(&counter.poly, lp.cycle)?;
        let step = step.as_constant().filter(|&step| step != 0)?;
        let bound = match stays {
            Ne => self.form(bound),
            _ => self.reading(bound, stays.is_signed()),
        };
        if !self.is_steady(&bound.poly, lp.cycle) {
            return None;
        }
        let distance = (bound.poly.clone() - &start).scaled(step.signum())?;
        let mut needs: Vec<Poly> = [&counter.needs[..], &bound.needs[..]].concat();
        let span = match (stays.with_signedness(true), step > 0) {
            (Slt, true) | (Sgt, false) => distance - 1,
            (Sle, true) | (Sge, false) => distance,
            // Modular equality comes first at `distance`, if that is less than the modulus.
            (Ne, _) if distance.divided(step.abs())?.scaled(step.abs())? == distance => {
                needs.extend([distance.clone(), -distance.clone() + limits(ty, false).1]);
                distance - 1
            }
            _ => return None,
        };
        if stays != Ne {
            // The counter is read as the test reads it in round 0, and in the round that leaves.
            let overshoot = (span.clone() + step.abs()).scaled(step.signum())? + &start;
            needs.extend(counter.needs_for_reading(&start, ty, stays.is_signed()));
            needs.extend(counter.needs_for_reading(&overshoot, ty, stays.is_signed()));
        }
        Some(Trips { exit, last: self.quotient(span.clone(), step.abs()), span, needs })
    }
}
