//! The function as the register allocator will see it: which values need a register, and where
//! they are read.

use std::ops::Range;

use cranelift_entity::{EntitySet, SecondaryMap};
use jib_ir::{BinOp, Block, CheckKind, Function, Inst, Intrinsic, Op, Type, Use, Value};
use smallvec::SmallVec;

/// The address steps that fit into one access.
const MAX_FOLDED_STEPS: u32 = 3;
/// How many instructions a call counts as, in the distance to a use.
const CALL_LENGTH: f32 = 8.0;

/// A set of registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Integer,
    Float,
}

impl Class {
    pub(super) const COUNT: usize = 2;
    pub(super) const ALL: [Self; Self::COUNT] = [Self::Integer, Self::Float];
}

/// Puts each address and comparison that becomes part of its user right before that user, copying
/// it if need be, and gives the set of them. Their operands are what must be in registers there.
pub(super) fn fold_operands(func: &mut Function) -> EntitySet<Inst> {
    let mut folded = EntitySet::with_capacity(func.value_capacity());
    let users: Vec<Inst> = func.all_insts().collect();
    let mut foldable = EntitySet::with_capacity(func.value_capacity());
    foldable.extend(users.iter().copied().filter(|&inst| is_foldable(func, inst)));
    for user in users {
        match func.op(user) {
            // No machine instruction reads a promise.
            Op::Assume(_) => func.remove_inst(user),
            Op::Load { .. } | Op::Store { .. } | Op::Branch(_) | Op::Select(_) => {
                fold_first_operand(func, user, &foldable, &mut folded);
            }
            _ => {}
        }
    }
    folded
}

fn fold_first_operand(
    func: &mut Function,
    mut user: Inst,
    foldable: &EntitySet<Inst>,
    folded: &mut EntitySet<Inst>,
) {
    let mut has_index = false;
    for _ in 0..MAX_FOLDED_STEPS {
        let operand = func.operands(user)[0];
        let Some(original) = func.as_inst(operand).filter(|&inst| foldable.contains(inst)) else {
            return;
        };
        let is_step = matches!(func.op(original), Op::PtrAdd { .. });
        let is_indexed = is_step && func.as_int(func.operands(original)[1]).is_none();
        if is_indexed && std::mem::replace(&mut has_index, true) {
            return;
        }
        let copy = if func.use_count(operand) == 1 {
            func.move_before(original, user);
            original
        } else {
            let copy = func.insert_before(
                user,
                func.op(original).clone(),
                func.ty(operand),
                func.loc(original),
            );
            func.set_flags(copy, func.flags(operand));
            func.set_operand(user, 0, copy.value());
            copy
        };
        folded.insert(copy);
        if !is_step {
            return;
        }
        user = copy;
    }
}

fn is_foldable(func: &Function, inst: Inst) -> bool {
    let is_test = |usage: Use| {
        usage.index == 0 && matches!(func.op(usage.user), Op::Branch(_) | Op::Select(_))
    };
    match *func.op(inst) {
        Op::Icmp(..) | Op::Fcmp(..) => {
            func.ty(inst.value()) == Type::I1 && func.uses(inst.value()).all(is_test)
        }
        // A pointer that goes round a loop is in a register, and its old value is to die.
        Op::PtrAdd { args: [_, index], scale, .. } => {
            (func.as_int(index).is_some() || matches!(scale, 1 | 2 | 4 | 8))
                && !func.users(inst.value()).any(|user| func.op(user).is_phi())
        }
        _ => false,
    }
}

/// An instruction, with what is folded into it.
pub(super) struct Step {
    pub(super) inst: Inst,
    /// The first of the instructions.
    pub(super) start: Inst,
    /// A range of [`Code::reads`], without repeats.
    pub(super) reads: Range<usize>,
    /// The distance from the start of the block.
    pub(super) position: f32,
    pub(super) is_call: bool,
    /// The integer registers that it needs for a moment, beyond the one that any step may.
    pub(super) temporaries: usize,
}

/// The steps of all blocks.
pub(super) struct Code<'a> {
    /// The blocks in reverse postorder.
    pub(super) order: &'a [Block],
    pub(super) steps: Vec<Step>,
    pub(super) reads: Vec<Value>,
    spans: SecondaryMap<Block, Range<usize>>,
    classes: SecondaryMap<Value, Option<Class>>,
}

impl<'a> Code<'a> {
    pub(super) fn new(func: &Function, folded: &EntitySet<Inst>, order: &'a [Block]) -> Self {
        let (spans, classes) = Default::default();
        let steps = Vec::with_capacity(func.inst_count());
        let reads = Vec::with_capacity(2 * func.inst_count());
        let mut code = Self { order, steps, reads, spans, classes };
        code.spans.resize(func.block_capacity());
        code.classes.resize(func.value_capacity());
        func.params().for_each(|param| code.classes[param] = class_of(func.ty(param)));
        for &block in order {
            code.add_block(func, folded, block);
        }
        code
    }

    fn add_block(&mut self, func: &Function, folded: &EntitySet<Inst>, block: Block) {
        let (first, mut position, mut start) = (self.steps.len(), 0.0, None);
        let mut reads: SmallVec<Value, 8> = SmallVec::new();
        for inst in func.insts(block) {
            let op = func.op(inst);
            let is_fixed_address = match *op {
                Op::PtrAdd { args: [base, index], .. } => {
                    self.class(base).is_none() && func.as_int(index).is_some()
                }
                _ => matches!(op, Op::Alloca { .. }),
            };
            if !folded.contains(inst) && !is_fixed_address {
                self.classes[inst.value()] = class_of(func.ty(inst.value()));
            }
            if op.is_phi() {
                continue;
            }
            reads.extend(
                op.operands().iter().copied().filter(|&operand| self.class(operand).is_some()),
            );
            start = start.or(Some(inst));
            if let Some(start) = start.take_if(|_| !folded.contains(inst)) {
                reads.sort_unstable();
                reads.dedup();
                let (range, is_call) =
                    (self.reads.len()..self.reads.len() + reads.len(), is_call(func, inst));
                self.reads.extend(reads.drain(..));
                let temporaries = temporaries(func, inst);
                self.steps.push(Step { inst, start, reads: range, position, is_call, temporaries });
                position += if is_call { CALL_LENGTH } else { 1.0 };
            }
        }
        self.spans[block] = first..self.steps.len();
    }

    /// The registers that a value lives in; none if it needs none, or is left to the allocator.
    pub(super) fn class(&self, value: Value) -> Option<Class> {
        self.classes[value]
    }

    /// The indices of a block's steps.
    pub(super) fn span(&self, block: Block) -> Range<usize> {
        self.spans[block].clone()
    }

    /// The distance from a block's start to its end.
    pub(super) fn length(&self, block: Block) -> f32 {
        self.steps[self.spans[block].end - 1].position + 1.0
    }
}

fn class_of(ty: Type) -> Option<Class> {
    match ty {
        Type::F32 | Type::F64 => Some(Class::Float),
        Type::Scalar(scalar) if scalar.bits() <= 64 => Some(Class::Integer),
        _ => None,
    }
}

fn temporaries(func: &Function, inst: Inst) -> usize {
    match *func.op(inst) {
        Op::Switch(..) => 2,
        Op::Binary(op, _)
            if op.is_division() || matches!(op, BinOp::SMulHigh | BinOp::UMulHigh) =>
        {
            1
        }
        Op::Check(CheckKind::Mul, [_, factor]) if func.as_int(factor).is_none() => 2,
        _ => 0,
    }
}

/// Whether only the callee-saved registers outlast an instruction.
pub(crate) fn is_call(func: &Function, inst: Inst) -> bool {
    match func.op(inst) {
        Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset, _) => {
            func.inline_size(inst).is_none()
        }
        op => matches!(op, Op::Call(_)),
    }
}
