//! Reports syntax errors, and finds the place at which to go on.

use chumsky::prelude::*;

use super::rule::{Cursor, Rule, Steps};
use super::state::{Mode, State};
use crate::{Diagnostic, Keyword, Punct, TokenKind};

impl State<'_> {
    /// Reports that `what` should stand at `position`.
    #[cold]
    pub fn expected(&mut self, what: &str, position: usize) {
        if !self.is_parsing() {
            return;
        }
        let error = Diagnostic::error(self.span_at(position), format!("expected {what}"));
        self.fail(position, error.with_caption(format!("found {}", self.describe(position))));
    }

    /// Reports that the bracket at `opened_at` is still open at `position`.
    #[cold]
    pub fn unclosed(&mut self, close: Punct, position: usize, opened_at: usize) {
        let Some(TokenKind::Punct(open)) = self.kind_at(opened_at) else { return };
        let span = if self.starts_line(position) {
            self.span_before(position)
        } else {
            self.span_at(position)
        };
        let error = Diagnostic::error(span, format!("expected '{}'", close.as_str()))
            .with_caption(format!("before {}", self.describe(position)))
            .with_label(self.span_at(opened_at), format!("to match this '{}'", open.as_str()));
        self.fail(position, error);
        // The brackets around this one are open too, but one message is enough.
        if position == self.tokens.len() {
            self.mode = Mode::Stopped;
        }
    }

    /// Reports a missing `;`. If something new starts here, parsing goes on as if it were there.
    #[cold]
    pub fn missing_semicolon(&mut self, after: &str, position: usize) {
        if !self.is_parsing() {
            return;
        }
        let error = match self.kind_at(position) {
            Some(TokenKind::Punct(close @ (Punct::RightParen | Punct::RightBracket))) => {
                Diagnostic::error(self.span_at(position), format!("unmatched '{}'", close.as_str()))
            }
            _ => {
                Diagnostic::error(self.span_before(position), format!("expected ';' after {after}"))
                    .with_caption("add ';' here")
            }
        };
        let is_forgotten = match self.kind_at(position) {
            None | Some(TokenKind::Keyword(_) | TokenKind::Punct(Punct::RightBrace)) => true,
            Some(TokenKind::Identifier(_)) => self.starts_line(position),
            Some(_) => false,
        };
        if is_forgotten { self.report(position, error) } else { self.fail(position, error) }
    }

    fn describe(&self, position: usize) -> String {
        let names = self.source.names;
        match self.tokens.get(position).map(|token| token.kind) {
            None => "the end of the file".into(),
            Some(TokenKind::Identifier(name)) if self.is_typedef(name, position) => {
                format!("the type name '{}'", names.text(name))
            }
            Some(TokenKind::Identifier(name)) => format!("'{}'", names.text(name)),
            Some(TokenKind::Keyword(keyword)) => format!("the keyword '{}'", keyword.as_str()),
            Some(TokenKind::Punct(punct)) => format!("'{}'", punct.as_str()),
            Some(TokenKind::Number(_)) => "a number".into(),
            Some(TokenKind::Character(_)) => "a character constant".into(),
            Some(TokenKind::String(_)) => "a string".into(),
            Some(TokenKind::Pragma(_)) => "a pragma".into(),
        }
    }

    /// Where the statement or declaration that began at `start` and failed at `error` ends:
    /// after its `;` or its block, or before the `}` of the block around it.
    fn end_of_broken_item(&self, start: usize, error: usize) -> usize {
        let kind = |position: usize| self.tokens.get(position).map(|token| token.kind);
        let mut in_for_header = kind(start) == Some(TokenKind::Keyword(Keyword::For));
        let (mut braces, mut parentheses) = (0, 0);
        for position in start..self.tokens.len() {
            let Some(TokenKind::Punct(punct)) = kind(position) else { continue };
            let next = kind(position + 1);
            let is_end = match punct {
                Punct::LeftParen | Punct::RightParen => {
                    parentheses += if punct == Punct::LeftParen { 1 } else { -1 };
                    in_for_header &= parentheses > 0;
                    false
                }
                Punct::LeftBrace => {
                    braces += 1;
                    false
                }
                Punct::RightBrace if braces == 0 && position >= error => {
                    return position.max(start + 1);
                }
                Punct::RightBrace => {
                    braces -= 1;
                    braces == 0 && !self.continues_after_brace(position + 1)
                }
                Punct::Semicolon => braces == 0 && !in_for_header,
                _ => false,
            };
            if is_end && position >= error && next != Some(TokenKind::Keyword(Keyword::Else)) {
                return position + 1;
            }
        }
        self.tokens.len()
    }

    /// Tells the `}` of an initialiser or a tag from that of a block.
    fn continues_after_brace(&self, position: usize) -> bool {
        self.tokens.get(position).is_some_and(|token| {
            token.kind != TokenKind::Punct(Punct::RightBrace) && !self.starts_line(position)
        })
    }
}

/// Makes `item` a recovery point. If it has a syntax error, the rest of it is skipped and
/// `salvage` decides what to keep.
pub(super) fn recovering<'a, O>(
    item: impl Rule<'a, O>,
    salvage: impl Fn(O, &mut State<'a>) -> O,
) -> impl Rule<'a, O> {
    custom(move |cursor: &mut Cursor<'a, '_>| {
        let start = cursor.position();
        let was_parsing = cursor.state().is_parsing();
        let output = cursor.parse(&item)?;
        if cursor.state().is_parsing() {
            return Ok(output);
        }
        if was_parsing && cursor.state().mode == Mode::Failing {
            let error = cursor.position();
            let end = cursor.state().end_of_broken_item(start, error);
            (error..end).for_each(|_| cursor.skip());
            cursor.state().mode = Mode::Parsing;
        }
        Ok(salvage(output, cursor.state()))
    })
}
