//! A count, taken apart into where it goes and how much it adds.

use jib_ir::{BinOp, Builder, Counted, Function, Inst, Intrinsic, Op, Type, Value};
use smallvec::SmallVec;

/// The operand of a count that says how much it adds.
pub(crate) const AMOUNT: usize = 2;

/// Where a count goes. Counts that go to the same place may be added up first.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Counter {
    pub(crate) of: Counted,
    pub(super) atomic: bool,
    /// All operands but the amount: the counters, an index, and what a vote is for.
    pub(crate) place: SmallVec<Value, 3>,
}

impl Counter {
    /// The counter and the amount of a count.
    pub(crate) fn of(func: &Function, inst: Inst) -> Option<(Self, Value)> {
        let Op::Intrinsic(Intrinsic::Count { of, atomic }, ref operands) = *func.op(inst) else {
            return None;
        };
        let mut place = SmallVec::from(&operands[..]);
        let amount = place.remove(AMOUNT);
        Some((Self { of, atomic, place }, amount))
    }

    /// Builds a count.
    pub(crate) fn add(&self, builder: &mut Builder, amount: Value) {
        let mut operands = self.place.to_vec();
        operands.insert(AMOUNT, amount);
        builder.intrinsic(
            Intrinsic::Count { of: self.of, atomic: self.atomic },
            &operands,
            Type::Void,
        );
    }

    /// Whether a count says nothing: it adds zero, or votes for a value that needs no profile.
    pub(crate) fn is_idle(func: &Function, inst: Inst) -> bool {
        let operands = func.operands(inst);
        func.as_int(operands[AMOUNT]).is_some_and(|amount| amount.is_zero())
            || operands.get(AMOUNT + 1).is_some_and(|&value| func.as_const(value).is_some())
    }
}

/// Makes a count add what it would in so many runs, an `i64`.
pub(crate) fn repeat(func: &mut Function, count: Inst, runs: Value) {
    let amount = func.operands(count)[AMOUNT];
    let total = Builder::before(func, count).binary(BinOp::Mul, amount, runs);
    func.set_operand(count, AMOUNT, total);
}

/// Whether an instruction counts a call, which no later check may overtake.
pub(crate) fn counts_call(op: &Op) -> bool {
    matches!(op, Op::Intrinsic(Intrinsic::Count { of: Counted::Calls, .. }, _))
}

/// Whether an instruction is there only for a count. Passes take it to be free, so that a program
/// with counters gets the shape that it would have without.
pub(crate) fn serves_count(func: &Function, inst: Inst) -> bool {
    let is_amount = |inst: Inst| {
        matches!(func.op(inst), Op::Select(_) | Op::Cast(..))
            && func.ty(inst.value()) == Type::I64
            && func.use_count(inst.value()) == 1
    };
    let next = |&inst: &Inst| is_amount(inst).then(|| func.users(inst.value()).next()).flatten();
    std::iter::successors(Some(inst), next).take(4).any(|inst| func.op(inst).is_count())
}
