//! Folds chains of pointer arithmetic into the addressing modes of loads and stores.
//!
//! ```text
//! %row = ptradd %a, %i * 4
//! %next = ptradd %row, 4          =>      mov eax, [a + i*4 + 4]
//! load %next
//! ```

use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use jib_ir::{Arch, BinOp, Inst, Op, Type, Use, Value};

use super::Translator;
use super::values::Lowered;
use crate::dwarf::VariableSlot;

/// The alignment of the stack, and so the most that Cranelift gives to a slot.
pub(crate) const STACK_ALIGNMENT: u32 = 16;

/// The largest shift that an addressing mode applies to its index.
const MAX_INDEX_SHIFT: u32 = 3;

/// Displacements stay below this, which leaves room to add a slot's place in the frame.
const MAX_OFFSET: i64 = 1 << 29;

/// `base + (index << shift) + offset`.
#[derive(Clone, Copy)]
pub(super) struct Address {
    base: Base,
    index: Option<(clif::Value, u8)>,
    offset: i32,
}

#[derive(Clone, Copy)]
enum Base {
    Register(clif::Value),
    Constant(Value),
    /// The first address in the slot with this alignment.
    Slot(clif::StackSlot, u32),
}

impl Address {
    fn of(base: Base) -> Self {
        Self { base, index: None, offset: 0 }
    }

    fn moved_by(self, bytes: i64) -> Option<Self> {
        let offset = bytes.checked_add(self.offset.into())?;
        (-MAX_OFFSET..MAX_OFFSET)
            .contains(&offset)
            .then_some(Self { offset: offset as i32, ..self })
    }
}

impl Translator<'_> {
    pub(super) fn alloca(&mut self, inst: Inst, size: u64, align: u32) {
        self.values[inst.value()] = Lowered::Address(self.new_slot(size as u32, align));
    }

    /// The slots that hold variables of the source.
    pub(super) fn variable_slots(&self) -> Vec<VariableSlot> {
        let func = self.func;
        let slot = |inst: Inst| match (func.op(inst), &self.values[inst.value()]) {
            (
                &Op::Alloca { local: Some(local), .. },
                &Lowered::Address(Address { base: Base::Slot(slot, align), .. }),
            ) => Some(VariableSlot { site: func.loc(inst).inlined.expand(), local, slot, align }),
            _ => None,
        };
        func.insts(func.entry()).filter_map(slot).collect()
    }

    pub(super) fn new_slot(&mut self, size: u32, align: u32) -> Address {
        let slack = align.saturating_sub(STACK_ALIGNMENT);
        let shift = align.min(STACK_ALIGNMENT).trailing_zeros() as u8;
        let kind = clif::StackSlotKind::ExplicitSlot;
        let data = clif::StackSlotData::new(kind, size.max(1) + slack, shift);
        Address::of(Base::Slot(self.builder.create_sized_stack_slot(data), align))
    }

    pub(super) fn ptr_add(&mut self, inst: Inst, [base, index]: [Value; 2], scale: u64) {
        let (func, result) = (self.func, inst.value());
        let start = self.address(base);
        let moved = self.constant_offset(index, scale).and_then(|bytes| start.moved_by(bytes));
        let address = moved.unwrap_or_else(|| self.indexed(start, index, scale));
        let is_constant = address.index.is_none() && !matches!(address.base, Base::Register(_));
        if is_constant || func.uses(result).all(|usage| self.absorbs(usage, address)) {
            self.values[result] = Lowered::Address(address);
        } else {
            let register = self.address_value(address);
            let register = self.pinned_if_carried(result, register);
            self.define(result, register);
        }
    }

    fn constant_offset(&self, index: Value, scale: u64) -> Option<i64> {
        Some((self.func.as_int(index)?.signed() as i64).wrapping_mul(scale as i64))
    }

    /// Whether a user takes the address as it is, at no cost.
    fn absorbs(&self, usage: Use, address: Address) -> bool {
        match *self.func.op(usage.user) {
            Op::Load { .. } | Op::Store { .. } => usage.index == 0,
            Op::PtrAdd { args: [_, index], .. } => {
                address.index.is_none() || self.func.as_int(index).is_some()
            }
            _ => false,
        }
    }

    fn indexed(&mut self, mut start: Address, mut index: Value, scale: u64) -> Address {
        if start.index.is_some() {
            let (register, offset) = self.register_and_offset(start);
            start = Address { base: Base::Register(register), index: None, offset };
        }
        // A sum that goes round a loop is computed anyway, and its operand should die there.
        if let Some(&Op::Binary(BinOp::Add, [variable, constant])) = self.func.as_op(index)
            && let Some(bytes) = self.constant_offset(constant, scale)
            && let Some(moved) = start.moved_by(bytes)
            && !self.is_carried(index)
        {
            (start, index) = (moved, variable);
        }
        let trailing = scale.trailing_zeros();
        let is_one_shift = scale.is_power_of_two() && trailing > MAX_INDEX_SHIFT;
        let shift = if is_one_shift { 0 } else { trailing.min(MAX_INDEX_SHIFT) };
        let index = self.value(index);
        let index = self.multiply_by(index, (scale >> shift).into());
        Address { index: Some((index, shift as u8)), ..start }
    }

    /// Whether a phi reads a value. Only its latest few users are looked at.
    fn is_carried(&self, value: Value) -> bool {
        const USERS_SEEN: usize = 32;
        self.func.users(value).take(USERS_SEEN).any(|user| self.func.op(user).is_phi())
    }

    /// Keeps the users of a loop's next value from being rewritten in terms of its old one, which
    /// would then outlive the step and cost a move on the back edge.
    pub(super) fn pinned_if_carried(&mut self, value: Value, register: clif::Value) -> clif::Value {
        let is_word = matches!(self.func.ty(value), Type::I32 | Type::I64 | Type::PTR);
        let is_harmless = |user| matches!(self.func.op(user), Op::Phi(_) | Op::Icmp(..));
        if !is_word || !self.is_carried(value) || self.func.users(value).all(is_harmless) {
            return register;
        }
        if self.arch == Arch::X86_64 && self.type_of(register) == types::I32 {
            // The addition has cleared the upper half, which Cranelift would no longer see.
            let wide = self.extended(register, types::I64, false);
            let wide = self.opaque(wide);
            return self.low_part(wide, types::I32, false);
        }
        self.opaque(register)
    }

    fn address(&mut self, pointer: Value) -> Address {
        match self.values[pointer] {
            Lowered::Address(address) => address,
            Lowered::Nothing => Address::of(Base::Constant(pointer)),
            _ => Address::of(Base::Register(self.value(pointer))),
        }
    }

    /// The operands of a load or a store through `pointer`.
    pub(super) fn memory_operand(&mut self, pointer: Value) -> (clif::Value, i32) {
        let address = self.address(pointer);
        self.register_and_offset(address)
    }

    pub(super) fn address_value(&mut self, address: Address) -> clif::Value {
        let (register, offset) = self.register_and_offset(address);
        self.displaced(register, offset)
    }

    pub(super) fn displaced(&mut self, pointer: clif::Value, offset: i32) -> clif::Value {
        if offset == 0 { pointer } else { self.ins().iadd_imm_s(pointer, i64::from(offset)) }
    }

    fn register_and_offset(&mut self, address: Address) -> (clif::Value, i32) {
        let base = match address.base {
            Base::Register(register) => register,
            Base::Constant(constant) => self.value(constant),
            Base::Slot(slot, ..=STACK_ALIGNMENT) => self.ins().stack_addr(types::I64, slot, 0),
            Base::Slot(slot, align) => {
                let last =
                    self.ins().stack_addr(types::I64, slot, (align - STACK_ALIGNMENT) as i32);
                self.ins().band_imm_s(last, -i64::from(align))
            }
        };
        let Some((index, shift)) = address.index else { return (base, address.offset) };
        let scaled = self.multiply_by(index, 1 << shift);
        (self.ins().iadd(base, scaled), address.offset)
    }
}
