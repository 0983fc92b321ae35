//! The value of an `#if` condition (C17 6.10.1), in `intmax_t` and `uintmax_t`.

use super::limits::MAX_NESTING;
use super::token::{Kind, PpToken};
use super::{Architecture, Options, Standard};
use crate::literal::{self, Encoding};
use crate::{Diagnostic, Names, Punct, Span};

/// Whether `tokens`, in which macros are expanded already, have a value other than zero.
pub(super) fn evaluate(
    tokens: &[PpToken],
    directive: Span,
    names: &Names,
    options: &Options,
) -> Result<bool, Diagnostic> {
    let end = tokens.last().map_or(directive, |last| last.span).after();
    let mut parser = Parser { rest: tokens, end, names, options, depth: 0 };
    let value = parser.binary(0, true)?;
    match parser.rest.first() {
        None => Ok(value.is_true()),
        Some(extra) => {
            let message = format!("expected an operator before '{}'", extra.display(names));
            Err(Diagnostic::error(extra.span, message))
        }
    }
}

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    is_unsigned: bool,
}

impl Value {
    fn is_true(self) -> bool {
        self.bits != 0
    }

    /// The number that the bits stand for.
    fn exact(self) -> i128 {
        if self.is_unsigned { self.bits.into() } else { (self.bits as i64).into() }
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self { bits: truth.into(), is_unsigned: false }
    }
}

struct Parser<'a> {
    rest: &'a [PpToken],
    end: Span,
    names: &'a Names,
    options: &'a Options,
    depth: usize,
}

const CONDITIONAL_PRECEDENCE: u8 = 2;
const UNARY_PRECEDENCE: u8 = 13;

fn precedence(punct: Punct) -> Option<u8> {
    Some(match punct {
        Punct::Comma => 1,
        Punct::Question => CONDITIONAL_PRECEDENCE,
        Punct::PipePipe => 3,
        Punct::AmpAmp => 4,
        Punct::Pipe => 5,
        Punct::Caret => 6,
        Punct::Amp => 7,
        Punct::EqualEqual | Punct::BangEqual => 8,
        Punct::Less | Punct::Greater | Punct::LessEqual | Punct::GreaterEqual => 9,
        Punct::ShiftLeft | Punct::ShiftRight => 10,
        Punct::Plus | Punct::Minus => 11,
        Punct::Star | Punct::Slash | Punct::Percent => 12,
        _ => return None,
    })
}

impl Parser<'_> {
    /// An expression whose operators bind at least as tightly as `minimum`. Unless it `is_live`,
    /// it is skipped by `&&`, `||` or `?:`, and may divide by zero.
    fn binary(&mut self, minimum: u8, is_live: bool) -> Result<Value, Diagnostic> {
        if self.depth == MAX_NESTING {
            let message = format!("the condition is nested deeper than the limit of {MAX_NESTING}");
            return Err(Diagnostic::error(self.here(), message));
        }
        self.depth += 1;
        let mut left = self.unary(is_live)?;
        while let [PpToken { kind: Kind::Punct(operator), span, .. }, rest @ ..] = self.rest
            && let Some(precedence) = precedence(*operator).filter(|&own| own >= minimum)
        {
            self.rest = rest;
            left = match operator {
                Punct::Question => self.choice(left.is_true(), is_live)?,
                _ => {
                    let skips =
                        *operator == if left.is_true() { Punct::PipePipe } else { Punct::AmpAmp };
                    let right = self.binary(precedence + 1, is_live && !skips)?;
                    if is_live
                        && !right.is_true()
                        && matches!(operator, Punct::Slash | Punct::Percent)
                    {
                        return Err(Diagnostic::error(*span, "division by zero in the condition"));
                    }
                    apply(*operator, left, right)
                }
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    /// What follows a `?`.
    fn choice(&mut self, condition: bool, is_live: bool) -> Result<Value, Diagnostic> {
        let then = self.binary(0, is_live && condition)?;
        self.expect(Punct::Colon)?;
        let otherwise = self.binary(CONDITIONAL_PRECEDENCE, is_live && !condition)?;
        let bits = if condition { then.bits } else { otherwise.bits };
        Ok(Value { bits, is_unsigned: then.is_unsigned || otherwise.is_unsigned })
    }

    fn unary(&mut self, is_live: bool) -> Result<Value, Diagnostic> {
        let span = self.here();
        let error = |message: String| Diagnostic::error(span, message);
        match self.rest.split_off_first().map_or(Kind::End, |token| token.kind) {
            Kind::Punct(Punct::LeftParen) => {
                let value = self.binary(0, is_live)?;
                self.expect(Punct::RightParen)?;
                Ok(value)
            }
            Kind::Punct(operator @ (Punct::Plus | Punct::Minus | Punct::Tilde | Punct::Bang)) => {
                let value = self.binary(UNARY_PRECEDENCE, is_live)?;
                Ok(match operator {
                    Punct::Bang => (!value.is_true()).into(),
                    Punct::Tilde => Value { bits: !value.bits, ..value },
                    _ => apply(operator, false.into(), value),
                })
            }
            Kind::Number(spelling) => match self.names.spelling(spelling) {
                text if literal::is_floating(text) => {
                    Err(error("a condition cannot hold a floating constant".into()))
                }
                text => literal::integer(text).map_err(error).map(|integer| Value {
                    bits: integer.value,
                    is_unsigned: integer.is_unsigned || integer.value > i64::MAX as u64,
                }),
            },
            Kind::Character(spelling) => {
                self.character(self.names.spelling(spelling)).map_err(error)
            }
            Kind::Identifier(name)
                if self.rest.first().is_some_and(|next| next.is(Punct::LeftParen)) =>
            {
                Err(error(format!(
                    "the function-like macro '{}' is not defined",
                    self.names.text(name)
                )))
            }
            Kind::Identifier(name) => Ok((self.options.standard >= Standard::C23
                && self.names.text(name) == "true")
                .into()),
            _ => Err(error("expected a value in the condition".into())),
        }
    }

    fn character(&self, spelling: &[u8]) -> Result<Value, String> {
        let wchar_is_signed = self.options.architecture == Architecture::X86_64;
        let value = literal::character(spelling, self.options.char_is_signed(), wchar_is_signed)?;
        let is_unsigned = match Encoding::of(spelling) {
            Encoding::Plain => !self.options.char_is_signed(),
            Encoding::Wide => !wchar_is_signed,
            Encoding::Utf8 | Encoding::Utf16 | Encoding::Utf32 => true,
        };
        Ok(Value { bits: value as u64, is_unsigned })
    }

    fn expect(&mut self, punct: Punct) -> Result<(), Diagnostic> {
        let span = self.here();
        match self.rest.split_off_first() {
            Some(token) if token.is(punct) => Ok(()),
            _ => Err(Diagnostic::error(
                span,
                format!("expected '{}' in the condition", punct.as_str()),
            )),
        }
    }

    fn here(&self) -> Span {
        self.rest.first().map_or(self.end, |token| token.span)
    }
}

/// Overflow wraps, and a negative count shifts the other way, as in gcc.
fn apply(operator: Punct, left: Value, right: Value) -> Value {
    let is_unsigned = left.is_unsigned || right.is_unsigned;
    let [a, b] = [left, right].map(|value| Value { is_unsigned, ..value }.exact());
    let result = match operator {
        Punct::Comma => return right,
        Punct::PipePipe => return (a != 0 || b != 0).into(),
        Punct::AmpAmp => return (a != 0 && b != 0).into(),
        Punct::EqualEqual => return (a == b).into(),
        Punct::BangEqual => return (a != b).into(),
        Punct::Less => return (a < b).into(),
        Punct::Greater => return (a > b).into(),
        Punct::LessEqual => return (a <= b).into(),
        Punct::GreaterEqual => return (a >= b).into(),
        Punct::ShiftLeft | Punct::ShiftRight => {
            let count = right.exact().abs().min(64);
            let goes_left = (operator == Punct::ShiftLeft) == (right.exact() >= 0);
            let bits = if goes_left { left.exact() << count } else { left.exact() >> count };
            return Value { bits: bits as u64, ..left };
        }
        Punct::Pipe => a | b,
        Punct::Caret => a ^ b,
        Punct::Amp => a & b,
        Punct::Plus => a + b,
        Punct::Minus => a - b,
        Punct::Star => a.wrapping_mul(b),
        Punct::Slash => a.checked_div(b).unwrap_or(0),
        Punct::Percent => a.checked_rem(b).unwrap_or(0),
        _ => unreachable!("'{}' has no precedence", operator.as_str()),
    };
    Value { bits: result as u64, is_unsigned }
}
