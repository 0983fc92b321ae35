//! Making masks, and choosing by them.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use jib_ir::{Arch, Const, FloatPred, IntPred, Op, Scalar, Value};

use super::{REGISTER_BYTES, Translator, Vector, integer};
use crate::translate::compare::{Test, integer_condition};
use crate::translate::values::Parts;

impl Translator<'_> {
    pub(super) fn vector_icmp(&mut self, pred: IntPred, args: [Value; 2]) -> Vector {
        let [x, y] = self.vector_pair(args);
        self.zip(&x, &y, |translator, x, y| translator.ins().icmp(integer_condition(pred), x, y))
    }

    pub(super) fn vector_fcmp(&mut self, pred: FloatPred, args: [Value; 2]) -> Vector {
        let [x, y] = self.vector_pair(args);
        let mask = self.zip(&x, &y, |translator, x, y| {
            let (mask, is_opposite) = translator.portable_fcmp(pred, x, y);
            if is_opposite { translator.ins().bnot(mask) } else { mask }
        });
        Vector { shape: mask.shape.as_integers(), ..mask }
    }

    pub(super) fn vector_select(&mut self, [mask, if_true, if_false]: [Value; 3]) -> Vector {
        let is_zero =
            |value| matches!(self.func.as_const(value), Some(Const::Bits(it)) if it.is_zero());
        let zeros = (is_zero(if_true), is_zero(if_false));
        let [x, y] = self.vector_pair([if_true, if_false]);
        let mask = self.vector_as(mask, x.shape.as_integers());
        let arms = x.registers.iter().zip(&y.registers);
        let registers = arms.zip(mask.registers).map(|((&x, &y), mask)| {
            let mask = self.reinterpret(mask, self.type_of(x));
            match zeros {
                (true, _) => self.ins().band_not(y, mask),
                (_, true) => self.ins().band(x, mask),
                _ => self.ins().bitselect(mask, x, y),
            }
        });
        Vector { registers: registers.collect(), shape: x.shape }
    }

    /// The same mask with wider or narrower lanes.
    pub(super) fn resize_mask(&mut self, mut mask: Vector, lane: Scalar) -> Vector {
        while mask.shape.lane.bits() > lane.bits() {
            mask = match mask.shape.lane {
                Scalar::I64 => self.halves_of_lanes(&mask, false),
                _ => {
                    self.narrow(&mask, |translator, low, high| translator.ins().snarrow(low, high))
                }
            };
        }
        while mask.shape.lane.bits() < lane.bits() {
            let (size, wider) =
                (mask.shape.lane.bytes() as usize, integer(2 * mask.shape.lane.bits()));
            mask = self.widen(&mask, wider, |translator, register, is_high| {
                // Each lane twice, in the form of the processors' interleaving instructions.
                let bytes = std::array::from_fn(|at| {
                    let lane = usize::from(is_high) * 8 + at / (2 * size) * size;
                    (lane + at % size + at / size % 2 * REGISTER_BYTES) as u8
                });
                translator.shuffle_bytes(register, register, bytes)
            });
        }
        mask
    }

    /// Tests whether any lane of a mask is set.
    pub(in crate::translate) fn any_lane(&mut self, mask: Value, negated: bool) -> Test {
        let signs = self.tested_for_sign(mask);
        let Vector { shape, registers } = self.vector(signs.unwrap_or(mask));
        let mut any = self.combine(registers, |translator, x, y| translator.ins().bor(x, y));
        if signs.is_none() {
            any = self.reinterpret(any, types::I8X16);
        }
        if shape.bytes() < REGISTER_BYTES {
            let used = std::array::from_fn(|at| if at < shape.bytes() { 0xff } else { 0 });
            let used = self.vector_constant(types::I8X16, used);
            any = self.ins().band(any, used);
        }
        if self.arch == Arch::Aarch64 {
            return Test { value: self.ins().vany_true(any), is_negated: false };
        }
        let bits = self.ins().vhigh_bits(types::I32, any);
        let code = if negated { IntCC::Equal } else { IntCC::NotEqual };
        Test { value: self.compare_with(code, bits, 0), is_negated: negated }
    }

    /// How many lanes of a mask are set, as a byte.
    pub(super) fn count_lanes(&mut self, mask: Value) -> clif::Value {
        let mut mask = self.vector(mask);
        // x86-64 gathers the sign bits of all lanes but 16-bit ones.
        if mask.registers.len() > 1 || mask.shape.lane == Scalar::I16 {
            mask = self.resize_mask(mask, Scalar::I8);
        }
        let mut counts = Parts::new();
        for register in mask.registers {
            let mut bits = self.ins().vhigh_bits(types::I32, register);
            if mask.shape.bytes() < REGISTER_BYTES {
                let used = self.int(types::I32, (1 << mask.shape.count) - 1);
                bits = self.ins().band(bits, used);
            }
            counts.push(self.ins().popcnt(bits));
        }
        let total = self.combine(counts, |translator, x, y| translator.ins().iadd(x, y));
        self.ins().ireduce(types::I8, total)
    }

    /// The `x` of a mask `x < 0`, if the processor can gather its sign bits directly.
    fn tested_for_sign(&self, mask: Value) -> Option<Value> {
        let &Op::Icmp(IntPred::Slt, [tested, zero]) = self.func.as_op(mask)? else { return None };
        let ty = self.func.ty(tested);
        let is_zero = matches!(self.func.as_const(zero), Some(Const::Bits(it)) if it.is_zero());
        (is_zero
            && self.arch == Arch::X86_64
            && ty.bits() >= 32
            && ty.bytes() as usize >= REGISTER_BYTES)
            .then_some(tested)
    }

    /// Folds registers into one, as a balanced tree.
    pub(super) fn combine(
        &mut self,
        mut registers: Parts,
        mut operation: impl FnMut(&mut Self, clif::Value, clif::Value) -> clif::Value,
    ) -> clif::Value {
        while registers.len() > 1 {
            registers = registers.chunks(2).map(|pair| operation(self, pair[0], pair[1])).collect();
        }
        registers[0]
    }
}
