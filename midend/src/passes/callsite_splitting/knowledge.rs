//! What one way into a block knows about the arguments of a call there.

use std::iter::successors;

use jib_ir::{
    BinOp, Const, Dominators, Edge, Function, Inst, Int, IntPred, Module, Op, Type, Value,
};

use super::tested_params::TestedParam;
use crate::analysis::{Range, has_range};
use crate::passes::inline::gain::may_be_passed;
use crate::pattern::Pattern;

/// How many single predecessors are climbed.
const MAX_STEPS: usize = 16;
/// How deep a tree of `and` and `or` is taken apart.
const MAX_DEPTH: u32 = 3;

/// What is known about one argument, as far as the callee can use it.
#[derive(Clone, Debug, Default)]
pub(super) struct Knowledge {
    pub(super) position: usize,
    pub(super) constant: Option<Const>,
    pub(super) is_nonnull: bool,
    /// Whether it differs from some constant.
    is_unequal: bool,
    /// The outcomes of the callee's comparisons.
    outcomes: Vec<Option<bool>>,
    /// Whether a test on the way taught any of this, rather than a phi.
    is_from_test: bool,
}

/// Edges that know the same share a copy, however they learnt it.
impl PartialEq for Knowledge {
    fn eq(&self, other: &Self) -> bool {
        let key = |known: &Self| (known.constant, known.is_nonnull, known.is_unequal);
        key(self) == key(other) && self.outcomes == other.outcomes
    }
}

/// Whether a test on some way is about an argument, or a phi passes two different constants.
pub(super) fn is_worth_splitting(by_edge: &[Vec<Knowledge>]) -> bool {
    let has_two_constants = |argument: usize| {
        let mut constants = by_edge.iter().filter_map(|known| known[argument].constant);
        constants.next().is_some_and(|first| constants.any(|other| other != first))
    };
    by_edge.iter().flatten().any(|known| known.is_from_test)
        || (0..by_edge[0].len()).any(has_two_constants)
}

/// One edge into a block, with the tests that lead to it and not to all the others.
pub(super) struct Way<'a> {
    func: &'a Function,
    module: &'a Module,
    edge: Edge,
    /// Comparisons with constants that hold, nearest first.
    tests: Vec<(Value, IntPred, Const)>,
}

impl<'a> Way<'a> {
    pub(super) fn new(
        func: &'a Function,
        module: &'a Module,
        dominators: &Dominators,
        edge: Edge,
    ) -> Self {
        let mut way = Self { func, module, edge, tests: Vec::new() };
        let common = dominators.parent(func.target(edge));
        let before =
            |step: &Edge| func.single_pred(step.from).filter(|_| Some(step.from) != common);
        successors(Some(edge), before).take(MAX_STEPS).for_each(|step| way.add_edge(step));
        way
    }

    fn add_edge(&mut self, edge: Edge) {
        let func = self.func;
        match *func.op(func.terminator(edge.from)) {
            Op::Branch(_)
                if func.target(edge) == func.target(Edge::new(edge.from, 1 - edge.index)) => {}
            Op::Branch(condition) => self.add_condition(condition, edge.index == 0, MAX_DEPTH),
            Op::Switch(value, ref cases) if edge.index == 0 => {
                let unequal = |&case: &Int| (value, IntPred::Ne, Const::Bits(case));
                self.tests.extend(cases.iter().take(MAX_STEPS).map(unequal));
            }
            Op::Switch(value, ref cases) => {
                self.tests.push((value, IntPred::Eq, Const::Bits(cases[edge.index as usize - 1])));
            }
            _ => {}
        }
    }

    fn add_condition(&mut self, condition: Value, holds: bool, depth: u32) {
        let func = self.func;
        self.tests.push((condition, IntPred::Eq, Const::Bits(Int::from_bool(holds))));
        if let Some((pred, [left, right])) = func.as_icmp(condition) {
            let pred = if holds { pred } else { pred.negated() };
            match (func.as_const(left), func.as_const(right)) {
                (None, Some(constant)) => self.tests.push((left, pred, constant)),
                (Some(constant), None) => self.tests.push((right, pred.swapped(), constant)),
                _ => {}
            }
        } else if depth > 0 {
            let by_select = func.as_select(condition).and_then(|[first, if_true, if_false]| {
                let (second, other) = if holds { (if_true, if_false) } else { (if_false, if_true) };
                (func.as_int(other) == Some(Int::from_bool(!holds))).then_some([first, second])
            });
            let both = func.as_binary(condition, if holds { BinOp::And } else { BinOp::Or });
            for part in both.or(by_select).into_iter().flatten() {
                self.add_condition(part, holds, depth - 1);
            }
        }
    }

    /// What is known about each argument of a call that its callee tests.
    pub(super) fn learn(&self, call: Inst, params: &[TestedParam]) -> Vec<Knowledge> {
        let (func, block) = (self.func, self.func.target(self.edge));
        let learn = |param: &TestedParam| {
            let nothing = Knowledge { position: param.position, ..Knowledge::default() };
            let argument = func.operands(call)[1 + param.position];
            // On a back edge, tests of a value from the block itself are about the round before.
            if func.def_block(argument) == Some(block)
                && !func.as_op(argument).is_some_and(Op::is_phi)
            {
                return nothing;
            }
            let value = func.value_on_edge(argument, self.edge);
            match func.as_const(value) {
                Some(Const::Poison) => nothing,
                Some(constant) => Knowledge { constant: Some(constant), ..nothing },
                None if has_range(func.ty(value)) => self.apply_tests(value, param),
                None => nothing,
            }
        };
        params.iter().map(learn).collect()
    }

    fn apply_tests(&self, value: Value, param: &TestedParam) -> Knowledge {
        let ty = self.func.ty(value);
        let mut known = Knowledge { position: param.position, ..Knowledge::default() };
        let mut range = Range::full(ty.bits());
        for &(_, pred, constant) in self.tests.iter().filter(|test| test.0 == value) {
            match constant {
                Const::Bits(bits) => {
                    let refined = range.refined(pred, Range::constant(bits));
                    // The way cannot be taken, so the nearer tests are as good as any.
                    if refined.is_empty() {
                        break;
                    }
                    range = refined;
                    known.is_unequal |= pred == IntPred::Ne;
                }
                Const::Symbol(_)
                    if pred == IntPred::Eq && may_be_passed(self.module, ty, constant) =>
                {
                    known.constant.get_or_insert(constant);
                }
                Const::Symbol(_) | Const::Poison => {}
            }
        }
        let bits = range.as_constant().map(Const::Bits);
        known.constant = known.constant.or(bits.filter(|&it| may_be_passed(self.module, ty, it)));
        if known.constant.is_some() {
            return Knowledge { is_unequal: false, is_from_test: true, ..known };
        }
        known.is_nonnull = ty == Type::PTR && !range.contains(Int::new(64, 0));
        let outcomes: Vec<Option<bool>> =
            param.tests.iter().map(|test| test.outcome(range)).collect();
        if !range.is_full() && outcomes.iter().any(Option::is_some) {
            (known.outcomes, known.is_unequal) = (outcomes, false);
        }
        known.is_from_test = known.is_nonnull || known.is_unequal || !known.outcomes.is_empty();
        known
    }
}
