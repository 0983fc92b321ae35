//! Lowering: the typed tree to IR.
//!
//! Every local becomes a stack slot, which the mid-end promotes. Every check is one instruction
//! in front of the plain operation that it guards. Operands are evaluated left to right.
//!
//! Profiles are matched on the control-flow graph, so its shape depends on neither the target nor
//! the checks that are on: whatever differs between those is straight-line code.

mod abi;
mod arithmetic;
mod atomic;
mod bits;
mod builtin;
mod call;
mod condition;
mod debug;
mod expr;
mod function;
mod overflow;
mod place;
mod record;
mod side_stack;
mod stmt;
mod symbols;
mod variadic;
mod wording;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use jib_ir::{Attributes, FileId, Loc, Module, Symbol, Symbols};
use jib_syntax::{Names, SourceMap, Span};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::tree::{Body, Definition, SymbolId, Unit};
use crate::types::{Scalar, Type, Types};
use crate::{Options, with_stack};
use side_stack::SideStack;

/// Functions that one thread takes at least, so that a small file wakes no other.
const FUNCTIONS_PER_TASK: usize = 16;

/// Lowers the symbols that `unit` needs.
pub fn lower(mut unit: Unit, names: &Names, sources: &SourceMap, options: &Options) -> Module {
    let mut module = Module::new(options.target.arch());
    let positions = Positions::new(sources, &mut module.files);
    let ir_symbols = symbols::declare(&mut unit, &mut module, &positions);
    if options.debug_info {
        debug::describe_symbols(&unit, names, &positions, &ir_symbols, &mut module);
    }
    let side_stack = SideStack::declare(&mut module.symbols);
    let bodies = take_bodies(&mut unit);

    let symbols = &module.symbols;
    let context =
        Context { unit: &unit, names, options, positions, symbols, ir_symbols, side_stack };
    // Any function may be inlined into one that demands no checks.
    let is_strict =
        |symbol| unit.symbols[symbol].attributes.contains(Attributes::DEMANDS_NO_CHECKS);
    if options.keeps_wording || bodies.iter().any(|&(symbol, _)| is_strict(symbol)) {
        for (_, body) in &bodies {
            wording::collect(&context, body, &mut module.wordings);
        }
    }
    let functions: Vec<_> = bodies
        .into_par_iter()
        .with_min_len(FUNCTIONS_PER_TASK)
        .map(|(symbol, body)| function::lower(&context, symbol, &body))
        .collect();
    functions.into_iter().for_each(|function| module.define(function));
    module
}

/// Moves the bodies out, so that each is freed as soon as it is lowered.
fn take_bodies(unit: &mut Unit) -> Vec<(SymbolId, Body)> {
    let take = |&id: &SymbolId| match &mut unit.symbols[id].definition {
        Definition::Function(body) => Some((id, std::mem::take(&mut **body))),
        _ => None,
    };
    unit.needed.iter().filter_map(take).collect()
}

/// What all functions share.
struct Context<'a> {
    unit: &'a Unit,
    names: &'a Names,
    options: &'a Options,
    positions: Positions<'a>,
    symbols: &'a Symbols,
    ir_symbols: SymbolMap,
    side_stack: SideStack,
}

/// The IR's symbol for each one that the unit needs.
#[derive(Default)]
struct SymbolMap(SecondaryMap<SymbolId, Option<Symbol>>);

impl SymbolMap {
    fn get(&self, id: SymbolId) -> Symbol {
        self.0[id].expect("a symbol that is referred to is needed")
    }
}

/// Turns spans into the IR's positions.
struct Positions<'a> {
    sources: &'a SourceMap,
    files: FxHashMap<&'a str, FileId>,
}

impl<'a> Positions<'a> {
    /// Numbers all files beforehand, so that their numbers do not depend on threads.
    fn new(sources: &'a SourceMap, names: &mut PrimaryMap<FileId, String>) -> Self {
        let mut files = FxHashMap::default();
        for name in sources.file_names() {
            files.entry(name).or_insert_with(|| names.push(name.to_owned()));
        }
        Self { sources, files }
    }

    fn loc(&self, span: Span) -> Loc {
        let location = self.sources.location(span);
        let file = self.files.get(location.file);
        file.map_or_else(Loc::default, |&file| Loc::new(file, location.line, location.column))
    }
}

/// The IR type of a scalar. A `_Bool` is a byte, in registers too.
fn scalar_type(types: &Types, ty: Type) -> Option<jib_ir::Type> {
    Some(match types.scalar(ty)? {
        Scalar::Bool => jib_ir::Type::I8,
        Scalar::Int(range) => int_type(range.bits.into()),
        Scalar::Float => jib_ir::Type::F32,
        Scalar::Double => jib_ir::Type::F64,
        Scalar::Pointer => jib_ir::Type::PTR,
    })
}

/// The narrowest integer type in memory that holds `bits`, which are at most 128.
fn int_type(bits: u64) -> jib_ir::Type {
    jib_ir::Type::int(bits.next_power_of_two().max(8) as u32).expect("at most 128 bits")
}
