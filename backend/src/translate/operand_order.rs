//! Chooses the operand that an x86 instruction overwrites with its result.
//!
//! ```text
//! loop: xor  eax, ecx                     loop: xor  ecx, eax
//!       jge  done                =>             jl   loop
//!       mov  ecx, eax
//!       jmp  loop
//! ```
//!
//! An operand that is still needed would have to be copied first. And a value that goes round a
//! loop should end in the register that it started in, or the back edge needs a move and a jump.

use jib_ir::{Arch, Inst, Op, Value};

use super::Translator;
use super::values::shares_register;

/// How many instructions are followed back from an operand to a phi.
const MAX_CHAIN: u32 = 4;
/// Only a few users of a result, and inputs of a phi, are looked at.
const USERS_SEEN: usize = 8;

impl Translator<'_> {
    /// Whether a result had better take the place of the second of two interchangeable operands.
    pub(super) fn overwrites_second(&self, result: Value, [first, second]: [Value; 2]) -> bool {
        let func = self.func;
        if self.arch != Arch::X86_64 || func.as_const(second).is_some() {
            return false;
        }
        let phis = || func.users(result).take(USERS_SEEN).filter(|&user| func.op(user).is_phi());
        let fitness = |operand: Value| {
            if func.as_const(operand).is_some() {
                return Default::default();
            }
            let closes_loop = phis().any(|phi| self.takes_place_of(operand, phi, 0));
            let is_old_value = phis().any(|phi| self.is_replaced_by(operand, phi));
            (is_old_value, closes_loop, self.dies_in(operand, result))
        };
        fitness(second) > fitness(first)
    }

    /// Whether a value is a phi, or what that phi gives on a path that changes nothing.
    fn is_replaced_by(&self, value: Value, phi: Inst) -> bool {
        value == phi.value()
            || self.func.operands(phi).iter().take(USERS_SEEN).any(|&it| it == value)
    }

    /// Whether a value can be worked out in a phi's register.
    fn takes_place_of(&self, value: Value, phi: Inst, depth: u32) -> bool {
        let follow = |&operand: &Value| self.takes_place_of(operand, phi, depth + 1);
        match self.func.as_op(value) {
            _ if self.is_replaced_by(value, phi) => true,
            _ if depth == MAX_CHAIN => false,
            Some(Op::Binary(op, args)) if op.is_commutative() => args.iter().any(follow),
            Some(Op::Binary(_, [first, _])) => follow(first),
            _ => false,
        }
    }

    /// Whether an operand is made in the block of an instruction, for it and its check alone.
    fn dies_in(&self, operand: Value, result: Value) -> bool {
        let func = self.func;
        let block = |value: Value| func.as_inst(value).map(|inst| func.block_of(inst));
        func.use_count(operand) <= 2
            && func.as_op(operand).is_some_and(|op| op.is_phi() || !shares_register(op))
            && block(operand) == block(result)
            && func.users(operand).all(|user| {
                user.value() == result
                    || matches!(func.op(user), Op::Check(..))
                        && func.next_inst(user) == func.as_inst(result)
            })
    }
}
