//! Finds the checks that remain where a function demands that none does.

use std::cmp::Reverse;

use jib_ir::{Attributes, Function, Inst, Module, Op, Symbol};

use super::{Finding, survey, written_at};
use crate::analysis::{Effort, Prover};
use crate::{Event, Options, PassContext};

/// Each check that remains in a function which [demands](Attributes::DEMANDS_NO_CHECKS) that none
/// does, or in an inlined copy of one. Its finding names that function.
pub fn unwanted_checks(module: &Module) -> Vec<Finding> {
    let demands = |symbol: &Symbol| {
        module.symbols[*symbol].attributes.contains(Attributes::DEMANDS_NO_CHECKS)
    };
    if !module.symbols.keys().any(|symbol| demands(&symbol)) {
        return Vec::new();
    }
    let (options, rewrites) = (Options::default(), Default::default());
    let in_function = |func: &Function| {
        let cx = PassContext::new(module, &options, func.symbol(), &rewrites);
        let mut prover = None;
        let unwanted = |inst: Inst| {
            let (&Op::Check(kind, _), loc) = (func.op(inst), func.loc(inst)) else { return None };
            let callees = func.inlined_calls(loc).map(|call| call.callee);
            let owner = callees.chain([func.symbol()]).find(demands)?;
            let prover = prover.get_or_insert_with(|| Prover::new(func, &cx, Effort::Thorough));
            let (explanation, cause) = survey::explain(func, &cx, prover, inst);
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
