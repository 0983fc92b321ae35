//! Holds `constraint-elimination` against LLVM's pass and against z3: it must fold every condition
//! that `opt-22` soundly folds, and none of its own folds may be wrong.
//!
//! ```text
//! JIB_SEEDS=0..20000 cargo test --release --test proofs -- --nocapture
//! ```

mod chains;
mod solver;
#[path = "../support/mod.rs"]
pub mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Range;

use fastrand::Rng;
use jib_ir::interp::{self, Trial};
use jib_ir::text::{self, Style};
use jib_ir::{Builder, Function, Linkage, Loc, Module, Op, Signature, SymbolData, Type};
use jib_midend::{Options, Runner, parse_passes};
use rayon::prelude::*;
use solver::{Question, Verdict};
use support::{Run, files_under, jibc, root, tool};

/// The slice that the test suite runs.
const DEFAULT_SEEDS: Range<u64> = 0..100;
/// How many functions go into one module.
const BATCH: usize = 50;
/// The interpreter is quicker than z3, so it gets this many functions for each seed.
const RUNS_PER_SEED: u64 = 4;
/// On how many inputs the interpreter runs a function that z3 is not asked about.
const INPUTS: usize = 60;
/// `void probe(i32 number, i1 condition)` shows what has become of a condition.
const PROBE: &str = "probe";

/// The conditions that are constants, by the name of their function and the number of their probe.
type Folds = BTreeMap<(String, i128), bool>;

#[derive(Debug, Default)]
struct Tally {
    ours: usize,
    theirs: usize,
    theirs_unsound: usize,
    /// Those that we lack, of conditions that are never reached or always poison.
    theirs_vacuous: usize,
    beyond_z3: usize,
    faults: Vec<String>,
}

#[test]
fn guard_chains_fold_soundly_and_wherever_llvm_folds_them() {
    let tallies: Vec<Tally> = seeds().par_chunks(BATCH).map(judge_chains).collect();
    let sum = |count: fn(&Tally) -> usize| tallies.iter().map(count).sum::<usize>();
    println!(
        "{} folds, of which z3 could not decide {}; opt-22 has {}, and we lack {} unsound and {} vacuous ones",
        sum(|tally| tally.ours),
        sum(|tally| tally.beyond_z3),
        sum(|tally| tally.theirs),
        sum(|tally| tally.theirs_unsound),
        sum(|tally| tally.theirs_vacuous)
    );
    report(tallies.iter().flat_map(|tally| tally.faults.clone()).collect());
    assert!(sum(|tally| tally.theirs) > seeds().len(), "the chains hardly decide anything");
    assert!(sum(|tally| tally.beyond_z3) * 20 < sum(|tally| tally.ours), "z3 gives up too often");
}

#[test]
fn loops_over_bytes_behave_the_same_after_folding() {
    interpret(
        chains::Shape::Loops,
        &["constraint-elimination", "constraint-elimination", "sccp", "jump-threading"],
    );
}

#[test]
fn calls_and_variables_behave_the_same_after_folding() {
    interpret(
        chains::Shape::Calls,
        &["ipsccp,constraint-elimination", "callsite-splitting,ipsccp,constraint-elimination"],
    );
}

#[test]
fn the_examples_lose_every_check_and_branch_that_llvm_takes() {
    let judge = |path: &std::path::PathBuf| {
        let emitted = jibc().args(["-O0", "--emit=ir", "-o", "-"]).arg(path).succeed().unwrap();
        let mut before =
            run(&text::read(&emitted.stdout).unwrap(), "sroa,instcombine,simplifycfg,gvn");
        probe_branches(&mut before);
        let (ours, theirs) = (run(&before, "constraint-elimination"), run_llvm(&before));
        let our_folds = folds(&ours);
        let missed = folds(&theirs).into_keys().filter(|probe| !our_folds.contains_key(probe));
        let mut faults: Vec<String> =
            missed.map(|probe| format!("{path:?}: only LLVM folds {probe:?}")).collect();
        let [ours, theirs] = [ours, theirs].map(|module| checks(&run(&module, "simplifycfg")));
        faults.extend(
            ours.difference(&theirs).map(|check| format!("{path:?}: only LLVM removes {check:?}")),
        );
        (checks(&before).len() - theirs.len(), faults)
    };
    let (removed, faults): (Vec<usize>, Vec<Vec<String>>) =
        files_under(&root().join("examples"), "c").par_iter().map(judge).unzip();
    report(faults.concat());
    assert!(removed.iter().sum::<usize>() > 0, "LLVM has not understood the checks");
}

/// Runs each function before and after one of these lists of passes.
fn interpret(shape: chains::Shape, lists: &[&str]) {
    let judge = |&seed: &u64| {
        let (source, passes) = (chains::module(&[seed], shape), lists[seed as usize % lists.len()]);
        let before = text::read(&source).unwrap_or_else(|error| panic!("{error}, in\n{source}"));
        let mut symbols = before.functions().map(Function::symbol);
        let function =
            symbols.find(|&symbol| before.symbols[symbol].linkage == Linkage::External).unwrap();
        let (after, mut rng) = (run(&before, passes), Rng::with_seed(seed));
        let difference = (0..INPUTS).find_map(|_| {
            let arguments = (0..3).map(|_| chains::telling_number(&mut rng, 8)).collect();
            interp::compare(&before, &after, function, &Trial { seed, arguments, step_limit: 600 })
                .err()
        });
        (
            folds(&after).len(),
            difference.map(|difference| format!("{passes}: {difference}\n{source}")),
        )
    };
    let seeds: Vec<u64> = seeds()
        .into_iter()
        .flat_map(|seed| seed * RUNS_PER_SEED..(seed + 1) * RUNS_PER_SEED)
        .collect();
    let (folded, faults): (Vec<usize>, Vec<Option<String>>) = seeds.par_iter().map(judge).unzip();
    report(faults.into_iter().flatten().collect());
    assert!(folded.iter().sum::<usize>() > folded.len(), "the passes hardly decide anything");
}

fn judge_chains(seeds: &[u64]) -> Tally {
    let source = chains::module(seeds, chains::Shape::Chain);
    let before = text::read(&source).unwrap_or_else(|error| panic!("{error}, in\n{source}"));
    let (ours, theirs) =
        (folds(&run(&before, "constraint-elimination")), folds(&run_llvm(&before)));
    let missed = theirs.iter().filter(|(probe, _)| !ours.contains_key(probe));
    let body = |name: &str| before.body(before.symbols.find(name).unwrap()).unwrap();
    let question = |((name, probe), &truth): (&(String, i128), &bool)| Question {
        func: body(name),
        probe: *probe,
        truth,
    };
    let fault = |what: &str, Question { func, probe, truth }| {
        format!(
            "{what} probe {probe} to {truth} in\n{}",
            text::print_function(&before, func, Style::Brief)
        )
    };
    let mut tally = Tally { ours: ours.len(), theirs: theirs.len(), ..Tally::default() };
    let claimed: Vec<Question> = ours.iter().map(question).collect();
    for (&claim, verdict) in claimed.iter().zip(solver::judge(&claimed)) {
        tally.beyond_z3 += usize::from(verdict == Verdict::Unknown);
        tally.faults.extend((verdict == Verdict::Refuted).then(|| fault("we wrongly fold", claim)));
    }
    for claim in missed.map(question) {
        match solver::judge(&[claim, Question { truth: !claim.truth, ..claim }])[..] {
            [Verdict::Proved, Verdict::Refuted] => {
                tally.faults.push(fault("only LLVM folds", claim))
            }
            [Verdict::Proved, Verdict::Proved] => tally.theirs_vacuous += 1,
            [Verdict::Refuted, _] => tally.theirs_unsound += 1,
            _ => {}
        }
    }
    tally
}

fn seeds() -> Vec<u64> {
    let Ok(text) = std::env::var("JIB_SEEDS") else { return DEFAULT_SEEDS.collect() };
    let bounds = text.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
    bounds
        .unwrap_or_else(|| panic!("JIB_SEEDS is '{text}', and not a range such as 0..1000"))
        .collect()
}

/// Fails with the shortest faults, if there are any.
fn report(mut faults: Vec<String>) {
    faults.sort_by_key(String::len);
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults[..faults.len().min(6)].join("\n")
    );
}

fn run(module: &Module, passes: &str) -> Module {
    let (mut module, options) =
        (module.clone(), Options { verify_each: true, ..Options::default() });
    Runner::new(&options).run(&mut module, &parse_passes(passes).unwrap());
    module
}

fn run_llvm(module: &Module) -> Module {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, module.to_string()).unwrap();
    let outcome =
        tool("opt-22").args(["-S", "-passes=constraint-elimination"]).arg(file.path()).succeed();
    text::read(&outcome.unwrap().stdout).unwrap()
}

fn probe_branches(module: &mut Module) {
    let signature = std::sync::Arc::new(Signature::new(&[Type::I32, Type::I1], Type::Void));
    let probe =
        module.symbols.add(PROBE, SymbolData::function(signature.clone(), Linkage::External));
    for func in module.functions_mut() {
        for (number, branch) in (0..).zip(func.all_insts().collect::<Vec<_>>()) {
            if let Op::Branch(condition) = *func.op(branch) {
                let (callee, number) = (func.address_of(probe), func.int(Type::I32, number));
                Builder::before(func, branch).call(callee, signature.clone(), &[number, condition]);
            }
        }
    }
}

fn folds(module: &Module) -> Folds {
    let probe = module.symbols.find(PROBE);
    let in_function = |func: &Function| -> Vec<((String, i128), bool)> {
        let calls =
            func.all_insts().filter(|&inst| probe.is_some() && func.direct_callee(inst) == probe);
        let fold = |call| {
            let [number, truth] = [1, 2].map(|index| func.as_int(func.operands(call)[index]));
            Some(((module.symbols.name(func.symbol()).into(), number?.signed()), !truth?.is_zero()))
        };
        calls.filter_map(fold).collect()
    };
    module.functions().flat_map(in_function).collect()
}

/// The line, the column and the kind of each check.
fn checks(module: &Module) -> BTreeSet<(u32, u32, jib_ir::CheckKind)> {
    let insts = module
        .functions()
        .flat_map(|func| func.all_insts().map(move |inst| (func.op(inst), func.loc(inst))));
    let check = |(op, loc): (&Op, Loc)| match *op {
        Op::Check(kind, _) => Some((loc.line, loc.column, kind)),
        _ => None,
    };
    insts.filter_map(check).collect()
}

#[test]
fn each_fold_has_a_reproducer_that_stands_alone_and_is_true() {
    let mut module =
        text::read(&chains::module(&Vec::from_iter(0..20), chains::Shape::Chain)).unwrap();
    let options = Options { reproducers: true, ..Options::default() };
    let mut runner = Runner::new(&options);
    runner.run(&mut module, &parse_passes("constraint-elimination").unwrap());
    let reproducers = runner.log.reproducer_module(&module);
    let is_true = |func: &&Function| match *func.op(func.terminator(func.entry())) {
        Op::Return(Some(result)) => func.as_int(result).is_some_and(|bit| !bit.is_zero()),
        _ => false,
    };
    let folded_again = run(&run_llvm(&reproducers), "constraint-elimination");
    let (all, again) =
        (reproducers.functions().count(), folded_again.functions().filter(is_true).count());
    // The others rest on the inputs of a phi, or on dead code.
    assert!(all > 20 && again * 10 > all * 7, "{again} of {all} are folded again");
}
