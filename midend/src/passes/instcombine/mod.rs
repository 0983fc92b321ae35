//! Peephole rewrites: replaces small groups of instructions by cheaper or more canonical ones.
//!
//! ```text
//! t = x - 1;  u = t + 3;  c = u * 8       =>      u = x + 2;  c = u << 3
//! ```
//!
//! In the canonical form a constant is on the right, `x - c` is `x + -c`, a product with a power of
//! two is a shift, an ordering with a constant is strict, a constant address step has scale 1, and
//! the sign extension of a non-negative value is `zext nneg`.
//!
//! Each rule gives the same result wherever the original is not poison, and keeps a flag only where
//! it still holds. No rule changes the operands of a check.

mod arithmetic;
mod bitwise;
mod byte_order;
mod casts;
mod compare;
mod conditions;
mod demanded;
mod floats;
mod library;
mod memory;
mod select;
mod worklist;

use cranelift_entity::EntityRef;
use jib_ir::{
    BinOp, Builder, CastOp, Const, Flags, Function, Inst, Int, IntPred, Module, Op, Type, Value,
};

use self::worklist::Worklist;
use super::Pass;
use super::dce::is_dead;
use crate::analysis::range_of;
use crate::pattern::Pattern;
use crate::profile::counter::Counter;
use crate::transform::{check_always_passes, simplify, simplify_op};
use crate::{Event, PassContext};

pub(crate) const PASS: Pass = Pass::function("instcombine", run).idempotent();

/// Visits for each instruction, after which the pass stops. Real code needs fewer than two.
const VISITS_PER_INST: usize = 16;

const NONE: Flags = Flags::empty();

fn run(func: &mut Function, cx: &mut PassContext) {
    let mut worklist = Worklist::new(func);
    for _ in 0..VISITS_PER_INST * (func.inst_count() + 8) {
        let Some(inst) = worklist.pop(func) else { break };
        let first_new = func.value_capacity();
        let (event, rewrite) = match *func.op(inst) {
            _ if is_dead(func, cx.module, inst) => {
                (Event::Other("dead code removed"), Some(Rewrite::Remove))
            }
            Op::Check(kind, [a, b]) => {
                let passes = check_always_passes(func, kind, [a, b])
                    || range_of(func, a).passes(kind.test(), range_of(func, b)) == Some(true);
                (Event::CheckRemoved(kind), passes.then_some(Rewrite::Remove))
            }
            _ => (Event::Other("combined"), find_rewrite(func, cx.module, inst)),
        };
        let Some(rewrite) = rewrite else { continue };
        let reason = || "its operands have no values that fail it".to_owned();
        if !cx.permit_because(event, func.loc(inst), reason) {
            break;
        }
        worklist.apply(func, inst, rewrite);
        for value in (first_new..func.value_capacity()).rev().map(Value::new) {
            worklist.push_first(func, value);
        }
    }
}

/// What becomes of an instruction.
enum Rewrite {
    /// Its uses read this value, and it goes.
    Value(Value),
    /// It does this instead, with the same result.
    Op(Op, Flags),
    /// It is a branch, and tests this opposite condition instead.
    Invert(Value),
    Remove,
}

fn binary(op: BinOp, flags: Flags, a: Value, b: Value) -> Option<Rewrite> {
    Some(Rewrite::Op(Op::Binary(op, [a, b]), flags))
}

fn icmp(pred: IntPred, a: Value, b: Value) -> Option<Rewrite> {
    Some(Rewrite::Op(Op::Icmp(pred, [a, b]), NONE))
}

fn cast(op: CastOp, flags: Flags, operand: Value) -> Option<Rewrite> {
    Some(Rewrite::Op(Op::Cast(op, operand), flags))
}

fn find_rewrite(func: &mut Function, module: &Module, inst: Inst) -> Option<Rewrite> {
    if let Some(simpler) = simplify(func, inst) {
        return Some(Rewrite::Value(simpler));
    }
    let (value, ty) = (inst.value(), func.ty(inst.value()));
    let mut rules =
        Rules { value, ty, flags: func.flags(value), module, build: Builder::before(func, inst) };
    let func = rules.func();
    let has_vector =
        ty.is_vector() || func.operands(inst).first().is_some_and(|&v| func.ty(v).is_vector());
    let rewrite = match *func.op(inst) {
        Op::Binary(op, [a, b]) if op.is_commutative() && rules.is_backwards(a, b) => {
            binary(op, rules.flags, b, a)
        }
        _ if has_vector => None,
        Op::Binary(op, [a, b]) => rules.binary(op, a, b),
        Op::Unary(op, operand) => rules.unary(op, operand),
        Op::Cast(op, operand) => rules.cast(op, operand),
        Op::Icmp(pred, [a, b]) => rules.icmp(pred, a, b),
        Op::Fcmp(pred, args) => rules.fcmp(pred, args),
        Op::Select(args) => rules.select(args),
        Op::Extract(whole, index) => rules.extract(whole, index),
        Op::PtrAdd { args, scale, limit } => rules.address_step(args, scale, limit),
        Op::Load { address, volatile: false } => rules.load(address),
        Op::Store { args, volatile: false } => rules.store(args),
        ref op if op.is_count() => Counter::is_idle(func, inst).then_some(Rewrite::Remove),
        Op::Intrinsic(which, ref args) => {
            rules.block_operation(which, args.as_slice().try_into().ok()?)
        }
        Op::Call(_) => rules.library_call(inst),
        Op::Assume(condition) => func.is_int(condition, -1).then_some(Rewrite::Remove),
        Op::Branch(condition) => func.as_not(condition).map(Rewrite::Invert),
        _ => None,
    };
    rewrite.or_else(|| rules.distribute(inst))
}

/// The rules, at one instruction. A rule adds instructions only once it is sure to apply.
struct Rules<'a> {
    build: Builder<'a>,
    module: &'a Module,
    value: Value,
    ty: Type,
    flags: Flags,
}

impl Rules<'_> {
    fn func(&self) -> &Function {
        self.build.func
    }

    fn is_backwards(&self, a: Value, b: Value) -> bool {
        self.func().as_const(a).is_some() && self.func().as_const(b).is_none()
    }

    fn constant(&mut self, like: Value, bits: Int) -> Value {
        self.build.func.constant(self.func().ty(like), Const::Bits(bits))
    }

    fn binary_imm(&mut self, op: BinOp, flags: Flags, a: Value, b: i128) -> Option<Rewrite> {
        binary(op, flags, a, self.build.int(self.func().ty(a), b))
    }

    fn icmp_imm(&mut self, pred: IntPred, a: Value, b: i128) -> Option<Rewrite> {
        icmp(pred, a, self.build.int(self.func().ty(a), b))
    }

    fn replace_by_int(&mut self, value: i128) -> Option<Rewrite> {
        Some(Rewrite::Value(self.build.int(self.ty, value)))
    }

    fn is_non_negative(&self, value: Value) -> bool {
        range_of(self.func(), value).is_non_negative()
    }

    /// `f(phi(a, b))` is `phi(f(a), f(b))`, and likewise for a select, if each `f` comes for free.
    fn distribute(&mut self, inst: Inst) -> Option<Rewrite> {
        let func = &mut *self.build.func;
        let (Op::Binary(..) | Op::Cast(..) | Op::Icmp(..)) = func.op(inst) else { return None };
        let (&merged, others) = func.operands(inst).split_first()?;
        let merge = func.as_inst(merged).filter(|_| func.has_one_use(merged))?;
        let first = match func.op(merge) {
            Op::Phi(_) => 0,
            Op::Select(_) if !self.ty.is_vector() && !func.ty(merged).is_vector() => 1,
            _ => return None,
        };
        let is_constant = |value: &Value| func.as_const(*value).is_some();
        if !others.iter().all(is_constant) || !func.operands(merge).iter().any(is_constant) {
            return None;
        }
        let (mut op, mut inputs) = (func.op(inst).clone(), func.operands(merge).to_vec());
        for input in &mut inputs[first..] {
            op.operands_mut()[0] = *input;
            *input = simplify_op(func, &op, NONE, self.ty)?;
        }
        Some(Rewrite::Value(match inputs[..] {
            [condition, yes, no] if first == 1 => self.build.select(condition, yes, no),
            _ => func.add_phi_of(func.block_of(merge), self.ty, inputs).value(),
        }))
    }
}
