//! What each value has become. Constants and the addresses of slots become nothing until they are
//! used: computing them again is cheaper than keeping them in registers.

use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use jib_ir::{CastOp, Const, Int, Op, Scalar, Symbol, Type, Value};
use smallvec::SmallVec;

use super::Translator;
use super::address::Address;
use super::vector::Shape;
use crate::link::Target;

/// The registers that hold a value.
pub(super) type Parts = SmallVec<clif::Value, 4>;

/// The translation of a value.
#[derive(Clone, Copy, Default)]
pub(super) enum Lowered {
    /// A constant, a comparison that is left to its users, or a value that is yet to come.
    #[default]
    Nothing,
    /// A scalar.
    Register(clif::Value),
    /// A range of [`Translator::parts`].
    Parts { start: u32, count: u32 },
    /// A pointer that is put together where it is used.
    Address(Address),
}

/// The type of the register for a scalar. An `i1` is a byte that holds 0 or 1.
pub(super) fn register_type(scalar: Scalar) -> clif::Type {
    match scalar {
        Scalar::I1 | Scalar::I8 => types::I8,
        Scalar::I16 => types::I16,
        Scalar::I32 => types::I32,
        Scalar::I64 | Scalar::Ptr => types::I64,
        Scalar::I128 => types::I128,
        Scalar::F32 => types::F32,
        Scalar::F64 => types::F64,
    }
}

/// The types of the registers for a value.
pub(super) fn register_types(ty: Type) -> SmallVec<clif::Type, 4> {
    match ty {
        Type::Vector(..) => {
            std::iter::repeat_n(Shape::of(ty).register_type(), Shape::of(ty).registers()).collect()
        }
        _ => ty.members().map(register_type).collect(),
    }
}

/// Whether an instruction's result is its operand, in the same register.
pub(super) fn shares_register(op: &Op) -> bool {
    use CastOp::{IntToPtr, PtrToInt, Trunc};
    matches!(op, Op::Phi(_) | Op::Freeze(_) | Op::Cast(Trunc | PtrToInt | IntToPtr, _))
}

impl Translator<'_> {
    /// The register of a scalar.
    pub(super) fn value(&mut self, value: Value) -> clif::Value {
        match self.values[value] {
            Lowered::Register(register) => register,
            Lowered::Address(address) => self.address_value(address),
            Lowered::Parts { .. } => unreachable!("{value} is no scalar"),
            Lowered::Nothing => self.constant(value),
        }
    }

    /// The registers of any value.
    pub(super) fn parts(&mut self, value: Value) -> Parts {
        match self.func.ty(value) {
            Type::Vector(..) => self.vector_parts(value),
            ty @ (Type::Pair(..) | Type::Array(..)) => {
                self.stored_parts(value).unwrap_or_else(|| {
                    let bits = self.constant_bits(value);
                    ty.members().map(|member| self.scalar_constant(member, bits)).collect()
                })
            }
            Type::Void | Type::Scalar(_) => SmallVec::from([self.value(value)]),
        }
    }

    /// The registers that a value was computed into.
    pub(super) fn stored_parts(&self, value: Value) -> Option<Parts> {
        match self.values[value] {
            Lowered::Register(register) => Some(SmallVec::from([register])),
            Lowered::Parts { start, count } => {
                Some(self.parts[start as usize..][..count as usize].into())
            }
            Lowered::Nothing | Lowered::Address(_) => None,
        }
    }

    pub(super) fn define(&mut self, value: Value, register: clif::Value) {
        self.values[value] = Lowered::Register(register);
    }

    pub(super) fn define_parts(&mut self, value: Value, parts: &[clif::Value]) {
        self.values[value] = match *parts {
            [] => return,
            [only] => Lowered::Register(only),
            _ => Lowered::Parts { start: self.parts.len() as u32, count: parts.len() as u32 },
        };
        if parts.len() > 1 {
            self.parts.extend(parts);
        }
    }

    /// Whether reading a value takes no instruction.
    pub(super) fn is_in_registers(&self, value: Value) -> bool {
        matches!(self.values[value], Lowered::Register(_) | Lowered::Parts { .. })
    }

    /// The bits of a constant that is no address; poison may be any.
    pub(super) fn constant_bits(&self, value: Value) -> i128 {
        match self.func.as_const(value) {
            Some(Const::Bits(bits)) if bits.width() == 1 => bits.unsigned() as i128,
            Some(Const::Bits(bits)) => bits.signed(),
            Some(Const::Poison) => 0,
            Some(Const::Symbol(_)) | None => unreachable!("{value} is used before it is defined"),
        }
    }

    fn constant(&mut self, value: Value) -> clif::Value {
        let scalar = self.func.ty(value).lane();
        let symbol = self.func.as_symbol(value);
        let bits = if symbol.is_some() { 0 } else { self.constant_bits(value) };
        if symbol.is_none() && !scalar.is_float() && i32::try_from(bits).is_ok() {
            return self.int(register_type(scalar), bits);
        }
        if let Some(&register) = self.nearby_constants.get(&value) {
            return register;
        }
        let register = match symbol {
            Some(symbol) => self.symbol_address(symbol),
            None => self.scalar_constant(scalar, bits),
        };
        self.nearby_constants.insert(value, register);
        register
    }

    pub(super) fn scalar_constant(&mut self, scalar: Scalar, bits: i128) -> clif::Value {
        match scalar {
            Scalar::F32 => self.ins().f32const(Ieee32::with_bits(bits as u32)),
            Scalar::F64 => self.ins().f64const(Ieee64::with_bits(bits as u64)),
            _ => self.int(register_type(scalar), bits),
        }
    }

    /// The low bits of `value`, as an integer of any width.
    pub(super) fn int(&mut self, ty: clif::Type, value: i128) -> clif::Value {
        if ty == types::I128 {
            let (low, high) = (self.int(types::I64, value), self.int(types::I64, value >> 64));
            return self.ins().iconcat(low, high);
        }
        self.ins().iconst(ty, Int::new(ty.bits(), value).unsigned() as i64)
    }

    /// A constant of the type of another integer.
    pub(super) fn int_like(&mut self, other: clif::Value, value: i128) -> clif::Value {
        self.int(self.type_of(other), value)
    }

    fn symbol_address(&mut self, symbol: Symbol) -> clif::Value {
        let symbols = &self.module.symbols;
        let tls = symbols.is_thread_local(symbol);
        let name = self.name(Target::Symbol(symbol));
        let data = clif::GlobalValueData::Symbol { name, offset: 0.into(), colocated: false, tls };
        let global = self.builder.create_global_value(data);
        match tls {
            true => self.ins().tls_value(types::I64, global),
            false => self.ins().symbol_value(types::I64, global),
        }
    }
}
