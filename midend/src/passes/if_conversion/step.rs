//! Makes one instruction of a diamond's arm safe to run on both ways.

use jib_ir::{
    BinOp, Builder, CheckKind, CheckTest, Function, Inst, Int, IntPred, Module, Op, Type, Value,
};

use super::diamond::{Arm, Diamond};
use super::safe_loads::SafeLoads;
use super::speculation::MAX_ARM_INSTS;
use crate::analysis::{is_never_poison, is_readable_after};
use crate::pattern::Pattern;
use crate::profile::counter::AMOUNT;

/// How far back the head is searched for its last store.
const MAX_SCAN: usize = 24;

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// It is harmless as it is.
    Move(Inst),
    /// The count adds nothing on the other way.
    Weigh(Inst),
    /// An assumption holds on its own way only.
    Drop(Inst),
    /// The check and the operation that it guards get `neutral` for one operand on the other way.
    Neutralize { check: Inst, operation: Inst, operand: usize, neutral: i128 },
    /// The store writes `old` again on the other way; the head has just stored that there.
    Restore { store: Inst, old: Value },
    /// The load stays inside its object on both ways.
    Lift(Inst),
    /// The load or store goes to a dummy slot on the other way.
    Redirect(Inst),
    /// The check gets operands that pass it on the other way, where these are given.
    Disarm { check: Inst, passing: [Option<i128>; 2] },
}

impl Step {
    /// The instructions that it adds.
    pub(super) fn overhead(self) -> u32 {
        match self {
            Self::Move(_) | Self::Lift(_) | Self::Weigh(_) | Self::Drop(_) => 0,
            Self::Neutralize { .. } | Self::Restore { .. } => 1,
            Self::Redirect(_) => 3,
            Self::Disarm { passing, .. } => 2 * passing.iter().flatten().count() as u32,
        }
    }
}

pub(super) fn plan_step(
    func: &Function,
    module: &Module,
    diamond: &Diamond,
    side: usize,
    inst: Inst,
) -> Option<Step> {
    match *func.op(inst) {
        Op::Assume(_) => Some(Step::Drop(inst)),
        ref op if op.is_count() => Some(Step::Weigh(inst)),
        Op::Load { address, volatile: false } => {
            let ty = func.ty(inst.value());
            let is_safe = is_readable_after(func, module, diamond.head, address, ty);
            if is_safe { Some(Step::Move(inst)) } else { redirect(inst, ty) }
        }
        Op::Store { args: [address, value], volatile: false } => {
            // The arm that is moved second would read what the first has stored.
            let other_reads = diamond.arms[1 - side]
                .insts(func)
                .take(MAX_ARM_INSTS + 1)
                .any(|i| func.op(i).may_read());
            let redirected = redirect(inst, func.ty(value))?;
            let old = last_stored_in_head(func, diamond, address)
                .filter(|&old| !other_reads && func.ty(old) == func.ty(value));
            Some(old.map_or(redirected, |old| Step::Restore { store: inst, old }))
        }
        Op::Check(CheckKind::Neg, [_, operand])
            if is_taken_for_most_negative(func, diamond, side, operand) =>
        {
            Some(Step::Move(inst))
        }
        Op::Check(kind, args) => neutralize(func, diamond, side, inst, kind, args)
            .or_else(|| disarm(func, inst, kind, args)),
        _ => func.is_speculatable(inst).then_some(Step::Move(inst)),
    }
}

fn redirect(access: Inst, ty: Type) -> Option<Step> {
    matches!(ty, Type::Scalar(_)).then_some(Step::Redirect(access))
}

fn disarm(func: &Function, check: Inst, kind: CheckKind, args: [Value; 2]) -> Option<Step> {
    let is_positive = |value| func.as_int(value).is_some_and(|constant| constant.signed() > 0);
    let passing = match kind.test() {
        CheckTest::Fits(_) if is_positive(args[0]) => [None, Some(0)],
        CheckTest::Holds(IntPred::Ult | IntPred::Ule) | CheckTest::Fits(_) => {
            [Some(0), (!is_positive(args[1])).then_some(1)]
        }
        CheckTest::Holds(_) | CheckTest::QuotientFits => return None,
    };
    (func.ty(args[0]).bits() > 1).then_some(Step::Disarm { check, passing })
}

/// What the head's last store wrote, if it was to this address. Another thread that touched the
/// memory would race with that store already.
fn last_stored_in_head(func: &Function, diamond: &Diamond, wanted: Value) -> Option<Value> {
    let last =
        func.insts_reversed(diamond.head).take(MAX_SCAN).find(|&inst| func.op(inst).may_write())?;
    match *func.op(last) {
        Op::Store { args: [address, value], volatile: false } if address == wanted => Some(value),
        _ => None,
    }
}

/// Whether an arm runs whenever `operand` is the one value that cannot be negated.
fn is_taken_for_most_negative(
    func: &Function,
    diamond: &Diamond,
    side: usize,
    operand: Value,
) -> bool {
    let Some((pred, [compared, bound])) = func.as_icmp(diamond.condition) else { return false };
    let pred: IntPred = if side == 0 { pred } else { pred.negated() };
    let holds = |bound: Int| jib_ir::eval::compare(pred, Int::signed_min(bound.width()), bound);
    compared == operand && func.as_int(bound).is_some_and(holds)
}

fn neutralize(
    func: &Function,
    diamond: &Diamond,
    side: usize,
    check: Inst,
    kind: CheckKind,
    args: [Value; 2],
) -> Option<Step> {
    let (op, neutral) = match kind {
        CheckKind::Add => (BinOp::Add, 0),
        CheckKind::Sub | CheckKind::Neg => (BinOp::Sub, 0),
        // A product with a constant is cheap to test and to compute, and would not stay so.
        CheckKind::Mul if args.iter().any(|&factor| func.as_int(factor).is_some()) => return None,
        CheckKind::Mul | CheckKind::PromotedMul => (BinOp::Mul, 1),
        _ => return None,
    };
    let (arm, other): (&Arm, &Arm) = (&diamond.arms[side], &diamond.arms[1 - side]);
    let operation = func.next_inst(check).filter(|&next| *func.op(next) == Op::Binary(op, args))?;
    // The operand that the other way passes on stays, so that the result needs no select.
    let is_passed_on =
        |value| func.phis(diamond.join).any(|phi| func.phi_input(phi, other.last) == value);
    let keeps_second = op.is_commutative() && (is_passed_on(args[1]) || arm.defines(func, args[0]));
    Some(Step::Neutralize { check, operation, operand: usize::from(!keeps_second), neutral })
}

/// Moves one instruction of an arm to before the branch.
pub(super) fn speculate(
    func: &mut Function,
    diamond: &Diamond,
    side: usize,
    step: Step,
    safe_loads: &SafeLoads,
    dummies: &mut [Option<Value>; 2],
) {
    let branch = func.terminator(diamond.head);
    let on_own_way = |func: &mut Function, own: Value, other: Value| {
        let [if_true, if_false] = if side == 0 { [own, other] } else { [other, own] };
        Builder::before(func, branch).select(diamond.condition, if_true, if_false)
    };
    match step {
        Step::Move(inst) => func.move_before(inst, branch),
        Step::Lift(load) => {
            let address = safe_loads.plain_address(&mut Builder::before(func, branch), load);
            func.set_operand(load, 0, address);
            func.move_before(load, branch);
        }
        Step::Weigh(count) => {
            let nothing = func.int(Type::I64, 0);
            let amount = on_own_way(func, func.operands(count)[AMOUNT], nothing);
            func.set_operand(count, AMOUNT, amount);
            func.move_before(count, branch);
        }
        Step::Drop(inst) => func.remove_inst(inst),
        Step::Restore { store, old } => {
            let value = on_own_way(func, func.operands(store)[1], old);
            func.set_operand(store, 1, value);
            func.move_before(store, branch);
        }
        Step::Redirect(access) => {
            // A load from the slot that stores go to would have to wait for them.
            let dummy = &mut dummies[usize::from(func.op(access).may_write())];
            let dummy = *dummy.get_or_insert_with(|| add_dummy_slot(func));
            let address = on_own_way(func, func.operands(access)[0], dummy);
            func.set_operand(access, 0, address);
            func.move_before(access, branch);
        }
        Step::Disarm { check, passing } => {
            for (index, passing) in passing.into_iter().enumerate() {
                let operand = func.operands(check)[index];
                if let Some(passing) = passing {
                    let passing = func.int(func.ty(operand), passing);
                    let operand = on_own_way(func, operand, passing);
                    func.set_operand(check, index, operand);
                }
            }
            func.move_before(check, branch);
        }
        Step::Neutralize { check, operation, operand, neutral } => {
            let (changed, mut kept) =
                (func.operands(check)[operand], func.operands(check)[1 - operand]);
            let neutral = func.int(func.ty(changed), neutral);
            let changed = on_own_way(func, changed, neutral);
            // Checking poison is undefined, and the other way did not check this operand.
            if !is_never_poison(func, kept) {
                kept = Builder::before(func, branch).freeze(kept);
            }
            for inst in [check, operation] {
                func.set_operand(inst, operand, changed);
                func.set_operand(inst, 1 - operand, kept);
            }
            func.move_before(check, branch);
        }
    }
}

/// A slot for the accesses that must miss their own addresses. It holds the largest scalar.
pub(super) fn add_dummy_slot(func: &mut Function) -> Value {
    func.add_alloca(16, 16)
}
