//! Which values are live where, and how soon they are likely to be read.
//!
//! A value's *urgency* is the expectation of `DECAY` to the power of the distance to its next read.
//! So a read behind a rare branch or a loop's exit counts for little, however near it is.

use cranelift_entity::SecondaryMap;
use jib_ir::{Block, Function, Op, Value};

use super::code::Code;
use crate::analysis::Frequencies;

/// What is left of a read's urgency one instruction earlier.
const DECAY: f32 = 0.98;
/// The urgency of a value that is live but hardly ever read; zero would mean dead.
const LEAST_URGENCY: f32 = 1e-20;
/// The list entries that may be worked through for each instruction, before the pass gives up.
const STEPS_PER_INST: usize = 400;

/// The distance at which a certain read has this urgency.
pub(super) fn distance_of(urgency: f32) -> f32 {
    urgency.ln() / DECAY.ln()
}

/// Live values with their urgencies.
pub(super) type LiveSet = Vec<(Value, f32)>;

/// The live values at both ends of each block. Those at the start include its phis, and those at the
/// end the phi inputs.
pub(super) struct Liveness {
    pub(super) at_start: SecondaryMap<Block, LiveSet>,
    pub(super) at_end: SecondaryMap<Block, LiveSet>,
}

impl Liveness {
    /// Iterates until no set grows; the urgencies are then close enough.
    pub(super) fn new(func: &Function, code: &Code, frequencies: &Frequencies) -> Option<Self> {
        let mut liveness = Self { at_start: SecondaryMap::new(), at_end: SecondaryMap::new() };
        let mut sums = Sums { urgencies: SecondaryMap::new(), members: Vec::new() };
        liveness.at_start.resize(func.block_capacity());
        liveness.at_end.resize(func.block_capacity());
        sums.urgencies.resize(func.value_capacity());
        let mut steps_left = STEPS_PER_INST * (func.inst_count() + 64);
        let mut has_back_edge = false;
        loop {
            let mut has_grown = false;
            let mut is_done: SecondaryMap<Block, bool> = SecondaryMap::new();
            is_done.resize(func.block_capacity());
            for &block in code.order.iter().rev() {
                for edge in func.edges(block) {
                    let (target, chance) =
                        (func.target(edge), frequencies.probability(edge) as f32);
                    has_back_edge |= !is_done[target];
                    steps_left = steps_left.checked_sub(1 + liveness.at_start[target].len())?;
                    for &(value, urgency) in &liveness.at_start[target] {
                        let source = func.value_on_edge(value, edge);
                        if code.class(source).is_some() {
                            sums.raise(source, |sum| sum + chance * urgency);
                        }
                    }
                }
                sums.copy_to(&mut liveness.at_end[block]);
                sums.step_back(func, code, block);
                has_grown |= sums.members.len() != liveness.at_start[block].len();
                sums.copy_to(&mut liveness.at_start[block]);
                sums.retain(|_| false);
                is_done[block] = true;
            }
            if !has_grown || !has_back_edge {
                return Some(liveness);
            }
        }
    }
}

/// The live set that is being worked on.
struct Sums {
    urgencies: SecondaryMap<Value, f32>,
    members: Vec<Value>,
}

impl Sums {
    fn raise(&mut self, value: Value, raise: impl FnOnce(f32) -> f32) {
        let urgency = &mut self.urgencies[value];
        self.members.extend((*urgency == 0.0).then_some(value));
        *urgency = raise(*urgency).clamp(LEAST_URGENCY, 1.0);
    }

    fn retain(&mut self, keeps: impl Fn(Value) -> bool) {
        self.members.retain(|&value| {
            let is_kept = keeps(value);
            self.urgencies[value] *= f32::from(is_kept);
            is_kept
        });
    }

    fn copy_to(&self, set: &mut LiveSet) {
        set.clear();
        set.extend(self.members.iter().map(|&value| (value, self.urgencies[value])));
    }

    /// Turns the set at a block's end into the one at its start.
    fn step_back(&mut self, func: &Function, code: &Code, block: Block) {
        let comes_in = |value: Value| {
            func.def_block(value) != Some(block) || func.as_op(value).is_some_and(Op::is_phi)
        };
        self.retain(comes_in);
        let fading = DECAY.powi(code.length(block) as i32);
        for &value in &self.members {
            self.urgencies[value] = (self.urgencies[value] * fading).max(LEAST_URGENCY);
        }
        for step in &code.steps[code.span(block)] {
            for &value in code.reads[step.reads.clone()].iter().filter(|&&value| comes_in(value)) {
                self.raise(value, |later| later.max(DECAY.powi(step.position as i32)));
            }
        }
    }
}
