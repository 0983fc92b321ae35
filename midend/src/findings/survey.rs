//! A stock-take of a function: its checks, and how often each line runs.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::sync::atomic::AtomicU64;

use cranelift_entity::SecondaryMap;
use jib_ir::{CheckKind, FileId, Function, Inst, Loc, Module, Op, Symbol};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Cause, cause, demands, growth};
use crate::analysis::{Effort, Prover, call_graph, cost};
use crate::transform::{is_promotable, promote_slots};
use crate::{Explanation, Pass, PassContext, Runner};

/// Guesses multiply along a chain of calls, and soon mean nothing.
const MAX_ESTIMATED_CALLS: f64 = 1e4;

/// Takes stock before the code is reshaped, while counts still belong to lines of the source.
pub(crate) const FIRST: Pass = Pass::module("survey-source", |module, runner| {
    if runner.options.remarks || demands::are_made(module) {
        runner.log.first_survey = survey_all(module, runner, false);
    }
});

/// Takes stock of the final code.
pub(crate) const LAST: Pass = Pass::module("survey-result", |module, runner| {
    if runner.options.remarks {
        runner.log.last_survey = survey_all(module, runner, true);
    }
});

/// What one function holds. Heat is a count from the profile, or else an estimate of it.
#[derive(Debug)]
pub struct Survey {
    /// The function.
    pub function: Symbol,
    /// Whether heat comes from a profile.
    pub is_measured: bool,
    /// The heat of all its instructions together.
    pub work: f64,
    /// The heat of the hottest instruction of each line.
    pub lines: FxHashMap<(FileId, u32), f64>,
    /// Its checks.
    pub checks: Vec<CheckSite>,
}

/// One check instruction.
#[derive(Debug)]
pub struct CheckSite {
    /// Its position.
    pub loc: Loc,
    /// Its kind.
    pub kind: CheckKind,
    /// How often it runs.
    pub heat: f64,
    /// In the final code, what could not be proved.
    pub obstacle: Explanation,
    /// The value that is to blame; in the code as written, only if that is a narrow sum.
    pub cause: Option<Cause>,
}

fn survey_all(module: &Module, runner: &Runner, explains: bool) -> Vec<Survey> {
    let (functions, rewrites): (Vec<&Function>, _) =
        (module.functions().collect(), AtomicU64::new(0));
    let context =
        |func: &Function| PassContext::new(module, runner.options, func.symbol(), &rewrites);
    let calls = call_counts(module, context);
    let take_stock = |func: &Function| {
        let func = if explains { unspilled(func, &context(func)) } else { Cow::Borrowed(func) };
        survey(&func, &context(&func), calls[func.symbol()], explains)
    };
    functions.into_par_iter().map(take_stock).collect()
}

/// How often each function is called: by the profile, or else by the estimates of its callers.
fn call_counts<'a>(
    module: &Module,
    context: impl Fn(&Function) -> PassContext<'a>,
) -> SecondaryMap<Symbol, f64> {
    let (mut asked, mut counts) = (SecondaryMap::<Symbol, f64>::new(), SecondaryMap::new());
    let callers_first = call_graph::bottom_up_waves(module).into_iter().rev().flatten();
    for func in callers_first.filter_map(|symbol| module.body(symbol)) {
        let estimate = asked[func.symbol()].clamp(1.0, MAX_ESTIMATED_CALLS);
        counts[func.symbol()] = func.entry_count.map_or(estimate, |count| count as f64);
        let frequencies = context(func).frequencies(func);
        for inst in func.all_insts() {
            if let Some(callee) = func.direct_callee(inst) {
                asked[callee] += counts[func.symbol()] * frequencies.block(func.block_of(inst));
            }
        }
    }
    counts
}

/// The function with its spilled values back in registers, or they would all be blamed on memory.
pub(super) fn unspilled<'a>(func: &'a Function, cx: &PassContext) -> Cow<'a, Function> {
    let slots: Vec<_> =
        func.insts(func.entry()).map(Inst::value).filter(|&v| is_promotable(func, v)).collect();
    let mut func = Cow::Borrowed(func);
    if !slots.is_empty() {
        let copy = func.to_mut();
        copy.remove_unreachable_blocks();
        promote_slots(copy, &cx.dominators(copy), &slots);
    }
    func
}

/// What could not be proved of a check, and the value that is to blame.
pub(super) fn explain(
    func: &Function,
    cx: &PassContext,
    prover: &mut Prover,
    check: Inst,
) -> (Explanation, Option<Cause>) {
    let start = cx.module.symbols[func.symbol()].loc;
    (prover.obstacle(check), cause::find(func, &cx.cycles(func), check, start))
}

fn survey(func: &Function, cx: &PassContext, calls: f64, explains: bool) -> Survey {
    let frequencies = cx.frequencies(func);
    let mut prover = LazyCell::new(|| Prover::new(func, cx, Effort::Thorough));
    let mut survey = Survey {
        function: func.symbol(),
        is_measured: func.entry_count.is_some(),
        work: 0.0,
        lines: FxHashMap::default(),
        checks: Vec::new(),
    };
    for inst in func.all_insts() {
        let (loc, heat) = (func.loc(inst), calls * frequencies.block(func.block_of(inst)));
        survey.work += heat * f64::from(cost::size(func, inst));
        if loc.is_known() {
            let line = survey.lines.entry((loc.file, loc.line)).or_default();
            *line = line.max(heat);
        }
        if let Op::Check(kind, _) = *func.op(inst) {
            let (obstacle, cause) = match explains {
                true => explain(func, cx, &mut prover, inst),
                false => (
                    Explanation::default(),
                    growth::narrow_sum(func, &cx.cycles(func), inst, &prover),
                ),
            };
            survey.checks.push(CheckSite { loc, kind, heat, obstacle, cause });
        }
    }
    survey
}
