//! Refuses the valid IR that no code can be written for.

use cranelift_codegen::CodegenError;
use jib_ir::{CastOp, Function, Inst, Intrinsic, Op, Scalar, Signature, Type};

use super::vector::is_mask;

/// The most bytes of slots and of stack arguments that a function may have.
const MAX_FRAME_SIZE: u64 = 1 << 30;

pub(super) fn check(func: &Function) -> Result<(), CodegenError> {
    let (mut slots, mut arguments) = (0u64, stack_argument_bytes(func.signature())?);
    for inst in func.all_insts() {
        if let Some(reason) = obstacle(func, inst) {
            return Err(CodegenError::Unsupported(reason.into()));
        }
        match func.op(inst) {
            Op::Alloca { size, align, .. } => {
                slots = slots.saturating_add(*size).saturating_add((*align).into());
            }
            Op::Call(call) => arguments = arguments.max(stack_argument_bytes(&call.signature)?),
            _ => {}
        }
    }
    match slots.saturating_add(arguments) {
        ..=MAX_FRAME_SIZE => Ok(()),
        _ => Err(CodegenError::ImplLimitExceeded),
    }
}

/// Why an instruction cannot be translated, if it cannot.
fn obstacle(func: &Function, inst: Inst) -> Option<&'static str> {
    let result = inst.value();
    let mut types = func.operands(inst).iter().chain([&result]).map(|&value| func.ty(value));
    let is_odd_vector = |ty| matches!(ty, Type::Vector(lane, count) if lane == Scalar::I128 || !count.is_power_of_two());
    match func.op(inst) {
        _ if types.clone().any(is_odd_vector) => {
            Some("a vector needs 2^n lanes of at most 64 bits")
        }
        Op::Cast(CastOp::Bitcast, _) if types.any(is_mask) => Some("a mask has no bit cast"),
        Op::Intrinsic(Intrinsic::Atomic(_), _) if types.any(|ty| ty == Type::I128) => {
            Some("an atomic access can have at most 64 bits")
        }
        Op::Intrinsic(Intrinsic::Count { .. }, _) => {
            Some("it holds a profile's count that has not been lowered")
        }
        _ => None,
    }
}

/// A bound on what a signature passes on the stack.
fn stack_argument_bytes(signature: &Signature) -> Result<u64, CodegenError> {
    let Signature { params, result, .. } = signature;
    if !params.iter().all(|param| matches!(param.ty, Type::Scalar(_))) || result.ty.is_vector() {
        return Err(CodegenError::Unsupported("only scalars can be passed to a function".into()));
    }
    Ok(params.iter().map(|param| param.most_stack_bytes()).sum())
}
