//! The meaning of each scalar operation, for the constant folder and the interpreter alike.

use smallvec::SmallVec;

use crate::{
    BinOp, CastOp, Const, Flags, FloatPred, Function, Int, IntPred, Op, OverflowOp, Type, UnOp,
};

/// Why an operation gave no bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The result is poison.
    Poison,
    /// Executing the operation is undefined behaviour.
    Undefined,
}

/// The bits of a result, or why there are none.
pub type Outcome = Result<Int, Fault>;

/// The constant that an arithmetic operation of result type `ty` gives, if its operands are
/// constants. It leaves alone what is undefined, and NaN results, whose bits depend on the target.
pub fn fold(func: &Function, op: &Op, flags: Flags, ty: Type) -> Option<Const> {
    let bits = |&value| match func.as_const(value)? {
        Const::Bits(bits) => Some(bits),
        Const::Symbol(_) | Const::Poison => None,
    };
    let args: SmallVec<Int, 2> = match op {
        Op::Cast(CastOp::Bitcast, arg) if ty.is_vector() || func.ty(*arg).is_vector() => {
            return None;
        }
        Op::Binary(..) | Op::Unary(..) | Op::Cast(..) | Op::Icmp(..) | Op::Fcmp(..) => {
            op.operands().iter().map(bits).collect::<Option<_>>()?
        }
        _ => return None,
    };
    match apply(op, flags, ty.bits(), &args)? {
        Ok(result) if ty.lane().is_float() && result.float().is_nan() && !keeps_bits(op) => None,
        Ok(result) => Some(Const::Bits(result)),
        Err(Fault::Poison) => Some(Const::Poison),
        Err(Fault::Undefined) => None,
    }
}

fn keeps_bits(op: &Op) -> bool {
    matches!(
        op,
        Op::Cast(CastOp::Bitcast, _)
            | Op::Unary(UnOp::FNeg | UnOp::FAbs, _)
            | Op::Binary(BinOp::CopySign, _)
    )
}

/// One lane of a binary, unary, cast or comparing operation whose result has `width` bits.
pub fn apply(op: &Op, flags: Flags, width: u32, args: &[Int]) -> Option<Outcome> {
    Some(match (op, args) {
        (Op::Binary(op, _), &[a, b]) => binary(*op, flags, a, b),
        (Op::Unary(op, _), &[a]) => unary(*op, flags, a),
        (Op::Cast(op, _), &[a]) => cast(*op, flags, a, width),
        (Op::Icmp(pred, _), &[a, b]) => poison_if(
            flags.contains(Flags::SAMESIGN) && (a.signed() < 0) != (b.signed() < 0),
            Int::from_bool(compare(*pred, a, b)),
        ),
        (Op::Fcmp(pred, _), &[a, b]) => Ok(Int::from_bool(compare_floats(*pred, a, b))),
        _ => return None,
    })
}

fn poison_if(broken: bool, result: Int) -> Outcome {
    if broken { Err(Fault::Poison) } else { Ok(result) }
}

/// Whether the exact result of an operation does not fit.
pub fn overflows(op: OverflowOp, a: Int, b: Int) -> bool {
    let signed = |exact: Option<i128>| exact.is_none_or(|e| Int::new(a.width(), e).signed() != e);
    let unsigned =
        |exact: Option<u128>| exact.is_none_or(|e| e > Int::all_ones(a.width()).unsigned());
    match op {
        OverflowOp::SAdd => signed(a.signed().checked_add(b.signed())),
        OverflowOp::SSub => signed(a.signed().checked_sub(b.signed())),
        OverflowOp::SMul => signed(a.signed().checked_mul(b.signed())),
        OverflowOp::UAdd => unsigned(a.unsigned().checked_add(b.unsigned())),
        OverflowOp::USub => unsigned(a.unsigned().checked_sub(b.unsigned())),
        OverflowOp::UMul => unsigned(a.unsigned().checked_mul(b.unsigned())),
    }
}

/// A binary operation.
pub fn binary(op: BinOp, flags: Flags, a: Int, b: Int) -> Outcome {
    use OverflowOp::{SAdd, SMul, SSub, UAdd, UMul, USub};
    let width = a.width();
    let (ua, ub, sa, sb) = (a.unsigned(), b.unsigned(), a.signed(), b.signed());
    let bits = |bits: u128| Int::from_bits(width, bits);
    let wrapping = |result: u128, signed: OverflowOp, unsigned: OverflowOp| {
        let breaks = |op: OverflowOp| flags.contains(op.flag()) && overflows(op, a, b);
        poison_if(breaks(signed) || breaks(unsigned), bits(result))
    };
    let clamped = |exact: i128| {
        let (min, max) = (Int::signed_min(width).signed(), Int::signed_max(width).signed());
        Int::new(width, exact.clamp(min, max))
    };
    // A double holds over twice a float's digits, so rounding twice gives the right float.
    let float = |result: f64| Int::from_float(width, result);
    Ok(match op {
        BinOp::Add => wrapping(ua.wrapping_add(ub), SAdd, UAdd)?,
        BinOp::Sub => wrapping(ua.wrapping_sub(ub), SSub, USub)?,
        BinOp::Mul => wrapping(ua.wrapping_mul(ub), SMul, UMul)?,
        BinOp::SDiv | BinOp::UDiv | BinOp::SRem | BinOp::URem => divide(op, flags, a, b)?,
        BinOp::And => bits(ua & ub),
        BinOp::Or => poison_if(flags.contains(Flags::DISJOINT) && ua & ub != 0, bits(ua | ub))?,
        BinOp::Xor => bits(ua ^ ub),
        BinOp::Shl | BinOp::LShr | BinOp::AShr => shift(op, flags, a, b)?,
        BinOp::Rotl => match (ub % u128::from(width)) as u32 {
            0 => a,
            count => bits(ua << count | ua >> (width - count)),
        },
        BinOp::SMin => Int::new(width, sa.min(sb)),
        BinOp::SMax => Int::new(width, sa.max(sb)),
        BinOp::UMin => bits(ua.min(ub)),
        BinOp::UMax => bits(ua.max(ub)),
        BinOp::SAddSat => clamped(sa.saturating_add(sb)),
        BinOp::SSubSat => clamped(sa.saturating_sub(sb)),
        BinOp::UAddSat => bits(ua.saturating_add(ub).min(Int::all_ones(width).unsigned())),
        BinOp::USubSat => bits(ua.saturating_sub(ub)),
        BinOp::SMulHigh => Int::new(width, (sa * sb) >> width),
        BinOp::UMulHigh => bits((ua * ub) >> width),
        BinOp::FAdd => float(a.float() + b.float()),
        BinOp::FSub => float(a.float() - b.float()),
        BinOp::FMul => float(a.float() * b.float()),
        BinOp::FDiv => float(a.float() / b.float()),
        BinOp::CopySign => {
            let sign = Int::signed_min(width).unsigned();
            bits(ua & !sign | ub & sign)
        }
    })
}

fn divide(op: BinOp, flags: Flags, a: Int, b: Int) -> Outcome {
    let signed = matches!(op, BinOp::SDiv | BinOp::SRem);
    if b.is_zero() || signed && a == Int::signed_min(a.width()) && b.is_all_ones() {
        return Err(Fault::Undefined);
    }
    let (quotient, remainder) = match signed {
        true => ((a.signed() / b.signed()) as u128, (a.signed() % b.signed()) as u128),
        false => (a.unsigned() / b.unsigned(), a.unsigned() % b.unsigned()),
    };
    let result = if matches!(op, BinOp::SDiv | BinOp::UDiv) { quotient } else { remainder };
    poison_if(flags.contains(Flags::EXACT) && remainder != 0, Int::from_bits(a.width(), result))
}

fn shift(op: BinOp, flags: Flags, a: Int, count: Int) -> Outcome {
    let (width, count) = (a.width(), count.unsigned());
    if count >= width.into() {
        return Err(Fault::Poison);
    }
    if op == BinOp::Shl {
        let result = Int::from_bits(width, a.unsigned() << count);
        let broken = flags.contains(Flags::NSW) && result.signed() >> count != a.signed()
            || flags.contains(Flags::NUW) && result.unsigned() >> count != a.unsigned();
        return poison_if(broken, result);
    }
    let bits =
        if op == BinOp::AShr { (a.signed() >> count) as u128 } else { a.unsigned() >> count };
    let loses_bits = a.unsigned() & ((1 << count) - 1) != 0;
    poison_if(flags.contains(Flags::EXACT) && loses_bits, Int::from_bits(width, bits))
}

/// A unary operation.
pub fn unary(op: UnOp, flags: Flags, a: Int) -> Outcome {
    let (width, ua) = (a.width(), a.unsigned());
    let bits = |bits: u128| Int::from_bits(width, bits);
    let sign = Int::signed_min(width);
    Ok(match op {
        UnOp::Abs => {
            poison_if(flags.contains(Flags::NSW) && a == sign, bits(a.signed().unsigned_abs()))?
        }
        UnOp::Ctlz => bits((width - ua.bit_width()).into()),
        UnOp::Cttz => bits(ua.trailing_zeros().min(width).into()),
        UnOp::Ctpop => bits(ua.count_ones().into()),
        UnOp::Bswap => bits(ua.swap_bytes() >> (128 - width)),
        UnOp::FNeg => bits(ua ^ sign.unsigned()),
        UnOp::FAbs => bits(ua & !sign.unsigned()),
        UnOp::Sqrt => Int::from_float(width, a.float().sqrt()),
        UnOp::Floor => Int::from_float(width, a.float().floor()),
        UnOp::Ceil => Int::from_float(width, a.float().ceil()),
        UnOp::FTrunc => Int::from_float(width, a.float().trunc()),
    })
}

/// A conversion to a type of `width` bits.
pub fn cast(op: CastOp, flags: Flags, a: Int, width: u32) -> Outcome {
    if flags.contains(Flags::NNEG) && a.signed() < 0 {
        return Err(Fault::Poison);
    }
    let resized = Int::from_bits(width, a.unsigned());
    Ok(match op {
        CastOp::Trunc => poison_if(
            flags.contains(Flags::NSW) && resized.signed() != a.signed()
                || flags.contains(Flags::NUW) && resized.unsigned() != a.unsigned(),
            resized,
        )?,
        CastOp::ZExt | CastOp::PtrToInt | CastOp::IntToPtr | CastOp::Bitcast => resized,
        CastOp::SExt => Int::new(width, a.signed()),
        CastOp::FpTrunc | CastOp::FpExt => Int::from_float(width, a.float()),
        CastOp::FpToSi => {
            let (min, max) = (Int::signed_min(width).signed(), Int::signed_max(width).signed());
            Int::new(width, (a.float() as i128).clamp(min, max))
        }
        CastOp::FpToUi => {
            Int::from_bits(width, (a.float() as u128).min(Int::all_ones(width).unsigned()))
        }
        // Going through a double would round twice.
        CastOp::SiToFp if width == 32 => Int::from_float(32, (a.signed() as f32).into()),
        CastOp::UiToFp if width == 32 => Int::from_float(32, (a.unsigned() as f32).into()),
        CastOp::SiToFp => Int::from_float(64, a.signed() as f64),
        CastOp::UiToFp => Int::from_float(64, a.unsigned() as f64),
    })
}

/// A comparison of integers.
pub fn compare(pred: IntPred, a: Int, b: Int) -> bool {
    let order = match pred.is_signed() {
        true => a.signed().cmp(&b.signed()),
        false => a.unsigned().cmp(&b.unsigned()),
    };
    match pred {
        IntPred::Eq => order.is_eq(),
        IntPred::Ne => order.is_ne(),
        IntPred::Slt | IntPred::Ult => order.is_lt(),
        IntPred::Sle | IntPred::Ule => order.is_le(),
        IntPred::Sgt | IntPred::Ugt => order.is_gt(),
        IntPred::Sge | IntPred::Uge => order.is_ge(),
    }
}

/// A comparison of floats, given as their bits.
fn compare_floats(pred: FloatPred, a: Int, b: Int) -> bool {
    use FloatPred::*;
    let Some(order) = a.float().partial_cmp(&b.float()) else {
        return matches!(pred, Ueq | Une | Ult | Ule | Ugt | Uge | Uno);
    };
    match pred {
        Oeq | Ueq => order.is_eq(),
        One | Une => order.is_ne(),
        Olt | Ult => order.is_lt(),
        Ole | Ule => order.is_le(),
        Ogt | Ugt => order.is_gt(),
        Oge | Uge => order.is_ge(),
        Ord => true,
        Uno => false,
    }
}
