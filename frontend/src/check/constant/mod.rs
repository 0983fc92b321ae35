//! Constant expressions (C17 6.6).
//!
//! An operator on literals is folded as it is built, unless it would fail a check. Where C needs a
//! constant, the evaluator goes further, as gcc and clang do: it follows addresses, reads `const`
//! objects, and wraps on overflow.

pub(super) mod float;
pub(super) mod integer;

use std::cmp::Ordering;

use jib_syntax::ast;

use super::Checker;
use crate::tree::{
    BinaryOp, Builtin, CompareOp, Data, Definition, ExprId, ExprKind, PlaceId, PlaceKind, Sequence,
    SymbolId, UnaryOp,
};
use crate::types::{IntKind, Type};
use crate::with_stack;
use float::Format;

/// A scalar that is known when the program is linked.
#[derive(Clone, Copy)]
pub(super) enum Constant {
    Int(i128),
    Float(u128),
    /// This many bytes into a symbol.
    Address(SymbolId, i64),
}

impl Constant {
    fn moved(self, bytes: i128) -> Option<Self> {
        match self {
            Self::Int(address) => Some(Self::Int((address.wrapping_add(bytes) as u64).into())),
            Self::Address(symbol, addend) => {
                Some(Self::Address(symbol, addend.wrapping_add(bytes as i64)))
            }
            Self::Float(_) => None,
        }
    }

    /// The node that spells it.
    pub fn literal(self) -> Option<ExprKind> {
        match self {
            Self::Int(value) => Some(ExprKind::Int(value.into())),
            Self::Float(bits) => Some(ExprKind::Float((bits as i128).into())),
            Self::Address(..) => None,
        }
    }
}

impl Checker<'_> {
    pub fn integer_constant(&mut self, expr: ast::ExprId) -> Option<i128> {
        self.typed_integer_constant(expr).map(|(value, _)| value)
    }

    /// The value and promoted type of an integer constant expression; reports anything else.
    pub fn typed_integer_constant(&mut self, expr: ast::ExprId) -> Option<(i128, Type)> {
        let errors = self.error_count;
        let value = self.integer_value(expr, "this constant")?;
        let constant = self.evaluate_int(value);
        if constant.is_none() && self.error_count == errors {
            self.error(self.tree[expr].span, "the expression is not an integer constant");
        }
        Some((constant?, self.body[value].ty))
    }

    pub fn evaluate_int(&self, expr: ExprId) -> Option<i128> {
        match self.evaluate(expr)? {
            Constant::Int(value) => Some(value),
            _ => None,
        }
    }

    /// `expr` as a literal, if it is an arithmetic constant.
    pub fn folded(&mut self, expr: ExprId) -> Option<ExprId> {
        let kind = self.evaluate(expr)?.literal()?;
        Some(self.node(kind, self.body[expr].ty, self.body[expr].span))
    }

    pub fn evaluate(&self, expr: ExprId) -> Option<Constant> {
        let node = &self.body[expr];
        match node.kind {
            ExprKind::Int(value) => Some(Constant::Int(value.get())),
            kind => with_stack(|| self.evaluate_kind(kind, node.ty)),
        }
    }

    pub fn evaluate_kind(&self, kind: ExprKind, ty: Type) -> Option<Constant> {
        let boolean = |holds: bool| Some(Constant::Int(holds.into()));
        match kind {
            ExprKind::Int(value) => Some(Constant::Int(value.get())),
            ExprKind::Float(bits) => Some(Constant::Float(bits.get() as u128)),
            ExprKind::Load(place) => self.read_constant(place),
            ExprKind::Address(place) => self.constant_address(place),
            ExprKind::Convert(operand) => self.evaluate_conversion(operand, ty),
            ExprKind::FloatBits(operand) => match self.evaluate(operand)? {
                Constant::Float(bits) => {
                    Some(Constant::Int(self.types.int_range(ty)?.wrap(bits as i128)))
                }
                _ => None,
            },
            ExprKind::Unary(UnaryOp::Not, operand) => boolean(!self.evaluate_truth(operand)?),
            ExprKind::Unary(op, operand) => match self.evaluate(operand)? {
                Constant::Float(bits) => {
                    Some(Constant::Float(bits ^ self.format_of(ty)?.sign_bit()))
                }
                Constant::Address(..) => None,
                Constant::Int(value) => {
                    let result = if op == UnaryOp::Negate { value.wrapping_neg() } else { !value };
                    Some(Constant::Int(self.types.int_range(ty)?.wrap(result)))
                }
            },
            ExprKind::Binary { op, left, right, .. } => {
                self.evaluate_arithmetic(op, self.evaluate(left)?, self.evaluate(right)?, ty)
            }
            ExprKind::Compare(op, left, right) => {
                boolean(self.evaluate_comparison(op, left, right)?)
            }
            ExprKind::And(a, b) => boolean(self.evaluate_truth(a)? && self.evaluate_truth(b)?),
            ExprKind::Or(a, b) => boolean(self.evaluate_truth(a)? || self.evaluate_truth(b)?),
            ExprKind::Offset { pointer, count, backwards } => {
                let bytes = self.evaluate_int(count)?.wrapping_mul(self.stride(pointer)?);
                self.evaluate(pointer)?.moved(if backwards { bytes.wrapping_neg() } else { bytes })
            }
            ExprKind::Distance(a, b) => {
                let (end, start) = (self.evaluate(a)?, self.evaluate(b)?);
                let bytes = self.evaluate_arithmetic(BinaryOp::Subtract, end, start, ty)?;
                self.evaluate_arithmetic(
                    BinaryOp::Divide,
                    bytes,
                    Constant::Int(self.stride(a)?),
                    ty,
                )
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.evaluate(if self.evaluate_truth(condition)? { then } else { otherwise })
            }
            ExprKind::Builtin(builtin, arguments) => {
                self.evaluate_builtin(builtin, self.body.exprs(arguments), ty)
            }
            ExprKind::SizeOf(_)
            | ExprKind::Comma(..)
            | ExprKind::Assign(..)
            | ExprKind::Update { .. }
            | ExprKind::OldValue
            | ExprKind::Operand
            | ExprKind::Call(..)
            | ExprKind::Statement(..)
            | ExprKind::Invalid => None,
        }
    }

    pub fn format_of(&self, ty: Type) -> Option<Format> {
        Some(Format::of(self.types.float_kind(ty)?, self.options.target))
    }

    fn stride(&self, pointer: ExprId) -> Option<i128> {
        self.types.size(self.types.pointee(self.body[pointer].ty)?).map(i128::from)
    }

    pub fn evaluate_truth(&self, expr: ExprId) -> Option<bool> {
        match self.evaluate(expr)? {
            Constant::Int(value) => Some(value != 0),
            Constant::Float(bits) => {
                Some(bits & !self.format_of(self.body[expr].ty)?.sign_bit() != 0)
            }
            Constant::Address(symbol, _) => (!self.symbols[symbol].weak).then_some(true),
        }
    }

    fn evaluate_conversion(&self, operand: ExprId, to: Type) -> Option<Constant> {
        if self.types.int_kind(to) == Some(IntKind::Bool) {
            return Some(Constant::Int(self.evaluate_truth(operand)?.into()));
        }
        let from = self.body[operand].ty;
        Some(match (self.evaluate(operand)?, self.format_of(to)) {
            // As in gcc, a pointer that is widened is taken as signed.
            (Constant::Int(address), None) if self.types.is_pointer(from) => {
                Constant::Int(self.types.int_range(to)?.wrap((address as i64).into()))
            }
            (Constant::Int(value), None) => Constant::Int(self.types.int_range(to)?.wrap(value)),
            (Constant::Int(value), Some(to)) => {
                Constant::Float(to.round_int(value, self.types.is_signed(from)))
            }
            (Constant::Float(bits), None) => {
                Constant::Int(self.format_of(from)?.truncate(bits, self.types.int_range(to)?))
            }
            (Constant::Float(bits), Some(to)) => {
                Constant::Float(self.format_of(from)?.convert(bits, to))
            }
            (address, _) => (self.types.int_range(to)?.bits == 64).then_some(address)?,
        })
    }

    fn evaluate_arithmetic(
        &self,
        op: BinaryOp,
        a: Constant,
        b: Constant,
        ty: Type,
    ) -> Option<Constant> {
        use Constant::{Address, Float, Int};
        match (op, a, b) {
            (_, Int(a), Int(b)) => {
                Some(Int(integer::arithmetic(op, a, b, self.types.int_range(ty)?)?.0))
            }
            (_, Float(a), Float(b)) => self.format_of(ty)?.arithmetic(op, a, b).map(Float),
            (BinaryOp::Add, address, Int(bytes)) | (BinaryOp::Add, Int(bytes), address) => {
                address.moved(bytes)
            }
            (BinaryOp::Subtract, address, Int(bytes)) => address.moved(-bytes),
            (BinaryOp::Subtract, Address(a, end), Address(b, start)) if a == b => {
                Some(Int(self.types.int_range(ty)?.wrap(end.wrapping_sub(start).into())))
            }
            _ => None,
        }
    }

    fn evaluate_comparison(&self, op: CompareOp, left: ExprId, right: ExprId) -> Option<bool> {
        use Constant::{Address, Float, Int};
        let ty = self.body[left].ty;
        let order = match (self.evaluate(left)?, self.evaluate(right)?) {
            (Int(a), Int(b)) => Some(integer::compare(a, b, self.types.int_range(ty)?)),
            (Float(a), Float(b)) => self.format_of(ty)?.compare(a, b),
            (Address(a, a_addend), Address(b, b_addend)) if a == b => Some(a_addend.cmp(&b_addend)),
            (Address(symbol, _), Int(0)) if !self.symbols[symbol].weak => Some(Ordering::Greater),
            (Int(0), Address(symbol, _)) if !self.symbols[symbol].weak => Some(Ordering::Less),
            _ => return None,
        };
        Some(order.map_or(op == CompareOp::NotEqual, |order| match op {
            CompareOp::Equal => order.is_eq(),
            CompareOp::NotEqual => order.is_ne(),
            CompareOp::Less => order.is_lt(),
            CompareOp::LessEqual => order.is_le(),
            CompareOp::Greater => order.is_gt(),
            CompareOp::GreaterEqual => order.is_ge(),
        }))
    }

    fn evaluate_builtin(
        &self,
        builtin: Builtin,
        arguments: &[ExprId],
        ty: Type,
    ) -> Option<Constant> {
        match (builtin, self.evaluate(*arguments.first()?)?) {
            (Builtin::Expect { .. }, value) => Some(value),
            (Builtin::FloatAbs, Constant::Float(bits)) => {
                Some(Constant::Float(bits & !self.format_of(ty)?.sign_bit()))
            }
            (Builtin::CopySign, Constant::Float(bits)) => {
                let Constant::Float(model) = self.evaluate(arguments[1])? else { return None };
                let sign = self.format_of(ty)?.sign_bit();
                Some(Constant::Float(bits & !sign | model & sign))
            }
            (_, Constant::Int(value)) => {
                integer::bit_operation(builtin, value as u128, self.types.int_range(ty)?.bits)
                    .map(Constant::Int)
            }
            _ => None,
        }
    }

    fn constant_address(&self, place: PlaceId) -> Option<Constant> {
        with_stack(|| match self.body[place].kind {
            PlaceKind::Symbol(symbol) if !self.symbols[symbol].thread_local => {
                Some(Constant::Address(symbol, 0))
            }
            PlaceKind::Deref(pointer) => self.evaluate(pointer),
            PlaceKind::Member { base, offset, .. } => {
                self.constant_address(base)?.moved(offset.into())
            }
            PlaceKind::Element { base, index, .. } => {
                let start = match base {
                    Sequence::Array(array) => self.constant_address(array),
                    Sequence::Pointer(pointer) => self.evaluate(pointer),
                };
                let stride = self.types.size(self.body[place].ty)?;
                start?.moved(self.evaluate_int(index)?.wrapping_mul(stride.into()))
            }
            _ => None,
        })
    }

    /// The data that `place` lies in, and where, if the data cannot have changed.
    pub fn constant_contents(&self, place: PlaceId) -> Option<(&Data, u64)> {
        let Constant::Address(symbol, offset) = self.constant_address(place)? else { return None };
        let symbol = &self.symbols[symbol];
        let Definition::Data(data) = &symbol.definition else { return None };
        let is_fresh_literal = symbol.name.is_none() && self.in_static_initializer;
        let offset = u64::try_from(offset).ok()?;
        let is_inside = offset.checked_add(self.types.size(self.body[place].ty)?)? <= data.size;
        let is_fixed = (data.read_only || is_fresh_literal)
            && !symbol.weak
            && !self.body[place].ty.is_volatile();
        (is_fixed && is_inside).then_some((data, offset))
    }

    fn read_constant(&self, place: PlaceId) -> Option<Constant> {
        if let PlaceKind::Local(local) = self.body[place].kind {
            return self.evaluate(self.function.locals[local].constant?);
        }
        let ty = self.body[place].ty;
        let (data, offset) =
            self.constant_contents(place).filter(|_| self.bit_field(place).is_none())?;
        let size = self.types.size(ty).filter(|_| self.types.is_scalar(ty))?;
        if let [relocation, ..] = data.relocations_in(offset..offset + size) {
            let is_whole = relocation.offset == offset && self.types.int_range(ty)?.bits == 64;
            return is_whole.then_some(Constant::Address(relocation.target, relocation.addend));
        }
        let bytes = data.bytes_in(offset..offset + size);
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        match self.types.int_range(ty) {
            Some(range) => Some(Constant::Int(range.wrap(bits as i128))),
            None => self.format_of(ty).map(|_| Constant::Float(bits)),
        }
    }
}
