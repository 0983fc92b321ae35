//! Looks for integers that satisfy a set of inequalities.
//!
//! Most questions have no certain answer. Elimination finds that out last, after it has made every
//! row that it can, whereas a few greedy moves usually reach a solution, which no elimination could
//! refute. Failing to find one shows nothing.

use smallvec::SmallVec;

use super::elimination::Row;
use super::linear::{Atoms, Bounds, Linear, Term, ceil_div, times};

/// The moves that the search may make for each row.
const MOVES_PER_ROW: usize = 3;
/// How often it may work out each row. Where all share an atom, every move concerns them all.
const LOOKS_PER_ROW: usize = 8;

/// An atom's value, and how reluctantly it is moved.
#[derive(Clone, Copy)]
struct Coordinate {
    value: i128,
    reluctance: u32,
}

/// Whether values were found, within their bounds, that make all the rows true.
pub(super) fn exists(rows: &[&Row], bounds: &[Bounds], discrete: Atoms) -> bool {
    // Signs and carries are mostly zero, and moving one moves a sum very far.
    let start = |(atom, &(low, high)): (usize, &Bounds)| Coordinate {
        value: low.max(0).min(high),
        reluctance: 3 * (discrete >> atom & 1) as u32,
    };
    let mut point: SmallVec<Coordinate, 16> = bounds.iter().enumerate().map(start).collect();
    let mut moves_left = MOVES_PER_ROW * rows.len() + 4;
    let mut looks_left = LOOKS_PER_ROW * rows.len() + 8;
    // The atoms that have risen, and those that have fallen, in the last sweep or in this one. Only
    // they can have broken a row.
    let (mut risen, mut fallen) = (Atoms::MAX, Atoms::MAX);
    if rows.iter().any(|row| row.atoms() == 0 && row.sum.constant > 0) {
        return false;
    }
    while risen | fallen != 0 {
        let (mut rising, mut falling): (Atoms, Atoms) = (0, 0);
        for row in rows {
            if row.positive & risen | row.negative & fallen == 0 {
                continue;
            }
            loop {
                let excess = value_at(&row.sum, &point).filter(|_| looks_left > 0);
                let Some(excess) = excess else { return false };
                looks_left -= 1;
                if excess <= 0 {
                    break;
                }
                let moved = lower(&row.sum, excess, bounds, &mut point).filter(|_| moves_left > 0);
                let Some(Term { factor, atom }) = moved else { return false };
                *(if factor > 0 { &mut falling } else { &mut rising }) |= 1 << atom;
                (risen, fallen, moves_left) = (risen | rising, fallen | falling, moves_left - 1);
            }
        }
        (risen, fallen) = (rising, falling);
    }
    true
}

#[inline]
fn value_at(sum: &Linear, point: &[Coordinate]) -> Option<i128> {
    sum.terms.iter().try_fold(sum.constant, |total, &Term { factor, atom }| {
        total.checked_add(times(point[usize::from(atom)].value, factor)?)
    })
}

/// Lowers a sum by `excess`, or as far as the bounds of the atom that has moved least allow, and
/// gives that atom's term.
fn lower(sum: &Linear, excess: i128, bounds: &[Bounds], point: &mut [Coordinate]) -> Option<Term> {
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
    Some(*term)
}
