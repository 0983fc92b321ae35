//! The text of `-E`: tokens on the lines they came from, with GNU line markers.

use super::Preprocessor;
use super::define::{Binding, Macro};
use super::lexeme::Lexeme;
use super::token::{self, PpToken};
use crate::{Location, Name, Span};
use std::io::Write;

/// Longer gaps are bridged by a line marker rather than by empty lines.
const MAX_EMPTY_LINES: u32 = 8;

/// What the preprocessed text holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct TextOptions {
    /// `-P`.
    pub omits_line_markers: bool,
    /// `-dD`: `#define` and `#undef` lines stay.
    pub keeps_definitions: bool,
    /// `-dM`: nothing but the macros that are defined at the end.
    pub is_only_macros: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Transition {
    Start,
    Enter,
    Return,
}

#[derive(Default)]
pub(super) struct Printer {
    options: TextOptions,
    text: Vec<u8>,
    /// The place in the source that the end of `text` stands for.
    file: String,
    line: u32,
    /// The last token on the current line: where its text starts, and where its span ends.
    last_token: Option<(usize, u32)>,
}

impl Printer {
    pub fn new(options: TextOptions) -> Self {
        Self { options, ..Self::default() }
    }

    fn end_line(&mut self) {
        if self.last_token.take().is_some() {
            self.text.push(b'\n');
            self.line = self.line.saturating_add(1);
        }
    }

    fn move_to(&mut self, location: Location) {
        if location.file == self.file && location.line == self.line {
            return;
        }
        self.end_line();
        match location.line.checked_sub(self.line) {
            Some(gap)
                if location.file == self.file
                    && gap <= MAX_EMPTY_LINES
                    && !self.options.omits_line_markers =>
            {
                self.text.extend(std::iter::repeat_n(b'\n', gap as usize));
                self.line = location.line;
            }
            _ => self.mark(location, ""),
        }
    }

    fn mark(&mut self, location: Location, flag: &str) {
        self.end_line();
        self.line = location.line;
        location.file.clone_into(&mut self.file);
        if !self.options.omits_line_markers {
            _ = write!(self.text, "# {} ", location.line);
            self.text.extend(token::quote(location.file.as_bytes()));
            _ = writeln!(self.text, "{flag}{}", if location.is_system { " 3" } else { "" });
        }
    }

    fn directive(&mut self, location: Location, text: &[u8]) {
        self.end_line();
        self.move_to(location);
        self.last_token = Some((self.text.len(), 0));
        self.text.extend_from_slice(text);
        self.end_line();
    }

    fn token(&mut self, location: Location, token: PpToken, text: &[u8]) {
        self.move_to(location);
        let spaces = match self.last_token {
            // A `#` that a macro produced must not become a directive.
            None => (location.column as usize - 1).max(text.starts_with(b"#").into()),
            Some((_, end)) if !token.has_space && end == token.span.start => 0,
            Some((start, _)) => (token.has_space || would_merge(&self.text[start..], text)).into(),
        };
        self.text.extend(std::iter::repeat_n(b' ', spaces));
        self.last_token = Some((self.text.len(), token.span.end));
        self.text.extend_from_slice(text);
    }
}

/// Whether two tokens would be read differently with nothing between them.
fn would_merge(left: &[u8], right: &[u8]) -> bool {
    // Three dots merge, though no two of them do.
    (left, right) == (b".", b".") || Lexeme::scan(&[left, right].concat(), true).1 != left.len()
}

impl Preprocessor<'_> {
    pub(super) fn print_token(&mut self, token: PpToken) {
        if let Some(printer) = &mut self.printer {
            printer.token(
                self.sources.location(self.expansions.origin),
                token,
                token.text(&self.names),
            );
        }
    }

    /// Marks a change of the current file.
    pub(super) fn print_transition(&mut self, transition: Transition) {
        let Some(printer) = &mut self.printer else { return };
        let start = self.files.lexer.position();
        let here = self.sources.location(Span { start, end: start });
        match transition {
            Transition::Start => printer.mark(Location { line: 1, ..here }, ""),
            Transition::Enter => printer.mark(Location { line: 1, ..here }, " 1"),
            Transition::Return => {
                printer.mark(Location { line: here.line.saturating_add(1), ..here }, " 2")
            }
        }
    }

    /// Passes a pragma on, and tells whether text is being printed at all.
    pub(super) fn print_pragma(&mut self, tokens: &[PpToken], span: Span) -> bool {
        let Some(printer) = &mut self.printer else { return false };
        let text = [&b"#pragma "[..], &token::join(tokens, &self.names)].concat();
        printer.directive(self.sources.location(span), &text);
        true
    }

    /// Passes on a `#define`, or an `#undef`, if they are wanted.
    pub(super) fn print_definition(&mut self, name: Name, definition: Option<&Macro>) {
        if let Some(mut printer) = self.printer.take_if(|printer| printer.options.keeps_definitions)
        {
            let text = match definition {
                Some(definition) => self.definition_text(name, definition),
                None => format!("#undef {}", self.names.text(name)).into(),
            };
            let start = self.files.lexer.position();
            printer.directive(self.sources.location(Span { start, end: start }), &text);
            self.printer = Some(printer);
        }
    }

    pub(super) fn finish_text(&mut self) -> Vec<u8> {
        let Some(mut printer) = self.printer.take() else { return Vec::new() };
        if !printer.options.is_only_macros {
            printer.end_line();
            return printer.text;
        }
        let lines = self.macros.iter().filter_map(|(name, binding)| match binding {
            Binding::Macro(definition) => {
                Some([self.definition_text(name, definition), vec![b'\n']].concat())
            }
            Binding::Builtin(_) | Binding::Undefined => None,
        });
        let mut lines: Vec<_> = lines.collect();
        lines.sort();
        lines.concat()
    }
}
