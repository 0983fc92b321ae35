//! Judges a comparison at each of its uses, where more may be known than at its definition.

use jib_ir::{CheckTest, Const, Flags, Function, Inst, Int, Op, Type, Use};
use smallvec::SmallVec;

use super::{Finder, Rewrite};
use crate::analysis::{Effort, Junction, Place};

const FOLDED: &str = "comparisons folded";

/// A comparison with more uses is judged only at the first ones.
const MAX_USES: usize = 32;
/// Through how many `and` and `or` a comparison is followed to its branch.
const MAX_JUNCTIONS: u32 = 3;

impl Finder<'_, '_, '_> {
    /// Folds each use of a comparison at which its outcome is certain.
    pub(super) fn judge_comparison(&mut self, comparison: Inst) {
        let func = self.func;
        if func.ty(comparison.value()) != Type::I1 {
            return;
        }
        // An assumption is the very source of the fact that would fold it.
        let is_open = |usage: &Use| {
            !matches!(func.op(usage.user), Op::Assume(_))
                && self.prover.is_reachable(func.use_block(*usage))
        };
        let uses: SmallVec<Use, 4> = func.uses(comparison.value()).filter(is_open).collect();
        // People write assertions that hold for deep reasons, but hardly a choice that is none.
        let effort = self.prover.replace_effort(Effort::Direct);
        if !uses.iter().all(|usage| is_choice(func, usage.user, MAX_JUNCTIONS)) {
            self.prover.replace_effort(effort);
        }
        let everywhere = (uses.len() > 1)
            .then(|| self.truth_at(Place::Before(comparison), comparison))
            .flatten();
        for (index, &usage) in uses.iter().enumerate() {
            let truth = everywhere
                .or_else(|| (index < MAX_USES).then(|| self.truth_of_use(comparison, usage))?);
            if let Some(truth) = truth {
                self.reproduce_use(comparison, usage, truth);
                self.propose(
                    FOLDED,
                    comparison,
                    Rewrite::FoldUse(usage, Const::Bits(Int::from_bool(truth))),
                );
            }
        }
        self.prover.replace_effort(effort);
    }

    /// Folds a condition that is no comparison, where an earlier test has settled it.
    pub(super) fn judge_condition(&mut self, user: Inst) {
        let condition = self.func.operands(user)[0];
        if self.func.ty(condition) == Type::I1
            && self.func.as_const(condition).is_none()
            && !matches!(self.func.as_op(condition), Some(Op::Icmp(..)))
            && let Some(truth) = self.prover.operand_range(user, condition).as_constant()
        {
            self.propose(
                "conditions folded",
                user,
                Rewrite::FoldUse(Use { user, index: 0 }, Const::Bits(truth)),
            );
        }
    }

    /// The reproducer returns true if the fold is right.
    fn reproduce_use(&mut self, comparison: Inst, usage: Use, truth: bool) {
        let (true, &Op::Icmp(pred, operands)) =
            (self.cx.options.reproducers, self.func.op(comparison))
        else {
            return;
        };
        let given = Junction::of(self.func, usage.user.value()).and_then(
            |Junction { is_and, operands }| {
                Some((operands.into_iter().find(|&other| other != comparison.value())?, is_and))
            },
        );
        let test = CheckTest::Holds(if truth { pred } else { pred.negated() });
        self.reproduce(self.place_of(usage), test, operands, given);
    }

    fn place_of(&self, usage: Use) -> Place<'static> {
        self.func.use_edge(usage).map_or(Place::Before(usage.user), Place::Edge)
    }

    fn truth_at(&mut self, at: Place, comparison: Inst) -> Option<bool> {
        let &Op::Icmp(pred, [a, b]) = self.func.op(comparison) else { return None };
        let known = self.prover.named_range(at, comparison.value()).as_constant();
        if let Some(truth) = known {
            return Some(!truth.is_zero());
        }
        let has_one_sign = self.func.flags(comparison.value()).contains(Flags::SAMESIGN);
        let twin = has_one_sign.then(|| pred.with_signedness(!pred.is_signed()));
        [pred].into_iter().chain(twin).find_map(|pred| self.prover.decide(at, pred, a, b))
    }

    fn truth_of_use(&mut self, comparison: Inst, usage: Use) -> Option<bool> {
        let at = self.place_of(usage);
        let Some(junction) = Junction::of(self.func, usage.user.value()) else {
            return self.truth_at(at, comparison);
        };
        // One operand matters only if the other leaves the result open. Only one of the two may be
        // judged so, and in a select not the first, as the second may then be poison.
        let ([first, second], value) = (junction.operands, comparison.value());
        let given = |finder: &mut Self, judged, other| {
            finder.prover.comparison_given(at, judged, other, junction.is_and)
        };
        let is_select = matches!(self.func.op(usage.user), Op::Select(_));
        // The prover may answer one question in two ways as its budget runs out, so look at the edits.
        let is_other_folded = (0..).zip(self.func.operands(usage.user)).any(|(index, &operand)| {
            operand != value && self.folded.contains_key(&Use { user: usage.user, index })
        });
        self.truth_at(at, comparison).or_else(|| match value {
            _ if first == second || is_other_folded => None,
            _ if value == second => given(self, second, first),
            _ if value == first && !is_select => {
                given(self, first, second).filter(|_| given(self, second, first).is_none())
            }
            _ => None,
        })
    }
}

/// Whether an instruction uses a condition to choose between values, or between ways that go on.
fn is_choice(func: &Function, user: Inst, junctions: u32) -> bool {
    let is_dead_end = |block| *func.op(func.terminator(block)) == Op::Unreachable;
    if junctions > 0 && Junction::of(func, user.value()).is_some() {
        let mut users = func.users(user.value()).take(2);
        return users.all(|user| is_choice(func, user, junctions - 1));
    }
    match func.op(user) {
        Op::Branch(_) => !func.succs(func.block_of(user)).any(is_dead_end),
        op => op.is_phi() || op.is_pure(),
    }
}
