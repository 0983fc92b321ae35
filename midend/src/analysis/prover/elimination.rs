//! Shows that linear inequalities have no solution in integers.
//!
//! Ordinary atoms go by Fourier-Motzkin elimination, with every row divided by its gcd and rounded.
//! What remains speaks only of discrete atoms (signs, carries and choices), whose few values are
//! then tried in turn. A row that overflows, or for which there is no room, is dropped: that can
//! lose a proof, but never make one.

use num_integer::gcd;
use smallvec::SmallVec;

use super::linear::{Atom, Atoms, Bounds, Linear, Term, ceil_div, floor_div, is_finite, members};
use super::witness;

/// The most rows at any time.
const MAX_ROWS: usize = 256;
/// A discrete atom with more values is eliminated like any other.
const MAX_BRANCHES: i128 = 4;

/// `sum <= 0`.
#[derive(Clone, Debug)]
pub(super) struct Row {
    pub(super) sum: Linear,
    pub(super) positive: Atoms,
    pub(super) negative: Atoms,
}

impl Row {
    #[inline]
    pub(super) fn new(sum: Linear) -> Self {
        let (positive, negative) = sum.signs();
        Self { sum, positive, negative }
    }

    #[inline]
    pub(super) fn atoms(&self) -> Atoms {
        self.positive | self.negative
    }
}

/// The inequalities have no solution.
pub(super) struct Infeasible;

/// A set of inequalities on its way to being refuted.
#[derive(Clone)]
pub(super) struct Elimination {
    pub(super) rows: Vec<Row>,
    pub(super) bounds: Vec<Bounds>,
    pub(super) discrete: Atoms,
    /// How many more rows may be made.
    pub(super) steps_left: i32,
}

impl Elimination {
    /// Adds `sum <= 0`, and narrows the bounds of its atoms.
    pub(super) fn add(&mut self, mut sum: Linear) -> Result<(), Infeasible> {
        self.steps_left -= 1;
        while let Some(fixed) = sum.terms.iter().find(|term| self.spread(term.atom) == 0) {
            sum = sum.with(fixed.atom, self.bounds[usize::from(fixed.atom)].0);
        }
        if sum.is_lost {
            return Ok(());
        }
        self.round(&mut sum);
        if !narrow_bounds(&sum, &mut self.bounds)? {
            return Ok(());
        }
        let row = Row::new(sum);
        let is_parallel =
            |old: &&mut Row| old.positive == row.positive && old.sum.terms == row.sum.terms;
        match self.rows.iter_mut().find(is_parallel) {
            Some(old) => old.sum.constant = old.sum.constant.max(row.sum.constant),
            None => self.rows.push(row),
        }
        Ok(())
    }

    /// Adds the rows once more, so that each sees the bounds that the others gave.
    pub(super) fn revisit(&mut self) -> Result<(), Infeasible> {
        std::mem::take(&mut self.rows).into_iter().try_for_each(|row| self.add(row.sum))
    }

    /// Whether a solution is readily found.
    pub(super) fn has_witness(&self) -> bool {
        let rows: SmallVec<&Row, 16> = self.rows.iter().collect();
        witness::exists(&rows, &self.bounds, self.discrete)
    }

    /// Fails if the rows can be shown to have no solution.
    pub(super) fn solve(&mut self) -> Result<(), Infeasible> {
        while !self.rows.is_empty() && self.steps_left > 0 {
            let present = self.rows.iter().fold(0, |present, row| present | row.atoms());
            if let Some(atom) = self.cheapest(present & !self.discrete) {
                self.eliminate(atom)?;
                continue;
            }
            let narrowest = members(present).min_by_key(|&atom| self.spread(atom));
            let atom = narrowest.expect("a row has atoms");
            if self.spread(atom) < MAX_BRANCHES {
                return self.branch(atom);
            }
            self.eliminate(atom)?;
        }
        Ok(())
    }

    #[inline]
    fn spread(&self, atom: Atom) -> i128 {
        let (low, high) = self.bounds[usize::from(atom)];
        high.saturating_sub(low)
    }

    /// Divides by the gcd of the factors. A two-valued atom need not share it: the row is rounded
    /// for each of its values.
    fn round(&self, sum: &mut Linear) {
        if sum.terms.iter().filter(|term| term.factor.abs() == 1).nth(1).is_some() {
            return;
        }
        let is_switch = |term: &Term| self.bounds[usize::from(term.atom)] == (0, 1);
        let switch = sum.terms.iter().rfind(|term| is_switch(term)).map(|term| term.atom);
        let others = sum.terms.iter().filter(|term| Some(term.atom) != switch);
        let divisor = others.fold(0, |divisor, term| gcd(divisor, term.factor));
        let switched = switch.map_or(0, |atom| sum.factor_of(atom)).checked_add(sum.constant);
        if let (2.., Some(switched)) = (divisor, switched) {
            let constant = ceil_div(sum.constant, divisor);
            for term in &mut sum.terms {
                term.factor = match Some(term.atom) == switch {
                    true => ceil_div(switched, divisor) - constant,
                    false => floor_div(term.factor, divisor),
                };
            }
            sum.terms.retain(|term| term.factor != 0);
            sum.constant = constant;
        }
    }

    /// The atom whose elimination makes the fewest rows. One with larger factors comes last, as
    /// eliminating it forgets what is a multiple of what.
    fn cheapest(&self, candidates: Atoms) -> Option<Atom> {
        let mut counts = [(0u16, 0u16, false); Atoms::BITS as usize];
        for term in self.rows.iter().flat_map(|row| &row.sum.terms) {
            let (above, below, is_scaled) = &mut counts[usize::from(term.atom)];
            *(if term.factor > 0 { above } else { below }) += 1;
            *is_scaled |= term.factor.abs() != 1;
        }
        members(candidates).min_by_key(|&atom| {
            let (above, below, is_scaled) = counts[usize::from(atom)];
            let pairs = u32::from(above) * u32::from(below);
            (is_scaled && pairs > 0, pairs)
        })
    }

    fn eliminate(&mut self, atom: Atom) -> Result<(), Infeasible> {
        let touched: Vec<Row> =
            self.rows.extract_if(.., |row| row.atoms() >> atom & 1 == 1).collect();
        let (low, high) = self.bounds[usize::from(atom)];
        for upper in touched.iter().filter(|row| row.positive >> atom & 1 == 1) {
            let rise = upper.sum.factor_of(atom);
            for lower in touched.iter().filter(|row| row.negative >> atom & 1 == 1) {
                let fall = -lower.sum.factor_of(atom);
                let (rise, fall) = if rise == fall { (1, 1) } else { (rise, fall) };
                if self.steps_left > 0 {
                    self.add(upper.sum.combined(fall, &lower.sum, rise))?;
                }
            }
        }
        for row in &touched {
            self.add(row.sum.with(atom, if row.positive >> atom & 1 == 1 { low } else { high }))?;
        }
        if self.rows.len() > MAX_ROWS {
            self.rows.sort_by_key(|row| row.sum.terms.len());
            self.rows.truncate(MAX_ROWS);
        }
        Ok(())
    }

    fn branch(&mut self, atom: Atom) -> Result<(), Infeasible> {
        let (low, high) = self.bounds[usize::from(atom)];
        for value in low..=high {
            let mut case = self.clone();
            case.bounds[usize::from(atom)] = (value, value);
            let outcome = case.revisit().and_then(|()| case.solve());
            self.steps_left = case.steps_left;
            if outcome.is_ok() {
                return Ok(());
            }
        }
        Err(Infeasible)
    }
}

/// Narrows each atom's bounds to what `sum <= 0` allows, and says whether the row still says more
/// than the bounds do.
pub(super) fn narrow_bounds(sum: &Linear, bounds: &mut [Bounds]) -> Result<bool, Infeasible> {
    let (least, greatest) = sum.bounds(bounds);
    if least > 0 {
        return Err(Infeasible);
    }
    if greatest <= 0 {
        return Ok(false);
    }
    if let [Term { factor, atom }] = sum.terms[..] {
        let (low, high) = &mut bounds[usize::from(atom)];
        match factor > 0 {
            true => *high = floor_div(-sum.constant, factor).min(*high),
            false => *low = ceil_div(sum.constant, -factor).max(*low),
        }
        return if low > high { Err(Infeasible) } else { Ok(false) };
    }
    if is_finite(least) {
        for &Term { factor, atom } in &sum.terms {
            let (low, high) = &mut bounds[usize::from(atom)];
            let room = floor_div(-least, factor.abs());
            match factor > 0 {
                true => *high = low.saturating_add(room).min(*high),
                false => *low = high.saturating_sub(room).max(*low),
            }
        }
    }
    Ok(true)
}
