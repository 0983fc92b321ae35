//! Takes conditions, branches and switches apart into the goals that the prover knows.

use jib_ir::{Block, CheckTest, Edge, Int, Op, Value};

use super::goal::{Goal, Outcomes};
use super::knowledge::RANGE_DEPTH;
use super::{Place, Prover};
use crate::analysis::facts::{Junction, Position, negated_condition};
use crate::transform::are_edges_alike;

/// How deep a tree of `and`, `or` and `not` is followed.
const MAX_CONDITION_DEPTH: u32 = 4;
/// A range with more values is not held against the cases of a switch one by one.
const MAX_LISTED_VALUES: i128 = 64;

impl Prover<'_> {
    /// The truth of a condition, if it is certain.
    pub fn condition(&mut self, at: Place, condition: Value) -> Option<bool> {
        self.condition_within(at, condition, MAX_CONDITION_DEPTH)
    }

    /// The truth of a comparison, if it is certain once another condition is known to have a truth.
    pub fn comparison_given(
        &mut self,
        at: Place,
        comparison: Value,
        given: Value,
        truth: bool,
    ) -> Option<bool> {
        let func = self.known.func;
        let goal = Goal::of_comparison(func, comparison)?;
        let situation = self.situation(at).given(func, given, truth);
        self.rule_out(&situation, &goal, Outcomes::all()).remaining_truth()
    }

    /// The edge that a block's branch or switch must take, at a place at the block's end.
    pub fn successor(&mut self, at: Place, block: Block) -> Option<Edge> {
        let func = self.known.func;
        match func.op(func.terminator(block)) {
            &Op::Branch(condition) => {
                Some(Edge::new(block, u32::from(!self.condition(at, condition)?)))
            }
            Op::Switch(value, cases) => self.switch_edge(at, block, *value, cases),
            _ => None,
        }
    }

    /// An edge that stands for all those that a switch may take.
    fn switch_edge(&self, at: Place, block: Block, value: Value, cases: &[Int]) -> Option<Edge> {
        let (func, info, range) = (self.known.func, &self.known.info, self.range(at, value));
        let situation = self.situation(at);
        let value = situation.input_of(func, value).unwrap_or(value);
        let is_possible = |&number: &Int| {
            let excludes =
                |&position: &Position| info.excludes(func, info.name_at(value, position), number);
            range.contains(number) && !situation.positions.iter().any(excludes)
        };
        if range.size() > MAX_LISTED_VALUES {
            return (!cases.iter().any(is_possible)).then_some(Edge::new(block, 0));
        }
        let numbers = range
            .intervals()
            .flat_map(|(low, high)| low..=high)
            .map(|number| Int::new(range.width(), number));
        let mut edges = numbers.filter(is_possible).map(|number| func.edge_taken(block, number));
        let first = edges.next().unwrap_or(Edge::new(block, 0));
        edges.all(|edge| are_edges_alike(func, first, edge)).then_some(first)
    }

    fn condition_within(&mut self, at: Place, condition: Value, depth: u32) -> Option<bool> {
        let func = self.known.func;
        // The operands of a comparison get their turn below.
        let is_comparison = matches!(func.as_op(condition), Some(Op::Icmp(..))) && depth > 0;
        let range_depth = if is_comparison { 0 } else { RANGE_DEPTH };
        if let Some(truth) = self.range_within(at, condition, range_depth).as_constant() {
            return Some(!truth.is_zero());
        }
        let depth = depth.checked_sub(1)?;
        if let Some(inner) = negated_condition(func, condition) {
            return self.condition_within(at, inner, depth).map(|truth| !truth);
        }
        if let Some(Junction { is_and, operands: [a, b] }) = Junction::of(func, condition) {
            let first = self.condition_within(at, a, depth);
            if first == Some(!is_and) {
                return first;
            }
            return self
                .condition_within(at, b, depth)
                .filter(|&second| second != is_and || first.is_some());
        }
        match *func.as_op(condition)? {
            Op::Icmp(pred, [a, b]) => self.decide(at, pred, a, b),
            Op::Extract(pair, 1) => {
                let &Op::Overflowing(op, [a, b]) = func.as_op(pair)? else { return None };
                self.passes(at, CheckTest::Fits(op), a, b).map(|fits| !fits)
            }
            // Along forward edges alone, the input means at the end what it meant on its edge.
            Op::Phi(_) if self.before_cycle(at).is_none() => {
                let input = self.situation(at).input_of(func, condition)?;
                self.condition_within(at, input, depth)
            }
            _ => None,
        }
    }
}
