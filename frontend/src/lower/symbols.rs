//! Declares the module's symbols, with the first contents of its variables.

use jib_ir::{
    Initializer, Linkage, Module, Relocation, Structor, SymbolData, SymbolKind, Variable,
    Visibility,
};

use super::abi::Convention;
use super::{Positions, SymbolMap};
use crate::tree::{self, Definition, Symbol, Unit};
use crate::types::{Type, Types};

/// Adds the symbols that `unit` needs to `module`, and moves their data there.
pub(super) fn declare(unit: &mut Unit, module: &mut Module, positions: &Positions) -> SymbolMap {
    let mut map = SymbolMap::default();
    for &id in &unit.needed {
        let symbol = &unit.symbols[id];
        let data = SymbolData {
            visibility: visibility(symbol),
            attributes: symbol.attributes,
            section: symbol.section.clone(),
            code_align: symbol.alignment.filter(|_| unit.types.is_function(symbol.ty)),
            loc: positions.loc(symbol.span),
            ..SymbolData::new(kind(&unit.types, symbol), linkage(symbol))
        };
        let function = module.symbols.add(&symbol.link_name, data);
        map.0[id] = Some(function);
        if matches!(symbol.definition, Definition::Function(_)) {
            let structor = |priority| Structor { function, priority };
            module.constructors.extend(symbol.constructor.map(structor));
            module.destructors.extend(symbol.destructor.map(structor));
        }
    }
    for &id in &unit.needed {
        match (&mut unit.symbols[id].definition, &mut module.symbols[map.get(id)].kind) {
            (Definition::Alias(target), kind) => *kind = SymbolKind::Alias(map.get(*target)),
            (Definition::Data(data), SymbolKind::Variable(variable)) => {
                variable.initializer = Some(initializer(data, &map));
            }
            _ => {}
        }
    }
    map
}

fn kind(types: &Types, symbol: &Symbol) -> SymbolKind {
    if types.is_function(symbol.ty) {
        let body = match &symbol.definition {
            Definition::Function(body) => Some(&**body),
            _ => None,
        };
        let convention = Convention::of_function(types, symbol.ty, body);
        return SymbolKind::Function { signature: convention.signature.into() };
    }
    let mut align = types.alignment(symbol.ty).max(symbol.alignment.unwrap_or(1));
    let (size, constant) = match &symbol.definition {
        Definition::Data(data) => (data.size, data.read_only),
        _ if types.is_complete(symbol.ty) => (types.size(symbol.ty).unwrap_or(0), false),
        _ => (0, false),
    };
    // The objects of a named section often make up one table, which padding would break.
    let is_free_to_align = symbol.name.is_some() && symbol.section.is_none();
    if is_free_to_align && matches!(symbol.definition, Definition::Data(_)) {
        align = align.max(array_alignment(types, symbol.ty, size));
    }
    let thread_local = symbol.thread_local;
    SymbolKind::Variable(Variable { size, align, constant, thread_local, initializer: None })
}

/// The System V ABI aligns an array variable of 16 bytes or more to 16, and gcc relies on it.
pub(super) fn array_alignment(types: &Types, ty: Type, size: u64) -> u32 {
    if size >= 16 && types.is_array(ty) { 16 } else { 1 }
}

fn linkage(symbol: &Symbol) -> Linkage {
    let is_common = matches!(&symbol.definition, Definition::Data(data) if data.common);
    match symbol.linkage {
        tree::Linkage::Internal => Linkage::Internal,
        tree::Linkage::InlineOnly => Linkage::AvailableExternally,
        tree::Linkage::External if symbol.weak => Linkage::Weak,
        tree::Linkage::External if is_common => Linkage::Common,
        tree::Linkage::External => Linkage::External,
    }
}

fn visibility(symbol: &Symbol) -> Visibility {
    match symbol.visibility.filter(|_| symbol.linkage != tree::Linkage::Internal) {
        None | Some(jib_syntax::Visibility::Default) => Visibility::Default,
        Some(jib_syntax::Visibility::Hidden) => Visibility::Hidden,
        Some(jib_syntax::Visibility::Protected) => Visibility::Protected,
    }
}

fn initializer(data: &mut tree::Data, map: &SymbolMap) -> Initializer {
    let relocations =
        data.relocations.iter().map(|&tree::Relocation { offset, target, addend }| Relocation {
            offset,
            symbol: map.get(target),
            addend,
        });
    Initializer { relocations: relocations.collect(), bytes: std::mem::take(&mut data.bytes) }
}
