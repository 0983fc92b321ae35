//! How fast sources become objects: `jibc` with its checks, against the peers without theirs.

use anyhow::Result;

use crate::Suite;
use crate::build::{Job, prepare};
use crate::compilers::{Build, Compiler, Effort, Profile};
use crate::measure::{Sample, progress_bar};
use crate::table::{Table, Unit};

const LEVELS: [(&str, Build); 3] = [
    ("-O2", Build::JIBC),
    ("-O2 with a profile", Build::JIBC.with_profile(Profile::Use)),
    ("-O0", Build::JIBC.with_effort(Effort::None)),
];

const COLUMNS: [(&str, Unit); 8] = [
    ("jibc", Unit::Seconds),
    ("gcc", Unit::Seconds),
    ("clang", Unit::Seconds),
    ("times faster", Unit::Ratio),
    ("in processor time", Unit::Ratio),
    ("jibc MB", Unit::Count),
    ("gcc MB", Unit::Count),
    ("clang MB", Unit::Count),
];

pub fn tables(suite: &Suite) -> Result<Vec<Table>> {
    let mut tables = Vec::new();
    for group in suite.groups() {
        for (level, ours) in LEVELS {
            let title = format!("Compile time and peak memory for the {group} at {level}");
            tables.push(measure(suite, group, ours, Table::new(title, &COLUMNS))?);
        }
    }
    Ok(tables)
}

fn measure(suite: &Suite, group: &str, ours: Build, mut table: Table) -> Result<Table> {
    let builds = [ours, ours.unchecked().by(Compiler::Gcc), ours.unchecked().by(Compiler::Clang)];
    let jobs: Vec<[Job; 3]> =
        suite.members(group).map(|it| builds.map(|build| Job::new(it, build))).collect();
    if ours.profile == Profile::Use {
        prepare(&jobs.iter().flatten().collect::<Vec<_>>(), Job::make_program)?;
    }
    let bar = progress_bar("compiling", jobs.len());
    for jobs in &jobs {
        let mut commands = jobs.iter().map(Job::compile_commands).collect::<Result<Vec<_>>>()?;
        let samples = suite.timer.race(&mut commands, &bar)?;
        let column = |read: &dyn Fn(&Sample) -> f64| [0, 1, 2].map(|index| read(&samples[index]));
        let speedup = |[jibc, gcc, clang]: [f64; 3]| gcc.min(clang) / jibc;
        let times = column(&|sample| suite.timer.seconds(sample));
        let speedups = [speedup(times), speedup(column(&|sample| sample.cpu))];
        let row = [&times[..], &speedups, &column(&|sample| sample.memory)].concat();
        table.push(&jobs[0].workload.name, row);
    }
    Ok(table)
}
