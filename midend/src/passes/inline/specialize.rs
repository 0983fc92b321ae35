//! Gives calls with constant arguments their own copy of a callee that is too large to inline.
//!
//! ```text
//! sort(a, n, by_name);      =>      sort.by_name(a, n, by_name);   // calls by_name directly
//! ```
//!
//! The copy reads the constants in place of those parameters, which is all that its callers pass.
//! Callers come before callees, so constants travel down, and a recursive call that passes them on
//! goes to the same copy.

use std::cell::LazyCell;
use std::cmp::Reverse;

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use jib_ir::{Attributes, Const, Function, Inst, Linkage, Module, Op, Symbol, SymbolData};
use rustc_hash::FxBuildHasher;

use super::callee::recursive_calls;
use super::divert_calls;
use super::gain::{Appraisal, Constants, is_steady, passed_constants};
use crate::analysis::call_graph::bottom_up_waves;
use crate::analysis::{Frequencies, cost};
use crate::passes::Pass;
use crate::pipeline::AFTER_INLINING;
use crate::{Event, Runner, analyze};

pub(crate) const PASS: Pass = Pass::module("function-specialization", run);

/// Without a profile, smaller functions are inlined anyway. With one, rare calls are not.
const MIN_SIZE: u32 = 25;
const MAX_COPIES: usize = 4;
/// The sets of constants that are tried for one function.
const MAX_TRIALS: usize = 8;
/// All copies together may add this much, plus a twentieth of the module.
const GROWTH: usize = 3_000;

/// The calls of one function, by the constants that they pass.
type Groups = IndexMap<Constants, Vec<Site>, FxBuildHasher>;

/// A call that passes constants.
#[derive(Clone)]
struct Site {
    caller: Symbol,
    call: Inst,
    /// How often the profile saw it.
    count: Option<u64>,
}

/// A copy that is to be made.
struct Plan {
    constants: Constants,
    calls: Vec<Site>,
    entry_count: Option<u64>,
}

fn run(module: &mut Module, runner: &mut Runner) {
    if runner.options.optimize_size {
        return;
    }
    let mut allowance = GROWTH + module.inst_count() / 20;
    let mut groups: SecondaryMap<Symbol, Groups> = SecondaryMap::new();
    for symbol in bottom_up_waves(module).into_iter().flatten().rev() {
        let body = module.body(symbol).expect("the waves hold only bodies");
        let size = body.inst_count();
        let mut plans = plans(body, module, std::mem::take(&mut groups[symbol]));
        plans.truncate(allowance / size);
        let mut versions = vec![symbol];
        for plan in plans {
            if is_permitted(module, runner, symbol) {
                allowance -= size;
                versions.push(specialize(module, runner, symbol, &plan));
            }
        }
        for func in versions.into_iter().filter_map(|version| module.body(version)) {
            collect_calls(func, module, &mut groups);
        }
    }
}

/// The groups of a function's calls that deserve a copy, the most frequent first.
fn plans(func: &Function, module: &Module, groups: Groups) -> Vec<Plan> {
    if groups.is_empty() || func.entry_count.is_none() && cost::function_size(func) < MIN_SIZE {
        return Vec::new();
    }
    let Some(appraisal) = Appraisal::of(func, module) else { return Vec::new() };
    let mut groups: Vec<(Constants, Vec<Site>)> = groups.into_iter().collect();
    groups.sort_by_key(|(_, calls)| Reverse((total_count(calls), calls.len())));
    let plan = |(constants, calls): (Constants, Vec<Site>)| {
        let entry_count = appraisal.entries_from(total_count(&calls));
        let pays = appraisal.is_hot(entry_count) && appraisal.is_much(appraisal.saving(&constants));
        pays.then_some(Plan { constants, calls, entry_count })
    };
    groups.into_iter().take(MAX_TRIALS).filter_map(plan).take(MAX_COPIES).collect()
}

/// How often some calls ran, if the profile knows that of all.
fn total_count(calls: &[Site]) -> Option<u64> {
    calls.iter().try_fold(0u64, |total, site| Some(total.saturating_add(site.count?)))
}

fn is_permitted(module: &mut Module, runner: &mut Runner, symbol: Symbol) -> bool {
    let (event, loc) = (Event::Other("functions specialised"), module.symbols[symbol].loc);
    runner.edit_functions(module, &[symbol], |_, cx| cx.permit(event, loc)) == [(symbol, true)]
}

/// Makes the copy, and sends the plan's calls to it.
fn specialize(module: &mut Module, runner: &mut Runner, original: Symbol, plan: &Plan) -> Symbol {
    let data = &module.symbols[original];
    let attributes = data.attributes - Attributes::USED;
    let data = SymbolData {
        linkage: Linkage::Internal,
        visibility: Default::default(),
        attributes,
        inferred: None,
        ..data.clone()
    };
    let symbol =
        module.symbols.add(&format!("{}.specialized", module.symbols.name(original)), data);
    let mut copy = module.body(original).expect("it was measured").clone();
    if let Some(entries) = plan.entry_count {
        copy.entry_count = Some(entries);
        divert_calls(module, original, entries);
    }
    let fixed: Vec<(usize, Const)> = (plan.constants.iter().enumerate())
        .filter_map(|(position, &constant)| {
            Some((position, constant.filter(|_| is_steady(&copy, position))?))
        })
        .collect();
    for call in recursive_calls(&copy).collect::<Vec<Inst>>() {
        redirect(&mut copy, call, symbol);
    }
    for (position, constant) in fixed {
        let param = copy.param(position);
        let constant = copy.constant(copy.ty(param), constant);
        copy.replace_uses(param, constant);
    }
    copy.set_symbol(symbol);
    copy.note_copied_whole();
    module.define(copy);
    for &Site { caller, call, .. } in &plan.calls {
        redirect(module.body_mut(caller).expect("the call is in a body"), call, symbol);
    }
    runner.edit_functions(module, &[symbol], |func, cx| cx.run(func, AFTER_INLINING));
    symbol
}

fn redirect(func: &mut Function, call: Inst, callee: Symbol) {
    let address = func.address_of(callee);
    func.set_operand(call, 0, address);
}

/// Files a function's calls with constant arguments under their callees, unless they never ran.
fn collect_calls(func: &Function, module: &Module, groups: &mut SecondaryMap<Symbol, Groups>) {
    let frequencies = LazyCell::new(|| analyze::<Frequencies>(module, func));
    let has_constant = |&inst: &Inst| {
        matches!(func.op(inst), Op::Call(call)
            if call.args().iter().any(|&arg| func.as_const(arg).is_some()))
    };
    for call in func.all_insts().filter(has_constant) {
        let Some((callee, constants)) = passed_constants(func, module, call) else { continue };
        if constants.iter().all(Option::is_none) {
            continue;
        }
        let count = match func.entry_count {
            None | Some(0) => func.entry_count,
            Some(_) => frequencies.count(func, func.block_of(call)),
        };
        if count != Some(0) {
            let site = Site { caller: func.symbol(), call, count };
            groups[callee.symbol()].entry(constants).or_default().push(site);
        }
    }
}
