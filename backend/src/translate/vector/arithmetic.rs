//! Arithmetic on each lane, and across the lanes.

use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use jib_ir::{Arch, BinOp, CastOp, Const, Op, Scalar, UnOp, Value};

use super::{REGISTER_BYTES, Shape, Translator, Vector, integer, is_mask};

impl Translator<'_> {
    pub(super) fn vector_binary(&mut self, op: BinOp, args: [Value; 2]) -> Vector {
        use BinOp::*;
        let ty = self.func.ty(args[0]);
        if matches!(op, Shl | LShr | AShr | Rotl)
            && !is_mask(ty)
            && let Some(count) = self.uniform_count(args[1])
        {
            let x = self.vector(args[0]);
            return self.map(&x, |translator, x| translator.shift_lanes(op, x, count));
        }
        if op == Mul
            && let Some(product) = self.product_of_narrow(args)
        {
            return product;
        }
        let [x, y] = self.vector_pair(args);
        if is_mask(ty) {
            return self.zip(&x, &y, |translator, x, y| translator.binary_on_bits(op, x, y));
        }
        match op {
            SMulHigh | UMulHigh if x.shape.lane != Scalar::I64 => {
                let product = self.widening_product(&x, &y, op == SMulHigh);
                self.halves_of_lanes(&product, true)
            }
            SDiv | UDiv | SRem | URem | Shl | LShr | AShr | Rotl | SMulHigh | UMulHigh => {
                self.binary_by_lane(op, &x, &y)
            }
            _ => self.zip(&x, &y, |translator, a, b| translator.register_binary(op, x.shape, a, b)),
        }
    }

    fn binary_by_lane(&mut self, op: BinOp, x: &Vector, y: &Vector) -> Vector {
        let lane = x.shape.lane;
        self.build(x.shape, lane, |translator, index| {
            let (a, b) = (translator.lane(x, lane, index), translator.lane(y, lane, index));
            translator.binary(op, lane, a, b)
        })
    }

    fn register_binary(
        &mut self,
        op: BinOp,
        shape: Shape,
        x: clif::Value,
        y: clif::Value,
    ) -> clif::Value {
        match (op, shape.lane, self.arch) {
            (BinOp::Mul, Scalar::I8, Arch::X86_64) => self.multiply_bytes(x, y),
            (BinOp::UAddSat, Scalar::I32 | Scalar::I64, Arch::X86_64) => {
                let room = self.ins().bnot(x);
                let step = self.ins().umin(room, y);
                self.ins().iadd(x, step)
            }
            (BinOp::USubSat, Scalar::I32 | Scalar::I64, Arch::X86_64) => {
                let larger = self.ins().umax(x, y);
                self.ins().isub(larger, y)
            }
            (BinOp::CopySign, ..) => {
                let sign = self.repeated(shape, 1 << (shape.lane.bits() - 1));
                self.ins().bitselect(sign, y, x)
            }
            _ => self.native_binary(op, x, y),
        }
    }

    /// Multiplies the even and the odd bytes as halves of 16-bit lanes.
    fn multiply_bytes(&mut self, x: clif::Value, y: clif::Value) -> clif::Value {
        let [x, y] = [x, y].map(|register| self.reinterpret(register, types::I16X8));
        let low_bytes = self.repeated(Shape { lane: Scalar::I16, count: 8 }, 0xff);
        let eight = self.int(types::I32, 8);
        let (x_odd, y_odd) = (self.ins().ushr(x, eight), self.ins().band_not(y, low_bytes));
        let (even, odd) = (self.ins().imul(x, y), self.ins().imul(x_odd, y_odd));
        let even = self.ins().band(even, low_bytes);
        let both = self.ins().bor(even, odd);
        self.reinterpret(both, types::I8X16)
    }

    /// The count of a shift, if it is the same in every lane.
    fn uniform_count(&mut self, count: Value) -> Option<clif::Value> {
        if let Some(&Op::Splat(scalar)) = self.func.as_op(count) {
            return Some(self.value(scalar));
        }
        self.func.as_const(count).map(|_| self.int(types::I32, self.constant_bits(count)))
    }

    fn shift_lanes(&mut self, op: BinOp, x: clif::Value, count: clif::Value) -> clif::Value {
        if op != BinOp::Rotl {
            return self.native_binary(op, x, count);
        }
        // Cranelift takes a count modulo the width.
        let rest = match self.known_integer(count) {
            Some(known) => self.int_like(count, (-known).into()),
            None => self.ins().ineg(count),
        };
        let (left, right) = (self.ins().ishl(x, count), self.ins().ushr(x, rest));
        self.ins().bor(left, right)
    }

    fn known_integer(&self, register: clif::Value) -> Option<i64> {
        let graph = &self.builder.func.dfg;
        match graph.insts[graph.value_def(register).inst()?] {
            clif::InstructionData::UnaryImm { imm, .. } => Some(imm.bits()),
            _ => None,
        }
    }

    /// Neither target multiplies 64-bit lanes, but both give 64-bit products of 32-bit ones.
    fn product_of_narrow(&mut self, args: [Value; 2]) -> Option<Vector> {
        if self.func.ty(args[0]).lane() != Scalar::I64 {
            return None;
        }
        let fit = |signed: &bool| args.iter().all(|&arg| self.fits_32_bits(arg, *signed));
        let signed = [false, true].into_iter().find(fit)?;
        let [x, y] = args.map(|arg| match self.func.as_op(arg) {
            Some(&Op::Cast(op, source)) if !is_mask(self.func.ty(source)) => {
                let source = self.vector(source);
                self.extend_lanes(source, Scalar::I32, op == CastOp::SExt)
            }
            _ => {
                let wide = self.vector(arg);
                self.halves_of_lanes(&wide, false)
            }
        });
        Some(self.widening_product(&x, &y, signed))
    }

    fn fits_32_bits(&self, value: Value, signed: bool) -> bool {
        let func = self.func;
        match (func.as_op(value), func.as_const(value)) {
            (Some(&Op::Splat(scalar)), _) => self.fits_32_bits(scalar, signed),
            (Some(&Op::Cast(CastOp::SExt, source)), _) => signed && func.ty(source).bits() <= 32,
            (Some(&Op::Cast(CastOp::ZExt, source)), _) => {
                func.ty(source).bits() + u32::from(signed) <= 32
            }
            (_, Some(Const::Bits(bits))) if signed => i32::try_from(bits.signed()).is_ok(),
            (_, Some(Const::Bits(bits))) => u32::try_from(bits.unsigned()).is_ok(),
            _ => false,
        }
    }

    fn widening_product(&mut self, x: &Vector, y: &Vector, signed: bool) -> Vector {
        let wider = integer(2 * x.shape.lane.bits());
        let [x, y] = [x, y].map(|vector| self.extend_lanes(vector.clone(), wider, signed));
        self.zip(&x, &y, |translator, x, y| translator.ins().imul(x, y))
    }

    pub(super) fn vector_unary(&mut self, op: UnOp, arg: Value) -> Vector {
        let (x, lane) = (self.vector(arg), self.func.ty(arg).lane());
        match (op, lane) {
            (_, Scalar::I1) | (UnOp::Ctlz | UnOp::Cttz | UnOp::Bswap, _) => {
                self.unary_by_lane(op, lane, &x)
            }
            (UnOp::Ctpop, _) if lane != Scalar::I8 => self.unary_by_lane(op, lane, &x),
            _ => self.map(&x, |translator, x| translator.native_unary(op, x)),
        }
    }

    fn unary_by_lane(&mut self, op: UnOp, lane: Scalar, x: &Vector) -> Vector {
        self.build(x.shape, lane, |translator, index| {
            let value = translator.lane(x, lane, index);
            translator.unary(op, lane, value)
        })
    }

    /// Combines the registers, and then each register's halves until one lane is left.
    pub(super) fn reduce(&mut self, op: BinOp, arg: Value) -> clif::Value {
        let lane = self.func.ty(arg).lane();
        if (op, lane) == (BinOp::Or, Scalar::I1) {
            return self.any_lane(arg, false).value;
        }
        if let (BinOp::Add, Scalar::I8, Some(&Op::Cast(CastOp::ZExt, mask))) =
            (op, lane, self.func.as_op(arg))
        {
            return self.count_lanes(mask);
        }
        let Vector { shape, registers } = self.vector(arg);
        let operation = |translator: &mut Self, x, y| match lane {
            Scalar::I1 => translator.binary_on_bits(op, x, y),
            _ => translator.register_binary(op, shape, x, y),
        };
        let mut total = self.combine(registers, operation);
        let mut bytes = shape.bytes().min(REGISTER_BYTES);
        while bytes > shape.lane.bytes() as usize {
            bytes /= 2;
            let upper = self.shift_bytes_down(total, bytes);
            total = operation(self, total, upper);
        }
        self.lane(&Vector { shape, registers: [total].into() }, lane, 0)
    }
}
