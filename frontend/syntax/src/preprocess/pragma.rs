//! `#pragma` and `_Pragma`.

use super::Preprocessor;
use super::define::Binding;
use super::lexer::Lexer;
use super::token::{Kind, PpToken};
use crate::diagnostic::{Level, WarningPragma};
use crate::{
    Diagnostic, Name, Pragma, Punct, Severity, SourceFile, Span, Token, TokenKind, Visibility,
    WarningPragmas, literal,
};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The first words of pragmas that change no result, and are dropped in silence.
const HINTS: &[&str] = &["GCC", "clang", "STDC", "region", "endregion", "unroll", "nounroll"];

/// The settings that pragmas push and pop.
#[derive(Default)]
pub(super) struct Pragmas {
    pack: Option<u8>,
    saved_packs: Vec<(Option<Name>, Option<u8>)>,
    visibilities: Vec<Visibility>,
    saved_macros: FxHashMap<Name, Vec<Binding>>,
    pub warnings: WarningPragmas,
}

impl Preprocessor<'_> {
    /// `_Pragma ( string-literal )`, C17 6.10.9.
    pub(super) fn pragma_operator(&mut self, operator: PpToken) -> Result<(), Diagnostic> {
        let (written, mut operand) = (self.operand(operator)?, Vec::new());
        self.expand_alone(&written, &mut operand);
        let [PpToken { kind: Kind::String(spelling), .. }] = operand[..] else {
            return Err(Diagnostic::error(operator.span, "'_Pragma' takes one string literal"));
        };
        let mut text = Vec::new();
        let mut rest = literal::between_quotes(self.names.spelling(spelling));
        while let [b'\\', byte @ (b'\\' | b'"'), tail @ ..] | [byte, tail @ ..] = rest {
            text.push(*byte);
            rest = tail;
        }
        let mut lexer =
            Lexer::new(Arc::new(SourceFile::new("", text)), 0, self.has_digit_separators());
        lexer.is_in_directive = true;
        let tokens = std::iter::repeat_with(|| PpToken {
            span: operator.span,
            ..lexer.next(&mut self.names)
        });
        let tokens: Vec<_> = tokens.take_while(|token| token.kind != Kind::End).collect();
        self.pragma(&tokens, operator.span)
    }

    /// Runs the pragma made of `tokens`. Under `-E`, those that concern later stages are printed.
    pub(super) fn pragma(&mut self, tokens: &[PpToken], span: Span) -> Result<(), Diagnostic> {
        let words: Vec<_> = tokens.iter().take(3).map(|token| token.display(&self.names)).collect();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        match words[..] {
            ["once", ..] => self.files.once.extend(self.files.current.header.identity),
            ["push_macro", ..] => {
                let name = self.quoted_macro_name(&tokens[1..], span)?;
                self.pragmas.saved_macros.entry(name).or_default().push(self.macros[name].clone());
            }
            ["pop_macro", ..] => {
                let name = self.quoted_macro_name(&tokens[1..], span)?;
                if let Some(binding) = self.pragmas.saved_macros.get_mut(&name).and_then(Vec::pop) {
                    self.macros[name] = binding;
                }
            }
            ["GCC" | "clang", "system_header", ..] => self.become_system_header(span),
            ["GCC", "warning", ..] => {
                return Err(Diagnostic::warning(
                    "cpp",
                    span,
                    self.pragma_text(&tokens[2..], span)?,
                ));
            }
            ["GCC", "error", ..] => {
                return Err(Diagnostic::error(span, self.pragma_text(&tokens[2..], span)?));
            }
            ["pack" | "message", ..] => {
                let mut expanded = vec![tokens[0]];
                self.expand_alone(&tokens[1..], &mut expanded);
                return self.compiler_pragma(&words, &expanded, span);
            }
            _ => return self.compiler_pragma(&words, tokens, span),
        }
        Ok(())
    }

    fn compiler_pragma(
        &mut self,
        words: &[&str],
        tokens: &[PpToken],
        span: Span,
    ) -> Result<(), Diagnostic> {
        if self.print_pragma(tokens, span) {
            return Ok(());
        }
        let error = |message: &str| Diagnostic::error(span, message);
        let pragma = match *words {
            ["pack", ..] => self.pack(&tokens[1..]).ok_or_else(|| {
                error("malformed '#pragma pack'").with_help(
                    "write pack(N), pack(), pack(push, N) or pack(pop), \
                     where N is 1, 2, 4, 8 or 16",
                )
            })?,
            ["weak", _] if let Some(name) = tokens[1].name() => Pragma::Weak(name),
            ["weak", ..] => {
                let help = "for an alias, use '__attribute__((weak, alias(\"NAME\")))'";
                return Err(error("Jib supports only '#pragma weak NAME'").with_help(help));
            }
            ["GCC", "visibility", ..] => self
                .visibility(&tokens[2..])
                .ok_or_else(|| error("malformed '#pragma GCC visibility'"))?,
            ["GCC" | "clang", "diagnostic", action] => {
                let pragma = self.warning_pragma(action, &tokens[3..]);
                self.pragmas.warnings.0.extend(pragma.map(|pragma| (span, pragma)));
                return Ok(());
            }
            ["message", ..] => {
                let message = format!("#pragma message: {}", self.pragma_text(&tokens[1..], span)?);
                return Err(Diagnostic::new(Severity::Note, span, message));
            }
            [name @ ("redefine_extname" | "scalar_storage_order" | "ms_struct"), ..] => {
                return Err(error(&format!("'#pragma {name}' is not supported in Jib")));
            }
            [name, ..] if !HINTS.contains(&name) => {
                let message = format!("'#pragma {name}' is ignored");
                return Err(Diagnostic::warning("unknown-pragmas", span, message));
            }
            _ => return Ok(()),
        };
        self.output.push(Token { kind: TokenKind::Pragma(pragma), span });
        Ok(())
    }

    /// ```text
    /// pack ( N? )
    /// pack ( push [, label] [, N] )
    /// pack ( pop [, label] )
    /// ```
    fn pack(&mut self, tokens: &[PpToken]) -> Option<Pragma> {
        let inside = inside_parentheses(tokens)?;
        let (mut words, mut alignment) = (Vec::new(), None);
        for token in inside.iter().filter(|token| !token.is(Punct::Comma)) {
            match token.kind {
                Kind::Identifier(name) => words.push(name),
                Kind::Number(spelling) => {
                    let value = literal::integer(self.names.spelling(spelling)).ok()?.value;
                    alignment =
                        Some(matches!(value, 0 | 1 | 2 | 4 | 8 | 16).then_some(value as u8)?);
                }
                _ => return None,
            }
        }
        let Pragmas { pack, saved_packs, .. } = &mut self.pragmas;
        let label = words.get(1).copied();
        match words.first().map(|&word| self.names.text(word)) {
            None => *pack = None,
            Some("push") => saved_packs.push((label, *pack)),
            Some("pop") => {
                if let Some(index) =
                    saved_packs.iter().rposition(|&(own, _)| label.is_none() || own == label)
                {
                    *pack = saved_packs.drain(index..).next()?.1;
                }
            }
            Some(_) => return None,
        }
        if let Some(alignment) = alignment {
            *pack = Some(alignment).filter(|&alignment| alignment != 0);
        }
        Some(Pragma::Pack(*pack))
    }

    /// `push ( visibility )` or `pop`.
    fn visibility(&mut self, tokens: &[PpToken]) -> Option<Pragma> {
        let (action, rest) = tokens.split_first()?;
        let stack = &mut self.pragmas.visibilities;
        match action.text(&self.names) {
            b"pop" => _ = stack.pop(),
            b"push" => stack.push(Visibility::from_name(
                &inside_parentheses(rest)?.first()?.display(&self.names),
            )?),
            _ => return None,
        }
        Some(Pragma::Visibility(stack.last().copied()))
    }

    fn warning_pragma(&self, action: &str, flag: &[PpToken]) -> Option<WarningPragma> {
        let level = match action {
            "push" => return Some(WarningPragma::Push),
            "pop" => return Some(WarningPragma::Pop),
            "ignored" => Level::Ignored,
            "warning" => Level::Warning,
            "error" => Level::Error,
            _ => return None,
        };
        Some(WarningPragma::Set(self.string_value(flag)?.strip_prefix("-W")?.into(), level))
    }

    fn become_system_header(&mut self, span: Span) {
        if self.files.depth() > 0 {
            let here = self.sources.location(span);
            self.sources.mark_line(span.start, here.line + 1, here.file.into(), true);
            self.files.current.is_system = true;
        }
    }

    fn quoted_macro_name(&mut self, tokens: &[PpToken], span: Span) -> Result<Name, Diagnostic> {
        let text = self.pragma_text(tokens, span)?;
        Ok(self.names.intern(&text))
    }

    /// The string that a pragma takes, with or without parentheses.
    fn pragma_text(&self, tokens: &[PpToken], span: Span) -> Result<String, Diagnostic> {
        self.string_value(inside_parentheses(tokens).unwrap_or(tokens)).ok_or_else(|| {
            Diagnostic::warning("ignored-pragmas", span, "this pragma takes a string")
        })
    }
}

fn inside_parentheses(tokens: &[PpToken]) -> Option<&[PpToken]> {
    match tokens {
        [open, inside @ .., close] if open.is(Punct::LeftParen) && close.is(Punct::RightParen) => {
            Some(inside)
        }
        _ => None,
    }
}
