//! Unrolls a loop for the small number of rounds that a profile shows it to go, behind a test.
//!
//! ```text
//! for (k = 0; k < n; k++)          if (n == 3) s += a[0], s += a[1], s += a[2];
//!     s += a[k];             =>    else for (k = 0; k < n; k++) s += a[k];
//! ```
//!
//! The number needs no counter of its own: over many entries, only a loop that always goes round
//! equally often is likely to have a whole number as its mean.

use jib_ir::{Builder, Edge, Function};

use super::unroll::{unroll, unrolled_size};
use crate::analysis::evolution::{Clause, Conditions, Evolution};
use crate::analysis::{Cycle, Cycles, Frequencies};
use crate::transform::{Expander, Kernels, Loop};
use crate::{Event, Pass, PassContext, Threshold};

pub(crate) const PASS: Pass = Pass::function("loop-usual-trips", run).with_thresholds(&[SIZE]);

/// What the unrolled copy may cost.
const SIZE: Threshold = Threshold { name: "loop-usual-trips-size", default: 160 };
/// In a longer loop the counting matters little, and the bound is more likely the input's size.
const ROUNDS: std::ops::RangeInclusive<f64> = 1.0..=8.0;
/// The mean of fewer entries may be whole by chance.
const MIN_ENTRIES: f64 = 500.0;
const TOLERANCE: f64 = 1e-4;
/// The next input may well have another bound, so the loop itself must not come to look cold.
const WEIGHTS: [u64; 2] = [15, 1];

struct Plan<'k> {
    lp: &'k Loop,
    exit: Edge,
    rounds: u32,
    conditions: Conditions,
    expander: Expander,
}

fn run(func: &mut Function, cx: &mut PassContext) {
    if func.entry_count.is_none() || cx.options.optimize_size {
        return;
    }
    let frequencies = cx.frequencies(func);
    let is_wanted = |func: &Function, cycles: &Cycles, cycle: Cycle| {
        cycles.children(cycle).is_empty()
            && usual_rounds(func, &frequencies, cycles, cycle).is_some()
    };
    let Some(kernels) = Kernels::prepare(func, cx, is_wanted) else { return };
    let plans: Vec<Plan> =
        kernels.innermost().filter_map(|lp| plan(func, cx, &kernels, lp)).collect();
    for Plan { lp, exit, rounds, conditions, mut expander } in plans {
        if cx.permit(Event::Other("loops unrolled for their usual count"), lp.loc(func)) {
            let (general, usual) = (lp.copy(func).0, func.split_edge(lp.entry_edge()));
            let mut builder = Builder::at_end(func, lp.preheader);
            let is_usual = expander.all_hold(&mut builder, conditions.clauses());
            builder.branch(is_usual, usual, general);
            func.set_weights(lp.preheader, &WEIGHTS);
            unroll(func, &Loop { preheader: usual, ..lp.clone() }, exit, rounds);
        }
    }
}

/// How often a hot loop takes its back edge each time that it is entered, if that seems fixed.
fn usual_rounds(
    func: &Function,
    frequencies: &Frequencies,
    cycles: &Cycles,
    cycle: Cycle,
) -> Option<u32> {
    let header = cycles.header(cycle);
    let trips = frequencies.trip_count(header);
    let (entries, rounds) = (frequencies.count(func, header)? as f64 / trips, trips.round() - 1.0);
    let is_fixed = entries >= MIN_ENTRIES && (trips - trips.round()).abs() < TOLERANCE;
    (is_fixed && ROUNDS.contains(&rounds) && frequencies.is_hot(func, header))
        .then_some(rounds as u32)
}

fn plan<'k>(
    func: &Function,
    cx: &PassContext,
    kernels: &Kernels,
    lp: &'k Loop,
) -> Option<Plan<'k>> {
    let frequencies = cx.frequencies(func);
    let rounds = usual_rounds(func, &frequencies, &kernels.cycles, lp.cycle)?;
    let mut evolution = Evolution::new(func, kernels, lp);
    let trips = evolution.trips(lp).filter(|trips| trips.last.as_constant().is_none())?;
    let ends_by_count = frequencies.edge(trips.exit) > 0.99 * frequencies.block(lp.preheader);
    if !ends_by_count || unrolled_size(func, cx.module, kernels, lp, rounds) > cx.threshold(SIZE) {
        return None;
    }
    let surplus = trips.last.clone() - (i128::from(rounds) - 1);
    let claims = trips.needs.iter().cloned().chain([surplus.clone(), -surplus]);
    let mut conditions = Conditions::default();
    conditions.add(&mut evolution, claims.map(Clause::of).collect())?;
    Some(Plan { lp, exit: trips.exit, rounds, conditions, expander: Expander::new(&evolution) })
}
