//! The table of passes.

pub(crate) mod block_layout;
pub(crate) mod callsite_splitting;
pub(crate) mod constraint_elimination;
pub(crate) mod dce;
pub(crate) mod division;
pub(crate) mod dse;
pub(crate) mod fix_irreducible;
pub(crate) mod function_attrs;
pub(crate) mod globals;
pub(crate) mod gvn;
pub(crate) mod if_conversion;
pub(crate) mod infer_library;
pub(crate) mod inline;
pub(crate) mod inline_sqrt;
pub(crate) mod instcombine;
pub(crate) mod jump_threading;
pub(crate) mod loops;
mod print;
mod rewrites;
pub(crate) mod sccp;
pub(crate) mod shape;
pub(crate) mod simplify_cfg;
pub(crate) mod sink;
pub(crate) mod spill;
pub(crate) mod sroa;
pub(crate) mod switches;
pub(crate) mod tail_recursion;

use jib_ir::{Function, Module};

use crate::{PassContext, Runner, Threshold};

/// A transformation that can be run by name.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    /// Its name, which is LLVM's where LLVM has the pass.
    pub name: &'static str,
    /// Its tunable limits.
    pub thresholds: &'static [Threshold],
    pub(crate) run: Run,
    /// Whether it leaves nothing for itself, and so need not run again before the next edit.
    pub(crate) is_idempotent: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Run {
    Function(fn(&mut Function, &mut PassContext)),
    Module(fn(&mut Module, &mut Runner)),
}

impl Pass {
    /// A pass that works on one function at a time.
    pub const fn function(name: &'static str, run: fn(&mut Function, &mut PassContext)) -> Self {
        Self { name, thresholds: &[], run: Run::Function(run), is_idempotent: false }
    }

    /// A pass that works on the whole module.
    pub const fn module(name: &'static str, run: fn(&mut Module, &mut Runner)) -> Self {
        Self { name, thresholds: &[], run: Run::Module(run), is_idempotent: false }
    }

    const fn idempotent(self) -> Self {
        Self { is_idempotent: true, ..self }
    }

    const fn with_thresholds(self, thresholds: &'static [Threshold]) -> Self {
        Self { thresholds, ..self }
    }
}

/// Every pass, by name.
pub static PASSES: &[&Pass] = &[
    &constraint_elimination::PASS,
    &dce::AGGRESSIVE,
    &dce::PASS,
    &division::PASS,
    &dse::PASS,
    &function_attrs::PASS,
    &crate::profile::gather::PASS,
    &globals::dead_arguments::PASS,
    &globals::unused::PASS,
    &globals::variables::PASS,
    &gvn::PASS,
    &infer_library::PASS,
    &inline::PASS,
    &inline::recursion::PASS,
    &inline::specialize::PASS,
    &inline_sqrt::PASS,
    &instcombine::PASS,
    &loops::bit_count::PASS,
    &loops::carry::PASS,
    &loops::idiom::PASS,
    &loops::licm::PASS,
    &loops::rotate::PASS,
    &loops::split::PASS,
    &loops::strength_reduce::PASS,
    &loops::unroll::PASS,
    &loops::unroll_partly::PASS,
    &loops::unswitch::PASS,
    &loops::usual_trips::PASS,
    &loops::vectorize::PASS,
    &loops::version::PASS,
    &fix_irreducible::PASS,
    &callsite_splitting::PASS,
    &if_conversion::PASS,
    &if_conversion::chains::PASS,
    &if_conversion::BEFORE_LOOPS,
    &if_conversion::PLAIN_CHOICES,
    &tail_recursion::PASS,
    &block_layout::HEAT,
    &block_layout::PASS,
    &switches::ON_TABLE,
    &switches::PEEL,
    &switches::lookup::PASS,
    &switches::table_calls::PASS,
    &jump_threading::PASS,
    &jump_threading::dispatch::PASS,
    &sccp::ACROSS_CALLS,
    &sccp::PASS,
    &shape::chains::PASS,
    &shape::counters::PASS,
    &shape::invariants::PASS,
    &simplify_cfg::PASS,
    &sink::PASS,
    &spill::PASS,
    &sroa::MEM2REG,
    &sroa::PASS,
    &print::CYCLES,
    &print::DOMINATORS,
    &print::FREQUENCIES,
    &print::PREDICATES,
];

/// The pass of this name.
pub fn find_pass(name: &str) -> Option<&'static Pass> {
    PASSES.iter().copied().find(|pass| pass.name == name)
}

/// The threshold of this name, whichever pass has it.
pub fn find_threshold(name: &str) -> Option<Threshold> {
    PASSES.iter().flat_map(|pass| pass.thresholds).find(|threshold| threshold.name == name).copied()
}

/// A name in a list of passes that no pass has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown pass `{0}`")]
pub struct UnknownPass(pub String);

/// The passes in a list as LLVM writes it, such as `sroa,function(gvn,dce)` or `default<O2>`.
pub fn parse_passes(list: &str) -> Result<Vec<&'static Pass>, UnknownPass> {
    static PIPELINE: Pass = Pass::module("default<O2>", crate::optimize);
    let mut passes = Vec::new();
    for item in list.split_inclusive([',', '(', ')']) {
        match item.trim_end_matches([',', ')']).trim() {
            "" | "module(" | "cgscc(" | "function(" | "loop(" | "loop-mssa(" => {}
            "verify" | "default<O0>" => {}
            "default<O1>" | "default<O2>" | "default<O3>" => passes.push(&PIPELINE),
            name => passes.push(find_pass(name).ok_or_else(|| UnknownPass(name.into()))?),
        }
    }
    Ok(passes)
}
