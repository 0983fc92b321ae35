//! Tells directives apart, and runs the small ones.

use super::Preprocessor;
use super::token::{self, Kind, PpToken};
use crate::literal::{self, Encoding};
use crate::{Diagnostic, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Directive {
    Define,
    Undef,
    Include,
    IncludeNext,
    If(Test),
    Elif(Test),
    Else,
    Endif,
    Line,
    Error,
    Warning,
    Pragma,
    Ident,
}

/// What a conditional directive tests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Test {
    Expression,
    Defined,
    Undefined,
}

impl Preprocessor<'_> {
    /// Runs the directive that `hash` opens.
    pub(super) fn directive(&mut self, hash: PpToken) {
        self.files.lexer.is_in_directive = true;
        let word = self.lex();
        let span = hash.span.to(word.span);
        let result = match (self.classify(word), word.kind) {
            (Some(Directive::Define), _) => self.define(),
            (Some(Directive::Undef), _) => self.undefine(),
            (Some(Directive::Include), _) => return self.include(false),
            (Some(Directive::IncludeNext), _) => return self.include(true),
            (Some(Directive::If(test)), _) => return self.open_conditional(test, span),
            (Some(directive @ (Directive::Elif(_) | Directive::Else | Directive::Endif)), _) => {
                return self.leave_taken_group(directive, span);
            }
            (Some(Directive::Line), _) => {
                let (line, mut expanded) = (self.rest_of_line(), Vec::new());
                self.expand_alone(&line, &mut expanded);
                self.renumber(&expanded, span)
            }
            (Some(Directive::Error), _) => Err(Diagnostic::error(span, self.message("#error"))),
            (Some(Directive::Warning), _) => {
                Err(Diagnostic::warning("cpp", span, self.message("#warning")))
            }
            (Some(Directive::Pragma), _) => {
                let line = self.rest_of_line();
                self.pragma(&line, span)
            }
            (Some(Directive::Ident), _) | (None, Kind::End) => Ok(()),
            (None, Kind::Number(_)) => {
                let line = [vec![word], self.rest_of_line()].concat();
                self.renumber(&line, span)
            }
            (None, _) => {
                let message = format!("unknown directive '#{}'", word.display(&self.names));
                Err(Diagnostic::error(span, message))
            }
        };
        if let Err(diagnostic) = result {
            self.report(diagnostic);
        }
        self.finish_directive();
    }

    pub(super) fn classify(&self, word: PpToken) -> Option<Directive> {
        Some(match self.names.text(word.name()?) {
            "define" => Directive::Define,
            "undef" => Directive::Undef,
            "include" => Directive::Include,
            "include_next" => Directive::IncludeNext,
            "if" => Directive::If(Test::Expression),
            "ifdef" => Directive::If(Test::Defined),
            "ifndef" => Directive::If(Test::Undefined),
            "elif" => Directive::Elif(Test::Expression),
            "elifdef" => Directive::Elif(Test::Defined),
            "elifndef" => Directive::Elif(Test::Undefined),
            "else" => Directive::Else,
            "endif" => Directive::Endif,
            "line" => Directive::Line,
            "error" => Directive::Error,
            "warning" => Directive::Warning,
            "pragma" => Directive::Pragma,
            "ident" | "sccs" => Directive::Ident,
            _ => return None,
        })
    }

    pub(super) fn rest_of_line(&mut self) -> Vec<PpToken> {
        std::iter::repeat_with(|| self.lex()).take_while(|token| token.kind != Kind::End).collect()
    }

    pub(super) fn expect_line_end(&mut self, directive: &str) {
        let token = self.lex();
        if token.kind != Kind::End {
            let message = format!("extra tokens at the end of '#{directive}'");
            self.report(Diagnostic::warning("extra-tokens", token.span, message));
        }
    }

    /// Drops what is left of the line, and goes back to ordinary text.
    pub(super) fn finish_directive(&mut self) {
        self.discard_pending();
        self.files.lexer.skip_line();
        self.files.lexer.is_in_directive = false;
    }

    /// The text of adjacent string literals, if `tokens` is nothing else.
    pub(super) fn string_value(&self, tokens: &[PpToken]) -> Option<String> {
        let mut units = Vec::new();
        for token in tokens {
            let Kind::String(spelling) = token.kind else { return None };
            literal::append_string(self.names.spelling(spelling), Encoding::Plain, &mut units)
                .ok()?;
        }
        let bytes: Vec<_> = units.into_iter().map(|unit| unit as u8).collect();
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn message(&mut self, directive: &str) -> String {
        let text = token::join(&self.rest_of_line(), &self.names);
        format!("{directive} {}", String::from_utf8_lossy(&text)).trim_end().into()
    }

    /// ```text
    /// # line digits "file"?
    /// # digits "file"? flags
    /// ```
    fn renumber(&mut self, tokens: &[PpToken], span: Span) -> Result<(), Diagnostic> {
        let line = tokens.first().and_then(|number| number.display(&self.names).parse().ok());
        let line = line.ok_or_else(|| Diagnostic::error(span, "expected a line number"))?;
        let here = self.sources.location(span);
        let (mut file, mut is_system) = (here.file.into(), here.is_system);
        if let [_, name, flags @ ..] = tokens {
            file = self.string_value(&[*name]).ok_or_else(|| {
                Diagnostic::error(name.span, "expected the name of a file, in quotes")
            })?;
            is_system = self.files.current.is_system
                || flags.iter().any(|flag| flag.text(&self.names) == b"3");
        }
        self.sources.mark_line(self.files.lexer.position(), line, file.into(), is_system);
        Ok(())
    }
}
