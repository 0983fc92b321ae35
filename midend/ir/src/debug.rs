//! What a debugger is told about types and variables. No pass reads it, and it has no text form.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::Loc;

/// Asks for debugging information about a module.
#[derive(Clone, Debug, Default)]
pub struct Compilation {
    /// The main source file.
    pub source: String,
    /// The folder that relative file names start from.
    pub directory: String,
}

/// Names a type among the [`Types`] of one source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(pub u32);

/// The types of one source file.
pub type Types = FxHashMap<TypeId, SourceType>;

/// A type of the source language. Where a type is optional, none stands for `void`.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are DWARF's attributes of these names")]
pub enum SourceType {
    Base {
        name: String,
        size: u64,
        encoding: Encoding,
    },
    Pointer(Option<TypeId>),
    Qualified(Qualifier, Option<TypeId>),
    Typedef {
        name: String,
        target: Option<TypeId>,
    },
    Array {
        element: TypeId,
        count: Count,
    },
    /// A struct or a union, which has no size if it is only declared.
    Record {
        name: Option<String>,
        is_union: bool,
        size: Option<u64>,
        members: Vec<Member>,
    },
    Enumeration {
        name: Option<String>,
        base: TypeId,
        size: u64,
        constants: Vec<(String, i128)>,
    },
    Function {
        result: Option<TypeId>,
        params: Vec<TypeId>,
        is_variadic: bool,
    },
}

/// How the bits of a base type are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are DWARF's")]
pub enum Encoding {
    Boolean,
    Signed,
    Unsigned,
    SignedChar,
    UnsignedChar,
    Float,
    ComplexFloat,
}

/// A qualifier that debuggers show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are DWARF's")]
pub enum Qualifier {
    Const,
    Volatile,
    Restrict,
}

/// The number of elements of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// Not stated.
    Unknown,
    /// A constant.
    Fixed(u64),
    /// The value of the local with this index in the [`Frame`] that uses the type.
    InLocal(usize),
}

/// A member of a struct or a union.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// None if it is anonymous.
    pub name: Option<String>,
    /// Its type.
    pub ty: TypeId,
    /// Where it starts, in bits.
    pub offset: u64,
    /// For a bit-field, its width.
    pub width: Option<u8>,
}

/// A function or a variable as the source declares it.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    /// Its name there, which the linker's name may differ from.
    pub name: String,
    /// A variable's type, or that of a function's result.
    pub ty: Option<TypeId>,
    /// The name of the function that a static variable is declared in.
    pub owner: Option<String>,
    /// The types of its source file.
    pub types: Arc<Types>,
    /// A function's variables.
    pub frame: Frame,
}

impl Declaration {
    /// The same in another module, whose files have other numbers.
    pub(crate) fn relocated(&self, relocate: impl Fn(Loc) -> Loc) -> Self {
        let mut copy = self.clone();
        let Frame { scopes, locals } = &mut copy.frame;
        let ends = scopes.iter_mut().flat_map(|scope| [&mut scope.start, &mut scope.end]);
        let places = locals.iter_mut().map(|local| &mut local.loc);
        ends.chain(places).for_each(|loc| *loc = relocate(*loc));
        copy
    }
}

/// The variables of a function. A [slot](crate::Op::Alloca) says which of them it holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// Its blocks, each after the one around it; the first is the whole function.
    pub scopes: Vec<Scope>,
    /// Its parameters in order, and its other variables.
    pub locals: Vec<Local>,
}

/// A block of the source.
#[derive(Clone, Debug, PartialEq)]
pub struct Scope {
    /// The index of the block around it.
    pub parent: Option<usize>,
    /// Where it starts.
    pub start: Loc,
    /// Where it ends.
    pub end: Loc,
}

/// A variable of a function.
#[derive(Clone, Debug, PartialEq)]
pub struct Local {
    /// None if the compiler made it.
    pub name: Option<String>,
    /// Its type.
    pub ty: Option<TypeId>,
    /// Where it is declared.
    pub loc: Loc,
    /// The index of its scope.
    pub scope: usize,
    /// Whether it is a parameter.
    pub is_param: bool,
    /// Whether its slot holds its address rather than itself.
    pub is_indirect: bool,
}
