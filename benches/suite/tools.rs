//! How fast `jibc pgo`, `jibc profile` and `jibc opt` are on the libraries, against LLVM's tools.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::Suite;
use crate::compilers::{Build, Compiler, Effort, Profile};
use crate::measure::{progress_bar, succeed};
use crate::support::{jibc, tool};
use crate::table::{Table, Unit};
use crate::workload::Workload;

const COLUMNS: [(&str, Unit); 3] =
    [("jibc", Unit::Seconds), ("LLVM", Unit::Seconds), ("times faster", Unit::Ratio)];

pub fn tables(suite: &Suite) -> Result<Vec<Table>> {
    suite.members("libraries").map(|workload| table(suite, workload)).collect()
}

fn table(suite: &Suite, workload: &Workload) -> Result<Table> {
    let (ours, theirs) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let (ours, theirs) = (ours.path(), theirs.path());
    let ir = ours.join("largest.ll");
    let largest =
        workload.sources.iter().max_by_key(|it| fs::metadata(it).map_or(0, |it| it.len()));
    let mut emit = Build::JIBC.with_effort(Effort::None).command(ours);
    succeed(emit.args(&workload.flags).args(largest).args(["--emit=ir", "-o"]).arg(&ir))?;

    let within = |mut command: Command, folder: &Path, arguments: &str| {
        command.args(arguments.split(' ')).current_dir(folder);
        command
    };
    let profile = |ours_says: &str, theirs_says: &str| {
        [within(jibc(), ours, ours_says), within(tool("llvm-profdata-22"), theirs, theirs_says)]
    };
    let opt = |passes: &str| {
        let arguments = format!("-passes={passes} -S largest.ll -o /dev/null");
        [
            within(jibc(), ours, &format!("opt {arguments}")),
            within(tool("opt-22"), ours, &arguments),
        ]
    };
    let races = [
        ("instrument, train and rebuild", [pgo(workload, ours), clang_pgo(workload, theirs)]),
        ("show the profile", profile("profile show profile", "show --all-functions profile")),
        (
            "merge it with itself",
            profile("profile merge profile profile -o sum", "merge profile profile -o sum"),
        ),
        ("read and print the largest file's IR", opt("verify")),
        ("optimise that IR", opt("default<O2>")),
    ];
    let mut table = Table::new(format!("The tools, on {}", workload.name), &COLUMNS);
    let bar = progress_bar("tools", races.len());
    for (task, commands) in races {
        let samples = suite.timer.race(&mut commands.map(|command| vec![command]), &bar)?;
        let [jibc, llvm] = [0, 1].map(|index| suite.timer.seconds(&samples[index]));
        table.push(task, vec![jibc, llvm, llvm / jibc]);
    }
    Ok(table)
}

/// Builds in one command, and leaves the profile in `folder`.
fn pgo(workload: &Workload, folder: &Path) -> Command {
    let build = Build::JIBC.with_profile(Profile::Use).link(workload, &workload.sources, folder);
    let mut command = jibc();
    command.arg("pgo").args(build.get_args()).arg("--").args(&workload.training);
    in_sequence(workload, &[command])
}

/// The same, in the four steps that clang takes.
fn clang_pgo(workload: &Workload, folder: &Path) -> Command {
    let clang = Build::JIBC.by(Compiler::Clang);
    let [first, last] = [Profile::Generate, Profile::Use]
        .map(|step| clang.with_profile(step).link(workload, &workload.sources, folder));
    let (mut train, mut merge) = (Command::new(folder.join("program")), tool("llvm-profdata-22"));
    train.args(&workload.training);
    merge.arg("merge").arg(folder.join("raw")).arg("-o").arg(folder.join("profile"));
    in_sequence(workload, &[first, train, merge, last])
}

/// One command that runs others in the workload's folder, and hides their progress reports.
fn in_sequence(workload: &Workload, steps: &[Command]) -> Command {
    let quoted = |step: &Command| {
        let words = [step.get_program()].into_iter().chain(step.get_args());
        shlex::try_join(words.map(|word| word.to_str().unwrap())).unwrap() + " 2>&1"
    };
    let mut shell = Command::new("sh");
    shell.arg("-ec").arg(steps.iter().map(quoted).collect::<Vec<_>>().join("\n"));
    shell.current_dir(&workload.folder);
    shell
}
