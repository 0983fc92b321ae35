//! The typed tree: a translation unit with every rule of C already applied.
//!
//! Names are resolved, conversions are explicit, constants are folded, initialisers are flat, and
//! each jump names its label and the clean-ups that it runs. What cannot run is gone: dead arms
//! of constant conditions, and internal symbols that nothing uses. A node may have several
//! parents; it is then evaluated once for each. A chain of operators or of `else if` may nest
//! without limit, so whatever walks the tree must grow its stack.

mod builtin;
mod expr;
mod stmt;
mod symbol;
mod walk;

use cranelift_entity::PrimaryMap;

pub use builtin::{AtomicOp, Builtin, OverflowOp};
pub use expr::{
    BinaryOp, CompareOp, Expr, ExprId, ExprKind, Place, PlaceId, PlaceKind, Sequence, UnaryOp, Wide,
};
pub use stmt::{
    Body, Case, Initializer, LabelId, Local, LocalId, Scope, ScopeId, Stmt, StmtId, StmtKind,
    Store, Switch,
};
pub use symbol::{Data, Definition, Linkage, Relocation, Symbol, SymbolId};
pub use walk::Node;

use crate::types::Types;

/// A translation unit without errors.
pub struct Unit {
    /// Its types.
    pub types: Types,
    /// Its functions and static objects, also those that it merely declares.
    pub symbols: PrimaryMap<SymbolId, Symbol>,
    /// The symbols that the object file defines or may refer to, in source order.
    pub needed: Vec<SymbolId>,
}
