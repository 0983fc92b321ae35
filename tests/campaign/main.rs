//! Differential testing on generated programs: Csmith's against gcc, and our own, which trap,
//! against the interpreter and `-O0`.
//!
//! As a test it runs a fixed slice of seeds. `tests/campaign/run --help` shows how to run more.

mod behaviour;
mod case;
mod csmith;
mod shrink;
#[path = "../support/mod.rs"]
pub mod support;
mod traps;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use clap::{Args, Parser};
use indicatif::{ProgressBar, ProgressStyle};
use libtest_mimic::{Arguments, Trial};

use case::{Case, Kind, Tally};

/// How many files of each kind the test suite checks.
const SLICE: [(Kind, u64); 2] = [(Kind::Traps, 40), (Kind::Csmith, 12)];

#[derive(Parser)]
#[command(bin_name = "tests/campaign/run")]
enum Mode {
    /// Check generated programs, and shrink those that fail
    Campaign(Campaign),
    /// Succeed if a file still shows a failure; cvise calls this
    #[command(hide = true)]
    Judge { kind: Kind, seed: u64, file: PathBuf, build: String, args: Vec<String> },
}

#[derive(Args)]
struct Campaign {
    /// Which generator to use
    kind: Kind,
    /// Stop after this long
    #[arg(long, default_value_t = 10.0)]
    minutes: f64,
    /// Stop after this many programs
    #[arg(long)]
    programs: Option<u64>,
    /// The first seed; by default a random one
    #[arg(long)]
    seed: Option<u64>,
    /// How many files to check at once; by default one for each core
    #[arg(long)]
    jobs: Option<usize>,
    /// Keep failing programs whole
    #[arg(long)]
    no_shrink: bool,
}

fn main() -> ExitCode {
    if !matches!(std::env::args().nth(1).as_deref(), Some("campaign" | "judge")) {
        return libtest_mimic::run(&Arguments::from_args(), slice()).exit_code();
    }
    let is_success = match Mode::parse() {
        Mode::Campaign(campaign) => campaign.run(),
        Mode::Judge { kind, seed, file, build, args } => {
            shrink::still_fails(kind, seed, &file, &build, args)
        }
    };
    if is_success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn slice() -> Vec<Trial> {
    let seeds = SLICE.into_iter().flat_map(|(kind, files)| {
        (0..files).map(move |file| (kind, file * kind.programs_per_file()))
    });
    let trial = |(kind, seed): (Kind, u64)| {
        Trial::test(format!("{}::{seed}", kind.name()), move || {
            Ok(Case::new(kind, seed)?.check().map(drop).map_err(|failure| failure.what)?)
        })
    };
    seeds.map(trial).collect()
}

impl Campaign {
    fn run(&self) -> bool {
        let first = self.seed.unwrap_or_else(|| fastrand::u64(..1 << 30));
        let (next, started) = (AtomicU64::new(first), Instant::now());
        let (tally, failures) = (Mutex::new(Tally::default()), AtomicU64::new(0));
        let budget = Duration::from_secs_f64(60.0 * self.minutes);
        let style = ProgressStyle::with_template("{bar:30} {elapsed} {msg}").unwrap();
        let bar = ProgressBar::new(1000).with_style(style);
        let work = || loop {
            let so_far = *tally.lock().unwrap();
            let by_count =
                self.programs.map_or(0.0, |wanted| so_far.programs as f64 / wanted as f64);
            let progress = by_count.max(started.elapsed().div_duration_f64(budget));
            bar.set_position((1000.0 * progress) as u64);
            bar.set_message(format!("{so_far}, {} failures", failures.load(Ordering::Relaxed)));
            if progress >= 1.0 {
                break;
            }
            let seed = next.fetch_add(self.kind.programs_per_file(), Ordering::Relaxed);
            match self.check(seed) {
                Ok(more) => *tally.lock().unwrap() += more,
                Err(report) => {
                    failures.fetch_add(1, Ordering::Relaxed);
                    tally.lock().unwrap().programs += self.kind.programs_per_file();
                    bar.suspend(|| println!("{} seed {seed} FAILED: {report}\n", self.kind.name()));
                }
            }
        };
        let jobs = self
            .jobs
            .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        std::thread::scope(|scope| (0..jobs).for_each(|_| drop(scope.spawn(work))));
        bar.finish_and_clear();
        let (tally, failures) = (tally.into_inner().unwrap(), failures.into_inner());
        println!("{} from seed {first}: {tally}, {failures} failures", self.kind.name());
        failures == 0
    }

    fn check(&self, seed: u64) -> Result<Tally, String> {
        let case = Case::new(self.kind, seed)?;
        case.check().map_err(|failure| shrink::investigate(case, &failure, !self.no_shrink))
    }
}
