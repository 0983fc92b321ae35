//! Jib's optimiser: analyses, passes and profiles over the SSA form of [`ir`].
//!
//! It knows no C and no code generator, so any front end can use it: describe each function with a
//! [`Builder`](ir::Builder), and hand the module to [`optimize`] or to passes of your choice.
//!
//! ```
//! use std::sync::Arc;
//!
//! use jib_midend::ir::interp::Interpreter;
//! use jib_midend::ir::*;
//! use jib_midend::{Event, Options, Runner, optimize};
//!
//! // i32 next(i32 x) { return x < 100 ? x + 1 : 0; }, with a check for overflow
//! let mut module = Module::new(Arch::X86_64);
//! let signature = Arc::new(Signature::new(&[Type::I32], Type::I32));
//! let next = module.symbols.add("next", SymbolData::function(signature.clone(), Linkage::External));
//! let mut func = Function::new(next, signature);
//! let (x, entry, small, large) = (func.param(0), func.entry(), func.add_block(), func.add_block());
//!
//! let mut build = Builder::at_end(&mut func, entry);
//! let (zero, one) = (build.int(Type::I32, 0), build.int(Type::I32, 1));
//! let is_small = build.icmp_imm(IntPred::Slt, x, 100);
//! build.branch(is_small, small, large);
//! build.switch_to(small);
//! build.check(CheckKind::Add, x, one);
//! let sum = build.binary_with(BinOp::Add, Flags::NSW, x, one);
//! build.ret(Some(sum));
//! build.switch_to(large);
//! build.ret(Some(zero));
//! verify(&func).expect("the function is well formed");
//! module.define(func);
//!
//! let options = Options { remarks: true, ..Options::default() };
//! let mut runner = Runner::new(&options);
//! optimize(&mut module, &mut runner);
//!
//! assert!(runner.log.remarks.iter().any(|remark| remark.event == Event::CheckRemoved(CheckKind::Add)));
//! let result = Interpreter::new(&module).call(next, &[Some(Int::new(32, 41))]);
//! assert_eq!(result, Ok(vec![Some(Int::new(32, 42))]));
//! println!("{module}"); // Text that LLVM's tools accept.
//! ```

pub mod analysis;
mod context;
mod findings;
mod log;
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
pub use findings::{Cause, CheckSite, Finding, Origin, Survey, failing_checks, unwanted_checks};
pub use jib_ir as ir;
pub use log::{Log, PassStats};
pub use options::{Options, Threshold, VectorUnit};
pub use passes::{PASSES, Pass, UnknownPass, find_pass, find_threshold, parse_passes};
pub use pipeline::optimize;
pub use remark::{Event, Explanation, Remark};
pub use runner::Runner;
pub use watch::{Observation, Observer};
