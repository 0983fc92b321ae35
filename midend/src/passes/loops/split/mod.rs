//! Gives the middle rounds of a loop a copy of their own, without the clamps and border tests that
//! matter only near its ends.
//!
//! ```text
//! for (x = 0; x < w; x++)                  for (x = 0; x < w; x++) {
//!     out[x] = in[max(x - 1, 0)]    =>         if (x == 1) for (; x < w - 1; x++)
//!            + in[min(x + 1, w - 1)];              out[x] = in[x - 1] + in[x + 1];
//!                                              the original round
//!                                          }
//! ```
//!
//! Each such test is linear in the round, so it has one outcome on an interval of rounds. The copy
//! runs where all those intervals meet, and so does just what the original would.

mod plan;

use jib_ir::{BinOp, Builder, Edge, Flags, Function, Inst, IntPred, Op, Type, Value, Values};

use crate::analysis::evolution::Poly;
use crate::analysis::{Cycle, Cycles, Frequencies};
use crate::transform::{Kernels, Loop, fold_to_edge, set_odds, set_shares};
use crate::{Event, Pass, PassContext};
use plan::{Outcome, Plan};

pub(crate) const PASS: Pass = Pass::function("loop-bound-split", run);

/// With a profile, a shorter loop is mostly border.
const MIN_TRIPS: f64 = 12.0;
/// About how many rounds are left to the original.
const BORDER_ROUNDS: f64 = 2.0;

fn run(func: &mut Function, cx: &mut PassContext) {
    let is_wanted = |func: &Function, cycles: &Cycles, cycle: Cycle| {
        let is_test =
            |op: &&Op| matches!(op, Op::Icmp(..) | Op::Binary(BinOp::SMin | BinOp::SMax, _));
        let tests = cycles.insts(func, cycle).map(|inst| func.op(inst)).filter(is_test);
        // Each loop has one test of its own.
        tests.count() > 1 + cycles.children(cycle).len()
    };
    let Some(kernels) = Kernels::prepare(func, cx, is_wanted) else { return };
    let frequencies = cx.frequencies(func);
    let plans: Vec<Plan> = kernels
        .outermost()
        .flat_map(|lp| deepest_plans(func, &kernels, &frequencies, lp))
        .collect();
    for plan in plans {
        if cx.permit(Event::Other("loops split"), plan.lp.loc(func)) {
            let trips = frequencies.trip_count(plan.lp.header);
            apply(func, plan, trips);
        }
    }
}

fn deepest_plans<'k>(
    func: &Function,
    kernels: &'k Kernels,
    frequencies: &Frequencies,
    lp: &'k Loop,
) -> Vec<Plan<'k>> {
    let inner: Vec<Plan> = kernels
        .children(lp)
        .flat_map(|child| deepest_plans(func, kernels, frequencies, child))
        .collect();
    let is_short = func.entry_count.is_some() && frequencies.trip_count(lp.header) < MIN_TRIPS;
    if !inner.is_empty() || is_short || !lp.deserves_growth {
        return inner;
    }
    Plan::new(func, kernels, frequencies, lp).into_iter().collect()
}

fn apply(func: &mut Function, plan: Plan, trips: f64) {
    let (lp, loc) = (plan.lp, plan.lp.loc(func));
    let (first, last) = middle_rounds(func, &plan);
    let middle = func.clone_blocks(&lp.blocks);
    for &(inst, outcome) in plan.outcomes.iter().rev() {
        let copy = middle.value(inst.value());
        let value = match outcome {
            Outcome::Truth(truth) => func.bool(truth),
            Outcome::Operand(index) => func.as_op(copy).expect("an instruction").operands()[index],
        };
        func.replace_uses(copy, value);
    }

    // The original's header becomes a gate, which holds its phis and a count of rounds.
    let (zero, entry) = (func.int(Type::I64, 0), lp.entry_edge());
    let round = func.add_phi(lp.header, Type::I64);
    let own_start = func.split_block_before(func.first_non_phi(lp.header));
    let back_edge = if lp.back_edge.from == lp.header {
        Edge::new(own_start, lp.back_edge.index)
    } else {
        lp.back_edge
    };
    let next = Builder::at_end(func, back_edge.from).binary_imm(BinOp::Add, round.value(), 1);
    func.set_phi_input(round, entry, zero);
    func.set_phi_input(round, back_edge, next);
    let state: Values = func.phis(lp.header).skip(1).map(Inst::value).collect();
    let enter = func.add_block();
    func.set_jump(enter, middle.block(lp.header), &state, loc);
    let mut b = Builder::at_end(func, lp.header);
    let is_due = b.icmp(IntPred::Eq, round.value(), first);
    b.branch(is_due, enter, own_start);
    set_shares(func, lp.header, &[1.0, BORDER_ROUNDS + 1.0]);
    let exit_block = if plan.exit.from == lp.header { own_start } else { plan.exit.from };
    set_odds(func, Edge::new(exit_block, 1 - plan.exit.index), BORDER_ROUNDS);

    // The copy counts its own rounds instead of testing the bound, then returns to the gate.
    let latch = func.split_edge(middle.edge(lp.back_edge));
    fold_to_edge(func, middle.edge(Edge::new(plan.exit.from, 1 - plan.exit.index)));
    let (header, mut carried) = (middle.block(lp.header), func.edge_inputs(Edge::new(latch, 0)));
    let counter = func.add_phi(header, Type::I64);
    func.set_phi_input(counter, Edge::new(enter, 0), first);
    let mut b = Builder::at_end(func, latch);
    let one = b.int(Type::I64, 1);
    let stepped = b.binary_with(BinOp::Add, Flags::NSW, counter.value(), one);
    let goes_on = b.icmp(IntPred::Sle, stepped, last);
    b.branch(goes_on, header, header);
    carried.insert(0, stepped);
    func.redirect_edge(Edge::new(latch, 0), header, &carried);
    func.redirect_edge(Edge::new(latch, 1), lp.header, &carried);
    set_shares(func, latch, &[trips.max(MIN_TRIPS), 1.0]);
}

/// The first and the last round of the middle. If there is none, the first is a round that never comes.
fn middle_rounds(func: &mut Function, plan: &Plan) -> (Value, Value) {
    let mut expander = plan.expander.clone();
    let mut b = Builder::at_end(func, plan.lp.preheader);
    let [first, last] =
        [(BinOp::SMax, &plan.firsts), (BinOp::SMin, &plan.lasts)].map(|(op, limits)| {
            // The limit of a test that never runs may be poison, and must not spoil the others.
            let frozen = |limit: &Poly| {
                let limit = expander.integer(&mut b, limit);
                b.freeze(limit)
            };
            let limits: Vec<Value> = limits.iter().map(frozen).collect();
            let tightest = limits.into_iter().reduce(|one, other| b.binary(op, one, other));
            tightest.expect("the loop's own ends are among the limits")
        });
    let (holds, has_rounds) =
        (expander.all_hold(&mut b, plan.conditions.clauses()), b.icmp(IntPred::Sle, first, last));
    let (exists, never) = (b.binary(BinOp::And, holds, has_rounds), b.int(Type::I64, -1));
    (b.select(exists, first, never), last)
}
