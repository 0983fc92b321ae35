//! Decides whether both arms of a diamond can run unconditionally, and makes them.

use jib_ir::{
    BinOp, Builder, CheckKind, CheckTest, Edge, Function, Inst, Int, IntPred, Module, Op, Type,
    Value,
};
use smallvec::SmallVec;

use super::diamond::{Arm, Diamond};
use super::safe_loads::SafeLoads;
use crate::analysis::alias::is_readable;
use crate::analysis::{cost, is_never_poison};
use crate::pattern::Pattern;
use crate::profile::counter::AMOUNT;
use crate::transform::remove_trivial_phis;

/// An arm with more instructions than this is not looked at.
const MAX_ARM_INSTS: usize = 20;
/// How far back the head is searched for an access that shows an address to be safe.
const MAX_SCAN: usize = 24;

/// The size of the slot that redirected accesses go to, which is that of the largest scalar.
pub(super) const DUMMY_BYTES: u64 = 16;

/// How each instruction of the arms is made safe to run on both ways.
pub(super) struct Speculation {
    steps: [SmallVec<Step, 4>; 2],
    /// The cost of each arm's own work.
    costs: [u32; 2],
    /// The instructions that choosing takes.
    selects: u32,
}

#[derive(Clone, Copy)]
enum Step {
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
    fn overhead(self) -> u32 {
        match self {
            Self::Move(_) | Self::Lift(_) | Self::Weigh(_) | Self::Drop(_) => 0,
            Self::Neutralize { .. } | Self::Restore { .. } => 1,
            Self::Redirect(_) => 3,
            Self::Disarm { passing, .. } => 2 * passing.iter().flatten().count() as u32,
        }
    }
}

impl Speculation {
    pub(super) fn plan(
        func: &Function,
        module: &Module,
        diamond: &Diamond,
        safe_loads: &SafeLoads,
    ) -> Option<Self> {
        let mut plan = Self { steps: Default::default(), costs: [0; 2], selects: 0 };
        for side in 0..2 {
            let mut insts = diamond.arms[side].insts(func);
            for inst in insts.by_ref().take(MAX_ARM_INSTS) {
                let step = match safe_loads.allows(inst, diamond.head) {
                    true => Step::Lift(inst),
                    false => plan_step(func, module, diamond, side, inst)?,
                };
                plan.steps[side].push(step);
                // Needless loads overlap, unless their results are chosen.
                let most = if func.op(inst).may_read() { 2 } else { cost::size(func, inst) * 8 };
                plan.costs[side] += cost::latency(func, inst).min(most);
            }
            if insts.next().is_some() {
                return None;
            }
        }
        if exchanges_compared_elements(func, diamond) {
            return None;
        }
        // A restored value could overwrite what another store has written.
        let insts = diamond.arms.iter().flat_map(|arm| arm.insts(func));
        let has_several_stores = insts.filter(|&inst| func.op(inst).may_write()).count() > 1;
        for step in plan.steps.iter_mut().flatten() {
            if let Step::Restore { store, .. } = *step
                && has_several_stores
            {
                *step = Step::Redirect(store);
            }
            plan.selects += step.overhead();
        }
        for (phi, inputs) in diamond.choices(func) {
            let Type::Scalar(lane) = func.ty(phi.value()) else { return None };
            plan.selects += if plan.merged_by_itself(func, inputs).is_some() {
                0
            } else {
                lane.bits().div_ceil(64)
            };
        }
        Some(plan)
    }

    /// The work that running both arms and choosing adds, if arm 0 is taken with this chance.
    pub(super) fn waste(&self, taken: f64) -> f64 {
        let [first, second] = self.costs.map(f64::from);
        first * (1.0 - taken) + second * taken + f64::from(self.selects)
    }

    /// Whether addresses or checks would come to depend on the condition, which hides them from
    /// every later analysis.
    pub(super) fn obscures(&self) -> bool {
        let obscures = |step: &Step| matches!(step, Step::Redirect(_) | Step::Disarm { .. });
        self.steps.iter().flatten().any(obscures)
    }

    /// Whether the diamond is a minimum, a maximum or an absolute value: it picks between the
    /// operands of its comparison, or between one of them and its negation.
    pub(super) fn is_plain_choice(&self, func: &Function, diamond: &Diamond) -> bool {
        let Some(Op::Icmp(_, compared) | Op::Fcmp(_, compared)) = func.as_op(diamond.condition)
        else {
            return false;
        };
        let is_compared = |value: Value| {
            // A comparison with a constant is strict, so a clamp's bound may be one off.
            let bounds = func.as_int(value).zip(func.as_int(compared[1]));
            compared.contains(&value)
                || func.as_negation(value) == Some(compared[0])
                || bounds.is_some_and(|(a, b)| a.signed().abs_diff(b.signed()) == 1)
        };
        // The inner half of a clamp has become a select, or a minimum or a maximum.
        let is_variable = |value: Value| match func.as_op(value) {
            Some(Op::Binary(BinOp::SMin | BinOp::SMax | BinOp::UMin | BinOp::UMax, operands)) => {
                operands.contains(&compared[0])
            }
            Some(Op::Select([_, arms @ ..])) => arms.contains(&compared[0]),
            _ => false,
        } || value == compared[0];
        let is_plain = |(_, [a, b]): (Inst, [Value; 2])| {
            is_variable(a) && is_compared(b) || is_variable(b) && is_compared(a)
        };
        self.selects <= 1
            && !self.obscures()
            && self.costs[0] + self.costs[1] <= 3
            && diamond.choices(func).all(is_plain)
    }

    /// The input that is right on both ways, because it is a neutralised operation on the other.
    fn merged_by_itself(&self, func: &Function, inputs: [Value; 2]) -> Option<Value> {
        let passes_on_other = |side: usize, step: &Step| {
            matches!(*step, Step::Neutralize { operation, operand, .. }
                if operation.value() == inputs[side] && func.operands(operation)[1 - operand] == inputs[1 - side])
        };
        (0..2)
            .find(|&side| self.steps[side].iter().any(|step| passes_on_other(side, step)))
            .map(|side| inputs[side])
    }

    pub(super) fn carry_out(&self, func: &mut Function, diamond: &Diamond, safe_loads: &SafeLoads) {
        let branch = func.terminator(diamond.head);
        let merges: Vec<(Inst, [Value; 2], Option<Value>)> = (diamond.choices(func))
            .map(|(phi, inputs)| (phi, inputs, self.merged_by_itself(func, inputs)))
            .collect();
        let mut dummies = [None; 2];
        for (side, steps) in self.steps.iter().enumerate() {
            steps
                .iter()
                .for_each(|&step| speculate(func, diamond, side, step, safe_loads, &mut dummies));
        }
        let kept = diamond.arms[0].last;
        for (phi, [if_true, if_false], merged) in merges {
            let select =
                || Builder::before(func, branch).select(diamond.condition, if_true, if_false);
            let value = merged.unwrap_or_else(select);
            func.set_phi_input(phi, kept, value);
        }
        func.reshape_terminator(diamond.head, Op::Jump, &[kept]);
        for arm in &diamond.arms {
            func.remove_blocks(&arm.blocks);
        }
        func.remove_if_dead(diamond.condition);
        if func.preds(diamond.join) == [Edge::new(diamond.head, 0)] {
            remove_trivial_phis(func, diamond.join);
        }
    }
}

fn plan_step(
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
            let is_safe = is_readable(func, module, address, ty.bytes())
                || is_accessed_in_head(func, diamond, address, ty);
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

/// Whether an arm stores both values that the condition compares, as a bubble sort does. The
/// next round reads one of them back, and would have to wait to learn where the stores went.
fn exchanges_compared_elements(func: &Function, diamond: &Diamond) -> bool {
    let Some(Op::Icmp(_, compared) | Op::Fcmp(_, compared)) = func.as_op(diamond.condition) else {
        return false;
    };
    let is_stored = |value: Value| {
        let mut insts = diamond.arms.iter().flat_map(|arm| arm.insts(func));
        insts.any(
            |inst| matches!(*func.op(inst), Op::Store { args: [_, stored], .. } if stored == value),
        )
    };
    compared.iter().all(|&value| func.as_const(value).is_none() && is_stored(value))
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

/// The head's last instructions, as far back as no call may have freed memory.
fn end_of_head(func: &Function, diamond: &Diamond) -> impl Iterator<Item = Inst> {
    let insts = func.insts_reversed(diamond.head).take(MAX_SCAN);
    insts.take_while(|&inst| !func.op(inst).is_call_like())
}

fn is_accessed_in_head(func: &Function, diamond: &Diamond, wanted: Value, ty: Type) -> bool {
    end_of_head(func, diamond).any(|inst| match *func.op(inst) {
        Op::Load { address, volatile: false } => address == wanted && func.ty(inst.value()) == ty,
        Op::Store { args: [address, value], volatile: false } => {
            address == wanted && func.ty(value) == ty
        }
        _ => false,
    })
}

/// What the head's last store wrote, if it was to this address. Another thread that touched the
/// memory would race with that store already.
fn last_stored_in_head(func: &Function, diamond: &Diamond, wanted: Value) -> Option<Value> {
    let last = end_of_head(func, diamond).find(|&inst| func.op(inst).may_write())?;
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
fn speculate(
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
            let dummy =
                *dummy.get_or_insert_with(|| func.add_alloca(DUMMY_BYTES, DUMMY_BYTES as u32));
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
