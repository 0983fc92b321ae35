//! Finds the checks that remain where a function demands that none does.

use std::cell::LazyCell;
use std::cmp::Reverse;

use jib_ir::{Attributes, Function, Inst, Module, Op, Symbol};
use rustc_hash::FxHashMap;

use super::{Finding, sites, survey, written_at};
use crate::analysis::{Effort, Prover};
use crate::{Event, Log, Options, PassContext};

/// Each check that remains in a function which [demands](Attributes::DEMANDS_NO_CHECKS) that none
/// does, or in an inlined copy of one. Its finding names that function.
pub fn unwanted_checks(module: &Module, log: &Log) -> Vec<Finding> {
    if !are_made(module) {
        return Vec::new();
    }
    let written_causes: FxHashMap<_, _> = sites(&log.first_survey)
        .filter_map(|(_, site)| Some(((site.loc, site.kind), site.cause?)))
        .collect();
    let (options, rewrites) = (Options::default(), Default::default());
    let in_function = |func: &Function| {
        let context = || PassContext::new(module, &options, func.symbol(), &rewrites);
        let (func, cx) = (&*survey::unspilled(func, &context()), context());
        let mut prover = LazyCell::new(|| Prover::new(func, &cx, Effort::Thorough));
        let unwanted = |inst: Inst| {
            let (&Op::Check(kind, _), loc) = (func.op(inst), func.loc(inst)) else { return None };
            let callees = func.inlined_calls(loc).map(|call| call.callee);
            let owner = callees.chain([func.symbol()]).find(|&symbol| demands(module, symbol))?;
            let (explanation, cause) = survey::explain(func, &cx, &mut prover, inst);
            let cause = written_causes.get(&(written_at(loc), kind)).copied().or(cause);
            let finding = Finding::new(Event::CheckKept(kind), written_at(loc), owner);
            Some(Finding { explanation, cause, ..finding })
        };
        func.all_insts().filter_map(unwanted).collect::<Vec<_>>()
    };
    let mut found: Vec<Finding> = module.functions().flat_map(in_function).collect();
    let key = |finding: &Finding| (finding.loc, finding.event.check(), finding.function);
    // Of the copies of a check, the one whose cause says most is kept.
    found.sort_by_key(|finding| (key(finding), Reverse(finding.cause.map(|cause| cause.origin))));
    found.dedup_by_key(|finding| key(finding));
    found
}

/// Whether any function makes that demand.
pub(super) fn are_made(module: &Module) -> bool {
    module.symbols.keys().any(|symbol| demands(module, symbol))
}

fn demands(module: &Module, function: Symbol) -> bool {
    module.symbols[function].attributes.contains(Attributes::DEMANDS_NO_CHECKS)
}
