//! Built-ins that count or move bits, and arithmetic that reports overflow.

use jib_syntax::Span;

use super::Call;
use crate::check::Checker;
use crate::tree::{BinaryOp, Builtin, ExprId, OverflowOp};
use crate::types::{IntKind, Type};

/// An integer built-in, with the type that its name gives its operands.
#[derive(Clone, Copy)]
pub(super) enum Operation {
    Count(Builtin, IntKind),
    Parity(IntKind),
    FirstSet(IntKind),
    RedundantSignBits(IntKind),
    SwapBytes(IntKind),
    Rotate(Builtin, IntKind),
    /// Without a type, each operand keeps its own.
    Overflow(OverflowOp, Option<IntKind>),
}

/// `name` without its suffix `l` or `ll`, and the signed type that the suffix stands for.
fn split_length(name: &str) -> [(Option<&str>, IntKind); 3] {
    [
        (Some(name), IntKind::Int),
        (name.strip_suffix('l'), IntKind::Long),
        (name.strip_suffix("ll"), IntKind::LongLong),
    ]
}

impl Operation {
    pub fn named(name: &str) -> Option<Self> {
        if let Some(name) = name.strip_suffix("_overflow") {
            return Self::overflow(name);
        }
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        if let Ok(bits @ (8 | 16 | 32 | 64)) = name[stem.len()..].parse::<u32>() {
            let kind = IntKind::of_size(bits / 8, false)?;
            return match stem {
                "bswap" if bits > 8 => Some(Self::SwapBytes(kind)),
                "rotateleft" => Some(Self::Rotate(Builtin::RotateLeft, kind)),
                "rotateright" => Some(Self::Rotate(Builtin::RotateRight, kind)),
                _ => None,
            };
        }
        split_length(name).into_iter().find_map(|(stem, kind)| match stem? {
            "clz" => Some(Self::Count(Builtin::CountLeadingZeros, kind.to_unsigned())),
            "ctz" => Some(Self::Count(Builtin::CountTrailingZeros, kind.to_unsigned())),
            "popcount" => Some(Self::Count(Builtin::CountOnes, kind.to_unsigned())),
            "parity" => Some(Self::Parity(kind.to_unsigned())),
            "ffs" => Some(Self::FirstSet(kind.to_unsigned())),
            "clrsb" => Some(Self::RedundantSignBits(kind)),
            _ => None,
        })
    }

    fn overflow(name: &str) -> Option<Self> {
        let operator = |name: &str| match name {
            "add" => Some(OverflowOp::Add),
            "sub" => Some(OverflowOp::Subtract),
            "mul" => Some(OverflowOp::Multiply),
            _ => None,
        };
        if let Some(op) = operator(name) {
            return Some(Self::Overflow(op, None));
        }
        let typed = name.strip_prefix(['s', 'u'])?;
        let (op, kind) = split_length(typed)
            .into_iter()
            .find_map(|(stem, kind)| Some((operator(stem?)?, kind)))?;
        Some(Self::Overflow(
            op,
            Some(if name.starts_with('u') { kind.to_unsigned() } else { kind }),
        ))
    }
}

impl Checker<'_> {
    pub(super) fn integer_builtin(&mut self, operation: Operation, call: Call) -> Option<ExprId> {
        let span = call.span;
        let mut setup = Vec::new();
        let result = match operation {
            Operation::Overflow(op, kind) => return self.overflow(op, kind, call),
            Operation::SwapBytes(kind) => {
                return self.simple_builtin(
                    call,
                    Builtin::SwapBytes,
                    [Type::int(kind)],
                    Type::int(kind),
                );
            }
            Operation::Rotate(builtin, kind) => {
                return self.simple_builtin(call, builtin, [Type::int(kind); 2], Type::int(kind));
            }
            Operation::Count(builtin, kind) => {
                let [x] = self.passed(call, [Type::int(kind)])?;
                self.count(builtin, x, span)
            }
            Operation::Parity(kind) => {
                let [x] = self.passed(call, [Type::int(kind)])?;
                let ones = self.count(Builtin::CountOnes, x, span);
                self.with_constant(BinaryOp::BitAnd, ones, 1)
            }
            Operation::FirstSet(kind) => {
                let [x] = self.passed(call, [Type::int(kind)])?;
                let x = self.reusable(x, &mut setup);
                let zeros = self.count(Builtin::CountTrailingZeros, x, span);
                let (position, none) =
                    (self.with_constant(BinaryOp::Add, zeros, 1), self.int(0, Type::UINT, span));
                self.select(x, position, none)
            }
            Operation::RedundantSignBits(kind) => {
                let [x] = self.passed(call, [Type::int(kind)])?;
                let x = self.reusable(x, &mut setup);
                let sign =
                    self.with_constant(BinaryOp::ShiftRight, x, (kind.size() * 8 - 1).into());
                let magnitude = self.binary(BinaryOp::BitXor, x, sign, span);
                let magnitude = self.convert(magnitude, Type::int(kind.to_unsigned()));
                let zeros = self.count(Builtin::CountLeadingZeros, magnitude, span);
                self.with_constant(BinaryOp::Subtract, zeros, 1)
            }
        };
        let result = self.convert(result, Type::INT);
        Some(self.after(setup, result))
    }

    /// A count of bits as an `unsigned int`, on which arithmetic needs no check.
    fn count(&mut self, builtin: Builtin, x: ExprId, span: Span) -> ExprId {
        let count = self.builtin(builtin, &[x], self.body[x].ty, span);
        self.convert(count, Type::UINT)
    }

    fn with_constant(&mut self, op: BinaryOp, left: ExprId, right: i128) -> ExprId {
        let (ty, span) = (self.body[left].ty, self.body[left].span);
        let right = self.int(right, ty, span);
        self.binary(op, left, right, span)
    }

    fn overflow(&mut self, op: OverflowOp, kind: Option<IntKind>, call: Call) -> Option<ExprId> {
        let [a, b, result] = match kind.map(Type::int) {
            Some(ty) => {
                let pointer = self.types.pointer_to(ty);
                self.passed(call, [ty, ty, pointer])?
            }
            None => self.values(call)?,
        };
        if let Some(operand) =
            [a, b].into_iter().find(|&operand| !self.types.is_integer(self.body[operand].ty))
        {
            return self.bad_argument(call, operand, "an integer");
        }
        let target = self.types.pointee(self.body[result].ty).filter(|target| !target.is_const());
        if matches!(
            target.and_then(|target| self.types.int_kind(target)),
            None | Some(IntKind::Bool)
        ) {
            return self.bad_argument(call, result, "a pointer to a modifiable integer");
        }
        self.note_access_through(result);
        let arguments = [self.promote(a), self.promote(b), result];
        Some(self.builtin(Builtin::Overflow(op), &arguments, Type::BOOL, call.span))
    }
}
