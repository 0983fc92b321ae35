//! `#if` and its kin: choosing a group, skipping the others, and spotting include guards.

use super::Preprocessor;
use super::directive::{Directive, Test};
use super::expression::evaluate;
use super::token::{Kind, PpToken};
use crate::{Diagnostic, Name, Punct, Span};

/// An `#if` whose `#endif` has not come yet.
pub(super) struct Conditional {
    pub span: Span,
    has_taken_group: bool,
    has_else: bool,
    /// The macro whose absence it tests, if it opens the file and has only one group.
    guard: Option<Name>,
}

impl Preprocessor<'_> {
    pub(super) fn open_conditional(&mut self, test: Test, span: Span) {
        let is_first = span.start == self.files.current.first_token;
        let guard = if is_first { self.guard_candidate(test) } else { None };
        let has_taken_group = self.test(test, span);
        self.files.current.conditionals.push(Conditional {
            span,
            has_taken_group,
            has_else: false,
            guard,
        });
        if !has_taken_group {
            self.skip_groups();
        }
    }

    /// Runs an `#elif`, `#else` or `#endif` that ends the group being read.
    pub(super) fn leave_taken_group(&mut self, directive: Directive, span: Span) {
        if !self.next_group(directive, span) {
            self.skip_groups();
        }
    }

    /// Runs an `#elif`, `#else` or `#endif`, and tells whether the text after it is read.
    fn next_group(&mut self, directive: Directive, span: Span) -> bool {
        let Some(mut conditional) = self.files.current.conditionals.pop() else {
            self.report(Diagnostic::error(span, "this directive has no matching '#if'"));
            self.finish_directive();
            return true;
        };
        if directive == Directive::Endif {
            self.expect_line_end("endif");
            self.finish_directive();
            if conditional.guard.is_some() && self.files.lexer.is_exhausted() {
                self.files.current.header.guard.set(conditional.guard);
            }
            return true;
        }
        if conditional.has_else {
            let error = Diagnostic::error(span, "only '#endif' can follow '#else'");
            self.report(error.with_label(conditional.span, "the conditional starts here"));
        }
        let is_taken = match directive {
            Directive::Elif(test) if !conditional.has_taken_group => self.test(test, span),
            _ => {
                if directive == Directive::Else {
                    conditional.has_else = true;
                    self.expect_line_end("else");
                }
                self.finish_directive();
                !conditional.has_taken_group
            }
        };
        conditional.has_taken_group |= is_taken;
        self.files.current.conditionals.push(Conditional { guard: None, ..conditional });
        is_taken
    }

    /// Passes over text until a group is taken or the innermost conditional ends.
    fn skip_groups(&mut self) {
        let mut depth = 0u32;
        loop {
            self.files.lexer.skip_to_directive();
            let hash = self.lex();
            match hash.kind {
                Kind::End => return,
                Kind::Directive => self.files.lexer.is_in_directive = true,
                _ => continue,
            }
            let word = self.lex();
            match self.classify(word) {
                Some(Directive::If(_)) => depth += 1,
                Some(Directive::Endif) if depth > 0 => depth -= 1,
                Some(directive @ (Directive::Elif(_) | Directive::Else | Directive::Endif))
                    if depth == 0 =>
                {
                    if self.next_group(directive, hash.span.to(word.span)) {
                        return;
                    }
                    continue;
                }
                _ => {}
            }
            self.finish_directive();
        }
    }

    /// Reads the rest of the directive, and tells whether its condition holds.
    fn test(&mut self, test: Test, span: Span) -> bool {
        let result = match test {
            Test::Expression => self.condition().and_then(|tokens| {
                let result = evaluate(&tokens, span, &self.names, self.options);
                self.return_buffer(tokens);
                result
            }),
            Test::Defined | Test::Undefined => self.macro_name().map(|(name, _)| {
                self.expect_line_end(if test == Test::Defined { "ifdef" } else { "ifndef" });
                self.is_defined(name) == (test == Test::Defined)
            }),
        };
        self.finish_directive();
        result.unwrap_or_else(|error| {
            self.report(error);
            false
        })
    }

    /// The tokens of a condition, with macros expanded and `defined` decided.
    fn condition(&mut self) -> Result<Vec<PpToken>, Diagnostic> {
        let mut tokens = self.take_buffer();
        loop {
            let mut token = self.next_expanded();
            match token.kind {
                Kind::End => return Ok(tokens),
                Kind::Identifier(name) if name == self.known.defined => {
                    let name = self.defined_operand(token.span)?;
                    token.kind = self.known.truth[usize::from(self.is_defined(name))];
                }
                _ => {}
            }
            tokens.push(token);
        }
    }

    /// ```text
    /// defined identifier
    /// defined ( identifier )
    /// ```
    fn defined_operand(&mut self, operator: Span) -> Result<Name, Diagnostic> {
        let mut operand = self.next_unexpanded();
        if operand.is(Punct::LeftParen) {
            operand = self.next_unexpanded();
            if !self.next_unexpanded().is(Punct::RightParen) {
                return Err(Diagnostic::error(operator, "expected one name in 'defined(...)'"));
            }
        }
        operand.name().ok_or_else(|| Diagnostic::error(operator, "expected a name after 'defined'"))
    }

    /// Looks ahead for `#ifndef NAME` or `#if !defined(NAME)`.
    fn guard_candidate(&mut self, test: Test) -> Option<Name> {
        let saved = self.files.lexer.clone();
        let line = self.rest_of_line();
        self.files.lexer = saved;
        let is_defined = |word: &PpToken| word.name() == Some(self.known.defined);
        match (test, &line[..]) {
            (Test::Undefined, [name]) => name.name(),
            (Test::Expression, [not, word, name] | [not, word, _, name, _])
                if not.is(Punct::Bang) && is_defined(word) =>
            {
                name.name()
            }
            _ => None,
        }
    }
}
