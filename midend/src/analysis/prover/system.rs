//! The inequalities of one query, and the atoms that they speak of.

use jib_ir::{Block, Value};
use smallvec::SmallVec;

use super::elimination::{Row, narrow_bounds};
use super::linear::{Atom, Atoms, Bounds, Linear, is_finite};

/// What an atom stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    /// A value's signed or unsigned reading.
    Value(Value, bool),
    /// One if a value is negative, else zero.
    Sign(Value),
    /// A value divided by a positive constant.
    Quotient(Value, Rounding, u64),
    /// The product of these atoms, which are sorted and no products.
    Product(SmallVec<Atom, 4>),
    /// How often a loop has returned to its header since it was entered.
    Rounds(Block),
    /// How often a result has wrapped around, or which of two cases applies.
    Discrete,
    /// Something that only one definition mentions.
    Other,
}

/// Which quotient is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rounding {
    Unsigned,
    SignedDown,
    SignedTowardZero,
}

/// Rows that are all true, whichever outcome of the goal is assumed.
#[derive(Default)]
pub(super) struct System {
    pub(super) meanings: Vec<Meaning>,
    pub(super) bounds: Vec<Bounds>,
    pub(super) discrete: Atoms,
    pub(super) products: Atoms,
    pub(super) rows: Vec<Row>,
    /// Whether the situation cannot arise.
    pub(super) is_contradictory: bool,
}

impl System {
    pub(super) fn clear(&mut self) {
        self.meanings.clear();
        self.bounds.clear();
        self.rows.clear();
        (self.discrete, self.products, self.is_contradictory) = (0, 0, false);
    }

    /// The atom that was made with this meaning.
    pub(super) fn find(&self, meaning: &Meaning) -> Option<Linear> {
        self.meanings
            .iter()
            .position(|other| other == meaning)
            .map(|atom| Linear::atom(atom as Atom))
    }

    /// A new atom, or the only value that it could have.
    pub(super) fn atom(&mut self, meaning: Meaning, bounds: Bounds) -> Linear {
        let atom = self.meanings.len() as u32;
        if bounds.0 >= bounds.1 && is_finite(bounds.0) {
            self.is_contradictory |= bounds.0 > bounds.1;
            return Linear::constant(bounds.0);
        }
        if atom == Atoms::BITS || bounds.0 >= bounds.1 {
            return Linear::lost();
        }
        match meaning {
            Meaning::Sign(_) | Meaning::Discrete => self.discrete |= 1 << atom,
            Meaning::Product(_) => self.products |= 1 << atom,
            _ => {}
        }
        self.meanings.push(meaning);
        self.bounds.push(bounds);
        Linear::atom(atom as Atom)
    }

    /// The bounds of a sum, going by those of its atoms.
    pub(super) fn bounds_of(&self, sum: &Linear) -> Bounds {
        sum.bounds(&self.bounds)
    }

    /// Adds `sum <= 0`.
    pub(super) fn require(&mut self, sum: Linear) {
        if sum.is_lost {
            return;
        }
        // Only a row of one atom narrows bounds here. Others must stay rows, to lead to more facts.
        if sum.terms.len() <= 1 {
            self.is_contradictory |= narrow_bounds(&sum, &mut self.bounds).is_err();
        } else if sum.greatest(&self.bounds) > 0 {
            self.rows.push(Row::new(sum));
        }
    }

    /// Adds `lesser <= greater`.
    pub(super) fn order(&mut self, lesser: &Linear, greater: &Linear) {
        self.require(lesser - greater);
    }

    /// Adds `low <= sum <= high`.
    pub(super) fn confine(&mut self, sum: &Linear, (low, high): Bounds) {
        let (least, greatest) = self.bounds_of(sum);
        if least < low && is_finite(low) {
            self.require(-sum + low);
        }
        if greatest > high && is_finite(high) {
            self.require(sum.clone() + -high);
        }
    }

    /// Adds that `sum <= 0` if `switch`, which is zero or one, is `when`.
    pub(super) fn require_if(&mut self, switch: &Linear, when: bool, sum: Linear) {
        let excess = sum.greatest(&self.bounds);
        if excess > 0 && is_finite(excess) {
            let is_off = if when { -switch + 1 } else { switch.clone() };
            self.require(sum.combined(1, &is_off, -excess));
        }
    }

    /// Adds that at least one of two sums is at most zero.
    pub(super) fn require_either(&mut self, first: Linear, second: Linear) {
        let (first_bounds, second_bounds) = (self.bounds_of(&first), self.bounds_of(&second));
        if first_bounds.0 > 0 {
            self.require(second);
        } else if second_bounds.0 > 0 {
            self.require(first);
        } else if first_bounds.1 > 0 && second_bounds.1 > 0 {
            let choice = self.atom(Meaning::Discrete, (0, 1));
            self.require_if(&choice, true, first);
            self.require_if(&choice, false, second);
        }
    }

    /// Adds that `result` is the lesser of two sums, or the greater.
    pub(super) fn equate_extreme(&mut self, result: &Linear, is_min: bool, a: &Linear, b: &Linear) {
        let sign = if is_min { 1 } else { -1 };
        let [over_a, over_b] = [a, b].map(|operand| result.combined(sign, operand, -sign));
        self.require_either(-&over_a, -&over_b);
        self.require(over_a);
        self.require(over_b);
    }
}
