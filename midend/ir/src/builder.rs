//! Writing instructions one after another.

use std::cmp::Ordering;
use std::sync::Arc;

use crate::{
    BinOp, Block, Call, CastOp, CheckKind, Flags, FloatPred, Function, Inst, Int, IntPred,
    Intrinsic, Loc, Op, Scalar, Signature, Type, UnOp, Value, eval,
};

/// Adds instructions at one place in a function. Arithmetic on constants is folded on the way.
pub struct Builder<'f> {
    /// The function, for constants, blocks and queries.
    pub func: &'f mut Function,
    /// The position that new instructions get.
    pub loc: Loc,
    block: Block,
    before: Option<Inst>,
}

impl<'f> Builder<'f> {
    /// Builds at the end of a block: before its terminator, and with its position, if it has one.
    pub fn at_end(func: &'f mut Function, block: Block) -> Self {
        let loc = func.try_terminator(block).map_or_default(|inst| func.loc(inst));
        Self { func, loc, block, before: None }
    }

    /// Builds before an instruction, with its position.
    pub fn before(func: &'f mut Function, inst: Inst) -> Self {
        Self { loc: func.loc(inst), block: func.block_of(inst), before: Some(inst), func }
    }

    /// The block that is being written.
    pub fn block(&self) -> Block {
        self.block
    }

    /// Continues at the end of another block.
    pub fn switch_to(&mut self, block: Block) {
        (self.block, self.before) = (block, None);
    }

    /// Adds any instruction but a phi or a terminator, as it is.
    pub fn insert(&mut self, op: Op, ty: Type) -> Inst {
        match self.before {
            Some(next) => self.func.insert_before(next, op, ty, self.loc),
            None => self.func.append(self.block, op, ty, self.loc),
        }
    }

    /// The result of an operation with flags: a constant if it folds, else a new instruction.
    pub fn compute(&mut self, op: Op, flags: Flags, ty: Type) -> Value {
        if let Some(constant) = eval::fold(self.func, &op, flags, ty) {
            return self.func.constant(ty, constant);
        }
        let inst = self.insert(op, ty);
        self.func.set_flags(inst, flags);
        inst.value()
    }

    /// An integer constant.
    pub fn int(&mut self, ty: Type, value: i128) -> Value {
        self.func.int(ty, value)
    }

    /// A binary operation.
    pub fn binary(&mut self, op: BinOp, a: Value, b: Value) -> Value {
        self.binary_with(op, Flags::empty(), a, b)
    }

    /// A binary operation with flags.
    pub fn binary_with(&mut self, op: BinOp, flags: Flags, a: Value, b: Value) -> Value {
        self.compute(Op::Binary(op, [a, b]), flags, self.func.ty(a))
    }

    /// A binary operation whose second operand is a constant.
    pub fn binary_imm(&mut self, op: BinOp, a: Value, b: i128) -> Value {
        let b = self.int(self.func.ty(a), b);
        self.binary(op, a, b)
    }

    /// The bitwise complement, which negates a condition.
    pub fn not(&mut self, value: Value) -> Value {
        self.binary_imm(BinOp::Xor, value, -1)
    }

    /// A unary operation.
    pub fn unary(&mut self, op: UnOp, value: Value) -> Value {
        self.compute(Op::Unary(op, value), Flags::empty(), self.func.ty(value))
    }

    /// A conversion.
    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        self.compute(Op::Cast(op, value), Flags::empty(), to)
    }

    /// An integer at another width, or at the same one.
    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        match self.func.ty(value).bits().cmp(&to.bits()) {
            Ordering::Equal => value,
            Ordering::Greater => self.cast(CastOp::Trunc, value, to),
            Ordering::Less => {
                self.cast(if signed { CastOp::SExt } else { CastOp::ZExt }, value, to)
            }
        }
    }

    /// A comparison of integers or pointers.
    pub fn icmp(&mut self, pred: IntPred, a: Value, b: Value) -> Value {
        self.compute(Op::Icmp(pred, [a, b]), Flags::empty(), self.func.ty(a).with_lane(Scalar::I1))
    }

    /// A comparison with a constant.
    pub fn icmp_imm(&mut self, pred: IntPred, a: Value, b: i128) -> Value {
        let b = self.int(self.func.ty(a), b);
        self.icmp(pred, a, b)
    }

    /// A comparison of floats.
    pub fn fcmp(&mut self, pred: FloatPred, a: Value, b: Value) -> Value {
        self.compute(Op::Fcmp(pred, [a, b]), Flags::empty(), self.func.ty(a).with_lane(Scalar::I1))
    }

    /// One of two values.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        match self.func.as_int(condition) {
            Some(known) if known.is_zero() => if_false,
            Some(_) => if_true,
            None => self
                .insert(Op::Select([condition, if_true, if_false]), self.func.ty(if_true))
                .value(),
        }
    }

    /// The value, or some fixed one if it is poison.
    pub fn freeze(&mut self, value: Value) -> Value {
        match self.func.as_int(value) {
            Some(_) => value,
            None => self.insert(Op::Freeze(value), self.func.ty(value)).value(),
        }
    }

    /// A member of a pair or an array, or a lane of a vector.
    pub fn extract(&mut self, value: Value, index: u8) -> Value {
        let member = self.func.ty(value).member(index.into()).expect("the member exists");
        self.insert(Op::Extract(value, index), member.into()).value()
    }

    /// `base + index * scale`, for an `i64` index.
    pub fn ptr_add(&mut self, base: Value, index: Value, scale: u64, flags: Flags) -> Value {
        if self.func.as_int(index).is_some_and(Int::is_zero) {
            return base;
        }
        self.compute(Op::PtrAdd { args: [base, index], scale, limit: None }, flags, Type::PTR)
    }

    /// An address a fixed number of bytes from `base`, in the same object.
    pub fn offset(&mut self, base: Value, bytes: i64) -> Value {
        let index = self.int(Type::I64, bytes.into());
        self.ptr_add(base, index, 1, Flags::INBOUNDS)
    }

    /// A plain load.
    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        self.insert(Op::Load { address, volatile: false }, ty).value()
    }

    /// A plain store.
    pub fn store(&mut self, address: Value, value: Value) -> Inst {
        self.insert(Op::Store { args: [address, value], volatile: false }, Type::Void)
    }

    /// An intrinsic with a result of type `ty`.
    pub fn intrinsic(&mut self, which: Intrinsic, args: &[Value], ty: Type) -> Value {
        self.insert(Op::Intrinsic(which, args.to_vec()), ty).value()
    }

    /// A call.
    pub fn call(&mut self, callee: Value, signature: Arc<Signature>, args: &[Value]) -> Value {
        let ty = signature.result.ty;
        let operands = std::iter::once(callee).chain(args.iter().copied()).collect();
        self.insert(Op::Call(Box::new(Call { operands, signature, nonnull: 0 })), ty).value()
    }

    /// A check, unless its operands are constants that pass it.
    pub fn check(&mut self, kind: CheckKind, a: Value, b: Value) {
        let constants = self.func.as_int(a).zip(self.func.as_int(b));
        if !constants.is_some_and(|(a, b)| kind.test().passes(a, b)) {
            self.insert(Op::Check(kind, [a, b]), Type::Void);
        }
    }

    /// Ends the block, as [`Function::set_terminator`] does.
    pub fn terminate(&mut self, op: Op, targets: &[Block]) -> Inst {
        self.func.set_terminator(self.block, op, targets, self.loc)
    }

    /// Ends the block with a jump.
    pub fn jump(&mut self, target: Block) -> Inst {
        self.terminate(Op::Jump, &[target])
    }

    /// Ends the block with a branch.
    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) -> Inst {
        self.terminate(Op::Branch(condition), &[if_true, if_false])
    }

    /// Ends the block with a switch on distinct cases.
    pub fn switch(&mut self, value: Value, default: Block, cases: &[(Int, Block)]) -> Inst {
        let targets: Vec<Block> =
            std::iter::once(default).chain(cases.iter().map(|&(_, target)| target)).collect();
        self.terminate(Op::Switch(value, cases.iter().map(|&(case, _)| case).collect()), &targets)
    }

    /// Ends the block with a return.
    pub fn ret(&mut self, value: Option<Value>) -> Inst {
        self.terminate(Op::Return(value), &[])
    }
}
