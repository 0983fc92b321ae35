//! C's types: how they are built, compared, laid out and spelt.
//!
//! A [`Type`] is a four-byte handle into [`Types`]. A typedef makes a new handle of the same
//! [`TypeKind`], so that messages and debuggers can show its name while nothing else sees it.
//! Equal handles therefore mean equal types, but not the reverse: see [`Types::compatible`].

mod arithmetic;
mod compatibility;
mod layout;
mod record;
mod spelling;

use std::ops::{BitOr, Index, IndexMut};

use cranelift_entity::{PrimaryMap, entity_impl};
use jib_syntax::{Name, Span};
use rustc_hash::FxHashMap;

pub use arithmetic::{FloatKind, IntKind, IntRange, Scalar};
pub use layout::{FieldRequest, Packing};
pub use record::{BitField, EnumId, Enumeration, Field, Record, RecordId, RecordKind};

use crate::Target;
use crate::tree::LocalId;

/// A set of type qualifiers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers(u8);

impl Qualifiers {
    /// No qualifier.
    pub const NONE: Self = Self(0);
    /// `const`.
    pub const CONST: Self = Self(1);
    /// `volatile`.
    pub const VOLATILE: Self = Self(2);
    /// `restrict`.
    pub const RESTRICT: Self = Self(4);
    /// `_Atomic`.
    pub const ATOMIC: Self = Self(8);
    const BITS: u32 = 4;

    /// Whether all of `other` is in this set.
    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// This set less `other`.
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Qualifiers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A type with its qualifiers. Those of an array are also those of its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(u32);

impl Type {
    /// The type of something already reported as wrong. It agrees with every other type.
    pub const ERROR: Self = Self::at(0);
    /// `void`.
    pub const VOID: Self = Self::at(1);
    /// The type of `nullptr`.
    pub const NULLPTR: Self = Self::at(2);
    /// `_Bool`.
    pub const BOOL: Self = Self::int(IntKind::Bool);
    /// Plain `char`.
    pub const CHAR: Self = Self::int(IntKind::Char);
    /// `int`.
    pub const INT: Self = Self::int(IntKind::Int);
    /// `unsigned int`.
    pub const UINT: Self = Self::int(IntKind::UnsignedInt);
    /// `long`, which is also `ptrdiff_t`.
    pub const LONG: Self = Self::int(IntKind::Long);
    /// `unsigned long`, which is also `size_t`.
    pub const ULONG: Self = Self::int(IntKind::UnsignedLong);
    /// `float`.
    pub const FLOAT: Self = Self::float(FloatKind::Float);
    /// `double`.
    pub const DOUBLE: Self = Self::float(FloatKind::Double);
    /// `void *`.
    pub const VOID_POINTER: Self = Self::at(Self::FIRST_FLOAT + FloatKind::ALL.len());

    const FIRST_INT: usize = 3;
    const FIRST_FLOAT: usize = Self::FIRST_INT + IntKind::ALL.len();

    const fn at(index: usize) -> Self {
        Self((index as u32) << Qualifiers::BITS)
    }

    fn index(self) -> usize {
        (self.0 >> Qualifiers::BITS) as usize
    }

    /// A number that no other type of the unit has.
    pub fn bits(self) -> u32 {
        self.0
    }

    /// The integer type of this kind.
    pub const fn int(kind: IntKind) -> Self {
        Self::at(Self::FIRST_INT + kind as usize)
    }

    /// The real floating type of this kind.
    pub const fn float(kind: FloatKind) -> Self {
        Self::at(Self::FIRST_FLOAT + kind as usize)
    }

    /// The outermost qualifiers.
    pub fn qualifiers(self) -> Qualifiers {
        Qualifiers((self.0 & ((1 << Qualifiers::BITS) - 1)) as u8)
    }

    /// This type with `qualifiers` added.
    pub fn with(self, qualifiers: Qualifiers) -> Self {
        Self(self.0 | u32::from(qualifiers.0))
    }

    /// This type with no outermost qualifier.
    pub fn unqualified(self) -> Self {
        Self::at(self.index())
    }

    /// Whether it is `const`.
    pub fn is_const(self) -> bool {
        self.qualifiers().contains(Qualifiers::CONST)
    }

    /// Whether it is `volatile`.
    pub fn is_volatile(self) -> bool {
        self.qualifiers().contains(Qualifiers::VOLATILE)
    }

    /// Whether it is `restrict`.
    pub fn is_restrict(self) -> bool {
        self.qualifiers().contains(Qualifiers::RESTRICT)
    }

    /// Whether it is `_Atomic`.
    pub fn is_atomic(self) -> bool {
        self.qualifiers().contains(Qualifiers::ATOMIC)
    }
}

/// What a type is, with typedefs and qualifiers set aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// See [`Type::ERROR`]. Never part of a unit that checked.
    Error,
    /// `void`.
    Void,
    /// The type of `nullptr`.
    NullPointer,
    /// An integer type, `_Bool` included.
    Int(IntKind),
    /// A real floating type. No expression that can run has the type `long double`.
    Float(FloatKind),
    /// `_Complex`, which may be declared but not computed with.
    Complex(FloatKind),
    /// A GNU vector of this many bytes, which may be declared but not computed with.
    Vector(Type, u32),
    /// A pointer to this type.
    Pointer(Type),
    /// An array. The element is stored unqualified: get it from [`Types::element`].
    Array(Type, Length),
    /// A function.
    Function(SignatureId),
    /// A struct or union.
    Record(RecordId),
    /// An enumeration.
    Enum(EnumId),
}

/// How many elements an array has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    /// `[]`: the type is incomplete.
    Unknown,
    /// A constant number.
    Fixed(u64),
    /// The value of this hidden integer local, set when the declarator is reached.
    Variable(LocalId),
    /// `[*]`, or a run-time length in a mere prototype.
    Unspecified,
}

/// Names a [`Signature`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SignatureId(u32);
entity_impl!(SignatureId, "signature");

/// What a function takes and returns.
#[derive(Clone, Debug)]
pub struct Signature {
    /// The unqualified return type.
    pub result: Type,
    /// Empty without a prototype.
    pub parameters: Box<[Parameter]>,
    /// Whether the list ends in `...`.
    pub variadic: bool,
    /// False for `f()` and for old-style definitions.
    pub has_prototype: bool,
}

/// One parameter of a [`Signature`].
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// After arrays and functions have become pointers.
    pub ty: Type,
    /// Its name in this declaration.
    pub name: Option<Name>,
    /// Where it is declared.
    pub span: Span,
    /// The length it states, if it was written as an array.
    pub stated_length: Option<StatedLength>,
}

/// The length in an array parameter, as far as a caller can work it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatedLength {
    /// `T a[10]`.
    Fixed(u64),
    /// `T a[n]`, where `n` is the parameter at this position.
    Parameter(u32),
}

/// A typedef, as seen from the type that it names.
#[derive(Clone, Copy, Debug)]
pub struct Alias {
    /// The typedef name.
    pub name: Name,
    /// The unqualified type that it stands for.
    pub target: Type,
}

#[derive(Clone, Copy)]
struct Entry {
    kind: TypeKind,
    alias: Option<Alias>,
    /// Set by an `aligned` attribute on a typedef, which may also lower the alignment.
    alignment: Option<u32>,
    /// How many derivations lead to it, which bounds the recursion of all that inspects it.
    depth: u32,
}

/// All the types of one translation unit.
pub struct Types {
    target: Target,
    entries: Vec<Entry>,
    interned: FxHashMap<TypeKind, Type>,
    signatures: PrimaryMap<SignatureId, Signature>,
    records: PrimaryMap<RecordId, Record>,
    enums: PrimaryMap<EnumId, Enumeration>,
}

impl Types {
    /// A table that holds the types for which [`Type`] has constants.
    pub fn new(target: Target) -> Self {
        let mut types = Self {
            target,
            entries: Vec::new(),
            interned: FxHashMap::default(),
            signatures: PrimaryMap::new(),
            records: PrimaryMap::new(),
            enums: PrimaryMap::new(),
        };
        let predefined = [TypeKind::Error, TypeKind::Void, TypeKind::NullPointer]
            .into_iter()
            .chain(IntKind::ALL.map(TypeKind::Int))
            .chain(FloatKind::ALL.map(TypeKind::Float))
            .chain([TypeKind::Pointer(Type::VOID)]);
        for kind in predefined {
            types.intern(kind);
        }
        types
    }

    /// The target whose layout rules apply.
    pub fn target(&self) -> Target {
        self.target
    }

    /// What `ty` is.
    pub fn kind(&self, ty: Type) -> TypeKind {
        self.entries[ty.index()].kind
    }

    /// The typedef through which `ty` was named.
    pub fn alias(&self, ty: Type) -> Option<Alias> {
        self.entries[ty.index()].alias
    }

    fn push(&mut self, entry: Entry) -> Type {
        self.entries.push(entry);
        Type::at(self.entries.len() - 1)
    }

    fn push_kind(&mut self, kind: TypeKind) -> Type {
        let depth = match kind {
            TypeKind::Pointer(inner) | TypeKind::Array(inner, _) => self.depth(inner) + 1,
            TypeKind::Function(id) => {
                let Signature { result, parameters, .. } = &self[id];
                let depths = parameters.iter().map(|parameter| self.depth(parameter.ty));
                depths.fold(self.depth(*result), u32::max) + 1
            }
            _ => 0,
        };
        self.push(Entry { kind, alias: None, alignment: None, depth })
    }

    pub fn depth(&self, ty: Type) -> u32 {
        self.entries[ty.index()].depth
    }

    pub fn intern(&mut self, kind: TypeKind) -> Type {
        if let Some(&ty) = self.interned.get(&kind) {
            return ty;
        }
        let ty = self.push_kind(kind);
        self.interned.insert(kind, ty);
        ty
    }

    pub fn pointer_to(&mut self, pointee: Type) -> Type {
        self.intern(TypeKind::Pointer(pointee))
    }

    pub fn array_of(&mut self, element: Type, length: Length) -> Type {
        self.intern(TypeKind::Array(element.unqualified(), length)).with(element.qualifiers())
    }

    pub fn function(&mut self, signature: Signature) -> Type {
        let kind = TypeKind::Function(self.signatures.push(signature));
        self.push_kind(kind)
    }

    pub fn new_record(&mut self, record: Record) -> RecordId {
        self.records.push(record)
    }

    pub fn new_enum(&mut self, enumeration: Enumeration) -> EnumId {
        self.enums.push(enumeration)
    }

    /// `target` under the typedef name `name`.
    pub fn named(&mut self, name: Name, target: Type) -> Type {
        let alias = Some(Alias { name, target: target.unqualified() });
        self.push(Entry { alias, ..self.entries[target.index()] }).with(target.qualifiers())
    }

    /// `ty` with another alignment.
    pub fn aligned(&mut self, ty: Type, alignment: u32) -> Type {
        let entry = Entry { alignment: Some(alignment), ..self.entries[ty.index()] };
        self.push(entry).with(ty.qualifiers())
    }

    /// What `ty` points to, if it is a pointer.
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    /// The qualified element type and the length, if `ty` is an array.
    pub fn element(&self, ty: Type) -> Option<(Type, Length)> {
        match self.kind(ty) {
            TypeKind::Array(element, length) => Some((element.with(ty.qualifiers()), length)),
            _ => None,
        }
    }

    /// The signature, if `ty` is a function.
    pub fn signature(&self, ty: Type) -> Option<&Signature> {
        match self.kind(ty) {
            TypeKind::Function(signature) => Some(&self.signatures[signature]),
            _ => None,
        }
    }

    /// The definition, if `ty` is a struct or union.
    pub fn record(&self, ty: Type) -> Option<&Record> {
        match self.kind(ty) {
            TypeKind::Record(record) => Some(&self.records[record]),
            _ => None,
        }
    }

    /// Whether `ty` stands for an error that was already reported.
    pub fn is_error(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Error)
    }

    /// Whether `ty` is `void`.
    pub fn is_void(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Void)
    }

    /// Whether `ty` is an array.
    pub fn is_array(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Array(..))
    }

    /// Whether `ty` is a function.
    pub fn is_function(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Function(_))
    }

    /// Whether `ty` is a pointer or the type of `nullptr`.
    pub fn is_pointer(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Pointer(_) | TypeKind::NullPointer)
    }

    /// Whether `ty` is an array whose size is known only at run time.
    pub fn has_variable_size(&self, mut ty: Type) -> bool {
        while let TypeKind::Array(element, length) = self.kind(ty) {
            if matches!(length, Length::Variable(_) | Length::Unspecified) {
                return true;
            }
            ty = element;
        }
        false
    }

    /// Whether `ty` is derived from a variable-length array (C17 6.7.6p3).
    pub fn is_variably_modified(&self, mut ty: Type) -> bool {
        loop {
            ty = match self.kind(ty) {
                TypeKind::Array(_, Length::Variable(_) | Length::Unspecified) => return true,
                TypeKind::Array(inner, _) | TypeKind::Pointer(inner) => inner,
                TypeKind::Function(signature) => self.signatures[signature].result,
                _ => return false,
            };
        }
    }

    /// What remains of `ty` when every array dimension is taken off.
    pub fn innermost_element(&self, mut ty: Type) -> Type {
        while let Some((element, _)) = self.element(ty) {
            ty = element;
        }
        ty
    }
}

macro_rules! index_by {
    ($id:ty => $field:ident: $output:ty) => {
        impl Index<$id> for Types {
            type Output = $output;

            fn index(&self, id: $id) -> &$output {
                &self.$field[id]
            }
        }

        impl IndexMut<$id> for Types {
            fn index_mut(&mut self, id: $id) -> &mut $output {
                &mut self.$field[id]
            }
        }
    };
}

index_by!(SignatureId => signatures: Signature);
index_by!(RecordId => records: Record);
index_by!(EnumId => enums: Enumeration);
