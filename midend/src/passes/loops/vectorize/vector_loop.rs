//! A vector loop that has been written, but that nothing enters yet.

use cranelift_entity::EntitySet;
use jib_ir::{Block, Function, Inst, Op, Type, Value};

/// A way out of the vector loop, to a place where the original can carry on.
pub(super) struct Handover {
    /// An unfinished block.
    pub(super) block: Block,
    /// The next round to run.
    pub(super) round: Value,
    /// The values of the original's header phis in that round.
    pub(super) state: Vec<Value>,
}

/// The emitted code. Its `ahead`, `gate` and handover blocks have no terminators.
pub(super) struct VectorLoop {
    pub(super) lanes: u8,
    /// Runs once, and computes the three values below.
    pub(super) ahead: Block,
    pub(super) count: Value,
    /// The last round with which a vector round may start.
    pub(super) limit: Value,
    pub(super) may_start: Value,
    /// Holds phis for the round and the state with which the vector loop starts.
    pub(super) gate: Handover,
    pub(super) setup: Block,
    pub(super) latch: Block,
    pub(super) finish: Handover,
    pub(super) bail: Option<Handover>,
    /// A byte to set once the loop has run to its end, and to clear ahead of the loop around it.
    pub(super) has_run: Option<Value>,
    /// The blocks of a vector round, each with the original block that runs as often.
    pub(super) body: Vec<(Block, Block)>,
    /// All its blocks, which are newer than the others of the function.
    pub(super) blocks: Vec<Block>,
}

impl VectorLoop {
    pub(super) fn discard(self, func: &mut Function) {
        func.remove_blocks(&self.blocks);
    }

    fn vector_types(&self, func: &Function) -> impl Iterator<Item = Type> {
        let insts = self.body.iter().flat_map(|&(block, _)| func.insts(block));
        let values = insts.map(|inst| stored(func, inst).unwrap_or(inst.value()));
        values.map(|value| func.ty(value)).filter(|ty| ty.is_vector())
    }

    /// The bytes of the widest lane that a round computes.
    pub(super) fn widest_lane(&self, func: &Function) -> Option<u32> {
        self.vector_types(func).map(|ty| ty.lane().bytes() as u32).max()
    }

    /// How many vectors a round computes.
    pub(super) fn vector_count(&self, func: &Function) -> usize {
        self.vector_types(func).count()
    }

    /// Removes what was emitted in case it was needed, and was not.
    pub(super) fn sweep(&self, func: &mut Function) {
        let insts: Vec<Inst> = self.blocks.iter().flat_map(|&block| func.insts(block)).collect();
        let handovers = [&self.gate, &self.finish].into_iter().chain(&self.bail);
        let mut pending: Vec<Value> = vec![self.count, self.limit, self.may_start];
        pending
            .extend(handovers.flat_map(|handover| handover.state.iter().chain([&handover.round])));
        pending.extend(
            insts.iter().filter(|&&inst| func.op(inst).has_effect()).map(|inst| inst.value()),
        );
        let mut live: EntitySet<Value> = EntitySet::new();
        while let Some(value) = pending.pop() {
            if func.def_block(value) >= Some(self.ahead) && live.insert(value) {
                pending.extend(func.as_op(value).map_or(&[][..], Op::operands));
            }
        }
        insts
            .into_iter()
            .filter(|inst| !live.contains(inst.value()))
            .for_each(|inst| func.remove_inst(inst));
    }
}

fn stored(func: &Function, inst: Inst) -> Option<Value> {
    let Op::Store { args: [_, value], .. } = *func.op(inst) else { return None };
    Some(value)
}
