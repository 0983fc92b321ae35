//! Bounds on what the preprocessor does, far above what real code needs.
//!
//! For scale: SQLite's amalgamation has 0.7 million tokens after preprocessing.

/// Files that are open at once; gcc's default.
pub(super) const MAX_INCLUDE_DEPTH: usize = 200;
/// Files that are read, counting repeats.
pub(super) const MAX_INCLUSIONS: usize = 250_000;
/// Macro calls inside arguments and parentheses in `#if`, which both use the stack.
pub(super) const MAX_NESTING: usize = 1_000;
/// Tokens copied, and bytes pasted or stringified, for one macro call in the source.
pub(super) const MAX_WORK_PER_CALL: usize = 10_000_000;
/// The same for all calls together.
pub(super) const MAX_WORK: usize = 50_000_000;
/// Tokens that reach the parser.
pub(super) const MAX_TOKENS: usize = 50_000_000;
/// Errors after which the rest of the input is not worth reading.
pub(super) const MAX_ERRORS: usize = 100;
