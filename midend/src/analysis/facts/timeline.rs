//! For each value, a stack of entries that come and go with the position.

use std::iter::successors;

use cranelift_entity::EntityRef;
use jib_ir::Value;

use super::Position;

const NONE: u32 = u32::MAX;

/// Finds the entries of a value that are in scope at any position, in logarithmic time. Entries are
/// numbered in the order in which they were added.
pub(crate) struct Timeline {
    /// The entry that each one covers.
    below: Vec<u32>,
    /// Value `v` has the changes `offsets[v]..offsets[v + 1]`.
    offsets: Vec<u32>,
    /// From each position on, the entry that is on top.
    changes: Vec<(Position, u32)>,
}

impl Timeline {
    /// The newest entry of a value that is in scope.
    #[inline]
    pub(crate) fn top(&self, value: Value, position: Position) -> Option<usize> {
        let (first, end) = (self.offsets[value.index()], self.offsets[value.index() + 1]);
        if first == end {
            return None;
        }
        let changes = &self.changes[first as usize..end as usize];
        let count = changes.partition_point(|&(since, _)| since <= position);
        entry(changes[..count].last()?.1)
    }

    /// All entries of a value that are in scope, newest first.
    #[inline]
    pub(crate) fn stack(&self, value: Value, position: Position) -> impl Iterator<Item = usize> {
        successors(self.top(value, position), |&above| entry(self.below[above]))
    }
}

#[inline]
fn entry(number: u32) -> Option<usize> {
    (number != NONE).then_some(number as usize)
}

/// Makes a [`Timeline`] from nested scopes, which arrive by rising start.
pub(crate) struct TimelineBuilder {
    tops: Vec<u32>,
    below: Vec<u32>,
    ends: Vec<Position>,
    changes: Vec<(Value, Position, u32)>,
}

impl TimelineBuilder {
    /// An empty timeline for the values with lower indices than this.
    pub(crate) fn new(value_capacity: usize) -> Self {
        let room = value_capacity / 2;
        let (below, ends) = (Vec::with_capacity(room), Vec::with_capacity(room));
        let changes = Vec::with_capacity(2 * room);
        Self { tops: vec![NONE; value_capacity], below, ends, changes }
    }

    /// Moves on to a position, and gives the value's newest entry there.
    pub(crate) fn advance(&mut self, value: Value, position: Position) -> Option<usize> {
        let top = &mut self.tops[value.index()];
        while let Some(ended) = entry(*top).filter(|&top| self.ends[top] <= position) {
            *top = self.below[ended];
            self.changes.push((value, self.ends[ended], *top));
        }
        entry(*top)
    }

    /// Adds an entry for the positions `start..end`.
    pub(crate) fn push(&mut self, value: Value, start: Position, end: Position) {
        self.advance(value, start);
        let number = self.below.len() as u32;
        self.below.push(std::mem::replace(&mut self.tops[value.index()], number));
        self.ends.push(end);
        self.changes.push((value, start, number));
    }

    /// Ends all scopes.
    pub(crate) fn finish(mut self) -> Timeline {
        for index in 0..self.changes.len() {
            self.advance(self.changes[index].0, Position::MAX);
        }
        // A counting sort by value, which fills each group from its end.
        let mut offsets = vec![0; self.tops.len() + 1];
        self.changes.iter().for_each(|(value, ..)| offsets[value.index()] += 1);
        let mut total = 0;
        for offset in &mut offsets {
            total += *offset;
            *offset = total;
        }
        let mut changes = vec![(0, NONE); self.changes.len()];
        for &(value, position, top) in self.changes.iter().rev() {
            offsets[value.index()] -= 1;
            changes[offsets[value.index()] as usize] = (position, top);
        }
        Timeline { below: self.below, offsets, changes }
    }
}
