//! Reading and writing the weights of all of a block's edges at once.

use jib_ir::{Block, Edge, Function};

/// The weights of a block's edges, if it has any.
pub fn weights_of(func: &Function, block: Block) -> Option<Vec<u64>> {
    let weights = func.edges(block).filter_map(|edge| func.weight(edge)).map(u64::from);
    func.has_weights(block).then(|| weights.collect())
}

/// Weights a block's edges in proportion to `shares`; only a share of zero gets a weight of zero.
pub fn set_shares(func: &mut Function, block: Block, shares: &[f64]) {
    // Shares that are counts already stay as they are, so that they can be read in the text.
    let are_counts = shares.iter().all(|&share| {
        (share - share.round()).abs() <= 1e-6 * share && share <= f64::from(u32::MAX)
    });
    let largest = shares.iter().copied().fold(0.0, f64::max);
    let scale = if are_counts { 1.0 } else { f64::from(1 << 30) / largest };
    let weigh = |&share: &f64| ((share * scale).round() as u64).max(u64::from(share > 0.0));
    func.set_weights(block, &shares.iter().map(weigh).collect::<Vec<u64>>());
}

/// Weights a branch so that one edge is taken `odds` times as often as the other.
pub fn set_odds(func: &mut Function, edge: Edge, odds: f64) {
    let mut shares = [1.0; 2];
    shares[edge.index as usize] = odds;
    set_shares(func, edge.from, &shares);
}
