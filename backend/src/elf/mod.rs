//! Lays out code and data in a relocatable ELF file.

mod data;
mod debug;
mod relocatable;
mod stubs;
mod symbols;
mod unwind;

use cranelift_codegen::binemit::Reloc;
use cranelift_entity::SecondaryMap;
use jib_ir::{Arch, Attributes, Module, Symbol};
use object::write::{Object, Relocation, SectionId, SymbolId};
use object::{Architecture, BinaryFormat, Endianness, RelocationFlags, SectionKind, elf};
use rustc_hash::FxHashMap;

use crate::code::Code;
use crate::link::{Stub, Target};
use crate::machine::Machine;
use crate::placement::LINE;
use crate::{Error, Options};

/// Functions start on a boundary of the processor's instruction fetch.
const FUNCTION_ALIGNMENT: u32 = 16;

/// A position in the file.
#[derive(Clone, Copy)]
struct Place {
    section: SectionId,
    offset: u64,
}

impl Place {
    fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

/// An object file in the making. Modules are named by their index.
struct Writer<'a> {
    object: Object<'static>,
    modules: &'a [&'a Module],
    machine: &'a Machine,
    options: &'a Options,
    sections: FxHashMap<String, SectionId>,
    /// What each section was made for.
    kinds: FxHashMap<SectionId, SectionKind>,
    symbols: Vec<SecondaryMap<Symbol, Option<SymbolId>>>,
    /// The symbols that are joined by name.
    globals: FxHashMap<&'a str, SymbolId>,
    stubs: FxHashMap<(usize, Stub), SymbolId>,
}

/// The bytes of the object file.
pub(crate) fn write(
    modules: &[&Module],
    functions: &[Code],
    machine: &Machine,
    options: &Options,
) -> Result<Vec<u8>, Error> {
    modules.iter().try_for_each(|module| symbols::check_names(module))?;
    let architecture = match machine.arch {
        Arch::X86_64 => Architecture::X86_64,
        Arch::Aarch64 => Architecture::Aarch64,
    };
    let mut writer = Writer {
        object: Object::new(BinaryFormat::Elf, architecture, Endianness::Little),
        modules,
        machine,
        options,
        sections: FxHashMap::default(),
        kinds: FxHashMap::default(),
        symbols: vec![SecondaryMap::new(); modules.len()],
        globals: FxHashMap::default(),
        stubs: FxHashMap::default(),
    };
    let places = writer.place_functions(functions);
    for (code, &place) in functions.iter().zip(&places) {
        writer.link_function(code, place);
    }
    for module in 0..modules.len() {
        writer.add_variables(module)?;
        writer.add_aliases(module)?;
        writer.add_structors(module);
    }
    writer.add_unwind_tables(functions, &places)?;
    writer.add_debug_info(functions)?;
    // Without this note the linker would make the stack executable.
    writer.section(".note.GNU-stack", SectionKind::Other);
    writer.object.write().map_err(|error| Error::Object(error.to_string()))
}

impl Writer<'_> {
    /// With a profile, the functions that are called most lie together.
    fn place_functions(&mut self, functions: &[Code]) -> Vec<Place> {
        let mut by_heat: Vec<(usize, &Code)> = functions.iter().enumerate().collect();
        by_heat.sort_by_key(|&(_, code)| std::cmp::Reverse(self.entry_count(code)));
        let mut places: Vec<_> =
            by_heat.into_iter().map(|(index, code)| (index, self.place_function(code))).collect();
        places.sort_by_key(|&(index, _)| index);
        places.into_iter().map(|(_, place)| place).collect()
    }

    fn entry_count(&self, code: &Code) -> Option<u64> {
        self.modules[code.module].body(code.symbol)?.entry_count
    }

    fn place_function(&mut self, code: &Code) -> Place {
        let symbols = &self.modules[code.module].symbols;
        let data = &symbols[code.symbol];
        let is_cold = self
            .entry_count(code)
            .map_or(data.attributes.contains(Attributes::COLD), |calls| calls == 0);
        let family = if is_cold { ".text.unlikely" } else { ".text" };
        let section = match &data.section {
            Some(name) => self.section(name, SectionKind::Text),
            None if self.options.function_sections => {
                self.section(&format!("{family}.{}", symbols.name(code.symbol)), SectionKind::Text)
            }
            None => self.section(family, SectionKind::Text),
        };
        let may_need_lines = code.line_offset.is_some() || !self.options.function_sections;
        if may_need_lines && self.object.section(section).data().is_empty() {
            self.append(section, &[], LINE);
        }
        let align = code.align.max(FUNCTION_ALIGNMENT).max(data.code_align.unwrap_or(1));
        let place = match code.line_offset.filter(|_| data.code_align.is_none()) {
            Some(offset) => self.append_in_line(section, &code.bytes, offset),
            None => self.append(section, &code.bytes, align),
        };
        self.define(code.module, code.symbol, place, code.bytes.len() as u64);
        place
    }

    fn link_function(&mut self, code: &Code, start: Place) {
        for fixup in &code.fixups {
            let symbol = self.target(code.module, fixup.target);
            let kind = relocation_type(fixup.kind);
            self.relocate(start.plus(fixup.offset.into()), kind, symbol, fixup.addend);
        }
    }

    fn target(&mut self, module: usize, target: Target) -> SymbolId {
        match target {
            Target::Symbol(symbol) => self.symbol(module, symbol),
            Target::Library(name) => self.global(name),
            Target::Stub(stub) => self.stub(module, stub),
        }
    }

    /// The section of this name; `kind` matters only if it is new.
    fn section(&mut self, name: &str, kind: SectionKind) -> SectionId {
        if let Some(&section) = self.sections.get(name) {
            return section;
        }
        let section = self.object.add_section(Vec::new(), name.into(), kind);
        self.sections.insert(name.into(), section);
        self.kinds.insert(section, kind);
        section
    }

    fn append(&mut self, section: SectionId, bytes: &[u8], align: u32) -> Place {
        Place { section, offset: self.object.append_section_data(section, bytes, align.into()) }
    }

    /// Appends at the next place that lies this far into a cache line.
    fn append_in_line(&mut self, section: SectionId, bytes: &[u8], offset: u32) -> Place {
        let end = self.object.section(section).data().len() as u32;
        let padding = offset.wrapping_sub(end) % LINE;
        self.append(section, &[0; LINE as usize][..padding as usize], 1);
        self.append(section, bytes, 1)
    }

    /// The relocation that writes an address in so many bytes, four or eight.
    fn absolute_relocation(&self, size: u8) -> elf::RelocationType {
        match (self.machine.arch, size) {
            (Arch::X86_64, 4) => elf::R_X86_64_32,
            (Arch::X86_64, _) => elf::R_X86_64_64,
            (Arch::Aarch64, 4) => elf::R_AARCH64_ABS32,
            (Arch::Aarch64, _) => elf::R_AARCH64_ABS64,
        }
    }

    fn relocate(&mut self, at: Place, r_type: elf::RelocationType, symbol: SymbolId, addend: i64) {
        let flags = RelocationFlags::Elf { r_type };
        let relocation = Relocation { offset: at.offset, symbol, addend, flags };
        self.object.add_relocation(at.section, relocation).expect("ELF takes any addend");
    }

    /// Like [`relocate`](Self::relocate), to a place that no other object can replace.
    fn relocate_to_place(
        &mut self,
        at: Place,
        r_type: elf::RelocationType,
        to: Place,
        addend: i64,
    ) {
        let section = self.object.section_symbol(to.section);
        self.relocate(at, r_type, section, to.offset as i64 + addend);
    }
}

fn relocation_type(kind: Reloc) -> elf::RelocationType {
    match kind {
        Reloc::X86CallPCRel4 | Reloc::X86CallPLTRel4 => elf::R_X86_64_PLT32,
        // Always the operand of a 64-bit `mov`, which the linker may then turn into `lea`.
        Reloc::X86GOTPCRel4 => elf::R_X86_64_REX_GOTPCRELX,
        Reloc::ElfX86_64TlsGd => elf::R_X86_64_TLSGD,
        Reloc::Arm64Call => elf::R_AARCH64_CALL26,
        Reloc::Aarch64AdrGotPage21 => elf::R_AARCH64_ADR_GOT_PAGE,
        Reloc::Aarch64Ld64GotLo12Nc => elf::R_AARCH64_LD64_GOT_LO12_NC,
        Reloc::Aarch64TlsDescAdrPage21 => elf::R_AARCH64_TLSDESC_ADR_PAGE21,
        Reloc::Aarch64TlsDescLd64Lo12 => elf::R_AARCH64_TLSDESC_LD64_LO12,
        Reloc::Aarch64TlsDescAddLo12 => elf::R_AARCH64_TLSDESC_ADD_LO12,
        Reloc::Aarch64TlsDescCall => elf::R_AARCH64_TLSDESC_CALL,
        other => unreachable!("position-independent ELF code has no {other}"),
    }
}
