//! Removes the checks, and folds the comparisons, that earlier facts have already decided.
//!
//! ```text
//! for (i = 0; i < n; i++) {        for (i = 0; i < n; i++) {
//!     check(i <u n);          =>       use(a[i]);
//!     use(a[i]);                   }
//! }
//! ```
//!
//! Everything is decided on the function as it was, and only then edited. That is sound because a
//! check is used as a fact only after it has passed: the first removed check to fail would have done
//! so in a run in which all the facts behind its proof held. A check that always fails stays, since
//! the trap is the program's behaviour. No edge changes.

mod arithmetic;
mod comparisons;

use jib_ir::{CheckKind, Flags, Function, Inst, Int, Op, Use, Value};

use crate::analysis::{Effort, Place, Prover, STEPS_PER_INSTRUCTION};
use crate::passes::Pass;
use crate::{Event, Explanation, PassContext};

pub(crate) const PASS: Pass =
    Pass::function("constraint-elimination", |func, cx| run(func, cx, Effort::Thorough))
        .with_thresholds(&[STEPS_PER_INSTRUCTION]);

/// The same pass, without guessing loop invariants.
pub(crate) const CHEAP: Pass =
    Pass { run: super::Run::Function(|func, cx| run(func, cx, Effort::Cheap)), ..PASS };

/// One edit.
enum Rewrite {
    RemoveCheck(Inst),
    /// One use reads a constant.
    FoldUse(Use, Int),
    /// All uses read a constant.
    Fold(Inst, Int),
    /// All uses read the operand with this index.
    Forward(Inst, usize),
    /// The instruction does something simpler with its operands.
    Weaken(Inst, arithmetic::Weaker),
    AddFlags(Inst, Flags),
    /// It is known whether an operation with an overflow flag overflows.
    Unpair(Inst, bool),
}

fn run(func: &mut Function, cx: &mut PassContext, effort: Effort) {
    let mut finder =
        Finder { func, prover: Prover::new(func, cx, effort), cx, rewrites: Vec::new() };
    for block in finder.prover.blocks().to_vec() {
        func.insts(block).for_each(|inst| finder.judge(inst));
    }
    let mut orphans = Vec::new();
    for rewrite in finder.rewrites {
        apply(func, rewrite, &mut orphans);
    }
    orphans.into_iter().for_each(|value| func.remove_if_dead(value));
}

struct Finder<'f, 'c, 'm> {
    func: &'f Function,
    prover: Prover<'f>,
    cx: &'c mut PassContext<'m>,
    rewrites: Vec<Rewrite>,
}

impl Finder<'_, '_, '_> {
    fn judge(&mut self, inst: Inst) {
        match *self.func.op(inst) {
            Op::Check(kind, operands) => self.judge_check(inst, kind, operands),
            Op::Icmp(..) => self.judge_comparison(inst),
            Op::Branch(_) | Op::Select(_) => self.judge_condition(inst),
            _ => self.judge_arithmetic(inst),
        }
    }

    fn judge_check(&mut self, check: Inst, kind: CheckKind, [a, b]: [Value; 2]) {
        let (at, test, loc) = (Place::Before(check), kind.test(), self.func.loc(check));
        let verdict = match kind {
            CheckKind::Unreachable | CheckKind::Returned => return,
            CheckKind::Index { .. } | CheckKind::EndIndex { .. } => {
                self.prover.passes(at, test, a, b)
            }
            _ if self.prover.proves(at, test, a, b) => Some(true),
            _ => self
                .prover
                .operand_range(check, a)
                .passes(test, self.prover.operand_range(check, b)),
        };
        match verdict {
            Some(true) => {
                if self.cx.permit_because(Event::CheckRemoved(kind), loc, Explanation::default) {
                    self.rewrites.push(Rewrite::RemoveCheck(check));
                }
            }
            Some(false) => self.cx.note(Event::CheckAlwaysFails(kind), loc, Explanation::default),
            None => {}
        }
    }

    fn propose(&mut self, what: &'static str, inst: Inst, rewrite: Rewrite) {
        if self.cx.permit(Event::Other(what), self.func.loc(inst)) {
            self.rewrites.push(rewrite);
        }
    }
}

/// Makes an edit, and adds to `orphans` the values that may have lost their last use. Those go only
/// at the end, so that later edits still find their instructions.
fn apply(func: &mut Function, rewrite: Rewrite, orphans: &mut Vec<Value>) {
    let constant =
        |func: &mut Function, like: Value, bits: Int| func.int(func.ty(like), bits.signed());
    match rewrite {
        Rewrite::RemoveCheck(check) => {
            orphans.extend(func.operands(check));
            func.remove_inst(check);
        }
        Rewrite::FoldUse(usage, bits) => {
            let old = func.operands(usage.user)[usage.index as usize];
            let new = constant(func, old, bits);
            func.set_use(usage, new);
            func.set_flags(usage.user, func.flags(usage.user.value()) - Flags::DISJOINT);
            orphans.push(old);
        }
        Rewrite::Fold(inst, bits) => {
            let new = constant(func, inst.value(), bits);
            func.replace_uses(inst.value(), new);
            orphans.push(inst.value());
        }
        Rewrite::Forward(inst, index) => {
            func.replace_uses(inst.value(), func.operands(inst)[index]);
            orphans.push(inst.value());
        }
        Rewrite::Weaken(inst, weaker) => weaker.apply(func, inst),
        Rewrite::AddFlags(inst, flags) => func.set_flags(inst, func.flags(inst.value()) | flags),
        Rewrite::Unpair(inst, overflows) => arithmetic::unpair(func, inst, overflows, orphans),
    }
}
