//! Sums of multiples of unknown integers, in checked 128-bit arithmetic.

use std::ops::{Add, Mul, Neg, Sub};

use smallvec::SmallVec;

/// An unknown integer of one query.
pub(super) type Atom = u8;

/// A set of atoms, with a bit for each.
pub(super) type Atoms = u128;

/// The least and the greatest value. `i128::MIN` and `i128::MAX` mean that there is none.
pub(super) type Bounds = (i128, i128);

/// No bound at either end.
pub(super) const UNBOUNDED: Bounds = (i128::MIN, i128::MAX);

/// The members of a set, in rising order.
pub(super) fn members(mut set: Atoms) -> impl Iterator<Item = Atom> {
    std::iter::from_fn(move || {
        let atom = (set != 0).then(|| set.trailing_zeros() as Atom)?;
        set &= set - 1;
        Some(atom)
    })
}

/// `factor * atom`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(Rust, packed(8))] // A quarter smaller than with the alignment of `i128`.
pub(super) struct Term {
    pub(super) factor: i128,
    pub(super) atom: Atom,
}

/// `terms + constant`. Arithmetic that overflows gives a sum that is lost, and stays so.
#[derive(Debug, Default)]
pub(super) struct Linear {
    /// By rising atom. No factor is zero, and neither a factor nor the constant is `i128::MIN`.
    pub(super) terms: SmallVec<Term, 4>,
    pub(super) constant: i128,
    pub(super) is_lost: bool,
}

impl Clone for Linear {
    #[inline]
    fn clone(&self) -> Self {
        Self { terms: SmallVec::from(&self.terms[..]), ..*self }
    }
}

impl Linear {
    pub(super) fn constant(constant: i128) -> Self {
        Self::default() + constant
    }

    pub(super) fn atom(atom: Atom) -> Self {
        let mut sum = Self::default();
        sum.terms.push(Term { factor: 1, atom });
        sum
    }

    /// A sum about which nothing is known.
    pub(super) fn lost() -> Self {
        Self { is_lost: true, ..Self::default() }
    }

    pub(super) fn as_constant(&self) -> Option<i128> {
        (self.terms.is_empty() && !self.is_lost).then_some(self.constant)
    }

    pub(super) fn factor_of(&self, atom: Atom) -> i128 {
        self.terms.iter().find(|term| term.atom == atom).map_or(0, |term| term.factor)
    }

    /// The atoms with a positive factor, and those with a negative one.
    #[inline]
    pub(super) fn signs(&self) -> (Atoms, Atoms) {
        self.terms.iter().fold((0, 0), |(positive, negative), term| match term.factor > 0 {
            true => (positive | 1 << term.atom, negative),
            false => (positive, negative | 1 << term.atom),
        })
    }

    /// `self * own + other * others`.
    pub(super) fn combined(&self, own: i128, other: &Self, others: i128) -> Self {
        let mut sum = Self::default();
        if self.is_lost || other.is_lost || sum.fill(self, own, other, others).is_none() {
            return Self::lost();
        }
        sum
    }

    /// Makes an empty sum `first * own + second * others`, unless that overflows.
    #[inline]
    fn fill(&mut self, first: &Self, own: i128, second: &Self, others: i128) -> Option<()> {
        let negatable = |number: i128| (number != i128::MIN).then_some(number);
        let mix = |a: i128, b: i128| times(a, own)?.checked_add(times(b, others)?);
        self.constant = negatable(mix(first.constant, second.constant)?)?;
        let (mut left, mut right) = (&first.terms[..], &second.terms[..]);
        loop {
            let (atom, factor);
            (atom, factor, left, right) = match (left, right) {
                ([a, lefts @ ..], [b, rights @ ..]) if a.atom == b.atom => {
                    (a.atom, mix(a.factor, b.factor)?, lefts, rights)
                }
                ([a, lefts @ ..], _) if right.first().is_none_or(|b| a.atom < b.atom) => {
                    (a.atom, times(a.factor, own)?, lefts, right)
                }
                (_, [b, rights @ ..]) => (b.atom, times(b.factor, others)?, left, rights),
                _ => return Some(()),
            };
            if negatable(factor)? != 0 {
                self.terms.push(Term { factor, atom });
            }
        }
    }

    /// The sum with a number in place of an atom.
    pub(super) fn with(&self, atom: Atom, value: i128) -> Self {
        let mut rest = self.clone();
        rest.terms.retain(|term| term.atom != atom);
        scaled_bound(self.factor_of(atom), value).map_or(Self::lost(), |product| rest + product)
    }

    /// The bounds of the sum, given those of each atom.
    #[inline]
    pub(super) fn bounds(&self, atoms: &[Bounds]) -> Bounds {
        (self.least(atoms), self.greatest(atoms))
    }

    /// The lower of the [`bounds`](Self::bounds).
    pub(super) fn least(&self, atoms: &[Bounds]) -> i128 {
        self.extreme(atoms, false).unwrap_or(i128::MIN)
    }

    /// The upper of the [`bounds`](Self::bounds).
    pub(super) fn greatest(&self, atoms: &[Bounds]) -> i128 {
        self.extreme(atoms, true).unwrap_or(i128::MAX)
    }

    #[inline(always)]
    fn extreme(&self, atoms: &[Bounds], is_upper: bool) -> Option<i128> {
        if self.is_lost {
            return None;
        }
        let mut total = self.constant;
        for &Term { factor, atom } in &self.terms {
            let (low, high) = &atoms[usize::from(atom)];
            let bound = if (factor > 0) == is_upper { high } else { low };
            total = total.checked_add(scaled_bound(factor, *bound)?)?;
        }
        Some(total)
    }
}

/// A checked product, which is quick for the usual factors.
#[inline]
pub(super) fn times(value: i128, factor: i128) -> Option<i128> {
    match factor {
        1 => Some(value),
        -1 => value.checked_neg(),
        _ => value.checked_mul(factor),
    }
}

#[inline]
fn scaled_bound(factor: i128, bound: i128) -> Option<i128> {
    is_finite(bound).then(|| times(bound, factor))?
}

/// Whether a bound is a number.
#[inline]
pub(super) fn is_finite(bound: i128) -> bool {
    bound != i128::MIN && bound != i128::MAX
}

/// The quotient by a positive divisor, rounded down.
#[inline]
pub(super) fn floor_div(dividend: i128, divisor: i128) -> i128 {
    match (divisor as u128).is_power_of_two() {
        true => dividend >> divisor.trailing_zeros(),
        false => dividend.div_euclid(divisor),
    }
}

/// The quotient by a positive divisor, rounded up.
#[inline]
pub(super) fn ceil_div(dividend: i128, divisor: i128) -> i128 {
    let floor = floor_div(dividend, divisor);
    floor + i128::from(floor.wrapping_mul(divisor) != dividend)
}

impl Add<i128> for Linear {
    type Output = Self;

    #[inline]
    fn add(mut self, constant: i128) -> Self {
        match self.constant.checked_add(constant) {
            Some(constant) if constant != i128::MIN => self.constant = constant,
            _ => self.is_lost = true,
        }
        self
    }
}

impl Add<&Linear> for &Linear {
    type Output = Linear;

    fn add(self, other: &Linear) -> Linear {
        self.combined(1, other, 1)
    }
}

impl Sub<&Linear> for &Linear {
    type Output = Linear;

    fn sub(self, other: &Linear) -> Linear {
        self.combined(1, other, -1)
    }
}

impl Mul<i128> for &Linear {
    type Output = Linear;

    fn mul(self, factor: i128) -> Linear {
        self.combined(factor, &Linear::default(), 0)
    }
}

impl Neg for &Linear {
    type Output = Linear;

    fn neg(self) -> Linear {
        let mut negated = self.clone();
        negated.terms.iter_mut().for_each(|term| term.factor = -term.factor);
        negated.constant = -self.constant;
        negated
    }
}
