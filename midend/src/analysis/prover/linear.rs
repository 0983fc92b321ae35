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
    /// By rising atom, without a zero factor.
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
        Self { constant, ..Self::default() }
    }

    pub(super) fn atom(atom: Atom) -> Self {
        let mut sum = Self::default();
        sum.terms.push(Term { factor: 1, atom });
        sum
    }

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
        let mut sum = Self { is_lost: self.is_lost || other.is_lost, ..Self::default() };
        let mix = |a: i128, b: i128| {
            times(a, own)?.checked_add(times(b, others)?).filter(|&mixed| mixed != i128::MIN)
        };
        let (mut left, mut right) = (&self.terms[..], &other.terms[..]);
        while let Some(atom) = left.first().into_iter().chain(right.first()).map(|t| t.atom).min() {
            let take = |terms: &mut &[Term]| match terms.split_first() {
                Some((first, rest)) if first.atom == atom => {
                    *terms = rest;
                    first.factor
                }
                _ => 0,
            };
            match mix(take(&mut left), take(&mut right)) {
                Some(0) => {}
                Some(factor) => sum.terms.push(Term { factor, atom }),
                None => return Self::lost(),
            }
        }
        let Some(constant) = mix(self.constant, other.constant) else { return Self::lost() };
        sum.constant = constant;
        sum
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
        let (mut least, mut greatest) = (Some(self.constant), Some(self.constant));
        for &Term { factor, atom } in &self.terms {
            let (low, high) = atoms[usize::from(atom)];
            let (low, high) = if factor > 0 { (low, high) } else { (high, low) };
            least = least.and_then(|sum| sum.checked_add(scaled_bound(factor, low)?));
            greatest = greatest.and_then(|sum| sum.checked_add(scaled_bound(factor, high)?));
        }
        (least.unwrap_or(i128::MIN), greatest.unwrap_or(i128::MAX))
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
        self * -1
    }
}
