//! Values that depend on one other value alone, such as `(zext x & 4) != 0`.

use jib_ir::{Block, Const, Edge, Function, Inst, Int, Op, Value, eval};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::has_range;
use crate::transform::tested_value;

/// How many operations a chain may have.
const MAX_STEPS: usize = 12;
/// From this many cases on, a switch's are looked up in a table.
const TABLE_CASES: usize = 16;

/// The operations that lead from a root to a value. All their other operands are constants.
pub(super) struct Chain {
    pub(super) root: Value,
    /// Last first.
    steps: SmallVec<Inst, 4>,
}

impl Chain {
    /// The longest chain that ends in a value.
    pub(super) fn new(func: &Function, value: Value) -> Self {
        let (mut root, mut steps) = (value, SmallVec::new());
        while steps.len() < MAX_STEPS
            && let Some(inst) = func.as_inst(root)
            && let Some(operand) = only_variable(func, inst)
        {
            steps.push(inst);
            root = operand;
        }
        Self { root, steps }
    }

    /// The operations, first to last.
    pub(super) fn steps(&self) -> impl Iterator<Item = Inst> {
        self.steps.iter().rev().copied()
    }

    /// The result when the root is `input`, if that is a constant and gives no poison.
    pub(super) fn evaluate(&self, func: &Function, input: Value) -> Option<Int> {
        let mut steps = self.steps().filter(|&step| !matches!(func.op(step), Op::Freeze(_)));
        steps.try_fold(bits(func, input)?, |current, step| {
            let args: SmallVec<Int, 2> =
                func.operands(step).iter().map(|&v| bits(func, v).unwrap_or(current)).collect();
            let (flags, width) = (func.flags(step.value()), func.ty(step.value()).bits());
            eval::apply(func.op(step), flags, width, &args)?.ok()
        })
    }
}

/// The chain that ends in a block's branch or switch.
pub(super) struct TestChain {
    block: Block,
    chain: Chain,
    cases: FxHashMap<Int, u32>,
}

impl TestChain {
    /// The chain of a block, if it ends in a test.
    pub(super) fn new(func: &Function, block: Block) -> Option<Self> {
        let chain = Chain::new(func, tested_value(func, block)?);
        Some(Self { block, chain, cases: FxHashMap::default() })
    }

    /// The block that holds the test.
    pub(super) fn block(&self) -> Block {
        self.block
    }

    /// The value that decides the test.
    pub(super) fn root(&self) -> Value {
        self.chain.root
    }

    /// Whether a root that is poison may still lead to a defined test, and to another next time.
    pub(super) fn is_frozen(&self, func: &Function) -> bool {
        self.chain.steps().any(|step| matches!(func.op(step), Op::Freeze(_)))
    }

    /// The edge that is taken when the root is `input`, if that is a constant.
    pub(super) fn edge_for(&mut self, func: &Function, input: Value) -> Option<Edge> {
        let tested = self.chain.evaluate(func, input)?;
        match func.op(func.terminator(self.block)) {
            Op::Switch(_, cases) if cases.len() >= TABLE_CASES => {
                if self.cases.is_empty() {
                    self.cases.extend(cases.iter().copied().zip(1..));
                }
                Some(Edge::new(self.block, self.cases.get(&tested).copied().unwrap_or(0)))
            }
            _ => Some(func.edge_taken(self.block, tested)),
        }
    }
}

fn bits(func: &Function, value: Value) -> Option<Int> {
    let Const::Bits(bits) = func.as_const(value)? else { return None };
    Some(bits)
}

/// The only operand that is not a constant, of an integer operation or of a comparison of floats.
fn only_variable(func: &Function, inst: Inst) -> Option<Value> {
    let variable = match *func.op(inst) {
        Op::Fcmp(_, [left, right]) => {
            let is_on_phi = func.ty(left).is_float() && func.as_op(left).is_some_and(Op::is_phi);
            return (is_on_phi && bits(func, right).is_some()).then_some(left);
        }
        Op::Cast(_, operand) | Op::Unary(_, operand) | Op::Freeze(operand) => operand,
        Op::Binary(_, [left, right]) | Op::Icmp(_, [left, right]) => {
            match (func.as_int(left), func.as_int(right)) {
                (None, Some(_)) => left,
                (Some(_), None) => right,
                _ => return None,
            }
        }
        _ => return None,
    };
    (has_range(func.ty(variable)) && has_range(func.ty(inst.value()))).then_some(variable)
}
