//! Classifies and places records as section 6.8.2 of AAPCS64 does.

use jib_ir::Type as IrType;

use super::{Class, Leaf, ParameterList, Piece, Pieces, for_each_leaf, size, stack_alignment};
use crate::types::{Length, Type, Types};

pub(super) fn classify(types: &Types, record: Type) -> Class {
    let size = size(types, record);
    if size <= 32
        && let Some(member) = homogeneous_member(types, record)
        && size <= 4 * member.bytes()
    {
        let offsets = (0..size).step_by(member.bytes() as usize);
        return Class::Pieces(offsets.map(|offset| Piece::whole(offset, member)).collect());
    }
    if size > 16 {
        return Class::Indirect;
    }
    let mut pieces: Pieces =
        (0..size).step_by(8).map(|offset| Piece::int(offset, (size - offset).min(8))).collect();
    // Pointers that stay pointers are easier on the optimiser.
    for_each_leaf(types, record, 0, &mut |leaf| {
        if let Leaf::Scalar(offset @ (0 | 8), IrType::PTR) = leaf {
            pieces[offset as usize / 8].ty = IrType::PTR;
        }
    });
    Class::Pieces(pieces)
}

/// The one floating type that `ty` is made of, if it has no padding at any level (5.9.5.1).
fn homogeneous_member(types: &Types, ty: Type) -> Option<IrType> {
    let (mut member, mut is_uniform) = (None, true);
    for_each_leaf(types, ty, 0, &mut |leaf| {
        is_uniform &= match leaf {
            Leaf::Scalar(_, ty) => ty.is_float() && *member.get_or_insert(ty) == ty,
            Leaf::Bits(_) => false,
        };
    });
    member.filter(|_| is_uniform && is_dense(types, ty))
}

/// Whether the members fill `ty`. As in gcc, an array without elements rules that out.
fn is_dense(types: &Types, ty: Type) -> bool {
    if let Some((element, length)) = types.element(ty) {
        return matches!(length, Length::Fixed(1..)) && is_dense(types, element);
    }
    let Some(record) = types.record(ty) else { return true };
    let mut filled = 0;
    let members_are_dense =
        record.fields.iter().filter(|field| field.bits.is_none()).all(|field| {
            let adjoins = field.offset <= filled;
            filled = filled.max(field.offset + size(types, field.ty));
            adjoins && is_dense(types, field.ty)
        });
    members_are_dense && filled == record.size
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
