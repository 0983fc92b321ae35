//! Code that cannot run: after an instruction that never continues, or before `unreachable`.

use jib_ir::{Attributes, Block, Builder, CheckKind, Edge, Function, Inst, Intrinsic, Op, Type};

use super::permit;
use crate::transform::{fold_to_edge, remove_orphans};
use crate::{Event, PassContext};

/// Ends each block at its first instruction that never continues.
pub(super) fn cut_after_stops(func: &mut Function, cx: &mut PassContext) {
    let first_stop = |block| func.insts(block).find(|&inst| never_continues(func, cx, inst));
    let stops: Vec<Inst> = func.blocks().filter_map(first_stop).collect();
    for stop in stops {
        let next = func.next_inst(stop).expect("a terminator follows");
        if *func.op(next) != Op::Unreachable
            && cx.permit(Event::Other("dead ends cut"), func.loc(stop))
        {
            func.set_terminator(func.block_of(stop), Op::Unreachable, &[], func.loc(stop));
            while let Some(dead) = func.next_inst(stop).filter(|&i| !func.op(i).is_terminator()) {
                func.remove_inst(dead);
            }
        }
    }
}

fn never_continues(func: &Function, cx: &PassContext, inst: Inst) -> bool {
    match *func.op(inst) {
        Op::Intrinsic(Intrinsic::Trap, _) => true,
        Op::Assume(condition) => func.as_int(condition).is_some_and(|holds| holds.is_zero()),
        Op::Check(kind, [first, second]) => {
            let operands = func.as_int(first).zip(func.as_int(second));
            operands.is_some_and(|(first, second)| !kind.test().passes(first, second))
        }
        Op::Call(_) => {
            let is_distrusted = |next| matches!(func.op(next), Op::Check(CheckKind::Returned, _));
            let attributes = func.direct_callee(inst).map(|f| cx.module.symbols[f].attributes);
            attributes.is_some_and(|attributes| attributes.contains(Attributes::NORETURN))
                && !func.next_inst(inst).is_some_and(is_distrusted)
        }
        _ => false,
    }
}

/// Whether entering a block is undefined. A failed check before `unreachable` makes it defined.
pub(super) fn is_undefined(func: &Function, block: Block) -> bool {
    let is_harmless = |inst| !func.op(inst).has_effect() || matches!(func.op(inst), Op::Assume(_));
    *func.op(func.terminator(block)) == Op::Unreachable
        && func.insts_reversed(block).skip(1).all(is_harmless)
}

/// Removes the edge of a jump or a branch that leads to undefined behaviour. What the branch
/// knew stays as an assumption.
pub(super) fn avoid_unreachable(func: &mut Function, cx: &mut PassContext, block: Block) {
    let terminator = func.terminator(block);
    if !matches!(func.op(terminator), Op::Jump | Op::Branch(_)) {
        return;
    }
    let Some(dead) = func.edges(block).find(|&edge| is_undefined(func, func.target(edge))) else {
        return;
    };
    if !permit(func, cx, block, "undefined edges removed") {
        return;
    }
    let target = func.target(dead);
    if let Op::Branch(condition) = *func.op(terminator) {
        let mut builder = Builder::at_end(func, block);
        let holds = if dead.index == 0 { builder.not(condition) } else { condition };
        builder.insert(Op::Assume(holds), Type::Void);
        fold_to_edge(func, Edge::new(block, 1 - dead.index));
    } else {
        func.set_terminator(block, Op::Unreachable, &[], func.loc(terminator));
    }
    remove_orphans(func, target);
}
