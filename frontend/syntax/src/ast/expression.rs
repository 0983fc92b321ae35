//! Expressions (C17 6.5).

use super::{ExprId, Identifier, InitializerListId, StmtId, TypeNameId};
use crate::{Name, Span, Spelling};

/// An expression and all of the source that it covers.
#[derive(Debug)]
pub struct Expr {
    /// What it is.
    pub kind: ExprKind,
    /// From its first token to its last.
    pub span: Span,
}

/// The forms of expression. `operator` and `bracket` fields are where run-time errors point.
#[derive(Debug)]
#[allow(missing_docs, reason = "each variant's comment shows its fields")]
pub enum ExprKind {
    /// A name that is no keyword and no typedef name, `__func__` included.
    Identifier(Name),
    /// An integer or floating constant, not yet decoded.
    Number(Spelling),
    /// A character constant, not yet decoded.
    Character(Spelling),
    /// Adjacent string literals, not yet decoded.
    String(Vec<Spelling>),
    /// `true` or `false`.
    Bool(bool),
    /// `nullptr`
    Nullptr,
    /// `(inner)`
    Parenthesized(ExprId),
    /// `op operand`, or `operand op` for the two postfix operators.
    Unary { op: UnaryOp, operand: ExprId, operator: Span },
    /// `left op right`
    Binary { op: BinaryOp, left: ExprId, right: ExprId, operator: Span },
    /// `target = value`, or `target op= value`.
    Assign { op: Option<BinaryOp>, target: ExprId, value: ExprId, operator: Span },
    /// `condition ? then : otherwise`; GNU C lets `then` be left out.
    Conditional { condition: ExprId, then: Option<ExprId>, otherwise: ExprId },
    /// Two or more expressions with commas between them.
    Comma(Vec<ExprId>),
    /// `base[index]`
    Index { base: ExprId, index: ExprId, bracket: Span },
    /// `callee(arguments)`. Built-ins whose arguments are all expressions are calls too.
    Call { callee: ExprId, arguments: Vec<ExprId> },
    /// `base.member`, or `base->member`.
    Member { base: ExprId, member: Identifier, arrow: bool },
    /// `(ty) operand`
    Cast { ty: TypeNameId, operand: ExprId },
    /// `(ty) { initializer }`
    CompoundLiteral { ty: TypeNameId, initializer: InitializerListId },
    /// `sizeof operand`
    SizeOf(TypeOrExpr),
    /// `_Alignof operand`
    AlignOf(TypeOrExpr),
    /// `_Generic(control, associations)`
    Generic { control: TypeOrExpr, associations: Vec<GenericAssociation> },
    /// `({ statements })`
    Statements(Vec<StmtId>),
    /// `&&label`
    LabelAddress(Identifier),
    /// `__builtin_va_arg(list, ty)`
    VaArg { list: ExprId, ty: TypeNameId },
    /// `__builtin_offsetof(ty, path)`; the path starts with a member.
    OffsetOf { ty: TypeNameId, path: Vec<super::Designator> },
    /// `__builtin_types_compatible_p(first, second)`
    TypesCompatible(TypeNameId, TypeNameId),
    /// Stands for source whose error has been reported.
    Error,
}

/// The operand of `sizeof`, `typeof` and their kin.
#[derive(Clone, Copy, Debug)]
pub enum TypeOrExpr {
    /// A type name.
    Type(TypeNameId),
    /// An expression.
    Expr(ExprId),
}

/// `ty: value` or `default: value` in a `_Generic` selection.
#[derive(Clone, Copy, Debug)]
pub struct GenericAssociation {
    /// `None` for `default`.
    pub ty: Option<TypeNameId>,
    /// The result if this association is chosen.
    pub value: ExprId,
}

/// Operators with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// `+x`
    Plus,
    /// `-x`
    Negate,
    /// `~x`
    Complement,
    /// `!x`
    Not,
    /// `*x`
    Dereference,
    /// `&x`
    AddressOf,
    /// `++x`
    PreIncrement,
    /// `--x`
    PreDecrement,
    /// `x++`
    PostIncrement,
    /// `x--`
    PostDecrement,
    /// `__real__ x` or `__imag__ x`
    ComplexPart,
}

/// Operators with two operands, but for assignment and the comma.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    /// `*`
    Multiply,
    /// `/`
    Divide,
    /// `%`
    Remainder,
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `<<`
    ShiftLeft,
    /// `>>`
    ShiftRight,
    /// `<`
    Less,
    /// `>`
    Greater,
    /// `<=`
    LessEqual,
    /// `>=`
    GreaterEqual,
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `&`
    BitAnd,
    /// `^`
    BitXor,
    /// `|`
    BitOr,
    /// `&&`
    LogicalAnd,
    /// `||`
    LogicalOr,
}
