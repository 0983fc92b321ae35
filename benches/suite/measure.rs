//! Running and timing processes.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;

use crate::support::{Outcome, Run};

/// What some commands took, their children included.
#[derive(Clone, Default)]
pub struct Sample {
    pub wall: f64,
    pub cpu: f64,
    /// The most memory that one of the processes held, in megabytes.
    pub memory: f64,
    pub stdout: Vec<u8>,
}

pub struct Timer {
    pub repeats: u32,
    pub uses_cpu_time: bool,
}

impl Timer {
    /// The time that counts.
    pub fn seconds(&self, sample: &Sample) -> f64 {
        if self.uses_cpu_time { sample.cpu } else { sample.wall }
    }

    /// The best sample of each contestant. They take turns, so that a slow spell of the machine
    /// hits all alike. The commands of one contestant share the cores, as under `make -j`.
    pub fn race(&self, contestants: &mut [Vec<Command>], bar: &ProgressBar) -> Result<Vec<Sample>> {
        let mut best: Vec<Option<Sample>> = vec![None; contestants.len()];
        for _ in 0..self.repeats {
            for (commands, best) in contestants.iter_mut().zip(&mut best) {
                let sample = run_together(commands)?;
                if best.as_ref().is_none_or(|best| self.seconds(&sample) < self.seconds(best)) {
                    *best = Some(sample);
                }
            }
        }
        bar.inc(1);
        Ok(best.into_iter().flatten().collect())
    }
}

fn run_together(commands: &mut [Command]) -> Result<Sample> {
    let start = Instant::now();
    let samples: Vec<Sample> = match commands {
        [only] => vec![run(only)?],
        _ => commands.iter_mut().par_bridge().map(run).collect::<Result<_>>()?,
    };
    Ok(Sample {
        wall: start.elapsed().as_secs_f64(),
        cpu: samples.iter().map(|sample| sample.cpu).sum(),
        memory: samples.iter().map(|sample| sample.memory).fold(0.0, f64::max),
        stdout: samples.into_iter().flat_map(|sample| sample.stdout).collect(),
    })
}

fn run(command: &mut Command) -> Result<Sample> {
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
    let mut child = spawned.with_context(|| format!("cannot start {command:?}"))?;
    let mut stdout = Vec::new();
    child.stdout.take().unwrap().read_to_end(&mut stdout)?;
    let mut status = -1;
    // SAFETY: `rusage` is plain numbers, and nothing else waits for this child.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        usage
    };
    ensure!(status == 0, "{command:?} failed with wait status {status}");
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let cpu = seconds(usage.ru_utime) + seconds(usage.ru_stime);
    Ok(Sample { cpu, memory: usage.ru_maxrss as f64 / 1024.0, stdout, ..Sample::default() })
}

/// Runs a command that is not timed.
pub fn succeed(command: &mut Command) -> Result<Outcome> {
    command.succeed().map_err(anyhow::Error::msg)
}

/// A bar on the terminal that vanishes when it is dropped.
pub fn progress_bar(what: &'static str, steps: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{msg:>10} {wide_bar} {pos}/{len}, {eta} left").unwrap();
    let bar = ProgressBar::new(steps as u64).with_finish(ProgressFinish::AndClear);
    bar.with_style(style).with_message(what)
}
