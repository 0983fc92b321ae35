//! The one source of facts: what edges, assumptions, passed checks and accesses teach, and where.
//!
//! The reachable blocks are laid out in dominator preorder, and every place gets a [`Position`]:
//!
//! ```text
//! entry of the block | each instruction | each edge out | all the blocks that it dominates
//! ```
//!
//! So a fact holds on one interval of positions. That of an edge holds below the edge's target if
//! every other way in is a back edge, and otherwise only at the edge's own position.

mod claims;
mod timeline;

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use jib_ir::{Block, Dominators, Edge, Function, Inst, Module, Op, Use, Value};

pub use claims::{Claim, Junction, claims_of_condition, negated_condition};
pub(crate) use timeline::{Timeline, TimelineBuilder};

/// A place in a function. That of an instruction is just before it runs.
pub type Position = u32;

/// A claim, with the positions at which it holds.
#[derive(Clone, Debug)]
pub struct Fact {
    /// What holds.
    pub claim: Claim,
    /// The instruction or the terminator that taught it.
    pub origin: Inst,
    /// For a terminator, the index of the first edge that taught it.
    pub edge: u32,
    /// Where it is learnt.
    pub learnt: Position,
    /// Where it begins to hold. That is before it is learnt if a violation would be undefined, and
    /// nothing in between can stop the program.
    pub start: Position,
    /// The first position at which it no longer holds.
    pub end: Position,
}

impl Fact {
    /// Whether all callers keep it true. Its origin is then merely the first instruction.
    #[inline]
    pub fn is_from_callers(&self) -> bool {
        self.learnt == 0
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Extent {
    entry: Position,
    /// The position of edge 0.
    edges: Position,
    /// The end of all that the block dominates.
    end: Position,
    /// Whether just one edge enters the block from outside what it dominates.
    has_one_entry: bool,
}

/// All facts of a function, in the order of their positions.
pub struct Facts {
    /// Not shared, so that the facts can move between threads.
    dominators: Dominators,
    blocks: Vec<Block>,
    extents: SecondaryMap<Block, Extent>,
    positions: SecondaryMap<Value, Position>,
    facts: Vec<Fact>,
}

impl Facts {
    /// Collects the facts. The module gives the sizes of variables, and the function's contract.
    pub fn new(func: &Function, module: &Module, dominators: Rc<Dominators>) -> Self {
        let dominators = Rc::unwrap_or_clone(dominators);
        let blocks = dominators.preorder();
        let (extents, positions) = Default::default();
        let facts = Vec::with_capacity(2 * blocks.len());
        let mut facts = Self { dominators, blocks, extents, positions, facts };
        facts.lay_out(func);
        facts.learn_from_callers(func, module);
        for index in 0..facts.blocks.len() {
            facts.learn_on_entry(func, facts.blocks[index]);
            facts.learn_inside(func, module, facts.blocks[index]);
        }
        facts
    }

    fn lay_out(&mut self, func: &Function) {
        self.positions.resize(func.value_capacity());
        self.extents.resize(func.block_capacity());
        let mut next = 0;
        for &block in &self.blocks {
            let entry = next;
            for inst in func.insts(block) {
                next += 1;
                self.positions[inst.value()] = next;
            }
            let edges = next + 1;
            next = edges + func.edges(block).len() as u32;
            let mut entries = func.preds(block).iter().filter(|e| self.enters(e.from, block));
            let has_one_entry = entries.next().is_some() && entries.next().is_none();
            self.extents[block] = Extent { entry, edges, end: next, has_one_entry };
        }
        for &block in self.blocks.iter().rev() {
            if let Some(parent) = self.dominators.parent(block) {
                self.extents[parent].end = self.extents[parent].end.max(self.extents[block].end);
            }
        }
    }

    fn learn_from_callers(&mut self, func: &Function, module: &Module) {
        let Some(contract) = &module.symbols[func.symbol()].contract else { return };
        let (origin, end) = (func.first_non_phi(func.entry()), self.extents[func.entry()].end);
        for &(pred, [a, b]) in &contract.orders {
            let claim = Claim::Compare(pred, func.param(a), func.param(b));
            self.facts.push(Fact { claim, origin, edge: 0, learnt: 0, start: 0, end });
        }
    }

    fn learn_on_entry(&mut self, func: &Function, block: Block) {
        let edges = claims::entering_edges(func, block, |from| self.enters(from, block));
        let Extent { entry, end, .. } = self.extents[block];
        if !edges.is_empty() {
            self.learn_from_edges(func, &edges, entry, end);
        }
    }

    fn learn_inside(&mut self, func: &Function, module: &Module, block: Block) {
        let Extent { entry, end, .. } = self.extents[block];
        // The position of an edge into the block is its entry, where the body's facts must not hold.
        let mut certain_since = entry + 1;
        for origin in func.insts(block) {
            let learnt = self.before(origin) + 1;
            if func.op(origin).is_observable() || func.op(origin).is_phi() {
                certain_since = learnt;
            }
            claims::claims_of_inst(func, module, origin, &mut |claim| {
                self.facts.push(Fact { claim, origin, edge: 0, learnt, start: certain_since, end });
            });
        }
        if !matches!(func.op(func.terminator(block)), Op::Jump) {
            for edge in func.edges(block) {
                if !self.dominates_target(func, edge) {
                    let position = self.on_edge(func, edge);
                    self.learn_from_edges(func, &[edge], position, position + 1);
                }
            }
        }
    }

    fn learn_from_edges(
        &mut self,
        func: &Function,
        edges: &[Edge],
        start: Position,
        end: Position,
    ) {
        let (origin, edge) = (func.terminator(edges[0].from), edges[0].index);
        claims::claims_of_edges(func, edges, &mut |claim| {
            self.facts.push(Fact { claim, origin, edge, learnt: start, start, end });
        });
    }

    /// Whether an edge from `from` comes from reachable code that `block` does not dominate.
    pub fn enters(&self, from: Block, block: Block) -> bool {
        self.dominators.is_reachable(from) && !self.dominators.dominates(block, from)
    }

    fn dominates_target(&self, func: &Function, edge: Edge) -> bool {
        let target = func.target(edge);
        self.extents[target].has_one_entry && self.enters(edge.from, target)
    }

    /// The facts, by rising position.
    pub fn all(&self) -> &[Fact] {
        &self.facts
    }

    /// The dominator tree.
    pub fn dominators(&self) -> &Dominators {
        &self.dominators
    }

    /// The reachable blocks, by rising position.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The block among whose positions a fact is learnt.
    pub fn block_of(&self, func: &Function, fact: &Fact) -> Block {
        let block = func.block_of(fact.origin);
        if fact.is_from_callers() || !func.op(fact.origin).is_terminator() {
            return block;
        }
        let target = func.target(Edge::new(block, fact.edge));
        if self.entry_of(target) == fact.learnt { target } else { block }
    }

    /// The position just before an instruction.
    #[inline]
    pub fn before(&self, inst: Inst) -> Position {
        self.positions[inst.value()]
    }

    /// The position before a block's phis.
    #[inline]
    pub fn entry_of(&self, block: Block) -> Position {
        self.extents[block].entry
    }

    /// The position of a block's terminator.
    #[inline]
    pub fn end_of(&self, block: Block) -> Position {
        self.extents[block].edges - 1
    }

    /// The position at which an edge's facts hold, and its target's phis are read.
    #[inline]
    pub fn on_edge(&self, func: &Function, edge: Edge) -> Position {
        match self.dominates_target(func, edge) {
            true => self.entry_of(func.target(edge)),
            false => self.extents[edge.from].edges + edge.index,
        }
    }

    /// The position at which an operand is read, if it can be reached.
    #[inline]
    pub fn of_use(&self, func: &Function, usage: Use) -> Option<Position> {
        match func.use_edge(usage) {
            Some(edge) => self.dominators.is_reachable(edge.from).then(|| self.on_edge(func, edge)),
            None => Some(self.before(usage.user)),
        }
    }

    /// Whether an edge leads to a later position, as all but those that close cycles do.
    #[inline]
    pub fn is_forward(&self, func: &Function, edge: Edge) -> bool {
        self.entry_of(edge.from) < self.entry_of(func.target(edge))
    }
}
