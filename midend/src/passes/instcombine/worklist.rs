//! The order in which instructions are visited, and which ones a rewrite brings up again.

use std::collections::VecDeque;

use cranelift_entity::EntitySet;
use jib_ir::{Function, Inst, Value, Values};

use super::Rewrite;

/// The instructions to look at. Users wait their turn, so that a large phi is seen once for many
/// changed inputs.
pub(super) struct Worklist {
    queue: VecDeque<Inst>,
    queued: EntitySet<Inst>,
}

impl Worklist {
    pub(super) fn new(func: &Function) -> Self {
        let mut queue = VecDeque::with_capacity(func.inst_count());
        queue.extend(func.reverse_postorder().into_iter().flat_map(|block| func.insts(block)));
        let mut queued = EntitySet::with_capacity(func.value_capacity());
        queued.extend(queue.iter().copied());
        Self { queue, queued }
    }

    pub(super) fn pop(&mut self, func: &Function) -> Option<Inst> {
        loop {
            let inst = self.queue.pop_front()?;
            if self.queued.remove(inst) && !func.is_removed(inst) {
                return Some(inst);
            }
        }
    }

    pub(super) fn push_first(&mut self, func: &Function, value: Value) {
        if let Some(inst) = func.as_inst(value) {
            self.queued.insert(inst);
            self.queue.push_front(inst);
        }
    }

    fn push_users(&mut self, func: &Function, value: Value) {
        self.queue.extend(func.users(value).filter(|&user| self.queued.insert(user)));
    }

    pub(super) fn apply(&mut self, func: &mut Function, inst: Inst, rewrite: Rewrite) {
        let operands: Values = func.operands(inst).into();
        self.push_users(func, inst.value());
        match rewrite {
            Rewrite::Value(value) => func.replace_inst(inst, value),
            Rewrite::Remove => func.remove_inst(inst),
            Rewrite::Op(op, flags) => {
                func.replace_op(inst, op);
                func.set_flags(inst, flags);
                self.push_first(func, inst.value());
            }
            Rewrite::Invert(condition) => {
                func.set_operand(inst, 0, condition);
                func.swap_branch_edges(func.block_of(inst));
                self.push_first(func, inst.value());
            }
        }
        for operand in operands.into_iter().filter(|&operand| func.def_block(operand).is_some()) {
            match func.use_count(operand) {
                0 => self.push_first(func, operand),
                1 => self.push_users(func, operand),
                _ => {}
            }
        }
    }
}
