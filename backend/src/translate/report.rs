//! The failing path of a check, which hands its position and operands to the reporter.
//!
//! It is built to leave the passing one alone. It copies the operands rather than
//! ask for them in the argument registers, and its call claims to preserve every register, which
//! is true enough of a call that never returns and spares the allocator most of its work.

use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use cranelift_codegen::isa::CallConv;
use jib_ir::{CheckKind, Loc, Passing, Scalar, Value};
use smallvec::SmallVec;

use super::Translator;
use super::values::Parts;
use crate::link::{Stub, Target};

/// The result of an operation that its check has computed.
#[derive(Clone, Copy)]
pub(super) struct Wrapped {
    pub(super) result: clif::Value,
    /// The instruction that needs no code of its own for that.
    pub(super) guarded: Option<Value>,
    /// Whether it took the place of the second operand, and not of the first.
    pub(super) overwrites_second: bool,
}

impl Translator<'_> {
    /// The operands that the message shows. One operand of a sum or a difference is worked out
    /// from the result, so that the operation may overwrite it.
    pub(super) fn failed_operands(
        &mut self,
        kind: CheckKind,
        [a, b]: [Value; 2],
        wrapped: Option<Wrapped>,
    ) -> Parts {
        if matches!(kind, CheckKind::ZeroDivisor | CheckKind::Unreachable | CheckKind::Returned) {
            return Parts::new();
        }
        if let Some(Wrapped { result, overwrites_second: true, .. }) = wrapped {
            let first = self.value(a);
            return SmallVec::from([first, self.ins().isub(result, first)]);
        }
        let second = self.value(b);
        let first = match (kind, wrapped.map(|wrapped| wrapped.result)) {
            (CheckKind::Neg, _) => return SmallVec::from([second]),
            (CheckKind::Add, Some(sum)) => self.ins().isub(sum, second),
            (CheckKind::Sub, Some(difference)) => self.ins().iadd(difference, second),
            _ => self.value(a),
        };
        SmallVec::from([first, second])
    }

    pub(super) fn report(
        &mut self,
        loc: Loc,
        kind: CheckKind,
        scalar: Scalar,
        operands: &[clif::Value],
    ) {
        let mut args: Parts = SmallVec::from([self.int(types::I64, position(loc).into())]);
        for &operand in operands {
            match scalar.bits() {
                128 => args.extend(self.words(scalar, Passing::Plain, operand)),
                _ if self.type_of(operand) == types::I64 => args.push(self.copy(operand)),
                _ => {
                    // An extension that exists already would be no copy.
                    let hidden = self.opaque(operand);
                    args.push(self.extend(scalar, hidden, types::I64, kind.shows_signed()));
                }
            }
        }
        let file = loc.is_known().then_some(loc.file);
        let stub = Stub::Report { file, kind, width: scalar.bits() };
        let signature = self.signature_for(&args, &[], CallConv::PreserveAll);
        self.call_target(Target::Stub(stub), signature, &args);
        self.stop();
    }
}

/// A line and a column in one number, which has 32 bits for all but the most unusual: 12 bits of
/// the column, the line, and the rest of the column.
fn position(loc: Loc) -> u64 {
    let (line, column) = (u64::from(loc.line), u64::from(loc.column));
    column & 0xfff | line << 12 | column >> 12 << 44
}
