//! The definitions of structs, unions and enumerations.

use cranelift_entity::entity_impl;
use jib_syntax::{Name, Span};
use rustc_hash::FxHashMap;

use super::{IntKind, Type};

/// Names a [`Record`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RecordId(u32);
entity_impl!(RecordId, "record");

/// Names an [`Enumeration`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct EnumId(u32);
entity_impl!(EnumId, "enum");

/// Whether members follow or overlay each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    /// `struct`.
    Struct,
    /// `union`.
    Union,
}

impl RecordKind {
    /// The keyword that introduces it.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Struct => "struct",
            Self::Union => "union",
        }
    }
}

/// A struct or union.
#[derive(Debug)]
pub struct Record {
    /// Which of the two.
    pub kind: RecordKind,
    /// Its tag.
    pub tag: Option<Name>,
    /// Its definition, or its first mention while it has none.
    pub span: Span,
    /// Whether the closing brace was seen.
    pub complete: bool,
    /// Its members in order, unnamed bit-fields included.
    pub fields: Vec<Field>,
    /// Its size in bytes.
    pub size: u64,
    /// Its alignment in bytes.
    pub alignment: u32,
    /// The alignment that its members alone demand, which AAPCS64 passes it by.
    pub natural_alignment: u32,
    /// Whether it is passed as its first member (the `transparent_union` attribute).
    pub transparent: bool,
    /// Whether a member at any depth is `const`, which forbids assignment.
    pub has_const_member: bool,
    /// Whether a member at any depth is `volatile`, which makes a copy observable.
    pub has_volatile_member: bool,
    /// Whether a member at any depth has a type that may only be declared.
    pub has_opaque_member: bool,
    /// For each member name, the field that has it or the anonymous member that holds it.
    pub members: FxHashMap<Name, u32>,
}

impl Record {
    pub fn incomplete(kind: RecordKind, tag: Option<Name>, span: Span) -> Self {
        Self {
            kind,
            tag,
            span,
            complete: false,
            fields: Vec::new(),
            size: 0,
            alignment: 1,
            natural_alignment: 1,
            transparent: false,
            has_const_member: false,
            has_volatile_member: false,
            has_opaque_member: false,
            members: FxHashMap::default(),
        }
    }
}

/// A member of a [`Record`].
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// `None` for an anonymous struct or union, and for an unnamed bit-field.
    pub name: Option<Name>,
    /// Its declared type.
    pub ty: Type,
    /// Where it is declared.
    pub span: Span,
    /// Its offset in bytes; for a bit-field, that of the unit through which it is accessed.
    pub offset: u64,
    /// Its alignment in bytes, after packing.
    pub alignment: u32,
    /// Set for a bit-field.
    pub bits: Option<BitField>,
    /// The member that holds its length (the `counted_by` attribute).
    pub counted_by: Option<Name>,
}

impl Field {
    pub fn unplaced(name: Option<Name>, ty: Type, span: Span) -> Self {
        Self { name, ty, span, offset: 0, alignment: 1, bits: None, counted_by: None }
    }

    /// Whether it is an unnamed bit-field, which takes no initialiser.
    pub fn is_padding(&self) -> bool {
        self.name.is_none() && self.bits.is_some()
    }
}

/// Where a bit-field lies in its access unit, a little-endian integer that overlaps no member
/// other than bit-fields (C17 3.14).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    /// The size of the unit: 1, 2, 4, 8 or 16 where one of those fits, else anything up to 17.
    pub unit_bytes: u8,
    /// How many bits of the unit lie below the field.
    pub shift: u8,
    /// How many bits the field has.
    pub width: u8,
}

/// An enumeration.
#[derive(Debug)]
pub struct Enumeration {
    /// Its tag.
    pub tag: Option<Name>,
    /// Its definition, or its first mention while it has none.
    pub span: Span,
    /// Whether the closing brace was seen.
    pub complete: bool,
    /// The integer type that it is compatible with.
    pub representation: IntKind,
    /// Its constants in order.
    pub constants: Vec<(Name, i128)>,
}
