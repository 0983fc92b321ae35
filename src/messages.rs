//! Everything that goes to standard error.

use std::io::{IsTerminal, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::sync::OnceLock;

use anyhow::Result;
use jib_frontend::syntax::{Diagnostic, SourceMap, Span, WarningPragmas};
use jib_ir::Blame;

use crate::settings::Settings;

/// Later diagnostics of a file get one line each: nobody reads that many excerpts.
const MAX_EXCERPTS: usize = 200;

/// A failure whose reasons have been printed already.
#[derive(Debug)]
pub struct Reported;

/// A bug in the compiler.
#[derive(Debug)]
struct InternalError(String);

impl std::fmt::Display for Reported {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("the build failed")
    }
}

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

impl std::error::Error for Reported {}
impl std::error::Error for InternalError {}

/// The messages about one source file, held back so that parallel jobs print in order.
pub struct Messages<'a> {
    settings: &'a Settings,
    text: String,
    count: usize,
    errors: usize,
}

impl<'a> Messages<'a> {
    /// No messages yet.
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, text: String::new(), count: 0, errors: 0 }
    }

    /// Adds those of `diagnostics` that the flags and pragmas let through.
    pub fn add(
        &mut self,
        diagnostics: Vec<Diagnostic>,
        sources: &SourceMap,
        pragmas: &WarningPragmas,
    ) {
        let Settings { warnings, max_errors, use_color, .. } = self.settings;
        for diagnostic in
            diagnostics.into_iter().filter_map(|one| warnings.apply(one, sources, pragmas))
        {
            if self.errors == *max_errors {
                self.text += "jibc: too many errors; '-fmax-errors=0' shows them all\n";
                break;
            }
            self.errors += usize::from(diagnostic.is_error());
            self.count += 1;
            let render =
                if self.count <= MAX_EXCERPTS { Diagnostic::render } else { Diagnostic::headline };
            self.text += &render(&diagnostic, sources, *use_color);
        }
    }

    /// Adds a diagnostic that has no place in a source.
    pub fn add_placeless(&mut self, diagnostic: Diagnostic) {
        self.add(vec![diagnostic], &SourceMap::default(), &WarningPragmas::default());
    }

    /// Adds whole lines that are no diagnostics.
    pub fn add_text(&mut self, text: &str) {
        self.text += text;
    }

    /// Adds the error of a failed step, unless it is here already.
    pub fn add_failure(&mut self, error: &anyhow::Error) {
        if !error.is::<Reported>() {
            self.add_placeless(Diagnostic::error(Span::default(), format!("{error:#}")));
        }
    }

    /// Fails if an error has been added.
    pub fn check(&self) -> Result<(), Reported> {
        if self.errors == 0 { Ok(()) } else { Err(Reported) }
    }

    /// Prints the messages, and fails if one is an error.
    pub fn print(self) -> Result<(), Reported> {
        print(&self.text);
        self.check()
    }
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn print(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}

/// Whether standard error is a terminal whose user has not asked for plain text.
pub fn wants_color() -> bool {
    std::io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_some_and(|terminal| terminal != "dumb")
}

/// Prints why the command failed, and gives its exit status.
pub fn report_failure(error: &anyhow::Error) -> ExitCode {
    if error.is::<InternalError>() {
        print(&format!("jibc: {error}\n"));
        // gcc's status for the same.
        return ExitCode::from(4);
    }
    if !error.is::<Reported>() {
        print(&format!("jibc: error: {error:#}\n"));
    }
    ExitCode::FAILURE
}

/// Runs `command`, and turns a panic on any thread into an error that says where it happened.
pub fn catch_internal_errors(command: impl FnOnce() -> Result<()>) -> Result<()> {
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
        let result = catch_internal_errors(|| Blame::during("optimising", None, pass));
        drop(panic::take_hook());
        let text = result.unwrap_err().to_string();
        assert!(text.starts_with("internal error in sccp, on the function 'parse'"), "{text}");
        assert!(text.contains("a broken invariant") && text.contains("-E -o bug.i"), "{text}");
    }
}
