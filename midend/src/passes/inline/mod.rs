//! Replaces calls by the bodies of their callees.
//!
//! ```text
//! int twice(int x) { return x + x; }
//! y = twice(a);                           =>      y = a + a;
//! ```
//!
//! Functions are taken callees first, in parallel waves. Each is simplified and summarised before
//! its callers look at it, so they judge, and copy, its final form. Checks keep their positions, so
//! their messages do not change.

mod callee;
mod early_exit;
mod estimate;
pub(crate) mod gain;
mod hot_path;
mod order;
mod policy;
pub(crate) mod recursion;
mod site;
pub(crate) mod specialize;
mod splice;
mod stand_in;

use cranelift_entity::SecondaryMap;
use jib_ir::{Function, Inst, Linkage, Module, Symbol};

use self::callee::Callee;
use self::policy::{Plan, Planner};
use super::Pass;
use super::function_attrs::Summary;
use crate::analysis::call_graph::{references, used_outside_code};
use crate::pipeline::{AFTER_INLINING, BEFORE_CALLERS};
use crate::{Event, PassContext, Runner};

pub(crate) const PASS: Pass = Pass::module("inline", run).with_thresholds(site::THRESHOLDS);

/// Inlining can make a call direct or an argument constant, so a function's calls are judged again.
const MAX_ROUNDS: usize = 3;

/// What is known about the module's functions, as of the last wave.
struct Program {
    callees: SecondaryMap<Symbol, Option<Callee>>,
    /// How often each symbol is referred to; any use from outside the code counts as many.
    reference_counts: SecondaryMap<Symbol, u32>,
    /// The number of instructions at the start.
    size: usize,
}

/// What working on one function brought.
struct Outcome {
    callee: Callee,
    summary: Summary,
    old_references: Vec<(Symbol, u32)>,
    new_references: Vec<(Symbol, u32)>,
    /// The calls that the profile counted and that no longer happen.
    absorbed: Vec<(Symbol, u64)>,
}

fn run(module: &mut Module, runner: &mut Runner) {
    let mut program = Program::new(module);
    for wave in order::waves(module) {
        let outcomes = runner.edit_functions(module, &wave, |func, cx| improve(func, cx, &program));
        let mut released = Vec::new();
        for (symbol, mut outcome) in outcomes {
            released.append(&mut outcome.old_references);
            program.update(module, symbol, outcome);
        }
        program.release(module, released);
    }
    for symbol in module.symbols.keys() {
        if module.symbols[symbol].linkage == Linkage::AvailableExternally {
            module.take_body(symbol);
            module.symbols[symbol].linkage = Linkage::External;
        }
    }
}

fn improve(func: &mut Function, cx: &mut PassContext, program: &Program) -> Outcome {
    let old_references = references(func);
    let mut absorbed = Vec::new();
    let mut planner = Planner::new(func, program, &old_references);
    for round in 0..MAX_ROUNDS {
        let plans = planner.choose(func, cx, round);
        if plans.is_empty() {
            break;
        }
        // Last first, so that splitting a block at each call moves each instruction only once.
        for plan in plans.iter().rev() {
            if inline(func, cx, program, plan) && !plan.is_partial {
                absorbed.extend(plan.count.map(|count| (plan.callee, count)));
            }
        }
        cx.run(func, AFTER_INLINING);
    }
    cx.run(func, BEFORE_CALLERS);
    let (callee, summary) = (Callee::new(func, cx), Summary::of(func, cx));
    Outcome { callee, summary, old_references, new_references: references(func), absorbed }
}

fn inline(func: &mut Function, cx: &mut PassContext, program: &Program, plan: &Plan) -> bool {
    let body = match plan.is_partial {
        true => program.callees[plan.callee].as_ref().and_then(|callee| callee.stand_in.as_deref()),
        false => cx.module.body(plan.callee),
    };
    splice_if_permitted(func, cx, plan.call, body.expect("the plan saw it"), plan.is_partial)
}

fn splice_if_permitted(
    func: &mut Function,
    cx: &mut PassContext,
    call: Inst,
    body: &Function,
    is_partial: bool,
) -> bool {
    let name = cx.module.symbols.name(body.symbol());
    let explain = || if is_partial { format!("the early exit of {name}") } else { name.to_owned() };
    let is_permitted = cx.permit_because(Event::Inlined, func.loc(call), explain);
    if is_permitted {
        splice::splice(func, call, body);
    }
    is_permitted
}

/// Takes calls that now go to a copy of a function off its entry count.
fn divert_calls(module: &mut Module, callee: Symbol, count: u64) {
    if let Some(calls) = module.body_mut(callee).and_then(|body| body.entry_count.as_mut()) {
        // Estimates are inexact, and a count of zero would claim that it never runs.
        *calls = calls.saturating_sub(count).max(*calls / 64).max((*calls).min(1));
    }
}

impl Program {
    fn new(module: &Module) -> Self {
        let mut reference_counts: SecondaryMap<Symbol, u32> = SecondaryMap::new();
        used_outside_code(module).iter().for_each(|symbol| reference_counts[symbol] = u32::MAX / 2);
        for (symbol, count) in module.functions().flat_map(references) {
            reference_counts[symbol] += count;
        }
        Self { callees: SecondaryMap::new(), reference_counts, size: module.inst_count() }
    }

    fn update(&mut self, module: &mut Module, symbol: Symbol, outcome: Outcome) {
        self.callees[symbol] = Some(outcome.callee);
        outcome.summary.record(module, symbol);
        for (callee, count) in outcome.absorbed {
            divert_calls(module, callee, count);
        }
        for (used, count) in outcome.new_references {
            self.reference_counts[used] += count;
        }
    }

    /// Takes references away, and deletes the functions that have none left.
    fn release(&mut self, module: &mut Module, mut released: Vec<(Symbol, u32)>) {
        while let Some((symbol, count)) = released.pop() {
            self.reference_counts[symbol] -= count;
            if self.reference_counts[symbol] == 0
                && let Some(body) = module.take_body(symbol)
            {
                self.callees[symbol] = None;
                released.extend(references(&body));
            }
        }
    }
}
