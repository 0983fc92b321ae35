//! Edits that several passes share.

mod ssa_repair;

pub use ssa_repair::{Definitions, repair_ssa};
