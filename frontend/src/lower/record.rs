//! Values that live in memory: records, and the arrays that initialisers copy.

use jib_ir::{Intrinsic, Op, Type as IrType, Value};

use super::function::Lowering;
use super::place::Location;
use super::{int_type, with_stack};
use crate::tree::{ExprId, ExprKind, Initializer, LocalId};
use crate::types::Type;

/// A volatile record of up to this many bytes is copied by volatile accesses. A larger one is
/// copied between barriers, which keeps the code small.
const VOLATILE_COPY_BYTES: u64 = 64;

impl Lowering<'_> {
    /// Evaluates an expression of any type but `void`, and gives an address at which its value
    /// can be found until the next effect.
    pub fn in_memory(&mut self, id: ExprId) -> Value {
        let is_record = !self.is_scalar(self.body[id].ty);
        with_stack(|| match self.body[id].kind {
            ExprKind::Load(place) if is_record && self.is_plain(self.body[place].ty) => {
                self.place(place).address
            }
            ExprKind::Assign(place, value) if is_record => {
                let (destination, source) = (self.place(place), self.in_memory(value));
                self.write_record(destination, source);
                source
            }
            _ => self.private_copy(id),
        })
    }

    /// Evaluates an expression into a new temporary.
    pub fn private_copy(&mut self, id: ExprId) -> Value {
        let address = self.temporary(self.body[id].ty);
        self.evaluate_into(address, id);
        address
    }

    /// Evaluates an expression into memory that the evaluation cannot reach otherwise.
    pub fn evaluate_into(&mut self, destination: Value, id: ExprId) {
        let ty = self.body[id].ty;
        with_stack(|| match self.body[id].kind {
            _ if self.is_scalar(ty) => {
                let value = self.scalar(id);
                self.ir.store(destination, value);
            }
            ExprKind::Load(place) => {
                let source = self.place(place);
                self.read_record(destination, source);
            }
            ExprKind::Assign(..) => {
                let source = self.in_memory(id);
                self.copy(destination, source, ty);
            }
            ExprKind::Call(..) => _ = self.call(id, Some(destination)),
            ExprKind::Builtin(..) => _ = self.builtin(id, Some(destination)),
            ExprKind::Conditional(condition, then, otherwise) => {
                self.either(condition, [then, otherwise], |this, arm| {
                    this.evaluate_into(destination, arm)
                });
            }
            ExprKind::Comma(first, second) => {
                self.discard(first);
                self.evaluate_into(destination, second);
            }
            ExprKind::Statement(statement, Some(value)) => {
                self.statement(statement);
                self.reopen();
                self.evaluate_into(destination, value);
            }
            ExprKind::Convert(operand) => self.evaluate_into(destination, operand),
            kind => unreachable!("{kind:?} gives no record"),
        });
    }

    /// Runs the initialiser of a local.
    pub fn initialize(&mut self, local: LocalId, initializer: Initializer) {
        let (base, declared) = (self.local_address(local), &self.body[local]);
        if initializer.zero_first {
            self.clear(base, declared.ty);
        }
        for store in self.body.stores(initializer) {
            let ty = self.body[store.value].ty;
            if self.is_scalar(ty) {
                let value = self.scalar(store.value);
                let address = self.ir.offset(base, store.offset as i64);
                self.store(Location { address, ty, bits: store.bits }, value);
            } else if declared.address_taken {
                let source = self.in_memory(store.value);
                let address = self.ir.offset(base, store.offset as i64);
                self.copy(address, source, ty);
            } else {
                let address = self.ir.offset(base, store.offset as i64);
                self.evaluate_into(address, store.value);
            }
        }
    }

    pub fn clear(&mut self, address: Value, ty: Type) {
        let (zero, size) = (self.ir.int(IrType::I8, 0), self.run_time_size(ty));
        self.ir.intrinsic(Intrinsic::Memset, &[address, zero, size], IrType::Void);
    }

    pub fn copy(&mut self, to: Value, from: Value, ty: Type) {
        let size = self.size_of(ty);
        if size > 0 {
            let size = self.ir.int(IrType::I64, size.into());
            self.ir.intrinsic(Intrinsic::Memcpy, &[to, from, size], IrType::Void);
        }
    }

    fn read_record(&mut self, to: Value, from: Location) {
        if from.ty.is_atomic() {
            let bits = self.atomic_load(from.address, int_type(8 * self.size_of(from.ty)));
            self.ir.store(to, bits);
        } else if self.has_volatile_part(from.ty) {
            self.volatile_copy([to, from.address], from.ty, false);
        } else {
            self.copy(to, from.address, from.ty);
        }
    }

    fn write_record(&mut self, to: Location, from: Value) {
        if to.ty.is_atomic() {
            let bits = self.ir.load(int_type(8 * self.size_of(to.ty)), from);
            self.atomic_store(to.address, bits);
        } else if self.has_volatile_part(to.ty) {
            self.volatile_copy([to.address, from], to.ty, true);
        } else {
            self.copy(to.address, from, to.ty);
        }
    }

    /// A copy of which either the writes or the reads are observable.
    fn volatile_copy(&mut self, [to, from]: [Value; 2], ty: Type, is_write: bool) {
        let size = self.size_of(ty);
        if size > VOLATILE_COPY_BYTES {
            self.compiler_barrier();
            self.copy(to, from, ty);
            return self.compiler_barrier();
        }
        let step = 1u64 << (size | u64::from(self.types.alignment(ty)) | 8).trailing_zeros();
        for offset in (0..size as i64).step_by(step as usize) {
            let load = Op::Load { address: self.ir.offset(from, offset), volatile: !is_write };
            let value = self.ir.insert(load, int_type(8 * step)).value();
            let args = [self.ir.offset(to, offset), value];
            self.ir.insert(Op::Store { args, volatile: is_write }, IrType::Void);
        }
    }

    fn is_plain(&self, ty: Type) -> bool {
        !self.has_volatile_part(ty) && !ty.is_atomic()
    }

    fn has_volatile_part(&self, ty: Type) -> bool {
        ty.is_volatile() || self.types.record(ty).is_some_and(|record| record.has_volatile_member)
    }
}
