//! Says why an innermost loop that matters was never a candidate. It edits nothing, so that asking
//! for remarks cannot change the code.

use jib_ir::{Block, Function, Loc, Op};

use super::{Obstacle, may_vectorize};
use crate::PassContext;
use crate::analysis::{Cycle, Cycles};
use crate::transform::Loop;

/// The header and the position of each innermost loop that is not cold, and what to say if it turns
/// out to be no candidate.
pub(super) fn excuses(func: &Function, cx: &PassContext) -> Vec<(Block, Loc, Obstacle)> {
    let (cycles, frequencies) = (cx.cycles(func), cx.frequencies(func));
    let matters = |&cycle: &Cycle| {
        cycles.children(cycle).is_empty() && !frequencies.is_cold(func, cycles.header(cycle))
    };
    let describe = |cycle: Cycle| {
        let exits: Vec<_> = cycles.exit_edges(func, cycle).collect();
        let latch = cycles.back_edges(func, cycle).next()?.from;
        let header = cycles.header(cycle);
        Some((header, Loop::loc_of(func, header, latch, &exits), excuse(func, &cycles, cycle)))
    };
    cycles.inner_to_outer().filter(matters).filter_map(describe).collect()
}

fn excuse(func: &Function, cycles: &Cycles, cycle: Cycle) -> Obstacle {
    if cycles.insts(func, cycle).any(|inst| matches!(func.op(inst), Op::Call(_))) {
        "it calls a function"
    } else if !cycles.is_reducible(cycle) {
        "it can be entered at several points"
    } else if !may_vectorize(func, cycles, cycle) {
        "the number of rounds is not known when it starts"
    } else {
        "it does not seem to run enough to be worth more code"
    }
}
