//! Edge frequencies that stay right while a pass moves flow from edge to edge.

use std::rc::Rc;

use jib_ir::Edge;
use rustc_hash::FxHashMap;

use crate::analysis::Frequencies;

/// The frequencies of a function's edges before some edits, with the changes that those made.
pub struct EdgeFlows {
    before: Rc<Frequencies>,
    changed: FxHashMap<Edge, f64>,
}

impl EdgeFlows {
    /// Starts with no changes.
    pub fn new(before: Rc<Frequencies>) -> Self {
        Self { before, changed: FxHashMap::default() }
    }

    /// The frequencies before the edits.
    pub fn frequencies(&self) -> &Frequencies {
        &self.before
    }

    /// How often an edge is taken for each call. A new edge must have been [`set`](Self::set).
    pub fn of(&self, edge: Edge) -> f64 {
        self.changed.get(&edge).copied().unwrap_or_else(|| self.before.edge(edge))
    }

    /// Says how often an edge is taken now.
    pub fn set(&mut self, edge: Edge, flow: f64) {
        self.changed.insert(edge, flow);
    }

    /// Takes flow off an edge, stopping at zero.
    pub fn subtract(&mut self, edge: Edge, flow: f64) {
        // What rounding leaves of an edge that loses all its flow must not look like a rare path.
        let (old, rest) = (self.of(edge), self.of(edge) - flow);
        self.set(edge, if rest > old * 1e-9 { rest } else { 0.0 });
    }
}
