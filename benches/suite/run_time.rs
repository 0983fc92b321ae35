//! How fast the programs run. Each is trained on one input and timed on another, and all its
//! builds must print the same.

use std::fs;

use anyhow::{Result, ensure};
use indexmap::{IndexMap, IndexSet};

use crate::build::{Job, prepare};
use crate::compilers::{Build, Compiler, Effort, Profile};
use crate::measure::progress_bar;
use crate::table::{Table, Unit};
use crate::{Suite, chart};

/// One build by `jibc`, against one by each peer.
pub struct Comparison {
    pub name: &'static str,
    /// Whether it belongs to the group `run`.
    pub is_main: bool,
    title: &'static str,
    ours: Build,
    theirs: Build,
}

const CHECKED: Build = Build::JIBC;
const GUIDED: Build = CHECKED.with_profile(Profile::Use);
const INSTRUMENTED: Build = CHECKED.with_profile(Profile::Generate);
const NATIVE: Build = GUIDED.with_effort(Effort::Native);

pub const COMPARISONS: &[Comparison] = &[
    Comparison {
        name: "pgo",
        is_main: true,
        title: "Checked, with a profile",
        ours: GUIDED,
        theirs: GUIDED,
    },
    Comparison {
        name: "checked",
        is_main: true,
        title: "Checked, without a profile",
        ours: CHECKED,
        theirs: CHECKED,
    },
    Comparison {
        name: "unchecked",
        is_main: true,
        title: "Unchecked, without a profile",
        ours: CHECKED.unchecked(),
        theirs: CHECKED.unchecked(),
    },
    Comparison {
        name: "goal",
        is_main: false,
        title: "Checked against their unchecked, with a profile",
        ours: GUIDED,
        theirs: GUIDED.unchecked(),
    },
    Comparison {
        name: "native",
        is_main: false,
        title: "Checked, with a profile, at -O3 -march=native",
        ours: NATIVE,
        theirs: NATIVE,
    },
    Comparison {
        name: "instrumented",
        is_main: false,
        title: "Checked, while gathering a profile",
        ours: INSTRUMENTED,
        theirs: INSTRUMENTED,
    },
];

impl Comparison {
    fn builds(&self) -> [Build; 3] {
        [self.ours, self.theirs.by(Compiler::Gcc), self.theirs.by(Compiler::Clang)]
    }

    /// An instrumented build is also set against the plain one.
    fn baseline(&self) -> Option<Build> {
        (self.ours.profile == Profile::Generate).then_some(CHECKED)
    }

    fn table(&self, group: &str, times: &[(&str, &Times)]) -> Table {
        let mut columns = ["jibc", "gcc", "clang"].map(|name| (name, Unit::Seconds)).to_vec();
        columns.extend(self.baseline().map(|_| ("jibc / its plain build", Unit::Ratio)));
        columns.push(("jibc / faster peer", Unit::Ratio));
        let mut table = Table::new(format!("Run time of the {group}. {}", self.title), &columns);
        for (name, times) in times {
            let [jibc, gcc, clang] = self.builds().map(|build| times[&build]);
            let slowdown = self.baseline().map(|plain| jibc / times[&plain]);
            let row = [jibc, gcc, clang].into_iter().chain(slowdown).chain([jibc / gcc.min(clang)]);
            table.push(name, row.collect());
        }
        table
    }
}

type Times = IndexMap<Build, f64>;

/// Two tables for each comparison, of the examples and of the libraries, with a chart of the first.
pub fn tables(suite: &Suite, comparisons: &[&Comparison]) -> Result<Vec<Table>> {
    let builds = comparisons.iter().flat_map(|it| it.builds().into_iter().chain(it.baseline()));
    let times = measure(suite, &builds.collect())?;
    let mut tables = Vec::new();
    for comparison in comparisons {
        for group in suite.groups() {
            let members = suite.workloads.iter().zip(&times).filter(|(it, _)| it.group() == group);
            let rows: Vec<_> = members.map(|(it, times)| (it.name.as_str(), times)).collect();
            let table = comparison.table(group, &rows);
            let file = format!("{}-{group}.svg", comparison.name);
            fs::write(suite.output.join(file), chart::ratios(&table))?;
            tables.push(table);
        }
    }
    Ok(tables)
}

fn measure(suite: &Suite, builds: &IndexSet<Build>) -> Result<Vec<Times>> {
    let jobs_of = |workload| builds.iter().map(|&build| Job::new(workload, build)).collect();
    let jobs: Vec<Vec<Job>> = suite.workloads.iter().map(jobs_of).collect();
    prepare(&jobs.iter().flatten().collect::<Vec<_>>(), Job::make_program)?;

    let bar = progress_bar("running", jobs.len());
    let time = |jobs: &Vec<Job>| {
        let mut runs: Vec<_> = jobs.iter().map(|job| vec![job.run(&job.workload.timing)]).collect();
        let samples = suite.timer.race(&mut runs, &bar)?;
        for (job, sample) in jobs.iter().zip(&samples) {
            let (name, first) = (&job.workload.name, jobs[0].build);
            let is_right = sample.stdout == samples[0].stdout;
            ensure!(
                is_right,
                "{name} prints one thing as {first:?} and another as {:?}",
                job.build
            );
        }
        Ok(builds.iter().copied().zip(samples.iter().map(|it| suite.timer.seconds(it))).collect())
    };
    jobs.iter().map(time).collect()
}
