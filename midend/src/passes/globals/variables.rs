//! Draws conclusions from all the uses of an internal variable.
//!
//! ```text
//! static int size = 64;     never written:  a constant, whose loads fold
//! static int calls;         never read:     its stores go
//! static int grid[9][9];    only indexed:   no pointer of unknown origin can touch it
//! ```

use cranelift_entity::SecondaryMap;
use jib_ir::{Attributes, Function, Inst, Intrinsic, Module, Op, Symbol, SymbolKind, Use};

use crate::Runner;
use crate::analysis::alias::{self, Origin};
use crate::analysis::call_graph::used_outside_code;
use crate::passes::Pass;

pub(crate) const PASS: Pass = Pass::module("globalopt", run);

/// What is done with a variable.
#[derive(Clone, Default)]
struct Usage {
    /// Its address goes where it cannot be followed, or an access is observable.
    escapes: bool,
    is_passed: bool,
    is_read: bool,
    is_written: bool,
    /// The writes that can go to no other object.
    stores: Vec<(Symbol, Inst)>,
}

fn run(module: &mut Module, runner: &mut Runner) {
    let mut usages = usages(module);
    let mut has_new_private = false;
    for symbol in module.symbols.keys() {
        let (usage, data) = (std::mem::take(&mut usages[symbol]), &mut module.symbols[symbol]);
        let SymbolKind::Variable(variable) = &mut data.kind else { continue };
        if usage.escapes
            || variable.constant
            || variable.initializer.is_none()
            || data.section.is_some()
        {
            continue;
        }
        // A large array of zeros would take room in the file once it is constant.
        let stored =
            variable.initializer.as_ref().map_or(0, |contents| contents.bytes.len() as u64);
        if !usage.is_written && !variable.thread_local && variable.size <= 2 * stored + 256 {
            variable.constant = true;
            runner.count("variables made constant");
        } else if !usage.is_passed && !data.attributes.contains(Attributes::PRIVATE_ADDRESS) {
            data.attributes |= Attributes::PRIVATE_ADDRESS;
            has_new_private = true;
        }
        for (function, store) in usage.stores.into_iter().filter(|_| !usage.is_read) {
            module.body_mut(function).expect("the store is in a body").remove_inst(store);
            runner.count("stores removed");
        }
    }
    if has_new_private {
        // Earlier summaries counted these variables as shared memory.
        for symbol in module.symbols.keys() {
            let data = &mut module.symbols[symbol];
            data.inferred = data.inferred.filter(|_| data.attributes.contains(Attributes::LIBRARY));
        }
    }
}

fn usages(module: &Module) -> SecondaryMap<Symbol, Usage> {
    let mut usages: SecondaryMap<Symbol, Usage> = SecondaryMap::new();
    used_outside_code(module).iter().for_each(|symbol| usages[symbol].escapes = true);
    for func in module.functions() {
        for (symbol, address) in func.used_addresses() {
            let usage = &mut usages[symbol];
            if !usage.escapes
                && module.symbols[symbol].variable().is_some_and(|variable| !variable.constant)
            {
                alias::final_uses(func, address)
                    .for_each(|one| usage.add(func, module, symbol, one));
            }
        }
    }
    usages
}

impl Usage {
    fn add(&mut self, func: &Function, module: &Module, symbol: Symbol, usage: Use) {
        self.escapes |= alias::captures(func, module, usage);
        match func.op(usage.user) {
            Op::Call(_) => {
                let written = alias::call_effects(func, module, usage.user).writes.arguments;
                let callee = func.direct_callee(usage.user).map(|callee| &module.symbols[callee]);
                self.is_read = true;
                self.is_written |= written.contains((usage.index as usize).saturating_sub(1));
                // Only in a body of this module could a parameter be told apart from the variable.
                self.is_passed |=
                    !callee.is_some_and(|data| data.attributes.contains(Attributes::LIBRARY));
            }
            op if op.is_observable() => self.escapes = true,
            Op::Load { .. } => self.is_read = true,
            Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove, _) if usage.index == 1 => {
                self.is_read = true
            }
            op if op.may_write() && usage.index == 0 => {
                self.is_written = true;
                if alias::origins(func, module, op.operands()[0])[..] == [Origin::Global(symbol)] {
                    self.stores.push((func.symbol(), usage.user));
                }
            }
            _ => {}
        }
    }
}
