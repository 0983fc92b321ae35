//! Compares `jibc` with gcc and clang, and prints Markdown tables.
//!
//! ```text
//! cargo bench                          # everything
//! cargo bench -- run examples          # the run-time tables, on the examples
//! cargo bench -- pgo compile lua sort  # two tables, on two programs
//! ```
//!
//! `JIB_JIBC`, `JIB_GCC` and `JIB_CLANG_22` choose other compilers; by default gcc is the newest on
//! `PATH`. The peers' builds are kept under `target/` from one run to the next.

mod build;
mod chart;
mod code_size;
mod compile_time;
mod compilers;
mod counts;
mod executed_checks;
mod five_passes;
mod measure;
mod run_time;
mod scaling;
#[path = "../../tests/support/mod.rs"]
pub mod support;
mod table;
mod tools;
mod workload;

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Parser;
use compilers::Compiler;
use measure::Timer;
use table::Table;
use workload::Workload;

#[derive(Parser)]
struct Arguments {
    /// Sections and programs to measure, or the groups `run`, `examples` and `libraries`
    words: Vec<String>,
    /// How often each command is timed; the best time counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// Compare processor time, which suffers less on a busy machine, not the wall clock
    #[arg(long)]
    cpu: bool,
    /// Where to write results.md and the charts
    #[arg(long, default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/bench"))]
    output: PathBuf,
    /// What Cargo passes to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

/// What every section is given.
pub struct Suite {
    pub workloads: Vec<Workload>,
    pub timer: Timer,
    /// The folder for charts.
    pub output: PathBuf,
}

impl Suite {
    /// The groups that have a workload to measure.
    pub fn groups(&self) -> impl Iterator<Item = &'static str> {
        ["examples", "libraries"].into_iter().filter(|group| self.members(group).next().is_some())
    }

    pub fn members(&self, group: &str) -> impl Iterator<Item = &Workload> {
        self.workloads.iter().filter(move |workload| workload.group() == group)
    }
}

type Section = fn(&Suite) -> Result<Vec<Table>>;

/// The sections after those on run time.
const SECTIONS: &[(&str, Section)] = &[
    ("size", code_size::tables),
    ("compile", compile_time::tables),
    ("scaling", scaling::tables),
    ("counts", counts::tables),
    ("tools", tools::tables),
    ("passes", five_passes::beside_llvm),
    ("checks", executed_checks::tables),
    ("without", five_passes::switched_off),
];

fn main() -> Result<()> {
    let Arguments { words, repeats, cpu, output, .. } = Arguments::parse();
    let has = |word: &str| words.iter().any(|given| given == word);
    let run_time_names = run_time::COMPARISONS.iter().map(|comparison| comparison.name);
    let sections: Vec<&str> =
        run_time_names.chain(SECTIONS.iter().map(|(name, _)| *name)).chain(["run"]).collect();
    let programs: Vec<&str> =
        words.iter().map(String::as_str).filter(|word| !sections.contains(word)).collect();
    let wants = |section: &str| has(section) || programs.len() == words.len();

    let mut workloads = Workload::all().map_err(anyhow::Error::msg)?;
    if let Some(unknown) =
        programs.iter().find(|word| !workloads.iter().any(|it| it.answers_to(word)))
    {
        bail!("'{unknown}' is neither a program nor one of the sections {sections:?}");
    }
    workloads.retain(|it| programs.is_empty() || programs.iter().any(|word| it.answers_to(word)));
    fs::create_dir_all(&output)?;
    let suite = Suite { workloads, timer: Timer { repeats, uses_cpu_time: cpu }, output };

    let mut report = describe(&suite.timer);
    print!("{report}");
    let mut publish = |tables: Vec<Table>| {
        for table in tables {
            println!("{table}");
            report += &format!("{table}\n");
        }
    };
    let comparisons =
        run_time::COMPARISONS.iter().filter(|it| wants(it.name) || has("run") && it.is_main);
    publish(run_time::tables(&suite, &comparisons.collect::<Vec<_>>())?);
    for (_, section) in SECTIONS.iter().filter(|(name, _)| wants(name)) {
        publish(section(&suite)?);
    }
    Ok(fs::write(suite.output.join("results.md"), report)?)
}

fn describe(timer: &Timer) -> String {
    let versions = Compiler::ALL.map(|compiler| format!("- {}\n", compiler.version())).concat();
    let clock = if timer.uses_cpu_time { "processor time" } else { "the wall clock" };
    format!("{versions}- The best of {} interleaved runs, by {clock}\n\n", timer.repeats)
}
