//! Loop invariants, by guess and check.
//!
//! What the steps of a counter say needs no check, and is added as soon as a query meets it. The
//! phis that a failed query has met get candidates. Those that hold on entry are assumed all
//! together; one that a back edge breaks is weakened or dropped, and all whose proofs used it are
//! checked again. What is left proves itself by induction. No other question is asked meanwhile.

use std::collections::VecDeque;
use std::mem::{replace, take};

use jib_ir::{Block, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::candidates::{Proposal, related_phis};
use super::goal::{Goal, Outcomes, Sum};
use super::knowledge::Knowledge;
use super::situation::Situation;
use super::{Effort, Prover};

/// Through how many enclosing or earlier loops the check of a loop's entry may lead at once.
const MAX_NESTING: u32 = 4;

/// How far a candidate has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    /// Nothing is certain.
    Guessed,
    /// It holds on entry, whatever becomes of other candidates.
    TrueOnEntry,
    Proven,
    Dropped,
}

/// A statement about a header's phis that holds wherever the header dominates, unless one of its
/// values is poison.
#[derive(Debug)]
pub(super) struct Invariant {
    pub(super) header: Block,
    /// It is at most zero, or a multiple of the modulus.
    pub(super) sum: Sum,
    pub(super) modulus: Option<i128>,
    /// Whether it may fail while the phi of its first term is still at this start, as `i <= n` does
    /// in a loop that never runs.
    pub(super) unless_at: Option<Value>,
    /// The values that a query has to know not to be poison.
    pub(super) must_be_trusted: SmallVec<Value, 2>,
    pub(super) standing: Standing,
    /// How often the constant may still be lowered by one.
    weakenings: u8,
    /// The candidates whose proofs used it.
    dependents: Vec<usize>,
}

impl Invariant {
    pub(super) fn new(
        header: Block,
        sum: Sum,
        standing: Standing,
        weakenings: u8,
        must_be_trusted: SmallVec<Value, 2>,
    ) -> Self {
        Self {
            header,
            sum,
            modulus: None,
            unless_at: None,
            must_be_trusted,
            standing,
            weakenings,
            dependents: Vec::new(),
        }
    }
}

/// All candidates so far.
#[derive(Default)]
pub(super) struct Invariants {
    pub(super) all: Vec<Invariant>,
    by_phi: FxHashMap<Value, PhiEntry>,
    unchecked: VecDeque<usize>,
}

#[derive(Default)]
struct PhiEntry {
    /// Whether it has the invariants that need no check.
    is_met: bool,
    /// Whether it has had its candidates.
    is_explored: bool,
    invariants: SmallVec<usize, 4>,
}

impl Invariants {
    /// The indices of the invariants [`of`](Self::of) a loop's phi, which include all that need no
    /// check, and whether it has had its candidates.
    pub(super) fn meet(&mut self, known: &Knowledge, phi: Value) -> (SmallVec<usize, 8>, bool) {
        let entry = self.by_phi.entry(phi).or_default();
        if !replace(&mut entry.is_met, true) {
            let first = self.all.len();
            self.all.extend(Proposal::certain(known, phi));
            // They go first, so that it makes no difference when the phi is met.
            entry.invariants.splice(..0, first..self.all.len());
        }
        let mut indices = SmallVec::<usize, 8>::from(&entry.invariants[..]);
        indices.retain(|index| self.all[*index].standing != Standing::Dropped);
        (indices, entry.is_explored)
    }

    fn is_explored(&self, phi: Value) -> bool {
        self.by_phi.get(&phi).is_some_and(|entry| entry.is_explored)
    }

    /// The invariants that mention a phi and are proven or assumed, with their indices.
    pub(super) fn of(&self, phi: Value) -> impl Iterator<Item = (usize, &Invariant)> {
        let indices = self.by_phi.get(&phi).into_iter().flat_map(|entry| &entry.invariants);
        indices
            .map(|&index| (index, &self.all[index]))
            .filter(|(_, found)| found.standing != Standing::Dropped)
    }
}

impl Prover<'_> {
    /// Some of the `wanted` outcomes that are impossible, with new invariants if need be.
    pub(super) fn rule_out_by_guessing(
        &mut self,
        situation: &Situation,
        goal: &Goal,
        wanted: Outcomes,
    ) -> Outcomes {
        loop {
            self.trace.unexplored.clear();
            self.trace.invariants.clear();
            let impossible = self.rule_out_by_cases(situation, goal, wanted);
            let may_guess = impossible.is_empty()
                && self.effort == Effort::Thorough
                && !self.trace.unexplored.is_empty()
                && self.known.may_speak_of_loops(situation, goal)
                && self.may_hold_at_first(situation, goal, wanted);
            if !may_guess || !self.explore_loops() {
                return impossible;
            }
        }
    }

    /// Whether a goal may be decided in the first round of each loop. If not, no invariant will do.
    fn may_hold_at_first(&mut self, situation: &Situation, goal: &Goal, wanted: Outcomes) -> bool {
        let (unexplored, used) = (take(&mut self.trace.unexplored), self.trace.invariants.len());
        let at_first = Situation { is_first_round: true, ..situation.clone() };
        // A phi with several starts is not replaced, and may yet have invariants.
        let may_hold = !self.rule_out_by_cases(&at_first, goal, wanted).is_empty()
            || !self.trace.unexplored.is_empty();
        self.trace.unexplored = unexplored;
        self.trace.invariants.truncate(used);
        may_hold
    }

    /// Finds the invariants of the phis that queries have met, and says whether there are any.
    fn explore_loops(&mut self) -> bool {
        self.is_guessing = true;
        let first = self.invariants.all.len();
        self.propose_for_unexplored(0);
        while let Some(index) = self.invariants.unchecked.pop_front() {
            self.check(index);
        }
        self.is_guessing = false;
        let mut has_found = false;
        for invariant in
            self.invariants.all[first..].iter_mut().filter(|i| i.standing != Standing::Dropped)
        {
            invariant.standing = Standing::Proven;
            has_found = true;
        }
        has_found
    }

    /// Proposes for each phi that a query has met, and says whether anything new is assumed.
    fn propose_for_unexplored(&mut self, nesting: u32) -> bool {
        let count = self.invariants.all.len();
        let mut phis = take(&mut self.trace.unexplored);
        phis.sort_by_key(|&phi| {
            self.known.func.as_inst(phi).map(|phi| self.known.facts().before(phi))
        });
        for phi in phis {
            if nesting < MAX_NESTING && !self.invariants.is_explored(phi) {
                self.propose(phi, nesting);
            }
        }
        self.invariants.all.len() > count
    }

    /// Assumes those candidates for a phi that hold on entry.
    fn propose(&mut self, phi: Value, nesting: u32) {
        let func = self.known.func;
        let header = func.def_block(phi).expect("a phi is in a block");
        self.invariants.by_phi.entry(phi).or_default().is_explored = true;
        if !self.has_credit() {
            return;
        }
        let others =
            related_phis(func, header).filter(|&other| !self.invariants.is_explored(other));
        for mut candidate in Proposal::guesses(&self.known, phi, others) {
            let is_kept = candidate.standing != Standing::Guessed
                || self.fit_to_entry(&mut candidate, nesting);
            if is_kept {
                self.assume(candidate);
            }
        }
    }

    /// Weakens a candidate until it holds on entry, if it can be.
    fn fit_to_entry(&mut self, candidate: &mut Invariant, nesting: u32) -> bool {
        let mut weakest = candidate.sum.clone();
        weakest.constant -= i128::from(candidate.weakenings);
        let mark = self.trace.invariants.len();
        if !self.holds_on_edges(candidate.header, &weakest, true, nesting + 1) {
            candidate.standing = Standing::TrueOnEntry;
            return candidate.unless_at.is_some();
        }
        candidate.unless_at = None;
        while candidate.weakenings > 0
            && !self.holds_on_edges(candidate.header, &candidate.sum, true, nesting + 1)
        {
            candidate.weakenings -= 1;
            candidate.sum.constant -= 1;
        }
        let is_proven = |&used: &usize| self.invariants.all[used].standing == Standing::Proven;
        if self.trace.invariants[mark..].iter().all(is_proven) {
            candidate.standing = Standing::TrueOnEntry;
        }
        true
    }

    fn assume(&mut self, candidate: Invariant) {
        let (func, index) = (self.known.func, self.invariants.all.len());
        for &(_, value, _) in &candidate.sum.terms {
            if func.def_block(value) == Some(candidate.header) {
                self.invariants.by_phi.entry(value).or_default().invariants.push(index);
            }
        }
        if candidate.standing != Standing::Proven {
            self.invariants.unchecked.push_back(index);
        }
        self.invariants.all.push(candidate);
    }

    /// Weakens or drops a candidate unless every edge keeps it, and queues those that relied on it.
    fn check(&mut self, index: usize) {
        // Most guesses are wrong in any form, and the weakest shows that at once.
        let Invariant { header, ref sum, weakenings, standing, .. } = self.invariants.all[index];
        let weakest = Sum { constant: sum.constant - i128::from(weakenings), ..sum.clone() };
        let is_hopeless = weakenings > 1
            && standing != Standing::Dropped
            && !self.holds_on_edges(header, &weakest, false, 0);
        if is_hopeless {
            self.invariants.all[index].weakenings = 0;
        }
        while let Invariant {
            header,
            ref sum,
            standing: standing @ (Standing::Guessed | Standing::TrueOnEntry),
            ..
        } = self.invariants.all[index]
        {
            let sum = sum.clone();
            self.trace.invariants.clear();
            if !is_hopeless
                && self.holds_on_edges(header, &sum, false, 0)
                && (standing == Standing::TrueOnEntry || self.holds_on_edges(header, &sum, true, 0))
            {
                for used in self.trace.invariants.drain(..).filter(|&used| used != index) {
                    let used = &mut self.invariants.all[used];
                    if used.standing != Standing::Proven && !used.dependents.contains(&index) {
                        used.dependents.push(index);
                    }
                }
                return;
            }
            let broken = &mut self.invariants.all[index];
            match broken.weakenings.checked_sub(1) {
                Some(left) => (broken.weakenings, broken.sum.constant) = (left, sum.constant - 1),
                None => broken.standing = Standing::Dropped,
            }
            for dependent in take(&mut broken.dependents) {
                if !self.invariants.unchecked.contains(&dependent) {
                    self.invariants.unchecked.push_back(dependent);
                }
            }
        }
    }

    /// Whether a sum is at most zero for the values that the phis get on each entering edge, or on
    /// each returning one.
    fn holds_on_edges(&mut self, header: Block, sum: &Sum, entering: bool, nesting: u32) -> bool {
        let func = self.known.func;
        let edges: SmallVec<_, 2> = self.known.ways_in(header, entering).collect();
        edges.into_iter().all(|edge| {
            let mut next = sum.clone();
            next.terms
                .iter_mut()
                .for_each(|(_, value, _)| *value = func.value_on_edge(*value, edge));
            let factor = sum.rounds.map_or(0, |(factor, _)| factor);
            match sum.pace {
                _ if entering => next.rounds = None,
                Some((pace, signed)) => next.terms.push((factor, pace, signed)),
                None => next.constant += factor,
            }
            let goal = Goal::NotPositive(Box::new(next));
            let situation = Situation::at(self.known.facts().on_edge(func, edge));
            while self.has_credit() {
                if !self.rule_out_by_cases(&situation, &goal, Outcomes::FAILS).is_empty() {
                    return true;
                }
                if !self.trace.unexplored.is_empty()
                    && !self.may_hold_at_first(&situation, &goal, Outcomes::FAILS)
                {
                    self.trace.unexplored.clear();
                }
                if !self.propose_for_unexplored(nesting) {
                    break;
                }
            }
            false
        })
    }
}
