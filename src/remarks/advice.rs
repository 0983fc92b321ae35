//! For a check that is kept: which value is to blame, and what to change.

use jib_ir::{CheckKind, Module};
use jib_midend::{Cause, Event, Finding, Origin};

use super::source_name;
use super::terms::Terms;

/// Says what stands at the position of a cause.
pub(super) fn blame(module: &Module, cause: Cause, terms: &Terms) -> String {
    let verb = if cause.is_direct { "is" } else { "depends on" };
    let origin = match cause.origin {
        Origin::Loop => "a variable that changes in this loop".into(),
        Origin::Parameter => "a parameter of this function".into(),
        Origin::Call(Some(callee)) => format!("the result of '{}'", source_name(module, callee)),
        Origin::Call(None) => "the result of this call".into(),
        Origin::Memory => "a value read from memory".into(),
        Origin::RunningTotal => "carried from one round of this loop to the next".into(),
    };
    format!("'{}' {verb} {origin}", terms.operand(cause.operand))
}

/// The change that is likeliest to remove the check.
pub(super) fn remedy(finding: &Finding, terms: &Terms) -> Option<String> {
    let Event::CheckKept(kind) = finding.event else { return None };
    let (operand, origin) = finding.cause.map(|cause| (cause.operand, cause.origin)).unzip();
    let is_power_of_two = terms.operand(1).parse().is_ok_and(u64::is_power_of_two);
    let template = match (kind, origin) {
        (CheckKind::Unreachable | CheckKind::Returned, _) => return None,
        (CheckKind::Index { .. } | CheckKind::EndIndex { .. }, _) if operand == Some(1) => {
            "the length may change between uses: copy the loop's bound and the array's address to \
             locals, or declare the pointers that are stored through 'restrict'"
        }
        (CheckKind::Index { .. } | CheckKind::EndIndex { .. }, Some(Origin::Loop)) => {
            "make the loop's condition imply '$1 < $2', or add that test to it"
        }
        (CheckKind::Index { .. }, Some(Origin::Memory | Origin::Call(_))) if is_power_of_two => {
            let mask = terms.operand(1).parse::<u64>().ok()? - 1;
            return Some(terms.fill(&format!(
                "if the index is always in range, mask it: '$1 & {mask}'; or promise it with \
                 '__builtin_assume({})'",
                in_range(kind)
            )));
        }
        (CheckKind::Index { .. } | CheckKind::EndIndex { .. }, _) => {
            return Some(terms.fill(&test_or_promise(in_range(kind), origin)));
        }
        (CheckKind::Shift { .. }, _) => {
            let mask = terms.operand(1).parse::<u64>().ok()? - 1;
            return Some(terms.fill(&format!("mask the count, which is free: '$1 & {mask}'")));
        }
        (CheckKind::ZeroDivisor, _) => {
            return Some(terms.fill(&test_or_promise("$1 != 0", origin)));
        }
        (CheckKind::Div | CheckKind::Rem, _) => {
            return Some(terms.fill(&test_or_promise("$2 > 0", origin)));
        }
        (CheckKind::PromotedMul, _) => {
            "narrow unsigned values multiply as 'int': cast one to 'unsigned'"
        }
        (_, Some(Origin::RunningTotal)) => {
            "if it cannot be negative or may wrap, make it unsigned, which has no check"
        }
        _ if finding.cause.is_some_and(|cause| cause.width < 64) => {
            "compute in 'long', which leaves room for the result, or in 'unsigned' if it may wrap"
        }
        _ => "test the operands' range first, or compute in 'unsigned long' if it may wrap",
    };
    Some(terms.fill(template))
}

/// The condition under which a bounds check passes.
fn in_range(kind: CheckKind) -> &'static str {
    match (kind.shows_signed(), matches!(kind, CheckKind::EndIndex { .. })) {
        (true, false) => "$1 >= 0 && $1 < $2",
        (true, true) => "$1 >= 0 && $1 <= $2",
        (false, false) => "$1 < $2",
        (false, true) => "$1 <= $2",
    }
}

fn test_or_promise(condition: &str, origin: Option<Origin>) -> String {
    match origin {
        Some(Origin::Parameter) => {
            format!(
                "test '{condition}' once, early in the function, or promise it with '__builtin_assume'"
            )
        }
        _ => format!("if it always holds, promise it with '__builtin_assume({condition})'"),
    }
}
