//! The bytes and addresses of a static object.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Repeats, Sink, for_each_copy};
use crate::check::Checker;
use crate::check::constant::Constant;
use crate::tree::{Data, Expr, ExprKind, PlaceKind, Relocation, Store};
use crate::types::BitField;

/// A static object while its initialiser is read.
#[derive(Default)]
pub(super) struct Image {
    bytes: Vec<u8>,
    relocations: BTreeMap<u64, Relocation>,
}

impl Sink for Image {
    fn clear(&mut self, range: Range<u64>) {
        let within = |offset: u64| offset.min(self.bytes.len() as u64) as usize;
        let bytes = within(range.start)..within(range.end);
        self.bytes[bytes].fill(0);
        self.remove_relocations(range);
    }

    fn put(
        &mut self,
        checker: &mut Checker,
        store: Store,
        repeats: &Repeats,
    ) -> Result<(), String> {
        let Store { offset, bits, value } = store;
        let (Expr { kind, ty, span }, size) = (checker.body[value], checker.stored_size(value));
        if let Some(constant) = checker
            .evaluate(value)
            .filter(|constant| bits.is_none() || constant.literal().is_some())
        {
            for_each_copy(repeats, offset, &mut |offset| {
                self.write(offset, size as usize, bits, constant)
            });
            return Ok(());
        }
        if let ExprKind::Load(source) = kind
            && !checker.types.is_scalar(ty)
        {
            if let Some((data, start)) = checker.constant_contents(source) {
                for_each_copy(repeats, offset, &mut |offset| {
                    self.copy(offset, data, start..start + size)
                });
                return Ok(());
            }
            // A cast to a union.
            if let PlaceKind::Literal(_, initializer) = checker.body[source].kind
                && let [member] = *checker.body.stores(initializer)
            {
                return self.put(
                    checker,
                    Store { offset: offset + member.offset, ..member },
                    repeats,
                );
            }
        }
        Err(match checker.refuse_computing(ty, span) {
            Some(refusal) => refusal.message,
            None => "the initializer of a static object must be a constant".to_owned(),
        })
    }
}

impl Image {
    fn remove_relocations(&mut self, range: Range<u64>) {
        self.relocations.extract_if(range, |_, _| true).for_each(drop);
    }

    fn bytes_mut(&mut self, offset: u64, size: usize) -> &mut [u8] {
        let range = offset as usize..offset as usize + size;
        if range.start < self.bytes.len() {
            self.remove_relocations(offset..range.end as u64);
        }
        if self.bytes.len() < range.end {
            self.bytes.resize(range.end, 0);
        }
        &mut self.bytes[range]
    }

    fn write_bit_field(&mut self, offset: u64, field: BitField, value: u128) {
        let unit = self.bytes_mut(offset, field.unit_bytes.into());
        for bit in 0..usize::from(field.width) {
            let position = usize::from(field.shift) + bit;
            let byte = &mut unit[position / 8];
            *byte = *byte & !(1 << (position % 8)) | ((value >> bit & 1) as u8) << (position % 8);
        }
    }

    fn write(&mut self, offset: u64, size: usize, bits: Option<BitField>, value: Constant) {
        let number = match value {
            Constant::Int(value) => value as u128,
            Constant::Float(bits) => bits,
            Constant::Address(..) => 0,
        };
        match bits {
            Some(field) => self.write_bit_field(offset, field, number),
            None => self.bytes_mut(offset, size).copy_from_slice(&number.to_le_bytes()[..size]),
        }
        if let Constant::Address(target, addend) = value {
            self.relocations.insert(offset, Relocation { offset, target, addend });
        }
    }

    fn copy(&mut self, offset: u64, source: &Data, range: Range<u64>) {
        let bytes = source.bytes_in(range.clone());
        let (known, rest) =
            self.bytes_mut(offset, (range.end - range.start) as usize).split_at_mut(bytes.len());
        known.copy_from_slice(bytes);
        rest.fill(0);
        for &relocation in
            source.relocations_in(range.clone()).iter().filter(|found| found.offset >= range.start)
        {
            let offset = offset + (relocation.offset - range.start);
            self.relocations.insert(offset, Relocation { offset, ..relocation });
        }
    }

    pub fn into_data(mut self) -> Data {
        let size = self.bytes.len() as u64;
        let relocations: Vec<_> = self.relocations.into_values().collect();
        let addresses_end = relocations.last().map_or(0, |last| last.offset as usize + 8);
        let numbers_end = self.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        self.bytes.truncate(addresses_end.max(numbers_end));
        Data { size, bytes: self.bytes, relocations, ..Data::default() }
    }
}
