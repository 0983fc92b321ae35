//! How much work each question gets.
//!
//! Work is counted in steps, which are values expanded and rows made, so that no answer depends on
//! the clock.

use jib_ir::Function;

use super::Prover;
use super::goal::{Goal, Outcomes};
use super::situation::Situation;
use crate::{PassContext, Threshold};

/// The steps that each instruction adds to a function's budget. Once that is spent, questions get
/// only small queries, and after half as much again only ranges.
pub const STEPS_PER_INSTRUCTION: Threshold =
    Threshold { name: "prover-steps-per-instruction", default: 30 };
/// The steps that even the smallest function may take.
const MIN_STEPS: i64 = 30_000;
/// More instructions than an interpreter's main loop has add nothing to the budget.
const MAX_PAID_SIZE: usize = 30_000;
/// Enough to find the invariants of a few plain loops.
const SPARE_STEPS: i64 = 3_000;

/// For a query while the function's budget lasts: room for a chain of a hundred facts.
const AMPLE: Allowance = Allowance { nodes: 120, steps: 3000, multiplies: true };
/// For the check of a guessed invariant. Most are wrong, and the right ones take few steps.
const FOR_A_GUESS: Allowance = Allowance { steps: 500, ..AMPLE };
/// For a cheap query, which a thorough one mostly follows.
const MODEST: Allowance = Allowance { nodes: 32, steps: 300, ..AMPLE };
/// For a question that is hardly ever decided, and then by a short elimination.
const BRIEF: Allowance = Allowance { steps: 200, ..AMPLE };
/// For a glance, and for any query once the budget is spent.
const SCANT: Allowance = Allowance { nodes: 12, steps: 60, multiplies: false };

/// How hard the prover tries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// It looks only at the nearest facts, for passes that ask very many questions.
    Glance,
    /// It looks at all facts, and at what the steps of counters say.
    Direct,
    /// It also splits a few cases.
    Cheap,
    /// It also guesses and checks loop invariants, and splits more cases.
    Thorough,
}

impl Effort {
    /// How deep splits into cases may be nested.
    pub(super) fn splits(self) -> u32 {
        match self {
            Self::Glance | Self::Direct => 0,
            Self::Cheap => 2,
            Self::Thorough => 4,
        }
    }
}

/// How much work one query may do.
#[derive(Clone, Copy, Debug)]
pub(super) struct Allowance {
    /// Values that are expanded.
    pub(super) nodes: usize,
    /// Rows that an elimination makes.
    pub(super) steps: i32,
    /// Whether rows are multiplied to relate products, which makes dozens of them.
    pub(super) multiplies: bool,
}

/// The steps that the questions about one function may take.
pub(super) struct Budget {
    /// After so many in all, queries are small.
    credit: i64,
    /// After so many in all, there are none.
    limit: i64,
    /// What questions without an answer may still take, before all are asked directly.
    patience: i64,
}

impl Budget {
    pub(super) fn new(func: &Function, cx: &PassContext) -> Self {
        let paid_size = func.inst_count().min(MAX_PAID_SIZE) as i64;
        let credit = MIN_STEPS + i64::from(cx.threshold(STEPS_PER_INSTRUCTION)) * paid_size;
        Self { credit, limit: credit + credit / 2, patience: credit }
    }
}

impl Prover<'_> {
    /// Leaves few steps for cases and new loop invariants, as the questions to come matter less.
    pub fn economise(&mut self) {
        self.budget.patience = SPARE_STEPS + self.known.func.inst_count() as i64;
    }

    /// Changes how hard the prover tries from now on, and gives how hard it has tried so far.
    pub fn replace_effort(&mut self, effort: Effort) -> Effort {
        std::mem::replace(&mut self.effort, effort)
    }

    /// Some of the `wanted` outcomes that are impossible, as far as patience allows.
    pub(super) fn rule_out(
        &mut self,
        situation: &Situation,
        goal: &Goal,
        wanted: Outcomes,
    ) -> Outcomes {
        let (effort, credit, start) = (self.effort, self.budget.credit, self.trace.cost);
        match self.budget.patience {
            patience @ 1.. => self.budget.credit = credit.min(start + patience),
            _ => self.effort = effort.min(Effort::Direct),
        }
        let impossible = self.rule_out_by_guessing(situation, goal, wanted);
        (self.effort, self.budget.credit) = (effort, credit);
        if impossible.is_empty() {
            self.budget.patience -= self.trace.cost - start;
        }
        impossible
    }

    /// Whether there are steps left for more than small queries.
    pub(super) fn has_credit(&self) -> bool {
        self.trace.cost < self.budget.credit
    }

    /// What the next query may do, if there may be one.
    pub(super) fn allowance(&self) -> Option<Allowance> {
        Some(match self.effort {
            _ if self.trace.cost >= self.budget.limit => return None,
            Effort::Glance => self.has_credit().then_some(SCANT)?,
            _ if !self.has_credit() => SCANT,
            Effort::Direct => BRIEF,
            Effort::Cheap => MODEST,
            Effort::Thorough if self.is_guessing => FOR_A_GUESS,
            Effort::Thorough => AMPLE,
        })
    }
}
