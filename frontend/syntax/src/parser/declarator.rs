//! Declarators and type names (C17 6.7.6 and 6.7.7).

use chumsky::prelude::*;
use smallvec::SmallVec;

use super::attribute::attributes;
use super::expression::assignment;
use super::rule::{Cursor, Parsed, Rule, Steps, identifier, punct, rules, unless, when};
use super::specifiers::{add_qualifier, specifiers};
use super::state::State;
use crate::ast::{
    ArrayLength, Attribute, Declarator, Derivation, Parameter, Parameters, Qualifiers, TypeName,
    TypeNameId,
};
use crate::{Keyword, Punct, Span, TokenKind};

/// Whether a declarator has a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Named,
    Abstract,
    /// A parameter's may have one.
    Optional,
}

/// `attributes * qualifiers ... core suffix ... attributes`, where the core is a name, a
/// declarator in parentheses, or nothing.
pub(super) fn declarator<'a>(naming: Naming) -> impl Rule<'a, Declarator> {
    custom(move |cursor: &mut Cursor<'a, '_>| {
        let start = cursor.position();
        let mut all_attributes = Vec::new();
        read_attributes(cursor, &mut all_attributes)?;
        let mut pointers = SmallVec::<Qualifiers, 4>::new();
        while cursor.eat(Punct::Star) {
            pointers.push(read_qualifiers(cursor, &mut all_attributes)?);
        }
        let mut declarator = read_core(cursor, naming)?;
        read_attributes(cursor, &mut all_attributes)?;
        while let Some(derivation) = cursor.attempt(suffix()) {
            declarator.derivations.push(derivation);
            read_attributes(cursor, &mut all_attributes)?;
        }
        declarator.derivations.extend(pointers.into_iter().rev().map(Derivation::Pointer));
        declarator.attributes.append(&mut all_attributes);
        declarator.span = cursor.span_from_position(start);
        Ok(declarator)
    })
}

fn read_core(cursor: &mut Cursor, naming: Naming) -> Parsed<Declarator> {
    let position = cursor.position();
    if opens_group(cursor.state(), position, naming) {
        return cursor.parse(declarator(naming).nested().parenthesized());
    }
    let name = match naming {
        Naming::Named => cursor.parse(identifier().required("a name"))?,
        Naming::Optional => cursor.attempt(identifier()),
        Naming::Abstract => None,
    };
    let derivations = SmallVec::new();
    Ok(Declarator { name, derivations, attributes: Vec::new(), span: Span::default() })
}

/// Tells `(declarator)` from the parameter list of an unnamed function (C17 6.7.6.3p11).
fn opens_group(state: &State, position: usize, naming: Naming) -> bool {
    state.is_punct(position, Punct::LeftParen)
        && (naming == Naming::Named || {
            let inside = state.skip_attributes(position + 1);
            !(state.starts_specifiers(inside)
                || state.is_punct(inside, Punct::RightParen)
                || state.is_punct(inside, Punct::Ellipsis))
        })
}

fn read_attributes(cursor: &mut Cursor, all: &mut Vec<Attribute>) -> Parsed<()> {
    let position = cursor.position();
    if cursor.state().starts_attributes(position) {
        all.extend(cursor.parse(attributes())?);
    }
    Ok(())
}

fn read_qualifiers(cursor: &mut Cursor, attributes: &mut Vec<Attribute>) -> Parsed<Qualifiers> {
    let mut qualifiers = Qualifiers::default();
    loop {
        read_attributes(cursor, attributes)?;
        match cursor.upcoming() {
            Some(TokenKind::Keyword(word)) if add_qualifier(&mut qualifiers, word) => cursor.skip(),
            _ => return Ok(qualifiers),
        }
    }
}

/// The qualifiers at the start of an array's brackets, and whether `static` is among them.
fn array_qualifiers<'a>() -> impl Rule<'a, (Qualifiers, bool)> {
    custom(|cursor: &mut Cursor<'a, '_>| {
        let (mut qualifiers, mut is_static) = (Qualifiers::default(), false);
        while let Some(TokenKind::Keyword(word)) = cursor.upcoming()
            && (word == Keyword::Static || add_qualifier(&mut qualifiers, word))
        {
            is_static |= word == Keyword::Static;
            cursor.skip();
        }
        Ok((qualifiers, is_static))
    })
}

rules!(
    /// `specifiers abstract-declarator`
    pub(super) fn type_name() -> TypeNameId {
        let parts = specifiers("a type").then(declarator(Naming::Abstract)).nested();
        parts.build(|(specifiers, declarator), state, span| {
            state.tree.add_type_name(TypeName { specifiers, declarator, span })
        })
    }

    /// `( parameters )` or `[ qualifiers length ]`
    fn suffix() -> Derivation {
        let function = parameters().scoped().nested().parenthesized();
        let function =
            function.build(|list, state, _| Derivation::Function(state.tree.add_parameters(list)));
        let array = array_qualifiers().then(array_length()).bracketed();
        function.or(array.build(|((qualifiers, is_static), length), _, span| Derivation::Array {
            length,
            qualifiers,
            is_static,
            span,
        }))
    }

    fn array_length() -> ArrayLength {
        let at_end = || when(|state, position| state.is_punct(position, Punct::RightBracket));
        choice((
            at_end().to(ArrayLength::Unspecified),
            punct(Punct::Star).then(at_end()).to(ArrayLength::Star),
            assignment().map(ArrayLength::Given),
        ))
    }

    /// `parameter, ...`, the names of a K&R definition, or nothing
    fn parameters() -> Parameters {
        let starts_names = when(|state, position| {
            let is_alone = state.is_punct(position + 1, Punct::Comma)
                || state.is_punct(position + 1, Punct::RightParen);
            state.is_punct(position, Punct::RightParen)
                || is_alone && !state.starts_specifiers(position) && state.is_identifier(position)
        });
        let names = identifier().required("a parameter name").comma_list_until(Punct::RightParen);
        let names = names.map(|names| Parameters::Names(names.into_iter().flatten().collect()));

        let fixed = unless(Punct::Ellipsis).ignore_then(parameter());
        let fixed = fixed.separated_by(punct(Punct::Comma)).collect();
        let ellipsis = punct(Punct::Comma).or_not().then(punct(Punct::Ellipsis)).or_not();
        let prototype = fixed.then(ellipsis).map(|(parameters, ellipsis)| Parameters::Prototype {
            parameters,
            is_variadic: ellipsis.is_some(),
        });
        starts_names.ignore_then(names).or(prototype)
    }

    /// `specifiers declarator`, where the name may be left out
    fn parameter() -> Parameter {
        let parts = specifiers("a parameter").then(declarator(Naming::Optional));
        parts.map_with(|(specifiers, declarator), extra| {
            let positions: SimpleSpan = extra.span();
            let state: &mut State = extra.state();
            if let Some(name) = declarator.name {
                state.declare(name.name, false, positions.end);
            }
            Parameter { specifiers, declarator }
        })
    }
);
