//! Arrays on the stack and in globals, and a pointer that may alias them.

use std::num::NonZeroU32;

use jib_ir::{BinOp, Builder, CheckKind, Flags, IntPred, Intrinsic, Op, Type, Value};

use super::loops::Counter;
use super::writer::{POINTER, Writer};

/// An array whose address is available everywhere in the function.
#[derive(Clone, Copy)]
pub struct Array {
    pub base: Value,
    pub element: Type,
    pub length: u64,
    is_constant: bool,
}

impl Writer<'_> {
    /// The globals, then one or two arrays on the stack.
    pub fn declare_arrays(&mut self) {
        for global in &self.world.globals {
            let base = self.build.func.address_of(global.symbol);
            self.arrays.push(Array {
                base,
                element: global.element,
                length: global.length,
                is_constant: global.is_constant,
            });
        }
        for _ in 0..self.rng.u32(1..3) {
            let (element, length) = (self.integer_type(), self.pick(&[4, 4, 12]));
            let base = self.build.func.add_alloca(length * element.bytes(), 16);
            self.arrays.push(Array { base, element, length, is_constant: false });
            self.fill(base, length * element.bytes());
        }
    }

    /// The slot of an `i32` variable.
    fn cell(&mut self) -> Value {
        let reuses = !self.cells.is_empty() && self.chance(80);
        if !reuses {
            let (slot, entry) = (self.build.func.add_alloca(4, 4), self.build.func.entry());
            let start = self.constant(Type::I32);
            Builder::at_end(self.build.func, entry).store(slot, start);
            self.cells.push(slot);
        }
        self.cells[self.rng.usize(..self.cells.len())]
    }

    fn fill(&mut self, address: Value, bytes: u64) {
        let byte = self.build.func.int(Type::I8, self.rng.i128(0..2));
        let size = self.build.int(Type::I64, bytes.into());
        self.build.intrinsic(Intrinsic::Memset, &[address, byte, size], Type::Void);
    }

    pub fn any_array(&mut self) -> Array {
        self.arrays[self.rng.usize(..self.arrays.len())]
    }

    pub fn writable_array(&mut self) -> Array {
        let array = self.any_array();
        if array.is_constant { self.arrays[0] } else { array }
    }

    /// Checks an index, and gives its element's address.
    pub fn element_address(&mut self, array: Array, index: Value) -> Value {
        let length = self.build.int(self.ty(index), array.length.into());
        self.check(CheckKind::Index { signed: true }, index, length);
        let args = [array.base, self.build.resize(index, Type::I64, true)];
        let limit = NonZeroU32::new(array.length as u32).filter(|_| self.rng.bool());
        self.build.compute(
            Op::PtrAdd { args, scale: array.element.bytes(), limit },
            Flags::INBOUNDS,
            Type::PTR,
        )
    }

    fn index_into(&mut self, array: Array) -> Value {
        let index = self.variable(Type::I32);
        match self.rng.u32(..10) {
            _ if self.dares() => index,
            0..=5 => self.build.func.int(Type::I32, self.rng.i128(0..2)),
            6 | 7 => self.build.binary_imm(BinOp::And, index, 3),
            _ => self.build.binary_imm(BinOp::URem, index, array.length.into()),
        }
    }

    /// An element's address with a type to access it as: mostly its own, or else a narrower one.
    fn place_in(&mut self, array: Array) -> (Value, Type) {
        if self.chance(20) {
            return (self.cell(), Type::I32);
        }
        if self.chance(20) {
            let is_null = self.build.icmp_imm(IntPred::Eq, self.variables[POINTER], 0);
            let pointer = self.build.select(is_null, self.arrays[0].base, self.variables[POINTER]);
            return (self.build.offset(pointer, 4 * self.rng.i64(0..4)), Type::I32);
        }
        let index = self.index_into(array);
        let address = self.element_address(array, index);
        if self.chance(85) {
            return (address, array.element);
        }
        (self.build.offset(address, self.rng.u64(..array.element.bytes()) as i64), Type::I8)
    }

    pub fn load(&mut self, ty: Type) -> Value {
        let array = if self.rng.bool() { self.arrays[0] } else { self.any_array() };
        let (address, stored) = self.place_in(array);
        let loaded = self.build.load(stored, address);
        self.convert(loaded, ty)
    }

    pub fn load_from_table(&mut self) -> Value {
        let table = self.arrays[self.world.globals.len() - 1];
        let index = self.variable(Type::I32);
        let index = self.build.binary_imm(BinOp::And, index, 7);
        let address = self.element_address(table, index);
        self.build.load(table.element, address)
    }

    pub fn store(&mut self) {
        let array = if self.rng.bool() { self.arrays[0] } else { self.writable_array() };
        let (address, ty) = self.place_in(array);
        let depth = self.rng.u32(..3);
        let value = self.expression(ty, depth);
        self.build.store(address, value);
        if self.chance(15) {
            let (condition, join) = (self.condition(0), self.new_label());
            self.jump_if(condition, join);
            let value = self.expression(ty, 0);
            self.build.store(address, value);
            self.fall_into(join);
        }
    }

    /// Fills or copies part of an array, or aims the pointer somewhere else.
    pub fn change_memory_or_pointer(&mut self) {
        let (to, from) = (self.writable_array(), self.any_array());
        let size_of = |array: Array| array.length * array.element.bytes();
        match self.rng.u32(..5) {
            0 => {
                let bytes = self.rng.u64(1..=size_of(to));
                self.fill(to.base, bytes);
            }
            1 => {
                let bytes = self.rng.u64(1..size_of(to).min(size_of(from)));
                let (size, source) = (
                    self.build.int(Type::I64, bytes.into()),
                    self.build.offset(from.base, self.rng.i64(0..2)),
                );
                let which =
                    if to.base == from.base { Intrinsic::Memmove } else { Intrinsic::Memcpy };
                self.build.intrinsic(which, &[to.base, source, size], Type::Void);
            }
            2 => self.variables[POINTER] = self.build.int(Type::PTR, 0),
            _ if size_of(to) >= 16 => {
                let offset = 4 * self.rng.u64(..=(size_of(to) - 16) / 4);
                self.variables[POINTER] = self.build.offset(to.base, offset as i64);
            }
            _ => {}
        }
    }

    /// Shows a checksum of most of the arrays that may have changed.
    pub fn note_arrays(&mut self) {
        for array in self.arrays.clone() {
            if array.is_constant || self.chance(25) {
                continue;
            }
            self.variables[1] = self.build.int(self.ty(self.variables[1]), 0);
            let [start, limit] =
                [0, array.length].map(|bound| self.build.int(Type::I64, bound.into()));
            self.write_loop(Counter { start, pred: IntPred::Slt, limit, step: 1 }, |writer, _| {
                let (sum, index) =
                    (writer.variables[1], writer.variables[writer.variables.len() - 1]);
                let address =
                    writer.build.ptr_add(array.base, index, array.element.bytes(), Flags::INBOUNDS);
                let element = writer.build.load(array.element, address);
                let element = writer.build.resize(element, writer.ty(sum), true);
                let scaled = writer.build.binary_imm(BinOp::Mul, sum, 31);
                writer.variables[1] = writer.build.binary(BinOp::Add, scaled, element);
            });
            self.note(self.variables[1]);
        }
    }
}
