//! Finds the checks that fail whenever they run, for a warning.

use std::collections::BTreeSet;

use jib_ir::{Loc, Module, Op};

use super::written_at;
use crate::{Event, Log};

/// The places, in order, of the checks that were proved to fail and that the optimised `module`
/// still holds. One that is gone stood in code that never runs.
pub fn failing_checks(module: &Module, log: &Log) -> BTreeSet<Loc> {
    // One caller's arguments prove nothing about the function, and may never be passed.
    let failures = log.remarks.iter().filter(|remark| {
        matches!(remark.event, Event::CheckAlwaysFails(_)) && remark.loc.inlined.is_none()
    });
    let failures: BTreeSet<Loc> =
        failures.map(|remark| remark.loc).filter(|loc| loc.is_known()).collect();
    if failures.is_empty() {
        return failures;
    }
    let remaining = module.functions().flat_map(|func| {
        let checks = func.all_insts().filter(|&inst| matches!(func.op(inst), Op::Check(..)));
        checks.map(|check| written_at(func.loc(check)))
    });
    remaining.filter(|loc| failures.contains(loc)).collect()
}
