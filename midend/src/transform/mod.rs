//! Edits that several passes share.

mod bytes;
mod cfg_cleanup;
mod edge_flows;
mod expand;
mod kernels;
mod loop_form;
mod loop_promotion;
mod promote;
mod simplify;
mod ssa_repair;
mod variants;
mod weights;

pub use bytes::{can_extract, extract_bytes, join_bytes, reinterpret, repeat_byte};
pub use cfg_cleanup::{
    are_edges_alike, bypass, decided_edge, fold_to_edge, is_forwarder, remove_orphans,
    remove_trivial_phis, sole_follower, tested_value,
};
pub use edge_flows::EdgeFlows;
pub use expand::{Expander, as_wide_integer, base_pointer};
pub use kernels::Kernels;
pub use loop_form::{Loop, dedicate_exits, ensure_preheader};
pub use loop_promotion::Promotion;
pub use promote::{is_promotable, promote_slots};
pub use simplify::{check_always_passes, simplify, simplify_block, simplify_op};
pub use ssa_repair::{Definitions, repair_ssa};
pub use variants::Variants;
pub use weights::{set_odds, set_shares, weights_of};
