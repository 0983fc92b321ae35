//! Chooses the loop of a nest to version, and what its fast copy can do without.

use jib_ir::{Inst, Op, Value};
use rustc_hash::FxHashSet;

use super::super::context::LoopContext;
use super::super::goals;
use super::super::memory::{LoopMemory, promotion};
use crate::analysis::evolution::{Clause, Conditions, Evolution, Slack};
use crate::analysis::{cost, is_readable_after, plain_access};
use crate::transform::{Expander, Loop, Promotion};

/// Each attempt gives up on the loads that the one before could not move.
const MAX_ATTEMPTS: usize = 4;
/// More tests than this are too much code.
const MAX_CLAUSES: usize = 48;
/// About how many instructions a clause takes.
const CLAUSE_COST: f64 = 2.5;
/// A copy must save at least this share of the loop's instructions.
const MIN_SAVING: f64 = 0.04;
/// The share of the inner loops' gain that one copy of the whole nest must reach: less if it does
/// all that they do, since it is one copy for several, and more if not.
const SHARE_IF_COVERING: f64 = 0.7;
const SHARE_OTHERWISE: f64 = 1.2;

/// How to make the fast copy of a loop.
pub(super) struct Plan<'k> {
    pub(super) lp: &'k Loop,
    pub(super) expander: Expander,
    pub(super) conditions: Conditions,
    /// The checks that the conditions stand in for.
    pub(super) checks: Vec<Inst>,
    /// What leaves the loop, in order, each with the number of clauses that must pass first.
    pub(super) hoists: Vec<(usize, Inst)>,
    pub(super) promotions: Vec<Promotion>,
    /// The instructions saved for each call of the function, less those spent on tests.
    gain: f64,
}

impl Plan<'_> {
    /// Whether this removes every check, and promotes every location, that another plan does.
    fn covers(&self, other: &Self) -> bool {
        let is_promoted =
            |access: Inst| self.promotions.iter().any(|own| own.accesses.contains(&access));
        other.checks.iter().all(|check| self.checks.contains(check))
            && other.promotions.iter().all(|promotion| is_promoted(promotion.accesses[0]))
    }
}

/// One try at a plan, in which some loads are taken not to change.
struct Attempt<'a, 'k> {
    context: &'a LoopContext<'a, 'k>,
    evolution: Evolution<'a>,
    memory: Option<&'a LoopMemory>,
    plan: Plan<'k>,
    /// The accesses that the first round surely reaches once the conditions hold.
    reached: Vec<Inst>,
    /// Loads that turned out to have to stay.
    stuck: Vec<Inst>,
}

/// The plan for a loop, or those for the loops inside it if they do better.
pub(super) fn best_plans<'k>(
    context: &LoopContext<'_, 'k>,
    lp: &'k Loop,
    max_size: u32,
) -> Vec<Plan<'k>> {
    let inner: Vec<Plan> = context
        .kernels
        .children(lp)
        .flat_map(|child| best_plans(context, child, max_size))
        .collect();
    let inner_gain: f64 = inner.iter().map(|plan| plan.gain).sum();
    let is_better = |own: &Plan| {
        let covers_all = inner.iter().all(|plan| own.covers(plan));
        own.gain >= inner_gain * if covers_all { SHARE_IF_COVERING } else { SHARE_OTHERWISE }
    };
    let own = (lp.size <= max_size && lp.deserves_growth).then(|| plan(context, lp)).flatten();
    own.filter(is_better).map_or(inner, |own| vec![own])
}

fn plan<'k>(context: &LoopContext<'_, 'k>, lp: &'k Loop) -> Option<Plan<'k>> {
    let func = context.func;
    let memory = LoopMemory::new(func, &lp.blocks);
    let mut stuck: Vec<Inst> = Vec::new();
    for tries in 1..=MAX_ATTEMPTS {
        let memory = memory.as_ref().filter(|_| tries < MAX_ATTEMPTS);
        let evolution =
            Evolution::assuming(func, context.kernels, lp, unchanging(context, lp, memory, &stuck));
        let plan = Plan {
            lp,
            expander: Expander::new(&evolution),
            conditions: Conditions::default(),
            checks: Vec::new(),
            hoists: Vec::new(),
            promotions: Vec::new(),
            gain: 0.0,
        };
        let mut attempt =
            Attempt { context, evolution, memory, plan, reached: Vec::new(), stuck: Vec::new() };
        attempt.walk();
        if attempt.stuck.is_empty() {
            return attempt.finish();
        }
        stuck.append(&mut attempt.stuck);
    }
    None
}

/// The values that would not change in a loop if its stores overlapped none of its fixed loads.
fn unchanging(
    context: &LoopContext,
    lp: &Loop,
    memory: Option<&LoopMemory>,
    stuck: &[Inst],
) -> FxHashSet<Value> {
    let func = context.func;
    let mut values: FxHashSet<Value> = FxHashSet::default();
    for inst in lp.insts(func) {
        let is_fixed = |value: &Value| {
            values.contains(value) || context.kernels.cycles.is_invariant(func, lp.cycle, *value)
        };
        let can_be_ruled_out = |rival: Inst| {
            plain_access(func, rival).is_some_and(|(address, _)| address != func.operands(inst)[0])
        };
        let is_unchanging = func.operands(inst).iter().all(is_fixed)
            && match (func.op(inst), memory) {
                (Op::Load { volatile: false, .. }, Some(memory)) => {
                    !stuck.contains(&inst)
                        && memory
                            .rivals(func, &context.aliases, &[inst], false)
                            .all(can_be_ruled_out)
                }
                _ => func.is_speculatable(inst),
            };
        if is_unchanging {
            values.insert(inst.value());
        }
    }
    values
}

impl<'k> Attempt<'_, 'k> {
    /// Follows the first round, removing checks and moving loads in the order in which they run.
    fn walk(&mut self) {
        let (func, kernels, lp) = (self.context.func, self.context.kernels, self.plan.lp);
        // Whether nothing so far can have stopped the first round, apart from the loop's own test.
        let mut is_unhindered = true;
        let mut is_past_test = false;
        for &block in &lp.blocks {
            for inst in func.body(block) {
                let is_reached = is_unhindered && kernels.runs_every_round(lp, block);
                if matches!(func.op(inst), Op::Check(..)) && self.remove_check(inst).is_some() {
                    continue;
                }
                is_unhindered &= !func.op(inst).is_observable();
                if let Some((address, _)) = plain_access(func, inst)
                    && is_reached
                    && self.evolution.is_fixed(address)
                    && (!is_past_test || self.require_first_round().is_some())
                {
                    self.reached.push(inst);
                }
                if self.evolution.is_fixed(inst.value()) {
                    self.hoist(inst);
                }
            }
            for edge in func.edges(block) {
                if self.evolution.trips(lp).is_some_and(|trips| trips.exit == edge) {
                    is_past_test = true;
                } else {
                    is_unhindered &= kernels.cycles.innermost(func.target(edge)) == Some(lp.cycle);
                }
            }
        }
        let hoisted = self.plan.hoists.iter().map(|&(_, inst)| inst);
        let loads: Vec<Inst> = hoisted.filter(|&inst| func.op(inst).may_read()).collect();
        for load in loads {
            if self.separate(&[load], false).is_none() {
                self.stuck.push(load);
            }
        }
    }

    fn remove_check(&mut self, check: Inst) -> Option<()> {
        let clauses = goals::for_check(&mut self.evolution, check)?;
        self.require(clauses)?;
        self.plan.checks.push(check);
        self.credit(check);
        Some(())
    }

    /// Makes sure that the loop's own test lets the first round go on.
    fn require_first_round(&mut self) -> Option<()> {
        let trips = self.evolution.trips(self.plan.lp)?;
        let goals = [&trips.needs[..], std::slice::from_ref(&trips.span)].concat();
        let clauses = self.evolution.ensure(goals, self.plan.lp.header, Slack::Tight)?;
        self.require(clauses)
    }

    /// Adds clauses, unless they read a value that has not left the loop yet.
    fn require(&mut self, clauses: Vec<Clause>) -> Option<()> {
        let (func, lp) = (self.context.func, self.plan.lp);
        let is_ready = |value: Value| {
            self.context.kernels.cycles.is_invariant(func, lp.cycle, value)
                || self.plan.hoists.iter().any(|(_, inst)| inst.value() == value)
        };
        let is_possible = self.plan.conditions.clauses().len() < MAX_CLAUSES
            && clauses
                .iter()
                .flat_map(Clause::polys)
                .all(|poly| self.evolution.reads_only(poly, &is_ready));
        is_possible.then(|| self.plan.conditions.add(&mut self.evolution, clauses))?
    }

    fn hoist(&mut self, inst: Inst) {
        if self.context.func.op(inst).may_read() {
            if !self.can_load_ahead(inst) || self.follow_earlier_stores(inst).is_none() {
                self.stuck.push(inst);
            }
            self.credit(inst);
        }
        self.plan.hoists.push((self.plan.conditions.clauses().len(), inst));
    }

    /// Requires that no store of the first round changes what a load is about to read. This cannot
    /// wait for the other overlap tests, since the next load to move may go through its value.
    fn follow_earlier_stores(&mut self, load: Inst) -> Option<()> {
        let LoopContext { func, aliases, .. } = self.context;
        let mut clauses = Vec::new();
        for store in self.memory?.earlier_writers(func, aliases, load) {
            clauses.extend(goals::for_separation(&mut self.evolution, [load, store])?);
        }
        self.require(clauses)
    }

    fn can_load_ahead(&self, access: Inst) -> bool {
        let LoopContext { func, module, .. } = self.context;
        let Some((address, ty)) = plain_access(func, access) else { return false };
        self.reached.iter().any(|&reached| plain_access(func, reached) == Some((address, ty)))
            || is_readable_after(func, module, self.plan.lp.preheader, address, ty)
    }

    /// Requires that nothing else writes, or if `and_reads` reads, what some accesses touch.
    fn separate(&mut self, group: &[Inst], and_reads: bool) -> Option<()> {
        let mut clauses = Vec::new();
        for rival in self.memory?.rivals(self.context.func, &self.context.aliases, group, and_reads)
        {
            clauses.extend(goals::for_separation(&mut self.evolution, [group[0], rival])?);
        }
        self.require(clauses)
    }

    fn promote(&mut self, group: Vec<Inst>) -> Option<()> {
        let (func, lp) = (self.context.func, self.plan.lp);
        let is_used_often =
            |&access: &Inst| self.runs(access) >= self.context.frequencies.block(lp.header) / 4.0;
        let is_candidate = self.evolution.is_fixed(func.operands(group[0])[0])
            && group.iter().any(|&access| func.op(access).may_write())
            && group.iter().any(|access| func.op(*access).may_read() && is_used_often(access))
            && self.can_load_ahead(group[0]);
        is_candidate.then(|| self.separate(&group, false))??;
        group.iter().for_each(|&access| self.credit(access));
        let is_private = self.separate(&group, true).is_some();
        let kernels = self.context.kernels;
        let mut promotion = promotion(func, &kernels.dominators, &lp.exits, group, is_private)?;
        promotion.sinks_stores |= is_private && self.stores_before_leaving(&promotion.accesses);
        self.plan.promotions.push(promotion);
        Some(())
    }

    /// Whether the first round stores, and no exit that it may take comes before.
    fn stores_before_leaving(&mut self, group: &[Inst]) -> bool {
        let (func, kernels, lp) = (self.context.func, self.context.kernels, self.plan.lp);
        let is_sure = |&access: &Inst| {
            func.op(access).may_write() && kernels.runs_every_round(lp, func.block_of(access))
        };
        group.iter().any(is_sure) && lp.exits.len() == 1 && self.require_first_round().is_some()
    }

    fn runs(&self, inst: Inst) -> f64 {
        self.context.frequencies.block(self.context.func.block_of(inst))
    }

    fn credit(&mut self, inst: Inst) {
        self.plan.gain += 2.0 * self.runs(inst);
    }

    fn finish(mut self) -> Option<Plan<'k>> {
        let (func, frequencies, lp) = (self.context.func, &self.context.frequencies, self.plan.lp);
        for group in self.memory.into_iter().flat_map(|memory| memory.groups(func).into_values()) {
            self.promote(group);
        }
        let clauses = self.plan.conditions.clauses().len();
        let work: f64 = lp
            .blocks
            .iter()
            .map(|&b| frequencies.block(b) * f64::from(cost::block_size(func, b)))
            .sum();
        self.plan.gain -= clauses as f64 * CLAUSE_COST * frequencies.block(lp.preheader);
        self.plan.expander = Expander::new(&self.evolution);
        (self.plan.gain > if clauses == 0 { 0.0 } else { work * MIN_SAVING }).then_some(self.plan)
    }
}
