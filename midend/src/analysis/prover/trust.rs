//! Tells which values cannot be poison, so that what is known of them may be believed.

use jib_ir::{BinOp, CastOp, Const, Flags, Op, OverflowOp, Value};

use super::knowledge::Knowledge;
use super::relations::modelled_operands;
use crate::analysis::facts::Position;

/// How far a phi or a limit is followed to show that it is no poison.
const TRUST_DEPTH: u32 = 3;

impl Knowledge<'_> {
    /// [`is_trusted`](Self::is_trusted) at the usual depth, worked out once.
    pub(super) fn is_trusted_at(&self, value: Value, position: Position) -> bool {
        let work_out = || self.is_trusted(value, position, TRUST_DEPTH);
        *self.trust.borrow_mut().entry((value, position)).or_insert_with(work_out)
    }

    /// Whether all that is known of a value may be believed at a position, although no goal or fact
    /// leads to it: no flag or constant of ours can have made it poison. Poison that came from
    /// outside does no harm, since it may be taken for any one value.
    pub(super) fn is_trusted(&self, value: Value, position: Position, depth: u32) -> bool {
        let func = self.func;
        let Some(op) = func.as_op(value) else {
            return func.as_const(value) != Some(Const::Poison);
        };
        if !op.is_pure() && !op.is_phi()
            || self.info.name_at(value, position) != value.into()
            || self.relations.of(value, position).next().is_some()
        {
            return true;
        }
        let Some(depth) = depth.checked_sub(1) else { return false };
        match op {
            Op::Freeze(_) => true,
            Op::Phi(inputs) if inputs.len() <= 4 => {
                let edges = func.preds(func.def_block(value).expect("a phi is in a block"));
                edges.iter().zip(inputs).filter(|(edge, _)| self.ranges.is_taken(**edge)).all(
                    |(&edge, &input)| {
                        self.is_trusted(input, self.facts().on_edge(func, edge), depth)
                    },
                )
            }
            _ => {
                let operands = modelled_operands(func, value);
                !operands.is_empty()
                    && self.keeps_promises(value, op, position)
                    && operands.iter().all(|&operand| self.is_trusted(operand, position, depth))
            }
        }
    }

    /// Whether the ranges of an operation's operands show that it makes no poison.
    fn keeps_promises(&self, value: Value, op: &Op, position: Position) -> bool {
        use OverflowOp::{SAdd, SMul, SSub, UAdd, UMul, USub};
        let (flags, range) = (self.func.flags(value), |value| self.range_at(value, position));
        let fits = |ops: [OverflowOp; 2], [a, b]: [Value; 2]| {
            let mut promised = ops.into_iter().filter(|op| flags.contains(op.flag()));
            promised.all(|op| range(a).overflows(op, range(b)) == Some(false))
        };
        match *op {
            Op::Binary(BinOp::Add, operands) => fits([SAdd, UAdd], operands),
            Op::Binary(BinOp::Sub, operands) => fits([SSub, USub], operands),
            Op::Binary(BinOp::Mul, operands) => fits([SMul, UMul], operands),
            Op::Binary(BinOp::Shl | BinOp::LShr | BinOp::AShr, [_, count]) => {
                flags.is_empty() && range(count).bounds(false).1 < range(count).width().into()
            }
            Op::Cast(CastOp::ZExt, operand) if flags == Flags::NNEG => {
                range(operand).is_non_negative()
            }
            Op::PtrAdd { limit: Some(_), .. } => false,
            _ => flags.is_empty(),
        }
    }
}
