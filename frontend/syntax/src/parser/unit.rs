//! External definitions (C17 6.9).

use std::ops::Range;

use chumsky::prelude::*;

use super::declaration::{Head, salvage_declaration, static_assert};
use super::recovery::recovering;
use super::rule::{Cursor, Parsed, Rule, Steps, punct, rules};
use super::state::State;
use super::statement::asm;
use crate::ast::{
    Body, Declaration, Derivation, ExternalDeclaration, FunctionDefinition, Parameters,
};
use crate::{Diagnostic, Name, Punct, TokenKind};

/// A function body that has been delimited but not parsed.
pub(super) struct PendingBody {
    /// With both braces.
    pub tokens: Range<usize>,
    /// They may hide typedef names.
    pub parameters: Vec<Name>,
}

enum Item {
    Complete(ExternalDeclaration),
    Function(Box<FunctionDefinition>, PendingBody),
    Nothing,
}

/// All of a file's items, and a pending body for each function among them.
pub(super) fn translation_unit<'a>() -> impl Rule<'a, (Vec<ExternalDeclaration>, Vec<PendingBody>)>
{
    custom(|cursor: &mut Cursor<'a, '_>| {
        let (mut items, mut bodies) = (Vec::new(), Vec::new());
        let source = cursor.state().source;
        let mut pragmas = source.pragmas.others.iter().peekable();
        loop {
            let position = cursor.position();
            while let Some(&(_, pragma, span)) = pragmas.next_if(|pragma| pragma.0 <= position) {
                items.push(ExternalDeclaration::Pragma(pragma, span));
            }
            if cursor.upcoming().is_none() {
                return Ok((items, bodies));
            }
            match cursor.parse(external_declaration())? {
                Item::Complete(item) => items.push(item),
                Item::Function(function, body) => {
                    items.push(ExternalDeclaration::Function(function));
                    bodies.push(body);
                }
                Item::Nothing => {}
            }
        }
    })
}

rules!(
    fn external_declaration() -> Item {
        let item = choice((
            static_assert()
                .map(|assertion| Item::Complete(ExternalDeclaration::StaticAssert(assertion))),
            asm().build(|_, _, span| Item::Complete(ExternalDeclaration::Asm(span))),
            punct(Punct::Semicolon).map(|_| Item::Nothing),
            custom(declaration_or_definition),
        ));
        recovering(item, |item, _| match item {
            Item::Complete(ExternalDeclaration::Declaration(mut declaration)) => {
                salvage_declaration(&mut declaration);
                Item::Complete(ExternalDeclaration::Declaration(declaration))
            }
            _ => Item::Nothing,
        })
    }
);

fn declaration_or_definition(cursor: &mut Cursor) -> Parsed<Item> {
    let start = cursor.position();
    if cursor.eat(Punct::RightBrace) {
        let state = cursor.state();
        let error = Diagnostic::error(state.span_at(start), "unmatched '}'");
        state.report(start, error);
        return Ok(Item::Nothing);
    }
    let head = Head::read(cursor)?;
    let position = cursor.position();
    match parameters_of_definition(cursor.state(), &head, position) {
        Some(parameters) => function_definition(cursor, head, parameters),
        None => Ok(Item::Complete(ExternalDeclaration::Declaration(head.finish(cursor)?))),
    }
}

/// The names of the parameters, if a function's definition goes on at `position`.
fn parameters_of_definition(state: &State, head: &Head, position: usize) -> Option<Vec<Name>> {
    let Derivation::Function(list) = head.derivation()? else { return None };
    let has_body = state.is_punct(position, Punct::LeftBrace);
    match &state.tree[list] {
        Parameters::Prototype { parameters, .. } => has_body.then(|| {
            parameters
                .iter()
                .filter_map(|parameter| Some(parameter.declarator.name?.name))
                .collect()
        }),
        Parameters::Names(names) => (has_body
            || !names.is_empty() && state.starts_specifiers(position))
        .then(|| names.iter().map(|name| name.name).collect()),
    }
}

/// `declaration ... { body }` after the declarator
fn function_definition(cursor: &mut Cursor, head: Head, parameters: Vec<Name>) -> Parsed<Item> {
    let old_style_parameters = cursor.parse(custom(old_style_parameters).scoped())?;
    let start = cursor.position();
    let state = cursor.state();
    let (Some(declarator), true) = (head.first, state.is_punct(start, Punct::LeftBrace)) else {
        state.expected("a function body", start);
        return Ok(Item::Nothing);
    };
    let tokens = start..state.skip_group(start, Punct::LeftBrace, Punct::RightBrace);
    tokens.clone().for_each(|_| cursor.skip());
    let definition = FunctionDefinition {
        specifiers: head.specifiers,
        declarator,
        old_style_parameters,
        body: Body::default(),
    };
    Ok(Item::Function(Box::new(definition), PendingBody { tokens, parameters }))
}

fn old_style_parameters(cursor: &mut Cursor) -> Parsed<Vec<Declaration>> {
    let mut declarations = Vec::new();
    while let Some(TokenKind::Keyword(_) | TokenKind::Identifier(_)) = cursor.upcoming() {
        declarations.push(Head::read(cursor)?.finish(cursor)?);
    }
    Ok(declarations)
}
