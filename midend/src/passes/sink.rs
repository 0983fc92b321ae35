//! Moves a computation down to the block that needs it.
//!
//! ```text
//! t = a * b;                  if (rare) {
//! if (rare) use(t);     =>        t = a * b; use(t);
//!                             }
//! ```
//!
//! The other paths no longer pay for it, and its register is free until then. The new block never
//! runs more often than the old one, and operands are not kept alive for longer than the result was.

use jib_ir::{Block, Dominators, Function, Inst, Op, Value};

use super::Pass;
use crate::analysis::Cycles;
use crate::{Event, PassContext};

pub(crate) const PASS: Pass = Pass::function("sink", run);

/// Values with more uses stay, and so do those whose uses are further down the dominator tree.
const MAX_USES: usize = 8;
const MAX_CLIMB: usize = 64;

fn run(func: &mut Function, cx: &mut PassContext) {
    let (dominators, cycles) = (cx.dominators(func), cx.cycles(func));
    for &block in dominators.reverse_postorder().iter().rev() {
        if dominators.children(block).next().is_none() {
            continue;
        }
        let mut is_memory_unchanged = true;
        let mut next = func.prev_inst(func.terminator(block));
        while let Some(inst) = next {
            next = func.prev_inst(inst);
            is_memory_unchanged &= !func.op(inst).may_write();
            let is_load =
                is_memory_unchanged && matches!(func.op(inst), Op::Load { volatile: false, .. });
            if (is_load || func.op(inst).is_pure())
                && let Some(target) = destination(func, &dominators, &cycles, inst)
                && cx.permit(Event::Other("instructions sunk"), func.loc(inst))
            {
                func.move_before(inst, func.first_non_phi(target));
            }
        }
    }
}

fn destination(
    func: &Function,
    dominators: &Dominators,
    cycles: &Cycles,
    inst: Inst,
) -> Option<Block> {
    let (home, value) = (func.block_of(inst), inst.value());
    if func.use_count(value) > MAX_USES
        || matches!(func.op(inst), Op::Freeze(_) | Op::Extract(..) | Op::Overflowing(..))
        || func.uses(value).any(|usage| func.use_block(usage) == home)
        || shares_work_with_check(func, inst)
    {
        return None;
    }
    let mut uses = func.uses(value).map(|usage| func.use_block(usage));
    let first = uses
        .next()
        .filter(|&first| dominators.depth(first) <= dominators.depth(home) + MAX_CLIMB as u32)?;
    let above_all = |block: &Block| {
        func.uses(value).all(|usage| dominators.dominates(*block, func.use_block(usage)))
    };
    let is_next_door = |block: Block| func.single_pred(block).is_some_and(|edge| edge.from == home);
    // Next door nothing can intervene. Further on, a load could miss a store, and two operands
    // would hold two registers where the result held one.
    let must_stay_close = !func.op(inst).is_pure() || variable_operands(func, inst) > 1;
    let is_allowed = |&block: &Block| {
        let is_no_deeper = cycles.innermost(block).is_none_or(|cycle| cycles.contains(cycle, home));
        is_no_deeper && (is_next_door(block) || !must_stay_close)
    };
    let target = dominators
        .ancestors(first)
        .take_while(|&block| block != home)
        .filter(above_all)
        .find(is_allowed)?;
    // Leaving a loop would keep the old value of a counter alive beside the new one.
    let reads_carried = |&operand: &Value| func.as_op(operand).is_some_and(Op::is_phi);
    let leaves_loop = cycles.innermost(target) != cycles.innermost(home);
    (!leaves_loop || !func.operands(inst).iter().any(reads_carried)).then_some(target)
}

fn variable_operands(func: &Function, inst: Inst) -> usize {
    func.operands(inst).iter().filter(|&&operand| func.as_const(operand).is_none()).count()
}

/// Whether the instruction before is the overflow check that computes the same result.
fn shares_work_with_check(func: &Function, inst: Inst) -> bool {
    func.prev_inst(inst).is_some_and(
        |before| matches!(func.op(before), Op::Check(_, args) if args == func.operands(inst)),
    )
}
