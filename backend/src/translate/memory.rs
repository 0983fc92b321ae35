//! Loads and stores, and the copies and fills that are short enough to become them.

use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, types};
use jib_ir::{Inst, Op, Scalar, Value};
use smallvec::SmallVec;

use super::Translator;
use super::extension::wanted_extension;
use super::values::register_type;

/// For an access that Cranelift may drop if its result is unused.
pub(super) const PLAIN: MemFlagsData = MemFlagsData::new().with_notrap();

/// A register and a displacement.
pub(super) type Operand = (clif::Value, i32);

pub(super) fn access_flags(volatile: bool) -> MemFlagsData {
    if volatile { MemFlagsData::new() } else { PLAIN }
}

impl Translator<'_> {
    pub(super) fn load_inst(&mut self, inst: Inst, address: Value, volatile: bool) {
        let (func, result) = (self.func, inst.value());
        let (scalar, flags) = (func.ty(result).lane(), access_flags(volatile));
        let (base, offset) = self.memory_operand(address);
        if let Some(signed) = self.widened[result].or_else(|| wanted_extension(func, result)) {
            let ins = self.ins();
            let wide = match (scalar, signed) {
                (Scalar::I8, false) => ins.uload8(types::I64, flags, base, offset),
                (Scalar::I8, true) => ins.sload8(types::I64, flags, base, offset),
                (Scalar::I16, false) => ins.uload16(types::I64, flags, base, offset),
                (Scalar::I16, true) => ins.sload16(types::I64, flags, base, offset),
                (_, false) => ins.uload32(flags, base, offset),
                (_, true) => ins.sload32(flags, base, offset),
            };
            let narrow = self.low_part(wide, register_type(scalar), signed);
            return self.define(result, narrow);
        }
        let value = self.ins().load(register_type(scalar), flags, base, offset);
        // Folded into its user, a load from a slot would first put the address into a register.
        let is_reload = matches!(func.as_op(address), Some(Op::Alloca { .. }))
            && matches!(scalar, Scalar::I32 | Scalar::I64 | Scalar::Ptr);
        let value = if is_reload { self.opaque(value) } else { self.normalized(scalar, value) };
        self.define(result, value);
    }

    pub(super) fn store_inst(&mut self, address: Value, value: Value, volatile: bool) {
        let value = match self.func.ty(value).lane() {
            // The bits of a constant need not pass through a vector register.
            lane if lane.is_float() && self.func.as_const(value).is_some() => {
                self.int(register_type(lane).as_int(), self.constant_bits(value))
            }
            _ => self.value(value),
        };
        let (base, offset) = self.memory_operand(address);
        self.ins().store(access_flags(volatile), value, base, offset);
    }

    /// Copies a few bytes between ranges that may overlap.
    pub(super) fn copy_inline(&mut self, to: Operand, from: Operand, size: u32) {
        let loaded: SmallVec<(clif::Value, i32), 8> = chunks(size)
            .map(|(ty, offset)| (self.ins().load(ty, PLAIN, from.0, from.1 + offset), offset))
            .collect();
        for (value, offset) in loaded {
            self.ins().store(PLAIN, value, to.0, to.1 + offset);
        }
    }

    /// Fills a few bytes with a constant.
    pub(super) fn fill_inline(&mut self, to: Operand, byte: u8, size: u32) {
        let mut vector = None;
        for (ty, offset) in chunks(size) {
            let value = match ty.is_vector() {
                true => *vector.get_or_insert_with(|| self.vector_constant(ty, [byte; 16])),
                false => self.int(ty, i128::from_le_bytes([byte; 16])),
            };
            self.ins().store(PLAIN, value, to.0, to.1 + offset);
        }
    }

    pub(super) fn vector_constant(&mut self, ty: clif::Type, bytes: [u8; 16]) -> clif::Value {
        let constant = self.builder.func.dfg.constants.insert(bytes[..].into());
        self.ins().vconst(ty, constant)
    }
}

/// The fewest accesses that cover `size` bytes. The last may overlap the one before it.
fn chunks(size: u32) -> impl Iterator<Item = (clif::Type, i32)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let left = Some(size - done).filter(|&left| left > 0)?;
        let widest = 1 << size.min(16).ilog2();
        let bytes = left.next_power_of_two().min(widest);
        let offset = done.min(size - bytes);
        done = offset + bytes;
        let ty = match bytes {
            16 => types::I8X16,
            _ => clif::Type::int_with_byte_size(bytes as u16).expect("a power of two below 16"),
        };
        Some((ty, offset as i32))
    })
}
