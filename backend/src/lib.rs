//! Jib's back end: IR to ELF objects through Cranelift.
//!
//! Each function is translated and compiled on its own, in parallel, and the results are laid out
//! in the order of their symbols, so the output does not depend on the number of threads.
//! Cranelift runs without its optimiser: what is computed where is decided by the mid-end, and
//! which instructions do it by the translation.
//!
//! This crate knows no C syntax and no pass.

mod code;
mod dwarf;
mod elf;
mod link;
mod machine;
mod placement;
mod translate;

use jib_ir::{Function, Module, Op};

use crate::link::Reporter;
use crate::machine::Machine;

/// The instructions that x86-64 code may use. AArch64 code is always for ARMv8.0, unless `Native`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    /// SSE2.
    #[default]
    Baseline,
    /// Also SSE4.2 and `popcnt`.
    V2,
    /// Also AVX2, BMI2 and `lzcnt`.
    V3,
    /// Whatever this processor has, if it is of the target's architecture.
    Native,
}

/// How to generate code. It is always position-independent, and so fit for shared libraries.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The instructions that may be used.
    pub level: Level,
    /// Gives each function its own section.
    pub function_sections: bool,
    /// Gives each variable its own section.
    pub data_sections: bool,
    /// Runs Cranelift's verifier.
    pub verify: bool,
}

/// What to produce.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emit {
    /// A relocatable ELF file.
    Object,
    /// Each function in Cranelift's IR.
    Clif,
    /// A listing of each function's instructions, for reading rather than for an assembler.
    Asm,
}

/// Why no code could be generated.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A function is beyond a limit, or has an operation that the target lacks.
    #[error("cannot generate code for '{function}': {reason}")]
    Function {
        /// Its name.
        function: String,
        /// What stands in the way.
        reason: String,
    },
    /// The object file cannot hold what the module asks for.
    #[error("cannot write the object file: {0}")]
    Object(String),
}

/// Compiles a program's module, followed by any parts of the runtime that it needs, into one
/// output. Symbols that are not internal are joined by name. Listings show the first module only.
///
/// # Panics
/// If there is no module.
pub fn compile(modules: &[&Module], options: &Options, emit: Emit) -> Result<Vec<u8>, Error> {
    let machine = Machine::new(modules[0].arch, options);
    if emit != Emit::Object {
        let functions = code::compile_all(&modules[..1], &machine, emit)?;
        return Ok(functions.into_iter().flat_map(|code| code.listing.into_bytes()).collect());
    }
    let functions = code::compile_all(modules, &machine, emit)?;
    elf::write(modules, &functions, &machine, options)
}

/// Whether a module's code needs a definition of `name` from elsewhere.
pub fn refers_to(module: &Module, name: &str) -> bool {
    if let Some(reporter) = Reporter::ALL.into_iter().find(|reporter| reporter.name() == name) {
        let calls_it = |func: &Function, inst| match *func.op(inst) {
            Op::Check(_, [operand, _]) => Reporter::of(func.ty(operand).bits()) == reporter,
            _ => false,
        };
        return module.functions().any(|func| func.all_insts().any(|inst| calls_it(func, inst)));
    }
    module.symbols.find(name).is_some_and(|symbol| {
        !module.is_defined(symbol)
            && module.functions().any(|func| func.find_address(symbol).is_some())
    })
}
