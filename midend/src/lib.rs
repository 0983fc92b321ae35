//! Jib's optimiser: analyses, passes and profiles over the SSA form of [`ir`].
//!
//! It knows no C and no code generator.

pub mod analysis;
mod context;
mod findings;
mod options;
mod passes;
pub mod pattern;
mod pipeline;
pub mod profile;
mod remark;
mod runner;
pub mod transform;
mod watch;

pub use context::{PassContext, analyze};
pub use findings::{Cause, CheckSite, Finding, Origin, Survey, unwanted_checks};
pub use jib_ir as ir;
pub use options::{Options, Threshold, VectorUnit};
pub use passes::{PASSES, Pass, UnknownPass, find_pass, find_threshold, parse_passes};
pub use pipeline::optimize;
pub use remark::{Event, Explanation, Remark};
pub use runner::{Log, PassStats, Runner};
pub use watch::{Observation, Observer};
