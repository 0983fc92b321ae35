//! Finds the one token at the start of some text that has no line splices.

use super::token::Kind;
use crate::{Names, Punct, literal};
use logos::Logos;

#[derive(Logos, Clone, Copy, PartialEq, Eq, Debug)]
#[logos(utf8 = false)]
#[logos(subpattern extended = br"[\x80-\xFF]|\\u[0-9A-Fa-f]{4}|\\U[0-9A-Fa-f]{8}")]
pub(super) enum Lexeme {
    #[regex(br"[A-Za-z_$][A-Za-z0-9_$]*", priority = 3)]
    Identifier,
    #[regex(br"([A-Za-z_$]|(?&extended))([A-Za-z0-9_$]|(?&extended))*", priority = 1)]
    ExtendedIdentifier,
    #[regex(br"\.?[0-9]([A-Za-z0-9_.]|[eEpP][+-]|'[A-Za-z0-9_])*")]
    Number,
    #[regex(br"(u8|[uUL])?'([^'\\\n]|\\[^\n])*'")]
    Character,
    #[regex(br#"(u8|[uUL])?"([^"\\\n]|\\[^\n])*""#)]
    String,
    #[token(b"/*")]
    BlockComment,
    #[token(b"//")]
    LineComment,
    Punct(Punct),
    /// One byte, or a quote that is not closed with the rest of its line.
    Stray,
}

impl Lexeme {
    /// The lexeme that starts `text`, which is not empty, and its length.
    ///
    /// Before C23, `1'2'` is a number and a character constant.
    #[inline(always)]
    pub fn scan(text: &[u8], has_digit_separators: bool) -> (Self, usize) {
        if matches!(text[0], b'(' | b')' | b',' | b';' | b'=' | b'*' | b'-' | b'#') {
            return Self::scan_punct(text);
        }
        let mut lexer = Self::lexer(text);
        match lexer.next() {
            Some(Ok(Self::Number)) if !has_digit_separators => {
                (Self::Number, lexer.slice().iter().take_while(|&&byte| byte != b'\'').count())
            }
            Some(Ok(lexeme)) => (lexeme, lexer.span().end),
            _ => Self::scan_punct(text),
        }
    }

    #[inline]
    fn scan_punct(text: &[u8]) -> (Self, usize) {
        let mut lexer = Punct::lexer(text);
        match (lexer.next(), text) {
            (Some(Ok(punct)), _) => (Self::Punct(punct), lexer.span().end),
            (_, [b'"' | b'\'', ..]) => {
                (Self::Stray, memchr::memchr2(b'\r', b'\n', text).unwrap_or(text.len()))
            }
            _ => (Self::Stray, 1),
        }
    }

    /// The token spelled `text`, unless this is a comment.
    #[inline(always)]
    pub fn to_kind(self, text: &[u8], names: &mut Names) -> Option<Kind> {
        Some(match self {
            Self::Identifier => Kind::Identifier(names.intern_ascii(text)),
            Self::ExtendedIdentifier => match extended_identifier(text) {
                Some(text) => Kind::Identifier(names.intern(&text)),
                None => Kind::Stray(names.intern_spelling(text)),
            },
            Self::Number => Kind::Number(names.intern_spelling(text)),
            Self::Character => Kind::Character(names.intern_spelling(text)),
            Self::String => Kind::String(names.intern_spelling(text)),
            Self::Punct(punct) if text.len() == punct.as_str().len() => Kind::Punct(punct),
            Self::Punct(punct) => Kind::Digraph(punct),
            Self::Stray => Kind::Stray(names.intern_spelling(text)),
            Self::BlockComment | Self::LineComment => return None,
        })
    }
}

/// The identifier in UTF-8, if all its characters are allowed in one.
fn extended_identifier(mut text: &[u8]) -> Option<String> {
    let mut identifier = String::new();
    while let Some(backslash) = memchr::memchr(b'\\', text) {
        let (character, rest) = literal::universal_character(&text[backslash + 1..])?;
        identifier += str::from_utf8(&text[..backslash]).ok()?;
        identifier.push(Some(character).filter(|character| !character.is_ascii())?);
        text = rest;
    }
    identifier += str::from_utf8(text).ok()?;
    let is_allowed = |character| character == '$' || unicode_ident::is_xid_continue(character);
    identifier.chars().all(is_allowed).then_some(identifier)
}
