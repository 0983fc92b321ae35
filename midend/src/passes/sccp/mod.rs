//! Sparse conditional constant propagation, over the names of [`PredicateInfo`].
//!
//! ```text
//! static int at(int i) { check(i <u 8); return t[i]; }       static int at(int i) { return t[i]; }
//! if (x == 3) y = at(x); else y = at(x & 7);             =>  if (x == 3) y = at(3); else ...
//! ```
//!
//! Each name gets the set of the values that it has when it is not poison, and a constant may stand
//! in for poison. `sccp` takes one function. `ipsccp` also follows values through the parameters of
//! functions whose calls it all sees, through results and through variables, and leaves what it has
//! found in [contracts](jib_ir::Contract), from which the prover starts.

mod channels;
mod orders;
mod plan;
mod program;
mod variables;

use jib_ir::{Function, Module, Symbol};

use self::plan::Plan;
use super::Pass;
use crate::analysis::Facts;
use crate::analysis::contracts::range_from_outside;
use crate::analysis::predicate_info::PredicateInfo;
use crate::analysis::propagation::{Estimate, Propagation, Subject};
use crate::{PassContext, Runner, Threshold};

/// How often the set of a parameter, a result or a variable may grow before it is widened.
const EXTENSIONS: Threshold = Threshold { name: "sccp-extensions", default: 4 };

pub(crate) const PASS: Pass = Pass::function("sccp", within_function);

pub(crate) const ACROSS_CALLS: Pass = Pass::module("ipsccp", |module, runner| {
    across_calls(module, runner);
    orders::infer(module, runner);
})
.with_thresholds(&[EXTENSIONS]);

/// The same pass without relations between parameters, most of which inlining makes needless.
pub(crate) const BEFORE_INLINING: Pass = Pass::module(ACROSS_CALLS.name, across_calls);

fn within_function(func: &mut Function, cx: &mut PassContext) {
    let module = cx.module;
    let info = PredicateInfo::new(func, Facts::new(func, module, cx.dominators(func)));
    let subject = Subject { func, module, info: &info };
    let mut sets = Propagation::new(subject);
    sets.settle(subject, &mut |value| Estimate::Bits(range_from_outside(func, module, value)));
    Plan::new(subject, &sets, cx.options.remarks).apply(func, cx);
}

fn across_calls(module: &mut Module, runner: &mut Runner) {
    module.symbols.keys().for_each(|symbol| module.symbols[symbol].contract = None);
    let solution =
        program::solve(module, runner.options.threshold(EXTENSIONS), runner.options.remarks);
    for (symbol, contract) in solution.contracts {
        module.symbols[symbol].contract = Some(contract.into());
    }
    let mut changing: Vec<Symbol> = solution.plans.keys().copied().collect();
    changing.sort_unstable();
    runner.edit_functions(module, &changing, |func, cx| {
        solution.plans[&func.symbol()].apply(func, cx)
    });
}
