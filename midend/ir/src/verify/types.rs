//! The types and flags that each operation allows.

use smallvec::SmallVec;

use super::{Verdict, require};
use crate::{
    AtomicOp, BinOp, CastOp, Counted, Flags, Function, Inst, Intrinsic, Op, Param, Passing, Scalar,
    Signature, Type, UnOp,
};

pub(super) fn check(func: &Function, inst: Inst) -> Verdict {
    let (op, result) = (func.op(inst), func.ty(inst.value()));
    let args: SmallVec<Type, 4> = op.operands().iter().map(|&value| func.ty(value)).collect();
    require(!args.contains(&Type::Void), "an operand has no value")?;
    require(allowed_flags(op).contains(func.flags(inst.value())), "a flag is not allowed here")?;
    if let Op::Call(call) = op {
        check_signature(&call.signature)?;
    }
    require(
        is_well_typed(op, &args, result, func.signature()),
        "the types of the operands and the result do not suit the operation",
    )
}

pub(super) fn check_signature(signature: &Signature) -> Verdict {
    let Signature { params, result, .. } = signature;
    let suits = |param: &Param, is_result: bool| match param.passing {
        Passing::Plain => true,
        Passing::SignExtended | Passing::ZeroExtended => param.ty.is_int(),
        Passing::ByValue { .. } | Passing::ResultAddress => param.ty == Type::PTR && !is_result,
    };
    require(
        params.iter().all(|param| suits(param, false)) && suits(result, true),
        "only integers can be extended, and only pointer parameters be `byval` or `sret`",
    )?;
    let addresses = params.iter().filter(|param| param.passing == Passing::ResultAddress).count();
    require(
        addresses <= usize::from(result.ty == Type::Void),
        "a function with an `sret` parameter can have no other result",
    )
}

fn allowed_flags(op: &Op) -> Flags {
    use BinOp::*;
    match op {
        Op::Binary(Add | Sub | Mul | Shl, _) | Op::Cast(CastOp::Trunc, _) => {
            Flags::NSW | Flags::NUW
        }
        Op::Binary(SDiv | UDiv | LShr | AShr, _) => Flags::EXACT,
        Op::Binary(Or, _) => Flags::DISJOINT,
        Op::Unary(UnOp::Abs, _) => Flags::NSW,
        Op::Cast(CastOp::ZExt | CastOp::UiToFp, _) => Flags::NNEG,
        Op::Icmp(..) => Flags::SAMESIGN,
        Op::PtrAdd { .. } => Flags::INBOUNDS | Flags::NUW,
        _ => Flags::empty(),
    }
}

fn lane(ty: Type) -> Option<Scalar> {
    matches!(ty, Type::Scalar(_) | Type::Vector(..)).then(|| ty.lane())
}

fn has_ints(ty: Type) -> bool {
    lane(ty).is_some_and(Scalar::is_int)
}

fn has_floats(ty: Type) -> bool {
    lane(ty).is_some_and(Scalar::is_float)
}

fn has_pointers(ty: Type) -> bool {
    lane(ty) == Some(Scalar::Ptr)
}

fn is_well_typed(op: &Op, args: &[Type], result: Type, function: &Signature) -> bool {
    let all_like_result = || args.iter().all(|&arg| arg == result);
    let compares = || args[0] == args[1] && result == args[0].with_lane(Scalar::I1);
    let member = |index: u8| match args[0] {
        Type::Scalar(_) => None,
        whole => whole.member(index.into()).map(Type::Scalar),
    };
    let is_void = result == Type::Void;
    match op {
        Op::Phi(_) | Op::Freeze(_) => !is_void && all_like_result(),
        Op::Binary(op, _) => all_like_result() && binary_accepts(*op, result),
        Op::Unary(op, _) => all_like_result() && unary_accepts(*op, result),
        Op::Cast(op, _) => cast_accepts(*op, args[0], result),
        Op::Icmp(..) => (has_ints(args[0]) || has_pointers(args[0])) && compares(),
        Op::Fcmp(..) => has_floats(args[0]) && compares(),
        Op::Select(_) => {
            [Type::I1, result.with_lane(Scalar::I1)].contains(&args[0]) && args[1..] == [result; 2]
        }
        Op::Overflowing(..) => {
            args[0].is_int()
                && args[0] == args[1]
                && result == Type::Pair(args[0].lane(), Scalar::I1)
        }
        Op::Extract(_, index) => member(*index) == Some(result),
        Op::Insert(_, index) => args[0] == result && member(*index) == Some(args[1]),
        Op::Splat(_) => result.is_vector() && args[0] == result.lane().into(),
        Op::Shuffle(_, lanes) => {
            args[0].is_vector()
                && args[0] == args[1]
                && u8::try_from(lanes.len())
                    .is_ok_and(|n| result == Type::Vector(args[0].lane(), n))
                && lanes.iter().all(|&lane| usize::from(lane) < 2 * args[0].member_count())
        }
        Op::Reduce(op, _) => {
            op.is_associative()
                && args[0].is_vector()
                && result.is_int()
                && result.lane() == args[0].lane()
        }
        Op::PtrAdd { .. } => args == [Type::PTR, Type::I64] && result == Type::PTR,
        Op::Alloca { align, .. } => align.is_power_of_two() && result == Type::PTR,
        Op::Load { .. } => args[0] == Type::PTR && lane(result).is_some(),
        Op::Store { .. } => args[0] == Type::PTR && lane(args[1]).is_some() && is_void,
        Op::Intrinsic(which, _) => intrinsic_accepts(*which, args, result),
        Op::Call(call) => {
            let Signature { params, result: declared, variadic_after } = &*call.signature;
            args.first() == Some(&Type::PTR)
                && args[1..].iter().eq(params.iter().map(|param| &param.ty))
                && result == declared.ty
                && variadic_after.is_none_or(|named| named <= params.len())
        }
        Op::Check(..) => args[0].is_int() && args[0] != Type::I1 && args[0] == args[1] && is_void,
        Op::Assume(_) | Op::Branch(_) => args[0] == Type::I1 && is_void,
        Op::Switch(_, cases) => {
            args[0].is_int() && cases.iter().all(|case| case.width() == args[0].bits())
        }
        Op::Return(_) => args.first().copied().unwrap_or(Type::Void) == function.result.ty,
        Op::Jump | Op::Unreachable => is_void,
    }
}

fn binary_accepts(op: BinOp, ty: Type) -> bool {
    use BinOp::*;
    match op {
        FAdd | FSub | FMul | FDiv | CopySign => has_floats(ty),
        SMulHigh | UMulHigh => has_ints(ty) && (8..=64).contains(&ty.bits()),
        _ => has_ints(ty),
    }
}

fn unary_accepts(op: UnOp, ty: Type) -> bool {
    use UnOp::*;
    match op {
        Abs | Ctlz | Cttz | Ctpop => has_ints(ty),
        Bswap => has_ints(ty) && ty.bits() >= 16,
        FNeg | FAbs | Sqrt | Floor | Ceil | FTrunc => has_floats(ty),
    }
}

fn cast_accepts(op: CastOp, from: Type, to: Type) -> bool {
    let (Some(old), Some(new)) = (lane(from), lane(to)) else { return false };
    let converts = match op {
        CastOp::Trunc => old.is_int() && new.is_int() && new.bits() < old.bits(),
        CastOp::ZExt | CastOp::SExt => old.is_int() && new.is_int() && new.bits() > old.bits(),
        CastOp::FpTrunc => (old, new) == (Scalar::F64, Scalar::F32),
        CastOp::FpExt => (old, new) == (Scalar::F32, Scalar::F64),
        CastOp::FpToSi | CastOp::FpToUi => old.is_float() && new.is_int(),
        CastOp::SiToFp | CastOp::UiToFp => old.is_int() && new.is_float(),
        CastOp::PtrToInt => old == Scalar::Ptr && new.is_int(),
        CastOp::IntToPtr => old.is_int() && new == Scalar::Ptr,
        CastOp::Bitcast => {
            let size = |ty: Type| ty.bits() as usize * ty.member_count();
            return size(from) == size(to) && has_pointers(from) == has_pointers(to);
        }
    };
    converts && from.with_lane(new) == to
}

fn intrinsic_accepts(which: Intrinsic, args: &[Type], result: Type) -> bool {
    let is = |params: &[Type], returns: Type| args == params && result == returns;
    let is_word = |ty: Type| ty == Type::PTR || ty.is_int() && ty != Type::I1;
    let stored = args.get(1).copied().filter(|&ty| is_word(ty));
    match which {
        Intrinsic::Memcpy | Intrinsic::Memmove => {
            is(&[Type::PTR, Type::PTR, Type::I64], Type::Void)
        }
        Intrinsic::Memset => is(&[Type::PTR, Type::I8, Type::I64], Type::Void),
        Intrinsic::Count { of: Counted::Votes, .. } => {
            is(&[Type::PTR, Type::I64, Type::I64, Type::I64], Type::Void)
        }
        Intrinsic::Count { .. } => is(&[Type::PTR, Type::I64, Type::I64], Type::Void),
        Intrinsic::VaStart => is(&[Type::PTR], Type::Void),
        Intrinsic::FrameAddress | Intrinsic::ReturnAddress => is(&[], Type::PTR),
        Intrinsic::Trap | Intrinsic::Atomic(AtomicOp::Fence) => is(&[], Type::Void),
        Intrinsic::Atomic(AtomicOp::Load) => args == [Type::PTR] && is_word(result),
        Intrinsic::Atomic(AtomicOp::Store) => {
            stored.is_some_and(|ty| is(&[Type::PTR, ty], Type::Void))
        }
        Intrinsic::Atomic(AtomicOp::Exchange) => stored.is_some_and(|ty| is(&[Type::PTR, ty], ty)),
        Intrinsic::Atomic(AtomicOp::Modify(op)) => {
            matches!(op, BinOp::Add | BinOp::Sub | BinOp::And | BinOp::Or | BinOp::Xor)
                && stored.is_some_and(|ty| ty.is_int() && is(&[Type::PTR, ty], ty))
        }
        Intrinsic::Atomic(AtomicOp::CompareExchange) => {
            stored.is_some_and(|ty| is(&[Type::PTR, ty, ty], Type::Pair(ty.lane(), Scalar::I1)))
        }
    }
}
