//! Local tidying of control flow. Each edit keeps the weights of the edges that remain.

use jib_ir::{Block, Const, Edge, Function, Inst, Op, Value, Values, eval};
use smallvec::SmallVec;

/// Bypassing a block may add this many phi inputs.
const MAX_NEW_INPUTS: usize = 256;

/// The value that a block's branch or switch tests.
pub fn tested_value(func: &Function, block: Block) -> Option<Value> {
    match *func.op(func.terminator(block)) {
        Op::Branch(value) | Op::Switch(value, _) => Some(value),
        _ => None,
    }
}

/// Whether two edges enter one block with the same phi inputs.
pub fn are_edges_alike(func: &Function, first: Edge, second: Edge) -> bool {
    let target = func.target(first);
    target == func.target(second)
        && func.phis(target).all(|phi| func.phi_input(phi, first) == func.phi_input(phi, second))
}

/// An edge that may stand for all of a block's, because a constant picks it or all are alike.
pub fn decided_edge(func: &Function, block: Block) -> Option<Edge> {
    let tested = tested_value(func, block)?;
    let folded = || eval::fold(func, func.as_op(tested)?, func.flags(tested), func.ty(tested));
    let first = Edge::new(block, 0);
    match func.as_const(tested).or_else(folded) {
        Some(Const::Bits(bits)) => Some(func.edge_taken(block, bits)),
        Some(Const::Poison) => Some(first),
        Some(Const::Symbol(_)) | None => {
            func.edges(block).skip(1).all(|e| are_edges_alike(func, first, e)).then_some(first)
        }
    }
}

/// Turns a branch or a switch into a jump along one of its edges, and drops its test if unused.
pub fn fold_to_edge(func: &mut Function, edge: Edge) -> Edge {
    let tested = tested_value(func, edge.from);
    let jump = func.keep_only_edge(edge);
    if let Some(tested) = tested {
        func.remove_if_dead(tested);
    }
    jump
}

/// Replaces each phi of a block that merges only one value by that value.
pub fn remove_trivial_phis(func: &mut Function, block: Block) {
    let mut cursor = func.first_inst(block);
    while let Some(phi) = cursor.filter(|&inst| func.op(inst).is_phi()) {
        cursor = func.next_inst(phi);
        let mut inputs = func.operands(phi).iter().copied().filter(|&input| input != phi.value());
        if let Some(only) = inputs.next().filter(|&first| inputs.all(|input| input == first)) {
            func.replace_inst(phi, only);
        }
    }
}

/// Whether a block only passes its phis on to another block, so that it can be [`bypass`]ed.
pub fn is_forwarder(func: &Function, block: Block) -> bool {
    let onward = Edge::new(block, 0);
    let is_passed_on =
        |phi: Inst| func.uses(phi.value()).all(|usage| func.use_edge(usage) == Some(onward));
    *func.op(func.first_non_phi(block)) == Op::Jump
        && block != func.entry()
        && func.target(onward) != block
        && func.phis(block).all(is_passed_on)
        && func.preds(block).len().saturating_sub(1) * func.phis(func.target(onward)).count()
            <= MAX_NEW_INPUTS + func.phis(block).count() * func.preds(block).len()
}

/// Sends the edges into a [forwarder](is_forwarder) straight to its successor, and removes it.
pub fn bypass(func: &mut Function, block: Block) {
    let onward = Edge::new(block, 0);
    let (target, passed) = (func.target(onward), func.edge_inputs(onward));
    while let Some(&edge) = func.preds(block).last() {
        let inputs: Values = passed.iter().map(|&value| func.value_on_edge(value, edge)).collect();
        func.redirect_edge(edge, target, &inputs);
    }
    func.remove_blocks(&[block]);
}

/// The block that this one jumps to, if nothing else enters that.
pub fn sole_follower(func: &Function, block: Block) -> Option<Block> {
    let is_jump = *func.op(func.terminator(block)) == Op::Jump;
    let next = func.succs(block).next().filter(|_| is_jump)?;
    (next != block && func.preds(next).len() == 1).then_some(next)
}

/// Removes a block that nothing enters, and then each successor that this leaves so.
pub fn remove_orphans(func: &mut Function, block: Block) {
    let mut pending: SmallVec<Block, 8> = SmallVec::from([block]);
    while let Some(block) = pending.pop() {
        if block != func.entry() && !func.is_block_removed(block) && func.preds(block).is_empty() {
            pending.extend(func.succs(block));
            func.remove_blocks(&[block]);
        }
    }
}
