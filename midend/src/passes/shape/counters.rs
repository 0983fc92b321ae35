//! Lets a loop's counter be stepped in place.
//!
//! ```text
//! next = i + 1;                       t = i + 1;
//! use(next); use(i);          =>      use(t); use(i);
//! if (next < n) repeat;               next = i + 1;
//! use(i);                             if (next < n) repeat;
//!                                     use(next - 1);
//! ```
//!
//! While both values are alive they need two registers, and the back edge a move and a jump of
//! its own. The new arithmetic has no flags, so it is poison only where the old was.
//!
//! Any step is first moved down within its block, which serves loops of every shape, such as an
//! interpreter's. Only a loop with one back edge can have the step repeated there, as above.

use jib_ir::{BinOp, Block, Builder, Dominators, Edge, Flags, Function, Inst, Op, Use, Value};

use crate::analysis::{Cycle, Cycles};
use crate::{Event, Pass, PassContext};

pub(crate) const PASS: Pass = Pass::function("step-counters-last", run);

/// Counters with more uses are left alone.
const MAX_USES: usize = 64;

/// How far back from the end of a latch its instructions are compared.
const MAX_DISTANCE: usize = 200;

/// `next = phi + step`, on the only back edge of a loop.
struct Counter {
    phi: Inst,
    next: Inst,
    step: Value,
    back_edge: Edge,
}

fn run(func: &mut Function, cx: &mut PassContext) {
    let cycles = &*cx.cycles(func);
    if cycles.is_empty() {
        return;
    }
    for cycle in cycles.inner_to_outer().filter(|&cycle| cycles.parent(cycle).is_none()) {
        cycles.blocks(cycle).iter().for_each(|&block| move_steps_down(func, cx, block));
    }
    let dominators = cx.dominators(func);
    for cycle in cycles.inner_to_outer().filter(|&cycle| cycles.is_reducible(cycle)) {
        let [back_edge] = cycles.back_edges(func, cycle).collect::<Vec<_>>()[..] else { continue };
        let phis = func.phis(cycles.header(cycle));
        let counters: Vec<Counter> =
            phis.filter_map(|phi| Counter::of(func, cycles, cycle, phi, back_edge)).collect();
        for counter in counters {
            if counter.overlaps(func, &dominators)
                && cx.permit(Event::Other("counters stepped last"), func.loc(counter.next))
            {
                counter.step_last(func, &dominators, |block| cycles.contains(cycle, block));
            }
        }
    }
}

/// Moves each `old + constant` that a phi reads behind the last use of `old` in its block, as far
/// as its own uses allow.
fn move_steps_down(func: &mut Function, cx: &mut PassContext, block: Block) {
    let is_step = |&inst: &Inst| match *func.op(inst) {
        Op::Binary(BinOp::Add, [_, step]) | Op::PtrAdd { args: [_, step], .. } => {
            func.as_int(step).is_some()
                && func.users(inst.value()).take(MAX_USES).any(|user| func.op(user).is_phi())
        }
        _ => false,
    };
    for step in func.body(block).filter(is_step).collect::<Vec<Inst>>() {
        // An extension or an address is folded into its user, and so is read there.
        let mut forms: Vec<Value> = vec![func.operands(step)[0]];
        let mut after_last_read = None;
        let later = std::iter::successors(func.next_inst(step), |&inst| func.next_inst(inst));
        for inst in later.take(MAX_DISTANCE) {
            if func.operands(inst).contains(&step.value()) {
                break;
            }
            if func.operands(inst).iter().any(|operand| forms.contains(operand)) {
                after_last_read = func.next_inst(inst).or(after_last_read);
                let is_folded = matches!(func.op(inst), Op::Cast(..) | Op::PtrAdd { .. });
                forms.extend(is_folded.then_some(inst.value()));
            }
        }
        if let Some(next) = after_last_read
            && cx.permit(Event::Other("steps moved down"), func.loc(step))
        {
            func.move_before(step, next);
        }
    }
}

impl Counter {
    fn of(
        func: &Function,
        cycles: &Cycles,
        cycle: Cycle,
        phi: Inst,
        back_edge: Edge,
    ) -> Option<Self> {
        let next = func.as_inst(func.phi_input(phi, back_edge))?;
        let (Op::Binary(BinOp::Add, [old, step]) | Op::PtrAdd { args: [old, step], .. }) =
            *func.op(next)
        else {
            return None;
        };
        let is_counter = old == phi.value()
            && cycles.is_invariant(func, cycle, step)
            && cycles.innermost(back_edge.from) == Some(cycle)
            && func.use_count(old) + func.use_count(next.value()) <= MAX_USES;
        is_counter.then_some(Self { phi, next, step, back_edge })
    }

    /// Whether the old value may be read after the step.
    fn overlaps(&self, func: &Function, dominators: &Dominators) -> bool {
        let home = func.block_of(self.next);
        let later = std::iter::successors(func.next_inst(self.next), |&inst| func.next_inst(inst));
        later.take(MAX_DISTANCE).any(|inst| func.operands(inst).contains(&self.phi.value()))
            || func.uses(self.phi.value()).any(|usage| {
                let block = func.use_block(usage);
                (block != home || func.use_edge(usage).is_some())
                    && dominators.dominates(home, block)
            })
    }

    fn step_last(
        &self,
        func: &mut Function,
        dominators: &Dominators,
        is_inside: impl Fn(Block) -> bool,
    ) {
        let (latch, old, first) = (self.back_edge.from, self.phi.value(), self.next.value());
        let is_before_step =
            |inst: &Inst| func.op(*inst).is_phi() || func.operands(*inst).contains(&old);
        let tail: Vec<Inst> = (func.insts_reversed(latch).take(MAX_DISTANCE))
            .take_while(|inst| *inst == self.next || !is_before_step(inst))
            .collect();
        let Some(&end) = tail.first() else { return };
        let first_reader = tail.iter().rev().find(|&&inst| func.operands(inst).contains(&first));
        let (op, ty) = (func.op(self.next).clone(), func.ty(old));
        let mut builder = Builder::before(func, first_reader.copied().unwrap_or(end));
        let next = builder.insert(without_limit(op), ty).value();

        // All that comes after the end of the latch, or in its tail, can read the new step.
        let is_after =
            |func: &Function, usage: Use| match (func.use_edge(usage), func.use_block(usage)) {
                (Some(edge), _) if edge.from == latch => true,
                (_, block) if block == latch => tail.contains(&usage.user),
                (_, block) => !is_inside(block) && dominators.dominates(latch, block),
            };
        for usage in func.uses(first).filter(|&usage| is_after(func, usage)).collect::<Vec<_>>() {
            func.set_use(usage, next);
        }
        func.remove_if_dead(first);
        let is_late = |&usage: &Use| {
            func.use_block(usage) != latch
                && is_after(func, usage)
                && func.use_edge(usage).is_none()
        };
        for usage in func.uses(old).filter(is_late).collect::<Vec<_>>() {
            let previous = self.step_back(&mut Builder::before(func, usage.user), next);
            func.set_use(usage, previous);
        }
    }

    fn step_back(&self, builder: &mut Builder, next: Value) -> Value {
        match builder.func.as_op(next) {
            Some(&Op::PtrAdd { scale, .. }) => {
                let back = builder.binary_imm(BinOp::Mul, self.step, -1);
                builder.ptr_add(next, back, scale, Flags::empty())
            }
            _ => builder.binary(BinOp::Sub, next, self.step),
        }
    }
}

fn without_limit(op: Op) -> Op {
    match op {
        Op::PtrAdd { args, scale, .. } => Op::PtrAdd { args, scale, limit: None },
        other => other,
    }
}
