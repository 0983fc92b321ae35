//! Renumbering, which frees what removed instructions and blocks still occupy.

use std::mem::take;
use std::sync::Arc;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};

use super::{Block, Def, Function, Inst, Node, Value};
use crate::{Op, Signature};

impl Function {
    /// Removes unreachable blocks and numbers the rest, with their instructions, in reverse
    /// postorder. Every `Value`, `Inst` and `Block` from before, except parameters, is void.
    pub fn compact(&mut self) {
        self.renumber(self.params().collect());
    }

    /// Drops the unused parameters that `keeps` leaves out, for this new type, and compacts.
    pub fn retain_params(&mut self, keeps: &[bool], signature: Arc<Signature>) {
        let params: Vec<Value> = self.params().filter(|param| keeps[param.index()]).collect();
        self.param_facts = params.iter().map(|param| self.param_facts[param.index()]).collect();
        (0..).zip(&params).for_each(|(new, &param)| self.nodes[param].def = Def::Param(new));
        self.signature = signature;
        self.renumber(params);
    }

    fn renumber(&mut self, params: Vec<Value>) {
        self.remove_unreachable_blocks();
        let order = self.reverse_postorder();
        let is_kept_constant =
            |value: &Value| self.as_const(*value).is_some() && self.use_count(*value) > 0;
        let kept: Vec<Value> = (params.into_iter())
            .chain(self.nodes.keys().filter(is_kept_constant))
            .chain(order.iter().flat_map(|&block| self.insts(block)).map(Inst::value))
            .collect();

        let mut values: SecondaryMap<Value, PackedOption<Value>> = SecondaryMap::new();
        values.resize(self.nodes.len());
        (0..).zip(&kept).for_each(|(new, &old)| values[old] = Value(new).into());
        let mut blocks: SecondaryMap<Block, PackedOption<Block>> = SecondaryMap::new();
        (0..).zip(&order).for_each(|(new, &old)| blocks[old] = Block(new).into());
        let renumber = |inst: PackedOption<Inst>| -> PackedOption<Inst> {
            inst.map(|inst| Inst(values[inst.value()].unwrap().0)).into()
        };

        let mut old_blocks = take(&mut self.blocks);
        for &block in &order {
            let mut data = take(&mut old_blocks[block]);
            (data.first, data.last) = (renumber(data.first), renumber(data.last));
            data.preds.iter_mut().for_each(|edge| edge.from = blocks[edge.from].unwrap());
            data.succs.iter_mut().for_each(|succ| succ.target = blocks[succ.target].unwrap());
            self.blocks.push(data);
        }

        let mut old_nodes =
            std::mem::replace(&mut self.nodes, PrimaryMap::with_capacity(kept.len()));
        self.constants.clear();
        for &value in &kept {
            let old = &mut old_nodes[value];
            let mut def = std::mem::replace(&mut old.def, Def::Inst(Op::Unreachable));
            match &mut def {
                Def::Inst(op) => {
                    op.operands_mut().iter_mut().for_each(|v| *v = values[*v].unwrap())
                }
                Def::Const(c) => drop(self.constants.insert((old.ty, *c), values[value].unwrap())),
                Def::Param(_) => {}
            }
            self.nodes.push(Node {
                def,
                block: old.block.map(|block| blocks[block].unwrap()).into(),
                prev: renumber(old.prev),
                next: renumber(old.next),
                first_use: None.into(),
                use_count: 0,
                ..*old
            });
        }

        self.links = PrimaryMap::with_capacity(2 * self.inst_count);
        for value in self.nodes.keys() {
            if let Some(inst) = self.as_inst(value) {
                self.link_operands(inst);
            }
        }
        self.value_names = (take(&mut self.value_names).into_iter())
            .filter_map(|(value, name)| Some((values[value].expand()?, name)))
            .collect();
        self.block_names = (take(&mut self.block_names).into_iter())
            .filter_map(|(block, name)| Some((blocks[block].expand()?, name)))
            .collect();
        self.cfg_changed();
    }
}
