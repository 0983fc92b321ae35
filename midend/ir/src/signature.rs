//! How arguments and results travel. A front end has already split aggregates into scalars.

use crate::Type;

/// How a value is passed, beyond what its type says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Passing {
    /// In the next register of its class, or on the stack.
    #[default]
    Plain,
    /// A narrow integer, sign-extended.
    SignExtended,
    /// A narrow integer, zero-extended.
    ZeroExtended,
    /// A pointer to bytes that are copied onto the stack; the callee gets the copy's address.
    ByValue {
        /// The number of bytes.
        size: u32,
        /// The copy's alignment.
        align: u32,
    },
    /// A pointer to the memory that receives the result.
    ResultAddress,
}

impl Passing {
    /// Whether the callee gets a copy of what the pointer points to.
    pub fn is_by_value(self) -> bool {
        matches!(self, Self::ByValue { .. })
    }
}

/// A parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Param {
    /// Its type.
    pub ty: Type,
    /// How it travels.
    pub passing: Passing,
}

impl Param {
    /// A bound on the stack that an argument takes, with the padding before it.
    pub fn most_stack_bytes(self) -> u64 {
        match self.passing {
            Passing::ByValue { size, align } => u64::from(size) + u64::from(align) + 8,
            _ => 24,
        }
    }
}

impl From<Type> for Param {
    fn from(ty: Type) -> Self {
        Self { ty, passing: Passing::Plain }
    }
}

/// The type of a function or of a call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// The parameters. A call of a variadic function lists all its arguments.
    pub params: Vec<Param>,
    /// The result.
    pub result: Param,
    /// For a variadic function, the number of named parameters.
    pub variadic_after: Option<usize>,
}

impl Signature {
    /// A signature that passes everything plainly.
    pub fn new(params: &[Type], result: Type) -> Self {
        let params = params.iter().map(|&ty| ty.into()).collect();
        Self { params, result: result.into(), variadic_after: None }
    }
}

bitflags::bitflags! {
    /// What a function may assume about a parameter.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ParamFacts: u8 {
        /// While the function runs, memory that is changed is reached either only through this
        /// pointer or never through it.
        const NOALIAS = 1;
        /// The pointer is not null.
        const NONNULL = 2;
    }
}
