//! What a round costs in scalar and in vector form, in instructions on the target.

use jib_ir::{BinOp, Block, CastOp, Function, Inst, Op, Scalar, Type, UnOp};

use super::REGISTER_BYTES;
use super::plan::Plan;
use super::vector_loop::VectorLoop;
use crate::VectorUnit;
use crate::analysis::{Frequencies, cost};
use crate::pattern::Pattern;

/// The instructions that fit in the time that a mispredicted branch takes.
const MISPREDICTION: f64 = 40.0;
/// The share of its runs in which a branch on data is taken to be mispredicted, without a profile.
const GUESSED_MISS_RATE: f64 = 0.1;

pub(super) fn of_scalar_round(func: &Function, frequencies: &Frequencies, plan: &Plan) -> f64 {
    let block_cost = |block: Block| {
        let work: u32 = func.insts(block).map(|inst| scalar_cost(func, inst)).sum();
        let is_latch = plan.kernels.iter().any(|lp| lp.back_edge.from == block);
        let rarest =
            func.edges(block).map(|edge| frequencies.probability(edge)).fold(0.5, f64::min);
        let miss_rate = match func.entry_count {
            _ if is_latch || func.edges(block).len() < 2 => 0.0,
            Some(_) => rarest / 2.0,
            None => rarest.min(GUESSED_MISS_RATE),
        };
        (f64::from(work) + miss_rate * MISPREDICTION) * per_round(frequencies, plan, block)
    };
    plan.body.blocks.iter().copied().map(block_cost).sum()
}

pub(super) fn of_vector_round(
    func: &Function,
    frequencies: &Frequencies,
    plan: &Plan,
    vector: &VectorLoop,
    unit: VectorUnit,
) -> f64 {
    let block_cost = |&(block, twin): &(Block, Block)| {
        let work: u32 = func.insts(block).map(|inst| vector_cost(func, inst, unit)).sum();
        f64::from(work) * per_round(frequencies, plan, twin).max(1.0)
    };
    vector.body.iter().map(block_cost).sum()
}

fn per_round(frequencies: &Frequencies, plan: &Plan, block: Block) -> f64 {
    frequencies.block(block) / frequencies.block(plan.lp.header).max(f64::MIN_POSITIVE)
}

fn scalar_cost(func: &Function, inst: Inst) -> u32 {
    match func.op(inst) {
        // These become part of an address or a load, or merge with a branch.
        Op::PtrAdd { .. } | Op::Cast(CastOp::SExt | CastOp::ZExt, _) | Op::Branch(_) => 0,
        Op::Binary(BinOp::FDiv, _) | Op::Unary(UnOp::Sqrt, _) => cost::latency(func, inst),
        op if op.is_count() => 2,
        _ => cost::size(func, inst),
    }
}

fn vector_cost(func: &Function, inst: Inst, unit: VectorUnit) -> u32 {
    let op = func.op(inst);
    let types = op
        .operands()
        .iter()
        .chain([&inst.value()])
        .map(|&value| func.ty(value))
        .collect::<Vec<Type>>();
    let Some(widest) =
        types.iter().copied().filter(|ty| ty.is_vector()).max_by_key(|ty| ty.bytes())
    else {
        return scalar_cost(func, inst);
    };
    let registers = match widest.lane() {
        Scalar::I1 => 2,
        _ => (widest.bytes() as u32).div_ceil(REGISTER_BYTES),
    };
    match *op {
        Op::Phi(_) | Op::Freeze(_) | Op::Cast(CastOp::Bitcast, _) => 0,
        Op::Cast(CastOp::SExt, mask) if func.ty(mask).bits() == 1 => 0,
        Op::Extract(..) | Op::Insert(..) | Op::Splat(_) => 2,
        Op::Shuffle(ref inputs, _)
            if unit == VectorUnit::Sse2 && func.ty(inputs[0]).bits() < 32 =>
        {
            3 * widest.member_count() as u32
        }
        Op::Shuffle(..) => 3 * registers,
        _ => registers * per_register(func, op, widest, unit),
    }
}

fn per_register(func: &Function, op: &Op, ty: Type, unit: VectorUnit) -> u32 {
    use BinOp::*;
    let (bits, is_old) = (ty.bits(), unit == VectorUnit::Sse2);
    let by_lane = 5 * 8 * REGISTER_BYTES / bits.max(8);
    match *op {
        Op::Binary(op, _) if op.is_division() => {
            if bits == 64 {
                by_lane + 8
            } else {
                10
            }
        }
        Op::Binary(Mul, factors) if bits == 64 => {
            match factors.iter().all(|&factor| func.as_extension(factor).is_some()) {
                true if !is_old => 1,
                _ => 9,
            }
        }
        Op::Binary(Mul, _) if bits == 8 || bits == 32 && is_old => 7,
        Op::Binary(Shl | LShr | AShr | Rotl, [_, count])
            if func.as_const(count).is_none()
                && !matches!(func.as_op(count), Some(Op::Splat(_))) =>
        {
            by_lane
        }
        Op::Binary(AShr, _) if bits == 64 => 6,
        Op::Binary(Shl | LShr | AShr, _) if bits == 8 => 4,
        Op::Binary(Rotl, _) => 4,
        Op::Binary(SMin | SMax | UMin | UMax, _) | Op::Unary(UnOp::Abs, _)
            if bits == 64 || is_old =>
        {
            5
        }
        Op::Binary(SMulHigh | UMulHigh | SAddSat | UAddSat | SSubSat | USubSat, _) if bits > 16 => {
            by_lane
        }
        Op::Binary(FDiv, _) | Op::Unary(UnOp::Sqrt, _) => 14,
        Op::Unary(UnOp::Ctlz | UnOp::Cttz | UnOp::Ctpop | UnOp::Bswap, _) => by_lane,
        Op::Unary(UnOp::Floor | UnOp::Ceil | UnOp::FTrunc, _) if is_old => 4 * by_lane,
        Op::Icmp(..) if bits == 64 && is_old => 8,
        Op::Icmp(pred, _) if !pred.is_signed() && !pred.is_equality() => 3,
        Op::Select(_) => {
            if is_old {
                3
            } else {
                2
            }
        }
        Op::Cast(CastOp::FpToSi, _) if ty.lane() != Scalar::I64 && bits == 32 => 8,
        Op::Cast(CastOp::FpToSi | CastOp::FpToUi, _) => by_lane + 4,
        Op::Cast(CastOp::SiToFp | CastOp::UiToFp, from) if func.ty(from).bits() == 64 => by_lane,
        Op::Cast(CastOp::UiToFp, _) => 8,
        Op::Cast(CastOp::Trunc | CastOp::FpTrunc, _) => 2,
        Op::Cast(CastOp::SExt | CastOp::ZExt, _) if is_old => 2,
        _ => 1,
    }
}
