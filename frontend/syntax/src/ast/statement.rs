//! Statements (C17 6.8).

use super::{Attribute, Declaration, ExprId, Identifier, StaticAssert, StmtId};
use crate::Span;

/// A statement, or another item of a block.
#[derive(Debug)]
pub struct Stmt {
    /// What it is.
    pub kind: StmtKind,
    /// From its first token to its last.
    pub span: Span,
}

/// The forms of statement.
#[derive(Debug)]
#[allow(missing_docs, reason = "each variant's comment shows its fields")]
pub enum StmtKind {
    /// `;`, perhaps after attributes such as `fallthrough`.
    Empty(Vec<Attribute>),
    /// `expression;`
    Expression(ExprId),
    /// A declaration in a block or at the start of a `for`.
    Declaration(Box<Declaration>),
    /// `_Static_assert(...);`
    StaticAssert(StaticAssert),
    /// `__label__ names;`
    LocalLabels(Vec<Identifier>),
    /// `{ statements }`
    Block(Vec<StmtId>),
    /// `labels: statement`. As in C23, a declaration or the end of a block may follow labels;
    /// the latter gives an empty statement.
    Labeled { labels: Vec<Label>, statement: StmtId },
    /// `if (c0) s0 else if (c1) s1 ... else otherwise`, with at least one branch.
    If { branches: Vec<(ExprId, StmtId)>, otherwise: Option<StmtId> },
    /// `switch (value) body`
    Switch { value: ExprId, body: StmtId },
    /// `while (condition) body`
    While { condition: ExprId, body: StmtId },
    /// `do body while (condition);`
    DoWhile { body: StmtId, condition: ExprId },
    /// `for (init condition; step) body`, where `init` has its own semicolon and may be empty.
    For { init: StmtId, condition: Option<ExprId>, step: Option<ExprId>, body: StmtId },
    /// `goto label;`
    Goto(Identifier),
    /// `goto *address;`
    ComputedGoto(ExprId),
    /// `continue;`
    Continue,
    /// `break;`
    Break,
    /// `return value;`
    Return(Option<ExprId>),
    /// Inline assembly.
    Asm(Box<Asm>),
    /// Stands for source whose error has been reported.
    Error,
}

/// What may stand before a statement's colon.
#[derive(Clone, Copy, Debug)]
pub enum Label {
    /// `name:`
    Named(Identifier),
    /// `case low:` or `case low ... high:`
    Case {
        /// The only value, or the first.
        low: ExprId,
        /// The last value of a range.
        high: Option<ExprId>,
        /// The keyword.
        span: Span,
    },
    /// `default:`
    Default(Span),
}

/// As much of an `asm` statement as tells a compiler barrier from real assembly.
#[derive(Debug)]
pub struct Asm {
    /// The instructions: an [`ExprKind::String`](super::ExprKind::String).
    pub template: ExprId,
    /// What it writes.
    pub outputs: Vec<AsmOperand>,
    /// What it reads.
    pub inputs: Vec<AsmOperand>,
}

/// `"constraint" (value)`
#[derive(Clone, Copy, Debug)]
pub struct AsmOperand {
    /// An [`ExprKind::String`](super::ExprKind::String).
    pub constraint: ExprId,
    /// The expression in parentheses.
    pub value: ExprId,
}
