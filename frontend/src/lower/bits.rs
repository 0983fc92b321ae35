//! Integers that are not whole in memory: bit-fields, and the odd-sized pieces of records.

use jib_ir::{BinOp, Int, Op, Type as IrType, Value};

use super::abi::Piece;
use super::function::Lowering;
use super::int_type;
use crate::types::BitField;

/// One access, of a power of two of bytes, to a part of a field.
struct Access {
    offset: i64,
    ty: IrType,
    /// The field's bits among those accessed.
    mask: i128,
    /// How many of the accessed bits lie below the field.
    below: u32,
    /// How many of the field's bits lie below the access.
    done: u32,
}

/// The accesses that cover `field`: one, unless its unit has an odd size.
fn accesses(field: BitField) -> impl Iterator<Item = Access> {
    let (start, end) = (u32::from(field.shift), u32::from(field.shift) + u32::from(field.width));
    let mut next = 0;
    [16, 8, 4, 2, 1].into_iter().filter(move |bytes| field.unit_bytes & bytes != 0).filter_map(
        move |bytes| {
            let (low, high) = (next, next + 8 * u32::from(bytes));
            next = high;
            let count = end.min(high).checked_sub(start.max(low)).filter(|&count| count > 0)?;
            let below = start.saturating_sub(low);
            Some(Access {
                offset: (low / 8).into(),
                ty: int_type((high - low).into()),
                mask: (Int::all_ones(count).unsigned() << below) as i128,
                below,
                done: low.saturating_sub(start),
            })
        },
    )
}

impl Lowering<'_> {
    /// Reads a field into the low bits of a value of `ty`. The bits above may be its neighbours'.
    pub fn read_bits(&mut self, unit: Value, field: BitField, ty: IrType, volatile: bool) -> Value {
        let mut whole = None;
        for access in accesses(field) {
            let address = self.ir.offset(unit, access.offset);
            let loaded = self.ir.insert(Op::Load { address, volatile }, access.ty).value();
            let part = self.move_bits(loaded, access.below, ty, access.done);
            whole = Some(whole.map_or(part, |low| self.ir.binary(BinOp::Or, low, part)));
        }
        whole.expect("a field that can be named has bits")
    }

    /// Writes the low bits of `value` to a field.
    pub fn write_bits(&mut self, unit: Value, field: BitField, value: Value, volatile: bool) {
        for access in accesses(field) {
            let address = self.ir.offset(unit, access.offset);
            let mut part = self.move_bits(value, access.done, access.ty, access.below);
            if !Int::new(access.ty.bits(), access.mask).is_all_ones() {
                let old = self.ir.insert(Op::Load { address, volatile }, access.ty).value();
                let kept = self.ir.binary_imm(BinOp::And, old, !access.mask);
                part = self.ir.binary_imm(BinOp::And, part, access.mask);
                part = self.ir.binary(BinOp::Or, kept, part);
            }
            self.ir.insert(Op::Store { args: [address, part], volatile }, IrType::Void);
        }
    }

    /// Moves the bits of `value` from position `from` on to position `to` of a value of `ty`.
    fn move_bits(&mut self, value: Value, from: u32, ty: IrType, to: u32) -> Value {
        let low = self.shift_by(BinOp::LShr, value, from);
        let low = self.ir.resize(low, ty, false);
        self.shift_by(BinOp::Shl, low, to)
    }

    fn shift_by(&mut self, op: BinOp, value: Value, count: u32) -> Value {
        if count == 0 { value } else { self.ir.binary_imm(op, value, count.into()) }
    }

    /// Extends the low `width` bits of `value` to all of it.
    pub fn cut_to_width(&mut self, value: Value, width: u8, signed: bool) -> Value {
        match self.ir.func.ty(value).bits() - u32::from(width) {
            0 => value,
            spare if signed => {
                let high = self.shift_by(BinOp::Shl, value, spare);
                self.shift_by(BinOp::AShr, high, spare)
            }
            _ => self.ir.binary_imm(
                BinOp::And,
                value,
                Int::all_ones(width.into()).unsigned() as i128,
            ),
        }
    }

    /// Reads a piece of the value at `base`, and no byte beyond it.
    pub fn load_piece(&mut self, base: Value, piece: Piece) -> Value {
        let address = self.ir.offset(base, piece.offset as i64);
        match odd_bytes(piece) {
            Some(field) => self.read_bits(address, field, piece.ty, false),
            None => self.ir.load(piece.ty, address),
        }
    }

    /// Writes a piece of the value at `base`, and no byte beyond it.
    pub fn store_piece(&mut self, base: Value, piece: Piece, value: Value) {
        let address = self.ir.offset(base, piece.offset as i64);
        match odd_bytes(piece) {
            Some(field) => self.write_bits(address, field, value, false),
            None => _ = self.ir.store(address, value),
        }
    }
}

fn odd_bytes(piece: Piece) -> Option<BitField> {
    let unit_bytes = piece.bytes as u8;
    (piece.bytes < piece.ty.bytes()).then_some(BitField {
        unit_bytes,
        shift: 0,
        width: 8 * unit_bytes,
    })
}
