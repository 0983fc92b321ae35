//! The bytes of machine code in checked `-O2` objects, against clang's, on both targets.

use anyhow::Result;

use crate::Suite;
use crate::build::{Job, prepare};
use crate::compilers::{Build, Compiler};
use crate::measure::succeed;
use crate::support::{Target, tool};
use crate::table::{Table, Unit};

const COLUMNS: [(&str, Unit); 6] = [
    ("jibc, x86-64", Unit::Count),
    ("clang", Unit::Count),
    ("ratio", Unit::Ratio),
    ("jibc, AArch64", Unit::Count),
    ("clang", Unit::Count),
    ("ratio", Unit::Ratio),
];

pub fn tables(suite: &Suite) -> Result<Vec<Table>> {
    suite.groups().map(|group| table(suite, group)).collect()
}

fn table(suite: &Suite, group: &str) -> Result<Table> {
    let builds = Target::ALL.map(|target| Build { target, ..Build::JIBC });
    let jobs_of =
        |it| builds.map(|ours| [ours, ours.by(Compiler::Clang)].map(|build| Job::new(it, build)));
    let jobs: Vec<[[Job; 2]; 2]> = suite.members(group).map(jobs_of).collect();
    prepare(&jobs.iter().flatten().flatten().collect::<Vec<_>>(), Job::make_objects)?;
    let mut table = Table::new(format!("Bytes of code for the {group}, checked, at -O2"), &COLUMNS);
    for targets in &jobs {
        let mut row = Vec::new();
        for [ours, theirs] in targets {
            let (ours, theirs) = (code_bytes(ours)?, code_bytes(theirs)?);
            row.extend([ours, theirs, ours / theirs]);
        }
        table.push(&targets[0][0].workload.name, row);
    }
    Ok(table)
}

fn code_bytes(job: &Job) -> Result<f64> {
    let listing = succeed(tool("size").arg("-A").args(job.objects()))?.stdout;
    let code = listing.lines().filter(|line| line.starts_with(".text"));
    Ok(code.filter_map(|line| line.split_whitespace().nth(1)?.parse::<f64>().ok()).sum())
}
