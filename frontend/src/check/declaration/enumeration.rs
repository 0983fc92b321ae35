//! Enumeration specifiers (C17 6.7.2.2).

use jib_syntax::ast::{self, Identifier};

use crate::check::Checker;
use crate::check::attribute::Attributes;
use crate::check::scope::Entity;
use crate::types::{EnumId, Enumeration, IntKind, Type, TypeKind};

impl<'a> Checker<'a> {
    pub fn enum_type(&mut self, specifier: &'a ast::EnumSpecifier) -> Type {
        let span = specifier.tag.map_or(specifier.span, |tag| tag.span);
        let fixed = specifier.underlying.and_then(|name| {
            let ty = self.type_name(name);
            let kind = self.types.int_kind(ty);
            if kind.is_none() && !self.types.is_error(ty) {
                self.error(self.tree[name].span, "an enumeration must be based on an integer type");
            }
            kind
        });
        let known = self.known_tag(specifier.tag, "enum", specifier.enumerators.is_some(), false);
        let ty = known.unwrap_or_else(|| {
            let id = self.types.new_enum(Enumeration {
                tag: specifier.tag.map(|tag| tag.name),
                span,
                complete: fixed.is_some(),
                representation: fixed.unwrap_or(IntKind::UnsignedInt),
                constants: Vec::new(),
            });
            self.new_tag(specifier.tag, TypeKind::Enum(id))
        });
        if let (Some(list), TypeKind::Enum(id)) = (&specifier.enumerators, self.types.kind(ty)) {
            self.types[id].span = span;
            let attributes = self.attributes(&specifier.attributes);
            self.define_enum(id, ty, list, &attributes);
            if let Some(alignment) = attributes.alignment {
                return self.types.aligned(ty, alignment);
            }
        }
        ty
    }

    /// A constant is an `int` if it fits, and otherwise has the enumeration's type, as it always
    /// has when the underlying type is fixed.
    fn define_enum(
        &mut self,
        id: EnumId,
        ty: Type,
        list: &[ast::Enumerator],
        attributes: &Attributes,
    ) {
        let is_fixed = self.types[id].complete;
        let int = self.types.range_of(IntKind::Int);
        let mut constants = Vec::with_capacity(list.len());
        let mut next = (0, Type::INT);
        for enumerator in list {
            let given = enumerator.value.and_then(|expr| self.typed_integer_constant(expr));
            let (value, mut value_type) = given.unwrap_or(next);
            if is_fixed {
                value_type = ty;
            } else if int.contains(value) {
                value_type = Type::INT;
            } else if !self.types.int_range(value_type).is_some_and(|range| range.contains(value)) {
                value_type = Type::LONG;
            }
            if !self.types.int_range(value_type).is_some_and(|range| range.contains(value)) {
                let message =
                    format!("the value {value} does not fit in {}", self.quoted(value_type));
                self.error(enumerator.name.span, message);
            }
            self.bind(enumerator.name, Entity::Enumerator(value.into(), value_type));
            constants.push((enumerator.name.name, value));
            next = (value.saturating_add(1), value_type);
        }
        if !is_fixed {
            let values = || constants.iter().map(|&(_, value)| value);
            let signed = values().any(|value| value < 0);
            let sizes = [1, 2, 4, 8].into_iter().filter(|&size| size >= 4 || attributes.packed);
            let mut kinds = sizes.filter_map(|size| IntKind::of_size(size, signed));
            let kind =
                kinds.find(|&kind| values().all(|value| self.types.range_of(kind).contains(value)));
            let mut representation = Type::int(kind.unwrap_or(IntKind::Int128));
            if let Some(mode) = attributes.mode {
                representation = self.with_mode(representation, mode);
            }
            self.types[id].representation =
                self.types.int_kind(representation).unwrap_or(IntKind::Int);
            for (enumerator, value) in
                list.iter().zip(values()).filter(|&(_, value)| !int.contains(value))
            {
                let Identifier { name, span } = enumerator.name;
                self.scopes.ordinary.declare(name, span, Entity::Enumerator(value.into(), ty));
            }
        }
        self.types[id].complete = true;
        self.types[id].constants = constants;
    }
}
