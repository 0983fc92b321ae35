//! Warnings about how code is written: slips of punctuation that leave it valid.

use jib_syntax::ast::{self, BinaryOp, ExprKind, UnaryOp};
use jib_syntax::{Diagnostic, Span};

use crate::check::Checker;
use crate::tree::{self, Node};

fn is_comparison(op: BinaryOp) -> bool {
    use BinaryOp::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
    matches!(op, Less | Greater | LessEqual | GreaterEqual | Equal | NotEqual)
}

impl Checker<'_> {
    pub fn warn_if_assignment(&mut self, condition: ast::ExprId) {
        if let ExprKind::Assign { op: None, operator, .. } = self.tree[condition].kind {
            let warning = Diagnostic::warning(
                "parentheses",
                operator,
                "an assignment is used as a condition",
            );
            self.report(
                warning.with_help(
                    "use '==' to compare, or add parentheses if the assignment is meant",
                ),
            );
        }
    }

    pub fn warn_of_precedence(
        &mut self,
        op: BinaryOp,
        left: ast::ExprId,
        right: ast::ExprId,
        operator: Span,
    ) {
        let inner = |operand: ast::ExprId| match self.tree[operand].kind {
            ExprKind::Binary { op, .. } => Some(op),
            _ => None,
        };
        let compares = |operand| inner(operand).is_some_and(is_comparison);
        let adds = |operand| matches!(inner(operand), Some(BinaryOp::Add | BinaryOp::Subtract));
        let is_ordering =
            |op| is_comparison(op) && !matches!(op, BinaryOp::Equal | BinaryOp::NotEqual);
        let (message, help) = match op {
            BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor
                if compares(left) != compares(right) =>
            {
                (
                    "the comparison is evaluated before this operator",
                    "add parentheses to say what is meant",
                )
            }
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight if adds(left) || adds(right) => (
                "the '+' or '-' is evaluated before this shift",
                "add parentheses to say what is meant",
            ),
            _ if is_ordering(op) && inner(left).is_some_and(is_ordering) => (
                "this compares the 0 or 1 that the first comparison gives",
                "join two comparisons with '&&'",
            ),
            _ => return,
        };
        if !self.sources.is_from_macro(operator) {
            self.report(Diagnostic::warning("parentheses", operator, message).with_help(help));
        }
    }

    /// `if (condition);` on one line, unless a macro that expands to nothing stood there.
    pub fn warn_if_empty_body(&mut self, condition: ast::ExprId, body: ast::StmtId) {
        let ast::Stmt { kind: ast::StmtKind::Empty(_), span } = self.tree[body] else { return };
        let gap = span.start.wrapping_sub(self.tree[condition].span.end);
        if gap <= ") ".len() as u32 && !self.sources.is_from_macro(span) {
            let warning =
                Diagnostic::warning("empty-body", span, "this ';' is the whole body of the 'if'");
            self.report(
                warning.with_help("remove it, or put it on a line of its own if that is meant"),
            );
        }
    }

    pub fn warn_if_result_is_lost(&mut self, expr: ast::ExprId, value: tree::ExprId) {
        let ast::Expr { kind, span } = &self.tree[self.without_parentheses(expr)];
        let help = match *kind {
            ExprKind::Call { .. } => return self.warn_if_must_use(value),
            ExprKind::Binary { op: BinaryOp::LogicalAnd | BinaryOp::LogicalOr, .. } => return,
            ExprKind::Binary { op: BinaryOp::Equal, .. } => Some("use '=' to assign"),
            ExprKind::Unary { op: UnaryOp::Dereference, .. }
            | ExprKind::Binary { .. }
            | ExprKind::Index { .. }
            | ExprKind::Member { .. }
            | ExprKind::Number(_) => None,
            ExprKind::Identifier(_) => {
                let pointee = self.types.pointee(self.body[value].ty);
                pointee
                    .filter(|&pointee| self.types.is_function(pointee))
                    .map(|_| "add '()' to call it")
            }
            _ => return,
        };
        if !self.sources.is_from_macro(*span)
            && !self.is_invalid(value)
            && !self.body.has_effects(Node::Expr(value))
        {
            let warning = Diagnostic::warning(
                "unused-value",
                *span,
                "the result of this expression is not used",
            );
            self.report(Diagnostic { help: help.map(str::to_owned), ..warning });
        }
    }

    fn warn_if_must_use(&mut self, call: tree::ExprId) {
        if let tree::ExprKind::Call(callee, _) = self.body[call].kind
            && let Some(symbol) =
                self.body.direct_callee(callee).filter(|&symbol| self.notes[symbol].must_use)
            && let Some(name) = self.symbols[symbol].name
        {
            self.warn(
                "unused-result",
                self.body[call].span,
                format!("the result of '{}' should not be ignored", self.text(name)),
            );
        }
    }
}
