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
pub(crate) mod returning_twice;

use jib_ir::{CheckKind, CheckTest, Const, Flags, Function, Inst, Int, Op, Use, Value, eval};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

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
    let prover = Prover::new(func, cx, effort);
    let insts = prover.blocks().iter().flat_map(|&block| func.insts(block));
    let (checks, others): (Vec<Inst>, Vec<Inst>) =
        insts.partition(|&inst| matches!(func.op(inst), Op::Check(..) | Op::Overflowing(..)));
    // Checks in loops have the first claim on the steps that loop invariants take.
    let cycles = (effort == Effort::Thorough && !checks.is_empty()).then(|| cx.cycles(func));
    let (repeated, single): (Vec<Inst>, Vec<Inst>) = checks.into_iter().partition(|&check| {
        cycles.as_ref().is_none_or(|cycles| cycles.innermost(func.block_of(check)).is_some())
    });
    let (rewrites, folded) = Default::default();
    let mut finder = Finder { func, prover, cx, rewrites, folded };
    repeated.into_iter().for_each(|inst| finder.judge(inst));
    finder.prover.economise();
    single.into_iter().for_each(|inst| finder.judge(inst));
    let removals = std::mem::take(&mut finder.rewrites);
    others.into_iter().for_each(|inst| finder.judge(inst));
    // They go last, as other edits may name their operands.
    let mut rewrites = finder.rewrites;
    rewrites.extend(removals);
    apply_all(func, rewrites);
}

/// Collects the edits for one function.
struct Finder<'f, 'c, 'm> {
    func: &'f Function,
    prover: Prover<'f>,
    cx: &'c mut PassContext<'m>,
    rewrites: Vec<Rewrite>,
    /// The uses that are going to read a constant.
    folded: FxHashMap<Use, Int>,
}

impl Finder<'_, '_, '_> {
    fn judge(&mut self, inst: Inst) {
        match *self.func.op(inst) {
            _ if let Some(bits) = self.evaluate(inst) => {
                self.propose(
                    "values found constant",
                    inst,
                    Rewrite::Fold(inst.value(), Const::Bits(bits)),
                );
            }
            Op::Check(kind, operands) => self.judge_check(inst, kind, operands),
            Op::Icmp(..) => self.judge_comparison(inst),
            Op::Branch(_) | Op::Select(_) => self.judge_condition(inst),
            _ => self.judge_arithmetic(inst),
        }
    }

    /// The result of an operation on constants and on operands that have been folded.
    fn evaluate(&self, user: Inst) -> Option<Int> {
        let (func, op) = (self.func, self.func.op(user));
        if self.folded.is_empty() || !op.is_pure() || !func.ty(user.value()).is_int() {
            return None;
        }
        let bits = |(index, &operand): (u32, &Value)| {
            func.as_int(operand).or_else(|| self.folded.get(&Use { user, index }).copied())
        };
        let args: SmallVec<Int, 3> = (0..).zip(op.operands()).map(bits).collect::<Option<_>>()?;
        eval::apply(op, Flags::empty(), func.ty(user.value()).bits(), &args)?.ok()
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
                if self
                    .cx
                    .permit_because(Event::CheckRemoved(kind), loc, || self.prover.grounds(check))
                {
                    self.rewrites.push(Rewrite::RemoveCheck(check));
                    self.reproduce(at, test, [a, b], None);
                }
            }
            Some(false) if !self.func.is_copied_check(check) => {
                self.cx.note(Event::CheckAlwaysFails(kind), loc, Explanation::default)
            }
            Some(false) | None => {}
        }
    }

    fn reproduce(
        &mut self,
        at: Place,
        test: CheckTest,
        operands: [Value; 2],
        given: Option<(Value, bool)>,
    ) {
        if self.cx.options.reproducers {
            self.cx.log.reproducers.push(self.prover.reproducer(at, test, operands, given));
        }
    }

    fn propose(&mut self, what: &'static str, inst: Inst, rewrite: Rewrite) {
        if self.cx.permit(Event::Other(what), self.func.loc(inst)) {
            match rewrite {
                Rewrite::FoldUse(usage, Const::Bits(bits)) => self.folded.extend([(usage, bits)]),
                Rewrite::Fold(value, Const::Bits(bits)) => {
                    self.folded.extend(self.func.uses(value).map(|usage| (usage, bits)))
                }
                _ => {}
            }
            self.rewrites.push(rewrite);
        }
    }
}
