//! What an instruction does, and whether that can be observed.

use std::num::NonZeroU32;
use std::slice;
use std::sync::Arc;

use crate::{
    BinOp, CastOp, CheckKind, FloatPred, Int, IntPred, OverflowOp, Signature, UnOp, Value,
};

/// An operation with its operands. The result type, the flags and a terminator's targets are kept
/// beside it, in the [`Function`](crate::Function).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// One input for each edge in [`Function::preds`](crate::Function::preds), in that order.
    Phi(Vec<Value>),
    /// Arithmetic on two operands of the result's type.
    Binary(BinOp, [Value; 2]),
    /// Arithmetic on one operand of the result's type.
    Unary(UnOp, Value),
    /// Converts to the result's type.
    Cast(CastOp, Value),
    /// Compares integers or pointers.
    Icmp(IntPred, [Value; 2]),
    /// Compares floats.
    Fcmp(FloatPred, [Value; 2]),
    /// The condition, the value if true and the value if false.
    Select([Value; 3]),
    /// The operand, or some fixed value if that is poison.
    Freeze(Value),
    /// The pair of the wrapped result and whether it overflowed.
    Overflowing(OverflowOp, [Value; 2]),
    /// One member of a pair or an array, or one lane of a vector.
    Extract(Value, u8),
    /// The first operand, with one member or lane replaced by the second.
    Insert([Value; 2], u8),
    /// A vector with the operand in every lane.
    Splat(Value),
    /// The given lanes of the two operands laid end to end.
    Shuffle([Value; 2], Box<[u8]>),
    /// Combines the lanes of an integer vector with an associative operation.
    Reduce(BinOp, Value),
    /// `base + index * scale`.
    PtrAdd {
        /// The base, and a signed `i64` index.
        args: [Value; 2],
        /// The size of an element.
        scale: u64,
        /// If given, the result is poison unless `index <u limit`.
        limit: Option<NonZeroU32>,
    },
    /// A stack slot, which reads as zero in the optimiser's eyes until written. Entry block only.
    Alloca {
        /// The number of bytes.
        size: u64,
        /// A power of two.
        align: u32,
        /// For debuggers, the index of the [local](crate::debug::Frame::locals) that lives here,
        /// in the function that the slot's position is inlined from. It has no text form.
        local: Option<u32>,
    },
    /// Reads memory, at any alignment.
    Load {
        /// Where from.
        address: Value,
        /// Whether the access itself is observable.
        volatile: bool,
    },
    /// Writes memory, at any alignment.
    Store {
        /// The address and the value.
        args: [Value; 2],
        /// Whether the access itself is observable.
        volatile: bool,
    },
    /// An operation that the back end knows, with the operands that [`Intrinsic`] lists.
    Intrinsic(Intrinsic, Vec<Value>),
    /// Calls a function.
    Call(Box<Call>),
    /// Stops the program with a message unless [`CheckKind::test`] passes.
    Check(CheckKind, [Value; 2]),
    /// Promises that a condition holds.
    Assume(Value),
    /// Takes the only edge.
    Jump,
    /// Takes edge 0 if the condition holds, else edge 1.
    Branch(Value),
    /// Takes edge `k + 1` if the operand equals case `k`, else edge 0.
    Switch(Value, Vec<Int>),
    /// Leaves the function.
    Return(Option<Value>),
    /// Never executed.
    Unreachable,
}

/// The operands of [`Op::Call`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The callee, then the arguments.
    pub operands: Vec<Value>,
    /// The call's own type, which in old C may differ from the callee's.
    pub signature: Arc<Signature>,
    /// Bit `k` promises that argument `k` is not null.
    pub nonnull: u64,
}

impl Call {
    /// The function that is called.
    pub fn callee(&self) -> Value {
        self.operands[0]
    }

    /// The arguments.
    pub fn args(&self) -> &[Value] {
        &self.operands[1..]
    }

    /// Whether an argument is promised not to be null.
    pub fn is_nonnull(&self, position: usize) -> bool {
        self.nonnull & Self::nonnull_bit(position) != 0
    }

    /// An argument's bit in [`nonnull`](Self::nonnull). Only the first 64 have one.
    pub fn nonnull_bit(position: usize) -> u64 {
        1u64.unbounded_shl(position as u32)
    }
}

bitflags::bitflags! {
    /// Promises about an instruction. If one is broken, the result is poison.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        /// No signed wrap, on `add`, `sub`, `mul`, `shl` and `trunc`. On `abs`, likewise.
        const NSW = 1;
        /// No unsigned wrap, on `add`, `sub`, `mul`, `shl`, `trunc` and addresses.
        const NUW = 2;
        /// A division or a right shift loses nothing.
        const EXACT = 4;
        /// The operands of `or` share no bit.
        const DISJOINT = 8;
        /// The operand of `zext` or `uitofp` is not negative.
        const NNEG = 16;
        /// The operands of `icmp` have the same sign.
        const SAMESIGN = 32;
        /// An address stays within its base's object, or just past it.
        const INBOUNDS = 64;
    }
}

/// Operations with effects that the back end knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// `(to, from, i64 size)`; the ranges are equal or disjoint.
    Memcpy,
    /// `(to, from, i64 size)`.
    Memmove,
    /// `(to, i8 byte, i64 size)`.
    Memset,
    /// `(list)`: fills in the target's `va_list`.
    VaStart,
    /// `()`: the address of this function's frame.
    FrameAddress,
    /// `()`: the address that this function returns to.
    ReturnAddress,
    /// `()`: executes an illegal instruction.
    Trap,
    /// A sequentially consistent access.
    Atomic(AtomicOp),
    /// `(counters, i64 index, i64 amount)`: adds to a profile's counter, which the program cannot
    /// see. It must run as often as written, but keeps no order with anything. The mid-end lowers it.
    Count {
        /// What is counted.
        of: Counted,
        /// Whether other threads may add to it too.
        atomic: bool,
    },
}

impl Intrinsic {
    /// The longest copy or fill that needs no call: eight vector registers' worth.
    pub const MAX_INLINE_BYTES: u32 = 128;
}

/// What a profile's counter counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Counted {
    /// Passes along an edge.
    Edges,
    /// Calls. These must be in memory wherever the program stops, and so ahead of each later check.
    Calls,
    /// Votes for a fourth operand, an `i64`. They may be lost, and the interpreter casts none.
    Votes,
}

/// Sequentially consistent accesses to integers and pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    /// `(address)`.
    Load,
    /// `(address, value)`.
    Store,
    /// `(address, value)`; gives the old value.
    Exchange,
    /// `(address, value)`; gives the old value. Add, subtract, and, or or xor.
    Modify(BinOp),
    /// `(address, expected, new)`; gives the pair of the old value and whether it was replaced.
    CompareExchange,
    /// `()`.
    Fence,
}

/// The one list of where each operation keeps its operands, for shared and for mutable access.
macro_rules! operands {
    ($op:expr, $one:path, $($borrow:tt)+) => {
        match $op {
            Op::Unary(_, arg)
            | Op::Cast(_, arg)
            | Op::Freeze(arg)
            | Op::Extract(arg, _)
            | Op::Splat(arg)
            | Op::Reduce(_, arg)
            | Op::Load { address: arg, .. }
            | Op::Assume(arg)
            | Op::Branch(arg)
            | Op::Switch(arg, _)
            | Op::Return(Some(arg)) => $one(arg),
            Op::Binary(_, args)
            | Op::Icmp(_, args)
            | Op::Fcmp(_, args)
            | Op::Overflowing(_, args)
            | Op::Insert(args, _)
            | Op::Shuffle(args, _)
            | Op::PtrAdd { args, .. }
            | Op::Store { args, .. }
            | Op::Check(_, args) => args,
            Op::Select(args) => args,
            Op::Phi(args) | Op::Intrinsic(_, args) => args,
            Op::Call(call) => $($borrow)+ call.operands,
            Op::Alloca { .. } | Op::Jump | Op::Return(None) | Op::Unreachable => $($borrow)+ [],
        }
    };
}

impl Op {
    /// The values that are read.
    #[inline]
    pub fn operands(&self) -> &[Value] {
        operands!(self, slice::from_ref, &)
    }

    /// The values that are read, for editing an operation that is not yet in a function.
    #[inline]
    pub fn operands_mut(&mut self) -> &mut [Value] {
        operands!(self, slice::from_mut, &mut)
    }

    /// Whether this ends a block.
    #[inline]
    pub fn is_terminator(&self) -> bool {
        use Op::*;
        matches!(self, Jump | Branch(_) | Switch(..) | Return(_) | Unreachable)
    }

    /// Whether this is a phi.
    #[inline]
    pub fn is_phi(&self) -> bool {
        matches!(self, Self::Phi(_))
    }

    /// Whether the result follows from the operands alone, and nothing else happens. A division
    /// is pure, yet not [speculatable](crate::Function::is_speculatable).
    #[inline]
    pub fn is_pure(&self) -> bool {
        use Op::*;
        match self {
            Binary(..) | Unary(..) | Cast(..) | Icmp(..) | Fcmp(..) | Select(_) | Freeze(_) => true,
            Overflowing(..) | Extract(..) | Insert(..) | PtrAdd { .. } => true,
            Splat(_) | Shuffle(..) | Reduce(..) => true,
            Phi(_) | Alloca { .. } | Load { .. } | Store { .. } | Intrinsic(..) | Call(_) => false,
            Check(..) | Assume(_) => false,
            Jump | Branch(_) | Switch(..) | Return(_) | Unreachable => false,
        }
    }

    /// Whether the instruction must stay even if its result is unused. Any call counts.
    #[inline]
    pub fn has_effect(&self) -> bool {
        !self.is_pure()
            && !matches!(self, Op::Phi(_) | Op::Alloca { .. } | Op::Load { volatile: false, .. })
    }

    /// Whether memory may be read. Any call counts.
    #[inline]
    pub fn may_read(&self) -> bool {
        matches!(self, Op::Load { .. }) || self.is_call_like()
    }

    /// Whether memory may change. Any call counts.
    #[inline]
    pub fn may_write(&self) -> bool {
        matches!(self, Op::Store { .. }) || self.is_call_like()
    }

    /// Whether this is a call, or an intrinsic that the program can notice.
    #[inline]
    pub fn is_call_like(&self) -> bool {
        matches!(self, Op::Intrinsic(..) | Op::Call(_)) && !self.is_count()
    }

    /// Whether this adds to a profile's counter.
    #[inline]
    pub fn is_count(&self) -> bool {
        matches!(self, Op::Intrinsic(Intrinsic::Count { .. }, _))
    }

    /// Whether the program may stop here, or be seen from outside; checks never cross such an
    /// instruction. Any call counts.
    #[inline]
    pub fn is_observable(&self) -> bool {
        match self {
            Op::Load { volatile, .. } | Op::Store { volatile, .. } => *volatile,
            Op::Intrinsic(which, _) => matches!(which, Intrinsic::Trap | Intrinsic::Atomic(_)),
            Op::Call(_) | Op::Check(..) => true,
            _ => false,
        }
    }
}
