//! Each of the five passes beside `opt-22`'s on the same IR, and the run time without each.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use jib_ir::{Function, Module, Op, text};
use jib_midend::analysis::Cycles;
use jib_midend::{Options, Runner, parse_passes};

use crate::compilers::{Build, Profile};
use crate::measure::{progress_bar, succeed};
use crate::support::{Outcome, jibc, tool};
use crate::table::{Table, Unit};
use crate::workload::Workload;
use crate::{Suite, run_time};

/// A pass, and the things whose number it changes.
struct Contest {
    pass: &'static str,
    effect: &'static str,
    /// The number of those things in a function, negated if the pass adds them.
    count: fn(&Function) -> i64,
}

const CONTESTS: [Contest; 5] = [
    Contest {
        pass: "callsite-splitting",
        effect: "calls added",
        count: |func| -count_ops(func, |op| matches!(op, Op::Call(_))),
    },
    Contest {
        pass: "jump-threading",
        effect: "branches and checks removed",
        count: |func| {
            count_ops(func, |op| matches!(op, Op::Branch(_) | Op::Switch(..) | Op::Check(..)))
        },
    },
    Contest {
        pass: "ipsccp",
        effect: "instructions removed",
        count: |func| func.inst_count() as i64,
    },
    Contest {
        pass: "fix-irreducible",
        effect: "irreducible cycles removed",
        count: |func| {
            let cycles = Cycles::new(func);
            cycles.inner_to_outer().filter(|&cycle| !cycles.is_reducible(cycle)).count() as i64
        },
    },
    Contest {
        pass: "constraint-elimination",
        effect: "checks removed",
        count: |func| count_ops(func, |op| matches!(op, Op::Check(..))),
    },
];

const COLUMNS: [(&str, Unit); 5] = [
    ("jibc", Unit::Count),
    ("opt-22", Unit::Count),
    ("jibc's time", Unit::Seconds),
    ("opt-22's time", Unit::Seconds),
    ("jibc / opt-22", Unit::Ratio),
];

/// What each pass does to tidy SSA, and how long it takes with its analyses on one thread.
pub fn beside_llvm(suite: &Suite) -> Result<Vec<Table>> {
    let mut tables = Vec::new();
    for group in suite.groups() {
        let folder = tempfile::tempdir()?;
        let mut inputs = Vec::new();
        for workload in suite.members(group) {
            for source in &workload.sources {
                inputs.push(tidy_ir(
                    workload,
                    source,
                    folder.path().join(format!("{}.ll", inputs.len())),
                )?);
            }
        }
        let mut table = Table::new(format!("Each pass alone on the {group}"), &COLUMNS);
        let bar = progress_bar("passes", CONTESTS.len() * inputs.len());
        for contest in &CONTESTS {
            let mut sums = [0.0; 4];
            for input in &inputs {
                let numbers = contest.hold(input, suite.timer.repeats)?;
                sums = std::array::from_fn(|index| sums[index] + numbers[index]);
                bar.inc(1);
            }
            table.push(
                &format!("`{}`: {}", contest.pass, contest.effect),
                [&sums[..], &[sums[2] / sums[3]]].concat(),
            );
        }
        tables.push(table);
    }
    Ok(tables)
}

/// The run time of checked builds with a profile, with each pass switched off in turn.
pub fn switched_off(suite: &Suite) -> Result<Vec<Table>> {
    let whole = Build::JIBC.with_profile(Profile::Use);
    let builds = CONTESTS.map(|contest| Build { without: Some(contest.pass), ..whole });
    let times = run_time::measure(suite, &[whole].into_iter().chain(builds).collect())?;
    let columns = [("with all", Unit::Seconds)]
        .into_iter()
        .chain(CONTESTS.map(|contest| (contest.pass, Unit::Ratio)));
    let mut table =
        Table::new("Run time without one pass, over that with all", &columns.collect::<Vec<_>>());
    for (workload, times) in suite.workloads.iter().zip(times) {
        let ratios = builds.map(|build| times[&build] / times[&whole]);
        table.push(&workload.name, [&[times[&whole]][..], &ratios].concat());
    }
    Ok(vec![table])
}

impl Contest {
    /// The effect of ours and of LLVM's, and then their best times.
    fn hold(&self, input: &Path, repeats: u32) -> Result<[f64; 4]> {
        // LLVM's cannot take a switch.
        let first = if self.pass == "fix-irreducible" { "lower-switch," } else { "" };
        let (mut ours, mut theirs) = (jibc(), tool("opt-22"));
        ours.args(["opt", "-j1", "--time-passes", "-p", self.pass]).arg(input);
        theirs
            .args([
                "-S",
                "-disable-verify",
                "-time-passes",
                &format!("-passes={first}{}", self.pass),
            ])
            .arg(input);
        let before = self.measure(&fs::read_to_string(input)?)?;
        let race =
            |command: &mut Command, seconds: &dyn Fn(&str) -> Option<f64>| -> Result<(f64, f64)> {
                let runs: Vec<Outcome> =
                    (0..repeats).map(|_| succeed(command)).collect::<Result<_>>()?;
                let best = runs.iter().filter_map(|run| seconds(&run.stderr)).reduce(f64::min);
                Ok(((before - self.measure(&runs[0].stdout)?) as f64, best.unwrap_or(0.0)))
            };
        let ours = race(&mut ours, &|report| our_seconds(report, self.pass))?;
        let theirs = race(&mut theirs, &llvm_seconds)
            .with_context(|| format!("in what opt-22 makes of {input:?}"))?;
        Ok([ours.0, theirs.0, ours.1, theirs.1])
    }

    /// Counts after the branches on constants have gone.
    fn measure(&self, ir: &str) -> Result<i64> {
        let mut module: Module = text::read(ir)?;
        Runner::new(&Options::default()).run(&mut module, &parse_passes("simplifycfg,dce")?);
        Ok(module.functions().map(self.count).sum())
    }
}

fn count_ops(func: &Function, is_counted: fn(&Op) -> bool) -> i64 {
    func.all_insts().filter(|&inst| is_counted(func.op(inst))).count() as i64
}

fn tidy_ir(workload: &Workload, source: &Path, path: PathBuf) -> Result<PathBuf> {
    let raw = path.with_extension("raw.ll");
    succeed(
        jibc()
            .args(["-w", "-O0", "--emit=ir"])
            .args(&workload.flags)
            .arg(source)
            .arg("-o")
            .arg(&raw),
    )?;
    succeed(
        jibc().args(["opt", "-p", "sroa,instcombine,simplifycfg"]).arg(raw).arg("-o").arg(&path),
    )?;
    Ok(path)
}

fn our_seconds(report: &str, pass: &str) -> Option<f64> {
    let milliseconds =
        report.lines().find_map(|line| line.strip_suffix(pass)?.trim().strip_suffix("ms"))?;
    Some(milliseconds.trim().parse::<f64>().ok()? / 1e3)
}

/// The wall time of the pass and of its analyses, without setting up the target.
fn llvm_seconds(report: &str) -> Option<f64> {
    const LEFT_OUT: [&str; 5] =
        ["Total", "Parse IR", "PrintModulePass", "LowerSwitchPass", "Target"];
    let seconds = |line: &str| {
        let (numbers, name) = line.rsplit_once("%)")?;
        let wall = numbers.rsplit_once('(')?.0.split_whitespace().last()?;
        wall.parse::<f64>()
            .ok()
            .filter(|_| !LEFT_OUT.iter().any(|start| name.trim().starts_with(start)))
    };
    report.lines().filter_map(seconds).reduce(|sum, one| sum + one)
}
