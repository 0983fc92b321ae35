//! Tells the back end how to lay the code out: marks cold blocks, and weights every branch.
//!
//! It runs last, because afterwards estimates can no longer be told from real weights.

use cranelift_entity::SecondaryMap;
use jib_ir::{Block, Function, Op};

use crate::analysis::{Cycle, Cycles, Frequencies, has_usable_weights};
use crate::transform::set_shares;
use crate::{Pass, PassContext};

pub(crate) const PASS: Pass = Pass::function("block-layout", run);

/// Runs after all that adds blocks.
pub(crate) const HEAT: Pass = Pass::function("block-heat", mark_heat);

/// A block is cold if it runs this much less often than the header of its loop, or the entry.
const COLD_RATIO: f64 = 1.0 / 1000.0;
/// With a profile, the ratio can be trusted further.
const MEASURED_COLD_RATIO: f64 = 1.0 / 100.0;

fn run(func: &mut Function, cx: &mut PassContext) {
    if func.edges(func.entry()).len() == 0 {
        return;
    }
    let (frequencies, cycles) = (cx.frequencies(func), cx.cycles(func));
    mark_cold_blocks(func, &frequencies, &cycles);
    for block in func.blocks().collect::<Vec<Block>>() {
        if matches!(func.op(func.terminator(block)), Op::Branch(_))
            && !has_usable_weights(func, block)
        {
            let shares: Vec<f64> =
                func.edges(block).map(|edge| frequencies.probability(edge)).collect();
            set_shares(func, block, &shares);
        }
    }
}

/// Only hot loops are worth the padding that it takes to place them well.
fn mark_heat(func: &mut Function, cx: &mut PassContext) {
    let cycles = cx.cycles(func);
    if cycles.is_empty() || cx.options.optimize_size {
        return;
    }
    let frequencies = cx.frequencies(func);
    let is_hot = |cycle: Cycle| frequencies.is_hot(func, cycles.header(cycle));
    if cycles.inner_to_outer().any(is_hot) {
        for block in func.blocks().collect::<Vec<Block>>() {
            func.set_heat(block, frequencies.block(block) as f32);
        }
    }
}

/// A loop is cold as a whole or not at all, and within a warm one each block is judged by itself.
fn mark_cold_blocks(func: &mut Function, frequencies: &Frequencies, cycles: &Cycles) {
    let is_measured = func.entry_count.is_some_and(|calls| calls > 0);
    let ratio = if is_measured { MEASURED_COLD_RATIO } else { COLD_RATIO };
    let mut peaks: SecondaryMap<Cycle, f64> = SecondaryMap::new();
    for cycle in cycles.inner_to_outer() {
        peaks[cycle] = frequencies.block(cycles.header(cycle));
    }
    let level = |cycle: Option<Cycle>| cycle.map_or(1.0, |cycle| peaks[cycle]);
    let mut is_cycle_cold: SecondaryMap<Cycle, bool> = SecondaryMap::new();
    for cycle in cycles.inner_to_outer().rev() {
        let parent = cycles.parent(cycle);
        is_cycle_cold[cycle] = parent.is_some_and(|parent| is_cycle_cold[parent])
            || peaks[cycle] < level(parent) * ratio;
    }
    for block in func.reverse_postorder().into_iter().skip(1) {
        let cycle = cycles.innermost(block);
        let is_rare = frequencies.block(block) < level(cycle) * ratio;
        // Estimates thin out over a long run of branches or a wide switch, where nothing is rare.
        let has_cause = is_measured
            || func.preds(block).iter().any(|&edge| {
                let is_two_way = func.edges(edge.from).len() == 2;
                func.is_cold(edge.from)
                    || frequencies.probability(edge) < if is_two_way { ratio } else { ratio / 16.0 }
            });
        let is_cold = has_cause && (is_rare || cycle.is_some_and(|cycle| is_cycle_cold[cycle]));
        func.set_cold(block, is_cold || func.is_cold(block));
    }
}
