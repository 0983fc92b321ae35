//! Writes loops in the way that Cranelift compiles best. Any other pass would undo that, so these
//! run last, with only spilling to follow.

pub(crate) mod chains;
pub(crate) mod counters;
pub(crate) mod invariants;
