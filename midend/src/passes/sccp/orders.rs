//! Finds the parameters that every call keeps below a length.
//!
//! ```text
//! static int at(int n, int a[n], int i) { return a[i]; }       // i < n, so the check goes
//! for (i = 0; i < n; i++) sum += at(n, a, i);
//! ```
//!
//! All guesses are assumed together, and one that some call does not keep is dropped. What is left
//! holds by induction over the depth of calls, so recursion is no obstacle.

use std::sync::Arc;

use jib_ir::{CheckKind, CheckTest, Function, IntPred, Module, Op, Symbol, Value};
use rustc_hash::FxHashSet;

use super::channels::enclosed_functions;
use crate::analysis::call_graph::used_outside_code;
use crate::analysis::{Effort, Place, Prover};
use crate::{PassContext, Runner};

/// The most pairs of parameters that are tried for one function.
const MAX_PAIRS: usize = 8;
/// After so many rounds, all guesses that are still in doubt are dropped.
const MAX_ROUNDS: usize = 8;

/// How the parameters at two positions compare.
type Order = (IntPred, [usize; 2]);

/// Leaves the orders that hold in the contracts of their functions.
pub(super) fn infer(module: &mut Module, runner: &mut Runner) {
    let mut guesses: Vec<(Symbol, Vec<Order>)> =
        module.functions().map(|func| (func.symbol(), guess(func))).collect();
    guesses.retain(|(_, orders)| !orders.is_empty());
    if guesses.is_empty() {
        return;
    }
    let enclosed = enclosed_functions(module, &used_outside_code(module));
    guesses.retain(|&(symbol, _)| enclosed.contains(symbol));
    for (symbol, orders) in &guesses {
        orders_mut(module, *symbol).clone_from(orders);
    }
    let has_orders = |symbol: Symbol| {
        module.symbols[symbol].contract.as_ref().is_some_and(|c| !c.orders.is_empty())
    };
    let callers: FxHashSet<Symbol> = module
        .functions()
        .filter(|func| func.used_symbols().any(has_orders))
        .map(Function::symbol)
        .collect();
    let mut doubtful: Vec<Symbol> = callers.iter().copied().collect();
    for round in 0.. {
        doubtful.sort_unstable();
        doubtful.dedup();
        let verdicts = runner
            .edit_functions(module, &doubtful, |func, cx| unkept(func, cx, round < MAX_ROUNDS));
        doubtful.clear();
        for (callee, broken) in verdicts.into_iter().flat_map(|(_, broken)| broken) {
            orders_mut(module, callee).retain(|&order| order != broken);
            doubtful.extend(callers.get(&callee));
        }
        if doubtful.is_empty() {
            break;
        }
    }
    for (symbol, _) in guesses {
        let orders = orders_mut(module, symbol);
        // The guesses for a pair start with the strongest.
        orders.dedup_by_key(|&mut (pred, pair)| (pred.is_signed(), pair));
        (0..orders.len()).for_each(|_| runner.count("orders of parameters found"));
    }
}

fn orders_mut(module: &mut Module, symbol: Symbol) -> &mut Vec<Order> {
    &mut Arc::make_mut(module.symbols[symbol].contract.get_or_insert_default()).orders
}

/// Bounds on each parameter by those that are the length in some check.
fn guess(func: &Function) -> Vec<Order> {
    let params = || {
        func.params()
            .enumerate()
            .filter(|&(_, param)| func.ty(param).is_int() && func.use_count(param) > 0)
    };
    let lengths = params().filter(|&(_, param)| is_length(func, param, 3));
    let pairs = lengths.flat_map(|(upper, length)| {
        let alike = params()
            .filter(move |&(_, param)| param != length && func.ty(param) == func.ty(length));
        alike.map(move |(lower, _)| [lower, upper])
    });
    let preds = [IntPred::Slt, IntPred::Sle, IntPred::Ult, IntPred::Ule];
    pairs.take(MAX_PAIRS).flat_map(|pair| preds.map(|pred| (pred, pair))).collect()
}

/// Whether the length in some check is computed from a value, in at most so many steps.
fn is_length(func: &Function, value: Value, steps: u32) -> bool {
    func.uses(value).take(64).any(|usage| match *func.op(usage.user) {
        Op::Check(CheckKind::Index { .. } | CheckKind::EndIndex { .. }, _) => usage.index == 1,
        Op::Cast(..) | Op::Select(_) => steps > 0 && is_length(func, usage.user.value(), steps - 1),
        Op::Binary(_, [_, other]) if func.as_int(other).is_some() => {
            steps > 0 && is_length(func, usage.user.value(), steps - 1)
        }
        _ => false,
    })
}

/// The orders of its callees that a function is not shown to keep.
fn unkept(func: &Function, cx: &PassContext, may_prove: bool) -> Vec<(Symbol, Order)> {
    let mut prover = Prover::new(func, cx, Effort::Thorough);
    let mut broken: Vec<(Symbol, Order)> = Vec::new();
    for call in prover.blocks().to_vec().into_iter().flat_map(|block| func.insts(block)) {
        let Some(callee) = func.direct_callee(call) else { continue };
        for &order @ (pred, pair) in
            cx.module.symbols[callee].contract.iter().flat_map(|contract| &contract.orders)
        {
            let (at, [a, b]) =
                (Place::Before(call), pair.map(|position| func.operands(call)[position + 1]));
            // Poison satisfies any comparison, and the callee would draw conclusions about the other.
            let mut is_kept = || {
                prover.is_trusted(at, a)
                    && prover.is_trusted(at, b)
                    && prover.proves(at, CheckTest::Holds(pred), a, b)
            };
            if !(broken.contains(&(callee, order)) || may_prove && is_kept()) {
                broken.push((callee, order));
            }
        }
    }
    broken
}
