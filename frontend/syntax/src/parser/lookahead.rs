//! Questions about the tokens ahead, by which the rules choose without backtracking.

use super::state::State;
use crate::{Keyword, Punct, TokenKind};

impl State<'_> {
    pub fn is_punct(&self, position: usize, punct: Punct) -> bool {
        self.kind_at(position) == Some(TokenKind::Punct(punct))
    }

    pub fn is_identifier(&self, position: usize) -> bool {
        matches!(self.kind_at(position), Some(TokenKind::Identifier(_)))
    }

    /// Whether a keyword or a typedef name that can open a declaration stands at `position`.
    pub fn starts_specifiers(&self, position: usize) -> bool {
        match self.kind_at(position) {
            Some(TokenKind::Keyword(keyword)) => is_specifier(keyword),
            Some(TokenKind::Identifier(name)) => self.is_typedef(name, position),
            _ => false,
        }
    }

    /// Whether a block item is a declaration. `name x` and `name *x =` are no expressions, so
    /// they count as declarations with an unknown type.
    pub fn starts_declaration(&self, position: usize) -> bool {
        if self.starts_specifiers(position) {
            return true;
        }
        if !self.is_identifier(position) {
            return false;
        }
        let name = self.skip_stars(position + 1);
        self.is_identifier(name)
            && if name == position + 1 {
                !self.starts_line(name)
            } else {
                self.is_punct(name + 1, Punct::Equal)
            }
    }

    /// Whether a parenthesized type name starts at `position`. `(name *)` and `(name) x` are no
    /// expressions, so they count, with an unknown type.
    pub fn starts_parenthesized_type(&self, position: usize) -> bool {
        if !self.is_punct(position, Punct::LeftParen) {
            return false;
        }
        if self.starts_specifiers(position + 1) {
            return true;
        }
        let close = self.skip_stars(position + 2);
        self.is_identifier(position + 1)
            && self.is_punct(close, Punct::RightParen)
            && (close > position + 2
                || self.is_identifier(close + 1) && !self.starts_line(close + 1))
    }

    /// Whether `[[` stands at `position`.
    pub fn starts_standard_attributes(&self, position: usize) -> bool {
        self.is_punct(position, Punct::LeftBracket)
            && self.is_punct(position + 1, Punct::LeftBracket)
    }

    /// Whether attributes of either kind start at `position`.
    pub fn starts_attributes(&self, position: usize) -> bool {
        self.kind_at(position) == Some(TokenKind::Keyword(Keyword::Attribute))
            || self.starts_standard_attributes(position)
    }

    /// Whether the token at `position` is the first on its line. This is slow: it is for errors.
    pub fn starts_line(&self, position: usize) -> bool {
        let place = |span| {
            let location = self.source.sources.location(span);
            (location.file, location.line)
        };
        position == 0 || place(self.span_at(position - 1)) != place(self.span_at(position))
    }

    /// The first position from `position` on that holds no `*`.
    pub fn skip_stars(&self, mut position: usize) -> usize {
        while self.is_punct(position, Punct::Star) {
            position += 1;
        }
        position
    }

    /// The first position from `position` on that is not part of an `__attribute__((...))`.
    pub fn skip_attributes(&self, mut position: usize) -> usize {
        while self.kind_at(position) == Some(TokenKind::Keyword(Keyword::Attribute)) {
            position = self.skip_group(position + 1, Punct::LeftParen, Punct::RightParen);
        }
        position
    }

    /// The position after the bracket that closes the one at `start`, or else the end.
    pub fn skip_group(&self, start: usize, open: Punct, close: Punct) -> usize {
        let mut depth = 0;
        let length = self.tokens[start..].iter().position(|token| {
            depth += i64::from(token.kind == TokenKind::Punct(open));
            depth -= i64::from(token.kind == TokenKind::Punct(close));
            depth <= 0
        });
        length.map_or(self.tokens.len(), |length| start + length + 1)
    }
}

/// Whether `keyword` names a type, or part of one.
pub(super) fn is_type_keyword(keyword: Keyword) -> bool {
    use Keyword::*;
    matches!(keyword, Void | Bool | Char | Short | Int | Long | Int128 | Signed | Unsigned)
        || matches!(keyword, Float | Double | Complex | Struct | Union | Enum)
        || matches!(keyword, Typeof | TypeofUnqual | AutoType)
}

fn is_specifier(keyword: Keyword) -> bool {
    use Keyword::*;
    is_type_keyword(keyword)
        || matches!(keyword, Const | Volatile | Restrict | Atomic | Alignas | Attribute)
        || matches!(keyword, Typedef | Extern | Static | Auto | Register | ThreadLocal)
        || matches!(keyword, Inline | Noreturn)
}
