//! Says which arguments travel in registers, and where on the stack the others go.

use crate::{Arch, Param, Passing, Type};

/// Both targets pass this many floats in registers.
pub const FLOAT_REGISTERS: u32 = 8;

/// How many integers travel in registers.
pub fn integer_registers(arch: Arch) -> u32 {
    match arch {
        Arch::X86_64 => 6,
        Arch::Aarch64 => 8,
    }
}

/// Where an argument travels.
#[derive(Clone, Copy, Debug)]
pub enum Location {
    /// In the integer register with this number, and for an `i128` also the next.
    Integer(u32),
    /// In the float register with this number.
    Float(u32),
    /// In AArch64's register for the address of the result.
    ResultRegister,
    /// At this offset from the first stack argument.
    Stack(u32),
}

/// Hands out locations, from the first argument to the last.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allocation {
    /// The integer registers that are used or skipped.
    pub integers: u32,
    /// The float registers that are used.
    pub floats: u32,
    /// The bytes of stack, a multiple of eight.
    pub stack: u32,
}

impl Allocation {
    /// Where the next argument goes.
    pub fn next(&mut self, arch: Arch, param: Param) -> Location {
        match param.passing {
            Passing::ByValue { size, align } => self.on_stack(size, align),
            Passing::ResultAddress if arch == Arch::Aarch64 => Location::ResultRegister,
            _ if !param.ty.is_float() => self.integer(arch, param.ty),
            _ if self.floats < FLOAT_REGISTERS => {
                self.floats += 1;
                Location::Float(self.floats - 1)
            }
            _ => self.on_stack(8, 8),
        }
    }

    fn integer(&mut self, arch: Arch, ty: Type) -> Location {
        let count = if ty == Type::I128 { 2 } else { 1 };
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
