//! Errors and warnings as data.

mod policy;
mod render;

pub(crate) use policy::{Level, WarningPragma};
pub use policy::{WarningPolicy, WarningPragmas};

use crate::Span;

/// How bad a [`Diagnostic`] is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Severity {
    /// The program is refused.
    Error,
    /// The program is compiled all the same.
    Warning,
    /// Information that the program asked to print.
    Note,
}

/// A remark on one piece of source.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Label {
    /// The piece of source.
    pub span: Span,
    /// The remark; may be empty.
    pub message: String,
}

/// One complaint about the source. Messages start in lower case and quote code as `'x'`.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Diagnostic {
    /// How bad it is.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Where it is wrong. Boxed, since diagnostics are the `Err` of many results.
    pub primary: Box<Label>,
    /// Other places that explain it, such as an earlier declaration.
    pub labels: Vec<Label>,
    /// Background, with no place of its own.
    pub notes: Box<[String]>,
    /// What to change.
    pub help: Option<String>,
    /// The `NAME` by which `-Wno-NAME` and `-Werror=NAME` refer to a warning.
    pub warning_name: Option<&'static str>,
}

impl Diagnostic {
    /// A diagnostic with nothing but a message and a place.
    pub fn new(severity: Severity, span: Span, message: impl Into<String>) -> Self {
        Self {
            severity,
            message: message.into(),
            primary: Box::new(Label { span, message: String::new() }),
            labels: Vec::new(),
            notes: Box::default(),
            help: None,
            warning_name: None,
        }
    }

    /// An error at `span`.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    /// A warning at `span`, which `-Wno-NAME` turns off.
    pub fn warning(name: &'static str, span: Span, message: impl Into<String>) -> Self {
        Self { warning_name: Some(name), ..Self::new(Severity::Warning, span, message) }
    }

    /// Sets the words that stand under the primary span.
    pub fn with_caption(mut self, message: impl Into<String>) -> Self {
        self.primary.message = message.into();
        self
    }

    /// Adds a remark on another piece of source.
    pub fn with_label(mut self, span: Span, message: impl Into<String>) -> Self {
        self.labels.push(Label { span, message: message.into() });
        self
    }

    /// Adds background.
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes = self.notes.into_iter().chain([note.into()]).collect();
        self
    }

    /// Says what to change.
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Whether it refuses the program.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
