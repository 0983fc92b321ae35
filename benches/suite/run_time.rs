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
    /// Whether each compiler's build is set against its own without a profile.
    is_against_itself: bool,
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
        is_against_itself: false,
        title: "Checked, with a profile",
        ours: GUIDED,
        theirs: GUIDED,
    },
    Comparison {
        name: "checked",
        is_main: true,
        is_against_itself: false,
        title: "Checked, without a profile",
        ours: CHECKED,
        theirs: CHECKED,
    },
    Comparison {
        name: "unchecked",
        is_main: true,
        is_against_itself: false,
        title: "Unchecked, without a profile",
        ours: CHECKED.unchecked(),
        theirs: CHECKED.unchecked(),
    },
    Comparison {
        name: "goal",
        is_main: false,
        is_against_itself: false,
        title: "Checked against their unchecked, with a profile",
        ours: GUIDED,
        theirs: GUIDED.unchecked(),
    },
    Comparison {
        name: "native",
        is_main: false,
        is_against_itself: false,
        title: "Checked, with a profile, at -O3 -march=native",
        ours: NATIVE,
        theirs: NATIVE,
    },
    Comparison {
        name: "gain",
        is_main: false,
        is_against_itself: true,
        title: "Checked, with a profile, against the same compiler's plain build",
        ours: GUIDED,
        theirs: GUIDED,
    },
    Comparison {
        name: "instrumented",
        is_main: false,
        is_against_itself: true,
        title: "Checked, while gathering a profile, against the same compiler's plain build",
        ours: INSTRUMENTED,
        theirs: INSTRUMENTED,
    },
];

impl Comparison {
    fn builds(&self) -> [Build; 3] {
        [self.ours, self.theirs.by(Compiler::Gcc), self.theirs.by(Compiler::Clang)]
    }

    fn baselines(&self) -> impl Iterator<Item = Build> {
        let plain = self.builds().map(|build| build.with_profile(Profile::None));
        plain.into_iter().filter(|_| self.is_against_itself)
    }

    fn table(&self, group: &str, times: &[(&str, &Times)]) -> Table {
        let (unit, verdict) = match self.is_against_itself {
            true => (Unit::Ratio, "jibc / lower peer"),
            false => (Unit::Seconds, "jibc / faster peer"),
        };
        let columns = [("jibc", unit), ("gcc", unit), ("clang", unit), (verdict, Unit::Ratio)];
        let mut table = Table::new(format!("Run time of the {group}. {}", self.title), &columns);
        for (name, times) in times {
            let [jibc, gcc, clang] = self.builds().map(|build| match self.is_against_itself {
                true => times[&build] / times[&build.with_profile(Profile::None)],
                false => times[&build],
            });
            table.push(name, vec![jibc, gcc, clang, jibc / gcc.min(clang)]);
        }
        table
    }
}

pub type Times = IndexMap<Build, f64>;

/// Two tables for each comparison, of the examples and of the libraries, with a chart of the first.
pub fn tables(suite: &Suite, comparisons: &[&Comparison]) -> Result<Vec<Table>> {
    let builds = comparisons.iter().flat_map(|it| it.builds().into_iter().chain(it.baselines()));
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

pub fn measure(suite: &Suite, builds: &IndexSet<Build>) -> Result<Vec<Times>> {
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
