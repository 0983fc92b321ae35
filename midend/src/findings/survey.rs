//! A stock-take of a function: its checks, and how often each line runs.

use std::sync::atomic::AtomicU64;

use jib_ir::{CheckKind, FileId, Function, Loc, Module, Op, Symbol};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::analysis::cost;
use crate::{Explanation, Pass, PassContext, Runner};

/// Takes stock before the code is reshaped, while counts still belong to lines of the source.
pub(crate) const FIRST: Pass = Pass::module("survey-source", |module, runner| {
    runner.log.first_survey = survey_all(module, runner, false);
});

/// Takes stock of the final code.
pub(crate) const LAST: Pass = Pass::module("survey-result", |module, runner| {
    runner.log.last_survey = survey_all(module, runner, true);
});

/// What one function holds. Heat is a count from the profile, or else the runs for each call.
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
}

fn survey_all(module: &Module, runner: &Runner, explains: bool) -> Vec<Survey> {
    if !runner.options.remarks {
        return Vec::new();
    }
    let (functions, rewrites): (Vec<&Function>, _) =
        (module.functions().collect(), AtomicU64::new(0));
    let context =
        |func: &Function| PassContext::new(module, runner.options, func.symbol(), &rewrites);
    functions.into_par_iter().map(|func| survey(func, &context(func), explains)).collect()
}

fn survey(func: &Function, cx: &PassContext, explains: bool) -> Survey {
    let frequencies = cx.frequencies(func);
    let calls = func.entry_count.map_or(1.0, |count| count as f64);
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
            let obstacle = Explanation::default();
            survey.checks.push(CheckSite { loc, kind, heat, obstacle });
        }
    }
    survey
}
