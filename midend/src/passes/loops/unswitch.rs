//! Takes a branch whose outcome does not change out of a small loop.
//!
//! ```text
//! loop { if (c) a; else b; }      =>      if (c) loop { a; } else loop { b; }
//! ```
//!
//! The condition is frozen, since the loop might never have tested it.

use jib_ir::{Block, Builder, Edge, Function, Op, Value};

use crate::analysis::{Cycle, Cycles};
use crate::transform::{Kernels, Loop, fold_to_edge, weights_of};
use crate::{Event, Pass, PassContext, Threshold};

pub(crate) const PASS: Pass = Pass::function("simple-loop-unswitch", run).with_thresholds(&[SIZE]);

/// The largest loop to copy. Each further round halves it.
const SIZE: Threshold = Threshold { name: "loop-unswitch-size", default: 80 };
const MAX_ROUNDS: u32 = 2;
/// A branch that runs in fewer rounds than this is not worth a copy.
const MIN_SHARE: f64 = 0.4;

fn run(func: &mut Function, cx: &mut PassContext) {
    for round in 0..MAX_ROUNDS {
        let is_wanted = |func: &Function, cycles: &Cycles, cycle: Cycle| {
            cycles.children(cycle).is_empty()
                && fixed_branches(func, cycles, cycle).next().is_some()
        };
        let Some(kernels) = Kernels::prepare(func, cx, is_wanted) else { return };
        let (frequencies, limit) = (cx.frequencies(func), cx.threshold(SIZE) >> round);
        let hottest = |lp: &Loop| {
            let is_frequent = |&(block, _): &(Block, Value)| {
                frequencies.block(block) >= MIN_SHARE * frequencies.block(lp.header)
            };
            fixed_branches(func, &kernels.cycles, lp.cycle).find(is_frequent)
        };
        let plans: Vec<(&Loop, (Block, Value))> = (kernels.innermost())
            .filter(|lp| lp.size <= limit && lp.deserves_growth)
            .filter_map(|lp| Some((lp, hottest(lp)?)))
            .collect();
        if plans.is_empty() {
            return;
        }
        for (lp, (block, condition)) in plans {
            if cx.permit(Event::Other("loops unswitched"), func.loc(func.terminator(block))) {
                unswitch(func, lp, block, condition);
            }
        }
        func.remove_unreachable_blocks();
    }
}

fn fixed_branches(
    func: &Function,
    cycles: &Cycles,
    cycle: Cycle,
) -> impl Iterator<Item = (Block, Value)> {
    cycles.blocks(cycle).iter().filter_map(move |&block| match *func.op(func.terminator(block)) {
        Op::Branch(condition) if cycles.is_invariant(func, cycle, condition) => {
            Some((block, condition))
        }
        _ => None,
    })
}

fn unswitch(func: &mut Function, lp: &Loop, block: Block, condition: Value) {
    let (if_false, copy) = lp.copy(func);
    let if_true = func.split_edge(lp.entry_edge());
    let mut b = Builder::at_end(func, lp.preheader);
    let frozen = b.freeze(condition);
    b.branch(frozen, if_true, if_false);
    if let Some(weights) = weights_of(func, block) {
        func.set_weights(lp.preheader, &weights);
    }
    for &block in &lp.blocks {
        if *func.op(func.terminator(block)) == Op::Branch(condition) {
            fold_to_edge(func, Edge::new(copy.block(block), 1));
            fold_to_edge(func, Edge::new(block, 0));
        }
    }
}
