//! Functions and objects with static or thread storage.

use std::ops::Range;

use cranelift_entity::entity_impl;
use jib_ir::Attributes;
use jib_syntax::{Name, Span, Visibility};

use super::Body;
use crate::types::Type;

/// Names a [`Symbol`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(u32);
entity_impl!(SymbolId, "symbol");

/// A function, a static object, a string literal or a constant made for an initialiser.
pub struct Symbol {
    /// Its name in the source, if it has one.
    pub name: Option<Name>,
    /// Its name in the object file. No two of [`Unit::needed`](super::Unit::needed) share one;
    /// it is empty for the others.
    pub link_name: String,
    /// Its type, composed of all its declarations.
    pub ty: Type,
    /// Its definition, or else its first declaration.
    pub span: Span,
    /// Who else can see it.
    pub linkage: Linkage,
    /// From an attribute, a pragma or, for a definition, the command line.
    pub visibility: Option<Visibility>,
    /// Promises and wishes for the optimiser.
    pub attributes: Attributes,
    /// Whether another definition may replace it, or it may be missing.
    pub weak: bool,
    /// Whether each thread has its own.
    pub thread_local: bool,
    /// The `section` attribute.
    pub section: Option<String>,
    /// Demanded by `_Alignas` or `aligned`, beyond that of its type.
    pub alignment: Option<u32>,
    /// The function that a block-scope `static` belongs to.
    pub owner: Option<SymbolId>,
    /// It runs before `main`, with this priority.
    pub constructor: Option<u16>,
    /// It runs at exit, with this priority.
    pub destructor: Option<u16>,
    /// What this unit defines it as.
    pub definition: Definition,
}

/// Who else can see a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// Other units.
    External,
    /// No other unit.
    Internal,
    /// An inline definition (C17 6.7.4p7): the body may be inlined, but the symbol is another
    /// unit's and is not emitted.
    InlineOnly,
}

/// What a symbol stands for.
pub enum Definition {
    /// Something that another unit defines.
    None,
    /// A function.
    Function(Box<Body>),
    /// An object.
    Data(Data),
    /// Another name for this symbol, which is a function or object defined here.
    Alias(SymbolId),
}

/// The first contents of a static object.
#[derive(Clone, Debug, Default)]
pub struct Data {
    /// Its size, which exceeds that of its type if a flexible member is initialised.
    pub size: u64,
    /// Its first bytes. The rest are zero, and so are those under a relocation.
    pub bytes: Vec<u8>,
    /// The addresses in it, in order of offset.
    pub relocations: Vec<Relocation>,
    /// Whether the program never writes to it.
    pub read_only: bool,
    /// Whether the linker merges it with the tentative definitions of other units.
    pub common: bool,
}

impl Data {
    /// The bytes of `range` up to where only zeros follow.
    pub fn bytes_in(&self, range: Range<u64>) -> &[u8] {
        let within = |offset: u64| offset.min(self.bytes.len() as u64) as usize;
        &self.bytes[within(range.start)..within(range.end)]
    }

    /// The relocations that overlap `range`.
    pub fn relocations_in(&self, range: Range<u64>) -> &[Relocation] {
        let first = self.relocations.partition_point(|found| found.offset + 8 <= range.start);
        let end = self.relocations.partition_point(|found| found.offset < range.end);
        &self.relocations[first.min(end)..end]
    }
}

/// An address that the linker fills in.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    /// Where its eight bytes begin.
    pub offset: u64,
    /// What it points into.
    pub target: SymbolId,
    /// How many bytes past the start of that.
    pub addend: i64,
}
