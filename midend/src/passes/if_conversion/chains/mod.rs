//! Works out all tests of a chain and branches once, where a profile shows the whole to be easier
//! to predict than its parts.
//!
//! ```text
//! if (a[i] || (check(j < 32), b[j]))          if (j >= 32) the original tests
//!     continue;                         =>    else if (a[i] | b[j]) continue;
//! ```
//!
//! The copy has no effect and no flags. A check that would fail in it may never have been reached,
//! so the original decides. A load stays inside its object whatever the earlier tests say, or else
//! reads a dummy slot once one of them has failed.

mod merge;
mod reach;

use cranelift_entity::EntitySet;
use jib_ir::{Block, CheckTest, Function, Inst, Op, Type, Value};

use super::MISS_COST;
use super::conditions::Pair;
use super::odds::{measured_chance, miss_rate};
use crate::analysis::{Effort, Prover, cost};
use crate::{Event, Pass, PassContext};
use reach::Reach;

pub(crate) const PASS: Pass = Pass::function("merge-test-chains", run);

const MAX_LINKS: usize = 5;
const MAX_LINK_INSTS: usize = 16;
/// No later round waits for the needless work, so it costs only this part of its instructions.
const EXPOSED: f64 = 0.5;
/// What it takes to join one more condition, and to choose a load's address.
const JOINING_COST: f64 = 1.0;
const REDIRECTING_COST: f64 = 5.0;
/// The instructions that merging must save, since a predictor does better than the bias suggests.
const MIN_GAIN: f64 = 4.0;

/// Branches in a row, each of which may leave for one shared target.
struct Chain {
    pairs: Vec<Pair>,
    /// The chance of passing them all.
    through: f64,
    /// The loads that may be outside their objects.
    redirected: Vec<Inst>,
    /// The values from before the chain that may be poison, sorted.
    untrusted: Vec<Value>,
}

fn run(func: &mut Function, cx: &mut PassContext) {
    if func.entry_count.is_none() || cx.options.optimize_size {
        return;
    }
    let (frequencies, mut prover) = (cx.frequencies(func), None);
    let (mut chains, mut taken): (Vec<Chain>, EntitySet<Block>) = Default::default();
    for head in func.reverse_postorder() {
        if taken.contains(head) || !frequencies.is_hot(func, head) {
            continue;
        }
        let pairs = pairs_from(func, head);
        if best_prefix(func, cx, &pairs, &[]).is_none() {
            continue;
        }
        let prover = prover.get_or_insert_with(|| Prover::new(func, cx, Effort::Glance));
        let redirected = Reach::new(func, prover, &pairs).unsafe_loads(cx.module);
        let Some((length, through)) = best_prefix(func, cx, &pairs, &redirected) else { continue };
        let pairs = pairs[..length].to_vec();
        taken.extend(links(&pairs));
        let untrusted = Reach::new(func, prover, &pairs).untrusted();
        chains.push(Chain { pairs, through, redirected, untrusted });
    }
    drop(prover);
    // A later chain may read what an earlier one defines, by a name that merging would change.
    for chain in chains.iter().rev() {
        let branch = func.terminator(chain.pairs[0].onward.from);
        if cx.permit(Event::Other("chains of tests merged"), func.loc(branch)) {
            chain.merge(func);
        }
    }
}

/// The blocks of all tests but the first.
fn links(pairs: &[Pair]) -> impl Iterator<Item = Block> {
    pairs.iter().map(|pair| pair.through.from)
}

fn pairs_from(func: &Function, head: Block) -> Vec<Pair> {
    let can_run_ahead = |inst: Inst| match *func.op(inst) {
        Op::Load { volatile, .. } => !volatile && matches!(func.ty(inst.value()), Type::Scalar(_)),
        Op::Check(kind, _) => kind.test() != CheckTest::QuotientFits,
        _ => func.is_speculatable(inst),
    };
    let can_be_copied = |pair: &Pair| {
        let mut insts = func.body(pair.through.from);
        insts.by_ref().take(MAX_LINK_INSTS).all(can_run_ahead) && insts.next().is_none()
    };
    let next =
        |last: &Pair| Pair::at(func, last.through.from).filter(|it| it.onward == last.through);
    std::iter::successors(Pair::at(func, head), next)
        .take(MAX_LINKS)
        .take_while(can_be_copied)
        .collect()
}

/// How many links are best merged, if any, and the chance of passing them.
fn best_prefix(
    func: &Function,
    cx: &PassContext,
    pairs: &[Pair],
    redirected: &[Inst],
) -> Option<(usize, f64)> {
    let mut reached = measured_chance(func, pairs.first()?.onward)?;
    let (mut misses, mut waste, mut best) = (miss_rate(reached), 0.0, (MIN_GAIN, None));
    for (length, pair) in (1..).zip(pairs) {
        let Some(chance) = measured_chance(func, pair.through) else { break };
        let link = pair.through.from;
        let redirections = func.body(link).filter(|inst| redirected.contains(inst)).count();
        waste += f64::from(cost::block_size(func, link)) * (1.0 - reached) * EXPOSED
            + JOINING_COST
            + REDIRECTING_COST * redirections as f64;
        misses += reached * miss_rate(chance);
        reached *= chance;
        let gain = (misses - miss_rate(reached)) * f64::from(cx.threshold(MISS_COST)) - waste;
        if gain > best.0 {
            best = (gain, Some((length, reached)));
        }
    }
    best.1
}
