//! Which functions refer to which, and an order in which callees come first.

use cranelift_entity::{EntitySet, SecondaryMap};
use jib_ir::{Attributes, Function, Linkage, Module, Op, Symbol, Use};

/// The symbols that a body refers to, each with the number of references.
pub fn references(func: &Function) -> Vec<(Symbol, u32)> {
    func.used_addresses()
        .map(|(symbol, address)| (symbol, func.use_count(address) as u32))
        .collect()
}

/// The symbols that other objects, the linker or the loader may use.
pub fn roots(module: &Module) -> impl Iterator<Item = Symbol> {
    let visible = module.symbols.iter().filter(|(_, data)| {
        !matches!(data.linkage, Linkage::Internal | Linkage::AvailableExternally)
            || data.attributes.contains(Attributes::USED)
            || data.alias_target().is_some()
    });
    let structors = module.constructors.iter().chain(&module.destructors);
    visible.map(|(symbol, _)| symbol).chain(structors.map(|structor| structor.function))
}

/// The symbols that are used in some other way than by an instruction of this module.
pub fn used_outside_code(module: &Module) -> EntitySet<Symbol> {
    let mut used = EntitySet::new();
    used.extend(roots(module));
    used.extend(module.symbols.iter().flat_map(|(_, data)| data.data_references()));
    used
}

/// The functions that are not `pinned` and only ever called, by name and with their own signature.
pub fn called_only_by_name(module: &Module, pinned: &EntitySet<Symbol>) -> EntitySet<Symbol> {
    let is_hidden = |&symbol: &Symbol| {
        module.symbols[symbol].linkage == Linkage::Internal && !pinned.contains(symbol)
    };
    let mut found = EntitySet::new();
    found.extend(module.functions().map(Function::symbol).filter(is_hidden));
    for func in module.functions() {
        for (symbol, address) in func.used_addresses() {
            let is_plain_call = |usage: Use| {
                matches!(func.op(usage.user), Op::Call(call)
                    if usage.index == 0 && module.symbols[symbol].signature() == Some(&call.signature))
            };
            if found.contains(symbol) && !func.uses(address).all(is_plain_call) {
                found.remove(symbol);
            }
        }
    }
    found
}

/// The functions with bodies, in groups. Each comes in a later group than those that it refers to,
/// except along the references that close a cycle, so a group can be worked on in parallel.
pub fn bottom_up_waves(module: &Module) -> Vec<Vec<Symbol>> {
    waves_by(module, |symbol| defined_callees(module, symbol))
}

/// The functions with bodies that a function refers to.
pub fn defined_callees(module: &Module, symbol: Symbol) -> Vec<Symbol> {
    let used = module.body(symbol).into_iter().flat_map(Function::used_symbols);
    used.filter(|&callee| module.body(callee).is_some()).collect()
}

/// Like [`bottom_up_waves`], where each function waits only for the `callees` that are listed.
pub fn waves_by(module: &Module, callees: impl Fn(Symbol) -> Vec<Symbol>) -> Vec<Vec<Symbol>> {
    let mut waves: Vec<Vec<Symbol>> = Vec::new();
    let mut wave_of: SecondaryMap<Symbol, Option<usize>> = SecondaryMap::new();
    let mut seen = EntitySet::new();
    for root in module.functions().map(Function::symbol) {
        let mut path = Vec::from_iter(seen.insert(root).then(|| (root, callees(root), 0)));
        while let Some((caller, pending, wave)) = path.last_mut() {
            match pending.last().copied() {
                Some(callee) if seen.insert(callee) => path.push((callee, callees(callee), 0)),
                Some(callee) => {
                    *wave = wave_of[callee].map_or(*wave, |earlier| (earlier + 1).max(*wave));
                    pending.pop();
                }
                None => {
                    wave_of[*caller] = Some(*wave);
                    waves.resize_with(waves.len().max(*wave + 1), Vec::new);
                    waves[*wave].push(*caller);
                    path.pop();
                }
            }
        }
    }
    waves
}
