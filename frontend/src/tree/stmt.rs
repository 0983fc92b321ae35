//! The body of a function: its statements, locals and scopes.

use std::ops::{Index, Range};

use cranelift_entity::{EntityList, ListPool, PrimaryMap, entity_impl};
use jib_syntax::{Name, Span};

use super::{Expr, ExprId, ExprKind, Place, PlaceId, PlaceKind, Sequence, SymbolId};
use crate::Checks;
use crate::types::{BitField, Type};

/// Names a [`Stmt`] of one function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StmtId(u32);
entity_impl!(StmtId, "stmt");

/// Names a [`Local`] of one function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LocalId(u32);
entity_impl!(LocalId, "local");

/// Names a point of one function that can be jumped to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LabelId(u32);
entity_impl!(LabelId, "label");

/// Names a [`Scope`] of one function.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ScopeId(u32);
entity_impl!(ScopeId, "scope");

/// The definition of a function. Index it with an id to get the node.
#[derive(Default)]
pub struct Body {
    /// Its parameters, variables and temporaries.
    pub locals: PrimaryMap<LocalId, Local>,
    /// The locals that receive the arguments, with the types that those are passed as.
    pub parameters: Vec<LocalId>,
    /// What it runs. Control that reaches the end returns zero.
    pub statements: Vec<StmtId>,
    /// The closing brace.
    pub end: Span,
    /// The checks that apply in it.
    pub checks: Checks,
    /// Its labels, with the names of those that the source spells.
    pub labels: PrimaryMap<LabelId, Option<Name>>,
    /// The labels that `&&` is applied to. The "address" of the one at position `i` is `i + 1`.
    pub indirect_targets: Vec<LabelId>,
    /// Its blocks; the first is the whole function.
    pub scopes: PrimaryMap<ScopeId, Scope>,
    pub exprs: PrimaryMap<ExprId, Expr>,
    pub places: PrimaryMap<PlaceId, Place>,
    pub stmts: PrimaryMap<StmtId, Stmt>,
    pub expr_lists: ListPool<ExprId>,
    pub stmt_lists: ListPool<StmtId>,
    pub stores: Vec<Store>,
}

impl Body {
    /// The expressions in `list`.
    pub fn exprs(&self, list: EntityList<ExprId>) -> &[ExprId] {
        list.as_slice(&self.expr_lists)
    }

    /// Where the bounds check of an element is reported: at the start of its text, unless an
    /// earlier check is, as in `m[i][j]`, and then at its index.
    pub fn index_site(&self, element: PlaceId) -> Span {
        let start_of = |&place: &PlaceId| match self[place].kind {
            PlaceKind::Member { base, .. }
            | PlaceKind::Element { base: Sequence::Array(base), .. } => Some(base),
            PlaceKind::Deref(pointer)
            | PlaceKind::Element { base: Sequence::Pointer(pointer), .. } => {
                if let ExprKind::Load(place) = self[pointer].kind { Some(place) } else { None }
            }
            _ => None,
        };
        let is_checked =
            |place: PlaceId| matches!(self[place].kind, PlaceKind::Element { length: Some(_), .. });
        match self[element].kind {
            PlaceKind::Element { index, .. }
                if std::iter::successors(start_of(&element), start_of).any(is_checked) =>
            {
                self[index].span
            }
            _ => self[element].span,
        }
    }

    /// The statements in `list`.
    pub fn stmts(&self, list: EntityList<StmtId>) -> &[StmtId] {
        list.as_slice(&self.stmt_lists)
    }

    /// The stores of `initializer`, in order. A later one may overwrite an earlier one.
    pub fn stores(&self, initializer: Initializer) -> &[Store] {
        &self.stores[initializer.start as usize..initializer.end as usize]
    }

    /// The function that `callee` is the address of, if it names one.
    pub fn direct_callee(&self, callee: ExprId) -> Option<SymbolId> {
        let ExprKind::Address(place) = self[callee].kind else { return None };
        match self[place].kind {
            PlaceKind::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// Drops the expressions made since there were `count`, to which nothing may refer.
    pub fn forget_exprs_from(&mut self, count: usize) {
        let mut exprs = Vec::from(std::mem::take(&mut self.exprs));
        exprs.truncate(count);
        self.exprs = exprs.into();
    }

    /// The value of `expr`, if it is an integer or pointer constant.
    pub fn int_value(&self, expr: ExprId) -> Option<i128> {
        match self[expr].kind {
            ExprKind::Int(value) => Some(value.get()),
            _ => None,
        }
    }
}

macro_rules! index_by {
    ($id:ty => $field:ident: $output:ty) => {
        impl Index<$id> for Body {
            type Output = $output;

            fn index(&self, id: $id) -> &$output {
                &self.$field[id]
            }
        }
    };
}

index_by!(ExprId => exprs: Expr);
index_by!(PlaceId => places: Place);
index_by!(StmtId => stmts: Stmt);
index_by!(LocalId => locals: Local);

/// A parameter, an automatic variable or a temporary.
#[derive(Clone, Debug)]
pub struct Local {
    /// `None` for one that the source does not name.
    pub name: Option<Name>,
    /// Its type, with qualifiers.
    pub ty: Type,
    /// Its alignment in bytes.
    pub alignment: u32,
    /// Where it is declared.
    pub span: Span,
    /// The block that it lives in.
    pub scope: ScopeId,
    /// Whether `&` is applied to it or to a part of it, or an array in it decays.
    pub address_taken: bool,
}

/// A block, for debuggers and for sharing stack space.
#[derive(Clone, Copy, Debug)]
pub struct Scope {
    /// The block around it.
    pub parent: Option<ScopeId>,
    /// Its text.
    pub span: Span,
}

/// A statement.
#[derive(Clone, Debug)]
pub struct Stmt {
    /// What it does.
    pub kind: StmtKind,
    /// Its text.
    pub span: Span,
}

/// The forms of statement. A jump first runs its `cleanups`, which themselves never jump.
#[derive(Clone, Debug)]
pub enum StmtKind {
    /// Evaluates an expression and discards the value.
    Expr(ExprId),
    /// Begins the life of a local. A variable-length array is allocated here; a scalar without an
    /// initialiser becomes zero. Temporaries are simply assigned to, and have no such statement.
    Declare(LocalId, Option<Initializer>),
    /// Frees this variable-length array.
    Release(LocalId),
    /// Statements in order.
    Block(EntityList<StmtId>),
    /// A condition and its arms.
    If(ExprId, StmtId, Option<StmtId>),
    /// `while`, `do` or `for`.
    Loop {
        /// `None` for a loop that only a jump leaves.
        condition: Option<ExprId>,
        /// False for `do`.
        test_first: bool,
        /// What is repeated.
        body: StmtId,
        /// Evaluated after the body.
        step: Option<ExprId>,
        /// The point between the body and the step.
        continue_label: LabelId,
        /// The point after the loop.
        break_label: LabelId,
    },
    /// A `switch`.
    Switch(Box<Switch>),
    /// Marks the point of a named label, a `case` or a `default`.
    Label(LabelId),
    /// `goto`, `break` or `continue`.
    Goto {
        /// Where it goes.
        label: LabelId,
        /// What it runs first.
        cleanups: EntityList<StmtId>,
    },
    /// `goto *pointer`: goes to one of [`Body::indirect_targets`].
    IndirectGoto(ExprId),
    /// `return`. Without a value, a function that has a result returns zero.
    Return {
        /// Has the function's return type. Evaluated, and copied, before the clean-ups.
        value: Option<ExprId>,
        /// What it runs before it leaves.
        cleanups: EntityList<StmtId>,
    },
}

/// A `switch` statement.
#[derive(Clone, Debug)]
pub struct Switch {
    /// A promoted integer.
    pub value: ExprId,
    /// Disjoint, and sorted by value.
    pub cases: Vec<Case>,
    /// Where other values go: the `default` label, or else `break_label`.
    pub default: LabelId,
    /// Holds the labels of the cases.
    pub body: StmtId,
    /// The point after the statement.
    pub break_label: LabelId,
}

/// The values from `low` to `high`, both included and of the switch's type.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// The first value.
    pub low: i128,
    /// The last value.
    pub high: i128,
    /// Where they go. Adjacent `case` labels share one.
    pub label: LabelId,
}

/// Sets an automatic object. [`Body::stores`] gives its parts.
#[derive(Clone, Copy, Debug)]
pub struct Initializer {
    /// Whether the whole object is cleared first, because the stores leave gaps.
    pub zero_first: bool,
    start: u32,
    end: u32,
}

impl Initializer {
    pub fn new(zero_first: bool, stores: Range<usize>) -> Self {
        Self { zero_first, start: stores.start as u32, end: stores.end as u32 }
    }
}

/// Sets one part of an object.
#[derive(Clone, Copy, Debug)]
pub struct Store {
    /// Bytes from the start of the object to the part, or to the access unit of a bit-field.
    pub offset: u64,
    /// Set for a bit-field.
    pub bits: Option<BitField>,
    /// Has the part's type. A record or an array is copied.
    pub value: ExprId,
}
