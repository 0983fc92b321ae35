//! The operations that the compiler provides.

use jib_ir::{BinOp, CheckKind, Intrinsic, Op, Type as IrType, UnOp, Value, Values};

use super::function::Lowering;
use crate::tree::{Builtin, Expr, ExprId, ExprKind};

impl Lowering<'_> {
    /// Gives a scalar result. A record goes to `destination`, if it is wanted.
    pub fn builtin(&mut self, id: ExprId, destination: Option<Value>) -> Option<Value> {
        let Expr { kind: ExprKind::Builtin(builtin, arguments), ty, span } = self.body[id] else {
            unreachable!("the expression is a built-in")
        };
        let arguments = self.body.exprs(arguments);
        let values: Values = match builtin {
            Builtin::Assume => Values::new(),
            _ => arguments.iter().map(|&argument| self.scalar(argument)).collect(),
        };
        self.at(span);
        Some(match builtin {
            Builtin::Expect { .. } => values[0],
            Builtin::CountLeadingZeros => self.ir.unary(UnOp::Ctlz, values[0]),
            Builtin::CountTrailingZeros => self.ir.unary(UnOp::Cttz, values[0]),
            Builtin::CountOnes => self.ir.unary(UnOp::Ctpop, values[0]),
            Builtin::SwapBytes => self.ir.unary(UnOp::Bswap, values[0]),
            Builtin::RotateLeft => self.ir.binary(BinOp::Rotl, values[0], values[1]),
            Builtin::RotateRight => {
                let zero = self.ir.int(self.ir_type(ty), 0);
                let count = self.ir.binary(BinOp::Sub, zero, values[1]);
                self.ir.binary(BinOp::Rotl, values[0], count)
            }
            Builtin::FloatAbs => self.ir.unary(UnOp::FAbs, values[0]),
            Builtin::CopySign => self.ir.binary(BinOp::CopySign, values[0], values[1]),
            Builtin::Overflow(op) => {
                let overflowed = self.overflow(op, arguments, &values);
                self.ir.resize(overflowed, self.ir_type(ty), false)
            }
            Builtin::Alloca => self.alloca(values[0]),
            Builtin::FrameAddress => self.ir.intrinsic(Intrinsic::FrameAddress, &[], IrType::PTR),
            Builtin::ReturnAddress => self.ir.intrinsic(Intrinsic::ReturnAddress, &[], IrType::PTR),
            Builtin::VaArg => return self.va_arg(values[0], ty, destination),
            Builtin::AtomicLoad => self.atomic_load(values[0], self.ir_type(ty)),
            Builtin::AtomicUpdate(op) => self.fetch_and(op, values[0], values[1]),
            Builtin::AtomicCompareExchange => {
                self.compare_exchange(values[0], values[1], values[2]).0
            }
            _ => {
                self.void_builtin(builtin, arguments, &values);
                return None;
            }
        })
    }

    fn void_builtin(&mut self, builtin: Builtin, arguments: &[ExprId], values: &[Value]) {
        match builtin {
            Builtin::Assume => self.assume(arguments[0]),
            Builtin::Unreachable => self.never_reached(CheckKind::Unreachable),
            Builtin::Trap => {
                self.ir.intrinsic(Intrinsic::Trap, &[], IrType::Void);
                self.leave(Op::Unreachable);
            }
            Builtin::VaStart => _ = self.ir.intrinsic(Intrinsic::VaStart, values, IrType::Void),
            Builtin::AtomicStore => self.atomic_store(values[0], values[1]),
            Builtin::Fence => self.fence(),
            Builtin::CompilerBarrier => self.compiler_barrier(),
            _ => unreachable!("{builtin:?} has a result"),
        }
        self.reopen();
    }

    /// Each side of an `&&` is a promise of its own, which keeps it out of the control flow.
    fn assume(&mut self, condition: ExprId) {
        let mut promises = vec![condition];
        while let Some(promise) = promises.pop() {
            match self.body[promise].kind {
                ExprKind::And(left, right) => promises.extend([right, left]),
                ExprKind::Convert(operand) if self.keeps_truth(operand, promise) => {
                    promises.push(operand)
                }
                _ => {
                    let truth = self.truth(promise);
                    self.ir.insert(Op::Assume(truth), IrType::Void);
                }
            }
        }
    }
}
