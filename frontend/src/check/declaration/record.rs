//! Struct and union specifiers (C17 6.7.2.1).

use std::collections::hash_map::Entry;

use jib_syntax::ast::{self, Identifier, MemberDeclaration};
use jib_syntax::{Diagnostic, Span};

use crate::check::Checker;
use crate::check::attribute::Attributes;

use crate::types::{
    Field, FieldRequest, Length, Packing, Record, RecordId, RecordKind, Type, TypeKind,
};

impl<'a> Checker<'a> {
    /// `struct tag;` that `stands_alone` declares a new type, even if an outer scope has the tag.
    pub fn record_type(&mut self, specifier: &'a ast::RecordSpecifier, stands_alone: bool) -> Type {
        let kind = if specifier.is_union { RecordKind::Union } else { RecordKind::Struct };
        let span = specifier.tag.map_or(specifier.span, |tag| tag.span);
        let defines = specifier.members.is_some();
        let known = self.known_tag(specifier.tag, kind.keyword(), defines, stands_alone);
        let ty = known.unwrap_or_else(|| {
            let record = Record::incomplete(kind, specifier.tag.map(|tag| tag.name), span);
            let id = self.types.new_record(record);
            self.new_tag(specifier.tag, TypeKind::Record(id))
        });
        if let (Some(members), TypeKind::Record(id)) = (&specifier.members, self.types.kind(ty)) {
            self.types[id].span = span;
            self.define_record(id, members, specifier);
            return self.within_size_limit(ty, span);
        }
        ty
    }

    fn define_record(
        &mut self,
        id: RecordId,
        members: &'a [MemberDeclaration],
        specifier: &'a ast::RecordSpecifier,
    ) {
        let mut requests = Vec::with_capacity(members.len());
        for member in members {
            match member {
                MemberDeclaration::StaticAssert(assertion) => self.static_assert(*assertion),
                MemberDeclaration::Members { specifiers, declarators } => {
                    let base = self.specified_type(specifiers);
                    if declarators.is_empty() {
                        requests.extend(self.anonymous_member(specifiers, base));
                    }
                    requests
                        .extend(declarators.iter().map(|item| self.member(specifiers, base, item)));
                }
            }
        }
        if self.types[id].complete {
            return self
                .error(specifier.span, "a type cannot be defined inside its own definition");
        }
        for FieldRequest { field, .. } in
            requests.iter().rev().skip(1).filter(|_| !specifier.is_union)
        {
            if let Some((_, Length::Unknown)) = self.types.element(field.ty) {
                self.error(field.span, "a flexible array member must be the last member");
            }
        }
        let attributes = self.attributes(&specifier.attributes);
        let cap = specifier.pack.map(u32::from);
        let packing = Packing { packed: attributes.packed, alignment: attributes.alignment, cap };
        self.types.lay_out(id, &requests, packing);
        self.types[id].transparent = attributes.transparent_union;
        self.index_members(id);
        self.verify_counts(id);
    }

    fn anonymous_member(
        &mut self,
        specifiers: &'a ast::Specifiers,
        ty: Type,
    ) -> Option<FieldRequest> {
        match specifiers.ty {
            ast::TypeSpecifier::Record(id) if self.tree[id].tag.is_none() => {
                let attributes = self.specified_attributes(specifiers, &[]);
                Some(field_request(None, ty, specifiers.span, None, &attributes))
            }
            ast::TypeSpecifier::Error => None,
            _ => {
                self.warn(
                    "missing-declarations",
                    specifiers.span,
                    "declaration does not declare a member",
                );
                None
            }
        }
    }

    fn member(
        &mut self,
        specifiers: &'a ast::Specifiers,
        base: Type,
        item: &'a ast::MemberDeclarator,
    ) -> FieldRequest {
        let (mut ty, attributes) = self.declared_type(specifiers, base, &item.declarator);
        let name = item.declarator.name;
        let span = name.map_or(specifiers.span, |name| name.span);
        if specifiers.storage.is_some() {
            self.error(specifiers.span, "a member cannot have a storage class");
        }
        if self.types.is_function(ty) {
            ty = self.bad_type(span, "a member cannot be a function, only a pointer to one");
        } else if self.types.is_variably_modified(ty) {
            ty = self
                .bad_type(span, "the length of an array in a struct or union must be a constant");
        } else if !self.types.is_complete(ty) && !self.types.is_array(ty) {
            self.incomplete(ty, span, "member has");
            ty = Type::ERROR;
        }
        let width = item.width.and_then(|width| self.bit_field_width(width, ty, name.is_some()));
        field_request(name, ty, span, width, &attributes)
    }

    fn bit_field_width(&mut self, expr: ast::ExprId, ty: Type, is_named: bool) -> Option<u8> {
        let width = self.integer_constant(expr).filter(|_| !self.types.is_error(ty))?;
        let range =
            self.types.int_range(ty).filter(|_| self.types.is_integer(ty) && !ty.is_atomic());
        let message = match range {
            None => format!("a bit-field cannot have the type {}", self.quoted(ty)),
            Some(_) if width < 0 => format!("the width of a bit-field is negative ({width})"),
            Some(_) if width == 0 && is_named => {
                "a bit-field of width zero cannot have a name".into()
            }
            Some(range) if width > range.bits.into() => {
                format!("a bit-field of {width} bits is wider than its type {}", self.quoted(ty))
            }
            Some(_) => return Some(width as u8),
        };
        self.error(self.tree[expr].span, message);
        None
    }

    /// Makes the members findable by name, those of anonymous members included.
    fn index_members(&mut self, id: RecordId) {
        let mut members = std::mem::take(&mut self.types[id].members);
        members.reserve(self.types[id].fields.len());
        let mut duplicates = Vec::new();
        for (field, position) in self.types[id].fields.iter().zip(0..) {
            let inner = self.types.record(field.ty).filter(|_| field.name.is_none());
            let inherited = inner.into_iter().flat_map(|inner| inner.members.keys().copied());
            for name in field.name.into_iter().chain(inherited) {
                match members.entry(name) {
                    Entry::Vacant(entry) => drop(entry.insert(position)),
                    Entry::Occupied(entry) => duplicates.push((position, name, *entry.get())),
                }
            }
        }
        duplicates.sort_unstable();
        for (position, name, earlier) in duplicates {
            let span_at = |position: u32| self.types[id].fields[position as usize].span;
            let message = format!("duplicate member '{}'", self.text(name));
            self.conflict(span_at(position), message, span_at(earlier), "the earlier declaration");
        }
        self.types[id].members = members;
    }

    /// The count of a member of an anonymous struct may lie in a record around it, so that is
    /// looked up only where the member is indexed.
    fn verify_counts(&mut self, id: RecordId) {
        for position in 0..self.types[id].fields.len() {
            let record = &self.types[id];
            let Field { ty, span, counted_by: Some(count), .. } = record.fields[position] else {
                continue;
            };
            let is_flexible =
                matches!(self.types.element(ty), Some((_, Length::Unknown | Length::Fixed(0))));
            let count_field = record.members.get(&count).map(|&at| record.fields[at as usize]);
            let text = self.text(count);
            let error = match count_field {
                _ if !is_flexible && !self.types.is_pointer(ty) && !self.types.is_error(ty) => {
                    Diagnostic::error(
                        span,
                        "'counted_by' applies only to a flexible array member or a pointer",
                    )
                }
                Some(field) if field.name.is_some() && !self.types.is_integer(field.ty) => {
                    Diagnostic::error(
                        span,
                        format!(
                            "'counted_by' needs an integer, but '{text}' has the type {}",
                            self.quoted(field.ty)
                        ),
                    )
                }
                None if record.tag.is_some() => {
                    let error = Diagnostic::error(
                        span,
                        format!("'counted_by' names '{text}', which is not a member"),
                    );
                    self.with_suggestion(error, count, self.member_names(id))
                }
                _ => continue,
            };
            self.report(error);
            self.types[id].fields[position].counted_by = None;
        }
    }
}

fn field_request(
    name: Option<Identifier>,
    ty: Type,
    span: Span,
    width: Option<u8>,
    attributes: &Attributes,
) -> FieldRequest {
    let counted_by = attributes.counted_by.map(|count| count.name);
    let field = Field { counted_by, ..Field::unplaced(name.map(|name| name.name), ty, span) };
    FieldRequest { field, width, alignment: attributes.alignment, packed: attributes.packed }
}
