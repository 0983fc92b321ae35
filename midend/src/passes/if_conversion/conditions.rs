//! Merges two branches in a row that test one value against constants into one.
//!
//! ```text
//! if (c >= '0' && c <= '9')     =>     if (c - '0' <u 10)
//! ```
//!
//! Cranelift computes `a & b` through two registers, so other tests are merged only
//! [by a profile](super::chains).

use jib_ir::{BinOp, Block, Builder, Edge, Function, Inst, IntPred, Op, Value};

use super::odds::measured_chance;
use crate::analysis::Interval;
use crate::pattern::Pattern;
use crate::transform::{are_edges_alike, set_shares};
use crate::{Event, PassContext};

/// How many instructions the second test may need.
const MAX_INSTS: usize = 3;

/// `if (first && second) through else shared`, with each condition read as its edge says.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    /// The edge from the first branch to the second.
    pub(super) onward: Edge,
    pub(super) through: Edge,
    pub(super) shared: Edge,
}

/// Merges a block's branch with the next, if one comparison can do for both.
pub(super) fn merge(func: &mut Function, cx: &mut PassContext, block: Block) {
    let Some(pair) = Pair::at(func, block) else { return };
    let Some(interval) = pair.interval(func) else { return };
    let (branch, edges) = (func.terminator(block), [pair.onward, pair.through]);
    if !cx.permit(Event::Other("conditions merged"), func.loc(branch)) {
        return;
    }
    for inst in func.body(pair.through.from).collect::<Vec<Inst>>() {
        func.move_before(inst, branch);
    }
    let old = edges.map(|edge| condition_of(func, edge));
    let chances = edges.map(|edge| measured_chance(func, edge));
    let both = build_test(&mut Builder::before(func, branch), interval);
    func.reshape_terminator(block, Op::Branch(both), &[pair.through, pair.shared]);
    if let [Some(first), Some(second)] = chances {
        set_shares(func, block, &[first * second, 1.0 - first * second]);
    }
    func.remove_blocks(&[pair.through.from]);
    old.into_iter().for_each(|condition| func.remove_if_dead(condition));
}

/// What the branch that an edge leaves tests.
pub(super) fn condition_of(func: &Function, edge: Edge) -> Value {
    func.operands(func.terminator(edge.from))[0]
}

impl Pair {
    pub(super) fn at(func: &Function, block: Block) -> Option<Self> {
        let is_branch = |block| matches!(func.op(func.terminator(block)), Op::Branch(_));
        let other = |edge: Edge| Edge::new(edge.from, 1 - edge.index);
        func.edges(block).filter(|_| is_branch(block)).find_map(|onward| {
            let second = func.target(onward);
            if second == block || func.single_pred(second).is_none() || !is_branch(second) {
                return None;
            }
            let shared =
                func.edges(second).find(|&edge| are_edges_alike(func, other(onward), edge))?;
            let pair = Self { onward, through: other(shared), shared };
            func.phis(second).next().is_none().then_some(pair)
        })
    }

    /// The values that pass both tests, if the second needs next to nothing else.
    pub(super) fn interval(&self, func: &Function) -> Option<Interval> {
        let mut insts = func.body(self.through.from);
        let is_cheap = insts.by_ref().take(MAX_INSTS).all(|inst| func.is_speculatable(inst));
        (is_cheap && insts.next().is_none()).then_some(())?;
        let leaving = |edge: Edge| {
            let (pred, operands) = func.as_icmp(condition_of(func, edge))?;
            Interval::of(func, if edge.index == 0 { pred.negated() } else { pred }, operands)
        };
        let either = leaving(self.onward)?.union(leaving(self.through)?)?;
        (!either.is_full()).then(|| either.complement())
    }
}

fn build_test(builder: &mut Builder, Interval { value, start, length, .. }: Interval) -> Value {
    let offset = match start {
        0 => value,
        _ => builder.binary_imm(BinOp::Add, value, -(start as i128)),
    };
    builder.icmp_imm(IntPred::Ult, offset, length as i128)
}
