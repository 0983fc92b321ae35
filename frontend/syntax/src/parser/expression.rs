//! Expressions (C17 6.5). The rules that other modules use are required: they never fail.

use std::iter::successors;

use chumsky::input::MapExtra;
use chumsky::pratt::{Operator, infix, left};
use chumsky::prelude::*;

use super::CHAIN_LIMIT;
use super::declaration::{designator, initializer_list};
use super::declarator::type_name;
use super::rule::{Extra, Rule, expect, identifier, keyword, punct, rules, token, when};
use super::state::State;
use super::statement::block_contents;
use crate::ast::{
    BinaryOp, Designator, ExprId, ExprKind, GenericAssociation, Identifier, InitializerListId,
    TypeNameId, TypeOrExpr, UnaryOp,
};
use crate::{Diagnostic, Keyword, Name, Punct, Span, Token, TokenKind};

/// What can follow a postfix expression.
enum Suffix {
    Member { member: Option<Identifier>, arrow: bool },
    Call(Vec<ExprId>),
    Index(ExprId),
    Step(UnaryOp),
}

/// What can follow the first operand of an assignment expression.
enum Tail {
    Assign(Option<BinaryOp>, Span, ExprId),
    Conditional(Option<ExprId>, ExprId),
}

/// What can follow `( type-name )`.
enum AfterType {
    Literal(InitializerListId),
    Operand(ExprId),
}

rules!(
    /// `assignment , assignment ...`
    pub(super) fn expression() -> ExprId {
        let rest = punct(Punct::Comma).ignore_then(assignment()).repeated().collect::<Vec<_>>();
        assignment().then(rest).build(|(first, mut operands), state, span| {
            if operands.is_empty() {
                return first;
            }
            operands.insert(0, first);
            state.expr(ExprKind::Comma(operands), span)
        })
    }

    /// `binary`, `binary = assignment` or `binary ? expression : conditional`. Whether the left
    /// side can be assigned to is left to the type checker, as is `a ? b : c = d`.
    pub(super) fn assignment() -> ExprId {
        let assign = token(assignment_operator).then(assignment());
        let tail = assign.map(|((op, operator), value)| Tail::Assign(op, operator, value));
        conditional().then(tail.or_not()).build(join_tail).nested()
    }

    /// `binary` or `binary ? expression : conditional`: also the form of a constant expression.
    pub(super) fn conditional() -> ExprId {
        let then = punct(Punct::Colon)
            .to(None)
            .or(expression().then_ignore(expect(Punct::Colon)).map(Some));
        let arms = punct(Punct::Question).ignore_then(then).then(conditional().nested());
        let tail = arms.map(|(then, otherwise)| Tail::Conditional(then, otherwise));
        binary().then(tail.or_not()).build(join_tail)
    }

    /// Unary expressions with binary operators between them.
    fn binary() -> ExprId {
        let level = binary_level;
        let low = (level(1), level(2), level(3), level(4), level(5));
        unary()
            .pratt((low, (level(6), level(7), level(8), level(9), level(10))))
            .map_with(limit_chain)
    }

    /// A prefix operator or a cast with its operand, or a postfix expression.
    fn unary() -> ExprId {
        let prefix = token(prefix_operator).then(unary().nested());
        let prefix =
            prefix.map(|((op, operator), operand)| ExprKind::Unary { op, operand, operator });
        let size = keyword(Keyword::Sizeof).ignore_then(size_operand()).map(ExprKind::SizeOf);
        let alignment =
            keyword(Keyword::Alignof).ignore_then(size_operand()).map(ExprKind::AlignOf);
        let label = punct(Punct::AmpAmp).ignore_then(identifier().required("a label"));
        let label = label.map(|label| label.map_or(ExprKind::Error, ExprKind::LabelAddress));
        let operator = choice((prefix, size, alignment, label)).build(add);
        with_suffixes(cast_or_literal().or(primary()))
            .or(operator)
            .required_or("an expression", |state, span| state.expr(ExprKind::Error, span))
    }

    /// `( type-name ) unary` or `( type-name ) { initializers }`. No suffix can follow a cast,
    /// since its operand has taken them all.
    fn cast_or_literal() -> ExprId {
        let rest =
            initializer_list().map(AfterType::Literal).or(unary().nested().map(AfterType::Operand));
        parenthesized_type().then(rest).build(|(ty, rest), state, span| {
            let kind = match rest {
                AfterType::Literal(initializer) => ExprKind::CompoundLiteral { ty, initializer },
                AfterType::Operand(operand) => ExprKind::Cast { ty, operand },
            };
            state.expr(kind, span)
        })
    }

    fn parenthesized_type() -> TypeNameId {
        when(State::starts_parenthesized_type).ignore_then(type_name().parenthesized())
    }

    /// `( type-name )` or a unary expression, which a compound literal may begin.
    fn size_operand() -> TypeOrExpr {
        let is_plain_type = when(|state, position| {
            state.starts_parenthesized_type(position) && {
                let end = state.skip_group(position, Punct::LeftParen, Punct::RightParen);
                !state.is_punct(end, Punct::LeftBrace)
            }
        });
        let ty = is_plain_type.ignore_then(parenthesized_type());
        ty.map(TypeOrExpr::Type).or(unary().nested().map(TypeOrExpr::Expr))
    }

    /// The operand of `typeof`, `_Alignas` or `_Generic`.
    pub(super) fn type_or_expression() -> TypeOrExpr {
        let ty = when(State::starts_specifiers).ignore_then(type_name());
        ty.map(TypeOrExpr::Type).or(expression().map(TypeOrExpr::Expr))
    }

    fn suffix() -> (Suffix, Span) {
        let member = token(|kind| match kind {
            TokenKind::Punct(Punct::Arrow) => Some(true),
            TokenKind::Punct(Punct::Dot) => Some(false),
            _ => None,
        })
        .then(identifier().required("a member name"))
        .map(|((arrow, _), member)| Suffix::Member { member, arrow });
        let step = token(|kind| match kind {
            TokenKind::Punct(Punct::PlusPlus) => Some(UnaryOp::PostIncrement),
            TokenKind::Punct(Punct::MinusMinus) => Some(UnaryOp::PostDecrement),
            _ => None,
        });
        let call = assignment().comma_list_until(Punct::RightParen).parenthesized();
        let index = expression().bracketed();
        choice((
            member,
            call.map(Suffix::Call),
            index.map(Suffix::Index),
            step.map(|(op, _)| Suffix::Step(op)),
        ))
        .build(|suffix, _, span| (suffix, span))
    }

    fn primary() -> ExprId {
        let is_ordinary = when(|state, position| !state.starts_specifiers(position));
        let name =
            is_ordinary.ignore_then(identifier()).map(|name| ExprKind::Identifier(name.name));
        let contents = block_contents().scoped().map(ExprKind::Statements);
        let parenthesized = contents.or(expression().map(ExprKind::Parenthesized)).parenthesized();
        let constant = token(constant).map(|(kind, _)| kind);
        choice((builtin(), name, constant, parenthesized, generic())).build(add).or(string())
    }

    /// Adjacent string literals. This rule can fail.
    pub(super) fn string() -> ExprId {
        token(|kind| match kind {
            TokenKind::String(spelling) => Some(spelling),
            _ => None,
        })
        .map(|(spelling, _)| spelling)
        .repeated()
        .at_least(1)
        .collect()
        .map(ExprKind::String)
        .build(add)
    }

    /// `_Generic ( control , type-name : assignment , default : assignment ... )`
    fn generic() -> ExprKind {
        let ty = when(State::starts_specifiers).ignore_then(type_name());
        let control = ty.map(TypeOrExpr::Type).or(assignment().map(TypeOrExpr::Expr));
        let association = keyword(Keyword::Default)
            .to(None)
            .or(type_name().map(Some))
            .then_ignore(expect(Punct::Colon))
            .then(assignment())
            .map(|(ty, value)| GenericAssociation { ty, value });
        let operands = control.then_ignore(expect(Punct::Comma)).then(association.comma_list());
        keyword(Keyword::Generic)
            .ignore_then(operands.operands())
            .map(|(control, associations)| ExprKind::Generic { control, associations })
    }

    /// The built-in functions that take types.
    fn builtin() -> ExprKind {
        let va_arg = assignment().then_ignore(expect(Punct::Comma)).then(type_name());
        let va_arg = named(|state| state.source.builtins.va_arg).ignore_then(va_arg.operands());

        let path = identifier()
            .required("a member name")
            .then(designator().repeated().collect::<Vec<_>>());
        let path = path
            .map(|(first, rest)| first.map(Designator::Member).into_iter().chain(rest).collect());
        let offsetof = type_name().then_ignore(expect(Punct::Comma)).then(path);
        let offsetof =
            named(|state| state.source.builtins.offsetof).ignore_then(offsetof.operands());

        let types = type_name().then_ignore(expect(Punct::Comma)).then(type_name());
        let types =
            named(|state| state.source.builtins.types_compatible).ignore_then(types.operands());
        choice((
            va_arg.map(|(list, ty)| ExprKind::VaArg { list, ty }),
            offsetof.map(|(ty, path)| ExprKind::OffsetOf { ty, path }),
            types.map(|(first, second)| ExprKind::TypesCompatible(first, second)),
        ))
    }
);

fn add(kind: ExprKind, state: &mut State, span: Span) -> ExprId {
    state.expr(kind, span)
}

fn join_tail((first, tail): (ExprId, Option<Tail>), state: &mut State, span: Span) -> ExprId {
    let kind = match tail {
        None => return first,
        Some(Tail::Assign(op, operator, value)) => {
            ExprKind::Assign { op, target: first, value, operator }
        }
        Some(Tail::Conditional(then, otherwise)) => {
            ExprKind::Conditional { condition: first, then, otherwise }
        }
    };
    state.expr(kind, span)
}

fn limit_chain<'a>(chain: ExprId, extra: &mut MapExtra<'a, '_, &'a [Token], Extra<'a>>) -> ExprId {
    let positions = extra.span().into_range();
    let state: &mut State = extra.state();
    let left_operand = |&expr: &ExprId| match state.tree[expr].kind {
        ExprKind::Binary { left, .. } => Some(left),
        _ => None,
    };
    if positions.len() <= CHAIN_LIMIT
        || successors(Some(chain), left_operand).nth(CHAIN_LIMIT + 1).is_none()
    {
        return chain;
    }
    let message = format!("the expression is longer than the limit of {CHAIN_LIMIT} operators");
    let span = state.span_at(positions.start);
    state.report(positions.start, Diagnostic::error(span, message).with_help("split it up"));
    state.expr(ExprKind::Error, span)
}

/// The left-associative operators of one precedence.
fn binary_level<'a>(level: u16) -> impl Operator<'a, &'a [Token], ExprId, Extra<'a>> {
    let operator = token(move |kind| binary_operator(kind).filter(|&(_, own)| own == level));
    infix(
        left(level),
        operator,
        |left, ((op, _), operator), right, extra: &mut MapExtra<'a, '_, &'a [Token], Extra<'a>>| {
            let positions = extra.span().into_range();
            let state = extra.state();
            let span = state.span_of(positions);
            state.expr(ExprKind::Binary { op, left, right, operator }, span)
        },
    )
}

/// `operand suffix ...`
fn with_suffixes<'a>(operand: impl Rule<'a, ExprId>) -> impl Rule<'a, ExprId> {
    operand.foldl_with(suffix().repeated(), |base, (suffix, span), extra| {
        let kind = match suffix {
            Suffix::Member { member: Some(member), arrow } => {
                ExprKind::Member { base, member, arrow }
            }
            Suffix::Member { member: None, .. } => ExprKind::Error,
            Suffix::Call(arguments) => ExprKind::Call { callee: base, arguments },
            Suffix::Index(index) => ExprKind::Index { base, index, bracket: span },
            Suffix::Step(op) => ExprKind::Unary { op, operand: base, operator: span },
        };
        let state: &mut State = extra.state();
        let span = state.tree[base].span.to(span);
        state.expr(kind, span)
    })
}

/// The identifier that `name` gives.
fn named<'a>(name: impl Fn(&State) -> Option<Name>) -> impl Rule<'a, Identifier> {
    let is_next = when(move |state, position| {
        name(state).is_some_and(|name| state.kind_at(position) == Some(TokenKind::Identifier(name)))
    });
    is_next.ignore_then(identifier())
}

fn constant(kind: TokenKind) -> Option<ExprKind> {
    Some(match kind {
        TokenKind::Number(spelling) => ExprKind::Number(spelling),
        TokenKind::Character(spelling) => ExprKind::Character(spelling),
        TokenKind::Keyword(Keyword::True) => ExprKind::Bool(true),
        TokenKind::Keyword(Keyword::False) => ExprKind::Bool(false),
        TokenKind::Keyword(Keyword::Nullptr) => ExprKind::Nullptr,
        _ => return None,
    })
}

fn prefix_operator(kind: TokenKind) -> Option<UnaryOp> {
    Some(match kind {
        TokenKind::Punct(Punct::Plus) => UnaryOp::Plus,
        TokenKind::Punct(Punct::Minus) => UnaryOp::Negate,
        TokenKind::Punct(Punct::Tilde) => UnaryOp::Complement,
        TokenKind::Punct(Punct::Bang) => UnaryOp::Not,
        TokenKind::Punct(Punct::Star) => UnaryOp::Dereference,
        TokenKind::Punct(Punct::Amp) => UnaryOp::AddressOf,
        TokenKind::Punct(Punct::PlusPlus) => UnaryOp::PreIncrement,
        TokenKind::Punct(Punct::MinusMinus) => UnaryOp::PreDecrement,
        TokenKind::Keyword(Keyword::Real | Keyword::Imag) => UnaryOp::ComplexPart,
        _ => return None,
    })
}

/// The operator and its precedence; higher binds tighter.
fn binary_operator(kind: TokenKind) -> Option<(BinaryOp, u16)> {
    let TokenKind::Punct(punct) = kind else { return None };
    Some(match punct {
        Punct::Star => (BinaryOp::Multiply, 10),
        Punct::Slash => (BinaryOp::Divide, 10),
        Punct::Percent => (BinaryOp::Remainder, 10),
        Punct::Plus => (BinaryOp::Add, 9),
        Punct::Minus => (BinaryOp::Subtract, 9),
        Punct::ShiftLeft => (BinaryOp::ShiftLeft, 8),
        Punct::ShiftRight => (BinaryOp::ShiftRight, 8),
        Punct::Less => (BinaryOp::Less, 7),
        Punct::Greater => (BinaryOp::Greater, 7),
        Punct::LessEqual => (BinaryOp::LessEqual, 7),
        Punct::GreaterEqual => (BinaryOp::GreaterEqual, 7),
        Punct::EqualEqual => (BinaryOp::Equal, 6),
        Punct::BangEqual => (BinaryOp::NotEqual, 6),
        Punct::Amp => (BinaryOp::BitAnd, 5),
        Punct::Caret => (BinaryOp::BitXor, 4),
        Punct::Pipe => (BinaryOp::BitOr, 3),
        Punct::AmpAmp => (BinaryOp::LogicalAnd, 2),
        Punct::PipePipe => (BinaryOp::LogicalOr, 1),
        _ => return None,
    })
}

/// `Some(None)` for plain `=`.
fn assignment_operator(kind: TokenKind) -> Option<Option<BinaryOp>> {
    let TokenKind::Punct(punct) = kind else { return None };
    Some(Some(match punct {
        Punct::Equal => return Some(None),
        Punct::StarEqual => BinaryOp::Multiply,
        Punct::SlashEqual => BinaryOp::Divide,
        Punct::PercentEqual => BinaryOp::Remainder,
        Punct::PlusEqual => BinaryOp::Add,
        Punct::MinusEqual => BinaryOp::Subtract,
        Punct::ShiftLeftEqual => BinaryOp::ShiftLeft,
        Punct::ShiftRightEqual => BinaryOp::ShiftRight,
        Punct::AmpEqual => BinaryOp::BitAnd,
        Punct::CaretEqual => BinaryOp::BitXor,
        Punct::PipeEqual => BinaryOp::BitOr,
        _ => return None,
    }))
}
