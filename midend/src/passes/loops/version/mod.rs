//! Loop versioning: tests ahead of a loop pick a copy without checks, or else the original.
//!
//! ```text
//! for (i = 0; i < m->n; i++)          n = m->n;
//!     check(i < len), a[i] = 0;   =>  if (n <= len && a[0..n] is apart from m->n)
//!                                         for (i = 0; i < n; i++) a[i] = 0;
//!                                     else the original loop
//! ```
//!
//! The tests show that no removed check could be the first to fail, and have no effect themselves,
//! so traps stay exact. They also rule out overlaps that alias analysis cannot, which frees loads
//! of bounds and base pointers, and accumulators in memory, to leave the loop.

mod plan;

use jib_ir::{Builder, Edge, Function, Op};

use super::context::LoopContext;
use crate::analysis::{Cycle, Cycles};
use crate::transform::{Expander, Kernels};
use crate::{Event, Pass, PassContext, Threshold};
use plan::{Plan, best_plans};

pub(crate) const PASS: Pass = Pass::function("loop-versioning", run).with_thresholds(&[MAX_SIZE]);

const MAX_SIZE: Threshold = Threshold { name: "loop-versioning-size", default: 700 };

fn run(func: &mut Function, cx: &mut PassContext) {
    let Some(kernels) = Kernels::prepare(func, cx, may_gain) else { return };
    let (context, max_size) = (LoopContext::new(func, cx, &kernels), cx.threshold(MAX_SIZE));
    let plans: Vec<Plan> =
        kernels.outermost().flat_map(|lp| best_plans(&context, lp, max_size)).collect();
    for plan in plans {
        if cx.permit(Event::Other("loops versioned"), plan.lp.loc(func)) {
            apply(func, cx, plan);
        }
    }
}

/// Only a loop that counts can be tested ahead.
fn may_gain(func: &Function, cycles: &Cycles, cycle: Cycle) -> bool {
    func.phis(cycles.header(cycle)).next().is_some()
        && cycles
            .insts(func, cycle)
            .any(|inst| matches!(func.op(inst), Op::Check(..) | Op::Store { .. }))
}

fn apply(func: &mut Function, cx: &mut PassContext, plan: Plan) {
    let Plan { lp, mut expander, conditions, checks, hoists, promotions, .. } = plan;
    let mut fallback = None;
    let mut ahead = lp.preheader;
    let mut hoists = hoists.into_iter().peekable();
    for (index, clause, width) in Expander::pair_up(conditions.clauses()) {
        // The copy is made before the first test, while nothing has left the loop.
        let fallback = *fallback.get_or_insert_with(|| lp.copy(func).0);
        while let Some((_, inst)) = hoists.next_if(|&(after, _)| after <= index) {
            func.move_before(inst, func.terminator(ahead));
        }
        let next = func.split_edge(Edge::new(ahead, 0));
        let mut b = Builder::at_end(func, ahead);
        let holds = expander.test(&mut b, &clause, width);
        let holds = b.freeze(holds);
        b.branch(holds, next, fallback);
        func.set_weights(ahead, &[1, 0]);
        ahead = next;
    }
    hoists.for_each(|(_, inst)| func.move_before(inst, func.terminator(ahead)));

    let line = lp.loc(func).line;
    for check in checks {
        let &Op::Check(kind, _) = func.op(check) else { continue };
        let reason = || format!("a test ahead of the loop at line {line} stands in for it");
        cx.note(Event::CheckHoisted(kind), func.loc(check), reason);
        func.remove_inst(check);
    }
    if !promotions.is_empty() {
        lp.exits.iter().for_each(|&exit| _ = func.split_edge(exit));
    }
    for promotion in promotions {
        promotion.apply(func, ahead, &lp.exits);
    }
}
