//! Finds a constant or an existing value that an operation equals.
//!
//! No instruction is created, and only the operands and their operands are looked at, so it is
//! cheap enough to run on every copy. The answer may be less poisonous than the operation.

use jib_ir::{
    BinOp, Block, CastOp, CheckKind, CheckTest, Const, Flags, Function, Inst, Int, IntPred, Op,
    OverflowOp, Type, UnOp, Value, eval,
};

use crate::pattern::Pattern;

/// What an operation equals.
#[derive(Clone, Copy)]
enum Answer {
    Value(Value),
    Const(Const),
}

/// The value that an instruction can be replaced by. The caller does the replacing.
pub fn simplify(func: &mut Function, inst: Inst) -> Option<Value> {
    let (value, ty) = (inst.value(), func.ty(inst.value()));
    let answer = match func.op(inst) {
        Op::Phi(inputs) => phi(func, value, inputs),
        op => find(func, op, func.flags(value), ty),
    };
    Some(answer?.into_value(func, ty)).filter(|&simpler| simpler != value)
}

/// Like [`simplify`], for an operation that is not in the function.
pub fn simplify_op(func: &mut Function, op: &Op, flags: Flags, ty: Type) -> Option<Value> {
    Some(find(func, op, flags, ty)?.into_value(func, ty))
}

/// Whether the operands of a check show at a glance that it passes.
pub fn check_always_passes(func: &Function, kind: CheckKind, [first, second]: [Value; 2]) -> bool {
    let (a, b) = (func.as_int(first), func.as_int(second));
    match kind.test() {
        CheckTest::Holds(pred) => compare(func, pred, first, second) == Some(true),
        CheckTest::Fits(op) => overflows(func, op, [first, second]) == Some(false),
        CheckTest::QuotientFits => {
            a.is_some_and(|a| a != Int::signed_min(a.width()))
                || b.is_some_and(|b| !b.is_all_ones())
        }
    }
}

/// Simplifies the instructions of a block in order, and removes those that have an answer and the
/// checks that plainly pass.
pub fn simplify_block(func: &mut Function, block: Block) {
    let mut next = func.first_inst(block);
    while let Some(inst) = next {
        next = func.next_inst(inst);
        if let Op::Check(kind, args) = *func.op(inst) {
            if check_always_passes(func, kind, args) {
                func.remove_inst(inst);
            }
        } else if let Some(simpler) = simplify(func, inst) {
            func.replace_inst(inst, simpler);
        }
    }
}

impl Answer {
    fn into_value(self, func: &mut Function, ty: Type) -> Value {
        match self {
            Self::Value(value) => value,
            Self::Const(constant) => func.constant(ty, constant),
        }
    }

    fn int(ty: Type, value: i128) -> Self {
        Self::Const(Const::Bits(Int::new(ty.bits(), value)))
    }
}

fn is_poison(func: &Function, value: Value) -> bool {
    func.as_const(value) == Some(Const::Poison)
}

fn find(func: &Function, op: &Op, flags: Flags, ty: Type) -> Option<Answer> {
    if let Op::Binary(..) | Op::Unary(..) | Op::Cast(..) | Op::Icmp(..) | Op::Fcmp(..) = op {
        if op.operands().iter().any(|&operand| is_poison(func, operand)) {
            return Some(Answer::Const(Const::Poison));
        }
        if let Some(constant) = eval::fold(func, op, flags, ty) {
            return Some(Answer::Const(constant));
        }
    }
    match *op {
        Op::Binary(op, args) if ty.lane().is_float() => float_binary(func, op, args),
        Op::Binary(op, [a, b]) => binary(func, op, a, b, ty)
            .or_else(|| op.is_commutative().then(|| binary(func, op, b, a, ty))?),
        Op::Unary(op, operand) => unary(func, op, operand).map(Answer::Value),
        Op::Cast(op, operand) => cast(func, op, operand, ty).map(Answer::Value),
        Op::Icmp(pred, [a, b]) => match compare(func, pred, a, b) {
            Some(holds) => Some(Answer::int(ty, holds.into())),
            None => tested_condition(func, pred, a, b).map(Answer::Value),
        },
        Op::Select(args) => select(func, args).map(Answer::Value),
        Op::Freeze(operand) => freeze(func, operand, ty),
        Op::Extract(whole, index) => extract(func, whole, index),
        Op::Splat(lane) => {
            func.as_const(lane).filter(|c| !matches!(c, Const::Symbol(_))).map(Answer::Const)
        }
        Op::PtrAdd { args: [base, index], scale, .. } => {
            (scale == 0 || func.is_int(index, 0)).then_some(Answer::Value(base))
        }
        _ => None,
    }
}

fn phi(func: &Function, phi: Value, inputs: &[Value]) -> Option<Answer> {
    let mut others =
        inputs.iter().copied().filter(|&input| input != phi && !is_poison(func, input));
    let Some(only) = others.next() else { return Some(Answer::Const(Const::Poison)) };
    // An instruction need not dominate the edges on which the phi reads poison.
    let is_available =
        || func.as_inst(only).is_none() || !inputs.iter().any(|&v| is_poison(func, v));
    (others.all(|input| input == only) && is_available()).then_some(Answer::Value(only))
}

/// Looks at the operands in this order only.
fn binary(func: &Function, op: BinOp, a: Value, b: Value, ty: Type) -> Option<Answer> {
    use BinOp::*;
    if let Some(constant) = func.lane_int(b) {
        return with_constant(func, op, a, constant, ty);
    }
    let contains = |whole: Value, op: BinOp, part: Value| {
        func.as_binary(whole, op).is_some_and(|parts| parts.contains(&part))
    };
    // The operand of `whole` that is not `part`.
    let rest = |whole: Value, op: BinOp, part: Value| match func.as_binary(whole, op)? {
        [x, y] if x == part => Some(Answer::Value(y)),
        [x, y] => (y == part).then_some(Answer::Value(x)),
    };
    let is_complement = func.as_not(a) == Some(b);
    match op {
        Sub | Xor | SRem | URem | SSubSat | USubSat if a == b => Some(Answer::int(ty, 0)),
        And | Or | SMin | SMax | UMin | UMax if a == b => Some(Answer::Value(a)),
        SDiv | UDiv if a == b => Some(Answer::int(ty, 1)),
        SDiv | UDiv | SRem | URem | Shl | LShr | AShr | Rotl if func.is_int(a, 0) => {
            Some(Answer::Value(a))
        }
        AShr | Rotl if func.is_int(a, -1) => Some(Answer::Value(a)),
        And if is_complement => Some(Answer::int(ty, 0)),
        Or | Xor | Add if is_complement => Some(Answer::int(ty, -1)),
        And | Or | SMin | SMax | UMin | UMax if contains(a, op, b) => Some(Answer::Value(a)),
        And => contains(a, Or, b).then_some(Answer::Value(b)),
        Or => contains(a, And, b).then_some(Answer::Value(b)),
        Xor => rest(a, Xor, b),
        Add => func.as_binary(a, Sub).filter(|&[_, y]| y == b).map(|[x, _]| Answer::Value(x)),
        Sub => rest(a, Add, b).or_else(|| {
            func.as_binary(b, Sub).filter(|&[x, _]| x == a).map(|[_, y]| Answer::Value(y))
        }),
        SRem | URem => func.as_binary(a, op).filter(|&[_, y]| y == b).map(|_| Answer::Value(a)),
        _ => None,
    }
}

fn with_constant(func: &Function, op: BinOp, a: Value, b: Int, ty: Type) -> Option<Answer> {
    use BinOp::*;
    let (same, constant) = (Some(Answer::Value(a)), Some(Answer::Const(Const::Bits(b))));
    let (is_min, is_max) = (b == Int::signed_min(b.width()), b == Int::signed_max(b.width()));
    // The `x` of `inner(x, b)`, if that has the flag.
    let undone = |inner: BinOp, flag: Flags| {
        let (x, amount) = func.as_binary_imm(a, inner)?;
        (amount == b && func.flags(a).contains(flag)).then_some(Answer::Value(x))
    };
    match op {
        Add | Sub | Or | Xor | Shl | LShr | AShr | Rotl | UMax if b.is_zero() => same,
        SAddSat | UAddSat | SSubSat | USubSat if b.is_zero() => same,
        Mul | And | UMin | SMulHigh | UMulHigh if b.is_zero() => constant,
        Mul | SDiv | UDiv if b.unsigned() == 1 => same,
        SRem | URem if b.unsigned() == 1 => Some(Answer::int(ty, 0)),
        SRem if b.is_all_ones() => Some(Answer::int(ty, 0)),
        And | UMin if b.is_all_ones() => same,
        Or | UMax if b.is_all_ones() => constant,
        SMin | SMax if is_min || is_max => [constant, same][usize::from(is_max == (op == SMin))],
        Shl | LShr | AShr if b.unsigned() >= b.width().into() => Some(Answer::Const(Const::Poison)),
        Xor => undone(Xor, Flags::empty()),
        Sub => undone(Add, Flags::empty()),
        LShr => undone(Shl, Flags::NUW),
        AShr => undone(Shl, Flags::NSW),
        Shl => undone(LShr, Flags::EXACT).or_else(|| undone(AShr, Flags::EXACT)),
        SDiv => undone(Mul, Flags::NSW),
        UDiv => undone(Mul, Flags::NUW),
        Mul => undone(SDiv, Flags::EXACT).or_else(|| undone(UDiv, Flags::EXACT)),
        And | Or | SRem | URem | SMin | SMax | UMin | UMax => undone(op, Flags::empty()).and(same),
        _ => None,
    }
}

/// Only identities that keep every result, signed zeros included.
fn float_binary(func: &Function, op: BinOp, [a, b]: [Value; 2]) -> Option<Answer> {
    let Const::Bits(bits) = func.as_const(b)? else { return None };
    let identity = match op {
        BinOp::FAdd => -0.0,
        BinOp::FSub => 0.0,
        BinOp::FMul | BinOp::FDiv => 1.0,
        _ => return None,
    };
    (bits == Int::from_float(bits.width(), identity)).then_some(Answer::Value(a))
}

fn unary(func: &Function, op: UnOp, operand: Value) -> Option<Value> {
    use UnOp::*;
    let &Op::Unary(inner, source) = func.as_op(operand)? else { return None };
    match (op, inner) {
        (Bswap, Bswap) | (FNeg, FNeg) => Some(source),
        (Abs, Abs) | (FAbs, FAbs) | (Floor | Ceil | FTrunc, Floor | Ceil | FTrunc) => Some(operand),
        _ => None,
    }
}

fn cast(func: &Function, op: CastOp, operand: Value, ty: Type) -> Option<Value> {
    use CastOp::*;
    if op == Bitcast && func.ty(operand) == ty {
        return Some(operand);
    }
    let &Op::Cast(inner, source) = func.as_op(operand)? else { return None };
    let is_undone = match (op, inner) {
        (Trunc, ZExt | SExt) | (FpTrunc, FpExt) | (Bitcast, Bitcast) => true,
        (ZExt, Trunc) => func.flags(operand).contains(Flags::NUW),
        (SExt, Trunc) => func.flags(operand).contains(Flags::NSW),
        (PtrToInt, IntToPtr) | (IntToPtr, PtrToInt) => func.ty(operand).bits() == 64,
        _ => false,
    };
    (is_undone && func.ty(source) == ty).then_some(source)
}

fn compare(func: &Function, pred: IntPred, a: Value, b: Value) -> Option<bool> {
    if a == b {
        let any = Int::from_bool(false);
        return Some(eval::compare(pred, any, any));
    }
    let (pred, variable, constant) = match (func.lane_int(a), func.lane_int(b)) {
        (Some(a), Some(b)) => return Some(eval::compare(pred, a, b)),
        (None, Some(b)) => (pred, a, b),
        (Some(a), None) => (pred.swapped(), b, a),
        (None, None) => return None,
    };
    let width = constant.width();
    if pred.is_equality() {
        let is_slot = matches!(func.as_op(variable), Some(Op::Alloca { .. }));
        return (is_slot && constant.is_zero()).then_some(pred == IntPred::Ne);
    }
    // An ordering is decided if it gives one answer at both ends of the type.
    let ends = match pred.is_signed() {
        true => [Int::signed_min(width), Int::signed_max(width)],
        false => [Int::new(width, 0), Int::all_ones(width)],
    };
    let [low, high] = ends.map(|end| eval::compare(pred, end, constant));
    (low == high).then_some(low)
}

/// The condition that a comparison merely repeats, as in `zext(c) != 0`.
fn tested_condition(func: &Function, pred: IntPred, a: Value, b: Value) -> Option<Value> {
    let constant = func.lane_int(b)?;
    let (condition, if_true) = match func.as_extension(a) {
        Some((narrow, signed)) => (narrow, if signed { -1 } else { 1 }),
        None => (a, 1),
    };
    let holds_for = |value: i128| eval::compare(pred, Int::new(constant.width(), value), constant);
    (func.ty(condition).bits() == 1 && holds_for(if_true) && !holds_for(0)).then_some(condition)
}

fn select(func: &Function, [condition, yes, no]: [Value; 3]) -> Option<Value> {
    if let Some(known) = func.lane_int(condition) {
        return Some(if known.is_zero() { no } else { yes });
    }
    if yes == no || is_poison(func, no) || is_poison(func, condition) {
        return Some(yes);
    }
    if is_poison(func, yes) {
        return Some(no);
    }
    if func.ty(yes) == func.ty(condition)
        && (func.is_int(yes, -1) || yes == condition)
        && (func.is_int(no, 0) || no == condition)
    {
        return Some(condition);
    }
    // Equal pointers may belong to different objects, so this is for integers only.
    let (pred, args) = func.as_icmp(condition)?;
    (pred.is_equality() && func.ty(yes).is_int() && (args == [yes, no] || args == [no, yes]))
        .then_some(if pred == IntPred::Eq { no } else { yes })
}

fn freeze(func: &Function, operand: Value, ty: Type) -> Option<Answer> {
    match func.as_const(operand) {
        Some(Const::Poison) => {
            matches!(ty, Type::Scalar(_) | Type::Vector(..)).then(|| Answer::int(ty, 0))
        }
        Some(_) => Some(Answer::Value(operand)),
        None => matches!(func.as_op(operand)?, Op::Freeze(_) | Op::Alloca { .. })
            .then_some(Answer::Value(operand)),
    }
}

fn extract(func: &Function, mut whole: Value, index: u8) -> Option<Answer> {
    for _ in 0..func.ty(whole).member_count() {
        match func.as_op(whole) {
            Some(&Op::Insert([_, member], at)) if at == index => {
                return Some(Answer::Value(member));
            }
            Some(&Op::Insert([rest, _], _)) => whole = rest,
            _ => break,
        }
    }
    match func.as_op(whole) {
        None => func.as_const(whole).map(Answer::Const),
        Some(&Op::Splat(lane)) => Some(Answer::Value(lane)),
        Some(&Op::Overflowing(op, args)) if index == 1 => {
            overflows(func, op, args).map(|answer| Answer::int(Type::I1, answer.into()))
        }
        Some(&Op::Overflowing(op, args)) => {
            find(func, &Op::Binary(op.wrapping(), args), Flags::empty(), func.ty(args[0]))
        }
        Some(_) => None,
    }
}

fn overflows(func: &Function, op: OverflowOp, [a, b]: [Value; 2]) -> Option<bool> {
    if let Some((a, b)) = func.as_int(a).zip(func.as_int(b)) {
        return Some(eval::overflows(op, a, b));
    }
    let either = |constant: i128| func.is_int(a, constant) || func.is_int(b, constant);
    let fits = match op.wrapping() {
        BinOp::Add => either(0),
        BinOp::Sub => a == b || func.is_int(b, 0),
        _ => either(0) || either(1),
    };
    fits.then_some(false)
}
