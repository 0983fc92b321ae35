//! The C parser: tokens in, a [`TranslationUnit`] out.
//!
//! The grammar is predictive. A rule may fail only on its first token; what must follow is
//! *required*, and its absence is reported on the spot. No input is parsed twice, so time is
//! linear and the table of typedef names never has to be rolled back.
//!
//! After a syntax error no token matches, so the open rules finish with placeholders, up to the
//! nearest statement, member or external declaration. That one skips ahead and resumes.
//!
//! Function bodies are only delimited at first. They are parsed afterwards, in parallel.

mod attribute;
mod declaration;
mod declarator;
mod expression;
mod lookahead;
mod pragmas;
mod recovery;
mod rule;
mod scope;
mod specifiers;
mod state;
mod statement;
mod tags;
mod unit;
mod unknown_type;

use std::borrow::Cow;

use chumsky::Parser;
use chumsky::inspector::SimpleState;
use rayon::prelude::*;

use crate::ast::{Body, ExternalDeclaration, TranslationUnit};
use crate::{Diagnostic, Names, SourceMap, Token};
use pragmas::Pragmas;
use rule::Rule;
use scope::{FileScope, Scopes};
use state::{Builtins, Source, State, SyntaxError};
use unit::PendingBody;

/// How deeply brackets, statements, declarators and right-associative operators may nest.
pub const NESTING_LIMIT: u32 = 2048;

/// How many binary operators may follow each other without parentheses. Code generation needs
/// about 8 KB for each checked one, and this keeps a single expression well below a gigabyte.
pub const CHAIN_LIMIT: usize = 65_536;

/// Bodies that one thread takes at least, so that a small file wakes no other.
const BODIES_PER_TASK: usize = 32;

/// Parses a preprocessed file. If there are errors, the tree holds `Error` nodes in their place.
pub fn parse(
    mut tokens: Vec<Token>,
    names: &Names,
    sources: &SourceMap,
) -> (TranslationUnit, Vec<Diagnostic>) {
    let pragmas = Pragmas::extract(&mut tokens);
    let builtins = Builtins::find(names);
    let file_scope = FileScope::with_typedefs(builtins.type_names().chain(names.find("bool")));
    let source = Source { tokens: &tokens, names, sources, pragmas: &pragmas, builtins };

    let mut state = State::new(&source, 0..tokens.len(), Scopes::new(Cow::Owned(file_scope)));
    let (mut items, pending);
    ((items, pending), state) = run(unit::translation_unit(), state);

    let file_scope = state.scopes.file();
    let bodies: Vec<_> = pending
        .par_iter()
        .with_min_len(BODIES_PER_TASK)
        .map(|body| parse_body(&source, file_scope, body))
        .collect();

    let mut errors = state.errors;
    let functions = items.iter_mut().filter_map(|item| match item {
        ExternalDeclaration::Function(function) => Some(function),
        _ => None,
    });
    for (function, (body, body_errors)) in functions.zip(bodies) {
        function.body = body;
        errors.extend(body_errors);
    }
    errors.sort_by_key(|error| error.position);
    unknown_type::advise(&mut errors, file_scope, names);
    let diagnostics = errors.into_iter().map(|error| error.diagnostic).collect();
    (TranslationUnit { tree: state.tree, items }, diagnostics)
}

fn parse_body(
    source: &Source,
    file_scope: &FileScope,
    body: &PendingBody,
) -> (Body, Vec<SyntaxError>) {
    let mut state = State::new(source, body.tokens.clone(), Scopes::new(Cow::Borrowed(file_scope)));
    state.scopes.enter();
    for &parameter in &body.parameters {
        state.declare(parameter, false, 0);
    }
    let (statements, state) = run(statement::block_contents(), state);
    let end = source.tokens[body.tokens.end - 1].span;
    (Body { tree: state.tree, statements, end }, state.errors)
}

/// Applies a rule that cannot fail to the tokens of `state`.
fn run<'a, O: Default>(rule: impl Rule<'a, O>, state: State<'a>) -> (O, State<'a>) {
    let tokens = state.tokens;
    let mut state = SimpleState(state);
    let output = rule.lazy().parse_with_state(tokens, &mut state).into_output();
    (output.unwrap_or_default(), state.0)
}
