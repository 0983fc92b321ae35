//! Copies an interpreter's dispatch into the ends of its hottest cases.
//!
//! ```text
//! for (;;) switch (*pc++) {            add: ...; switch (*pc++) { ... }
//!     case ADD: ...; break;      =>    sub: ...; switch (*pc++) { ... }
//! ```
//!
//! Each case saves its jump back, and gets an indirect jump of its own for the processor to predict.

use jib_ir::{Block, Edge, Function, Op};

use super::plan::{Entry, Outcome, Plan, passing_cost};
use super::{clean_copy, rewrite};
use crate::analysis::cost;
use crate::passes::simplify_cfg;
use crate::{Event, Pass, PassContext, Threshold};

pub(crate) const PASS: Pass =
    Pass::function("dispatch-copying", run).with_thresholds(&[COPY_COST, EDGES]);

/// What the code from the end of a case to the switch may cost.
const COPY_COST: Threshold = Threshold { name: "dispatch-cost", default: 16 };
/// How many edges the copies of one switch may have. Each costs Cranelift a block.
const EDGES: Threshold = Threshold { name: "dispatch-edges", default: 1200 };
/// With fewer cases, the back end may not use a jump table.
const MIN_CASES: usize = 8;
/// A case gets a copy only if it leads to this part of the dispatches.
const MIN_SHARE: f64 = 0.005;

fn run(func: &mut Function, cx: &mut PassContext) {
    let is_wide = |&block: &Block| func.edges(block).len() > MIN_CASES;
    let switches: Vec<Block> = func.blocks().filter(is_wide).collect();
    if switches.is_empty() || cx.options.optimize_size {
        return;
    }
    // One dispatch is all that an interpreter has, and all that a function can afford.
    let frequencies = cx.frequencies(func);
    let hottest =
        switches.into_iter().max_by(|&a, &b| frequencies.block(a).total_cmp(&frequencies.block(b)));
    let Some(plan) = hottest.and_then(|switch| plan(func, cx, switch)) else { return };
    if cx.permit(Event::Other("dispatches copied"), func.loc(func.terminator(plan.branch()))) {
        let copies = rewrite::carry_out(func, &plan);
        func.remove_unreachable_blocks();
        copies.into_iter().for_each(|copy| clean_copy(func, copy));
        simplify_cfg::tidy(func, cx);
    }
}

fn plan(func: &Function, cx: &PassContext, switch: Block) -> Option<Plan> {
    let (frequencies, cycles) = (cx.frequencies(func), cx.cycles(func));
    let cycle = cycles.innermost(switch).filter(|_| frequencies.is_hot(func, switch))?;
    let limit = cx.threshold(COPY_COST);
    let own_size = cost::size(func, func.terminator(switch));
    let mut cost = passing_cost(func, switch, limit + own_size)? - own_size;
    let mut plan = Plan::new(switch);
    let mut ends: Vec<(Edge, usize)> = Vec::new();
    let mut node = 0;
    // Follow the hottest way back for as long as it is the one that most cases share.
    loop {
        let ways = func.preds(plan.nodes[node].block).iter().copied();
        let mut ways: Vec<Edge> = ways.filter(|edge| cycles.contains(cycle, edge.from)).collect();
        let is_shared = |edge: &Edge| frequencies.edge(*edge) > 0.6 * frequencies.block(switch);
        let is_new = |edge: &Edge| plan.nodes.iter().all(|node| node.block != edge.from);
        let shared = ways.iter().copied().find(|edge| is_shared(edge) && is_new(edge));
        let step =
            shared.and_then(|edge| Some((edge, passing_cost(func, edge.from, limit - cost)?)));
        ways.retain(|&edge| Some(edge) != shared);
        ends.extend(ways.into_iter().map(|edge| (edge, node)));
        let Some((edge, step)) = step else { break };
        (node, cost) = (plan.add_node(edge, node), cost + step);
    }
    let is_jump = |edge: Edge| *func.op(func.terminator(edge.from)) == Op::Jump;
    ends.retain(|&(edge, _)| {
        is_jump(edge) && frequencies.edge(edge) >= MIN_SHARE * frequencies.block(switch)
    });
    ends.sort_by(|a, b| frequencies.edge(b.0).total_cmp(&frequencies.edge(a.0)));
    ends.truncate(cx.threshold(EDGES) as usize / func.edges(switch).len());
    let entry = |(edge, node)| Entry { edge, node, outcome: Outcome::RetestsAfter(edge) };
    plan.entries = ends.into_iter().map(entry).collect();
    (plan.entries.len() > 1).then_some(plan)
}
