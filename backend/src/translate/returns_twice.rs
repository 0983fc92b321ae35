//! Makes a function safe to come back into through `longjmp`.
//!
//! Cranelift reuses a value's register and spill slot once the graph shows no further use, but a
//! second return resumes where the value was still alive. So each value that outlives a call gets
//! a slot of its own, and is read from there.

use cranelift_entity::SecondaryMap;
use jib_ir::{Builder, Function, Inst, Op, Type, Use, Value};

/// A copy of `func` in which values live neither across a call nor across an edge.
pub(super) fn keep_values_in_memory(func: &Function) -> Function {
    let mut func = func.clone();
    let stretches = number_stretches(&func);
    let values: Vec<Value> = func.params().chain(func.all_insts().map(Inst::value)).collect();
    for value in values {
        let is_slot = matches!(func.as_op(value), Some(Op::Alloca { .. }));
        if is_slot || !matches!(func.ty(value), Type::Scalar(_)) {
            continue;
        }
        let reader = |usage: Use| match func.use_edge(usage) {
            Some(edge) => func.terminator(edge.from),
            None => usage.user,
        };
        let distant: Vec<(Use, Inst)> = (func.uses(value).map(|usage| (usage, reader(usage))))
            .filter(|&(_, reader)| stretches[reader.value()].before != stretches[value].after)
            .collect();
        if !distant.is_empty() {
            move_to_slot(&mut func, value, &distant);
        }
    }
    func
}

/// The runs of instructions between calls and block boundaries that an instruction reads its
/// operands in and gives its result in. Parameters arrive in run 0, at the start of the entry.
#[derive(Clone, Copy, Default)]
struct Stretch {
    before: u32,
    after: u32,
}

fn number_stretches(func: &Function) -> SecondaryMap<Value, Stretch> {
    let mut stretches = SecondaryMap::new();
    let mut current = 0;
    for inst in func.all_insts() {
        let before = current;
        current += u32::from(func.op(inst).is_terminator() || matches!(func.op(inst), Op::Call(_)));
        stretches[inst.value()] = Stretch { before, after: current };
    }
    stretches
}

fn move_to_slot(func: &mut Function, value: Value, uses: &[(Use, Inst)]) {
    let ty = func.ty(value);
    let after_definition = match func.as_inst(value) {
        Some(phi) if func.op(phi).is_phi() => Some(func.first_non_phi(func.block_of(phi))),
        Some(inst) => func.next_inst(inst),
        None => func.first_inst(func.entry()),
    };
    let after_definition = after_definition.expect("every block has a terminator");
    let first = func.first_inst(func.entry()).expect("every block has a terminator");
    let slot = Op::Alloca { size: ty.bytes(), align: ty.bytes() as u32, local: None };
    let slot = Builder::before(func, first).insert(slot, Type::PTR).value();
    Builder::before(func, after_definition).store(slot, value);
    for &(usage, reader) in uses {
        let reloaded = Builder::before(func, reader).load(ty, slot);
        func.set_use(usage, reloaded);
    }
}
