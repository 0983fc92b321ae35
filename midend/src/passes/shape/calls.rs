//! Keeps the values that outlive calls out of the argument and result registers.
//!
//! The allocator tries to hold a value in the register that any of its uses demands, for all its
//! life, and pays with a split when it meets a call. A copy at each such place spares it that.

use jib_ir::{Builder, Function, Inst, Op, Type, Use, Value};

use super::copy;
use super::pressure::{Pressure, destroys_registers};
use crate::{Event, PassContext};

/// `copies` are further values that outlive calls.
pub(super) fn free_from_argument_registers(
    func: &mut Function,
    cx: &mut PassContext,
    pressure: &Pressure,
    copies: &[Value],
) {
    let is_word = |value: &Value| func.ty(*value).is_int() || func.ty(*value) == Type::PTR;
    let survivors = pressure.across_calls.iter().chain(copies.iter().copied());
    let survivors: Vec<Value> = survivors.filter(is_word).collect();
    for value in survivors {
        let is_fixed = |usage: &Use| takes_fixed_register(func, *usage);
        let fixed: Vec<Use> = func.uses(value).filter(is_fixed).collect();
        let arrival = arrival(func, value);
        let loc = func.as_inst(value).map(|inst| func.loc(inst)).unwrap_or_default();
        if fixed.is_empty() && arrival.is_none()
            || !cx.permit(Event::Other("values kept from argument registers"), loc)
        {
            continue;
        }
        let mut kept = value;
        if let Some(next) = arrival {
            let uses: Vec<Use> = func.uses(value).collect();
            kept = copy(&mut Builder::before(func, next), value);
            uses.into_iter().for_each(|usage| func.set_use(usage, kept));
        }
        for usage in fixed {
            let argument = copy(&mut Builder::before(func, usage.user), kept);
            func.set_use(usage, argument);
        }
    }
}

/// If a value comes in a fixed register, the first instruction that could read it.
fn arrival(func: &Function, value: Value) -> Option<Inst> {
    match func.as_inst(value) {
        None => func.first_inst(func.entry()),
        Some(inst) if destroys_registers(func, inst) => func.next_inst(inst),
        Some(_) => None,
    }
}

fn takes_fixed_register(func: &Function, usage: Use) -> bool {
    match func.op(usage.user) {
        Op::Call(_) => usage.index > 0,
        Op::Return(_) => true,
        _ => destroys_registers(func, usage.user),
    }
}
