//! Conditions: as control flow where a branch is wanted, and as one bit where a value is.

use jib_ir::{Block, Edge, FloatPred, IntPred, Value};

use super::function::Lowering;
use super::with_stack;
use crate::tree::{Builtin, CompareOp, ExprId, ExprKind, UnaryOp};
use crate::types::Scalar;

/// The weight of the edge that `__builtin_expect` predicts, against 1 for the other.
const EXPECTED_WEIGHT: u64 = 2000;

impl Lowering<'_> {
    /// Ends the current block with a branch on a condition.
    pub fn branch(&mut self, condition: ExprId, if_true: Block, if_false: Block) {
        self.branch_expecting(None, condition, [if_true, if_false]);
    }

    fn branch_expecting(&mut self, expected: Option<bool>, id: ExprId, targets: [Block; 2]) {
        let [if_true, if_false] = targets;
        let (id, is_negated) = self.strip_condition(id);
        let (expected, if_true, if_false) = match is_negated {
            false => (expected, if_true, if_false),
            true => (expected.map(|truth| !truth), if_false, if_true),
        };
        with_stack(|| match self.body[id].kind {
            ExprKind::Int(value) => self.jump(if value.get() != 0 { if_true } else { if_false }),
            ExprKind::And(left, right) => {
                let next = self.new_block();
                self.branch_expecting(expected.filter(|&truth| truth), left, [next, if_false]);
                self.begin(next);
                self.branch_expecting(expected, right, [if_true, if_false]);
            }
            ExprKind::Or(left, right) => {
                let next = self.new_block();
                self.branch_expecting(expected.filter(|&truth| !truth), left, [if_true, next]);
                self.begin(next);
                self.branch_expecting(expected, right, [if_true, if_false]);
            }
            ExprKind::Comma(first, second) => {
                self.discard(first);
                self.branch_expecting(expected, second, [if_true, if_false]);
            }
            ExprKind::Builtin(Builtin::Expect { nonzero }, arguments) => {
                let value = self.body.exprs(arguments)[0];
                self.branch_expecting(Some(nonzero), value, [if_true, if_false]);
            }
            _ => {
                let truth = self.truth(id);
                self.ir.branch(truth, if_true, if_false);
                self.has_left = true;
                if let Some(truth) = expected {
                    let weights = if truth { [EXPECTED_WEIGHT, 1] } else { [1, EXPECTED_WEIGHT] };
                    self.ir.func.set_weights(self.ir.block(), &weights);
                }
            }
        });
    }

    /// Looks through what at most negates a condition: `!`, `== 0`, `!= 0` and widening.
    fn strip_condition(&self, mut id: ExprId) -> (ExprId, bool) {
        let mut is_negated = false;
        loop {
            id = match self.body[id].kind {
                ExprKind::Unary(UnaryOp::Not, operand) => {
                    is_negated = !is_negated;
                    operand
                }
                ExprKind::Compare(op @ (CompareOp::Equal | CompareOp::NotEqual), left, right)
                    if self.body.int_value(right) == Some(0) =>
                {
                    is_negated ^= op == CompareOp::Equal;
                    left
                }
                ExprKind::Convert(operand) if self.keeps_truth(operand, id) => operand,
                _ => return (id, is_negated),
            };
        }
    }

    pub fn keeps_truth(&self, operand: ExprId, conversion: ExprId) -> bool {
        let scalar = |id: ExprId| self.types.scalar(self.body[id].ty);
        match (scalar(operand), scalar(conversion)) {
            (Some(Scalar::Int(from)), Some(Scalar::Int(to))) => from.bits <= to.bits,
            (Some(Scalar::Bool), _) | (_, Some(Scalar::Bool)) => true,
            (from, to) => from == to,
        }
    }

    /// Evaluates a condition to one bit.
    pub fn truth(&mut self, id: ExprId) -> Value {
        let (id, is_negated) = self.strip_condition(id);
        with_stack(|| match self.body[id].kind {
            ExprKind::Compare(op, left, right) => self.compare(op, left, right, is_negated),
            ExprKind::And(left, right) => self.short_circuit(left, right, false, is_negated),
            ExprKind::Or(left, right) => self.short_circuit(left, right, true, is_negated),
            _ => {
                let value = self.scalar(id);
                let zero = self.ir.int(self.ir.func.ty(value), 0);
                self.compare_values(CompareOp::NotEqual, [value, zero], false, is_negated)
            }
        })
    }

    /// `right` is evaluated unless `left` is `decisive`.
    fn short_circuit(
        &mut self,
        left: ExprId,
        right: ExprId,
        decisive: bool,
        negate: bool,
    ) -> Value {
        let (rest, join) = (self.new_block(), self.new_block());
        if decisive {
            self.branch(left, join, rest)
        } else {
            self.branch(left, rest, join)
        }
        let decided = self.ir.func.bool(decisive);
        let mut inputs: Vec<_> =
            self.ir.func.preds(join).iter().map(|&edge| (edge, decided)).collect();
        self.begin(rest);
        let last = self.truth(right);
        inputs.push((Edge::new(self.ir.block(), 0), last));
        self.fall_into(join);
        let truth = self.merge(&inputs);
        if negate { self.ir.not(truth) } else { truth }
    }

    fn compare(&mut self, op: CompareOp, left: ExprId, right: ExprId, negate: bool) -> Value {
        let operands = [self.scalar(left), self.scalar(right)];
        self.compare_values(op, operands, self.types.is_signed(self.body[left].ty), negate)
    }

    fn compare_values(
        &mut self,
        op: CompareOp,
        [a, b]: [Value; 2],
        signed: bool,
        negate: bool,
    ) -> Value {
        let (int, float) = match op {
            CompareOp::Equal => (IntPred::Eq, FloatPred::Oeq),
            CompareOp::NotEqual => (IntPred::Ne, FloatPred::Une),
            CompareOp::Less => (IntPred::Slt, FloatPred::Olt),
            CompareOp::LessEqual => (IntPred::Sle, FloatPred::Ole),
            CompareOp::Greater => (IntPred::Sgt, FloatPred::Ogt),
            CompareOp::GreaterEqual => (IntPred::Sge, FloatPred::Oge),
        };
        let (int, float) = if negate { (int.negated(), float.negated()) } else { (int, float) };
        if self.ir.func.ty(a).is_float() {
            self.ir.fcmp(float, a, b)
        } else {
            self.ir.icmp(int.with_signedness(signed), a, b)
        }
    }
}
