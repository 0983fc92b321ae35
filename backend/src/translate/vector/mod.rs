//! Vectors of any power-of-two length, in 128-bit registers.
//!
//! A long vector takes several registers, and a short one the low lanes of one; the other lanes
//! then hold anything. A mask, `<n x i1>`, has lanes of all ones or all zeros, as wide as those of
//! the comparison that made it, and is resized only where it meets other lanes. Whatever Cranelift
//! lacks on a target is done lane by lane.

mod arithmetic;
mod convert;
mod lanes;
mod mask;
mod memory;

use cranelift_codegen::ir::{self as clif, Endianness, InstBuilder, MemFlagsData};
use jib_ir::{CastOp, Inst, Op, Scalar, Type, Value};

use super::Translator;
use super::values::{Lowered, Parts, register_type};

const REGISTER_BYTES: usize = 16;

/// How a vector lies in registers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape {
    /// Never `I1`.
    lane: Scalar,
    count: usize,
}

impl Shape {
    /// The shape of a type. For a mask this is the one that phis use: as few registers as can be.
    pub(super) fn of(ty: Type) -> Self {
        let count = ty.member_count();
        let lane = match ty.lane() {
            Scalar::I1 => integer((128 / count as u32).clamp(8, 64)),
            Scalar::Ptr => Scalar::I64,
            lane => lane,
        };
        Self { lane, count }
    }

    fn with_lane(self, lane: Scalar) -> Self {
        Self { lane, ..self }
    }

    /// The same with integer lanes.
    fn as_integers(self) -> Self {
        self.with_lane(integer(self.lane.bits()))
    }

    fn lanes_per_register(self) -> usize {
        REGISTER_BYTES / self.lane.bytes() as usize
    }

    fn bytes(self) -> usize {
        self.count * self.lane.bytes() as usize
    }

    pub(super) fn registers(self) -> usize {
        self.bytes().div_ceil(REGISTER_BYTES)
    }

    pub(super) fn register_type(self) -> clif::Type {
        register_type(self.lane).by(self.lanes_per_register() as u32).expect("128 bits")
    }
}

fn integer(bits: u32) -> Scalar {
    Scalar::int(bits).expect("lanes have 8 to 64 bits")
}

pub(super) fn is_mask(ty: Type) -> bool {
    matches!(ty, Type::Vector(Scalar::I1, _))
}

/// A vector in registers.
#[derive(Clone)]
struct Vector {
    shape: Shape,
    registers: Parts,
}

impl Translator<'_> {
    /// Translates an instruction if it needs the handling of vectors, and says whether it did.
    pub(super) fn vector_inst(&mut self, inst: Inst) -> bool {
        let (func, result) = (self.func, inst.value());
        let (ty, is_vector) = (func.ty(result), |value| func.ty(value).is_vector());
        let vector = match *func.op(inst) {
            Op::Store { args: [address, value], volatile } if is_vector(value) => {
                let to = self.memory_operand(address);
                self.store_vector(to, value, super::memory::access_flags(volatile));
                return true;
            }
            Op::Extract(vector, index) if is_vector(vector) => {
                let whole = self.vector(vector);
                let lane = self.lane(&whole, ty.lane(), index.into());
                self.define(result, lane);
                return true;
            }
            Op::Reduce(op, vector) => {
                let reduced = self.reduce(op, vector);
                self.define(result, reduced);
                return true;
            }
            Op::Cast(CastOp::Bitcast, arg) if is_vector(arg) != ty.is_vector() => {
                self.bitcast_through_memory(inst, arg);
                return true;
            }
            _ if !ty.is_vector() => return false,
            Op::Load { address, volatile } => {
                self.load_vector_inst(inst, address, volatile);
                return true;
            }
            Op::Binary(op, args) => self.vector_binary(op, args),
            Op::Unary(op, arg) => self.vector_unary(op, arg),
            Op::Cast(op, arg) => self.vector_cast(op, arg, ty),
            Op::Icmp(pred, args) => self.vector_icmp(pred, args),
            Op::Fcmp(pred, args) => self.vector_fcmp(pred, args),
            Op::Select(args) if is_vector(args[0]) => self.vector_select(args),
            Op::Freeze(arg) => self.vector(arg),
            Op::Splat(arg) => self.splat(arg, ty),
            Op::Insert([vector, lane], index) => {
                let (mut whole, lane) = (self.vector(vector), self.value(lane));
                self.set_lane(&mut whole, ty.lane(), index.into(), lane);
                whole
            }
            Op::Shuffle(args, ref lanes) => self.shuffle(args, lanes),
            _ => return false,
        };
        self.define_parts(result, &vector.registers);
        true
    }

    /// The registers of a vector, in the shape of its type.
    pub(super) fn vector_parts(&mut self, value: Value) -> Parts {
        self.vector_as(value, Shape::of(self.func.ty(value))).registers
    }

    /// A vector as it is.
    fn vector(&mut self, value: Value) -> Vector {
        let shape = Shape::of(self.func.ty(value));
        match self.stored_parts(value) {
            Some(registers) if is_mask(self.func.ty(value)) => {
                let lane = integer(self.type_of(registers[0]).lane_bits());
                Vector { shape: shape.with_lane(lane), registers }
            }
            Some(registers) => Vector { shape, registers },
            None => self.constant_vector(value, shape),
        }
    }

    /// A vector in a given shape; only a mask has more than one.
    fn vector_as(&mut self, value: Value, shape: Shape) -> Vector {
        if matches!(self.values[value], Lowered::Nothing) {
            return self.constant_vector(value, shape);
        }
        let vector = self.vector(value);
        if vector.shape == shape { vector } else { self.resize_mask(vector, shape.lane) }
    }

    /// Two vectors of one type in one shape. Of two masks, the one in fewer registers decides.
    fn vector_pair(&mut self, args: [Value; 2]) -> [Vector; 2] {
        let computed = args.into_iter().filter(|&arg| self.is_in_registers(arg));
        let computed: smallvec::SmallVec<Value, 2> = computed.collect();
        let shapes = computed.into_iter().map(|arg| self.vector(arg).shape);
        let shape = shapes.min_by_key(|shape| shape.registers());
        args.map(|arg| self.vector_as(arg, shape.unwrap_or(Shape::of(self.func.ty(arg)))))
    }

    fn constant_vector(&mut self, value: Value, shape: Shape) -> Vector {
        let register = match self.nearby_constants.get(&value) {
            Some(&register) => self.reinterpret(register, shape.register_type()),
            None => {
                let bits = self.constant_bits(value);
                let bits = if is_mask(self.func.ty(value)) { -bits } else { bits };
                let register = self.repeated(shape, bits);
                self.nearby_constants.insert(value, register);
                register
            }
        };
        Vector { shape, registers: std::iter::repeat_n(register, shape.registers()).collect() }
    }

    /// A register with the same bits in every lane.
    fn repeated(&mut self, shape: Shape, bits: i128) -> clif::Value {
        let (lane, size) = (bits.to_le_bytes(), shape.lane.bytes() as usize);
        self.vector_constant(shape.register_type(), std::array::from_fn(|at| lane[at % size]))
    }

    /// The same bits as lanes of another type.
    fn reinterpret(&mut self, register: clif::Value, ty: clif::Type) -> clif::Value {
        if self.type_of(register) == ty {
            return register;
        }
        self.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), register)
    }

    /// Applies an operation to each register. Equal registers, as in a splat, are done once.
    fn map(
        &mut self,
        vector: &Vector,
        mut operation: impl FnMut(&mut Self, clif::Value) -> clif::Value,
    ) -> Vector {
        self.zip(vector, vector, |translator, x, _| operation(translator, x))
    }

    /// Applies an operation to each pair of registers, which keeps the width of their lanes.
    fn zip(
        &mut self,
        first: &Vector,
        second: &Vector,
        mut operation: impl FnMut(&mut Self, clif::Value, clif::Value) -> clif::Value,
    ) -> Vector {
        let mut registers = Parts::new();
        for (index, (&x, &y)) in first.registers.iter().zip(&second.registers).enumerate() {
            let repeats = index > 0 && (x, y) == (first.registers[0], second.registers[0]);
            registers.push(if repeats { registers[0] } else { operation(self, x, y) });
        }
        Vector { shape: first.shape, registers }
    }
}
