//! Gives a small loop that a profile shows to be long a copy that does several rounds for one test.
//!
//! ```text
//! do a[i] = 0;                      while (i < n - 3 * s)
//! while ((i += s) < n);      =>         a[i] = a[i + s] = a[i + 2 * s] = a[i + 3 * s] = 0, i += 4 * s;
//!                                   the original does the rest
//! ```
//!
//! The same instructions run in the same order, less three tests. Those would have passed, because
//! the step goes towards the bound and moving the bound does not wrap, which a test ahead shows.

use jib_ir::{
    BinOp, Block, Builder, CastOp, CopyMap, Edge, Function, Inst, IntPred, Op, Type, Value,
};

use crate::analysis::{Cycle, Cycles, Frequencies};
use crate::pattern::Pattern;
use crate::transform::{Kernels, Loop, fold_to_edge, set_odds, set_shares};
use crate::{Event, Pass, PassContext, Threshold};

pub(crate) const PASS: Pass = Pass::function("loop-unroll", run).with_thresholds(&[SIZE, ROUNDS]);

/// What the copy may cost. In a larger loop the counting is lost in the other work.
const SIZE: Threshold = Threshold { name: "loop-unroll-partial-size", default: 112 };
/// How often the copy must go round, to pay for a second exit that may be mispredicted.
const ROUNDS: Threshold = Threshold { name: "loop-unroll-partial-rounds", default: 4 };
/// No multiple of a step up to this wraps.
const MAX_STEP: i128 = 1 << 24;
/// How much likelier the copy is to be entered than to be skipped.
const ENTRY_ODDS: f64 = 15.0;

/// The latch's test: the loop goes on while `phi + step` compares with `bound` as `stays` says.
struct Test {
    phi: Inst,
    next: Inst,
    step: Value,
    stays: IntPred,
    bound: Value,
}

fn run(func: &mut Function, cx: &mut PassContext) {
    if func.entry_count.is_none() || cx.options.optimize_size {
        return;
    }
    let frequencies = cx.frequencies(func);
    let is_wanted = |func: &Function, cycles: &Cycles, cycle: Cycle| {
        let header = cycles.header(cycle);
        cycles.children(cycle).is_empty()
            && frequencies.is_hot(func, header)
            && frequencies.trip_count(header) >= f64::from(2 * cx.threshold(ROUNDS))
    };
    let Some(kernels) = Kernels::prepare(func, cx, is_wanted) else { return };
    let frequencies = cx.frequencies(func);
    let plans: Vec<(&Loop, Test, u32)> = (kernels.innermost())
        .filter_map(|lp| {
            Some((lp, Test::of(func, &kernels.cycles, lp)?, factor(cx, &frequencies, lp)?))
        })
        .collect();
    for (lp, test, factor) in plans {
        if cx.permit(Event::Other("loops unrolled partly"), lp.loc(func)) {
            unroll(func, lp, &test, factor, frequencies.probability(lp.back_edge));
        }
    }
}

fn factor(cx: &PassContext, frequencies: &Frequencies, lp: &Loop) -> Option<u32> {
    [4, 2].into_iter().find(|&factor| {
        factor * lp.size <= cx.threshold(SIZE)
            && frequencies.trip_count(lp.header) >= f64::from(factor * cx.threshold(ROUNDS))
    })
}

impl Test {
    fn of(func: &Function, cycles: &Cycles, lp: &Loop) -> Option<Self> {
        let Op::Branch(condition) = *func.op(func.terminator(lp.back_edge.from)) else {
            return None;
        };
        lp.exits.contains(&Edge::new(lp.back_edge.from, 1 - lp.back_edge.index)).then_some(())?;
        let is_fixed = |value: Value| cycles.is_invariant(func, lp.cycle, value);
        let (pred, [left, right]) = func.as_icmp(condition)?;
        let pred = if lp.back_edge.index == 0 { pred } else { pred.negated() };
        let (stays, next, bound) =
            if is_fixed(right) { (pred, left, right) } else { (pred.swapped(), right, left) };
        let phi = func.phis(lp.header).find(|&phi| func.phi_input(phi, lp.back_edge) == next)?;
        let step = match *func.as_op(next)? {
            Op::Binary(BinOp::Add, [a, b]) if b == phi.value() => a,
            Op::Binary(BinOp::Add, [a, b]) | Op::PtrAdd { args: [a, b], scale: 1, limit: None }
                if a == phi.value() =>
            {
                b
            }
            _ => return None,
        };
        let stays = match (stays, func.as_int(step)) {
            // What stays short of the bound is not equal to it.
            (IntPred::Ne, Some(step)) if step.signed() > 0 => IntPred::Ult,
            (IntPred::Ne, Some(_)) => IntPred::Ugt,
            (IntPred::Ne | IntPred::Eq, _) => return None,
            _ => stays,
        };
        let is_wide = matches!(func.ty(step), Type::I32 | Type::I64);
        (is_wide && is_fixed(step) && is_fixed(bound)).then_some(Self {
            phi,
            next: func.as_inst(next)?,
            step,
            stays,
            bound,
        })
    }

    /// The bound moved back by some steps, and whether the counter surely meets that one first.
    fn earlier_bound(&self, b: &mut Builder, steps: u32) -> (Value, Value) {
        use IntPred::{Sle, Slt, Ule, Ult};
        let (step, bound) = (b.freeze(self.step), b.freeze(self.bound));
        let direction = if matches!(self.stays, Slt | Sle | Ult | Ule) { 1 } else { -1 };
        let length = b.binary_imm(BinOp::Mul, step, direction);
        let is_modest = b.icmp_imm(Ule, length, MAX_STEP);
        let back = b.binary_imm(BinOp::Mul, step, -i128::from(steps));
        let earlier = advanced(b, bound, back);
        let comes_first = b.icmp(self.stays, earlier, bound);
        (earlier, b.binary(BinOp::And, is_modest, comes_first))
    }
}

fn advanced(b: &mut Builder, counter: Value, distance: Value) -> Value {
    if b.func.ty(counter) != Type::PTR {
        return b.binary(BinOp::Add, counter, distance);
    }
    let bits = b.cast(CastOp::PtrToInt, counter, Type::I64);
    let distance = b.resize(distance, Type::I64, true);
    let sum = b.binary(BinOp::Add, bits, distance);
    b.cast(CastOp::IntToPtr, sum, Type::PTR)
}

/// `goes_on` is the chance that the test passes. Other exits keep their own odds.
fn unroll(func: &mut Function, lp: &Loop, test: &Test, factor: u32, goes_on: f64) {
    let copies: Vec<CopyMap> = (0..factor).map(|_| func.clone_blocks(&lp.blocks)).collect();
    let (first, last) = (&copies[0], &copies[copies.len() - 1]);
    let (top, start) = (first.block(lp.header), func.edge_inputs(lp.entry_edge()));
    let counter = func.phi_input(test.phi, lp.entry_edge());
    let original = func.split_edge(lp.entry_edge());

    let mut b = Builder::at_end(func, lp.preheader);
    let (earlier, is_sound) = test.earlier_bound(&mut b, factor - 1);
    let counter = b.freeze(counter);
    let has_room = b.icmp(test.stays, counter, earlier);
    let may_start = b.binary(BinOp::And, is_sound, has_room);
    b.branch(may_start, original, original);
    func.redirect_edge(Edge::new(lp.preheader, 0), top, &start);
    set_odds(func, Edge::new(lp.preheader, 0), ENTRY_ODDS);

    // Each copy steps from the first one's counter, so that no step waits for another.
    for (steps, copy) in (1..).zip(&copies) {
        let stride = Builder::at_end(func, lp.preheader).binary_imm(BinOp::Mul, test.step, steps);
        let next = func.as_inst(copy.value(test.next.value())).expect("a copy of an instruction");
        func.set_operand(next, 0, first.value(test.phi.value()));
        func.set_operand(next, 1, stride);
    }
    let redirect = |func: &mut Function, edge: Edge, header: Block| {
        func.redirect_edge(edge, header, &func.edge_inputs(edge));
    };
    let (again, state) = (last.edge(lp.back_edge), func.edge_inputs(last.edge(lp.back_edge)));
    redirect(func, again, lp.header);
    for pair in copies.windows(2) {
        redirect(func, pair[0].edge(lp.back_edge), pair[1].block(lp.header));
        fold_to_edge(func, pair[0].edge(lp.back_edge));
    }

    // The last copy's own test now comes only once the earlier bound is met.
    let rest = func.split_block_before(func.terminator(again.from));
    let mut b = Builder::at_end(func, again.from);
    let has_room = b.icmp(test.stays, last.value(test.next.value()), earlier);
    b.branch(has_room, rest, rest);
    func.redirect_edge(Edge::new(again.from, 0), top, &state);
    let rounds = f64::from(factor);
    let ends = (rounds * (1.0 - goes_on)).min(1.0);
    set_shares(func, again.from, &[1.0 - ends, ends]);
    set_odds(func, Edge::new(rest, lp.back_edge.index), rounds - 1.0);
    set_odds(func, lp.back_edge, rounds / 2.0 - 0.75);
}
