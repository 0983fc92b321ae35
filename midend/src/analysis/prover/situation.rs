//! The circumstances under which a question is asked.

use jib_ir::{Edge, Function, Value};
use smallvec::SmallVec;

use super::knowledge::Knowledge;
use crate::analysis::Range;
use crate::analysis::facts::{Claim, Position, claims_of_condition};

/// Places that one execution has passed, and choices that it has made.
///
/// Its edges all lead forward, so no value is defined twice between them and all that is known at
/// any of its positions is about the same values.
#[derive(Clone, Debug)]
pub(super) struct Situation {
    /// The place of the question, and then those of the edges.
    pub(super) positions: SmallVec<Position, 4>,
    /// The edges that the phis of their targets have read.
    pub(super) edges: SmallVec<Edge, 3>,
    /// What follows from the choices of selects, and from a given condition.
    pub(super) assumed: Vec<Claim>,
    /// Whether no loop has returned to its header yet. What holds only then is no answer.
    pub(super) is_first_round: bool,
}

impl Situation {
    /// The situation at a position, with no choice made.
    pub(super) fn at(position: Position) -> Self {
        Self {
            positions: SmallVec::from([position]),
            edges: SmallVec::new(),
            assumed: Vec::new(),
            is_first_round: false,
        }
    }

    /// Adds that a forward edge was taken.
    pub(super) fn through(mut self, known: &Knowledge, edge: Edge) -> Self {
        self.positions.push(known.facts().on_edge(known.func, edge));
        self.edges.push(edge);
        self
    }

    /// Adds the truth of a condition.
    pub(super) fn given(mut self, func: &Function, condition: Value, truth: bool) -> Self {
        self.assumed.push(Claim::Within(condition, Range::condition(Some(truth))));
        claims_of_condition(func, condition, truth, &mut |claim| self.assumed.push(claim));
        self
    }

    /// Whether no choice has been made.
    pub(super) fn is_plain(&self) -> bool {
        self.edges.is_empty() && self.assumed.is_empty()
    }

    /// What a phi has read, if its edge is known.
    #[inline]
    pub(super) fn input_of(&self, func: &Function, value: Value) -> Option<Value> {
        if self.edges.is_empty() {
            return None;
        }
        let phi = func.as_inst(value).filter(|&inst| func.op(inst).is_phi())?;
        let edge = self.edges.iter().find(|&&edge| func.target(edge) == func.block_of(phi))?;
        Some(func.phi_input(phi, *edge))
    }
}
