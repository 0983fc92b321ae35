//! Values and the places that hold them. Operands are evaluated in the order of their fields.

use cranelift_entity::{EntityList, entity_impl};
use jib_syntax::Span;

use super::{Builtin, Initializer, LocalId, StmtId, SymbolId};
use crate::types::{BitField, Type};

/// Names an [`Expr`] of one function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ExprId(u32);
entity_impl!(ExprId, "expr");

/// Names a [`Place`] of one function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PlaceId(u32);
entity_impl!(PlaceId, "place");

/// 128 bits that do not raise the alignment, and with it the size, of every node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(Rust, packed(4))]
pub struct Wide(i128);

impl Wide {
    /// The bits.
    pub fn get(self) -> i128 {
        self.0
    }
}

impl From<i128> for Wide {
    fn from(value: i128) -> Self {
        Self(value)
    }
}

/// An rvalue.
#[derive(Clone, Copy, Debug)]
pub struct Expr {
    /// What it computes.
    pub kind: ExprKind,
    /// Unqualified: `void`, a scalar or a record, or an array in a [`Store`](super::Store).
    pub ty: Type,
    /// All of its text.
    pub span: Span,
}

/// The forms of rvalue. A *condition* is any scalar, tested against zero.
#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// An integer, or a pointer with this address, extended as its type demands.
    Int(Wide),
    /// The bits of a floating value in the format of its type.
    Float(Wide),
    /// The contents of a place. Whether the access is volatile or atomic is in the place's type.
    Load(PlaceId),
    /// The address of a place: `&`, and the decay of arrays and functions.
    Address(PlaceId),
    /// A scalar converted to this node's scalar type, or anything to `void`.
    Convert(ExprId),
    /// The bits of a floating value as an integer of the same size.
    FloatBits(ExprId),
    /// An operator on an operand of this node's type; for `!`, on a condition.
    Unary(UnaryOp, ExprId),
    /// Arithmetic in this node's type, which both operands have, but for a shift's count.
    Binary {
        /// The operator.
        op: BinaryOp,
        /// The left operand.
        left: ExprId,
        /// The right operand.
        right: ExprId,
        /// The operator's token, where a failed check is reported.
        operator: Span,
    },
    /// Compares two values of one representation and gives an `int`.
    Compare(CompareOp, ExprId, ExprId),
    /// `&&` on two conditions.
    And(ExprId, ExprId),
    /// `||` on two conditions.
    Or(ExprId, ExprId),
    /// A pointer moved by an integer, of any promoted type, times the size of its pointee.
    Offset {
        /// The pointer.
        pointer: ExprId,
        /// The number of elements.
        count: ExprId,
        /// Whether it is subtracted.
        backwards: bool,
    },
    /// The number of elements from the second pointer to the first, as a `long`.
    Distance(ExprId, ExprId),
    /// The size of a variable-length array type.
    SizeOf(Type),
    /// A condition, and two arms of this node's type.
    Conditional(ExprId, ExprId, ExprId),
    /// Discards the first and gives the second.
    Comma(ExprId, ExprId),
    /// Stores a value of the place's type and gives it, cut to the width of a bit-field.
    Assign(PlaceId, ExprId),
    /// `op=`, `++` and `--`: finds the place, evaluates the operand, and only then reads the place
    /// and stores the result (C17 6.5.16.2p3). For an atomic place the last two steps are one.
    Update {
        /// What is updated.
        place: PlaceId,
        /// The right-hand side.
        operand: ExprId,
        /// The new value, in terms of [`Self::OldValue`] and [`Self::Operand`]. It has no effects.
        result: ExprId,
        /// Whether the node gives the old value rather than the stored one.
        postfix: bool,
    },
    /// What the [`Self::Update`] above read from its place.
    OldValue,
    /// The operand of the [`Self::Update`] above.
    Operand,
    /// Calls a pointer to a function, with arguments converted to the types that they are passed
    /// as. [`Body::direct_callee`](super::Body::direct_callee) recognises a direct call.
    Call(ExprId, EntityList<ExprId>),
    /// An operation that the compiler provides.
    Builtin(Builtin, EntityList<ExprId>),
    /// Runs a statement and then gives the value, if there is one.
    Statement(StmtId, Option<ExprId>),
    /// Stands for something wrong or not supported. Never part of a unit that checked.
    Invalid,
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// `-`.
    Negate,
    /// `~`.
    Complement,
    /// `!`.
    Not,
}

/// An arithmetic operator. Its type says whether it is signed, unsigned or floating.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
}

/// A comparison. Of a NaN, only `NotEqual` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompareOp {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

/// An lvalue, or a function.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// Where it is.
    pub kind: PlaceKind,
    /// Its type, with qualifiers.
    pub ty: Type,
    /// All of its text.
    pub span: Span,
}

/// The forms of place.
#[derive(Clone, Copy, Debug)]
pub enum PlaceKind {
    /// A parameter or an automatic variable.
    Local(LocalId),
    /// A function, a static object or a string literal.
    Symbol(SymbolId),
    /// What a pointer points to.
    Deref(ExprId),
    /// A member of a record.
    Member {
        /// The record.
        base: PlaceId,
        /// Bytes from its start to the member, or to the access unit of a bit-field.
        offset: u64,
        /// Set for a bit-field.
        bits: Option<BitField>,
        /// Its position among the record's fields.
        field: u32,
    },
    /// `base[index]`.
    Element {
        /// What is indexed.
        base: Sequence,
        /// An integer of any promoted type.
        index: ExprId,
        /// The length to check against; `None` if the type states none or the check is off. It is
        /// an integer of any promoted type and has no effects. A negative one admits no index.
        length: Option<ExprId>,
        /// Whether only the address is wanted, so that the index may equal the length.
        end_allowed: bool,
    },
    /// A compound literal: this local, once the initialiser has run.
    Literal(LocalId, Initializer),
    /// A temporary that holds a record value, whose member is wanted.
    Temporary(ExprId),
}

/// What an index expression indexes.
#[derive(Clone, Copy, Debug)]
pub enum Sequence {
    /// An array.
    Array(PlaceId),
    /// What a pointer points into.
    Pointer(ExprId),
}
