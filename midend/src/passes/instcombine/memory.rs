//! Addresses, loads from constants, and block operations of a register's size.

use std::num::NonZeroU32;

use jib_ir::{BinOp, CastOp, Const, Flags, Initializer, Int, Intrinsic, Op, Type, Value};

use super::{NONE, Rewrite, Rules};
use crate::analysis::alias::{Address, constant_size};
use crate::pattern::Pattern;
use crate::transform::{reinterpret, repeat_byte};

fn step(base: Value, index: Value, scale: u64, flags: Flags) -> Option<Rewrite> {
    Some(Rewrite::Op(Op::PtrAdd { args: [base, index], scale, limit: None }, flags))
}

impl<'a> Rules<'a> {
    pub(super) fn address_step(
        &mut self,
        [base, index]: [Value; 2],
        scale: u64,
        limit: Option<NonZeroU32>,
    ) -> Option<Rewrite> {
        let func = self.func();
        let Some(constant) = func.as_int(index) else {
            return limit.is_none().then(|| self.scaled_step(base, index, scale))?;
        };
        let bytes = constant.signed().wrapping_mul(scale.into());
        let (base, bytes, flags) = match func.as_op(base) {
            Some(&Op::PtrAdd { args: [inner, offset], scale: 1, .. })
                if func.as_int(offset).is_some() =>
            {
                (
                    inner,
                    bytes.wrapping_add(func.as_int(offset)?.signed()),
                    self.flags & func.flags(base),
                )
            }
            None if func.as_int(base).is_some() => {
                return self.replace_by_int(func.as_int(base)?.signed().wrapping_add(bytes));
            }
            _ if scale == 1 && limit.is_none() => return None,
            _ => (base, bytes, self.flags),
        };
        step(base, self.build.int(Type::I64, bytes), 1, flags)
    }

    /// `p + (i << k) * s` is `p + i * (s << k)`.
    fn scaled_step(&mut self, base: Value, index: Value, scale: u64) -> Option<Rewrite> {
        let func = self.func();
        let (unscaled, count) =
            func.as_binary_imm(index, BinOp::Shl).filter(|_| func.has_one_use(index))?;
        let scale = scale.checked_mul(1 << Some(count.unsigned()).filter(|&count| count < 32)?)?;
        let flags = if func.flags(index).contains(Flags::NSW) {
            self.flags & Flags::INBOUNDS
        } else {
            NONE
        };
        step(base, unscaled, scale, flags).filter(|_| scale < 1 << 31)
    }

    /// The contents of the constant that a pointer points into, the offset and the bytes left.
    pub(super) fn constant_memory(&self, pointer: Value) -> Option<(&'a Initializer, u64, u64)> {
        let func = self.func();
        let base = match func.as_op(pointer) {
            Some(&Op::PtrAdd { args: [base, _], .. }) => base,
            _ => pointer,
        };
        let data = &self.module.symbols[func.as_symbol(base)?];
        let variable =
            data.variable().filter(|variable| variable.constant && !data.is_replaceable())?;
        let offset = u64::try_from(Address::of(func, pointer).constant_offset()?).ok()?;
        Some((variable.initializer.as_ref()?, offset, variable.size.checked_sub(offset)?))
    }

    pub(super) fn load(&mut self, address: Value) -> Option<Rewrite> {
        let (contents, offset, room) = self.constant_memory(address)?;
        let size = Some(self.ty.bytes()).filter(|&size| size <= room)?;
        let later =
            contents.relocations.partition_point(|relocation| relocation.offset + 8 <= offset);
        if let Some(relocation) =
            contents.relocations.get(later).filter(|next| next.offset < offset + size)
        {
            if relocation.offset != offset || size != 8 {
                return None;
            }
            let symbol = self.build.func.address_of(relocation.symbol);
            let addend = self.build.int(Type::I64, relocation.addend.into());
            let pointer = self.build.ptr_add(symbol, addend, 1, NONE);
            return Some(Rewrite::Value(reinterpret(&mut self.build, pointer, self.ty)));
        }
        let byte = |index: u64| contents.bytes.get((offset + index) as usize).copied().unwrap_or(0);
        let bits = (0..size).rev().fold(0, |bits, index| bits << 8 | u128::from(byte(index)));
        Some(Rewrite::Value(
            self.build.func.constant(self.ty, Const::Bits(Int::from_bits(self.ty.bits(), bits))),
        ))
    }

    /// Stores what a conversion that keeps all bits started from.
    pub(super) fn store(&mut self, [address, value]: [Value; 2]) -> Option<Rewrite> {
        let func = self.func();
        let &Op::Cast(CastOp::Bitcast | CastOp::PtrToInt | CastOp::IntToPtr, source) =
            func.as_op(value)?
        else {
            return None;
        };
        let (from, to) = (func.ty(source), func.ty(value));
        (!from.is_vector() && !to.is_vector() && from.bits() == to.bits())
            .then_some(Rewrite::Op(Op::Store { args: [address, source], volatile: false }, NONE))
    }

    pub(super) fn block_operation(
        &mut self,
        which: Intrinsic,
        [to, from, size]: [Value; 3],
    ) -> Option<Rewrite> {
        let (Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset) = which else {
            return None;
        };
        let size = constant_size(self.func(), size)?;
        if size == 0 || to == from {
            return Some(Rewrite::Remove);
        }
        let ty = (size <= 8).then(|| Type::int(8 * size as u32))??;
        let value = match which {
            Intrinsic::Memset => repeat_byte(&mut self.build, from, ty),
            _ => self.build.load(ty, from),
        };
        Some(Rewrite::Op(Op::Store { args: [to, value], volatile: false }, NONE))
    }
}
