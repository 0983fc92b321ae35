//! Classifies records as section 3.2.3 of the System V x86-64 ABI does.

use jib_ir::Type as IrType;

use super::leaves::{Leaf, leaves};
use super::{Class, Piece, size};
use crate::types::{Type, Types};

/// What lies in eight bytes of a record.
#[derive(Clone, Copy, Default)]
struct Eightbyte {
    /// The bytes up to the last one that is no padding.
    used: u64,
    has_integer: bool,
    has_pointer: bool,
}

pub(super) fn classify(types: &Types, record: Type) -> Class {
    let size = size(types, record);
    if size > 16 {
        return Class::Stack;
    }
    let mut eightbytes = [Eightbyte::default(); 2];
    for leaf in leaves(types, record) {
        let (bytes, ty) = match leaf {
            Leaf::Scalar(offset, ty) if !offset.is_multiple_of(ty.bytes()) => return Class::Stack,
            Leaf::Scalar(offset, ty) => (offset..offset + ty.bytes(), ty),
            Leaf::Gap => continue,
            Leaf::Bits(bytes) => (bytes, IrType::I8),
        };
        for index in bytes.start / 8..bytes.end.div_ceil(8) {
            let eightbyte = &mut eightbytes[index as usize];
            eightbyte.used = eightbyte.used.max((bytes.end - 8 * index).min(8));
            eightbyte.has_integer |= !ty.is_float();
            eightbyte.has_pointer |= ty == IrType::PTR;
        }
    }
    let pieces = [0, 8].into_iter().zip(eightbytes).filter(|(_, eightbyte)| eightbyte.used > 0);
    Class::Pieces(pieces.map(|(offset, eightbyte)| eightbyte.piece(offset, size)).collect())
}

impl Eightbyte {
    fn piece(self, offset: u64, record_size: u64) -> Piece {
        match self {
            Self { has_pointer: true, .. } => Piece::whole(offset, IrType::PTR),
            Self { has_integer: true, used, .. } => {
                Piece::int(offset, used.next_power_of_two().min(record_size - offset))
            }
            Self { used: 4, .. } => Piece::whole(offset, IrType::F32),
            _ => Piece::whole(offset, IrType::F64),
        }
    }
}
