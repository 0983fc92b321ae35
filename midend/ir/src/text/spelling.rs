//! The words of the text form, listed once for the printer and the reader.

use std::fmt;

use crate::{
    Arch, Attributes, BinOp, CastOp, CheckKind, Counted, Flags, FloatPred, IntPred, OverflowOp,
    Scalar, Type, UnOp,
};

/// Something that is written as one word. A word with a dot in it names a function, whose full
/// name ends in the types that it works on.
pub(super) trait Spelled: Sized {
    fn spelling(self) -> &'static str;
    fn from_spelling(word: &str) -> Option<Self>;
}

macro_rules! spell {
    ($ty:ident: $($variant:ident $({ $($field:tt)* })? $word:literal),+ $(,)?) => {
        impl Spelled for $ty {
            fn spelling(self) -> &'static str {
                match self {
                    $(Self::$variant $({ $($field)* })? => $word,)+
                }
            }

            fn from_spelling(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant $({ $($field)* })?),)+
                    _ => None,
                }
            }
        }
    };
}

spell! { Scalar:
    I1 "i1", I8 "i8", I16 "i16", I32 "i32", I64 "i64", I128 "i128",
    F32 "float", F64 "double", Ptr "ptr",
}

spell! { BinOp:
    Add "add", Sub "sub", Mul "mul", SDiv "sdiv", UDiv "udiv", SRem "srem", URem "urem",
    And "and", Or "or", Xor "xor", Shl "shl", LShr "lshr", AShr "ashr", Rotl "llvm.fshl",
    SMin "llvm.smin", SMax "llvm.smax", UMin "llvm.umin", UMax "llvm.umax",
    SAddSat "llvm.sadd.sat", UAddSat "llvm.uadd.sat",
    SSubSat "llvm.ssub.sat", USubSat "llvm.usub.sat",
    SMulHigh "jib.smulhigh", UMulHigh "jib.umulhigh",
    FAdd "fadd", FSub "fsub", FMul "fmul", FDiv "fdiv", CopySign "llvm.copysign",
}

spell! { UnOp:
    Abs "llvm.abs", Ctlz "llvm.ctlz", Cttz "llvm.cttz", Ctpop "llvm.ctpop", Bswap "llvm.bswap",
    FNeg "fneg", FAbs "llvm.fabs", Sqrt "llvm.sqrt",
    Floor "llvm.floor", Ceil "llvm.ceil", FTrunc "llvm.trunc",
}

spell! { CastOp:
    Trunc "trunc", ZExt "zext", SExt "sext", FpTrunc "fptrunc", FpExt "fpext",
    FpToSi "llvm.fptosi.sat", FpToUi "llvm.fptoui.sat", SiToFp "sitofp", UiToFp "uitofp",
    PtrToInt "ptrtoint", IntToPtr "inttoptr", Bitcast "bitcast",
}

spell! { Counted:
    Edges "jib.profile.count", Calls "jib.profile.call", Votes "jib.profile.vote",
}

spell! { IntPred:
    Eq "eq", Ne "ne", Slt "slt", Sle "sle", Sgt "sgt", Sge "sge",
    Ult "ult", Ule "ule", Ugt "ugt", Uge "uge",
}

spell! { FloatPred:
    Oeq "oeq", One "one", Olt "olt", Ole "ole", Ogt "ogt", Oge "oge", Ord "ord",
    Ueq "ueq", Une "une", Ult "ult", Ule "ule", Ugt "ugt", Uge "uge", Uno "uno",
}

spell! { OverflowOp:
    SAdd "llvm.sadd.with.overflow", UAdd "llvm.uadd.with.overflow",
    SSub "llvm.ssub.with.overflow", USub "llvm.usub.with.overflow",
    SMul "llvm.smul.with.overflow", UMul "llvm.umul.with.overflow",
}

spell! { CheckKind:
    Index { signed: true } "index", Index { signed: false } "uindex",
    EndIndex { signed: true } "endindex", EndIndex { signed: false } "uendindex",
    Add "add", Sub "sub", Neg "neg", Mul "mul", PromotedMul "promotedmul", Div "div", Rem "rem",
    ZeroDivisor "divisor", Shift { signed: true } "shift", Shift { signed: false } "ushift",
    Unreachable "unreachable", Returned "returned",
}

spell! { Arch: X86_64 "x86_64", Aarch64 "aarch64" }

/// In LLVM's order.
pub(super) const FLAGS: [(Flags, &str); 7] = [
    (Flags::INBOUNDS, "inbounds"),
    (Flags::NUW, "nuw"),
    (Flags::NSW, "nsw"),
    (Flags::EXACT, "exact"),
    (Flags::DISJOINT, "disjoint"),
    (Flags::NNEG, "nneg"),
    (Flags::SAMESIGN, "samesign"),
];

/// The attributes of functions that are one word in LLVM, with the same meaning.
pub(super) const ATTRIBUTES: [(Attributes, &str); 8] = [
    (Attributes::ALWAYS_INLINE, "alwaysinline"),
    (Attributes::COLD, "cold"),
    (Attributes::HOT, "hot"),
    (Attributes::INLINE_HINT, "inlinehint"),
    (Attributes::NO_BUILTIN, "nobuiltin"),
    (Attributes::NO_INLINE, "noinline"),
    (Attributes::NORETURN, "noreturn"),
    (Attributes::RETURNS_TWICE, "returns_twice"),
];

/// Starts a string attribute that holds the name of one of our [`Attributes`] which LLVM lacks.
pub(super) const OWN_ATTRIBUTE: &str = "jib.";
/// Starts the name of a function that stands for a whole check.
pub(super) const CHECK: &str = "jib.check.";
/// Starts the name of a function that reports a failed check.
pub(super) const TRAP: &str = "jib.trap.";
/// Starts the name of a reduction.
pub(super) const REDUCE: &str = "llvm.vector.reduce.";

/// Whether LLVM's `willreturn` alone means [`Attributes::WILL_RETURN`]: its function must also be
/// unable to print.
pub(super) fn cannot_print(attributes: Attributes) -> bool {
    attributes.intersects(Attributes::NO_WRITE | Attributes::ARGUMENT_MEMORY)
}

/// A type as it appears at the end of a function's name.
pub(super) fn suffix(ty: Type) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        if let Type::Vector(_, count) = ty {
            write!(f, "v{count}")?;
        }
        match ty.member(0) {
            Some(Scalar::Ptr) => f.write_str("p0"),
            Some(lane) => write!(f, "{}{}", if lane.is_float() { 'f' } else { 'i' }, lane.bits()),
            None => Ok(()),
        }
    })
}

/// A function's name without the types at its end.
pub(super) fn without_suffixes(mut name: &str) -> &str {
    while let Some((stem, last)) = name.rsplit_once('.')
        && matches!(last.as_bytes(), [b'i' | b'f' | b'p' | b'v', b'0'..=b'9', ..])
    {
        name = stem;
    }
    name
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.spelling())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Vector(lane, count) => write!(f, "<{count} x {lane}>"),
            Self::Pair(first, second) => write!(f, "{{ {first}, {second} }}"),
            Self::Array(member, count) => write!(f, "[{count} x {member}]"),
        }
    }
}

impl fmt::Display for IntPred {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.spelling())
    }
}
