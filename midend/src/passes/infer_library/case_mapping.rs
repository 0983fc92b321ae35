//! Gives `tolower` and `toupper` the bodies that they have in glibc, for the inliner.

use std::sync::Arc;

use jib_ir::{
    Attributes, BinOp, Builder, Flags, Function, IntPred, Linkage, Module, Signature, SymbolData,
    Type,
};

pub(super) fn supply_bodies(module: &mut Module) {
    supply(module, "tolower", "__ctype_tolower_loc");
    supply(module, "toupper", "__ctype_toupper_loc");
}

/// A look-up in the table of the thread's locale, which has an entry for each `char` and
/// `unsigned char`.
fn supply(module: &mut Module, name: &str, table_name: &str) {
    let Some(symbol) = module.symbols.find(name) else { return };
    let signature = Arc::new(Signature::new(&[Type::I32], Type::I32));
    let data = &module.symbols[symbol];
    if module.is_defined(symbol)
        || data.linkage != Linkage::External
        || data.attributes.contains(Attributes::NO_BUILTIN)
        || data.signature() != Some(&signature)
    {
        return;
    }
    let finder = Arc::new(Signature::new(&[], Type::PTR));
    let table = module.symbols.find(table_name).unwrap_or_else(|| {
        module.symbols.add(table_name, SymbolData::function(finder.clone(), Linkage::External))
    });
    let mut func = Function::new(symbol, signature);
    let (entry, table) = (func.entry(), func.address_of(table));
    let character = func.params().next().expect("it has a parameter");
    let [look_up, pass_on] = [func.add_block(), func.add_block()];
    let mut b = Builder::at_end(&mut func, entry);
    let rank = b.binary_imm(BinOp::Add, character, 128);
    let is_listed = b.icmp_imm(IntPred::Ult, rank, 384);
    b.branch(is_listed, look_up, pass_on);
    b.func.set_weights(entry, &[2000, 1]);
    b.switch_to(look_up);
    let (table, index) = (b.call(table, finder, &[]), b.resize(character, Type::I64, true));
    let table = b.load(Type::PTR, table);
    let entry = b.ptr_add(table, index, 4, Flags::empty());
    let mapped = b.load(Type::I32, entry);
    b.ret(Some(mapped));
    b.switch_to(pass_on);
    b.ret(Some(character));
    module.symbols[symbol].linkage = Linkage::AvailableExternally;
    module.symbols[symbol].attributes |= Attributes::ALWAYS_INLINE;
    module.define(func);
}
