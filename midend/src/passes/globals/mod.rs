//! Passes that see all uses of a symbol, because no other object can name it.

pub(crate) mod dead_arguments;
pub(crate) mod unused;
pub(crate) mod variables;
