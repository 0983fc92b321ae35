//! Branches become masks, which say which lanes run a block, and phis become selects.

use jib_ir::{BinOp, Block, Edge, Inst, Op, Type, Value};

use super::{Emitter, Lanes, Obstacle, UNSUPPORTED};
use crate::pattern::Pattern;

impl Emitter<'_, '_> {
    /// Works out which lanes run a block, and turns its phis into selects.
    pub(super) fn join(&mut self, block: Block) {
        let edges: Vec<Edge> = self.plan.body.edges_into(self.b.func, block).collect();
        if !self.plan.body.is_unconditional(self.b.func, block) {
            let masks: Option<Vec<Lanes>> =
                edges.iter().map(|edge| self.edge_masks[edge]).collect();
            self.mask = masks
                .and_then(|masks| masks.into_iter().reduce(|a, b| self.combine(BinOp::Or, a, b)));
        }
        for phi in self.b.func.phis(block).collect::<Vec<Inst>>() {
            let arms: Vec<(Option<Lanes>, Value)> = edges
                .iter()
                .map(|&edge| (self.edge_masks[&edge], self.b.func.phi_input(phi, edge)))
                .collect();
            self.merge(phi.value(), &arms);
        }
    }

    /// Gives the edges out of a block their masks, and gives up the round on those that bail out.
    pub(super) fn branch(&mut self, block: Block) -> Result<(), Obstacle> {
        let Op::Branch(condition) = *self.b.func.op(self.b.func.terminator(block)) else {
            self.edge_masks.insert(Edge::new(block, 0), self.mask);
            return Ok(());
        };
        let [if_true, if_false] = [0, 1].map(|index| Edge::new(block, index));
        let is_bail = |edge: &Edge| self.plan.body.bails.contains(edge);
        let bail = [if_true, if_false].into_iter().find(is_bail);
        self.may_have_stopped |= bail.is_some();
        if is_bail(&if_true) && is_bail(&if_false) {
            let all_lanes = self.b.int(self.vector_of(Type::I1), -1);
            self.doubt(all_lanes);
            return Ok(());
        }
        if let Some(bail) =
            bail.filter(|_| self.mask.is_none() && !self.plan.varying.contains(&condition))
        {
            let holds = self.scalar(condition);
            let holds = self.b.freeze(holds);
            let gives_up = if bail == if_true { holds } else { self.b.not(holds) };
            self.bail_if(gives_up);
            self.edge_masks.extend([(if_true, None), (if_false, None)]);
            return Ok(());
        }
        let [holds, fails] = self.ways_of(condition).ok_or(UNSUPPORTED)?;
        for (edge, taken) in [(if_true, holds), (if_false, fails)] {
            let mask = match bail {
                Some(bail) if bail == edge => {
                    self.doubt(taken.value);
                    continue;
                }
                Some(_) => self.mask,
                None => Some(self.within(self.mask, taken)),
            };
            self.edge_masks.insert(edge, mask);
        }
        Ok(())
    }

    /// The lanes in which a condition holds, and the others.
    pub(super) fn ways_of(&mut self, condition: Value) -> Option<[Lanes; 2]> {
        if let Some(opposite) = self.b.func.as_not(condition) {
            return self.ways_of(opposite).map(|[fails, holds]| [holds, fails]);
        }
        let holds = self.own_lanes(condition)?;
        let holds = Lanes { value: self.b.freeze(holds.value), ..holds };
        Some([holds, Lanes { value: self.b.not(holds.value), ..holds }])
    }

    pub(super) fn within(&mut self, mask: Option<Lanes>, lanes: Lanes) -> Lanes {
        mask.map_or(lanes, |mask| self.combine(BinOp::And, mask, lanes))
    }

    fn combine(&mut self, op: BinOp, first: Lanes, second: Lanes) -> Lanes {
        Lanes { value: self.b.binary(op, first.value, second.value), ..first }
    }

    pub(super) fn any(&mut self, mask: Value) -> Value {
        self.b.insert(Op::Reduce(BinOp::Or, mask), Type::I1).value()
    }
}
