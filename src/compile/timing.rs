//! `-ftime-report`.

use std::fmt::Write;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use jib_ir::Blame;
use jib_midend::PassStats;

/// Where the time of one build went.
pub struct Timings {
    start: Instant,
    stages: Mutex<Vec<(&'static str, Duration)>>,
    passes: Mutex<Vec<(&'static str, Duration)>>,
}

impl Timings {
    pub fn start() -> Self {
        Self { start: Instant::now(), stages: Mutex::default(), passes: Mutex::default() }
    }

    /// Runs one stage, which takes the blame for a panic too.
    pub fn stage<T>(&self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = Blame::during(name, None, work);
        add(&self.stages, name, start.elapsed());
        result
    }

    pub fn add_passes(&self, passes: &[PassStats]) {
        passes.iter().for_each(|stats| add(&self.passes, stats.pass, stats.time));
    }

    pub fn report(self) -> String {
        let mut stages = self.stages.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut passes = self.passes.into_inner().unwrap_or_else(PoisonError::into_inner);
        stages.push(("total", self.start.elapsed()));
        passes.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
        let mut text = String::new();
        for (title, rows) in [
            ("Stages, by the wall clock, summed over files", stages),
            ("Passes, summed over threads", passes),
        ] {
            if !rows.is_empty() {
                _ = writeln!(text, "{title}:");
            }
            for (name, time) in rows {
                _ = writeln!(text, "{:10.2} ms  {name}", time.as_secs_f64() * 1e3);
            }
        }
        text
    }
}

fn add(rows: &Mutex<Vec<(&'static str, Duration)>>, name: &'static str, time: Duration) {
    let mut rows = rows.lock().unwrap_or_else(PoisonError::into_inner);
    match rows.iter_mut().find(|(known, _)| *known == name) {
        Some((_, total)) => *total += time,
        None => rows.push((name, time)),
    }
}
