//! Replaces a loop that goes round a few times, a number known now, by that many copies of its body.
//!
//! ```text
//! for (k = 0; k < 3; k++) s += a[i + k];    =>    s += a[i]; s += a[i + 1]; s += a[i + 2];
//! ```
//!
//! The same instructions run in the same order, less the test whose outcomes are known. The
//! loop around it becomes an innermost one, which can be vectorised along its longer dimension.

use jib_ir::{Block, CopyMap, Edge, Function, Module, Op, Value};

use crate::analysis::alias::Aliases;
use crate::analysis::evolution::{Atom, Evolution, is_counter_type};
use crate::analysis::{Cycle, Cycles, cost};
use crate::transform::{Kernels, Loop, fold_to_edge, remove_trivial_phis, simplify_block};
use crate::{Event, Pass, PassContext, Threshold};

pub(crate) const PASS: Pass = Pass::function("loop-unroll-full", run).with_thresholds(&[SIZE]);

/// What a nested or hot loop may grow to; it admits a 5 by 5 filter with clamps and checks.
const SIZE: Threshold = Threshold { name: "loop-unroll-size", default: 480 };
/// What any other loop may grow to.
const SMALL_SIZE: u32 = 32;
/// A longer loop is better left to the vectoriser.
const MAX_TRIPS: i128 = 12;

fn run(func: &mut Function, cx: &mut PassContext) {
    let Some(kernels) = Kernels::prepare(func, cx, may_be_short) else { return };
    let allowance = |lp: &Loop| {
        let is_busy = kernels.cycles.depth(lp.cycle) > 1
            || func.entry_count.is_some()
            || lp.size < SMALL_SIZE;
        if lp.deserves_growth && is_busy { cx.threshold(SIZE) } else { SMALL_SIZE }
    };
    let plans: Vec<(&Loop, (Edge, u32))> = (kernels.innermost())
        .filter_map(|lp| Some((lp, count(func, &kernels, lp)?)))
        .filter(|&(lp, (_, rounds))| {
            unrolled_size(func, cx.module, &kernels, lp, rounds) <= allowance(lp)
        })
        .collect();
    for (lp, (exit, rounds)) in plans {
        if cx.permit(Event::Other("loops unrolled"), lp.loc(func)) {
            unroll(func, lp, exit, rounds);
        }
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

/// What depends only on the counter folds away, and what is the same in all rounds is shared.
pub(super) fn unrolled_size(
    func: &Function,
    module: &Module,
    kernels: &Kernels,
    lp: &Loop,
    rounds: u32,
) -> u32 {
    let mut evolution = Evolution::new(func, kernels, lp);
    let (mut known, mut shared): (Vec<Value>, Vec<Value>) = Default::default();
    let mut size = 0;
    for inst in lp.insts(func) {
        let (value, op) = (inst.value(), func.op(inst));
        let is_known =
            |operand: &Value| func.as_const(*operand).is_some() || known.contains(operand);
        let is_shared = |operand: &Value| evolution.is_fixed(*operand) || shared.contains(operand);
        let folds = match *op {
            Op::Phi(_) => {
                is_counter_type(func.ty(value))
                    && evolution.form(value).poly.atoms().all(|atom| atom == Atom::Round(lp.cycle))
            }
            Op::Load { address, .. } => {
                let aliases = Aliases::new(module);
                is_known(&address) && aliases.is_constant(&aliases.location(func, address, None))
            }
            _ if op.may_write() => false,
            _ if op.operands().iter().all(is_known) => true,
            _ if op.operands().iter().all(is_shared) => {
                shared.push(value);
                size += cost::size(func, inst);
                continue;
            }
            _ => false,
        };
        if folds {
            known.push(value);
        } else {
            size += rounds.max(1) * cost::size(func, inst);
        }
    }
    size
}

pub(super) fn unroll(func: &mut Function, lp: &Loop, exit: Edge, rounds: u32) {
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
