//! Variables, and the tables of constructors and destructors.

use jib_ir::{Initializer, Linkage, Module, Structor, Symbol, Variable};
use object::write::{SectionId, SymbolSection};
use object::{SectionFlags, SectionKind, elf};

use super::{Place, Writer};
use crate::Error;

/// The most bytes that one variable may take in the file. Code reaches data by signed 32-bit
/// distances, so more could not be linked.
const MAX_INITIALIZED_SIZE: u64 = 1 << 31;

const INIT_ARRAY: (&str, elf::SectionType) = (".init_array", elf::SHT_INIT_ARRAY);
const FINI_ARRAY: (&str, elf::SectionType) = (".fini_array", elf::SHT_FINI_ARRAY);
/// The families of sections that the linker and the loader know by their type.
const TYPED_SECTIONS: [(&str, elf::SectionType); 4] =
    [INIT_ARRAY, FINI_ARRAY, (".preinit_array", elf::SHT_PREINIT_ARRAY), (".note", elf::SHT_NOTE)];

impl Writer<'_> {
    /// Adds the variables that a module defines.
    pub(super) fn add_variables(&mut self, module: usize) -> Result<(), Error> {
        for (symbol, data) in self.modules[module].symbols.iter() {
            let Some(variable) = data.variable() else { continue };
            let Some(initializer) = &variable.initializer else { continue };
            match data.linkage {
                Linkage::AvailableExternally => {}
                // The value of a common symbol is its alignment.
                Linkage::Common if !variable.thread_local && is_zero(initializer) => {
                    let align = variable.align.into();
                    self.define_in(module, symbol, SymbolSection::Common, align, variable.size);
                }
                _ => self.add_variable(module, symbol, variable, initializer)?,
            }
        }
        Ok(())
    }

    fn add_variable(
        &mut self,
        module: usize,
        symbol: Symbol,
        variable: &Variable,
        initializer: &Initializer,
    ) -> Result<(), Error> {
        let symbols = &self.modules[module].symbols;
        let name = symbols.name(symbol);
        let is_zero = is_zero(initializer);
        let (family, kind) = standard_section(variable, initializer, is_zero);
        let section = match &symbols[symbol].section {
            Some(section) => self.requested_section(section, variable, initializer),
            None if self.options.data_sections => self.section(&format!("{family}.{name}"), kind),
            None => self.section(family, kind),
        };
        // An empty variable still has an address of its own.
        let size = variable.size.max(1);
        let refuse = |reason: &str| Err(Error::Object(format!("'{name}' {reason}")));
        let holds = self.kinds[&section];
        if holds == SectionKind::Text && is_written(variable, initializer) {
            return refuse("must be writable, but its section holds code");
        }
        if is_thread_local(holds) != variable.thread_local {
            return refuse("cannot share its section: only some of its variables are thread-local");
        }
        let place = if self.object.section(section).is_bss() {
            if !is_zero {
                return refuse("is not zero, but its section can hold only zeros");
            }
            let offset = self.object.append_section_bss(section, size, variable.align.into());
            Place { section, offset }
        } else {
            if size > MAX_INITIALIZED_SIZE {
                return refuse("has an initial value and is larger than 2 GiB");
            }
            let place = self.append(section, &initializer.bytes, variable.align);
            let zeros = (size as usize).saturating_sub(initializer.bytes.len());
            self.append(section, &vec![0; zeros], 1);
            place
        };
        self.define(module, symbol, place, variable.size);
        for pointer in &initializer.relocations {
            self.add_pointer(place.plus(pointer.offset), module, pointer.symbol, pointer.addend);
        }
        Ok(())
    }

    /// A section that the source names. It is writable if any of its variables needs that.
    fn requested_section(
        &mut self,
        name: &str,
        variable: &Variable,
        initializer: &Initializer,
    ) -> SectionId {
        let is_in = |family: &str| {
            name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let kind = match variable.thread_local {
            true if is_in(".tbss") => SectionKind::UninitializedTls,
            true => SectionKind::Tls,
            false if is_in(".bss") => SectionKind::UninitializedData,
            false => SectionKind::ReadOnlyData,
        };
        let section = self.section(name, kind);
        let own_type = TYPED_SECTIONS.into_iter().find(|(family, _)| is_in(family));
        if let SectionFlags::Elf { sh_type, sh_flags } = self.object.section_flags_mut(section) {
            *sh_type = own_type.map_or(*sh_type, |(_, own_type)| own_type);
            if is_written(variable, initializer) {
                *sh_flags |= elf::SHF_WRITE;
            }
        }
        section
    }

    /// Adds a module's constructors and destructors; the linker sorts them by their sections' names.
    pub(super) fn add_structors(&mut self, module: usize) {
        let Module { constructors, destructors, .. } = self.modules[module];
        for (structors, (family, sh_type)) in
            [(constructors, INIT_ARRAY), (destructors, FINI_ARRAY)]
        {
            for &Structor { function, priority } in structors {
                let name = match priority {
                    u16::MAX => family.into(),
                    _ => format!("{family}.{priority:05}"),
                };
                let section = self.section(&name, SectionKind::Data);
                let sh_flags = elf::SHF_ALLOC | elf::SHF_WRITE;
                self.object.section_mut(section).flags = SectionFlags::Elf { sh_type, sh_flags };
                let place = self.append(section, &[0; 8], 8);
                self.add_pointer(place, module, function, 0);
            }
        }
    }

    fn add_pointer(&mut self, at: Place, module: usize, symbol: Symbol, addend: i64) {
        let symbol = self.symbol(module, symbol);
        self.relocate(at, self.absolute_relocation(8), symbol, addend);
    }
}

fn is_zero(initializer: &Initializer) -> bool {
    initializer.relocations.is_empty() && initializer.bytes.iter().all(|&byte| byte == 0)
}

/// Whether the program or its loader writes to a variable.
fn is_written(variable: &Variable, initializer: &Initializer) -> bool {
    !variable.constant || !initializer.relocations.is_empty()
}

fn is_thread_local(section: SectionKind) -> bool {
    matches!(section, SectionKind::Tls | SectionKind::UninitializedTls)
}

fn standard_section(
    variable: &Variable,
    initializer: &Initializer,
    is_zero: bool,
) -> (&'static str, SectionKind) {
    match variable {
        Variable { thread_local: true, .. } if is_zero => (".tbss", SectionKind::UninitializedTls),
        Variable { thread_local: true, .. } => (".tdata", SectionKind::Tls),
        Variable { constant: true, .. } if initializer.relocations.is_empty() => {
            (".rodata", SectionKind::ReadOnlyData)
        }
        Variable { constant: true, .. } => (".data.rel.ro", SectionKind::ReadOnlyDataWithRel),
        _ if is_zero => (".bss", SectionKind::UninitializedData),
        _ => (".data", SectionKind::Data),
    }
}
