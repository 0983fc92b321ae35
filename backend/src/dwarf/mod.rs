//! Debugging information, as one unit of DWARF 4: lines, functions, inlined calls and variables.
//!
//! A local has a location only if it lives in a stack slot, as all do without optimisation.

mod layout;
mod scopes;
mod types;

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use gimli::write::{
    Address, AttributeValue as Attr, DwarfUnit, Expression, FileId, LineProgram, LineString, Range,
    RangeList, UnitEntryId,
};
use gimli::{DwAt, DwTag, Encoding, Format, LineEncoding, constants as dw};
use jib_ir::debug::{Compilation, Declaration};
use jib_ir::{Arch, Linkage, Loc, Module, Symbol};
use rustc_hash::FxHashMap;

use crate::code::Code;
pub(crate) use layout::{Layout, VariableSlot};

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };

/// The attributes for the file, the line and the column of a declaration, and of a call.
const DECLARED_AT: [DwAt; 3] = [dw::DW_AT_decl_file, dw::DW_AT_decl_line, dw::DW_AT_decl_column];
const CALLED_AT: [DwAt; 3] = [dw::DW_AT_call_file, dw::DW_AT_call_line, dw::DW_AT_call_column];

/// The unit in the making. Its addresses name symbols by their indices in the module.
struct Unit<'a> {
    module: &'a Module,
    dwarf: DwarfUnit,
    files: SecondaryMap<jib_ir::FileId, Option<FileId>>,
    types: types::Written,
    /// What the inlined copies of each function refer to.
    origins: FxHashMap<Symbol, UnitEntryId>,
    /// Each function by its source file's types and its name, for the sake of its static variables.
    owners: FxHashMap<(*const jib_ir::debug::Types, &'a str), UnitEntryId>,
}

/// Describes the functions of a module, and those of its variables that are in the object.
pub(crate) fn describe<'a>(
    module: &Module,
    compilation: &Compilation,
    functions: impl Iterator<Item = &'a Code>,
) -> DwarfUnit {
    let (files, types, origins, owners) = Default::default();
    let mut unit = Unit { module, dwarf: DwarfUnit::new(ENCODING), files, types, origins, owners };
    let (directory, source) =
        (line_string(&compilation.directory), line_string(&compilation.source));
    unit.dwarf.unit.line_program =
        LineProgram::new(ENCODING, LineEncoding::default(), directory, None, source, None);
    let root = unit.dwarf.unit.root();
    unit.set_text(root, dw::DW_AT_producer, concat!("jibc ", env!("CARGO_PKG_VERSION")));
    unit.set(root, dw::DW_AT_language, Attr::Language(dw::DW_LANG_C11));
    unit.set_text(root, dw::DW_AT_name, &compilation.source);
    unit.set_text(root, dw::DW_AT_comp_dir, &compilation.directory);
    let ranges: Vec<Range> = functions.map(|code| unit.function(code)).collect();
    if !ranges.is_empty() {
        unit.set(root, dw::DW_AT_low_pc, Attr::Address(Address::Constant(0)));
        unit.set_ranges(root, ranges);
    }
    module
        .symbols
        .keys()
        .filter(|&symbol| module.is_defined(symbol))
        .for_each(|symbol| unit.global(symbol));
    unit.dwarf
}

/// DWARF's strings can be neither empty nor hold a NUL.
fn line_string(text: &str) -> LineString {
    LineString::String(if text.is_empty() { ".".into() } else { text.replace('\0', "").into() })
}

fn address(symbol: Symbol) -> Address {
    Address::Symbol { symbol: symbol.as_u32() as usize, addend: 0 }
}

impl<'a> Unit<'a> {
    fn function(&mut self, code: &Code) -> Range {
        let (begin, length) = (address(code.symbol), code.bytes.len() as u64);
        let entry = self.subprogram(code.symbol);
        self.set(entry, dw::DW_AT_low_pc, Attr::Address(begin));
        self.set(entry, dw::DW_AT_high_pc, Attr::Udata(length));
        if let Some(Declaration { name, types, .. }) = self.declaration(code.symbol) {
            self.owners.insert((Arc::as_ptr(types), name), entry);
        }
        if let (Some(func), Some(layout)) = (self.module.body(code.symbol), &code.layout) {
            self.lines(code.symbol, layout, length);
            self.body(entry, func, layout, length);
        }
        Range::StartLength { begin, length }
    }

    fn subprogram(&mut self, symbol: Symbol) -> UnitEntryId {
        let entry = self.add(self.dwarf.unit.root(), dw::DW_TAG_subprogram);
        self.set(entry, dw::DW_AT_prototyped, Attr::FlagPresent);
        self.declare(entry, symbol);
        entry
    }

    fn global(&mut self, symbol: Symbol) {
        let (Some(variable), Some(declaration)) =
            (self.module.symbols[symbol].variable(), self.declaration(symbol))
        else {
            return;
        };
        let owner = declaration
            .owner
            .as_deref()
            .map(|owner| self.owners.get(&(Arc::as_ptr(&declaration.types), owner)).copied());
        let entry =
            self.add(owner.flatten().unwrap_or(self.dwarf.unit.root()), dw::DW_TAG_variable);
        self.declare(entry, symbol);
        let mut location = Expression::new();
        location.op_addr(address(symbol));
        match (variable.thread_local, self.module.arch) {
            (false, _) => {}
            (true, Arch::X86_64) => location.op(dw::DW_OP_GNU_push_tls_address),
            // Its linkers have no relocation for an offset into a thread's block.
            (true, Arch::Aarch64) => return,
        }
        self.set(entry, dw::DW_AT_location, Attr::Exprloc(location));
    }

    fn declaration(&self, symbol: Symbol) -> Option<&'a Declaration> {
        self.module.symbols[symbol].declaration.as_deref()
    }

    /// Gives an entry a symbol's name, position and type.
    fn declare(&mut self, entry: UnitEntryId, symbol: Symbol) {
        let (data, declaration) = (&self.module.symbols[symbol], self.declaration(symbol));
        self.set_text(
            entry,
            dw::DW_AT_name,
            declaration.map_or(self.module.symbols.name(symbol), |d| &d.name),
        );
        self.set_position(entry, data.loc, DECLARED_AT);
        if data.linkage != Linkage::Internal {
            self.set(entry, dw::DW_AT_external, Attr::FlagPresent);
        }
        if let Some(declaration) = declaration {
            self.set_type(
                entry,
                &types::Context { types: &declaration.types, instance: None },
                declaration.ty,
            );
        }
    }

    fn lines(&mut self, symbol: Symbol, layout: &Layout, length: u64) {
        let start = self.module.symbols[symbol].loc;
        self.dwarf.unit.line_program.begin_sequence(Some(address(symbol)));
        let mut is_in_prologue = true;
        for (offset, loc) in layout.rows().filter(|(_, loc)| loc.is_known()) {
            let file = self.file(loc.file);
            let row = self.dwarf.unit.line_program.row();
            (row.address_offset, row.file, row.line, row.column) =
                (offset, file, loc.line.into(), loc.column.into());
            row.prologue_end = loc != start && std::mem::take(&mut is_in_prologue);
            self.dwarf.unit.line_program.generate_row();
        }
        self.dwarf.unit.line_program.end_sequence(length);
    }

    fn file(&mut self, file: jib_ir::FileId) -> FileId {
        let program = &mut self.dwarf.unit.line_program;
        *self.files[file].get_or_insert_with(|| {
            program.add_file(
                line_string(&self.module.files[file]),
                program.default_directory(),
                None,
            )
        })
    }

    fn add(&mut self, parent: UnitEntryId, tag: DwTag) -> UnitEntryId {
        self.dwarf.unit.add(parent, tag)
    }

    fn set(&mut self, entry: UnitEntryId, name: DwAt, value: Attr) {
        self.dwarf.unit.get_mut(entry).set(name, value);
    }

    fn set_text(&mut self, entry: UnitEntryId, name: DwAt, text: &str) {
        self.set(entry, name, Attr::String(text.replace('\0', "").into()));
    }

    fn set_position(&mut self, entry: UnitEntryId, loc: Loc, [file, line, column]: [DwAt; 3]) {
        if loc.is_known() {
            let index = self.file(loc.file);
            self.set(entry, file, Attr::FileIndex(Some(index)));
            self.set(entry, line, Attr::Udata(loc.line.into()));
            self.set(entry, column, Attr::Udata(loc.column.into()));
        }
    }

    fn set_ranges(&mut self, entry: UnitEntryId, ranges: Vec<Range>) {
        let list = self.dwarf.unit.ranges.add(RangeList(ranges));
        self.set(entry, dw::DW_AT_ranges, Attr::RangeListRef(list));
    }
}
