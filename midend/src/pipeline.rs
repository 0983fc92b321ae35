//! The order of passes at `-O2`.

use jib_ir::Module;

use crate::Runner;
use crate::passes::*;

/// Makes a module fast.
pub fn optimize(module: &mut Module, runner: &mut Runner) {
    for stage in [INTO_SSA, ACROSS_FUNCTIONS, WITHIN_FUNCTIONS] {
        runner.run(module, stage);
    }
}

/// Builds SSA and tidies up.
static INTO_SSA: &[&Pass] = &[
    &globals::unused::PASS,
    &infer_library::PASS,
    &sroa::PASS,
    &instcombine::PASS,
    &simplify_cfg::PASS,
];

/// Carries constants, bodies and facts about memory across calls.
static ACROSS_FUNCTIONS: &[&Pass] = &[
    &globals::variables::PASS,
    &inline::specialize::PASS,
    &globals::unused::PASS,
    &inline::PASS,
    &globals::unused::PASS,
    // Inlining leaves fewer addresses passed around. Both passes void summaries.
    &globals::variables::PASS,
    &globals::dead_arguments::PASS,
    &function_attrs::PASS,
];

/// What the inliner runs on a function that has taken in other bodies.
pub(crate) static AFTER_INLINING: &[&Pass] =
    &[&sroa::PASS, &instcombine::PASS, &simplify_cfg::PASS];

/// What the inliner runs on each function before its callers judge it.
pub(crate) static BEFORE_CALLERS: &[&Pass] =
    &[&gvn::PASS, &instcombine::PASS, &dce::AGGRESSIVE, &simplify_cfg::PASS];

/// Takes each function on its own, from its final calls to its final shape.
static WITHIN_FUNCTIONS: &[&Pass] = &[
    &gvn::PASS,
    &instcombine::PASS,
    &dse::PASS,
    &dce::AGGRESSIVE,
    &simplify_cfg::PASS,
    // From here on the prover would understand less.
    &division::PASS,
    &inline_sqrt::PASS,
    &sink::PASS,
];
