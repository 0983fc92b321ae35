//! The target's `va_list`, laid out as its ABI says, since `va_arg` is ordinary code in the IR.

use super::{Datum, Interpreter, Result, defined, undefined, word};
use crate::abi::{Allocation, FLOAT_REGISTERS, Location, integer_registers};
use crate::{Arch, Int, Param, Passing, Signature, Type};

/// The bytes in which an integer register and a float register are saved.
const INTEGER_SLOT: u64 = 8;
const FLOAT_SLOT: u64 = 16;

/// Where the arguments of a call lie, and which of them have been passed.
#[derive(Clone, Copy)]
pub(super) struct ArgumentList {
    /// The saved registers: those for integers, then those for floats.
    registers: u64,
    stack: u64,
    taken: Allocation,
}

/// The bytes of saved integer registers, and those of saved float registers.
fn saved_bytes(arch: Arch) -> (u64, u64) {
    (INTEGER_SLOT * u64::from(integer_registers(arch)), FLOAT_SLOT * u64::from(FLOAT_REGISTERS))
}

impl ArgumentList {
    /// Passes the next argument, and gives its address if it has one.
    pub(super) fn next(&mut self, arch: Arch, param: Param) -> Option<u64> {
        Some(match self.taken.next(arch, param) {
            Location::Integer(number) => self.registers + INTEGER_SLOT * u64::from(number),
            Location::Float(number) => {
                self.registers + saved_bytes(arch).0 + FLOAT_SLOT * u64::from(number)
            }
            Location::Stack(offset) => self.stack + u64::from(offset),
            Location::ResultRegister => return None,
        })
    }
}

impl Interpreter<'_> {
    /// Puts a call's arguments where a compiled caller would, in memory that dies with the last
    /// frame, and gives the list that starts after the named ones.
    pub(super) fn argument_list(
        &mut self,
        signature: &Signature,
        named: usize,
        args: &[Datum],
    ) -> Result<ArgumentList> {
        let arch = self.module.arch;
        let (integer_bytes, float_bytes) = saved_bytes(arch);
        let saved = integer_bytes + float_bytes;
        let room = signature.params.iter().map(|param| param.most_stack_bytes());
        let registers = self.allocate_in_frame(saved + room.sum::<u64>())?;
        let mut list =
            ArgumentList { registers, stack: registers + saved, taken: Allocation::default() };
        let mut rest = None;
        for (index, (&param, &arg)) in signature.params.iter().zip(args).enumerate() {
            if index == named {
                rest = Some(list);
            }
            let Some(to) = list.next(arch, param) else { continue };
            if let Passing::ByValue { size, .. } = param.passing {
                let from = defined(arg, "an address")?.unsigned() as u64;
                self.memory.copy(to, from, size.into())?;
            } else {
                self.memory.store(to, if param.ty == Type::I128 { 16 } else { 8 }, arg)?;
            }
        }
        Ok(rest.unwrap_or(list))
    }

    pub(super) fn start_argument_list(&mut self, address: u64) -> Result<()> {
        let Some(ArgumentList { registers, stack, taken }) = self.frame().rest else {
            return undefined("`va_start` without a list");
        };
        let (integer_bytes, float_bytes) = saved_bytes(self.module.arch);
        let integers = INTEGER_SLOT * u64::from(taken.integers);
        let floats = FLOAT_SLOT * u64::from(taken.floats);
        let stack = stack + u64::from(taken.stack);
        let fields: &[(u64, u64, u64)] = match self.module.arch {
            Arch::X86_64 => &[
                (0, 4, integers),
                (4, 4, integer_bytes + floats),
                (8, 8, stack),
                (16, 8, registers),
            ],
            Arch::Aarch64 => &[
                (0, 8, stack),
                (8, 8, registers + integer_bytes),
                (16, 8, registers + integer_bytes + float_bytes),
                (24, 4, integers.wrapping_sub(integer_bytes)),
                (28, 4, floats.wrapping_sub(float_bytes)),
            ],
        };
        fields
            .iter()
            .try_for_each(|&(at, size, bits)| self.memory.store(address + at, size, word(bits)))
    }

    /// The list that a `va_list` in the program's memory describes.
    pub(super) fn read_argument_list(&self, address: u64) -> Result<ArgumentList> {
        let field = |at: u64, width: u32| -> Result<u64> {
            defined(self.memory.load(address + at, width)?, "a `va_list`")
                .map(|b| Int::signed(b) as u64)
        };
        let (integer_bytes, float_bytes) = saved_bytes(self.module.arch);
        let (registers, integers, floats, stack) = match self.module.arch {
            Arch::X86_64 => (
                field(16, 64)?,
                field(0, 32)?,
                field(4, 32)?.wrapping_sub(integer_bytes),
                field(8, 64)?,
            ),
            Arch::Aarch64 => (
                field(8, 64)?.wrapping_sub(integer_bytes),
                field(24, 32)?.wrapping_add(integer_bytes),
                field(28, 32)?.wrapping_add(float_bytes),
                field(0, 64)?,
            ),
        };
        let taken = Allocation {
            integers: (integers.min(integer_bytes) / INTEGER_SLOT) as u32,
            floats: (floats.min(float_bytes) / FLOAT_SLOT) as u32,
            stack: 0,
        };
        Ok(ArgumentList { registers, stack, taken })
    }
}
