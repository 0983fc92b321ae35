//! Finds the facts that relate a value to others.
//!
//! A fact is filed under its operands and under what they are computed from, so `i + 1 < n` is found
//! from `i`. A bound by a constant is left out where the range of a name already says it all.

use jib_ir::{BinOp, CastOp, Function, IntPred, Op, Type, Value};
use smallvec::SmallVec;

use crate::analysis::facts::{Claim, Fact, Facts, Position, Timeline, TimelineBuilder};
use crate::analysis::has_range;
use crate::analysis::predicate_info::invertible_operand;

/// Under how many values each operand of a fact is filed.
const MAX_SOURCES: usize = 16;
/// How many of the nearest facts on one value are looked at.
const MAX_FACTS_PER_VALUE: usize = 48;

/// The facts of a function, filed under values.
pub(super) struct Relations {
    timeline: Timeline,
    /// The fact behind each entry of the timeline.
    facts: Vec<u32>,
}

impl Relations {
    pub(super) fn new(func: &Function, all: &Facts) -> Self {
        let mut timeline = TimelineBuilder::new(func.value_capacity());
        let mut facts = Vec::new();
        for (index, fact) in (0..).zip(all.all()) {
            let (operands, is_named) = subjects(func, fact);
            for operand in operands.into_iter().flatten() {
                for_each_source(func, operand, is_named, |value| {
                    timeline.push(value, fact.start, fact.end);
                    facts.push(index);
                });
            }
        }
        Self { timeline: timeline.finish(), facts }
    }

    /// The indices of the nearest facts on a value that hold at a position, nearest first.
    #[inline]
    pub(super) fn of(&self, value: Value, position: Position) -> impl Iterator<Item = u32> {
        self.timeline
            .stack(value, position)
            .take(MAX_FACTS_PER_VALUE)
            .map(|entry| self.facts[entry])
    }
}

/// The operands of a fact, and whether their names' ranges capture it.
fn subjects(func: &Function, fact: &Fact) -> ([Option<Value>; 2], bool) {
    let is_number = |value: Value| func.as_int(value).is_some_and(|number| number.width() <= 64);
    let is_in_time = fact.start == fact.learnt;
    match fact.claim {
        Claim::Compare(pred, a, b) | Claim::Compare(pred, b, a) if is_number(b) => {
            let leaves_hole = pred == IntPred::Ne && func.ty(a) != Type::PTR;
            ([Some(a), None], is_in_time && !leaves_hole)
        }
        Claim::Fits(_, a, b) if is_number(a) || is_number(b) => ([None, None], true),
        Claim::Compare(_, a, b) | Claim::Fits(_, a, b) if has_range(func.ty(a)) => {
            ([Some(a), Some(b)], false)
        }
        Claim::Within(value, range) if range.width() > 1 => ([Some(value), None], is_in_time),
        Claim::Among(value, _) | Claim::Outside(value, _) => ([Some(value), None], false),
        _ => ([None, None], true),
    }
}

fn for_each_source(func: &Function, mut root: Value, is_named: bool, mut visit: impl FnMut(Value)) {
    let mut sources: SmallVec<Value, { MAX_SOURCES + 2 }> = SmallVec::from([root]);
    if is_named {
        for _ in 0..2 {
            root = invertible_operand(func, root).unwrap_or(root);
        }
        sources = modelled_operands(func, root).into();
    }
    let mut next = 0;
    while let Some(&value) = sources.get(next) {
        next += 1;
        if func.as_int(value).is_none() {
            visit(value);
            for operand in modelled_operands(func, value) {
                if sources.len() < MAX_SOURCES && !sources.contains(operand) {
                    sources.push(*operand);
                }
            }
        }
    }
}

/// The operands of an operation that queries look into. If one is poison, so is the result.
pub(super) fn modelled_operands(func: &Function, value: Value) -> &[Value] {
    use CastOp::{IntToPtr, PtrToInt, SExt, Trunc, ZExt};
    match func.as_op(value) {
        Some(Op::Binary(BinOp::Rotl | BinOp::SMulHigh | BinOp::UMulHigh, _)) => &[],
        Some(op @ (Op::Binary(..) | Op::PtrAdd { .. } | Op::Unary(jib_ir::UnOp::Abs, _))) => {
            op.operands()
        }
        Some(op @ Op::Cast(ZExt | SExt | Trunc | PtrToInt | IntToPtr, _)) => op.operands(),
        Some(&Op::Extract(pair, 0)) => match func.as_op(pair) {
            Some(Op::Overflowing(_, operands)) => operands,
            _ => &[],
        },
        _ => &[],
    }
}
