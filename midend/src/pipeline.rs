//! The order of passes at `-O2`.

use jib_ir::Module;

use crate::Runner;
use crate::passes::*;

/// Makes a module fast.
pub fn optimize(module: &mut Module, runner: &mut Runner) {
    runner.run(module, PIPELINE);
}

static PIPELINE: &[&Pass] = &[
    &sroa::PASS,
    &instcombine::PASS,
    &simplify_cfg::PASS,
    &gvn::PASS,
    &dse::PASS,
    &dce::AGGRESSIVE,
    &simplify_cfg::PASS,
];
