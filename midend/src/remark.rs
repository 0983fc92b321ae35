//! Records of what passes did, and of what they could not do.

use jib_ir::{CheckKind, Loc, Symbol};

/// A kind of rewrite, or of a missed one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// A check cannot fail, and is gone.
    CheckRemoved(CheckKind),
    /// A check left its loop, or a test ahead of the loop stands in for it.
    CheckHoisted(CheckKind),
    /// A check is tested for several rounds of its loop at once.
    CheckVectorized(CheckKind),
    /// A check is in the final code.
    CheckKept(CheckKind),
    /// A check fails whenever it is reached.
    CheckAlwaysFails(CheckKind),
    /// A path now skips a branch.
    Threaded,
    /// A call was copied into its predecessors.
    Split,
    /// A cycle with several entries now has one.
    Untangled,
    /// A call was replaced by its callee's body.
    Inlined,
    /// A loop now works on vectors.
    Vectorized,
    /// A loop could not be vectorised.
    NotVectorized,
    /// A routine rewrite, counted under this name but not shown to users.
    Other(&'static str),
}

impl Event {
    /// The kind of check that this happened to, if any.
    pub fn check(self) -> Option<CheckKind> {
        use Event::*;
        match self {
            CheckRemoved(kind)
            | CheckHoisted(kind)
            | CheckVectorized(kind)
            | CheckKept(kind)
            | CheckAlwaysFails(kind) => Some(kind),
            Threaded | Split | Untangled | Inlined | Vectorized | NotVectorized | Other(_) => None,
        }
    }

    /// What statistics call this event.
    pub fn name(self) -> &'static str {
        match self {
            Self::CheckRemoved(_) => "checks removed",
            Self::CheckHoisted(_) => "checks hoisted",
            Self::CheckVectorized(_) => "checks vectorised",
            Self::CheckKept(_) => "checks kept",
            Self::CheckAlwaysFails(_) => "checks that always fail",
            Self::Threaded => "paths threaded",
            Self::Split => "calls split",
            Self::Untangled => "cycles untangled",
            Self::Inlined => "calls inlined",
            Self::Vectorized => "loops vectorised",
            Self::NotVectorized => "loops not vectorised",
            Self::Other(name) => name,
        }
    }
}

/// Why something happened, in a user's terms.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// A phrase that completes the event, such as the callee's name or an obstacle. Of a check,
    /// `$1` and `$2` stand for the operands.
    pub reason: String,
    /// The facts that were used, each a position and a phrase for what stands there, such as
    /// "this condition".
    pub facts: Vec<(Loc, String)>,
}

impl From<String> for Explanation {
    fn from(reason: String) -> Self {
        Self { reason, facts: Vec::new() }
    }
}

/// One event at one position.
#[derive(Clone, Debug)]
pub struct Remark {
    /// The pass that reported it.
    pub pass: &'static str,
    /// The function that was being optimised.
    pub function: Symbol,
    /// Where it happened.
    pub loc: Loc,
    /// What happened.
    pub event: Event,
    /// Why.
    pub explanation: Explanation,
}
