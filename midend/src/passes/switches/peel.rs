//! Tests for a case that a profile shows to dominate, before the switch's table or tree.
//!
//! ```text
//! switch (op) { ... }     =>     if (op == HOT) goto hot; switch (op) { ... }
//! ```

use jib_ir::{Block, Builder, Edge, Function, IntPred, Op};

use crate::transform::weights_of;
use crate::{Event, PassContext};

/// A jump table takes about eight instructions and a test two, so a case pays for its test from a
/// quarter of the runs on; the test's own mispredictions ask for a margin.
const MIN_PERCENT: u64 = 45;
/// How many cases of one switch are peeled.
const MAX_PEELED: usize = 2;
/// The back end tests for a few cases one by one anyway, the likeliest first.
const MIN_CASES: usize = 4;

pub(super) fn peel_hot_cases(func: &mut Function, cx: &mut PassContext, mut block: Block) {
    for _ in 0..MAX_PEELED {
        let Some(weights) = weights_of(func, block).filter(|w| w.len() > MIN_CASES) else { return };
        let hottest =
            (1..weights.len()).max_by_key(|&index| weights[index]).expect("there are cases");
        let (hot, total) = (weights[hottest], weights.iter().sum::<u64>());
        let switch = func.terminator(block);
        if hot == 0
            || hot * 100 < total * MIN_PERCENT
            || !cx.permit(Event::Other("cases peeled"), func.loc(switch))
        {
            return;
        }
        let Op::Switch(value, ref cases) = *func.op(switch) else { unreachable!("it is a switch") };
        let case = cases[hottest - 1];
        let rest = func.split_block_before(switch);
        let is_hot = Builder::at_end(func, block).icmp_imm(IntPred::Eq, value, case.signed());
        let peeled = Edge::new(rest, hottest as u32);
        func.reshape_terminator(block, Op::Branch(is_hot), &[peeled, Edge::new(block, 0)]);
        func.set_weights(block, &[hot, total - hot]);
        func.remove_case(peeled);
        block = rest;
    }
}
