//! What instructions cost, once Cranelift has compiled them.

use jib_ir::{BinOp, Block, CastOp, Function, Inst, Op, UnOp};

use crate::profile::counter::serves_count;

/// About how many machine instructions an instruction becomes. This is the price of a copy.
pub fn size(func: &Function, inst: Inst) -> u32 {
    match *func.op(inst) {
        Op::Phi(_) | Op::Jump | Op::Unreachable | Op::Assume(_) | Op::Alloca { .. } => 0,
        Op::Freeze(_) => 0,
        Op::Select(_) | Op::Cast(CastOp::ZExt, _) | Op::Intrinsic(..)
            if serves_count(func, inst) =>
        {
            0
        }
        Op::Cast(CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr, from) => {
            func.ty(from).is_vector().into()
        }
        Op::Extract(from, _) | Op::Insert([from, _], _) => func.ty(from).is_vector().into(),
        // A constant offset becomes part of the access.
        Op::PtrAdd { args: [_, index], .. } => func.as_int(index).is_none().into(),
        Op::Binary(op, _) if op.is_division() => 3,
        Op::Overflowing(..) | Op::Check(..) => 2,
        Op::Reduce(..) | Op::Intrinsic(..) => 4,
        Op::Call(ref call) => 2 + call.args().len() as u32,
        Op::Switch(_, ref cases) => 2 + cases.len() as u32,
        Op::Binary(..) | Op::Unary(..) | Op::Cast(..) | Op::Icmp(..) | Op::Fcmp(..) => 1,
        Op::Select(_) | Op::Splat(_) | Op::Shuffle(..) | Op::Load { .. } | Op::Store { .. } => 1,
        Op::Branch(_) | Op::Return(_) => 1,
    }
}

/// The [`size`] of a whole block.
pub fn block_size(func: &Function, block: Block) -> u32 {
    func.insts(block).map(|inst| size(func, inst)).sum()
}

/// The [`size`] of a whole function.
pub fn function_size(func: &Function) -> u32 {
    func.blocks().map(|block| block_size(func, block)).sum()
}

/// About how many cycles pass until an instruction's result is ready. This is the price of running
/// it needlessly.
pub fn latency(func: &Function, inst: Inst) -> u32 {
    use CastOp::{FpExt, FpToSi, FpToUi, FpTrunc, SiToFp, UiToFp};
    match *func.op(inst) {
        Op::Binary(op, [_, divisor]) if op.is_division() => match func.as_const(divisor) {
            Some(_) => 6,
            None => 20,
        },
        Op::Binary(BinOp::FDiv, _) | Op::Unary(UnOp::Sqrt, _) => 14,
        Op::Binary(BinOp::Mul | BinOp::SMulHigh | BinOp::UMulHigh, _) => 3,
        Op::Binary(BinOp::FAdd | BinOp::FSub | BinOp::FMul, _) | Op::Fcmp(..) => 3,
        Op::Unary(UnOp::Floor | UnOp::Ceil | UnOp::FTrunc, _) => 8,
        Op::Cast(FpExt | FpTrunc | SiToFp | UiToFp, _) | Op::Load { .. } => 4,
        Op::Cast(FpToSi | FpToUi, _) => 6,
        ref op if op.is_call_like() => 20,
        Op::Switch(..) => 6,
        _ => size(func, inst),
    }
}
