//! How the source spells each checked operation, so that remarks can quote it. No pass reads this.

use rustc_hash::FxHashMap;

use crate::{CheckKind, Loc};

/// An operation of the source that has checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each variant names its operator")]
pub enum Operation {
    Index,
    Negate,
    Add,
    Subtract,
    Multiply,
    Divide,
    Shift,
}

/// The text of an operation. A part is absent if it is too long to quote, or if one macro call
/// holds several operations that differ in it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wording {
    /// All of it, such as `a[i + 1]`.
    pub whole: Option<String>,
    /// Its operands; for an index, the second is the length.
    pub operands: [Option<String>; 2],
}

/// The wording of the operations of a module, by their positions before any inlining.
pub type Wordings = FxHashMap<(Loc, Operation), Wording>;

impl Operation {
    /// The operation that has a check of this kind.
    pub fn of(kind: CheckKind) -> Option<Self> {
        Some(match kind {
            CheckKind::Index { .. } | CheckKind::EndIndex { .. } => Self::Index,
            CheckKind::Neg => Self::Negate,
            CheckKind::Add => Self::Add,
            CheckKind::Sub => Self::Subtract,
            CheckKind::Mul | CheckKind::PromotedMul => Self::Multiply,
            CheckKind::Div | CheckKind::Rem | CheckKind::ZeroDivisor => Self::Divide,
            CheckKind::Shift { .. } => Self::Shift,
            CheckKind::Unreachable | CheckKind::Returned => return None,
        })
    }
}
