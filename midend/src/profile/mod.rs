//! Profiles: counting what a program does, and turning the counts into weights.
//!
//! ```text
//! module -> instrument -> optimise -> lower_counts -> program -> file -> Profile::read
//! module -> attach -> optimise
//! ```
//!
//! Both ends work on a module as its front end made it, before any pass. A function's graph then
//! depends on its source alone, so a profile fits whatever the flags, the target or the optimiser.
//! The file describes the graphs that it counts, so it can be read without the program.

mod attach;
pub(crate) mod counter;
mod flow;
mod format;
pub(crate) mod gather;
mod instrument;
mod lower;
mod placement;
mod shape;
mod values;

use std::cmp::Reverse;

use indexmap::IndexMap;
use indexmap::map::Entry;

pub(crate) use attach::hardly_ran;
pub use attach::{Fit, attach, counts_for, fit};
pub use format::FormatError;
pub use instrument::{Instrumentation, instrument};
pub use lower::lower_counts;

/// The counts of any number of runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    /// By name, file and checksum.
    functions: IndexMap<(String, String, u64), FunctionProfile>,
}

/// The counts of one version of one function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionProfile {
    /// What was counted.
    pub outline: Outline,
    /// How often it was called.
    pub entry_count: u64,
    /// How often each edge was taken, block by block.
    pub edge_counts: Vec<u64>,
    /// For each site, its frequent values, each with a lower bound on its count; highest first.
    values: Vec<Vec<(u64, u64)>>,
}

/// What a profile records of a function besides its counts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    /// Its name in the source.
    pub name: String,
    /// The file that defines it.
    pub file: String,
    /// The line of its definition.
    pub line: u32,
    /// Changes with its control flow and its conditions.
    pub checksum: u64,
    /// Its blocks, the entry first.
    pub blocks: Vec<BlockOutline>,
    /// For each site whose values are watched, how many it keeps.
    slots: Vec<u32>,
}

/// One block of an [`Outline`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockOutline {
    /// The number of instructions.
    pub size: u32,
    /// The lines of the function's file that they come from.
    pub lines: Vec<u32>,
    /// The index of each edge's target.
    pub successors: Vec<u32>,
}

impl Profile {
    /// The functions, in the order in which they were first recorded.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = &FunctionProfile> {
        self.functions.values()
    }

    /// Adds the counts of another profile, each multiplied by `weight`.
    pub fn add(&mut self, other: Self, weight: u64) {
        for mut function in other.functions.into_values() {
            let leads = function.values.iter_mut().flatten().map(|(_, lead)| lead);
            for count in
                function.edge_counts.iter_mut().chain(leads).chain([&mut function.entry_count])
            {
                *count = count.saturating_mul(weight);
            }
            self.insert(function);
        }
    }

    fn insert(&mut self, function: FunctionProfile) {
        let Outline { name, file, checksum, .. } = &function.outline;
        match self.functions.entry((name.clone(), file.clone(), *checksum)) {
            Entry::Occupied(mut known) => known.get_mut().absorb(function),
            Entry::Vacant(free) => drop(free.insert(function)),
        }
    }

    /// The lowest count among the hottest blocks, which together run 99% of all instructions.
    pub fn hot_count(&self) -> u64 {
        let blocks =
            self.functions().flat_map(|f| f.block_counts().into_iter().zip(&f.outline.blocks));
        let mut blocks: Vec<(u64, u128)> = (blocks.filter(|&(count, _)| count > 0))
            .map(|(count, block)| (count, u128::from(count) * u128::from(block.size)))
            .collect();
        blocks.sort_unstable_by_key(|&(count, _)| Reverse(count));
        let total: u128 = blocks.iter().map(|&(_, work)| work).sum();
        let mut covered = 0;
        let last = blocks.iter().find(|&&(_, work)| {
            covered += work;
            covered >= total - total / 100
        });
        last.map_or(1, |&(count, _)| count)
    }
}

impl FunctionProfile {
    /// How often each block was entered.
    pub fn block_counts(&self) -> Vec<u64> {
        let blocks = &self.outline.blocks;
        let mut counts = vec![0u64; blocks.len()];
        counts[0] = self.entry_count;
        for (&target, &count) in
            blocks.iter().flat_map(|block| &block.successors).zip(&self.edge_counts)
        {
            counts[target as usize] = counts[target as usize].saturating_add(count);
        }
        counts
    }

    /// How many instructions ran, as the front end wrote them.
    pub fn work(&self) -> u128 {
        let blocks = self.block_counts().into_iter().zip(&self.outline.blocks);
        blocks.map(|(count, block)| u128::from(count) * u128::from(block.size)).sum()
    }

    /// Adds a later recording of the same function, whose lines may have moved.
    fn absorb(&mut self, later: Self) {
        if !self.outline.has_graph_of(&later.outline) {
            return *self = later;
        }
        self.outline = later.outline;
        self.entry_count = self.entry_count.saturating_add(later.entry_count);
        for (count, more) in self.edge_counts.iter_mut().zip(later.edge_counts) {
            *count = count.saturating_add(more);
        }
        for (values, more) in self.values.iter_mut().zip(later.values) {
            values.extend(more);
            values::tally(values);
        }
    }
}

impl Outline {
    fn has_graph_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.blocks.iter(), other.blocks.iter());
        self.slots.len() == other.slots.len()
            && ours.map(|block| &block.successors).eq(theirs.map(|block| &block.successors))
    }
}
