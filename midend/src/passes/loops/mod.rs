//! Passes that work on loops.

pub(crate) mod carry;
mod goals;
pub(crate) mod idiom;
pub(crate) mod licm;
mod memory;
pub(crate) mod rotate;
pub(crate) mod split;
pub(crate) mod strength_reduce;
pub(crate) mod unroll;
pub(crate) mod unswitch;
pub(crate) mod vectorize;
pub(crate) mod version;

use jib_ir::{Block, Function};

use crate::analysis::Frequencies;

/// With a profile, a block that ran this often may be hot on another input.
const WARM_COUNT: u64 = 4000;

/// Whether a block's speed is worth a copy of its loop.
fn deserves_growth(func: &Function, frequencies: &Frequencies, block: Block) -> bool {
    match frequencies.count(func, block) {
        Some(count) => count >= WARM_COUNT || frequencies.is_hot(func, block),
        None => !frequencies.is_cold(func, block),
    }
}
