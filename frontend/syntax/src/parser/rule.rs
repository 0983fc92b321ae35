//! The combinators from which the grammar is built.

use chumsky::input::InputRef;
use chumsky::inspector::SimpleState;
use chumsky::prelude::*;
use chumsky::primitive::select;

use super::NESTING_LIMIT;
use super::state::{Mode, State};
use crate::ast::Identifier;
use crate::{Diagnostic, Keyword, Punct, Span, Token, TokenKind};

/// Errors are reported through the state, so a failed alternative costs nothing.
pub(super) type Extra<'a> = extra::Full<EmptyErr, SimpleState<State<'a>>, ()>;
pub(super) type Cursor<'a, 'parse> = InputRef<'a, 'parse, &'a [Token], Extra<'a>>;
pub(super) type Parsed<T> = Result<T, EmptyErr>;

/// Room for the frames between two [`Rule::nested`] rules in an unoptimised build.
const STACK_RED_ZONE: usize = 256 << 10;
const STACK_SEGMENT: usize = 4 << 20;

/// Defines rules as functions. Each hides its combinators behind a closure, which lets rules
/// recurse without allocating and keeps their types, and so rustc's work, small.
macro_rules! rules {
    ($($(#[$doc:meta])* $visibility:vis fn $name:ident($($parameter:ident: $ty:ty),*)
       -> $output:ty $body:block)*) => {
        $($(#[$doc])*
        $visibility fn $name<'a>($($parameter: $ty),*) -> impl Rule<'a, $output> {
            chumsky::primitive::custom(move |cursor: &mut $crate::parser::rule::Cursor<'a, '_>| {
                cursor.parse($body)
            })
        })*
    };
}
pub(super) use rules;

/// A parser of C tokens.
pub(super) trait Rule<'a, O>: Parser<'a, &'a [Token], O, Extra<'a>> + Sized {
    /// Maps the output, with the state and the span of the source at hand.
    fn build<U>(self, build: impl Fn(O, &mut State<'a>, Span) -> U) -> impl Rule<'a, U> {
        self.map_with(move |output, extra| {
            let positions: SimpleSpan = extra.span();
            let state: &mut State<'a> = extra.state();
            let span = state.span_of(positions.into_range());
            build(output, state, span)
        })
    }

    /// Reports "expected `what`" if this rule does not match, and yields a placeholder.
    fn required_or(
        self,
        what: &'static str,
        placeholder: impl Fn(&mut State<'a>, Span) -> O,
    ) -> impl Rule<'a, O> {
        custom(move |cursor: &mut Cursor<'a, '_>| {
            if let Some(output) = cursor.attempt(&self) {
                return Ok(output);
            }
            let position = cursor.position();
            let state = cursor.state();
            state.expected(what, position);
            let span = state.span_at(position);
            Ok(placeholder(state, span))
        })
    }

    /// Reports "expected `what`" if this rule does not match, and yields `None`.
    fn required(self, what: &'static str) -> impl Rule<'a, Option<O>> {
        self.map(Some).required_or(what, |_, _| None)
    }

    /// One or more, with commas between them.
    fn comma_list(self) -> impl Rule<'a, Vec<O>> {
        self.separated_by(punct(Punct::Comma)).at_least(1).collect()
    }

    /// None or more, with commas between them, up to a closing bracket.
    fn comma_list_until(self, close: Punct) -> impl Rule<'a, Vec<O>> {
        unless(close).ignore_then(self.comma_list()).or_not().map(Option::unwrap_or_default)
    }

    /// The contents of braces: none or more, with commas between them and perhaps after them.
    fn trailing_comma_list(self) -> impl Rule<'a, Vec<O>> {
        let item = unless(Punct::RightBrace).ignore_then(self);
        item.separated_by(punct(Punct::Comma)).allow_trailing().collect()
    }

    /// This rule, which must not fail, between the bracket that `open` reads and `close`.
    fn enclosed<T>(self, open: impl Rule<'a, T>, close: Punct) -> impl Rule<'a, O> {
        custom(move |cursor: &mut Cursor<'a, '_>| {
            let opened_at = cursor.position();
            cursor.parse(&open)?;
            let output = cursor.parse(&self)?;
            if !cursor.eat(close) {
                let position = cursor.position();
                cursor.state().unclosed(close, position, opened_at);
            }
            Ok(output)
        })
    }

    /// `( self )`
    fn parenthesized(self) -> impl Rule<'a, O> {
        self.enclosed(punct(Punct::LeftParen), Punct::RightParen)
    }

    /// `[ self ]`
    fn bracketed(self) -> impl Rule<'a, O> {
        self.enclosed(punct(Punct::LeftBracket), Punct::RightBracket)
    }

    /// `{ self }`
    fn braced(self) -> impl Rule<'a, O> {
        self.enclosed(punct(Punct::LeftBrace), Punct::RightBrace)
    }

    /// `( self )` after a keyword, where the parentheses are required.
    fn operands(self) -> impl Rule<'a, O> {
        self.enclosed(expect(Punct::LeftParen), Punct::RightParen)
    }

    /// Gives the rule a scope of its own.
    fn scoped(self) -> impl Rule<'a, O> {
        custom(move |cursor: &mut Cursor<'a, '_>| {
            cursor.state().scopes.enter();
            let output = cursor.parse(&self);
            cursor.state().scopes.leave();
            output
        })
    }

    /// Counts one level towards [`NESTING_LIMIT`]. Every cycle of the grammar has such a rule.
    fn nested(self) -> impl Rule<'a, O> {
        custom(move |cursor: &mut Cursor<'a, '_>| {
            let position = cursor.position();
            let state = cursor.state();
            state.depth += 1;
            if state.depth > NESTING_LIMIT {
                stop_at_nesting_limit(state, position);
            }
            let output = stacker::maybe_grow(STACK_RED_ZONE, STACK_SEGMENT, || cursor.parse(&self));
            cursor.state().depth -= 1;
            output
        })
    }
}

impl<'a, O, P: Parser<'a, &'a [Token], O, Extra<'a>>> Rule<'a, O> for P {}

#[cold]
fn stop_at_nesting_limit(state: &mut State, position: usize) {
    let message = format!("nesting is deeper than the limit of {NESTING_LIMIT} levels");
    state.report(position, Diagnostic::error(state.span_at(position), message));
    state.mode = Mode::Stopped;
}

/// Steps for the rules in which an earlier part decides how to read a later one.
pub(super) trait Steps<'a> {
    /// The index of the next token.
    fn position(&self) -> usize;
    /// The next token, unless an error is being handled.
    fn upcoming(&mut self) -> Option<TokenKind>;
    /// Consumes the next token if it is `punct`.
    fn eat(&mut self, punct: Punct) -> bool;
    /// Applies `rule` if it matches here.
    fn attempt<O>(&mut self, rule: impl Rule<'a, O>) -> Option<O>;
    /// The source from `start` up to the next token.
    fn span_from_position(&mut self, start: usize) -> Span;
}

impl<'a> Steps<'a> for Cursor<'a, '_> {
    #[inline]
    fn position(&self) -> usize {
        *self.cursor().inner()
    }

    #[inline]
    fn upcoming(&mut self) -> Option<TokenKind> {
        let position = self.position();
        self.state().kind_at(position)
    }

    #[inline]
    fn eat(&mut self, punct: Punct) -> bool {
        let is_next = self.upcoming() == Some(TokenKind::Punct(punct));
        if is_next {
            self.skip();
        }
        is_next
    }

    #[inline]
    fn attempt<O>(&mut self, rule: impl Rule<'a, O>) -> Option<O> {
        let before = self.save();
        self.parse(rule).inspect_err(|_| self.rewind(before)).ok()
    }

    fn span_from_position(&mut self, start: usize) -> Span {
        let end = self.position();
        self.state().span_of(start..end)
    }
}

/// One token for which `pick` has an answer, with its span.
#[inline]
pub(super) fn token<'a, O>(pick: impl Fn(TokenKind) -> Option<O>) -> impl Rule<'a, (O, Span)> {
    select::<_, &'a [Token], _, Extra<'a>>(move |token: Token, extra| {
        pick(token.kind).filter(|_| extra.state().is_parsing()).map(|output| (output, token.span))
    })
}

#[inline]
fn exactly<'a>(kind: TokenKind) -> impl Rule<'a, Span> {
    select::<_, &'a [Token], _, Extra<'a>>(move |token: Token, extra| {
        (token.kind == kind && extra.state().is_parsing()).then_some(token.span)
    })
}

#[inline]
pub(super) fn punct<'a>(punct: Punct) -> impl Rule<'a, Span> {
    exactly(TokenKind::Punct(punct))
}

#[inline]
pub(super) fn keyword<'a>(keyword: Keyword) -> impl Rule<'a, Span> {
    exactly(TokenKind::Keyword(keyword))
}

/// Any identifier, typedef name or not.
#[inline]
pub(super) fn identifier<'a>() -> impl Rule<'a, Identifier> {
    token(|kind| match kind {
        TokenKind::Identifier(name) => Some(name),
        _ => None,
    })
    .map(|(name, span)| Identifier { name, span })
}

/// Consumes nothing, and matches if `holds` does for the position of the next token.
#[inline]
pub(super) fn when<'a>(holds: impl Fn(&State<'a>, usize) -> bool) -> impl Rule<'a, ()> {
    custom(move |cursor: &mut Cursor<'a, '_>| {
        let position = cursor.position();
        let state: &State<'a> = cursor.state();
        if state.is_parsing() && holds(state, position) { Ok(()) } else { Err(EmptyErr::default()) }
    })
}

/// Consumes nothing, and matches unless `punct` or the end of the input is next.
pub(super) fn unless<'a>(punct: Punct) -> impl Rule<'a, ()> {
    when(move |state, position| position < state.tokens.len() && !state.is_punct(position, punct))
}

/// A punctuator that must come next.
pub(super) fn expect<'a>(punct: Punct) -> impl Rule<'a, ()> {
    custom(move |cursor: &mut Cursor<'a, '_>| {
        if !cursor.eat(punct) {
            let position = cursor.position();
            cursor.state().expected(&format!("'{}'", punct.as_str()), position);
        }
        Ok(())
    })
}

/// The `;` that must come after `what`.
pub(super) fn semicolon<'a>(what: &'static str) -> impl Rule<'a, ()> {
    custom(move |cursor: &mut Cursor<'a, '_>| {
        if !cursor.eat(Punct::Semicolon) {
            let position = cursor.position();
            cursor.state().missing_semicolon(what, position);
        }
        Ok(())
    })
}
