//! Bounds on values that follow no polynomial: clamps, remainders, loaded data and running sums.

use jib_ir::{BinOp, Block, Flags, Op, Value};

use super::limits::direction;
use super::{Atom, Evolution, Poly, Slack};
use crate::analysis::{Cycle, range_of};

/// A weight that data is multiplied by is expected to stay below this.
const TYPICAL_FACTOR: i128 = 1 << 10;
/// A loop that adds up data is expected to go round less often than this.
const TYPICAL_ROUNDS: i128 = 1 << 22;
/// The most values that one running sum may pass through.
const MAX_SUM_VALUES: usize = 64;

/// The values through which a running sum flows.
#[derive(Default)]
struct Sum {
    start: Option<Value>,
    /// The loops that carry it from round to round.
    carriers: Vec<Cycle>,
    /// Each addition, with the least and the most that it adds.
    additions: Vec<(Block, i128, i128)>,
}

impl Evolution<'_> {
    /// Goals that together imply `goal`, in which `value` is replaced by a bound.
    pub(super) fn without_data(
        &mut self,
        goal: &Poly,
        value: Value,
        slack: Slack,
    ) -> Option<Vec<Poly>> {
        let (slope, rest) = goal.split(Atom::Value(value))?;
        let (low, high) = self.atom_bounds(Atom::Value(value));
        // A weight may well be negative, so only its size is limited: to an equal share of the room.
        let magnitude = high.max(-low).max(1);
        let share = goal.constant / magnitude / goal.terms().len() as i128;
        if slack == Slack::Loose
            && share >= TYPICAL_FACTOR
            && slope.as_constant().is_none()
            && slope
                .atoms()
                .all(|atom| matches!(atom, Atom::Value(weight) if self.is_fixed(weight)))
        {
            let limit: i128 = 1 << share.ilog2();
            return Some(vec![slope.clone() + limit, -slope + limit, rest - limit * magnitude]);
        }
        let (rises, mut goals) = direction(&slope)?;
        let has_room = |bound: &Poly, unit: i128| {
            let used = typical(bound, unit).saturating_mul(typical(&slope, TYPICAL_FACTOR));
            slack == Slack::Loose && used <= goal.constant / 4 * 3
        };
        let own: Poly = if rises { low } else { high }.into();
        let bound = if let Some(bound) = self.intended_bound(value, rises, &mut goals) {
            bound
        } else if rises && low >= 0 || has_room(&own, 0) {
            own
        } else {
            let (start, growth) = self.sum_bound(value, rises, &mut goals)?;
            has_room(&growth, TYPICAL_ROUNDS).then(|| start + &growth)?
        };
        goals.push(rest + &slope.times(&bound)?);
        Some(goals)
    }

    /// A lower or upper bound that the program imposes on purpose.
    fn intended_bound(&mut self, value: Value, lower: bool, needs: &mut Vec<Poly>) -> Option<Poly> {
        let &Op::Binary(op, [a, b]) = self.func.as_op(value)? else { return None };
        let limit = if self.is_fixed(b) || !op.is_commutative() { b } else { a };
        let limit = self.is_fixed(limit).then(|| self.reading(limit, true))?;
        let (bound, least_limit) = match (op, lower) {
            (BinOp::SMax, true) | (BinOp::SMin, false) => (limit.poly.clone(), None),
            (BinOp::And | BinOp::UMin, false) => (limit.poly.clone(), Some(0)),
            (BinOp::URem | BinOp::SRem, false) => (limit.poly.clone() - 1, Some(1)),
            (BinOp::And | BinOp::UMin | BinOp::URem, true) => (Poly::default(), Some(0)),
            _ => return None,
        };
        needs.extend(limit.needs.into_iter().chain(least_limit.map(|least| limit.poly - least)));
        Some(bound)
    }

    /// A running sum's start, and how far it can fall or rise if every addition does its worst.
    fn sum_bound(
        &mut self,
        value: Value,
        lower: bool,
        needs: &mut Vec<Poly>,
    ) -> Option<(Poly, Poly)> {
        let sum = self.trace_sum(value)?;
        let (kernels, mut growth) = (self.kernels, Poly::default());
        for &(block, least, most) in &sum.additions {
            let mut total: Poly = if lower { least.min(0) } else { most.max(0) }.into();
            for cycle in kernels.cycles.around(block).filter(|cycle| sum.carriers.contains(cycle)) {
                if total == Poly::default() {
                    break;
                }
                let trips = self.trips(kernels.get(cycle)?)?;
                let rounds = trips.last.clone() + 2;
                let is_fixed = |poly: &Poly| self.is_steady(poly, self.scope.cycle);
                if !is_fixed(&rounds) || !trips.needs.iter().all(is_fixed) {
                    return None;
                }
                total = total.times(&rounds)?;
                needs.extend(trips.needs.iter().cloned().chain([rounds - 1]));
            }
            growth = growth + &total;
        }
        let start = self.reading(sum.start?, true);
        needs.extend(start.needs);
        Some((start.poly, growth))
    }

    fn trace_sum(&self, value: Value) -> Option<Sum> {
        let func = self.func;
        let (mut sum, mut seen, mut pending) = (Sum::default(), Vec::new(), vec![value]);
        while let Some(value) = pending.pop() {
            if self.is_fixed(value) {
                (*sum.start.get_or_insert(value) == value).then_some(())?;
                continue;
            }
            if seen.contains(&value) {
                continue;
            }
            seen.push(value);
            let block = func.def_block(value).filter(|_| seen.len() <= MAX_SUM_VALUES)?;
            match *func.as_op(value)? {
                Op::Phi(ref inputs) => {
                    sum.carriers.extend(self.kernels.cycles.headed_by(block));
                    pending.extend(inputs);
                }
                Op::Select([_, a, b]) => pending.extend([a, b]),
                Op::Binary(op @ (BinOp::Add | BinOp::Sub), [a, b])
                    if func.flags(value).contains(Flags::NSW) =>
                {
                    let ((a_low, a_high), (low, high)) =
                        (range_of(func, a).bounds(true), range_of(func, b).bounds(true));
                    let (chain, least, most) = match op {
                        BinOp::Sub => (a, -high, -low),
                        _ if a_high - a_low >= high - low => (a, low, high),
                        _ => (b, a_low, a_high),
                    };
                    sum.additions.push((block, least, most));
                    pending.push(chain);
                }
                _ => return None,
            }
        }
        Some(sum)
    }
}

/// How large a polynomial may be if each of its monomials is as large as `unit`.
fn typical(poly: &Poly, unit: i128) -> i128 {
    poly.constant.abs() + poly.terms().iter().map(|(_, c)| c.abs() * unit).sum::<i128>()
}
