//! How likely each edge is to be taken: from its weight if it has one, else from the code's shape.
//!
//! Each rule of thumb multiplies an edge's share, so the rules combine without an order.

use cranelift_entity::{EntitySet, SecondaryMap};
use jib_ir::{Attributes, Block, Edge, FloatPred, Function, IntPred, Intrinsic, Module, Op, Value};

use super::{Analysis, Cycle, Cycles};
use crate::PassContext;

/// The share of an edge that leads only to an error exit or a cold call.
const DOOMED: f64 = 1.0 / 4096.0;
/// The share of a loop's only exit, which makes for 16 rounds.
const LOOP_EXIT: f64 = 1.0 / 15.0;
/// The share of an edge that starts a loop: a guard seldom skips its loop.
const LOOP_ENTRY: f64 = 3.0;
/// The share of an equality, a null pointer or a negative number.
const SPECIAL_VALUE: f64 = 0.5;
/// The share of an arm that makes a call.
const CALL: f64 = 0.7;

/// The chance of each edge, given that its source runs. Those of a block add up to one.
#[derive(Clone, Debug, Default)]
pub struct Probabilities {
    /// Where a block's edges start in `chances`.
    starts: SecondaryMap<Block, u32>,
    chances: Vec<f64>,
}

impl Analysis for Probabilities {
    fn compute(func: &Function, cx: &PassContext) -> Self {
        Self::new(func, cx.module, &cx.cycles(func))
    }

    fn version(func: &Function) -> u64 {
        func.weights_version()
    }
}

impl Probabilities {
    /// Reads the weights, and estimates where there are none.
    pub fn new(func: &Function, module: &Module, cycles: &Cycles) -> Self {
        let mut estimator = None;
        let chances = Vec::with_capacity(2 * func.block_capacity());
        let mut result = Self { starts: SecondaryMap::new(), chances };
        result.starts.resize(func.block_capacity());
        for block in func.blocks() {
            let start = result.chances.len();
            result.starts[block] = start as u32;
            let edges = func.edges(block);
            if edges.len() < 2 {
                result.chances.extend(edges.map(|_| 1.0));
                continue;
            }
            if has_usable_weights(func, block) {
                result.chances.extend(edges.filter_map(|edge| func.weight(edge)).map(f64::from));
            } else {
                let estimator =
                    estimator.get_or_insert_with(|| Estimator::new(func, module, cycles));
                result.chances.extend(edges.map(|edge| estimator.share(edge)));
            }
            let shares = &mut result.chances[start..];
            let total: f64 = shares.iter().sum();
            shares.iter_mut().for_each(|share| *share /= total);
        }
        result
    }

    /// The chance of an edge that existed when this was computed.
    #[inline]
    pub fn of(&self, edge: Edge) -> f64 {
        self.chances[(self.starts[edge.from] + edge.index) as usize]
    }
}

/// Whether a block's weights say anything: those of a block that never ran are all zero.
pub fn has_usable_weights(func: &Function, block: Block) -> bool {
    func.has_weights(block) && func.edges(block).any(|edge| func.weight(edge) != Some(0))
}

struct Estimator<'a> {
    func: &'a Function,
    cycles: &'a Cycles,
    /// The blocks from which every path soon meets an error exit or a cold call.
    doomed: EntitySet<Block>,
    calling: EntitySet<Block>,
    /// How many edges that are not doomed leave each cycle from its own blocks.
    exits: SecondaryMap<Cycle, u32>,
}

impl<'a> Estimator<'a> {
    fn new(func: &'a Function, module: &Module, cycles: &'a Cycles) -> Self {
        let (doomed, calling, exits) = Default::default();
        let mut estimator = Self { func, cycles, doomed, calling, exits };
        for &block in func.reverse_postorder().iter().rev() {
            estimator.classify(block, module);
        }
        for edge in func.blocks().flat_map(|block| func.edges(block)) {
            if let Some(cycle) = estimator.cycle_left_by(edge) {
                estimator.exits[cycle] += u32::from(!estimator.doomed.contains(func.target(edge)));
            }
        }
        estimator
    }

    fn classify(&mut self, block: Block, module: &Module) {
        let func = self.func;
        let mut is_doomed = func.is_cold(block)
            || match func.op(func.terminator(block)) {
                Op::Return(_) => false,
                _ => func.succs(block).all(|succ| self.doomed.contains(succ)),
            };
        for inst in func.insts(block) {
            match func.op(inst) {
                Op::Intrinsic(Intrinsic::Trap, _) => is_doomed = true,
                Op::Call(_) => {
                    self.calling.insert(block);
                    is_doomed |= func.direct_callee(inst).is_some_and(|callee| {
                        let rare = Attributes::COLD | Attributes::NORETURN;
                        module.symbols[callee].attributes.intersects(rare)
                    });
                }
                _ => {}
            }
        }
        if is_doomed {
            self.doomed.insert(block);
        }
    }

    fn cycle_left_by(&self, edge: Edge) -> Option<Cycle> {
        let cycle = self.cycles.innermost(edge.from)?;
        (!self.cycles.contains(cycle, self.func.target(edge))).then_some(cycle)
    }

    fn share(&self, edge: Edge) -> f64 {
        let func = self.func;
        let target = func.target(edge);
        let left = self.cycle_left_by(edge);
        // A loop that can only end in `exit` still ends.
        if self.doomed.contains(target) && left.is_none_or(|cycle| self.exits[cycle] > 0) {
            return DOOMED;
        }
        if let Some(cycle) = left {
            return LOOP_EXIT / f64::from(self.exits[cycle].clamp(1, 4));
        }
        let Op::Branch(condition) = *func.op(func.terminator(edge.from)) else { return 1.0 };
        if self.cycle_left_by(Edge::new(edge.from, 1 - edge.index)).is_some() {
            return 1.0;
        }
        let mut share = if edge.index == 0 { odds_of(func, condition) } else { 1.0 };
        if self.starts_loop(edge) {
            share *= LOOP_ENTRY;
        } else if self.calling.contains(target) && func.single_pred(target).is_some() {
            share *= CALL;
        }
        share
    }

    /// Whether an edge leads to the header of a new loop, directly or through a preheader.
    fn starts_loop(&self, edge: Edge) -> bool {
        let target = self.func.target(edge);
        let is_new_header = |block: Block| {
            self.cycles.headed_by(block).is_some_and(|c| !self.cycles.contains(c, edge.from))
        };
        is_new_header(target)
            || self.func.edges(target).len() == 1 && self.func.succs(target).all(is_new_header)
    }
}

/// How much likelier a condition is to hold than not to.
fn odds_of(func: &Function, condition: Value) -> f64 {
    match func.as_op(condition) {
        Some(&Op::Icmp(pred, [_, right])) => {
            match (pred, func.as_int(right).map(|constant| constant.signed())) {
                (IntPred::Eq, _) | (IntPred::Slt, Some(0 | 1)) | (IntPred::Sle, Some(-1 | 0)) => {
                    SPECIAL_VALUE
                }
                (IntPred::Ne, _) | (IntPred::Sge, Some(0 | 1)) | (IntPred::Sgt, Some(-1 | 0)) => {
                    1.0 / SPECIAL_VALUE
                }
                _ => 1.0,
            }
        }
        Some(Op::Fcmp(FloatPred::Oeq | FloatPred::Ueq, _)) => SPECIAL_VALUE,
        Some(Op::Fcmp(FloatPred::One | FloatPred::Une, _)) => 1.0 / SPECIAL_VALUE,
        Some(Op::Fcmp(FloatPred::Uno, _)) => DOOMED,
        Some(Op::Fcmp(FloatPred::Ord, _)) => 1.0 / DOOMED,
        Some(&Op::Extract(pair, 1)) if matches!(func.as_op(pair), Some(Op::Overflowing(..))) => {
            DOOMED
        }
        _ => 1.0,
    }
}
