//! The operations behind `__builtin_*`, `__atomic_*` and `__sync_*` that C cannot spell.
//!
//! The rest of those families become constants, plain expressions or calls to the C library.

/// An operation, with the arguments that it takes. The result has the type of its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// `(value)`: gives it, and says that it is probably non-zero, or probably zero.
    Expect {
        /// Which of the two.
        nonzero: bool,
    },
    /// `(condition)`: promises that it holds. It has no effects.
    Assume,
    /// `()`: a check that always fails, or a promise where checks are off.
    Unreachable,
    /// `()`: stops the program abnormally.
    Trap,
    /// `(x)`: of an unsigned `x` of the node's type. Zero gives the width.
    CountLeadingZeros,
    /// `(x)`: likewise.
    CountTrailingZeros,
    /// `(x)`: the number of set bits in an unsigned `x` of the node's type.
    CountOnes,
    /// `(x)`: reverses its bytes.
    SwapBytes,
    /// `(x, count)`: both of the node's type; the count is taken modulo the width.
    RotateLeft,
    /// `(x, count)`: likewise.
    RotateRight,
    /// `(x)`: clears the sign of a floating value.
    FloatAbs,
    /// `(x, y)`: `x` with the sign of `y`.
    CopySign,
    /// `(a, b, pointer)`: computes exactly on integers of any types, stores the wrapped result in
    /// the integer pointed to, and gives whether that changed it.
    Overflow(OverflowOp),
    /// `(size)`: stack memory, aligned to 16 bytes, that lasts until the function returns.
    Alloca,
    /// `()`: the frame pointer of this call.
    FrameAddress,
    /// `()`: where this call returns to.
    ReturnAddress,
    /// `(list)`: starts on the variable arguments. `list` points to the ABI's record.
    VaStart,
    /// `(list)`: takes the next variable argument.
    VaArg,
    /// `(pointer)`: like all atomic operations, sequentially consistent, and on an integer or
    /// pointer of 1, 2, 4 or 8 bytes.
    AtomicLoad,
    /// `(pointer, value)`.
    AtomicStore,
    /// `(pointer, value)`: combines the value into the object and gives what that held before.
    /// Arithmetic wraps, and is on integers only.
    AtomicUpdate(AtomicOp),
    /// `(pointer, expected, desired)`: stores `desired` if the object holds the value `expected`,
    /// and gives what it held before.
    AtomicCompareExchange,
    /// `()`: a full memory barrier.
    Fence,
    /// `()`: no memory access may be moved across it, but it needs no instruction.
    CompilerBarrier,
}

impl Builtin {
    /// Whether it may do more than compute a value.
    pub fn has_effects(self) -> bool {
        !matches!(
            self,
            Self::Expect { .. }
                | Self::CountLeadingZeros
                | Self::CountTrailingZeros
                | Self::CountOnes
                | Self::SwapBytes
                | Self::RotateLeft
                | Self::RotateRight
                | Self::FloatAbs
                | Self::CopySign
                | Self::FrameAddress
                | Self::ReturnAddress
        )
    }
}

/// The arithmetic of [`Builtin::Overflow`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OverflowOp {
    Add,
    Subtract,
    Multiply,
}

/// The operation of [`Builtin::AtomicUpdate`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Exchange,
    Add,
    Subtract,
    And,
    Or,
    Xor,
    Nand,
}
