//! Attributes, in the GNU and the C23 spelling.

use chumsky::prelude::*;

use super::expression::assignment;
use super::rule::{Rule, keyword, punct, rules, token, when};
use super::state::State;
use crate::ast::{Attribute, ExprId, ExprKind, Identifier};
use crate::{Keyword, Punct, TokenKind};

rules!(
    /// Any number of attribute lists.
    pub(super) fn attributes() -> Vec<Attribute> {
        let lists = when(State::starts_attributes).ignore_then(attribute_list());
        empty().map(|()| Vec::new()).foldl(lists.repeated(), |mut all, list| {
            all.extend(list);
            all
        })
    }

    /// `__attribute__ (( attribute, ... ))` or `[[ attribute, ... ]]`; entries may be empty.
    fn attribute_list() -> Vec<Attribute> {
        let entries = || {
            let entries = attribute().or_not().comma_list();
            entries.map(|entries| entries.into_iter().flatten().collect())
        };
        let gnu = keyword(Keyword::Attribute).ignore_then(entries().operands().operands());
        gnu.or(entries().bracketed().bracketed()).nested()
    }

    /// `namespace :: word ( argument, ... )`, of which only the word is needed.
    fn attribute() -> Attribute {
        let scope = punct(Punct::Colon).then(punct(Punct::Colon));
        let arguments = argument().comma_list_until(Punct::RightParen).parenthesized();
        group((word().then_ignore(scope).or_not(), word(), arguments.or_not())).map(
            |(namespace, name, arguments)| Attribute {
                name,
                namespace,
                arguments: arguments.unwrap_or_default(),
            },
        )
    }

    fn argument() -> ExprId {
        let is_alone = when(|state, position| {
            state.is_punct(position, Punct::Comma) || state.is_punct(position, Punct::RightParen)
        });
        let lone_word = word().then_ignore(is_alone);
        lone_word
            .build(|word, state, span| state.expr(ExprKind::Identifier(word.name), span))
            .or(assignment())
    }

    /// An identifier, or a keyword in the role of one.
    fn word() -> Identifier {
        token(Some)
            .build(|(kind, span), state, _| {
                let name = match kind {
                    TokenKind::Identifier(name) => name,
                    TokenKind::Keyword(keyword) => state.source.names.find(keyword.as_str())?,
                    _ => return None,
                };
                Some(Identifier { name, span })
            })
            .try_map(|word, _| word.ok_or_else(EmptyErr::default))
    }
);
