//! Builds a macro's replacement from its arguments: `#`, `##` and `__VA_OPT__`.

use super::Preprocessor;
use super::define::{Piece, Role};
use super::expand::{Arguments, moved};
use super::lexeme::Lexeme;
use super::token::{Kind, PpToken, append_escaped};
use crate::Diagnostic;
use std::ops::Range;

/// A replacement that is being built.
struct Replacement<'a> {
    arguments: &'a mut Arguments,
    /// From the positions of the definition to those of this expansion.
    shift: u32,
    tokens: &'a mut Vec<PpToken>,
    /// Whether the last operand had no tokens, and so is the standard's placemarker.
    ends_in_placemarker: bool,
    /// White space before operands that had no tokens.
    owes_space: bool,
}

impl Preprocessor<'_> {
    /// Appends the replacement to `tokens`, and tells whether it ends in white space.
    pub(super) fn substitute(
        &mut self,
        pieces: &[Piece],
        arguments: &mut Arguments,
        shift: u32,
        tokens: &mut Vec<PpToken>,
    ) -> bool {
        let mut replacement =
            Replacement { arguments, shift, tokens, ends_in_placemarker: true, owes_space: false };
        for piece in pieces {
            self.append_piece(piece, piece.is_pasted, piece.token.has_space, &mut replacement);
        }
        replacement.owes_space
    }

    fn append_piece(
        &mut self,
        piece: &Piece,
        is_pasted: bool,
        has_space: bool,
        replacement: &mut Replacement,
    ) {
        let Replacement { arguments, shift, tokens, .. } = replacement;
        let (own, start) = (moved(piece.token, *shift), tokens.len());
        match &piece.role {
            Role::Plain => tokens.push(own),
            &Role::Expanded(index) => {
                let range = self.expanded_argument(arguments, index);
                tokens.extend_from_slice(&arguments.tokens[range]);
            }
            &Role::Unexpanded(index) => tokens.extend_from_slice(arguments.as_written(index)),
            &Role::Stringified(index) => {
                tokens.push(self.stringify(arguments.as_written(index), own))
            }
            &Role::AfterComma(index) => {
                if arguments.omits_variadic {
                    tokens.pop();
                }
                tokens.extend_from_slice(arguments.as_written(index));
                self.spend(arguments.as_written(index).len());
                replacement.ends_in_placemarker = tokens.len() <= start;
                return;
            }
            Role::Optional(pieces) => {
                if let [first, rest @ ..] = &pieces[..]
                    && self.has_variadic_tokens(arguments)
                {
                    self.append_piece(first, is_pasted, has_space, replacement);
                    for piece in rest {
                        self.append_piece(
                            piece,
                            piece.is_pasted,
                            piece.token.has_space,
                            replacement,
                        );
                    }
                    return;
                }
            }
            Role::StringifiedOptional(pieces) => {
                let mut inside = Vec::new();
                if self.has_variadic_tokens(arguments) {
                    self.substitute(pieces, arguments, *shift, &mut inside);
                }
                tokens.push(self.stringify(&inside, own));
            }
        }
        self.join_operand(start, is_pasted, has_space, replacement);
    }

    /// Attaches the tokens from `start` on to what comes before them.
    fn join_operand(
        &mut self,
        start: usize,
        is_pasted: bool,
        has_space: bool,
        replacement: &mut Replacement,
    ) {
        let tokens = &mut *replacement.tokens;
        if !self.spend(tokens.len() - start) {
            tokens.truncate(start);
        }
        replacement.owes_space |= has_space && !is_pasted;
        let Some(first) = tokens.get_mut(start) else {
            replacement.ends_in_placemarker |= !is_pasted;
            return;
        };
        first.has_space = std::mem::take(&mut replacement.owes_space);
        if is_pasted
            && !replacement.ends_in_placemarker
            && let Some(pasted) = self.paste(tokens[start - 1], tokens[start])
        {
            tokens[start - 1] = pasted;
            tokens.remove(start);
        }
        replacement.ends_in_placemarker = false;
    }

    /// Where the expansion of an argument lies in `arguments.tokens`.
    fn expanded_argument(&mut self, arguments: &mut Arguments, index: usize) -> Range<usize> {
        if let Some(range) = &arguments.expanded[index] {
            return range.clone();
        }
        let mut range = arguments.written[index].clone();
        let written = arguments.as_written(index);
        if written.iter().filter_map(PpToken::name).any(|name| self.is_defined(name)) {
            let mut expanded = self.take_buffer();
            self.expand_alone(written, &mut expanded);
            range = arguments.tokens.len()..arguments.tokens.len() + expanded.len();
            arguments.tokens.extend_from_slice(&expanded);
            self.return_buffer(expanded);
        }
        arguments.expanded[index].insert(range).clone()
    }

    fn has_variadic_tokens(&mut self, arguments: &mut Arguments) -> bool {
        !self.expanded_argument(arguments, arguments.written.len() - 1).is_empty()
    }

    /// C17 6.10.3.2.
    fn stringify(&mut self, tokens: &[PpToken], hash: PpToken) -> PpToken {
        let mut literal = vec![b'"'];
        for (index, token) in tokens.iter().enumerate() {
            let text = token.text(&self.names);
            if token.has_space && index > 0 {
                literal.push(b' ');
            }
            match (token.kind, text) {
                (Kind::Stray(_), b"\\") if index + 1 < tokens.len() => literal.push(b'\\'),
                _ => append_escaped(text, &mut literal),
            }
            if !self.spend(text.len()) {
                break;
            }
        }
        literal.push(b'"');
        PpToken { kind: Kind::String(self.names.intern_spelling(&literal)), ..hash }
    }

    /// C17 6.10.3.3.
    fn paste(&mut self, left: PpToken, right: PpToken) -> Option<PpToken> {
        let text = [left.text(&self.names), right.text(&self.names)].concat();
        self.spend(text.len() / 4);
        let (lexeme, length) = Lexeme::scan(&text, self.has_digit_separators());
        if length == text.len()
            && let Some(kind) = lexeme.to_kind(&text, &mut self.names)
        {
            return Some(PpToken { kind, is_painted: false, ..left });
        }
        let (first, second) = (left.display(&self.names), right.display(&self.names));
        let message = format!("pasting '{first}' and '{second}' does not give one token");
        self.report(Diagnostic::error(left.span, message));
        None
    }
}

impl Arguments {
    fn as_written(&self, index: usize) -> &[PpToken] {
        &self.tokens[self.written[index].clone()]
    }
}
