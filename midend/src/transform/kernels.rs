//! Chooses the loops of a function that loop passes work on, and brings them into shape.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use jib_ir::{Block, Dominators, Function, Op};

use super::loop_form::{Loop, close, shape};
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
        let mut chosen = choose(func, cx, &cycles, &sizes, is_wanted);
        let mut headers: Vec<(Block, u32, bool)> = Vec::new();
        for cycle in cycles.inner_to_outer().rev() {
            let Some(size) = sizes[cycle] else { continue };
            let header = cycles.header(cycle);
            chosen[cycle] |= cycles.parent(cycle).is_some_and(|parent| chosen[parent]);
            if chosen[cycle] {
                headers.push((header, size.total, deserves_growth(func, cx, &cycles, cycle)));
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

    /// The innermost loop around a block, if it was brought into shape.
    pub fn around(&self, block: Block) -> Option<&Loop> {
        self.get(self.cycles.innermost(block)?)
    }

    /// The loop around another, if it was brought into shape.
    pub fn parent(&self, lp: &Loop) -> Option<&Loop> {
        self.get(self.cycles.parent(lp.cycle)?)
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
        self.iter().filter(|lp| self.parent(lp).is_none())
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

/// The hottest of the wanted cycles that qualify as kernels.
fn choose(
    func: &Function,
    cx: &PassContext,
    cycles: &Cycles,
    sizes: &SecondaryMap<Cycle, Option<Size>>,
    is_wanted: impl Fn(&Function, &Cycles, Cycle) -> bool,
) -> SecondaryMap<Cycle, bool> {
    let is_candidate = |&cycle: &Cycle| {
        sizes[cycle].is_some_and(|size| size.calls * SIZE_PER_CALL <= size.total)
            && is_wanted(func, cycles, cycle)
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
    chosen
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

#[derive(Clone, Copy, Default)]
struct Size {
    total: u32,
    calls: u32,
}

/// The size of each small cycle that is reducible throughout.
fn kernel_sizes(func: &Function, cycles: &Cycles) -> SecondaryMap<Cycle, Option<Size>> {
    let mut sizes: SecondaryMap<Cycle, Option<Size>> = SecondaryMap::new();
    for cycle in cycles.inner_to_outer() {
        if !cycles.is_reducible(cycle)
            || cycles.blocks(cycle).len() > MAX_KERNEL_SIZE as usize
            || cycles.children(cycle).iter().any(|&child| sizes[child].is_none())
        {
            continue;
        }
        let mut size = Size::default();
        for inst in cycles.insts(func, cycle) {
            size.total += cost::size(func, inst);
            size.calls += u32::from(matches!(func.op(inst), Op::Call(_)));
        }
        sizes[cycle] = (size.total <= MAX_KERNEL_SIZE).then_some(size);
    }
    sizes
}
