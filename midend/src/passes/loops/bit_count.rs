//! Replaces a loop that counts a value's set bits by the instruction that does.
//!
//! ```text
//! do count++; while (bits &= bits - 1);      =>      count += max(ctpop(bits), 1)
//! ```
//!
//! The loop's block runs once, as its last round. No earlier round could have failed a check,
//! because a checked counter must start at a small constant.

use jib_ir::{BinOp, Builder, CheckKind, Edge, Function, Inst, IntPred, Op, Type, UnOp, Value};

use crate::pattern::Pattern;
use crate::profile::counter;
use crate::transform::fold_to_edge;
use crate::{Event, Pass, PassContext, VectorUnit};

pub(crate) const PASS: Pass = Pass::function("loop-bit-count", run);

struct Plan {
    entry: Edge,
    exit: Edge,
    /// The phi of the bits, and what is left of them after a round.
    bits: (Inst, Value),
    /// The phis that go up by one.
    counters: Vec<Inst>,
}

fn run(func: &mut Function, cx: &mut PassContext) {
    // The instruction came to x86 with SSE4.
    if cx.options.vectors == VectorUnit::Sse2 {
        return;
    }
    let self_edges = func.blocks().flat_map(|block| func.edges(block));
    let self_edges = self_edges.filter(|&edge| func.target(edge) == edge.from);
    for back_edge in self_edges.collect::<Vec<Edge>>() {
        if let Some(plan) = plan(func, back_edge)
            && cx.permit(Event::Other("loops made bit counts"), func.loc(plan.bits.0))
        {
            apply(func, &plan);
        }
    }
}

fn plan(func: &Function, back_edge: Edge) -> Option<Plan> {
    let block = back_edge.from;
    let (&[first, second], &Op::Branch(test)) =
        (func.preds(block), func.op(func.terminator(block)))
    else {
        return None;
    };
    let entry =
        Some(if first == back_edge { second } else { first }).filter(|e| e.from != block)?;
    let (pred, [rest, zero]) = func.as_icmp(test)?;
    let goes_on = if back_edge.index == 0 { IntPred::Ne } else { IntPred::Eq };
    let phi = func.phis(block).find(|&phi| func.phi_input(phi, back_edge) == rest)?;
    let [a, b] = func.as_binary(rest, BinOp::And)?;
    let less = if a == phi.value() { b } else { a };
    let clears_lowest = [a, b].contains(&phi.value())
        && func
            .as_binary_imm(less, BinOp::Add)
            .is_some_and(|(x, c)| x == phi.value() && c.is_all_ones())
        && func.use_count(phi.value()) == 2
        && func.has_one_use(less);
    let is_read_inside =
        |user: Inst| func.block_of(user) == block && user != phi && user.value() != test;
    if pred != goes_on
        || !func.is_int(zero, 0)
        || !clears_lowest
        || func.users(rest).any(is_read_inside)
    {
        return None;
    }
    let counters: Vec<Inst> = func.phis(block).filter(|&other| other != phi).collect();
    let counts = |&counter: &Inst| {
        let step = func.as_binary_imm(func.phi_input(counter, back_edge), BinOp::Add);
        matches!(func.ty(counter.value()), Type::I16 | Type::I32 | Type::I64 | Type::I128)
            && step.is_some_and(|(old, step)| old == counter.value() && step.unsigned() == 1)
    };
    let starts_small = |counter: Inst| {
        let start = func.as_int(func.phi_input(counter, entry));
        start.is_some_and(|start| i8::try_from(start.signed()).is_ok())
    };
    let is_harmless = |inst: Inst| match *func.op(inst) {
        Op::Check(CheckKind::Add, [old, step]) => {
            func.is_int(step, 1) && counters.iter().any(|&c| c.value() == old && starts_small(c))
        }
        ref op if op.is_count() => {
            op.operands().iter().all(|&value| func.as_const(value).is_some())
        }
        ref op => op.is_pure(),
    };
    let exit = Edge::new(block, 1 - back_edge.index);
    (counters.iter().all(counts) && func.body(block).all(is_harmless)).then_some(Plan {
        entry,
        exit,
        bits: (phi, rest),
        counters,
    })
}

fn apply(func: &mut Function, plan: &Plan) {
    let (bits, rest) = plan.bits;
    let (first, ty) = (func.phi_input(bits, plan.entry), func.ty(rest));
    let entry = Edge::new(func.split_edge(plan.entry), 0);
    let mut b = Builder::at_end(func, entry.from);
    let set = b.unary(UnOp::Ctpop, first);
    let rounds = b.binary_imm(BinOp::UMax, set, 1);
    let skipped = b.binary_imm(BinOp::Add, rounds, -1);
    for &counter in &plan.counters {
        let start = b.func.phi_input(counter, entry);
        let skipped = b.resize(skipped, b.func.ty(start), false);
        let last = b.binary(BinOp::Add, start, skipped);
        b.func.set_phi_input(counter, entry, last);
    }
    let rounds = b.resize(rounds, Type::I64, false);
    let counts = func.body(plan.exit.from).filter(|&inst| func.op(inst).is_count());
    for count in counts.collect::<Vec<Inst>>() {
        counter::repeat(func, count, rounds);
    }
    let zero = func.int(ty, 0);
    func.replace_uses(rest, zero);
    fold_to_edge(func, plan.exit);
}
