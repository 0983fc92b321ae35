//! Two comparisons of the same values, joined by and or by or, as one comparison.
//!
//! ```text
//! c >= '0' && c <= '9'      =>      c - '0' <u 10
//! ```
//!
//! The result reads only what the first comparison reads, so it is also right where the second
//! counts only if the first does not decide, and may be poison otherwise.

use jib_ir::{BinOp, Int, IntPred, Value};

use super::{Rewrite, Rules, icmp};
use crate::analysis::Interval;
use crate::pattern::Pattern;

impl Rules<'_> {
    /// `x == 0 & y == 0` is `(x | y) == 0`. This one reads both, so it is not for a select.
    pub(super) fn merge_zero_tests(
        &mut self,
        op: BinOp,
        first: Value,
        second: Value,
    ) -> Option<Rewrite> {
        let func = self.func();
        let wanted = if op == BinOp::And { IntPred::Eq } else { IntPred::Ne };
        let tested = |test: Value| {
            let (pred, [value, zero]) = func.as_icmp(test)?;
            (pred == wanted && func.is_int(zero, 0) && func.has_one_use(test)).then_some(value)
        };
        let (x, y) = tested(first).zip(tested(second))?;
        (func.ty(x) == func.ty(y) && func.ty(x).is_int()).then_some(())?;
        let either = self.build.binary(BinOp::Or, x, y);
        self.icmp_imm(wanted, either, 0)
    }

    pub(super) fn merge_conditions(
        &mut self,
        op: BinOp,
        first: Value,
        second: Value,
    ) -> Option<Rewrite> {
        let func = self.func();
        // By De Morgan's law only `or` needs rules.
        let polarised = |pred: IntPred| if op == BinOp::And { pred.negated() } else { pred };
        let ((p, [a, b]), (q, [c, d])) = func.as_icmp(first).zip(func.as_icmp(second))?;
        let (p, q) = (polarised(p), polarised(q));
        if [a, b] == [c, d] || [a, b] == [d, c] {
            return match either_ordering(p, if a == c { q } else { q.swapped() })? {
                Some(pred) => icmp(polarised(pred), a, b),
                None => self.replace_by_int((op == BinOp::Or).into()),
            };
        }
        let both = Interval::of(func, p, [a, b])?.union(Interval::of(func, q, [c, d])?)?;
        if both.is_full() {
            return self.replace_by_int((op == BinOp::Or).into());
        }
        let Interval { value: x, modulus, .. } = both;
        let (start, end) = (both.start as i128, both.end() as i128);
        let at = |bound: i128| [0, modulus / 2].iter().position(|&edge| bound as u128 == edge);
        match (at(start), at(end)) {
            _ if both.length == 1 => self.icmp_imm(polarised(IntPred::Eq), x, start),
            _ if both.length == modulus - 1 => self.icmp_imm(polarised(IntPred::Ne), x, end),
            (Some(signed), _) => {
                self.icmp_imm(polarised(IntPred::Ult.with_signedness(signed == 1)), x, end)
            }
            (_, Some(signed)) => {
                self.icmp_imm(polarised(IntPred::Uge.with_signedness(signed == 1)), x, start)
            }
            // Of an interval and its complement, the shorter has the smaller constant.
            _ if both.length > modulus / 2 => {
                let moved = self.build.binary_imm(BinOp::Add, x, -end);
                self.icmp_imm(polarised(IntPred::Uge), moved, (modulus - both.length) as i128)
            }
            _ => {
                let moved = self.build.binary_imm(BinOp::Add, x, -start);
                self.icmp_imm(polarised(IntPred::Ult), moved, both.length as i128)
            }
        }
    }
}

/// The comparison that holds if either of two does: `Some(None)` if that is always.
fn either_ordering(first: IntPred, second: IntPred) -> Option<Option<IntPred>> {
    use IntPred::*;
    let signed = first.is_signed() || second.is_signed();
    if [first, second].iter().any(|pred| pred.with_signedness(signed) != *pred) {
        return None;
    }
    let outcomes = |pred: IntPred| {
        [0, 1, 2].map(|a| jib_ir::eval::compare(pred, Int::new(8, a), Int::new(8, 1)))
    };
    let wanted: [bool; 3] =
        std::array::from_fn(|index| outcomes(first)[index] || outcomes(second)[index]);
    let found = [Eq, Ne, Ult, Ule, Ugt, Uge].into_iter().find(|&pred| outcomes(pred) == wanted);
    Some(found.map(|pred| pred.with_signedness(signed)))
}
