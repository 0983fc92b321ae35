//! Turns chains of equality tests into switches, and switches with little to decide into branches.

use jib_ir::{BinOp, Block, Builder, Edge, Function, Int, IntPred, Op, Value};
use rustc_hash::FxHashSet;

use super::dead_ends::is_undefined;
use super::permit;
use crate::PassContext;
use crate::pattern::Pattern;
use crate::transform::{are_edges_alike, remove_orphans, set_shares, tested_value, weights_of};

/// Two tests are no slower than a switch, and say more about which comes first.
const MIN_CASES: usize = 3;

/// Removes the cases that do what the default does or are undefined, and turns a switch that
/// only tests for one range into a branch.
pub(super) fn prune(func: &mut Function, cx: &mut PassContext, block: Block) {
    if !matches!(func.op(func.terminator(block)), Op::Switch(..)) {
        return;
    }
    if branch_on_choice(func, cx, block) {
        return;
    }
    let default = Edge::new(block, 0);
    let is_needless = |func: &Function, edge: Edge| {
        are_edges_alike(func, default, edge) || is_undefined(func, func.target(edge))
    };
    if func.edges(block).skip(1).any(|edge| is_needless(func, edge))
        && permit(func, cx, block, "switches pruned")
    {
        let mut weights = weights_of(func, block);
        for edge in func.edges(block).skip(1).rev() {
            if is_needless(func, edge) {
                let target = func.target(edge);
                func.remove_case(edge);
                remove_orphans(func, target);
                if let Some(weights) = &mut weights {
                    weights[0] += weights.swap_remove(edge.index as usize);
                }
            }
        }
        if let Some(weights) = weights {
            func.set_weights(block, &weights);
        }
    }
    if let Some((value, first, count)) = as_range_test(func, block)
        && permit(func, cx, block, "switches made branches")
    {
        branch_on_range(func, block, value, first, count);
    }
}

/// Turns a switch on a select of two constants into a branch, and says whether it did.
fn branch_on_choice(func: &mut Function, cx: &mut PassContext, block: Block) -> bool {
    let choice = func.operands(func.terminator(block))[0];
    let Some([condition, arms @ ..]) = func.as_select(choice) else { return false };
    let [Some(first), Some(second)] = arms.map(|arm| func.as_int(arm)) else { return false };
    if !permit(func, cx, block, "switches made branches") {
        return false;
    }
    let edges = [first, second].map(|case| func.edge_taken(block, case));
    let (weights, targets) = (weights_of(func, block), func.succs(block).collect::<Vec<Block>>());
    func.reshape_terminator(block, Op::Branch(condition), &edges);
    if let Some(weights) = weights {
        func.set_weights(block, &edges.map(|edge| weights[edge.index as usize]));
    }
    func.remove_if_dead(choice);
    targets.into_iter().for_each(|target| remove_orphans(func, target));
    true
}

/// The operand, the lowest case and the number of cases, if all are alike and leave no gap.
fn as_range_test(func: &Function, block: Block) -> Option<(Value, Int, usize)> {
    let Op::Switch(value, cases) = func.op(func.terminator(block)) else { return None };
    if !func.edges(block).skip(2).all(|edge| are_edges_alike(func, Edge::new(block, 1), edge)) {
        return None;
    }
    let first = cases.iter().copied().min_by_key(|case| case.signed())?;
    let last = cases.iter().map(|case| case.signed()).max()?;
    let count_fits = cases.len() as u128 <= Int::all_ones(first.width()).unsigned();
    let is_dense = last.abs_diff(first.signed()) == cases.len() as u128 - 1;
    (count_fits && is_dense).then_some((*value, first, cases.len()))
}

fn branch_on_range(func: &mut Function, block: Block, value: Value, first: Int, count: usize) {
    let weights = weights_of(func, block);
    let mut builder = Builder::at_end(func, block);
    let condition = if count == 1 {
        builder.icmp_imm(IntPred::Eq, value, first.signed())
    } else {
        let offset = builder.binary_imm(BinOp::Add, value, first.signed().wrapping_neg());
        builder.icmp_imm(IntPred::Ult, offset, count as i128)
    };
    func.reshape_terminator(block, Op::Branch(condition), &[1, 0].map(|k| Edge::new(block, k)));
    if let Some(weights) = weights {
        func.set_weights(block, &[weights[1..].iter().sum(), weights[0]]);
    }
}

/// The value that a block's terminator compares with constants, and the edge for "none of them".
fn as_equality_test(func: &Function, block: Block) -> Option<(Value, Edge)> {
    match *func.op(func.terminator(block)) {
        Op::Switch(value, _) => Some((value, Edge::new(block, 0))),
        Op::Branch(condition) => match *func.as_op(condition)? {
            Op::Icmp(pred, [value, case]) if pred.is_equality() && func.ty(value).is_int() => {
                func.as_int(case).map(|_| (value, Edge::new(block, (pred == IntPred::Eq).into())))
            }
            _ => None,
        },
        _ => None,
    }
}

/// The constants of an equality test, each with its edge.
fn cases_of(func: &Function, otherwise: Edge) -> Vec<(Int, Edge)> {
    let edges = func.edges(otherwise.from).filter(|&edge| edge != otherwise);
    match func.op(func.terminator(otherwise.from)) {
        Op::Switch(_, cases) => cases.iter().copied().zip(edges).collect(),
        branch => {
            let comparison = func.as_op(branch.operands()[0]).expect("the test is a comparison");
            func.as_int(comparison.operands()[1]).into_iter().zip(edges).collect()
        }
    }
}

/// The next link of a chain: a block that does nothing but test the same value again.
fn next_link(func: &Function, value: Value, otherwise: Edge) -> Option<Edge> {
    let next = func.target(otherwise);
    func.single_pred(next)?;
    let (tested, onward) = as_equality_test(func, next)?;
    let terminator = func.terminator(next);
    let only_tests = func.insts(next).all(|inst| {
        inst == terminator
            || inst.value() != value
                && Some(inst.value()) == tested_value(func, next)
                && func.use_count(inst.value()) == 1
    });
    let are_weighed_alike = func.has_weights(next) == func.has_weights(otherwise.from);
    (tested == value && only_tests && are_weighed_alike).then_some(onward)
}

/// Merges the chain of equality tests that starts in a block into one switch.
pub(super) fn absorb_chain(func: &mut Function, cx: &mut PassContext, block: Block) {
    let Some((value, first)) = as_equality_test(func, block) else { return };
    let link_after = |&link: &Edge| next_link(func, value, link).filter(|next| next.from != block);
    if link_after(&first).is_none() {
        return;
    }
    let links: Vec<Edge> = std::iter::successors(Some(first), link_after).collect();
    let (mut cases, mut edges, mut shares) = (Vec::new(), vec![first], vec![0.0]);
    let mut seen: FxHashSet<Int> = FxHashSet::default();
    let weight = |edge: Edge| f64::from(func.weight(edge).unwrap_or(0));
    let total = |block: Block| func.edges(block).map(weight).sum::<f64>();
    let mut reaching = total(block);
    for &link in &links {
        let scale = reaching / total(link.from).max(1.0);
        for (case, edge) in cases_of(func, link).into_iter().filter(|&(case, _)| seen.insert(case))
        {
            cases.push(case);
            edges.push(edge);
            shares.push(weight(edge) * scale);
        }
        reaching = weight(link) * scale;
        (edges[0], shares[0]) = (link, reaching);
    }
    // A long chain that repeats its cases goes too, or it would be walked again from each link.
    if cases.len().max(links.len()) < MIN_CASES || !permit(func, cx, block, "chains made switches")
    {
        return;
    }
    let (second, tested, is_weighted) =
        (func.target(first), tested_value(func, block), func.has_weights(block));
    func.reshape_terminator(block, Op::Switch(value, cases), &edges);
    if is_weighted {
        set_shares(func, block, &shares);
    }
    remove_orphans(func, second);
    tested.into_iter().for_each(|tested| func.remove_if_dead(tested));
}
