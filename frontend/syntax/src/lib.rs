//! Jib's preprocessor and C parser: bytes in, a syntax tree out.
//!
//! It knows neither C's types nor the IR.

pub mod ast;
mod diagnostic;
pub mod literal;
mod name;
mod parser;
pub mod preprocess;
mod source;
mod suggest;
mod token;

pub use diagnostic::{Diagnostic, Label, Severity, WarningPolicy, WarningPragmas};
pub use name::{Name, Names, Spelling, unadorned};
pub use parser::{CHAIN_LIMIT, NESTING_LIMIT, parse};
pub use source::{Location, SourceFile, SourceMap, Span};
pub use suggest::spelling_distance;
pub use token::{Keyword, Pragma, Punct, Token, TokenKind, Visibility};
