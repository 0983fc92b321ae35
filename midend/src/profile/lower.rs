//! Turns each count into the accesses that make it, once no pass is left to move them.
//!
//! An atomic addition costs as much as twenty plain ones, and many programs that could start a
//! thread never do. So a count that must be safe from threads first asks whether there are any.

use jib_ir::{
    AtomicOp, BinOp, Builder, Flags, Function, Inst, IntPred, Intrinsic, Linkage, Module, Op,
    Symbol, SymbolData, SymbolKind, Type, Value, Variable, Visibility,
};

/// The runtime's pointer to a byte that is not zero for as long as the process has one thread.
const IS_ALONE: &str = "__jib_profile_is_alone";

/// Leaves no [`Intrinsic::Count`] in a module.
pub fn lower_counts(module: &mut Module) {
    let is_atomic = |func: &Function, inst: Inst| {
        matches!(func.op(inst), Op::Intrinsic(Intrinsic::Count { atomic: true }, _))
    };
    let is_threaded =
        module.functions().any(|func| func.all_insts().any(|inst| is_atomic(func, inst)));
    let is_alone = is_threaded.then(|| declare_is_alone(module));
    for func in module.functions_mut() {
        let counts: Vec<Inst> = func.all_insts().filter(|&inst| func.op(inst).is_count()).collect();
        // Going backwards, each split moves only the instructions since the previous one.
        for count in counts.into_iter().rev() {
            let &[counters, index, amount] = func.operands(count) else {
                unreachable!("a count has three operands")
            };
            let address = Builder::before(func, count).ptr_add(counters, index, 8, Flags::INBOUNDS);
            if let Some(is_alone) = is_alone.filter(|_| is_atomic(func, count)) {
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

/// Gives `count` a block of its own, which a process with threads passes by.
fn add_detour_for_threads(func: &mut Function, count: Inst, is_alone: Symbol, args: [Value; 2]) {
    let head = func.block_of(count);
    let rest = func.split_block_before(func.next_inst(count).expect("a terminator follows"));
    let (plain, atomic) = (func.split_block_before(count), func.add_block());
    let pointer = func.address_of(is_alone);
    let mut builder = Builder::at_end(func, head);
    let flag = builder.load(Type::PTR, pointer);
    let flag = builder.load(Type::I8, flag);
    let is_alone = builder.icmp_imm(IntPred::Ne, flag, 0);
    builder.branch(is_alone, plain, atomic);
    builder.switch_to(atomic);
    builder.intrinsic(Intrinsic::Atomic(AtomicOp::Modify(BinOp::Add)), &args, Type::I64);
    builder.jump(rest);
    func.set_weights(head, &[1, 0]);
    func.set_cold(atomic, true);
}
