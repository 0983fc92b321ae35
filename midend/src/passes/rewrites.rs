//! The edits that follow from knowing more about values. They are planned on a function as it was,
//! and then made together.

use jib_ir::{BinOp, CastOp, Const, Flags, Function, Inst, Op, Use, Value};

/// One edit.
#[derive(Clone, Copy)]
pub(super) enum Rewrite {
    RemoveCheck(Inst),
    /// One use reads a constant.
    FoldUse(Use, Const),
    /// All uses read a constant.
    Fold(Value, Const),
    /// All uses read the operand with this index.
    Forward(Inst, usize),
    /// The instruction does something simpler with its operands.
    Weaken(Inst, Weaker),
    AddFlags(Inst, Flags),
    /// It is known whether an operation with an overflow flag overflows.
    Unpair(Inst, bool),
}

/// An operation that takes the place of another, on the same operands.
#[derive(Clone, Copy)]
pub(super) enum Weaker {
    Binary(BinOp, Flags),
    Cast(CastOp, Flags),
    /// The negation of the only operand.
    Negation(Flags),
}

/// Makes the edits. What they leave unused goes only at the end, so that each finds its instruction.
pub(super) fn apply_all(func: &mut Function, rewrites: Vec<Rewrite>) {
    let mut orphans = Vec::new();
    rewrites.into_iter().for_each(|rewrite| apply(func, rewrite, &mut orphans));
    orphans.into_iter().for_each(|value| func.remove_if_dead(value));
}

fn apply(func: &mut Function, rewrite: Rewrite, orphans: &mut Vec<Value>) {
    match rewrite {
        Rewrite::RemoveCheck(check) => {
            orphans.extend(func.operands(check));
            func.remove_inst(check);
        }
        Rewrite::FoldUse(usage, constant) => {
            let old = func.operands(usage.user)[usage.index as usize];
            let new = func.constant(func.ty(old), constant);
            func.set_use(usage, new);
            func.set_flags(usage.user, func.flags(usage.user.value()) - Flags::DISJOINT);
            orphans.push(old);
        }
        Rewrite::Fold(value, constant) => {
            let new = func.constant(func.ty(value), constant);
            func.replace_uses(value, new);
            orphans.push(value);
        }
        Rewrite::Forward(inst, index) => {
            func.replace_uses(inst.value(), func.operands(inst)[index]);
            orphans.push(inst.value());
        }
        Rewrite::Weaken(inst, weaker) => weaken(func, inst, weaker),
        Rewrite::AddFlags(inst, flags) => func.set_flags(inst, func.flags(inst.value()) | flags),
        Rewrite::Unpair(inst, overflows) => unpair(func, inst, overflows, orphans),
    }
}

fn weaken(func: &mut Function, inst: Inst, weaker: Weaker) {
    let first = func.operands(inst)[0];
    let (op, flags) = match weaker {
        Weaker::Binary(op, flags) => (Op::Binary(op, [first, func.operands(inst)[1]]), flags),
        Weaker::Cast(op, flags) => (Op::Cast(op, first), flags),
        Weaker::Negation(flags) => {
            (Op::Binary(BinOp::Sub, [func.int(func.ty(first), 0), first]), flags)
        }
    };
    func.replace_op(inst, op);
    func.set_flags(inst, flags);
}

/// Gives the readers of an overflowing operation's members a plain result and a constant flag.
fn unpair(func: &mut Function, inst: Inst, overflows: bool, orphans: &mut Vec<Value>) {
    let &Op::Overflowing(op, operands) = func.op(inst) else {
        unreachable!("only such an operation is unpaired")
    };
    let (ty, loc) = (func.ty(operands[0]), func.loc(inst));
    let plain = func.insert_before(inst, Op::Binary(op.wrapping(), operands), ty, loc);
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
