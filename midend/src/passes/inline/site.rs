//! What one call may cost its caller in code, and what it would.
//!
//! A call qualifies if the callee, less what its arguments fold and less the call itself, is below
//! a threshold that grows with the call's heat.

use jib_ir::{Attributes, Block, Function, Inst, Op, Value};

use super::callee::Callee;
use super::estimate::{Known, estimate};
use crate::analysis::{Frequencies, cost};
use crate::{PassContext, Threshold};

const PLAIN: Threshold = Threshold { name: "inline-threshold", default: 20 };
const IN_LOOP: Threshold = Threshold { name: "inline-loop-threshold", default: 50 };
const PROFILED: Threshold = Threshold { name: "inline-hot-threshold", default: 250 };
/// In a large module, how many times hotter than the least hot block a call must be to get all of that.
const FULL_WARMTH: Threshold = Threshold { name: "inline-hot-ratio", default: 8 };
const ONLY_CALL: Threshold = Threshold { name: "inline-only-call-threshold", default: 400 };
pub(super) const THRESHOLDS: &[Threshold] = &[PLAIN, IN_LOOP, PROFILED, FULL_WARMTH, ONLY_CALL];

/// A module below this many instructions compiles so fast that its thresholds are tripled.
pub(super) const SMALL_MODULE: usize = 8_000;
const SMALL_MODULE_SCALE: u32 = 3;
/// A call that ran this often is treated no worse than without a profile.
const WARM_COUNT: u64 = 200;

/// A call that is being judged.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub(super) func: &'a Function,
    pub(super) cx: &'a PassContext<'a>,
    pub(super) frequencies: &'a Frequencies,
    pub(super) call: Inst,
    pub(super) block: Block,
    /// The number of instructions in the module.
    pub(super) module_size: usize,
}

impl Site<'_> {
    fn is_hot(&self) -> bool {
        !self.cx.options.optimize_size && self.frequencies.is_hot(self.func, self.block)
    }

    fn is_cold(&self) -> bool {
        self.frequencies.is_cold(self.func, self.block)
    }

    fn is_in_small_module(&self) -> bool {
        self.module_size < SMALL_MODULE
    }

    /// How much the caller may grow for this call. Of a recursion it would save one call only.
    pub(super) fn threshold(
        &self,
        callee: &Callee,
        attributes: Attributes,
        is_only_call: bool,
    ) -> u32 {
        let (cx, is_profiled) = (self.cx, self.func.entry_count.is_some());
        if self.is_cold()
            || attributes.intersects(Attributes::COLD | Attributes::NORETURN)
            || callee.relies_on_restrict
            || callee.is_recursive
        {
            return 0;
        }
        let scale = if self.is_in_small_module() { SMALL_MODULE_SCALE } else { 1 };
        let by_heat = match (self.is_hot(), is_profiled) {
            _ if cx.options.optimize_size => 2,
            // Its loops may gain from what the caller knows of their arrays.
            (_, true) if callee.is_busy && self.is_in_small_module() => {
                self.threshold_by_count().max(scale * cx.threshold(IN_LOOP))
            }
            (_, true) => self.threshold_by_count(),
            (true, false) => scale * cx.threshold(IN_LOOP),
            (false, false) => scale * cx.threshold(PLAIN),
        };
        let hinted =
            if attributes.contains(Attributes::INLINE_HINT) { 2 * by_heat } else { by_heat };
        hinted.max(if is_only_call { cx.threshold(ONLY_CALL) } else { 0 })
    }

    /// What a call saves grows with its count, and so does the code that it may cost. A small
    /// module can also afford what only another input would make hot.
    fn threshold_by_count(&self) -> u32 {
        let (cx, count) = (self.cx, self.frequencies.count(self.func, self.block).unwrap_or(0));
        let (floor, full_warmth) = match self.is_in_small_module() {
            true if count >= WARM_COUNT => (SMALL_MODULE_SCALE * cx.threshold(PLAIN), 1),
            true => (cx.threshold(PLAIN) / 2, 1),
            false => (cx.threshold(PLAIN) / 2, cx.threshold(FULL_WARMTH).max(1)),
        };
        let share = self.frequencies.warmth(self.func, self.block) / f64::from(full_warmth);
        floor.max((f64::from(cx.threshold(PROFILED)) * share.min(1.0)) as u32)
    }

    /// How much the caller would grow, less a bonus for what gets cheaper.
    pub(super) fn growth(&self, body: &Function, callee: &Callee, threshold: u32) -> u32 {
        let Op::Call(call) = self.func.op(self.call) else { unreachable!("a site is a call") };
        let own_size = cost::size(self.func, self.call) + 1;
        let plain = callee.size.saturating_sub(own_size);
        // Walking a body pays only if it can change the answer.
        if plain <= threshold || plain > 4 * threshold + 60 {
            return plain;
        }
        let known = |(position, &arg): (usize, &Value)| match Known::of(self.func, arg) {
            Known::Nothing if call.is_nonnull(position) => Known::NotNull,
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

    pub(super) fn deserves_stand_in(&self) -> bool {
        let is_cheap = self.func.entry_count.is_none() && self.is_in_small_module();
        self.is_hot() || is_cheap && !self.is_cold() && !self.cx.options.optimize_size
    }
}
