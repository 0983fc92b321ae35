//! Which calls of a function are inlined.
//!
//! The calls that [qualify](super::site) are taken in the order of heat per size, until the caller
//! has used up its allowance of code and of stack.

use jib_ir::{Attributes, Function, Inst, Op, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Program;
use super::callee::{Callee, fits, is_recursive, may_be_copied};
use super::site::Site;
use crate::PassContext;
use crate::analysis::cost;

/// A caller may grow by its own size plus this, and by calls that are the only ones up to `MAX_SIZE`.
const GROWTH: u32 = 1_000;
const MAX_SIZE: u32 = 4_000;
/// The stack that a caller may gain, and that a recursive one may.
const STACK_GROWTH: u64 = 2_048;
pub(super) const RECURSIVE_STACK_GROWTH: u64 = 64;

/// A call that is to be inlined.
pub(super) struct Plan {
    pub(super) call: Inst,
    pub(super) callee: Symbol,
    /// Whether only the callee's stand-in is.
    pub(super) is_partial: bool,
    /// How often the profile saw the call.
    pub(super) count: Option<u64>,
}

struct Candidate {
    plan: Plan,
    growth: u32,
    stack_bytes: u64,
    priority: f64,
    /// Whether the callee vanishes afterwards, so that the module does not grow.
    is_only_call: bool,
    is_forced: bool,
}

/// Decides for one caller, over several rounds.
pub(super) struct Planner<'p> {
    program: &'p Program,
    /// The functions that only this one refers to, just once.
    exclusive: FxHashSet<Symbol>,
    /// The measurements of callees whose own turn has not come, because they are part of a cycle.
    unfinished: FxHashMap<Symbol, Callee>,
    size: u32,
    allowance: u32,
    stack_allowance: u64,
}

impl<'p> Planner<'p> {
    pub(super) fn new(func: &Function, program: &'p Program, references: &[(Symbol, u32)]) -> Self {
        let only_once =
            references.iter().filter(|&&(symbol, _)| program.reference_counts[symbol] == 1);
        let size = cost::function_size(func);
        Self {
            program,
            exclusive: only_once.map(|&(symbol, _)| symbol).collect(),
            unfinished: FxHashMap::default(),
            size,
            allowance: size + GROWTH,
            stack_allowance: if is_recursive(func) { RECURSIVE_STACK_GROWTH } else { STACK_GROWTH },
        }
    }

    /// The calls to inline in this round, in the order of the code.
    pub(super) fn choose(&mut self, func: &Function, cx: &PassContext, round: usize) -> Vec<Plan> {
        let has_body = |callee: Symbol| cx.module.body(callee).is_some();
        let calls = func.all_insts().filter(|&inst| func.direct_callee(inst).is_some_and(has_body));
        let mut candidates: Vec<(usize, Candidate)> = Vec::new();
        let mut frequencies = None;
        for (position, call) in calls.enumerate() {
            let frequencies = frequencies.get_or_insert_with(|| cx.frequencies(func));
            let (block, module_size) = (func.block_of(call), self.program.size);
            let site = Site { func, cx, frequencies, call, block, module_size };
            candidates.extend(self.judge(&site, round).map(|candidate| (position, candidate)));
        }
        candidates.sort_by(|(_, a), (_, b)| b.priority.total_cmp(&a.priority));
        candidates.retain(|(_, candidate)| self.afford(candidate));
        candidates.sort_by_key(|&(position, _)| position);
        candidates.into_iter().map(|(_, candidate)| candidate.plan).collect()
    }

    fn afford(&mut self, candidate: &Candidate) -> bool {
        let Candidate { growth, stack_bytes, is_only_call, is_forced, .. } = *candidate;
        let has_room = growth <= self.allowance || is_only_call && self.size + growth <= MAX_SIZE;
        if !is_forced && (!has_room || stack_bytes > self.stack_allowance) {
            return false;
        }
        self.size += growth;
        self.allowance =
            self.allowance.saturating_sub(if is_only_call { growth / 4 } else { growth });
        self.stack_allowance = self.stack_allowance.saturating_sub(stack_bytes);
        self.exclusive.remove(&candidate.plan.callee);
        true
    }

    fn judge(&mut self, site: &Site, round: usize) -> Option<Candidate> {
        let Site { func, cx, call, .. } = *site;
        let (Op::Call(details), symbol) = (func.op(call), func.direct_callee(call)?) else {
            return None;
        };
        let (data, body) = (&cx.module.symbols[symbol], cx.module.body(symbol)?);
        if !may_be_copied(data) || !fits(details, body) {
            return None;
        }
        let finished = self.program.callees[symbol].as_ref();
        let callee = finished.unwrap_or_else(|| {
            self.unfinished.entry(symbol).or_insert_with(|| Callee::measure(body))
        });
        let count = site.frequencies.count(func, site.block);
        let heat = site.frequencies.block(site.block);
        let plan = |is_partial: bool| Plan { call, callee: symbol, is_partial, count };
        let is_only_call = self.exclusive.contains(&symbol) && finished.is_some();
        let is_forced = data.attributes.contains(Attributes::ALWAYS_INLINE) && !callee.is_recursive;
        let threshold = site.threshold(callee, data.attributes, is_only_call);
        let growth = site.growth(body, callee, threshold);
        if !callee.needs_frame && (is_forced || growth <= threshold) {
            let (stack_bytes, priority) = (callee.stack_bytes, heat / f64::from(growth + 1));
            return Some(Candidate {
                plan: plan(false),
                growth,
                stack_bytes,
                priority,
                is_only_call,
                is_forced,
            });
        }
        // Later rounds would meet the call on the stand-in's own slow path.
        let stand_in =
            callee.stand_in.as_ref().filter(|_| round == 0 && site.deserves_stand_in())?;
        let growth = cost::function_size(stand_in);
        let priority = heat / f64::from(4 * growth);
        Some(Candidate {
            plan: plan(true),
            growth,
            stack_bytes: 0,
            priority,
            is_only_call: false,
            is_forced: false,
        })
    }
}
