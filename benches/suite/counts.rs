//! How well block counts survive the optimiser. The IR that comes out of it is instrumented as it
//! stands and run on the training input, and what its weights predict is set against that.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use jib_ir::{Module, text};
use jib_midend::analysis::{Frequencies, cost};
use jib_midend::analyze;
use jib_midend::profile::{Profile, counts_for};
use rayon::prelude::*;

use crate::Suite;
use crate::compilers::{self, Build, Effort};
use crate::measure::{progress_bar, succeed};
use crate::table::{Table, Unit};
use crate::workload::Workload;

const COLUMNS: [(&str, Unit); 3] = [
    ("blocks that ran", Unit::Count),
    ("error in their counts", Unit::Percent),
    ("work in blocks that are off by half", Unit::Percent),
];

/// One block of the optimised program.
struct Sample {
    size: f64,
    predicted: f64,
    measured: f64,
}

pub fn tables(suite: &Suite) -> Result<Vec<Table>> {
    let bar = progress_bar("counting", suite.workloads.len());
    let table = |group| {
        let mut table = Table::new(format!("Predicted block counts of the {group}"), &COLUMNS);
        let members: Vec<&Workload> = suite.members(group).collect();
        let rows = members.par_iter().map(|it| samples(it).inspect(|_| bar.inc(1)));
        for (workload, samples) in members.iter().zip(rows.collect::<Result<Vec<_>>>()?) {
            table.push(&workload.name, row(&samples));
        }
        Ok(table)
    };
    suite.groups().map(table).collect()
}

fn row(samples: &[Sample]) -> Vec<f64> {
    let sum = |term: &dyn Fn(&Sample) -> f64| samples.iter().map(term).sum::<f64>();
    let error = |it: &Sample| (it.predicted - it.measured).abs();
    let work = |it: &Sample| it.size * it.measured;
    vec![
        sum(&|it| f64::from(it.measured > 0.0)),
        sum(&error) / sum(&|it| it.measured),
        sum(&|it| if error(it) > it.measured / 2.0 { work(it) } else { 0.0 }) / sum(&work),
    ]
}

fn samples(workload: &Workload) -> Result<Vec<Sample>> {
    let (first, second) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let (first, second) = (first.path(), second.path());
    train(workload, first, &workload.sources)?;
    let mut listings = Vec::new();
    for (index, source) in workload.sources.iter().enumerate() {
        let listing = second.join(format!("{index}.ll"));
        let mut command = Build::JIBC.with_profile(compilers::Profile::Use).command(first);
        succeed(
            command.args(&workload.flags).arg("--emit=ir").arg(source).arg("-o").arg(&listing),
        )?;
        listings.push(listing);
    }
    train(workload, second, &listings)?;
    let profile = Profile::read(&fs::read(second.join("profile"))?)?;
    let mut samples = Vec::new();
    for listing in listings {
        samples.extend(compare(&text::read(&fs::read_to_string(listing)?)?, &profile)?);
    }
    ensure!(samples.iter().any(|it| it.measured > 0.0), "{} counted nothing", workload.name);
    Ok(samples)
}

/// Leaves the counts of the training input in `folder`.
fn train(workload: &Workload, folder: &Path, sources: &[PathBuf]) -> Result<()> {
    let build = Build::JIBC.with_effort(Effort::None).with_profile(compilers::Profile::Generate);
    succeed(&mut build.link(workload, sources, folder))?;
    let mut program = Command::new(folder.join("program"));
    succeed(program.args(&workload.training).current_dir(&workload.folder)).map(drop)
}

fn compare(module: &Module, profile: &Profile) -> Result<Vec<Sample>> {
    let (recorded, mut samples) = (counts_for(module, profile), Vec::new());
    for func in module.functions() {
        let name = module.symbols.name(func.symbol());
        let counts =
            recorded.get(&func.symbol()).with_context(|| format!("{name} has no counts"))?;
        let frequencies = analyze::<Frequencies>(module, func);
        samples.extend(func.blocks().zip(counts.block_counts()).map(|(block, measured)| Sample {
            size: cost::block_size(func, block).into(),
            predicted: frequencies.count(func, block).unwrap_or(0) as f64,
            measured: measured as f64,
        }));
    }
    Ok(samples)
}
