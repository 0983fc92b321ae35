//! `va_arg`. It chooses between registers and stack with selects, so it adds no blocks.

use jib_ir::{BinOp, CastOp, Flags, IntPred, Type as IrType, Value, Values};

use super::abi::{Class, Piece, stack_alignment};
use super::function::Lowering;
use crate::types::Type;

/// The offsets in the `va_list` of the System V x86-64 ABI (3.5.7).
mod x86_64 {
    pub const INT_OFFSET: i64 = 0;
    pub const FLOAT_OFFSET: i64 = 4;
    pub const STACK: i64 = 8;
    pub const SAVE_AREA: i64 = 16;
    /// Where each bank ends in the save area.
    pub const INTS_END: i128 = 48;
    pub const FLOATS_END: i128 = 176;
}

/// The offsets in the `va_list` of AAPCS64 (appendix "The va_list type").
mod aarch64 {
    pub const STACK: i64 = 0;
    pub const INTS_TOP: i64 = 8;
    pub const FLOATS_TOP: i64 = 16;
    pub const INT_OFFSET: i64 = 24;
    pub const FLOAT_OFFSET: i64 = 28;
}

/// The distance between saved registers of the bank that carries `piece`.
fn register_step(piece: Piece) -> i128 {
    if piece.ty.is_float() { 16 } else { 8 }
}

/// Whether an argument came in registers, and where each of its pieces was then saved.
struct Saved {
    is_in_registers: Value,
    addresses: Values,
}

impl Lowering<'_> {
    /// Takes the next argument. Gives a scalar; a record goes to `destination`, if it is wanted.
    pub fn va_arg(&mut self, list: Value, ty: Type, destination: Option<Value>) -> Option<Value> {
        let class = Class::of(self.types, ty);
        let pieces = class.pieces();
        let (size, alignment) = match class {
            Class::Indirect => (8, 8),
            _ => (self.size_of(ty), stack_alignment(self.types, ty)),
        };
        if size == 0 {
            return None;
        }
        let is_aarch64 = self.types.target().is_aarch64();
        let saved = match pieces[..] {
            [] => Saved { is_in_registers: self.ir.func.bool(false), addresses: Values::new() },
            _ if is_aarch64 => self.take_aarch64_registers(list, &pieces, alignment),
            _ => self.take_x86_64_registers(list, &pieces),
        };
        let field = self.ir.offset(list, if is_aarch64 { aarch64::STACK } else { x86_64::STACK });
        let on_stack = self.take_stack(field, size, alignment, saved.is_in_registers);

        let values = pieces.iter().zip(saved.addresses).map(|(piece, in_register)| {
            let on_stack = self.step(on_stack, piece.offset.into());
            let address = self.ir.select(saved.is_in_registers, in_register, on_stack);
            self.ir.load(piece.ty, address)
        });
        let values: Values = values.collect();
        match class {
            Class::Scalar(_) => return Some(values[0]),
            Class::Stack => self.copy(destination?, on_stack, ty),
            Class::Indirect => self.copy(destination?, values[0], ty),
            Class::Pieces(_) => {
                let address = destination.unwrap_or_else(|| self.temporary(ty));
                for (&piece, value) in pieces.iter().zip(values) {
                    self.store_piece(address, piece, value);
                }
                return self.is_scalar(ty).then(|| self.ir.load(self.ir_type(ty), address));
            }
        }
        None
    }

    fn take_x86_64_registers(&mut self, list: Value, pieces: &[Piece]) -> Saved {
        let save_area = self.ir.offset(list, x86_64::SAVE_AREA);
        let save_area = self.ir.load(IrType::PTR, save_area);
        let mut is_in_registers = None;
        // For each bank: its field, the offset that was there, and the one after the argument.
        let mut banks = [None; 2];
        let mut addresses = Values::new();
        for &piece in pieces {
            let (bank, field, end) = match piece.ty.is_float() {
                false => (&mut banks[0], x86_64::INT_OFFSET, x86_64::INTS_END),
                true => (&mut banks[1], x86_64::FLOAT_OFFSET, x86_64::FLOATS_END),
            };
            let (_, _, next) = bank.get_or_insert_with(|| {
                let field = self.ir.offset(list, field);
                let offset = self.ir.load(IrType::I32, field);
                (field, offset, offset)
            });
            addresses.push(self.displace(save_area, *next));
            let fits = self.ir.icmp_imm(IntPred::Ult, *next, end);
            is_in_registers =
                Some(is_in_registers.map_or(fits, |all| self.ir.binary(BinOp::And, all, fits)));
            *next = self.ir.binary_imm(BinOp::Add, *next, register_step(piece));
        }
        let is_in_registers = is_in_registers.expect("there is a piece");
        for (field, old, next) in banks.into_iter().flatten() {
            let offset = self.ir.select(is_in_registers, next, old);
            self.ir.store(field, offset);
        }
        Saved { is_in_registers, addresses }
    }

    /// The offset counts up to zero, and stays there once an argument has not fitted.
    fn take_aarch64_registers(&mut self, list: Value, pieces: &[Piece], alignment: u32) -> Saved {
        let (is_float, step) = (pieces[0].ty.is_float(), register_step(pieces[0]));
        let (top, field) = match is_float {
            false => (aarch64::INTS_TOP, aarch64::INT_OFFSET),
            true => (aarch64::FLOATS_TOP, aarch64::FLOAT_OFFSET),
        };
        let (top, field) = (self.ir.offset(list, top), self.ir.offset(list, field));
        let (top, mut offset) = (self.ir.load(IrType::PTR, top), self.ir.load(IrType::I32, field));
        if alignment == 16 && !is_float && pieces.len() == 2 {
            offset = self.ir.binary_imm(BinOp::Add, offset, 15);
            offset = self.ir.binary_imm(BinOp::And, offset, -16);
        }
        let first = self.displace(top, offset);
        let addresses =
            (0..pieces.len() as i128).map(|index| self.step(first, index * step)).collect();
        let next = self.ir.binary_imm(BinOp::Add, offset, pieces.len() as i128 * step);
        let is_in_registers = self.ir.icmp_imm(IntPred::Sle, next, 0);
        let next = self.ir.binary_imm(BinOp::SMin, next, 0);
        self.ir.store(field, next);
        Saved { is_in_registers, addresses }
    }

    /// Where the argument is if it is on the stack. Moves the pointer in `field` past it if so.
    fn take_stack(
        &mut self,
        field: Value,
        size: u64,
        alignment: u32,
        is_in_registers: Value,
    ) -> Value {
        let old = self.ir.load(IrType::PTR, field);
        let mut address = old;
        if alignment > 8 {
            let (zero, bits) =
                (self.ir.int(IrType::I64, 0), self.ir.cast(CastOp::PtrToInt, old, IrType::I64));
            let padding = self.ir.binary(BinOp::Sub, zero, bits);
            let padding = self.ir.binary_imm(BinOp::And, padding, (alignment - 1).into());
            address = self.displace(old, padding);
        }
        let past = self.step(address, size.next_multiple_of(8).into());
        let next = self.ir.select(is_in_registers, old, past);
        self.ir.store(field, next);
        address
    }

    /// An address that may lie outside any object, since it is computed before it is chosen.
    fn displace(&mut self, base: Value, bytes: Value) -> Value {
        let bytes = self.ir.resize(bytes, IrType::I64, true);
        self.ir.ptr_add(base, bytes, 1, Flags::empty())
    }

    fn step(&mut self, base: Value, bytes: i128) -> Value {
        let bytes = self.ir.int(IrType::I64, bytes);
        self.displace(base, bytes)
    }
}
