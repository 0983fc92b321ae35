//! Removes the parameters that an internal function ignores, from it and from all its calls.
//!
//! Constant propagation and specialisation leave many behind.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use jib_ir::{
    Attributes, Call, Function, Inst, Module, Op, Passing, Signature, Symbol, SymbolKind,
};

use crate::Runner;
use crate::analysis::call_graph::{called_only_by_name, used_outside_code};
use crate::passes::Pass;

pub(crate) const PASS: Pass = Pass::module("deadargelim", run);

fn run(module: &mut Module, runner: &mut Runner) {
    // For each function that loses a parameter, which ones it keeps.
    let mut kept: SecondaryMap<Symbol, Option<Vec<bool>>> = SecondaryMap::new();
    let enclosed = called_only_by_name(module, &used_outside_code(module));
    for func in module.functions().filter(|func| enclosed.contains(func.symbol())) {
        kept[func.symbol()] = needed_params(func, module);
    }
    let mut signatures: SecondaryMap<Symbol, Option<Arc<Signature>>> = SecondaryMap::new();
    for (symbol, keeps) in kept.iter().filter_map(|(symbol, keeps)| Some((symbol, keeps.as_ref()?)))
    {
        let old = module.body(symbol).expect("it was looked at").signature();
        let signature = Arc::new(Signature { params: retained(&old.params, keeps), ..**old });
        let data = &mut module.symbols[symbol];
        (data.kind, data.inferred) = (SymbolKind::Function { signature: signature.clone() }, None);
        if let Some(contract) = &mut data.contract {
            Arc::make_mut(contract).retain_params(keeps);
        }
        signatures[symbol] = Some(signature);
        runner.count("functions that lost parameters");
    }
    for func in module.functions_mut() {
        let is_changed = |&(symbol, _): &(Symbol, _)| kept[symbol].is_some();
        let calls: Vec<(Symbol, Inst)> = (func.used_addresses().filter(is_changed))
            .flat_map(|(symbol, address)| func.users(address).map(move |call| (symbol, call)))
            .collect();
        for (callee, call) in calls {
            let (Some(keeps), Some(signature)) = (&kept[callee], &signatures[callee]) else {
                continue;
            };
            let mut operands = retained(&func.operands(call)[1..], keeps);
            operands.insert(0, func.operands(call)[0]);
            func.replace_op(
                call,
                Op::Call(Box::new(Call { operands, signature: signature.clone(), nonnull: 0 })),
            );
        }
        if let (Some(keeps), Some(signature)) = (&kept[func.symbol()], &signatures[func.symbol()]) {
            func.retain_params(keeps, signature.clone());
        }
    }
}

/// Which parameters a function needs, unless that is all. One that is only passed on to the same
/// place of a recursive call is not needed.
fn needed_params(func: &Function, module: &Module) -> Option<Vec<bool>> {
    let (data, signature) = (&module.symbols[func.symbol()], func.signature());
    if signature.variadic_after.is_some()
        || data.attributes.contains(Attributes::CALLS_RETURNS_TWICE)
    {
        return None;
    }
    let is_needed = |position: usize| {
        signature.params[position].passing == Passing::ResultAddress
            || func.uses(func.param(position)).any(|usage| {
                func.direct_callee(usage.user) != Some(func.symbol())
                    || usage.index as usize != position + 1
            })
    };
    let needed: Vec<bool> = (0..signature.params.len()).map(is_needed).collect();
    needed.contains(&false).then_some(needed)
}

fn retained<T: Copy>(items: &[T], keeps: &[bool]) -> Vec<T> {
    items.iter().zip(keeps).filter(|(_, keep)| **keep).map(|(item, _)| *item).collect()
}
