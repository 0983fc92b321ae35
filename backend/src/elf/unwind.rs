//! `.eh_frame`, with relative addresses, so that it needs no relocation at load time.

use gimli::write::{Address, EhFrame, FrameTable, Relocation, RelocationTarget};
use gimli::{DW_EH_PE_pcrel, DW_EH_PE_sdata4, DwEhPe};
use jib_ir::Arch;
use object::{SectionKind, elf};

use super::relocatable::Relocatable;
use super::{Place, Writer};
use crate::Error;
use crate::code::Code;

impl Writer<'_> {
    /// Describes the frame of each function; `places` says where they are.
    pub(super) fn add_unwind_tables(
        &mut self,
        functions: &[Code],
        places: &[Place],
    ) -> Result<(), Error> {
        if functions.is_empty() {
            return Ok(());
        }
        let mut common = self.machine.isa(false).create_systemv_cie().expect("the target is ELF");
        common.fde_address_encoding = DwEhPe(DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0);
        let mut table = FrameTable::default();
        let common = table.add_cie(common);
        for (index, code) in functions.iter().enumerate() {
            if let Some(unwind) = &code.unwind {
                table.add_fde(common, unwind.to_fde(Address::Symbol { symbol: index, addend: 0 }));
            }
        }
        let mut frames = EhFrame(Relocatable::default());
        table.write_eh_frame(&mut frames).map_err(|error| Error::Object(error.to_string()))?;

        let section = self.section(".eh_frame", SectionKind::ReadOnlyData);
        let start = self.append(section, frames.0.bytes.slice(), 8);
        let kind = match self.machine.arch {
            Arch::X86_64 => elf::R_X86_64_PC32,
            Arch::Aarch64 => elf::R_AARCH64_PREL32,
        };
        for Relocation { offset, target, .. } in frames.0.relocations {
            if let RelocationTarget::Symbol(function) = target {
                self.relocate_to_place(start.plus(offset as u64), kind, places[function], 0);
            }
        }
        Ok(())
    }
}
