//! Use lists. Each operand has a link in one arena, chained to the other uses of its value, so
//! adding or removing a use takes constant time and no allocation.

use std::iter::successors;

use cranelift_entity::entity_impl;
use cranelift_entity::packed_option::PackedOption;

use super::{Block, Edge, Function, Inst, Value};
use crate::Op;

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    /// The instruction.
    pub user: Inst,
    /// The index among its [operands](Function::operands).
    pub index: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct LinkId(u32);
entity_impl!(LinkId, "link");

#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    user: Inst,
    prev: PackedOption<LinkId>,
    next: PackedOption<LinkId>,
}

impl Function {
    /// How many operands are this value.
    #[inline]
    pub fn use_count(&self, value: Value) -> usize {
        self.nodes[value].use_count as usize
    }

    /// The operands that are this value, newest first.
    #[inline]
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> {
        let links = successors(self.nodes[value].first_use.expand(), |&link| {
            self.links[link].next.expand()
        });
        links.map(|link| {
            let user = self.links[link].user;
            Use { user, index: link.0 - self.nodes[user.value()].links }
        })
    }

    /// The instructions that read a value, once for each use.
    #[inline]
    pub fn users(&self, value: Value) -> impl Iterator<Item = Inst> {
        self.uses(value).map(|usage| usage.user)
    }

    /// The edge on which a phi reads its operand; none for other users.
    #[inline]
    pub fn use_edge(&self, usage: Use) -> Option<Edge> {
        let is_phi = self.op(usage.user).is_phi();
        is_phi.then(|| self.preds(self.block_of(usage.user))[usage.index as usize])
    }

    /// The block in which an operand is read: for a phi, the predecessor.
    #[inline]
    pub fn use_block(&self, usage: Use) -> Block {
        self.use_edge(usage).map_or_else(|| self.block_of(usage.user), |edge| edge.from)
    }

    /// Changes one operand.
    pub fn set_use(&mut self, usage: Use, value: Value) {
        self.set_operand(usage.user, usage.index as usize, value);
    }

    /// Changes one operand.
    pub fn set_operand(&mut self, inst: Inst, index: usize, value: Value) {
        if self.operands(inst)[index] != value {
            self.unlink(inst, index);
            self.op_mut(inst).operands_mut()[index] = value;
            self.link(inst, index);
        }
    }

    /// Makes every use of `old` read `new`.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        debug_assert_eq!(self.ty(old), self.ty(new), "replacing {old} by {new}");
        while old != new
            && let Some(usage) = { self.uses(old).next() }
        {
            self.set_use(usage, new);
        }
    }

    /// Gives an instruction fresh links for its operands. A phi gets room to grow.
    pub(super) fn link_operands(&mut self, inst: Inst) {
        let op = self.op(inst);
        let count = op.operands().len();
        let room = if op.is_phi() { phi_room(count) } else { count };
        self.nodes[inst.value()].links = self.links.len() as u32;
        for _ in 0..room {
            self.links.push(Link { user: inst, prev: None.into(), next: None.into() });
        }
        for index in 0..count {
            self.link(inst, index);
        }
    }

    pub(super) fn unlink_operands(&mut self, inst: Inst) {
        for index in 0..self.operands(inst).len() {
            self.unlink(inst, index);
        }
    }

    pub(super) fn push_phi_input(&mut self, phi: Inst, input: Value) {
        let count = self.operands(phi).len();
        let next_link = LinkId(self.nodes[phi.value()].links + count as u32);
        let has_room = count < phi_room(count)
            || self.links.get(next_link).is_some_and(|link| link.user == phi);
        if has_room {
            self.phi_inputs_mut(phi).push(input);
            self.link(phi, count);
        } else {
            self.unlink_operands(phi);
            self.phi_inputs_mut(phi).push(input);
            self.link_operands(phi);
        }
    }

    pub(super) fn swap_remove_phi_input(&mut self, phi: Inst, index: usize) {
        let last = self.operands(phi).len() - 1;
        self.set_operand(phi, index, self.operands(phi)[last]);
        self.unlink(phi, last);
        self.phi_inputs_mut(phi).pop();
    }

    fn phi_inputs_mut(&mut self, phi: Inst) -> &mut Vec<Value> {
        let Op::Phi(inputs) = self.op_mut(phi) else { panic!("{phi} is no phi") };
        inputs
    }

    fn link(&mut self, inst: Inst, index: usize) {
        let link = LinkId(self.nodes[inst.value()].links + index as u32);
        let value = self.operands(inst)[index];
        let node = &mut self.nodes[value];
        node.use_count += 1;
        let next = std::mem::replace(&mut node.first_use, link.into());
        self.links[link] = Link { user: inst, prev: None.into(), next };
        if let Some(next) = next.expand() {
            self.links[next].prev = link.into();
        }
    }

    fn unlink(&mut self, inst: Inst, index: usize) {
        let Link { prev, next, .. } =
            self.links[LinkId(self.nodes[inst.value()].links + index as u32)];
        let value = self.operands(inst)[index];
        self.nodes[value].use_count -= 1;
        match prev.expand() {
            Some(prev) => self.links[prev].next = next,
            None => self.nodes[value].first_use = next,
        }
        if let Some(next) = next.expand() {
            self.links[next].prev = prev;
        }
    }
}

fn phi_room(inputs: usize) -> usize {
    inputs.max(2).next_power_of_two()
}
