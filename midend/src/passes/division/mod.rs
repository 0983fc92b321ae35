//! Replaces division by a constant with multiplication, and shares work between `/` and `%`.
//!
//! ```text
//! q = x / 10;  r = x % 10      =>      q = (x * 0xCCCCCCCD) >> 35;  r = x - q * 10
//! ```
//!
//! Cranelift does none of this unasked. The pass runs late, because the prover understands a
//! division and not its expansion.

mod quotient;
mod signs;

use jib_ir::{BinOp, Builder, Dominators, Flags, Function, Inst, Int, IntPred, Op, Value};
use rustc_hash::FxHashMap;

use super::Pass;
use crate::pattern::Pattern;
use crate::{Event, PassContext};

pub(crate) const PASS: Pass = Pass::function("expand-division", run);

/// The dividend, the divisor and whether they are signed.
type Operands = (Value, Value, bool);

fn run(func: &mut Function, cx: &mut PassContext) {
    let divisions: Vec<Inst> = func.all_insts().filter(|&inst| is_division(func, inst)).collect();
    if divisions.is_empty() {
        return;
    }
    if !cx.options.optimize_size {
        signs::split(func, cx, &divisions);
    }
    let dominators = cx.dominators(func);
    let insts = dominators.preorder().into_iter().flat_map(|block| func.insts(block));
    let divisions: Vec<Inst> = insts.filter(|&inst| is_division(func, inst)).collect();
    let mut earlier: FxHashMap<Operands, Value> = FxHashMap::default();
    for inst in divisions {
        if cx.permit(Event::Other("divisions seen"), func.loc(inst))
            && let Some(result) = expand(func, &dominators, inst, &mut earlier)
        {
            func.replace_inst(inst, result);
        }
    }
}

fn is_division(func: &Function, inst: Inst) -> bool {
    matches!(func.op(inst), Op::Binary(op, _) if op.is_division())
}

/// The value that takes a division's place, if any.
///
/// `earlier` holds for some operands the latest quotient, or else the latest remainder instruction.
fn expand(
    func: &mut Function,
    dominators: &Dominators,
    inst: Inst,
    earlier: &mut FxHashMap<Operands, Value>,
) -> Option<Value> {
    let Op::Binary(op, [dividend, divisor]) = *func.op(inst) else {
        unreachable!("it is a division")
    };
    let signed = matches!(op, BinOp::SDiv | BinOp::SRem);
    let (is_remainder, flags) = (matches!(op, BinOp::SRem | BinOp::URem), func.flags(inst.value()));
    let constant =
        func.lane_int(divisor).filter(|divisor| divisor.width() > 1 && !divisor.is_zero());
    if let Some(constant) = constant {
        if flags.contains(Flags::EXACT) {
            return Some(quotient::exact(
                &mut Builder::before(func, inst),
                dividend,
                constant,
                signed,
            ));
        }
        if op == BinOp::URem && test_divisibility(func, inst, dividend, constant) {
            // Nothing reads the remainder any more, so any value will do.
            return Some(dividend);
        }
    }
    let key = (dividend, divisor, signed);
    let is_above = |&value: &Value| {
        func.def_block(value).is_none_or(|home| dominators.dominates(home, func.block_of(inst)))
    };
    let known =
        earlier.get(&key).copied().filter(is_above).map(|known| as_quotient(func, known, key));
    let expanded =
        || quotient::truncated(&mut Builder::before(func, inst), dividend, constant?, signed);
    let Some(quotient) = known.or_else(expanded) else {
        if flags.is_empty() {
            earlier.insert(key, inst.value());
        }
        return None;
    };
    if quotient != dividend {
        earlier.insert(key, quotient);
    }
    Some(if is_remainder {
        remainder(&mut Builder::before(func, inst), dividend, divisor, quotient)
    } else {
        quotient
    })
}

/// The quotient for an entry of the table. A remainder instruction is made to yield one first.
fn as_quotient(func: &mut Function, known: Value, (dividend, divisor, signed): Operands) -> Value {
    let (quotient_op, remainder_op) =
        if signed { (BinOp::SDiv, BinOp::SRem) } else { (BinOp::UDiv, BinOp::URem) };
    let is_remainder = func.as_binary(known, remainder_op) == Some([dividend, divisor]);
    let Some(inst) = func.as_inst(known).filter(|_| is_remainder) else { return known };
    let build = &mut Builder::before(func, inst);
    let quotient = build.binary(quotient_op, dividend, divisor);
    let rest = remainder(build, dividend, divisor, quotient);
    func.replace_inst(inst, rest);
    quotient
}

fn remainder(build: &mut Builder, dividend: Value, divisor: Value, quotient: Value) -> Value {
    let product = match build.func.lane_int(divisor).and_then(Int::exact_log2) {
        Some(count) => build.binary_imm(BinOp::Shl, quotient, count.into()),
        None => build.binary(BinOp::Mul, quotient, divisor),
    };
    build.binary(BinOp::Sub, dividend, product)
}

/// Rewrites the only user of an unsigned remainder, if that compares it with zero. Multiplying by
/// the divisor's inverse maps its multiples, and only them, to their quotients.
fn test_divisibility(func: &mut Function, inst: Inst, dividend: Value, divisor: Int) -> bool {
    let Some(user) = func.users(inst.value()).next().filter(|_| func.has_one_use(inst.value()))
    else {
        return false;
    };
    let Some((pred, [_, zero])) = func.as_icmp(user.value()) else { return false };
    if !pred.is_equality()
        || !func.is_int(zero, 0)
        || func.ty(dividend).is_vector()
        || divisor.width() > 64
    {
        return false;
    }
    let (width, twos) = (divisor.width(), divisor.unsigned().trailing_zeros());
    let build = &mut Builder::before(func, inst);
    let mut mapped = build.binary_imm(
        BinOp::Mul,
        dividend,
        quotient::inverse(divisor.unsigned() >> twos) as i128,
    );
    if twos > 0 {
        mapped = build.binary_imm(BinOp::Rotl, mapped, (width - twos).into());
    }
    let most = build.int(
        build.func.ty(dividend),
        (Int::all_ones(width).unsigned() / divisor.unsigned()) as i128,
    );
    func.replace_op(
        user,
        Op::Icmp(if pred == IntPred::Eq { IntPred::Ule } else { IntPred::Ugt }, [mapped, most]),
    );
    true
}
