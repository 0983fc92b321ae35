//! Keeps values in stack slots wherever there are more of them than registers.
//!
//! ```text
//! x = ...                       x = ...;  slot = x
//! loop { no room for x }   =>   loop { ... }
//! use(x)                        use(load slot)
//! ```
//!
//! Cranelift's allocator knows only cold blocks from others, and not that a slot is still valid, so
//! where registers run out it stores and reloads on hot paths. This pass decides instead, after
//! Braun and Hack, "Register Spilling and Live-Range Splitting for SSA-Form Programs" (2009), and
//! leaves the allocator only the colouring. Its count of registers is an estimate: a wrong one costs
//! time and nothing else. No pass that forwards stores may follow.

mod code;
mod liveness;
mod plan;
mod rewrite;
mod variables;

use cranelift_entity::SecondaryMap;
use jib_ir::{Arch, Block, Function, Op};

pub(crate) use self::code::is_call;
use self::code::{Class, Code};
use self::liveness::Liveness;
use self::variables::Variables;
use super::Pass;
use crate::analysis::{Cycle, Cycles, Frequencies};
use crate::{Event, PassContext, Threshold};

pub(crate) const PASS: Pass =
    Pass::function("spill", run).with_thresholds(&[SCRATCH, SAVE_PERCENT, SPRAWL]);

/// The integer registers that are left for constants and for operands in fixed places.
const SCRATCH: Threshold = Threshold { name: "spill-scratch-registers", default: 1 };
/// A callee-saved register costs a store and a load in each run of a function, so it pays only if
/// the function makes this many calls in a hundred runs.
const SAVE_PERCENT: Threshold = Threshold { name: "spill-save-percent", default: 75 };
/// Round a loop with this many calls, as in an interpreter, variables live in so many pieces that
/// the allocator no longer joins them, and then spills the busiest. It copes if nothing outlasts a
/// call in a register and it has a few to spare.
const SPRAWL: Threshold = Threshold { name: "spill-sprawl-calls", default: 48 };
/// With fewer to spare, the allocator still spills two of the variables of Lua's interpreter.
const SPRAWL_SCRATCH: usize = 2;

/// How many values of each [`Class`] fit into registers.
#[derive(Clone, Copy)]
struct Capacity {
    anywhere: [usize; Class::COUNT],
    across_calls: [usize; Class::COUNT],
}

impl Capacity {
    /// The room that is left when some registers of a class are taken.
    fn without(self, class: Class, taken: usize) -> [usize; Class::COUNT] {
        let mut room = self.anywhere;
        room[class as usize] = room[class as usize].saturating_sub(taken);
        room
    }
}

fn run(func: &mut Function, cx: &mut PassContext) {
    let folded = code::fold_operands(func);
    let (dominators, frequencies) = (cx.dominators(func), cx.frequencies(func));
    let code = Code::new(func, &folded, dominators.reverse_postorder());
    let Some(liveness) = Liveness::new(func, &code, &frequencies) else { return };
    let Some(variables) = Variables::new(func, &code, &liveness, &frequencies) else { return };
    let capacity = capacity(func, cx, &code, &frequencies);
    let plan = plan::make(&plan::Facts {
        func,
        dominators: &dominators,
        code: &code,
        liveness: &liveness,
        variables: &variables,
        frequencies: &frequencies,
        capacity,
    });
    if !plan.transfers.is_empty()
        && cx.permit(Event::Other("functions with spills"), Default::default())
    {
        rewrite::apply(func, cx, &plan, &variables, &frequencies);
    }
}

fn capacity(func: &Function, cx: &PassContext, code: &Code, frequencies: &Frequencies) -> Capacity {
    // Cranelift takes a call to change all floating-point registers, on both targets.
    let (integers, floats, callee_saved) = match cx.module.arch {
        Arch::X86_64 => (14usize, 15, 5),
        Arch::Aarch64 => (26, 31, 10),
    };
    let has_sequel = |step: &&code::Step| {
        step.is_call
            && func
                .next_inst(step.inst)
                .is_some_and(|next| !matches!(func.op(next), Op::Return(_) | Op::Unreachable))
    };
    let calls: Vec<Block> =
        code.steps.iter().filter(has_sequel).map(|step| func.block_of(step.inst)).collect();
    let integers = integers.saturating_sub(cx.threshold(SCRATCH) as usize);
    if most_in_one_loop(&cx.cycles(func), &calls) >= cx.threshold(SPRAWL) {
        let integers = integers.saturating_sub(SPRAWL_SCRATCH);
        return Capacity { anywhere: [integers, floats], across_calls: [0, 0] };
    }
    let calls_per_run: f64 = calls.iter().map(|&block| frequencies.block(block)).sum();
    let is_saving_worth = 100.0 * calls_per_run >= cx.threshold(SAVE_PERCENT).into();
    Capacity {
        anywhere: [integers, floats],
        across_calls: [if is_saving_worth { callee_saved.min(integers) } else { 0 }, 0],
    }
}

/// The most of these blocks that one loop holds, with the loops in it.
fn most_in_one_loop(cycles: &Cycles, blocks: &[Block]) -> u32 {
    let mut counts: SecondaryMap<Cycle, u32> = SecondaryMap::new();
    blocks.iter().filter_map(|&block| cycles.innermost(block)).for_each(|cycle| counts[cycle] += 1);
    for cycle in cycles.inner_to_outer() {
        if let Some(parent) = cycles.parent(cycle) {
            counts[parent] += counts[cycle];
        }
    }
    counts.values().copied().max().unwrap_or(0)
}
