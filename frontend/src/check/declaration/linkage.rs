//! Functions and static objects: linkage, redeclaration and definition (C17 6.2.2, 6.9.2).

use jib_ir::Attributes as Flags;
use jib_syntax::ast::{Identifier, StorageClass};
use jib_syntax::{Diagnostic, Name, Span};

use super::Declared;
use crate::Checks;
use crate::check::Checker;
use crate::check::attribute::Format;
use crate::check::scope::Entity;
use crate::limits;
use crate::tree::{Data, Definition, Linkage, Symbol, SymbolId};
use crate::types::Type;

/// What the checker remembers about a symbol, beyond what lowering needs.
#[derive(Clone, Default)]
pub(in crate::check) struct SymbolNotes {
    /// It has a body, an initialiser or an alias target.
    pub is_defined: bool,
    /// It has a tentative definition.
    pub is_tentative: bool,
    pub is_string: bool,
    pub is_referenced: bool,
    pub maybe_unused: bool,
    pub deprecated: bool,
    pub must_use: bool,
    /// A declaration at file scope lacks `inline` or has `extern`.
    pub has_external_declaration: bool,
    /// A declaration has `inline` without `extern`, or the definition lacks `inline`.
    pub has_gnu_definition: bool,
    pub gnu_inline: bool,
    pub common: Option<bool>,
    /// The checks that it does not opt out of.
    pub checks: Checks,
    pub format: Option<Format>,
    /// The name that its `alias` attribute gives.
    pub alias: Option<Box<str>>,
}

impl<'a> Checker<'a> {
    pub fn new_symbol(
        &mut self,
        name: Option<Name>,
        ty: Type,
        span: Span,
        linkage: Linkage,
    ) -> SymbolId {
        self.symbols.push(Symbol {
            name,
            link_name: String::new(),
            ty,
            span,
            linkage,
            visibility: None,
            weak: false,
            thread_local: false,
            section: None,
            alignment: None,
            owner: None,
            attributes: Flags::empty(),
            constructor: None,
            destructor: None,
            definition: Definition::None,
        })
    }

    /// A nameless object. If it is read-only, its address need not be unique (C17 6.5.2.5p7).
    pub fn new_literal(&mut self, ty: Type, span: Span, data: Data) -> SymbolId {
        let id = self.new_symbol(None, ty, span, Linkage::Internal);
        if data.read_only {
            self.symbols[id].attributes |= Flags::UNNAMED_ADDRESS;
        }
        self.symbols[id].definition = Definition::Data(data);
        id
    }

    /// Declares a function, or an object that has linkage.
    pub(super) fn declare_linked(&mut self, declared: &Declared<'a>, has_body: bool) -> SymbolId {
        let Declared { name, specifiers, .. } = *declared;
        self.verify_storage_class(declared);
        let is_static = specifiers.storage == Some(StorageClass::Static);
        let earlier = self.linked[name.name].filter(|&earlier| self.redeclare(earlier, declared));
        let id = earlier.unwrap_or_else(|| {
            let linkage = if is_static { Linkage::Internal } else { Linkage::External };
            let id = self.new_symbol(Some(name.name), declared.ty, name.span, linkage);
            self.symbols[id].thread_local = specifiers.is_thread_local;
            self.symbols[id].visibility = self.visibility;
            self.linked[name.name] = Some(id);
            self.recognize_library_function(id, self.text(name.name));
            id
        });
        let is_extern = specifiers.storage == Some(StorageClass::Extern);
        let notes = &mut self.notes[id];
        notes.has_external_declaration |=
            self.scopes.is_file_scope() && (is_extern || !specifiers.is_inline);
        notes.has_gnu_definition |= if specifiers.is_inline { !is_extern } else { has_body };
        self.apply_to_symbol(id, declared);

        match self.scopes.ordinary.find_here(name.name).map(|binding| binding.meaning) {
            Some(Entity::Symbol(other)) if self.symbols[other].owner.is_none() => {
                self.scopes.ordinary.declare(name.name, name.span, Entity::Symbol(id));
            }
            _ => self.bind(name, Entity::Symbol(id)),
        }
        id
    }

    fn verify_storage_class(&mut self, declared: &Declared<'a>) {
        let Declared { name, ty, specifiers, .. } = *declared;
        let is_function = self.types.is_function(ty);
        let message = match specifiers.storage {
            Some(StorageClass::Register) if declared.asm_label.is_some() => {
                "variables in named registers are not supported"
            }
            Some(StorageClass::Auto | StorageClass::Register | StorageClass::Typedef) => {
                "only 'static' and 'extern' are allowed on a function or at file scope"
            }
            Some(StorageClass::Static) if !self.scopes.is_file_scope() => {
                "a function declared in a block cannot be 'static'"
            }
            _ if is_function && specifiers.is_thread_local => {
                "a function cannot be '_Thread_local'"
            }
            _ if self.types.is_variably_modified(ty) => {
                "the type of a name with linkage cannot depend on a run-time length"
            }
            _ => return,
        };
        self.error(name.span, message);
    }

    /// Merges a declaration into the symbol `id`, or reports why it cannot be the same entity.
    fn redeclare(&mut self, id: SymbolId, declared: &Declared<'a>) -> bool {
        let Declared { name, ty, specifiers, .. } = *declared;
        let symbol = &self.symbols[id];
        let (text, earlier_span) = (self.text(name.name), symbol.span);
        let is_function = self.types.is_function(ty);
        if !self.types.compatible(ty, symbol.ty) {
            let error = Diagnostic::error(name.span, format!("conflicting types for '{text}'"))
                .with_caption(format!("declared here as {}", self.quoted(ty)))
                .with_label(
                    earlier_span,
                    format!("declared earlier as {}", self.quoted(symbol.ty)),
                );
            self.report(error);
            return false;
        }
        let mismatch = match (symbol.linkage, specifiers.storage) {
            (Linkage::External, Some(StorageClass::Static)) => Some(("static", "non-static")),
            (Linkage::Internal, None) if !is_function => Some(("non-static", "static")),
            _ if specifiers.is_thread_local && !symbol.thread_local => {
                Some(("thread-local", "shared"))
            }
            _ if !specifiers.is_thread_local && symbol.thread_local => {
                Some(("shared", "thread-local"))
            }
            _ => None,
        };
        if let Some((new, old)) = mismatch {
            let message = format!("{new} declaration of '{text}' follows a {old} declaration");
            self.conflict(name.span, message, earlier_span, "the earlier declaration");
        }
        self.symbols[id].ty = self.types.composite(ty, self.symbols[id].ty);
        true
    }

    fn apply_to_symbol(&mut self, id: SymbolId, declared: &Declared<'a>) {
        let attributes = &declared.attributes;
        let is_function = self.types.is_function(declared.ty);
        let symbol = &mut self.symbols[id];
        symbol.attributes |=
            if is_function { attributes.flags } else { attributes.flags & Flags::USED };
        symbol.weak |= attributes.weak;
        symbol.alignment = symbol.alignment.max(attributes.alignment);
        symbol.visibility = attributes.visibility.or(symbol.visibility);
        if is_function {
            symbol.constructor = attributes.constructor.or(symbol.constructor);
            symbol.destructor = attributes.destructor.or(symbol.destructor);
        }
        if attributes.section.is_some() {
            symbol.section.clone_from(&attributes.section);
        }
        if let Some(label) = &declared.asm_label {
            symbol.link_name.clone_from(label);
        }
        if attributes.weak && symbol.linkage == Linkage::Internal {
            self.error(declared.name.span, "a weak symbol cannot be 'static'");
        }
        let notes = &mut self.notes[id];
        notes.maybe_unused |= attributes.maybe_unused;
        notes.deprecated |= attributes.deprecated;
        notes.must_use |= attributes.must_use;
        notes.gnu_inline |= attributes.gnu_inline;
        notes.common = attributes.common.or(notes.common);
        notes.format = attributes.format.or(notes.format);
        notes.checks = notes.checks.intersection(attributes.checks);
        if let Some(target) = &attributes.alias {
            notes.alias = Some(target.as_str().into());
            self.begin_definition(id, declared.name);
        }
    }

    /// Notes that `id` is being defined, which may happen once.
    pub(super) fn begin_definition(&mut self, id: SymbolId, name: Identifier) {
        if std::mem::replace(&mut self.notes[id].is_defined, true) {
            let message = format!("redefinition of '{}'", self.text(name.name));
            self.conflict(name.span, message, self.symbols[id].span, "the earlier definition");
        }
        self.symbols[id].span = name.span;
    }

    pub(super) fn declare_linked_object(&mut self, declared: &Declared<'a>) {
        let id = self.declare_linked(declared, false);
        let is_extern = declared.specifiers.storage == Some(StorageClass::Extern);
        if declared.initializer.is_none() {
            self.notes[id].is_tentative |= !is_extern;
        } else if self.scopes.is_file_scope() {
            self.define_object(id, declared);
        } else {
            self.error(declared.name.span, "an 'extern' variable in a block cannot be initialized");
        }
    }

    pub(super) fn declare_static_local(&mut self, declared: &Declared<'a>) {
        let Declared { name, mut ty, .. } = *declared;
        if self.types.has_variable_size(ty) {
            ty = self.bad_type(name.span, "the length of a 'static' array must be a constant");
        }
        let id = self.new_symbol(Some(name.name), ty, name.span, Linkage::Internal);
        self.symbols[id].owner = self.function.symbol;
        self.symbols[id].thread_local = declared.specifiers.is_thread_local;
        self.apply_to_symbol(id, declared);
        self.bind(name, Entity::Symbol(id));
        self.define_object(id, declared);
    }

    fn define_object(&mut self, id: SymbolId, declared: &Declared<'a>) {
        self.begin_definition(id, declared.name);
        let mut ty = self.symbols[id].ty;
        let is_sized_later = declared.initializer.is_some() && self.types.is_array(ty);
        if !is_sized_later && !self.require_complete_variable(ty, declared.name) {
            self.symbols[id].ty = Type::ERROR;
            return;
        }
        let mut data = Data::default();
        if let Some(initializer) = declared.initializer {
            (ty, data) = self.static_initializer(ty, initializer);
        }
        self.symbols[id].ty = ty;
        self.set_data(id, data);
    }

    /// Completes the definition of a static object, whose type is final.
    pub fn set_data(&mut self, id: SymbolId, mut data: Data) {
        let Symbol { ty, span, .. } = self.symbols[id];
        data.size = data.size.max(self.types.size(ty).unwrap_or(0));
        data.read_only = ty.is_const() && !ty.is_volatile();
        if data.size > limits::STATIC_OBJECT_SIZE {
            let limit = limits::STATIC_OBJECT_SIZE >> 30;
            self.error(span, format!("the object is larger than the limit of {limit} GiB"));
        }
        self.symbols[id].definition = Definition::Data(data);
    }
}
