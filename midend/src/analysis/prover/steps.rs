//! By how much a loop's phi changes in one round, as far as its definition shows.

use jib_ir::{BinOp, Block, Flags, Op, Type, Value};
use num_integer::gcd;
use smallvec::SmallVec;

use super::candidates::related_phis;
use super::knowledge::Knowledge;
use super::linear::Bounds;
use super::terms::no_wrap;
use crate::analysis::{Range, known_bits};

/// How many values are looked at for one phi, those of inner loops included.
const MAX_VISITS: u32 = 64;
/// So many inputs of a phi count as one more visit.
const INPUTS_PER_VISIT: u32 = 8;
/// A larger distance is not worth knowing, and stays clear of overflow.
const FAR: i128 = 1 << 100;

/// A distance from a phi's value at the start of a round.
#[derive(Clone, Copy, Debug)]
pub(super) struct Steps {
    /// Its bounds, of which one at [`FAR`] or beyond means nothing.
    pub(super) bounds: Bounds,
    /// A number that divides it, or zero if it is zero.
    pub(super) divisor: i128,
    /// The reading in which it is measured.
    pub(super) signed: bool,
    /// Whether nothing wraps around on the way. If something may, all this holds modulo the width.
    pub(super) is_exact: bool,
}

impl Steps {
    /// Whether the phi moves the same way in every round.
    pub(super) fn never_rests(self) -> bool {
        self.bounds.0 > 0 || self.bounds.1 < 0
    }

    fn then(self, next: Self) -> Self {
        let add = |a: i128, b: i128| {
            if a.abs() >= FAR {
                a
            } else if b.abs() >= FAR {
                b
            } else {
                a + b
            }
        };
        let bounds = (add(self.bounds.0, next.bounds.0), add(self.bounds.1, next.bounds.1));
        Self { bounds, ..self.or(next) }
    }

    fn or(self, other: Self) -> Self {
        Self {
            bounds: (self.bounds.0.min(other.bounds.0), self.bounds.1.max(other.bounds.1)),
            divisor: gcd(self.divisor, other.divisor),
            is_exact: self.is_exact && other.is_exact,
            ..self
        }
    }

    /// The distance after any number of these steps up to `rounds`.
    fn repeated(self, rounds: i128) -> Self {
        let total = |step: i128| step.saturating_mul(rounds).clamp(-FAR, FAR);
        Self { bounds: (total(self.bounds.0.min(0)), total(self.bounds.1.max(0))), ..self }
    }
}

impl Knowledge<'_> {
    /// The step of a loop's phi, if each value that returns to it is the phi plus something. Such a
    /// phi is poison for good once it has been.
    pub(super) fn steps_of(&self, phi: Value) -> Option<Steps> {
        *self.steps.borrow_mut().entry(phi).or_insert_with(|| self.walk_round(phi))
    }

    fn walk_round(&self, phi: Value) -> Option<Steps> {
        let in_reading = |signed| Walk { known: self, signed, visits: 0 }.round(phi);
        let is_pointer = self.func.ty(phi) == Type::PTR;
        let first = in_reading(!is_pointer)?;
        if first.is_exact || is_pointer {
            return Some(first);
        }
        in_reading(false).filter(|steps| steps.is_exact).or(Some(first))
    }
}

struct Walk<'a> {
    known: &'a Knowledge<'a>,
    signed: bool,
    visits: u32,
}

/// The distances that have been worked out from one phi, which is the first entry.
type Distances = SmallVec<(Value, Steps), 8>;

impl Walk<'_> {
    fn round(&mut self, phi: Value) -> Option<Steps> {
        let func = self.known.func;
        if func.ty(phi).bits() > Range::MAX_WIDTH {
            return None;
        }
        let rest = Steps { bounds: (0, 0), divisor: 0, signed: self.signed, is_exact: true };
        self.merged(phi, false, &mut SmallVec::from([(phi, rest)]))
    }

    /// The distance of what a phi reads on its entering edges, or on its returning ones.
    fn merged(&mut self, phi: Value, entering: bool, distances: &mut Distances) -> Option<Steps> {
        let (known, func) = (self.known, self.known.func);
        let mut merged: Option<Steps> = None;
        for edge in known.ways_in(func.def_block(phi)?, entering) {
            let steps = self.distance(func.value_on_edge(phi, edge), distances)?;
            merged = Some(merged.map_or(steps, |merged| merged.or(steps)));
        }
        merged
    }

    fn distance(&mut self, value: Value, distances: &mut Distances) -> Option<Steps> {
        if let Some(&(_, steps)) = distances.iter().find(|(seen, _)| *seen == value) {
            return Some(steps);
        }
        let (known, func) = (self.known, self.known.func);
        let (header, block) = (func.def_block(distances[0].0)?, func.def_block(value)?);
        self.visits += 1 + func.as_op(value)?.operands().len() as u32 / INPUTS_PER_VISIT;
        if self.visits > MAX_VISITS || !known.facts().dominators().dominates(header, block) {
            return None;
        }
        let steps = match *func.as_op(value)? {
            Op::Phi(_) if block == header => return None,
            Op::Phi(_) if known.ways_in(block, false).next().is_some() => {
                let (before, inner) = (self.merged(value, true, distances)?, self.round(value)?);
                before.then(inner.repeated(self.max_rounds(block)))
            }
            Op::Phi(_) => self.merged(value, true, distances)?,
            Op::Select([_, a, b]) => self.distance(a, distances)?.or(self.distance(b, distances)?),
            Op::Binary(BinOp::Add, [a, b]) => match self.distance(a, distances) {
                Some(before) => before.then(self.step(value, a, b, 1)?),
                None => self.distance(b, distances)?.then(self.step(value, b, a, 1)?),
            },
            Op::Binary(BinOp::Sub, [a, b]) => {
                self.distance(a, distances)?.then(self.step(value, a, b, -1)?)
            }
            Op::PtrAdd { args: [base, index], scale, .. } => {
                self.distance(base, distances)?.then(self.step(value, base, index, scale.into())?)
            }
            _ => return None,
        };
        distances.push((value, steps));
        Some(steps)
    }

    /// The step of `result = base + amount * scale`.
    fn step(&self, result: Value, base: Value, amount: Value, scale: i128) -> Option<Steps> {
        let (known, func, signed) = (self.known, self.known.func, self.signed);
        let position = known.facts().before(func.as_inst(result)?);
        let (base_range, range) =
            (known.range_at(base, position), known.range_at(amount, position));
        if range.is_empty() {
            return None;
        }
        let flags = func.flags(result);
        let is_inbounds = flags.contains(Flags::INBOUNDS);
        let is_promised = is_inbounds || flags.contains(no_wrap(signed));
        let is_amount_signed = signed || is_inbounds || !is_promised && range.is_negative();
        let bounds = Range::exact(BinOp::Mul, range.bounds(is_amount_signed), (scale, scale));
        let bounds = (bounds.0.clamp(-FAR, FAR), bounds.1.clamp(-FAR, FAR));
        let (low, high) = Range::exact(BinOp::Add, base_range.bounds(signed), bounds);
        let (min, max) = Range::full(range.width()).bounds(signed);
        let divisor = match bounds.0 == bounds.1 && bounds.0.abs() < FAR {
            true => bounds.0.abs(),
            false => scale.abs() << known_bits(func, amount).trailing_zeros().min(32),
        };
        Some(Steps { bounds, divisor, signed, is_exact: is_promised || low >= min && high <= max })
    }

    /// How often a loop can return to its header, as its counters' ranges show.
    fn max_rounds(&self, header: Block) -> i128 {
        let (memo, key) = (&self.known.rounds, (header, self.signed));
        let found = memo.borrow().get(&key).copied();
        found.unwrap_or_else(|| {
            let rounds = self.count_rounds(header);
            memo.borrow_mut().insert(key, rounds);
            rounds
        })
    }

    fn count_rounds(&self, header: Block) -> i128 {
        let (known, func) = (self.known, self.known.func);
        let limit_by = |counter: Value| {
            let mut walk = Walk { known, signed: self.signed, visits: MAX_VISITS - 2 };
            let steps =
                walk.round(counter).filter(|steps| steps.is_exact && steps.never_rests())?;
            let [starts, ends] = [true, false].map(|entering| {
                known.ways_in(header, entering).try_fold(
                    Range::empty(func.ty(counter).bits()),
                    |all, edge| {
                        let (input, position) =
                            (func.value_on_edge(counter, edge), known.facts().on_edge(func, edge));
                        let is_trusted = entering || known.is_trusted(input, position, 2);
                        is_trusted.then(|| all.union(known.range_at(input, position)))
                    },
                )
            });
            let (starts, ends) = (starts?.bounds(steps.signed), ends?.bounds(steps.signed));
            Some(match steps.bounds {
                (least @ 1.., _) => (ends.1 - starts.0) / least,
                (_, least) => (starts.1 - ends.0) / -least,
            })
        };
        related_phis(func, header)
            .filter_map(limit_by)
            .chain(known.rounds_until_used_up(header, &[]))
            .min()
            .unwrap_or(FAR)
            .max(0)
    }
}
