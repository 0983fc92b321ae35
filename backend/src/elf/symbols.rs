//! The symbol table. A symbol enters it when it is first defined or referred to.

use jib_ir::{Linkage, Module, Symbol, SymbolData, SymbolKind, Visibility};
use object::write::{SymbolId, SymbolSection};
use object::{SymbolFlags, SymbolScope, elf};

use super::{Place, Writer};
use crate::Error;

/// ELF's names end at the first zero byte.
pub(super) fn check_names(module: &Module) -> Result<(), Error> {
    let mut names = (module.symbols.iter())
        .flat_map(|(symbol, data)| [Some(module.symbols.name(symbol)), data.section.as_deref()])
        .flatten();
    match names.find(|name| name.contains('\0')) {
        Some(name) => Err(Error::Object(format!("the name {name:?} holds a zero byte"))),
        None => Ok(()),
    }
}

impl<'a> Writer<'a> {
    /// The entry for a symbol of a module.
    pub(super) fn symbol(&mut self, module: usize, symbol: Symbol) -> SymbolId {
        if let Some(id) = self.symbols[module][symbol] {
            return id;
        }
        let symbols = &self.modules[module].symbols;
        let (name, data) = (symbols.name(symbol), &symbols[symbol]);
        let id = match data.linkage {
            Linkage::Internal => self.add_symbol(name, SymbolScope::Compilation),
            _ => self.global(name),
        };
        if self.object.symbol(id).is_undefined() {
            // Of a reference, the linker wants to know only whether it is thread-local.
            let kind = Some(elf_type(data)).filter(|&kind| kind == elf::STT_TLS);
            self.describe(id, data, kind.unwrap_or(elf::STT_NOTYPE));
        }
        self.symbols[module][symbol] = Some(id);
        id
    }

    /// The entry for a name that other objects can see.
    pub(super) fn global(&mut self, name: &'a str) -> SymbolId {
        if let Some(&id) = self.globals.get(name) {
            return id;
        }
        let id = self.add_symbol(name, SymbolScope::Dynamic);
        self.globals.insert(name, id);
        id
    }

    /// The entry for a function of the runtime, which may be local to a part that came along.
    pub(super) fn runtime_function(&mut self, name: &'a str) -> SymbolId {
        let mut parts = self.modules.iter().enumerate().skip(1);
        match parts.find_map(|(index, part)| Some((index, part.symbols.find(name)?))) {
            Some((part, symbol)) => self.symbol(part, symbol),
            None => self.global(name),
        }
    }

    /// Says where a symbol is.
    pub(super) fn define(&mut self, module: usize, symbol: Symbol, place: Place, size: u64) {
        self.define_in(module, symbol, SymbolSection::Section(place.section), place.offset, size);
    }

    /// Says where a symbol is, which need not be an ordinary section.
    pub(super) fn define_in(
        &mut self,
        module: usize,
        symbol: Symbol,
        section: SymbolSection,
        value: u64,
        size: u64,
    ) {
        let id = self.symbol(module, symbol);
        let module = self.modules[module];
        let kind = elf_type(&module.symbols[module.symbols.resolve(symbol)]);
        self.describe(id, &module.symbols[symbol], kind);
        let entry = self.object.symbol_mut(id);
        (entry.section, entry.value, entry.size) = (section, value, size);
    }

    /// Names code that only this object uses.
    pub(super) fn define_local_code(&mut self, name: &str, place: Place, size: u64) -> SymbolId {
        let id = self.add_symbol(name, SymbolScope::Compilation);
        self.object.symbol_mut(id).kind = object::SymbolKind::Text;
        self.object.set_symbol_data(id, place.section, place.offset, size);
        id
    }

    /// Gives each alias the place of its target, which must have one by now.
    pub(super) fn add_aliases(&mut self, module: usize) -> Result<(), Error> {
        let symbols = &self.modules[module].symbols;
        for (alias, data) in symbols.iter() {
            if let SymbolKind::Alias(_) = data.kind {
                let target = self.symbol(module, symbols.resolve(alias));
                let target = self.object.symbol(target);
                if !matches!(target.section, SymbolSection::Section(_)) {
                    return Err(Error::Object(format!(
                        "'{}' is an alias of a symbol that is common or not defined here",
                        symbols.name(alias)
                    )));
                }
                self.define_in(module, alias, target.section, target.value, target.size);
            }
        }
        Ok(())
    }

    fn add_symbol(&mut self, name: &str, scope: SymbolScope) -> SymbolId {
        self.object.add_symbol(object::write::Symbol {
            name: name.into(),
            value: 0,
            size: 0,
            kind: object::SymbolKind::Unknown,
            scope,
            weak: false,
            section: SymbolSection::Undefined,
            flags: SymbolFlags::None,
        })
    }

    fn describe(&mut self, id: SymbolId, data: &SymbolData, kind: elf::SymbolType) {
        let binding = match data.linkage {
            Linkage::Internal => elf::STB_LOCAL,
            Linkage::Weak => elf::STB_WEAK,
            Linkage::External | Linkage::Common | Linkage::AvailableExternally => elf::STB_GLOBAL,
        };
        let visibility = match data.visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Protected => elf::STV_PROTECTED,
        };
        self.object.symbol_mut(id).flags = SymbolFlags::Elf {
            st_info: elf::SymbolInfo::new(binding, kind),
            st_other: visibility.into(),
        };
    }
}

fn elf_type(data: &SymbolData) -> elf::SymbolType {
    match &data.kind {
        SymbolKind::Function { .. } => elf::STT_FUNC,
        SymbolKind::Variable(variable) if variable.thread_local => elf::STT_TLS,
        SymbolKind::Variable(_) => elf::STT_OBJECT,
        SymbolKind::Alias(_) => elf::STT_NOTYPE,
    }
}
