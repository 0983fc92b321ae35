//! Deletes the functions and variables that nothing visible from outside leads to.

use cranelift_entity::EntitySet;
use jib_ir::{Module, Symbol, SymbolKind};

use crate::Runner;
use crate::analysis::call_graph::roots;
use crate::passes::Pass;

pub(crate) const PASS: Pass = Pass::module("globaldce", run);

fn run(module: &mut Module, runner: &mut Runner) {
    let mut live = EntitySet::new();
    let mut pending: Vec<Symbol> = roots(module).filter(|&root| live.insert(root)).collect();
    while let Some(symbol) = pending.pop() {
        pending.extend(module.references(symbol).filter(|&used| live.insert(used)));
    }
    for symbol in module.symbols.keys().filter(|&symbol| !live.contains(symbol)) {
        if module.is_defined(symbol) {
            runner.count("symbols deleted");
            module.take_body(symbol);
            if let SymbolKind::Variable(variable) = &mut module.symbols[symbol].kind {
                variable.initializer = None;
            }
        }
    }
}
