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
        Origin::Feedback | Origin::NarrowSum => {
            "a result that the loop carries from one round to the next".into()
        }
    };
    format!("'{}' {verb} {origin}", terms.value(cause.operand))
}

/// The change that is likeliest to remove the check.
pub(super) fn remedy(finding: &Finding, terms: &Terms) -> Option<String> {
    let Event::CheckKept(kind) = finding.event else { return None };
    let (cause, reason) = (finding.cause, &finding.explanation.reason);
    let limit = terms.operand(1).parse::<u64>().ok();
    let mask = limit.filter(|limit| limit.is_power_of_two()).map(|limit| limit - 1);
    Some(match kind {
        CheckKind::Index { .. } | CheckKind::EndIndex { .. } => {
            let lacks_only_floor = reason.ends_with("$1 >= 0");
            match terms.dividend(0).filter(|_| lacks_only_floor) {
                Some(dividend) => {
                    format!("'%' keeps the sign of '{dividend}', so give that an unsigned type")
                }
                None => for_index(kind, cause, mask, terms),
            }
        }
        CheckKind::Shift { .. } => {
            terms.fill(&format!("mask the count, which costs nothing: '$1 & {}'", mask?))
        }
        CheckKind::ZeroDivisor => test_or_promise("$1 != 0", cause, terms),
        CheckKind::Div | CheckKind::Rem => test_or_promise("$2 > 0", cause, terms),
        CheckKind::PromotedMul => {
            "narrow unsigned values multiply as 'int': cast one to 'unsigned'".into()
        }
        // Such as `n - 1`, which is a bound for later proofs only while it is not widened.
        CheckKind::Sub if cause.is_some_and(is_settled_on_entry) && reason.contains(" >= ") => {
            test_or_promise("$1 >= 0", cause, terms)
        }
        CheckKind::Add | CheckKind::Sub | CheckKind::Neg | CheckKind::Mul => {
            for_overflow(cause, terms)
        }
        CheckKind::Unreachable | CheckKind::Returned => return None,
    })
}

fn for_index(kind: CheckKind, cause: Option<Cause>, mask: Option<u64>, terms: &Terms) -> String {
    let may_be_end = matches!(kind, CheckKind::EndIndex { .. });
    let upper = if may_be_end { "$1 <= $2" } else { "$1 < $2" };
    let may_be_negative = kind.shows_signed() && terms.operand(0).parse::<u64>().is_err();
    let range = if may_be_negative { &format!("$1 >= 0 && {upper}") } else { upper };
    match (cause.map(|cause| cause.origin), mask.filter(|_| !may_be_end)) {
        (Some(Origin::Counter), _) => terms.fill_condition(&format!(
            "make the loop's condition imply '{range}', or promise that with '__builtin_assume'"
        )),
        (Some(Origin::Memory | Origin::Call(_) | Origin::Loop), Some(mask)) => {
            terms.fill(&format!("if the index is always in range, mask it: '$1 & {mask}'"))
        }
        _ => test_or_promise(range, cause, terms),
    }
}

/// A wider type only postpones the overflow of a value that feeds itself, unless that is a narrow sum.
fn for_overflow(cause: Option<Cause>, terms: &Terms) -> String {
    match cause {
        Some(Cause { origin: Origin::NarrowSum, operand, is_direct, .. }) => format!(
            "make {} a 'long', which has room for every round, or 'unsigned' if it may wrap",
            if is_direct { format!("'{}'", terms.value(operand)) } else { "the sum".into() }
        ),
        Some(_) if terms.is_update() => format!(
            "if '{}' is never negative, or may wrap, give it an unsigned type",
            terms.value(0)
        ),
        Some(Cause { origin: Origin::Feedback, .. }) => {
            "the value can outgrow any type: bound it by a test in each round, \
             or give it an unsigned type if it may wrap"
                .into()
        }
        Some(Cause { width: ..64, .. }) => {
            "compute in 'long', which has room for the result, or in 'unsigned' if it may wrap"
                .into()
        }
        _ => "bound the operands by a test, or compute in an unsigned type if it may wrap".into(),
    }
}

fn test_or_promise(condition: &str, cause: Option<Cause>, terms: &Terms) -> String {
    terms.fill_condition(&match cause {
        Some(cause) if is_settled_on_entry(cause) => format!(
            "test '{condition}' once, early in the function, or promise it with '__builtin_assume'"
        ),
        Some(Cause { is_fixed: false, .. }) => format!(
            "if it always holds, promise it each time this runs: '__builtin_assume({condition})'"
        ),
        _ => format!("if it always holds, promise it: '__builtin_assume({condition})'"),
    })
}

/// No test ahead of a loop can speak of `i + k`, though the parameter `k` is to blame.
fn is_settled_on_entry(cause: Cause) -> bool {
    cause.origin == Origin::Parameter && cause.is_fixed
}
