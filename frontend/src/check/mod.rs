//! The type checker: applies C's rules to the syntax tree and builds the [typed tree](crate::tree).
//!
//! It makes one pass in source order. Whatever is wrong is reported once and then stands as
//! [`Type::ERROR`], about which nothing more is said. What Jib leaves out of C is refused only at
//! the end, by [`finish`], when it is known which code can run.

mod attribute;
mod builtin;
mod constant;
mod declaration;
mod expr;
mod finish;
mod initializer;
mod lint;
mod scope;
mod stmt;
mod suggest;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use jib_syntax::ast::{self, ExternalDeclaration};
use jib_syntax::preprocess::Capability;
use jib_syntax::{Diagnostic, Name, Names, Pragma, SourceMap, Span, Visibility};
use rustc_hash::FxHashMap;

use crate::Options;
use crate::tree::{Body, ExprId, Symbol, SymbolId, Unit};
use crate::types::{Type, Types};
use declaration::{FunctionState, SymbolNotes};
use scope::Scopes;

/// Checks a translation unit. The tree comes back unless a diagnostic is an error.
pub fn check(
    unit: &ast::TranslationUnit,
    names: &mut Names,
    sources: &SourceMap,
    options: &Options,
) -> (Option<Unit>, Vec<Diagnostic>) {
    let mut types = Types::new(options.target);
    let va_list = builtin::define_va_list(&mut types, names);
    let mut checker = Checker {
        tree: &unit.tree,
        names,
        sources,
        options,
        types,
        va_list,
        scopes: Scopes::default(),
        symbols: PrimaryMap::new(),
        notes: SecondaryMap::new(),
        linked: SecondaryMap::new(),
        strings: FxHashMap::default(),
        library: FxHashMap::default(),
        weak_names: Vec::new(),
        visibility: None,
        body: Body::default(),
        function: FunctionState::default(),
        refusals: FxHashMap::default(),
        dead_depth: 0,
        prototype_depth: 0,
        in_static_initializer: false,
        diagnostics: Vec::new(),
        error_count: 0,
    };
    for item in &unit.items {
        checker.external_declaration(item);
    }
    let (unit, mut diagnostics) = checker.finish();
    if unit.is_none() {
        // The use of a name may be in the very code that is wrong.
        diagnostics
            .retain(|found| !found.warning_name.is_some_and(|name| name.starts_with("unused")));
    }
    (unit, diagnostics)
}

/// The answer to `__has_builtin(name)`, `__has_attribute(name)` or `__has_feature(name)`.
pub fn supports(capability: Capability, name: &str) -> bool {
    match capability {
        Capability::Builtin => builtin::exists(name),
        Capability::Attribute => attribute::is_supported(name),
        Capability::Feature => matches!(
            name,
            "c_alignas"
                | "c_alignof"
                | "c_atomic"
                | "c_generic_selections"
                | "c_static_assert"
                | "c_thread_local"
                | "c_fixed_enum"
                | "attribute_deprecated_with_message"
        ),
    }
}

struct Checker<'a> {
    /// The tree that syntax ids refer to: the unit's, or that of the body being checked.
    tree: &'a ast::Tree,
    names: &'a Names,
    sources: &'a SourceMap,
    options: &'a Options,
    types: Types,
    va_list: Type,
    scopes: Scopes,
    symbols: PrimaryMap<SymbolId, Symbol>,
    notes: SecondaryMap<SymbolId, SymbolNotes>,
    /// The symbol that a name with linkage denotes, whether or not it is in scope.
    linked: SecondaryMap<Name, Option<SymbolId>>,
    /// String literals, by element type and bytes.
    strings: FxHashMap<(Type, Vec<u8>), SymbolId>,
    /// The C library's functions that built-ins have called.
    library: FxHashMap<&'a str, SymbolId>,
    /// From `#pragma weak`.
    weak_names: Vec<Name>,
    /// From `#pragma GCC visibility`.
    visibility: Option<Visibility>,
    /// The function being built; at file scope, room for constant expressions.
    body: Body,
    function: FunctionState,
    /// What to say if one of these placeholders turns out to be code that can run.
    refusals: FxHashMap<(SymbolId, ExprId), Diagnostic>,
    /// Above zero in code that is never evaluated, where warnings about values would be noise.
    dead_depth: u32,
    /// Above zero among the parameters of a declaration that is not a definition.
    prototype_depth: u32,
    in_static_initializer: bool,
    diagnostics: Vec<Diagnostic>,
    error_count: usize,
}

impl<'a> Checker<'a> {
    fn external_declaration(&mut self, item: &'a ExternalDeclaration) {
        match item {
            ExternalDeclaration::Declaration(declaration) => {
                self.declaration(declaration, &mut Vec::new());
            }
            ExternalDeclaration::Function(definition) => self.function_definition(definition),
            ExternalDeclaration::StaticAssert(assertion) => self.static_assert(*assertion),
            ExternalDeclaration::Asm(span) => self.error(*span, "inline assembly is not supported"),
            ExternalDeclaration::Pragma(Pragma::Visibility(visibility), _) => {
                self.visibility = *visibility;
            }
            ExternalDeclaration::Pragma(Pragma::Weak(name), _) => self.weak_names.push(*name),
            ExternalDeclaration::Pragma(Pragma::Pack(_), _) => {}
        }
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.error_count += usize::from(diagnostic.is_error());
        self.diagnostics.push(diagnostic);
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    /// Reports an error together with the earlier code that it conflicts with.
    fn conflict(&mut self, span: Span, message: String, earlier: Span, remark: &str) {
        self.report(Diagnostic::error(span, message).with_label(earlier, remark));
    }

    fn warn(&mut self, name: &'static str, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::warning(name, span, message));
    }

    /// Warns about something that matters only if the code runs.
    fn warn_if_live(&mut self, name: &'static str, span: Span, message: impl Into<String>) {
        if self.dead_depth == 0 {
            self.warn(name, span, message);
        }
    }

    /// Runs `check` on code that is never evaluated if `is_dead`.
    fn maybe_dead<T>(&mut self, is_dead: bool, check: impl FnOnce(&mut Self) -> T) -> T {
        self.dead_depth += u32::from(is_dead);
        let result = check(self);
        self.dead_depth -= u32::from(is_dead);
        result
    }

    /// Runs `check` on an operand of which only the type matters.
    fn unevaluated<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.maybe_dead(true, check)
    }

    /// Whether the current expression is of no use unless it is a constant.
    fn needs_constant(&self) -> bool {
        self.in_static_initializer || self.scopes.is_file_scope()
    }

    fn text(&self, name: Name) -> &'a str {
        self.names.text(name)
    }

    fn quoted(&self, ty: Type) -> String {
        self.types.quoted(ty, self.names)
    }
}
