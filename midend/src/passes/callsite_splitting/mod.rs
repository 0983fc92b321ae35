//! Gives a call a copy for each thing that may be known about its operands. Constant propagation,
//! specialisation and inlining then see each copy on its own.
//!
//! The knowledge comes from the ways into the call's block, which are [`joins`], or from an operand
//! that is one of a few constants, wherever those [`choices`] were made.

mod choices;
mod constants;
mod joins;
mod knowledge;
mod tested_params;

use jib_ir::Module;

use crate::{Pass, Runner, Threshold};

pub(crate) const PASS: Pass =
    Pass::module("callsite-splitting", run).with_thresholds(&[joins::PREFIX_COST, WAYS]);

/// How many copies of a call may be made, and how many blocks may lead to a join.
const WAYS: Threshold = Threshold { name: "callsite-splitting-predecessors", default: 4 };

fn run(module: &mut Module, runner: &mut Runner) {
    // A join needs no test at run time, so it goes first.
    joins::split_all(module, runner);
    if !runner.options.optimize_size {
        choices::split_all(module, runner);
    }
}
