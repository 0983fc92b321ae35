//! Decides whether both arms of a diamond can run unconditionally, and makes them.

use jib_ir::{BinOp, Builder, Edge, Function, Inst, Module, Op, Type, Value};
use smallvec::SmallVec;

use super::diamond::Diamond;
use super::safe_loads::SafeLoads;
use super::step::{Step, plan_step, speculate};
use crate::analysis::cost;
use crate::pattern::Pattern;
use crate::transform::remove_trivial_phis;

/// An arm with more instructions than this is not looked at.
pub(super) const MAX_ARM_INSTS: usize = 20;

/// How each instruction of the arms is made safe to run on both ways.
pub(super) struct Speculation {
    steps: [SmallVec<Step, 4>; 2],
    /// The cost of each arm's own work.
    costs: [u32; 2],
    /// The instructions that choosing takes.
    selects: u32,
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
