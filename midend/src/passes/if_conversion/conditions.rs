//! Merges two branches in a row that test one value against constants into one.
//!
//! ```text
//! if (c >= '0' && c <= '9')     =>     if (c - '0' <u 10)
//! ```
//!
//! Cranelift computes `a & b` through two registers, so other tests are merged only
//! [by a profile](super::chains).

use jib_ir::{BinOp, Block, Builder, Edge, Function, Inst, Int, IntPred, Op, Value};

use super::odds::measured_chance;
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
    let both = interval.test(&mut Builder::before(func, branch));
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
        Interval::taken_on(func, self.onward)?.intersect(Interval::taken_on(func, self.through)?)
    }
}

/// The values of an integer from `start` on, round the end of its type if need be.
#[derive(Clone, Copy)]
pub(super) struct Interval {
    value: Value,
    start: Int,
    length: u128,
}

impl Interval {
    /// The values for which a branch on a comparison with a constant takes an edge.
    fn taken_on(func: &Function, edge: Edge) -> Option<Self> {
        let (pred, [compared, bound]) = func.as_icmp(condition_of(func, edge))?;
        let bound =
            func.as_int(bound).filter(|bound| func.ty(compared).is_int() && bound.width() <= 64)?;
        let pred = if edge.index == 0 { pred } else { pred.negated() };
        let (width, size) = (bound.width(), 1 << bound.width());
        let least = if pred.is_signed() { Int::signed_min(width).signed() } else { 0 };
        let bound = if pred.is_signed() { bound.signed() } else { bound.unsigned() as i128 };
        let (start, end) = match pred.with_signedness(true) {
            IntPred::Eq => (bound, bound + 1),
            IntPred::Ne => (bound + 1, bound + size),
            IntPred::Slt => (least, bound),
            IntPred::Sle => (least, bound + 1),
            IntPred::Sgt => (bound + 1, least + size),
            _ => (bound, least + size),
        };
        let offset = func.as_binary_imm(compared, BinOp::Add);
        let (value, offset) =
            offset.map_or((compared, 0), |(value, offset)| (value, offset.signed()));
        Some(Self { value, start: Int::new(width, start - offset), length: (end - start) as u128 })
    }

    /// The values in both, if they are one interval and neither none nor all.
    fn intersect(self, other: Self) -> Option<Self> {
        if self.value != other.value {
            return None;
        }
        let (width, size) = (self.start.width(), 1 << self.start.width());
        // Seen from this interval's start, the other is `ahead..` and a part that wraps to zero.
        let ahead = Int::new(width, other.start.signed() - self.start.signed()).unsigned();
        let direct = (ahead + other.length).min(self.length).saturating_sub(ahead);
        let wrapped = (ahead + other.length).saturating_sub(size).min(self.length);
        let (start, length) = match (direct, wrapped) {
            (1.., 0) => (other.start, direct),
            (0, 1..) => (self.start, wrapped),
            _ => return None,
        };
        (length < size).then_some(Self { start, length, ..self })
    }

    fn test(self, builder: &mut Builder) -> Value {
        let offset = match self.start.is_zero() {
            true => self.value,
            false => builder.binary_imm(BinOp::Add, self.value, -self.start.signed()),
        };
        builder.icmp_imm(IntPred::Ult, offset, self.length as i128)
    }
}
