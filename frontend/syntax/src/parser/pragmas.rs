//! Takes the tokens that may stand anywhere out of the grammar's way.

use crate::{Keyword, Pragma, Span, Token, TokenKind};

/// The pragmas of a file, each with the position of the token that followed it.
#[derive(Default)]
pub(super) struct Pragmas {
    packs: Vec<(usize, Option<u8>)>,
    /// All but `pack`.
    pub others: Vec<(usize, Pragma, Span)>,
}

impl Pragmas {
    /// Removes the pragmas from `tokens`, and `__extension__` too, which only mutes warnings.
    pub fn extract(tokens: &mut Vec<Token>) -> Self {
        let mut pragmas = Self::default();
        let mut position = 0;
        tokens.retain(|token| {
            match token.kind {
                TokenKind::Pragma(Pragma::Pack(pack)) => pragmas.packs.push((position, pack)),
                TokenKind::Pragma(other) => pragmas.others.push((position, other, token.span)),
                TokenKind::Keyword(Keyword::Extension) => {}
                _ => {
                    position += 1;
                    return true;
                }
            }
            false
        });
        pragmas
    }

    /// The `#pragma pack` that is in force for the token at `position`.
    pub fn pack_at(&self, position: usize) -> Option<u8> {
        let count = self.packs.partition_point(|&(start, _)| start <= position);
        self.packs[..count].last()?.1
    }
}
