//! What is known without a test: the ranges of atoms, and the branches that lead to a block.

use std::rc::Rc;

use jib_ir::{BinOp, Block, IntPred, Op, Value};

use super::{Atom, Evolution, Poly, is_counter_type};
use crate::analysis::range_of;

/// How many dominators of the scope are searched for facts.
const MAX_ENTRY_BLOCKS: usize = 12;
/// No loop goes round this often.
const MAX_ROUNDS: i128 = 1 << 62;

/// What the branches in the scope say about a block.
#[derive(Default)]
pub(super) struct Guards {
    /// Polynomials that are not negative there, nearest first.
    pub(super) facts: Vec<Poly>,
    /// Atoms that were tested in a way that no polynomial describes.
    pub(super) obscured: Vec<Atom>,
}

impl Evolution<'_> {
    /// The least and the greatest value of a polynomial, from the ranges of its atoms.
    pub fn bounds(&self, poly: &Poly) -> (i128, i128) {
        let (mut least, mut most) = (poly.constant, poly.constant);
        for (monomial, coefficient) in poly.terms() {
            let (mut low, mut high) = (*coefficient, *coefficient);
            for &atom in monomial {
                let (a, b) = self.atom_bounds(atom);
                let corners =
                    [(low, a), (low, b), (high, a), (high, b)].map(|(x, y)| x.saturating_mul(y));
                (low, high) =
                    corners.iter().fold((i128::MAX, i128::MIN), |(l, h), &c| (l.min(c), h.max(c)));
            }
            // A bound that was cut off must stay beyond all others.
            least = if least == i128::MIN || low == i128::MIN {
                i128::MIN
            } else {
                least.saturating_add(low.min(1 << 120))
            };
            most = if most == i128::MAX || high == i128::MAX {
                i128::MAX
            } else {
                most.saturating_add(high.max(-1 << 120))
            };
        }
        (least, most)
    }

    pub(super) fn atom_bounds(&self, atom: Atom) -> (i128, i128) {
        match atom {
            Atom::Value(value) => {
                let (low, high) = range_of(self.func, value).bounds(true);
                (low.min(high), high.max(low))
            }
            Atom::Round(_) => (0, MAX_ROUNDS),
            Atom::Quotient(index) => {
                let (numerator, divisor) = &self.quotients[index as usize];
                let (low, high) = self.bounds(numerator);
                (low.div_euclid(*divisor), high.div_euclid(*divisor).max(-1))
            }
        }
    }

    /// Whether a polynomial is plainly not negative within the scope.
    pub fn is_evident(&mut self, goal: &Poly) -> bool {
        self.bounds(goal).0 >= 0
            || self.entry_facts().iter().any(|fact| {
                fact.atoms().all(|atom| goal.mentions(atom))
                    && self.bounds(&(goal.clone() - fact)).0 >= 0
            })
    }

    fn entry_facts(&mut self) -> Rc<[Poly]> {
        if self.entry_facts.is_none() {
            let mut guards = Guards::default();
            for block in
                self.kernels.dominators.ancestors(self.scope.preheader).take(MAX_ENTRY_BLOCKS)
            {
                self.learn_on_entering(block, &mut guards);
            }
            self.entry_facts = Some(guards.facts.into());
        }
        self.entry_facts.clone().unwrap_or_default()
    }

    /// The tests within the scope that a block has passed, apart from those that count rounds.
    pub(super) fn guards_of(&mut self, block: Block) -> Guards {
        let (kernels, header) = (self.kernels, self.scope.header);
        let mut guards = Guards::default();
        for block in kernels.dominators.ancestors(block).take_while(|&block| block != header) {
            let Some(edge) = self.func.single_pred(block) else { continue };
            let lp = kernels.cycles.innermost(edge.from).and_then(|cycle| kernels.get(cycle));
            match lp.and_then(|lp| self.trips(lp)).filter(|trips| trips.exit.from == edge.from) {
                Some(trips) if trips.exit != edge && trips.needs.is_empty() => {
                    guards.facts.push(trips.span.clone());
                }
                Some(_) => {}
                None => self.learn_on_entering(block, &mut guards),
            }
        }
        guards
    }

    fn learn_on_entering(&mut self, block: Block, guards: &mut Guards) {
        let Some(edge) = self.func.single_pred(block) else { return };
        match *self.func.op(self.func.terminator(edge.from)) {
            Op::Branch(condition) => self.learn(condition, edge.index == 0, guards, 0),
            Op::Switch(value, _) => guards.obscured.extend(self.form(value).poly.atoms()),
            _ => {}
        }
    }

    fn learn(&mut self, condition: Value, truth: bool, guards: &mut Guards, depth: u32) {
        match self.func.as_op(condition) {
            Some(&Op::Icmp(pred, [a, b])) if is_counter_type(self.func.ty(a)) => {
                self.learn_comparison(if truth { pred } else { pred.negated() }, a, b, guards);
            }
            Some(&Op::Binary(op, parts))
                if depth < 3 && op == if truth { BinOp::And } else { BinOp::Or } =>
            {
                parts.into_iter().for_each(|part| self.learn(part, truth, guards, depth + 1));
            }
            _ => {}
        }
    }

    fn learn_comparison(&mut self, pred: IntPred, a: Value, b: Value, guards: &mut Guards) {
        use IntPred::{Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        if matches!(pred, Sgt | Sge | Ugt | Uge) {
            return self.learn_comparison(pred.swapped(), b, a, guards);
        }
        let (small, large) = (self.reading(a, true), self.reading(b, true));
        let gap = large.poly.clone() - &small.poly;
        let strict = i128::from(matches!(pred, Slt | Ult));
        let is_exact = small.needs.is_empty() && large.needs.is_empty();
        match pred {
            Slt | Sle if is_exact => guards.facts.push(gap - strict),
            Eq if is_exact => guards.facts.extend([-gap.clone(), gap]),
            Ult | Ule if is_exact && self.bounds(&large.poly).0 >= 0 => {
                guards.facts.extend([gap - strict, small.poly]);
            }
            _ => guards.obscured.extend(gap.atoms()),
        }
    }
}
