//! Random IR through each pass alone, through random orders of passes and through the pipeline.
//! The verifier and the interpreter are the judges.
//!
//! ```text
//! JIB_SEEDS=0..200000 cargo test --release -p jib-midend --test random_ir -- --nocapture
//! JIB_SEEDS=0..5000 JIB_PASSES=sroa,gvn cargo test --release -p jib-midend --test random_ir
//! ```
//!
//! For each pass that fails, the report names the smallest failing seed and the rewrite that
//! bisection blames, and leaves the pass's input in a file.

mod counts;
mod generate;
mod judge;
mod trial;

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;
use jib_midend::{PASSES, Pass, find_pass};
use rayon::prelude::*;

use trial::{Failure, Step, Subject};

/// The slice that the test suite runs.
const DEFAULT_SEEDS: Range<u64> = 0..120;
/// How many seeds are run between two lines of progress.
const BATCH: usize = 1000;

#[test]
fn passes_keep_random_programs_valid_and_their_behaviour() {
    let seeds: Vec<u64> = seeds().collect();
    let chosen = chosen_passes();
    let mut failures: BTreeMap<&str, Vec<Failure>> = BTreeMap::new();
    let (mut done, mut defined_runs) = (0, 0);
    for batch in seeds.chunks(BATCH) {
        let results: Vec<_> =
            batch.par_iter().map(|&seed| try_seed(seed, chosen.as_deref())).collect();
        for (runs, found) in results {
            defined_runs += runs;
            found.into_iter().for_each(|f| failures.entry(f.step.name()).or_default().push(f));
        }
        done += batch.len();
        let count: usize = failures.values().map(Vec::len).sum();
        println!(
            "{done} of {} seeds, {defined_runs} runs to compare, {count} failures",
            seeds.len()
        );
    }
    for ((pass, event), count) in trial::REWRITES.lock().expect("the runs are over").iter() {
        println!("{count:>10} {pass}: {event}");
    }
    for failures in failures.values() {
        let smallest = failures.iter().min_by_key(|failure| failure.size()).expect("there is one");
        let seeds: Vec<u64> = failures.iter().map(|failure| failure.seed).take(12).collect();
        println!(
            "\n{}\n{} failures, first on the seeds {seeds:?}",
            smallest.report(),
            failures.len()
        );
    }
    assert!(failures.is_empty(), "these failed: {:?}", failures.keys());
    assert!(
        seeds.len() < 20 || defined_runs > 2 * seeds.len(),
        "most runs are undefined or endless"
    );
}

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("JIB_SEEDS") else { return DEFAULT_SEEDS };
    let bounds = text.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
    bounds.unwrap_or_else(|| panic!("JIB_SEEDS is '{text}', and not a range such as 0..1000"))
}

fn chosen_passes() -> Option<Vec<Step>> {
    let step = |name: &str| match name {
        "O2" => Step::Pipeline,
        _ => Step::Pass(
            find_pass(name).unwrap_or_else(|| panic!("JIB_PASSES: no pass is called '{name}'")),
        ),
    };
    Some(std::env::var("JIB_PASSES").ok()?.split(',').map(step).collect())
}

/// The number of runs that had a defined behaviour to compare with, and the failures.
fn try_seed(seed: u64, chosen: Option<&[Step]>) -> (usize, Vec<Failure>) {
    let mut subject = Subject::new(seed);
    let runs = subject.defined_runs();
    if let Some(steps) = chosen {
        return (runs, subject.apply(steps).err().into_iter().collect());
    }
    let mut failures: Vec<Failure> =
        subject.clone().apply(&[Step::Pipeline]).err().into_iter().collect();
    // Many passes only recognise canonical forms, and all must survive the others.
    if seed % 2 == 1 {
        let tidying = ["sroa", "instcombine", "simplifycfg"]
            .map(|name| Step::Pass(find_pass(name).expect("it exists")));
        if let Err(failure) = subject.apply(&tidying) {
            return (runs, vec![failure]);
        }
    }
    let mut rng = Rng::with_seed(!seed);
    let mut random_order = || -> Vec<&'static Pass> {
        (0..rng.usize(4..16)).map(|_| PASSES[rng.usize(..PASSES.len())]).collect()
    };
    for order in PASSES.iter().map(|&pass| vec![pass]).chain([random_order(), random_order()]) {
        let steps: Vec<Step> = order.into_iter().map(Step::Pass).collect();
        failures.extend(subject.clone().apply(&steps).err());
    }
    (runs, failures)
}
