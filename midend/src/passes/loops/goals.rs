//! What to test ahead of a loop so that a check in it passes, or two accesses never meet.

use jib_ir::{BinOp, CheckTest, Inst, IntPred, Op, Value};

use crate::analysis::evolution::{Clause, Evolution, Extent, Poly, Slack, is_counter_type, limits};
use crate::analysis::plain_access;
use crate::transform::base_pointer;

/// Clauses under which a check passes in every round.
pub(super) fn for_check(evolution: &mut Evolution, check: Inst) -> Option<Vec<Clause>> {
    let func = evolution.func;
    let &Op::Check(kind, [first, second]) = func.op(check) else { return None };
    let (block, ty) = (func.block_of(check), func.ty(first));
    is_counter_type(ty).then_some(())?;
    match kind.test() {
        CheckTest::Holds(pred @ (IntPred::Ult | IntPred::Ule)) => {
            let (index, length) = (evolution.form(first), evolution.reading(second, true));
            let room = length.poly - &index.poly - i128::from(pred == IntPred::Ult);
            let goals = [vec![index.poly, room], index.needs, length.needs].concat();
            evolution.ensure(goals, block, Slack::Tight)
        }
        CheckTest::Fits(op) => {
            let (a, b) = (evolution.reading(first, true), evolution.reading(second, true));
            let exact = match op.wrapping() {
                BinOp::Add => a.poly + &b.poly,
                BinOp::Sub => a.poly - &b.poly,
                _ => a.poly.times(&b.poly)?,
            };
            let (low, high) = limits(ty, true);
            let goals = [vec![exact.clone() - low, -exact + high], a.needs, b.needs].concat();
            evolution.ensure(goals, block, Slack::Loose)
        }
        CheckTest::Holds(IntPred::Ne) if func.as_int(second)?.is_zero() => {
            differs(evolution, first, 0, check)
        }
        CheckTest::QuotientFits => differs(evolution, second, -1, check),
        CheckTest::Holds(_) => None,
    }
}

/// Clauses under which an operand of `user` is never this constant.
fn differs(
    evolution: &mut Evolution,
    value: Value,
    constant: i128,
    user: Inst,
) -> Option<Vec<Clause>> {
    let form = evolution.reading(value, true);
    let above = form.poly.clone() - constant - 1;
    if evolution.func.as_int(value).is_none()
        && form.needs.is_empty()
        && evolution.is_steady(&above, evolution.scope.cycle)
    {
        return Some(vec![Clause::Any([above, -form.poly + constant - 1].into_iter().collect())]);
    }
    evolution.ensure(
        [vec![above], form.needs].concat(),
        evolution.func.block_of(user),
        Slack::Tight,
    )
}

/// Clauses under which two plain accesses share no byte in any two rounds.
pub(super) fn for_separation(
    evolution: &mut Evolution,
    accesses: [Inst; 2],
) -> Option<Vec<Clause>> {
    let func = evolution.func;
    let mut clauses = Vec::new();
    let mut extents: Vec<Extent> = Vec::new();
    for access in accesses {
        let ((address, ty), block) = (plain_access(func, access)?, func.block_of(access));
        let extent = evolution.extent(address, ty.bytes(), block)?;
        clauses.extend(evolution.ensure(extent.needs.clone(), block, Slack::Tight)?);
        extents.push(extent);
    }
    let (first, second) = (&extents[0], &extents[1]);
    let base = base_pointer(func, &first.start);
    let is_one_array = base.is_some() && base == base_pointer(func, &second.start);
    // Within one array an overlap is likely meant, unless the indices plainly show the order.
    let gaps = [second.start.clone() - &first.end, first.start.clone() - &second.end];
    let is_plain = |gap: &Poly| {
        evolution.is_evident(gap) || gap.constant >= 0 && gap.terms().iter().all(|term| term.1 > 0)
    };
    clauses.push(Clause::apart(first, second));
    (!is_one_array || gaps.iter().any(is_plain)).then_some(clauses)
}
