//! Folds back what the printer had to spell out: checks, splats and forwarding blocks.
//!
//! A trap is only ever called with operands that fail its check, so the call itself is read as
//! that check. If the branch to it tests the same thing, the check takes the branch's place:
//!
//! ```text
//!   br (icmp ult %i, %n), %ok, %trap          check index %i, %n
//! trap: check index %i, %n; unreachable  =>   ...
//! ok: ...
//! ```
//!
//! If LLVM has rewritten the test beyond recognition, the branch stays and behaves the same.

use cranelift_entity::EntitySet;

use crate::{
    BinOp, Block, CheckTest, Const, Edge, Function, Inst, Int, IntPred, Op, OverflowOp, Value,
};

/// What the text marked as the printer's own.
#[derive(Default)]
pub(super) struct Scaffolding {
    pub(super) traps: EntitySet<Inst>,
    pub(super) forwarding_blocks: Vec<Block>,
}

pub(super) fn refold(func: &mut Function, scaffolding: &Scaffolding) {
    for &block in &scaffolding.forwarding_blocks {
        bypass(func, block);
    }
    if !scaffolding.traps.is_empty() {
        for block in func.reverse_postorder().into_iter().chain(func.blocks()).collect::<Vec<_>>() {
            while !func.is_block_removed(block) && fold_check(func, block, &scaffolding.traps) {}
        }
    }
    let splats: Vec<_> = func.all_insts().filter_map(|i| Some((i, splatted(func, i)?))).collect();
    for (shuffle, value) in splats {
        let vector = func.operands(shuffle)[0];
        func.replace_op(shuffle, Op::Splat(value));
        func.remove_if_dead(vector);
    }
}

fn bypass(func: &mut Function, block: Block) {
    let is_empty = func.first_inst(block).is_some_and(|first| *func.op(first) == Op::Jump);
    if let Some(edge) = func.single_pred(block).filter(|edge| is_empty && edge.from != block) {
        let onward = Edge::new(block, 0);
        func.redirect_edge(edge, func.target(onward), &func.edge_inputs(onward));
        func.remove_blocks(&[block]);
    }
}

fn splatted(func: &Function, inst: Inst) -> Option<Value> {
    let Op::Shuffle([vector, other], lanes) = func.op(inst) else { return None };
    let Op::Insert([_, value], 0) = *func.as_op(*vector)? else { return None };
    let is_splat =
        lanes.iter().all(|&lane| lane == 0) && func.as_const(*other) == Some(Const::Poison);
    is_splat.then_some(value)
}

fn fold_check(func: &mut Function, block: Block, traps: &EntitySet<Inst>) -> bool {
    let branch = func.terminator(block);
    let Op::Branch(condition) = *func.op(branch) else { return false };
    let is_guarded = |edge: Edge| {
        let trap = func.first_inst(func.target(edge)).filter(|&inst| traps.contains(inst))?;
        let Op::Check(kind, args) = *func.op(trap) else { return None };
        let is_alone = func.single_pred(func.target(edge)).is_some()
            && func.next_inst(trap).is_some_and(|next| *func.op(next) == Op::Unreachable);
        (is_alone && passes_when(func, condition, kind.test(), args) == Some(edge.index == 1))
            .then_some((edge, trap))
    };
    let Some((failing, trap)) = func.edges(block).find_map(is_guarded) else { return false };
    let trap_block = func.target(failing);
    func.move_before(trap, branch);
    let passing = func.keep_only_edge(Edge::new(block, 1 - failing.index));
    func.remove_blocks(&[trap_block]);
    func.remove_if_dead(condition);
    let rest = func.target(passing);
    if rest != block && func.single_pred(rest).is_some() {
        func.set_cold(block, func.is_cold(rest));
        func.merge_into_pred(rest);
    }
    true
}

/// The value of `condition` for which the check passes, if it is exactly the check's test.
fn passes_when(
    func: &Function,
    condition: Value,
    test: CheckTest,
    args: [Value; 2],
) -> Option<bool> {
    let [a, b] = args;
    match (test, func.as_op(condition)?) {
        (CheckTest::Holds(wanted), &Op::Icmp(pred, [x, y])) => {
            let wanted = canonical(func, wanted, a, b);
            [true, false].into_iter().find(|&truth| {
                let pred = if truth { pred } else { pred.negated() };
                wanted == canonical(func, pred, x, y)
                    || wanted == canonical(func, pred.swapped(), y, x)
            })
        }
        (CheckTest::Fits(wanted), &Op::Extract(pair, 1)) => {
            let Op::Overflowing(op, operands) = *func.as_op(pair)? else { return None };
            let commutes = op != OverflowOp::SSub && operands == [b, a];
            (op == wanted && (operands == args || commutes)).then_some(false)
        }
        (CheckTest::QuotientFits, &Op::Binary(BinOp::Or, [left, right])) => {
            let width = func.ty(a).bits();
            let excludes = |test: Value, value: Value, bits: Int| {
                matches!(func.as_op(test), Some(&Op::Icmp(IntPred::Ne, [x, y]))
                    if x == value && func.as_int(y) == Some(bits))
            };
            let is_test = excludes(left, a, Int::signed_min(width))
                && excludes(right, b, Int::all_ones(width));
            is_test.then_some(true)
        }
        _ => None,
    }
}

/// A comparison, with `<= c` as `< c + 1`, since LLVM turns either into the other.
fn canonical(
    func: &Function,
    pred: IntPred,
    a: Value,
    b: Value,
) -> (IntPred, Value, Result<u128, Value>) {
    match func.as_int(b) {
        Some(bound) if pred == IntPred::Ule && !bound.is_all_ones() => {
            (IntPred::Ult, a, Ok(bound.unsigned() + 1))
        }
        bound => (pred, a, bound.map(Int::unsigned).ok_or(b)),
    }
}
