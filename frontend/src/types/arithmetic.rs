//! The arithmetic types, their ranges and the conversions between them (C17 6.3.1).

use super::{Type, TypeKind, Types};
use crate::Target;

/// The integer types, in order of rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntKind {
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    Int128,
    UnsignedInt128,
}

impl IntKind {
    pub const ALL: [Self; 14] = [
        Self::Bool,
        Self::Char,
        Self::SignedChar,
        Self::UnsignedChar,
        Self::Short,
        Self::UnsignedShort,
        Self::Int,
        Self::UnsignedInt,
        Self::Long,
        Self::UnsignedLong,
        Self::LongLong,
        Self::UnsignedLongLong,
        Self::Int128,
        Self::UnsignedInt128,
    ];

    /// The size in bytes, which is also the alignment.
    pub fn size(self) -> u32 {
        match self {
            Self::Bool | Self::Char | Self::SignedChar | Self::UnsignedChar => 1,
            Self::Short | Self::UnsignedShort => 2,
            Self::Int | Self::UnsignedInt => 4,
            Self::Long | Self::UnsignedLong | Self::LongLong | Self::UnsignedLongLong => 8,
            Self::Int128 | Self::UnsignedInt128 => 16,
        }
    }

    /// Whether the type has negative values.
    pub fn is_signed(self, target: Target) -> bool {
        match self {
            Self::Char => target.char_is_signed,
            _ => self != self.to_unsigned(),
        }
    }

    /// The unsigned type of the same rank.
    pub fn to_unsigned(self) -> Self {
        match self {
            Self::Char | Self::SignedChar => Self::UnsignedChar,
            Self::Short => Self::UnsignedShort,
            Self::Int => Self::UnsignedInt,
            Self::Long => Self::UnsignedLong,
            Self::LongLong => Self::UnsignedLongLong,
            Self::Int128 => Self::UnsignedInt128,
            unsigned => unsigned,
        }
    }

    /// The type of lowest rank that has `size` bytes.
    pub fn of_size(size: u32, signed: bool) -> Option<Self> {
        let kind = [Self::SignedChar, Self::Short, Self::Int, Self::Long, Self::Int128]
            .into_iter()
            .find(|kind| kind.size() == size)?;
        Some(if signed { kind } else { kind.to_unsigned() })
    }

    fn rank(self) -> u8 {
        self.to_unsigned() as u8
    }

    /// How C spells the type.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Bool => "_Bool",
            Self::Char => "char",
            Self::SignedChar => "signed char",
            Self::UnsignedChar => "unsigned char",
            Self::Short => "short",
            Self::UnsignedShort => "unsigned short",
            Self::Int => "int",
            Self::UnsignedInt => "unsigned int",
            Self::Long => "long",
            Self::UnsignedLong => "unsigned long",
            Self::LongLong => "long long",
            Self::UnsignedLongLong => "unsigned long long",
            Self::Int128 => "__int128",
            Self::UnsignedInt128 => "unsigned __int128",
        }
    }
}

/// The real floating types, in order of rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FloatKind {
    /// IEEE binary32.
    Float,
    /// IEEE binary64.
    Double,
    /// The x87 format on x86-64, and IEEE binary128 on AArch64.
    LongDouble,
}

impl FloatKind {
    pub const ALL: [Self; 3] = [Self::Float, Self::Double, Self::LongDouble];

    /// The size in bytes, which is also the alignment.
    pub fn size(self) -> u32 {
        match self {
            Self::Float => 4,
            Self::Double => 8,
            Self::LongDouble => 16,
        }
    }

    /// How C spells the type.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Float => "float",
            Self::Double => "double",
            Self::LongDouble => "long double",
        }
    }
}

/// The values of an integer type.
///
/// A value is held in an `i128`, extended as its type demands. Those of `unsigned __int128`
/// are held as their bit pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntRange {
    /// The width, with the sign bit.
    pub bits: u32,
    /// Whether there is a sign bit.
    pub signed: bool,
}

impl IntRange {
    /// `value` reduced modulo two to the width.
    pub fn wrap(self, value: i128) -> i128 {
        let unused = i128::BITS - self.bits;
        if self.signed {
            value << unused >> unused
        } else {
            ((value as u128) << unused >> unused) as i128
        }
    }

    /// Whether the number `value` is in the range.
    pub fn contains(self, value: i128) -> bool {
        self.wrap(value) == value && (self.signed || value >= 0)
    }
}

/// How a value that fits in registers is represented.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// One byte that holds 0 or 1.
    Bool,
    /// Any other integer or enumeration.
    Int(IntRange),
    /// `float`.
    Float,
    /// `double`.
    Double,
    /// An address.
    Pointer,
}

impl Types {
    /// How a value of `ty` is represented. `None` for `void`, aggregates, and the types that
    /// may only be declared.
    pub fn scalar(&self, ty: Type) -> Option<Scalar> {
        match self.kind(ty) {
            TypeKind::Float(FloatKind::Float) => Some(Scalar::Float),
            TypeKind::Float(FloatKind::Double) => Some(Scalar::Double),
            TypeKind::Pointer(_) | TypeKind::NullPointer => Some(Scalar::Pointer),
            _ => match self.int_kind(ty)? {
                IntKind::Bool => Some(Scalar::Bool),
                kind => Some(Scalar::Int(self.range_of(kind))),
            },
        }
    }

    /// The integer type that `ty` is or, for an enumeration, is stored as.
    pub fn int_kind(&self, ty: Type) -> Option<IntKind> {
        match self.kind(ty) {
            TypeKind::Int(kind) => Some(kind),
            TypeKind::Enum(id) => Some(self[id].representation),
            _ => None,
        }
    }

    /// The values of an integer type, or of a pointer taken as a number.
    pub fn int_range(&self, ty: Type) -> Option<IntRange> {
        let kind = if self.is_pointer(ty) { IntKind::UnsignedLong } else { self.int_kind(ty)? };
        Some(self.range_of(kind))
    }

    pub fn range_of(&self, kind: IntKind) -> IntRange {
        let bits = if kind == IntKind::Bool { 1 } else { kind.size() * 8 };
        IntRange { bits, signed: kind.is_signed(self.target) }
    }

    /// Whether `ty` is an integer type or an enumeration.
    pub fn is_integer(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Int(_) | TypeKind::Enum(_))
    }

    /// Whether `ty` is an integer type with negative values.
    pub fn is_signed(&self, ty: Type) -> bool {
        self.int_kind(ty).is_some_and(|kind| kind.is_signed(self.target))
    }

    /// Which real floating type `ty` is.
    pub fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        match self.kind(ty) {
            TypeKind::Float(kind) => Some(kind),
            _ => None,
        }
    }

    /// Whether `ty` is an integer, floating or complex type.
    pub fn is_arithmetic(&self, ty: Type) -> bool {
        matches!(
            self.kind(ty),
            TypeKind::Int(_) | TypeKind::Enum(_) | TypeKind::Float(_) | TypeKind::Complex(_)
        )
    }

    /// Whether `ty` is arithmetic or a pointer (C17 6.2.5p21).
    pub fn is_scalar(&self, ty: Type) -> bool {
        self.is_arithmetic(ty) || self.is_pointer(ty)
    }

    /// `ty` after the integer promotions (C17 6.3.1.1p2).
    pub fn promoted(&self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Int(kind) if kind.size() < 4 => Type::INT,
            TypeKind::Enum(id) => self.promoted(Type::int(self[id].representation)),
            _ => ty.unqualified(),
        }
    }

    /// `ty` after the default argument promotions (C17 6.5.2.2p6).
    pub fn promoted_argument(&self, ty: Type) -> Type {
        if self.float_kind(ty) == Some(FloatKind::Float) { Type::DOUBLE } else { self.promoted(ty) }
    }

    /// The type in which two promoted arithmetic operands are combined (C17 6.3.1.8).
    pub fn common_type(&self, left: Type, right: Type) -> Type {
        let winner = match (self.kind(left), self.kind(right)) {
            (TypeKind::Complex(_), _) => left,
            (_, TypeKind::Complex(_)) => right,
            (TypeKind::Float(a), TypeKind::Float(b)) if a < b => right,
            (TypeKind::Int(_), TypeKind::Float(_)) => right,
            (TypeKind::Int(a), TypeKind::Int(b)) if a != b => Type::int(self.common_int(a, b)),
            _ => left,
        };
        winner.unqualified()
    }

    fn common_int(&self, a: IntKind, b: IntKind) -> IntKind {
        let (lower, higher) = if a.rank() < b.rank() { (a, b) } else { (b, a) };
        if !lower.is_signed(self.target) && lower.size() == higher.size() {
            higher.to_unsigned()
        } else {
            higher
        }
    }
}
