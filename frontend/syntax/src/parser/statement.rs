//! Statements (C17 6.8).

use chumsky::prelude::*;

use super::attribute::attributes;
use super::declaration::{local_declaration, salvage_declaration, static_assert};
use super::expression::{conditional, expression, string};
use super::recovery::recovering;
use super::rule::{
    Rule, expect, identifier, keyword, punct, rules, semicolon, token, unless, when,
};
use super::state::State;
use crate::ast::{Asm, AsmOperand, Attribute, ExprId, ExprKind, Label, StmtId, StmtKind};
use crate::{Diagnostic, Keyword, Punct, Span, TokenKind};

rules!(
    /// `{ block-item ... }`, without a scope of its own.
    pub(super) fn block_contents() -> Vec<StmtId> {
        unless(Punct::RightBrace).ignore_then(block_item()).repeated().collect().braced()
    }

    /// A statement or a declaration.
    fn block_item() -> StmtId {
        let item = choice((labeled(), attributed(), declaration(), keyword_statement(), simple()));
        recovering(item, salvage).build(add).nested()
    }

    /// The body of an `if`, a loop or a `switch`.
    fn statement() -> StmtId {
        let position =
            empty().map_with(|(), extra| extra.span()).map(|span: SimpleSpan| span.start);
        position.then(block_item()).build(|(position, statement), state, span| {
            if matches!(state.tree[statement].kind, StmtKind::Declaration(_)) {
                let error = Diagnostic::error(span, "expected a statement, not a declaration");
                state.report(position, error.with_help("put it between braces"));
            }
            statement
        })
    }

    /// `label ... block-item`
    fn labeled() -> StmtKind {
        let nothing = empty().map(|()| StmtKind::Empty(Vec::new())).build(add);
        let statement = unless(Punct::RightBrace).ignore_then(block_item()).or(nothing);
        let labels = label().repeated().at_least(1).collect();
        labels.then(statement).map(|(labels, statement)| StmtKind::Labeled { labels, statement })
    }

    /// `name :`, `case constant :`, `case constant ... constant :` or `default :`
    fn label() -> Label {
        let high = punct(Punct::Ellipsis).ignore_then(conditional()).or_not();
        let case = group((keyword(Keyword::Case), conditional(), high));
        let case = case.map(|(span, low, high)| Label::Case { low, high, span });
        let named = identifier().then_ignore(punct(Punct::Colon)).map(Label::Named);
        let default = keyword(Keyword::Default).map(Label::Default);
        named.or(case.or(default).then_ignore(expect(Punct::Colon)))
    }

    /// `attributes block-item`
    fn attributed() -> StmtKind {
        let item = choice((declaration(), labeled(), keyword_statement(), simple()));
        when(State::starts_attributes).ignore_then(attributes()).then(item).build(attach_attributes)
    }

    fn declaration() -> StmtKind {
        when(State::starts_declaration).ignore_then(local_declaration())
    }

    /// A block, an empty statement or an expression statement.
    fn simple() -> StmtKind {
        choice((
            block_contents().scoped().map(StmtKind::Block),
            punct(Punct::Semicolon).map(|_| StmtKind::Empty(Vec::new())),
            expression().then_ignore(semicolon("expression")).map(StmtKind::Expression),
        ))
    }

    fn keyword_statement() -> StmtKind {
        let is_keyword =
            when(|state, position| matches!(state.kind_at(position), Some(TokenKind::Keyword(_))));
        let switch =
            keyword(Keyword::Switch).ignore_then(expression().operands()).then(statement());
        let names = identifier().required("a label").comma_list();
        let local_labels =
            keyword(Keyword::Label).ignore_then(names).then_ignore(semicolon("labels"));
        is_keyword.ignore_then(choice((
            if_statement().scoped(),
            jump(),
            iteration().scoped(),
            switch.scoped().map(|(value, body)| StmtKind::Switch { value, body }),
            static_assert().map(StmtKind::StaticAssert),
            asm().map(|asm| StmtKind::Asm(Box::new(asm))),
            local_labels.map(|names| StmtKind::LocalLabels(names.into_iter().flatten().collect())),
            stray_else(),
        )))
    }

    /// `if ( expression ) statement`, then any `else if ...`, then perhaps `else statement`
    fn if_statement() -> StmtKind {
        let branch = keyword(Keyword::If).ignore_then(expression().operands()).then(statement());
        let branches = branch.separated_by(keyword(Keyword::Else)).at_least(1).collect();
        let otherwise = keyword(Keyword::Else).ignore_then(statement()).or_not();
        branches.then(otherwise).map(|(branches, otherwise)| StmtKind::If { branches, otherwise })
    }

    fn stray_else() -> StmtKind {
        let error = keyword(Keyword::Else).validate(|span, extra, _| {
            let position: SimpleSpan = extra.span();
            let state: &mut State = extra.state();
            state.report(position.start, Diagnostic::error(span, "'else' without an 'if'"));
        });
        error.then(block_item()).map(|_| StmtKind::Error)
    }

    /// `while`, `do` or `for`
    fn iteration() -> StmtKind {
        let while_loop =
            keyword(Keyword::While).ignore_then(expression().operands()).then(statement());
        let do_loop = keyword(Keyword::Do)
            .ignore_then(statement())
            .then_ignore(keyword(Keyword::While).required("'while' after the body of 'do'"))
            .then(expression().operands())
            .then_ignore(semicolon("'do ... while'"));
        choice((
            keyword(Keyword::For).ignore_then(for_loop()),
            while_loop.map(|(condition, body)| StmtKind::While { condition, body }),
            do_loop.map(|(body, condition)| StmtKind::DoWhile { body, condition }),
        ))
    }

    /// `( init condition ; step ) statement`
    fn for_loop() -> StmtKind {
        let clause = || expression_unless(Punct::Semicolon).then_ignore(expect(Punct::Semicolon));
        let plain =
            clause().map(|init| init.map_or(StmtKind::Empty(Vec::new()), StmtKind::Expression));
        let attributed = when(State::starts_attributes).ignore_then(local_declaration());
        let init = choice((declaration(), attributed, plain)).build(add);
        let header = group((init, clause(), expression_unless(Punct::RightParen)));
        header.operands().then(statement()).map(|((init, condition, step), body)| StmtKind::For {
            init,
            condition,
            step,
            body,
        })
    }

    fn expression_unless(end: Punct) -> Option<ExprId> {
        unless(end).ignore_then(expression()).or_not()
    }

    /// `return`, `break`, `continue` or `goto`
    fn jump() -> StmtKind {
        let value = unless(Punct::RightBrace).ignore_then(expression_unless(Punct::Semicolon));
        let value = value.or_not().map(|value| StmtKind::Return(value.flatten()));
        let computed = punct(Punct::Star).ignore_then(expression()).map(StmtKind::ComputedGoto);
        let label = identifier().required("a label");
        let target = computed.or(label.map(|label| label.map_or(StmtKind::Error, StmtKind::Goto)));
        choice((
            keyword(Keyword::Return).ignore_then(value).then_ignore(semicolon("'return'")),
            keyword(Keyword::Break).then(semicolon("'break'")).map(|_| StmtKind::Break),
            keyword(Keyword::Goto).ignore_then(target).then_ignore(semicolon("'goto'")),
            keyword(Keyword::Continue).then(semicolon("'continue'")).map(|_| StmtKind::Continue),
        ))
    }

    /// `asm qualifiers ( string : outputs : inputs : clobbers : labels ) ;`
    pub(super) fn asm() -> Asm {
        let qualifier = token(|kind| {
            use Keyword::{Goto, Inline, Volatile};
            matches!(kind, TokenKind::Keyword(Volatile | Inline | Goto)).then_some(())
        });
        let section = || {
            let operands = asm_operand().separated_by(punct(Punct::Comma)).collect::<Vec<_>>();
            punct(Punct::Colon).ignore_then(operands).or_not().map(Option::unwrap_or_default)
        };
        let word = string().ignored().or(identifier().ignored());
        let words = punct(Punct::Colon).then(word.separated_by(punct(Punct::Comma))).repeated();
        let contents = group((required_string(), section(), section())).then_ignore(words);
        keyword(Keyword::Asm)
            .then(qualifier.repeated())
            .ignore_then(contents.operands())
            .then_ignore(semicolon("'asm'"))
            .map(|(template, outputs, inputs)| Asm { template, outputs, inputs })
    }

    /// `[ name ] string ( expression )`
    fn asm_operand() -> AsmOperand {
        let named = identifier().required("a name").bracketed().ignore_then(required_string());
        named
            .or(string())
            .then(expression().operands())
            .map(|(constraint, value)| AsmOperand { constraint, value })
    }

    pub(super) fn required_string() -> ExprId {
        string().required_or("a string", |state, span| state.expr(ExprKind::Error, span))
    }
);

fn add(kind: StmtKind, state: &mut State, span: Span) -> StmtId {
    state.stmt(kind, span)
}

/// Keeps what a broken statement declares, so that later uses cause no further errors.
fn salvage(kind: StmtKind, _: &mut State) -> StmtKind {
    match kind {
        StmtKind::Declaration(mut declaration) => {
            salvage_declaration(&mut declaration);
            StmtKind::Declaration(declaration)
        }
        _ => StmtKind::Error,
    }
}

/// Before any statement but an empty one, attributes get an empty statement of their own.
fn attach_attributes(
    (mut attributes, kind): (Vec<Attribute>, StmtKind),
    state: &mut State,
    span: Span,
) -> StmtKind {
    match kind {
        StmtKind::Declaration(mut declaration) => {
            declaration.specifiers.attributes.append(&mut attributes);
            StmtKind::Declaration(declaration)
        }
        StmtKind::Empty(_) => StmtKind::Empty(attributes),
        kind => {
            let parts = [StmtKind::Empty(attributes), kind];
            StmtKind::Block(parts.map(|part| state.stmt(part, span)).into())
        }
    }
}
