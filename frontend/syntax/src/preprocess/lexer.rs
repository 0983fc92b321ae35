//! Cuts one file into preprocessing tokens: line splices, comments, white space and line ends.
//!
//! The text is never rewritten, so offsets are true. A token is scanned in place, and again from a
//! copy without splices in the rare case that it touches one.

use super::lexeme::Lexeme;
use super::token::{Kind, PpToken};
use crate::{Names, Punct, SourceFile, Span};
use std::sync::Arc;

/// How far past a token's end the scanner may have to look: `%:` could become `%:%:`, and a
/// backslash could begin `\U0001F600`.
const LOOKAHEAD: usize = 10;

#[derive(Clone)]
pub(super) struct Lexer {
    file: Arc<SourceFile>,
    /// The position of the file's first byte.
    base: u32,
    offset: usize,
    /// No splice starts between `offset` and this one.
    next_splice: usize,
    is_at_line_start: bool,
    has_digit_separators: bool,
    /// While set, the end of the line is the end of the input.
    pub is_in_directive: bool,
    /// The start of a comment that the file ends in.
    pub open_comment: Option<Span>,
}

impl Lexer {
    pub fn new(file: Arc<SourceFile>, base: u32, has_digit_separators: bool) -> Self {
        Self {
            next_splice: find_splice(file.text(), 0),
            file,
            base,
            offset: 0,
            is_at_line_start: true,
            has_digit_separators,
            is_in_directive: false,
            open_comment: None,
        }
    }

    pub fn position(&self) -> u32 {
        self.base + self.offset as u32
    }

    #[inline]
    pub fn next(&mut self, names: &mut Names) -> PpToken {
        let has_space = self.skip_blank();
        let (start, text) = (self.position(), self.file.text());
        let rest = &text[self.offset..];
        let (mut kind, length) = if matches!(rest, [] | [b'\n', ..]) {
            (Kind::End, 0)
        } else {
            let (lexeme, length) = Lexeme::scan(rest, self.has_digit_separators);
            if self.offset + length + LOOKAHEAD > self.next_splice && self.touches_splice(length) {
                self.scan_spliced(names)
            } else {
                let text = &self.file.text()[self.offset..][..length];
                (lexeme.to_kind(text, names).expect("comments were skipped"), length)
            }
        };
        self.offset += length;
        if std::mem::take(&mut self.is_at_line_start)
            && matches!(kind, Kind::Punct(Punct::Hash) | Kind::Digraph(Punct::Hash))
            && !self.is_in_directive
        {
            kind = Kind::Directive;
        }
        PpToken { has_space, ..PpToken::new(kind, Span { start, end: self.position() }) }
    }

    /// Reads `<name>` or `"name"`, in which nothing is special, with its delimiters.
    pub fn header_name(&mut self) -> Option<(Vec<u8>, Span)> {
        self.skip_blank();
        let rest = &self.file.text()[self.offset..];
        let close = match rest.first()? {
            b'<' => b'>',
            b'"' => b'"',
            _ => return None,
        };
        let last = memchr::memchr2(close, b'\n', &rest[1..])? + 1;
        let (name, start) =
            ((rest[last] == close).then(|| rest[..=last].to_vec())?, self.position());
        self.offset += name.len();
        Some((name, Span { start, end: self.position() }))
    }

    /// Whether nothing but white space and comments is left.
    pub fn is_exhausted(&self) -> bool {
        let mut rest = Self { is_in_directive: false, ..self.clone() };
        rest.skip_blank();
        rest.offset == self.file.text().len()
    }

    /// Passes over text up to the next line that could be a directive, making no tokens.
    pub fn skip_to_directive(&mut self) {
        loop {
            self.skip_blank();
            match self.file.text()[self.offset..] {
                [] => return,
                [b'#' | b'%', ..] if self.is_at_line_start => return,
                _ => self.skip_line(),
            }
        }
    }

    /// Goes to the end of the logical line, which a comment may carry further down.
    pub fn skip_line(&mut self) {
        self.is_at_line_start = false;
        let text = self.file.text();
        let end = line_end(text, self.offset);
        if memchr::memchr(b'/', &text[self.offset..end]).is_none() {
            self.offset = end;
            return;
        }
        let mut quote = None;
        loop {
            self.offset = skip_splices(self.file.text(), self.offset);
            let text = self.file.text();
            match (text.get(self.offset), quote) {
                (None | Some(b'\n'), _) => return,
                (Some(b'/'), None) => {
                    if self.skip_comment() {
                        continue;
                    }
                }
                (Some(&byte @ (b'"' | b'\'')), None) => quote = Some(byte),
                (Some(b'\\'), Some(_)) => {
                    let escaped = skip_splices(text, self.offset + 1);
                    if text.get(escaped).is_some_and(|&byte| byte != b'\n') {
                        self.offset = escaped;
                    }
                }
                (Some(&byte), _) => quote = quote.filter(|&quote| quote != byte),
            }
            self.offset += 1;
        }
    }

    /// Passes over white space and comments, and tells whether there were any.
    #[inline]
    pub fn skip_blank(&mut self) -> bool {
        let (text, start) = (self.file.text(), self.offset);
        let spaces = text[start..].iter().take_while(|&&byte| byte == b' ').count();
        self.offset += spaces;
        let has_more = matches!(text.get(self.offset), Some(..b' ' | b'\\' | b'/'));
        (has_more && self.skip_any_blank()) || spaces > 0
    }

    fn skip_any_blank(&mut self) -> bool {
        let mut has_space = false;
        loop {
            let text = self.file.text();
            match text.get(self.offset) {
                Some(b' ' | b'\t' | b'\r' | 0x0B | 0x0C) => {
                    self.offset += 1 + text[self.offset + 1..]
                        .iter()
                        .take_while(|&&byte| byte == b' ')
                        .count();
                }
                Some(b'\n') if !self.is_in_directive => {
                    self.offset += 1;
                    self.is_at_line_start = true;
                }
                Some(b'\\') if let Some(end) = splice_end(text, self.offset) => {
                    self.offset = end;
                    continue;
                }
                Some(b'/') => {
                    if !self.skip_comment() {
                        return has_space;
                    }
                }
                _ => return has_space,
            }
            has_space = true;
        }
    }

    /// At a slash, passes over the comment that it opens, if any.
    fn skip_comment(&mut self) -> bool {
        let text = self.file.text();
        let second = skip_splices(text, self.offset + 1);
        self.offset = match text.get(second) {
            Some(b'/') => line_end(text, second),
            Some(b'*') => block_comment_end(text, second + 1).unwrap_or_else(|| {
                let start = self.base + self.offset as u32;
                self.open_comment = Some(Span { start, end: start + 2 });
                text.len()
            }),
            _ => return false,
        };
        true
    }

    /// Whether a splice could change the token of `length` bytes that starts here.
    fn touches_splice(&mut self, length: usize) -> bool {
        let (text, end) = (self.file.text(), self.offset + length);
        if self.next_splice < self.offset {
            self.next_splice = find_splice(text, self.offset);
        }
        self.next_splice < end + LOOKAHEAD
            && text
                .get(end..self.next_splice)
                .is_none_or(|gap| !gap.iter().any(u8::is_ascii_whitespace))
    }

    /// Scans a token from a copy without splices, which doubles until it holds all of the token.
    #[cold]
    fn scan_spliced(&self, names: &mut Names) -> (Kind, usize) {
        let text = self.file.text();
        let (mut copy, mut ends, mut offset) = (Vec::new(), Vec::new(), self.offset);
        loop {
            let wanted = (2 * copy.len()).max(4 * LOOKAHEAD);
            while copy.len() < wanted && offset < text.len() {
                copy.push(text[offset]);
                ends.push(offset + 1);
                offset = skip_splices(text, offset + 1);
            }
            let (lexeme, length) = Lexeme::scan(&copy, self.has_digit_separators);
            if length + LOOKAHEAD <= copy.len() || offset == text.len() {
                let kind = lexeme.to_kind(&copy[..length], names).expect("comments were skipped");
                return (kind, ends[length - 1] - self.offset);
            }
        }
    }
}

/// The end of the splice at `offset`, if there is one. As in gcc, blanks may follow the backslash.
fn splice_end(text: &[u8], offset: usize) -> Option<usize> {
    let rest = text.get(offset..)?.strip_prefix(b"\\")?;
    let blanks = rest.iter().position(|byte| !matches!(byte, b' ' | b'\t' | b'\r'))?;
    (rest[blanks] == b'\n').then_some(offset + blanks + 2)
}

fn skip_splices(text: &[u8], mut offset: usize) -> usize {
    while let Some(end) = splice_end(text, offset) {
        offset = end;
    }
    offset
}

fn find_splice(text: &[u8], from: usize) -> usize {
    let mut backslashes = memchr::memchr_iter(b'\\', &text[from..]).map(|offset| from + offset);
    backslashes.find(|&offset| splice_end(text, offset).is_some()).unwrap_or(usize::MAX)
}

/// The offset of the first line feed that is not spliced away, or the end of the text.
fn line_end(text: &[u8], mut offset: usize) -> usize {
    while let Some(found) = memchr::memchr2(b'\n', b'\\', &text[offset..]) {
        offset += found;
        if text[offset] == b'\n' {
            return offset;
        }
        offset = splice_end(text, offset).unwrap_or(offset + 1);
    }
    text.len()
}

/// The end of the comment whose text starts at `start`. Slashes are rarer than stars in comments.
fn block_comment_end(text: &[u8], start: usize) -> Option<usize> {
    let closes = |&slash: &usize| {
        let mut before = &text[start..start + slash];
        while let [line @ .., b'\n'] = before
            && let Some(backslash) = line.iter().rposition(|byte| !b" \t\r".contains(byte))
            && line[backslash] == b'\\'
        {
            before = &line[..backslash];
        }
        before.ends_with(b"*")
    };
    memchr::memchr_iter(b'/', &text[start..]).find(closes).map(|slash| start + slash + 1)
}
