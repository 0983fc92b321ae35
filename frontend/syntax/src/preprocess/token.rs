//! Preprocessing tokens (C17 6.4), which know no keywords but remember white space.

use crate::{Name, Names, Punct, Span, Spelling};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Kind {
    Identifier(Name),
    Punct(Punct),
    /// A punctuator in its other spelling, such as `<:`.
    Digraph(Punct),
    Number(Spelling),
    Character(Spelling),
    String(Spelling),
    /// Anything else: an error only if it reaches the parser.
    Stray(Spelling),
    /// The `#` that opens a directive.
    Directive,
    /// The end of a file, of a directive or of a macro's argument.
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct PpToken {
    pub kind: Kind,
    pub span: Span,
    /// Whether white space comes before it.
    pub has_space: bool,
    /// It named a macro during that macro's own expansion, and never expands (C17 6.10.3.4).
    pub is_painted: bool,
}

impl PpToken {
    pub fn new(kind: Kind, span: Span) -> Self {
        Self { kind, span, has_space: false, is_painted: false }
    }

    pub fn is(&self, punct: Punct) -> bool {
        matches!(self.kind, Kind::Punct(own) | Kind::Digraph(own) if own == punct)
    }

    pub fn name(&self) -> Option<Name> {
        match self.kind {
            Kind::Identifier(name) => Some(name),
            _ => None,
        }
    }

    pub fn text<'a>(&self, names: &'a Names) -> &'a [u8] {
        match self.kind {
            Kind::Identifier(name) => names.text(name).as_bytes(),
            Kind::Punct(punct) => punct.as_str().as_bytes(),
            Kind::Digraph(punct) => {
                let spelling = Punct::SPELLINGS.iter().rfind(|&&(_, other)| other == punct);
                spelling.map_or(b"", |(text, _)| text.as_bytes())
            }
            Kind::Number(spelling)
            | Kind::Character(spelling)
            | Kind::String(spelling)
            | Kind::Stray(spelling) => names.spelling(spelling),
            Kind::Directive => b"#",
            Kind::End => b"",
        }
    }

    /// The text for a message.
    pub fn display(&self, names: &Names) -> String {
        String::from_utf8_lossy(self.text(names)).into_owned()
    }
}

/// The text of `tokens`, with one space wherever there was any between them.
pub(super) fn join(tokens: &[PpToken], names: &Names) -> Vec<u8> {
    let mut text = Vec::new();
    for token in tokens {
        if token.has_space && !text.is_empty() {
            text.push(b' ');
        }
        text.extend_from_slice(token.text(names));
    }
    text
}

/// Appends `text` as the inside of a string literal.
pub(super) fn append_escaped(text: &[u8], literal: &mut Vec<u8>) {
    for &byte in text {
        match byte {
            b'"' | b'\\' => literal.extend([b'\\', byte]),
            b'\n' => literal.extend(b"\\n"),
            _ => literal.push(byte),
        }
    }
}

/// `text` as a string literal.
pub(super) fn quote(text: &[u8]) -> Vec<u8> {
    let mut literal = vec![b'"'];
    append_escaped(text, &mut literal);
    literal.push(b'"');
    literal
}
