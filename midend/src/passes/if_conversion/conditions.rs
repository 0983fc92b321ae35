//! Merges two branches in a row that share a target into one.
//!
//! ```text
//! if (c >= '0' && c <= '9')     =>     if (c - '0' <u 10)
//! ```
//!
//! Cranelift computes `a & b` through two registers, so this pays only if one comparison can do
//! for both, or if a profile shows the pair to be easier to predict than its parts.

use jib_ir::{BinOp, Block, Builder, Edge, Function, Inst, Int, IntPred, Op, Value};

use super::odds::miss_rate;
use crate::analysis::has_usable_weights;
use crate::pattern::Pattern;
use crate::transform::{are_edges_alike, set_shares};
use crate::{Event, PassContext};

/// How many instructions the second test may need.
const MAX_INSTS: usize = 3;
/// By how much merging must lower the mispredictions for each run of the first branch.
const MIN_MISSES_SAVED: f64 = 0.15;

/// `if (first && second) through else shared`, with each condition read as its edge says.
struct Pair {
    /// The edge from the first branch to the second.
    onward: Edge,
    through: Edge,
    shared: Edge,
}

/// Whether a block's branch is the first of such a pair.
pub(super) fn is_nested(func: &Function, block: Block) -> bool {
    Pair::at(func, block).is_some()
}

/// Merges a block's branch with the next, if that pays.
pub(super) fn merge(func: &mut Function, cx: &mut PassContext, block: Block, by_profile: bool) {
    let Some(pair) = Pair::at(func, block) else { return };
    let intervals =
        Interval::taken_on(func, pair.onward).zip(Interval::taken_on(func, pair.through));
    let common = intervals.and_then(|(first, second)| first.intersect(second));
    let chances = [pair.onward, pair.through].map(|edge| chance(func, edge));
    let is_easier =
        |(a, b): (f64, f64)| miss_rate(a) + a * miss_rate(b) - miss_rate(a * b) >= MIN_MISSES_SAVED;
    let chances = chances[0].zip(chances[1]);
    let pays = common.is_some()
        || by_profile && func.entry_count.is_some() && chances.is_some_and(is_easier);
    let branch = func.terminator(block);
    if !pays || !cx.permit(Event::Other("conditions merged"), func.loc(branch)) {
        return;
    }
    let second = pair.through.from;
    func.body(second)
        .collect::<Vec<Inst>>()
        .into_iter()
        .for_each(|inst| func.move_before(inst, branch));
    let old = [block, second].map(|block| func.operands(func.terminator(block))[0]);
    let mut builder = Builder::before(func, branch);
    let both = match common {
        Some(interval) => interval.test(&mut builder),
        None => {
            let [first, second] = [(old[0], pair.onward), (old[1], pair.through)]
                .map(|(value, edge)| if edge.index == 0 { value } else { builder.not(value) });
            // The second condition may be poison where the first rules it out.
            let second = builder.freeze(second);
            builder.binary(BinOp::And, first, second)
        }
    };
    func.reshape_terminator(block, Op::Branch(both), &[pair.through, pair.shared]);
    if let Some((first, second)) = chances {
        set_shares(func, block, &[first * second, 1.0 - first * second]);
    }
    func.remove_blocks(&[second]);
    old.into_iter().for_each(|condition| func.remove_if_dead(condition));
}

/// The chance of a branch's edge, if weights give it.
fn chance(func: &Function, edge: Edge) -> Option<f64> {
    let weight = |edge| f64::from(func.weight(edge).unwrap_or(0));
    let total: f64 = func.edges(edge.from).map(weight).sum();
    has_usable_weights(func, edge.from).then(|| weight(edge) / total)
}

impl Pair {
    fn at(func: &Function, block: Block) -> Option<Self> {
        let is_branch = |block| matches!(func.op(func.terminator(block)), Op::Branch(_));
        let other = |edge: Edge| Edge::new(edge.from, 1 - edge.index);
        func.edges(block).filter(|_| is_branch(block)).find_map(|onward| {
            let second = func.target(onward);
            if second == block || func.single_pred(second).is_none() || !is_branch(second) {
                return None;
            }
            let shared =
                func.edges(second).find(|&edge| are_edges_alike(func, other(onward), edge))?;
            let mut insts = func.insts(second).filter(|&inst| !func.op(inst).is_terminator());
            let is_cheap = insts.by_ref().take(MAX_INSTS).all(|inst| func.is_speculatable(inst));
            (is_cheap && insts.next().is_none()).then_some(Self {
                onward,
                through: other(shared),
                shared,
            })
        })
    }
}

/// The values of an integer from `start` on, round the end of its type if need be.
#[derive(Clone, Copy)]
struct Interval {
    value: Value,
    start: Int,
    length: u128,
}

impl Interval {
    /// The values for which a branch on a comparison with a constant takes an edge.
    fn taken_on(func: &Function, edge: Edge) -> Option<Self> {
        let (pred, [compared, bound]) =
            func.as_icmp(func.operands(func.terminator(edge.from))[0])?;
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
