//! Iterated dominance frontiers, in time proportional to their size.
//!
//! The frontiers themselves can be quadratic, so they are never stored. Instead the edges into
//! joins are sorted by the preorder number of their source. The frontier of `b` is then found among
//! the edges that start in `b`'s subtree: they count if `b` lies below the target's immediate
//! dominator and below the source of the previous edge to that target. Both are one lower bound on
//! `b`'s number, so a tree of minima finds just these edges.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use jib_ir::{Block, Dominators, Function};

/// Answers many frontier queries on one graph.
pub struct Frontiers<'d> {
    dominators: &'d Dominators,
    /// For each preorder number, the first edge whose source has at least that number.
    first_edge: Vec<usize>,
    targets: Vec<Block>,
    /// A complete binary tree of minima. Its leaves hold each edge's bound.
    bounds: Vec<u32>,
    /// The query in which each block was last found.
    found_in: SecondaryMap<Block, u32>,
    query: u32,
}

impl<'d> Frontiers<'d> {
    /// Indexes the edges; `preorder` is [`Dominators::preorder`].
    pub fn new(func: &Function, dominators: &'d Dominators, preorder: &[Block]) -> Self {
        let (mut first_edge, mut targets, mut leaves) = (Vec::new(), Vec::new(), Vec::new());
        let mut previous_source: SecondaryMap<Block, u32> = SecondaryMap::new();
        for (number, &block) in (0..).zip(preorder) {
            first_edge.push(targets.len());
            for target in func.succs(block) {
                let Some(parent) = dominators.parent(target).filter(|&parent| parent != block)
                else {
                    continue;
                };
                targets.push(target);
                leaves.push(previous_source[target].max(dominators.preorder_index(parent)));
                previous_source[target] = number;
            }
        }
        first_edge.push(targets.len());
        let width = leaves.len().next_power_of_two();
        let mut bounds = vec![u32::MAX; 2 * width];
        bounds[width..][..leaves.len()].copy_from_slice(&leaves);
        for node in (1..width).rev() {
            bounds[node] = bounds[2 * node].min(bounds[2 * node + 1]);
        }
        Self { dominators, first_edge, targets, bounds, found_in: SecondaryMap::new(), query: 0 }
    }

    /// The joins strictly dominated by `scope` at which definitions in these blocks may meet others.
    pub fn iterated(&mut self, mut pending: Vec<Block>, scope: Block) -> Vec<Block> {
        self.query += 1;
        let (mut joins, mut taken) = (Vec::new(), Vec::new());
        while let Some(block) = pending.pop() {
            if block == scope {
                continue;
            }
            let subtree = self.dominators.preorder_range(block);
            let edges =
                self.first_edge[subtree.start as usize]..self.first_edge[subtree.end as usize];
            let known = taken.len();
            self.take(1, 0..self.bounds.len() / 2, &edges, subtree.start, &mut taken);
            for &(edge, _) in &taken[known..] {
                let join = self.targets[edge];
                if join != scope
                    && self.dominators.dominates(scope, join)
                    && std::mem::replace(&mut self.found_in[join], self.query) != self.query
                {
                    joins.push(join);
                    pending.push(join);
                }
            }
        }
        for (edge, bound) in taken {
            let mut node = self.bounds.len() / 2 + edge;
            while node > 0 && self.bounds[node] > bound {
                self.bounds[node] = bound;
                node /= 2;
            }
        }
        joins
    }

    /// Takes the `wanted` edges whose bound is below `number` out of the tree under `node`, which
    /// covers `span`, so that no edge is met twice in one query.
    fn take(
        &mut self,
        node: usize,
        span: Range<usize>,
        wanted: &Range<usize>,
        number: u32,
        taken: &mut Vec<(usize, u32)>,
    ) {
        if self.bounds[node] >= number || span.end <= wanted.start || wanted.end <= span.start {
            return;
        }
        if span.len() == 1 {
            taken.push((span.start, std::mem::replace(&mut self.bounds[node], u32::MAX)));
            return;
        }
        let middle = span.start + span.len() / 2;
        self.take(2 * node, span.start..middle, wanted, number, taken);
        self.take(2 * node + 1, middle..span.end, wanted, number, taken);
        self.bounds[node] = self.bounds[2 * node].min(self.bounds[2 * node + 1]);
    }
}
