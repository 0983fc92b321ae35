//! Puts the addresses of an innermost loop into the form that the machine computes for free.
//!
//! ```text
//! load a + 4 * sext(y * w + i + 1)     =>     load row + 4 * I + 4      I is i in 64 bits
//! load b + 4 * sext(i * w + x)         =>     load p; p += 4 * w
//! ```
//!
//! All of it is arithmetic modulo 2^64 on polynomials that equal the addresses. Counters are
//! stepped after their last use, or Cranelift would put a move and a jump on the back edge.

use indexmap::IndexMap;
use jib_ir::{BinOp, Builder, CastOp, Flags, Function, Inst, Op, Type, Use, Value};

use crate::analysis::evolution::{Evolution, Poly};
use crate::analysis::{Cycle, Cycles, plain_access};
use crate::transform::{Expander, Kernels, Loop, base_pointer};
use crate::{Event, Pass, PassContext};

pub(crate) const PASS: Pass = Pass::function("loop-reduce", run);

/// More bases than this would not stay in registers.
const MAX_BASES: usize = 10;
/// A shorter loop does not win back the work that moves ahead of it.
const MIN_TRIPS: f64 = 2.5;

/// The accesses, with their displacements, by stride and by the rest of their first address.
type Streams = IndexMap<Poly, IndexMap<Poly, Vec<(Inst, i128)>>>;

/// An integer phi of the header that moves by a constant.
struct Counter {
    phi: Inst,
    start: Poly,
    step: i128,
    /// Extensions whose 64-bit value is the counter's plus a constant.
    extensions: Vec<(Inst, i128)>,
}

struct Plan {
    expander: Expander,
    counter: Option<Counter>,
    streams: Streams,
}

fn run(func: &mut Function, cx: &mut PassContext) {
    let is_wanted = |func: &Function, cycles: &Cycles, cycle: Cycle| {
        let is_indexed = |inst: Inst| match *func.op(inst) {
            Op::PtrAdd { args: [_, index], .. } => func.as_int(index).is_none(),
            _ => false,
        };
        cycles.children(cycle).is_empty() && cycles.insts(func, cycle).any(is_indexed)
    };
    let Some(kernels) = Kernels::prepare(func, cx, is_wanted) else { return };
    let frequencies = cx.frequencies(func);
    let plans: Vec<(&Loop, Plan)> = (kernels.innermost())
        .filter(|lp| frequencies.trip_count(lp.header) >= MIN_TRIPS)
        .filter_map(|lp| Some((lp, plan(&mut Evolution::new(func, &kernels, lp))?)))
        .collect();
    for (lp, plan) in plans {
        if cx.permit(Event::Other("loops strength-reduced"), lp.loc(func)) {
            apply(func, lp, plan);
        }
    }
}

fn plan(evolution: &mut Evolution) -> Option<Plan> {
    let (func, lp) = (evolution.func, evolution.scope);
    let mut streams = Streams::new();
    for inst in lp.insts(func) {
        let Some(address) =
            address_in(func, inst).filter(|&address| !is_stepped_pointer(func, address))
        else {
            continue;
        };
        if let Some((stride, start)) = progression(evolution, address) {
            let accesses =
                streams.entry(stride).or_default().entry(start.variable_part()).or_default();
            accesses.push((inst, start.constant));
        }
    }
    let bases: usize = streams.values().map(IndexMap::len).sum();
    (1..=MAX_BASES).contains(&bases).then_some(())?;
    let counters: Vec<Counter> =
        func.phis(lp.header).filter_map(|phi| counter(evolution, phi)).collect();
    let is_tested = |counter: &Counter| {
        let values = [counter.phi.value(), func.phi_input(counter.phi, lp.back_edge)];
        values
            .into_iter()
            .flat_map(|value| func.users(value))
            .any(|user| matches!(func.op(user), Op::Icmp(..)))
    };
    let served = |counter: &Counter| {
        streams.keys().filter(|stride| scale_for(counter, stride).is_some()).count()
    };
    let counter = counters
        .into_iter()
        .filter(|counter| served(counter) > 0)
        .max_by_key(|counter| (is_tested(counter), served(counter)));
    Some(Plan { expander: Expander::new(evolution), counter, streams })
}

/// The address that is an instruction's first operand.
fn address_in(func: &Function, inst: Inst) -> Option<Value> {
    match *func.op(inst) {
        Op::Cast(CastOp::PtrToInt, address) => Some(address),
        _ => plain_access(func, inst).map(|(address, _)| address),
    }
}

/// Whether an address is a constant distance from a phi already.
fn is_stepped_pointer(func: &Function, address: Value) -> bool {
    match func.as_op(address) {
        Some(&Op::PtrAdd { args: [base, index], .. }) => {
            func.as_int(index).is_some() && func.as_op(base).is_some_and(Op::is_phi)
        }
        op => op.is_some_and(Op::is_phi),
    }
}

/// The step and the start of a value that moves evenly, with no condition.
fn progression(evolution: &mut Evolution, value: Value) -> Option<(Poly, Poly)> {
    let form = evolution.form(value);
    let (step, start) = evolution.progression(&form.poly, evolution.scope.cycle)?;
    (form.needs.is_empty() && step != Poly::default()).then_some((step, start))
}

fn counter(evolution: &mut Evolution, phi: Inst) -> Option<Counter> {
    let (func, lp) = (evolution.func, evolution.scope);
    matches!(func.ty(phi.value()), Type::I32 | Type::I64).then_some(())?;
    let (step, start) = progression(evolution, phi.value())?;
    let is_extension = |&inst: &Inst| {
        matches!(func.op(inst), Op::Cast(CastOp::SExt | CastOp::ZExt, _))
            && func.ty(inst.value()) == Type::I64
    };
    let offset = |inst: Inst| {
        let (own_step, own_start) = progression(evolution, inst.value())?;
        Some((inst, (own_start - &start).as_constant().filter(|_| own_step == step)?))
    };
    let extensions = lp.insts(func).filter(is_extension).filter_map(offset).collect();
    Some(Counter { phi, step: step.as_constant()?, start: start.wrapped(), extensions })
}

/// The scale by which an addressing mode turns a counter into a stride.
fn scale_for(counter: &Counter, stride: &Poly) -> Option<u64> {
    [1, 2, 4, 8]
        .into_iter()
        .find(|&scale| stride.as_constant() == Some(counter.step * i128::from(scale)))
}

fn apply(func: &mut Function, lp: &Loop, plan: Plan) {
    let Plan { mut expander, counter, streams } = plan;
    let wide = counter.as_ref().map(|counter| {
        let start = expander.integer(&mut Builder::at_end(func, lp.preheader), &counter.start);
        let step = func.int(Type::I64, counter.step);
        add_counter(func, lp, start, step)
    });
    for (stride, bases) in streams {
        let scaled = counter
            .as_ref()
            .zip(wide)
            .and_then(|(counter, wide)| Some((counter, wide.0, scale_for(counter, &stride)?)));
        let step = expander.integer(&mut Builder::at_end(func, lp.preheader), &stride);
        let zero = func.int(Type::I64, 0);
        let shared =
            (scaled.is_none() && bases.len() > 1).then(|| add_counter(func, lp, zero, step).0);
        for (start, accesses) in bases {
            // The counter's start may hold pointers too, which must not take this one's place.
            let pointer = base_pointer(func, &start);
            let (mut base, mut index, mut bias) = (start, shared.map(|offset| (offset, 1)), 0);
            if let Some((counter, wide, scale)) = scaled {
                let passed = counter.start.scaled(scale.into()).expect("the start is wrapped");
                (base, index, bias) =
                    (base - &passed.variable_part(), Some((wide, scale)), passed.constant);
            }
            let mut base =
                expander.address(&mut Builder::at_end(func, lp.preheader), &base, pointer);
            if index.is_none() {
                base = add_counter(func, lp, base, step).0;
            }
            for (access, displacement) in accesses {
                let mut b = Builder::before(func, access);
                let element = index
                    .map_or(base, |(index, scale)| b.ptr_add(base, index, scale, Flags::empty()));
                let displacement = b.int(Type::I64, displacement - bias);
                let address = b.ptr_add(element, displacement, 1, Flags::empty());
                func.set_operand(access, 0, address);
            }
        }
    }
    if let Some((counter, wide)) = counter.zip(wide) {
        retire(func, lp, &counter, wide);
    }
}

/// The instruction before which counters are stepped: the latch's comparison, if that comes last.
fn step_point(func: &mut Function, lp: &Loop) -> Inst {
    let branch = func.terminator(lp.back_edge.from);
    let condition = func.operands(branch).first().and_then(|&condition| func.as_inst(condition));
    let is_own = |&test: &Inst| {
        matches!(func.op(test), Op::Icmp(..))
            && func.block_of(test) == lp.back_edge.from
            && func.use_count(test.value()) == 1
    };
    let test = condition.filter(is_own);
    test.inspect(|&test| func.move_before(test, branch)).unwrap_or(branch)
}

/// A new phi of the header, and its value for the next round.
fn add_counter(func: &mut Function, lp: &Loop, start: Value, step: Value) -> (Value, Value) {
    let (phi, point) = (func.add_phi(lp.header, func.ty(start)), step_point(func, lp));
    let mut b = Builder::before(func, point);
    let next = match b.func.ty(start) {
        Type::PTR => b.ptr_add(phi.value(), step, 1, Flags::empty()),
        _ => b.binary(BinOp::Add, phi.value(), step),
    };
    func.set_phi_input(phi, lp.entry_edge(), start);
    func.set_phi_input(phi, lp.back_edge, next);
    (phi.value(), next)
}

/// Makes all that read the old counter read the wide one.
fn retire(func: &mut Function, lp: &Loop, counter: &Counter, (wide, wide_next): (Value, Value)) {
    for &(extension, offset) in &counter.extensions {
        let mut b = Builder::before(func, extension);
        let value = if offset == 0 { wide } else { b.binary_imm(BinOp::Add, wide, offset) };
        func.replace_inst(extension, value);
    }
    let (ty, old_next) = (func.ty(counter.phi.value()), func.phi_input(counter.phi, lp.back_edge));
    let point = step_point(func, lp);
    let is_late = |usage: &Use| {
        usage.user == point
            || func.use_edge(*usage).is_some_and(|edge| edge.from == lp.back_edge.from)
    };
    let late_uses: Vec<Use> = func.uses(old_next).filter(is_late).collect();
    let next = Builder::before(func, point).resize(wide_next, ty, true);
    late_uses.into_iter().for_each(|usage| func.set_use(usage, next));
    let first = func.first_non_phi(lp.header);
    let narrow = Builder::before(func, first).resize(wide, ty, true);
    func.replace_inst(counter.phi, narrow);
}
