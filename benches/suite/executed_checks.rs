//! How many checks each example executes: unoptimised, after `opt-22 -O2` and after our `-O2`.
//!
//! All three are IR in which a check is a branch to a block that traps. Each such branch gets a
//! counter, and clang builds the result as it is. A test ahead of a loop, or one for several lanes
//! that falls back on a checked loop, leads to no trap itself and is not counted.

use std::collections::HashSet;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::Suite;
use crate::measure::{progress_bar, succeed};
use crate::support::{jibc, root, tool};
use crate::table::{Table, Unit};
use crate::workload::Workload;

const COUNTER: &str = r#"#include <stdio.h>
static unsigned long count;
void count_check(void) { count++; }
__attribute__((destructor)) static void report(void) { fprintf(stderr, "%lu", count); }
"#;

pub fn tables(suite: &Suite) -> Result<Vec<Table>> {
    let examples: Vec<&Workload> = suite.members("examples").collect();
    let bar = progress_bar("counting", examples.len());
    let rows: Vec<Vec<f64>> =
        examples.par_iter().map(|it| counts(it).inspect(|_| bar.inc(1))).collect::<Result<_>>()?;
    let columns = ["unoptimised", "opt-22 -O2", "jibc -O2"].map(|name| (name, Unit::Count));
    let mut table = Table::new("Checks executed on the training input", &columns);
    let totals =
        (0..columns.len()).map(|column| rows.iter().map(|row| row[column]).sum()).collect();
    examples.iter().zip(rows).for_each(|(example, row)| table.push(&example.name, row));
    table.push("**total**", totals);
    Ok(if examples.is_empty() { Vec::new() } else { vec![table] })
}

fn counts(example: &Workload) -> Result<Vec<f64>> {
    let folder = tempfile::tempdir()?;
    let [ir, counter, program] =
        ["program.ll", "counter.c", "program"].map(|name| folder.path().join(name));
    let emit = |level: &str| {
        let mut command = jibc();
        command
            .args([level, "-w", "--emit=ir", "-o", "-"])
            .args(&example.flags)
            .args(&example.sources);
        succeed(&mut command).map(|outcome| outcome.stdout)
    };
    let unoptimised = emit("-O0")?;
    fs::write(&ir, &unoptimised)?;
    fs::write(&counter, COUNTER)?;
    let by_llvm = succeed(tool("opt-22").args(["-S", "-O2"]).arg(&ir))?.stdout;
    let (mut counts, mut outputs) = (Vec::new(), HashSet::new());
    for text in [unoptimised, by_llvm, emit("-O2")?] {
        fs::write(&ir, with_counters(&text))?;
        // No check fails, so the functions that would report it may stay undefined.
        let link = ["-w", "-no-pie", "-Wl,--unresolved-symbols=ignore-all", "-lm", "-o"];
        succeed(
            tool("clang-22")
                .args([&ir, &counter, &root().join("runtime/c/side_stack.c")])
                .args(link)
                .arg(&program),
        )?;
        let outcome =
            succeed(Command::new(&program).args(&example.training).current_dir(&example.folder))?;
        counts.push(
            outcome.stderr.parse().with_context(|| format!("{} gives no count", example.name))?,
        );
        outputs.insert(outcome.stdout);
    }
    ensure!(outputs.len() == 1, "the builds of {} print different things", example.name);
    Ok(counts)
}

/// The IR with a call before each conditional branch that may lead straight to a trap.
fn with_counters(ir: &str) -> String {
    let mut counted = String::new();
    for function in ir.split_inclusive("\n}\n") {
        let traps = trapping_blocks(function);
        for line in function.lines() {
            let mut targets =
                line.split("label %").skip(1).filter_map(|rest| rest.split([',', ' ']).next());
            if line.starts_with("  br i1 ") && targets.any(|target| traps.contains(target)) {
                counted += "  call void @count_check()\n";
            }
            counted.extend([line, "\n"]);
        }
    }
    counted + "declare void @count_check()\n"
}

/// The labels of the blocks that report a failed check, or only jump to one that does.
fn trapping_blocks(function: &str) -> HashSet<&str> {
    let (mut traps, mut jumps, mut label) = (HashSet::new(), Vec::new(), "");
    for line in function.lines() {
        if !line.starts_with(' ')
            && let Some((name, _)) = line.split_once(':')
        {
            label = name;
        } else if line.contains("call void @jib.trap.") {
            traps.insert(label);
        } else if let Some(target) = line.strip_prefix("  br label %") {
            jumps.extend(target.split(',').next().map(|target| (label, target)));
        }
    }
    jumps.retain(|(_, target)| traps.contains(target));
    traps.into_iter().chain(jumps.into_iter().map(|(from, _)| from)).collect()
}
