//! Scalar replacement: cuts stack slots into pieces, and turns the pieces into SSA values.
//!
//! ```text
//! struct { int x, y; } p = *q;          int x = q->x, y = q->y;
//! return p.x + p.y;               =>    return x + y;
//! ```
//!
//! Sound because a slot is cut only if every use of its address is an access at a constant offset,
//! so nothing else can see its bytes. `mem2reg` is the part that needs no cutting.

mod pieces;

use jib_ir::{Builder, Function, Inst, Intrinsic, Op, Type, Value};
use smallvec::SmallVec;

use self::pieces::{Access, Piece, Pieces, accesses_of};
use super::Pass;
use crate::transform::{extract_bytes, is_promotable, join_bytes, promote_slots, repeat_byte};
use crate::{Event, PassContext};

pub(crate) const PASS: Pass = Pass::function("sroa", run);
pub(crate) const MEM2REG: Pass = Pass::function("mem2reg", |func, cx| {
    promote(func, cx);
});

/// Promoting a pointer can expose the slot that it points to; this many levels are followed.
const MAX_ROUNDS: usize = 4;

fn run(func: &mut Function, cx: &mut PassContext) {
    promote(func, cx);
    for _ in 0..MAX_ROUNDS {
        // Slots that are only copied wait, so that they take over the pieces of their partners.
        for needs_scalar_access in [true, true, false] {
            for slot in slots(func) {
                split(func, cx, slot, needs_scalar_access);
            }
        }
        if !promote(func, cx) {
            break;
        }
    }
}

fn slots(func: &Function) -> Vec<Value> {
    let is_slot = |&inst: &Inst| matches!(func.op(inst), Op::Alloca { .. });
    func.insts(func.entry()).filter(is_slot).map(Inst::value).collect()
}

fn promote(func: &mut Function, cx: &mut PassContext) -> bool {
    let mut slots = slots(func);
    slots.retain(|&slot| {
        is_promotable(func, slot) && cx.permit(Event::Other("slots promoted"), Default::default())
    });
    if !slots.is_empty() {
        promote_slots(func, &cx.dominators(func), &slots);
    }
    !slots.is_empty()
}

fn split(func: &mut Function, cx: &mut PassContext, slot: Value, needs_scalar_access: bool) {
    if is_promotable(func, slot) {
        return;
    }
    let Some(mut accesses) = accesses_of(func, slot) else { return };
    if needs_scalar_access && accesses.iter().all(|access| access.ty.is_none()) {
        return;
    }
    let Some(mut pieces) = Pieces::cut(&accesses) else { return };
    if !cx.permit(Event::Other("slots split"), Default::default()) {
        return;
    }
    if accesses.iter().any(|access| access.ty.is_none()) {
        for access in accesses.iter().filter(|access| access.ty.is_none()) {
            // A copy within the slot is listed twice.
            if !func.is_removed(access.inst) {
                expand_block_operation(func, access, pieces.within(access));
            }
        }
        let Some(expanded) = accesses_of(func, slot) else { return };
        let Some(recut) = Pieces::cut(&expanded) else { return };
        (accesses, pieces) = (expanded, recut);
        // What is left of a block operation stays in the old slot, so it must meet no scalar.
        let is_apart =
            |access: &Access| pieces.within(access).iter().all(|piece| piece.ty.is_none());
        if !accesses.iter().filter(|access| access.ty.is_none()).all(is_apart) {
            return;
        }
    }
    pieces.allocate(func);
    func.set_slot_local(slot, None);
    for access in &accesses {
        if let Some(ty) = access.ty {
            redirect(func, access, ty, pieces.within(access));
        }
    }
}

/// Turns a `memcpy`, `memmove` or `memset` into one operation for each piece.
fn expand_block_operation(func: &mut Function, access: &Access, pieces: &[Piece]) {
    let Op::Intrinsic(which, ref args) = *func.op(access.inst) else {
        unreachable!("it has no type")
    };
    let [to, from] = [args[0], args[1]];
    let moves_up =
        which == Intrinsic::Memmove && constant_offset(func, to) > constant_offset(func, from);
    let builder = &mut Builder::before(func, access.inst);
    let offset_of = |piece: &Piece| (piece.bytes.start - access.bytes.start) as i64;
    let pieces = || pieces.iter().filter(|piece| piece.is_read);
    // The two ranges may overlap, so what fits into registers is read before anything is written.
    let mut values: SmallVec<(i64, Value), 8> = SmallVec::new();
    for piece in pieces() {
        let Some(ty) = piece.ty else { continue };
        let value = match which {
            Intrinsic::Memset => repeat_byte(builder, from, ty),
            _ => {
                let address = builder.offset(from, offset_of(piece));
                builder.load(ty, address)
            }
        };
        values.push((offset_of(piece), value));
    }
    // The long runs are moved so that none lands on one that has yet to be read.
    let mut runs: SmallVec<&Piece, 4> = pieces().filter(|piece| piece.ty.is_none()).collect();
    if moves_up {
        runs.reverse();
    }
    for piece in runs {
        let size = builder.int(Type::I64, piece.size().into());
        let to = builder.offset(to, offset_of(piece));
        let from =
            if which == Intrinsic::Memset { from } else { builder.offset(from, offset_of(piece)) };
        builder.intrinsic(which, &[to, from, size], Type::Void);
    }
    for (offset, value) in values {
        let address = builder.offset(to, offset);
        builder.store(address, value);
    }
    func.remove_inst(access.inst);
}

/// The sum of the constant steps that lead to a pointer, which for one into a slot are all of them.
fn constant_offset(func: &Function, mut pointer: Value) -> i64 {
    let mut offset = 0i64;
    while let Some(&Op::PtrAdd { args: [base, index], scale, .. }) = func.as_op(pointer)
        && let Some(index) = func.as_int(index)
    {
        offset = offset.wrapping_add((index.signed() as i64).wrapping_mul(scale as i64));
        pointer = base;
    }
    offset
}

/// Makes a load or a store use the new slots of the pieces that it covers.
fn redirect(func: &mut Function, access: &Access, ty: Type, pieces: &[Piece]) {
    let address = func.operands(access.inst)[0];
    let builder = &mut Builder::before(func, access.inst);
    let slots = pieces.iter().filter_map(|piece| Some((piece, piece.slot?, piece.ty?)));
    if access.reads {
        let parts: SmallVec<Value, 8> = slots.map(|(_, slot, ty)| builder.load(ty, slot)).collect();
        let whole = join_bytes(builder, &parts, ty);
        func.replace_uses(access.inst.value(), whole);
    } else {
        let whole = builder.func.operands(access.inst)[1];
        for (piece, slot, ty) in slots {
            let part = extract_bytes(builder, whole, piece.bytes.start - access.bytes.start, ty);
            builder.store(slot, part);
        }
    }
    func.remove_inst(access.inst);
    if func.as_op(address).is_some_and(|op| !matches!(op, Op::Alloca { .. })) {
        func.remove_if_dead(address);
    }
}
