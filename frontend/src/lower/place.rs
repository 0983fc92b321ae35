//! Places: their addresses, the bounds checks on the way there, and pointer arithmetic.

use std::num::NonZeroU32;

use jib_ir::{BinOp, CastOp, CheckKind, Flags, Op, Type as IrType, Value};
use jib_syntax::Span;

use super::function::Lowering;
use super::with_stack;
use crate::tree::{ExprId, LocalId, Place, PlaceId, PlaceKind, Sequence};
use crate::types::{BitField, Length, Type};

/// A place whose address has been worked out.
#[derive(Clone, Copy)]
pub(super) struct Location {
    /// For a bit-field, that of its access unit.
    pub address: Value,
    pub ty: Type,
    pub bits: Option<BitField>,
}

/// An integer of a promoted type.
#[derive(Clone, Copy)]
struct Number {
    value: Value,
    is_signed: bool,
}

impl Lowering<'_> {
    pub fn place(&mut self, id: PlaceId) -> Location {
        let Place { kind, ty, .. } = self.body[id];
        let address = match kind {
            PlaceKind::Local(local) => self.local_address(local),
            PlaceKind::Symbol(symbol) => {
                self.ir.func.address_of(self.context.ir_symbols.get(symbol))
            }
            PlaceKind::Deref(pointer) => self.scalar(pointer),
            PlaceKind::Member { base, offset, bits, .. } => {
                let record = with_stack(|| self.place(base)).address;
                return Location { address: self.ir.offset(record, offset as i64), ty, bits };
            }
            PlaceKind::Element { base, index, length, end_allowed } => {
                let base = match base {
                    Sequence::Array(array) => with_stack(|| self.place(array)).address,
                    Sequence::Pointer(pointer) => self.scalar(pointer),
                };
                let index = self.number(index);
                let (index, limit) = match length {
                    Some(length) => {
                        self.checked_index(index, length, end_allowed, self.body.index_site(id))
                    }
                    None => (self.widen(index, IrType::I64), None),
                };
                self.element_address(base, index, ty, limit)
            }
            PlaceKind::Literal(local, initializer) => {
                self.initialize(local, initializer);
                self.slot(local)
            }
            PlaceKind::Temporary(value) => self.in_memory(value),
        };
        Location { address, ty, bits: None }
    }

    pub fn local_address(&mut self, local: LocalId) -> Value {
        let slot = self.slot(local);
        let is_on_side_stack = self.types.has_variable_size(self.body[local].ty);
        if is_on_side_stack { self.ir.load(IrType::PTR, slot) } else { slot }
    }

    /// Reads a scalar.
    pub fn load(&mut self, Location { address, ty, bits }: Location) -> Value {
        let (scalar, volatile) = (self.ir_type(ty), ty.is_volatile());
        match bits {
            Some(bits) => {
                let value = self.read_bits(address, bits, scalar, volatile);
                self.cut_to_width(value, bits.width, self.types.is_signed(ty))
            }
            None if ty.is_atomic() => self.atomic_load(address, scalar),
            None => self.ir.insert(Op::Load { address, volatile }, scalar).value(),
        }
    }

    /// Writes a scalar, and gives what the place then holds.
    pub fn store(&mut self, Location { address, ty, bits }: Location, value: Value) -> Value {
        let volatile = ty.is_volatile();
        match bits {
            Some(bits) => {
                self.write_bits(address, bits, value, volatile);
                return self.cut_to_width(value, bits.width, self.types.is_signed(ty));
            }
            None if ty.is_atomic() => self.atomic_store(address, value),
            None => {
                _ = self.ir.insert(Op::Store { args: [address, value], volatile }, IrType::Void)
            }
        }
        value
    }

    fn number(&mut self, id: ExprId) -> Number {
        Number { value: self.scalar(id), is_signed: self.types.is_signed(self.body[id].ty) }
    }

    fn widen(&mut self, number: Number, ty: IrType) -> Value {
        self.ir.resize(number.value, ty, number.is_signed)
    }

    /// Checks an index. Gives it at 64 bits, and a constant that it stays below if there is one.
    fn checked_index(
        &mut self,
        index: Number,
        length: ExprId,
        end_allowed: bool,
        span: Span,
    ) -> (Value, Option<NonZeroU32>) {
        let Number { value: mut length, is_signed: length_is_signed } = self.number(length);
        if length_is_signed {
            length = self.at_least(length, 0);
        }
        let constant = self.ir.func.as_int(length).map(|length| length.unsigned());

        // One unsigned comparison also catches a negative index, if no length has that bit set.
        let length_bits = match constant {
            Some(length) => u128::BITS - length.leading_zeros(),
            None => self.ir.func.ty(length).bits() - u32::from(length_is_signed),
        };
        let index_type = self.ir.func.ty(index.value);
        let ty = match length_bits + u32::from(index.is_signed) {
            bits if bits <= index_type.bits() => index_type,
            _ if self.ir.func.ty(length) == IrType::I128 => IrType::I128,
            _ => IrType::I64,
        };
        let operands = [self.widen(index, ty), self.ir.resize(length, ty, false)];
        let signed = index.is_signed;
        let kind =
            if end_allowed { CheckKind::EndIndex { signed } } else { CheckKind::Index { signed } };
        self.check(kind, operands, span);

        let wide = match ty {
            IrType::I32 if signed => {
                self.ir.compute(Op::Cast(CastOp::ZExt, operands[0]), Flags::NNEG, IrType::I64)
            }
            _ => self.ir.resize(operands[0], IrType::I64, false),
        };
        let limit =
            constant.and_then(|length| u32::try_from(length).ok()?.checked_add(end_allowed.into()));
        (wide, limit.and_then(NonZeroU32::new))
    }

    fn element_address(
        &mut self,
        base: Value,
        index: Value,
        element: Type,
        limit: Option<NonZeroU32>,
    ) -> Value {
        let (lengths, scale) = self.size_factors(element);
        if lengths.is_empty() && limit.is_some() && self.ir.func.as_const(index).is_none() {
            let op = Op::PtrAdd { args: [base, index], scale, limit };
            return self.ir.compute(op, Flags::INBOUNDS, IrType::PTR);
        }
        let index = self.product(index, &lengths);
        self.ir.ptr_add(base, index, scale, Flags::INBOUNDS)
    }

    /// `pointer + count` or `pointer - count`.
    pub fn offset(&mut self, pointer: ExprId, count: ExprId, backwards: bool) -> Value {
        let (base, count) = (self.scalar(pointer), self.number(count));
        let mut index = self.widen(count, IrType::I64);
        if backwards {
            let zero = self.ir.int(IrType::I64, 0);
            index = self.ir.binary(BinOp::Sub, zero, index);
        }
        self.element_address(base, index, self.pointee(pointer), None)
    }

    /// `to - from`, in elements.
    pub fn distance(&mut self, to: ExprId, from: ExprId) -> Value {
        let pointers = [self.scalar(to), self.scalar(from)];
        let [end, start] =
            pointers.map(|pointer| self.ir.cast(CastOp::PtrToInt, pointer, IrType::I64));
        let bytes = self.ir.binary(BinOp::Sub, end, start);
        let size = self.run_time_size(self.pointee(to));
        // Elements of no size have no distance, and no division may fault on them.
        let size = self.at_least(size, 1);
        match self.ir.func.as_int(size).and_then(|size| size.exact_log2()) {
            Some(0) => bytes,
            Some(shift) => {
                let shift = self.ir.int(IrType::I64, shift.into());
                self.ir.binary_with(BinOp::AShr, Flags::EXACT, bytes, shift)
            }
            None => self.ir.binary_with(BinOp::SDiv, Flags::EXACT, bytes, size),
        }
    }

    pub fn pointee(&self, pointer: ExprId) -> Type {
        self.types.pointee(self.body[pointer].ty).expect("the operand is a pointer")
    }

    /// The size of any complete type, in bytes.
    pub fn run_time_size(&mut self, ty: Type) -> Value {
        let (lengths, scale) = self.size_factors(ty);
        let scale = self.ir.int(IrType::I64, scale.into());
        lengths.into_iter().fold(scale, |size, length| self.ir.binary(BinOp::Mul, length, size))
    }

    fn product(&mut self, index: Value, lengths: &[Value]) -> Value {
        let multiply = |index, &length| self.ir.binary_with(BinOp::Mul, Flags::NSW, index, length);
        lengths.iter().fold(index, multiply)
    }

    /// The run-time lengths in `ty`, and the constant that gives its size when they multiply it.
    /// A negative length counts as zero, as it does in a check.
    pub fn size_factors(&mut self, mut ty: Type) -> (Vec<Value>, u64) {
        let (mut lengths, mut scale) = (Vec::new(), 1u64);
        while let Some((element, length)) = self.types.element(ty) {
            match length {
                Length::Fixed(length) => scale = scale.saturating_mul(length),
                Length::Variable(local) => lengths.push(self.run_time_length(local)),
                // `&a[0]` and `*a` are all that can be done with a pointer to such an array.
                Length::Unknown | Length::Unspecified => scale = 0,
            }
            ty = element;
        }
        (lengths, scale.saturating_mul(self.types.size(ty).unwrap_or(0)))
    }

    /// The signed maximum. The source spells none, so it has no position that a remark could cite.
    fn at_least(&mut self, value: Value, minimum: i128) -> Value {
        let loc = std::mem::take(&mut self.ir.loc);
        let clamped = self.ir.binary_imm(BinOp::SMax, value, minimum);
        self.ir.loc = loc;
        clamped
    }

    fn run_time_length(&mut self, local: LocalId) -> Value {
        let (slot, ty) = (self.slot(local), self.body[local].ty);
        let mut length = self.ir.load(self.ir_type(ty), slot);
        if self.types.is_signed(ty) {
            length = self.at_least(length, 0);
        }
        self.ir.resize(length, IrType::I64, false)
    }
}
