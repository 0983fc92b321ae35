//! Simplifies arithmetic whose operands are known to be small, ordered or not negative.

use jib_ir::{
    BinOp, CastOp, CheckTest, Const, Flags, Inst, Int, IntPred, Op, OverflowOp, UnOp, Value,
};

use super::{Finder, Rewrite};
use crate::analysis::{KnownBits, Place, kept_flags, overflow_ops};
use crate::passes::rewrites::Weaker;

impl Finder<'_, '_, '_> {
    /// Folds, weakens or adds flags to an operation on integers.
    pub(super) fn judge_arithmetic(&mut self, inst: Inst) {
        let (func, value) = (self.func, inst.value());
        let op = func.op(inst);
        if !op.is_pure() && !op.is_phi()
            || !func.operands(inst).iter().all(|&a| func.ty(a).is_int())
        {
            return self.judge_member(inst);
        }
        let rewrite = match *op {
            _ if func.ty(value).is_int()
                && let Some(constant) = self.prover.operand_range(inst, value).as_constant() =>
            {
                Some(("values found constant", Rewrite::Fold(value, Const::Bits(constant))))
            }
            Op::Overflowing(op, [a, b]) => {
                let fits = self.prover.passes(Place::Before(inst), CheckTest::Fits(op), a, b);
                if fits == Some(true) {
                    self.reproduce(Place::Before(inst), CheckTest::Fits(op), [a, b], None);
                }
                fits.map(|fits| ("overflow tests folded", Rewrite::Unpair(inst, !fits)))
            }
            Op::Binary(op, operands) => self.simpler_binary(inst, op, operands),
            Op::Unary(UnOp::Abs, operand) => self.simpler_abs(inst, operand),
            Op::Cast(op, operand) => self.simpler_cast(inst, op, operand),
            _ => None,
        };
        if let Some((what, rewrite)) = rewrite {
            self.propose(what, inst, rewrite);
        }
    }

    /// Folds an overflow flag that is read where more is known than at its operation.
    fn judge_member(&mut self, inst: Inst) {
        if let &Op::Extract(pair, 1) = self.func.op(inst)
            && self.func.def_block(pair) != self.func.def_block(inst.value())
            && self.func.ty(inst.value()) == jib_ir::Type::I1
            && let Some(truth) = self.prover.condition(Place::Before(inst), inst.value())
        {
            self.propose(
                "overflow tests folded",
                inst,
                Rewrite::Fold(inst.value(), Const::Bits(Int::from_bool(truth))),
            );
        }
    }

    fn simpler_binary(
        &mut self,
        inst: Inst,
        op: BinOp,
        [a, b]: [Value; 2],
    ) -> Option<(&'static str, Rewrite)> {
        use OverflowOp::{SAdd, SSub, UAdd, USub};
        let at = Place::Before(inst);
        let unsigned = |op| {
            let kept = self.func.flags(inst.value());
            Some(("operations made unsigned", Rewrite::Weaken(inst, Weaker::Binary(op, kept))))
        };
        let forward = |index| Some(("operations found idle", Rewrite::Forward(inst, index)));
        match op {
            BinOp::Add | BinOp::Sub | BinOp::Mul => {
                self.no_wrap_flags(inst, overflow_ops(op)?, [a, b])
            }
            BinOp::Shl => self.flags_by_ranges(inst),
            BinOp::URem
                if self.prover.readily_proves(inst, CheckTest::Holds(IntPred::Ult), a, b) =>
            {
                forward(0)
            }
            BinOp::SDiv | BinOp::SRem | BinOp::AShr => {
                let (rewrite, is_shift) = match op {
                    BinOp::SDiv => (unsigned(BinOp::UDiv), false),
                    BinOp::SRem => (unsigned(BinOp::URem), false),
                    _ => (unsigned(BinOp::LShr), true),
                };
                let is_unsigned =
                    self.is_non_negative(inst, a) && (is_shift || self.is_non_negative(inst, b));
                rewrite.filter(|_| is_unsigned)
            }
            BinOp::And => {
                let possible =
                    KnownBits::of_range(self.prover.operand_range(inst, a)).possible_ones();
                forward(0).filter(|_| {
                    self.func.as_int(b).is_some_and(|mask| possible & !mask.unsigned() == 0)
                })
            }
            BinOp::SMin | BinOp::SMax | BinOp::UMin | BinOp::UMax => {
                let at_most = IntPred::Sle.with_signedness(matches!(op, BinOp::SMin | BinOp::SMax));
                let is_min = matches!(op, BinOp::SMin | BinOp::UMin);
                let is_first_less = [(a, b, true), (b, a, false)]
                    .into_iter()
                    .find(|&(a, b, _)| self.prover.proves(at, CheckTest::Holds(at_most), a, b))?
                    .2;
                forward(usize::from(is_first_less != is_min))
            }
            BinOp::SAddSat => self.unsaturated(inst, SAdd, [a, b]),
            BinOp::UAddSat => self.unsaturated(inst, UAdd, [a, b]),
            BinOp::SSubSat => self.unsaturated(inst, SSub, [a, b]),
            BinOp::USubSat => self.unsaturated(inst, USub, [a, b]),
            _ => None,
        }
    }

    fn no_wrap_flags(
        &mut self,
        inst: Inst,
        ops: [OverflowOp; 2],
        [a, b]: [Value; 2],
    ) -> Option<(&'static str, Rewrite)> {
        let mut found = Flags::empty();
        for op in ops.into_iter().filter(|op| !self.func.flags(inst.value()).contains(op.flag())) {
            found.set(op.flag(), self.prover.readily_proves(inst, CheckTest::Fits(op), a, b));
        }
        self.added(inst, found)
    }

    fn flags_by_ranges(&self, inst: Inst) -> Option<(&'static str, Rewrite)> {
        self.added(
            inst,
            kept_flags(self.func, inst, |value| self.prover.operand_range(inst, value)),
        )
    }

    fn unsaturated(
        &mut self,
        inst: Inst,
        op: OverflowOp,
        [a, b]: [Value; 2],
    ) -> Option<(&'static str, Rewrite)> {
        let plain = Rewrite::Weaken(inst, Weaker::Binary(op.wrapping(), op.flag()));
        self.prover
            .proves(Place::Before(inst), CheckTest::Fits(op), a, b)
            .then_some(("saturations removed", plain))
    }

    fn simpler_abs(&mut self, inst: Inst, operand: Value) -> Option<(&'static str, Rewrite)> {
        let rewrite = if self.is_non_negative(inst, operand) {
            Rewrite::Forward(inst, 0)
        } else if self.prover.proves_sum(Place::Before(inst), &[(1, operand, true)], 0) {
            Rewrite::Weaken(inst, Weaker::Negation(self.func.flags(inst.value())))
        } else {
            return None;
        };
        Some(("operations found idle", rewrite))
    }

    fn simpler_cast(
        &mut self,
        inst: Inst,
        op: CastOp,
        operand: Value,
    ) -> Option<(&'static str, Rewrite)> {
        match op {
            CastOp::SExt if self.prover.range(Place::Before(inst), operand).is_non_negative() => {
                Some((
                    "operations made unsigned",
                    Rewrite::Weaken(inst, Weaker::Cast(CastOp::ZExt, Flags::NNEG)),
                ))
            }
            _ => self.flags_by_ranges(inst),
        }
    }

    fn added(&self, inst: Inst, flags: Flags) -> Option<(&'static str, Rewrite)> {
        (!self.func.flags(inst.value()).contains(flags))
            .then_some(("flags added", Rewrite::AddFlags(inst, flags)))
    }

    fn is_non_negative(&mut self, inst: Inst, value: Value) -> bool {
        self.prover.operand_range(inst, value).is_non_negative()
            || self.prover.proves_sum(Place::Before(inst), &[(-1, value, true)], 0)
    }
}
