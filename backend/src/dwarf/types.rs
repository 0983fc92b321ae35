//! Entries for types, each written when it is first needed.

use gimli::constants as dw;
use gimli::write::{AttributeValue as Attr, UnitEntryId};
use jib_ir::debug::{Count, Encoding, Member, Qualifier, SourceType, TypeId, Types};
use rustc_hash::FxHashMap;

use super::Unit;
use super::scopes::Instance;

/// The entry of each type, by its table and, if its size is in a local, by its function.
#[derive(Default)]
pub(super) struct Written {
    entries: FxHashMap<(*const Types, Option<UnitEntryId>, TypeId), UnitEntryId>,
    /// Entries that lack their contents, so that long chains of types need no recursion.
    pending: Vec<(UnitEntryId, TypeId)>,
}

/// Where a type is used.
pub(super) struct Context<'a> {
    pub(super) types: &'a Types,
    /// For a local, the function or inlined call that it belongs to.
    pub(super) instance: Option<&'a Instance<'a>>,
}

impl Unit<'_> {
    pub(super) fn set_type(&mut self, entry: UnitEntryId, context: &Context, ty: Option<TypeId>) {
        self.refer(entry, context, ty);
        while let Some((entry, ty)) = self.types.pending.pop() {
            self.fill(entry, context, &context.types[&ty]);
        }
    }

    fn refer(&mut self, user: UnitEntryId, context: &Context, ty: Option<TypeId>) {
        let Some(ty) = ty else { return };
        let function = context
            .instance
            .map(|instance| instance.entry)
            .filter(|_| depends_on_local(context.types, ty));
        let key = (std::ptr::from_ref(context.types), function, ty);
        let entry = self.types.entries.get(&key).copied().unwrap_or_else(|| {
            let entry =
                self.add(function.unwrap_or(self.dwarf.unit.root()), tag(&context.types[&ty]));
            self.types.entries.insert(key, entry);
            self.types.pending.push((entry, ty));
            entry
        });
        self.set(user, dw::DW_AT_type, Attr::UnitRef(entry));
    }

    fn fill(&mut self, entry: UnitEntryId, context: &Context, ty: &SourceType) {
        let (name, size, inner) = match ty {
            SourceType::Base { name, size, encoding } => {
                self.set(entry, dw::DW_AT_encoding, Attr::Encoding(base_encoding(*encoding)));
                (Some(name), Some(*size), None)
            }
            SourceType::Pointer(pointee) => (None, Some(8), *pointee),
            SourceType::Qualified(_, inner) => (None, None, *inner),
            SourceType::Typedef { name, target } => (Some(name), None, *target),
            SourceType::Array { element, count } => {
                let range = self.add(entry, dw::DW_TAG_subrange_type);
                if let Some(count) = element_count(*count, context) {
                    self.set(range, dw::DW_AT_count, count);
                }
                (None, None, Some(*element))
            }
            SourceType::Record { name, size, members, .. } => {
                members.iter().for_each(|member| self.member(entry, context, member));
                if size.is_none() {
                    self.set(entry, dw::DW_AT_declaration, Attr::FlagPresent);
                }
                (name.as_ref(), *size, None)
            }
            SourceType::Enumeration { name, base, size, constants } => {
                for (name, value) in constants {
                    let constant = self.add(entry, dw::DW_TAG_enumerator);
                    self.set_text(constant, dw::DW_AT_name, name);
                    self.set(
                        constant,
                        dw::DW_AT_const_value,
                        u64::try_from(*value).map_or(Attr::Sdata(*value as i64), Attr::Udata),
                    );
                }
                (name.as_ref(), Some(*size), Some(*base))
            }
            SourceType::Function { result, params, is_variadic } => {
                self.set(entry, dw::DW_AT_prototyped, Attr::FlagPresent);
                for &ty in params {
                    let param = self.add(entry, dw::DW_TAG_formal_parameter);
                    self.refer(param, context, Some(ty));
                }
                if *is_variadic {
                    self.add(entry, dw::DW_TAG_unspecified_parameters);
                }
                (None, None, *result)
            }
        };
        if let Some(name) = name {
            self.set_text(entry, dw::DW_AT_name, name);
        }
        if let Some(size) = size {
            self.set(entry, dw::DW_AT_byte_size, Attr::Udata(size));
        }
        self.refer(entry, context, inner);
    }

    fn member(&mut self, record: UnitEntryId, context: &Context, member: &Member) {
        let entry = self.add(record, dw::DW_TAG_member);
        if let Some(name) = &member.name {
            self.set_text(entry, dw::DW_AT_name, name);
        }
        self.refer(entry, context, Some(member.ty));
        if let Some(width) = member.width {
            self.set(entry, dw::DW_AT_bit_size, Attr::Udata(width.into()));
            self.set(entry, dw::DW_AT_data_bit_offset, Attr::Udata(member.offset));
        } else {
            self.set(entry, dw::DW_AT_data_member_location, Attr::Udata(member.offset / 8));
        }
    }
}

fn element_count(count: Count, context: &Context) -> Option<Attr> {
    match count {
        Count::Unknown => None,
        Count::Fixed(count) => Some(Attr::Udata(count)),
        Count::InLocal(index) => {
            let instance = context.instance?;
            let local = instance.frame.locals.get(index)?;
            let size = chain(context.types, local.ty?).find_map(|ty| match *ty {
                SourceType::Base { size, .. } | SourceType::Enumeration { size, .. } => Some(size),
                _ => None,
            })?;
            let mut expression = instance.location(index)?;
            expression.op_deref_size(size.min(8) as u8);
            Some(Attr::Exprloc(expression))
        }
    }
}

/// A type, and those that it is derived from.
fn chain(types: &Types, ty: TypeId) -> impl Iterator<Item = &SourceType> {
    std::iter::successors(types.get(&ty), |ty| match **ty {
        SourceType::Pointer(inner)
        | SourceType::Qualified(_, inner)
        | SourceType::Typedef { target: inner, .. } => types.get(&inner?),
        SourceType::Array { element, .. } => types.get(&element),
        _ => None,
    })
}

fn depends_on_local(types: &Types, ty: TypeId) -> bool {
    chain(types, ty).any(|ty| matches!(ty, SourceType::Array { count: Count::InLocal(_), .. }))
}

fn tag(ty: &SourceType) -> gimli::DwTag {
    match ty {
        SourceType::Base { .. } => dw::DW_TAG_base_type,
        SourceType::Pointer(_) => dw::DW_TAG_pointer_type,
        SourceType::Qualified(Qualifier::Const, _) => dw::DW_TAG_const_type,
        SourceType::Qualified(Qualifier::Volatile, _) => dw::DW_TAG_volatile_type,
        SourceType::Qualified(Qualifier::Restrict, _) => dw::DW_TAG_restrict_type,
        SourceType::Typedef { .. } => dw::DW_TAG_typedef,
        SourceType::Array { .. } => dw::DW_TAG_array_type,
        SourceType::Record { is_union: true, .. } => dw::DW_TAG_union_type,
        SourceType::Record { is_union: false, .. } => dw::DW_TAG_structure_type,
        SourceType::Enumeration { .. } => dw::DW_TAG_enumeration_type,
        SourceType::Function { .. } => dw::DW_TAG_subroutine_type,
    }
}

fn base_encoding(encoding: Encoding) -> gimli::DwAte {
    match encoding {
        Encoding::Boolean => dw::DW_ATE_boolean,
        Encoding::Signed => dw::DW_ATE_signed,
        Encoding::Unsigned => dw::DW_ATE_unsigned,
        Encoding::SignedChar => dw::DW_ATE_signed_char,
        Encoding::UnsignedChar => dw::DW_ATE_unsigned_char,
        Encoding::Float => dw::DW_ATE_float,
        Encoding::ComplexFloat => dw::DW_ATE_complex_float,
    }
}
