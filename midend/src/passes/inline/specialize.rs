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

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use jib_ir::{Attributes, Const, Function, Inst, Linkage, Module, Op, Symbol, SymbolData};
use rustc_hash::FxBuildHasher;

use super::callee::{fits, may_be_copied};
use super::divert_calls;
use super::estimate::{Known, estimate};
use crate::analysis::call_graph::bottom_up_waves;
use crate::analysis::{Frequencies, cost};
use crate::passes::Pass;
use crate::pipeline::AFTER_INLINING;
use crate::{Event, PassContext, Runner, analyze};

pub(crate) const PASS: Pass = Pass::module("function-specialization", run);

/// Smaller functions are inlined anyway, and larger ones cost too much to copy.
const SIZES: std::ops::RangeInclusive<u32> = 25..=1_200;
const MAX_COPIES: usize = 4;
/// The sets of constants that are tried for one function.
const MAX_TRIALS: usize = 8;
/// All copies together may add this much, plus a twentieth of the module.
const GROWTH: usize = 3_000;
/// The least work saved in one call, and the least share of that call's work.
const MIN_SAVING: f64 = 15.0;
const MIN_SHARE: f64 = 0.04;

/// For each parameter, the constant that a call passes.
type Constants = Vec<Option<Const>>;

/// A call that passes constants.
#[derive(Clone)]
struct Site {
    caller: Symbol,
    call: Inst,
    /// How often the profile saw it.
    count: Option<u64>,
}

/// How often some calls ran, if the profile knows that of all.
fn total_count(calls: &[Site]) -> Option<u64> {
    calls.iter().try_fold(0u64, |total, site| Some(total.saturating_add(site.count?)))
}

fn run(module: &mut Module, runner: &mut Runner) {
    if runner.options.optimize_size {
        return;
    }
    let mut allowance = GROWTH + module.functions().map(Function::inst_count).sum::<usize>() / 20;
    let mut sites: SecondaryMap<Symbol, IndexMap<Constants, Vec<Site>, FxBuildHasher>> =
        SecondaryMap::new();
    for symbol in bottom_up_waves(module).into_iter().flatten().rev() {
        let mut groups: Vec<(Constants, Vec<Site>)> =
            std::mem::take(&mut sites[symbol]).into_iter().collect();
        groups.sort_by_key(|(_, calls)| std::cmp::Reverse((total_count(calls), calls.len())));
        groups.truncate(MAX_TRIALS);
        let mut versions = vec![symbol];
        let size = module.body(symbol).map_or(0, Function::inst_count);
        if !groups.is_empty() && size <= allowance {
            let verdicts =
                runner.edit_functions(module, &[symbol], |func, cx| worthwhile(func, cx, &groups));
            for index in verdicts.into_iter().flat_map(|(_, chosen)| chosen) {
                let Some(rest) = allowance.checked_sub(size) else { break };
                allowance = rest;
                versions.push(specialize(
                    module,
                    runner,
                    symbol,
                    &groups[index].0,
                    &groups[index].1,
                ));
            }
        }
        for func in versions.into_iter().filter_map(|version| module.body(version)) {
            let frequencies = LazyCell::new(|| analyze::<Frequencies>(module, func));
            for (callee, call, constants) in calls_with_constants(func, module) {
                let count = match func.entry_count {
                    None | Some(0) => func.entry_count,
                    Some(_) => frequencies.count(func, func.block_of(call)),
                };
                if count != Some(0) {
                    let site = Site { caller: func.symbol(), call, count };
                    sites[callee].entry(constants).or_default().push(site);
                }
            }
        }
    }
}

fn calls_with_constants<'a>(
    func: &'a Function,
    module: &'a Module,
) -> impl Iterator<Item = (Symbol, Inst, Constants)> {
    func.all_insts().filter_map(|inst| {
        let (Op::Call(call), callee) = (func.op(inst), func.direct_callee(inst)?) else {
            return None;
        };
        let body = module.body(callee).filter(|body| fits(call, body))?;
        let useful = |(&arg, param): (&jib_ir::Value, jib_ir::Value)| match func.as_const(arg)? {
            _ if body.use_count(param) == 0 => None,
            Const::Symbol(symbol) => {
                module.symbols[symbol].signature().map(|_| Const::Symbol(symbol))
            }
            constant => Some(constant).filter(|_| func.ty(arg).is_int()),
        };
        call.args().iter().any(|&arg| func.as_const(arg).is_some()).then_some(())?;
        let constants: Constants = call.args().iter().zip(body.params()).map(useful).collect();
        constants.iter().any(Option::is_some).then_some((callee, inst, constants))
    })
}

/// The indices of the groups that get a copy.
fn worthwhile(
    func: &Function,
    cx: &mut PassContext,
    groups: &[(Constants, Vec<Site>)],
) -> Vec<usize> {
    let data = &cx.module.symbols[func.symbol()];
    if !may_be_copied(data)
        || data.linkage == Linkage::AvailableExternally
        || data.attributes.intersects(Attributes::COLD | Attributes::ALWAYS_INLINE)
        || !SIZES.contains(&cost::function_size(func))
        || cx.cycles(func).is_empty() && func.find_address(func.symbol()).is_none()
    {
        return Vec::new();
    }
    let frequencies = cx.frequencies(func);
    let peak = func.blocks().map(|block| frequencies.warmth(func, block)).fold(0.0, f64::max);
    let is_hot = |calls: &[Site]| {
        func.entry_count.is_none_or(|entries| {
            let own = entries_from(func, &frequencies, calls).unwrap_or(entries);
            peak * own as f64 >= entries.max(1) as f64
        })
    };
    let work: f64 = func
        .blocks()
        .map(|block| f64::from(cost::block_size(func, block)) * frequencies.block(block))
        .sum();
    let pays = |constants: &Constants| {
        let known = |(position, constant): (usize, &Option<Const>)| match constant {
            _ if !is_steady(func, position) => Known::Nothing,
            Some(Const::Bits(bits)) => Known::Bits(*bits),
            Some(Const::Symbol(_)) => Known::Symbol,
            Some(Const::Poison) | None => Known::Nothing,
        };
        let args: Vec<Known> = constants.iter().enumerate().map(known).collect();
        estimate(func, &args, |block| frequencies.block(block)).saving
            >= MIN_SAVING.max(MIN_SHARE * work)
    };
    let paying = (0..groups.len())
        .filter(|&index| is_hot(&groups[index].1) && pays(&groups[index].0))
        .take(MAX_COPIES);
    paying.filter(|_| cx.permit(Event::Other("functions specialised"), data.loc)).collect()
}

/// How many of a function's entries stem from some calls, directly or by recursion.
fn entries_from(func: &Function, frequencies: &Frequencies, calls: &[Site]) -> Option<u64> {
    let recursion: f64 =
        recursive_calls(func).map(|call| frequencies.block(func.block_of(call))).sum();
    let entries = total_count(calls)? as f64 / (1.0 - recursion).max(f64::EPSILON);
    Some(func.entry_count?.min(entries.round() as u64))
}

/// Whether a function's calls to itself pass a parameter on unchanged.
fn is_steady(func: &Function, position: usize) -> bool {
    recursive_calls(func)
        .all(|call| func.operands(call).get(position + 1) == Some(&func.param(position)))
}

fn recursive_calls(func: &Function) -> impl Iterator<Item = Inst> {
    let uses = func.find_address(func.symbol()).into_iter().flat_map(|address| func.uses(address));
    uses.filter(|usage| usage.index == 0 && matches!(func.op(usage.user), Op::Call(_)))
        .map(|usage| usage.user)
}

/// Makes the copy, and sends these calls to it.
fn specialize(
    module: &mut Module,
    runner: &mut Runner,
    original: Symbol,
    constants: &Constants,
    calls: &[Site],
) -> Symbol {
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
    if copy.entry_count.is_some()
        && let Some(entries) = entries_from(&copy, &analyze(module, &copy), calls)
    {
        copy.entry_count = Some(entries);
        divert_calls(module, original, entries);
    }
    let fixed: Vec<(usize, Const)> = (constants.iter().enumerate())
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
    module.define(copy);
    for &Site { caller, call, .. } in calls {
        redirect(module.body_mut(caller).expect("the call is in a body"), call, symbol);
    }
    runner.edit_functions(module, &[symbol], |func, cx| cx.run(func, AFTER_INLINING));
    symbol
}

fn redirect(func: &mut Function, call: Inst, callee: Symbol) {
    let address = func.address_of(callee);
    func.set_operand(call, 0, address);
}
