//! Edges, with their phi inputs and weights.
//!
//! Removing an edge moves the target's last predecessor into its place, so the order of
//! predecessors changes, but no other [`Edge`] does.

use super::{Block, Edge, Function, Inst, Successor, Value, Values};
use crate::{Int, Loc, Op, Type};

impl Function {
    /// The edges into a block, in the order of each phi's inputs.
    #[inline]
    pub fn preds(&self, block: Block) -> &[Edge] {
        &self.blocks[block].preds
    }

    /// The edge into a block that has exactly one.
    #[inline]
    pub fn single_pred(&self, block: Block) -> Option<Edge> {
        if let [edge] = *self.preds(block) { Some(edge) } else { None }
    }

    /// The edges out of a block.
    #[inline]
    pub fn edges(
        &self,
        from: Block,
    ) -> impl ExactSizeIterator<Item = Edge> + DoubleEndedIterator + use<> {
        (0..self.blocks[from].succs.len() as u32).map(move |index| Edge { from, index })
    }

    /// The target of each edge out of a block.
    #[inline]
    pub fn succs(
        &self,
        block: Block,
    ) -> impl ExactSizeIterator<Item = Block> + DoubleEndedIterator {
        self.blocks[block].succs.iter().map(|succ| succ.target)
    }

    /// The block that an edge enters.
    #[inline]
    pub fn target(&self, edge: Edge) -> Block {
        self.successor(edge).target
    }

    /// An edge's index among the [`preds`](Self::preds) of its target.
    #[inline]
    pub fn pred_index(&self, edge: Edge) -> usize {
        self.successor(edge).slot as usize
    }

    /// The edge that a block's branch or switch takes when its operand is `value`.
    pub fn edge_taken(&self, from: Block, value: Int) -> Edge {
        let index = match self.op(self.terminator(from)) {
            Op::Branch(_) => value.is_zero().into(),
            Op::Switch(_, cases) => cases.iter().position(|&c| c == value).map_or(0, |k| k + 1),
            other => panic!("{other:?} has no operand that picks an edge"),
        };
        Edge { from, index: index as u32 }
    }

    /// What a phi of the edge's target reads on that edge.
    #[inline]
    pub fn phi_input(&self, phi: Inst, edge: Edge) -> Value {
        debug_assert_eq!(self.block_of(phi), self.target(edge));
        self.operands(phi)[self.pred_index(edge)]
    }

    /// Changes what a phi of the edge's target reads on that edge.
    pub fn set_phi_input(&mut self, phi: Inst, edge: Edge, value: Value) {
        debug_assert_eq!(self.block_of(phi), self.target(edge));
        self.set_operand(phi, self.pred_index(edge), value);
    }

    /// What each phi of the edge's target reads on that edge.
    pub fn edge_inputs(&self, edge: Edge) -> Values {
        self.phis(self.target(edge)).map(|phi| self.phi_input(phi, edge)).collect()
    }

    /// The input on this edge if `value` is a phi of its target, else `value` itself.
    pub fn value_on_edge(&self, value: Value, edge: Edge) -> Value {
        match self.as_op(value) {
            Some(Op::Phi(inputs)) if self.def_block(value) == Some(self.target(edge)) => {
                inputs[self.pred_index(edge)]
            }
            _ => value,
        }
    }

    /// An edge's weight relative to the others out of its block, if the block has weights.
    #[inline]
    pub fn weight(&self, edge: Edge) -> Option<u32> {
        self.has_weights(edge.from).then(|| self.successor(edge).weight)
    }

    /// Whether a profile or a hint gave weights to the edges out of a block.
    #[inline]
    pub fn has_weights(&self, block: Block) -> bool {
        self.blocks[block].weighted
    }

    /// Sets the weight of each edge out of a block, scaled down to 32 bits if need be.
    pub fn set_weights(&mut self, block: Block, counts: &[u64]) {
        let data = &mut self.blocks[block];
        assert_eq!(counts.len(), data.succs.len());
        let divisor = counts.iter().max().map_or(1, |max| max / u64::from(u32::MAX) + 1);
        for (succ, count) in data.succs.iter_mut().zip(counts) {
            // Rounding up keeps an edge that ran apart from one that never did.
            succ.weight = count.div_ceil(divisor) as u32;
        }
        data.weighted = counts.len() > 1;
        self.version += 1;
        self.weights_version += 1;
    }

    /// Ends a block with a terminator, in place of any that it has. The new edges have no weights,
    /// and the phis of their targets read poison on them until they are set.
    pub fn set_terminator(&mut self, block: Block, op: Op, targets: &[Block], loc: Loc) -> Inst {
        debug_assert!(op.is_terminator());
        self.remove_terminator(block);
        for &target in targets {
            let types: Vec<Type> = self.phis(target).map(|phi| self.ty(phi.value())).collect();
            let inputs: Values = types.into_iter().map(|ty| self.poison(ty)).collect();
            self.push_edge(block, target, &inputs, 0);
        }
        self.add_inst(block, None, op, Type::Void, loc)
    }

    /// Ends a block with a jump, in place of any terminator; `inputs` are for the target's phis.
    pub fn set_jump(&mut self, block: Block, target: Block, inputs: &[Value], loc: Loc) -> Edge {
        self.remove_terminator(block);
        self.add_inst(block, None, Op::Jump, Type::Void, loc);
        self.push_edge(block, target, inputs, 0)
    }

    /// Leaves a block unfinished, without a terminator or edges out.
    pub fn remove_terminator(&mut self, block: Block) {
        for edge in self.edges(block).rev() {
            self.disconnect(edge);
        }
        self.blocks[block].succs.clear();
        self.blocks[block].weighted = false;
        if let Some(terminator) = self.try_terminator(block) {
            self.erase(terminator);
        }
    }

    /// Replaces a block's terminator by a jump along one of its edges, which becomes edge 0.
    pub fn keep_only_edge(&mut self, edge: Edge) -> Edge {
        let loc = self.loc(self.terminator(edge.from));
        self.set_jump(edge.from, self.target(edge), &self.edge_inputs(edge), loc)
    }

    /// Ends a block with a terminator whose edges have the targets and phi inputs of `models`,
    /// which may be the block's own, and with the position of the first one's terminator. The new
    /// edges have no weights.
    pub fn reshape_terminator(&mut self, block: Block, op: Op, models: &[Edge]) {
        let loc = self.loc(self.terminator(models[0].from));
        let ends: Vec<(Block, Values)> =
            models.iter().map(|&edge| (self.target(edge), self.edge_inputs(edge))).collect();
        self.remove_terminator(block);
        self.add_inst(block, None, op, Type::Void, loc);
        for (target, inputs) in ends {
            self.push_edge(block, target, &inputs, 0);
        }
    }

    /// Sends an edge to another block, whose phis read `inputs` on it. Its weight stays.
    pub fn redirect_edge(&mut self, edge: Edge, target: Block, inputs: &[Value]) {
        self.disconnect(edge);
        self.connect(edge, target, inputs);
    }

    /// Exchanges the two edges of a branch, whose condition the caller negates.
    pub fn swap_branch_edges(&mut self, block: Block) {
        self.blocks[block].succs.swap(0, 1);
        self.edges(block).for_each(|edge| self.rename_edge(edge));
    }

    /// Removes a case from a switch, weight and all. The last case takes its index.
    pub fn remove_case(&mut self, edge: Edge) {
        self.cases_mut(edge.from).swap_remove(edge.index as usize - 1);
        self.disconnect(edge);
        let succs = &mut self.blocks[edge.from].succs;
        succs.swap_remove(edge.index as usize);
        if (edge.index as usize) < succs.len() {
            self.rename_edge(edge);
        }
    }

    fn cases_mut(&mut self, block: Block) -> &mut Vec<Int> {
        let Op::Switch(_, cases) = self.op_mut(self.terminator(block)) else {
            panic!("{block} ends in no switch")
        };
        cases
    }

    #[inline]
    fn successor(&self, edge: Edge) -> Successor {
        self.blocks[edge.from].succs[edge.index as usize]
    }

    /// Tells an edge's target that the edge has this source and index now.
    pub(super) fn rename_edge(&mut self, edge: Edge) {
        let Successor { target, slot, .. } = self.successor(edge);
        self.blocks[target].preds[slot as usize] = edge;
        self.preds_changed(target);
    }

    fn preds_changed(&mut self, block: Block) {
        self.cfg_changed();
        self.blocks[block].rewired_at = self.cfg_version;
    }

    pub(super) fn push_edge(
        &mut self,
        from: Block,
        target: Block,
        inputs: &[Value],
        weight: u32,
    ) -> Edge {
        let succs = &mut self.blocks[from].succs;
        let edge = Edge { from, index: succs.len() as u32 };
        succs.push(Successor { target, slot: 0, weight });
        self.connect(edge, target, inputs);
        edge
    }

    fn connect(&mut self, edge: Edge, target: Block, inputs: &[Value]) {
        debug_assert_eq!(inputs.len(), self.phis(target).count(), "phi inputs for {target}");
        let slot = self.preds(target).len() as u32;
        self.blocks[target].preds.push(edge);
        let succ = &mut self.blocks[edge.from].succs[edge.index as usize];
        (succ.target, succ.slot) = (target, slot);
        let mut cursor = self.first_inst(target);
        for &input in inputs {
            let phi = cursor.expect("each input has a phi");
            self.push_phi_input(phi, input);
            cursor = self.next_inst(phi);
        }
        self.preds_changed(target);
    }

    fn disconnect(&mut self, edge: Edge) {
        let Successor { target, slot, .. } = self.successor(edge);
        let preds = &mut self.blocks[target].preds;
        preds.swap_remove(slot as usize);
        if let Some(&moved) = preds.get(slot as usize) {
            self.blocks[moved.from].succs[moved.index as usize].slot = slot;
        }
        let mut cursor = self.first_inst(target);
        while let Some(phi) = cursor.filter(|&inst| self.op(inst).is_phi()) {
            self.swap_remove_phi_input(phi, slot as usize);
            cursor = self.next_inst(phi);
        }
        self.preds_changed(target);
    }
}
