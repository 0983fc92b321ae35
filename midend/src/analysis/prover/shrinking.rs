//! Bounds the rounds of a loop that uses up a value: by dividing it, or by clearing its lowest bit.
//!
//! ```text
//! do digits[--at] = x % 10; while (x /= 10);     // at most 9 rounds after the first, for 32 bits
//! ```

use jib_ir::{BinOp, Block, Edge, Op, Value};

use super::candidates::related_phis;
use super::knowledge::Knowledge;
use crate::analysis::Range;
use crate::analysis::facts::Position;

/// What one round does to a value's magnitude.
#[derive(Clone, Copy, PartialEq)]
enum Shrinkage {
    Divided { by: u128, signed: bool },
    LosesBit,
}

impl Shrinkage {
    /// The least and the greatest magnitude in a range.
    fn magnitudes(self, range: Range) -> (u128, u128) {
        if !matches!(self, Self::Divided { signed: true, .. }) {
            let (least, most) = range.bounds(false);
            return (least.unsigned_abs(), most.unsigned_abs());
        }
        let ends = range.intervals().flat_map(|(low, high)| [low, high]).map(i128::unsigned_abs);
        ends.fold((u128::MAX, 0), |(least, most), end| (least.min(end), most.max(end)))
    }

    /// How many rounds can leave at least `rest` of at most `whole`.
    fn rounds(self, whole: u128, rest: u128) -> Option<i128> {
        let quotient = whole.checked_div(rest)?;
        let rounds = match self {
            Self::Divided { by, .. } => quotient.checked_ilog(by),
            Self::LosesBit => whole.checked_ilog2(),
        };
        Some(rounds.unwrap_or(0).into())
    }
}

impl Knowledge<'_> {
    /// How often a loop can have returned to its header when these positions are reached, if one of
    /// its phis would be used up otherwise.
    pub(super) fn rounds_until_used_up(
        &self,
        header: Block,
        positions: &[Position],
    ) -> Option<i128> {
        let (func, facts) = (self.func, self.facts());
        let limit_by = |phi: Value| {
            let mut returns = self.ways_in(header, false).map(|edge| self.shrinkage(phi, edge));
            let shrinkage =
                returns.next()?.filter(|&first| returns.all(|other| other == Some(first)))?;
            // Such a phi stays poison, so a later value that is none vouches for its start.
            let start = |edge: Edge| {
                self.range_at(func.value_on_edge(phi, edge), facts.on_edge(func, edge))
            };
            let whole =
                self.ways_in(header, true).map(|edge| shrinkage.magnitudes(start(edge)).1).max()?;
            let leaving = |value: Value, position: Position| {
                let rest = shrinkage.magnitudes(self.range_at(value, position)).0;
                shrinkage.rounds(whole, rest).filter(|_| self.is_trusted_at(value, position))
            };
            let on_return = |edge: Edge| {
                let position = facts.on_edge(func, edge);
                leaving(func.value_on_edge(phi, edge), position)
                    .or(leaving(phi, position).map(|rounds| rounds + 1))
            };
            let at_all = self
                .ways_in(header, false)
                .try_fold(0, |most, edge| Some(on_return(edge)?.max(most)));
            positions.iter().filter_map(|&position| leaving(phi, position)).chain(at_all).min()
        };
        related_phis(func, header)
            .filter(|&phi| func.ty(phi).bits() <= Range::MAX_WIDTH)
            .filter_map(limit_by)
            .min()
    }

    fn shrinkage(&self, phi: Value, edge: Edge) -> Option<Shrinkage> {
        let func = self.func;
        let &Op::Binary(op, [a, b]) = func.as_op(func.value_on_edge(phi, edge))? else {
            return None;
        };
        let is_one_less = |value: Value| {
            matches!(func.as_op(value), Some(&Op::Binary(BinOp::Add, [x, step]))
                if x == phi && func.as_int(step).is_some_and(|step| step.is_all_ones()))
        };
        if op == BinOp::And && (a == phi && is_one_less(b) || b == phi && is_one_less(a)) {
            return Some(Shrinkage::LosesBit);
        }
        let constant = func.as_int(b).filter(|_| a == phi)?;
        let power = || 1u128.checked_shl(constant.unsigned().try_into().ok()?);
        let (by, signed) = match op {
            BinOp::UDiv => (constant.unsigned(), false),
            BinOp::SDiv => (constant.signed().unsigned_abs(), true),
            BinOp::LShr => (power()?, false),
            BinOp::AShr
                if self.range_at(phi, self.facts().on_edge(func, edge)).is_non_negative() =>
            {
                (power()?, false)
            }
            _ => return None,
        };
        (by >= 2).then_some(Shrinkage::Divided { by, signed })
    }
}
