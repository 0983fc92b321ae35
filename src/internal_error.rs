//! Turns a panic into an error that says where it happened and how to report it.

use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;

use anyhow::Result;
use jib_ir::Blame;

/// A bug in the compiler.
#[derive(Debug)]
pub struct InternalError(String);

impl std::fmt::Display for InternalError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "internal error{}\n  \
             This is a bug in jibc. To make a reproducer, run the same command with '-E -o bug.i',\n  \
             check that 'jibc -c bug.i' fails with the same flags, and report both.",
            self.0
        )
    }
}

impl std::error::Error for InternalError {}

/// Runs `command`, and turns a panic on any thread into an error that says where it happened.
pub fn catch(command: impl FnOnce() -> Result<()>) -> Result<()> {
    static FIRST_PANIC: OnceLock<String> = OnceLock::new();
    panic::set_hook(Box::new(|panic| {
        FIRST_PANIC.get_or_init(|| {
            let trace = std::backtrace::Backtrace::capture();
            let has_trace = trace.status() == std::backtrace::BacktraceStatus::Captured;
            if has_trace { format!("{panic}\n{trace}") } else { panic.to_string() }
        });
    }));
    panic::catch_unwind(AssertUnwindSafe(command)).unwrap_or_else(|payload| {
        let place =
            payload.downcast_ref::<Blame>().map_or(String::new(), |blame| format!(" {blame}"));
        let cause = FIRST_PANIC.get().map_or("", String::as_str);
        Err(InternalError(format!("{place}: {cause}")).into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_internal_error_names_the_innermost_stage_and_its_function() {
        let pass = || Blame::during("sccp", Some("parse"), || panic!("a broken invariant"));
        let result = catch(|| Blame::during("optimising", None, pass));
        drop(panic::take_hook());
        let text = result.unwrap_err().to_string();
        assert!(text.starts_with("internal error in sccp, on the function 'parse'"), "{text}");
        assert!(text.contains("a broken invariant") && text.contains("-E -o bug.i"), "{text}");
    }
}
