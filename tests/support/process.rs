//! Running a command to its end, with a time limit.

use std::fs::File;
use std::io::{Read, Seek};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

/// Only a hang takes this long, even under emulation on a busy machine.
const TIME_LIMIT: Duration = Duration::from_secs(300);

/// How a command ended, and what it printed.
#[derive(Debug)]
pub struct Outcome {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Whether the program ended as one does after a failed check.
    pub fn aborted(&self) -> bool {
        self.status.signal() == Some(libc::SIGABRT)
    }
}

/// Ways to run a command, with no input.
pub trait Run {
    /// Runs it; fails only if it cannot start or does not end.
    fn outcome(&mut self) -> Result<Outcome, String>;

    /// Runs it, and kills it unless it ends in time; fails only if it cannot start.
    fn outcome_within(&mut self, limit: Duration) -> Result<Option<Outcome>, String>;

    /// Runs it; fails unless it succeeds.
    fn succeed(&mut self) -> Result<Outcome, String>;
}

impl Run for Command {
    fn outcome(&mut self) -> Result<Outcome, String> {
        let outcome = self.outcome_within(TIME_LIMIT)?;
        outcome.ok_or_else(|| format!("{self:?} did not end within {TIME_LIMIT:?}"))
    }

    fn outcome_within(&mut self, limit: Duration) -> Result<Option<Outcome>, String> {
        // Unlike pipes, files never fill up while we wait.
        let [stdout, stderr] = [(); 2].map(|()| tempfile::tempfile().unwrap());
        self.stdin(Stdio::null());
        self.stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
        let mut child = self.spawn().map_err(|error| format!("cannot start {self:?}: {error}"))?;
        let Some(status) = child.wait_timeout(limit).unwrap() else {
            child.kill().and_then(|()| child.wait()).unwrap();
            return Ok(None);
        };
        Ok(Some(Outcome { status, stdout: text_of(stdout), stderr: text_of(stderr) }))
    }

    fn succeed(&mut self) -> Result<Outcome, String> {
        let outcome = self.outcome()?;
        let Outcome { status, stdout, stderr } = &outcome;
        if !status.success() {
            return Err(format!("{self:?} failed ({status})\n{stdout}{stderr}"));
        }
        Ok(outcome)
    }
}

fn text_of(mut file: File) -> String {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
    String::from_utf8_lossy_owned(bytes)
}
