//! Plain loads and stores, and what an earlier one shows about a later one.

use jib_ir::{Block, Function, Inst, Module, Op, Type, Value};

use super::alias::is_readable;

/// How many instructions are searched for an access that shows memory readable.
const MAX_LOOK_BACK: usize = 48;

/// The address and the type of a plain load or store.
pub(crate) fn plain_access(func: &Function, inst: Inst) -> Option<(Value, Type)> {
    match *func.op(inst) {
        Op::Load { address, volatile: false } => Some((address, func.ty(inst.value()))),
        Op::Store { args: [address, value], volatile: false } => Some((address, func.ty(value))),
        _ => None,
    }
}

/// Whether an address can be loaded at the end of a block: its object is known, or the same bytes
/// were accessed on the way with no call since, which might have freed them.
pub(crate) fn is_readable_after(
    func: &Function,
    module: &Module,
    block: Block,
    address: Value,
    ty: Type,
) -> bool {
    let blocks =
        std::iter::successors(Some(block), |&block| func.single_pred(block).map(|edge| edge.from));
    let earlier = blocks.flat_map(|block| func.insts_reversed(block)).take(MAX_LOOK_BACK);
    is_readable(func, module, address, ty.bytes())
        || earlier
            .take_while(|&inst| !func.op(inst).is_call_like())
            .filter_map(|inst| plain_access(func, inst))
            .any(|(other, other_ty)| other == address && other_ty.bytes() >= ty.bytes())
}
