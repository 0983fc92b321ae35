//! Copies a call into the ways that lead to it, where these know different things about an
//! argument that the callee tests.
//!
//! ```text
//! if (!p || n < 0)           if (!p)          f(NULL, n);
//!     f(p, n);         =>    else if (n < 0)  f(nonnull p, n);
//! ```
//!
//! Sound because each copy runs exactly when the original would have, on the edges whose tests
//! it relies on. Those edges keep their weights, which divides the call's count among the copies.

use cranelift_entity::SecondaryMap;
use jib_ir::{
    Attributes, Block, Call, CopyMap, Dominators, Edge, Function, Inst, Module, Op, Symbol, Value,
};
use rayon::prelude::*;

use super::WAYS;
use super::knowledge::{self, Knowledge, Way};
use super::tested_params::{self, TestedParam};
use crate::analysis::cost;
use crate::{Event, PassContext, Runner, Threshold};

/// The code that is copied along with a call must cost less than this.
pub(super) const PREFIX_COST: Threshold = Threshold { name: "callsite-splitting-cost", default: 5 };
/// How many edges, duplicates included, may lead to the call's block.
const MAX_EDGES: usize = 16;
/// How many calls of one block are split together.
const MAX_CALLS: usize = 3;

/// The parameters that each function with a body tests.
type Callees = SecondaryMap<Symbol, Vec<TestedParam>>;

/// How to split the start of a block.
struct Plan {
    /// The calls that gain, in order. The block is copied up to the last.
    calls: Vec<Inst>,
    groups: Vec<Group>,
}

/// Edges that know the same, and share a copy.
struct Group {
    edges: Vec<Edge>,
    /// Back edges never share a copy with others, which would give their loop a second entry.
    are_back_edges: bool,
    /// For each call, what is known about its arguments.
    known: Vec<Vec<Knowledge>>,
}

pub(super) fn split_all(module: &mut Module, runner: &mut Runner) {
    let bodies: Vec<&Function> = module.functions().collect();
    let symbols: Vec<Symbol> = bodies.iter().map(|func| func.symbol()).collect();
    let summaries: Vec<Vec<TestedParam>> =
        bodies.par_iter().map(|f| tested_params::of(f)).collect();
    let mut callees = Callees::new();
    for (&symbol, summary) in symbols.iter().zip(summaries) {
        if !module.symbols[symbol].is_replaceable() {
            callees[symbol] = summary;
        }
    }
    runner.edit_functions(module, &symbols, |func, cx| split_calls(func, cx, &callees));
}

fn split_calls(func: &mut Function, cx: &mut PassContext, callees: &Callees) {
    func.remove_unreachable_blocks();
    let plans: Vec<Plan> =
        func.blocks().filter_map(|block| plan(func, cx, callees, block)).collect();
    if plans.is_empty() {
        return;
    }
    let dominators = cx.dominators(func);
    for plan in plans {
        let callee = func.direct_callee(plan.calls[0]).expect("the call is direct");
        let (name, ways) = (cx.module.symbols.name(callee), plan.groups.len());
        let explain = || format!("'{name}' is called on {ways} paths that know its arguments");
        if cx.permit_because(Event::Split, func.loc(plan.calls[0]), explain) {
            split(func, &plan);
        }
    }
    cx.keep(func, dominators.updated(func));
}

fn plan(func: &Function, cx: &PassContext, callees: &Callees, block: Block) -> Option<Plan> {
    let edges = func.preds(block);
    if !(2..=MAX_EDGES).contains(&edges.len()) {
        return None;
    }
    let limit = cx.threshold(WAYS) as usize;
    let is_first_from_source = |k: &usize| edges[..*k].iter().all(|e| e.from != edges[*k].from);
    if !(2..=limit).contains(&(0..edges.len()).filter(is_first_from_source).count()) {
        return None;
    }
    let (calls, known) = gaining_calls(func, cx, callees, block);
    if calls.is_empty() || func.entry_count.is_some() && cx.frequencies(func).is_cold(func, block) {
        return None;
    }
    let groups = group_edges(func, &cx.dominators(func), block, &known);
    (2..=limit).contains(&groups.len()).then_some(Plan { calls, groups })
}

/// The calls at the start of a block that are worth splitting, and for each of them what each
/// edge knows about its arguments.
fn gaining_calls(
    func: &Function,
    cx: &PassContext,
    callees: &Callees,
    block: Block,
) -> (Vec<Inst>, Vec<Vec<Vec<Knowledge>>>) {
    let (mut calls, mut known) = (Vec::new(), Vec::new());
    let (mut cost, limit) = (0, cx.threshold(PREFIX_COST));
    for inst in func.body(block) {
        if cost >= limit || calls.len() == MAX_CALLS {
            break;
        }
        cost += cost::size(func, inst);
        let Some(callee) = func.direct_callee(inst) else { continue };
        let callee_data = &cx.module.symbols[callee];
        let is_dead = func.use_count(inst.value()) == 0
            && callee_data.attributes.contains(Attributes::WILL_RETURN)
            && callee_data.effects().writes.is_empty();
        let fits = matches!(func.op(inst), Op::Call(call)
            if callee_data.signature() == Some(&call.signature));
        if callees[callee].is_empty() || is_dead || !fits {
            continue;
        }
        let dominators = cx.dominators(func);
        let learn = |&edge: &Edge| {
            Way::new(func, cx.module, &dominators, edge).learn(inst, &callees[callee])
        };
        let by_edge: Vec<Vec<Knowledge>> = func.preds(block).iter().map(learn).collect();
        if knowledge::is_worth_splitting(&by_edge) {
            calls.push(inst);
            known.push(by_edge);
            cost = 0;
        }
    }
    (calls, known)
}

fn group_edges(
    func: &Function,
    dominators: &Dominators,
    block: Block,
    known: &[Vec<Vec<Knowledge>>],
) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for (position, &edge) in func.preds(block).iter().enumerate() {
        let known: Vec<Vec<Knowledge>> = known.iter().map(|call| call[position].clone()).collect();
        let are_back_edges = dominators.dominates(block, edge.from);
        match groups.iter_mut().find(|g| g.are_back_edges == are_back_edges && g.known == known) {
            Some(group) => group.edges.push(edge),
            None => groups.push(Group { edges: vec![edge], are_back_edges, known }),
        }
    }
    groups
}

fn split(func: &mut Function, plan: &Plan) {
    let last = *plan.calls.last().expect("a plan has a call");
    let block = func.block_of(last);
    let length = func.body(block).position(|inst| inst == last).expect("the call is there") + 1;
    let prefix: Vec<Inst> = func.body(block).take(length).collect();
    let mut copies: Vec<(Edge, CopyMap)> = Vec::new();
    for group in &plan.groups {
        let onward = Edge::new(func.funnel_edges(&group.edges), 0);
        let mut map = CopyMap::default();
        func.phis(block).for_each(|phi| map.set_value(phi.value(), func.phi_input(phi, onward)));
        for &inst in &prefix {
            let copy = func.copy_inst(inst, onward.from, &mut map);
            if let Some(position) = plan.calls.iter().position(|&call| call == inst) {
                specialize(func, copy, &group.known[position]);
            }
        }
        copies.push((onward, map));
    }
    for &inst in prefix.iter().rev() {
        if func.use_count(inst.value()) > 0 {
            let phi = func.add_phi(block, func.ty(inst.value()));
            for (edge, map) in &copies {
                func.set_phi_input(phi, *edge, map.value(inst.value()));
            }
            func.replace_uses(inst.value(), phi.value());
        }
        func.remove_inst(inst);
    }
    let phis: Vec<Value> = func.phis(block).map(Inst::value).collect();
    phis.into_iter().for_each(|phi| func.remove_if_dead(phi));
}

/// Writes what is known about its arguments into a call.
fn specialize(func: &mut Function, inst: Inst, known: &[Knowledge]) {
    let Op::Call(mut call) = func.op(inst).clone() else { unreachable!("only calls are planned") };
    for known in known {
        if let Some(constant) = known.constant {
            let operand = &mut call.operands[1 + known.position];
            *operand = func.constant(func.ty(*operand), constant);
        } else if known.is_nonnull {
            call.nonnull |= Call::nonnull_bit(known.position);
        }
    }
    func.replace_op(inst, Op::Call(call));
}
