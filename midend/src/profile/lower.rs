//! Turns each count into the accesses that make it, once no pass is left to move them.
//!
//! An atomic addition costs as much as twenty plain ones, and many programs that could start a
//! thread never do. So a count that must be safe from threads first asks whether there are any.

use jib_ir::{
    AtomicOp, BinOp, Builder, Flags, Function, Inst, IntPred, Intrinsic, Linkage, Module, Op,
    Symbol, SymbolData, SymbolKind, Type, UnOp, Value, Variable, Visibility,
};

use super::counter::Counter;
use super::values::CANDIDATE;

/// The runtime's pointer to a byte that is not zero for as long as the process has one thread.
const IS_ALONE: &str = "__jib_profile_is_alone";

/// Leaves no [`Intrinsic::Count`] in a module.
pub fn lower_counts(module: &mut Module) {
    let is_atomic = |op: &Op| matches!(op, Op::Intrinsic(Intrinsic::Count { atomic: true, .. }, _));
    let is_threaded =
        module.functions().any(|func| func.all_insts().any(|inst| is_atomic(func.op(inst))));
    let is_alone = is_threaded.then(|| declare_is_alone(module));
    for func in module.functions_mut() {
        // Going backwards, each split moves only the instructions since the previous one.
        for count in func.all_insts().collect::<Vec<Inst>>().into_iter().rev() {
            let Some((Counter { atomic, place, .. }, amount)) = Counter::of(func, count) else {
                continue;
            };
            let mut address =
                Builder::before(func, count).ptr_add(place[0], place[1], 8, Flags::INBOUNDS);
            if let Some(&value) = place.get(2) {
                address = add_detour_for_dissent(func, count, address, value, amount);
            } else if let Some(is_alone) = is_alone.filter(|_| atomic) {
                add_detour_for_threads(func, count, is_alone, [address, amount]);
            }
            let mut builder = Builder::before(func, count);
            let old = builder.load(Type::I64, address);
            let new = builder.binary(BinOp::Add, old, amount);
            builder.store(address, new);
            func.remove_inst(count);
        }
    }
}

fn declare_is_alone(module: &mut Module) -> Symbol {
    let pointer =
        Variable { size: 8, align: 8, constant: false, thread_local: false, initializer: None };
    let data = SymbolData::new(SymbolKind::Variable(pointer), Linkage::External);
    module.symbols.add(IS_ALONE, SymbolData { visibility: Visibility::Hidden, ..data })
}

/// Lets a process with threads add atomically.
fn add_detour_for_threads(func: &mut Function, count: Inst, is_alone: Symbol, args: [Value; 2]) {
    let pointer = func.address_of(is_alone);
    let mut builder = Builder::before(func, count);
    let flag = builder.load(Type::PTR, pointer);
    let flag = builder.load(Type::I8, flag);
    let is_alone = builder.icmp_imm(IntPred::Ne, flag, 0);
    let add = Intrinsic::Atomic(AtomicOp::Modify(BinOp::Add));
    detour(func, count, is_alone).intrinsic(add, &args, Type::I64);
}

/// Lets votes for another value than the slot's candidate shorten its lead, or take the slot. Gives
/// the address of the lead. Threads may race here, which loses votes but makes no lead negative.
fn add_detour_for_dissent(
    func: &mut Function,
    count: Inst,
    slot: Value,
    value: Value,
    votes: Value,
) -> Value {
    let mut builder = Builder::before(func, count);
    let (candidate, lead_address) = (builder.load(Type::I64, slot), builder.offset(slot, 8));
    // A vote of no weight may be for poison.
    let value = builder.freeze(value);
    let value = builder.binary_imm(BinOp::Or, value, CANDIDATE.into());
    let agrees = builder.icmp(IntPred::Eq, candidate, value);
    let mut builder = detour(func, count, agrees);
    let lead = builder.load(Type::I64, lead_address);
    let margin = builder.binary(BinOp::Sub, lead, votes);
    let is_beaten = builder.icmp_imm(IntPred::Slt, margin, 0);
    let winner = builder.select(is_beaten, value, candidate);
    let lead = builder.unary(UnOp::Abs, margin);
    builder.store(slot, winner);
    builder.store(lead_address, lead);
    lead_address
}

/// Lets `count` run only if a condition holds, and builds what seldom runs instead.
fn detour(func: &mut Function, count: Inst, condition: Value) -> Builder<'_> {
    let head = func.block_of(count);
    let rest = func.split_block_before(func.next_inst(count).expect("a terminator follows"));
    let (usual, other) = (func.split_block_before(count), func.add_block());
    Builder::at_end(func, head).branch(condition, usual, other);
    func.set_weights(head, &[1, 0]);
    func.set_cold(other, true);
    let jump = Builder::at_end(func, other).jump(rest);
    Builder::before(func, jump)
}
