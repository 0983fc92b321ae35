//! Jib's front end: checked C to IR.
//!
//! Tokens are parsed by [`syntax`], checked into a typed tree, and lowered. The crate knows
//! nothing of passes or Cranelift, and it neither reads files nor prints.

mod check;
mod limits;
mod lower;
mod options;
mod tree;
mod types;

use jib_ir::Module;
use jib_syntax::{Diagnostic, Names, SourceMap, Token};

use check::check;
pub use check::supports;
pub use jib_syntax as syntax;
use lower::lower;
pub use options::{Checks, Options, Target};

/// Compiles one preprocessed translation unit. There is a module unless a diagnostic is an error.
pub fn compile(
    tokens: Vec<Token>,
    mut names: Names,
    sources: &SourceMap,
    options: &Options,
) -> (Option<Module>, Vec<Diagnostic>) {
    let (syntax, mut diagnostics) = jib_syntax::parse(tokens, &names, sources);
    let is_well_formed = !diagnostics.iter().any(Diagnostic::is_error);
    let (unit, found) = check(&syntax, &mut names, sources, options);
    drop(syntax);
    // Code that was skipped makes warnings about the rest unreliable.
    diagnostics.extend(found.into_iter().filter(|found| is_well_formed || found.is_error()));
    diagnostics.sort_by_cached_key(|diagnostic| sources.reading_order(diagnostic.primary.span));
    (unit.filter(|_| is_well_formed).map(|unit| lower(unit, &names, sources, options)), diagnostics)
}

/// Whether `diagnostic` is a warning that a check fails whenever it runs.
pub fn foretells_trap(diagnostic: &Diagnostic) -> bool {
    matches!(
        diagnostic.warning_name,
        Some(
            "array-bounds"
                | "division-by-zero"
                | "integer-overflow"
                | "shift-count-negative"
                | "shift-count-overflow"
        )
    )
}

/// Runs one step of a walk over a tree of any depth.
#[inline]
fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    const RED_ZONE: usize = 128 << 10;
    const SEGMENT: usize = 4 << 20;
    stacker::maybe_grow(RED_ZONE, SEGMENT, step)
}
