//! Tidies control flow: the blocks and edges that lowering and other passes leave behind.
//!
//! ```text
//! a: br true, b, c          a: ...
//! b: br d            =>        call exit()
//! d: call exit(); ...          unreachable
//! ```
//!
//! Constants travel forwards, so branches are folded in reverse postorder. Emptiness travels
//! backwards, so empty blocks are bypassed in postorder, which also moves each edge only once.

mod dead_ends;
mod switches;

use cranelift_entity::EntitySet;
use jib_ir::{BinOp, Block, Edge, Function, Op};

use crate::analysis::loop_headers;
use crate::transform::{
    bypass, decided_edge, fold_to_edge, is_forwarder, remove_orphans, remove_trivial_phis,
    sole_follower,
};
use crate::{Event, Pass, PassContext};

pub(crate) const PASS: Pass = Pass::function("simplifycfg", run).idempotent();

/// A round leaves work for the next only across a back edge or a change of direction.
const MAX_ROUNDS: usize = 6;

fn run(func: &mut Function, cx: &mut PassContext) {
    let before = func.cfg_version();
    dead_ends::cut_after_stops(func, cx);
    if func.cfg_version() != before {
        func.remove_unreachable_blocks();
    }
    tidy(func, cx);
}

/// All of the pass that looks only at the ends of blocks, for a function with none unreachable.
pub(crate) fn tidy(func: &mut Function, cx: &mut PassContext) {
    let mut before = func.cfg_version();
    for _ in 0..MAX_ROUNDS {
        let order = func.reverse_postorder();
        fold_forwards(func, cx, &order);
        if func.cfg_version() != before {
            func.remove_unreachable_blocks();
        }
        bypass_backwards(func, cx, &order);
        merge_forwards(func, cx, &order);
        if func.cfg_version() == before {
            return;
        }
        before = func.cfg_version();
    }
    func.remove_unreachable_blocks();
}

/// Asks the gate for a rewrite of a block's terminator.
fn permit(func: &Function, cx: &mut PassContext, block: Block, what: &'static str) -> bool {
    cx.permit(Event::Other(what), func.loc(func.terminator(block)))
}

fn fold_forwards(func: &mut Function, cx: &mut PassContext, order: &[Block]) {
    for &block in order {
        remove_orphans(func, block);
        if !func.is_block_removed(block) {
            remove_trivial_phis(func, block);
            drop_negation(func, block);
            fold_terminator(func, cx, block);
        }
    }
}

fn fold_terminator(func: &mut Function, cx: &mut PassContext, block: Block) {
    if let Some(edge) = decided_edge(func, block)
        && permit(func, cx, block, "branches folded")
    {
        fold_to_edge(func, edge);
    }
}

/// Turns a branch on `!c` into one on `c`. Jump threading leaves the constant on either side.
fn drop_negation(func: &mut Function, block: Block) {
    let branch = func.terminator(block);
    if let Op::Branch(negation) = *func.op(branch)
        && let Some(&Op::Binary(BinOp::Xor, [left, right])) = func.as_op(negation)
        && let Some((condition, _)) = [(left, right), (right, left)]
            .into_iter()
            .find(|&(_, mask)| func.as_int(mask).is_some_and(|mask| !mask.is_zero()))
    {
        func.set_operand(branch, 0, condition);
        func.swap_branch_edges(block);
        func.remove_if_dead(negation);
    }
}

fn bypass_backwards(func: &mut Function, cx: &mut PassContext, order: &[Block]) {
    let headers = loop_headers(func, order);
    for &block in order.iter().rev() {
        if func.is_block_removed(block) {
            continue;
        }
        dead_ends::avoid_unreachable(func, cx, block);
        switches::prune(func, cx, block);
        fold_terminator(func, cx, block);
        if is_forwarder(func, block)
            && !gathers_for_loop(func, block, &headers)
            && permit(func, cx, block, "blocks bypassed")
        {
            bypass(func, block);
        }
    }
}

/// Whether a forwarder joins several entries or back edges of a loop, which loop passes want.
fn gathers_for_loop(func: &Function, block: Block, headers: &EntitySet<Block>) -> bool {
    func.preds(block).len() > 1 && headers.contains(func.target(Edge::new(block, 0)))
}

fn merge_forwards(func: &mut Function, cx: &mut PassContext, order: &[Block]) {
    for &block in order {
        if func.is_block_removed(block) {
            continue;
        }
        while let Some(next) = sole_follower(func, block)
            && permit(func, cx, block, "blocks merged")
        {
            func.merge_into_pred(next);
        }
        switches::absorb_chain(func, cx, block);
    }
}
