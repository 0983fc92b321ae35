//! A function's graph as a closed circuit, in which a few counts determine all.
//!
//! One more node stands for the world outside. An arc from it starts each call, and an arc to it
//! leaves each block that returns, or whose call may not come back exactly once: `exit`, `longjmp`,
//! `fork`. What flows into a node flows out, so arcs that form no cycle need no counters.

use super::Outline;

/// An edge, a way in or a way out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Arc {
    /// Blocks go by their indices, and the outside by the number of blocks.
    pub(super) from: u32,
    pub(super) to: u32,
    pub(super) is_counted: bool,
}

/// The way in, then all edges, then a way out for each block in `exits`. None is counted yet.
pub(super) fn arcs(outline: &Outline, exits: impl IntoIterator<Item = u32>) -> Vec<Arc> {
    let outside = outline.blocks.len() as u32;
    let edges = (0..)
        .zip(&outline.blocks)
        .flat_map(|(from, block)| block.successors.iter().map(move |&to| (from, to)));
    let all = [(outside, 0)]
        .into_iter()
        .chain(edges)
        .chain(exits.into_iter().map(|from| (from, outside)));
    all.map(|(from, to)| Arc { from, to, is_counted: false }).collect()
}

/// The flow along every arc, given that along the counted ones; none if too few are counted.
///
/// A way out is negative where more came back than went in. Any other arc can be so only by calls
/// that were cut short, and then counts as zero.
pub(super) fn solve(
    nodes: usize,
    arcs: &[Arc],
    counters: &mut impl Iterator<Item = u64>,
) -> Option<Vec<u64>> {
    let mut flows = vec![0i128; arcs.len()];
    // For each node: inflow minus outflow, the number of unknown arcs, and their indices xored.
    let mut nodes = vec![(0i128, 0u32, 0usize); nodes];
    for (index, arc) in arcs.iter().enumerate() {
        if arc.is_counted {
            flows[index] = counters.next()?.into();
        }
        for (node, sign) in [(arc.from, -1), (arc.to, 1)] {
            let (surplus, unknown, indices) = &mut nodes[node as usize];
            *surplus += sign * flows[index];
            if !arc.is_counted {
                (*unknown, *indices) = (*unknown + 1, *indices ^ index);
            }
        }
    }
    // The outside is never used to solve an arc, since it would spread every error everywhere.
    let outside = nodes.len() - 1;
    for start in 0..outside {
        let mut node = start;
        while let (surplus, 1, index) = nodes[node]
            && node != outside
        {
            let is_outgoing = arcs[index].from as usize == node;
            flows[index] = if is_outgoing { surplus } else { -surplus };
            nodes[node].1 = 0;
            node = if is_outgoing { arcs[index].to } else { arcs[index].from } as usize;
            let (total, unknown, indices) = nodes[node];
            nodes[node] = (total + surplus, unknown - 1, indices ^ index);
        }
    }
    let is_solved = nodes.iter().all(|&(_, unknown, _)| unknown == 0);
    is_solved.then(|| flows.into_iter().map(|flow| flow.clamp(0, u64::MAX.into()) as u64).collect())
}
