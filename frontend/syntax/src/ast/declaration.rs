//! Declarations (C17 6.7).

use smallvec::SmallVec;

use super::{
    EnumId, ExprId, Identifier, InitializerListId, ParametersId, RecordId, TypeNameId, TypeOrExpr,
};
use crate::Span;

/// `specifiers declarators;`
#[derive(Debug)]
pub struct Declaration {
    /// What all of the declarators share.
    pub specifiers: Specifiers,
    /// Empty in `struct s { ... };`.
    pub declarators: Vec<InitDeclarator>,
}

/// `declarator asm("label") attributes = initializer`
#[derive(Debug)]
pub struct InitDeclarator {
    /// It always has a name, and holds the attributes.
    pub declarator: Declarator,
    /// The symbol's name in the object file: an [`ExprKind::String`](super::ExprKind::String).
    pub asm_label: Option<ExprId>,
    /// What follows the `=`.
    pub initializer: Option<Initializer>,
}

/// `_Static_assert(condition, message)`
#[derive(Clone, Copy, Debug)]
pub struct StaticAssert {
    /// What must not be zero.
    pub condition: ExprId,
    /// An [`ExprKind::String`](super::ExprKind::String).
    pub message: Option<ExprId>,
}

/// The words before a declarator. The parser checks that they can be combined, but not that
/// they are allowed where they stand.
#[derive(Debug)]
pub struct Specifiers {
    /// The type that declarators derive from.
    pub ty: TypeSpecifier,
    /// The qualifiers of that type.
    pub qualifiers: Qualifiers,
    /// The storage class, or `typedef`.
    pub storage: Option<StorageClass>,
    /// `_Thread_local` or `__thread`
    pub is_thread_local: bool,
    /// `inline`
    pub is_inline: bool,
    /// `_Noreturn`
    pub is_noreturn: bool,
    /// The operands of `_Alignas`.
    pub alignments: Vec<TypeOrExpr>,
    /// Those that apply to every declarator. A tag's own are in its specifier.
    pub attributes: Vec<Attribute>,
    /// All of the words.
    pub span: Span,
}

/// A storage class, or `typedef`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named after its keyword")]
pub enum StorageClass {
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

/// Which type qualifiers are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is named after its keyword")]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    pub is_atomic: bool,
}

/// The type that the specifiers name together.
#[derive(Clone, Copy, Debug)]
pub enum TypeSpecifier {
    /// Keywords such as `unsigned long int`.
    Basic(BasicType),
    /// `_Complex` with other keywords; alone it is `_Complex double`.
    Complex(BasicType),
    /// A name that a `typedef` in scope declares.
    TypedefName(Identifier),
    /// `struct` or `union`
    Record(RecordId),
    /// `enum`
    Enum(EnumId),
    /// `_Atomic(type)`
    Atomic(TypeNameId),
    /// `typeof(operand)`
    TypeOf(TypeOrExpr),
    /// `typeof_unqual(operand)`
    TypeOfUnqualified(TypeOrExpr),
    /// `__auto_type`, or `auto` with no type.
    Inferred,
    /// Missing or unknown, which has been reported.
    Error,
}

/// The types that keywords alone can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named after its keywords")]
pub enum BasicType {
    Void,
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
    /// `__int128` or `__int128_t`
    Int128,
    /// `unsigned __int128` or `__uint128_t`
    UnsignedInt128,
    Float,
    Double,
    LongDouble,
    /// `__builtin_va_list`
    VaList,
}

/// `struct attributes tag { members } attributes`
#[derive(Debug)]
pub struct RecordSpecifier {
    /// `union` rather than `struct`.
    pub is_union: bool,
    /// The name after the keyword.
    pub tag: Option<Identifier>,
    /// `None` if there are no braces.
    pub members: Option<Vec<MemberDeclaration>>,
    /// The largest alignment of a member that `#pragma pack` allows here, in bytes.
    pub pack: Option<u8>,
    /// Those after the keyword and after the closing brace.
    pub attributes: Vec<Attribute>,
    /// From the keyword to the tag or the closing brace.
    pub span: Span,
}

/// One item between the braces of a `struct` or `union`.
#[derive(Debug)]
pub enum MemberDeclaration {
    /// `specifiers declarators;`
    Members {
        /// What all of the declarators share.
        specifiers: Specifiers,
        /// Empty for an anonymous member.
        declarators: Vec<MemberDeclarator>,
    },
    /// `_Static_assert(...);`
    StaticAssert(StaticAssert),
}

/// `declarator : width`
#[derive(Debug)]
pub struct MemberDeclarator {
    /// Only a bit-field's may lack a name.
    pub declarator: Declarator,
    /// The width of a bit-field.
    pub width: Option<ExprId>,
}

/// `enum attributes tag : underlying { enumerators } attributes`
#[derive(Debug)]
pub struct EnumSpecifier {
    /// The name after the keyword.
    pub tag: Option<Identifier>,
    /// C23's fixed underlying type.
    pub underlying: Option<TypeNameId>,
    /// `None` if there are no braces.
    pub enumerators: Option<Vec<Enumerator>>,
    /// Those after the keyword and after the closing brace.
    pub attributes: Vec<Attribute>,
    /// From the keyword to the tag or the closing brace.
    pub span: Span,
}

/// `name = value`
#[derive(Clone, Copy, Debug)]
pub struct Enumerator {
    /// The constant's name.
    pub name: Identifier,
    /// Its value, if one is given.
    pub value: Option<ExprId>,
}

/// A name, and how its type derives from the specifiers' type.
#[derive(Debug)]
pub struct Declarator {
    /// `None` in an abstract declarator.
    pub name: Option<Identifier>,
    /// In the order in which the type is read aloud: `int *a[3]` has `[Array, Pointer]`.
    /// To build the type, start from the specifiers and apply them last to first.
    pub derivations: SmallVec<Derivation, 1>,
    /// Those before, within and after the declarator.
    pub attributes: Vec<Attribute>,
    /// All of it; where it would stand if it is empty.
    pub span: Span,
}

/// One step from a type to a derived type.
#[derive(Clone, Copy, Debug)]
pub enum Derivation {
    /// `* qualifiers`
    Pointer(Qualifiers),
    /// `[static qualifiers length]`
    Array {
        /// What the brackets say about the number of elements.
        length: ArrayLength,
        /// Those of the pointer that a parameter becomes.
        qualifiers: Qualifiers,
        /// The length is a lower bound.
        is_static: bool,
        /// The brackets and their contents.
        span: Span,
    },
    /// `(parameters)`
    Function(ParametersId),
}

/// What stands between an array's brackets.
#[derive(Clone, Copy, Debug)]
pub enum ArrayLength {
    /// `[]`
    Unspecified,
    /// `[*]`
    Star,
    /// `[expression]`
    Given(ExprId),
}

/// What stands between a function declarator's parentheses.
#[derive(Debug)]
pub enum Parameters {
    /// A prototype. `(void)` has one unnamed parameter, since a typedef name may spell the `void`.
    Prototype {
        /// The parameters before any `...`.
        parameters: Vec<Parameter>,
        /// The list ends in `...`.
        is_variadic: bool,
    },
    /// `()`, or the names of a K&R definition.
    Names(Vec<Identifier>),
}

/// One parameter of a prototype.
#[derive(Debug)]
pub struct Parameter {
    /// What stands before the declarator.
    pub specifiers: Specifiers,
    /// It may be abstract.
    pub declarator: Declarator,
}

/// A type as written in a cast or a `sizeof`.
#[derive(Debug)]
pub struct TypeName {
    /// What stands before the declarator.
    pub specifiers: Specifiers,
    /// It has no name.
    pub declarator: Declarator,
    /// All of it.
    pub span: Span,
}

/// What follows an `=`, or a designation.
#[derive(Clone, Copy, Debug)]
pub enum Initializer {
    /// A single expression.
    Expr(ExprId),
    /// `{ items }`
    List(InitializerListId),
}

/// `{ items }`
#[derive(Debug)]
pub struct InitializerList {
    /// In source order; there may be none.
    pub items: Vec<InitializerItem>,
    /// The braces and their contents.
    pub span: Span,
}

/// `designators = value`
#[derive(Debug)]
pub struct InitializerItem {
    /// Empty if the value goes to the next position.
    pub designators: Box<[Designator]>,
    /// What to store there.
    pub value: Initializer,
}

/// One step of a path into an aggregate.
#[derive(Clone, Copy, Debug)]
pub enum Designator {
    /// `.member`
    Member(Identifier),
    /// `[index]`
    Index(ExprId),
    /// `[first ... last]`
    Range(ExprId, ExprId),
}

/// One entry of `__attribute__((...))` or `[[...]]`.
#[derive(Debug)]
pub struct Attribute {
    /// As spelt, so perhaps with `__` on both sides.
    pub name: Identifier,
    /// The `gnu` of `[[gnu::packed]]`.
    pub namespace: Option<Identifier>,
    /// A lone word, even a keyword or a typedef name, is an
    /// [`ExprKind::Identifier`](super::ExprKind::Identifier).
    pub arguments: Vec<ExprId>,
}
