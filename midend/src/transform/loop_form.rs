//! Gives loops the one shape that loop passes know.
//!
//! ```text
//! preheader -> header -> ... -> latch -> header
//!                         `-> exit: phis for all that is read outside
//! ```
//!
//! Only the loop enters its exit blocks, and code outside reads its values only through their phis.
//! So a pass can copy one loop without SSA repair, and without spoiling its plans for the others.

use indexmap::IndexMap;
use jib_ir::{Block, CopyMap, Dominators, Edge, Function, Inst, Loc, Use};

use super::Definitions;
use crate::analysis::{Cycle, Cycles};

/// A natural loop in the standard shape.
#[derive(Clone, Debug)]
pub struct Loop {
    /// Its place in the cycle forest.
    pub cycle: Cycle,
    /// The only block that enters it, by a jump.
    pub preheader: Block,
    /// Its first block.
    pub header: Block,
    /// Its only back edge.
    pub back_edge: Edge,
    /// Its blocks in reverse postorder, those of inner loops included.
    pub blocks: Vec<Block>,
    /// The edges that leave it.
    pub exits: Vec<Edge>,
    /// The [size](crate::analysis::cost::size) of its instructions.
    pub size: u32,
    /// Whether its speed, or that of a loop inside it, is worth more code.
    pub deserves_growth: bool,
}

impl Loop {
    /// The edge from the preheader.
    pub fn entry_edge(&self) -> Edge {
        Edge::new(self.preheader, 0)
    }

    /// All its instructions, definitions before their uses except in phis.
    pub fn insts(&self, func: &Function) -> impl Iterator<Item = Inst> {
        self.blocks.iter().flat_map(|&block| func.insts(block))
    }

    /// Copies the loop, and gives a new block that enters the copy as the preheader does the loop.
    pub fn copy(&self, func: &mut Function) -> (Block, CopyMap) {
        let (copy, entry) = (func.clone_blocks(&self.blocks), func.add_block());
        func.set_jump(
            entry,
            copy.block(self.header),
            &func.edge_inputs(self.entry_edge()),
            self.loc(func),
        );
        (entry, copy)
    }

    /// The position to name in a remark: that of its test, if it has one.
    pub fn loc(&self, func: &Function) -> Loc {
        Self::loc_of(func, self.header, self.back_edge.from, &self.exits)
    }

    /// The same for a loop in any shape.
    pub fn loc_of(func: &Function, header: Block, latch: Block, exits: &[Edge]) -> Loc {
        let tested = exits.iter().map(|exit| exit.from).find(|&block| block == latch);
        let block = tested.or(exits.first().map(|exit| exit.from)).unwrap_or(header);
        func.loc(func.terminator(block))
    }
}

/// The preheader of a natural loop, which is made if need be.
pub fn ensure_preheader(func: &mut Function, cycles: &Cycles, cycle: Cycle) -> Block {
    cycles.preheader(func, cycle).unwrap_or_else(|| {
        let entries: Vec<Edge> = cycles.entry_edges(func, cycle).collect();
        func.funnel_edges(&entries)
    })
}

/// Makes sure that only a loop enters the blocks that it leaves to. Each loop inside it gets blocks
/// of its own at once, since one that was added for it later would enter the others from outside.
pub fn dedicate_exits(func: &mut Function, cycles: &Cycles, cycle: Cycle) {
    let mut exits: IndexMap<(Option<Cycle>, Block), Vec<Edge>> = IndexMap::new();
    for exit in cycles.exit_edges(func, cycle) {
        exits.entry((cycles.innermost(exit.from), func.target(exit))).or_default().push(exit);
    }
    for ((_, target), edges) in exits {
        if func.preds(target).len() != edges.len() {
            func.funnel_edges(&edges);
        }
    }
}

/// Gives a natural loop a preheader, exits of its own and one back edge.
pub(super) fn shape(func: &mut Function, cycles: &Cycles, cycle: Cycle) {
    ensure_preheader(func, cycles, cycle);
    dedicate_exits(func, cycles, cycle);
    let back_edges: Vec<Edge> = cycles.back_edges(func, cycle).collect();
    if back_edges.len() > 1 {
        func.funnel_edges(&back_edges);
    }
}

/// Makes code outside a loop read the loop's values through phis of its exit blocks.
pub(super) fn close(func: &mut Function, cycles: &Cycles, dominators: &Dominators, lp: &Loop) {
    let mut exit_blocks: Vec<Block> = lp.exits.iter().map(|&exit| func.target(exit)).collect();
    exit_blocks.sort_unstable();
    exit_blocks.dedup();
    for inst in lp.insts(func).collect::<Vec<Inst>>() {
        let (value, ty) = (inst.value(), func.ty(inst.value()));
        let is_outside = |&usage: &Use| !cycles.contains(lp.cycle, func.use_block(usage));
        let mut outside: Vec<Use> = func.uses(value).filter(is_outside).collect();
        if outside.is_empty() {
            continue;
        }
        let mut definitions = Definitions::new(ty);
        let mut phis: Vec<Inst> = Vec::new();
        let home = func.block_of(inst);
        for &exit in exit_blocks.iter().filter(|&&exit| dominators.dominates(home, exit)) {
            let phi = func.add_phi_of(exit, ty, vec![value; func.preds(exit).len()]);
            definitions.add(exit, phi.value());
            phis.push(phi);
            outside.retain(|&usage| {
                let is_below = dominators.dominates(exit, func.use_block(usage));
                if is_below {
                    func.set_use(usage, phi.value());
                }
                !is_below
            });
        }
        definitions.rewrite(func, &outside);
        phis.into_iter().for_each(|phi| func.remove_if_dead(phi.value()));
    }
}
