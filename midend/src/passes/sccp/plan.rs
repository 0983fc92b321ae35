//! Turns the sets of one function into edits.

use jib_ir::{Block, CastOp, Edge, Flags, Function, Inst, Loc, Op, Use, Value};

use crate::analysis::grounds::Grounds;
use crate::analysis::kept_flags;
use crate::analysis::predicate_info::Name;
use crate::analysis::propagation::{Estimate, Propagation, Subject, ValueSet};
use crate::passes::rewrites::{Rewrite, Weaker, apply_all};
use crate::transform::{fold_to_edge, remove_trivial_phis};
use crate::{Event, Explanation, PassContext};

/// All edits for one function.
#[derive(Default)]
pub(super) struct Plan {
    rewrites: Vec<(Event, Loc, Rewrite)>,
    /// If remarks are wanted, why each removed check passes, in their order.
    reasons: Vec<Explanation>,
    /// Edges that are the only way out of their block.
    certain: Vec<Edge>,
    /// Cases of switches that are never taken, by falling index.
    dead_cases: Vec<Edge>,
}

impl Plan {
    /// The edits that settled sets allow, with the reasons for removed checks if it `explains`.
    pub(super) fn new(subject: Subject, sets: &Propagation<Estimate>, explains: bool) -> Self {
        let mut planner = Planner { subject, sets, explains, plan: Self::default() };
        for param in subject.func.params() {
            planner.fold(param, Loc::default());
        }
        for &block in subject.info.facts.blocks().iter().filter(|&&block| sets.is_reached(block)) {
            subject.func.insts(block).for_each(|inst| planner.judge(inst));
            planner.judge_edges(block);
        }
        planner.plan
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rewrites.is_empty() && self.certain.is_empty() && self.dead_cases.is_empty()
    }

    /// Makes the edits that the gate permits.
    pub(super) fn apply(&self, func: &mut Function, cx: &mut PassContext) {
        let mut reasons = self.reasons.iter();
        let permitted = self.rewrites.iter().filter(|&&(event, loc, _)| {
            let reason = event.check().and_then(|_| reasons.next());
            cx.permit_because(event, loc, || reason.cloned().unwrap_or_default())
        });
        apply_all(func, permitted.map(|&(_, _, rewrite)| rewrite).collect());
        let before = func.cfg_version();
        for &edge in &self.certain {
            if cx.permit(Event::Other("branches folded"), func.loc(func.terminator(edge.from))) {
                fold_to_edge(func, edge);
            }
        }
        for &edge in &self.dead_cases {
            if cx.permit(Event::Other("cases removed"), func.loc(func.terminator(edge.from))) {
                func.remove_case(edge);
            }
        }
        if func.cfg_version() != before {
            func.remove_unreachable_blocks();
            let thinned: Vec<Block> =
                func.blocks().filter(|&block| func.is_rewired_since(block, before)).collect();
            thinned.into_iter().for_each(|block| remove_trivial_phis(func, block));
        }
    }
}

struct Planner<'a> {
    subject: Subject<'a>,
    sets: &'a Propagation<Estimate>,
    explains: bool,
    plan: Plan,
}

impl Planner<'_> {
    fn judge(&mut self, inst: Inst) {
        let (subject @ Subject { func, info, .. }, sets) = (self.subject, self.sets);
        let loc = func.loc(inst);
        if self.fold(inst.value(), loc) && !func.op(inst).has_effect() {
            return;
        }
        let range = |value| sets.set_at(subject, value, info.facts.before(inst)).range();
        match *func.op(inst) {
            Op::Check(kind, [a, b]) if range(a).passes(kind.test(), range(b)) == Some(true) => {
                self.plan.rewrites.push((
                    Event::CheckRemoved(kind),
                    loc,
                    Rewrite::RemoveCheck(inst),
                ));
                let explain = || {
                    let named = |name: Name| sets.set_of(subject, name).range();
                    let mut grounds = Grounds::new(subject, &named, inst);
                    grounds.trace_needed_bounds(kind.test(), [a, b]);
                    grounds.into_explanation()
                };
                self.plan.reasons.extend(self.explains.then(explain));
                return;
            }
            Op::Cast(CastOp::SExt, a) if func.ty(a).is_int() && range(a).is_non_negative() => {
                let weaker = Weaker::Cast(CastOp::ZExt, Flags::NNEG);
                self.propose("operations made unsigned", loc, Rewrite::Weaken(inst, weaker));
            }
            _ => {
                let flags = kept_flags(func, inst, range);
                if !func.flags(inst.value()).contains(flags) {
                    self.propose("flags added", loc, Rewrite::AddFlags(inst, flags));
                }
            }
        }
        (0..func.operands(inst).len() as u32)
            .for_each(|index| self.judge_use(Use { user: inst, index }));
    }

    /// Replaces a value that is the same everywhere, and says whether it is.
    fn fold(&mut self, value: Value, loc: Loc) -> bool {
        let (func, ty) = (self.subject.func, self.subject.func.ty(value));
        let is_of_use = Estimate::describes(ty) && func.use_count(value) > 0;
        let constant =
            is_of_use.then(|| self.sets.set_of(self.subject, value.into()).as_constant(ty));
        let Some(constant) = constant.flatten() else { return false };
        self.propose("values found constant", loc, Rewrite::Fold(value, constant));
        true
    }

    /// Replaces a value where a fact makes it a constant.
    fn judge_use(&mut self, usage: Use) {
        let (subject @ Subject { func, info, .. }, sets) = (self.subject, self.sets);
        let value = func.operands(usage.user)[usage.index as usize];
        let Some(position) = info.facts.of_use(func, usage) else { return };
        let (name, ty) = (info.name_at(value, position), func.ty(value));
        if name != value.into()
            && Estimate::describes(ty)
            && let Some(constant) = sets.set_of(subject, name).as_constant(ty)
            && sets.set_of(subject, value.into()).as_constant(ty).is_none()
            && !is_merged_with_itself(func, usage, value)
        {
            self.propose(
                "uses found constant",
                func.loc(usage.user),
                Rewrite::FoldUse(usage, constant),
            );
        }
    }

    fn judge_edges(&mut self, block: Block) {
        let (func, sets) = (self.subject.func, self.sets);
        let mut taken = func.edges(block).filter(|&edge| sets.is_taken(edge));
        match (taken.next(), taken.next()) {
            (Some(only), None) if func.edges(block).len() > 1 => self.plan.certain.push(only),
            (Some(_), Some(_)) => {
                let cases =
                    (1..func.edges(block).len() as u32).rev().map(|index| Edge::new(block, index));
                self.plan.dead_cases.extend(cases.filter(|&edge| !sets.is_taken(edge)));
            }
            _ => {}
        }
    }

    fn propose(&mut self, what: &'static str, loc: Loc, rewrite: Rewrite) {
        self.plan.rewrites.push((Event::Other(what), loc, rewrite));
    }
}

/// Whether a phi reads a value on another edge too, where a constant would only add a move.
fn is_merged_with_itself(func: &Function, usage: Use, value: Value) -> bool {
    let Op::Phi(inputs) = func.op(usage.user) else { return false };
    inputs.iter().take(8).filter(|&&input| input == value).count() > 1
}
