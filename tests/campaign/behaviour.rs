//! What a run shows, as machine code or in the interpreter.

use jib_ir::Module;
use jib_ir::interp::{Interpreter, Stop, VolatileAccess};

use crate::support::Outcome;

const INTERPRETER_STEPS: u64 = 30_000_000;

/// All that a run shows.
#[derive(Debug, PartialEq)]
pub struct Behaviour {
    output: String,
    complaint: String,
    /// None for a signal.
    status: Option<i32>,
}

impl Behaviour {
    pub fn of(outcome: Outcome) -> Self {
        // The emulator adds its own line about a signal.
        let complaint = outcome.stderr.lines().find(|line| line.contains("runtime error"));
        let complaint = complaint.unwrap_or_default().into();
        Self { output: outcome.stdout, complaint, status: outcome.status.code() }
    }

    pub fn output(&self) -> &str {
        &self.output
    }

    pub fn succeeds(&self) -> bool {
        self.status == Some(0)
    }

    pub fn traps(&self) -> bool {
        !self.complaint.is_empty()
    }
}

/// A run in the interpreter, with its volatile accesses. Fails if it has undefined behaviour.
pub fn interpret(
    module: &Module,
    args: &[String],
) -> Result<(Behaviour, Vec<VolatileAccess>), String> {
    let mut interpreter = Interpreter::new(module);
    interpreter.steps_left = INTERPRETER_STEPS;
    let argv: Vec<&str> = args.iter().map(String::as_str).collect();
    let (complaint, status) = match interpreter.run_main(&argv) {
        Stop::Exit(status) => (String::new(), Some(status)),
        Stop::Trap(message) => (message, None),
        other => return Err(format!("the interpreter stopped on {args:?}: {other}")),
    };
    let output = String::from_utf8_lossy(interpreter.stdout()).into_owned();
    Ok((Behaviour { output, complaint, status }, interpreter.volatile_accesses))
}

pub fn compare<T: PartialEq + std::fmt::Debug>(
    who: &str,
    args: &[String],
    actual: &T,
    expected: &T,
) -> Result<(), String> {
    (actual == expected).ok_or_else(|| {
        format!("{who} disagrees on {args:?}\n  expected {expected:?}\n  got      {actual:?}")
    })
}
