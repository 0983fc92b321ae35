//! Passes that work on loops.

pub(crate) mod bit_count;
pub(crate) mod carry;
mod context;
mod goals;
pub(crate) mod idiom;
pub(crate) mod licm;
mod memory;
pub(crate) mod rotate;
pub(crate) mod split;
pub(crate) mod strength_reduce;
pub(crate) mod unroll;
pub(crate) mod unroll_partly;
pub(crate) mod unswitch;
pub(crate) mod usual_trips;
pub(crate) mod vectorize;
pub(crate) mod version;
