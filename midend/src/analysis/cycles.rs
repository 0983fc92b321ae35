//! The cycle forest: natural loops, and cycles with several entries.
//!
//! A cycle is a maximal strongly connected region; its header is the block that a depth-first
//! search meets first, and its children are the cycles of the region without that header.
//! Construction takes nearly linear time even on a tangle of jumps, because an edge that is no
//! back edge is looked at only once the search has unwound to the common ancestor of its ends.

use std::iter::successors;
use std::mem::take;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use jib_ir::{Block, Edge, Function, Inst, Value};

use super::Analysis;
use crate::PassContext;

/// One cycle of a [`Cycles`]. Children have lower numbers than their parents.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cycle(u32);
entity_impl!(Cycle, "cycle");

/// All cycles of a function. A block that is newer than the forest is in none.
#[derive(Clone, Debug, Default)]
pub struct Cycles {
    cycles: PrimaryMap<Cycle, CycleData>,
    innermost: SecondaryMap<Block, PackedOption<Cycle>>,
    /// The blocks of all cycles, those of each cycle together.
    members: Vec<Block>,
    /// Each block's place in reverse postorder.
    rank: SecondaryMap<Block, u32>,
}

#[derive(Clone, Debug)]
struct CycleData {
    header: Block,
    parent: Option<Cycle>,
    children: Vec<Cycle>,
    depth: u32,
    reducible: bool,
    /// Its blocks are `members[start..start + size]`.
    start: u32,
    size: u32,
}

impl Analysis for Cycles {
    fn compute(func: &Function, _: &PassContext) -> Self {
        Self::new(func)
    }

    fn version(func: &Function) -> u64 {
        func.cfg_version()
    }
}

/// Two forests are equal if they nest the same blocks under the same headers.
impl PartialEq for Cycles {
    fn eq(&self, other: &Self) -> bool {
        let place = |forest: &Self, block: Block| {
            let cycle = forest.innermost(block)?;
            let parent = forest.parent(cycle).map(|parent| forest.header(parent));
            Some((forest.header(cycle), parent, forest.is_reducible(cycle)))
        };
        self.members.len() == other.members.len()
            && self.members.iter().all(|&block| place(self, block) == place(other, block))
    }
}

impl Cycles {
    /// Finds the cycles.
    pub fn new(func: &Function) -> Self {
        let mut search = Search::new(func);
        let mut forest = Self { rank: take(&mut search.rank), ..Self::default() };
        if search.back_edges.iter().any(Option::is_some) {
            forest.innermost.resize(func.block_capacity());
            forest.collapse(search);
            forest.lay_out(func);
        }
        forest
    }

    /// The forest after some cycles have each got a new block as their header and only entry.
    pub fn with_new_headers(&self, func: &Function, headers: &[(Cycle, Block)]) -> Self {
        let mut forest = self.clone();
        let mut growth: SecondaryMap<Cycle, u32> = SecondaryMap::new();
        for &(cycle, header) in headers {
            let data = &mut forest.cycles[cycle];
            (data.header, data.reducible, growth[cycle]) = (header, true, 1);
            forest.innermost[header] = cycle.into();
        }
        for cycle in self.inner_to_outer() {
            forest.cycles[cycle].size += growth[cycle];
            if let Some(parent) = self.parent(cycle) {
                growth[parent] += growth[cycle];
            }
        }
        (0..).zip(func.reverse_postorder()).for_each(|(rank, block)| forest.rank[block] = rank);
        forest.lay_out(func);
        forest
    }

    /// Whether every cycle is a natural loop.
    pub fn are_all_reducible(&self) -> bool {
        self.cycles.values().all(|cycle| cycle.reducible)
    }

    /// All cycles, each after those inside it.
    pub fn inner_to_outer(&self) -> cranelift_entity::Keys<Cycle> {
        self.cycles.keys()
    }

    /// Whether the function has no cycle.
    pub fn is_empty(&self) -> bool {
        self.cycles.is_empty()
    }

    /// The smallest cycle that holds a block.
    #[inline]
    pub fn innermost(&self, block: Block) -> Option<Cycle> {
        self.innermost[block].expand()
    }

    /// The cycles that hold a block, from the inside out.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Cycle> {
        successors(self.innermost(block), |&cycle| self.parent(cycle))
    }

    /// The cycle whose header a block is.
    pub fn headed_by(&self, block: Block) -> Option<Cycle> {
        self.innermost(block).filter(|&cycle| self.header(cycle) == block)
    }

    /// The cycle in whose header a value is a phi.
    pub fn carrier(&self, func: &Function, value: Value) -> Option<Cycle> {
        func.as_op(value).filter(|op| op.is_phi()).and(self.headed_by(func.def_block(value)?))
    }

    /// A cycle's first entry; in a reducible cycle the only one, which dominates it.
    #[inline]
    pub fn header(&self, cycle: Cycle) -> Block {
        self.cycles[cycle].header
    }

    /// The next larger cycle.
    #[inline]
    pub fn parent(&self, cycle: Cycle) -> Option<Cycle> {
        self.cycles[cycle].parent
    }

    /// The largest cycles inside one.
    pub fn children(&self, cycle: Cycle) -> &[Cycle] {
        &self.cycles[cycle].children
    }

    /// How deeply a cycle is nested, from 1.
    pub fn depth(&self, cycle: Cycle) -> u32 {
        self.cycles[cycle].depth
    }

    /// Whether a cycle is a natural loop, entered only at its header. Its children need not be.
    pub fn is_reducible(&self, cycle: Cycle) -> bool {
        self.cycles[cycle].reducible
    }

    /// Whether a block is in a cycle, or in one inside it.
    #[inline]
    pub fn contains(&self, cycle: Cycle, block: Block) -> bool {
        self.innermost(block).is_some_and(|inner| self.encloses(cycle, inner))
    }

    /// Whether `inner` is `outer` or lies inside it.
    #[inline]
    pub fn encloses(&self, outer: Cycle, inner: Cycle) -> bool {
        let outer = &self.cycles[outer];
        self.cycles[inner].start.wrapping_sub(outer.start) < outer.size
    }

    /// Whether a value is defined outside a cycle.
    #[inline]
    pub fn is_invariant(&self, func: &Function, cycle: Cycle, value: Value) -> bool {
        func.def_block(value).is_none_or(|block| !self.contains(cycle, block))
    }

    /// A cycle's blocks, its children's included, header first.
    pub fn blocks(&self, cycle: Cycle) -> &[Block] {
        let CycleData { start, size, .. } = self.cycles[cycle];
        &self.members[start as usize..][..size as usize]
    }

    /// The instructions of a cycle's [`blocks`](Self::blocks).
    pub fn insts(&self, func: &Function, cycle: Cycle) -> impl Iterator<Item = Inst> {
        self.blocks(cycle).iter().flat_map(|&block| func.insts(block))
    }

    /// A cycle's blocks in reverse postorder.
    pub fn ordered_blocks(&self, cycle: Cycle) -> Vec<Block> {
        let mut blocks = self.blocks(cycle).to_vec();
        blocks.sort_unstable_by_key(|&block| self.rank[block]);
        blocks
    }

    /// The edges from inside a cycle to its header.
    pub fn back_edges(&self, func: &Function, cycle: Cycle) -> impl Iterator<Item = Edge> {
        let edges = func.preds(self.header(cycle)).iter().copied();
        edges.filter(move |edge| self.contains(cycle, edge.from))
    }

    /// The edges from outside into a cycle.
    pub fn entry_edges(&self, func: &Function, cycle: Cycle) -> impl Iterator<Item = Edge> {
        let blocks = self.blocks(cycle);
        let entries = if self.is_reducible(cycle) { &blocks[..1] } else { blocks };
        let edges = entries.iter().flat_map(|&block| func.preds(block)).copied();
        edges.filter(move |edge| !self.contains(cycle, edge.from))
    }

    /// The edges that leave a cycle.
    pub fn exit_edges(&self, func: &Function, cycle: Cycle) -> impl Iterator<Item = Edge> {
        let edges = self.blocks(cycle).iter().flat_map(|&block| func.edges(block));
        edges.filter(move |&edge| !self.contains(cycle, func.target(edge)))
    }

    /// The block through which alone a cycle is entered, if it leads nowhere else.
    pub fn preheader(&self, func: &Function, cycle: Cycle) -> Option<Block> {
        let mut entries = self.entry_edges(func, cycle);
        let only = entries.next().filter(|_| entries.next().is_none())?;
        (func.edges(only.from).len() == 1).then_some(only.from)
    }

    /// From the last block found to the first, shrinks each cycle into its header.
    fn collapse(&mut self, mut search: Search) {
        let count = search.blocks.len();
        let mut owner: Vec<usize> = (0..count).collect();
        let mut entering: Vec<List> = vec![None; count];
        let entered_from = &mut search.entered_from;
        let (links, mut pending) = (&mut search.links, Vec::new());
        for header in (0..count).rev() {
            while let Some(edge) = links.pop(&mut search.other_edges[header]) {
                links.push(&mut entering[find(&mut owner, links.0[edge].to)], edge);
            }
            pending.extend(links.sources(search.back_edges[header]));
            if pending.is_empty() {
                continue;
            }
            let cycle = self.add_cycle(search.blocks[header]);
            while let Some(member) = pending.pop() {
                let member = find(&mut owner, member);
                if member != header {
                    owner[member] = header;
                    self.adopt(cycle, search.blocks[member]);
                    self.cycles[cycle].reducible &= entered_from[member] >= header;
                    entered_from[header] = entered_from[header].min(entered_from[member]);
                    pending.extend(links.sources(entering[member]));
                }
            }
        }
    }

    fn add_cycle(&mut self, header: Block) -> Cycle {
        let (parent, children) = (None, Vec::new());
        let data =
            CycleData { header, parent, children, depth: 1, reducible: true, start: 0, size: 1 };
        let cycle = self.cycles.push(data);
        self.innermost[header] = cycle.into();
        cycle
    }

    /// Adds a block to a cycle, along with the cycle that it heads.
    fn adopt(&mut self, cycle: Cycle, block: Block) {
        if let Some(child) = self.innermost(block) {
            self.cycles[child].parent = Some(cycle);
            self.cycles[cycle].children.push(child);
            self.cycles[cycle].size += self.cycles[child].size;
        } else {
            self.innermost[block] = cycle.into();
            self.cycles[cycle].size += 1;
        }
    }

    /// Gives each cycle its stretch of `members`: the header, the children, the other blocks.
    fn lay_out(&mut self, func: &Function) {
        let mut next_free: Vec<u32> = vec![0; self.cycles.len()];
        let mut total = 0;
        for cycle in self.cycles.keys().rev() {
            let parent = self.parent(cycle);
            let depth = parent.map_or(1, |parent| self.depth(parent) + 1);
            let cursor = parent.map_or(&mut total, |parent| &mut next_free[parent.index()]);
            let data = &mut self.cycles[cycle];
            (data.start, data.depth) = (*cursor, depth);
            *cursor += data.size;
            next_free[cycle.index()] = data.start + 1;
        }
        self.members = vec![func.entry(); total as usize];
        for block in func.blocks() {
            let Some(cycle) = self.innermost(block) else { continue };
            let mut place = self.cycles[cycle].start;
            if self.header(cycle) != block {
                place = next_free[cycle.index()];
                next_free[cycle.index()] += 1;
            }
            self.members[place as usize] = block;
        }
    }
}

/// The targets of the edges that run backwards in a reverse postorder: the headers of all cycles,
/// for a fraction of the forest's cost.
pub fn loop_headers(func: &Function, order: &[Block]) -> EntitySet<Block> {
    let mut seen = EntitySet::with_capacity(func.block_capacity());
    let mut headers = EntitySet::with_capacity(func.block_capacity());
    for &block in order {
        seen.insert(block);
        headers.extend(func.succs(block).filter(|&succ| seen.contains(succ)));
    }
    headers
}

/// The header of the largest cycle found so far around a block, or the block itself.
fn find(owner: &mut [usize], mut block: usize) -> usize {
    while owner[block] != block {
        owner[block] = owner[owner[block]];
        block = owner[block];
    }
    block
}

/// The first edge of a list in [`Links`].
type List = Option<u32>;

/// Edges between preorder numbers, each in one linked list at a time.
struct Links(Vec<Link>);

struct Link {
    from: usize,
    to: usize,
    next: List,
}

impl Links {
    fn add(&mut self, list: &mut List, from: usize, to: usize) {
        self.0.push(Link { from, to, next: None });
        self.push(list, self.0.len() - 1);
    }

    fn push(&mut self, list: &mut List, edge: usize) {
        self.0[edge].next = list.replace(edge as u32);
    }

    fn pop(&mut self, list: &mut List) -> Option<usize> {
        let edge = (*list)? as usize;
        *list = self.0[edge].next;
        Some(edge)
    }

    fn sources(&self, list: List) -> impl Iterator<Item = usize> {
        let edges = successors(list, |&edge| self.0[edge as usize].next);
        edges.map(|edge| self.0[edge as usize].from)
    }
}

/// A depth-first search in the order of [`Function::reverse_postorder`]. Edges name blocks by
/// their preorder numbers.
struct Search {
    blocks: Vec<Block>,
    rank: SecondaryMap<Block, u32>,
    links: Links,
    /// By their target.
    back_edges: Vec<List>,
    /// By the nearest common ancestor of their ends.
    other_edges: Vec<List>,
    /// For each block, the earliest ancestor from under which an edge enters it or its cycle.
    entered_from: Vec<usize>,
}

impl Search {
    fn new(func: &Function) -> Self {
        let capacity = func.block_capacity();
        let mut search = Self {
            blocks: Vec::with_capacity(capacity),
            rank: SecondaryMap::new(),
            links: Links(Vec::with_capacity(2 * capacity)),
            back_edges: vec![None; capacity],
            other_edges: vec![None; capacity],
            entered_from: (0..capacity).collect(),
        };
        search.rank.resize(capacity);
        search.blocks.push(func.entry());
        let mut numbers: Vec<Option<u32>> = vec![None; capacity];
        numbers[func.entry().index()] = Some(0);
        let mut stack = Vec::with_capacity(capacity);
        stack.push((0, func.succs(func.entry())));
        let mut rank = capacity as u32;
        while let Some((from, succs)) = stack.last_mut() {
            let from = *from;
            let Some(succ) = succs.next_back() else {
                rank -= 1;
                search.rank[search.blocks[from]] = rank;
                stack.pop();
                continue;
            };
            if let Some(to) = numbers[succ.index()].map(|to| to as usize) {
                let ancestor = stack[stack.partition_point(|frame| frame.0 <= to) - 1].0;
                search.add_edge(ancestor, from, to);
            } else {
                let to = search.blocks.len();
                numbers[succ.index()] = Some(to as u32);
                search.blocks.push(succ);
                search.add_edge(from, from, to);
                stack.push((to, func.succs(succ)));
            }
        }
        search
    }

    #[inline]
    fn add_edge(&mut self, ancestor: usize, from: usize, to: usize) {
        let lists = if ancestor == to { &mut self.back_edges } else { &mut self.other_edges };
        self.links.add(&mut lists[ancestor], from, to);
        self.entered_from[to] = self.entered_from[to].min(ancestor);
    }
}
