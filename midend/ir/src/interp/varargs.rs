//! The target's `va_list`, laid out as its ABI says, since `va_arg` is ordinary code in the IR.

use super::{Datum, Interpreter, Result, defined, undefined, word};
use crate::{Arch, Int, Passing, Signature};

const FLOAT_REGISTERS: u64 = 8;
const FLOAT_SLOT: u64 = 16;

/// Where the next argument of each kind is.
#[derive(Clone, Copy)]
pub(super) struct ArgumentList {
    /// The saved registers: those for integers, then those for floats.
    registers: u64,
    integers_used: u64,
    floats_used: u64,
    stack: u64,
}

fn integer_registers(arch: Arch) -> u64 {
    if arch == Arch::X86_64 { 6 } else { 8 }
}

impl ArgumentList {
    /// The address of the next scalar argument, which is passed.
    pub(super) fn next(&mut self, arch: Arch, is_float: bool) -> u64 {
        let integers = integer_registers(arch);
        if is_float && self.floats_used < FLOAT_REGISTERS {
            self.floats_used += 1;
            self.registers + 8 * integers + FLOAT_SLOT * (self.floats_used - 1)
        } else if !is_float && self.integers_used < integers {
            self.integers_used += 1;
            self.registers + 8 * (self.integers_used - 1)
        } else {
            self.next_on_stack(8, 8)
        }
    }

    fn next_on_stack(&mut self, size: u64, align: u64) -> u64 {
        let address = self.stack.next_multiple_of(align.max(8));
        self.stack = address + size.next_multiple_of(8);
        address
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
        let saved = 8 * integer_registers(arch) + FLOAT_SLOT * FLOAT_REGISTERS;
        let room = signature.params.iter().map(|param| match param.passing {
            Passing::ByValue { size, align } => u64::from(size) + u64::from(align) + 8,
            _ => 8,
        });
        let registers = self.allocate_in_frame(saved + room.sum::<u64>())?;
        let mut list =
            ArgumentList { registers, integers_used: 0, floats_used: 0, stack: registers + saved };
        let mut rest = None;
        for (index, (param, &arg)) in signature.params.iter().zip(args).enumerate() {
            if index == named {
                rest = Some(list);
            }
            match param.passing {
                Passing::ResultAddress if arch == Arch::Aarch64 => {}
                Passing::ByValue { size, align } => {
                    let to = list.next_on_stack(size.into(), align.into());
                    self.memory.copy(
                        to,
                        defined(arg, "an address")?.unsigned() as u64,
                        size.into(),
                    )?;
                }
                _ => self.memory.store(list.next(arch, param.ty.is_float()), 8, arg)?,
            }
        }
        Ok(rest.unwrap_or(list))
    }

    pub(super) fn start_argument_list(&mut self, address: u64) -> Result<()> {
        let Some(list) = self.frame().rest else { return undefined("`va_start` without a list") };
        let (integers, floats) = (8 * list.integers_used, FLOAT_SLOT * list.floats_used);
        let fields: &[(u64, u64, u64)] = match self.module.arch {
            Arch::X86_64 => &[
                (0, 4, integers),
                (4, 4, 48 + floats),
                (8, 8, list.stack),
                (16, 8, list.registers),
            ],
            Arch::Aarch64 => &[
                (0, 8, list.stack),
                (8, 8, list.registers + 64),
                (16, 8, list.registers + 64 + 128),
                (24, 4, integers.wrapping_sub(64)),
                (28, 4, floats.wrapping_sub(128)),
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
        let (registers, integers, floats, stack) = match self.module.arch {
            Arch::X86_64 => {
                (field(16, 64)?, field(0, 32)?, field(4, 32)?.wrapping_sub(48), field(8, 64)?)
            }
            Arch::Aarch64 => (
                field(8, 64)?.wrapping_sub(64),
                field(24, 32)?.wrapping_add(64),
                field(28, 32)?.wrapping_add(128),
                field(0, 64)?,
            ),
        };
        Ok(ArgumentList {
            registers,
            integers_used: integers / 8,
            floats_used: floats / FLOAT_SLOT,
            stack,
        })
    }
}
