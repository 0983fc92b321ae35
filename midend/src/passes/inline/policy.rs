//! Which calls of a function are inlined.
//!
//! A call qualifies if the callee, less what its arguments fold and less the call itself, is below
//! a threshold that grows with the call's heat. Calls are then taken in the order of heat per
//! size, until the caller has used up its allowance of code and of stack.

use jib_ir::{Attributes, Block, Function, Inst, Op, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::callee::{Callee, fits, may_be_copied};
use super::estimate::{Known, estimate};
use super::{Program, early_exit};
use crate::analysis::{Frequencies, cost};
use crate::{PassContext, Threshold};

const PLAIN: Threshold = Threshold { name: "inline-threshold", default: 20 };
const IN_LOOP: Threshold = Threshold { name: "inline-loop-threshold", default: 50 };
const PROFILED: Threshold = Threshold { name: "inline-hot-threshold", default: 250 };
/// In a large module, how many times hotter than the least hot block a call must be to get all of that.
const FULL_WARMTH: Threshold = Threshold { name: "inline-hot-ratio", default: 8 };
const ONLY_CALL: Threshold = Threshold { name: "inline-only-call-threshold", default: 400 };
const RECURSIVE: Threshold = Threshold { name: "inline-recursive-threshold", default: 60 };
pub(super) const THRESHOLDS: &[Threshold] =
    &[PLAIN, IN_LOOP, PROFILED, FULL_WARMTH, ONLY_CALL, RECURSIVE];

/// A module below this many instructions compiles so fast that its thresholds are tripled.
const SMALL_MODULE: usize = 8_000;
const SMALL_MODULE_SCALE: u32 = 3;
/// A call that ran this often is treated no worse than without a profile.
const WARM_COUNT: u64 = 200;
/// A caller may grow by its own size plus this, and by calls that are the only ones up to `MAX_SIZE`.
const GROWTH: u32 = 1_000;
const MAX_SIZE: u32 = 4_000;
/// The stack that a caller may gain, and that a recursive one may.
const STACK_GROWTH: u64 = 2_048;
const RECURSIVE_STACK_GROWTH: u64 = 64;

/// A call that is to be inlined.
pub(super) struct Plan {
    pub(super) call: Inst,
    pub(super) callee: Symbol,
    /// Whether only the callee's early exit is.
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
        let is_recursive = func.find_address(func.symbol()).is_some();
        let size = cost::function_size(func);
        Self {
            program,
            exclusive: only_once.map(|&(symbol, _)| symbol).collect(),
            unfinished: FxHashMap::default(),
            size,
            allowance: size + GROWTH,
            stack_allowance: if is_recursive { RECURSIVE_STACK_GROWTH } else { STACK_GROWTH },
        }
    }

    /// The calls to inline in this round, in the order of the code.
    pub(super) fn choose(&mut self, func: &Function, cx: &PassContext, round: usize) -> Vec<Plan> {
        let has_body = |callee: Symbol| callee == func.symbol() || cx.module.body(callee).is_some();
        let calls = func.all_insts().filter(|&inst| func.direct_callee(inst).is_some_and(has_body));
        let mut candidates: Vec<(usize, Candidate)> = Vec::new();
        let mut frequencies = None;
        for (position, call) in calls.enumerate() {
            let frequencies = frequencies.get_or_insert_with(|| cx.frequencies(func));
            let site = Site { func, cx, frequencies, call, block: func.block_of(call), round };
            candidates.extend(self.judge(&site).map(|candidate| (position, candidate)));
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

    fn judge(&mut self, site: &Site) -> Option<Candidate> {
        let Site { func, cx, call, .. } = *site;
        let (Op::Call(details), symbol) = (func.op(call), func.direct_callee(call)?) else {
            return None;
        };
        let (data, is_self) = (&cx.module.symbols[symbol], symbol == func.symbol());
        let body = cx.module.body(symbol).unwrap_or(func);
        if !may_be_copied(data) || !fits(details, body) {
            return None;
        }
        let finished = self.program.callees[symbol].as_ref();
        if is_self {
            self.unfinished.entry(symbol).and_modify(|own| own.size = self.size);
        }
        let callee = finished.unwrap_or_else(|| {
            self.unfinished.entry(symbol).or_insert_with(|| Callee {
                early_exit: is_self.then(|| early_exit::extract(body).map(Into::into)).flatten(),
                ..Callee::measure(
                    body,
                    !crate::analysis::loop_headers(body, &body.reverse_postorder()).is_empty(),
                )
            })
        });
        let count = site.frequencies.count(func, site.block);
        let heat = site.frequencies.block(site.block);
        let plan = |is_partial: bool| Plan { call, callee: symbol, is_partial, count };
        let is_only_call = self.exclusive.contains(&symbol) && finished.is_some();
        let is_forced = data.attributes.contains(Attributes::ALWAYS_INLINE) && !callee.is_recursive;
        let threshold = site.threshold(callee, data.attributes, is_only_call, self.program.size);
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
        let stand_in = callee
            .early_exit
            .as_ref()
            .filter(|_| site.round == 0 && site.deserves_early_exit(is_self, self.program.size))?;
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

/// A call that is being judged.
#[derive(Clone, Copy)]
struct Site<'a> {
    func: &'a Function,
    cx: &'a PassContext<'a>,
    frequencies: &'a Frequencies,
    call: Inst,
    block: Block,
    round: usize,
}

impl Site<'_> {
    fn is_hot(&self) -> bool {
        !self.cx.options.optimize_size && self.frequencies.is_hot(self.func, self.block)
    }

    fn is_cold(&self) -> bool {
        self.frequencies.is_cold(self.func, self.block)
    }

    /// How much the caller may grow for this call.
    fn threshold(
        &self,
        callee: &Callee,
        attributes: Attributes,
        is_only_call: bool,
        module_size: usize,
    ) -> u32 {
        let (cx, is_profiled) = (self.cx, self.func.entry_count.is_some());
        if self.is_cold()
            || attributes.intersects(Attributes::COLD | Attributes::NORETURN)
            || callee.relies_on_restrict
        {
            return 0;
        }
        if callee.is_recursive {
            // One level of a recursion saves every second call; one level of another's saves few.
            let is_self = self.func.direct_callee(self.call) == Some(self.func.symbol());
            let pays = is_self
                && !callee.has_loop
                && !cx.options.optimize_size
                && (self.is_hot() || !is_profiled);
            return if pays { cx.threshold(RECURSIVE) } else { 0 };
        }
        let scale = if module_size < SMALL_MODULE { SMALL_MODULE_SCALE } else { 1 };
        let by_heat = match (self.is_hot(), is_profiled) {
            _ if cx.options.optimize_size => 2,
            (_, true) => self.threshold_by_count(module_size < SMALL_MODULE),
            (true, false) => scale * cx.threshold(IN_LOOP),
            (false, false) => scale * cx.threshold(PLAIN),
        };
        let hinted =
            if attributes.contains(Attributes::INLINE_HINT) { 2 * by_heat } else { by_heat };
        hinted.max(if is_only_call { cx.threshold(ONLY_CALL) } else { 0 })
    }

    /// What a call saves grows with its count, and so does the code that it may cost. A small
    /// module can also afford what only another input would make hot.
    fn threshold_by_count(&self, is_small_module: bool) -> u32 {
        let (cx, count) = (self.cx, self.frequencies.count(self.func, self.block).unwrap_or(0));
        let (floor, full_warmth) = match is_small_module {
            true if count >= WARM_COUNT => (SMALL_MODULE_SCALE * cx.threshold(PLAIN), 1),
            true => (cx.threshold(PLAIN) / 2, 1),
            false => (cx.threshold(PLAIN) / 2, cx.threshold(FULL_WARMTH).max(1)),
        };
        let share = self.frequencies.warmth(self.func, self.block) / f64::from(full_warmth);
        floor.max((f64::from(cx.threshold(PROFILED)) * share.min(1.0)) as u32)
    }

    /// How much the caller would grow, less a bonus for what gets cheaper.
    fn growth(&self, body: &Function, callee: &Callee, threshold: u32) -> u32 {
        let Op::Call(call) = self.func.op(self.call) else { unreachable!("a site is a call") };
        let own_size = cost::size(self.func, self.call) + 1;
        let plain = callee.size.saturating_sub(own_size);
        // Walking a body pays only if it can change the answer.
        if plain <= threshold || plain > 4 * threshold + 60 {
            return plain;
        }
        let known = |(position, &arg): (usize, &jib_ir::Value)| match Known::of(self.func, arg) {
            Known::Nothing if position < 64 && call.nonnull >> position & 1 == 1 => Known::NotNull,
            known => known,
        };
        let args: Vec<Known> = call.args().iter().enumerate().map(known).collect();
        if args.iter().all(|&known| known == Known::Nothing) {
            return plain;
        }
        let left = estimate(body, &args, |_| 1.0);
        let bonus = (left.saving as u32).min(threshold);
        left.size.saturating_sub(own_size + bonus)
    }

    fn deserves_early_exit(&self, is_self: bool, module_size: usize) -> bool {
        let is_cheap = self.func.entry_count.is_none() && (is_self || module_size < SMALL_MODULE);
        self.is_hot() || is_cheap && !self.is_cold() && !self.cx.options.optimize_size
    }
}
