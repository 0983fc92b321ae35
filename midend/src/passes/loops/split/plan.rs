//! Finds the tests that have one outcome in the middle of a loop, and where that middle lies.

use jib_ir::{BinOp, Block, Edge, Function, Inst, IntPred, Op, Value};

use crate::analysis::evolution::{
    Atom, Conditions, Evolution, Poly, Slack, Trips, is_counter_type,
};
use crate::analysis::{Frequencies, cost};
use crate::transform::{Expander, Kernels, Loop};

/// A loop that is known to be shorter than this is mostly border.
const MIN_ROUNDS: i128 = 16;
/// The tests that go must make up this share of the loop's instructions. It is small because a
/// single clamp on an index keeps a loop from being vectorised.
const MIN_SAVING: f64 = 0.02;
/// With a longer stride, the loop's length is a quotient that hides what it shares with a border.
const MAX_GUESSED_STEP: i128 = 8;

/// What an instruction gives in the middle rounds.
#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Truth(bool),
    Operand(usize),
}

pub(super) struct Plan<'k> {
    pub(super) lp: &'k Loop,
    pub(super) exit: Edge,
    pub(super) outcomes: Vec<(Inst, Outcome)>,
    /// The middle starts at the greatest of these rounds, and ends at the least of the others.
    pub(super) firsts: Vec<Poly>,
    pub(super) lasts: Vec<Poly>,
    pub(super) conditions: Conditions,
    pub(super) expander: Expander,
}

struct Finder<'a, 'k> {
    evolution: Evolution<'a>,
    trips: &'a Trips,
    plan: Plan<'k>,
}

impl<'k> Plan<'k> {
    pub(super) fn new(
        func: &Function,
        kernels: &'k Kernels,
        frequencies: &Frequencies,
        lp: &'k Loop,
    ) -> Option<Self> {
        let mut evolution = Evolution::new(func, kernels, lp);
        let trips = evolution.trips(lp)?;
        trips.last.as_constant().is_none_or(|last| last >= MIN_ROUNDS).then_some(())?;
        let (firsts, lasts) = (vec![Poly::default()], vec![trips.last.clone()]);
        let (conditions, expander) = (Conditions::default(), Expander::new(&evolution));
        let plan = Self {
            lp,
            exit: trips.exit,
            outcomes: Vec::new(),
            firsts,
            lasts,
            conditions,
            expander,
        };
        let mut finder = Finder { evolution, trips: &trips, plan };
        finder.require(trips.needs.clone(), lp.header)?;
        finder.plan.conditions.allow_computing(&mut finder.evolution, &trips.last)?;
        let (mut work, mut saved) = (0.0, 0.0);
        for inst in lp.insts(func) {
            let runs = frequencies.block(func.block_of(inst));
            work += runs * f64::from(cost::size(func, inst));
            if let Some(outcome) = finder.outcome(inst) {
                finder.plan.outcomes.push((inst, outcome));
                saved += 2.0 * runs;
            }
        }
        (saved > MIN_SAVING * work)
            .then(|| Self { expander: Expander::new(&finder.evolution), ..finder.plan })
    }
}

impl Finder<'_, '_> {
    fn outcome(&mut self, inst: Inst) -> Option<Outcome> {
        let func = self.evolution.func;
        let operand = match *func.op(inst) {
            Op::Icmp(pred, [a, b]) if !self.ends_a_loop(inst) => {
                return self.truth(pred, a, b, func.block_of(inst)).map(Outcome::Truth);
            }
            Op::Binary(op @ (BinOp::SMin | BinOp::SMax), [a, b]) => {
                let pred = if op == BinOp::SMin { IntPred::Sle } else { IntPred::Sge };
                usize::from(!self.truth(pred, a, b, func.block_of(inst))?)
            }
            Op::Select([condition, ..]) => {
                match self.plan.outcomes.iter().find(|(test, _)| test.value() == condition)?.1 {
                    Outcome::Truth(truth) => 2 - usize::from(truth),
                    Outcome::Operand(_) => return None,
                }
            }
            _ => return None,
        };
        self.evolution.equate(inst.value(), func.operands(inst)[operand]);
        Some(Outcome::Operand(operand))
    }

    fn ends_a_loop(&self, test: Inst) -> bool {
        let (func, cycles) = (self.evolution.func, &self.evolution.kernels.cycles);
        func.users(test.value()).map(|user| func.block_of(user)).any(|block| {
            cycles
                .innermost(block)
                .is_none_or(|cycle| func.succs(block).any(|succ| !cycles.contains(cycle, succ)))
                && func.operands(func.terminator(block)) == [test.value()]
        })
    }

    /// The outcome of a comparison in the middle, which is narrowed to where it has that outcome.
    fn truth(&mut self, pred: IntPred, a: Value, b: Value, block: Block) -> Option<bool> {
        use IntPred::*;
        is_counter_type(self.evolution.func.ty(a)).then_some(())?;
        let (left, right) = (self.evolution.reading(a, true), self.evolution.reading(b, true));
        let rise = right.poly.clone() - &left.poly;
        rise.mentions(Atom::Round(self.plan.lp.cycle)).then_some(())?;
        let (below, above) = (rise.clone() - 1, -rise.clone() - 1);
        let cases: [(bool, Poly); 2] = match pred.with_signedness(true) {
            Slt => [(true, below), (false, -rise)],
            Sge => [(false, below), (true, -rise)],
            Sle => [(true, rise), (false, above)],
            Sgt => [(false, rise), (true, above)],
            _ => [(pred == Ne, below), (pred == Ne, above)],
        };
        let mut needs = [left.needs, right.needs].concat();
        if !pred.is_signed() && !pred.is_equality() {
            needs.extend([left.poly, right.poly]);
        }
        cases.into_iter().find_map(|(truth, goal)| self.narrow(goal, &needs, block).map(|()| truth))
    }

    /// Narrows the middle to the rounds where nothing given is negative, if it stays around the centre.
    fn narrow(&mut self, goal: Poly, needs: &[Poly], block: Block) -> Option<()> {
        let (mut firsts, mut lasts, mut fixed) = (Vec::new(), Vec::new(), Vec::new());
        for goal in needs.iter().cloned().chain([goal]) {
            let (least, more) = self.evolution.least_in_round(goal, block)?;
            let (step, start) = self.evolution.progression(&least, self.plan.lp.cycle)?;
            let step = step.as_constant()?;
            fixed.extend(more);
            match step.signum() {
                0 => fixed.push(start),
                _ if !self.holds_at_centre(step, &start) => return None,
                1 => firsts.push(self.evolution.quotient(-start + (step - 1), step)),
                _ => lasts.push(self.evolution.quotient(start, -step)),
            }
        }
        self.require(fixed, block)?;
        for limit in firsts.iter().chain(&lasts) {
            (limit.constant.abs() < 1 << 40)
                .then(|| self.plan.conditions.allow_computing(&mut self.evolution, limit))??;
        }
        firsts.into_iter().for_each(|first| tighten(&mut self.plan.firsts, first, i128::max));
        lasts.into_iter().for_each(|last| tighten(&mut self.plan.lasts, last, i128::min));
        Some(())
    }

    /// Whether `start + step * round` is positive half-way, taking the loop to be long.
    fn holds_at_centre(&self, step: i128, start: &Poly) -> bool {
        let Some(doubled) = self.trips.last.scaled(step).map(|way| way + start + start) else {
            return false;
        };
        let of_length = doubled.terms().iter().filter_map(|(monomial, coefficient)| {
            let in_length = self.trips.last.terms().iter().find(|(other, _)| other == monomial)?;
            (in_length.1 > 0).then_some(*coefficient)
        });
        let signs: Vec<i128> = of_length.collect();
        if step.abs() > MAX_GUESSED_STEP && signs.len() < doubled.terms().len() {
            return false;
        }
        let is_positive = match self.trips.last.as_constant() {
            Some(_) => doubled.constant > 0,
            None => {
                !signs.is_empty() && signs.iter().all(|&sign| sign > 0)
                    || doubled.constant > 1 << 30
            }
        };
        // A border that moves with an outer loop is that loop's business.
        is_positive && !start.atoms().any(|atom| self.is_outer_phi(atom))
    }

    fn is_outer_phi(&self, atom: Atom) -> bool {
        let (func, cycles) = (self.evolution.func, &self.evolution.kernels.cycles);
        let Atom::Value(value) = atom else { return false };
        cycles.carrier(func, value).is_some_and(|outer| cycles.encloses(outer, self.plan.lp.cycle))
    }

    fn require(&mut self, goals: Vec<Poly>, block: Block) -> Option<()> {
        let clauses = self.evolution.ensure(goals, block, Slack::Tight)?;
        self.plan.conditions.add(&mut self.evolution, clauses)
    }
}

/// Adds a limit, or keeps the tighter of two that differ by a constant.
fn tighten(limits: &mut Vec<Poly>, limit: Poly, tighter: fn(i128, i128) -> i128) {
    match limits.iter_mut().find(|known| known.terms() == limit.terms()) {
        Some(known) => known.constant = tighter(known.constant, limit.constant),
        None => limits.push(limit),
    }
}
