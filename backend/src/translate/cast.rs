//! Conversions between scalars.

use std::cmp::Ordering;

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, types};
use jib_ir::{CastOp, Flags, Inst, Int, Scalar, Value};

use super::Translator;
use super::extension::is_lossless_truncation;
use super::values::register_type;

impl Translator<'_> {
    pub(super) fn cast_inst(&mut self, inst: Inst, op: CastOp, arg: Value) -> clif::Value {
        let (func, x) = (self.func, self.value(arg));
        // A number that is not negative can be extended either way.
        let is_sign_extended = op == CastOp::ZExt
            && func.flags(inst.value()).contains(Flags::NNEG)
            && self.extensions.contains_key(&(x, true));
        let op = if is_sign_extended { CastOp::SExt } else { op };
        let result = self.cast(op, func.ty(arg).lane(), func.ty(inst.value()).lane(), x);
        for signed in [false, true] {
            if op == CastOp::Trunc && is_lossless_truncation(func, inst, signed) {
                self.extensions.insert((result, signed), x);
            }
        }
        result
    }

    pub(super) fn cast(
        &mut self,
        op: CastOp,
        from: Scalar,
        to: Scalar,
        x: clif::Value,
    ) -> clif::Value {
        let ty = register_type(to);
        match op {
            CastOp::Trunc | CastOp::PtrToInt => {
                let resized = self.resize(x, ty, false);
                self.normalized(to, resized)
            }
            CastOp::ZExt | CastOp::IntToPtr => self.extend(from, x, ty, false),
            CastOp::SExt => self.extend(from, x, ty, true),
            CastOp::FpTrunc => self.ins().fdemote(ty, x),
            CastOp::FpExt => self.ins().fpromote(ty, x),
            CastOp::FpToSi => self.float_to_integer(from, to, x, true),
            CastOp::FpToUi => self.float_to_integer(from, to, x, false),
            CastOp::SiToFp => self.integer_to_float(from, to, x, true),
            CastOp::UiToFp => self.integer_to_float(from, to, x, false),
            CastOp::Bitcast => self.ins().bitcast(ty, MemFlagsData::new(), x),
        }
    }

    /// An integer in a register of another width, or of the same one.
    pub(super) fn resize(&mut self, x: clif::Value, ty: clif::Type, signed: bool) -> clif::Value {
        match self.type_of(x).bits().cmp(&ty.bits()) {
            Ordering::Equal => x,
            Ordering::Greater => self.ins().ireduce(ty, x),
            Ordering::Less if ty.bits() <= 64 => self.extended(x, ty, signed),
            Ordering::Less if signed => self.ins().sextend(ty, x),
            Ordering::Less => self.ins().uextend(ty, x),
        }
    }

    /// Like [`resize`](Self::resize), for any scalar, `i1` included.
    pub(super) fn extend(
        &mut self,
        from: Scalar,
        x: clif::Value,
        ty: clif::Type,
        signed: bool,
    ) -> clif::Value {
        let resized = self.resize(x, ty, signed && from != Scalar::I1);
        if signed && from == Scalar::I1 { self.ins().ineg(resized) } else { resized }
    }

    /// Clears the bits of a register that an `i1` does not use.
    pub(super) fn normalized(&mut self, scalar: Scalar, x: clif::Value) -> clif::Value {
        if scalar == Scalar::I1 { self.ins().band_imm_u(x, 1) } else { x }
    }

    fn integer_to_float(
        &mut self,
        from: Scalar,
        to: Scalar,
        x: clif::Value,
        signed: bool,
    ) -> clif::Value {
        let ty = register_type(to);
        match (from, signed) {
            (Scalar::I128, _) => {
                let name = match (to, signed) {
                    (Scalar::F32, true) => "__floattisf",
                    (Scalar::F32, false) => "__floatuntisf",
                    (_, true) => "__floattidf",
                    (_, false) => "__floatuntidf",
                };
                let (low, high) = self.ins().isplit(x);
                self.call_library(name, &[low, high], &[ty])[0]
            }
            (Scalar::I32 | Scalar::I64, false) => self.ins().fcvt_from_uint(ty, x),
            (Scalar::I32 | Scalar::I64, true) => self.ins().fcvt_from_sint(ty, x),
            _ => {
                let word = self.extend(from, x, types::I32, signed);
                self.ins().fcvt_from_sint(ty, word)
            }
        }
    }

    fn float_to_integer(
        &mut self,
        from: Scalar,
        to: Scalar,
        x: clif::Value,
        signed: bool,
    ) -> clif::Value {
        let ty = register_type(to);
        match (to, signed) {
            (Scalar::I128, _) => self.float_to_wide_integer(from, x, signed),
            (Scalar::I32 | Scalar::I64, true) => self.ins().fcvt_to_sint_sat(ty, x),
            (Scalar::I32 | Scalar::I64, false) => self.ins().fcvt_to_uint_sat(ty, x),
            _ => {
                let word = self.ins().fcvt_to_sint_sat(types::I32, x);
                let [min, max] = limits(to, signed).map(|limit| self.int(types::I32, limit));
                let word = self.ins().smax(word, min);
                let word = self.ins().smin(word, max);
                self.cast(CastOp::Trunc, Scalar::I32, to, word)
            }
        }
    }

    /// The support library's conversion, which does not saturate, with that added.
    fn float_to_wide_integer(&mut self, from: Scalar, x: clif::Value, signed: bool) -> clif::Value {
        let x = if from == Scalar::F32 { self.ins().fpromote(types::F64, x) } else { x };
        let name = if signed { "__fixdfti" } else { "__fixunsdfti" };
        let halves = self.call_library(name, &[x], &[types::I64; 2]);
        let mut result = self.ins().iconcat(halves[0], halves[1]);
        let [min, max] = limits(Scalar::I128, signed);
        let ceiling = 2f64.powi(if signed { 127 } else { 128 });
        for (code, bound, value) in [
            (FloatCC::LessThanOrEqual, min as f64, min),
            (FloatCC::GreaterThanOrEqual, ceiling, max),
            (FloatCC::Unordered, 0.0, 0),
        ] {
            let (bound, value) = (self.ins().f64const(bound), self.int(types::I128, value));
            let applies = self.ins().fcmp(code, x, bound);
            result = self.ins().select(applies, value, result);
        }
        result
    }
}

/// The bits of the least and the greatest value of an integer type.
pub(super) fn limits(scalar: Scalar, signed: bool) -> [i128; 2] {
    let width = scalar.bits();
    match signed {
        true => [Int::signed_min(width).signed(), Int::signed_max(width).signed()],
        false => [0, Int::all_ones(width).unsigned() as i128],
    }
}
