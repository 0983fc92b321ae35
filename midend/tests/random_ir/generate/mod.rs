//! Makes a random module from a seed.
//!
//! A function is written like a program with variables, statements and `goto`, so that it ends
//! and is mostly free of undefined behaviour. Every join gets a phi for every variable, and the
//! trivial ones are removed at the end.

mod control;
mod expressions;
mod loops;
mod memory;
mod writer;

use std::sync::Arc;

use fastrand::Rng;
use jib_ir::{
    Arch, Attributes, Function, Initializer, Linkage, Module, Signature, Symbol, SymbolData,
    SymbolKind, Type, Variable,
};

use writer::Writer;

/// The name of the function to run. It takes three `i32`.
pub const MAIN: &str = "f";

/// An array of integers.
#[derive(Clone, Copy)]
struct Global {
    symbol: Symbol,
    element: Type,
    length: u64,
    is_constant: bool,
}

/// What a function can refer to.
struct World {
    /// `void note(i32)`, whose calls are the program's output.
    note: Symbol,
    /// `i32 next()`, which gives its input.
    next: Symbol,
    globals: Vec<Global>,
    /// Functions of the type `i32 (i32, i32, ptr)`. The pointer is null or has four `i32`.
    helpers: Vec<Symbol>,
}

/// The module for a seed.
pub fn module(seed: u64) -> Module {
    let mut rng = Rng::with_seed(seed);
    let mut module = Module::new(if rng.bool() { Arch::X86_64 } else { Arch::Aarch64 });
    module.files.push("random.c".into());
    let mut world = World {
        note: declare(&mut module, "note", &[Type::I32], Type::Void, Linkage::External),
        next: declare(&mut module, "next", &[], Type::I32, Linkage::External),
        globals: (0..4).map(|number| add_global(&mut module, &mut rng, number)).collect(),
        helpers: Vec::new(),
    };
    let has_profile = rng.u32(..3) == 0;
    for number in 0..rng.u32(..3) {
        let linkage = if rng.u32(..4) == 0 { Linkage::External } else { Linkage::Internal };
        let params = [Type::I32, Type::I32, Type::PTR];
        let helper = declare(&mut module, &format!("helper{number}"), &params, Type::I32, linkage);
        module.symbols[helper].attributes.set(Attributes::NO_INLINE, rng.u32(..5) == 0);
        let size = rng.u32(1..8);
        define(&mut module, &world, &mut rng, helper, size, has_profile);
        world.helpers.push(helper);
    }
    let main = declare(&mut module, MAIN, &[Type::I32; 3], Type::I32, Linkage::External);
    let size = [4, 8, 16, 32][rng.usize(..4)];
    define(&mut module, &world, &mut rng, main, size, has_profile);
    module
}

fn declare(
    module: &mut Module,
    name: &str,
    params: &[Type],
    result: Type,
    linkage: Linkage,
) -> Symbol {
    module
        .symbols
        .add(name, SymbolData::function(Arc::new(Signature::new(params, result)), linkage))
}

fn define(
    module: &mut Module,
    world: &World,
    rng: &mut Rng,
    symbol: Symbol,
    size: u32,
    has_profile: bool,
) {
    let signature = module.symbols[symbol].signature().expect("it is a function").clone();
    let mut func = Function::new(symbol, signature);
    Writer::new(&mut func, module, world, rng.fork(), size).write_body();
    // The counts are made up: a pass must stay right with a misleading profile.
    for block in func.blocks().collect::<Vec<_>>() {
        if func.edges(block).len() > 1 && rng.u32(..10) < if has_profile { 9 } else { 1 } {
            let mut weight = |_| [0, 1, 30, 50, 1000, u32::MAX.into()][rng.usize(..6)];
            func.set_weights(block, &func.edges(block).map(&mut weight).collect::<Vec<u64>>());
        }
    }
    func.entry_count = has_profile.then(|| [0, 1, 500, 100_000, 100_000][rng.usize(..5)]);
    module.define(func);
}

/// The first global holds `i32`, and the last is constant and holds small numbers.
fn add_global(module: &mut Module, rng: &mut Rng, number: u32) -> Global {
    let element = if number == 0 {
        Type::I32
    } else {
        [Type::I8, Type::I16, Type::I32, Type::I64][rng.usize(..4)]
    };
    let (length, is_constant) = ([8, 16, 21, 40][rng.usize(..4)], number == 3);
    let spread = if is_constant { 8 } else { [4, 100, 1 << 40][rng.usize(..3)] };
    let mut bytes = Vec::new();
    for _ in 0..length {
        bytes.extend(&rng.i64(-spread / 4..spread).to_le_bytes()[..element.bytes() as usize]);
    }
    let variable = Variable {
        size: bytes.len() as u64,
        align: 16,
        constant: is_constant,
        thread_local: false,
        initializer: Some(Initializer { bytes, relocations: Vec::new() }),
    };
    let linkage = if rng.bool() { Linkage::Internal } else { Linkage::External };
    let data = SymbolData::new(SymbolKind::Variable(variable), linkage);
    Global { symbol: module.symbols.add(&format!("g{number}"), data), element, length, is_constant }
}
