//! Replaces a loop that goes round a few times, a number known now, by that many copies of its body.
//!
//! ```text
//! for (k = 0; k < 3; k++) s += a[i + k];    =>    s += a[i]; s += a[i + 1]; s += a[i + 2];
//! ```
//!
//! The same instructions run in the same order, less the test whose outcomes are known. The
//! loop around it becomes an innermost one, which can be vectorised along its longer dimension.

use jib_ir::{Block, CopyMap, Edge, Function, Op};

use super::deserves_growth;
use crate::analysis::evolution::Evolution;
use crate::analysis::{Cycle, Cycles, cost};
use crate::transform::{Kernels, Loop, fold_to_edge, remove_trivial_phis, simplify_block};
use crate::{Event, Pass, PassContext, Threshold};

pub(crate) const PASS: Pass = Pass::function("loop-unroll-full", run).with_thresholds(&[SIZE]);

/// What a nested or hot loop may grow to; it admits a 5 by 5 filter with clamps and checks.
const SIZE: Threshold = Threshold { name: "loop-unroll-size", default: 480 };
/// What any other loop may grow to.
const SMALL_SIZE: u32 = 64;
/// A longer loop is better left to the vectoriser.
const MAX_TRIPS: i128 = 12;
/// How many levels of a nest are unrolled.
const MAX_LEVELS: usize = 3;

fn run(func: &mut Function, cx: &mut PassContext) {
    for _ in 0..MAX_LEVELS {
        let Some(kernels) = Kernels::prepare(func, cx, may_be_short) else { return };
        let frequencies = cx.frequencies(func);
        let allowance = |lp: &Loop| {
            let is_busy = !cx.options.optimize_size
                && deserves_growth(func, &frequencies, lp.header)
                && (kernels.cycles.depth(lp.cycle) > 1
                    || func.entry_count.is_some()
                    || lp.size < SMALL_SIZE);
            if is_busy { cx.threshold(SIZE) } else { SMALL_SIZE / 2 }
        };
        let plans: Vec<(&Loop, Edge, u32)> = (kernels.innermost())
            .filter_map(|lp| Some((lp, count(func, &kernels, lp)?)))
            .filter(|&(lp, (exit, rounds))| unrolled_size(func, lp, exit, rounds) <= allowance(lp))
            .map(|(lp, (exit, rounds))| (lp, exit, rounds))
            .collect();
        let before = func.cfg_version();
        for (lp, exit, rounds) in plans {
            if cx.permit(Event::Other("loops unrolled"), lp.loc(func)) {
                unroll(func, lp, exit, rounds);
            }
        }
        if func.cfg_version() == before {
            return;
        }
        func.remove_unreachable_blocks();
    }
}

/// Whether a loop is innermost and tests something that may be a constant distance from its start.
fn may_be_short(func: &Function, cycles: &Cycles, cycle: Cycle) -> bool {
    let is_near = |value| {
        func.as_int(value).is_some()
            || matches!(func.as_op(value), Some(Op::Binary(..) | Op::PtrAdd { .. }))
    };
    let compares_near = |exit: Edge| {
        let condition = func.operands(func.terminator(exit.from)).first();
        let Some(Op::Icmp(_, operands)) = condition.and_then(|&value| func.as_op(value)) else {
            return false;
        };
        operands
            .iter()
            .any(|&operand| cycles.is_invariant(func, cycle, operand) && is_near(operand))
    };
    cycles.children(cycle).is_empty() && cycles.exit_edges(func, cycle).any(compares_near)
}

/// The counting exit, and how often the loop goes round before it is taken.
fn count(func: &Function, kernels: &Kernels, lp: &Loop) -> Option<(Edge, u32)> {
    let trips =
        Evolution::new(func, kernels, lp).trips(lp).filter(|trips| trips.needs.is_empty())?;
    let rounds = (trips.last.as_constant()? + 1).max(0);
    (rounds <= MAX_TRIPS).then_some((trips.exit, rounds as u32))
}

fn unrolled_size(func: &Function, lp: &Loop, exit: Edge, rounds: u32) -> u32 {
    /// The step, the comparison and the branch fold away.
    const OVERHEAD: u32 = 3;
    let body = lp.size.saturating_sub(OVERHEAD);
    let is_tested_first = exit.from == lp.header && exit.from != lp.back_edge.from;
    rounds * body + if is_tested_first { cost::block_size(func, lp.header) } else { body }
}

fn unroll(func: &mut Function, lp: &Loop, exit: Edge, rounds: u32) {
    let copies: Vec<CopyMap> = (0..rounds).map(|_| func.clone_blocks(&lp.blocks)).collect();
    let original = CopyMap::default();
    let mut incoming = lp.entry_edge();
    for copy in copies.iter().chain([&original]) {
        func.redirect_edge(incoming, copy.block(lp.header), &func.edge_inputs(incoming));
        incoming = copy.edge(lp.back_edge);
    }
    let stay = Edge::new(exit.from, 1 - exit.index);
    for copy in &copies {
        fold_to_edge(func, copy.edge(stay));
    }
    fold_to_edge(func, exit);
    // The last round leaves, so what follows its test, back edge included, never runs.
    let mut unreached: Vec<Block> = Vec::new();
    for &block in &lp.blocks[1..] {
        if func.preds(block).iter().all(|edge| unreached.contains(&edge.from)) {
            unreached.push(block);
        }
    }
    func.remove_blocks(&unreached);
    for copy in copies.iter().chain([&original]) {
        for block in lp.blocks.iter().map(|&block| copy.block(block)) {
            if !func.is_block_removed(block) {
                remove_trivial_phis(func, block);
                simplify_block(func, block);
            }
        }
    }
}
