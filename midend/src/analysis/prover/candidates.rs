//! Guesses at what a loop's phi keeps true.

use jib_ir::{BinOp, Block, CastOp, CheckTest, Function, IntPred, Op, Type, Value};
use smallvec::SmallVec;

use super::goal::Sum;
use super::invariants::{Invariant, Standing};
use super::knowledge::Knowledge;
use super::steps::Steps;
use super::terms::no_wrap;
use crate::analysis::{Range, has_range};

/// The most guesses for one phi.
const MAX_CANDIDATES: usize = 32;
/// The most phis of one header that are related to each other.
const MAX_RELATED_PHIS: usize = 12;
/// The most uses that are searched for limits.
const MAX_USES: usize = 48;
/// A bound against a limit is tried as `<`, `<=` and `<= limit + 1`.
const WEAKENINGS: u8 = 2;

type Terms = SmallVec<(i128, Value, bool), 4>;

/// The phis of a header that take part in invariants with its others.
pub(super) fn related_phis(func: &Function, header: Block) -> impl Iterator<Item = Value> {
    let phis = func.phis(header).map(|phi| phi.value()).take(4 * MAX_RELATED_PHIS);
    phis.filter(|&phi| has_range(func.ty(phi)) && func.ty(phi) != Type::I1).take(MAX_RELATED_PHIS)
}

/// A loop's phi.
#[derive(Clone, Copy)]
struct Variable {
    phi: Value,
    /// What it is on every way into the loop.
    start: Option<Value>,
    steps: Option<Steps>,
    range: Range,
}

impl Variable {
    fn may_move(&self, direction: i128) -> bool {
        self.steps
            .is_none_or(|steps| if direction > 0 { steps.bounds.1 > 0 } else { steps.bounds.0 < 0 })
    }

    /// The readings, true for signed, in which the phi may keep an order.
    fn readings(&self, func: &Function) -> &'static [bool] {
        match self.steps {
            Some(Steps { is_exact: true, signed: true, .. }) => &[true],
            Some(Steps { is_exact: true, .. }) => &[false],
            _ if func.ty(self.phi) == Type::PTR => &[false],
            _ if self.range.is_non_negative() => &[true],
            _ => &[true, false],
        }
    }

    fn has_fixed_step(&self) -> bool {
        self.steps.is_some_and(|steps| steps.bounds.0 == steps.bounds.1)
    }
}

/// Collects the candidates for one phi.
pub(super) struct Proposal<'a> {
    known: &'a Knowledge<'a>,
    header: Block,
    own: Variable,
    /// Whether candidates that need a check are wanted too.
    is_guessing: bool,
    candidates: Vec<Invariant>,
}

impl<'a> Proposal<'a> {
    /// What the steps of a loop's phi say about its distance from its start.
    pub(super) fn certain(known: &'a Knowledge<'a>, phi: Value) -> Vec<Invariant> {
        let proposal = known.steps_of(phi).and_then(|_| Self::new(known, phi, false));
        proposal.map_or_else(Vec::new, |proposal| proposal.candidates)
    }

    /// All else that a loop's phi may keep true, on its own or with other phis of its header.
    pub(super) fn guesses(
        known: &'a Knowledge<'a>,
        phi: Value,
        others: impl Iterator<Item = Value>,
    ) -> Vec<Invariant> {
        let Some(mut proposal) = Self::new(known, phi, true) else { return Vec::new() };
        let certain = proposal.candidates.len();
        proposal.add_pace();
        proposal.add_limits();
        others.for_each(|other| proposal.add_relations(other));
        let is_new = |(index, candidate): (usize, Invariant)| {
            (index >= certain || candidate.standing != Standing::Proven).then_some(candidate)
        };
        proposal.candidates.into_iter().enumerate().filter_map(is_new).collect()
    }

    /// Starts with the phi's progress.
    fn new(known: &'a Knowledge<'a>, phi: Value, is_guessing: bool) -> Option<Self> {
        let header = known.func.def_block(phi).expect("a phi is in a block");
        // Induction needs every cycle through the header to start there.
        if known.ways_in(header, true).any(|edge| !known.facts().is_forward(known.func, edge)) {
            return None;
        }
        let own = variable(known, header, phi);
        let mut proposal = Self { known, header, own, is_guessing, candidates: Vec::new() };
        proposal.add_progress();
        Some(proposal)
    }

    /// Adds what the phi's steps say or suggest about its distance from its start.
    fn add_progress(&mut self) {
        let (own, func) = (self.own, self.known.func);
        let Some(start) = own.start else { return };
        for &signed in own.readings(func) {
            let distance = |sign: i128| -> Terms {
                SmallVec::from([(sign, own.phi, signed), (-sign, start, signed)])
            };
            let (low, high) = own.steps.map_or((i128::MIN, i128::MAX), |steps| steps.bounds);
            let is_exact = own.steps.is_some_and(|steps| steps.is_exact);
            for (sign, step) in [(1, high), (-1, low)] {
                if step.unsigned_abs() < 1 << (own.range.width().min(Range::MAX_WIDTH) - 1) {
                    let rounds = (step != 0).then_some((-sign * step, self.header));
                    let sum = Sum { terms: distance(sign), rounds, constant: 0, pace: None };
                    self.add(sum, if is_exact { Standing::Proven } else { Standing::TrueOnEntry });
                }
                if low < 0 && high > 0 {
                    self.add(
                        Sum { terms: distance(sign), ..Sum::default() },
                        Standing::TrueOnEntry,
                    );
                }
            }
        }
        if let Some(steps @ Steps { divisor: 2.., .. }) =
            own.steps.filter(|s| !s.is_exact || !own.has_fixed_step())
        {
            // Wrapping around keeps only the powers of two that divide the step.
            let twos = 1 << steps.divisor.trailing_zeros().min(own.range.width());
            let modulus = if steps.is_exact { steps.divisor } else { twos };
            let terms = SmallVec::from([(1, own.phi, steps.signed), (-1, start, steps.signed)]);
            if modulus > 1
                && let Some(added) =
                    self.add(Sum { terms, constant: 0, rounds: None, pace: None }, Standing::Proven)
            {
                added.modulus = Some(modulus);
            }
        }
    }

    /// Adds that a phi which moves by a fixed value has done so once in each round.
    fn add_pace(&mut self) {
        let (known, func, phi) = (self.known, self.known.func, self.own.phi);
        let mut inputs =
            known.ways_in(self.header, false).map(|edge| func.value_on_edge(phi, edge));
        let (Some(start), Some(next), None) = (self.own.start, inputs.next(), inputs.next()) else {
            return;
        };
        let (pace, direction) =
            match func.as_op(next) {
                Some(
                    &(Op::Binary(BinOp::Add, [own, pace]) | Op::Binary(BinOp::Add, [pace, own])),
                ) if own == phi => (pace, 1),
                Some(&Op::Binary(BinOp::Sub, [own, pace])) if own == phi => (pace, -1),
                _ => return,
            };
        if func.as_const(pace).is_some() || !self.is_fixed(pace) {
            return;
        }
        for (&signed, sign) in
            self.own.readings(func).iter().flat_map(|signed| [(signed, 1), (signed, -1)])
        {
            let is_exact = func.flags(next).contains(no_wrap(signed));
            let terms = SmallVec::from([(sign, phi, signed), (-sign, start, signed)]);
            let sum = Sum {
                terms,
                rounds: Some((-sign * direction, self.header)),
                pace: Some((pace, signed)),
                constant: 0,
            };
            if let Some(added) =
                self.add(sum, if is_exact { Standing::Proven } else { Standing::TrueOnEntry })
            {
                added.must_be_trusted.push(pace);
            }
        }
    }

    /// Adds bounds by whatever the phi, or its next value, is compared with and the loop leaves alone.
    fn add_limits(&mut self) {
        let (known, func) = (self.known, self.known.func);
        let seed = |value| Derived { value, offset: 0, addend: None, reading: None };
        let mut derived: SmallVec<Derived, 8> = SmallVec::from([seed(self.own.phi)]);
        for edge in known.ways_in(self.header, false).take(4) {
            let input = func.value_on_edge(self.own.phi, edge);
            if !self.is_fixed(input) && derived.iter().all(|seen| seen.value != input) {
                derived.push(seed(input));
            }
        }
        let (mut next, mut uses_left) = (0, MAX_USES);
        while let Some(&from) = derived.get(next) {
            next += 1;
            for usage in func.uses(from.value).take(uses_left) {
                uses_left -= 1;
                let other = |operands: [Value; 2]| operands[1 - usage.index as usize];
                match *func.op(usage.user) {
                    Op::Icmp(pred, operands) => self.add_limit(from, pred, other(operands)),
                    Op::Check(kind, operands) => {
                        if let CheckTest::Holds(pred) = kind.test() {
                            self.add_limit(from, pred, other(operands));
                        }
                    }
                    _ => {
                        let result = self.derive(from, usage.user.value(), usage.index);
                        derived.extend(
                            result.filter(|new| derived.iter().all(|seen| seen.value != new.value)),
                        );
                    }
                }
            }
        }
    }

    /// What a value is in terms of the phi, given that its operand with this index is `from`.
    fn derive(&self, from: Derived, value: Value, index: u32) -> Option<Derived> {
        let func = self.known.func;
        let (amount, scale) = match *func.as_op(value)? {
            Op::Cast(op @ (CastOp::SExt | CastOp::ZExt), _) if !func.ty(value).is_vector() => {
                return Some(Derived {
                    value,
                    reading: from.reading.or(Some(op == CastOp::SExt)),
                    ..from
                });
            }
            Op::Binary(BinOp::Add, operands) => (operands[1 - index as usize], 1),
            Op::Binary(BinOp::Sub, [_, amount]) if index == 0 => (amount, -1),
            Op::PtrAdd { args: [_, amount], scale, .. } if index == 0 => (amount, scale.into()),
            _ => return None,
        };
        match func.as_int(amount) {
            Some(constant) => {
                let offset = i128::from(i32::try_from(constant.signed().checked_mul(scale)?).ok()?);
                Some(Derived { value, offset: from.offset + offset, ..from })
            }
            None if from.addend.is_none() && self.is_fixed(amount) => {
                Some(Derived { value, addend: Some((scale, amount)), ..from })
            }
            None => None,
        }
    }

    fn add_limit(&mut self, from: Derived, pred: IntPred, limit: Value) {
        let (own, func) = (self.own, self.known.func);
        let is_pointer = func.ty(limit) == Type::PTR;
        if !self.is_fixed(limit) || is_pointer && func.as_int(limit).is_some() {
            return;
        }
        let readings: &[bool] = match pred.is_equality() {
            true if is_pointer => &[false],
            true => &[true, false],
            false => &[pred.is_signed()],
        };
        for (&signed, sign) in readings.iter().flat_map(|signed| [(signed, 1), (signed, -1)]) {
            let mut terms: Terms = SmallVec::from([
                (sign, own.phi, from.reading.unwrap_or(signed)),
                (-sign, limit, signed),
            ]);
            terms.extend(
                from.addend.map(|(scale, addend)| (sign * scale, addend, signed || is_pointer)),
            );
            if own.may_move(sign) {
                let is_monotone =
                    own.steps.is_some_and(|steps| steps.is_exact) && !own.may_move(-sign);
                let sum = Sum { terms, constant: sign * from.offset + 1, ..Sum::default() };
                if let Some(added) = self.add(sum, Standing::Guessed) {
                    added.unless_at = own.start.filter(|_| is_monotone && !pred.is_equality());
                }
            }
        }
    }

    /// Adds relations with another phi of the header.
    fn add_relations(&mut self, other: Value) {
        let (own, func) = (self.own, self.known.func);
        let other = variable(self.known, self.header, other);
        let is_alike = func.ty(own.phi) == func.ty(other.phi);
        let are_tied = are_tied(self.known, self.header, own.phi, other.phi);
        for &signed in own.readings(func).iter().filter(|_| is_alike && are_tied) {
            for sign in
                [1, -1].into_iter().filter(|&sign| own.may_move(sign) || other.may_move(-sign))
            {
                let terms = SmallVec::from([(sign, own.phi, signed), (-sign, other.phi, signed)]);
                self.add(Sum { terms, rounds: None, constant: 1, pace: None }, Standing::Guessed);
            }
        }
        let (Some(own_start), Some(other_start)) = (own.start, other.start) else { return };
        let (Some(own_steps), Some(other_steps)) = (own.steps, other.steps) else { return };
        // The number of rounds already relates a fixed step to any other.
        if own.has_fixed_step() || other.has_fixed_step() {
            return;
        }
        let travel = |own_sign: i128, other_sign: i128| -> Terms {
            // Sizes that may wrap around are more likely to be kept in order as unsigned numbers.
            let reading = |steps: Steps, range: Range| {
                steps.signed && (steps.is_exact || range.is_non_negative())
            };
            let (first, second) =
                (reading(own_steps, own.range), reading(other_steps, other.range));
            SmallVec::from([
                (own_sign, own.phi, first),
                (-own_sign, own_start, first),
                (other_sign, other.phi, second),
                (-other_sign, other_start, second),
            ])
        };
        let opposed = if own.may_move(1) == other.may_move(1) { -1 } else { 1 };
        for sign in [1, -1] {
            self.add(
                Sum { terms: travel(sign, sign * opposed), ..Sum::default() },
                Standing::TrueOnEntry,
            );
            // As in a merge, where each round advances one of two cursors.
            if own_steps.bounds == other_steps.bounds && own_steps.bounds == (0, 1) {
                let rounds = Some((-sign, self.header));
                self.add(
                    Sum { terms: travel(sign, sign), rounds, constant: 0, pace: None },
                    Standing::TrueOnEntry,
                );
            }
        }
    }

    /// Whether a value is defined before the loop.
    fn is_fixed(&self, value: Value) -> bool {
        let dominators = self.known.facts().dominators();
        let block = self.known.func.def_block(value);
        block.is_none_or(|block| block != self.header && dominators.dominates(block, self.header))
    }

    /// Adds a candidate, unless it needs a check and is not worth one.
    fn add(&mut self, mut sum: Sum, standing: Standing) -> Option<&mut Invariant> {
        if standing == Standing::Guessed {
            // One spelling, so that a guess is not made in both readings where they are the same.
            let position = self.known.facts().entry_of(self.header);
            for (_, value, signed) in &mut sum.terms {
                *signed |= self.known.range_at(*value, position).is_non_negative();
            }
        }
        let mut weakenings = 0;
        if standing != Standing::Proven {
            let has_room = self.is_guessing && self.candidates.len() < MAX_CANDIDATES;
            let is_wanted = has_room && self.candidates.iter().all(|old| old.sum != sum);
            let excess = is_wanted.then(|| self.excess_by_ranges(&sum)).filter(|&it| it > 0)?;
            if standing == Standing::Guessed {
                // A guess is not weakened until it says nothing.
                weakenings = (excess - 1).min(WEAKENINGS.into()) as u8;
            }
        }
        let func = self.known.func;
        // A phi that cannot recover from poison vouches for its start.
        let is_vouched = |index: usize| {
            standing != Standing::Guessed
                && index % 2 == 1
                && self.stays_poison(sum.terms[index - 1].1)
        };
        let operands = sum.terms.iter().enumerate().filter(|&(index, _)| !is_vouched(index));
        let must_be_trusted =
            operands.map(|(_, term)| term.1).filter(|&v| func.as_inst(v).is_some()).collect();
        self.candidates.push(Invariant::new(
            self.header,
            sum,
            standing,
            weakenings,
            must_be_trusted,
        ));
        self.candidates.last_mut()
    }

    /// Whether a phi that is poison in one round is so in the next, or gets no further.
    fn stays_poison(&self, phi: Value) -> bool {
        let known = self.known;
        let is_counter =
            if phi == self.own.phi { self.own.steps } else { known.steps_of(phi) }.is_some();
        is_counter
            || known
                .ways_in(self.header, false)
                .all(|edge| known.is_trusted(phi, known.facts().on_edge(known.func, edge), 0))
    }

    /// The most that a sum can be, going by the ranges of its values.
    fn excess_by_ranges(&self, sum: &Sum) -> i128 {
        let position = self.known.facts().entry_of(self.header);
        let greatest =
            sum.terms.iter().try_fold(sum.constant, |total, &(factor, value, signed)| {
                let (low, high) = self.known.range_at(value, position).bounds(signed);
                total.checked_add(factor.checked_mul(if factor > 0 { high } else { low })?)
            });
        greatest.filter(|_| sum.rounds.is_none()).unwrap_or(i128::MAX)
    }
}

/// A value that is the phi, or its next value, plus something that the loop leaves alone.
#[derive(Clone, Copy)]
struct Derived {
    value: Value,
    offset: i128,
    addend: Option<(i128, Value)>,
    /// How the phi is read, if it has been extended.
    reading: Option<bool>,
}

fn variable(known: &Knowledge, header: Block, phi: Value) -> Variable {
    let range = known.range_at(phi, known.facts().entry_of(header));
    Variable { phi, start: known.start_of(phi), steps: known.steps_of(phi), range }
}

/// Whether the program compares or subtracts two phis or their next values, or starts them alike, or
/// remembers one in the other.
fn are_tied(known: &Knowledge, header: Block, first: Value, second: Value) -> bool {
    let func = known.func;
    let values = |phi: Value| -> SmallVec<Value, 4> {
        let inputs = known.ways_in(header, false).take(3).map(|edge| func.value_on_edge(phi, edge));
        std::iter::once(phi).chain(inputs.filter(|&input| func.as_inst(input).is_some())).collect()
    };
    let others = values(second);
    let meets_other = |user| match func.op(user) {
        Op::Icmp(_, operands) | Op::Check(_, operands) | Op::Binary(BinOp::Sub, operands) => {
            operands.iter().any(|operand| others.contains(operand))
        }
        _ => false,
    };
    let remembers = |keeper: Value, kept: Value| {
        let merges = values(keeper).into_iter().skip(1).filter_map(|input| func.as_op(input));
        merges
            .filter(|op| matches!(op, Op::Phi(_) | Op::Select(_)))
            .any(|op| op.operands().iter().take(4).any(|&input| input == kept))
    };
    remembers(first, second)
        || remembers(second, first)
        || known
            .ways_in(header, true)
            .all(|edge| func.value_on_edge(first, edge) == func.value_on_edge(second, edge))
        || values(first).into_iter().any(|value| func.users(value).take(MAX_USES).any(meets_other))
}
