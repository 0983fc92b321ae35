//! The sections of debugging information, with their relocations.

use gimli::write::{RelocationTarget, Sections};
use jib_ir::Symbol;
use object::write::SymbolSection;
use object::{SectionKind, elf};

use super::relocatable::Relocatable;
use super::{Place, Writer};
use crate::code::Code;
use crate::{Error, dwarf};

impl Writer<'_> {
    /// Describes the first module, if it asks for that. All its symbols have their places by now.
    pub(super) fn add_debug_info(&mut self, functions: &[Code]) -> Result<(), Error> {
        let module = self.modules[0];
        let Some(compilation) = &module.debug else { return Ok(()) };
        let mut unit =
            dwarf::describe(module, compilation, functions.iter().filter(|code| code.module == 0));
        let mut sections = Sections::new(Relocatable::default());
        unit.write(&mut sections).map_err(|error| Error::Object(error.to_string()))?;
        sections.for_each(|id, contents| {
            if !contents.bytes.slice().is_empty() {
                let section = self.section(id.name(), SectionKind::Debug);
                let start = self.append(section, contents.bytes.slice(), 1);
                contents
                    .relocations
                    .iter()
                    .for_each(|relocation| self.relocate_debug_info(start, relocation));
            }
            Ok(())
        })
    }

    fn relocate_debug_info(&mut self, start: Place, relocation: &gimli::write::Relocation) {
        let at = start.plus(relocation.offset as u64);
        let kind = self.absolute_relocation(relocation.size);
        let symbol = match relocation.target {
            RelocationTarget::Symbol(index) => Symbol::from_u32(index as u32),
            RelocationTarget::Section(id) => {
                let section = self.section(id.name(), SectionKind::Debug);
                return self.relocate_to_place(
                    at,
                    kind,
                    Place { section, offset: 0 },
                    relocation.addend,
                );
            }
        };
        let is_thread_local = self.modules[0].symbols.is_thread_local(symbol);
        let id = self.symbol(0, symbol);
        match *self.object.symbol(id) {
            _ if is_thread_local => {
                self.relocate(at, elf::R_X86_64_DTPOFF64, id, relocation.addend)
            }
            // This object's own definition is meant, even if the linker chooses another.
            object::write::Symbol {
                section: SymbolSection::Section(section),
                value: offset,
                ..
            } => {
                self.relocate_to_place(at, kind, Place { section, offset }, relocation.addend);
            }
            _ => self.relocate(at, kind, id, relocation.addend),
        }
    }
}
