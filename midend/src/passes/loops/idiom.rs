//! Replaces a loop that only fills or copies memory by `memset` or `memcpy`.
//!
//! ```text
//! for (i = 0; i < n; i++) a[i] = 0;      =>      memset(a, 0, 4 * n)
//! ```

use jib_ir::{Block, Builder, Const, Edge, Function, Inst, Intrinsic, Type, Value};

use crate::analysis::alias::Aliases;
use crate::analysis::evolution::{Evolution, Poly};
use crate::analysis::{Cycle, Cycles, plain_access};
use crate::profile::counter;
use crate::transform::{Expander, Kernels, Loop, fold_to_edge};
use crate::{Event, Pass, PassContext};

pub(crate) const PASS: Pass = Pass::function("loop-idiom", run);

/// With a profile, a loop that handles fewer bytes than this beats a call.
const MIN_BYTES: f64 = 48.0;

struct Plan {
    exit: Edge,
    store: Inst,
    expander: Expander,
    to: Poly,
    source: Source,
    bytes: Poly,
    /// The counts, which must add as much as in all rounds.
    counts: Vec<Inst>,
    rounds: Poly,
}

enum Source {
    /// A value whose low byte is every byte.
    Fill(Value),
    Copy(Poly),
}

fn run(func: &mut Function, cx: &mut PassContext) {
    // The C library's own functions may be written with such loops.
    if matches!(cx.module.symbols.name(func.symbol()), "memset" | "memcpy" | "memmove") {
        return;
    }
    let is_wanted = |func: &Function, cycles: &Cycles, cycle: Cycle| {
        cycles.blocks(cycle).len() == 1 && only_store(func, cycles.header(cycle)).is_some()
    };
    let Some(kernels) = Kernels::prepare(func, cx, is_wanted) else { return };
    let (frequencies, aliases) = (cx.frequencies(func), Aliases::new(cx.module));
    let plans: Vec<(&Loop, Plan)> = kernels
        .innermost()
        .filter_map(|lp| Some((lp, plan(&mut Evolution::new(func, &kernels, lp), &aliases)?)))
        .collect();
    for (lp, plan) in plans {
        let width = func.ty(func.operands(plan.store)[1]).bytes() as f64;
        let is_short =
            func.entry_count.is_some() && frequencies.trip_count(lp.header) * width < MIN_BYTES;
        if !is_short && cx.permit(Event::Other("loops made block operations"), lp.loc(func)) {
            apply(func, plan);
        }
    }
}

/// The store that is the only effect of a block, counts apart.
fn only_store(func: &Function, block: Block) -> Option<Inst> {
    let mut effects =
        func.body(block).filter(|&inst| func.op(inst).has_effect() && !func.op(inst).is_count());
    effects.next().filter(|&store| plain_access(func, store).is_some() && effects.next().is_none())
}

fn plan(evolution: &mut Evolution, aliases: &Aliases) -> Option<Plan> {
    let (func, lp) = (evolution.func, evolution.scope);
    let store = only_store(func, lp.header)?;
    let trips = evolution.trips(lp)?;
    let is_counted = trips
        .needs
        .iter()
        .chain([&(trips.last.clone() + 1)])
        .all(|need| evolution.is_evident(need));
    let counts: Vec<Inst> = lp.insts(func).filter(|&inst| func.op(inst).is_count()).collect();
    let mut results = func.edge_inputs(trips.exit);
    results.extend(counts.iter().flat_map(|&count| func.operands(count)).copied());
    (is_counted && results.iter().all(|&result| evolution.is_fixed(result))).then_some(())?;
    let (count, value) = (trips.last.clone() + 2, func.operands(store)[1]);
    let (to, step) = lowest_address(evolution, store, &count)?;
    let load =
        func.as_inst(value).filter(|&it| !evolution.is_fixed(value) && func.op(it).may_read());
    let source = match load {
        Some(load) => {
            let (from, load_step) = lowest_address(evolution, load, &count)?;
            let written = aliases.accessed(func, store)?.throughout(|v| evolution.is_fixed(v));
            let is_apart = !aliases.may_alias(func, &written, &aliases.accessed(func, load)?);
            (is_apart && load_step == step).then_some(Source::Copy(from))?
        }
        None => (evolution.is_fixed(value) && repeats_a_byte(func, value))
            .then_some(Source::Fill(value))?,
    };
    let bytes = count.scaled(step.abs())?;
    let expander = Expander::new(evolution);
    Some(Plan { exit: trips.exit, store, expander, to, source, bytes, counts, rounds: count })
}

/// Where an access starts that walks over neighbouring elements, and its step.
fn lowest_address(evolution: &mut Evolution, access: Inst, count: &Poly) -> Option<(Poly, i128)> {
    let (address, ty) = plain_access(evolution.func, access)?;
    let form = evolution.form(address);
    let (step, start) = evolution.progression(&form.poly, evolution.scope.cycle)?;
    let step = step
        .as_constant()
        .filter(|step| step.unsigned_abs() == ty.bytes().into() && form.needs.is_empty())?;
    Some((start + &(count.clone() - 1).scaled(step.min(0))?, step))
}

fn repeats_a_byte(func: &Function, value: Value) -> bool {
    match (func.as_const(value), func.ty(value)) {
        (_, Type::I8) => true,
        (Some(Const::Bits(bits)), Type::Scalar(scalar)) if scalar.bits() > 8 => {
            let bytes = bits.unsigned().to_le_bytes();
            bytes[..scalar.bytes() as usize].iter().all(|&byte| byte == bytes[0])
        }
        _ => false,
    }
}

/// The loop's block now runs once, with the block operation in place of its store.
fn apply(func: &mut Function, plan: Plan) {
    let Plan { exit, store, mut expander, to, source, bytes, counts, rounds } = plan;
    for count in counts {
        let rounds = expander.clone().integer(&mut Builder::before(func, count), &rounds);
        counter::repeat(func, count, rounds);
    }
    let mut b = Builder::before(func, store);
    let (to, bytes) = (expander.value(&mut b, &to, Type::PTR), expander.integer(&mut b, &bytes));
    let (which, from) = match source {
        Source::Copy(from) => (Intrinsic::Memcpy, expander.value(&mut b, &from, Type::PTR)),
        Source::Fill(value) => match b.func.as_const(value) {
            Some(Const::Bits(bits)) => (Intrinsic::Memset, b.int(Type::I8, bits.signed())),
            _ => (Intrinsic::Memset, value),
        },
    };
    b.intrinsic(which, &[to, from, bytes], Type::Void);
    func.remove_inst(store);
    fold_to_edge(func, exit);
}
