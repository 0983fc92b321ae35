//! The tags that structs, unions and enumerations share (C17 6.7.2.3).

use jib_syntax::ast::Identifier;

use crate::check::Checker;
use crate::types::{Type, TypeKind};

impl Checker<'_> {
    /// The type that `tag` already names, unless this specifier makes a new one.
    pub(super) fn known_tag(
        &mut self,
        tag: Option<Identifier>,
        keyword: &str,
        defines: bool,
        stands_alone: bool,
    ) -> Option<Type> {
        let tag = tag?;
        let tags = &self.scopes.tags;
        let earlier =
            if defines || stands_alone { tags.find_here(tag.name) } else { tags.find(tag.name) }?;
        let ty = earlier.meaning;
        let (earlier_keyword, earlier_span) = match self.types.kind(ty) {
            TypeKind::Enum(id) => ("enum", self.types[id].span),
            _ => self.types.record(ty).map(|record| (record.kind.keyword(), record.span))?,
        };
        let text = self.text(tag.name);
        if keyword != earlier_keyword {
            let message = format!(
                "'{text}' was declared as '{earlier_keyword} {text}', not as '{keyword} {text}'"
            );
            self.conflict(tag.span, message, earlier_span, "the earlier declaration");
            return Some(Type::ERROR);
        }
        let is_defined = match self.types.kind(ty) {
            TypeKind::Enum(id) => !self.types[id].constants.is_empty(),
            _ => self.types.is_complete(ty),
        };
        if defines && is_defined {
            let message = format!("redefinition of '{keyword} {text}'");
            self.conflict(tag.span, message, earlier_span, "the earlier definition");
            return None;
        }
        Some(ty)
    }

    pub(super) fn new_tag(&mut self, tag: Option<Identifier>, kind: TypeKind) -> Type {
        let ty = self.types.intern(kind);
        if let Some(tag) = tag {
            if self.prototype_depth > 0 {
                let message =
                    format!("{} will not be visible outside of this prototype", self.quoted(ty));
                self.warn("visibility", tag.span, message);
            }
            self.scopes.tags.declare(tag.name, tag.span, ty);
        }
        ty
    }
}
