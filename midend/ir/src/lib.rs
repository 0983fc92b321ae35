//! Jib's SSA IR: a subset of LLVM's, with LLVM's meaning (poison, no `undef`).
//!
//! A [`Module`] holds [`Symbols`] and a [`Function`] for each symbol that has a body. Functions
//! look after themselves: every edit keeps use lists, predecessors and phi inputs right.
//!
//! This crate knows no C, no pass and no code generator.

pub mod abi;
mod blame;
mod builder;
mod check;
mod contract;
pub mod debug;
mod dominators;
mod effects;
pub mod eval;
mod function;
mod int;
pub mod interp;
mod link;
mod loc;
mod module;
mod op;
mod operators;
mod schedule;
mod signature;
mod symbol;
pub mod text;
mod types;
mod verify;
pub mod wording;

pub use blame::Blame;
pub use builder::Builder;
pub use check::{CheckKind, CheckTest};
pub use contract::{Contract, Footprint, Intervals};
pub use dominators::Dominators;
pub use effects::{ArgumentSet, Effects, Reach};
pub use function::{Block, Const, CopyMap, Def, Edge, Function, Inst, Use, Value, Values};
pub use int::Int;
pub use link::LinkError;
pub use loc::{FileId, InlineSite, InlinedCall, Loc};
pub use module::{Arch, Module, Structor};
pub use op::{AtomicOp, Call, Counted, Flags, Intrinsic, Op};
pub use operators::{BinOp, CastOp, FloatPred, IntPred, OverflowOp, UnOp};
pub use schedule::{largest_first, largest_first_with};
pub use signature::{Param, ParamFacts, Passing, Signature};
pub use symbol::{
    Attributes, Initializer, Linkage, Relocation, Symbol, SymbolData, SymbolKind, Symbols,
    Variable, Visibility,
};
pub use types::{Scalar, Type};
pub use verify::{VerifyError, verify};
