//! Removes instructions whose results nothing needs.
//!
//! ```text
//! loop: i = phi(0, j)          loop: ...
//!       j = i + 1        =>
//!       ...
//! ```
//!
//! `dce` removes what is unused. `adce` keeps only what an effect needs, and so also removes values
//! that feed just each other. Checks, branches and calls that may write or not return are effects.

use cranelift_entity::EntitySet;
use jib_ir::{Function, Inst, Module};

use super::Pass;
use crate::analysis::alias::{call_effects, will_return};
use crate::{Event, PassContext};

pub(crate) const PASS: Pass = Pass::function("dce", remove_unused);
pub(crate) const AGGRESSIVE: Pass = Pass::function("adce", remove_unneeded).idempotent();

const REMOVED: Event = Event::Other("dead code removed");

fn remove_unused(func: &mut Function, cx: &mut PassContext) {
    let mut pending: Vec<Inst> = func.all_insts().collect();
    while let Some(inst) = pending.pop() {
        if !func.is_removed(inst)
            && is_dead(func, cx.module, inst)
            && cx.permit(REMOVED, func.loc(inst))
        {
            pending.extend(func.operands(inst).iter().filter_map(|&value| func.as_inst(value)));
            func.remove_inst(inst);
        }
    }
}

fn remove_unneeded(func: &mut Function, cx: &mut PassContext) {
    let mut needed = EntitySet::with_capacity(func.value_capacity());
    let mut pending: Vec<Inst> = Vec::new();
    let mut doubtful: Vec<Inst> = Vec::with_capacity(func.inst_count());
    for inst in func.all_insts() {
        if must_run(func, cx.module, inst) {
            needed.insert(inst);
            pending.push(inst);
        } else {
            doubtful.push(inst);
        }
        while let Some(user) = pending.pop() {
            let operands = func.operands(user).iter().filter_map(|&value| func.as_inst(value));
            pending.extend(operands.filter(|&operand| needed.insert(operand)));
        }
    }
    doubtful.retain(|&inst| !needed.contains(inst));
    // They go together: one that stayed could be a load from an address that went.
    if doubtful.first().is_some_and(|&first| cx.permit(REMOVED, func.loc(first))) {
        doubtful.into_iter().rev().for_each(|inst| func.remove_inst(inst));
    }
}

/// Whether an instruction is unused and need not run.
pub(crate) fn is_dead(func: &Function, module: &Module, inst: Inst) -> bool {
    func.use_count(inst.value()) == 0 && !must_run(func, module, inst)
}

fn must_run(func: &Function, module: &Module, inst: Inst) -> bool {
    func.op(inst).has_effect()
        && !(will_return(func, module, inst) && call_effects(func, module, inst).writes.is_empty())
}
