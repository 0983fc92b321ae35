//! A module: its symbols, the bodies of its functions and the names of its source files.

use cranelift_entity::{PrimaryMap, SecondaryMap};

use crate::{FileId, Function, Symbol, SymbolKind, Symbols, debug};

/// A processor. Both run LP64 Linux and are little-endian.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Arch {
    /// x86-64, with the System V ABI.
    #[default]
    X86_64,
    /// AArch64, with AAPCS64.
    Aarch64,
}

/// A unit of compilation.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The target whose ABI the signatures follow.
    pub arch: Arch,
    /// The source files that positions refer to, as messages show them.
    pub files: PrimaryMap<FileId, String>,
    /// Everything that has an address.
    pub symbols: Symbols,
    /// Functions to call before `main`.
    pub constructors: Vec<Structor>,
    /// Functions to call at exit.
    pub destructors: Vec<Structor>,
    /// With a profile, the count from which a block is among those that take most of the time.
    pub hot_count: Option<u64>,
    /// Set if debugging information is wanted.
    pub debug: Option<debug::Compilation>,
    /// The text of checked operations, where remarks are wanted.
    pub wordings: crate::wording::Wordings,
    bodies: SecondaryMap<Symbol, Option<Box<Function>>>,
}

impl Module {
    /// An empty module.
    pub fn new(arch: Arch) -> Self {
        Self { arch, ..Self::default() }
    }

    /// The body of a function that is defined here.
    pub fn body(&self, symbol: Symbol) -> Option<&Function> {
        self.bodies[symbol].as_deref()
    }

    /// The body of a function that is defined here.
    pub fn body_mut(&mut self, symbol: Symbol) -> Option<&mut Function> {
        self.bodies[symbol].as_deref_mut()
    }

    /// Gives [`Function::symbol`] this body.
    pub fn define(&mut self, func: Function) {
        let symbol = func.symbol();
        self.bodies[symbol] = Some(Box::new(func));
    }

    /// Removes a body, which leaves a declaration.
    pub fn take_body(&mut self, symbol: Symbol) -> Option<Function> {
        self.bodies[symbol].take().map(|func| *func)
    }

    /// All bodies, in the order of their symbols.
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.bodies.values().filter_map(|func| func.as_deref())
    }

    /// All bodies, in the order of their symbols.
    pub fn functions_mut(&mut self) -> impl Iterator<Item = &mut Function> {
        self.bodies.values_mut().filter_map(|func| func.as_deref_mut())
    }

    /// The number of instructions in all bodies.
    pub fn inst_count(&self) -> usize {
        self.functions().map(Function::inst_count).sum()
    }

    /// The symbols that a symbol's body, contents or alias target refer to.
    pub fn references(&self, symbol: Symbol) -> impl Iterator<Item = Symbol> {
        let in_code = self.body(symbol).into_iter().flat_map(Function::used_symbols);
        in_code.chain(self.symbols[symbol].data_references())
    }

    /// Whether the symbol has a body, an initialiser or an alias target here. A symbol that has
    /// none and is not referred to is left out of the output, which is how symbols are deleted.
    pub fn is_defined(&self, symbol: Symbol) -> bool {
        match &self.symbols[symbol].kind {
            SymbolKind::Function { .. } => self.bodies[symbol].is_some(),
            SymbolKind::Variable(variable) => variable.initializer.is_some(),
            SymbolKind::Alias(_) => true,
        }
    }
}

/// A constructor or a destructor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Structor {
    /// What is called.
    pub function: Symbol,
    /// Constructors run from low to high, and destructors from high to low; 65535 by default.
    pub priority: u16,
}
