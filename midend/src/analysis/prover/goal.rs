//! The questions that the prover answers.

use jib_ir::{Block, CheckTest, Function, IntPred, Op, OverflowOp, Value};
use smallvec::SmallVec;

use crate::analysis::has_range;

/// A statement that may hold or fail.
#[derive(Clone, Debug)]
pub(super) enum Goal {
    Compare(IntPred, [Value; 2]),
    Fits(OverflowOp, [Value; 2]),
    NotPositive(Box<Sum>),
}

/// A sum of values in exact integers.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Sum {
    /// Each factor, with a value and whether that is read as signed.
    pub(super) terms: SmallVec<(i128, Value, bool), 4>,
    /// A factor of the number of times that a loop has returned to its header since it was entered.
    pub(super) rounds: Option<(i128, Block)>,
    /// A value that the loop leaves alone, and its reading, as a further factor of the rounds.
    pub(super) pace: Option<(Value, bool)>,
    pub(super) constant: i128,
}

bitflags::bitflags! {
    /// Outcomes of a goal.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct Outcomes: u8 {
        const HOLDS = 1;
        const FAILS = 2;
    }
}

impl Outcomes {
    /// The outcome that is impossible if the goal has this truth.
    pub(super) fn ruled_out_by(truth: bool) -> Self {
        if truth { Self::FAILS } else { Self::HOLDS }
    }

    /// The truth of a goal whose impossible outcomes these are.
    pub(super) fn remaining_truth(self) -> Option<bool> {
        (!self.is_empty()).then(|| self.contains(Self::FAILS))
    }
}

impl Goal {
    /// The goal that a check passes, for the checks that make one statement.
    pub(super) fn of_check(test: CheckTest, a: Value, b: Value) -> Option<Self> {
        match test {
            CheckTest::Holds(pred) => Some(Self::Compare(pred, [a, b])),
            CheckTest::Fits(op) => Some(Self::Fits(op, [a, b])),
            CheckTest::QuotientFits => None,
        }
    }

    /// The goal that a comparison of integers or pointers holds.
    pub(super) fn of_comparison(func: &Function, comparison: Value) -> Option<Self> {
        let &Op::Icmp(pred, operands) = func.as_op(comparison)? else { return None };
        has_range(func.ty(operands[0])).then_some(Self::Compare(pred, operands))
    }

    /// The same goal about other values, if each has a counterpart.
    pub(super) fn translated(&self, translate: impl Fn(Value) -> Option<Value>) -> Option<Self> {
        let both = |[a, b]: [Value; 2]| Some([translate(a)?, translate(b)?]);
        Some(match self {
            Self::Compare(pred, operands) => Self::Compare(*pred, both(*operands)?),
            Self::Fits(op, operands) => Self::Fits(*op, both(*operands)?),
            Self::NotPositive(sum) => {
                let mut sum = sum.clone();
                for (_, value, _) in &mut sum.terms {
                    *value = translate(*value)?;
                }
                Self::NotPositive(sum)
            }
        })
    }
}
