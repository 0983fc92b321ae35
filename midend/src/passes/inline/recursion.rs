//! Inlines a function into itself, level by level, so that one call does the work of many.
//!
//! ```text
//! f(n): if (n < 2) return n;             f(n): if (n < 2) return n;
//!       return f(n - 1) + f(n - 2);  =>        a = n < 3 ? 1 : f(n - 2) + f(n - 3);
//!                                              b = n < 4 ? n - 2 : f(n - 3) + f(n - 4); ...
//! ```
//!
//! This comes after all other inlining. Tail calls are loops by then, and the function's effects are
//! known, so the tidying after each level can merge the calls that have become equal. The calls
//! that remain get the function's early exit, as most calls of a recursion are its leaves.

use jib_ir::{Block, Function, Inst, Module, Op, Symbol};

use super::callee::{Callee, fits, is_recursive, may_be_copied, recursive_calls, takes_by_value};
use super::policy::RECURSIVE_STACK_GROWTH;
use super::site::SMALL_MODULE;
use super::{early_exit, hot_path, splice_if_permitted};
use crate::analysis::cost;
use crate::pipeline::{AFTER_INLINING, AFTER_RECURSION_LEVEL};
use crate::{Pass, PassContext, Runner, Threshold};

pub(crate) const PASS: Pass =
    Pass::module("inline-recursion", run).with_thresholds(&[BODY_SIZE, GROWTH, DEPTH]);

/// In a larger body the call itself is a small part of the work.
const BODY_SIZE: Threshold = Threshold { name: "inline-recursive-threshold", default: 60 };
/// The size that a function may gain. It is doubled if a profile shows the calls to be hot, and
/// else halved in a large module. Tree walks and backtracking ran slower with more, from spills.
const GROWTH: Threshold = Threshold { name: "inline-recursive-growth", default: 120 };
/// With a profile, a body that is quick may be so many times as large, and be copied as often.
const FIRST_LEVEL: u32 = 4;
/// How many levels are inlined.
const DEPTH: Threshold = Threshold { name: "inline-recursive-depth", default: 7 };
/// A call that runs this much less often than the most frequent one stays.
const RARE: f64 = 1.0 / 16.0;
/// The calls that make a recursion hot, as a multiple of the lowest hot count. In a program that
/// does little else, that count is about the recursion's own.
const MIN_WARMTH: f64 = 0.25;

fn run(module: &mut Module, runner: &mut Runner) {
    if runner.options.optimize_size {
        return;
    }
    let is_small_module = module.inst_count() < SMALL_MODULE;
    let recursive: Vec<Symbol> = (module.functions())
        .filter(|func| is_recursive(func) && may_be_copied(&module.symbols[func.symbol()]))
        .map(Function::symbol)
        .collect();
    runner.edit_functions(module, &recursive, |func, cx| {
        if func.entry_count.is_none() || is_hot(func, cx) {
            expand(func, cx, is_small_module);
        }
    });
}

fn expand(func: &mut Function, cx: &mut PassContext, is_small_module: bool) {
    let measured = Callee::measure(func);
    let (stand_in, is_quick) = (stand_in(func, cx, &measured), is_quick(func, cx, measured.size));
    let growth = match func.entry_count {
        Some(_) if is_quick => (2 * cx.threshold(GROWTH)).max(FIRST_LEVEL * measured.size),
        Some(_) => 2 * cx.threshold(GROWTH),
        None if is_small_module => cx.threshold(GROWTH),
        None => cx.threshold(GROWTH) / 2,
    };
    if is_quick {
        inline_levels(func, cx, &measured, growth);
    }
    if let Some(stand_in) = stand_in {
        let mut calls = frequent_calls(func, cx);
        calls.truncate((growth / cost::function_size(&stand_in)) as usize);
        for (call, _) in calls {
            splice_if_permitted(func, cx, call, &stand_in, true);
        }
        cx.run(func, AFTER_INLINING);
    }
}

/// What serves the leaves of the recursion: its early exit, or else all that makes no call.
fn stand_in(func: &Function, cx: &PassContext, measured: &Callee) -> Option<Function> {
    let frequencies = cx.frequencies(func);
    let early_exit = match func.entry_count {
        Some(_) => early_exit::extract_likely(func, &frequencies),
        None => early_exit::extract(func),
    };
    let leaves = || hot_path::extract_leaves(func, &frequencies).filter(|_| !measured.needs_frame);
    early_exit.or_else(leaves)
}

/// Whether the profile saw enough of a function's calls of itself. It is asked once, before the
/// levels divide the count.
fn is_hot(func: &Function, cx: &PassContext) -> bool {
    let frequencies = cx.frequencies(func);
    let warmth = |call: Inst| frequencies.warmth(func, func.block_of(call));
    recursive_calls(func).map(warmth).sum::<f64>() >= MIN_WARMTH
}

fn inline_levels(func: &mut Function, cx: &mut PassContext, measured: &Callee, growth: u32) {
    // Each copy would need a slot for each record that is passed by value.
    if measured.needs_frame || measured.relies_on_restrict || takes_by_value(func) {
        return;
    }
    let body = func.clone();
    let mut copies_left =
        RECURSIVE_STACK_GROWTH.checked_div(measured.stack_bytes).unwrap_or(u64::MAX);
    for _ in 0..cx.threshold(DEPTH) {
        let calls = frequent_calls(func, cx);
        let room = (measured.size + growth).saturating_sub(cost::function_size(func));
        // A level is taken whole: a call that is left out would add a larger frame for each level.
        let copies = calls.len() as u64;
        if copies == 0 || copies > copies_left || copies * u64::from(measured.size) > room.into() {
            return;
        }
        copies_left -= copies;
        let mut levels_per_entry = 1.0;
        for (call, frequency) in calls {
            if splice_if_permitted(func, cx, call, &body, false) {
                levels_per_entry += frequency;
            }
        }
        func.entry_count =
            func.entry_count.map(|count| (count as f64 / levels_per_entry).ceil() as u64);
        cx.run(func, AFTER_RECURSION_LEVEL);
    }
}

/// Whether the body is small, or a profile shows that a call runs only a small part of it.
fn is_quick(func: &Function, cx: &PassContext, size: u32) -> bool {
    let (most, frequencies) = (cx.threshold(BODY_SIZE), cx.frequencies(func));
    let work = |block: Block| frequencies.block(block) * f64::from(cost::block_size(func, block));
    size <= most
        || func.entry_count.is_some()
            && size <= FIRST_LEVEL * most
            && func.blocks().map(work).sum::<f64>() <= f64::from(most / 2)
}

/// The function's calls of itself that are worth more code, with their frequencies, highest first.
fn frequent_calls(func: &Function, cx: &PassContext) -> Vec<(Inst, f64)> {
    let frequencies = cx.frequencies(func);
    let is_wanted = |&call: &Inst| {
        matches!(func.op(call), Op::Call(details) if fits(details, func))
            && !frequencies.is_cold(func, func.block_of(call))
    };
    let with_frequency = |call| (call, frequencies.block(func.block_of(call)));
    let mut calls: Vec<_> = recursive_calls(func).filter(is_wanted).map(with_frequency).collect();
    calls.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    let highest = calls.first().map_or(0.0, |&(_, frequency)| frequency);
    calls.retain(|&(_, frequency)| frequency >= RARE * highest);
    calls
}
