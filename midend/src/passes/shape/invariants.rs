//! Keeps in registers what the back end would otherwise work out again in each round of a loop.
//!
//! ```text
//! loop { x = table[i] * 0.25; }    =>    t = freeze table; c = freeze 0.25;
//!                                        loop { x = t[i] * c; }
//! ```
//!
//! The back end loads a constant at each use, and folds a sum into the addresses that read it,
//! which keeps both terms alive. It does neither through a `freeze`. Where scalar registers run
//! short, spilling drops the constants again at no cost; vectors are rationed here.

use indexmap::IndexMap;
use jib_ir::{
    Arch, BinOp, Block, Builder, Const, Def, Function, IntPred, Op, Scalar, Type, Use, Value,
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::analysis::{Cycle, Cycles, Frequencies};
use crate::passes::spill::is_call;
use crate::transform::ensure_preheader;
use crate::{Event, Pass, PassContext};

pub(crate) const PASS: Pass = Pass::function("pin-invariants", run);

/// A constant is loaded ahead of a loop if it is then read this many times as often.
const MIN_REUSE: f64 = 2.0;
/// Larger loops have too many constants, each read too seldom.
const MAX_BLOCKS: usize = 64;
/// The vector registers that a loop's invariants and phis may take; the rest are for its work.
const VECTOR_ROOM: usize = 11;

/// The uses in a loop of each value from outside it.
type Reads = IndexMap<Value, Vec<Use>, FxBuildHasher>;

fn run(func: &mut Function, cx: &mut PassContext) {
    let (cycles, frequencies) = (cx.cycles(func), cx.frequencies(func));
    let is_candidate = |&cycle: &Cycle| {
        cycles.is_reducible(cycle)
            && cycles.blocks(cycle).len() <= MAX_BLOCKS
            && !func.is_cold(cycles.header(cycle))
    };
    let mut claimed: FxHashSet<Use> = FxHashSet::default();
    let mut plans: Vec<(Cycle, Reads)> = Vec::new();
    for cycle in cycles.inner_to_outer().filter(is_candidate) {
        let mut reads = outside_reads(func, &cycles, cycle);
        reads.values_mut().for_each(|uses| uses.retain(|usage| !claimed.contains(usage)));
        choose(func, cx.module.arch, &cycles, &frequencies, cycle, &mut reads);
        claimed.extend(reads.values().flatten());
        plans.extend((!reads.is_empty()).then_some((cycle, reads)));
    }
    let mut frozen: FxHashMap<Value, Value> = FxHashMap::default();
    // From the outside in, so that each new block is rightly outside all loops still to come.
    for (cycle, reads) in plans.into_iter().rev() {
        let loc = func.loc(func.terminator(cycles.header(cycle)));
        if !cx.permit(Event::Other("loops given their invariants"), loc) {
            continue;
        }
        for (value, uses) in reads {
            let stand_in = match func.as_inst(value).filter(|_| is_refolded(func, value)) {
                Some(inst) => *frozen.entry(value).or_insert_with(|| {
                    let next = func.next_inst(inst).expect("a terminator follows");
                    Builder::before(func, next).freeze(value)
                }),
                None => {
                    let (preheader, ty) = (ensure_preheader(func, &cycles, cycle), func.ty(value));
                    Builder::at_end(func, preheader).insert(Op::Freeze(value), ty).value()
                }
            };
            uses.into_iter().for_each(|usage| read_through(func, usage, value, stand_in));
        }
    }
}

/// For an address at a constant distance from a pointer, it is that pointer that counts as read.
fn outside_reads(func: &Function, cycles: &Cycles, cycle: Cycle) -> Reads {
    let mut reads = Reads::default();
    for user in cycles.insts(func, cycle).filter(|&inst| !func.op(inst).is_phi()) {
        for (index, &operand) in (0..).zip(func.operands(user)) {
            let is_small = func.ty(operand).is_int()
                && func.as_int(operand).is_some_and(|int| i8::try_from(int.signed()).is_ok());
            if !is_small && cycles.is_invariant(func, cycle, operand) {
                reads.entry(base_of(func, operand)).or_default().push(Use { user, index });
            }
        }
    }
    reads
}

fn base_of(func: &Function, value: Value) -> Value {
    match func.as_op(value) {
        Some(&Op::PtrAdd { args: [base, index], .. }) if func.as_int(index).is_some() => base,
        _ => value,
    }
}

/// Keeps the reads that are to go through a `freeze`.
fn choose(
    func: &Function,
    arch: Arch,
    cycles: &Cycles,
    frequencies: &Frequencies,
    cycle: Cycle,
    reads: &mut Reads,
) {
    let header = cycles.header(cycle);
    let entries = frequencies.block(header) / frequencies.trip_count(header);
    let runs = |uses: &Vec<Use>| -> f64 {
        uses.iter().map(|usage| frequencies.block(func.block_of(usage.user))).sum()
    };
    let calls = |&&block: &&Block| func.insts(block).any(|inst| is_call(func, inst));
    let calls: f64 = cycles.blocks(cycle).iter().filter(calls).map(|&b| frequencies.block(b)).sum();
    let held = func.phis(header).map(|phi| phi.value()).chain(reads.keys().copied());
    let held = held.filter(|&value| func.ty(value).is_vector() && func.as_const(value).is_none());
    let taken: u64 = held.map(|value| func.ty(value).bytes().div_ceil(16)).sum();
    let mut vector_room = VECTOR_ROOM.saturating_sub(taken as usize);

    reads.sort_by(|_, first, _, second| runs(second).total_cmp(&runs(first)));
    reads.retain(|&value, uses| {
        if is_refolded(func, value) {
            return !uses.is_empty();
        }
        uses.retain(|&usage| is_costly_constant(func, arch, usage, value));
        let is_vector = func.ty(value).is_vector();
        let pays = !uses.is_empty()
            && runs(uses) >= MIN_REUSE * (entries + calls)
            && (!is_vector || vector_room > 0 && calls == 0.0);
        vector_room -= usize::from(pays && is_vector);
        pays
    });
}

/// Whether the back end would work a value out again at its uses, from more registers than one.
fn is_refolded(func: &Function, value: Value) -> bool {
    let is_word = matches!(func.ty(value), Type::I32 | Type::I64 | Type::PTR);
    let folds = |op: &Op| {
        matches!(op, Op::Binary(BinOp::Add | BinOp::Shl | BinOp::Mul, _) | Op::PtrAdd { .. })
    };
    is_word && func.as_op(value).is_some_and(folds)
}

/// Whether a constant or a slot's address must be put into a register for this use.
fn is_costly_constant(func: &Function, arch: Arch, usage: Use, value: Value) -> bool {
    use BinOp::{AShr, LShr, Mul, Rotl, SMax, SMin, Shl, UMin};
    let user = func.op(usage.user);
    let is_indexed =
        matches!(*user, Op::PtrAdd { args: [_, index], .. } if func.as_int(index).is_none());
    let bits = match *func.def(value) {
        Def::Inst(Op::Alloca { .. }) => return is_indexed,
        Def::Const(Const::Symbol(_)) => {
            return is_indexed
                || matches!(user, Op::Load { .. } | Op::Store { .. }) && usage.index == 0;
        }
        Def::Const(Const::Bits(bits)) => bits,
        Def::Inst(_) | Def::Const(Const::Poison) | Def::Param(_) => return false,
    };
    match (func.ty(value), user) {
        // The back end picks its instructions by these constants.
        (_, Op::Binary(Shl | LShr | AShr | Rotl, _))
        | (Type::Vector(Scalar::I1, _), _)
        | (Type::Vector(Scalar::I64, _), Op::Binary(Mul, _)) => false,
        (Type::Vector(..), Op::Binary(SMin | SMax | UMin, _)) => !matches!(bits.signed(), 0 | 255),
        (Type::Vector(..), Op::Select(_) | Op::Icmp(IntPred::Slt, _)) => !bits.is_zero(),
        (Type::Vector(..), _) => true,
        (Type::F32 | Type::F64, _) => !matches!(user, Op::Store { .. }),
        (Type::I32 | Type::I64, Op::Binary(..) | Op::Icmp(..)) => match arch {
            Arch::X86_64 => i32::try_from(bits.signed()).is_err(),
            Arch::Aarch64 => i16::try_from(bits.signed()).is_err() && bits.exact_log2().is_none(),
        },
        _ => false,
    }
}

/// Makes a use of `value`, or of an address near it, read `stand_in`.
fn read_through(func: &mut Function, usage: Use, value: Value, stand_in: Value) {
    let operand = func.operands(usage.user)[usage.index as usize];
    let Some(mut address) = func.as_op(operand).filter(|_| operand != value).cloned() else {
        return func.set_use(usage, stand_in);
    };
    address.operands_mut()[0] = stand_in;
    let address = Builder::before(func, usage.user).insert(address, Type::PTR);
    func.set_use(usage, address.value());
    func.remove_if_dead(operand);
}
