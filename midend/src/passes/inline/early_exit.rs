//! Lifts the quick way out of a function, so that callers can take it without a call.
//!
//! ```text
//! void visit(Node *n) {             void stand_in(Node *n) {
//!     if (!n) return;        =>         if (!n) return;
//!     ...                               visit(n);
//! }                                 }
//! ```
//!
//! On the slow path the function starts afresh. That is sound because the lifted blocks write
//! nothing before they leave for it, and a check that has passed passes again.

use jib_ir::{Block, CopyMap, Edge, Function, Loc, Op, Value};
use smallvec::SmallVec;

use super::callee::takes_by_value;
use super::stand_in::add_slow_path;
use crate::analysis::{Frequencies, cost};
use crate::transform::weights_of;

/// The most that the lifted blocks may cost.
const MAX_SIZE: u32 = 16;
/// The most edges that lead to the exit.
const MAX_EDGES: usize = 4;
/// With a profile, the share of the calls that must take the exit.
const MIN_SHARE: f64 = 0.15;

/// The stand-in for a function, if it has an early exit.
pub(super) fn extract(func: &Function) -> Option<Function> {
    quick_path(func).map(|lifted| stand_in_for(func, &lifted))
}

/// The same, if the profile shows that enough calls take the exit.
pub(super) fn extract_likely(func: &Function, frequencies: &Frequencies) -> Option<Function> {
    let lifted = quick_path(func)?;
    let share: f64 = lifted.edges.iter().map(|&edge| frequencies.probability(edge)).product();
    (share >= MIN_SHARE).then(|| stand_in_for(func, &lifted))
}

fn stand_in_for(func: &Function, lifted: &Path) -> Function {
    let mut stand_in = Function::new(func.symbol(), func.signature().clone());
    let slow = add_slow_path(&mut stand_in, func);
    copy_path(func, &lifted.edges, &mut stand_in, slow);
    stand_in
}

/// Copies a path to the stand-in's entry. Edges that leave the path go to `slow`.
fn copy_path(func: &Function, path: &[Edge], stand_in: &mut Function, slow: Block) {
    let (mut copies, mut copy) = (CopyMap::default(), stand_in.entry());
    let ways_in = std::iter::once(None).chain(path.iter().copied().map(Some));
    for (position, way_in) in ways_in.enumerate() {
        let block = way_in.map_or(func.entry(), |edge| func.target(edge));
        for inst in func.insts(block) {
            let mut op = func.op(inst).clone();
            for operand in op.operands_mut() {
                *operand = match func.as_const(*operand) {
                    Some(constant) => stand_in.constant(func.ty(*operand), constant),
                    None => copies.value(*operand),
                };
            }
            let loc = Loc { inlined: None.into(), ..func.loc(inst) };
            match (op, way_in) {
                (Op::Alloca { .. }, _) => {}
                (Op::Phi(inputs), Some(edge)) => {
                    copies.set_value(inst.value(), inputs[func.pred_index(edge)])
                }
                (op @ Op::Return(_), _) => _ = stand_in.set_terminator(copy, op, &[], loc),
                (op, _) if op.is_terminator() => {
                    let next = stand_in.add_block();
                    let target = |edge: Edge| if edge == path[position] { next } else { slow };
                    let targets: Vec<Block> = func.edges(block).map(target).collect();
                    stand_in.set_terminator(copy, op, &targets, loc);
                    if let Some(weights) = weights_of(func, block) {
                        stand_in.set_weights(copy, &weights);
                    }
                    copy = next;
                }
                (op, _) => {
                    let new = stand_in.append(copy, op, func.ty(inst.value()), loc);
                    stand_in.set_flags(new, func.flags(inst.value()));
                    copies.set_value(inst.value(), new.value());
                }
            }
        }
    }
}

/// A way from the entry.
#[derive(Clone, Default)]
struct Path {
    edges: SmallVec<Edge, MAX_EDGES>,
    size: u32,
    has_branched: bool,
    has_written: bool,
}

/// The cheapest short path from the entry to a return that leaves something out.
fn quick_path(func: &Function) -> Option<Path> {
    if takes_by_value(func) {
        return None;
    }
    let (mut best, mut pending): (Option<Path>, _) = (None, vec![Path::default()]);
    while let Some(mut path) = pending.pop() {
        let block = path.edges.last().map_or(func.entry(), |&edge| func.target(edge));
        let Some((size, writes)) = survey(func, block) else { continue };
        (path.size, path.has_written) = (path.size + size, path.has_written || writes);
        match func.op(func.terminator(block)) {
            _ if path.size > best.as_ref().map_or(MAX_SIZE, |best| best.size) => continue,
            Op::Return(_) if path.has_branched => best = Some(path.clone()),
            Op::Branch(_) if !path.has_written => path.has_branched = true,
            Op::Jump => {}
            _ => continue,
        }
        for edge in func.edges(block).filter(|_| path.edges.len() < MAX_EDGES) {
            let mut longer = path.clone();
            longer.edges.push(edge);
            if longer.edges.iter().all(|earlier| earlier.from != func.target(edge)) {
                pending.push(longer);
            }
        }
    }
    best
}

/// The size of a block that can be lifted, and whether it stores.
fn survey(func: &Function, block: Block) -> Option<(u32, bool)> {
    let (mut size, mut writes) = (0, false);
    for inst in func.insts(block) {
        size += cost::size(func, inst);
        let uses_slot = |&operand: &Value| func.is_slot(operand);
        match func.op(inst) {
            Op::Phi(inputs) if inputs.len() > 64 => return None,
            op if size > MAX_SIZE || op.operands().iter().any(uses_slot) => return None,
            Op::Store { volatile: false, .. } => writes = true,
            Op::Check(..) => {}
            op if op.is_count() => writes = true,
            op if op.is_observable() || op.may_write() => return None,
            _ => {}
        }
    }
    Some((size, writes))
}
