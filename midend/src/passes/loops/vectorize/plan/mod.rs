//! Decides whether a loop can be vectorised, and gathers what the emitter needs to know.

mod accesses;
mod body;
mod dependences;
mod recurrences;

use indexmap::IndexMap;
use jib_ir::{Block, Function, Inst, Op, Value};
use rustc_hash::FxHashSet;

pub(super) use accesses::{Access, Shape, Walk};
pub(super) use body::Body;
pub(super) use dependences::Window;
pub(super) use recurrences::Recurrence;

use super::Obstacle;
use crate::analysis::evolution::{Conditions, Evolution, Poly, Slack};
use crate::passes::loops::context::LoopContext;
use crate::passes::loops::goals;
use crate::transform::{Expander, Kernels, Loop};

/// No vector has more lanes.
const MAX_LANES: u8 = 32;
/// More tests ahead than this cost more than most loops gain.
const MAX_TESTS: usize = 40;

/// A loop that can be vectorised.
pub(super) struct Plan<'k> {
    pub(super) kernels: &'k Kernels,
    pub(super) lp: &'k Loop,
    pub(super) is_outer: bool,
    pub(super) body: Body,
    /// How many rounds there are, unless the loop stops early.
    pub(super) count: Poly,
    /// The values that may differ between lanes.
    pub(super) varying: FxHashSet<Value>,
    /// What each header phi is.
    pub(super) recurrences: Vec<(Inst, Recurrence)>,
    /// The values that hold part of a reduction in each lane.
    pub(super) partial: FxHashSet<Value>,
    /// The steps without a check of their own, in running sums that have checks on others.
    pub(super) unchecked_steps: Vec<Inst>,
    pub(super) accesses: IndexMap<Inst, Access>,
    /// The checks that the conditions stand in for.
    pub(super) settled_checks: Vec<Inst>,
    /// Whether the original loop might end before its count.
    pub(super) may_stop: bool,
    pub(super) conditions: Conditions,
    pub(super) windows: Vec<Window>,
    /// A load from one address, and a store that passes over it in some round.
    pub(super) hazards: Vec<[Inst; 2]>,
    pub(super) max_lanes: u8,
    pub(super) expander: Expander,
}

/// A plan in the making.
struct Draft<'a, 'k> {
    context: &'a LoopContext<'a, 'k>,
    func: &'a Function,
    evolution: Evolution<'a>,
    plan: Plan<'k>,
}

impl<'k> Plan<'k> {
    pub(super) fn of(context: &LoopContext<'_, 'k>, lp: &'k Loop) -> Result<Self, Obstacle> {
        let LoopContext { func, kernels, .. } = *context;
        let mut evolution = Evolution::new(func, kernels, lp);
        let trips = evolution.trips(lp).filter(|trips| trips.exit.from == lp.back_edge.from);
        let trips = trips.ok_or("the number of rounds is not known when it starts")?;
        let body = Body::new(context, lp)?;
        let plan = Plan {
            kernels,
            lp,
            is_outer: kernels.children(lp).any(|inner| body.blocks.contains(&inner.header)),
            count: trips.last.clone() + 2,
            varying: body.varying_values(func, kernels, lp),
            recurrences: Vec::new(),
            partial: FxHashSet::default(),
            unchecked_steps: Vec::new(),
            accesses: IndexMap::new(),
            settled_checks: Vec::new(),
            may_stop: !body.bails.is_empty(),
            conditions: Conditions::default(),
            windows: Vec::new(),
            hazards: Vec::new(),
            max_lanes: MAX_LANES,
            expander: Expander::new(&evolution),
            body,
        };
        let mut draft = Draft { context, func, evolution, plan };
        draft.require_count(&trips.needs).ok_or("its counter may wrap around")?;
        draft.settle_checks();
        draft.classify_recurrences()?;
        draft.classify_accesses()?;
        draft.rule_out_dependences()?;
        if draft.plan.conditions.clauses().len() + draft.plan.windows.len() > MAX_TESTS {
            return Err("too many arrays may overlap; `restrict` would tell them apart");
        }
        Ok(Plan { expander: Expander::new(&draft.evolution), ..draft.plan })
    }

    /// Whether no access needs to be done lane by lane.
    pub(super) fn is_contiguous(&self) -> bool {
        self.accesses
            .values()
            .all(|access| matches!(access.shape, Shape::Uniform) || access.is_contiguous())
    }
}

impl Draft<'_, '_> {
    fn require_count(&mut self, needs: &[Poly]) -> Option<()> {
        self.require(needs.to_vec(), self.plan.lp.header)?;
        self.plan.conditions.allow_computing(&mut self.evolution, &self.plan.count)
    }

    /// Makes the vector loop run only if no goal is ever negative in a block.
    fn require(&mut self, goals: Vec<Poly>, block: Block) -> Option<()> {
        let clauses = self.evolution.ensure(goals, block, Slack::Tight)?;
        self.plan.conditions.add(&mut self.evolution, clauses)
    }

    fn settle_checks(&mut self) {
        let func = self.func;
        let checks: Vec<Inst> = self
            .plan
            .body
            .insts(func)
            .filter(|&inst| matches!(func.op(inst), Op::Check(..)))
            .collect();
        for check in checks {
            let clauses = goals::for_check(&mut self.evolution, check);
            match clauses.and_then(|clauses| self.plan.conditions.add(&mut self.evolution, clauses))
            {
                Some(()) => self.plan.settled_checks.push(check),
                None => self.plan.may_stop = true,
            }
        }
    }
}
