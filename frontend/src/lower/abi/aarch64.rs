//! Classifies and places records as section 6.8.2 of AAPCS64 does.

use jib_ir::Type as IrType;

use super::leaves::{Leaf, leaves};
use super::{Class, ParameterList, Piece, Pieces, size, stack_alignment};
use crate::types::{Type, Types};

pub(super) fn classify(types: &Types, record: Type) -> Class {
    let size = size(types, record);
    if size > 32 {
        return Class::Indirect;
    }
    let leaves = leaves(types, record);
    if let Some(member) = homogeneous_member(&leaves).filter(|member| size <= 4 * member.bytes()) {
        let offsets = (0..size).step_by(member.bytes() as usize);
        return Class::Pieces(offsets.map(|offset| Piece::whole(offset, member)).collect());
    }
    if size > 16 {
        return Class::Indirect;
    }
    let mut pieces: Pieces =
        (0..size).step_by(8).map(|offset| Piece::int(offset, (size - offset).min(8))).collect();
    // Pointers that stay pointers are easier on the optimiser.
    for leaf in leaves {
        if let Leaf::Scalar(offset @ (0 | 8), IrType::PTR) = leaf {
            pieces[offset as usize / 8].ty = IrType::PTR;
        }
    }
    Class::Pieces(pieces)
}

/// The one floating type that a record is made of, if there is one (5.9.5.1).
fn homogeneous_member(leaves: &[Leaf]) -> Option<IrType> {
    let &Leaf::Scalar(_, member) = leaves.first()? else { return None };
    let is_uniform = leaves.iter().all(|leaf| matches!(*leaf, Leaf::Scalar(_, ty) if ty == member));
    (is_uniform && member.is_float()).then_some(member)
}

/// Adds the dummies that must precede an argument, and says how it travels after them.
pub(super) fn place(list: &mut ParameterList, ty: Type, pieces: Pieces) -> Class {
    let Some(is_float) = pieces.first().map(|piece| piece.ty.is_float()) else {
        return Class::Pieces(pieces);
    };
    let dummy = if is_float { IrType::F64 } else { IrType::I64 };
    let is_overaligned = stack_alignment(list.types, ty) == 16;
    if is_overaligned && !is_float && pieces.len() == 2 && list.free_ints % 2 == 1 {
        list.push(dummy.into());
    }
    if list.has_room_for(&pieces) {
        return Class::Pieces(pieces);
    }
    // It goes onto the stack as a whole, and no later argument takes a register of its bank.
    for _ in 0..if is_float { list.free_floats } else { list.free_ints } {
        list.push(dummy.into());
    }
    if is_overaligned && list.stack_slots % 2 == 1 {
        list.push(dummy.into());
    }
    if !is_float {
        return Class::Pieces(pieces);
    }
    let size = size(list.types, ty);
    let slot = |offset| Piece::whole(offset, if size - offset < 8 { IrType::F32 } else { dummy });
    Class::Pieces((0..size).step_by(8).map(slot).collect())
}
