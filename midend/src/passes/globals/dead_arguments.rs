//! Removes the parameters that an internal function ignores, from it and from all its calls.
//!
//! Constant propagation and specialisation leave many behind.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use jib_ir::{
    Attributes, Call, Function, Inst, Module, Op, Passing, Signature, Symbol, SymbolKind, Value,
};

use crate::Runner;
use crate::analysis::call_graph::{called_only_by_name, used_outside_code};
use crate::passes::Pass;

pub(crate) const PASS: Pass = Pass::module("deadargelim", run);

/// What is left of a function's parameters.
#[derive(Clone)]
struct Trimmed {
    keeps: Vec<bool>,
    signature: Arc<Signature>,
}

fn run(module: &mut Module, runner: &mut Runner) {
    let enclosed = called_only_by_name(module, &used_outside_code(module));
    let mut plans: SecondaryMap<Symbol, Option<Trimmed>> = SecondaryMap::new();
    for symbol in enclosed.iter() {
        let func = module.body(symbol).expect("only bodies are enclosed");
        let Some(keeps) = needed_params(func, module) else { continue };
        let old = func.signature();
        let signature = Arc::new(Signature { params: retained(&old.params, &keeps), ..**old });
        let data = &mut module.symbols[symbol];
        (data.kind, data.inferred) = (SymbolKind::Function { signature: signature.clone() }, None);
        if let Some(contract) = &mut data.contract {
            Arc::make_mut(contract).retain_params(&keeps);
        }
        plans[symbol] = Some(Trimmed { keeps, signature });
        runner.count("functions that lost parameters");
    }
    for func in module.functions_mut() {
        for (callee, address) in func.used_addresses().collect::<Vec<_>>() {
            if let Some(trimmed) = &plans[callee] {
                trim_calls(func, address, trimmed);
            }
        }
        if let Some(Trimmed { keeps, signature }) = &plans[func.symbol()] {
            func.retain_params(keeps, signature.clone());
        }
    }
}

fn trim_calls(func: &mut Function, callee: Value, trimmed: &Trimmed) {
    for inst in func.users(callee).collect::<Vec<Inst>>() {
        let operands = [vec![callee], retained(&func.operands(inst)[1..], &trimmed.keeps)].concat();
        let call = Call { operands, signature: trimmed.signature.clone(), nonnull: 0 };
        func.replace_op(inst, Op::Call(call.into()));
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
