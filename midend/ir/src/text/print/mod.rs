//! Writes modules and functions as text.

/// Appends formatted text to a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)+) => {{
        let _ = std::fmt::Write::write_fmt(&mut $out, format_args!($($format)+));
    }};
}

mod body;
mod inst;
mod names;
mod symbols;

use std::fmt::{self, Display};

use cranelift_entity::{EntitySet, SecondaryMap};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use body::BodyPrinter;
pub use names::Names;

use super::spelling::Spelled;
use crate::{Arch, FileId, Function, Inst, Loc, Module, Symbol, SymbolKind};

/// How much is spelt out. Both styles can be [read](super::read) back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// For LLVM's tools: complete, with each check as a test, a branch and a trap.
    Llvm,
    /// For people: each check is one line, and there are no positions or helper declarations.
    Brief,
}

/// The text of a module. Symbols that are neither defined nor referred to are left out.
pub fn print(module: &Module, style: Style) -> String {
    let mut printer = Printer::new(module, style);
    let needed = needed_symbols(module);
    let symbols = || module.symbols.keys().filter(|&symbol| needed.contains(symbol));
    for symbol in symbols() {
        match &module.symbols[symbol].kind {
            SymbolKind::Variable(variable) => printer.variable(symbol, variable),
            SymbolKind::Alias(target) => printer.alias(symbol, *target),
            SymbolKind::Function { .. } => {}
        }
    }
    printer.special_lists();
    for symbol in symbols().filter(|&symbol| module.symbols[symbol].signature().is_some()) {
        printer.blank_line();
        match module.body(symbol) {
            Some(func) => printer.definition(func),
            None => printer.declaration(symbol),
        }
    }
    printer.finish()
}

/// The text of a module that holds one function, and declarations of all that it refers to. The
/// function may be absent from `module`, and need not be valid.
pub fn print_function(module: &Module, func: &Function, style: Style) -> String {
    let mut printer = Printer::new(module, style);
    let mut used: Vec<Symbol> = func.used_symbols().filter(|&s| s != func.symbol()).collect();
    used.sort();
    used.into_iter().for_each(|symbol| printer.declaration(symbol));
    printer.blank_line();
    printer.definition(func);
    printer.finish()
}

/// One instruction, in the [brief](Style::Brief) style.
pub fn print_inst(names: &Names, inst: Inst) -> String {
    let mut printer = Printer::new(names.module, Style::Brief);
    BodyPrinter::new(&mut printer, names).operation(inst);
    printer.out.trim().into()
}

impl Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&print(self, Style::Llvm))
    }
}

fn needed_symbols(module: &Module) -> EntitySet<Symbol> {
    let mut needed = EntitySet::new();
    for symbol in module.symbols.keys().filter(|&symbol| module.is_defined(symbol)) {
        needed.insert(symbol);
        needed.extend(module.references(symbol));
    }
    needed.extend(module.constructors.iter().chain(&module.destructors).map(|s| s.function));
    needed
}

struct Printer<'m> {
    module: &'m Module,
    style: Style,
    out: String,
    /// Declarations and definitions of the functions that stand for operations.
    helpers: IndexSet<String, FxBuildHasher>,
    /// The numbered metadata nodes.
    nodes: IndexSet<String, FxBuildHasher>,
    /// The node of each file that has been mentioned.
    file_nodes: SecondaryMap<FileId, Option<usize>>,
}

impl<'m> Printer<'m> {
    fn new(module: &'m Module, style: Style) -> Self {
        let (mut out, helpers, nodes, file_nodes): (String, _, _, _) = Default::default();
        if style == Style::Llvm {
            let layout = match module.arch {
                Arch::X86_64 => "i64:64-i128:128-f80:128-n8:16:32:64-S128",
                Arch::Aarch64 => "i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
            };
            put!(out, "target datalayout = \"e-m:e-p270:32:32-p271:32:32-p272:64:64-{layout}\"\n");
        }
        if style == Style::Llvm || module.arch != Arch::default() {
            put!(out, "target triple = \"{}-unknown-linux-gnu\"\n\n", module.arch.spelling());
        }
        Self { module, style, out, helpers, nodes, file_nodes }
    }

    fn finish(mut self) -> String {
        for helper in std::mem::take(&mut self.helpers) {
            self.blank_line();
            put!(self.out, "{helper}\n");
        }
        if !self.nodes.is_empty() {
            self.blank_line();
        }
        for (number, node) in self.nodes.iter().enumerate() {
            put!(self.out, "!{number} = !{{{node}}}\n");
        }
        self.out
    }

    fn blank_line(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with("\n\n") {
            self.out.push('\n');
        }
    }

    fn helper(&mut self, text: impl FnOnce() -> String) {
        if self.style == Style::Llvm {
            self.helpers.insert(text());
        }
    }

    /// The number of the metadata node with these members.
    fn node(&mut self, members: String) -> usize {
        self.nodes.insert_full(members).0
    }

    fn shows(&self, loc: Loc) -> bool {
        self.style == Style::Llvm && loc.is_known()
    }

    /// A position as `!{file, line, column}`, with the node of its inlined call if it has one.
    fn position(&mut self, loc: Loc, site: Option<usize>) -> impl Display + use<> {
        let file = self.file_nodes[loc.file].unwrap_or_else(|| {
            let name = self.module.files.get(loc.file).map_or("", String::as_str);
            self.node(format!("!{}", quoted(name.as_bytes())))
        });
        self.file_nodes[loc.file] = Some(file);
        fmt::from_fn(move |f| {
            write!(f, "!{{!{file}, i32 {}, i32 {}", loc.line, loc.column)?;
            site.iter().try_for_each(|site| write!(f, ", !{site}"))?;
            f.write_str("}")
        })
    }
}

/// Bytes in double quotes, with `\XX` for those that need it.
fn quoted(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |f| {
        use fmt::Write;
        f.write_char('"')?;
        for &byte in bytes {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:02X}")?,
            }
        }
        f.write_char('"')
    })
}

/// A name without its sigil, quoted if it must be.
fn identifier(name: &str) -> impl Display {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"$._".contains(&byte))
        && name.starts_with(|first: char| !first.is_ascii_digit());
    fmt::from_fn(move |f| if is_plain { f.write_str(name) } else { quoted(name.as_bytes()).fmt(f) })
}

fn global(module: &Module, symbol: Symbol) -> impl Display {
    fmt::from_fn(move |f| write!(f, "@{}", identifier(module.symbols.name(symbol))))
}

/// Items with commas between them.
fn list<I: IntoIterator<Item: Display> + Clone>(items: I) -> impl Display {
    fmt::from_fn(move |f| {
        for (index, item) in items.clone().into_iter().enumerate() {
            write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
        }
        Ok(())
    })
}
