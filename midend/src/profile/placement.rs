//! Chooses the arcs that get counters: those off a spanning tree of the most frequent ones.

use cranelift_entity::{EntitySet, SecondaryMap};
use jib_ir::{Block, Builder, Edge, Function, Inst, Module, Op, Symbol};
use petgraph::unionfind::UnionFind;

use super::flow::{self, Arc};
use super::shape::Shape;
use crate::analysis::Frequencies;
use crate::passes::infer_library;

/// A counter on an edge between a branch and a join needs a block of its own, and a jump.
const CRITICAL_EDGE_COST: f64 = 1.25;

/// Where a counter goes.
#[derive(Clone, Copy)]
pub(super) enum Point {
    Entry,
    Edge(Edge),
    Return(Block),
}

impl Point {
    /// Builds code that runs exactly when control passes here.
    pub(super) fn builder(self, func: &mut Function) -> Builder<'_> {
        let next = match self {
            Self::Entry => {
                let is_code = |&inst: &Inst| !matches!(func.op(inst), Op::Alloca { .. });
                func.insts(func.entry()).find(is_code).expect("a block has a terminator")
            }
            Self::Return(block) => func.terminator(block),
            Self::Edge(edge) if func.edges(edge.from).len() == 1 => func.terminator(edge.from),
            Self::Edge(edge) => {
                let target = func.target(edge);
                let is_own = func.preds(target).len() == 1;
                let own = if is_own { target } else { func.split_edge(edge) };
                func.first_non_phi(own)
            }
        };
        Builder::before(func, next)
    }
}

/// The arcs of a function, and the point of each counted one.
pub(super) fn place_counters(
    func: &Function,
    shape: &Shape,
    frequencies: &Frequencies,
    escapes: &Escapes,
) -> (Vec<Arc>, Vec<Point>) {
    let edge_cost = |edge: Edge| {
        let is_critical =
            func.edges(edge.from).len() > 1 && func.preds(func.target(edge)).len() > 1;
        frequencies.edge(edge) * if is_critical { CRITICAL_EDGE_COST } else { 1.0 }
    };
    let edges = shape.blocks.iter().flat_map(|&block| func.edges(block));
    let mut candidates = vec![(Point::Entry, 0.0)];
    candidates.extend(edges.map(|edge| (Point::Edge(edge), edge_cost(edge))));
    let mut exits = Vec::new();
    for (index, &block) in (0..).zip(&shape.blocks) {
        let is_uncountable = *func.op(func.terminator(block)) == Op::Unreachable
            || func.insts(block).any(|inst| escapes.may_escape(func, inst));
        if is_uncountable || func.edges(block).len() == 0 {
            exits.push(index);
            let cost = if is_uncountable { f64::INFINITY } else { frequencies.block(block) };
            candidates.push((Point::Return(block), cost));
        }
    }

    // Calls are always counted directly, so that their number is right however the program ends.
    let mut arcs = flow::arcs(&shape.outline, exits);
    arcs[0].is_counted = true;
    let mut by_cost: Vec<usize> = (1..arcs.len()).collect();
    by_cost.sort_by(|&a, &b| candidates[b].1.total_cmp(&candidates[a].1));
    let mut tree = UnionFind::<u32>::new(shape.blocks.len() + 1);
    for index in by_cost {
        arcs[index].is_counted = !tree.union(arcs[index].from, arcs[index].to);
    }
    let counted = arcs.iter().zip(candidates).filter(|(arc, _)| arc.is_counted);
    let points = counted.map(|(_, (point, _))| point).collect();
    (arcs, points)
}

/// The functions that may fail to return exactly once, other than by a trap or a signal.
pub(super) struct Escapes(EntitySet<Symbol>);

impl Escapes {
    pub(super) fn of(module: &Module) -> Self {
        let is_unknown = |&symbol: &Symbol| match module.body(symbol) {
            Some(func) => {
                let is_indirect = |inst| {
                    matches!(func.op(inst), Op::Call(_)) && func.direct_callee(inst).is_none()
                };
                module.symbols[symbol].is_replaceable() || func.all_insts().any(is_indirect)
            }
            None => !infer_library::is_known(module.symbols.name(symbol)),
        };
        let mut callers: SecondaryMap<Symbol, Vec<Symbol>> = SecondaryMap::new();
        for func in module.functions() {
            let callees = func.all_insts().filter_map(|inst| func.direct_callee(inst));
            callees.for_each(|callee| callers[callee].push(func.symbol()));
        }
        let mut pending: Vec<Symbol> = module.symbols.keys().filter(is_unknown).collect();
        let mut escaping = EntitySet::new();
        while let Some(symbol) = pending.pop() {
            if escaping.insert(symbol) {
                pending.extend(&callers[symbol]);
            }
        }
        Self(escaping)
    }

    fn may_escape(&self, func: &Function, inst: Inst) -> bool {
        matches!(func.op(inst), Op::Call(_))
            && func.direct_callee(inst).is_none_or(|callee| self.0.contains(callee))
    }
}
