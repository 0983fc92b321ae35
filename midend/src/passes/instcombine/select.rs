//! Selects that are minima, maxima, absolute values or mere conditions.

use jib_ir::{BinOp, CastOp, Flags, Int, IntPred, Op, Type, UnOp, Value, eval};

use super::{NONE, Rewrite, Rules, binary, cast};
use crate::pattern::Pattern;

fn select(args: [Value; 3]) -> Option<Rewrite> {
    Some(Rewrite::Op(Op::Select(args), NONE))
}

impl Rules<'_> {
    pub(super) fn select(&mut self, [condition, yes, no]: [Value; 3]) -> Option<Rewrite> {
        let func = self.func();
        if let Some(opposite) = func.as_not(condition) {
            return select([opposite, no, yes]);
        }
        let decided = |arm: Value| func.as_select(arm).filter(|inner| inner[0] == condition);
        match (decided(yes), decided(no)) {
            (Some([_, yes, _]), _) => return select([condition, yes, no]),
            (_, Some([_, _, no])) => return select([condition, yes, no]),
            _ => {}
        }
        match self.ty {
            Type::I1 if func.is_int(yes, 0) && func.is_int(no, -1) => {
                self.binary_imm(BinOp::Xor, NONE, condition, -1)
            }
            Type::I1 if func.is_int(no, 0) => self.merge_conditions(BinOp::And, condition, yes),
            Type::I1 if func.is_int(yes, -1) => self.merge_conditions(BinOp::Or, condition, no),
            Type::I1 => None,
            ty if ty.is_int() => (self.select_by_order(condition, yes, no))
                .or_else(|| self.select_of_constants(condition, yes, no))
                .or_else(|| self.conditional_count(condition, yes, no)),
            _ => None,
        }
    }

    fn select_of_constants(&mut self, condition: Value, yes: Value, no: Value) -> Option<Rewrite> {
        let (yes, no) = self.func().as_int(yes).zip(self.func().as_int(no))?;
        match (yes.signed(), no.signed()) {
            (1, 0) => cast(CastOp::ZExt, NONE, condition),
            (-1, 0) => cast(CastOp::SExt, NONE, condition),
            (0, 1) => cast(CastOp::ZExt, NONE, self.build.not(condition)),
            _ => None,
        }
    }

    /// `c ? x + 1 : x` is `x + c`.
    fn conditional_count(&mut self, condition: Value, yes: Value, no: Value) -> Option<Rewrite> {
        let func = self.func();
        let counts = |sum: Value, x: Value| {
            func.has_one_use(sum)
                && func
                    .as_binary(sum, BinOp::Add)
                    .is_some_and(|[y, one]| y == x && func.is_int(one, 1))
        };
        let (x, flags, condition) = match (counts(yes, no), counts(no, yes)) {
            (true, _) => (no, func.flags(yes), condition),
            (_, true) => (yes, func.flags(no), self.build.not(condition)),
            _ => return None,
        };
        binary(BinOp::Add, flags, x, self.build.cast(CastOp::ZExt, condition, self.ty))
    }

    fn select_by_order(&mut self, condition: Value, yes: Value, no: Value) -> Option<Rewrite> {
        let func = self.func();
        let (pred, [a, b]) = func.as_icmp(condition).filter(|(pred, _)| !pred.is_equality())?;
        // The comparison may have been narrowed while the arms were not.
        let widened = |arm: Value, compared: Value| {
            arm == compared
                || func.as_extension(arm).is_some_and(|(narrow, signed)| {
                    narrow == compared
                        && (signed == pred.is_signed() || !func.flags(arm).is_empty())
                })
        };
        let (pred, kept, other) = match (widened(yes, a), widened(no, a)) {
            (true, _) => (pred, yes, no),
            (_, true) => (pred.negated(), no, yes),
            _ => return None,
        };
        // Now the select is `a pred b ? kept : other`, and `kept` is `a`.
        let keeps_less = matches!(pred.with_signedness(false), IntPred::Ult | IntPred::Ule);
        if kept == a && func.as_negation(other) == Some(a) {
            let is_sign_test = self.splits_at(pred, b, 0) && pred.is_signed() && !keeps_less;
            return is_sign_test
                .then(|| Rewrite::Op(Op::Unary(UnOp::Abs, a), func.flags(other) & Flags::NSW));
        }
        let is_bound = match func.as_int(other) {
            Some(bound) if pred.is_signed() => self.splits_at(pred, b, bound.signed()),
            Some(bound) => {
                i128::try_from(bound.unsigned()).is_ok_and(|bound| self.splits_at(pred, b, bound))
            }
            None => widened(other, b),
        };
        let op = match (pred.is_signed(), keeps_less) {
            (true, true) => BinOp::SMin,
            (true, false) => BinOp::SMax,
            (false, true) => BinOp::UMin,
            (false, false) => BinOp::UMax,
        };
        if !is_bound {
            return None;
        }
        // An arm that was not picked may be poison, so the extensions are made anew, without flags.
        let bound = if func.as_int(other).is_some() { other } else { b };
        let [a, bound] =
            [a, bound].map(|value| self.build.resize(value, self.ty, pred.is_signed()));
        binary(op, NONE, a, bound)
    }

    /// Whether `x pred constant` has one outcome for all `x` below `bound` and the other for all
    /// above it.
    fn splits_at(&self, pred: IntPred, constant: Value, bound: i128) -> bool {
        let Some(constant) = self.func().as_int(constant).filter(|constant| constant.width() <= 64)
        else {
            return false;
        };
        let limit = if pred.is_signed() { constant.signed() } else { constant.unsigned() as i128 };
        let holds = |x: i128| {
            eval::compare(pred.with_signedness(true), Int::new(128, x), Int::new(128, limit))
        };
        holds(bound.saturating_sub(1)) != holds(bound.saturating_add(1))
    }
}
