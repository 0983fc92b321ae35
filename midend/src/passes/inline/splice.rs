//! Puts a copy of a body in the place of a call.

use jib_ir::{Builder, Function, Inst, Intrinsic, Op, Passing, Type, Value};

/// Replaces a call by a body that it [fits](super::callee::fits).
pub(super) fn splice(func: &mut Function, call: Inst, body: &Function) {
    let args = arguments(func, call, body);
    let (head, loc) = (func.block_of(call), func.loc(call));
    let rest = func.split_block_before(func.next_inst(call).expect("a call ends no block"));
    let copies = func.import_body(body, &args, loc);
    let start = copies.block(body.entry());
    func.set_jump(head, start, &[], loc);

    let is_slot = |&inst: &Inst| func.is_slot(inst.value());
    for slot in func.insts(start).filter(is_slot).collect::<Vec<Inst>>() {
        func.move_before(slot, func.first_non_phi(func.entry()));
    }
    let mut results: Vec<Value> = Vec::new();
    for original in body.reverse_postorder() {
        let block = copies.block(original);
        if let Op::Return(result) = *func.op(func.terminator(block)) {
            results.extend(result);
            func.set_jump(block, rest, &[], loc);
        }
    }
    if func.use_count(call.value()) > 0 && !results.is_empty() {
        let result = match results[..] {
            [only] => only,
            _ => func.add_phi_of(rest, func.ty(call.value()), results).value(),
        };
        func.replace_uses(call.value(), result);
    }
    func.remove_inst(call);
}

/// What the body's parameters stand for. It gets its own copy of a record that is passed by value.
fn arguments(func: &mut Function, call: Inst, body: &Function) -> Vec<Value> {
    let mut args = func.operands(call)[1..].to_vec();
    for (arg, param) in args.iter_mut().zip(&body.signature().params) {
        if let Passing::ByValue { size, align } = param.passing {
            let copy = func.add_alloca(size.into(), align);
            let size = func.int(Type::I64, size.into());
            Builder::before(func, call).intrinsic(
                Intrinsic::Memcpy,
                &[copy, *arg, size],
                Type::Void,
            );
            *arg = copy;
        }
    }
    args
}
