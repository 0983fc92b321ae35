//! The values that one round hands to the next.

use jib_ir::{BinOp, CheckKind, Inst, Op, Value};
use rustc_hash::FxHashSet;

use super::{Draft, Obstacle};
use crate::analysis::evolution::{Poly, is_counter_type};

/// What a header phi does.
pub(crate) enum Recurrence {
    /// It moves by this much in each round.
    Induction(Poly),
    /// It combines integers with this operation, so each lane can gather a part of the result.
    Reduction(BinOp),
}

impl Draft<'_, '_> {
    pub(super) fn classify_recurrences(&mut self) -> Result<(), Obstacle> {
        let (func, lp) = (self.func, self.plan.lp);
        for phi in func.phis(lp.header) {
            let recurrence = match self.induction(phi.value()) {
                Some(step) => Recurrence::Induction(step),
                None if func.ty(phi.value()).is_float() => {
                    return Err(
                        "a floating-point value is carried between rounds, and reordering would change it",
                    );
                }
                None => Recurrence::Reduction(
                    self.reduction(phi).ok_or("each round needs a result of the one before")?,
                ),
            };
            self.plan.recurrences.push((phi, recurrence));
        }
        Ok(())
    }

    fn induction(&mut self, phi: Value) -> Option<Poly> {
        is_counter_type(self.func.ty(phi)).then_some(())?;
        let form = self.evolution.form(phi);
        let (step, _) = self.evolution.progression(&form.poly, self.plan.lp.cycle)?;
        self.require(form.needs, self.plan.lp.header)?;
        Some(step)
    }

    fn reduction(&mut self, phi: Inst) -> Option<BinOp> {
        let (func, lp, body) = (self.func, self.plan.lp, &self.plan.body);
        let result = func.phi_input(phi, lp.back_edge);
        (func.ty(result).is_int() && is_counter_type(func.ty(result))).then_some(())?;
        let mut parts: FxHashSet<Value> = [phi.value()].into_iter().collect();
        let mut pending = vec![phi.value()];
        while let Some(part) = pending.pop() {
            let users = func.users(part).filter(|&user| body.blocks.contains(&func.block_of(user)));
            let carriers = users.filter(|&user| !matches!(func.op(user), Op::Check(..)));
            pending.extend(carriers.map(Inst::value).filter(|&value| parts.insert(value)));
        }
        let is_part = |value: &Value| parts.contains(value);
        let mut operation: Option<BinOp> = None;
        let mut is_consistent = |op: BinOp| *operation.get_or_insert(op) == op;
        for inst in body.insts(func).filter(|&inst| inst != phi) {
            if !func.operands(inst).iter().any(is_part) {
                continue;
            }
            let block = func.block_of(inst);
            let is_right = match *func.op(inst) {
                Op::Binary(BinOp::Sub, [a, b]) | Op::Check(CheckKind::Sub, [a, b]) => {
                    is_part(&a) && !is_part(&b) && is_consistent(BinOp::Add)
                }
                Op::Check(CheckKind::Add, [a, b]) => {
                    is_part(&a) != is_part(&b) && is_consistent(BinOp::Add)
                }
                Op::Binary(op, [a, b]) => {
                    op.is_associative() && is_part(&a) != is_part(&b) && is_consistent(op)
                }
                Op::Select([condition, a, b]) => !is_part(&condition) && is_part(&a) && is_part(&b),
                Op::Phi(_) if block == lp.header => false,
                Op::Phi(ref inputs) if self.plan.kernels.cycles.headed_by(block).is_some() => {
                    inputs.iter().all(is_part)
                }
                Op::Phi(_) => {
                    body.edges_into(func, block).all(|edge| is_part(&func.phi_input(inst, edge)))
                }
                _ => false,
            };
            is_right.then_some(())?;
        }
        is_part(&result).then_some(())?;
        self.note_unchecked_steps(&parts);
        self.plan.partial.extend(parts);
        operation
    }

    fn note_unchecked_steps(&mut self, parts: &FxHashSet<Value>) {
        let (func, plan) = (self.func, &self.plan);
        let reads_part = |inst: &Inst| func.operands(*inst).iter().any(|part| parts.contains(part));
        let is_tested = |inst: &Inst| {
            matches!(func.op(*inst), Op::Check(..)) && !plan.settled_checks.contains(inst)
        };
        let checks: Vec<Inst> =
            plan.body.insts(func).filter(reads_part).filter(is_tested).collect();
        let is_unchecked = |step: &Inst| {
            let &Op::Binary(op, operands) = func.op(*step) else { return false };
            let kind = if op == BinOp::Add { CheckKind::Add } else { CheckKind::Sub };
            let covers = |&check: &Inst| {
                *func.op(check) == Op::Check(kind, operands)
                    && plan.kernels.dominators.dominates(func.block_of(check), func.block_of(*step))
            };
            !checks.is_empty() && !checks.iter().any(covers)
        };
        let steps: Vec<Inst> =
            plan.body.insts(func).filter(reads_part).filter(is_unchecked).collect();
        self.plan.unchecked_steps.extend(steps);
    }
}
