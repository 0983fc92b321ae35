//! Jib's front end: checked C to IR.
//!
//! It knows nothing of passes or Cranelift, and it neither reads files nor prints.

mod lower;
mod options;
pub mod tree;
pub mod types;

pub use jib_syntax as syntax;
pub use lower::lower;
pub use options::{Checks, Options, Target};
