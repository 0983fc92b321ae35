//! The rules that every finished function obeys, checked without trusting any cached fact.

mod types;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use crate::{Block, Dominators, Function, Inst, Intrinsic, Op, Value};

/// A broken rule.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct VerifyError {
    /// The block in which it is broken.
    pub block: Block,
    /// The instruction that breaks it, if one does.
    pub inst: Option<Inst>,
    /// Which rule it is.
    pub message: String,
}

/// Checks a function's shape, its types, its use lists, and that definitions dominate uses.
pub fn verify(func: &Function) -> Result<(), VerifyError> {
    let mut positions: SecondaryMap<Inst, u32> = SecondaryMap::new();
    let mut use_counts: SecondaryMap<Value, u32> = SecondaryMap::new();
    types::check_signature(func.signature()).map_err(|rule| broken(func.entry(), None, rule))?;
    for block in func.blocks() {
        check_edges(func, block).map_err(|rule| broken(block, None, rule))?;
        for (position, inst) in (0..).zip(func.insts(block)) {
            positions[inst] = position;
            func.operands(inst).iter().for_each(|&operand| use_counts[operand] += 1);
            check_place(func, block, inst)
                .and_then(|()| types::check(func, inst))
                .map_err(|rule| broken(block, Some(inst), rule))?;
        }
    }
    let dominators = Dominators::new(func);
    for inst in func.all_insts() {
        let block = func.block_of(inst);
        for (index, &operand) in func.operands(inst).iter().enumerate() {
            let fail = |rule| broken(block, Some(inst), &format!("operand {} {rule}", index + 1));
            if func.use_count(operand) != use_counts[operand] as usize {
                return Err(fail("has a wrong use list"));
            }
            let Some(definition) = func.as_inst(operand) else { continue };
            if func.is_removed(definition) {
                return Err(fail("is an instruction that was removed"));
            }
            let (home, is_phi) = (func.block_of(definition), func.op(inst).is_phi());
            let reader = if is_phi { func.preds(block)[index].from } else { block };
            let is_available = match home == reader && !is_phi {
                true => positions[definition] < positions[inst],
                false => dominators.dominates(home, reader),
            };
            if dominators.is_reachable(reader) && !is_available {
                return Err(fail("is not defined on every path to this use"));
            }
        }
    }
    Ok(())
}

fn broken(block: Block, inst: Option<Inst>, rule: &str) -> VerifyError {
    VerifyError { block, inst, message: rule.into() }
}

type Verdict = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Verdict {
    holds.ok_or(rule)
}

fn check_edges(func: &Function, block: Block) -> Verdict {
    let terminator = func.try_terminator(block).ok_or("a block must end in a terminator")?;
    let expected = match func.op(terminator) {
        Op::Jump => 1,
        Op::Branch(_) => 2,
        Op::Switch(_, cases) => cases.len() + 1,
        _ => 0,
    };
    require(func.edges(block).len() == expected, "a terminator has the wrong number of edges")?;
    for edge in func.edges(block) {
        let target = func.target(edge);
        require(target != func.entry(), "no edge may lead to the entry block")?;
        require(!func.is_block_removed(target), "an edge leads to a block that was removed")?;
        let listed = func.preds(target).get(func.pred_index(edge));
        require(listed == Some(&edge), "an edge is missing among its target's predecessors")?;
    }
    let is_real = |edge: &crate::Edge| {
        (edge.index as usize) < func.edges(edge.from).len() && func.target(*edge) == block
    };
    require(func.preds(block).iter().all(is_real), "a predecessor has no edge to this block")
}

fn check_place(func: &Function, block: Block, inst: Inst) -> Verdict {
    let is_last = func.next_inst(inst).is_none();
    require(func.op(inst).is_terminator() == is_last, "a terminator must end its block")?;
    match func.op(inst) {
        Op::Phi(inputs) => {
            let leads = func.prev_inst(inst).is_none_or(|prev| func.op(prev).is_phi());
            require(leads, "phis must come first in their block")?;
            require(block != func.entry(), "the entry block can have no phi")?;
            require(inputs.len() == func.preds(block).len(), "a phi needs one input for each edge")
        }
        Op::Alloca { .. } => require(block == func.entry(), "an alloca must be in the entry block"),
        Op::Intrinsic(Intrinsic::VaStart, _) => require(
            func.signature().variadic_after.is_some(),
            "`va_start` must be in a variadic function",
        ),
        Op::Switch(_, cases) => {
            let mut seen = FxHashSet::default();
            require(cases.iter().all(|case| seen.insert(case)), "a switch has the same case twice")
        }
        _ => Ok(()),
    }
}
