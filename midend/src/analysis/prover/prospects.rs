//! Tells from the definitions of its operands whether a goal is worth a query.
//!
//! Few of the comparisons that ranges leave open are certain. A query can only do better than ranges
//! if something ties the values in the goal down: a fact, a loop, a choice, or another mention of the
//! same value. Looking for that is far cheaper than a query, and a wrong guess only loses a proof.

use jib_ir::{BinOp, CastOp, Op, Value};
use smallvec::SmallVec;

use super::Effort;
use super::goal::Goal;
use super::knowledge::{Knowledge, RANGE_DEPTH};
use super::relations::modelled_operands;
use super::situation::Situation;
use crate::analysis::Range;
use crate::analysis::facts::Position;
use crate::analysis::predicate_info::invertible_operand;

/// A goal with more values is taken to be tied in every way.
const MAX_VALUES: usize = 24;
/// A bound on a narrower value is of use even if it is only that of its type.
const MIN_WILD_WIDTH: u32 = 32;
/// A counter with more values than this is not one whose rounds could be counted.
const MAX_COUNTED_VALUES: i128 = 1 << 16;

bitflags::bitflags! {
    /// What may be known of the values in an operand, beyond their ranges.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct Ties: u8 {
        /// A fact relates one to another value.
        const FACT = 1;
        /// One has been met before.
        const REPEAT = 2;
        /// A definition says more than a range can.
        const SHAPE = 4;
        /// One is a phi or a select that can be split.
        const CHOICE = 8;
        /// One is a loop's phi.
        const LOOP = 16;
    }
}

/// What one operand is computed from.
#[derive(Default)]
struct Side {
    ties: Ties,
    /// The variables that no query looks into.
    leaves: SmallVec<Value, 4>,
}

/// The values behind a goal's operands.
struct Survey<'a> {
    known: &'a Knowledge<'a>,
    situation: &'a Situation,
    goal: &'a Goal,
    seen: SmallVec<Value, MAX_VALUES>,
    repeated: SmallVec<Value, 4>,
    /// The position of the last phi or select. Only earlier values can hide behind those.
    last_merge: Position,
}

impl Knowledge<'_> {
    /// Whether a query has a chance at a goal that ranges have not decided.
    pub(super) fn is_promising(
        &self,
        situation: &Situation,
        goal: &Goal,
        effort: Effort,
        may_split: bool,
    ) -> bool {
        if self.reads_fresh_value(situation, goal) {
            return false;
        }
        let Some((survey, operands, sides)) = Survey::run(self, situation, goal) else {
            return true;
        };
        let mut ties = sides[0].ties | sides[1].ties;
        ties.set(Ties::CHOICE, ties.contains(Ties::CHOICE) && may_split);
        let is_tied = match effort {
            Effort::Glance => ties.contains(Ties::REPEAT) || survey.is_closely_tied(&sides),
            _ => !ties.is_empty(),
        };
        is_tied && !operands.into_iter().any(|operand| survey.is_wild(operand))
    }

    /// Whether one operand was loaded or returned after the other was known, and can be anything.
    /// This needs no survey, so it holds however long the other's definition is.
    fn reads_fresh_value(&self, situation: &Situation, goal: &Goal) -> bool {
        let (Goal::Compare(_, [a, b]) | Goal::Fits(_, [a, b])) = *goal else { return false };
        let position = |value| self.func.as_inst(value).map(|inst| self.facts().before(inst));
        let last = if position(a) > position(b) { a } else { b };
        a != b
            && situation.assumed.is_empty()
            && matches!(self.func.as_op(last), Some(Op::Load { .. } | Op::Call(_)))
            && self.is_free(situation, goal, last)
    }

    /// Whether neither a fact nor its range nor its type says anything of use about a value.
    fn is_free(&self, situation: &Situation, goal: &Goal, value: Value) -> bool {
        (MIN_WILD_WIDTH..=Range::MAX_WIDTH).contains(&self.func.ty(value).bits())
            && !self.has_relations(situation, value, matches!(goal, Goal::Fits(..)))
            && self.range(situation, value, 0).is_full()
    }

    /// Whether a loop's phi may be part of a goal, and not only of the facts that bear on it.
    pub(super) fn may_speak_of_loops(&self, situation: &Situation, goal: &Goal) -> bool {
        Survey::run(self, situation, goal).is_none_or(|(_, _, [first, second])| {
            (first.ties | second.ties).intersects(Ties::LOOP | Ties::CHOICE)
        })
    }
}

impl<'a> Survey<'a> {
    /// The survey of a goal with its two operands, unless there is too much to it.
    #[inline]
    fn run(
        known: &'a Knowledge<'a>,
        situation: &'a Situation,
        goal: &'a Goal,
    ) -> Option<(Self, [Value; 2], [Side; 2])> {
        let (Goal::Compare(_, operands) | Goal::Fits(_, operands)) = *goal else { return None };
        if !situation.assumed.is_empty() || known.func.ty(operands[0]).bits() > Range::MAX_WIDTH {
            return None;
        }
        let (seen, repeated, mut sides): (_, _, [Side; 2]) = Default::default();
        let mut survey = Self { known, situation, goal, seen, repeated, last_merge: 0 };
        for (operand, side) in operands.into_iter().zip(&mut sides) {
            survey.visit(operand, 0, side)?;
        }
        Some((survey, operands, sides))
    }

    /// Adds a value and what it is computed from to a side, unless that makes too many.
    fn visit(&mut self, value: Value, depth: u32, side: &mut Side) -> Option<()> {
        let (known, func, situation) = (self.known, self.known.func, self.situation);
        if func.as_int(value).is_some() {
            return Some(());
        }
        if self.seen.contains(&value) {
            side.ties |= Ties::REPEAT;
            self.repeated.push(value);
            return Some(());
        }
        (self.seen.len() < MAX_VALUES).then(|| self.seen.push(value))?;
        if !side.ties.contains(Ties::FACT) && self.has_facts(value) {
            side.ties |= Ties::FACT;
        }
        // The ranges of the operands have not looked this deep.
        let is_renamed = |&at: &Position| known.info.name_at(value, at) != value.into();
        if depth > RANGE_DEPTH && situation.positions.iter().any(is_renamed) {
            side.ties |= Ties::SHAPE;
        }
        if let Some(input) = situation.input_of(func, value) {
            return self.visit(input, depth, side);
        }
        let is_equality = matches!(self.goal, Goal::Compare(pred, _) if pred.is_equality());
        let ties = match func.as_op(value) {
            Some(Op::Phi(_)) if known.is_loop_phi(value) => Ties::LOOP,
            Some(Op::Phi(_)) => Ties::CHOICE,
            // Its condition may be known, and then it needs no split.
            Some(Op::Select(_)) => Ties::CHOICE | Ties::SHAPE,
            // Ranges have no holes between multiples.
            Some(Op::Binary(BinOp::Mul | BinOp::Shl, _) | Op::PtrAdd { scale: 2.., .. })
                if is_equality =>
            {
                Ties::SHAPE
            }
            _ => Ties::empty(),
        };
        side.ties |= ties;
        if ties.intersects(Ties::LOOP | Ties::CHOICE) {
            self.last_merge = self.last_merge.max(known.facts().before(func.as_inst(value)?));
        }
        let operands = modelled_operands(func, value);
        if operands.is_empty() {
            side.leaves.push(value);
        }
        operands.iter().try_for_each(|&operand| self.visit(operand, depth + 1, side))
    }

    fn has_facts(&self, value: Value) -> bool {
        self.known.has_relations(self.situation, value, matches!(self.goal, Goal::Fits(..)))
    }

    /// Whether both sides are tied, or one is a constant and the other may have had a bound missed.
    fn is_closely_tied(&self, sides: &[Side; 2]) -> bool {
        let known = self.known;
        let is_counter = |&leaf: &Value| {
            known.is_loop_phi(leaf) && known.steps_of(leaf).is_some_and(|steps| steps.is_exact)
        };
        let is_tied =
            |side: &Side| side.ties.contains(Ties::FACT) || side.leaves.iter().any(is_counter);
        let is_short = |&leaf: &Value| {
            let (low, high) = known.range(self.situation, leaf, 0).bounds(true);
            high.saturating_sub(low) < MAX_COUNTED_VALUES
        };
        match sides {
            [side, fixed] | [fixed, side] if fixed.leaves.is_empty() => match &side.leaves[..] {
                // Ranges have made the most of the facts on a single value, but not of a path's.
                [leaf] if self.situation.is_plain() && matches!(self.goal, Goal::Compare(..)) => {
                    side.ties.contains(Ties::LOOP) && is_short(leaf) && is_counter(leaf)
                }
                _ => is_tied(side),
            },
            _ => sides.iter().all(is_tied),
        }
    }

    /// Whether an operand can be anything, whatever the other one is. An extension leaves it wild
    /// enough for a comparison, but not for an overflow.
    fn is_wild(&self, operand: Value) -> bool {
        let (known, func, situation) = (self.known, self.known.func, self.situation);
        if func.ty(operand).bits() < MIN_WILD_WIDTH || self.repeated.contains(&operand) {
            return false;
        }
        let is_free = || known.is_free(situation, self.goal, operand);
        let is_after_merges = |inst| known.facts().before(inst) > self.last_merge;
        match func.as_op(operand) {
            None => self.last_merge == 0 && func.as_const(operand).is_none() && is_free(),
            Some(Op::Load { .. } | Op::Call(_)) => {
                func.as_inst(operand).is_some_and(is_after_merges) && is_free()
            }
            Some(Op::Cast(CastOp::ZExt | CastOp::SExt, _) | Op::Binary(..))
                if matches!(self.goal, Goal::Fits(..)) =>
            {
                false
            }
            Some(_) => (situation.input_of(func, operand))
                .or_else(|| invertible_operand(func, operand))
                .is_some_and(|source| self.is_wild(source)),
        }
    }
}
