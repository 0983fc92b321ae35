//! Hands a stored value to the next round in a register, instead of loading it back.
//!
//! ```text
//! for (j = 1; j < n; j++)            t = d[1] = f(d[0]);
//!     d[j] = f(d[j - 1]);     =>     for (j = 2; j < n; j++) t = d[j] = f(t);
//! ```
//!
//! The trip through memory would be on the loop's critical path. The first round is peeled, so
//! nothing is loaded that the original did not load.

use jib_ir::{Function, Inst, Op};

use super::memory::LoopMemory;
use crate::analysis::alias::Aliases;
use crate::analysis::evolution::Evolution;
use crate::analysis::{Cycle, Cycles, plain_access};
use crate::transform::{Kernels, Loop};
use crate::{Event, Pass, PassContext};

pub(crate) const PASS: Pass = Pass::function("loop-load-elim", run);

/// In a larger loop the latency of a load is hidden by other work.
const MAX_SIZE: u32 = 60;

fn run(func: &mut Function, cx: &mut PassContext) {
    let is_wanted = |func: &Function, cycles: &Cycles, cycle: Cycle| {
        let ops = || cycles.insts(func, cycle).map(|inst| func.op(inst));
        cycles.children(cycle).is_empty() && ops().any(Op::may_write) && ops().any(Op::may_read)
    };
    let Some(kernels) = Kernels::prepare(func, cx, is_wanted) else { return };
    let aliases = Aliases::new(cx.module);
    let plans: Vec<(&Loop, Vec<[Inst; 2]>)> = (kernels.innermost())
        .filter(|lp| lp.size <= MAX_SIZE && lp.deserves_growth)
        .map(|lp| (lp, forwardings(&mut Evolution::new(func, &kernels, lp), &aliases)))
        .collect();
    for (lp, pairs) in plans {
        if !pairs.is_empty() && cx.permit(Event::Other("loads carried"), lp.loc(func)) {
            apply(func, lp, &pairs);
        }
    }
}

/// Each store with a load that reads, one round later, what it wrote.
fn forwardings(evolution: &mut Evolution, aliases: &Aliases) -> Vec<[Inst; 2]> {
    let (func, lp) = (evolution.func, evolution.scope);
    let Some(memory) = LoopMemory::new(func, &lp.blocks) else { return Vec::new() };
    let accesses: Vec<Inst> = memory.groups(func).into_values().flatten().collect();
    let mut pairs = Vec::new();
    for &load in accesses.iter().filter(|&&access| func.op(access).may_read()) {
        let Some(read) = aliases.accessed(func, load) else { continue };
        let read = read.throughout(|value| evolution.is_fixed(value));
        let writers: Vec<Inst> =
            lp.insts(func).filter(|&inst| aliases.may_write(func, inst, &read)).collect();
        if let [store] = writers[..]
            && evolution.kernels.runs_every_round(lp, func.block_of(store))
            && follows(evolution, store, load) == Some(true)
        {
            pairs.push([store, load]);
        }
    }
    pairs
}

fn follows(evolution: &mut Evolution, store: Inst, load: Inst) -> Option<bool> {
    let ((to, ty), (from, loaded)) =
        (plain_access(evolution.func, store)?, plain_access(evolution.func, load)?);
    let (to, from) = (evolution.form(to), evolution.form(from));
    let (step, _) = evolution.progression(&to.poly, evolution.scope.cycle)?;
    let is_clear = step.as_constant()?.unsigned_abs() >= ty.bytes().into();
    Some(
        ty == loaded
            && is_clear
            && to.needs.is_empty()
            && from.needs.is_empty()
            && to.poly == from.poly + &step,
    )
}

fn apply(func: &mut Function, lp: &Loop, pairs: &[[Inst; 2]]) {
    let first = func.clone_blocks(&lp.blocks);
    func.redirect_to_copy(lp.entry_edge(), &first);
    let entry = first.edge(lp.back_edge);
    func.redirect_edge(entry, lp.header, &func.edge_inputs(entry));
    let mut replacements = Vec::new();
    for &[store, load] in pairs {
        let stored = func.operands(store)[1];
        let phi = func.add_phi(lp.header, func.ty(stored));
        func.set_phi_input(phi, entry, first.value(stored));
        func.set_phi_input(phi, lp.back_edge, stored);
        replacements.push((load, phi.value()));
    }
    replacements.into_iter().for_each(|(load, phi)| func.replace_inst(load, phi));
}
