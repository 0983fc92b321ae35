//! Joins the vector loop to the original.
//!
//! ```text
//! ahead -> gate: round == next try? -> vector loop -> finish -> exit, if no round is left
//!           ^        |                     | bail        |
//!           |        `-----------------> join <----------'
//!           `--- one round of the original <'
//! ```
//!
//! After a bail-out the next try comes once the original has replayed the vector round. A vector
//! loop that cannot bail out is tried once, and the original then keeps its own back edge.

use jib_ir::{BinOp, Block, Builder, Edge, Function, Inst, IntPred, Type, Value, Values};

use super::plan::Plan;
use super::vector_loop::{Handover, VectorLoop};
use crate::transform::{set_odds, set_shares};

/// A round that never comes.
const NEVER: i128 = -1;
/// The chance of a way that is not expected, but must not come to look cold.
const UNEXPECTED: f64 = 1.0 / 16.0;
/// How often a vector loop is taken to go round at least, if nothing is known of its length.
const GUESSED_ROUNDS: f64 = 5.0;

/// The exit that the count ends in.
fn counted_exit(plan: &Plan) -> Edge {
    Edge::new(plan.lp.back_edge.from, 1 - plan.lp.back_edge.index)
}

/// The recurrence that a value is the next state of.
fn state_index(func: &Function, plan: &Plan, value: Value) -> Option<usize> {
    plan.recurrences.iter().position(|&(phi, _)| func.phi_input(phi, plan.lp.back_edge) == value)
}

/// Whether all that is read after the loop is known without running its last round as a scalar.
pub(super) fn can_leave_directly(func: &Function, plan: &Plan) -> bool {
    func.edge_inputs(counted_exit(plan)).into_iter().all(|input| {
        plan.kernels.cycles.is_invariant(func, plan.lp.cycle, input)
            || state_index(func, plan, input).is_some()
    })
}

pub(super) fn splice(func: &mut Function, plan: &Plan, vector: VectorLoop, trips: f64) {
    let (lp, gate, loc) = (plan.lp, &vector.gate, plan.lp.loc(func));
    let (zero, never) = (func.int(Type::I64, 0), func.int(Type::I64, NEVER));
    let [first_state, next_state] =
        [lp.entry_edge(), lp.back_edge].map(|edge| func.edge_inputs(edge));
    let next_try = func.add_phi(gate.block, Type::I64);
    let join = Junction::new(func, &first_state);
    let gate = Junction {
        block: gate.block,
        round: gate.round,
        next_try: next_try.value(),
        state: gate.state.clone(),
    };

    if let Some(slot) = vector.has_run {
        track_runs(func, plan, slot);
    }
    func.set_jump(lp.preheader, vector.ahead, &[], loc);
    let mut b = Builder::at_end(func, vector.ahead);
    b.loc = loc;
    let first_try = b.select(vector.may_start, zero, never);
    b.jump(gate.block);
    gate.receive(b.func, Edge::new(vector.ahead, 0), zero, first_try, &first_state);

    b.switch_to(gate.block);
    let is_due = b.icmp(IntPred::Eq, gate.round, gate.next_try);
    b.branch(is_due, vector.setup, join.block);
    join.receive(b.func, Edge::new(gate.block, 1), gate.round, gate.next_try, &gate.state);
    b.func.set_jump(join.block, lp.header, &join.state, loc);

    leave(&mut b, plan, &vector, &join, never);
    weigh(b.func, plan, &vector, trips);
    let Some(bail) = &vector.bail else { return };

    b.switch_to(bail.block);
    let replayed = b.binary_imm(BinOp::Add, bail.round, vector.lanes.into());
    let has_room = b.icmp(IntPred::Sle, replayed, vector.limit);
    let retry = b.select(has_room, replayed, never);
    b.jump(join.block);
    join.receive(b.func, Edge::new(bail.block, 0), bail.round, retry, &bail.state);

    b.switch_to(lp.back_edge.from);
    let next_round = b.binary_imm(BinOp::Add, join.round, 1);
    let placeholders: Values = b.func.phis(gate.block).map(Inst::value).collect();
    b.func.redirect_edge(lp.back_edge, gate.block, &placeholders);
    gate.receive(b.func, lp.back_edge, next_round, join.next_try, &next_state);
}

/// Shares out the original's rounds, so that the vector loop is entered once for each entry.
fn weigh(func: &mut Function, plan: &Plan, vector: &VectorLoop, trips: f64) {
    let (lanes, constant) = (f64::from(vector.lanes), plan.count.as_constant());
    let is_direct = can_leave_directly(func, plan);
    // The chance that rounds are left for the original, and how many they are then.
    let (some_left, left) = match constant.map(|count| count as f64 % lanes) {
        Some(0.0) if is_direct => (UNEXPECTED, lanes / 2.0),
        Some(0.0) => (1.0, lanes),
        Some(rest) => (1.0, rest),
        None if is_direct => (1.0 - 1.0 / lanes, lanes / 2.0),
        None => (1.0, (lanes + 1.0) / 2.0),
    };
    let rounds = match constant {
        Some(count) => count as f64 / lanes,
        None if func.entry_count.is_some() => (trips - some_left * left) / lanes,
        None => (trips / lanes + 1.0).max(GUESSED_ROUNDS),
    };
    let again = |rounds: f64| (rounds - 1.0).max(UNEXPECTED);
    set_odds(func, Edge::new(vector.latch, 0), again(rounds));
    set_odds(func, plan.lp.back_edge, again(left));
    if is_direct {
        set_shares(func, vector.finish.block, &[some_left, (1.0 - some_left).max(UNEXPECTED)]);
    }
    // If the vector loop may bail out, the original's later rounds pass the gate too.
    let passing = if vector.bail.is_some() { some_left * again(left) } else { 0.0 };
    set_shares(func, vector.gate.block, &[1.0, passing.max(UNEXPECTED)]);
}

fn track_runs(func: &mut Function, plan: &Plan, slot: Value) {
    let outer = plan.kernels.parent(plan.lp);
    let ahead = func.terminator(outer.expect("what is reread has a loop around it").preheader);
    for (place, has_run) in [(ahead, 0), (func.first_non_phi(func.target(counted_exit(plan))), 1)] {
        let has_run = func.int(Type::I8, has_run);
        Builder::before(func, place).store(slot, has_run);
    }
}

/// Ends the block after the vector loop: with the exit if no round is left, else with the original.
fn leave(b: &mut Builder, plan: &Plan, vector: &VectorLoop, join: &Junction, never: Value) {
    let Handover { block, round, ref state } = vector.finish;
    b.switch_to(block);
    if can_leave_directly(b.func, plan) {
        let exit = counted_exit(plan);
        let carried =
            |input: Value| state_index(b.func, plan, input).map_or(input, |index| state[index]);
        let inputs: Values = b.func.edge_inputs(exit).into_iter().map(carried).collect();
        let is_left = b.icmp(IntPred::Ne, round, vector.count);
        b.branch(is_left, join.block, join.block);
        b.func.redirect_edge(Edge::new(block, 1), b.func.target(exit), &inputs);
    } else {
        b.jump(join.block);
    }
    join.receive(b.func, Edge::new(block, 0), round, never, state);
}

/// A block whose phis say where the loop stands.
struct Junction {
    block: Block,
    round: Value,
    next_try: Value,
    state: Vec<Value>,
}

impl Junction {
    fn new(func: &mut Function, like: &[Value]) -> Self {
        let block = func.add_block();
        let state = like.iter().map(|&value| func.add_phi(block, func.ty(value)).value()).collect();
        let [round, next_try] = [(); 2].map(|()| func.add_phi(block, Type::I64).value());
        Self { block, round, next_try, state }
    }

    fn receive(
        &self,
        func: &mut Function,
        edge: Edge,
        round: Value,
        next_try: Value,
        state: &[Value],
    ) {
        let carried = self.state.iter().copied().zip(state.iter().copied());
        for (phi, input) in carried.chain([(self.round, round), (self.next_try, next_try)]) {
            func.set_phi_input(func.as_inst(phi).expect("a junction holds phis"), edge, input);
        }
    }
}
