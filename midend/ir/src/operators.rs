//! The operators of arithmetic, conversion and comparison. [`eval`](crate::eval) gives their meaning.

use crate::Flags;

/// Operations on two values of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the undocumented names are LLVM's")]
pub enum BinOp {
    Add,
    Sub,
    Mul,
    SDiv,
    UDiv,
    SRem,
    URem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    /// Rotates left by the count modulo the width.
    Rotl,
    SMin,
    SMax,
    UMin,
    UMax,
    SAddSat,
    UAddSat,
    SSubSat,
    USubSat,
    /// The upper half of the double-width signed product, up to 64 bits.
    SMulHigh,
    /// The upper half of the double-width unsigned product, up to 64 bits.
    UMulHigh,
    FAdd,
    FSub,
    FMul,
    FDiv,
    CopySign,
}

impl BinOp {
    /// Whether the operands may be swapped.
    pub fn is_commutative(self) -> bool {
        use BinOp::*;
        self.is_associative()
            || matches!(self, SAddSat | UAddSat | SMulHigh | UMulHigh | FAdd | FMul)
    }

    /// Whether a chain may be regrouped, once its flags are dropped.
    pub fn is_associative(self) -> bool {
        use BinOp::*;
        matches!(self, Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax)
    }

    /// Whether this is an integer division or remainder, which some operands make undefined.
    pub fn is_division(self) -> bool {
        matches!(self, Self::SDiv | Self::UDiv | Self::SRem | Self::URem)
    }
}

/// Operations on one value. Counting the zeros of zero gives the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the names are LLVM's")]
pub enum UnOp {
    Abs,
    Ctlz,
    Cttz,
    Ctpop,
    Bswap,
    FNeg,
    FAbs,
    Sqrt,
    Floor,
    Ceil,
    FTrunc,
}

/// Conversions. Those from float to integer saturate, and turn NaN into zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the names are LLVM's")]
pub enum CastOp {
    Trunc,
    ZExt,
    SExt,
    FpTrunc,
    FpExt,
    FpToSi,
    FpToUi,
    SiToFp,
    UiToFp,
    PtrToInt,
    IntToPtr,
    Bitcast,
}

/// Comparisons of integers and pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the names are LLVM's")]
pub enum IntPred {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

impl IntPred {
    /// The comparison that holds exactly when this one does not.
    pub fn negated(self) -> Self {
        use IntPred::*;
        match self {
            Eq => Ne,
            Ne => Eq,
            Slt => Sge,
            Sle => Sgt,
            Sgt => Sle,
            Sge => Slt,
            Ult => Uge,
            Ule => Ugt,
            Ugt => Ule,
            Uge => Ult,
        }
    }

    /// The same comparison with its operands exchanged.
    pub fn swapped(self) -> Self {
        use IntPred::*;
        match self {
            Eq | Ne => self,
            Slt => Sgt,
            Sle => Sge,
            Sgt => Slt,
            Sge => Sle,
            Ult => Ugt,
            Ule => Uge,
            Ugt => Ult,
            Uge => Ule,
        }
    }

    /// The same ordering on the signed or the unsigned reading.
    pub fn with_signedness(self, signed: bool) -> Self {
        use IntPred::*;
        let (if_signed, if_unsigned) = match self {
            Eq | Ne => return self,
            Slt | Ult => (Slt, Ult),
            Sle | Ule => (Sle, Ule),
            Sgt | Ugt => (Sgt, Ugt),
            Sge | Uge => (Sge, Uge),
        };
        if signed { if_signed } else { if_unsigned }
    }

    /// Whether this orders the signed readings.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    /// Whether this is `Eq` or `Ne`.
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }
}

/// Comparisons of floats. Those that start with `U` also hold if an operand is NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the names are LLVM's")]
pub enum FloatPred {
    Oeq,
    One,
    Olt,
    Ole,
    Ogt,
    Oge,
    Ord,
    Ueq,
    Une,
    Ult,
    Ule,
    Ugt,
    Uge,
    Uno,
}

impl FloatPred {
    /// The comparison that holds exactly when this one does not.
    pub fn negated(self) -> Self {
        use FloatPred::*;
        match self {
            Oeq => Une,
            One => Ueq,
            Olt => Uge,
            Ole => Ugt,
            Ogt => Ule,
            Oge => Ult,
            Ord => Uno,
            Ueq => One,
            Une => Oeq,
            Ult => Oge,
            Ule => Ogt,
            Ugt => Ole,
            Uge => Olt,
            Uno => Ord,
        }
    }
}

/// Signed and unsigned arithmetic that can overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the names are LLVM's")]
pub enum OverflowOp {
    SAdd,
    UAdd,
    SSub,
    USub,
    SMul,
    UMul,
}

impl OverflowOp {
    /// The operation that gives the wrapped result.
    pub fn wrapping(self) -> BinOp {
        match self {
            Self::SAdd | Self::UAdd => BinOp::Add,
            Self::SSub | Self::USub => BinOp::Sub,
            Self::SMul | Self::UMul => BinOp::Mul,
        }
    }

    /// Whether the operands are read as signed.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::SAdd | Self::SSub | Self::SMul)
    }

    /// The flag which promises that this operation does not overflow.
    pub fn flag(self) -> Flags {
        if self.is_signed() { Flags::NSW } else { Flags::NUW }
    }
}
