//! Lets a path that already knows the outcome of a branch skip it.
//!
//! ```text
//! a: x = 0    b: x = f()            a: ...       b: x = f()
//!       \     /                        g()          g()
//!   c: g(); br x == 0      =>           |       br x == 0
//!       /     \                         |       /       \
//!     yes      no                       +---> yes        no
//! ```
//!
//! Each round first finds [`Plan`]s on the unchanged function, and then carries them out. A plan
//! says that some edges are always followed by some outcome. That stays true while other plans are
//! carried out, because a block or its copy only ever runs when the original would have.

pub(crate) mod dispatch;
mod loads;
mod paths;
mod plan;
mod profile;
mod rewrite;
mod selects;
mod state_machine;
mod test_chain;

use cranelift_entity::{EntitySet, SecondaryMap};
use jib_ir::{Block, CheckKind, Dominators, Edge, Function, Inst, Op, Value};

use super::simplify_cfg;
use crate::analysis::alias::Aliases;
use crate::analysis::{Effort, Place, Prover, loop_headers};
use crate::transform::{
    EdgeFlows, fold_to_edge, remove_trivial_phis, simplify_block, tested_value,
};
use crate::{Event, Explanation, Pass, PassContext, Threshold};
use paths::PathSearch;
use plan::Plan;
use selects::Choice;

pub(crate) const PASS: Pass =
    Pass::function(NAME, |func, cx| run(func, cx, Stage::Last)).with_thresholds(THRESHOLDS);
/// The variant that runs before the loop passes, and keeps loops and hubs in their shape.
pub(crate) const BEFORE_LOOPS: Pass =
    Pass::function(NAME, |func, cx| run(func, cx, Stage::BeforeLoops)).with_thresholds(THRESHOLDS);

const NAME: &str = "jump-threading";
const THRESHOLDS: &[Threshold] =
    &[paths::COPY_COST, paths::PATH_BLOCKS, state_machine::COPY_COST, state_machine::PATH_BLOCKS];
/// A round handles a whole chain of independent tests; only nesting needs another.
const MAX_ROUNDS: usize = 10;
/// How many instructions the prover may analyse in the rounds after the first. Those find little,
/// and a large function has some edit in each, so its later rounds follow constants alone.
const SECOND_LOOKS: usize = 1500;
/// The most instructions that are added to a function. Many thousands of shortcuts in a row make
/// SSA repair and the register allocator quadratic.
const MAX_GROWTH: usize = 5000;
/// Through how many joins an edit is taken to matter to later branches.
const REACH_OF_EDITS: u8 = 3;

/// Where in the pipeline the pass runs.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    BeforeLoops,
    Last,
}

/// What a round has found.
#[derive(Default)]
struct Findings {
    /// Edges that their blocks always take.
    certain: Vec<Edge>,
    /// Checks that ranges decide, with their reasons if remarks are wanted.
    passing: Vec<(Inst, CheckKind, Explanation)>,
    /// In reverse postorder of their branches.
    plans: Vec<Plan>,
}

fn run(func: &mut Function, cx: &mut PassContext, stage: Stage) {
    // Copies of copies are paid from the same allowance, and nothing is ever refunded.
    let mut allowance = (2 * func.inst_count() + 64).min(MAX_GROWTH);
    let mut looks_left = Some(SECOND_LOOKS);
    let mut seen_version = None;
    let mut dominators = cx.cached::<Dominators>(func);
    if stage == Stage::Last {
        // The earlier stage gets a tidy graph.
        simplify_cfg::tidy(func, cx);
        thread_switches_in_loops(func, cx, &mut allowance);
    }
    for _ in 0..MAX_ROUNDS {
        let order = func.reverse_postorder();
        let headers = loop_headers(func, &order);
        let mut branches = match (seen_version, cx.analyses.threaded_at) {
            (Some(version), _) => shortly_after_edits(func, &order, version, |_| false),
            (None, Some(version)) if stage == Stage::Last => {
                // The earlier stage has seen the rest, but kept away from loops.
                let cycles = cx.cycles(func);
                let is_in_loop = |block| cycles.innermost(block).is_some();
                shortly_after_edits(func, &order, version, is_in_loop)
            }
            (None, _) => order,
        };
        for &block in branches.iter().filter(|&&block| !headers.contains(block)) {
            selects::resolve_on_edges(func, cx, block);
        }
        branches.retain(|&block| tested_value(func, block).is_some());
        if branches.is_empty() {
            break;
        }
        expose_constants(func, cx, &branches, &headers);
        let machines = match stage == Stage::Last && !headers.is_empty() {
            true => state_machine::plans(func, cx, &branches),
            false => Vec::new(),
        };
        let prover = looks_left.map(|_| {
            update_dominators(func, cx, dominators.as_deref());
            dominators = Some(cx.dominators(func));
            cx.analyses.threaded_at = (stage == Stage::BeforeLoops).then(|| func.cfg_version());
            Prover::new(func, cx, Effort::Glance)
        });
        looks_left = looks_left.and_then(|left| left.checked_sub(func.inst_count()));
        let is_first = seen_version.replace(func.cfg_version()).is_none();
        let search = PathSearch { func, cx, headers: &headers, stage };
        let findings = find(&search, prover, &branches, machines, is_first);
        apply(func, cx, findings, &mut allowance);
        if seen_version == Some(func.cfg_version()) {
            break;
        }
        simplify_cfg::tidy(func, cx);
    }
    update_dominators(func, cx, dominators.as_deref());
}

/// Takes state machines first, because any other plan inside their loops would spoil theirs.
fn thread_switches_in_loops(func: &mut Function, cx: &mut PassContext, allowance: &mut usize) {
    let is_switch = |&block: &Block| matches!(func.op(func.terminator(block)), Op::Switch(..));
    let mut switches: Vec<Block> = func.blocks().filter(is_switch).collect();
    switches.retain(|&block| cx.cycles(func).innermost(block).is_some());
    let plans = state_machine::plans(func, cx, &switches);
    if !plans.is_empty() {
        apply(func, cx, Findings { plans, ..Findings::default() }, allowance);
        simplify_cfg::tidy(func, cx);
    }
}

/// Brings an earlier tree up to date, which is cheaper than a new one.
fn update_dominators(func: &Function, cx: &PassContext, stale: Option<&Dominators>) {
    if let Some(stale) = stale.filter(|_| cx.cached::<Dominators>(func).is_none()) {
        cx.keep(func, stale.updated(func));
    }
}

/// The blocks shortly after one that was edited since a version of the graph, or counts as that.
fn shortly_after_edits(
    func: &Function,
    order: &[Block],
    version: u64,
    counts_as_edited: impl Fn(Block) -> bool,
) -> Vec<Block> {
    let mut reach: SecondaryMap<Block, u8> = SecondaryMap::new();
    reach.resize(func.block_capacity());
    for &block in order {
        let preds = func.preds(block);
        let inherited = preds.iter().map(|edge| reach[edge.from]).max().unwrap_or(0);
        // A block that has absorbed another shows it in the edges of its successors.
        let is_edited = func
            .succs(block)
            .chain([block])
            .any(|b| func.is_rewired_since(b, version) || counts_as_edited(b));
        reach[block] = match is_edited {
            true => REACH_OF_EDITS,
            false => inherited.saturating_sub((preds.len() > 1).into()),
        };
    }
    order.iter().copied().filter(|&block| reach[block] > 0).collect()
}

/// Turns tested loads and selects into phis, whose inputs the searches can see.
fn expose_constants(
    func: &mut Function,
    cx: &mut PassContext,
    branches: &[Block],
    headers: &EntitySet<Block>,
) {
    let aliases = Aliases::new(cx.module);
    for &block in branches {
        loads::forward_tested_loads(func, cx, &aliases, block, headers.contains(block));
    }
    let joins = branches.iter().filter(|&&block| !headers.contains(block));
    let choices: Vec<Choice> =
        joins.flat_map(|&block| selects::tested_choices(func, cx, block)).collect();
    choices.iter().for_each(|choice| selects::unfold(func, cx, choice));
}

/// Judges each branch. One that has a plan among `machines` gets no other.
fn find(
    search @ &PathSearch { func, cx, stage, .. }: &PathSearch,
    mut prover: Option<Prover>,
    branches: &[Block],
    machines: Vec<Plan>,
    is_first: bool,
) -> Findings {
    let mut findings = Findings::default();
    if let Some(prover) = &mut prover {
        findings.passing = passing_checks(func, cx, prover);
    }
    let mut machines = machines.into_iter().peekable();
    // Constraint elimination follows the early stage, and asks about each comparison itself.
    let is_left_for_later = |block| {
        let test = tested_value(func, block).and_then(|value| func.as_op(value));
        is_first && stage == Stage::BeforeLoops && matches!(test, Some(Op::Icmp(..)))
    };
    for &block in branches {
        let machine = machines.next_if(|plan| plan.branch() == block);
        if let Some(prover) = &mut prover
            && !is_left_for_later(block)
            && let Some(edge) = paths::edge_taken(func, prover, Place::End(block), block)
        {
            findings.certain.push(edge);
            continue;
        }
        findings.plans.extend(machine.or_else(|| search.plan(prover.as_mut(), block)));
    }
    findings
}

/// A check stands for a branch to a trap, which would be folded.
fn passing_checks(
    func: &Function,
    cx: &PassContext,
    prover: &mut Prover,
) -> Vec<(Inst, CheckKind, Explanation)> {
    let insts = prover.blocks().to_vec().into_iter().flat_map(|block| func.insts(block));
    let judge = |inst: Inst| {
        let Op::Check(kind, [a, b]) = *func.op(inst) else { return None };
        let (a, b) = (prover.operand_range(inst, a), prover.operand_range(inst, b));
        let passes = a.passes(kind.test(), b) == Some(true);
        let mut explain =
            || if cx.options.remarks { prover.grounds(inst) } else { Explanation::default() };
        passes.then(|| (inst, kind, explain()))
    };
    insts.filter_map(judge).collect()
}

fn apply(func: &mut Function, cx: &mut PassContext, findings: Findings, allowance: &mut usize) {
    let Findings { certain, passing, mut plans } = findings;
    for (check, kind, reason) in passing {
        if cx.permit_because(Event::CheckRemoved(kind), func.loc(check), || reason) {
            func.remove_inst(check);
        }
    }
    let before = func.cfg_version();
    let has_counts = func.entry_count.is_some() && !plans.is_empty();
    let mut flows = has_counts.then(|| (EdgeFlows::new(cx.frequencies(func)), cx.cycles(func)));
    plan::fit_allowance(func, cx, &mut plans, allowance);
    let mut copied: EntitySet<Block> = EntitySet::new();
    let mut copies: EntitySet<Block> = EntitySet::new();
    // Later branches go first, so that a copy of an earlier block inherits their shortcuts.
    for mut plan in plans.into_iter().rev() {
        plan.drop_stale_entries(func);
        let originals: Vec<Block> = plan.blocks().collect();
        let is_spoilt = originals.is_empty() || originals.iter().any(|&it| copied.contains(it));
        let loc = func.loc(func.terminator(plan.branch()));
        if is_spoilt || !cx.permit_because(Event::Threaded, loc, || plan.explain(func)) {
            continue;
        }
        copied.extend(originals);
        match &mut flows {
            Some((flows, cycles)) => {
                profile::respect_exits(func, &plan, cycles, flows);
                profile::move_counts(func, &plan, flows);
            }
            None => profile::pass_hint_back(func, &plan),
        }
        copies.extend(rewrite::carry_out(func, &plan));
    }
    for edge in certain.into_iter().filter(|edge| !copied.contains(edge.from)) {
        let loc = func.loc(func.terminator(edge.from));
        if cx.permit(Event::Other("branches decided"), loc) {
            fold_certain(func, edge);
        }
    }
    if func.cfg_version() != before {
        func.remove_unreachable_blocks();
        // Backwards, a chain of trivial phis would hand all its uses on at each link.
        for block in func.reverse_postorder().into_iter().filter(|&block| copies.contains(block)) {
            clean_copy(func, block);
        }
    }
}

/// Folds a branch whose outcome is known at its block's end. The condition has that value only
/// for the uses that are certain to get there, and an assumption may be what proved it.
fn fold_certain(func: &mut Function, edge: Edge) {
    let block = edge.from;
    if let Op::Branch(condition) = *func.op(func.terminator(block))
        && func.def_block(condition) == Some(block)
    {
        let is_barrier =
            |inst: Inst| func.op(inst).is_observable() || matches!(func.op(inst), Op::Assume(_));
        let tail = func.insts_reversed(block).skip(1);
        let certain: Vec<Inst> = tail
            .take_while(|&inst| {
                !is_barrier(inst) && inst.value() != condition && !func.op(inst).is_phi()
            })
            .collect();
        let outside = func
            .uses(condition)
            .filter(|&usage| func.use_edge(usage).is_some() || func.block_of(usage.user) != block);
        let inside = certain.iter().flat_map(|&user| {
            let indices = (0..).zip(func.operands(user)).filter(|&(_, &value)| value == condition);
            indices.map(move |(index, _)| jib_ir::Use { user, index })
        });
        let uses: Vec<jib_ir::Use> = outside.chain(inside).collect();
        let known = func.bool(edge.index == 0);
        uses.into_iter().for_each(|usage| func.set_use(usage, known));
    }
    fold_to_edge(func, edge);
}

/// Folds what has become constant in the copy of a block, and drops what is unused.
fn clean_copy(func: &mut Function, copy: Block) {
    remove_trivial_phis(func, copy);
    simplify_block(func, copy);
    let values: Vec<Value> = func.insts_reversed(copy).map(Inst::value).collect();
    values.into_iter().for_each(|value| func.remove_if_dead(value));
}
