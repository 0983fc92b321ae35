//! What gimli writes into, for unwind tables and for debugging information.

use gimli::LittleEndian;
use gimli::write::{EndianVec, RelocateWriter, Relocation};

/// The bytes of a section that gimli writes, and the addresses that belong in them.
#[derive(Clone)]
pub(super) struct Relocatable {
    pub(super) bytes: EndianVec<LittleEndian>,
    pub(super) relocations: Vec<Relocation>,
}

impl Default for Relocatable {
    fn default() -> Self {
        Self { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }
}

impl RelocateWriter for Relocatable {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}
