//! Expressions whose value is a scalar or is not wanted.

use jib_ir::{CastOp, Edge, Type as IrType, Value};

use super::function::Lowering;
use super::with_stack;
use crate::tree::{Expr, ExprId, ExprKind, PlaceId, UnaryOp};
use crate::types::{Scalar, Type};

impl Lowering<'_> {
    /// Evaluates an expression of a scalar type.
    pub fn scalar(&mut self, id: ExprId) -> Value {
        with_stack(|| self.scalar_in_place(id))
    }

    fn scalar_in_place(&mut self, id: ExprId) -> Value {
        let Expr { kind, ty, span } = self.body[id];
        match kind {
            ExprKind::Int(bits) | ExprKind::Float(bits) => {
                self.ir.int(self.ir_type(ty), bits.get())
            }
            ExprKind::Load(place) => {
                let location = self.place(place);
                self.load(location)
            }
            ExprKind::Address(place) => self.place(place).address,
            ExprKind::Convert(operand) => self.convert(operand, ty),
            ExprKind::FloatBits(operand) => {
                let value = self.scalar(operand);
                self.ir.cast(CastOp::Bitcast, value, self.ir_type(ty))
            }
            ExprKind::Unary(UnaryOp::Negate, operand) => self.negate(operand, span),
            ExprKind::Unary(UnaryOp::Complement, operand) => {
                let value = self.scalar(operand);
                self.ir.not(value)
            }
            ExprKind::Unary(UnaryOp::Not, _)
            | ExprKind::Compare(..)
            | ExprKind::And(..)
            | ExprKind::Or(..) => {
                let truth = self.truth(id);
                self.ir.resize(truth, self.ir_type(ty), false)
            }
            ExprKind::Binary { op, left, right, operator } => {
                self.binary(op, left, right, operator)
            }
            ExprKind::Offset { pointer, count, backwards } => {
                self.offset(pointer, count, backwards)
            }
            ExprKind::Distance(to, from) => self.distance(to, from),
            ExprKind::SizeOf(array) => self.run_time_size(array),
            ExprKind::Conditional(condition, then, otherwise) => {
                let arms = self.either(condition, [then, otherwise], Self::scalar);
                self.merge(&arms)
            }
            ExprKind::Comma(first, second) => {
                self.discard(first);
                self.scalar(second)
            }
            ExprKind::Assign(place, value) => {
                let (location, value) = (self.place(place), self.scalar(value));
                self.store(location, value)
            }
            ExprKind::Update { place, operand, result, postfix } => {
                let (old, new) = self.update(place, operand, result);
                if postfix { old } else { new }
            }
            ExprKind::OldValue => self.update.expect("inside an update").0,
            ExprKind::Operand => self.update.expect("inside an update").1,
            ExprKind::Call(..) => self.call(id, None).expect("the call gives a scalar"),
            ExprKind::Builtin(..) => self.builtin(id, None).expect("the built-in gives a scalar"),
            ExprKind::Statement(statement, value) => {
                self.statement(statement);
                self.reopen();
                self.scalar(value.expect("the statement expression gives a scalar"))
            }
            ExprKind::Invalid => unreachable!("the unit has no errors"),
        }
    }

    /// Evaluates an expression of any type for its effects, its checks among them.
    pub fn discard(&mut self, id: ExprId) {
        with_stack(|| match self.body[id].kind {
            ExprKind::Convert(operand) => self.discard(operand),
            ExprKind::Comma(first, second) => {
                self.discard(first);
                self.discard(second);
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.either(condition, [then, otherwise], Self::discard);
            }
            ExprKind::Statement(statement, value) => {
                self.statement(statement);
                self.reopen();
                value.into_iter().for_each(|value| self.discard(value));
            }
            ExprKind::Load(place) if !self.is_observed(place) => _ = self.place(place),
            ExprKind::Call(..) => _ = self.call(id, None),
            ExprKind::Builtin(..) => _ = self.builtin(id, None),
            ExprKind::Int(_) => {}
            _ if self.is_scalar(self.body[id].ty) => _ = self.scalar(id),
            _ => _ = self.in_memory(id),
        });
    }

    /// Whether reading `place` is an effect.
    fn is_observed(&self, place: PlaceId) -> bool {
        let ty = self.body[place].ty;
        (ty.is_volatile() || ty.is_atomic()) && !self.types.is_void(ty)
    }

    /// Evaluates one of two arms, and goes on where they meet. Gives the edge from each arm.
    pub fn either<T>(
        &mut self,
        condition: ExprId,
        arms: [ExprId; 2],
        mut evaluate: impl FnMut(&mut Self, ExprId) -> T,
    ) -> [(Edge, T); 2] {
        let [if_true, if_false, join] = [(); 3].map(|()| self.new_block());
        self.branch(condition, if_true, if_false);
        let results = [(if_true, arms[0]), (if_false, arms[1])].map(|(block, arm)| {
            self.begin(block);
            let result = evaluate(self, arm);
            let edge = Edge::new(self.ir.block(), 0);
            self.jump(join);
            (edge, result)
        });
        self.begin(join);
        results
    }

    /// A phi of the current block, with an input for each of its edges.
    pub fn merge(&mut self, inputs: &[(Edge, Value)]) -> Value {
        let phi = self.ir.func.add_phi(self.ir.block(), self.ir.func.ty(inputs[0].1));
        for &(edge, value) in inputs {
            self.ir.func.set_phi_input(phi, edge, value);
        }
        phi.value()
    }

    /// A compound assignment. Gives the old value and the new one.
    fn update(&mut self, place: PlaceId, operand: ExprId, result: ExprId) -> (Value, Value) {
        let (location, operand) = (self.place(place), self.scalar(operand));
        if location.ty.is_atomic() {
            return self.atomic_update(location, operand, result);
        }
        let old = self.load(location);
        let new = self.updated_value(result, old, operand);
        (old, self.store(location, new))
    }

    pub fn updated_value(&mut self, result: ExprId, old: Value, operand: Value) -> Value {
        self.update = Some((old, operand));
        self.scalar(result)
    }

    /// C17 6.3.1 and 6.3.2.3.
    fn convert(&mut self, operand: ExprId, to: Type) -> Value {
        if self.types.scalar(to) == Some(Scalar::Bool) {
            let truth = self.truth(operand);
            return self.ir.resize(truth, IrType::I8, false);
        }
        let (value, is_signed) =
            (self.scalar(operand), self.types.is_signed(self.body[operand].ty));
        let (source, target) = (self.ir.func.ty(value), self.ir_type(to));
        let op = match (source, target) {
            _ if source == target => return value,
            (IrType::PTR, _) => {
                // As in gcc, a pointer that is widened is taken as signed.
                let address = self.ir.cast(CastOp::PtrToInt, value, IrType::I64);
                return self.ir.resize(address, target, true);
            }
            (_, IrType::PTR) => {
                let address = self.ir.resize(value, IrType::I64, is_signed);
                return self.ir.cast(CastOp::IntToPtr, address, target);
            }
            (IrType::F32, IrType::F64) => CastOp::FpExt,
            (IrType::F64, IrType::F32) => CastOp::FpTrunc,
            (IrType::F32 | IrType::F64, _) if self.types.is_signed(to) => CastOp::FpToSi,
            (IrType::F32 | IrType::F64, _) => CastOp::FpToUi,
            (_, IrType::F32 | IrType::F64) if is_signed => CastOp::SiToFp,
            (_, IrType::F32 | IrType::F64) => CastOp::UiToFp,
            _ => return self.ir.resize(value, target, is_signed),
        };
        self.ir.cast(op, value, target)
    }
}
