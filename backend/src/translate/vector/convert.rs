//! Conversions between vectors, one doubling or halving of the lanes at a time.

use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use jib_ir::{Arch, BinOp, CastOp, Const, Op, Scalar, Type, Value};

use super::{Shape, Translator, Vector, integer, is_mask};
use crate::translate::cast::limits;

impl Translator<'_> {
    pub(super) fn vector_cast(&mut self, op: CastOp, arg: Value, ty: Type) -> Vector {
        let (from, to, shape) = (self.func.ty(arg).lane(), ty.lane(), Shape::of(ty));
        if is_mask(self.func.ty(arg)) && matches!(op, CastOp::SExt | CastOp::ZExt) {
            let mask = self.vector_as(arg, shape);
            return if op == CastOp::SExt { mask } else { self.mask_to_bits(&mask) };
        }
        if op == CastOp::Trunc
            && to == Scalar::I8
            && let Some(bytes) = self.clamped_bytes(arg)
        {
            return bytes;
        }
        let x = self.vector(arg);
        let signed = matches!(op, CastOp::SExt | CastOp::SiToFp | CastOp::FpToSi);
        let converted = match op {
            CastOp::Trunc if to == Scalar::I1 => Some(self.bits_to_mask(&x)),
            _ if from == Scalar::I1 || to == Scalar::I1 => None,
            CastOp::Trunc | CastOp::PtrToInt => Some(self.truncate_lanes(x.clone(), shape.lane)),
            CastOp::SExt | CastOp::ZExt | CastOp::IntToPtr => {
                Some(self.extend_lanes(x.clone(), shape.lane, signed))
            }
            CastOp::Bitcast => {
                let same =
                    self.map(&x, |translator, x| translator.reinterpret(x, shape.register_type()));
                Some(Vector { shape, ..same })
            }
            CastOp::FpExt => Some(
                self.widen_from_low(&x, to, |translator, low| translator.ins().fvpromote_low(low)),
            ),
            CastOp::FpTrunc => {
                Some(self.narrow_into_low(&x, to, |translator, x| translator.ins().fvdemote(x)))
            }
            CastOp::SiToFp | CastOp::UiToFp => self.lanes_to_floats(x.clone(), to, signed),
            CastOp::FpToSi | CastOp::FpToUi => self.lanes_to_integers(&x, to, signed),
        };
        converted.unwrap_or_else(|| {
            self.build(shape, to, |translator, index| {
                let lane = translator.lane(&x, from, index);
                translator.cast(op, from, to, lane)
            })
        })
    }

    /// A mask as lanes of 0 or 1.
    pub(super) fn mask_to_bits(&mut self, mask: &Vector) -> Vector {
        let one = self.repeated(mask.shape, 1);
        self.map(mask, |translator, x| translator.ins().band(x, one))
    }

    /// The lowest bit of each lane, as a mask.
    pub(super) fn bits_to_mask(&mut self, x: &Vector) -> Vector {
        let bits = self.mask_to_bits(x);
        self.map(&bits, |translator, x| translator.ins().ineg(x))
    }

    pub(super) fn extend_lanes(&mut self, mut x: Vector, lane: Scalar, signed: bool) -> Vector {
        while x.shape.lane != lane {
            x = self.widen(&x, integer(2 * x.shape.lane.bits()), |translator, x, is_high| {
                match (signed, is_high) {
                    (true, false) => translator.ins().swiden_low(x),
                    (true, true) => translator.ins().swiden_high(x),
                    (false, false) => translator.ins().uwiden_low(x),
                    (false, true) => translator.ins().uwiden_high(x),
                }
            });
        }
        x
    }

    fn truncate_lanes(&mut self, mut x: Vector, lane: Scalar) -> Vector {
        while x.shape.lane != lane {
            if self.arch == Arch::X86_64 && (x.shape.lane, lane) == (Scalar::I32, Scalar::I8) {
                // Once in range, the lanes pass both saturating steps unchanged.
                let low_byte = self.repeated(x.shape, 0xff);
                let in_range = self.map(&x, |translator, x| translator.ins().band(x, low_byte));
                return self.saturate_to_bytes(in_range);
            }
            x = self.halves_of_lanes(&x, false);
        }
        x
    }

    /// The bytes of `min(max(x, 0), 255)`, which the narrowing instructions give from `x` itself.
    fn clamped_bytes(&mut self, value: Value) -> Option<Vector> {
        let func = self.func;
        let operand = |value, wanted: BinOp, limit: i128| match *func.as_op(value)? {
            Op::Binary(op, [x, bound]) if op == wanted => {
                matches!(func.as_const(bound)?, Const::Bits(bits) if bits.signed() == limit)
                    .then_some(x)
            }
            _ => None,
        };
        let capped = operand(value, BinOp::SMin, 255).or_else(|| operand(value, BinOp::UMin, 255));
        let unclamped = capped
            .and_then(|inner| operand(inner, BinOp::SMax, 0))
            .or_else(|| operand(operand(value, BinOp::SMax, 0)?, BinOp::SMin, 255))
            .filter(|_| func.ty(value).bits() <= 32)?;
        let unclamped = self.vector(unclamped);
        Some(self.saturate_to_bytes(unclamped))
    }

    /// Signed lanes of 16 or 32 bits, each as the nearest unsigned byte.
    fn saturate_to_bytes(&mut self, mut x: Vector) -> Vector {
        if x.shape.lane == Scalar::I32 {
            x = self.narrow(&x, |translator, low, high| translator.ins().snarrow(low, high));
        }
        self.narrow(&x, |translator, low, high| translator.ins().unarrow(low, high))
    }

    /// The lower or the upper half of each integer lane.
    pub(super) fn halves_of_lanes(&mut self, x: &Vector, upper: bool) -> Vector {
        let size = x.shape.lane.bytes() as usize / 2;
        if self.arch == Arch::Aarch64 || size == 4 {
            let bytes = std::array::from_fn(|at| {
                ((at / size * 2 + usize::from(upper)) * size + at % size) as u8
            });
            return self
                .narrow(x, |translator, low, high| translator.shuffle_bytes(low, high, bytes));
        }
        // x86 narrows only with saturation, so the half is first extended to its lane.
        let is_unsigned = size == 1 || self.features.sse4;
        let half = self.int(types::I32, 8 * size as i128);
        let low_half = self.repeated(x.shape, (1 << (8 * size)) - 1);
        let extended = self.map(x, |translator, x| match (is_unsigned, upper) {
            (true, true) => translator.ins().ushr(x, half),
            (true, false) => translator.ins().band(x, low_half),
            (false, true) => translator.ins().sshr(x, half),
            (false, false) => {
                let raised = translator.ins().ishl(x, half);
                translator.ins().sshr(raised, half)
            }
        });
        self.narrow(&extended, |translator, low, high| match is_unsigned {
            true => translator.ins().unarrow(low, high),
            false => translator.ins().snarrow(low, high),
        })
    }

    fn lanes_to_floats(&mut self, mut x: Vector, to: Scalar, mut signed: bool) -> Option<Vector> {
        if x.shape.lane.bits() < 32 {
            (x, signed) = (self.extend_lanes(x, Scalar::I32, signed), true);
        }
        let shape = x.shape.with_lane(to);
        let convert = |translator: &mut Self, x| match signed {
            true => translator.ins().fcvt_from_sint(shape.register_type(), x),
            false => translator.ins().fcvt_from_uint(shape.register_type(), x),
        };
        match (x.shape.lane, to) {
            (Scalar::I64, Scalar::F32) => None,
            (Scalar::I32, Scalar::F64) => Some(self.widen_from_low(&x, to, |translator, low| {
                let wide = match signed {
                    true => translator.ins().swiden_low(low),
                    false => translator.ins().uwiden_low(low),
                };
                convert(translator, wide)
            })),
            _ => Some(Vector { shape, ..self.map(&x, convert) }),
        }
    }

    fn lanes_to_integers(&mut self, x: &Vector, to: Scalar, signed: bool) -> Option<Vector> {
        let words = match (x.shape.lane, to, signed) {
            (Scalar::F32, Scalar::I32, false) => {
                self.map(x, |translator, x| translator.ins().fcvt_to_uint_sat(types::I32X4, x))
            }
            (_, Scalar::I64, _) | (_, Scalar::I32, false) => return None,
            (Scalar::F32, ..) => {
                self.map(x, |translator, x| translator.ins().fcvt_to_sint_sat(types::I32X4, x))
            }
            // x86 has this conversion only in exactly this form.
            _ => self.narrow_into_low(x, Scalar::I32, |translator, x| {
                let wide = translator.ins().fcvt_to_sint_sat(types::I64X2, x);
                let zero = translator.vector_constant(types::I64X2, [0; 16]);
                translator.ins().snarrow(wide, zero)
            }),
        };
        let words = Vector { shape: x.shape.with_lane(Scalar::I32), ..words };
        if to == Scalar::I32 {
            return Some(words);
        }
        let [min, max] = limits(to, signed).map(|limit| self.repeated(words.shape, limit));
        let clamped = self.map(&words, |translator, x| {
            let raised = translator.ins().smax(x, min);
            translator.ins().smin(raised, max)
        });
        Some(self.truncate_lanes(clamped, to))
    }

    /// Doubles the lanes' width; `half` makes a register from the low or the high half of one.
    pub(super) fn widen(
        &mut self,
        x: &Vector,
        lane: Scalar,
        mut half: impl FnMut(&mut Self, clif::Value, bool) -> clif::Value,
    ) -> Vector {
        let shape = x.shape.with_lane(lane);
        let registers = (0..shape.registers()).map(|index| {
            let register = half(self, x.registers[index / 2], index % 2 == 1);
            self.reinterpret(register, shape.register_type())
        });
        Vector { registers: registers.collect(), shape }
    }

    /// Like [`widen`](Self::widen), with an instruction that reads low halves only.
    fn widen_from_low(
        &mut self,
        x: &Vector,
        lane: Scalar,
        mut convert: impl FnMut(&mut Self, clif::Value) -> clif::Value,
    ) -> Vector {
        self.widen(x, lane, |translator, register, is_high| {
            let low = if is_high { translator.shift_bytes_down(register, 8) } else { register };
            convert(translator, low)
        })
    }

    /// Halves the width of integer lanes; `pack` makes one register from two.
    pub(super) fn narrow(
        &mut self,
        x: &Vector,
        mut pack: impl FnMut(&mut Self, clif::Value, clif::Value) -> clif::Value,
    ) -> Vector {
        let shape = x.shape.with_lane(integer(x.shape.lane.bits() / 2));
        let registers = x.registers.chunks(2).map(|pair| {
            let register = pack(self, pair[0], pair[pair.len() - 1]);
            self.reinterpret(register, shape.register_type())
        });
        Vector { registers: registers.collect(), shape }
    }

    /// Halves the lanes' width, with an instruction that fills a low half only.
    fn narrow_into_low(
        &mut self,
        x: &Vector,
        lane: Scalar,
        convert: impl FnMut(&mut Self, clif::Value) -> clif::Value,
    ) -> Vector {
        let low_halves = std::array::from_fn(|at| (at + at / 8 * 8) as u8);
        let halves = self.map(x, convert).registers;
        let registers = halves.chunks(2).map(|pair| match *pair {
            [low, high] => self.shuffle_bytes(low, high, low_halves),
            _ => pair[0],
        });
        Vector { registers: registers.collect(), shape: x.shape.with_lane(lane) }
    }
}
