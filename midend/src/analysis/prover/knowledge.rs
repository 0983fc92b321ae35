//! What is worked out once for a whole function, and the situation in which a question is asked.

use std::cell::RefCell;

use jib_ir::{BinOp, Block, CastOp, Const, Edge, Flags, Function, Module, Op, OverflowOp, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::relations::{Relations, modelled_operands};
use super::steps::Steps;
use crate::PassContext;
use crate::analysis::Range;
use crate::analysis::contracts::range_from_outside;
use crate::analysis::facts::{Claim, Facts, Position, claims_of_condition};
use crate::analysis::predicate_info::PredicateInfo;
use crate::analysis::propagation::{Propagation, Subject};

/// How far a phi or a limit is followed to show that it is no poison.
const TRUST_DEPTH: u32 = 3;

/// The facts of a function, and the range of each name.
pub(super) struct Knowledge<'f> {
    pub(super) func: &'f Function,
    module: &'f Module,
    pub(super) info: PredicateInfo,
    pub(super) ranges: Propagation<Range>,
    pub(super) relations: Relations,
    /// What [`steps_of`](Self::steps_of) has worked out.
    pub(super) steps: RefCell<FxHashMap<Value, Option<Steps>>>,
    trust: RefCell<FxHashMap<(Value, Position), bool>>,
}

/// Places that one execution has passed, and choices that it has made.
///
/// Its edges all lead forward, so no value is defined twice between them and all that is known at
/// any of its positions is about the same values.
#[derive(Clone, Debug)]
pub(super) struct Situation {
    pub(super) positions: SmallVec<Position, 4>,
    /// The edges that the phis of their targets have read.
    pub(super) edges: SmallVec<Edge, 3>,
    pub(super) assumed: Vec<Claim>,
}

impl Situation {
    pub(super) fn at(position: Position) -> Self {
        Self { positions: SmallVec::from([position]), edges: SmallVec::new(), assumed: Vec::new() }
    }

    /// Adds that a forward edge was taken.
    pub(super) fn through(mut self, known: &Knowledge, edge: Edge) -> Self {
        self.positions.push(known.facts().on_edge(known.func, edge));
        self.edges.push(edge);
        self
    }

    /// Adds the truth of a condition.
    pub(super) fn given(mut self, func: &Function, condition: Value, truth: bool) -> Self {
        self.assumed.push(Claim::Within(condition, Range::condition(Some(truth))));
        claims_of_condition(func, condition, truth, &mut |claim| self.assumed.push(claim));
        self
    }

    /// Whether no choice has been made.
    pub(super) fn is_plain(&self) -> bool {
        self.edges.is_empty() && self.assumed.is_empty()
    }

    /// What a phi has read, if its edge is known.
    #[inline]
    pub(super) fn input_of(&self, func: &Function, value: Value) -> Option<Value> {
        if self.edges.is_empty() {
            return None;
        }
        let phi = func.as_inst(value).filter(|&inst| func.op(inst).is_phi())?;
        let edge = self.edges.iter().find(|&&edge| func.target(edge) == func.block_of(phi))?;
        Some(func.phi_input(phi, *edge))
    }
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
            trust: RefCell::default(),
        }
    }

    #[inline]
    pub(super) fn facts(&self) -> &Facts {
        &self.info.facts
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
        let named = situation.positions.iter().map(|&position| self.range_at(value, position));
        let mut range = named.reduce(Range::intersect).expect("a situation has a position");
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
        if depth > 0 && func.as_op(value).is_some_and(Op::is_pure) {
            let operand = |operand| self.range(situation, operand, depth - 1);
            range = range.intersect(Range::of_result(func, value, operand));
        }
        range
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

    /// [`is_trusted`](Self::is_trusted) at the usual depth, worked out once.
    pub(super) fn is_trusted_at(&self, value: Value, position: Position) -> bool {
        let work_out = || self.is_trusted(value, position, TRUST_DEPTH);
        *self.trust.borrow_mut().entry((value, position)).or_insert_with(work_out)
    }

    /// Whether all that is known of a value may be believed at a position, although no goal or fact
    /// leads to it: no flag or constant of ours can have made it poison. Poison that came from
    /// outside does no harm, since it may be taken for any one value.
    pub(super) fn is_trusted(&self, value: Value, position: Position, depth: u32) -> bool {
        let func = self.func;
        let Some(op) = func.as_op(value) else {
            return func.as_const(value) != Some(Const::Poison);
        };
        if !op.is_pure() && !op.is_phi()
            || self.info.name_at(value, position) != value.into()
            || self.relations.of(value, position).next().is_some()
        {
            return true;
        }
        let Some(depth) = depth.checked_sub(1) else { return false };
        match op {
            Op::Freeze(_) => true,
            Op::Phi(inputs) if inputs.len() <= 4 => {
                let edges = func.preds(func.def_block(value).expect("a phi is in a block"));
                edges.iter().zip(inputs).filter(|(edge, _)| self.ranges.is_taken(**edge)).all(
                    |(&edge, &input)| {
                        self.is_trusted(input, self.facts().on_edge(func, edge), depth)
                    },
                )
            }
            _ => {
                let operands = modelled_operands(func, value);
                !operands.is_empty()
                    && self.keeps_promises(value, op, position)
                    && operands.iter().all(|&operand| self.is_trusted(operand, position, depth))
            }
        }
    }

    /// Whether the ranges of an operation's operands show that it makes no poison.
    fn keeps_promises(&self, value: Value, op: &Op, position: Position) -> bool {
        use OverflowOp::{SAdd, SMul, SSub, UAdd, UMul, USub};
        let (flags, range) = (self.func.flags(value), |value| self.range_at(value, position));
        let fits = |ops: [OverflowOp; 2], [a, b]: [Value; 2]| {
            let mut promised = ops.into_iter().filter(|op| flags.contains(op.flag()));
            promised.all(|op| range(a).overflows(op, range(b)) == Some(false))
        };
        match *op {
            Op::Binary(BinOp::Add, operands) => fits([SAdd, UAdd], operands),
            Op::Binary(BinOp::Sub, operands) => fits([SSub, USub], operands),
            Op::Binary(BinOp::Mul, operands) => fits([SMul, UMul], operands),
            Op::Binary(BinOp::Shl | BinOp::LShr | BinOp::AShr, [_, count]) => {
                flags.is_empty() && range(count).bounds(false).1 < range(count).width().into()
            }
            Op::Cast(CastOp::ZExt, operand) if flags == Flags::NNEG => {
                range(operand).is_non_negative()
            }
            Op::PtrAdd { limit: Some(_), .. } => false,
            _ => flags.is_empty(),
        }
    }
}
