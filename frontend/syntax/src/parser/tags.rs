//! Structure, union and enumeration specifiers (C17 6.7.2.1 and 6.7.2.2).

use chumsky::prelude::*;

use super::attribute::attributes;
use super::declaration::static_assert;
use super::declarator::{Naming, declarator, type_name};
use super::expression::conditional;
use super::recovery::recovering;
use super::rule::{Rule, identifier, keyword, punct, rules, semicolon, unless, when};
use super::specifiers::specifiers;
use super::state::State;
use crate::ast::{
    Attribute, EnumId, EnumSpecifier, Enumerator, Identifier, MemberDeclaration, MemberDeclarator,
    RecordId, RecordSpecifier, TypeSpecifier,
};
use crate::{Keyword, Punct, TokenKind};

rules!(
    /// `struct attributes tag { members } attributes`, or the same with `union`
    pub(super) fn record_specifier() -> RecordId {
        let head = |word| {
            keyword(word).ignore_then(attributes_and_tag(word)).map(move |head| (word, head))
        };
        let member = punct(Punct::Semicolon).map(|_| None).or(member_declaration().map(Some));
        let members = unless(Punct::RightBrace).ignore_then(member).repeated().collect::<Vec<_>>();
        let members = members.braced().nested().map_with(|members, extra| {
            let positions: SimpleSpan = extra.span();
            let state: &mut State = extra.state();
            let pack = state.source.pragmas.pack_at(state.offset + positions.end - 1);
            (members.into_iter().flatten().collect(), pack)
        });
        let body = members.then(trailing_attributes()).or_not();
        head(Keyword::Struct).or(head(Keyword::Union)).then(body).build(
            |((word, (mut attributes, tag)), body), state, span| {
                let (members, pack) = body.map_or((None, None), |((members, pack), trailing)| {
                    attributes.extend(trailing);
                    (Some(members), pack)
                });
                let is_union = word == Keyword::Union;
                state.tree.add_record(RecordSpecifier {
                    is_union,
                    tag,
                    members,
                    pack,
                    attributes,
                    span,
                })
            },
        )
    }

    /// What follows `struct`, `union` or `enum`. The tag may be left out before a body.
    fn attributes_and_tag(word: Keyword) -> (Vec<Attribute>, Option<Identifier>) {
        let has_body = when(|state, position| {
            state.is_punct(position, Punct::LeftBrace) || state.is_punct(position, Punct::Colon)
        });
        let tag = identifier().build(move |tag, state, _| {
            state.scopes.note_tag(tag.name, word);
            tag
        });
        attributes().then(has_body.to(None).or(tag.required("a tag or '{'")))
    }

    /// After a closing brace, only GNU attributes belong to the tag.
    fn trailing_attributes() -> Vec<Attribute> {
        let is_gnu = when(|state, position| {
            state.kind_at(position) == Some(TokenKind::Keyword(Keyword::Attribute))
        });
        is_gnu.ignore_then(attributes()).or_not().map(Option::unwrap_or_default)
    }

    /// `specifiers member-declarator, ... ;` or a static assertion
    fn member_declaration() -> MemberDeclaration {
        // GNU C lets the last semicolon be left out.
        let end = unless(Punct::RightBrace).ignore_then(semicolon("the member")).or_not();
        let declarators = member_declarator().comma_list_until(Punct::Semicolon);
        let members = specifiers("a member").then(declarators).then_ignore(end);
        let members = members.map(|(specifiers, declarators)| MemberDeclaration::Members {
            specifiers,
            declarators,
        });
        recovering(static_assert().map(MemberDeclaration::StaticAssert).or(members), salvage_member)
    }

    /// `declarator : width attributes`
    fn member_declarator() -> MemberDeclarator {
        let unnamed = when(|state, position| state.is_punct(position, Punct::Colon));
        let declarator =
            unnamed.ignore_then(declarator(Naming::Abstract)).or(declarator(Naming::Named));
        let width = punct(Punct::Colon).ignore_then(conditional()).or_not();
        group((declarator, width, attributes())).map(|(mut declarator, width, attributes)| {
            declarator.attributes.extend(attributes);
            MemberDeclarator { declarator, width }
        })
    }

    /// `enum attributes tag : type { enumerator, ... } attributes`
    pub(super) fn enum_specifier() -> EnumId {
        let underlying =
            punct(Punct::Colon).then(when(State::starts_specifiers)).ignore_then(type_name());
        let enumerators = enumerator().trailing_comma_list().braced().nested();
        let body = enumerators.then(trailing_attributes());
        keyword(Keyword::Enum)
            .ignore_then(group((
                attributes_and_tag(Keyword::Enum),
                underlying.or_not(),
                body.or_not(),
            )))
            .build(|((mut attributes, tag), underlying, body), state, span| {
                let enumerators = body.map(|(enumerators, trailing)| {
                    attributes.extend(trailing);
                    enumerators.into_iter().flatten().collect()
                });
                state.tree.add_enum(EnumSpecifier {
                    tag,
                    underlying,
                    enumerators,
                    attributes,
                    span,
                })
            })
    }

    /// `name attributes = constant`. The attributes can only ask for warnings.
    fn enumerator() -> Option<Enumerator> {
        let value = punct(Punct::Equal).ignore_then(conditional()).or_not();
        identifier()
            .then_ignore(attributes())
            .then(value)
            .map_with(|(name, value), extra| {
                let positions: SimpleSpan = extra.span();
                let state: &mut State = extra.state();
                state.declare(name.name, false, positions.end);
                Enumerator { name, value }
            })
            .required("an enumerator")
    }
);

fn salvage_member(mut member: MemberDeclaration, _: &mut State) -> MemberDeclaration {
    if let MemberDeclaration::Members { specifiers, declarators } = &mut member {
        specifiers.ty = TypeSpecifier::Error;
        declarators.retain(|member| member.declarator.name.is_some());
        for member in declarators {
            member.declarator.derivations.clear();
            member.width = None;
        }
    }
    member
}
