//! What is worked out once for a whole function: its facts, its ranges and the edges that it takes.

use std::cell::RefCell;

use jib_ir::{Block, Edge, Function, Module, Op, Value};
use rustc_hash::FxHashMap;

use super::relations::Relations;
use super::situation::Situation;
use super::steps::Steps;
use crate::PassContext;
use crate::analysis::contracts::range_from_outside;
use crate::analysis::facts::{Claim, Fact, Facts, Position};
use crate::analysis::predicate_info::PredicateInfo;
use crate::analysis::propagation::{Propagation, Subject};
use crate::analysis::{Range, has_range};

/// How many levels of an operand's definition get fresh ranges.
pub(super) const RANGE_DEPTH: u32 = 2;

/// The facts of a function, and the range of each name.
pub(super) struct Knowledge<'f> {
    pub(super) func: &'f Function,
    module: &'f Module,
    pub(super) info: PredicateInfo,
    pub(super) ranges: Propagation<Range>,
    pub(super) relations: Relations,
    /// What [`steps_of`](Self::steps_of) has worked out.
    pub(super) steps: RefCell<FxHashMap<Value, Option<Steps>>>,
    /// For a header and a reading, how often the loop can return to it.
    pub(super) rounds: RefCell<FxHashMap<(Block, bool), i128>>,
    /// What [`is_trusted_at`](Self::is_trusted_at) has worked out.
    pub(super) trust: RefCell<FxHashMap<(Value, Position), bool>>,
}

impl<'f> Knowledge<'f> {
    pub(super) fn new(func: &'f Function, cx: &PassContext<'f>) -> Self {
        let module = cx.module;
        let info = PredicateInfo::new(func, Facts::new(func, module, cx.dominators(func)));
        let subject = Subject { func, module, info: &info };
        let mut ranges = Propagation::new(subject);
        ranges.settle(subject, &mut |value| range_from_outside(func, module, value));
        let relations = Relations::new(func, &info.facts);
        Self {
            func,
            module,
            info,
            ranges,
            relations,
            steps: RefCell::default(),
            rounds: RefCell::default(),
            trust: RefCell::default(),
        }
    }

    #[inline]
    pub(super) fn facts(&self) -> &Facts {
        &self.info.facts
    }

    /// The fact with an index.
    #[inline]
    pub(super) fn fact(&self, index: u32) -> &Fact {
        &self.facts().all()[index as usize]
    }

    #[inline]
    pub(super) fn subject(&self) -> Subject<'_> {
        Subject { func: self.func, module: self.module, info: &self.info }
    }

    /// The range of the name that a value has at a position.
    #[inline]
    pub(super) fn range_at(&self, value: Value, position: Position) -> Range {
        self.ranges.set_at(self.subject(), value, position)
    }

    /// The range of a value, with `depth` levels of its definition worked out anew: more may be known
    /// of its operands than when it was computed.
    pub(super) fn range(&self, situation: &Situation, value: Value, depth: u32) -> Range {
        let func = self.func;
        if let Some(constant) = func.as_int(value) {
            return Range::constant(constant);
        }
        let mut range = self.range_at(value, situation.positions[0]);
        for &position in &situation.positions[1..] {
            range = range.intersect(self.range_at(value, position));
        }
        for claim in &situation.assumed {
            let here = |other: Value| self.range_at(other, situation.positions[0]);
            range = match *claim {
                Claim::Within(subject, allowed) if subject == value => range.intersect(allowed),
                Claim::Compare(pred, a, b) if a == value => range.refined(pred, here(b)),
                Claim::Compare(pred, a, b) if b == value => range.refined(pred.swapped(), here(a)),
                _ => range,
            };
        }
        if let Some(input) = situation.input_of(func, value) {
            return range.intersect(self.range(situation, input, depth));
        }
        let Some(op) = func.as_op(value).filter(|op| depth > 0 && op.is_pure()) else {
            return range;
        };
        let operand = |operand| self.range(situation, operand, depth - 1);
        let (Op::Binary(_, [a, b]) | Op::Icmp(_, [a, b]) | Op::Cast(_, a @ b)) = *op else {
            return range.intersect(Range::of_result(func, value, operand));
        };
        if !has_range(func.ty(a)) {
            return range;
        }
        let left = operand(a);
        let right = if a == b { left } else { operand(b) };
        // The set of the value's own name already follows from those of its operands'.
        let is_as_before = |operand: Value, range: Range| {
            func.as_int(operand).is_some()
                || self.ranges.set_of(self.subject(), operand.into()) == range
        };
        if is_as_before(a, left) && is_as_before(b, right) {
            return range;
        }
        range.intersect(Range::of_result(func, value, |it| if it == a { left } else { right }))
    }

    /// Whether some fact relates a value to another, and may help a goal that is about overflow or is
    /// not.
    pub(super) fn has_relations(
        &self,
        situation: &Situation,
        value: Value,
        is_about_overflow: bool,
    ) -> bool {
        let helps = |index: u32| is_about_overflow || !self.is_overflow_check(index);
        situation.positions.iter().any(|&at| self.relations.of(value, at).any(helps))
    }

    /// Whether a fact is that an overflow check has passed, which helps only with other such checks.
    pub(super) fn is_overflow_check(&self, index: u32) -> bool {
        let fact = self.fact(index);
        matches!(fact.claim, Claim::Fits(..)) && !self.func.op(fact.origin).is_terminator()
    }

    /// What a loop's phi is on every way into the loop.
    pub(super) fn start_of(&self, phi: Value) -> Option<Value> {
        let entries = self.ways_in(self.func.def_block(phi)?, true);
        let mut starts = entries.map(|edge| self.func.value_on_edge(phi, edge));
        starts.next().filter(|&first| starts.all(|other| other == first))
    }

    /// Whether an edge can be taken, and comes from outside all that its target dominates.
    pub(super) fn is_entry(&self, edge: Edge) -> bool {
        self.ranges.is_taken(edge) && self.facts().enters(edge.from, self.func.target(edge))
    }

    /// The edges into a block that can be taken: those that enter it, or those that return to it.
    pub(super) fn ways_in(&self, block: Block, entering: bool) -> impl Iterator<Item = Edge> {
        let edges = self.func.preds(block).iter().copied();
        edges.filter(move |&edge| self.ranges.is_taken(edge) && self.is_entry(edge) == entering)
    }

    /// Whether a value is a phi of a block that a cycle returns to.
    #[inline]
    pub(super) fn is_loop_phi(&self, value: Value) -> bool {
        let is_phi = self.func.as_op(value).is_some_and(Op::is_phi);
        is_phi && self.func.def_block(value).is_some_and(|block| self.ranges.closes_cycle(block))
    }
}
