//! Passes that make switches cheaper. The back end picks jump tables, bit tests and search trees.

pub(crate) mod lookup;
mod peel;
pub(crate) mod table_calls;
mod table_operand;

use jib_ir::{Block, Function, Op};

use crate::{Pass, PassContext};

/// Lets a switch on an entry of a constant table switch on the index.
pub(crate) const ON_TABLE: Pass =
    Pass::function("switch-on-table", |func, cx| for_each_switch(func, cx, table_operand::rewrite));
/// Tests for a dominant case ahead of its switch.
pub(crate) const PEEL: Pass =
    Pass::function("switch-peeling", |func, cx| for_each_switch(func, cx, peel::peel_hot_cases));

fn switch_blocks(func: &Function) -> Vec<Block> {
    func.blocks()
        .filter(|&block| matches!(func.op(func.terminator(block)), Op::Switch(..)))
        .collect()
}

fn for_each_switch(
    func: &mut Function,
    cx: &mut PassContext,
    edit: fn(&mut Function, &mut PassContext, Block),
) {
    switch_blocks(func).into_iter().for_each(|block| edit(func, cx, block));
}
