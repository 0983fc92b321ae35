//! Declarations and initialisers (C17 6.7 and 6.7.9).

use chumsky::prelude::*;

use super::attribute::attributes;
use super::declarator::{Naming, declarator};
use super::expression::{assignment, conditional};
use super::rule::{
    Cursor, Parsed, Rule, Steps, expect, identifier, keyword, punct, rules, semicolon,
};
use super::specifiers::specifiers;
use super::state::State;
use super::statement::{block_contents, required_string};
use crate::ast::{
    Declaration, Declarator, Derivation, Designator, InitDeclarator, Initializer, InitializerItem,
    InitializerList, InitializerListId, Specifiers, StaticAssert, StmtKind, StorageClass,
    TypeSpecifier,
};
use crate::{Diagnostic, Keyword, Punct, TokenKind};

/// The part that a declaration and a function definition have in common.
pub(super) struct Head {
    pub specifiers: Specifiers,
    pub first: Option<Declarator>,
}

impl Head {
    /// `specifiers declarator`, or only the specifiers
    pub fn read(cursor: &mut Cursor) -> Parsed<Self> {
        let specifiers = cursor.parse(specifiers("a declaration"))?;
        let position = cursor.position();
        let has_declarator = match cursor.upcoming() {
            None | Some(TokenKind::Punct(Punct::Semicolon | Punct::RightBrace)) => false,
            Some(TokenKind::Keyword(_)) => !cursor.state().starts_line(position),
            Some(_) => true,
        };
        let first = has_declarator.then(|| read_declarator(cursor, &specifiers)).transpose()?;
        Ok(Self { specifiers, first })
    }

    /// What the declarator derives first, which is what it declares.
    pub fn derivation(&self) -> Option<Derivation> {
        self.first.as_ref()?.derivations.first().copied()
    }

    /// Reads the rest of a declaration: `initialization , declarator initialization ... ;`
    pub fn finish(self, cursor: &mut Cursor) -> Parsed<Declaration> {
        let Self { specifiers, first: mut next } = self;
        let mut declarators = Vec::new();
        while let Some(mut declarator) = next {
            let (asm_label, attributes, initializer) = cursor.parse(group((
                keyword(Keyword::Asm).ignore_then(required_string().operands()).or_not(),
                attributes(),
                punct(Punct::Equal).ignore_then(initializer()).or_not(),
            )))?;
            declarator.attributes.extend(attributes);
            declarators.reserve_exact(usize::from(declarators.is_empty()));
            declarators.push(InitDeclarator { declarator, asm_label, initializer });
            let has_more = cursor.eat(Punct::Comma);
            next = has_more.then(|| read_declarator(cursor, &specifiers)).transpose()?;
        }
        cursor.parse(semicolon("the declaration"))?;
        Ok(Declaration { specifiers, declarators })
    }
}

/// Reads a declarator, whose name is in scope from then on (C17 6.2.1p7).
fn read_declarator(cursor: &mut Cursor, specifiers: &Specifiers) -> Parsed<Declarator> {
    let declarator = cursor.parse(declarator(Naming::Named))?;
    if let Some(name) = declarator.name {
        let position = cursor.position();
        let is_typedef = specifiers.storage == Some(StorageClass::Typedef);
        cursor.state().declare(name.name, is_typedef, position);
    }
    Ok(declarator)
}

/// A declaration in a block.
pub(super) fn local_declaration<'a>() -> impl Rule<'a, StmtKind> {
    custom(|cursor: &mut Cursor<'a, '_>| {
        let head = Head::read(cursor)?;
        let position = cursor.position();
        let state: &mut State = cursor.state();
        let is_function = matches!(head.derivation(), Some(Derivation::Function(_)));
        if !(is_function && state.is_punct(position, Punct::LeftBrace)) {
            return Ok(StmtKind::Declaration(Box::new(head.finish(cursor)?)));
        }
        let error =
            Diagnostic::error(state.span_at(position), "nested functions are not supported")
                .with_help("move it to file scope, or add the '}' that is missing above it");
        state.report(position, error);
        cursor.parse(block_contents().scoped())?;
        let declarator =
            |declarator| InitDeclarator { declarator, asm_label: None, initializer: None };
        let declarators = head.first.into_iter().map(declarator).collect();
        let mut declaration = Declaration { specifiers: head.specifiers, declarators };
        salvage_declaration(&mut declaration);
        Ok(StmtKind::Declaration(Box::new(declaration)))
    })
}

/// Reduces a broken declaration to its names, with a type that causes no further errors.
pub(super) fn salvage_declaration(declaration: &mut Declaration) {
    declaration.specifiers.ty = TypeSpecifier::Error;
    declaration.specifiers.alignments.clear();
    declaration.specifiers.attributes.clear();
    declaration.declarators.retain(|item| item.declarator.name.is_some());
    for item in &mut declaration.declarators {
        item.declarator.derivations.clear();
        item.declarator.attributes.clear();
        item.asm_label = None;
        item.initializer = None;
    }
}

rules!(
    /// `_Static_assert ( constant , string ) ;`, where the string may be left out
    pub(super) fn static_assert() -> StaticAssert {
        let message = punct(Punct::Comma).ignore_then(required_string()).or_not();
        keyword(Keyword::StaticAssert)
            .ignore_then(conditional().then(message).operands())
            .then_ignore(semicolon("the assertion"))
            .map(|(condition, message)| StaticAssert { condition, message })
    }

    fn initializer() -> Initializer {
        initializer_list().map(Initializer::List).or(assignment().map(Initializer::Expr))
    }

    /// `{ designation initializer , ... }`
    pub(super) fn initializer_list() -> InitializerListId {
        let item = designation().or_not().then(initializer()).map(|(designators, value)| {
            InitializerItem { designators: designators.unwrap_or_default().into(), value }
        });
        item.trailing_comma_list().nested().braced().build(|items, state, span| {
            state.tree.add_initializer_list(InitializerList { items, span })
        })
    }

    /// `designator ... =`, or GNU C's older `member :`
    fn designation() -> Vec<Designator> {
        let old = identifier().then_ignore(punct(Punct::Colon));
        let standard = designator().repeated().at_least(1).collect();
        standard
            .then_ignore(expect(Punct::Equal))
            .or(old.map(|member| vec![Designator::Member(member)]))
    }

    /// `. member`, `[ constant ]` or `[ constant ... constant ]`
    pub(super) fn designator() -> Designator {
        let last = punct(Punct::Ellipsis).ignore_then(conditional()).or_not();
        let index = conditional().then(last).nested().bracketed().map(|(first, last)| {
            last.map_or(Designator::Index(first), |last| Designator::Range(first, last))
        });
        punct(Punct::Dot).ignore_then(identifier()).map(Designator::Member).or(index)
    }
);
