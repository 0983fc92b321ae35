//! Variables, aliases and the heads of functions.

use std::fmt::{self, Display};

use super::{BodyPrinter, Names, Printer, Style, global, list, quoted};
use crate::text::spelling::{ATTRIBUTES, OWN_ATTRIBUTE, cannot_print};
use crate::{
    Attributes, Function, Initializer, Linkage, ParamFacts, Passing, Signature, Structor, Symbol,
    SymbolKind, Variable, Visibility,
};

/// Up to this many final zeros are part of the string before them.
const SHORT_TAIL: u64 = 16;

impl Printer<'_> {
    pub(super) fn variable(&mut self, symbol: Symbol, variable: &Variable) {
        let Some(initializer) = &variable.initializer else { return self.declaration(symbol) };
        self.variable_head(symbol, Some(variable), true);
        match self.pieces(initializer, variable.size).as_slice() {
            [(ty, value)] => put!(self.out, "{ty} {value}"),
            pieces => {
                let members = pieces.iter().map(|(ty, value)| format!("{ty} {value}"));
                let types = pieces.iter().map(|(ty, _)| ty);
                put!(self.out, "<{{ {} }}> <{{ {} }}>", list(types), list(members));
            }
        }
        self.section(symbol, ",");
        put!(self.out, ", align {}", variable.align);
        self.symbol_position(symbol, ",");
        self.out.push('\n');
    }

    fn variable_head(&mut self, symbol: Symbol, variable: Option<&Variable>, is_defined: bool) {
        put!(self.out, "{} = ", global(self.module, symbol));
        if !is_defined && self.module.symbols[symbol].linkage != Linkage::Weak {
            self.out.push_str("external ");
        }
        self.linkage(symbol, is_defined);
        if variable.is_some_and(|variable| variable.thread_local) {
            self.out.push_str("thread_local ");
        }
        if self.has(symbol, Attributes::UNNAMED_ADDRESS) {
            self.out.push_str("unnamed_addr ");
        }
        let is_constant = variable.is_some_and(|variable| variable.constant);
        self.out.push_str(if is_constant { "constant " } else { "global " });
    }

    /// The type and the value of each run of bytes and each address.
    fn pieces(&self, initializer: &Initializer, size: u64) -> Vec<(String, String)> {
        let bytes = |start: u64, end: u64| {
            let given = initializer.bytes.iter().copied().skip(start as usize);
            let run: Vec<u8> = given.chain(std::iter::repeat(0)).take((end - start) as _).collect();
            (format!("[{} x i8]", run.len()), format!("c{}", quoted(&run)))
        };
        let (mut pieces, mut done) = (Vec::new(), 0);
        for relocation in &initializer.relocations {
            if relocation.offset > done {
                pieces.push(bytes(done, relocation.offset));
            }
            let base = global(self.module, relocation.symbol);
            pieces.push(match relocation.addend {
                0 => ("ptr".into(), base.to_string()),
                addend => ("ptr".into(), format!("getelementptr (i8, ptr {base}, i64 {addend})")),
            });
            done = relocation.offset + 8;
        }
        let nonzero = initializer.bytes.iter().rposition(|&b| b != 0).map_or(0, |i| i as u64 + 1);
        if nonzero > done {
            let end = if size <= nonzero + SHORT_TAIL { size.max(nonzero) } else { nonzero };
            pieces.push(bytes(done, end));
            done = end;
        }
        if size > done || pieces.is_empty() {
            pieces.push((format!("[{} x i8]", size - done), "zeroinitializer".into()));
        }
        pieces
    }

    pub(super) fn alias(&mut self, symbol: Symbol, target: Symbol) {
        put!(self.out, "{} = ", global(self.module, symbol));
        self.linkage(symbol, true);
        let ty = if self.module.symbols[target].signature().is_some() { "void ()" } else { "i8" };
        put!(self.out, "alias {ty}, ptr {}\n", global(self.module, target));
    }

    /// The variables in which LLVM lists constructors, destructors and symbols to keep.
    pub(super) fn special_lists(&mut self) {
        let module = self.module;
        let entry = |structor: &Structor| {
            let function = global(module, structor.function);
            format!("{{ i32 {}, ptr {function}, ptr null }}", structor.priority)
        };
        let is_kept =
            |&symbol: &Symbol| self.has(symbol, Attributes::USED) && module.is_defined(symbol);
        let kept = module.symbols.keys().filter(is_kept).map(|s| global(module, s).to_string());
        let lists: [(&str, &str, Vec<String>); 3] = [
            ("global_ctors", "{ i32, ptr, ptr }", module.constructors.iter().map(entry).collect()),
            ("global_dtors", "{ i32, ptr, ptr }", module.destructors.iter().map(entry).collect()),
            ("used", "ptr", kept.collect()),
        ];
        for (name, ty, entries) in lists.iter().filter(|(_, _, entries)| !entries.is_empty()) {
            let members = list(entries.iter().map(|entry| format!("{ty} {entry}")));
            put!(
                self.out,
                "@llvm.{name} = appending global [{} x {ty}] [{members}]",
                entries.len()
            );
            self.out.push_str(if *name == "used" { ", section \"llvm.metadata\"\n" } else { "\n" });
        }
    }

    /// Declares a symbol of any kind as if it were defined elsewhere.
    pub(super) fn declaration(&mut self, symbol: Symbol) {
        let data = &self.module.symbols[symbol];
        if let SymbolKind::Function { signature } = &data.kind {
            self.out.push_str("declare ");
            self.linkage(symbol, false);
            self.function_head(symbol, signature, |_| String::new());
        } else {
            self.variable_head(symbol, data.variable(), false);
            let (size, align) = data.variable().map_or((0, 1), |v| (v.size, v.align));
            put!(self.out, "[{size} x i8], align {align}");
        }
        self.out.push('\n');
    }

    pub(super) fn definition(&mut self, func: &Function) {
        let names = Names::new(self.module, func);
        self.out.push_str("define ");
        self.linkage(func.symbol(), true);
        self.function_head(func.symbol(), func.signature(), |index| {
            let word = |fact, word| if func.param_facts[index].contains(fact) { word } else { "" };
            let noalias = word(ParamFacts::NOALIAS, " noalias");
            let nonnull = word(ParamFacts::NONNULL, " nonnull");
            format!("{noalias}{nonnull} {}", names.value(func.param(index)))
        });
        self.section(func.symbol(), "");
        if let Some(align) = self.module.symbols[func.symbol()].code_align {
            put!(self.out, " align {align}");
        }
        if let Some(count) = func.entry_count {
            let node = self.node(format!("!\"function_entry_count\", i64 {count}"));
            put!(self.out, " !prof !{node}");
        }
        self.symbol_position(func.symbol(), "");
        self.out.push_str(" {\n");
        BodyPrinter::new(self, &names).blocks();
        self.out.push_str("}\n");
    }

    fn function_head(
        &mut self,
        symbol: Symbol,
        signature: &Signature,
        name: impl Fn(usize) -> String,
    ) {
        let result = signature.result;
        if self.has(symbol, Attributes::FRESH_RESULT) {
            self.out.push_str("noalias ");
        }
        let params = (signature.params.iter().enumerate())
            .map(|(index, param)| format!("{}{}{}", param.ty, passing(param.passing), name(index)))
            .chain(signature.variadic_after.map(|_| "...".into()));
        let extension = result_extension(result.passing);
        put!(
            self.out,
            "{extension}{} {}({})",
            result.ty,
            global(self.module, symbol),
            list(params)
        );
        self.function_attributes(self.module.symbols[symbol].attributes);
    }

    fn function_attributes(&mut self, attributes: Attributes) {
        use Attributes as A;
        if attributes.contains(A::UNNAMED_ADDRESS) {
            self.out.push_str(" unnamed_addr");
        }
        let mut unspelt = attributes - (A::USED | A::UNNAMED_ADDRESS | A::FRESH_RESULT);
        unspelt -= A::PRIVATE_ADDRESS | A::LIBRARY;
        for (attribute, word) in ATTRIBUTES.into_iter().filter(|(a, _)| attributes.contains(*a)) {
            put!(self.out, " {word}");
            unspelt -= attribute;
        }
        if self.style == Style::Llvm {
            self.out.push_str(" nounwind");
        }
        if attributes.contains(A::WILL_RETURN) {
            self.out.push_str(" willreturn");
            unspelt.set(A::WILL_RETURN, !cannot_print(attributes));
        }
        let effects = A::NO_READ | A::NO_WRITE | A::ARGUMENT_MEMORY;
        if attributes.intersects(effects) {
            let place = if attributes.contains(A::ARGUMENT_MEMORY) { "argmem: " } else { "" };
            let access = match (attributes.contains(A::NO_READ), attributes.contains(A::NO_WRITE)) {
                (true, true) => "none",
                (true, false) => "write",
                (false, true) => "read",
                (false, false) => "readwrite",
            };
            put!(self.out, " memory({place}{access})");
        }
        for (name, _) in (unspelt - effects).iter_names() {
            put!(self.out, " \"{OWN_ATTRIBUTE}{}\"", name.to_lowercase());
        }
    }

    fn linkage(&mut self, symbol: Symbol, is_defined: bool) {
        let data = &self.module.symbols[symbol];
        self.out.push_str(match (data.linkage, is_defined) {
            (Linkage::Weak, false) => "extern_weak ",
            (Linkage::External, _) | (_, false) => "",
            (Linkage::Internal, true) => "internal ",
            (Linkage::Weak, true) => "weak ",
            (Linkage::Common, true) => "common ",
            (Linkage::AvailableExternally, true) => "available_externally ",
        });
        self.out.push_str(match data.visibility {
            _ if data.linkage == Linkage::Internal => "",
            Visibility::Default => "",
            Visibility::Hidden => "hidden ",
            Visibility::Protected => "protected ",
        });
    }

    fn section(&mut self, symbol: Symbol, separator: &str) {
        if let Some(section) = &self.module.symbols[symbol].section {
            put!(self.out, "{separator} section {}", quoted(section.as_bytes()));
        }
    }

    fn symbol_position(&mut self, symbol: Symbol, separator: &str) {
        let loc = self.module.symbols[symbol].loc;
        if self.shows(loc) {
            let position = self.position(loc, None);
            put!(self.out, "{separator} !loc {position}");
        }
    }

    fn has(&self, symbol: Symbol, attribute: Attributes) -> bool {
        self.module.symbols[symbol].attributes.contains(attribute)
    }
}

/// What follows the type of a parameter or an argument.
pub(super) fn passing(passing: Passing) -> impl Display {
    fmt::from_fn(move |f| match passing {
        Passing::Plain => Ok(()),
        Passing::SignExtended => f.write_str(" signext"),
        Passing::ZeroExtended => f.write_str(" zeroext"),
        Passing::ByValue { size, align } => write!(f, " byval([{size} x i8]) align {align}"),
        Passing::ResultAddress => f.write_str(" sret([0 x i8])"),
    })
}

/// What precedes the type of a result.
pub(super) fn result_extension(passing: Passing) -> &'static str {
    match passing {
        Passing::SignExtended => "signext ",
        Passing::ZeroExtended => "zeroext ",
        _ => "",
    }
}
