//! A list of tests to run ahead of a loop, kept short and safe to compute in 64 bits.

use smallvec::SmallVec;

use super::{Atom, Evolution, Extent, Poly};

/// No term of a test may exceed 2 to this power, so that a sum of 16 terms fits.
const TERM_BITS: u32 = 58;
/// A test that needs its atoms smaller than 2 to this power would fail too often.
const MIN_ATOM_BITS: u32 = 14;

/// Something to test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Clause {
    /// One of these is not negative.
    Any(SmallVec<Poly, 1>),
    /// `offset >=u length`, both modulo 2^64.
    Outside {
        /// Where something starts, from the start of a forbidden stretch.
        offset: Poly,
        /// The length of that stretch.
        length: Poly,
    },
}

impl Clause {
    /// The claim that a polynomial is not negative.
    pub fn of(poly: Poly) -> Self {
        Self::Any(SmallVec::from([poly]))
    }

    /// The claim that two extents share no byte, given that neither is empty.
    pub fn apart(first: &Extent, second: &Extent) -> Self {
        let offset = second.end.clone() - &first.start - 1;
        let length = first.end.clone() - &first.start + &second.end - &second.start - 1;
        Self::Outside { offset, length }
    }

    /// A claim that implies one of two. Only claims about signs can be joined.
    pub(super) fn or(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Any(first), Self::Any(second)) if first != second => {
                Self::Any(first.iter().chain(second).cloned().collect())
            }
            _ => self.clone(),
        }
    }

    /// The polynomials that it computes.
    pub fn polys(&self) -> Vec<&Poly> {
        match self {
            Self::Any(polys) => polys.iter().collect(),
            Self::Outside { offset, length } => vec![offset, length],
        }
    }

    /// The polynomial, if the claim is just that it is not negative.
    pub fn single(&self) -> Option<&Poly> {
        match self {
            Self::Any(polys) if polys.len() == 1 => polys.first(),
            _ => None,
        }
    }
}

/// Clauses that must all hold. Each may be computed in 64 bits once those before it have passed.
#[derive(Clone, Debug, Default)]
pub struct Conditions {
    clauses: Vec<Clause>,
}

impl Conditions {
    /// The clauses, in order.
    pub fn clauses(&self) -> &[Clause] {
        &self.clauses
    }

    /// Adds all of these clauses, or none if one cannot be tested or cannot hold.
    #[must_use]
    pub fn add(&mut self, evolution: &mut Evolution, clauses: Vec<Clause>) -> Option<()> {
        let mut additions: Vec<Clause> = Vec::new();
        for clause in clauses {
            match &clause {
                Clause::Any(polys) => {
                    polys.iter().try_for_each(|poly| guard(evolution, poly, &mut additions))?;
                }
                Clause::Outside { offset, length } => {
                    // An extent that is empty, or that wraps around, would seem to be apart.
                    guard(evolution, length, &mut additions)?;
                    additions.push(Clause::of(length.clone() - 1));
                    let after = offset.clone() - length;
                    let is_apart = evolution.is_evident(&(-offset.clone() - 1))
                        || evolution.is_evident(&after);
                    if is_apart && is_small(evolution, offset) {
                        continue;
                    }
                    offset.as_constant().is_none().then_some(())?;
                }
            }
            additions.push(clause);
        }
        for clause in additions {
            if !clause.single().is_some_and(|poly| evolution.is_evident(poly)) {
                self.merge(clause);
            }
        }
        Some(())
    }

    /// Makes sure that a polynomial can be computed in 64 bits.
    #[must_use]
    pub fn allow_computing(&mut self, evolution: &mut Evolution, poly: &Poly) -> Option<()> {
        let mut guards = Vec::new();
        guard_sum(evolution, poly, 0, &mut guards)?;
        self.add(evolution, guards)
    }

    /// Adds a clause, or tightens one that differs only in its constant.
    fn merge(&mut self, clause: Clause) {
        let is_alike = |known: &&mut Clause| match (known.single(), clause.single()) {
            (Some(known), Some(new)) => known.terms() == new.terms(),
            _ => **known == clause,
        };
        let constant = |clause: &Clause| clause.single().map(|poly| poly.constant);
        match self.clauses.iter_mut().find(is_alike) {
            Some(known) if constant(&clause) < constant(known) => *known = clause,
            Some(_) => {}
            None => self.clauses.push(clause),
        }
    }
}

fn is_small(evolution: &Evolution, poly: &Poly) -> bool {
    let (low, high) = evolution.bounds(poly);
    i64::try_from(low).is_ok() && i64::try_from(high).is_ok()
}

/// Lists claims under which a polynomial fits in 64 bits with its constant, and with `room` more.
fn guard_sum(
    evolution: &Evolution,
    poly: &Poly,
    room: i128,
    guards: &mut Vec<Clause>,
) -> Option<()> {
    guard(evolution, poly, guards)?;
    let (low, high) = (i128::from(i64::MIN), i128::from(i64::MAX));
    guards.extend([poly.clone() - low, -poly.clone() + (high - room)].map(Clause::of));
    Some(())
}

/// Lists bounds on the atoms of a polynomial under which its variable part fits in 64 bits.
fn guard(evolution: &Evolution, poly: &Poly, guards: &mut Vec<Clause>) -> Option<()> {
    for atom in poly.atoms() {
        if let Atom::Quotient(index) = atom {
            let (numerator, divisor) = &evolution.quotients()[index as usize];
            (numerator.constant.abs() < 1 << TERM_BITS).then_some(())?;
            guard_sum(evolution, numerator, *divisor, guards)?;
        }
    }
    let is_one_atom = matches!(poly.terms(), [(atoms, 1 | -1)] if atoms.len() == 1);
    if is_one_atom && poly.constant.abs() > 1 << TERM_BITS
        || is_small(evolution, &poly.variable_part())
    {
        return Some(());
    }
    for (monomial, coefficient) in poly.terms() {
        let bits_of = |atom: Atom| {
            let (low, high) = evolution.atom_bounds(atom);
            128 - (low.unsigned_abs().saturating_sub(1) | high.unsigned_abs()).leading_zeros()
        };
        let mut atoms: Vec<(u32, Atom)> =
            monomial.iter().map(|&atom| (bits_of(atom), atom)).collect();
        atoms.sort_unstable();
        let mut left = TERM_BITS.checked_sub((coefficient.unsigned_abs() * 2 - 1).ilog2())?;
        for (index, &(bits, atom)) in atoms.iter().enumerate() {
            let share = left / (atoms.len() - index) as u32;
            if bits > share {
                (share >= MIN_ATOM_BITS).then_some(())?;
                let limit = 1 << share;
                guards
                    .extend([Poly::from(atom) + limit, -Poly::from(atom) + limit].map(Clause::of));
            }
            left -= bits.min(share);
        }
    }
    Some(())
}
