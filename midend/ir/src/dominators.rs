//! The dominator tree, by the semi-NCA algorithm.

use std::iter::successors;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use crate::{Block, Function, Value};

/// Which blocks lie on every path from the entry to which others.
///
/// A block that is unreachable, or newer than the tree, neither dominates nor is dominated.
#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: SecondaryMap<Block, Node>,
    order: Vec<Block>,
    /// The version of the graph that the tree describes.
    version: u64,
}

impl PartialEq for Dominators {
    fn eq(&self, other: &Self) -> bool {
        self.order == other.order && self.order.iter().all(|&b| self.nodes[b] == other.nodes[b])
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Node {
    parent: PackedOption<Block>,
    first_child: PackedOption<Block>,
    next_sibling: PackedOption<Block>,
    depth: u32,
    rank: u32,
    /// The subtree has the preorder numbers `start..start + size`; size 0 means unreachable.
    start: u32,
    size: u32,
}

impl Dominators {
    /// Builds the tree.
    pub fn new(func: &Function) -> Self {
        Self::from_parents(func, immediate_dominators(func, func.entry(), |_| true))
    }

    /// The tree after edits of the graph that left no block unreachable. Only the subtree that
    /// holds all changed edges is worked out again; the others keep their parents.
    pub fn updated(&self, func: &Function) -> Self {
        let root = self.root_of_changes(func);
        let is_affected = |block: Block| !self.is_reachable(block) || self.dominates(root, block);
        let unaffected = self.order.iter().filter(|&&block| block == root || !is_affected(block));
        let kept = unaffected.filter_map(|&block| Some((block, self.parent(block)?)));
        Self::from_parents(func, kept.chain(immediate_dominators(func, root, is_affected)))
    }

    /// The lowest block that dominated both ends of every edge that has come or gone since.
    fn root_of_changes(&self, func: &Function) -> Block {
        let old = self.order.iter().copied();
        let new = func.blocks().filter(|&block| !self.is_reachable(block));
        let rewired = old.chain(new).filter(|&block| func.is_rewired_since(block, self.version));
        let ends = rewired.flat_map(|block| {
            let sources = func.preds(block).iter().map(|edge| edge.from);
            sources.filter(|&source| self.is_reachable(source)).chain(self.parent(block))
        });
        ends.reduce(|root, end| self.common_dominator(root, end)).unwrap_or(func.entry())
    }

    fn from_parents(func: &Function, parents: impl Iterator<Item = (Block, Block)>) -> Self {
        let mut nodes: SecondaryMap<Block, Node> = SecondaryMap::new();
        nodes.resize(func.block_capacity());
        for (block, parent) in parents {
            nodes[block].parent = parent.into();
        }
        let order = func.reverse_postorder();
        for &block in order.iter().rev() {
            nodes[block].size += 1;
            if let Some(parent) = nodes[block].parent.expand() {
                nodes[parent].size += nodes[block].size;
                nodes[block].next_sibling = nodes[parent].first_child;
                nodes[parent].first_child = block.into();
            }
        }
        for (rank, &block) in (0..).zip(&order) {
            nodes[block].rank = rank;
            let Node { mut start, depth, first_child: mut cursor, .. } = nodes[block];
            while let Some(child) = cursor.expand() {
                (nodes[child].start, nodes[child].depth) = (start + 1, depth + 1);
                start += nodes[child].size;
                cursor = nodes[child].next_sibling;
            }
        }
        Self { nodes, order, version: func.cfg_version() }
    }

    /// The reachable blocks, as [`Function::reverse_postorder`] gives them.
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.order
    }

    /// A reachable block's index in [`reverse_postorder`](Self::reverse_postorder).
    #[inline]
    pub fn rank(&self, block: Block) -> u32 {
        self.nodes[block].rank
    }

    /// The reachable blocks, each followed at once by all that it dominates.
    pub fn preorder(&self) -> Vec<Block> {
        let mut blocks = self.order.clone();
        self.order.iter().for_each(|&block| blocks[self.nodes[block].start as usize] = block);
        blocks
    }

    /// A reachable block's index in [`preorder`](Self::preorder).
    #[inline]
    pub fn preorder_index(&self, block: Block) -> u32 {
        self.nodes[block].start
    }

    /// The preorder indices of all that a reachable block dominates.
    #[inline]
    pub fn preorder_range(&self, block: Block) -> std::ops::Range<u32> {
        let Node { start, size, .. } = self.nodes[block];
        start..start + size
    }

    /// Whether the entry reaches a block.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes[block].size != 0
    }

    /// The immediate dominator.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes[block].parent.expand()
    }

    /// The block itself, then its dominators up to the entry.
    pub fn ancestors(&self, block: Block) -> impl Iterator<Item = Block> {
        successors(Some(block), |&block| self.parent(block))
    }

    /// The blocks that this one immediately dominates, in reverse postorder.
    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> {
        successors(self.nodes[block].first_child.expand(), |&child| {
            self.nodes[child].next_sibling.expand()
        })
    }

    /// The number of strict dominators.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block].depth
    }

    /// Whether every path to `below` passes `above`; a block dominates itself.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (above, below) = (&self.nodes[above], &self.nodes[below]);
        below.size != 0 && below.start.wrapping_sub(above.start) < above.size
    }

    /// The nearest block that dominates two reachable blocks.
    pub fn common_dominator(&self, first: Block, second: Block) -> Block {
        let found = self.ancestors(first).find(|&block| self.dominates(block, second));
        found.expect("the entry dominates every reachable block")
    }

    /// Whether a value can be read at the end of a block.
    pub fn is_available_at_end(&self, func: &Function, value: Value, block: Block) -> bool {
        func.def_block(value).is_none_or(|home| self.dominates(home, block))
    }
}

/// Each block of a region that is entered only at `root`, but that, with its immediate dominator.
fn immediate_dominators(
    func: &Function,
    root: Block,
    is_inside: impl Fn(Block) -> bool,
) -> impl Iterator<Item = (Block, Block)> {
    const UNSEEN: u32 = u32::MAX;
    let mut numbers: SecondaryMap<Block, u32> = SecondaryMap::with_default(UNSEEN);
    numbers.resize(func.block_capacity());
    let mut blocks = Vec::with_capacity(func.block_capacity());
    let mut idom = Vec::with_capacity(func.block_capacity());
    let mut stack = vec![(root, 0)];
    while let Some((block, parent)) = stack.pop() {
        if numbers[block] == UNSEEN {
            let number = blocks.len() as u32;
            numbers[block] = number;
            blocks.push(block);
            idom.push(parent);
            let unseen = func.succs(block).filter(|&s| numbers[s] == UNSEEN && is_inside(s));
            stack.extend(unseen.map(|succ| (succ, number)));
        }
    }

    // `least[v]` is the least semidominator on the tree path from `v` up to `ancestor[v]`.
    let mut ancestor: Vec<u32> = idom.clone();
    let mut semi: Vec<u32> = (0..blocks.len() as u32).collect();
    let mut least: Vec<u32> = semi.clone();
    let mut path: Vec<usize> = Vec::new();
    for current in (1..blocks.len()).rev() {
        for edge in func.preds(blocks[current]).iter().filter(|e| numbers[e.from] != UNSEEN) {
            let pred = numbers[edge.from] as usize;
            let mut top = pred;
            while top > current && ancestor[top] as usize > current {
                path.push(top);
                top = ancestor[top] as usize;
            }
            while let Some(below) = path.pop() {
                least[below] = least[below].min(least[top]);
                ancestor[below] = ancestor[top];
                top = below;
            }
            semi[current] = semi[current].min(least[pred]);
        }
        least[current] = semi[current];
    }

    for current in 1..blocks.len() {
        while idom[current] > semi[current] {
            idom[current] = idom[idom[current] as usize];
        }
    }
    (1..blocks.len()).map(move |current| (blocks[current], blocks[idom[current] as usize]))
}
