//! Turns preprocessing tokens into tokens (translation phase 7).

use super::limits::MAX_TOKENS;
use super::token::{Kind, PpToken};
use super::{Options, Preprocessor, Standard};
use crate::{Diagnostic, Keyword, Punct, Token, TokenKind};
use cranelift_entity::EntityRef;

/// The keyword that each of the first names is, if this dialect has it.
pub(super) fn keywords(options: &Options) -> Vec<Option<Keyword>> {
    let is_gnu = !options.is_strict;
    let is_keyword = |text| match text {
        "alignas" | "alignof" | "bool" | "false" | "nullptr" | "static_assert" | "thread_local"
        | "true" | "typeof_unqual" => options.standard >= Standard::C23,
        "asm" => is_gnu,
        "typeof" => is_gnu || options.standard >= Standard::C23,
        "inline" => is_gnu || options.standard >= Standard::C99,
        "restrict" => options.standard >= Standard::C99,
        _ => true,
    };
    Keyword::SPELLINGS.iter().map(|&(text, keyword)| is_keyword(text).then_some(keyword)).collect()
}

impl Preprocessor<'_> {
    #[inline]
    pub(super) fn emit(&mut self, token: PpToken) {
        let kind = match token.kind {
            Kind::Identifier(name) => match self.keywords.get(name.index()) {
                Some(&Some(keyword)) => TokenKind::Keyword(keyword),
                _ => TokenKind::Identifier(name),
            },
            Kind::Punct(Punct::LeftParen) => {
                self.recognize_assertion();
                TokenKind::Punct(Punct::LeftParen)
            }
            Kind::Punct(punct) | Kind::Digraph(punct) => TokenKind::Punct(punct),
            Kind::Number(spelling) => TokenKind::Number(spelling),
            Kind::Character(spelling) => TokenKind::Character(spelling),
            Kind::String(spelling) => TokenKind::String(spelling),
            Kind::Stray(_) | Kind::Directive | Kind::End => return self.report_stray(token),
        };
        if self.output.len() == MAX_TOKENS {
            let message = format!("the file has more tokens than the limit of {MAX_TOKENS}");
            return self.stop(Diagnostic::error(token.span, message));
        }
        self.output.push(Token { kind, span: token.span });
    }

    /// Before C23, the default dialect takes `static_assert` for a keyword only ahead of a `(`.
    fn recognize_assertion(&mut self) {
        if let Some(last) = self.output.last_mut()
            && last.kind == TokenKind::Identifier(self.known.static_assert)
            && !self.options.is_strict
        {
            last.kind = TokenKind::Keyword(Keyword::StaticAssert);
        }
    }

    #[cold]
    fn report_stray(&mut self, token: PpToken) {
        let error = |message: String| Diagnostic::error(token.span, message);
        let text = token.text(&self.names);
        let diagnostic = match (text, str::from_utf8(text)) {
            ([b'"', ..], _) => error("this string has no closing '\"'".into()),
            ([b'\'', ..], _) => error("this character constant has no closing quote".into()),
            ([0, ..], _) => {
                return self
                    .stop(error("the file holds a null byte, so it is not C source".into()));
            }
            (_, Ok(text)) => {
                let is_odd = |character: &char| !unicode_ident::is_xid_continue(*character);
                match text.chars().find(is_odd).unwrap_or('\\') {
                    stray if stray.is_ascii_graphic() => {
                        error(format!("stray '{stray}' in the program"))
                    }
                    stray @ ('‘' | '’' | '“' | '”') => {
                        error(format!("stray '{stray}' in the program"))
                            .with_help("use a straight quote")
                    }
                    stray => {
                        error(format!("stray character U+{:04X} in the program", stray as u32))
                    }
                }
            }
            (_, Err(_)) => error("a name must be valid UTF-8".into()),
        };
        self.report(diagnostic);
    }
}
