//! For a check that is kept: which value is to blame, and what to change.

use jib_ir::{CheckKind, Module};
use jib_midend::{Cause, Event, Finding, Origin};

use super::source_name;
use super::terms::Terms;

/// Says what stands at the position of a cause.
pub(super) fn blame(module: &Module, cause: Cause, terms: &Terms) -> String {
    let verb = if cause.is_direct { "is" } else { "depends on" };
    let origin = match cause.origin {
        Origin::Counter | Origin::Loop => "a variable that the loop changes here".into(),
        Origin::Parameter => "a parameter of this function".into(),
        Origin::Call(Some(callee)) => format!("the result of '{}'", source_name(module, callee)),
        Origin::Call(None) => "the result of this call".into(),
        Origin::Memory => "a value read from memory".into(),
        Origin::RunningTotal => "carried from one round of the loop to the next".into(),
    };
    format!("'{}' {verb} {origin}", terms.operand(cause.operand))
}

/// The change that is likeliest to remove the check.
pub(super) fn remedy(finding: &Finding, terms: &Terms) -> Option<String> {
    let Event::CheckKept(kind) = finding.event else { return None };
    let (cause, origin) = (finding.cause, finding.cause.map(|cause| cause.origin));
    let limit = terms.operand(1).parse::<u64>().ok();
    let mask = limit.filter(|limit| limit.is_power_of_two()).map(|limit| limit - 1);
    let template = match kind {
        CheckKind::Index { .. } | CheckKind::EndIndex { .. } => {
            for_index(kind, origin, mask, terms)
        }
        CheckKind::Shift { .. } => format!("mask the count, which costs nothing: '$1 & {}'", mask?),
        CheckKind::ZeroDivisor => test_or_promise("$1 != 0", origin),
        CheckKind::Div | CheckKind::Rem => test_or_promise("$2 > 0", origin),
        CheckKind::PromotedMul => {
            "narrow unsigned values multiply as 'int': cast one to 'unsigned'".into()
        }
        CheckKind::Add | CheckKind::Sub | CheckKind::Neg | CheckKind::Mul => {
            for_overflow(cause, terms).into()
        }
        CheckKind::Unreachable | CheckKind::Returned => return None,
    };
    Some(terms.fill_code(&template))
}

fn for_index(kind: CheckKind, origin: Option<Origin>, mask: Option<u64>, terms: &Terms) -> String {
    let may_be_end = matches!(kind, CheckKind::EndIndex { .. });
    let upper = if may_be_end { "$1 <= $2" } else { "$1 < $2" };
    let may_be_negative = kind.shows_signed() && terms.operand(0).parse::<u64>().is_err();
    let range = if may_be_negative { &format!("$1 >= 0 && {upper}") } else { upper };
    match (origin, mask.filter(|_| !may_be_end)) {
        (Some(Origin::Counter), _) => format!(
            "make the loop's condition imply '{range}', or promise that with '__builtin_assume'"
        ),
        (Some(Origin::Memory | Origin::Call(_) | Origin::Loop), Some(mask)) => {
            format!("if the index is always in range, mask it: '$1 & {mask}'")
        }
        _ => test_or_promise(range, origin),
    }
}

/// A wider type only postpones the overflow of a value that feeds itself.
fn for_overflow(cause: Option<Cause>, terms: &Terms) -> &'static str {
    match cause {
        Some(Cause { origin, .. }) if origin == Origin::RunningTotal || terms.is_update() => {
            "if it is never negative, or may wrap, give it an unsigned type"
        }
        Some(Cause { width: ..64, .. }) => {
            "compute in 'long', which has room for the result, or in 'unsigned' if it may wrap"
        }
        _ => "bound the operands by a test, or compute in an unsigned type if it may wrap",
    }
}

fn test_or_promise(condition: &str, origin: Option<Origin>) -> String {
    match origin {
        Some(Origin::Parameter) => format!(
            "test '{condition}' once, early in the function, or promise it with '__builtin_assume'"
        ),
        _ => format!("if it always holds, promise it: '__builtin_assume({condition})'"),
    }
}
