//! Objects, each far from all others, so that a stray access finds nothing.
//!
//! The upper half of an address numbers its object, which starts in the middle of that range.

use std::collections::VecDeque;
use std::ops::Range;

use super::{Datum, Result, Stop, undefined};
use crate::{Int, Symbol};

const START: u64 = 1 << 31;
const SIZE_LIMIT: u64 = 1 << 30;
/// How many objects must die after one before its number is used again.
const QUARANTINE: usize = 1 << 14;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    Static,
    Constant,
    Stack,
    Heap,
    Code(Symbol),
    #[default]
    Dead,
}

#[derive(Default)]
struct Object {
    kind: Kind,
    size: u64,
    bytes: Vec<u8>,
    /// Which bytes are poison; empty until one is.
    poison: Vec<bool>,
}

pub(super) struct Memory {
    objects: Vec<Object>,
    dead: VecDeque<usize>,
}

impl Default for Memory {
    fn default() -> Self {
        Self { objects: vec![Object::default()], dead: VecDeque::new() }
    }
}

/// The address of the object that an address lies in or near.
pub(super) fn object_start(address: u64) -> u64 {
    address >> 32 << 32 | START
}

fn split(address: u64) -> (usize, u64) {
    ((address >> 32) as usize, address.wrapping_sub(object_start(address)))
}

impl Memory {
    /// A new object, full of zeros.
    pub(super) fn allocate(&mut self, size: u64, kind: Kind) -> Result<u64> {
        if size > SIZE_LIMIT {
            return Err(Stop::Unsupported(format!("room for an object of {size} bytes")));
        }
        let recycled = if self.dead.len() > QUARANTINE { self.dead.pop_front() } else { None };
        let number = recycled.unwrap_or_else(|| {
            self.objects.push(Object::default());
            self.objects.len() - 1
        });
        let bytes = vec![0; size as usize];
        self.objects[number] = Object { kind, size, bytes, poison: Vec::new() };
        Ok(object_start((number as u64) << 32))
    }

    pub(super) fn allocate_string(&mut self, text: &[u8], kind: Kind) -> Result<u64> {
        let address = self.allocate(text.len() as u64 + 1, kind)?;
        self.write(address, text).map(|()| address)
    }

    pub(super) fn free(&mut self, address: u64, kind: Kind) -> Result<()> {
        if self.kind(address) != kind || address != object_start(address) {
            return undefined("freeing what is not allocated");
        }
        let number = split(address).0;
        self.objects[number] = Object { size: self.objects[number].size, ..Object::default() };
        self.dead.push_back(number);
        Ok(())
    }

    pub(super) fn kind(&self, address: u64) -> Kind {
        self.objects.get(split(address).0).map_or(Kind::Dead, |object| object.kind)
    }

    pub(super) fn set_kind(&mut self, address: u64, kind: Kind) {
        self.objects[split(address).0].kind = kind;
    }

    /// How many bytes follow an address in its object, living or dead, if it lies in one.
    pub(super) fn room(&self, address: u64) -> Option<u64> {
        let (number, offset) = split(address);
        self.objects.get(number)?.size.checked_sub(offset)
    }

    fn locate(&self, address: u64, size: u64) -> Result<(usize, Range<usize>)> {
        let (number, offset) = split(address);
        match self.room(address) {
            _ if size == 0 => Ok((0, 0..0)),
            Some(_) if self.kind(address) == Kind::Dead => undefined("an access to a dead object"),
            Some(room) if size <= room => Ok((number, offset as usize..(offset + size) as usize)),
            _ if number == 0 => undefined("an access through a null pointer"),
            _ => undefined("an access outside any object"),
        }
    }

    /// Some bytes, unless one of them is poison.
    pub(super) fn try_read(&self, address: u64, size: u64) -> Result<Option<&[u8]>> {
        let (number, range) = self.locate(address, size)?;
        let object = &self.objects[number];
        let is_poison = object.poison.get(range.clone()).is_some_and(|flags| flags.contains(&true));
        Ok((!is_poison).then(|| &object.bytes[range]))
    }

    pub(super) fn read(&self, address: u64, size: u64) -> Result<&[u8]> {
        self.try_read(address, size)?.map_or_else(|| undefined("the C library reads poison"), Ok)
    }

    /// The bytes before the first zero, but no more than `limit`.
    pub(super) fn read_string(&self, address: u64, limit: u64) -> Result<&[u8]> {
        let (number, range) = self.locate(address, self.room(address).unwrap_or(1).min(limit))?;
        match self.objects[number].bytes[range.clone()].iter().position(|&byte| byte == 0) {
            Some(length) => self.read(address, length as u64),
            None => self.read(address, limit.min(range.len() as u64 + 1)),
        }
    }

    pub(super) fn load(&self, address: u64, width: u32) -> Result<Datum> {
        Ok(self.try_read(address, width.div_ceil(8).into())?.map(|bytes| {
            let mut padded = [0; 16];
            padded[..bytes.len()].copy_from_slice(bytes);
            Int::from_bits(width, u128::from_le_bytes(padded))
        }))
    }

    /// Bytes that are about to be overwritten, marked as poison or not.
    fn overwrite(&mut self, address: u64, size: u64, poison: bool) -> Result<&mut [u8]> {
        let (number, range) = self.locate(address, size)?;
        let object = &mut self.objects[number];
        if object.kind == Kind::Constant {
            return undefined("a write to a constant");
        }
        if poison || !object.poison.is_empty() {
            object.poison.resize(object.bytes.len(), false);
            object.poison[range.clone()].fill(poison);
        }
        Ok(&mut object.bytes[range])
    }

    pub(super) fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        self.overwrite(address, bytes.len() as u64, false).map(|to| to.copy_from_slice(bytes))
    }

    pub(super) fn store(&mut self, address: u64, size: u64, value: Datum) -> Result<()> {
        match value {
            Some(bits) => self.write(address, &bits.unsigned().to_le_bytes()[..size as usize]),
            None => self.overwrite(address, size, true).map(drop),
        }
    }

    pub(super) fn fill(&mut self, address: u64, size: u64, byte: Option<u8>) -> Result<()> {
        self.overwrite(address, size, byte.is_none()).map(|to| to.fill(byte.unwrap_or(0)))
    }

    /// Copies bytes, poison included, between ranges that may overlap.
    pub(super) fn copy(&mut self, to: u64, from: u64, size: u64) -> Result<()> {
        let (number, range) = self.locate(from, size)?;
        let source = &self.objects[number];
        let bytes = source.bytes[range.clone()].to_vec();
        let flags = source.poison.get(range).unwrap_or_default();
        let poison: Vec<u64> = (0..).zip(flags).filter_map(|(at, &is)| is.then_some(at)).collect();
        self.write(to, &bytes)?;
        poison.into_iter().try_for_each(|offset| self.store(to + offset, 1, None))
    }
}
