//! Loads and stores of vectors, which touch exactly the vector's bytes. In memory a mask is a byte
//! of 0 or 1 for each lane.

use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, types};
use jib_ir::{Arch, CastOp, Inst, Op, Scalar, Type, Value};
use smallvec::SmallVec;

use super::{REGISTER_BYTES, Shape, Translator, Vector, integer, is_mask};
use crate::translate::memory::{Operand, PLAIN, access_flags};
use crate::translate::values::register_type;

impl Translator<'_> {
    pub(super) fn load_vector_inst(&mut self, inst: Inst, address: Value, volatile: bool) {
        let (func, loaded, flags) = (self.func, inst.value(), access_flags(volatile));
        let (from, shape) = (self.memory_operand(address), Shape::of(func.ty(loaded)));
        // Products of extended 32-bit lanes are recognised only if those come from registers.
        let can_extend = matches!(func.ty(loaded).lane(), Scalar::I8 | Scalar::I16)
            && shape.bytes() >= REGISTER_BYTES / 2
            && func.use_count(loaded) == 1;
        if can_extend && let Some((extension, signed)) = self.extension_of(loaded) {
            let doubled = self.load_extending(from, shape, signed, flags);
            let vector = self.extend_lanes(doubled, func.ty(extension).lane(), signed);
            return self.define_parts(extension, &vector.registers);
        }
        let vector = self.load_vector(from, func.ty(loaded), flags);
        self.define_parts(loaded, &vector.registers);
    }

    /// Only an extension to at most 32 bits is taken over by the load.
    fn extension_of(&self, loaded: Value) -> Option<(Value, bool)> {
        let user = self.func.users(loaded).next()?;
        match *self.func.op(user) {
            Op::Cast(op @ (CastOp::ZExt | CastOp::SExt), _)
                if self.func.ty(user.value()).bits() <= 32 =>
            {
                Some((user.value(), op == CastOp::SExt))
            }
            _ => None,
        }
    }

    fn load_extending(
        &mut self,
        from: Operand,
        narrow: Shape,
        signed: bool,
        flags: MemFlagsData,
    ) -> Vector {
        let shape = narrow.with_lane(integer(2 * narrow.lane.bits()));
        let registers = (0..shape.registers() as i32).map(|index| {
            let (ins, base, offset) = (self.ins(), from.0, from.1 + 8 * index);
            match (narrow.lane, signed) {
                (Scalar::I8, false) => ins.uload8x8(flags, base, offset),
                (Scalar::I8, true) => ins.sload8x8(flags, base, offset),
                (_, false) => ins.uload16x4(flags, base, offset),
                (_, true) => ins.sload16x4(flags, base, offset),
            }
        });
        Vector { registers: registers.collect(), shape }
    }

    fn load_vector(&mut self, (base, offset): Operand, ty: Type, flags: MemFlagsData) -> Vector {
        if is_mask(ty) {
            let bytes = self.load_vector((base, offset), ty.with_lane(Scalar::I8), flags);
            return self.bits_to_mask(&bytes);
        }
        let shape = Shape::of(ty);
        if shape.bytes() < REGISTER_BYTES {
            let whole = as_one_lane(shape);
            let bits = self.ins().load(register_type(whole.lane), flags, base, offset);
            let register = self.ins().scalar_to_vector(whole.register_type(), bits);
            let register = self.reinterpret(register, shape.register_type());
            return Vector { shape, registers: SmallVec::from([register]) };
        }
        let offsets = (offset..).step_by(REGISTER_BYTES).take(shape.registers());
        // Cranelift would fold the load into `cmpps`, which faults on an unaligned address.
        let stays_apart = shape.lane.is_float() && self.arch == Arch::X86_64 && !self.features.avx;
        let registers = offsets.map(|at| {
            let register = self.ins().load(shape.register_type(), flags, base, at);
            if stays_apart { self.opaque(register) } else { register }
        });
        Vector { registers: registers.collect(), shape }
    }

    pub(super) fn store_vector(
        &mut self,
        (base, offset): Operand,
        value: Value,
        flags: MemFlagsData,
    ) {
        let ty = self.func.ty(value);
        let Vector { shape, mut registers } = match is_mask(ty) {
            true => {
                let mask = self.vector_as(value, Shape::of(ty.with_lane(Scalar::I8)));
                self.mask_to_bits(&mask)
            }
            false => self.vector(value),
        };
        if shape.bytes() < REGISTER_BYTES {
            // As a float, the first lane is stored without leaving its register.
            let lanes: clif::Type = match shape.bytes() {
                8 => types::F64X2,
                4 => types::F32X4,
                _ => as_one_lane(shape).register_type(),
            };
            let whole = self.reinterpret(registers[0], lanes);
            registers[0] = self.ins().extractlane(whole, 0);
        }
        for (register, at) in registers.into_iter().zip((offset..).step_by(REGISTER_BYTES)) {
            self.ins().store(flags, register, base, at);
        }
    }

    /// A bit cast between a vector and a scalar.
    pub(super) fn bitcast_through_memory(&mut self, inst: Inst, arg: Value) {
        let ty = self.func.ty(inst.value());
        let slot = self.new_slot(REGISTER_BYTES as u32, 16);
        let slot = self.address_value(slot);
        let registers = if ty.is_vector() {
            let scalar = self.value(arg);
            self.ins().store(PLAIN, scalar, slot, 0);
            self.load_vector((slot, 0), ty, PLAIN).registers
        } else {
            self.store_vector((slot, 0), arg, PLAIN);
            SmallVec::from([self.ins().load(register_type(ty.lane()), PLAIN, slot, 0)])
        };
        self.define_parts(inst.value(), &registers);
    }
}

/// A short vector's bytes as a single integer lane.
fn as_one_lane(shape: Shape) -> Shape {
    Shape { lane: integer(8 * shape.bytes() as u32), count: 1 }
}
