//! Run-time checks: what each tests, and what it says when it fails.
//!
//! A check is one instruction with two operands and no result. The operation that it guards is a
//! separate, ordinary instruction:
//!
//! ```text
//! check add %a, %b          ; traps if the sum overflows
//! %sum = add nsw %a, %b
//! ```
//!
//! Traps are exact, which binds every pass. A check keeps its order with other checks, with calls
//! that may print, trap or not return, and with volatile and atomic accesses; plain loads and
//! stores may cross it if they are safe to execute. The message shows the operands, so they may be
//! replaced only by values that print the same, and never swapped.

use crate::{Int, IntPred, OverflowOp, eval};

/// Why a check exists. `signed` says how the first operand is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs, reason = "`signed` is explained above")]
pub enum CheckKind {
    /// `index <u length`. A length is never negative.
    Index { signed: bool },
    /// `index <=u length`, for an address that may be one past the end.
    EndIndex { signed: bool },
    /// The signed sum fits.
    Add,
    /// The signed difference fits.
    Sub,
    /// `0 - x` fits; the first operand is the zero.
    Neg,
    /// The signed product fits.
    Mul,
    /// Like `Mul`, for unsigned operands that were promoted to a signed type.
    PromotedMul,
    /// The signed quotient fits.
    Div,
    /// Like `Div`, for a remainder.
    Rem,
    /// `divisor != 0`; the second operand is the zero.
    ZeroDivisor,
    /// `count <u width`.
    Shift { signed: bool },
    /// `0 != 0`: control reached a point that was declared unreachable.
    Unreachable,
    /// `0 != 0`: a function that was declared not to return did.
    Returned,
}

/// The condition under which a check passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CheckTest {
    /// The operands compare this way.
    Holds(IntPred),
    /// The operation does not overflow.
    Fits(OverflowOp),
    /// The operands are not the most negative value and -1.
    QuotientFits,
}

impl CheckKind {
    /// The condition under which the check passes.
    #[inline]
    pub fn test(self) -> CheckTest {
        match self {
            Self::Index { .. } | Self::Shift { .. } => CheckTest::Holds(IntPred::Ult),
            Self::EndIndex { .. } => CheckTest::Holds(IntPred::Ule),
            Self::ZeroDivisor | Self::Unreachable | Self::Returned => CheckTest::Holds(IntPred::Ne),
            Self::Add => CheckTest::Fits(OverflowOp::SAdd),
            Self::Sub | Self::Neg => CheckTest::Fits(OverflowOp::SSub),
            Self::Mul | Self::PromotedMul => CheckTest::Fits(OverflowOp::SMul),
            Self::Div | Self::Rem => CheckTest::QuotientFits,
        }
    }

    /// Whether the message shows the operands as signed numbers.
    pub fn shows_signed(self) -> bool {
        match self {
            Self::Index { signed } | Self::EndIndex { signed } | Self::Shift { signed } => signed,
            _ => true,
        }
    }

    /// The message for operands of this width, in which `$1` and `$2` stand for the operands.
    pub fn template(self, width: u32) -> String {
        let ty = match width {
            ..=32 => "int",
            33..=64 => "long",
            _ => "__int128",
        };
        let overflow = |operation: &str| {
            format!("signed integer overflow: {operation} cannot be represented in type '{ty}'")
        };
        match self {
            Self::Index { .. } | Self::EndIndex { .. } => {
                "index $1 out of bounds for length $2".into()
            }
            Self::Add => overflow("$1 + $2"),
            Self::Sub => overflow("$1 - $2"),
            Self::Neg => overflow("-($2)"),
            Self::Mul => overflow("$1 * $2"),
            Self::PromotedMul => {
                overflow("$1 * $2") + " (narrow unsigned operands are promoted to 'int')"
            }
            Self::Div => overflow("$1 / $2"),
            Self::Rem => overflow("$1 % $2"),
            Self::ZeroDivisor => "division by zero".into(),
            Self::Shift { .. } => "shift count $1 is out of range for a $2-bit type".into(),
            Self::Unreachable => "execution reached __builtin_unreachable()".into(),
            Self::Returned => "a noreturn function returned".into(),
        }
    }

    /// The message of a check that failed on these operands.
    pub fn message(self, first: Int, second: Int) -> String {
        let show = |operand: Int| match self.shows_signed() {
            true => operand.signed().to_string(),
            false => operand.unsigned().to_string(),
        };
        self.template(first.width()).replace("$1", &show(first)).replace("$2", &show(second))
    }
}

impl CheckTest {
    /// Whether a check passes on these operands.
    pub fn passes(self, first: Int, second: Int) -> bool {
        match self {
            Self::Holds(pred) => eval::compare(pred, first, second),
            Self::Fits(op) => !eval::overflows(op, first, second),
            Self::QuotientFits => first != Int::signed_min(first.width()) || !second.is_all_ones(),
        }
    }
}
