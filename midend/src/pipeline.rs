//! The order of passes at `-O2`.

use jib_ir::Module;

use crate::Runner;
use crate::findings::survey;
use crate::passes::*;
use crate::profile::{gather, hardly_ran};

/// Makes a module fast.
pub fn optimize(module: &mut Module, runner: &mut Runner) {
    for stage in [INTO_SSA, ACROSS_FUNCTIONS, &[&BY_HEAT], &[&survey::LAST]] {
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
    &survey::FIRST,
    &globals::variables::PASS,
    &switches::table_calls::PASS,
    &callsite_splitting::PASS,
    &sccp::BEFORE_INLINING,
    &inline::specialize::PASS,
    &globals::unused::PASS,
    &inline::PASS,
    &globals::unused::PASS,
    // Inlining leaves fewer addresses passed around. Both passes void summaries.
    &globals::variables::PASS,
    &sccp::ACROSS_CALLS,
    &constraint_elimination::returning_twice::PASS,
    &globals::dead_arguments::PASS,
    &function_attrs::PASS,
    &inline::recursion::PASS,
    &switches::lookup::PASS,
];

/// What the inliner runs on a function that has taken in other bodies.
pub(crate) static AFTER_INLINING: &[&Pass] =
    &[&sroa::PASS, &instcombine::PASS, &simplify_cfg::PASS];

/// What runs on a function that has taken in one more level of its own recursion. Threading puts
/// equal calls on one path, where they can be merged.
pub(crate) static AFTER_RECURSION_LEVEL: &[&Pass] = &[
    &instcombine::PASS,
    &simplify_cfg::PASS,
    &constraint_elimination::CHEAP,
    &EARLY_THREADING,
    &gvn::PASS,
    &instcombine::PASS,
    &simplify_cfg::PASS,
];

/// What the inliner runs on each function before its callers judge it.
pub(crate) static BEFORE_CALLERS: &[&Pass] = &[
    &gvn::PASS,
    &EARLY_PROOFS,
    &instcombine::PASS,
    &dce::AGGRESSIVE,
    &simplify_cfg::PASS,
    &if_conversion::PLAIN_CHOICES,
    &tail_recursion::PASS,
];

/// A function with more instructions is far too large to be inlined.
const MAX_EARLY_PROOF_SIZE: usize = 1000;

/// A function that will not be inlined can wait for the thorough proofs, if it gets any.
static EARLY_PROOFS: Pass = Pass::function("early-proofs", |func, cx| {
    if func.inst_count() <= MAX_EARLY_PROOF_SIZE || hardly_ran(func, cx) {
        cx.run(func, &[&constraint_elimination::CHEAP]);
    }
});

/// Spends no more time on a function that a profile hardly saw run than the inliner already has.
static BY_HEAT: Pass = Pass::function("within-functions", |func, cx| match hardly_ran(func, cx) {
    true => cx.run(func, &[&division::PASS, &block_layout::PASS]),
    false => cx.run(func, WITHIN_FUNCTIONS),
});

/// Takes each function on its own, from its final calls to its final shape.
static WITHIN_FUNCTIONS: &[&Pass] = &[
    &gvn::PASS,
    &instcombine::PASS,
    &dse::PASS,
    &dce::AGGRESSIVE,
    &simplify_cfg::PASS,
    &EARLY_THREADING,
    &switches::ON_TABLE,
    &fix_irreducible::WITHIN_BUDGET,
    &constraint_elimination::PASS,
    &instcombine::PASS,
    &simplify_cfg::PASS,
    &if_conversion::BEFORE_LOOPS,
    &LOOPS,
    &LAST_BRANCHES,
    // From here on the prover would understand less.
    &division::PASS,
    &LOOP_SHAPING,
    &gather::PASS,
    &inline_sqrt::PASS,
    &sink::PASS,
    &jump_threading::dispatch::PASS,
    &block_layout::PASS,
    &shape::chains::PASS,
    &shape::counters::PASS,
    &shape::invariants::PASS,
    &spill::PASS,
    &block_layout::HEAT,
];

/// Takes checks out of loops, and then makes the most of the loops that are free of them.
static LOOPS: Pass = Pass::function("loops", |func, cx| {
    if cx.cycles(func).is_empty() {
        return;
    }
    let tidy: &[&Pass] = &[&instcombine::PASS, &simplify_cfg::PASS];
    let reconsider: &[&Pass] = &[
        &simplify_cfg::PASS,
        &sroa::PASS,
        &instcombine::PASS,
        &gvn::PASS,
        &constraint_elimination::CHEAP,
        &simplify_cfg::PASS,
    ];
    // Each round takes one level of a nest, such as the rows and then the columns of a filter.
    for _ in 0..3 {
        if !cx.run_then(func, &[&loops::unroll::PASS], reconsider) {
            break;
        }
    }
    cx.run_then(func, &[&loops::usual_trips::PASS], reconsider);
    // Before rotation a loop's bound is loaded first, and its body runs only after the test.
    cx.run_then(func, &[&loops::version::PASS], &[&gvn::PASS, &instcombine::PASS]);
    cx.run_then(func, &[&loops::split::PASS], reconsider);
    cx.run(func, &[&loops::rotate::PASS, &simplify_cfg::PASS, &loops::licm::PASS]);
    cx.run_then(func, &[&loops::unswitch::PASS], tidy);
    cx.run(func, &[&instcombine::PASS, &simplify_cfg::PASS]);
    cx.run(func, &[&loops::idiom::PASS, &loops::bit_count::PASS]);
    cx.run_then(
        func,
        &[&loops::vectorize::PASS, &loops::carry::PASS],
        &[&sroa::MEM2REG, &simplify_cfg::PASS, &gvn::PASS, &instcombine::PASS],
    );
    cx.run(func, &[&dce::AGGRESSIVE, &simplify_cfg::PASS]);
});

static EARLY_THREADING: Pass = Pass::function("early-threading", |func, cx| {
    cx.run_then(func, &[&jump_threading::BEFORE_LOOPS], &[&instcombine::PASS]);
});

/// Removes the branches that no loop pass needs any more.
static LAST_BRANCHES: Pass = Pass::function("last-branches", |func, cx| {
    // Threading would part the two ways of a branch that is better off as a select.
    let convert: &[&Pass] = &[&if_conversion::PASS];
    cx.run_then(func, convert, &[&instcombine::PASS]);
    if cx.run_then(func, &[&jump_threading::PASS], &[&instcombine::PASS]) {
        cx.run_then(func, convert, &[&instcombine::PASS]);
    }
    let tidy: &[&Pass] = &[&simplify_cfg::PASS, &instcombine::PASS];
    cx.run_then(func, &[&if_conversion::chains::PASS], tidy);
    cx.run(func, &[&switches::PEEL]);
});

/// Gives loops the addresses and counters that the machine likes.
static LOOP_SHAPING: Pass = Pass::function("loop-shaping", |func, cx| {
    if !cx.cycles(func).is_empty() {
        cx.run_then(
            func,
            &[&loops::unroll_partly::PASS],
            &[&simplify_cfg::PASS, &instcombine::PASS],
        );
        let tidy: &[&Pass] = &[&dce::AGGRESSIVE, &gvn::PASS, &loops::licm::PASS];
        cx.run_then(func, &[&loops::strength_reduce::PASS], tidy);
        cx.run(func, &[&simplify_cfg::PASS]);
    }
});
