//! The places at which questions are asked, and the situations that they stand for.

use jib_ir::{Block, Edge, Inst, Value};

use super::Prover;
use super::situation::Situation;
use crate::analysis::facts::Position;

/// Where a question is asked.
#[derive(Clone, Copy, Debug)]
pub enum Place<'a> {
    /// Just before an instruction that is no phi.
    Before(Inst),
    /// Just before a block's terminator.
    End(Block),
    /// On an edge, where the phis of its target read their inputs.
    Edge(Edge),
    /// Just before the terminator of the block that these consecutive edges have led to.
    Path(&'a [Edge]),
}

impl Prover<'_> {
    /// The last position of a place.
    #[inline]
    pub(super) fn position(&self, at: Place) -> Position {
        let (func, facts) = (self.known.func, self.known.facts());
        match at {
            Place::Before(inst) => facts.before(inst),
            Place::End(block) => facts.end_of(block),
            Place::Edge(edge) => facts.on_edge(func, edge),
            Place::Path(edges) => {
                facts.end_of(func.target(*edges.last().expect("a path has an edge")))
            }
        }
    }

    /// The situation at a place. Of a path, only what follows its last backward edge counts.
    pub(super) fn situation(&self, at: Place) -> Situation {
        let situation = Situation::at(self.position(at));
        if let Place::Path(edges) = at {
            self.after_forward_edges(situation, edges)
        } else {
            situation
        }
    }

    fn after_forward_edges(&self, situation: Situation, edges: &[Edge]) -> Situation {
        let forward = edges
            .iter()
            .rev()
            .take_while(|&&edge| self.known.facts().is_forward(self.known.func, edge));
        forward.fold(situation, |situation, &edge| situation.through(&self.known, edge))
    }

    /// The situation on a path's last backward edge, and the edges from that one on.
    pub(super) fn before_cycle<'p>(&self, at: Place<'p>) -> Option<(Situation, &'p [Edge])> {
        let Place::Path(edges) = at else { return None };
        let cut = edges
            .iter()
            .rposition(|&edge| !self.known.facts().is_forward(self.known.func, edge))?;
        let on_edge = self.situation(Place::Edge(edges[cut]));
        Some((self.after_forward_edges(on_edge, &edges[..cut]), &edges[cut..]))
    }

    /// The value before these edges that a value is after them, if only phis lie in between.
    pub(super) fn translate(&self, value: Value, edges: &[Edge]) -> Option<Value> {
        let func = self.known.func;
        edges.iter().rev().try_fold(value, |value, &edge| {
            let is_computed = func.as_op(value).is_some_and(|op| !op.is_phi());
            let is_new = is_computed && func.def_block(value) == Some(func.target(edge));
            (!is_new).then(|| func.value_on_edge(value, edge))
        })
    }
}
