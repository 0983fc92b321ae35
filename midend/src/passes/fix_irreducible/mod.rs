//! Gives each cycle a single entry, so that loop passes can work on it.
//!
//! ```text
//!    a       b               a   b
//!    |       |                \ /
//!    v       v      =>        hub <---+     hub: switch phi(which entry)
//!    H <---> E                / \     |
//!                            H ->E ---+
//! ```
//!
//! All entries of a cycle have one immediate dominator, which becomes the hub's. So every value
//! stays available wherever it was, and only the phis of the entries need new inputs. Where it
//! is cheap, the way from the extra entries to the main one is [copied](side_entries) instead.

mod flatten;
mod hub;
mod side_entries;

use cranelift_entity::SecondaryMap;
use jib_ir::{Block, Dominators, Edge, Function};

use crate::analysis::{Cycle, Cycles};
use crate::transform::{EdgeFlows, remove_trivial_phis};
use crate::{Event, Pass, PassContext, Threshold};

pub(crate) const PASS: Pass =
    Pass::function(NAME, |func, cx| run(func, cx, Scope::All)).with_thresholds(THRESHOLDS);
/// The pipeline's variant, which leaves deep, wide and cold tangles as they are.
pub(crate) const WITHIN_BUDGET: Pass =
    Pass::function(NAME, |func, cx| run(func, cx, Scope::Worthwhile)).with_thresholds(THRESHOLDS);

const NAME: &str = "fix-irreducible";
const THRESHOLDS: &[Threshold] = &[side_entries::COPY_COST, DEPTH, ENTRIES];
/// In the pipeline, how many hubs may be nested.
const DEPTH: Threshold = Threshold { name: "fix-irreducible-depth", default: 2 };
/// In the pipeline, how many entries a hub may serve.
const ENTRIES: Threshold = Threshold { name: "fix-irreducible-entries", default: 16 };
/// Each level of a tangle routes the entries of the level above again, which is quadratic. Below
/// this many hubs, one more takes all the rest.
const MAX_NESTED_HUBS: u32 = 16;

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    All,
    Worthwhile,
}

/// What became of a cycle.
#[derive(Clone, Copy, Default)]
struct Outcome {
    /// The number of hubs that it and the cycles around it got.
    hubs: u32,
    /// Whether the cycles inside it are to be left alone.
    is_final: bool,
}

fn run(func: &mut Function, cx: &mut PassContext, scope: Scope) {
    if cx.cycles(func).are_all_reducible() {
        return;
    }
    side_entries::copy_cheap_ones(func, cx);
    let (cycles, dominators) = (cx.cycles(func), cx.cached::<Dominators>(func));
    let mut fixer = Fixer {
        flows: EdgeFlows::new(cx.frequencies(func)),
        cycles: &cycles,
        scope,
        allowance: func.inst_count() + 64,
        hubs: Vec::new(),
        stands_for: SecondaryMap::new(),
        is_forest_intact: true,
        has_flattened: false,
    };
    let mut outcomes: SecondaryMap<Cycle, Outcome> = SecondaryMap::new();
    for cycle in cycles.inner_to_outer().rev() {
        let outer = cycles.parent(cycle).map_or_default(|parent| outcomes[parent]);
        let is_left_alone = outer.is_final || cycles.is_reducible(cycle);
        outcomes[cycle] = if is_left_alone { outer } else { fixer.fix(func, cx, cycle, outer) };
    }
    if fixer.has_flattened {
        flatten::reconnect_values(func);
    }
    if let Some(dominators) = dominators {
        cx.keep(func, dominators.updated(func));
    }
    if fixer.is_forest_intact {
        cx.keep(func, cycles.with_new_headers(func, &fixer.hubs));
    }
}

struct Fixer<'a> {
    cycles: &'a Cycles,
    flows: EdgeFlows,
    scope: Scope,
    /// How many more phi inputs the pipeline's variant may add.
    allowance: usize,
    hubs: Vec<(Cycle, Block)>,
    /// For a hub, a block that lies in the same cycles.
    stands_for: SecondaryMap<Block, Option<Block>>,
    /// False once a fresh search might find other cycles than those that the hubs head.
    is_forest_intact: bool,
    has_flattened: bool,
}

impl Fixer<'_> {
    fn fix(
        &mut self,
        func: &mut Function,
        cx: &mut PassContext,
        cycle: Cycle,
        outer: Outcome,
    ) -> Outcome {
        let header = self.cycles.header(cycle);
        let edges = self.edges_to_reroute(func, cycle);
        let is_wanted = self.scope == Scope::All
            || outer.hubs < cx.threshold(DEPTH) && self.is_worthwhile(func, cx, header, &edges);
        let loc = func.loc(func.terminator(header));
        if !is_wanted || !cx.permit(Event::Untangled, loc) {
            self.is_forest_intact = false;
            return Outcome { is_final: true, ..outer };
        }
        if outer.hubs == MAX_NESTED_HUBS {
            flatten::flatten(func, self.cycles, cycle, edges, &mut self.flows);
            (self.is_forest_intact, self.has_flattened) = (false, true);
            return Outcome { is_final: true, ..outer };
        }
        let hub = hub::route_through_hub(func, &edges, &mut self.flows);
        func.edges(hub).for_each(|edge| remove_trivial_phis(func, func.target(edge)));
        self.stands_for[hub] = Some(header);
        self.hubs.push((cycle, hub));
        Outcome { hubs: outer.hubs + 1, is_final: false }
    }

    /// All edges into the header, and those into other blocks from outside the cycle.
    fn edges_to_reroute(&self, func: &Function, cycle: Cycle) -> Vec<Edge> {
        let (header, others) = self.cycles.blocks(cycle).split_first().expect("it has a header");
        let is_from_outside = |edge: &&Edge| {
            !self.cycles.contains(cycle, self.stands_for[edge.from].unwrap_or(edge.from))
        };
        let side_entries =
            others.iter().flat_map(|&block| func.preds(block)).filter(is_from_outside);
        func.preds(*header).iter().chain(side_entries).copied().collect()
    }

    fn is_worthwhile(
        &mut self,
        func: &Function,
        cx: &PassContext,
        header: Block,
        edges: &[Edge],
    ) -> bool {
        let entries: Vec<&[Edge]> =
            edges.chunk_by(|&a, &b| func.target(a) == func.target(b)).collect();
        let phis = entries.iter().map(|edges| func.phis(func.target(edges[0])).count());
        let growth = edges.len() * (1 + phis.max().unwrap_or(0));
        let is_worthwhile = entries.len() <= cx.threshold(ENTRIES) as usize
            && growth <= self.allowance
            && !self.flows.frequencies().is_cold(func, header);
        if is_worthwhile {
            self.allowance -= growth;
        }
        is_worthwhile
    }
}
