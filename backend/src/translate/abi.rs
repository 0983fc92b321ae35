//! What both sides of a call tell Cranelift about its result.
//!
//! Arguments are placed by [`jib_ir::abi`], and Cranelift is told only the outcome. Left to itself it
//! misplaces whatever follows an `i128` on the stack, does not align structures there, and has none
//! at all on AArch64.

use cranelift_codegen::ir::{AbiParam, ArgumentPurpose, types};
use jib_ir::{Scalar, Signature};
use smallvec::SmallVec;

use super::values::register_type;

/// The parameter that Cranelift puts into AArch64's register for the address of the result.
pub(super) fn result_register() -> AbiParam {
    AbiParam::special(types::I64, ArgumentPurpose::StructReturn)
}

/// The registers that carry a result.
pub(super) fn result_registers(signature: &Signature) -> SmallVec<AbiParam, 4> {
    let mut registers = SmallVec::new();
    for member in signature.result.ty.members() {
        match member {
            Scalar::I128 => registers.extend([AbiParam::new(types::I64); 2]),
            _ => registers.push(AbiParam::new(register_type(member))),
        }
    }
    registers
}
