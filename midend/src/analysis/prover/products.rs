//! Products of atoms are atoms too. What relates them is found by multiplying rows:
//!
//! ```text
//! i < h,  w >= 0    =>    i*w + w <= h*w
//! ```

use smallvec::SmallVec;

use super::elimination::{Elimination, Infeasible, Row};
use super::linear::{Atom, Atoms, Bounds, Linear, Term, is_finite, members};
use super::system::{Meaning, System};

/// Enough for an index into three dimensions.
const MAX_DEGREE: usize = 3;
/// The most products that one multiplication may make.
const MAX_TERMS: usize = 8;
/// The most rows that are multiplied by one shared factor.
const MAX_MULTIPLIED_ROWS: usize = 8;
/// A larger bound is only that of the type, and not worth a row.
const MAX_USEFUL_BOUND: i128 = 1 << 30;

type Factors = SmallVec<Atom, 4>;

impl System {
    /// The product of two sums.
    pub(super) fn product(&mut self, a: &Linear, b: &Linear) -> Linear {
        if a.is_lost || b.is_lost || a.terms.len() * b.terms.len() > MAX_TERMS {
            return Linear::lost();
        }
        let mut sum = a * b.constant;
        for &Term { factor, atom } in &b.terms {
            let mut multiple = &Linear::atom(atom) * a.constant;
            for term in &a.terms {
                let mut factors = self.factors(atom);
                factors.extend(self.factors(term.atom));
                multiple = multiple.combined(1, &self.monomial(factors), term.factor);
            }
            sum = sum.combined(1, &multiple, factor);
        }
        sum
    }

    /// The atoms whose product an atom is.
    pub(super) fn factors(&self, atom: Atom) -> Factors {
        match &self.meanings[usize::from(atom)] {
            Meaning::Product(factors) => factors.clone(),
            _ => SmallVec::from([atom]),
        }
    }

    fn monomial(&mut self, mut factors: Factors) -> Linear {
        factors.sort_unstable();
        match factors[..] {
            [] => return Linear::constant(1),
            [atom] => return Linear::atom(atom),
            _ if factors.len() > MAX_DEGREE => return Linear::lost(),
            _ if factors.iter().any(|atom| self.discrete >> atom & 1 == 1) => {
                return Linear::lost();
            }
            _ => {}
        }
        let bounds = product_bounds(&factors, &self.bounds);
        let meaning = Meaning::Product(factors);
        self.find(&meaning).unwrap_or_else(|| self.atom(meaning, bounds))
    }

    /// Adds to `rows` what they imply about these products.
    pub(super) fn relate_products(
        &mut self,
        products: Atoms,
        rows: &mut Elimination,
    ) -> Result<(), Infeasible> {
        rows.revisit()?;
        let mut lemmas: Vec<Linear> = Vec::new();
        let mut shared: Vec<Factors> = Vec::new();
        for product in members(products) {
            let factors = self.factors(product);
            self.bound_product(&factors, &rows.bounds, &mut lemmas);
            for other in members(products).filter(|&other| other < product) {
                let (common, _) = divide(&factors, &self.factors(other));
                if !common.is_empty() && !shared.contains(&common) {
                    shared.push(common);
                }
            }
        }
        for common in shared {
            self.multiply_rows(common, products, rows, &mut lemmas);
        }
        rows.bounds.extend_from_slice(&self.bounds[rows.bounds.len()..]);
        lemmas.into_iter().try_for_each(|lemma| rows.add(lemma))
    }

    /// The distances of two factors from their bounds have a product that is not negative.
    fn bound_product(&mut self, factors: &Factors, bounds: &[Bounds], lemmas: &mut Vec<Linear>) {
        let distances = |sum: Linear, (low, high): Bounds| {
            let is_useful = |bound: i128| bound.unsigned_abs() <= MAX_USEFUL_BOUND as u128;
            [is_useful(low).then(|| sum.clone() + -low), is_useful(high).then(|| -&sum + high)]
        };
        let whole = self.monomial(factors.clone());
        let (low, high) = product_bounds(factors, bounds);
        lemmas.extend(is_finite(low).then(|| -&whole + low));
        lemmas.extend(is_finite(high).then(|| whole.clone() + -high));
        for &factor in &factors[..if factors.len() == 2 { 1 } else { factors.len() }] {
            let (_, rest) = divide(factors, &[factor]);
            let (own, rest_bounds) = (Linear::atom(factor), product_bounds(&rest, bounds));
            if rest[..] == [factor] {
                lemmas.extend([&own - &whole, &-&own - &whole]);
            }
            let others = distances(self.monomial(rest), rest_bounds);
            for first in distances(own, bounds[usize::from(factor)]).iter().flatten() {
                lemmas.extend(others.iter().flatten().map(|second| -&self.product(first, second)));
            }
        }
    }

    /// Multiplies by a shared factor the rows that speak of what it is multiplied with.
    fn multiply_rows(
        &mut self,
        common: Factors,
        products: Atoms,
        rows: &Elimination,
        lemmas: &mut Vec<Linear>,
    ) {
        let least = product_bounds(&common, &rows.bounds).0;
        if least < 0 || !is_finite(least) {
            return;
        }
        let mut partners: Atoms = 0;
        for product in members(products) {
            let (found, rest) = divide(&self.factors(product), &common);
            if found == common {
                partners |= self.monomial(rest).signs().0;
            }
        }
        let multiplier = self.monomial(common) + -least;
        let is_plain = |row: &Row| {
            let is_small = |term: &Term| term.factor.abs() <= MAX_USEFUL_BOUND;
            row.atoms() & self.discrete == 0 && row.sum.terms.iter().all(is_small)
        };
        let mut waiting: Vec<_> = rows.rows.iter().filter(|row| is_plain(row)).collect();
        for _ in 0..MAX_MULTIPLIED_ROWS {
            let closeness = |index: &usize| (waiting[*index].atoms() & !partners).count_ones();
            let touching =
                (0..waiting.len()).filter(|&index| waiting[index].atoms() & partners != 0);
            let Some(index) = touching.min_by_key(closeness) else { return };
            let row = waiting.remove(index);
            partners |= row.atoms();
            lemmas.push(self.product(&row.sum, &multiplier));
        }
    }
}

/// The factors that are also in `divisor`, and the others.
fn divide(factors: &[Atom], divisor: &[Atom]) -> (Factors, Factors) {
    let mut unused = Factors::from(divisor);
    factors.iter().copied().partition(|factor| {
        unused.iter().position(|other| other == factor).map(|index| unused.remove(index)).is_some()
    })
}

fn product_bounds(factors: &[Atom], bounds: &[Bounds]) -> Bounds {
    // An unbounded end stays unbounded, whatever its sign becomes.
    let times = |a: i128, b: i128| match a.checked_mul(b) {
        Some(product) if product == 0 || is_finite(a) && is_finite(b) => product,
        _ if (a < 0) == (b < 0) => i128::MAX,
        _ => i128::MIN,
    };
    let (low, high) = factors.iter().fold((1, 1), |(a, b), &factor| {
        let (c, d) = bounds[usize::from(factor)];
        let corners = [times(a, c), times(a, d), times(b, c), times(b, d)];
        (
            corners.into_iter().fold(i128::MAX, i128::min),
            corners.into_iter().fold(i128::MIN, i128::max),
        )
    });
    (if matches!(factors, [a, b] if a == b) { low.max(0) } else { low }, high)
}
