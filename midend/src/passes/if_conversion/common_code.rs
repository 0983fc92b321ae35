//! Takes what both arms of a diamond do out of them: up into the head, or down into the join.

use jib_ir::{Edge, Function, Inst, Op, Value};
use smallvec::SmallVec;

use super::diamond::{Arm, Diamond};
use crate::{Event, PassContext};

/// How many instructions of each arm are compared.
const MAX_SCAN: usize = 12;

/// Hoists and sinks. The diamond keeps its shape.
pub(super) fn share(func: &mut Function, cx: &mut PassContext, diamond: &Diamond) {
    if diamond.arms.iter().any(|arm| arm.blocks.is_empty()) {
        return;
    }
    while let Some([first, second]) = find_twins(func, diamond)
        && cx.permit(Event::Other("instructions hoisted"), func.loc(first))
    {
        func.set_flags(first, func.flags(first.value()) & func.flags(second.value()));
        func.move_before(first, func.terminator(diamond.head));
        func.replace_inst(second, first.value());
    }
    while let Some(sinking) = find_sinking(func, diamond)
        && cx.permit(Event::Other("instructions sunk"), func.loc(sinking.twins[0]))
    {
        sink(func, diamond, &sinking);
    }
}

/// Equal instructions, one of each arm, that could run at the end of the head.
fn find_twins(func: &Function, diamond: &Diamond) -> Option<[Inst; 2]> {
    let [firsts, seconds] = diamond.arms.each_ref().map(|arm| hoistable(func, arm));
    let are_twins = |a: Inst, b: Inst| {
        let is_same_check = !matches!(func.op(a), Op::Check(..)) || func.loc(a) == func.loc(b);
        func.op(a) == func.op(b) && func.ty(a.value()) == func.ty(b.value()) && is_same_check
    };
    firsts.iter().find_map(|&a| seconds.iter().find(|&&b| are_twins(a, b)).map(|&b| [a, b]))
}

/// The instructions that an arm could have started with.
fn hoistable(func: &Function, arm: &Arm) -> SmallVec<Inst, MAX_SCAN> {
    let mut found = SmallVec::new();
    let mut follows_effect = false;
    for inst in arm.insts(func).take(MAX_SCAN) {
        let op = func.op(inst);
        let is_first_effect =
            !follows_effect && matches!(op, Op::Load { volatile: false, .. } | Op::Check(..));
        if (func.is_speculatable(inst) || is_first_effect)
            && !op.operands().iter().any(|&v| arm.defines(func, v))
        {
            found.push(inst);
        }
        follows_effect |= op.has_effect();
    }
    found
}

/// The last instructions of both arms, which differ in one operand at most.
struct Sinking {
    twins: [Inst; 2],
    /// The phi that alone reads their results.
    phi: Option<Inst>,
}

fn find_sinking(func: &Function, diamond: &Diamond) -> Option<Sinking> {
    let last_of = |arm: &Arm| func.prev_inst(func.terminator(arm.last.from));
    let twins @ [first, second] = [last_of(&diamond.arms[0])?, last_of(&diamond.arms[1])?];
    let is_same_kind = match (func.op(first), func.op(second)) {
        (Op::Store { volatile: false, args: a }, Op::Store { volatile: false, args: b }) => {
            a[0] == b[0]
        }
        (Op::Binary(a, _), Op::Binary(b, _)) => a == b && !a.is_division(),
        (Op::Cast(a, _), Op::Cast(b, _)) => a == b,
        _ => false,
    };
    let pairs = || func.operands(first).iter().zip(func.operands(second));
    let differing = || pairs().filter(|(a, b)| a != b);
    // A constant is often cheaper where it is than as the result of a phi.
    let loses_constant = matches!(func.op(first), Op::Binary(..))
        && differing().any(|(&a, &b)| func.as_const(a).is_some() || func.as_const(b).is_some());
    // The back end fuses a check with the operation right after it.
    let is_checked =
        |inst| func.prev_inst(inst).is_some_and(|prev| matches!(func.op(prev), Op::Check(..)));
    if !is_same_kind
        || func.preds(diamond.join).len() != 2
        || pairs().any(|(&a, &b)| func.ty(a) != func.ty(b))
        || differing().count() > 1
        || loses_constant
        || !func.op(first).has_effect() && twins.into_iter().any(is_checked)
    {
        return None;
    }
    if func.op(first).has_effect() {
        return Some(Sinking { twins, phi: None });
    }
    let results = twins.map(Inst::value);
    let (phi, _) = diamond.choices(func).find(|&(_, inputs)| inputs == results)?;
    results
        .iter()
        .all(|&value| func.use_count(value) == 1)
        .then_some(Sinking { twins, phi: Some(phi) })
}

fn sink(func: &mut Function, diamond: &Diamond, sinking: &Sinking) {
    let [first, second] = sinking.twins;
    let edges: [Edge; 2] = diamond.arms.each_ref().map(|arm| arm.last);
    for index in 0..func.operands(first).len() {
        let inputs: [Value; 2] = sinking.twins.map(|twin| func.operands(twin)[index]);
        if inputs[0] != inputs[1] {
            let phi = func.add_phi(diamond.join, func.ty(inputs[0]));
            edges
                .into_iter()
                .zip(inputs)
                .for_each(|(edge, input)| func.set_phi_input(phi, edge, input));
            func.set_operand(first, index, phi.value());
        }
    }
    func.set_flags(first, func.flags(first.value()) & func.flags(second.value()));
    func.move_before(first, func.first_non_phi(diamond.join));
    if let Some(phi) = sinking.phi {
        func.replace_inst(phi, first.value());
    }
    func.remove_inst(second);
}
