//! What all uses of a symbol have been found to keep true.
//!
//! A contract is inferred, and not part of the text. It stays right while passes only refine the
//! program: a value that breaks it can then only stand where there was poison.

use crate::IntPred;

/// The values that pass through a function or a variable, unless they are poison.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contract {
    /// What each parameter gets.
    pub params: Vec<Option<Intervals>>,
    /// Pairs of parameters, by position, that compare this way in every call.
    pub orders: Vec<(IntPred, [usize; 2])>,
    /// What the function returns.
    pub result: Option<Intervals>,
    /// What some fields or elements of the variable hold at all times.
    pub contents: Vec<(Footprint, Intervals)>,
}

impl Contract {
    /// Follows the removal of the parameters that are not kept.
    pub fn retain_params(&mut self, keeps: &[bool]) {
        let mut is_kept = keeps.iter();
        self.params.retain(|_| is_kept.next() == Some(&true));
        self.orders.retain(|(_, pair)| pair.iter().all(|&position| keeps[position]));
        for position in self.orders.iter_mut().flat_map(|(_, pair)| pair) {
            *position = keeps[..*position].iter().filter(|&&keep| keep).count();
        }
    }
}

/// A set of bit patterns, by their signed reading.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Intervals {
    /// The number of bits.
    pub width: u32,
    /// The least and the greatest value of each interval.
    pub bounds: smallvec::SmallVec<(i64, i64), 2>,
}

/// Evenly spaced pieces of an object, such as one member of each element of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Footprint {
    /// The offset of the first piece.
    pub first: u64,
    /// The offset of the last piece.
    pub last: u64,
    /// The bytes from the start of one piece to that of the next; zero if there is only one.
    pub stride: u64,
    /// The bytes in each piece.
    pub size: u64,
}
