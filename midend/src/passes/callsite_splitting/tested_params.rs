//! Which parameters a function tests, so that knowing them would let it do less.

use jib_ir::{BinOp, CastOp, Function, Int, IntPred, Op, Use, Value};

use crate::analysis::Range;

/// How many instructions a parameter is followed through, and how many uses are looked at.
const MAX_DEPTH: u32 = 3;
const MAX_USES: usize = 64;
/// How many comparisons of one parameter are kept.
const MAX_TESTS: usize = 32;

/// A parameter that steers its function.
#[derive(Clone)]
pub(super) struct TestedParam {
    pub(super) position: usize,
    pub(super) tests: Vec<Test>,
}

/// A comparison of a parameter, perhaps resized, with a constant.
#[derive(Clone, Copy)]
pub(super) struct Test {
    cast: Option<CastOp>,
    pred: IntPred,
    constant: Int,
}

impl Test {
    /// The outcome for an argument in this range, if it is always the same.
    pub(super) fn outcome(self, argument: Range) -> Option<bool> {
        let resize = |op| argument.cast(op, jib_ir::Flags::empty(), self.constant.width());
        self.cast.map_or(argument, resize).compare(self.pred, Range::constant(self.constant))
    }
}

/// The parameters that a function tests.
pub(super) fn of(func: &Function) -> Vec<TestedParam> {
    let summarize = |(position, param)| {
        let mut tests = Vec::new();
        collect_tests(func, param, None, &mut tests);
        let is_tested = steers(func, param, MAX_DEPTH, &mut { MAX_USES });
        is_tested.then_some(TestedParam { position, tests })
    };
    func.params().enumerate().filter_map(summarize).collect()
}

/// Whether a value reaches a comparison, a choice, a check or the target of a call.
fn steers(func: &Function, value: Value, depth: u32, budget: &mut usize) -> bool {
    let uses: Vec<Use> = func.uses(value).take(*budget).collect();
    *budget -= uses.len();
    uses.into_iter().any(|Use { user, index }| match func.op(user) {
        Op::Icmp(..) | Op::Fcmp(..) | Op::Branch(_) | Op::Switch(..) | Op::Check(..) => true,
        Op::Select(_) | Op::Call(_) => index == 0,
        Op::Binary(op, _) if op.is_division() && index == 1 => true,
        Op::Binary(BinOp::Mul, _) => false,
        Op::Binary(..) | Op::Cast(..) | Op::Freeze(_) | Op::Phi(_) => {
            depth > 0 && steers(func, user.value(), depth - 1, budget)
        }
        _ => false,
    })
}

fn collect_tests(func: &Function, value: Value, cast: Option<CastOp>, tests: &mut Vec<Test>) {
    for user in func.users(value).take(MAX_USES) {
        let mut add = |pred, constant| tests.push(Test { cast, pred, constant });
        match *func.op(user) {
            Op::Icmp(pred, [left, right]) => match (func.as_int(left), func.as_int(right)) {
                (_, Some(constant)) => add(pred, constant),
                (Some(constant), _) => add(pred.swapped(), constant),
                (None, None) => {}
            },
            Op::Switch(_, ref cases) => {
                cases.iter().take(MAX_TESTS).for_each(|&c| add(IntPred::Eq, c))
            }
            Op::Cast(op @ (CastOp::ZExt | CastOp::SExt | CastOp::Trunc), _)
                if cast.is_none() && func.ty(value).is_int() =>
            {
                collect_tests(func, user.value(), Some(op), tests);
            }
            _ => {}
        }
    }
    tests.truncate(MAX_TESTS);
}
