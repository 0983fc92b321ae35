//! Says which arguments travel in registers, and where on the stack the others go.
//!
//! Cranelift is told only the outcome. Left to itself it misplaces whatever follows an `i128` on
//! the stack, does not align structures there, and has none at all on AArch64.

use cranelift_codegen::ir::{AbiParam, ArgumentPurpose, types};
use jib_ir::{Arch, Param, Passing, Scalar, Signature};
use smallvec::SmallVec;

use super::values::{members, register_type};

/// Both targets pass this many floats in registers.
pub(super) const FLOAT_REGISTERS: u32 = 8;

/// How many integers travel in registers.
pub(super) fn integer_registers(arch: Arch) -> u32 {
    match arch {
        Arch::X86_64 => 6,
        Arch::Aarch64 => 8,
    }
}

/// Where an argument travels.
#[derive(Clone, Copy)]
pub(super) enum Location {
    /// In the integer register with this number, and for an `i128` also the next.
    Integer(u32),
    /// In the next float register.
    Float,
    /// In AArch64's register for the address of the result.
    ResultRegister,
    /// At this offset from the first stack argument.
    Stack(u32),
}

/// Hands out locations, from the first argument to the last.
#[derive(Clone, Copy, Default)]
pub(super) struct Allocation {
    /// The integer registers that are used or skipped.
    pub(super) integers: u32,
    pub(super) floats: u32,
    /// The bytes of stack, a multiple of eight.
    pub(super) stack: u32,
}

impl Allocation {
    pub(super) fn next(&mut self, arch: Arch, param: Param) -> Location {
        let scalar = param.ty.lane();
        match param.passing {
            Passing::ByValue { size, align } => self.on_stack(size, align),
            Passing::ResultAddress if arch == Arch::Aarch64 => Location::ResultRegister,
            _ if !scalar.is_float() => self.integer(arch, scalar),
            _ if self.floats < FLOAT_REGISTERS => {
                self.floats += 1;
                Location::Float
            }
            _ => self.on_stack(8, 8),
        }
    }

    fn integer(&mut self, arch: Arch, scalar: Scalar) -> Location {
        let count = if scalar == Scalar::I128 { 2 } else { 1 };
        if arch == Arch::Aarch64 {
            self.integers = self.integers.next_multiple_of(count);
        }
        if self.integers + count > integer_registers(arch) {
            return self.on_stack(8 * count, 8 * count);
        }
        self.integers += count;
        Location::Integer(self.integers - count)
    }

    fn on_stack(&mut self, size: u32, align: u32) -> Location {
        let offset = self.stack.next_multiple_of(align.max(8));
        self.stack = offset + size.next_multiple_of(8);
        Location::Stack(offset)
    }
}

/// The parameter that Cranelift puts into [`Location::ResultRegister`].
pub(super) fn result_register() -> AbiParam {
    AbiParam::special(types::I64, ArgumentPurpose::StructReturn)
}

/// The registers that carry a result.
pub(super) fn result_registers(signature: &Signature) -> SmallVec<[AbiParam; 4]> {
    let mut registers = SmallVec::new();
    for member in members(signature.result.ty) {
        match member {
            Scalar::I128 => registers.extend([AbiParam::new(types::I64); 2]),
            _ => registers.push(AbiParam::new(register_type(member))),
        }
    }
    registers
}
