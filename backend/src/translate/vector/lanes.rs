//! Moving lanes: into and out of scalars, and among registers.

use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use jib_ir::{Arch, CastOp, Scalar, Type, Value};

use super::{REGISTER_BYTES, Shape, Translator, Vector};
use crate::translate::values::{Parts, register_type};

/// For each byte of a result, which of the 32 bytes of two registers it is.
type ByteShuffle = [u8; REGISTER_BYTES];

impl Translator<'_> {
    /// One lane, as a scalar of the type that the IR gives it.
    pub(super) fn lane(&mut self, vector: &Vector, scalar: Scalar, index: usize) -> clif::Value {
        let per_register = vector.shape.lanes_per_register();
        let register = vector.registers[index / per_register];
        let lane = self.ins().extractlane(register, (index % per_register) as u8);
        match scalar {
            Scalar::I1 => self.cast(CastOp::Trunc, vector.shape.lane, scalar, lane),
            _ => lane,
        }
    }

    pub(super) fn set_lane(
        &mut self,
        vector: &mut Vector,
        scalar: Scalar,
        index: usize,
        lane: clif::Value,
    ) {
        let per_register = vector.shape.lanes_per_register();
        let lane = self.as_lane(vector.shape, scalar, lane);
        let register = &mut vector.registers[index / per_register];
        *register = self.ins().insertlane(*register, lane, (index % per_register) as u8);
    }

    fn as_lane(&mut self, shape: Shape, scalar: Scalar, value: clif::Value) -> clif::Value {
        match scalar {
            Scalar::I1 => self.extend(scalar, value, register_type(shape.lane), true),
            _ => value,
        }
    }

    /// A vector whose lanes are computed one by one.
    pub(super) fn build(
        &mut self,
        shape: Shape,
        scalar: Scalar,
        mut lane: impl FnMut(&mut Self, usize) -> clif::Value,
    ) -> Vector {
        let zero = self.repeated(shape, 0);
        let mut vector =
            Vector { shape, registers: std::iter::repeat_n(zero, shape.registers()).collect() };
        for index in 0..shape.count {
            let value = lane(self, index);
            self.set_lane(&mut vector, scalar, index, value);
        }
        vector
    }

    pub(super) fn splat(&mut self, arg: Value, ty: Type) -> Vector {
        let (shape, value) = (Shape::of(ty), self.value(arg));
        let lane = self.as_lane(shape, ty.lane(), value);
        let register = self.ins().splat(shape.register_type(), lane);
        Vector { shape, registers: std::iter::repeat_n(register, shape.registers()).collect() }
    }

    pub(super) fn shuffle(&mut self, args: [Value; 2], lanes: &[u8]) -> Vector {
        let [x, y] = self.vector_pair(args);
        let shape = Shape { count: lanes.len(), ..x.shape };
        let per_register = shape.lanes_per_register();
        let source = |&lane: &u8| {
            let (lane, count) = (usize::from(lane), x.shape.count);
            let (from, lane) = if lane < count { (&x, lane) } else { (&y, lane - count) };
            (from.registers[lane / per_register], lane % per_register)
        };
        let registers = lanes.chunks(per_register).map(|lanes| {
            let sources: Vec<_> = lanes.iter().map(source).collect();
            self.gather(shape, &sources)
        });
        Vector { registers: registers.collect(), shape }
    }

    /// One register from lanes of others, taking in one more of them with each shuffle.
    fn gather(&mut self, shape: Shape, sources: &[(clif::Value, usize)]) -> clif::Value {
        let size = shape.lane.bytes() as usize;
        let mut inputs = Parts::new();
        for &(register, _) in sources {
            if !inputs.contains(&register) {
                inputs.push(register);
            }
        }
        let mut result = inputs[0];
        let later = if inputs.len() > 1 { &inputs[1..] } else { &inputs[..] };
        for (step, &input) in later.iter().enumerate() {
            let bytes = std::array::from_fn(|at| match sources.get(at / size) {
                Some(&(from, lane)) if from == inputs[0] && step == 0 => lane * size + at % size,
                Some(&(from, lane)) if from == input => REGISTER_BYTES + lane * size + at % size,
                _ => at,
            } as u8);
            if !self.can_shuffle(&bytes) {
                let one_register = Shape { count: sources.len(), ..shape };
                let lane = |translator: &mut Self, index: usize| {
                    translator.ins().extractlane(sources[index].0, sources[index].1 as u8)
                };
                return self.build(one_register, shape.lane, lane).registers[0];
            }
            if bytes.iter().zip(0..).any(|(&byte, at)| byte != at) {
                result = self.shuffle_bytes(result, input, bytes);
            }
        }
        result
    }

    /// SSE2 moves 32-bit words only, and fills each half of the result from one register.
    fn can_shuffle(&self, bytes: &ByteShuffle) -> bool {
        let is_word = |word: &[u8]| (0..4).all(|at| word[usize::from(at)] == (word[0] & !3) + at);
        let has_one_source = |half: &[u8]| half[0] / 16 == half[4] / 16;
        self.arch == Arch::Aarch64
            || self.features.sse4
            || bytes.chunks(4).all(is_word) && bytes.chunks(8).all(has_one_source)
    }

    /// The result has the type of the first register.
    pub(super) fn shuffle_bytes(
        &mut self,
        x: clif::Value,
        y: clif::Value,
        bytes: ByteShuffle,
    ) -> clif::Value {
        let first = self.reinterpret(x, types::I8X16);
        let second = if y == x { first } else { self.reinterpret(y, types::I8X16) };
        let pattern = self.builder.func.dfg.immediates.push(bytes[..].into());
        let shuffled = self.ins().shuffle(first, second, pattern);
        self.reinterpret(shuffled, self.type_of(x))
    }

    /// A register whose first `count` bytes, at most eight, are those that follow them in `x`.
    pub(super) fn shift_bytes_down(&mut self, x: clif::Value, count: usize) -> clif::Value {
        if count == 8 {
            return self.shuffle_bytes(x, x, std::array::from_fn(|at| (at as u8 + 8) % 16));
        }
        let (halves, bits) =
            (self.reinterpret(x, types::I64X2), self.int(types::I32, 8 * count as i128));
        let shifted = self.ins().ushr(halves, bits);
        self.reinterpret(shifted, self.type_of(x))
    }
}
