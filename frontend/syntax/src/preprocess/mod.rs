//! The preprocessor: translation phases 1 to 4.

mod options;

pub use options::{Architecture, Capability, Options, Prelude, Standard};
