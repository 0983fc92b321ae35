//! Finds each function's counts, and turns them into weights, entry counts and special paths.

use std::path::{Component, Path};

use jib_ir::{Attributes, Function, Linkage, Module, Symbol};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::shape::Shape;
use super::values::{self, Targets};
use super::{FunctionProfile, Outline, Profile};
use crate::{PassContext, Runner};

/// How well a profile suits a module.
#[derive(Clone, Debug, Default)]
pub struct Fit {
    /// The functions that it has counts for.
    pub matched: Vec<Symbol>,
    /// Those that have changed since it was recorded.
    pub stale: Vec<Symbol>,
    /// Those that it does not know.
    pub missing: Vec<Symbol>,
}

/// Compares a profile with a module that no pass has touched.
pub fn fit(module: &Module, profile: &Profile) -> Fit {
    find_counts(module, profile).0
}

/// The counts of the functions that a profile matches in a module that no pass has touched. Their
/// blocks and edges are in the module's order.
pub fn counts_for(module: &Module, profile: &Profile) -> FxHashMap<Symbol, FunctionProfile> {
    let found = find_counts(module, profile).1;
    found.into_iter().map(|(symbol, (_, counts))| (symbol, counts)).collect()
}

/// Gives a module that no pass has touched the counts of a profile. Functions that the profile
/// does not match are left to estimates.
pub fn attach(module: &mut Module, profile: &Profile, runner: &mut Runner) -> Fit {
    let (fit, mut found) = find_counts(module, profile);
    found.retain(|&symbol, (_, counts)| {
        // Whether such a function compiles must not depend on the training.
        !module.symbols[symbol].attributes.contains(Attributes::DEMANDS_NO_CHECKS)
            && (counts.entry_count > 0 || !runner.options.is_training_partial)
    });
    module.hot_count = (!fit.matched.is_empty()).then(|| profile.hot_count());
    for (&symbol, (shape, counts)) in &found {
        let func = module.body_mut(symbol).expect("only bodies are matched");
        func.entry_count = Some(counts.entry_count);
        let mut rest = &counts.edge_counts[..];
        for &block in &shape.blocks {
            let own = rest.split_off(..func.edges(block).len()).unwrap_or_default();
            if own.iter().any(|&count| count > 0) {
                func.set_weights(block, own);
            }
        }
    }
    let targets = Targets::of(module, &values::address_taken(module));
    let has_run = |symbol: &Symbol| found.get(symbol).is_some_and(|it| it.1.entry_count > 0);
    let have_run: Vec<Symbol> = fit.matched.iter().copied().filter(has_run).collect();
    runner.module_pass = "pgo-instr-use";
    runner.edit_functions(module, &have_run, |func, cx| {
        let (shape, counts) = &found[&func.symbol()];
        let block_counts: FxHashMap<_, _> =
            shape.blocks.iter().copied().zip(counts.block_counts()).collect();
        keep_endless_loops_hot(func, cx, shape, counts);
        let runs: Vec<u64> =
            shape.sites.iter().map(|site| block_counts[&func.block_of(site.inst())]).collect();
        // Going backwards, each split moves only the instructions since the previous one.
        for ((&site, values), count) in shape.sites.iter().zip(&counts.values).zip(runs).rev() {
            values::specialize(func, cx, &targets, site, values, count);
        }
    });
    fit
}

/// Whether the attached counts show that a function's speed is of no account.
pub(crate) fn hardly_ran(func: &Function, cx: &PassContext) -> bool {
    /// A block that ran this often may well be hot on a larger input.
    const MAX_COUNT: u64 = 100;
    /// Nor may it come near the hot ones, however short the training was.
    const MAX_WARMTH: f64 = 0.25;
    match func.entry_count {
        Some(0) => true,
        Some(1..MAX_COUNT) if !cx.options.is_training_partial => {
            let frequencies = cx.frequencies(func);
            func.blocks().all(|block| {
                frequencies.count(func, block) < Some(MAX_COUNT)
                    && frequencies.warmth(func, block) < MAX_WARMTH
            })
        }
        _ => false,
    }
}

/// Weights cannot say how long a loop ran that only `exit` or `longjmp` left, so the entry count
/// makes up for it.
fn keep_endless_loops_hot(
    func: &mut Function,
    cx: &PassContext,
    shape: &Shape,
    counts: &FunctionProfile,
) {
    let blocks = counts.block_counts();
    let ends =
        blocks.iter().zip(&shape.outline.blocks).filter(|(_, block)| block.successors.is_empty());
    let returns = ends.fold(0u64, |sum, (&count, _)| sum.saturating_add(count));
    if returns < counts.entry_count.div_ceil(2)
        && let Some((&measured, &block)) = blocks.iter().zip(&shape.blocks).max()
    {
        let needed = measured as f64 / cx.frequencies(func).block(block).max(1.0);
        func.entry_count = Some(counts.entry_count.max(needed as u64));
    }
}

fn find_counts(
    module: &Module,
    profile: &Profile,
) -> (Fit, FxHashMap<Symbol, (Shape, FunctionProfile)>) {
    let mut by_name: FxHashMap<&str, Vec<&FunctionProfile>> = FxHashMap::default();
    profile
        .functions()
        .for_each(|counts| by_name.entry(&counts.outline.name).or_default().push(counts));
    let functions: Vec<&Function> = module.functions().collect();
    let shapes: Vec<Shape> = functions.par_iter().map(|func| Shape::of(module, func)).collect();
    let (mut fit, mut found) = (Fit::default(), FxHashMap::default());
    for (symbol, shape) in functions.into_iter().map(Function::symbol).zip(shapes) {
        let namesakes = by_name.get(&*shape.outline.name).map_or(&[][..], Vec::as_slice);
        let nearest = nearest_in_path(namesakes, &shape.outline);
        let same = nearest.iter().filter(|counts| {
            counts.outline.checksum == shape.outline.checksum
                && counts.outline.has_graph_of(&shape.outline)
        });
        let total = same.map(|&counts| counts.clone()).reduce(|mut total, more| {
            total.absorb(more);
            total
        });
        // A static function of the same name in another file is another function.
        let is_known = |counts: &&FunctionProfile| {
            module.symbols[symbol].linkage != Linkage::Internal
                || common_tail(&counts.outline, &shape.outline) > 0
        };
        match total {
            Some(counts) => {
                fit.matched.push(symbol);
                found.insert(symbol, (shape, counts));
            }
            None if nearest.iter().any(is_known) => fit.stale.push(symbol),
            None => fit.missing.push(symbol),
        }
    }
    (fit, found)
}

/// The records whose paths end most like the function's. If none even has its file's name, the
/// file may have been renamed, and all qualify.
fn nearest_in_path<'p>(
    records: &[&'p FunctionProfile],
    function: &Outline,
) -> Vec<&'p FunctionProfile> {
    let closeness = |record: &FunctionProfile| common_tail(&record.outline, function);
    let best = records.iter().map(|record| closeness(record)).max();
    records.iter().copied().filter(|record| Some(closeness(record)) == best).collect()
}

/// How many names two files' paths share at their ends.
fn common_tail(a: &Outline, b: &Outline) -> usize {
    let [a, b] = [a, b].map(|outline| {
        Path::new(&outline.file)
            .components()
            .rev()
            .take_while(|part| matches!(part, Component::Normal(_)))
    });
    a.zip(b).take_while(|(a, b)| a == b).count()
}
