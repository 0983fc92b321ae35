//! Keeps narrow integers extended to 64 bits, where that is free, so that an index
//! needs no instruction to extend it.
//!
//! ```text
//! loop: mov  eax, edx                     loop: mov  edx, [rsi + rdx*4]
//!       mov  edx, [rsi + rax*4]     =>
//! ```
//!
//! Cranelift sees that an extension is needless only right behind the instruction that made the
//! value. Here that knowledge also passes through phis, selects and the steps of counters. The two
//! forms of a value disagree only if it is a poison `i32`, and a `freeze` keeps just the narrow one.

use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use cranelift_entity::SecondaryMap;
use jib_ir::{BinOp, CastOp, Flags, Function, Inst, Op, Type, Value};
use smallvec::SmallVec;

use super::Translator;

/// Only the latest few users of a value are looked at.
const USERS_SEEN: usize = 16;
/// Larger webs of phis are left narrow.
const MAX_WEB: usize = 48;

/// For the values that are computed in 64 bits, whether they are extended with their sign.
pub(super) type Widened = SecondaryMap<Value, Option<bool>>;

/// Picks the phis and selects that save more extensions than their inputs cost.
pub(super) fn choose_widened(func: &Function) -> Widened {
    let mut widened = Widened::new();
    let hot_blocks = func.blocks().filter(|&block| func.heat(block) > 0.0);
    for inst in hot_blocks.flat_map(|block| func.insts(block)) {
        let root = inst.value();
        if matches!(func.op(inst), Op::Phi(_) | Op::Select(_))
            && widened[root].is_none()
            && let Some(signed) = wanted_extension(func, root)
            && let Some(web) = paying_web(func, &widened, inst, signed)
        {
            web.into_iter().for_each(|member| widened[member.value()] = Some(signed));
        }
    }
    widened
}

/// Whether the first user that extends a narrow integer does so with its sign.
pub(super) fn wanted_extension(func: &Function, value: Value) -> Option<bool> {
    matches!(func.ty(value), Type::I8 | Type::I16 | Type::I32).then_some(())?;
    func.users(value).take(USERS_SEEN).find_map(|user| extension_by(func, user))
}

fn extension_by(func: &Function, user: Inst) -> Option<bool> {
    match *func.op(user) {
        _ if func.ty(user.value()) == Type::I128 => None,
        Op::Cast(CastOp::ZExt, _) | Op::Switch(..) => Some(false),
        Op::Cast(CastOp::SExt, _) => Some(true),
        _ => None,
    }
}

/// The instructions that would have to give their result extended along with `root`.
fn paying_web(
    func: &Function,
    widened: &Widened,
    root: Inst,
    signed: bool,
) -> Option<SmallVec<Inst, 8>> {
    let heat = |inst: Inst| func.heat(func.block_of(inst));
    let mut web: SmallVec<Inst, 8> = SmallVec::from([root]);
    let (mut next, mut gain) = (0, 0.0);
    while let Some(&member) = web.get(next) {
        next += 1;
        let users = func.users(member.value()).take(USERS_SEEN);
        let is_served = |&user: &Inst| {
            extension_by(func, user)
                .is_some_and(|own| own == signed || func.flags(user.value()).contains(Flags::NNEG))
        };
        gain += users.filter(is_served).map(heat).sum::<f32>();
        let (inputs, edges) = match func.op(member) {
            Op::Phi(_) => (func.operands(member), func.preds(func.block_of(member))),
            Op::Select(args) => (&args[1..], &[][..]),
            Op::Load { .. } => continue,
            _ => (func.operands(member), &[][..]),
        };
        (inputs.len() <= MAX_WEB && web.len() <= MAX_WEB).then_some(())?;
        for (index, &input) in inputs.iter().enumerate() {
            match func.as_inst(input) {
                _ if widened[input] == Some(signed) || comes_extended(func, input, signed) => {}
                Some(inst) if web.contains(&inst) => {}
                Some(inst) if widened[input].is_none() && can_widen(func, inst, signed) => {
                    web.push(inst);
                }
                _ => {
                    let before = edges.get(index).map_or(f32::MAX, |edge| func.heat(edge.from));
                    gain -= heat(member).min(before);
                }
            }
        }
    }
    (gain > 0.0).then_some(web)
}

/// Whether an instruction can give an extended result at no cost, if its operands are extended.
fn can_widen(func: &Function, inst: Inst, signed: bool) -> bool {
    let value = inst.value();
    match *func.op(inst) {
        Op::Phi(_) | Op::Select(_) => true,
        Op::Load { .. } => wanted_extension(func, value).is_none_or(|own| own == signed),
        Op::Binary(BinOp::Add, [_, step]) => {
            signed
                && func.ty(value) == Type::I32
                && func.as_int(step).is_some()
                && func.flags(value).contains(Flags::NSW)
        }
        _ => false,
    }
}

/// Whether extending a value takes no instruction in any case.
fn comes_extended(func: &Function, value: Value, signed: bool) -> bool {
    use BinOp::{Add, And, LShr, Mul, Or, Shl, Sub, Xor};
    let Some(inst) = func.as_inst(value) else { return func.as_const(value).is_some() };
    // Cranelift does not know as much of an operation that is done by its check.
    let is_checked =
        || func.prev_inst(inst).is_some_and(|it| func.operands(it) == func.operands(inst));
    match *func.op(inst) {
        Op::Cast(CastOp::ZExt, _) => true,
        Op::Cast(CastOp::SExt, _) => signed,
        Op::Cast(CastOp::Trunc, _) => is_lossless_truncation(func, inst, signed),
        Op::Binary(Add | Sub | Mul | And | Or | Xor | Shl | LShr, _) => {
            !signed && func.ty(value) == Type::I32 && !is_checked()
        }
        _ => false,
    }
}

/// Whether the operand of a truncation is the extension of its result.
pub(super) fn is_lossless_truncation(func: &Function, inst: Inst, signed: bool) -> bool {
    (func.ty(func.operands(inst)[0]), func.ty(inst.value())) == (Type::I64, Type::I32)
        && func.flags(inst.value()).contains(if signed { Flags::NSW } else { Flags::NUW })
}

impl Translator<'_> {
    /// The low part of a 64-bit register that is known to be the extension of that part.
    pub(super) fn low_part(
        &mut self,
        wide: clif::Value,
        ty: clif::Type,
        signed: bool,
    ) -> clif::Value {
        if ty == types::I64 {
            return wide;
        }
        let narrow = self.ins().ireduce(ty, wide);
        self.extensions.insert((narrow, signed), wide);
        narrow
    }

    /// An integer extended to a wider type of at most 64 bits.
    pub(super) fn extended(&mut self, x: clif::Value, ty: clif::Type, signed: bool) -> clif::Value {
        let wide = match self.extensions.get(&(x, signed)) {
            Some(&wide) => wide,
            None if signed => self.ins().sextend(types::I64, x),
            None => self.ins().uextend(types::I64, x),
        };
        let result = self.low_part(wide, ty, signed);
        if result != wide {
            // After an extension with zeros the sign is zero too.
            self.extensions.insert((result, true), wide);
        }
        result
    }

    /// A narrow integer in 64 bits.
    pub(super) fn wide_value(&mut self, value: Value, signed: bool) -> clif::Value {
        if let Some(constant) = self.func.as_int(value) {
            let bits = if signed { constant.signed() } else { constant.unsigned() as i128 };
            return self.int(types::I64, bits);
        }
        let narrow = self.value(value);
        self.extended(narrow, types::I64, signed)
    }
}
