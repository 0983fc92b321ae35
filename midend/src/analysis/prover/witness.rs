//! Looks for integers that satisfy a set of inequalities.
//!
//! Most questions have no certain answer. Elimination finds that out last, after it has made every
//! row that it can, whereas a few greedy moves usually reach a solution, which no elimination could
//! refute. Failing to find one shows nothing.

use smallvec::SmallVec;

use super::linear::{Atoms, Bounds, Linear, Term, ceil_div, times};

/// The moves that the search may make for each row.
const MOVES_PER_ROW: usize = 3;

/// An atom's value, and how reluctantly it is moved.
#[derive(Clone, Copy)]
struct Coordinate {
    value: i128,
    reluctance: u32,
}

/// Whether values were found, within their bounds, that make all the sums at most zero.
pub(super) fn exists(sums: &[&Linear], bounds: &[Bounds], discrete: Atoms) -> bool {
    // Signs and carries are mostly zero, and moving one moves a sum very far.
    let start = |(atom, &(low, high)): (usize, &Bounds)| Coordinate {
        value: low.max(0).min(high),
        reluctance: 3 * (discrete >> atom & 1) as u32,
    };
    let mut point: SmallVec<Coordinate, 16> = bounds.iter().enumerate().map(start).collect();
    let (mut moves_left, mut satisfied) = (MOVES_PER_ROW * sums.len() + 4, 0);
    for sum in sums.iter().cycle() {
        if satisfied == sums.len() {
            break;
        }
        satisfied += 1;
        loop {
            let Some(excess) = value_at(sum, &point) else { return false };
            if excess <= 0 {
                break;
            }
            if moves_left == 0 || lower(sum, excess, bounds, &mut point).is_none() {
                return false;
            }
            (moves_left, satisfied) = (moves_left - 1, 1);
        }
    }
    true
}

#[inline]
fn value_at(sum: &Linear, point: &[Coordinate]) -> Option<i128> {
    sum.terms.iter().try_fold(sum.constant, |total, &Term { factor, atom }| {
        total.checked_add(times(point[usize::from(atom)].value, factor)?)
    })
}

/// Lowers a sum by `excess`, or as far as the bounds of the atom that has moved least allow.
fn lower(sum: &Linear, excess: i128, bounds: &[Bounds], point: &mut [Coordinate]) -> Option<()> {
    let room = |&Term { factor, atom }: &Term| {
        let (value, (low, high)) = (point[usize::from(atom)].value, bounds[usize::from(atom)]);
        if factor > 0 { value.saturating_sub(low) } else { high.saturating_sub(value) }
    };
    let movable = sum.terms.iter().filter(|term| room(term) > 0);
    let term = movable.min_by_key(|term| point[usize::from(term.atom)].reluctance)?;
    let distance = ceil_div(excess, term.factor.abs()).min(room(term));
    let moved = &mut point[usize::from(term.atom)];
    moved.value -= distance * term.factor.signum();
    moved.reluctance += 2;
    Some(())
}
