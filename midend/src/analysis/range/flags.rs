//! The flags that an instruction would keep for all operands in their ranges.

use jib_ir::{BinOp, CastOp, Flags, Function, Inst, Int, Op, OverflowOp, Value};

use super::Range;

/// The signed and the unsigned way in which a sum, a difference or a product can overflow.
pub(crate) fn overflow_ops(op: BinOp) -> Option<[OverflowOp; 2]> {
    match op {
        BinOp::Add => Some([OverflowOp::SAdd, OverflowOp::UAdd]),
        BinOp::Sub => Some([OverflowOp::SSub, OverflowOp::USub]),
        BinOp::Mul => Some([OverflowOp::SMul, OverflowOp::UMul]),
        _ => None,
    }
}

/// The promises that an operation on scalar integers keeps, given the ranges of its operands.
pub(crate) fn kept_flags(func: &Function, inst: Inst, range: impl Fn(Value) -> Range) -> Flags {
    let fitting = |op: BinOp, a: Range, b: Range| {
        let ops = overflow_ops(op).into_iter().flatten();
        ops.filter(|&op| a.overflows(op, b) == Some(false)).map(OverflowOp::flag).collect()
    };
    let is_tracked =
        |&value: &Value| func.ty(value).is_int() && func.ty(value).bits() <= Range::MAX_WIDTH;
    match *func.op(inst) {
        _ if !func.operands(inst).first().is_some_and(is_tracked) => Flags::empty(),
        Op::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Mul), [a, b]) => {
            fitting(op, range(a), range(b))
        }
        Op::Binary(BinOp::Shl, [a, count]) => {
            let (width, most) = (func.ty(a).bits(), range(count).bounds(false).1);
            match (0..i128::from(width) - 1).contains(&most) {
                true => fitting(BinOp::Mul, range(a), Range::constant(Int::new(width, 1 << most))),
                false => Flags::empty(),
            }
        }
        Op::Cast(CastOp::ZExt | CastOp::UiToFp, a) if range(a).is_non_negative() => Flags::NNEG,
        Op::Cast(CastOp::Trunc, a) => {
            let (wide, narrow) = (range(a), Range::full(func.ty(inst.value()).bits()));
            let extensions = [(CastOp::SExt, Flags::NSW), (CastOp::ZExt, Flags::NUW)].into_iter();
            let undoing = extensions
                .filter(|&(op, _)| narrow.cast(op, Flags::empty(), wide.width()).covers(wide));
            undoing.map(|(_, flag)| flag).collect()
        }
        _ => Flags::empty(),
    }
}
