//! Runs several rounds of a loop at once, one in each lane of a vector, checks included.
//!
//! ```text
//! for (i = 0; i < n; i++)        while 8 rounds are left:
//!     check(a[i] + b[i]),    =>      x = a[i..i+8] + b[i..i+8]
//!     c[i] = a[i] + b[i];            if any lane may overflow: run 8 rounds of the original
//!                                    else c[i..i+8] = x
//!                                the original loop does the rest
//! ```
//!
//! A vector round has no effect until all its tests have passed, and stores last. Whatever it
//! cannot do (a failing check, an exit, a call, a rare path) it leaves to the original loop, which
//! replays the same rounds; so traps are exact. A lane that the original might never have reached
//! loads only from an object of known size, or from the page that the first lane reads.
//!
//! Sums of floats are never reordered. Where that or the layout of an array rules out an inner
//! loop, the loop around it is tried, whose lanes then run the inner loop in step.

mod cost;
mod emit;
mod passed_over;
mod plan;
mod splice;
mod vector_loop;

use jib_ir::{Edge, Function, Op};

use super::context::LoopContext;
use crate::analysis::{Cycle, Cycles, Frequencies};
use crate::transform::{Kernels, Loop};
use crate::{Event, Pass, PassContext};
use plan::Plan;
use vector_loop::VectorLoop;

pub(crate) const PASS: Pass = Pass::function("loop-vectorize", run);

/// Why a loop cannot be vectorised, in words that complete a remark.
type Obstacle = &'static str;

/// The bytes of a vector register.
const REGISTER_BYTES: u32 = 16;
/// Vector code must be this much faster, by estimate, to make up for its set-up and remainder.
const MIN_SPEEDUP: f64 = 1.25;
/// A loop that fills so many registers is long.
const LONG_LOOP: f64 = 32.0;

fn run(func: &mut Function, cx: &mut PassContext) {
    let excuses = if cx.options.remarks { passed_over::excuses(func, cx) } else { Vec::new() };
    let kernels = Kernels::prepare(func, cx, may_vectorize);
    for (header, loc, excuse) in excuses {
        let lp = kernels.as_ref().and_then(|all| all.get(all.cycles.headed_by(header)?));
        if !lp.is_some_and(|lp| lp.deserves_growth) {
            cx.note(Event::NotVectorized, loc, || excuse.to_owned());
        }
    }
    let Some(kernels) = kernels else { return };
    let (frequencies, context) = (cx.frequencies(func), LoopContext::new(func, cx, &kernels));
    let choices: Vec<(&Loop, Vec<Result<Plan, Obstacle>>)> = (kernels.innermost())
        .filter(|lp| lp.deserves_growth)
        .map(|lp| (lp, plans_for(&context, lp)))
        .collect();
    for (inner, plans) in choices {
        let mut obstacles = Vec::new();
        let is_done = plans.into_iter().any(|plan| {
            plan.and_then(|plan| vectorize(func, cx, &frequencies, &plan))
                .map_err(|obstacle| obstacles.push(obstacle))
                .is_ok()
        });
        if !is_done {
            cx.note(Event::NotVectorized, inner.loc(func), || obstacles[0].to_owned());
        }
    }
}

fn may_vectorize(func: &Function, cycles: &Cycles, cycle: Cycle) -> bool {
    let is_counted = |edge: Edge| matches!(func.op(func.terminator(edge.from)), Op::Branch(_));
    func.phis(cycles.header(cycle)).next().is_some()
        && cycles.back_edges(func, cycle).all(is_counted)
}

/// What to try for an innermost loop, best first.
fn plans_for<'k>(
    context: &LoopContext<'_, 'k>,
    inner: &'k Loop,
) -> Vec<Result<Plan<'k>, Obstacle>> {
    let kernels = context.kernels;
    let own = Plan::of(context, inner);
    if own.as_ref().is_ok_and(Plan::is_contiguous) {
        return vec![own];
    }
    let is_alone_in =
        |outer: &&Loop| kernels.children(outer).filter(|lp| lp.deserves_growth).count() == 1;
    let outer =
        kernels.parent(inner).filter(is_alone_in).and_then(|outer| Plan::of(context, outer).ok());
    match outer {
        Some(outer) if outer.is_contiguous() && own.is_ok() => vec![Ok(outer), own],
        outer => std::iter::once(own).chain(outer.map(Ok)).collect(),
    }
}

/// Writes the vector loop beside the original, prices it, and splices it in or removes it.
fn vectorize(
    func: &mut Function,
    cx: &mut PassContext,
    frequencies: &Frequencies,
    plan: &Plan,
) -> Result<(), Obstacle> {
    let trial = VectorLoop::emit(func, plan, plan.max_lanes.min(4))?;
    let lanes = lanes_for(func, frequencies, plan, &trial);
    trial.discard(func);
    let vector = VectorLoop::emit(func, plan, lanes?)?;
    let price = cost::of_vector_round(func, frequencies, plan, &vector, cx.options.vectors);
    let speedup = cost::of_scalar_round(func, frequencies, plan) * f64::from(vector.lanes) / price;
    let reason = || {
        format!(
            "{} rounds at once{}",
            vector.lanes,
            if plan.may_stop { ", with checks tested in all lanes" } else { "" }
        )
    };
    if speedup < MIN_SPEEDUP || !cx.permit_because(Event::Vectorized, plan.lp.loc(func), reason) {
        vector.discard(func);
        return Err("vector code would not be faster");
    }
    for inst in plan.body.insts(func) {
        let Op::Check(kind, _) = *func.op(inst) else { continue };
        let (event, reason) = match plan.settled_checks.contains(&inst) {
            true => (Event::CheckHoisted(kind), "a test ahead of the vector loop stands in for it"),
            false => (Event::CheckVectorized(kind), ""),
        };
        cx.note(event, func.loc(inst), || reason.to_owned());
    }
    splice::splice(func, plan, vector, frequencies.trip_count(plan.lp.header));
    Ok(())
}

/// Enough lanes to fill two registers with the widest values, which hides latency and loop
/// overhead, unless the loop is too short for that. Four, if the longer remainder will not matter.
fn lanes_for(
    func: &Function,
    frequencies: &Frequencies,
    plan: &Plan,
    trial: &VectorLoop,
) -> Result<u8, Obstacle> {
    let widest = trial.widest_lane(func).ok_or("nothing in it would be done on vectors")?;
    let one_register = (REGISTER_BYTES / widest).min(plan.max_lanes.into());
    let known_trips = (plan.count.as_constant().map(|count| count as f64))
        .or(func.entry_count.map(|_| frequencies.trip_count(plan.lp.header)));
    let suits_four = match plan.count.as_constant() {
        Some(count) if count % i128::from(4 * one_register) == 0 => true,
        _ => known_trips.is_some_and(|trips| trips >= LONG_LOOP * f64::from(one_register)),
    };
    let has_room = trial.vector_count(func) <= if plan.is_outer { 16 } else { 24 };
    let registers = if has_room && (plan.is_outer || suits_four) { 4 } else { 2 };
    let fits = |&lanes: &u32| {
        let rounds_wanted = if lanes == one_register { 1.5 } else { 4.0 };
        lanes >= 2
            && lanes <= plan.max_lanes.into()
            && known_trips.is_none_or(|trips| {
                trips >= rounds_wanted * f64::from(lanes)
                    || plan.count.as_constant().is_some_and(|c| c % i128::from(lanes) == 0)
            })
    };
    let options = [registers, 2, 1].map(|registers| one_register * registers);
    options.into_iter().find(fits).map(|lanes| lanes as u8).ok_or("it goes round too few times")
}
