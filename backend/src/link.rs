//! What compiled code refers to, before the object file gives it a symbol.

use jib_ir::{CheckKind, FileId, Module, Symbol};

/// A function of the runtime that reports failed checks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reporter {
    /// Takes the position, two operands and a format.
    Plain,
    /// Takes the position, the halves of two 128-bit operands, and a letter with a format.
    Wide,
}

impl Reporter {
    pub(crate) const ALL: [Self; 2] = [Self::Plain, Self::Wide];

    /// The one for operands of this width.
    pub(crate) fn of(width: u32) -> Self {
        if width > 64 { Self::Wide } else { Self::Plain }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Plain => "__jib_check_failed",
            Self::Wide => "__jib_wide_check_failed",
        }
    }
}

/// Something whose address the code needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    /// A symbol of the function's own module.
    Symbol(Symbol),
    /// A function of the C library, of the compiler's support library or of the runtime.
    Library(&'static str),
    /// A few instructions that the object file supplies.
    Stub(Stub),
}

/// A detour that sets one more register and jumps on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stub {
    /// To a variadic function, telling it that any vector register may hold an argument.
    Variadic(Symbol),
    /// The same, to the function whose address is at this offset among the stack arguments.
    VariadicPointer(u32),
    /// To a [`Reporter`], with the format that all such checks in a file share.
    Report { file: Option<FileId>, kind: CheckKind, width: u32 },
}

impl Target {
    /// The name in listings and in the symbol table.
    pub(crate) fn name(self, module: &Module) -> String {
        match self {
            Self::Symbol(symbol) => module.symbols.name(symbol).into(),
            Self::Library(name) => name.into(),
            Self::Stub(Stub::Variadic(callee)) => {
                format!("{}.variadic", module.symbols.name(callee))
            }
            Self::Stub(Stub::VariadicPointer(offset)) => format!("__jib_variadic.{offset}"),
            Self::Stub(Stub::Report { width, .. }) => {
                format!("{}.stub", Reporter::of(width).name())
            }
        }
    }
}
