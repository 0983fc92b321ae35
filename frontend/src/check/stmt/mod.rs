//! Statements (C17 6.8): blocks, selection, iteration and `return`.

mod asm;
mod jump;
mod switch;

use std::mem::take;

use cranelift_entity::EntityList;
use jib_ir::Attributes as Flags;
use jib_syntax::{Span, ast};

pub(super) use jump::Jumps;

use super::Checker;
use super::expr::Purpose;
use crate::tree::{Builtin, ExprId, ExprKind, Scope, Stmt, StmtId, StmtKind};
use crate::types::Type;
use crate::with_stack;

/// The parts of a loop.
struct LoopSyntax {
    condition: Option<ast::ExprId>,
    step: Option<ast::ExprId>,
    body: ast::StmtId,
    test_first: bool,
}

impl Checker<'_> {
    pub fn stmt(&mut self, kind: StmtKind, span: Span) -> StmtId {
        self.body.stmts.push(Stmt { kind, span })
    }

    pub fn expr_stmt(&mut self, expr: ExprId) -> StmtId {
        self.stmt(StmtKind::Expr(expr), self.body[expr].span)
    }

    fn stmt_list(&mut self, statements: &[StmtId]) -> EntityList<StmtId> {
        EntityList::from_slice(statements, &mut self.body.stmt_lists)
    }

    fn sequence(&mut self, statements: &[StmtId], span: Span) -> StmtId {
        if let [only] = statements {
            return *only;
        }
        let list = self.stmt_list(statements);
        self.stmt(StmtKind::Block(list), span)
    }

    /// Checks a statement, and appends what it does to `out`.
    pub fn statement(&mut self, id: ast::StmtId, out: &mut Vec<StmtId>) {
        with_stack(|| self.statement_here(id, out));
    }

    fn statement_here(&mut self, id: ast::StmtId, out: &mut Vec<StmtId>) {
        use ast::StmtKind as Syntax;
        let ast::Stmt { ref kind, span } = self.tree[id];
        let statement = match *kind {
            Syntax::Empty(ref attributes) => return drop(self.attributes(attributes)),
            Syntax::Declaration(ref declaration) => return self.declaration(declaration, out),
            Syntax::StaticAssert(assertion) => return self.static_assert(assertion),
            Syntax::LocalLabels(ref names) => return self.declare_local_labels(names),
            Syntax::Error => {
                self.error_count += 1;
                return;
            }
            Syntax::Labeled { ref labels, statement } => {
                self.labels(labels, out);
                return self.statement(statement, out);
            }
            Syntax::Expression(expr) => {
                let value = self.discarded(expr);
                self.function.is_reachable &= !self.diverges(value);
                self.stmt(StmtKind::Expr(value), span)
            }
            Syntax::Block(ref statements) => self.scoped(span, |checker, out| {
                statements.iter().for_each(|&statement| checker.statement(statement, out));
            }),
            Syntax::If { ref branches, otherwise } => {
                self.with_own_names(|checker| checker.if_chain(branches, otherwise, span))
            }
            Syntax::Switch { value, body } => {
                self.with_own_names(|checker| checker.switch(value, body, span))
            }
            Syntax::While { condition, body } | Syntax::DoWhile { body, condition } => {
                let test_first = matches!(kind, Syntax::While { .. });
                let parts = LoopSyntax { condition: Some(condition), step: None, body, test_first };
                self.with_own_names(|checker| checker.iteration(parts, span))
            }
            Syntax::For { init, condition, step, body } => self.scoped(span, |checker, out| {
                checker.statement(init, out);
                out.push(
                    checker.iteration(LoopSyntax { condition, step, body, test_first: true }, span),
                );
            }),
            Syntax::Goto(label) => self.goto(label, span),
            Syntax::ComputedGoto(target) => self.computed_goto(target, span),
            Syntax::Continue => self.leave(true, span),
            Syntax::Break => self.leave(false, span),
            Syntax::Return(value) => self.return_statement(value, span),
            Syntax::Asm(ref asm) => self.asm(asm, span),
        };
        out.push(statement);
    }

    /// An expression that is evaluated for its effects.
    pub fn discarded(&mut self, expr: ast::ExprId) -> ExprId {
        let operand = self.operand(expr);
        let value = self.discard(operand);
        self.warn_if_result_is_lost(expr, value);
        value
    }

    /// Whether `expr`, or an operand of its commas, is a call that never returns.
    fn diverges(&self, mut expr: ExprId) -> bool {
        loop {
            expr = match self.body[expr].kind {
                ExprKind::Convert(operand) => operand,
                ExprKind::Comma(_, last) if with_stack(|| self.diverges(last)) => return true,
                ExprKind::Comma(first, _) => first,
                _ => break,
            };
        }
        match self.body[expr].kind {
            ExprKind::Builtin(builtin, _) => {
                matches!(builtin, Builtin::Unreachable | Builtin::Trap)
            }
            ExprKind::Call(callee, _) => {
                let callee = self.body.direct_callee(callee);
                callee
                    .is_some_and(|callee| self.symbols[callee].attributes.contains(Flags::NORETURN))
            }
            _ => false,
        }
    }

    /// Makes one statement of what `check` appends in a block of its own.
    fn scoped(&mut self, span: Span, check: impl FnOnce(&mut Self, &mut Vec<StmtId>)) -> StmtId {
        let outer = self.function.scope;
        self.function.scope = self.body.scopes.push(Scope { parent: Some(outer), span });
        let block = self.with_cleanups(span, check);
        self.function.scope = outer;
        block
    }

    /// The body of a selection or loop, which is a scope for names even without braces.
    fn substatement(&mut self, id: ast::StmtId) -> StmtId {
        self.with_cleanups(self.tree[id].span, |checker, out| checker.statement(id, out))
    }

    /// What `check` appends in a scope of its own, followed by the clean-ups of that scope.
    fn with_cleanups(
        &mut self,
        span: Span,
        check: impl FnOnce(&mut Self, &mut Vec<StmtId>),
    ) -> StmtId {
        let (guard, mut statements) = (self.function.jumps.guard, Vec::new());
        self.with_own_names(|checker| check(checker, &mut statements));
        self.close_guards(guard, &mut statements);
        self.sequence(&statements, span)
    }

    /// Runs `check` in a new scope. Each selection and loop is one (C17 6.8.4p3, 6.8.5p5).
    fn with_own_names<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.enter();
        let result = check(self);
        self.scopes.leave();
        result
    }

    /// Checks an arm of an `if`. One that `is_dead` is dropped, unless it can be jumped into.
    fn arm(&mut self, id: ast::StmtId, is_dead: bool, is_reachable: bool) -> Option<StmtId> {
        let labels = self.function.jumps.labels_placed;
        self.function.is_reachable = is_reachable && !is_dead;
        let arm = self.maybe_dead(is_dead, |checker| checker.substatement(id));
        (!is_dead || self.function.jumps.labels_placed != labels).then_some(arm)
    }

    fn if_chain(
        &mut self,
        branches: &[(ast::ExprId, ast::StmtId)],
        otherwise: Option<ast::StmtId>,
        span: Span,
    ) -> StmtId {
        let is_reachable = self.function.is_reachable;
        let (mut is_decided, mut completes) = (false, false);
        let mut checked = Vec::with_capacity(branches.len());
        for (position, &(condition, then)) in branches.iter().enumerate() {
            let test =
                self.maybe_dead(is_decided, |checker| checker.controlling_expression(condition));
            let truth = if is_decided { Some(false) } else { self.truth(test) };
            if otherwise.is_none() && position + 1 == branches.len() {
                self.warn_if_empty_body(condition, then);
            }
            let arm = self.arm(then, truth == Some(false), is_reachable);
            checked.push((test, truth, arm));
            completes |= self.function.is_reachable;
            is_decided |= truth == Some(true);
        }
        self.function.is_reachable = is_reachable && !is_decided;
        let mut rest =
            otherwise.and_then(|otherwise| self.arm(otherwise, is_decided, is_reachable));
        self.function.is_reachable |= completes;
        for (test, truth, arm) in checked.into_iter().rev() {
            let Some(arm) = arm else { continue };
            let test = truth.map_or(test, |holds| self.int(holds.into(), Type::INT, span));
            rest = Some(match (truth, rest) {
                (Some(true), None) => arm,
                _ => self.stmt(StmtKind::If(test, arm, rest), self.body[test].span.to(span)),
            });
        }
        rest.unwrap_or_else(|| self.sequence(&[], span))
    }

    fn controlling_expression(&mut self, expr: ast::ExprId) -> ExprId {
        self.warn_if_assignment(expr);
        self.condition(expr)
    }

    fn iteration(&mut self, syntax: LoopSyntax, span: Span) -> StmtId {
        let LoopSyntax { test_first, .. } = syntax;
        let was_reachable = self.function.is_reachable;
        self.function.targets_passed += 1;
        let check_condition =
            |checker: &mut Self| syntax.condition.map(|expr| checker.controlling_expression(expr));
        let early_condition = test_first.then(|| check_condition(self));
        let step = syntax.step.map(|step| self.discarded(step));

        let (continue_target, break_target) = (self.new_target(), self.new_target());
        let jumps = &mut self.function.jumps;
        let outer = (
            jumps.continue_target.replace(continue_target),
            jumps.break_target.replace(break_target),
        );
        let body = self.substatement(syntax.body);
        let jumps = &mut self.function.jumps;
        (jumps.continue_target, jumps.break_target) = outer;

        let condition = early_condition.unwrap_or_else(|| check_condition(self));
        let condition = condition.filter(|&condition| self.truth(condition) != Some(true));
        let is_tested = self.function.is_reachable
            || test_first && was_reachable
            || self.is_jumped_to(continue_target);
        self.function.is_reachable =
            condition.is_some() && is_tested || self.is_jumped_to(break_target);
        let (continue_label, break_label) = (continue_target.label, break_target.label);
        self.stmt(
            StmtKind::Loop { condition, test_first, body, step, continue_label, break_label },
            span,
        )
    }

    fn return_statement(&mut self, value: Option<ast::ExprId>, span: Span) -> StmtId {
        let result = self.result_type();
        let name = self.function.symbol.and_then(|symbol| self.symbols[symbol].name);
        let name = name.map_or("", |name| self.text(name));
        let mut statements = Vec::new();
        let value = match value.map(|value| self.value(value)) {
            Some(value) if self.types.is_void(result) => {
                if !self.types.is_void(self.body[value].ty) && !self.is_invalid(value) {
                    self.warn(
                        "return-mismatch",
                        self.body[value].span,
                        format!("'{name}' returns 'void', so this value is lost"),
                    );
                }
                statements.push(self.expr_stmt(value));
                None
            }
            Some(value) => {
                self.warn_if_local_escapes(value);
                Some(self.coerce(value, result, Purpose::Return))
            }
            None if self.types.is_void(result) || self.types.is_error(result) => None,
            None => {
                self.warn(
                    "return-mismatch",
                    span,
                    format!("'{name}' should return a value of type {}", self.quoted(result)),
                );
                None
            }
        };
        let cleanups = self.cleanups_between(self.function.jumps.guard, None);
        statements.push(self.stmt(StmtKind::Return { value, cleanups }, span));
        self.function.is_reachable = false;
        self.sequence(&statements, span)
    }

    /// `({ statements })` has the value of its last statement, if that is an expression.
    pub fn statement_expression(&mut self, statements: &[ast::StmtId], span: Span) -> ExprId {
        if self.function.symbol.is_none() {
            return self.fail(span, "a statement expression is allowed only inside a function");
        }
        let outer = (
            take(&mut self.function.pending_lengths),
            take(&mut self.prototype_depth),
            take(&mut self.in_static_initializer),
        );
        let mut value = None;
        let block = self.scoped(span, |checker, out| {
            let Some((&last, others)) = statements.split_last() else { return };
            checker.open_guard(span, "a statement expression", None);
            others.iter().for_each(|&statement| checker.statement(statement, out));
            value = checker.last_statement(last, out);
        });
        (self.function.pending_lengths, self.prototype_depth, self.in_static_initializer) = outer;
        let is_empty = matches!(self.body[block].kind, StmtKind::Block(list) if list.is_empty());
        match value {
            Some(value) if is_empty => value,
            _ => self.node(
                ExprKind::Statement(block, value),
                value.map_or(Type::VOID, |value| self.body[value].ty),
                span,
            ),
        }
    }

    /// The value goes through a temporary, since clean-ups may follow it.
    fn last_statement(&mut self, mut last: ast::StmtId, out: &mut Vec<StmtId>) -> Option<ExprId> {
        if let ast::StmtKind::Labeled { ref labels, statement } = self.tree[last].kind {
            self.labels(labels, out);
            last = statement;
        }
        let ast::StmtKind::Expression(expr) = self.tree[last].kind else {
            self.statement(last, out);
            return None;
        };
        let value = self.value(expr);
        if self.types.is_void(self.body[value].ty) {
            self.function.is_reachable &= !self.diverges(value);
            out.push(self.expr_stmt(value));
            return None;
        }
        let mut setup = Vec::new();
        let scope = self.function.scope;
        // The temporary outlives the block.
        self.function.scope = self.body.scopes[scope].parent.unwrap_or(scope);
        let value = self.reusable(value, &mut setup);
        self.function.scope = scope;
        out.extend(setup.into_iter().map(|assignment| self.expr_stmt(assignment)));
        Some(value)
    }
}
