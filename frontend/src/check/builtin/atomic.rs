//! The `__atomic_*` and `__sync_*` families.
//!
//! Every order is served as the strongest. Each operation works on the object's bits, as an
//! unsigned integer of its size, so any type of 1, 2, 4 or 8 bytes will do.

use jib_syntax::Span;

use super::Call;
use crate::check::Checker;
use crate::tree::{AtomicOp, BinaryOp, Builtin, CompareOp, ExprId, PlaceId, UnaryOp};
use crate::types::{IntKind, Type};

/// An atomic built-in.
#[derive(Clone, Copy)]
pub(super) enum Operation {
    /// An access to an object. With `indirect`, values come and go through pointers.
    Access {
        access: Access,
        indirect: bool,
    },
    Fence(Builtin),
    IsLockFree,
}

#[derive(Clone, Copy)]
pub(super) enum Access {
    Load,
    Store,
    /// Gives the old value, or else the new one.
    Update {
        op: AtomicOp,
        gives_old: bool,
    },
    /// Takes the expected value through a pointer, and writes the actual one there on failure.
    CompareExchange,
    /// Gives the old value, or else whether it was the expected one.
    CompareAndSwap {
        gives_old: bool,
    },
    TestAndSet,
    Clear {
        is_byte: bool,
    },
}

impl Operation {
    pub fn named(name: &str) -> Option<Self> {
        const EXCHANGE: Access = Access::Update { op: AtomicOp::Exchange, gives_old: true };
        let indirect = matches!(
            name,
            "__atomic_load" | "__atomic_store" | "__atomic_exchange" | "__atomic_compare_exchange"
        );
        let access = match name {
            "__atomic_thread_fence" | "__sync_synchronize" => {
                return Some(Self::Fence(Builtin::Fence));
            }
            "__atomic_signal_fence" => return Some(Self::Fence(Builtin::CompilerBarrier)),
            "__atomic_always_lock_free" | "__atomic_is_lock_free" => return Some(Self::IsLockFree),
            "__atomic_load_n" | "__atomic_load" => Access::Load,
            "__atomic_store_n" | "__atomic_store" => Access::Store,
            "__atomic_exchange_n" | "__atomic_exchange" | "__sync_lock_test_and_set" => EXCHANGE,
            "__atomic_compare_exchange_n" | "__atomic_compare_exchange" => Access::CompareExchange,
            "__sync_val_compare_and_swap" => Access::CompareAndSwap { gives_old: true },
            "__sync_bool_compare_and_swap" => Access::CompareAndSwap { gives_old: false },
            "__atomic_test_and_set" => Access::TestAndSet,
            "__atomic_clear" => Access::Clear { is_byte: true },
            "__sync_lock_release" => Access::Clear { is_byte: false },
            _ => Self::update(name)?,
        };
        Some(Self::Access { access, indirect })
    }

    fn update(name: &str) -> Option<Access> {
        let before =
            name.strip_prefix("__atomic_fetch_").or_else(|| name.strip_prefix("__sync_fetch_and_"));
        let after = || match name.strip_prefix("__atomic_") {
            Some(name) => name.strip_suffix("_fetch"),
            None => name.strip_prefix("__sync_")?.strip_suffix("_and_fetch"),
        };
        let op = match before.or_else(after)? {
            "add" => AtomicOp::Add,
            "sub" => AtomicOp::Subtract,
            "and" => AtomicOp::And,
            "or" => AtomicOp::Or,
            "xor" => AtomicOp::Xor,
            "nand" => AtomicOp::Nand,
            _ => return None,
        };
        Some(Access::Update { op, gives_old: before.is_some() })
    }
}

impl Access {
    /// How many arguments come before the memory orders, the object's address included.
    fn operands(self, indirect: bool) -> usize {
        match self {
            Self::TestAndSet | Self::Clear { .. } => 1,
            Self::Load => 1 + usize::from(indirect),
            Self::Store => 2,
            Self::Update { .. } => 2 + usize::from(indirect),
            Self::CompareExchange | Self::CompareAndSwap { .. } => 3,
        }
    }
}

/// The object of an atomic operation.
#[derive(Clone, Copy)]
struct Object {
    /// Points to `bits`.
    address: ExprId,
    ty: Type,
    /// The unsigned integer of its size.
    bits: Type,
    span: Span,
}

impl Checker<'_> {
    pub(super) fn atomic_builtin(&mut self, operation: Operation, call: Call) -> Option<ExprId> {
        let fence = match operation {
            Operation::Access { access, indirect } => {
                return self.atomic_access(access, indirect, call);
            }
            Operation::Fence(fence) => self.builtin(fence, &[], Type::VOID, call.span),
            Operation::IsLockFree => {
                let [size, _] = self.exactly(call)?;
                let is_lock_free = matches!(self.integer_constant(size)?, 1 | 2 | 4 | 8);
                return Some(self.int(is_lock_free.into(), Type::BOOL, call.span));
            }
        };
        let effects = self.effects_of_all(call.arguments);
        Some(self.after(effects, fence))
    }

    fn atomic_access(&mut self, access: Access, indirect: bool, call: Call) -> Option<ExprId> {
        let Some((operands, orders)) = call.arguments.split_at_checked(access.operands(indirect))
        else {
            self.wrong_count(
                call,
                access.operands(indirect) + usize::from(call.name.starts_with("__atomic")),
            );
            return None;
        };
        let operands: Vec<_> = operands.iter().map(|&operand| self.value(operand)).collect();
        let mut setup = self.effects_of_all(orders);
        operands.iter().all(|&operand| !self.is_invalid(operand)).then_some(())?;
        let is_byte = matches!(access, Access::TestAndSet | Access::Clear { is_byte: true });
        let is_arithmetic = matches!(access, Access::Update { op, .. } if op != AtomicOp::Exchange);
        let ty = match self.types.pointee(self.body[operands[0]].ty) {
            Some(_) if is_byte => Type::int(IntKind::UnsignedChar),
            Some(ty)
                if is_arithmetic
                    && self.types.int_range(ty).is_none_or(|range| range.bits == 1) =>
            {
                return self.bad_argument(
                    call,
                    operands[0],
                    "a pointer to an integer or to a pointer",
                );
            }
            Some(ty) if self.types.is_complete(ty) && !self.types.is_array(ty) => ty.unqualified(),
            _ => return self.bad_argument(call, operands[0], "a pointer to an object"),
        };
        self.note_access_through(operands[0]);
        let address = self.reusable(operands[0], &mut setup);
        let object = self.atomic_object(address, ty, call.span);
        let result = self.access_object(access, indirect, object, &operands[1..], &mut setup)?;
        Some(self.after(setup, result))
    }

    fn atomic_object(&mut self, mut address: ExprId, ty: Type, span: Span) -> Object {
        let size = self.types.size(ty).filter(|&size| size <= 8);
        let kind = size.and_then(|size| IntKind::of_size(size as u32, false));
        let bits = kind.map_or(Type::ULONG, Type::int);
        if kind.is_none() {
            address = self.refuse(
                Type::VOID_POINTER,
                span,
                "an atomic object whose size is not 1, 2, 4 or 8 bytes",
            );
        }
        let pointer = self.types.pointer_to(bits);
        Object { address: self.convert(address, pointer), ty: ty.unqualified(), bits, span }
    }

    fn access_object(
        &mut self,
        access: Access,
        indirect: bool,
        object: Object,
        operands: &[ExprId],
        setup: &mut Vec<ExprId>,
    ) -> Option<ExprId> {
        let Object { address, bits, span, .. } = object;
        let result = match access {
            Access::Load => self.builtin(Builtin::AtomicLoad, &[address], bits, span),
            Access::Store => {
                let value = self.incoming_bits(object, operands[0], indirect, setup)?;
                return Some(self.store_bits(object, value));
            }
            Access::Clear { .. } => {
                let zero = self.int(0, bits, span);
                return Some(self.store_bits(object, zero));
            }
            Access::TestAndSet => {
                let one = self.int(1, bits, span);
                let old = self.builtin(
                    Builtin::AtomicUpdate(AtomicOp::Exchange),
                    &[address, one],
                    bits,
                    span,
                );
                return Some(self.convert(old, Type::BOOL));
            }
            Access::Update { op, gives_old } => {
                // Arithmetic on a pointer counts bytes.
                let given = if op == AtomicOp::Exchange
                    || !self.types.is_integer(self.body[operands[0]].ty)
                {
                    object
                } else {
                    Object { ty: bits, ..object }
                };
                let value = self.incoming_bits(given, operands[0], indirect, setup)?;
                let old = self.builtin(Builtin::AtomicUpdate(op), &[address, value], bits, span);
                if gives_old { old } else { self.updated_value(op, old, value) }
            }
            Access::CompareAndSwap { gives_old } => {
                let expected = self.incoming_bits(object, operands[0], false, setup)?;
                let desired = self.incoming_bits(object, operands[1], false, setup)?;
                let old = self.swap_bits_if(object, expected, desired);
                if !gives_old {
                    return Some(self.same_bits(old, expected));
                }
                old
            }
            Access::CompareExchange => {
                return self.compare_exchange(object, operands[0], operands[1], indirect, setup);
            }
        };
        match operands.last().filter(|_| indirect) {
            Some(&destination) => {
                let destination = self.bits_at(object, destination)?;
                let copy = self.write(destination, result);
                Some(self.convert(copy, Type::VOID))
            }
            None => Some(self.bits_as(result, object.ty, setup)),
        }
    }

    fn compare_exchange(
        &mut self,
        object: Object,
        expected: ExprId,
        desired: ExprId,
        indirect: bool,
        setup: &mut Vec<ExprId>,
    ) -> Option<ExprId> {
        self.note_access_through(expected);
        let pointer = self.reusable(expected, setup);
        let desired = self.incoming_bits(object, desired, indirect, setup)?;
        let expected = self.incoming_bits(object, pointer, true, setup)?;
        let old = self.swap_bits_if(object, expected, desired);
        let old = self.reusable(old, setup);
        let succeeded = self.same_bits(old, expected);
        let destination = self.bits_at(object, pointer)?;
        let report = self.write(destination, old);
        let (yes, no) =
            (self.int(1, Type::BOOL, object.span), self.int(0, Type::BOOL, object.span));
        let no = self.after([report], no);
        Some(self.select(succeeded, yes, no))
    }

    fn store_bits(&mut self, object: Object, bits: ExprId) -> ExprId {
        self.builtin(Builtin::AtomicStore, &[object.address, bits], Type::VOID, object.span)
    }

    /// Stores `desired` if the object holds `expected`, and gives what it held.
    fn swap_bits_if(&mut self, object: Object, expected: ExprId, desired: ExprId) -> ExprId {
        let operands = [object.address, expected, desired];
        self.builtin(Builtin::AtomicCompareExchange, &operands, object.bits, object.span)
    }

    fn same_bits(&mut self, a: ExprId, b: ExprId) -> ExprId {
        let is_equal = self.compare(CompareOp::Equal, a, b);
        self.convert(is_equal, Type::BOOL)
    }

    /// What an update stored, given what it found.
    fn updated_value(&mut self, op: AtomicOp, old: ExprId, value: ExprId) -> ExprId {
        let (bits, span) = (self.body[old].ty, self.body[old].span);
        let operator = match op {
            AtomicOp::Add => BinaryOp::Add,
            AtomicOp::Subtract => BinaryOp::Subtract,
            AtomicOp::And | AtomicOp::Nand => BinaryOp::BitAnd,
            AtomicOp::Or => BinaryOp::BitOr,
            AtomicOp::Xor => BinaryOp::BitXor,
            AtomicOp::Exchange => return self.after([old], value),
        };
        let (old, value) = self.balance(old, value);
        let mut new = self.binary(operator, old, value, span);
        if op == AtomicOp::Nand {
            new = self.unary(UnaryOp::Complement, new, span);
        }
        self.convert(new, bits)
    }

    fn bits_at(&mut self, object: Object, pointer: ExprId) -> Option<PlaceId> {
        let expected = self.types.pointer_to(object.ty);
        let pointer = if self.types.is_pointer(self.body[pointer].ty) {
            pointer
        } else {
            self.pass_as(pointer, expected)?
        };
        Some(self.object_at(pointer, object.bits))
    }

    /// The bits of an operand, or with `indirect` of what it points to, ready to be used twice.
    fn incoming_bits(
        &mut self,
        object: Object,
        operand: ExprId,
        indirect: bool,
        setup: &mut Vec<ExprId>,
    ) -> Option<ExprId> {
        let bits = if indirect {
            let source = self.bits_at(object, operand)?;
            self.read(source)
        } else {
            let value = self.pass_as(operand, object.ty)?;
            self.bits_as(value, object.bits, setup)
        };
        Some(self.reusable(bits, setup))
    }

    /// The bytes of `value` as a `ty` of the same size.
    fn bits_as(&mut self, value: ExprId, ty: Type, setup: &mut Vec<ExprId>) -> ExprId {
        let (from, span) = (self.body[value].ty, self.body[value].span);
        if self.types.int_range(from).is_some() && self.types.int_range(ty).is_some() {
            return self.convert(value, ty);
        }
        let (local, assignment) = self.save(value);
        setup.push(assignment);
        let alignment = &mut self.body.locals[local].alignment;
        *alignment = (*alignment).max(self.types.alignment(ty));
        let temporary = self.local_place(local, span);
        let address = self.address(temporary, from, span);
        let reinterpreted = self.object_at(address, ty);
        self.read(reinterpreted)
    }

    /// Whether `ty` is atomic, and more than a load or store of a scalar can handle.
    pub fn is_atomic_aggregate(&self, ty: Type) -> bool {
        ty.is_atomic() && (self.types.record(ty).is_some() || self.types.size(ty) > Some(8))
    }

    fn atomic_place(&mut self, place: PlaceId) -> Object {
        let (ty, span) = (self.body[place].ty, self.body[place].span);
        let address = self.address(place, ty, span);
        self.atomic_object(address, ty, span)
    }

    pub fn atomic_read(&mut self, place: PlaceId) -> ExprId {
        let (object, mut setup) = (self.atomic_place(place), Vec::new());
        let bits = self.builtin(Builtin::AtomicLoad, &[object.address], object.bits, object.span);
        let value = self.bits_as(bits, object.ty, &mut setup);
        self.after(setup, value)
    }

    pub fn atomic_write(&mut self, place: PlaceId, value: ExprId) -> ExprId {
        let (object, mut setup) = (self.atomic_place(place), Vec::new());
        let address = self.reusable(object.address, &mut setup);
        let value = self.reusable(value, &mut setup);
        let bits = self.bits_as(value, object.bits, &mut setup);
        setup.push(self.store_bits(Object { address, ..object }, bits));
        self.after(setup, value)
    }
}
