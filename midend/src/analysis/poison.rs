//! Which values are never poison, and so need no `freeze`.

use jib_ir::{BinOp, CheckTest, Const, Def, Flags, Function, Inst, Op, Value};
use smallvec::SmallVec;

/// How many values are looked at.
const MAX_VALUES: usize = 24;

/// Whether a value is surely not poison. Parameters, loads and results of calls may be.
pub fn is_never_poison(func: &Function, value: Value) -> bool {
    // A phi that is met again adds nothing: poison has to start somewhere.
    let mut seen: SmallVec<Value, MAX_VALUES> = SmallVec::from([value]);
    let mut next = 0;
    while let Some(&value) = seen.get(next) {
        next += 1;
        let inst = match func.def(value) {
            Def::Const(Const::Poison) | Def::Param(_) => return false,
            Def::Const(_) | Def::Inst(Op::Freeze(_) | Op::Alloca { .. }) => continue,
            Def::Inst(_) => func.as_inst(value).expect("it is an instruction"),
        };
        if is_guarded_by_check(func, inst) {
            continue;
        }
        if !only_passes_poison_on(func, inst) || seen.len() + func.operands(inst).len() > MAX_VALUES
        {
            return false;
        }
        for &operand in func.operands(inst) {
            if !seen.contains(&operand) {
                seen.push(operand);
            }
        }
    }
    true
}

/// Whether the instruction before has checked this very operation, and with it both operands.
fn is_guarded_by_check(func: &Function, inst: Inst) -> bool {
    let Some(&Op::Check(kind, args)) = func.prev_inst(inst).map(|prev| func.op(prev)) else {
        return false;
    };
    matches!(kind.test(), CheckTest::Fits(op)
        if *func.op(inst) == Op::Binary(op.wrapping(), args) && op.flag().contains(func.flags(inst.value())))
}

fn only_passes_poison_on(func: &Function, inst: Inst) -> bool {
    func.flags(inst.value()) == Flags::empty()
        && match *func.op(inst) {
            Op::Binary(BinOp::Shl | BinOp::LShr | BinOp::AShr, [_, count]) => {
                func.as_int(count).is_some_and(|count| count.unsigned() < count.width().into())
            }
            Op::Binary(..) | Op::Unary(..) | Op::Cast(..) | Op::Icmp(..) | Op::Fcmp(..) => true,
            Op::Phi(_) | Op::Select(_) => true,
            _ => false,
        }
}
