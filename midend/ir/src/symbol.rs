//! Everything that has an address: functions, variables and aliases, and the table of their names.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::{Contract, Effects, Int, Loc, Signature, debug};

/// A function or a variable of a module.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);
entity_impl!(Symbol, "symbol");

/// The symbols of a module, whose names are unique.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    data: PrimaryMap<Symbol, SymbolData>,
    names: SecondaryMap<Symbol, Arc<str>>,
    by_name: FxHashMap<Arc<str>, Symbol>,
}

impl Symbols {
    /// Adds a symbol. If the name is taken, the new symbol gets a numbered variant of it.
    pub fn add(&mut self, name: &str, data: SymbolData) -> Symbol {
        let symbol = self.data.push(data);
        self.assign_name(symbol, name);
        symbol
    }

    /// Gives a symbol another name, or a numbered variant if that is taken.
    pub fn rename(&mut self, symbol: Symbol, name: &str) {
        self.by_name.remove(&self.names[symbol]);
        self.assign_name(symbol, name);
    }

    fn assign_name(&mut self, symbol: Symbol, wanted: &str) {
        let mut name: Arc<str> = wanted.into();
        while self.by_name.contains_key(&name) {
            name = format!("{name}.{}", symbol.as_u32()).into();
        }
        self.by_name.insert(name.clone(), symbol);
        self.names[symbol] = name;
    }

    /// The symbol of this name.
    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.by_name.get(name).copied()
    }

    /// The function or variable at the end of a chain of aliases; any other symbol itself.
    pub fn resolve(&self, mut symbol: Symbol) -> Symbol {
        while let Some(target) = self.data[symbol].alias_target() {
            symbol = target;
        }
        symbol
    }

    /// Whether a symbol, or what it is an alias of, has another address in each thread.
    pub fn is_thread_local(&self, symbol: Symbol) -> bool {
        self[self.resolve(symbol)].variable().is_some_and(|variable| variable.thread_local)
    }

    /// The name that the linker sees.
    pub fn name(&self, symbol: Symbol) -> &str {
        &self.names[symbol]
    }

    /// All symbols, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Symbol, &SymbolData)> {
        self.data.iter()
    }

    /// All symbols, oldest first, without borrowing the table.
    pub fn keys(&self) -> cranelift_entity::Keys<Symbol> {
        self.data.keys()
    }
}

impl Index<Symbol> for Symbols {
    type Output = SymbolData;

    fn index(&self, symbol: Symbol) -> &SymbolData {
        &self.data[symbol]
    }
}

impl IndexMut<Symbol> for Symbols {
    fn index_mut(&mut self, symbol: Symbol) -> &mut SymbolData {
        &mut self.data[symbol]
    }
}

/// What is known about a symbol, apart from its name and its body.
#[derive(Clone, Debug, PartialEq)]
pub struct SymbolData {
    /// What it is.
    pub kind: SymbolKind,
    /// Which objects can name it.
    pub linkage: Linkage,
    /// Which shared objects can name it.
    pub visibility: Visibility,
    /// Promises and wishes.
    pub attributes: Attributes,
    /// What the optimiser has found out about a function; read it through [`Self::effects`].
    pub inferred: Option<Effects>,
    /// What the optimiser has found out about the values that pass through it.
    pub contract: Option<Arc<Contract>>,
    /// A section that the source asked for.
    pub section: Option<String>,
    /// An alignment that the source asked for, if this is a function.
    pub code_align: Option<u32>,
    /// Where it is defined.
    pub loc: Loc,
    /// What debuggers are told about it.
    pub declaration: Option<Arc<debug::Declaration>>,
}

impl SymbolData {
    /// A symbol with no special properties.
    pub fn new(kind: SymbolKind, linkage: Linkage) -> Self {
        Self {
            kind,
            linkage,
            visibility: Visibility::Default,
            attributes: Attributes::empty(),
            inferred: None,
            contract: None,
            section: None,
            code_align: None,
            loc: Loc::default(),
            declaration: None,
        }
    }

    /// A function with no special properties.
    pub fn function(signature: Arc<Signature>, linkage: Linkage) -> Self {
        Self::new(SymbolKind::Function { signature }, linkage)
    }

    /// The signature, if this is a function.
    pub fn signature(&self) -> Option<&Arc<Signature>> {
        match &self.kind {
            SymbolKind::Function { signature } => Some(signature),
            SymbolKind::Variable(_) | SymbolKind::Alias(_) => None,
        }
    }

    /// The details, if this is a variable.
    pub fn variable(&self) -> Option<&Variable> {
        match &self.kind {
            SymbolKind::Variable(variable) => Some(variable),
            SymbolKind::Function { .. } | SymbolKind::Alias(_) => None,
        }
    }

    /// What this is another name for, if it is an alias.
    pub fn alias_target(&self) -> Option<Symbol> {
        match self.kind {
            SymbolKind::Alias(target) => Some(target),
            SymbolKind::Function { .. } | SymbolKind::Variable(_) => None,
        }
    }

    /// The symbols that a variable's contents or an alias refer to.
    pub fn data_references(&self) -> impl Iterator<Item = Symbol> {
        let contents = self.variable().and_then(|variable| variable.initializer.as_ref());
        let relocations = contents.into_iter().flat_map(|contents| &contents.relocations);
        relocations.map(|relocation| relocation.symbol).chain(self.alias_target())
    }

    /// The contents, if this is a variable that has them for good.
    pub fn constant_contents(&self) -> Option<&Initializer> {
        self.variable().filter(|v| v.constant && !self.is_replaceable())?.initializer.as_ref()
    }

    /// Whether the linker may choose another definition, so that ours proves nothing.
    pub fn is_replaceable(&self) -> bool {
        matches!(self.linkage, Linkage::Weak | Linkage::Common)
    }

    /// Whether a definition here is the one that all uses get. It is not if it is replaceable, or
    /// if it is only for inlining: a call may then go to the external one, which need not be alike.
    pub fn is_final(&self) -> bool {
        matches!(self.linkage, Linkage::Internal | Linkage::External)
    }
}

/// What a symbol names.
#[derive(Clone, Debug, PartialEq)]
pub enum SymbolKind {
    /// Code.
    Function {
        /// The type of its definition or declaration.
        signature: Arc<Signature>,
    },
    /// Data.
    Variable(Variable),
    /// Another name for a symbol that is defined here.
    Alias(Symbol),
}

/// Which objects can name a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// Only this one.
    Internal,
    /// All.
    External,
    /// All. A definition yields to any other, and a declaration may stay null.
    Weak,
    /// All; a zeroed variable that is merged with others of its name.
    Common,
    /// Defined elsewhere; the body here only serves inlining and is never emitted.
    AvailableExternally,
}

/// ELF visibility.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    /// Exported from a shared object.
    #[default]
    Default,
    /// Not exported.
    Hidden,
    /// Exported, but never replaced by another object's.
    Protected,
}

bitflags::bitflags! {
    /// Promises and wishes about a symbol. Most concern functions.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Attributes: u32 {
        /// Kept, with its meaning, even if nothing here refers to it.
        const USED = 1;
        /// Nobody relies on its address being unique.
        const UNNAMED_ADDRESS = 1 << 1;
        /// Never returns.
        const NORETURN = 1 << 2;
        /// May return again, like `setjmp`.
        const RETURNS_TWICE = 1 << 3;
        /// Calls a function that returns twice. Control can then take paths that its graph does
        /// not show, so its body is neither optimised nor inlined, and its values live in memory.
        const CALLS_RETURNS_TWICE = 1 << 4;
        /// Inlined wherever that is possible.
        const ALWAYS_INLINE = 1 << 5;
        /// Never inlined.
        const NO_INLINE = 1 << 6;
        /// Declared `inline`.
        const INLINE_HINT = 1 << 7;
        /// Rarely called.
        const COLD = 1 << 8;
        /// Often called.
        const HOT = 1 << 9;
        /// Changes no memory that its caller can see.
        const NO_WRITE = 1 << 10;
        /// Reads no memory that its caller can change.
        const NO_READ = 1 << 11;
        /// Touches only memory that its pointer arguments point into.
        const ARGUMENT_MEMORY = 1 << 12;
        /// Always returns, and is not [observable](crate::Op::is_observable) on the way.
        const WILL_RETURN = 1 << 13;
        /// Returns null or memory that nothing else points to.
        const FRESH_RESULT = 1 << 14;
        /// It is an error if a check remains in it after optimisation.
        const DEMANDS_NO_CHECKS = 1 << 15;
        /// May be the program's own, though the C library has a function of its name.
        const NO_BUILTIN = 1 << 16;
        /// A variable that is reached only by name: its address is in no memory, parameter or
        /// integer, and no pass may put it there. Inferred, and not part of the text.
        const PRIVATE_ADDRESS = 1 << 30;
        /// The C library's function of this name. Inferred, and not part of the text.
        const LIBRARY = 1 << 31;
    }
}

/// A variable with static or thread storage.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// Its size in bytes; for a declaration, a lower bound.
    pub size: u64,
    /// A power of two.
    pub align: u32,
    /// Whether it is never written.
    pub constant: bool,
    /// Whether each thread has its own.
    pub thread_local: bool,
    /// Its contents, if it is defined here.
    pub initializer: Option<Initializer>,
}

/// The first contents of a variable.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Initializer {
    /// The leading bytes, with zeros under each relocation; all later bytes are zero.
    pub bytes: Vec<u8>,
    /// The addresses in it, by rising offset.
    pub relocations: Vec<Relocation>,
}

impl Initializer {
    /// The integer of this width at an offset, unless an address overlaps it.
    pub fn read(&self, offset: u64, width: u32) -> Option<Int> {
        let end = offset + u64::from(width.div_ceil(8));
        let later = self.relocations.partition_point(|relocation| relocation.offset + 8 <= offset);
        let byte = |index: u64| self.bytes.get(index as usize).copied().unwrap_or(0);
        let bits = (offset..end).rev().fold(0, |bits, index| bits << 8 | u128::from(byte(index)));
        let is_plain = self.relocations.get(later).is_none_or(|next| next.offset >= end);
        is_plain.then(|| Int::from_bits(width, bits))
    }
}

/// Eight bytes that hold an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relocation {
    /// Where they start.
    pub offset: u64,
    /// What they point into.
    pub symbol: Symbol,
    /// How far.
    pub addend: i64,
}
