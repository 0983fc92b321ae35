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

use jib_ir::{CheckKind, Function, Inst, Op, Value};

use crate::analysis::{Effort, Place, Prover, STEPS_PER_INSTRUCTION};
use crate::passes::Pass;
use crate::passes::rewrites::{Rewrite, apply_all};
use crate::{Event, Explanation, PassContext};

pub(crate) const PASS: Pass =
    Pass::function("constraint-elimination", |func, cx| run(func, cx, Effort::Thorough))
        .with_thresholds(&[STEPS_PER_INSTRUCTION]);

/// The same pass, without guessing loop invariants.
pub(crate) const CHEAP: Pass =
    Pass { run: super::Run::Function(|func, cx| run(func, cx, Effort::Cheap)), ..PASS };

fn run(func: &mut Function, cx: &mut PassContext, effort: Effort) {
    let mut finder =
        Finder { func, prover: Prover::new(func, cx, effort), cx, rewrites: Vec::new() };
    for block in finder.prover.blocks().to_vec() {
        func.insts(block).for_each(|inst| finder.judge(inst));
    }
    let rewrites = finder.rewrites;
    apply_all(func, rewrites);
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
            Some(false) if !self.func.is_copied_check(check) => {
                self.cx.note(Event::CheckAlwaysFails(kind), loc, Explanation::default)
            }
            _ => {}
        }
    }

    fn propose(&mut self, what: &'static str, inst: Inst, rewrite: Rewrite) {
        if self.cx.permit(Event::Other(what), self.func.loc(inst)) {
            self.rewrites.push(rewrite);
        }
    }
}
