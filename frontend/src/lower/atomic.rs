//! Atomic accesses, all of which are sequentially consistent.

use jib_ir::{AtomicOp, BinOp, CastOp, Edge, Intrinsic, Type as IrType, Value};

use super::function::Lowering;
use super::int_type;
use super::place::Location;
use crate::tree::{self, BinaryOp, ExprId, ExprKind};

impl Lowering<'_> {
    fn atomic(&mut self, op: AtomicOp, operands: &[Value], ty: IrType) -> Value {
        self.ir.intrinsic(Intrinsic::Atomic(op), operands, ty)
    }

    /// The IR's atomic operations take no floats, only their bits.
    fn as_bits(&mut self, value: Value) -> Value {
        self.reinterpret(value, bits_type(self.ir.func.ty(value)))
    }

    fn reinterpret(&mut self, value: Value, ty: IrType) -> Value {
        if self.ir.func.ty(value) == ty { value } else { self.ir.cast(CastOp::Bitcast, value, ty) }
    }

    pub fn atomic_load(&mut self, address: Value, ty: IrType) -> Value {
        let bits = self.atomic(AtomicOp::Load, &[address], bits_type(ty));
        self.reinterpret(bits, ty)
    }

    pub fn atomic_store(&mut self, address: Value, value: Value) {
        let bits = self.as_bits(value);
        self.atomic(AtomicOp::Store, &[address, bits], IrType::Void);
    }

    /// Gives what the object held, and whether that was `expected`.
    pub fn compare_exchange(
        &mut self,
        address: Value,
        expected: Value,
        desired: Value,
    ) -> (Value, Value) {
        let ty = self.ir.func.ty(expected);
        let operands = [address, self.as_bits(expected), self.as_bits(desired)];
        let pair = IrType::Pair(bits_type(ty).lane(), jib_ir::Scalar::I1);
        let outcome = self.atomic(AtomicOp::CompareExchange, &operands, pair);
        let found = self.ir.extract(outcome, 0);
        (self.reinterpret(found, ty), self.ir.extract(outcome, 1))
    }

    /// Combines `value` into an object, and gives what that held before.
    pub fn fetch_and(&mut self, op: tree::AtomicOp, address: Value, value: Value) -> Value {
        let ty = self.ir.func.ty(value);
        let op = match op {
            tree::AtomicOp::Exchange => AtomicOp::Exchange,
            tree::AtomicOp::Add => AtomicOp::Modify(BinOp::Add),
            tree::AtomicOp::Subtract => AtomicOp::Modify(BinOp::Sub),
            tree::AtomicOp::And => AtomicOp::Modify(BinOp::And),
            tree::AtomicOp::Or => AtomicOp::Modify(BinOp::Or),
            tree::AtomicOp::Xor => AtomicOp::Modify(BinOp::Xor),
            tree::AtomicOp::Nand => {
                let nand = |this: &mut Self, old| {
                    let both = this.ir.binary(BinOp::And, old, value);
                    this.ir.not(both)
                };
                return self.retry_until_stored(address, ty, nand).0;
            }
        };
        self.atomic(op, &[address, value], ty)
    }

    /// A compound assignment to an atomic object. Gives the old value and the new one.
    pub fn atomic_update(
        &mut self,
        place: Location,
        operand: Value,
        result: ExprId,
    ) -> (Value, Value) {
        let Some(op) = self.single_instruction(result) else {
            let compute = |this: &mut Self, old| this.updated_value(result, old, operand);
            return self.retry_until_stored(place.address, self.ir_type(place.ty), compute);
        };
        // A check may follow the store, since memory is unspecified when one fails.
        let old = self.fetch_and(op, place.address, operand);
        (old, self.updated_value(result, old, operand))
    }

    /// The operation that computes `result` from the old value and the operand, if one does.
    fn single_instruction(&self, result: ExprId) -> Option<tree::AtomicOp> {
        let body = self.body;
        let ExprKind::Binary { op, left, right, .. } = body[result].kind else { return None };
        let is_direct =
            matches!((body[left].kind, body[right].kind), (ExprKind::OldValue, ExprKind::Operand));
        match op {
            _ if !is_direct || !self.types.is_integer(body[result].ty) => None,
            BinaryOp::Add => Some(tree::AtomicOp::Add),
            BinaryOp::Subtract => Some(tree::AtomicOp::Subtract),
            BinaryOp::BitAnd => Some(tree::AtomicOp::And),
            BinaryOp::BitOr => Some(tree::AtomicOp::Or),
            BinaryOp::BitXor => Some(tree::AtomicOp::Xor),
            _ => None,
        }
    }

    /// Replaces an object's value by `compute` of it, again if another thread came between.
    fn retry_until_stored(
        &mut self,
        address: Value,
        ty: IrType,
        compute: impl FnOnce(&mut Self, Value) -> Value,
    ) -> (Value, Value) {
        let first = self.atomic_load(address, ty);
        let (entry, attempt, done) =
            (Edge::new(self.ir.block(), 0), self.new_block(), self.new_block());
        self.fall_into(attempt);
        let old = self.ir.func.add_phi(attempt, ty);
        self.ir.func.set_phi_input(old, entry, first);
        let new = compute(self, old.value());
        let (found, is_stored) = self.compare_exchange(address, old.value(), new);
        self.ir.branch(is_stored, done, attempt);
        self.ir.func.set_phi_input(old, Edge::new(self.ir.block(), 1), found);
        self.begin(done);
        (old.value(), new)
    }

    pub fn fence(&mut self) {
        self.atomic(AtomicOp::Fence, &[], IrType::Void);
    }

    /// No pass moves memory accesses across an atomic one, and an atomic load costs little.
    pub fn compiler_barrier(&mut self) {
        let slot = self.ir.func.add_alloca(1, 1);
        self.atomic_load(slot, IrType::I8);
    }
}

fn bits_type(ty: IrType) -> IrType {
    if ty.is_float() { int_type(ty.bits().into()) } else { ty }
}
