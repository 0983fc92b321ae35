//! Turns selects into control flow where a later test, or the select's own, is then decided.

use jib_ir::{Block, Builder, Edge, Function, Inst, Op, Value};

use super::paths::COPY_COST;
use super::plan::{branch_cost, never_runs};
use super::test_chain::{Chain, TestChain};
use crate::analysis::{has_usable_weights, is_never_poison};
use crate::pattern::Pattern;
use crate::transform::set_shares;
use crate::{Event, PassContext};

/// How deep a tree of selects is searched for a constant.
const MAX_DEPTH: u32 = 3;
/// How many instructions at the start of a block are searched for selects.
const MAX_SCAN: usize = 16;

/// A select that a phi reads on an edge, and that is to become a branch.
pub(super) struct Choice {
    pub(super) phi: Value,
    pub(super) edge: Edge,
    /// A select on poison is only poison, but a branch on it is undefined.
    pub(super) needs_freeze: bool,
    /// How often each arm is taken to be chosen.
    pub(super) odds: Option<[f64; 2]>,
}

/// The selects that feed a block's tested phi, where an arm decides the test.
pub(super) fn tested_choices(func: &Function, cx: &PassContext, block: Block) -> Vec<Choice> {
    let chain = func.phis(block).next().and_then(|_| TestChain::new(func, block));
    let Some(mut chain) = chain else { return Vec::new() };
    let phi = chain.root();
    let Some(Op::Phi(inputs)) = func.as_op(phi).filter(|_| func.def_block(phi) == Some(block))
    else {
        return Vec::new();
    };
    let mut choices: Vec<Choice> = Vec::new();
    for (&input, &edge) in inputs.iter().zip(func.preds(block)) {
        if let Some([_, if_true, if_false]) = func.as_select(input)
            && func.has_one_use(input)
            && chain.edge_for(func, if_true) != chain.edge_for(func, if_false)
            && func.def_block(input) == Some(edge.from)
            && !never_runs(func, cx, edge)
        {
            choices.push(Choice { phi, edge, needs_freeze: true, odds: None });
        }
    }
    if choices.is_empty() || branch_cost(func, block, cx.threshold(COPY_COST)).is_none() {
        return Vec::new();
    }
    // Unless the program may stop short of the test, poison would have been tested anyway.
    if !chain.is_frozen(func) && !func.body(block).any(|inst| func.op(inst).is_observable()) {
        choices.iter_mut().for_each(|choice| choice.needs_freeze = false);
    }
    let decided = |(&input, &edge): (&Value, &Edge)| Some((edge, chain.edge_for(func, input)?));
    let known: Vec<(Edge, Edge)> =
        inputs.iter().zip(func.preds(block)).filter_map(decided).collect();
    estimate_odds(func, cx, &mut chain, &known, &mut choices);
    choices
}

/// A profile does not count selects, but it has counted their effect on the test: the part of each
/// outcome that the `known` paths, each with its outcome, leave unexplained.
pub(super) fn estimate_odds(
    func: &Function,
    cx: &PassContext,
    chain: &mut TestChain,
    known: &[(Edge, Edge)],
    choices: &mut [Choice],
) {
    let test = chain.block();
    if func.entry_count.is_none() || choices.is_empty() || !has_usable_weights(func, test) {
        return;
    }
    let frequencies = cx.frequencies(func);
    let mut unexplained: Vec<f64> = func.edges(test).map(|edge| frequencies.edge(edge)).collect();
    for &(start, taken) in known {
        let rest = &mut unexplained[taken.index as usize];
        *rest = (*rest - frequencies.edge(start)).max(0.0);
    }
    let total: f64 = unexplained.iter().sum();
    for choice in choices {
        let select = func.value_on_edge(choice.phi, choice.edge);
        let [_, arms @ ..] = func.as_select(select).expect("a choice is a select");
        choice.odds =
            match arms.map(|arm| Some(unexplained[chain.edge_for(func, arm)?.index as usize])) {
                [Some(first), Some(second)] => Some([first, second]),
                [Some(first), None] => Some([first, total - first]),
                [None, Some(second)] => Some([total - second, second]),
                [None, None] => None,
            }
            .filter(|[first, second]| first + second > 0.0);
    }
}

/// Whether a value is a select, or a tree of them, that only a phi reads and has a constant arm.
pub(super) fn is_choice_of_constants(func: &Function, value: Value) -> bool {
    fn has_constant_arm(func: &Function, value: Value, depth: u32) -> bool {
        func.as_select(value).filter(|_| func.has_one_use(value)).is_some_and(|[_, arms @ ..]| {
            let is_constant = |arm| {
                func.as_int(arm).is_some() || depth > 0 && has_constant_arm(func, arm, depth - 1)
            };
            arms.into_iter().any(is_constant)
        })
    }
    has_constant_arm(func, value, MAX_DEPTH)
}

/// Replaces a select by a branch with an edge for each arm.
pub(super) fn unfold(func: &mut Function, cx: &mut PassContext, choice: &Choice) {
    let Choice { phi, edge, needs_freeze, odds } = *choice;
    // Another phi's select may have been unfolded on this edge already.
    let is_current = func.def_block(phi) == Some(func.target(edge));
    let select = func.value_on_edge(phi, edge);
    let Some([condition, arms @ ..]) = func.as_select(select).filter(|_| is_current) else {
        return;
    };
    let [phi, select] =
        [phi, select].map(|value| func.as_inst(value).expect("both are instructions"));
    if !cx.permit(Event::Other("selects unfolded"), func.loc(select)) {
        return;
    }
    let needs_freeze = needs_freeze && !is_never_poison(func, condition);
    let fork = func.split_edge(edge);
    let mut builder = Builder::at_end(func, fork);
    builder.loc = builder.func.loc(select);
    let condition = if needs_freeze { builder.freeze(condition) } else { condition };
    func.reshape_terminator(fork, Op::Branch(condition), &[Edge::new(fork, 0); 2]);
    func.set_loc(func.terminator(fork), func.loc(select));
    func.edges(fork).zip(arms).for_each(|(edge, arm)| func.set_phi_input(phi, edge, arm));
    odds.into_iter().for_each(|odds| set_shares(func, fork, &odds));
    func.remove_if_dead(select.value());
}

/// Replaces each select whose condition is a phi of its own block by a phi of the chosen arms, if
/// all edges but one know the condition. That one gets a copy of the select.
pub(super) fn resolve_on_edges(func: &mut Function, cx: &mut PassContext, block: Block) {
    if func.phis(block).next().is_none() {
        return;
    }
    let is_select = |&inst: &Inst| matches!(func.op(inst), Op::Select(_));
    for select in func.body(block).take(MAX_SCAN).filter(is_select).collect::<Vec<Inst>>() {
        if !func.is_removed(select)
            && let Some(choices) = choices_on_edges(func, select)
            && cx.permit(Event::Other("selects resolved"), func.loc(select))
        {
            replace_by_phi(func, select, &choices);
        }
    }
}

/// The condition on each edge into the select's block, where that is a constant.
fn choices_on_edges(func: &Function, select: Inst) -> Option<Vec<Option<bool>>> {
    let block = func.block_of(select);
    let [condition, arms @ ..] = func.as_select(select.value())?;
    let is_phi_here =
        |v: Value| func.def_block(v) == Some(block) && func.as_op(v).is_some_and(Op::is_phi);
    let chain = Chain::new(func, condition);
    let are_arms_ready =
        arms.iter().all(|&arm| func.def_block(arm) != Some(block) || is_phi_here(arm));
    if !is_phi_here(chain.root)
        || !are_arms_ready
        || chain.steps().any(|step| !func.is_speculatable(step))
    {
        return None;
    }
    let choose = |&edge: &Edge| chain.evaluate(func, func.value_on_edge(chain.root, edge));
    let choices: Vec<Option<bool>> =
        func.preds(block).iter().map(|edge| choose(edge).map(|c| !c.is_zero())).collect();
    let mut unknown = func.preds(block).iter().zip(&choices).filter(|(_, choice)| choice.is_none());
    let is_cheap = unknown
        .next()
        .is_none_or(|(edge, _)| func.edges(edge.from).len() == 1 && choices.len() > 1);
    (is_cheap && unknown.next().is_none()).then_some(choices)
}

fn replace_by_phi(func: &mut Function, select: Inst, choices: &[Option<bool>]) {
    let block = func.block_of(select);
    let [condition, if_true, if_false] = func.as_select(select.value()).expect("it is a select");
    let chain = Chain::new(func, condition);
    let mut inputs = Vec::new();
    for (edge, choice) in func.preds(block).to_vec().into_iter().zip(choices) {
        inputs.push(match *choice {
            Some(holds) => func.value_on_edge(if holds { if_true } else { if_false }, edge),
            None => {
                let mut map = jib_ir::CopyMap::default();
                func.phis(block)
                    .for_each(|phi| map.set_value(phi.value(), func.phi_input(phi, edge)));
                chain.steps().for_each(|step| _ = func.copy_inst(step, edge.from, &mut map));
                func.copy_inst(select, edge.from, &mut map).value()
            }
        });
    }
    let phi = func.add_phi_of(block, func.ty(select.value()), inputs);
    func.replace_inst(select, phi.value());
    func.remove_if_dead(condition);
}
