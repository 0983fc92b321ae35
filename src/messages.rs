//! Everything that goes to standard error.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Result;
use jib_frontend::syntax::{Diagnostic, SourceMap, Span, WarningPragmas};

use crate::internal_error::InternalError;
use crate::settings::Settings;

/// Later diagnostics of a file get one line each: nobody reads that many excerpts.
const MAX_EXCERPTS: usize = 200;

/// A failure whose reasons have been printed already.
#[derive(Debug)]
pub struct Reported;

impl std::fmt::Display for Reported {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("the build failed")
    }
}

impl std::error::Error for Reported {}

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
