//! Source positions, and the calls through which code was inlined.

use cranelift_entity::entity_impl;
use cranelift_entity::packed_option::PackedOption;

use crate::Symbol;

/// An index into [`Module::files`](crate::Module::files).
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);
entity_impl!(FileId, "file");

/// Names an [`InlinedCall`] of one function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InlineSite(u32);
entity_impl!(InlineSite, "site");

/// A position in the source. The default is no position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loc {
    /// The file.
    pub file: FileId,
    /// The line, from 1; 0 if there is no position.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
    /// The innermost inlined call that brought this code here.
    pub inlined: PackedOption<InlineSite>,
}

impl Loc {
    /// A position in code that was not inlined.
    pub fn new(file: FileId, line: u32, column: u32) -> Self {
        Self { file, line, column, inlined: None.into() }
    }

    /// Whether this is a real position.
    pub fn is_known(self) -> bool {
        self.line != 0
    }
}

/// A call that was replaced by its callee's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InlinedCall {
    /// The function that was called.
    pub callee: Symbol,
    /// Where the call stood.
    pub call: Loc,
}
