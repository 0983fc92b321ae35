//! Gives loops the one shape that loop passes know.
//!
//! ```text
//! preheader -> header -> ... -> latch -> header
//!                         `-> exit: phis for all that is read outside
//! ```
//!
//! Only the loop enters its exit blocks, and code outside reads its values only through their phis.
//! So a pass can copy one loop without SSA repair, and without spoiling its plans for the others.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use jib_ir::{Block, CopyMap, Dominators, Edge, Function, Inst, Loc, Op, Use};

use super::Definitions;
use crate::PassContext;
use crate::analysis::{Cycle, Cycles, cost};

/// A larger loop is neither copied nor analysed in depth.
const MAX_KERNEL_SIZE: u32 = 900;
/// A pass works on so many loops of one function, the hottest, since each may grow severalfold.
const MAX_KERNELS: usize = 200;
/// With a profile, a loop that went round this often may be hot on another input.
const WARM_COUNT: u64 = 4000;
/// In a loop with fewer instructions than this for each call, the calls take the time.
const SIZE_PER_CALL: u32 = 30;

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
    /// The [`cost::size`] of its instructions.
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

/// The kernels of a function: its small natural loops that have few calls and are not cold. A snapshot.
pub struct Kernels {
    /// All cycles.
    pub cycles: Rc<Cycles>,
    /// The dominator tree.
    pub dominators: Rc<Dominators>,
    loops: SecondaryMap<Cycle, Option<Loop>>,
}

impl Kernels {
    /// Brings the kernels for which `is_wanted` holds into shape, with all loops inside them.
    /// There is no result if none is wanted.
    pub fn prepare(
        func: &mut Function,
        cx: &PassContext,
        is_wanted: impl Fn(&Function, &Cycles, Cycle) -> bool,
    ) -> Option<Self> {
        let cycles = cx.cycles(func);
        let sizes = kernel_sizes(func, &cycles);
        let is_candidate = |&cycle: &Cycle| {
            sizes[cycle].is_some_and(|(size, calls)| calls * SIZE_PER_CALL <= size)
                && is_wanted(func, &cycles, cycle)
                && !cx.frequencies(func).is_cold(func, cycles.header(cycle))
        };
        let mut candidates: Vec<Cycle> = cycles.inner_to_outer().filter(is_candidate).collect();
        if candidates.len() > MAX_KERNELS {
            let frequencies = cx.frequencies(func);
            let heat = |cycle: Cycle| frequencies.block(cycles.header(cycle));
            candidates.sort_by(|&a, &b| heat(b).total_cmp(&heat(a)));
            candidates.truncate(MAX_KERNELS);
        }
        let mut chosen: SecondaryMap<Cycle, bool> = SecondaryMap::new();
        candidates.into_iter().for_each(|cycle| chosen[cycle] = true);
        let mut headers: Vec<(Block, u32, bool)> = Vec::new();
        for cycle in cycles.inner_to_outer().rev() {
            let Some((size, _)) = sizes[cycle] else { continue };
            let header = cycles.header(cycle);
            chosen[cycle] |= cycles.parent(cycle).is_some_and(|parent| chosen[parent]);
            if chosen[cycle] {
                headers.push((header, size, deserves_growth(func, cx, &cycles, cycle)));
            }
        }
        if headers.is_empty() {
            return None;
        }
        // From the outside in, so that each new block is rightly outside all loops still to come.
        for cycle in cycles.inner_to_outer().rev().filter(|&cycle| chosen[cycle]) {
            shape(func, &cycles, cycle);
        }
        let (cycles, dominators) = (cx.cycles(func), cx.dominators(func));
        let mut loops: SecondaryMap<Cycle, Option<Loop>> = SecondaryMap::new();
        for (header, size, deserves_growth) in headers.into_iter().rev() {
            let cycle = cycles.headed_by(header)?;
            let shaped = Loop {
                cycle,
                preheader: cycles.preheader(func, cycle)?,
                header,
                back_edge: cycles.back_edges(func, cycle).next()?,
                blocks: cycles.ordered_blocks(cycle),
                exits: cycles.exit_edges(func, cycle).collect(),
                size,
                deserves_growth,
            };
            close(func, &cycles, &dominators, &shaped);
            loops[cycle] = Some(shaped);
        }
        Some(Self { cycles, dominators, loops })
    }

    /// The loop of a cycle, if it was brought into shape.
    pub fn get(&self, cycle: Cycle) -> Option<&Loop> {
        self.loops[cycle].as_ref()
    }

    /// All loops, each after those inside it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Loop> {
        self.loops.values().flatten()
    }

    /// The loops that hold no other.
    pub fn innermost(&self) -> impl Iterator<Item = &Loop> {
        self.iter().filter(|lp| self.cycles.children(lp.cycle).is_empty())
    }

    /// The loops that no other kernel holds.
    pub fn outermost(&self) -> impl Iterator<Item = &Loop> {
        self.iter().filter(|lp| self.cycles.parent(lp.cycle).is_none_or(|p| self.get(p).is_none()))
    }

    /// The largest loops inside one.
    pub fn children(&self, lp: &Loop) -> impl Iterator<Item = &Loop> {
        self.cycles.children(lp.cycle).iter().filter_map(|&child| self.get(child))
    }

    /// Whether a block runs in each round of a loop that reaches the back edge.
    pub fn runs_every_round(&self, lp: &Loop, block: Block) -> bool {
        self.dominators.dominates(block, lp.back_edge.from)
    }
}

fn deserves_growth(func: &Function, cx: &PassContext, cycles: &Cycles, cycle: Cycle) -> bool {
    let frequencies = cx.frequencies(func);
    let is_warm = |&block: &Block| {
        frequencies.count(func, block) >= Some(WARM_COUNT) || frequencies.is_hot(func, block)
    };
    // Such a loop mostly sets up or prints an array, once.
    let is_lone_in_main = || {
        cycles.depth(cycle) == 1
            && cycles.children(cycle).is_empty()
            && cx.module.symbols.name(func.symbol()) == "main"
    };
    match func.entry_count {
        _ if cx.options.optimize_size => false,
        Some(_) => cycles.blocks(cycle).iter().any(is_warm),
        None => !frequencies.is_cold(func, cycles.header(cycle)) && !is_lone_in_main(),
    }
}

/// The size and the number of calls of each small cycle that is reducible throughout.
fn kernel_sizes(func: &Function, cycles: &Cycles) -> SecondaryMap<Cycle, Option<(u32, u32)>> {
    let mut sizes: SecondaryMap<Cycle, Option<(u32, u32)>> = SecondaryMap::new();
    for cycle in cycles.inner_to_outer() {
        let blocks = cycles.blocks(cycle);
        if !cycles.is_reducible(cycle)
            || blocks.len() > MAX_KERNEL_SIZE as usize
            || cycles.children(cycle).iter().any(|&child| sizes[child].is_none())
        {
            continue;
        }
        let (mut size, mut calls) = (0, 0);
        for inst in blocks.iter().flat_map(|&block| func.insts(block)) {
            size += cost::size(func, inst);
            calls += u32::from(matches!(func.op(inst), Op::Call(_)));
        }
        sizes[cycle] = (size <= MAX_KERNEL_SIZE).then_some((size, calls));
    }
    sizes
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

fn shape(func: &mut Function, cycles: &Cycles, cycle: Cycle) {
    ensure_preheader(func, cycles, cycle);
    dedicate_exits(func, cycles, cycle);
    let back_edges: Vec<Edge> = cycles.back_edges(func, cycle).collect();
    if back_edges.len() > 1 {
        func.funnel_edges(&back_edges);
    }
}

/// Makes code outside a loop read the loop's values through phis of its exit blocks.
fn close(func: &mut Function, cycles: &Cycles, dominators: &Dominators, lp: &Loop) {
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
                is_below.then(|| func.set_use(usage, phi.value())).is_none()
            });
        }
        definitions.rewrite(func, &outside);
        phis.into_iter().for_each(|phi| func.remove_if_dead(phi.value()));
    }
}
