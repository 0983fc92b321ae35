//! Simplifies arithmetic whose operands are known to be small, ordered or not negative.

use jib_ir::{
    BinOp, CastOp, CheckTest, Flags, Function, Inst, Int, IntPred, Op, OverflowOp, UnOp, Value,
};

use super::{Finder, Rewrite};
use crate::analysis::{KnownBits, Place, Range};

/// An operation that takes the place of another, on the same operands.
#[derive(Clone, Copy)]
pub(super) enum Weaker {
    Binary(BinOp, Flags),
    Cast(CastOp, Flags),
    /// The negation of the only operand.
    Negation(Flags),
}

impl Weaker {
    pub(super) fn apply(self, func: &mut Function, inst: Inst) {
        let first = func.operands(inst)[0];
        let (op, flags) = match self {
            Self::Binary(op, flags) => (Op::Binary(op, [first, func.operands(inst)[1]]), flags),
            Self::Cast(op, flags) => (Op::Cast(op, first), flags),
            Self::Negation(flags) => {
                (Op::Binary(BinOp::Sub, [func.int(func.ty(first), 0), first]), flags)
            }
        };
        func.replace_op(inst, op);
        func.set_flags(inst, flags);
    }
}

impl Finder<'_, '_, '_> {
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
                Some(("values found constant", Rewrite::Fold(inst, constant)))
            }
            Op::Overflowing(op, [a, b]) => {
                let fits = self.prover.passes(Place::Before(inst), CheckTest::Fits(op), a, b);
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
            self.propose("overflow tests folded", inst, Rewrite::Fold(inst, Int::from_bool(truth)));
        }
    }

    fn simpler_binary(
        &mut self,
        inst: Inst,
        op: BinOp,
        [a, b]: [Value; 2],
    ) -> Option<(&'static str, Rewrite)> {
        use OverflowOp::{SAdd, SMul, SSub, UAdd, UMul, USub};
        let at = Place::Before(inst);
        let unsigned = |op| {
            let kept = self.func.flags(inst.value());
            Some(("operations made unsigned", Rewrite::Weaken(inst, Weaker::Binary(op, kept))))
        };
        let forward = |index| Some(("operations found idle", Rewrite::Forward(inst, index)));
        match op {
            BinOp::Add => self.no_wrap_flags(inst, [SAdd, UAdd], [a, b]),
            BinOp::Sub => self.no_wrap_flags(inst, [SSub, USub], [a, b]),
            BinOp::Mul => self.no_wrap_flags(inst, [SMul, UMul], [a, b]),
            BinOp::Shl => self.shift_flags(inst, [a, b]),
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

    fn shift_flags(&self, inst: Inst, [a, count]: [Value; 2]) -> Option<(&'static str, Rewrite)> {
        let range = self.prover.operand_range(inst, a);
        let most = self.prover.operand_range(inst, count).bounds(false).1;
        let is_small =
            (0..i128::from(range.width()) - 1).contains(&most) && range.width() <= Range::MAX_WIDTH;
        let factor = is_small.then(|| Range::constant(Int::new(range.width(), 1 << most)))?;
        let fitting = [OverflowOp::SMul, OverflowOp::UMul]
            .into_iter()
            .filter(|&op| range.overflows(op, factor) == Some(false));
        self.added(inst, fitting.map(OverflowOp::flag).collect())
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
        let range = self.prover.operand_range(inst, operand);
        match op {
            CastOp::SExt if self.is_readily_non_negative(inst, operand) => Some((
                "operations made unsigned",
                Rewrite::Weaken(inst, Weaker::Cast(CastOp::ZExt, Flags::NNEG)),
            )),
            CastOp::ZExt | CastOp::UiToFp if range.is_non_negative() => {
                self.added(inst, Flags::NNEG)
            }
            CastOp::Trunc if range.width() <= Range::MAX_WIDTH => {
                let narrow = Range::full(self.func.ty(inst.value()).bits());
                let extensions =
                    [(CastOp::SExt, Flags::NSW), (CastOp::ZExt, Flags::NUW)].into_iter();
                let undoing = extensions.filter(|&(op, _)| {
                    narrow.cast(op, Flags::empty(), range.width()).covers(range)
                });
                self.added(inst, undoing.map(|(_, flag)| flag).collect())
            }
            _ => None,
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

    fn is_readily_non_negative(&mut self, inst: Inst, value: Value) -> bool {
        self.prover.range(Place::Before(inst), value).is_non_negative()
    }
}

/// Gives the readers of an overflowing operation's members a plain result and a constant flag.
pub(super) fn unpair(func: &mut Function, inst: Inst, overflows: bool, orphans: &mut Vec<Value>) {
    let &Op::Overflowing(op, operands) = func.op(inst) else {
        unreachable!("only such an operation is unpaired")
    };
    let plain = func.insert_before(
        inst,
        Op::Binary(op.wrapping(), operands),
        func.ty(operands[0]),
        func.loc(inst),
    );
    func.set_flags(plain, if overflows { Flags::empty() } else { op.flag() });
    let members = [plain.value(), func.bool(overflows)];
    for user in func.users(inst.value()).collect::<Vec<_>>() {
        if let &Op::Extract(_, member) = func.op(user) {
            func.replace_uses(user.value(), members[usize::from(member)]);
            orphans.push(user.value());
        }
    }
    orphans.push(plain.value());
}
