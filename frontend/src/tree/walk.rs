//! Visits every node below a given one, without recursion and in no particular order.

use super::{Body, ExprId, ExprKind, Initializer, PlaceId, PlaceKind, Sequence, StmtId, StmtKind};

/// Any node of a [`Body`].
#[derive(Clone, Copy, Debug)]
pub enum Node {
    Expr(ExprId),
    Place(PlaceId),
    Stmt(StmtId),
}

impl Body {
    /// `roots` and all that they evaluate or run.
    pub fn walk(&self, roots: impl IntoIterator<Item = Node>) -> impl Iterator<Item = Node> {
        let mut pending: Vec<Node> = roots.into_iter().collect();
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            match node {
                Node::Expr(expr) => self.push_expr_children(expr, &mut pending),
                Node::Place(place) => self.push_place_children(place, &mut pending),
                Node::Stmt(stmt) => self.push_stmt_children(stmt, &mut pending),
            }
            Some(node)
        })
    }

    /// Whether evaluating `root` may do more than read memory and fail a check.
    pub fn has_effects(&self, root: Node) -> bool {
        self.walk([root]).any(|node| match node {
            Node::Expr(expr) => match self[expr].kind {
                ExprKind::Load(place) => self[place].ty.is_volatile() || self[place].ty.is_atomic(),
                ExprKind::Builtin(builtin, _) => builtin.has_effects(),
                ExprKind::Assign(..) | ExprKind::Update { .. } | ExprKind::Call(..) => true,
                _ => false,
            },
            Node::Place(_) => false,
            Node::Stmt(_) => true,
        })
    }

    fn push_expr_children(&self, expr: ExprId, pending: &mut Vec<Node>) {
        use Node::{Expr, Place};
        match self[expr].kind {
            ExprKind::Int(_)
            | ExprKind::Float(_)
            | ExprKind::SizeOf(_)
            | ExprKind::OldValue
            | ExprKind::Operand
            | ExprKind::Invalid => {}
            ExprKind::Load(place) | ExprKind::Address(place) => pending.push(Place(place)),
            ExprKind::Convert(a) | ExprKind::FloatBits(a) | ExprKind::Unary(_, a) => {
                pending.push(Expr(a));
            }
            ExprKind::Binary { left: a, right: b, .. }
            | ExprKind::Compare(_, a, b)
            | ExprKind::And(a, b)
            | ExprKind::Or(a, b)
            | ExprKind::Offset { pointer: a, count: b, .. }
            | ExprKind::Distance(a, b)
            | ExprKind::Comma(a, b) => pending.extend([Expr(a), Expr(b)]),
            ExprKind::Conditional(a, b, c) => pending.extend([Expr(a), Expr(b), Expr(c)]),
            ExprKind::Assign(place, value) => pending.extend([Place(place), Expr(value)]),
            ExprKind::Update { place, operand, result, .. } => {
                pending.extend([Place(place), Expr(operand), Expr(result)]);
            }
            ExprKind::Call(callee, arguments) => {
                pending.push(Expr(callee));
                pending.extend(self.exprs(arguments).iter().copied().map(Expr));
            }
            ExprKind::Builtin(_, arguments) => {
                pending.extend(self.exprs(arguments).iter().copied().map(Expr));
            }
            ExprKind::Statement(stmt, value) => {
                pending.push(Node::Stmt(stmt));
                pending.extend(value.map(Expr));
            }
        }
    }

    fn push_place_children(&self, place: PlaceId, pending: &mut Vec<Node>) {
        match self[place].kind {
            PlaceKind::Local(_) | PlaceKind::Symbol(_) => {}
            PlaceKind::Deref(expr) | PlaceKind::Temporary(expr) => pending.push(Node::Expr(expr)),
            PlaceKind::Member { base, .. } => pending.push(Node::Place(base)),
            PlaceKind::Element { base, index, length, .. } => {
                pending.push(match base {
                    Sequence::Array(array) => Node::Place(array),
                    Sequence::Pointer(pointer) => Node::Expr(pointer),
                });
                pending.push(Node::Expr(index));
                pending.extend(length.map(Node::Expr));
            }
            PlaceKind::Literal(_, initializer) => self.push_stored_values(initializer, pending),
        }
    }

    fn push_stmt_children(&self, stmt: StmtId, pending: &mut Vec<Node>) {
        use Node::{Expr, Stmt};
        match self[stmt].kind {
            StmtKind::Declare(_, None) | StmtKind::Release(_) | StmtKind::Label(_) => {}
            StmtKind::Declare(_, Some(initializer)) => {
                self.push_stored_values(initializer, pending)
            }
            StmtKind::Expr(expr) | StmtKind::IndirectGoto(expr) => pending.push(Expr(expr)),
            StmtKind::Block(list) | StmtKind::Goto { cleanups: list, .. } => {
                pending.extend(self.stmts(list).iter().copied().map(Stmt));
            }
            StmtKind::If(condition, then, otherwise) => {
                pending.extend([Expr(condition), Stmt(then)]);
                pending.extend(otherwise.map(Stmt));
            }
            StmtKind::Loop { condition, body, step, .. } => {
                pending.extend(condition.into_iter().chain(step).map(Expr));
                pending.push(Stmt(body));
            }
            StmtKind::Switch(ref switch) => pending.extend([Expr(switch.value), Stmt(switch.body)]),
            StmtKind::Return { value, cleanups } => {
                pending.extend(value.map(Expr));
                pending.extend(self.stmts(cleanups).iter().copied().map(Stmt));
            }
        }
    }

    fn push_stored_values(&self, initializer: Initializer, pending: &mut Vec<Node>) {
        pending.extend(self.stores(initializer).iter().map(|store| Node::Expr(store.value)));
    }
}
