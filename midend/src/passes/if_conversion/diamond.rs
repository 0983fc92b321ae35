//! A branch whose two ways meet again without branching in between.

use jib_ir::{Block, Edge, Function, Inst, Op, Value};
use smallvec::SmallVec;

/// How many blocks an arm may have; converting inner branches leaves such chains.
const MAX_ARM_BLOCKS: usize = 4;

/// A diamond, a triangle, or just two edges into one block.
pub(super) struct Diamond {
    pub(super) head: Block,
    pub(super) join: Block,
    pub(super) condition: Value,
    /// The way on which the condition holds, and the other.
    pub(super) arms: [Arm; 2],
}

pub(super) struct Arm {
    /// The blocks that only this way runs, which have no phis.
    pub(super) blocks: SmallVec<Block, 2>,
    /// The edge into the join.
    pub(super) last: Edge,
}

impl Diamond {
    /// The diamond that a block's branch opens.
    pub(super) fn at(func: &Function, head: Block) -> Option<Self> {
        let Op::Branch(condition) = *func.op(func.terminator(head)) else { return None };
        let arms = [0, 1].map(|index| Arm::along(func, Edge::new(head, index)));
        let join = func.target(arms[0].last);
        (join == func.target(arms[1].last)).then_some(Self { head, join, condition, arms })
    }

    /// The join's phis that read different values from the two arms, with those values.
    pub(super) fn choices(&self, func: &Function) -> impl Iterator<Item = (Inst, [Value; 2])> {
        let inputs = |phi| (phi, self.arms.each_ref().map(|arm| func.phi_input(phi, arm.last)));
        func.phis(self.join).map(inputs).filter(|(_, [first, second])| first != second)
    }
}

impl Arm {
    fn along(func: &Function, first: Edge) -> Self {
        let mut arm = Self { blocks: SmallVec::new(), last: first };
        while let next = func.target(arm.last)
            && arm.blocks.len() < MAX_ARM_BLOCKS
            && func.single_pred(next).is_some()
            && *func.op(func.terminator(next)) == Op::Jump
            && func.phis(next).next().is_none()
        {
            arm.blocks.push(next);
            arm.last = Edge::new(next, 0);
        }
        arm
    }

    /// The arm's instructions, jumps apart.
    pub(super) fn insts(&self, func: &Function) -> impl Iterator<Item = Inst> {
        self.blocks.iter().flat_map(|&block| func.body(block))
    }

    /// Whether a value is defined in the arm.
    pub(super) fn defines(&self, func: &Function, value: Value) -> bool {
        func.def_block(value).is_some_and(|block| self.blocks.contains(&block))
    }
}
