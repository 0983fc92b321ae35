//! Adding, splitting, merging, ordering and removing blocks.

use std::mem::replace;

use cranelift_entity::EntityRef;

use super::{Block, BlockData, Edge, Function, Inst, Value, Values};

impl Function {
    /// Adds an empty block.
    pub fn add_block(&mut self) -> Block {
        self.cfg_changed();
        self.blocks.push(BlockData::default())
    }

    /// Says whether a block is to be laid out away from the others.
    pub fn set_cold(&mut self, block: Block, cold: bool) {
        self.blocks[block].cold = cold;
    }

    /// How often a block runs for each call, as a hint for placing its code; zero if that is of no
    /// account. The text form leaves it out.
    pub fn heat(&self, block: Block) -> f32 {
        self.blocks[block].heat
    }

    /// Sets a block's [`heat`](Self::heat).
    pub fn set_heat(&mut self, block: Block, heat: f32) {
        self.blocks[block].heat = heat;
    }

    /// Puts a new block on an edge, which then enters that block.
    pub fn split_edge(&mut self, edge: Edge) -> Block {
        self.funnel_edges(&[edge])
    }

    /// Leads distinct edges with one target through a new block, with phis where their inputs differ.
    pub fn funnel_edges(&mut self, edges: &[Edge]) -> Block {
        let target = self.target(edges[0]);
        let columns: Vec<Vec<Value>> = self
            .phis(target)
            .map(|phi| edges.iter().map(|&edge| self.phi_input(phi, edge)).collect())
            .collect();
        let funnel = self.add_block();
        for &edge in edges {
            self.redirect_edge(edge, funnel, &[]);
        }
        let mut merge = |column: Vec<Value>| match column.iter().all(|&input| input == column[0]) {
            true => column[0],
            false => self.add_phi_of(funnel, self.ty(column[0]), column).value(),
        };
        let inputs: Values = columns.into_iter().map(&mut merge).collect();
        self.set_jump(funnel, target, &inputs, self.loc(self.terminator(edges[0].from)));
        funnel
    }

    /// Moves `first` and all after it, edges included, into a new block that the old one jumps to.
    pub fn split_block_before(&mut self, first: Inst) -> Block {
        debug_assert!(!self.op(first).is_phi());
        let (head, tail) = (self.block_of(first), self.add_block());
        self.blocks[tail].cold = self.is_cold(head);
        self.move_rest(first, tail);
        self.set_jump(head, tail, &[], self.loc(first));
        tail
    }

    /// Appends a block to its only predecessor, which has no other successor, and removes it.
    pub fn merge_into_pred(&mut self, block: Block) {
        let pred = self.single_pred(block).expect("the block has one predecessor").from;
        debug_assert!(pred != block && self.edges(pred).len() == 1);
        while let Some(phi) = { self.phis(block).next() } {
            self.replace_inst(phi, self.operands(phi)[0]);
        }
        self.remove_terminator(pred);
        self.move_rest(self.first_non_phi(block), pred);
        self.blocks[block].removed = true;
    }

    /// Moves the end of a block, from `first` on, to the end of an unfinished block.
    fn move_rest(&mut self, first: Inst, to: Block) {
        let from = self.block_of(first);
        let mut cursor = Some(first);
        while let Some(inst) = cursor {
            cursor = self.next_inst(inst);
            self.detach(inst);
            self.attach(inst, to, None);
        }
        self.blocks[to].succs = std::mem::take(&mut self.blocks[from].succs);
        self.blocks[to].weighted = std::mem::take(&mut self.blocks[from].weighted);
        self.edges(to).for_each(|edge| self.rename_edge(edge));
    }

    /// Removes blocks that no other block enters. Remaining uses of their values read poison.
    pub fn remove_blocks(&mut self, blocks: &[Block]) {
        for &block in blocks {
            self.remove_terminator(block);
        }
        for &block in blocks {
            debug_assert!(self.preds(block).is_empty(), "{block} is still entered");
            while let Some(inst) = self.blocks[block].last.expand() {
                self.erase(inst);
            }
            self.blocks[block].removed = true;
            self.cfg_changed();
        }
    }

    /// Removes the blocks that the entry cannot reach, and says whether there were any.
    pub fn remove_unreachable_blocks(&mut self) -> bool {
        let mut is_reached = vec![false; self.block_capacity()];
        let mut pending = Vec::with_capacity(self.block_capacity());
        pending.push(self.entry());
        is_reached[self.entry().index()] = true;
        while let Some(block) = pending.pop() {
            for succ in self.succs(block) {
                if !replace(&mut is_reached[succ.index()], true) {
                    pending.push(succ);
                }
            }
        }
        let dead: Vec<Block> = self.blocks().filter(|block| !is_reached[block.index()]).collect();
        self.remove_blocks(&dead);
        !dead.is_empty()
    }

    /// The reachable blocks, each before its successors except along back edges. Other things
    /// equal, the target of edge 0 comes first.
    pub fn reverse_postorder(&self) -> Vec<Block> {
        let mut is_seen = vec![false; self.block_capacity()];
        let mut order = Vec::with_capacity(self.block_capacity());
        let mut stack = Vec::with_capacity(self.block_capacity());
        is_seen[self.entry().index()] = true;
        let (mut block, mut succs) = (self.entry(), self.succs(self.entry()));
        loop {
            if let Some(succ) = succs.rfind(|succ| !replace(&mut is_seen[succ.index()], true)) {
                stack.push((replace(&mut block, succ), replace(&mut succs, self.succs(succ))));
            } else {
                order.push(block);
                let Some(outer) = stack.pop() else { break };
                (block, succs) = outer;
            }
        }
        order.reverse();
        order
    }
}
