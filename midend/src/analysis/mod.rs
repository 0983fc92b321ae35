//! Facts about a function, which passes get on demand from their [`PassContext`].

mod accesses;
pub mod alias;
pub mod call_graph;
pub(crate) mod contracts;
pub mod cost;
mod cycles;
pub mod evolution;
mod facts;
pub(crate) mod footprint;
mod frequencies;
mod frontiers;
pub(crate) mod grounds;
mod interval;
mod poison;
pub mod predicate_info;
mod probabilities;
pub(crate) mod propagation;
mod prover;
mod range;

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use jib_ir::{Dominators, Function};

pub(crate) use accesses::{is_readable_after, plain_access};
pub use cycles::{Cycle, Cycles, loop_headers};
pub use facts::{Claim, Fact, Facts, Junction, Position};
pub use frequencies::Frequencies;
pub use frontiers::Frontiers;
pub(crate) use interval::Interval;
pub use poison::is_never_poison;
pub use probabilities::{Probabilities, has_usable_weights};
pub use prover::{Effort, Place, Prover, STEPS_PER_INSTRUCTION};
pub use range::{KnownBits, Range, has_range, known_bits, range_of};
pub(crate) use range::{kept_flags, overflow_ops};

use crate::PassContext;

/// Something that is computed from a function, and cached until an edit may have changed it.
pub trait Analysis: Any {
    /// Computes it afresh.
    fn compute(func: &Function, cx: &PassContext) -> Self;

    /// The counter of the edits that it depends on, such as [`Function::cfg_version`].
    fn version(func: &Function) -> u64;
}

impl Analysis for Dominators {
    fn compute(func: &Function, _: &PassContext) -> Self {
        Self::new(func)
    }

    fn version(func: &Function) -> u64 {
        func.cfg_version()
    }
}

/// The last result of each analysis, with the version of the function that it describes.
#[derive(Default)]
pub(crate) struct Cache {
    results: RefCell<Vec<(u64, Rc<dyn Any>)>>,
    /// The last version of the graph that is known to have no unreachable block.
    pub(crate) pruned_at: Option<u64>,
    /// The last version of the graph that early jump threading has searched with the prover.
    pub(crate) threaded_at: Option<u64>,
    /// The idempotent passes that have just run, with the version of the function that they left.
    pub(crate) settled: Vec<(&'static str, u64)>,
}

impl Cache {
    pub(crate) fn current<A: Analysis>(&self, func: &Function) -> Option<Rc<A>> {
        let results = self.results.borrow();
        let (version, result) = results.iter().find(|(_, result)| result.is::<A>())?;
        (*version == A::version(func)).then(|| result.clone().downcast().ok())?
    }

    pub(crate) fn insert<A: Analysis>(&self, func: &Function, analysis: A) -> Rc<A> {
        let analysis = Rc::new(analysis);
        let mut results = self.results.borrow_mut();
        results.retain(|(_, result)| !result.is::<A>());
        results.push((A::version(func), analysis.clone()));
        analysis
    }
}
