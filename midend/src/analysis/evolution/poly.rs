//! Polynomials with integer coefficients.

use std::ops::{Add, Neg, Sub};

use jib_ir::Value;
use smallvec::SmallVec;

use crate::analysis::Cycle;

/// An unknown integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Atom {
    /// The signed reading of a value.
    Value(Value),
    /// How many times a loop has gone round since it was entered.
    Round(Cycle),
    /// A [quotient](super::Evolution::quotient), rounded down.
    Quotient(u32),
}

/// A product of atoms, in order.
pub type Monomial = SmallVec<Atom, 2>;

/// A constant plus multiples of monomials. Equal polynomials have one representation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Poly {
    /// The constant term.
    pub constant: i128,
    terms: Vec<(Monomial, i128)>,
}

/// Products past these sizes are not worth following, and sums of the others cannot overflow.
const MAX_TERMS: usize = 16;
const MAX_DEGREE: usize = 3;
const MAX_COEFFICIENT: u128 = 1 << 80;

impl Poly {
    /// The monomials in order, each with its coefficient, which is not zero.
    pub fn terms(&self) -> &[(Monomial, i128)] {
        &self.terms
    }

    /// The value, if there is no unknown.
    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The unknowns, once for each occurrence.
    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.terms.iter().flat_map(|(monomial, _)| monomial.iter().copied())
    }

    /// Whether an unknown occurs.
    pub fn mentions(&self, atom: Atom) -> bool {
        self.atoms().any(|other| other == atom)
    }

    /// The polynomial without its constant term.
    pub fn variable_part(&self) -> Self {
        Self { constant: 0, terms: self.terms.clone() }
    }

    /// The polynomial with the smallest coefficients that is equal modulo 2^64.
    pub fn wrapped(&self) -> Self {
        let mut wrapped = Self::default();
        for (monomial, coefficient) in self.all_terms().filter(|&(_, c)| c as i64 != 0) {
            wrapped.add_term(monomial.into(), (coefficient as i64).into());
        }
        wrapped
    }

    /// Whether it is small enough to compute with.
    pub fn is_manageable(&self) -> bool {
        let is_small = |coefficient: i128| coefficient.unsigned_abs() <= MAX_COEFFICIENT;
        self.terms.len() <= MAX_TERMS
            && is_small(self.constant)
            && self.terms.iter().all(|(monomial, c)| monomial.len() <= MAX_DEGREE && is_small(*c))
    }

    /// The product, if it is manageable.
    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut product = Self::default();
        for (left, a) in self.all_terms() {
            for (right, b) in other.all_terms() {
                let mut monomial: Monomial = left.iter().chain(right).copied().collect();
                monomial.sort_unstable();
                let coefficient =
                    a.checked_mul(b).filter(|c| c.unsigned_abs() <= MAX_COEFFICIENT)?;
                product.add_term(monomial, coefficient);
            }
        }
        product.is_manageable().then_some(product)
    }

    /// The multiple, if it is manageable.
    pub fn scaled(&self, factor: i128) -> Option<Self> {
        self.times(&factor.into())
    }

    /// The quotient, if `divisor` divides the coefficient of every monomial; the constant term is
    /// rounded down.
    pub fn divided(&self, divisor: i128) -> Option<Self> {
        let divide = |(monomial, c): &(Monomial, i128)| {
            (c % divisor == 0).then(|| (monomial.clone(), c / divisor))
        };
        let terms = self.terms.iter().map(divide).collect::<Option<_>>()?;
        Some(Self { constant: self.constant.div_euclid(divisor), terms })
    }

    /// `(slope, rest)` such that this is `slope * atom + rest`, if it is linear in `atom`.
    pub fn split(&self, atom: Atom) -> Option<(Self, Self)> {
        let (mut slope, mut rest) = (Self::default(), Self::from(self.constant));
        for (monomial, coefficient) in &self.terms {
            let others: Monomial = monomial.iter().copied().filter(|&a| a != atom).collect();
            match monomial.len() - others.len() {
                0 => rest.add_term(others, *coefficient),
                1 => slope.add_term(others, *coefficient),
                _ => return None,
            }
        }
        Some((slope, rest))
    }

    /// The polynomial with `replacement` for an atom in which it is linear.
    pub fn substitute(&self, atom: Atom, replacement: &Self) -> Option<Self> {
        let (slope, rest) = self.split(atom)?;
        Some(rest + &slope.times(replacement)?)
    }

    fn all_terms(&self) -> impl Iterator<Item = (&[Atom], i128)> {
        let constant = (self.constant != 0).then_some((&[][..], self.constant));
        self.terms.iter().map(|(monomial, c)| (&monomial[..], *c)).chain(constant)
    }

    fn add_term(&mut self, monomial: Monomial, coefficient: i128) {
        if monomial.is_empty() {
            self.constant += coefficient;
            return;
        }
        match self.terms.binary_search_by(|(other, _)| other.cmp(&monomial)) {
            Ok(index) if self.terms[index].1 == -coefficient => drop(self.terms.remove(index)),
            Ok(index) => self.terms[index].1 += coefficient,
            Err(index) => self.terms.insert(index, (monomial, coefficient)),
        }
    }
}

impl From<i128> for Poly {
    fn from(constant: i128) -> Self {
        Self { constant, terms: Vec::new() }
    }
}

impl From<Atom> for Poly {
    fn from(atom: Atom) -> Self {
        Self { constant: 0, terms: vec![(SmallVec::from([atom]), 1)] }
    }
}

impl Add<&Poly> for Poly {
    type Output = Self;

    fn add(mut self, other: &Self) -> Self {
        other.all_terms().for_each(|(monomial, c)| self.add_term(monomial.into(), c));
        self
    }
}

impl Sub<&Poly> for Poly {
    type Output = Self;

    fn sub(self, other: &Self) -> Self {
        -(-self + other)
    }
}

impl Add<i128> for Poly {
    type Output = Self;

    fn add(mut self, constant: i128) -> Self {
        self.constant += constant;
        self
    }
}

impl Sub<i128> for Poly {
    type Output = Self;

    fn sub(self, constant: i128) -> Self {
        self + -constant
    }
}

impl Neg for Poly {
    type Output = Self;

    fn neg(mut self) -> Self {
        self.constant = -self.constant;
        self.terms.iter_mut().for_each(|(_, coefficient)| *coefficient = -*coefficient);
        self
    }
}
