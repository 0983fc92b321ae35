//! Lifts the part of a function that a profile shows most calls to stay in.
//!
//! ```text
//! Value *get(Table *t, int key) {           Value *stand_in(Table *t, int key) {
//!     if (key < t->size)                        if (key < t->size)
//!         return &t->array[key];      =>            return &t->array[key];
//!     ... a long search ...                     return get(t, key);
//! }                                         }
//! ```
//!
//! As with an [early exit](super::early_exit), the function starts afresh on the slow path. So the
//! part may be left only while nothing has been written or called; from then on, all comes along.

use cranelift_entity::EntitySet;
use jib_ir::{Block, Edge, Function, Inst, Op};
use rustc_hash::FxHashMap;

use super::callee::takes_by_value;
use super::stand_in::add_slow_path;
use crate::analysis::{Frequencies, cost};

/// The most that the lifted blocks may cost.
const MAX_SIZE: u32 = 60;
/// The calls that may take the slow path, where they repeat some work.
const MAX_SLOW_SHARE: f64 = 0.45;
/// Blocks that run less often than this for each call stay behind. The first cut that fits is taken.
const CUTS: [f64; 4] = [0.005, 0.05, 0.2, MAX_SLOW_SHARE];

/// A recursion has about as many leaves as other calls, so more of its calls may take the slow path.
const MAX_INNER_SHARE: f64 = 0.7;

/// The stand-in for a function with a profile, if a small part of it serves most calls.
pub(super) fn extract(func: &Function, frequencies: &Frequencies) -> Option<Function> {
    CUTS.iter().find_map(|&cut| {
        lift(func, frequencies, MAX_SLOW_SHARE, |block| frequencies.block(block) >= cut)
    })
}

/// The stand-in for the calls of a recursion that make no call themselves.
pub(super) fn extract_leaves(func: &Function, frequencies: &Frequencies) -> Option<Function> {
    let calls = |block: Block| func.insts(block).any(|inst| func.op(inst).is_call_like());
    // Only what leads to a return without a call is worth repeating.
    let mut quick: EntitySet<Block> = EntitySet::new();
    for &block in func.reverse_postorder().iter().rev() {
        let returns = matches!(func.op(func.terminator(block)), Op::Return(_));
        if !calls(block)
            && frequencies.block(block) >= CUTS[1]
            && (returns || func.succs(block).any(|next| quick.contains(next)))
        {
            quick.insert(block);
        }
    }
    let is_quick = |block: Block| quick.contains(block);
    is_quick(func.entry()).then(|| lift(func, frequencies, MAX_INNER_SHARE, is_quick))?
}

fn lift(
    func: &Function,
    frequencies: &Frequencies,
    max_slow_share: f64,
    is_wanted: impl Fn(Block) -> bool,
) -> Option<Function> {
    let exits = exits(func, is_wanted).filter(|_| !takes_by_value(func))?;
    let slow_share: f64 = exits.iter().map(|&exit| frequencies.edge(exit)).sum();
    (!exits.is_empty() && slow_share <= max_slow_share).then_some(())?;

    let mut stand_in = func.clone();
    let slow = add_slow_path(&mut stand_in, func);
    exits.into_iter().for_each(|exit| stand_in.redirect_edge(exit, slow, &[]));
    stand_in.remove_unreachable_blocks();
    for slot in func.insts(func.entry()).filter(|&inst| func.is_slot(inst.value())) {
        stand_in.remove_inst(slot);
    }
    stand_in.compact();
    Some(stand_in)
}

/// The edges that leave the part, if it is small and needs no frame.
fn exits(func: &Function, is_wanted: impl Fn(Block) -> bool) -> Option<Vec<Edge>> {
    // For each block of the part, whether something may have had an effect by its end.
    let mut is_committed: FxHashMap<Block, bool> = FxHashMap::default();
    let (mut part, mut size) = (Vec::new(), 0);
    let mut pending = vec![(func.entry(), false)];
    while let Some((block, was_committed)) = pending.pop() {
        match is_committed.get(&block) {
            Some(&known) if known || !was_committed => continue,
            Some(_) => {}
            None => {
                size += cost::block_size(func, block);
                let mut operands = func.insts(block).flat_map(|inst| func.operands(inst));
                if size > MAX_SIZE || operands.any(|&operand| func.is_slot(operand)) {
                    return None;
                }
                part.push(block);
            }
        }
        let commits = was_committed || func.insts(block).any(|inst| has_effect(func, inst));
        is_committed.insert(block, commits);
        let comes_along = |&next: &Block| commits || is_wanted(next);
        pending.extend(func.succs(block).filter(comes_along).map(|next| (next, commits)));
    }
    let edges = part.into_iter().flat_map(|block| func.edges(block));
    Some(edges.filter(|&edge| !is_committed.contains_key(&func.target(edge))).collect())
}

/// Whether running an instruction twice could be told from running it once.
fn has_effect(func: &Function, inst: Inst) -> bool {
    func.op(inst).has_effect()
        && !func.op(inst).is_terminator()
        && !matches!(func.op(inst), Op::Check(..) | Op::Assume(_))
}
