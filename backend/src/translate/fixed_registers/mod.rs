//! Parts long-lived integers from the places that want them in one particular register.
//!
//! ```text
//!       mov  r10, rsi                           lea  r10, [rsi]
//! loop: mov  rsi, r10               =>    loop: movzx eax, byte [r10]
//!       movzx eax, byte [rsi]
//! ```
//!
//! The allocator asks for the register of a parameter, an argument, a result or a dividend over the
//! whole life of the value, and of all that phis join with it. It cuts that life where the register
//! is taken, but only twice: after that it moves the value in and out at every use. So where the
//! register is not free all along, the value is copied, by an instruction that the allocator does
//! not see through. A copy too many or too few costs time and nothing else.

mod demands;
mod webs;

use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use cranelift_entity::EntitySet;
use jib_ir::{Function, Inst, Op, Value};
use rustc_hash::FxHashSet;

use super::Translator;
use crate::machine::Machine;

/// With more blocks than this, joining the live ranges of a parameter or a result takes the
/// allocator quadratic time, so all of them are copied.
const HUGE_BLOCK_COUNT: usize = 4000;

/// Where values are copied.
#[derive(Default)]
pub(super) struct Copies {
    /// As soon as they are there.
    results: EntitySet<Value>,
    /// For the sake of one user.
    operands: FxHashSet<(Inst, Value)>,
}

impl Copies {
    pub(super) fn choose(func: &Function, machine: &Machine) -> Self {
        let mut copies = webs::find_copies(func, machine);
        if func.block_capacity() > HUGE_BLOCK_COUNT {
            copies.results.extend(func.params());
            copies.operands.extend(func.all_insts().filter_map(|inst| match *func.op(inst) {
                Op::Return(value) => Some((inst, value?)),
                _ => None,
            }));
        }
        copies
    }
}

impl Translator<'_> {
    /// Defines a value that may have arrived in a particular register.
    pub(super) fn define_arrived(&mut self, value: Value, register: clif::Value) {
        let is_copied = self.copies.results.contains(value);
        let register = if is_copied { self.copy(register) } else { register };
        self.define(value, register);
    }

    /// The register of an operand that its user may want in a particular one.
    pub(super) fn operand_for(&mut self, user: Inst, value: Value) -> clif::Value {
        let is_copied =
            self.is_in_registers(value) && self.copies.operands.contains(&(user, value));
        let register = self.value(value);
        if is_copied { self.copy(register) } else { register }
    }

    /// A word in a new register; anything else stays where it is.
    pub(super) fn copy(&mut self, value: clif::Value) -> clif::Value {
        let hidden = self.opaque(value);
        match self.type_of(value) {
            types::I32 => {
                let wide = self.ins().uextend(types::I64, hidden);
                self.low_part(wide, types::I32, false)
            }
            types::I64 => {
                let sum = self.ins().iadd_imm_s(hidden, 0);
                self.opaque(sum)
            }
            _ => value,
        }
    }
}
