//! Declarations (C17 6.7): sends each declarator to the code for its kind of entity.

mod declarator;
mod enumeration;
mod function;
mod linkage;
mod local;
mod record;
mod tag;

use jib_ir::Attributes as Flags;
use jib_syntax::Diagnostic;
use jib_syntax::ast::{self, Identifier, StorageClass, TypeSpecifier};

pub(super) use function::FunctionState;
pub(super) use linkage::SymbolNotes;

use super::Checker;
use super::attribute::Attributes;
use super::scope::Entity;
use crate::tree::{ExprId, StmtId};
use crate::types::{Type, TypeKind};

/// One declared name, with all that its specifiers and declarator say.
struct Declared<'a> {
    name: Identifier,
    ty: Type,
    specifiers: &'a ast::Specifiers,
    attributes: Attributes,
    asm_label: Option<String>,
    initializer: Option<Init>,
}

/// The initialiser of a declarator.
#[derive(Clone, Copy)]
pub(super) enum Init {
    Written(ast::Initializer),
    /// Checked already, to infer the type from it.
    Checked(ExprId),
}

impl<'a> Checker<'a> {
    /// Checks a declaration, and appends what it does at run time to `out`.
    pub fn declaration(&mut self, declaration: &'a ast::Declaration, out: &mut Vec<StmtId>) {
        let specifiers = &declaration.specifiers;
        if declaration.declarators.is_empty() {
            return self.lone_specifiers(specifiers);
        }
        let is_inferred = matches!(specifiers.ty, TypeSpecifier::Inferred);
        let base = (!is_inferred).then(|| self.specified_type(specifiers));
        for item in &declaration.declarators {
            let Some(name) = item.declarator.name else { continue };
            let (base, initializer) = match base {
                Some(base) => (base, item.initializer.map(Init::Written)),
                None => self.inferred_type(specifiers, item),
            };
            let (ty, attributes) = self.declared_type(specifiers, base, &item.declarator);
            self.flush_lengths(out);
            let asm_label = item.asm_label.and_then(|label| self.string_text(label));
            self.declare(
                Declared { name, ty, specifiers, attributes, asm_label, initializer },
                out,
            );
        }
    }

    fn lone_specifiers(&mut self, specifiers: &'a ast::Specifiers) {
        match specifiers.ty {
            TypeSpecifier::Record(id) => drop(self.record_type(&self.tree[id], true)),
            TypeSpecifier::Enum(id) => drop(self.enum_type(&self.tree[id])),
            TypeSpecifier::Error => {}
            _ => self.warn(
                "missing-declarations",
                specifiers.span,
                "declaration does not declare anything",
            ),
        }
    }

    fn inferred_type(
        &mut self,
        specifiers: &ast::Specifiers,
        item: &ast::InitDeclarator,
    ) -> (Type, Option<Init>) {
        match item.initializer {
            Some(ast::Initializer::Expr(expr)) if item.declarator.derivations.is_empty() => {
                let value = self.value(expr);
                let ty =
                    self.qualified(self.body[value].ty, specifiers.qualifiers, specifiers.span);
                (ty, Some(Init::Checked(value)))
            }
            _ => {
                let message = "a type can be inferred only in the form 'name = expression'";
                self.error(item.declarator.span, message);
                (Type::ERROR, None)
            }
        }
    }

    fn declare(&mut self, declared: Declared<'a>, out: &mut Vec<StmtId>) {
        let Declared { name, ty, specifiers, .. } = declared;
        let is_typedef = specifiers.storage == Some(StorageClass::Typedef);
        let is_function = self.types.is_function(ty);
        if declared.initializer.is_some() && (is_typedef || is_function) {
            self.error(name.span, "only a variable can be initialized");
        }
        if specifiers.is_inline && !is_function && !self.types.is_error(ty) {
            self.error(name.span, "only a function can be 'inline'");
        }
        if self.types.is_variably_modified(ty) && !self.types.has_variable_size(ty) {
            self.open_guard(name.span, "a variably modified type", None);
        }
        match specifiers.storage {
            _ if is_typedef => self.declare_typedef(&declared),
            _ if is_function => drop(self.declare_linked(&declared, false)),
            _ if self.scopes.is_file_scope() => self.declare_linked_object(&declared),
            Some(StorageClass::Extern) => self.declare_linked_object(&declared),
            Some(StorageClass::Static) => self.declare_static_local(&declared),
            _ => self.declare_automatic(&declared, out),
        }
    }

    fn declare_typedef(&mut self, declared: &Declared<'a>) {
        let Declared { name, mut ty, ref attributes, .. } = *declared;
        if let Some(earlier) = self.scopes.ordinary.find_here(name.name)
            && let Entity::Typedef(earlier_type) = earlier.meaning
        {
            if !self.types.compatible(ty, earlier_type) {
                let (new, old) = (self.quoted(ty), self.types.alias(earlier_type));
                let old = self.quoted(
                    old.map_or(earlier_type, |old| old.target.with(earlier_type.qualifiers())),
                );
                let message = format!("typedef redefinition with different types ({new} vs {old})");
                self.conflict(name.span, message, earlier.span, "the earlier definition");
            }
            return;
        }
        if let Some(alignment) = attributes.alignment {
            ty = self.types.aligned(ty, alignment);
        }
        if let TypeKind::Record(record) = self.types.kind(ty) {
            self.types[record].transparent |= attributes.transparent_union;
        }
        if attributes.packed {
            let warning = Diagnostic::warning(
                "ignored-attributes",
                name.span,
                "'packed' has no effect on a typedef name",
            );
            self.report(warning.with_help("put it after 'struct' or after the closing brace"));
        }
        if self.types.has_variable_size(ty) {
            self.open_guard(name.span, "a variably modified type", None);
        }
        let ty = self.types.named(name.name, ty);
        self.bind(name, Entity::Typedef(ty));
    }

    /// Declares a name that may not be declared twice in one scope.
    fn bind(&mut self, name: Identifier, entity: Entity) {
        if let Some(earlier) = self.scopes.ordinary.find_here(name.name)
            && !matches!(earlier.meaning, Entity::Error)
        {
            let text = self.text(name.name);
            let same_kind =
                std::mem::discriminant(&entity) == std::mem::discriminant(&earlier.meaning);
            let kind = if same_kind { "" } else { " as a different kind of symbol" };
            let message = format!("redefinition of '{text}'{kind}");
            self.conflict(name.span, message, earlier.span, "the earlier definition");
        }
        self.scopes.ordinary.declare(name.name, name.span, entity);
    }

    /// Whether a variable can have the type `ty`; reports it otherwise.
    pub fn require_complete_variable(&mut self, ty: Type, name: Identifier) -> bool {
        if self.types.is_complete(ty) {
            return true;
        }
        if self.types.is_array(ty) {
            let text = self.text(name.name);
            self.error(name.span, format!("the array '{text}' needs a length or an initializer"));
        } else {
            self.incomplete(ty, name.span, "variable has");
        }
        false
    }

    /// Reports "`subject` incomplete type `ty`", and where the type was declared.
    pub fn incomplete(&mut self, ty: Type, span: jib_syntax::Span, subject: &str) {
        let error =
            Diagnostic::error(span, format!("{subject} incomplete type {}", self.quoted(ty)));
        self.report(match self.types.record(ty) {
            Some(record) => error.with_label(record.span, "declared here, and not defined yet"),
            None => error,
        });
    }

    pub fn static_assert(&mut self, assertion: ast::StaticAssert) {
        if self.integer_constant(assertion.condition) == Some(0) {
            let reason = assertion.message.and_then(|message| self.string_text(message));
            let reason = reason.map(|text| format!(": {text}")).unwrap_or_default();
            self.error(
                self.tree[assertion.condition].span,
                format!("static assertion failed{reason}"),
            );
        }
    }

    /// The attributes of one declarator, with the specifiers that mean the same.
    fn specified_attributes(
        &mut self,
        specifiers: &'a ast::Specifiers,
        own: &'a [ast::Attribute],
    ) -> Attributes {
        let mut attributes = self.attributes(specifiers.attributes.iter().chain(own));
        for &operand in &specifiers.alignments {
            let alignment = match operand {
                ast::TypeOrExpr::Expr(expr) => self.alignment_value(expr),
                ast::TypeOrExpr::Type(id) => {
                    let ty = self.type_name(id);
                    Some(self.types.alignment(ty))
                }
            };
            attributes.alignment = attributes.alignment.max(alignment);
        }
        if specifiers.is_noreturn {
            attributes.flags |= Flags::NORETURN;
        }
        if specifiers.is_inline {
            attributes.flags |= Flags::INLINE_HINT;
        }
        attributes
    }
}
