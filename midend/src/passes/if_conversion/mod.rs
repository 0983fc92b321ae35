//! Replaces a branch around a little work by a select, where mispredicting it would cost more.
//!
//! ```text
//! if (a[i] > limit)             step = a[i] > limit ? a[i] : 0;
//!     sum += a[i];        =>    sum += step;
//! ```
//!
//! Sound because only what cannot fail is run needlessly, and a select passes on no poison from
//! the arm that it does not choose. When its arm is not taken, a check gets operands that pass, so
//! it fails exactly when it would have, and a load or a store gets the address of a dummy slot.

pub(crate) mod chains;
mod common_code;
mod conditions;
mod diamond;
mod odds;
mod safe_loads;
mod speculation;
mod step;

use cranelift_entity::EntitySet;
use jib_ir::{Arch, Block, Function, Inst, Op, Type, Value};

use super::simplify_cfg;
use crate::analysis::Cycle;
use crate::{Event, Pass, PassContext, Threshold};
use conditions::Pair;
use diamond::Diamond;
use odds::Odds;
use safe_loads::SafeLoads;
use speculation::Speculation;

pub(crate) const PASS: Pass = Pass::function(NAME, last).with_thresholds(THRESHOLDS);
/// The variant that runs before the loop passes. It takes minima, maxima and the like, and the
/// branches that keep a loop's body from being one block.
pub(crate) const BEFORE_LOOPS: Pass = Pass::function("early-if-conversion", before_loops);
/// The variant that takes only minima, maxima and the like, before threading can scatter them.
pub(crate) const PLAIN_CHOICES: Pass = Pass::function("plain-if-conversion", plain_choices);

const NAME: &str = "if-conversion";
const THRESHOLDS: &[Threshold] = &[MISS_COST];
/// What a mispredicted branch costs, in simple instructions: some 16 cycles at three for each.
const MISS_COST: Threshold = Threshold { name: "if-conversion-miss-cost", default: 48 };
const INSTS_PER_CYCLE: f64 = 3.0;
/// How much needless work a loop may get for the sake of a straight body.
const STRAIGHTENING_COST: f64 = 8.0;
/// A branch that goes one way this seldom stays, even in a loop that could be straightened.
const RARE: f64 = 0.02;
/// How many blocks a loop may have to be worth straightening.
const MAX_LOOP_BLOCKS: usize = 16;

fn plain_choices(func: &mut Function, cx: &mut PassContext) {
    if has_candidates(func) {
        convert_all(func, cx, &SafeLoads::default(), |_, _, _| (), |_, _, _, _| false);
    }
}

fn before_loops(func: &mut Function, cx: &mut PassContext) {
    if !has_candidates(func) {
        return;
    }
    let (frequencies, cycles) = (cx.frequencies(func), cx.cycles(func));
    let straightened = blocks_of_simple_loops(func, cx);
    convert_all(
        func,
        cx,
        &SafeLoads::default(),
        conditions::merge,
        |func, _, diamond, speculation| {
            straightened.contains(diamond.head)
                && straightening_pays(speculation, Odds::of(func, &frequencies, &cycles, diamond))
        },
    );
}

fn last(func: &mut Function, cx: &mut PassContext) {
    if !has_candidates(func) {
        return;
    }
    let (frequencies, cycles) = (cx.frequencies(func), cx.cycles(func));
    convert_all(
        func,
        cx,
        &SafeLoads::new(func, cx),
        conditions::merge,
        |func, cx, diamond, speculation| {
            select_pays(
                func,
                cx,
                diamond,
                speculation,
                Odds::of(func, &frequencies, &cycles, diamond),
            )
        },
    );
}

fn has_candidates(func: &Function) -> bool {
    func.blocks().any(|block| {
        Diamond::at(func, block).is_some()
            || Pair::at(func, block).and_then(|pair| pair.interval(func)).is_some()
    })
}

/// Lets `prepare` edit each branch, and then converts it if it is a plain choice or if that `pays`.
fn convert_all(
    func: &mut Function,
    cx: &mut PassContext,
    safe_loads: &SafeLoads,
    prepare: impl Fn(&mut Function, &mut PassContext, Block),
    pays: impl Fn(&Function, &PassContext, &Diamond, &Speculation) -> bool,
) {
    let before = func.cfg_version();
    // Inner branches come first, and make their outer ones convertible.
    for block in func.reverse_postorder().into_iter().rev() {
        if func.is_block_removed(block) || !matches!(func.op(func.terminator(block)), Op::Branch(_))
        {
            continue;
        }
        prepare(func, cx, block);
        let Some(diamond) = Diamond::at(func, block) else { continue };
        common_code::share(func, cx, &diamond);
        if let Some(speculation) = Speculation::plan(func, cx.module, &diamond, safe_loads)
            && (speculation.is_plain_choice(func, &diamond)
                || pays(func, cx, &diamond, &speculation))
            && cx.permit(Event::Other("branches made selects"), func.loc(func.terminator(block)))
        {
            speculation.carry_out(func, &diamond, safe_loads);
        }
    }
    if func.cfg_version() != before {
        simplify_cfg::tidy(func, cx);
    }
}

fn select_pays(
    func: &Function,
    cx: &PassContext,
    diamond: &Diamond,
    speculation: &Speculation,
    odds: Odds,
) -> bool {
    // On x86-64 Cranelift turns a select of floats or vectors back into a branch.
    let is_branch_anyway = |(phi, _): (Inst, [Value; 2])| {
        let ty = func.ty(phi.value());
        !ty.is_int() && ty != Type::PTR
    };
    if cx.module.arch == Arch::X86_64 && diamond.choices(func).any(is_branch_anyway) {
        return false;
    }
    let branch_cost = 0.9 + odds.miss_rate * f64::from(cx.threshold(MISS_COST));
    // A mispredicted branch waits for its condition too.
    let waiting = odds.delay * INSTS_PER_CYCLE * (1.0 - odds.miss_rate);
    speculation.waste(odds.taken) + waiting <= branch_cost
}

fn straightening_pays(speculation: &Speculation, odds: Odds) -> bool {
    odds.taken.min(1.0 - odds.taken) >= RARE
        && !speculation.obscures()
        && speculation.waste(odds.taken) <= STRAIGHTENING_COST
}

/// The blocks of the small innermost loops that make no call and have one way out.
fn blocks_of_simple_loops(func: &Function, cx: &PassContext) -> EntitySet<Block> {
    let cycles = cx.cycles(func);
    let is_simple = |&cycle: &Cycle| {
        let mut insts = cycles.insts(func, cycle);
        cycles.children(cycle).is_empty()
            && cycles.blocks(cycle).len() <= MAX_LOOP_BLOCKS
            && cycles.exit_edges(func, cycle).count() == 1
            && !insts
                .any(|inst| func.op(inst).is_call_like() || matches!(func.op(inst), Op::Switch(..)))
    };
    let mut blocks = EntitySet::new();
    blocks
        .extend(cycles.inner_to_outer().filter(is_simple).flat_map(|c| cycles.blocks(c)).copied());
    blocks
}
