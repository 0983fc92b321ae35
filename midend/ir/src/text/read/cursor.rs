//! Tokens, and a position among them that is cheap to copy.

use std::borrow::Cow;
use std::str::FromStr;

use logos::Logos;

use super::{ReadError, Result};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    #[regex(r"[ \t\r\n\x0c\u{feff}]+")]
    #[regex(r";[^\n]*", allow_greedy = true)]
    Blank,
    #[regex(r"[a-zA-Z_][a-zA-Z0-9_.]*")]
    Word,
    #[regex(r#"([-a-zA-Z$._0-9]+|"[^"]*"):"#)]
    Label,
    #[regex(r#"%([-a-zA-Z$._0-9]+|"[^"]*")"#)]
    Local,
    #[regex(r#"@([-a-zA-Z$._0-9]+|"[^"]*")"#)]
    Global,
    #[regex(r#"\$([-a-zA-Z$._0-9]+|"[^"]*")"#)]
    Comdat,
    /// `!7` or `!prof`.
    #[regex(r"![-a-zA-Z$._0-9]+")]
    Metadata,
    /// `#7`, or the start of a debug record.
    #[regex(r"#[a-z_0-9]+")]
    Hash,
    #[regex(r"-?[0-9]+")]
    Integer,
    #[regex(r"[-+]?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?|0x[0-9a-fA-F]+")]
    Float,
    #[regex(r#"c?"[^"]*""#)]
    String,
    #[regex(r"[(\[{<]")]
    Open,
    #[regex(r"[)\]}>]")]
    Close,
    #[regex(r"[,=*!|]|\.\.\.")]
    Punctuation,
    Invalid,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'s> {
    source: &'s str,
    pub(super) token: Token,
    pub(super) text: &'s str,
    pub(super) offset: usize,
}

impl<'s> Cursor<'s> {
    pub(super) fn new(source: &'s str) -> Self {
        let mut cursor = Self { source, token: Token::Blank, text: "", offset: 0 };
        cursor.advance();
        cursor
    }

    /// Moves on, and gives the text that was passed.
    pub(super) fn advance(&mut self) -> &'s str {
        let (passed, end) = (self.text, self.offset + self.text.len());
        let mut lexer = Token::lexer(&self.source[end..]);
        self.token = loop {
            match lexer.next() {
                Some(Ok(Token::Blank)) => {}
                Some(token) => break token.unwrap_or(Token::Invalid),
                None => break Token::End,
            }
        };
        (self.text, self.offset) = (lexer.slice(), end + lexer.span().start);
        passed
    }

    /// The cursor one token further on.
    pub(super) fn next(mut self) -> Self {
        self.advance();
        self
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.text == text;
        if found {
            self.advance();
        }
        found
    }

    pub(super) fn expect(&mut self, text: &str) -> Result<()> {
        self.eat(text).ok_or_else(|| self.unexpected(&format!("`{text}`")))
    }

    /// Passes a token of one kind, and gives its text.
    pub(super) fn take(&mut self, token: Token, what: &str) -> Result<&'s str> {
        if self.token == token { Ok(self.advance()) } else { Err(self.unexpected(what)) }
    }

    /// Passes a token that `meaning` knows.
    pub(super) fn choose<T>(&mut self, what: &str, meaning: fn(&str) -> Option<T>) -> Result<T> {
        let chosen = meaning(self.text).ok_or_else(|| self.unexpected(what))?;
        self.advance();
        Ok(chosen)
    }

    pub(super) fn number<T: FromStr>(&mut self) -> Result<T> {
        match self.token {
            Token::Integer => self.choose("a number in range", |text| text.parse().ok()),
            _ => Err(self.unexpected("a number")),
        }
    }

    pub(super) fn alignment(&mut self) -> Result<u32> {
        self.choose("a power of two up to 2^28", |text| {
            text.parse().ok().filter(|&n: &u32| n.is_power_of_two() && n <= 1 << 28)
        })
    }

    pub(super) fn string(&mut self) -> Result<Cow<'s, str>> {
        self.take(Token::String, "a string").map(unquote)
    }

    /// Reads `item, item, ...` up to and including `close`.
    pub(super) fn list(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        while self.text != close {
            item(self)?;
            if !self.eat(",") {
                break;
            }
        }
        self.expect(close)
    }

    /// Passes one token, or a bracket with all that it encloses.
    pub(super) fn skip(&mut self) -> Result<()> {
        let (start, mut depth) = (*self, 0);
        loop {
            match self.token {
                Token::Open => depth += 1,
                Token::Close if depth > 0 => depth -= 1,
                Token::End if depth > 0 => return Err(start.error("this bracket is never closed")),
                Token::Close | Token::End | Token::Invalid => return Err(self.unexpected("more")),
                _ => {}
            }
            self.advance();
            if depth == 0 {
                return Ok(());
            }
        }
    }

    pub(super) fn skip_parentheses(&mut self) -> Result<()> {
        if self.text == "(" { self.skip() } else { Ok(()) }
    }

    pub(super) fn unexpected(&self, expected: &str) -> ReadError {
        let shown: String = self.text.chars().take(40).flat_map(char::escape_debug).collect();
        self.error(match self.token {
            Token::End => format!("expected {expected}, but the text ends"),
            _ => format!("expected {expected}, found `{shown}`"),
        })
    }

    pub(super) fn unsupported(&self, what: &str) -> ReadError {
        self.error(format!("{what} is outside Jib's subset of LLVM"))
    }

    pub(super) fn error(&self, message: impl Into<String>) -> ReadError {
        self.error_at(self.offset, message)
    }

    pub(super) fn error_at(&self, offset: usize, message: impl Into<String>) -> ReadError {
        let before = &self.source[..offset];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let (line, column) = (before.matches('\n').count(), before[line_start..].chars().count());
        ReadError { line: line + 1, column: column + 1, message: message.into() }
    }
}

/// The name in `%name`, `@name` or `name:`.
pub(super) fn name_of(token: &str) -> Cow<'_, str> {
    unquote(token.strip_suffix(':').unwrap_or_else(|| &token[1..]))
}

fn unquote(text: &str) -> Cow<'_, str> {
    match text.split('"').nth(1) {
        None => text.into(),
        Some(inner) if !inner.contains('\\') => inner.into(),
        Some(_) => String::from_utf8_lossy_owned(string_bytes(text)).into(),
    }
}

/// The bytes that a quoted string stands for.
pub(super) fn string_bytes(quoted: &str) -> Vec<u8> {
    let mut rest = quoted.split('"').nth(1).unwrap_or_default().as_bytes();
    let mut bytes = Vec::with_capacity(rest.len());
    let digit = |byte: u8| char::from(byte).to_digit(16);
    loop {
        let (byte, length) = match *rest {
            [] => return bytes,
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => match digit(high).zip(digit(low)) {
                Some((high, low)) => ((high * 16 + low) as u8, 3),
                None => (b'\\', 1),
            },
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
