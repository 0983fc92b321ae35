//! What the rules share while they parse a file or one function body.

use std::ops::Range;

use super::pragmas::Pragmas;
use super::scope::Scopes;
use crate::ast::{BasicType, Expr, ExprId, ExprKind, Stmt, StmtId, StmtKind, Tree};
use crate::{Diagnostic, Name, Names, SourceMap, Span, Token, TokenKind};

/// The whole file, which all threads read.
pub(super) struct Source<'a> {
    pub tokens: &'a [Token],
    pub names: &'a Names,
    pub sources: &'a SourceMap,
    pub pragmas: &'a Pragmas,
    pub builtins: Builtins,
}

/// The identifiers that have a grammar of their own, as far as the file mentions them.
pub(super) struct Builtins {
    pub va_arg: Option<Name>,
    pub offsetof: Option<Name>,
    pub types_compatible: Option<Name>,
    types: [(Option<Name>, BasicType); 3],
}

impl Builtins {
    pub fn find(names: &Names) -> Self {
        Self {
            va_arg: names.find("__builtin_va_arg"),
            offsetof: names.find("__builtin_offsetof"),
            types_compatible: names.find("__builtin_types_compatible_p"),
            types: [
                (names.find("__builtin_va_list"), BasicType::VaList),
                (names.find("__int128_t"), BasicType::Int128),
                (names.find("__uint128_t"), BasicType::UnsignedInt128),
            ],
        }
    }

    pub fn type_names(&self) -> impl Iterator<Item = Name> {
        self.types.iter().filter_map(|&(name, _)| name)
    }

    pub fn type_named(&self, name: Name) -> Option<BasicType> {
        self.types.iter().find(|&&(builtin, _)| builtin == Some(name)).map(|&(_, ty)| ty)
    }
}

pub(super) struct SyntaxError {
    /// The index of a token in the whole file.
    pub position: usize,
    pub diagnostic: Diagnostic,
    /// The name that the error is about, if it is that no such type exists.
    pub unknown_type: Option<Name>,
}

/// Whether tokens match.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Parsing,
    /// Not until the nearest recovery point.
    Failing,
    /// Never again: a limit was passed.
    Stopped,
}

/// The parser's state. A position is an index into [`State::tokens`].
pub(super) struct State<'a> {
    pub source: &'a Source<'a>,
    /// The part of the file that is being parsed.
    pub tokens: &'a [Token],
    /// Where that part starts in the file.
    pub offset: usize,
    pub scopes: Scopes<'a>,
    pub tree: Tree,
    pub errors: Vec<SyntaxError>,
    pub mode: Mode,
    pub depth: u32,
}

impl<'a> State<'a> {
    pub fn new(source: &'a Source<'a>, part: Range<usize>, scopes: Scopes<'a>) -> Self {
        Self {
            source,
            offset: part.start,
            tokens: &source.tokens[part],
            scopes,
            tree: Tree::default(),
            errors: Vec::new(),
            mode: Mode::Parsing,
            depth: 0,
        }
    }

    pub fn is_parsing(&self) -> bool {
        self.mode == Mode::Parsing
    }

    /// The token at `position`, unless an error is being handled.
    #[inline]
    pub fn kind_at(&self, position: usize) -> Option<TokenKind> {
        self.tokens.get(position).filter(|_| self.is_parsing()).map(|token| token.kind)
    }

    /// The token at `position`, or else the place after the last one.
    pub fn span_at(&self, position: usize) -> Span {
        self.tokens.get(position).map_or_else(|| self.span_before(position), |token| token.span)
    }

    /// The place just after the token that precedes `position`.
    pub fn span_before(&self, position: usize) -> Span {
        self.tokens[..position].last().map_or_else(Span::default, |token| token.span.after())
    }

    #[inline]
    pub fn span_of(&self, positions: Range<usize>) -> Span {
        match &self.tokens[positions.clone()] {
            [] => self.span_before(positions.start),
            [only] => only.span,
            [first, .., last] => first.span.to(last.span),
        }
    }

    pub fn is_typedef(&self, name: Name, position: usize) -> bool {
        self.scopes.is_typedef(name, self.offset + position)
    }

    pub fn declare(&mut self, name: Name, is_typedef: bool, position: usize) {
        self.scopes.declare(name, is_typedef, self.offset + position);
    }

    pub fn expr(&mut self, kind: ExprKind, span: Span) -> ExprId {
        self.tree.add_expr(Expr { kind, span })
    }

    pub fn stmt(&mut self, kind: StmtKind, span: Span) -> StmtId {
        self.tree.add_stmt(Stmt { kind, span })
    }

    /// Records an error after which parsing can simply go on, unless another one caused it.
    pub fn report(&mut self, position: usize, diagnostic: Diagnostic) {
        if self.is_parsing() {
            let position = self.offset + position;
            self.errors.push(SyntaxError { position, diagnostic, unknown_type: None });
        }
    }

    /// Records an error and gives up until the nearest recovery point.
    pub fn fail(&mut self, position: usize, error: Diagnostic) {
        if self.is_parsing() {
            self.report(position, error);
            self.mode = Mode::Failing;
        }
    }
}
