//! Edits that several passes share.

mod bytes;
mod cfg_cleanup;
mod promote;
mod simplify;
mod ssa_repair;

pub use bytes::{can_extract, extract_bytes, join_bytes, reinterpret, repeat_byte};
pub use cfg_cleanup::{
    are_edges_alike, bypass, decided_edge, fold_to_edge, is_forwarder, remove_orphans,
    remove_trivial_phis, set_shares, sole_follower, tested_value, weights_of,
};
pub use promote::{is_promotable, promote_slots};
pub use simplify::{check_always_passes, simplify, simplify_block, simplify_op};
pub use ssa_repair::{Definitions, repair_ssa};
