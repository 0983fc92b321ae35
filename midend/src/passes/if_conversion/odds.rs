//! How often a branch is mispredicted.
//!
//! A profile gives only its bias. Whether the rarer outcome comes as a surprise is judged by what
//! the condition reads: predictors learn a pattern in a loop's counter, but not one in its data.

use jib_ir::{BinOp, Block, Edge, Function, Inst, Op, Value};
use smallvec::SmallVec;

use super::diamond::Diamond;
use crate::analysis::{Cycle, Cycles, Frequencies, cost, has_usable_weights};
use crate::pattern::Pattern;

/// The part of its rarer outcomes that are missed, for a test of data in a loop.
const MISSED_ON_DATA: f64 = 0.9;
/// Likewise for a test of counters, and for any test outside loops.
const MISSED_OTHERWISE: f64 = 0.45;
/// Likewise where a later branch would be missed instead.
const MISSED_ANYWAY: f64 = 0.1;
/// Without a profile, how often the rarer outcome is taken to come.
const GUESSED_RARITY: f64 = 0.18;
/// Likewise for the order of an element and another unknown value, as in sorting and merging.
const GUESSED_ORDER_RARITY: f64 = 0.5;
/// How many values a search goes through, and how many users of each.
const MAX_SEEN: usize = 16;
const MAX_USERS: usize = 5;
/// How long and how wide the search for a chain of dependences is, and in how large a loop.
const MAX_CHAIN: u32 = 9;
const MAX_OPERANDS: usize = 3;
const MAX_DELAYED_BLOCKS: usize = 24;
/// Longer chains are mostly arithmetic whose cost is overrated here.
const MAX_DELAY: u32 = 10;
/// A cycle of latency is hidden by this many instructions of the loop, not all of which run.
const HIDING_INSTS_PER_CYCLE: f64 = 12.0;

/// How a branch behaves.
#[derive(Clone, Copy)]
pub(super) struct Odds {
    /// The chance of edge 0.
    pub(super) taken: f64,
    /// The part of its runs that a processor mispredicts.
    pub(super) miss_rate: f64,
    /// The cycles by which each round of its loop would wait for the one before, if what the branch
    /// chooses had to be known before its next condition could be.
    pub(super) delay: f64,
}

impl Odds {
    pub(super) fn of(
        func: &Function,
        frequencies: &Frequencies,
        cycles: &Cycles,
        diamond: &Diamond,
    ) -> Self {
        let (head, condition) = (diamond.head, diamond.condition);
        let (taken, most) = if let Some(taken) = measured_chance(func, Edge::new(head, 0)) {
            (taken, 0.5)
        } else {
            let guess =
                if is_order(func, condition) { GUESSED_ORDER_RARITY } else { GUESSED_RARITY };
            (frequencies.probability(Edge::new(head, 0)), guess)
        };
        let reads_data = cycles.innermost(head).is_some_and(|cycle| {
            is_data(func, condition, |value| !cycles.is_invariant(func, cycle, value))
        });
        let missed = match reads_data {
            _ if sets_tested_flag(func, diamond) => MISSED_ANYWAY,
            true => MISSED_ON_DATA,
            false => MISSED_OTHERWISE,
        };
        let delay = cycles.innermost(head).map_or(0.0, |cycle| delay(func, cycles, cycle, diamond));
        Self { taken, miss_rate: taken.min(1.0 - taken).min(most) * missed, delay }
    }
}

/// The chance of an edge, if weights give it.
pub(super) fn measured_chance(func: &Function, edge: Edge) -> Option<f64> {
    let weight = |edge| f64::from(func.weight(edge).unwrap_or(0));
    let total: f64 = func.edges(edge.from).map(weight).sum();
    has_usable_weights(func, edge.from).then(|| weight(edge) / total)
}

/// How often a test of data with this chance of going one way is mispredicted.
pub(super) fn miss_rate(chance: f64) -> f64 {
    chance.min(1.0 - chance) * MISSED_ON_DATA
}

fn is_order(func: &Function, condition: Value) -> bool {
    let is_loaded = |value: Value| {
        let value = func.as_extension(value).map_or(value, |(narrow, _)| narrow);
        matches!(func.as_op(value), Some(Op::Load { .. }))
    };
    func.as_icmp(condition).is_some_and(|(pred, operands)| {
        !pred.is_equality()
            && operands.into_iter().any(is_loaded)
            && operands.iter().all(|&value| func.as_const(value).is_none())
    })
}

/// Whether a value changes from round to round in another way than by counting: with what is read,
/// or by arithmetic that scrambles its own last result.
fn is_data(func: &Function, condition: Value, varies: impl Fn(Value) -> bool) -> bool {
    let mut seen: SmallVec<Value, MAX_SEEN> = SmallVec::new();
    let mut pending: SmallVec<(Value, bool), 8> = SmallVec::from([(condition, false)]);
    while let Some((value, is_carried)) = pending.pop() {
        let Some(op) = func.as_op(value).filter(|_| varies(value) && !seen.contains(&value)) else {
            continue;
        };
        let scrambles =
            matches!(*op, Op::Binary(op, _) if !matches!(op, BinOp::Add | BinOp::Sub | BinOp::And));
        if op.may_read() || scrambles && is_carried || seen.len() == MAX_SEEN {
            return true;
        }
        seen.push(value);
        pending.extend(op.operands().iter().map(|&operand| (operand, is_carried || op.is_phi())));
    }
    false
}

/// The latency from a choice round to the condition, less what the loop's other work would hide.
fn delay(func: &Function, cycles: &Cycles, cycle: Cycle, diamond: &Diamond) -> f64 {
    fn latency(
        func: &Function,
        value: Value,
        chosen: &[Value],
        inside: &[Block],
        depth: u32,
    ) -> Option<u32> {
        if chosen.contains(&value) {
            return Some(1);
        }
        let inst = func
            .as_inst(value)
            .filter(|&inst| depth > 0 && inside.contains(&func.block_of(inst)))?;
        let operands = func.operands(inst).iter().take(MAX_OPERANDS);
        let before = operands
            .filter_map(|&operand| latency(func, operand, chosen, inside, depth - 1))
            .max()?;
        Some(before + cost::latency(func, inst))
    }
    let blocks = cycles.blocks(cycle);
    if blocks.len() > MAX_DELAYED_BLOCKS {
        return 0.0;
    }
    let chosen: Vec<Value> = diamond.choices(func).map(|(phi, _)| phi.value()).collect();
    let chain =
        latency(func, diamond.condition, &chosen, blocks, MAX_CHAIN).unwrap_or(0).min(MAX_DELAY);
    let work: u32 = blocks.iter().map(|&block| cost::block_size(func, block)).sum();
    (f64::from(chain) - f64::from(work) / HIDING_INSTS_PER_CYCLE).max(0.0)
}

/// Whether the diamond chooses a constant for something that a branch soon compares with one.
fn sets_tested_flag(func: &Function, diamond: &Diamond) -> bool {
    fn is_tested(func: &Function, value: Value, depth: u32) -> bool {
        let is_test = |user: Inst| match *func.op(user) {
            Op::Branch(_) | Op::Switch(..) => true,
            Op::Icmp(_, [_, bound]) if func.as_const(bound).is_none() => false,
            Op::Icmp(..) | Op::Phi(_) => depth > 0 && is_tested(func, user.value(), depth - 1),
            _ => false,
        };
        func.users(value).take(MAX_USERS).any(is_test)
    }
    diamond.choices(func).any(|(phi, inputs)| {
        inputs.iter().any(|&input| func.as_const(input).is_some())
            && is_tested(func, phi.value(), 3)
    })
}
