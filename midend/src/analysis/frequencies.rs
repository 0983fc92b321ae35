//! How often each block runs for one call of its function.
//!
//! A block's frequency is the sum over its incoming edges, which is a linear system. It is solved
//! by eliminating blocks in postorder. What is left of a block's future is then the chance of next
//! reaching each header around it, so the rows stay short, and cycles with several entries come
//! out as exactly as loops do. In a huge tangle the least likely entries of a row are dropped.

use std::collections::BinaryHeap;
use std::ops::Range;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use jib_ir::{Attributes, Block, Edge, Function, Module};

use super::{Analysis, Probabilities};
use crate::PassContext;

/// The rounds that a loop without a way out is taken to run.
const ENDLESS_ROUNDS: f64 = 4096.0;
/// Keeps a deep nest of loops from overflowing.
const MAX_FREQUENCY: f64 = 1e30;
/// Without a profile, a block that runs less often than this for each call is cold.
const COLD_FREQUENCY: f64 = 1.0 / 1000.0;
/// Without a profile, a block that runs this often for each call is hot.
const HOT_FREQUENCY: f64 = 4.0;
/// The count that makes a block hot if the module's profile does not say.
const HOT_COUNT: u64 = 1000;

/// The expected number of runs of each block, the entry's being one. A block that is unreachable,
/// or newer than the analysis, has none.
#[derive(Clone, Debug)]
pub struct Frequencies {
    probabilities: Rc<Probabilities>,
    frequencies: SecondaryMap<Block, f64>,
    rounds: SecondaryMap<Block, f64>,
    attributes: Attributes,
    hot_count: u64,
}

impl Analysis for Frequencies {
    fn compute(func: &Function, cx: &PassContext) -> Self {
        Self::new(func, cx.module, cx.get(func))
    }

    fn version(func: &Function) -> u64 {
        func.weights_version()
    }
}

impl Frequencies {
    /// Solves the flow equations.
    pub fn new(func: &Function, module: &Module, probabilities: Rc<Probabilities>) -> Self {
        let order = func.reverse_postorder();
        let system = System::eliminate(func, &order, &probabilities);
        let (mut frequencies, mut rounds) = (SecondaryMap::new(), SecondaryMap::with_default(1.0));
        frequencies.resize(func.block_capacity());
        rounds.resize(func.block_capacity());
        for ((&block, frequency), row) in order.iter().zip(system.solve()).zip(&system.rows) {
            (frequencies[block], rounds[block]) = (frequency, row.rounds);
        }
        let attributes = module.symbols[func.symbol()].attributes;
        let hot_count = module.hot_count.unwrap_or(HOT_COUNT);
        Self { probabilities, frequencies, rounds, attributes, hot_count }
    }

    /// How often a block runs for each call.
    #[inline]
    pub fn block(&self, block: Block) -> f64 {
        self.frequencies[block]
    }

    /// How often an edge that existed when this was computed is taken for each call.
    #[inline]
    pub fn edge(&self, edge: Edge) -> f64 {
        self.block(edge.from) * self.probability(edge)
    }

    /// The chance of an edge that existed when this was computed, given that its source runs.
    #[inline]
    pub fn probability(&self, edge: Edge) -> f64 {
        self.probabilities.of(edge)
    }

    /// How often a block ran in the profile, if the function has one.
    pub fn count(&self, func: &Function, block: Block) -> Option<u64> {
        func.entry_count.map(|calls| (calls as f64 * self.block(block)).round() as u64)
    }

    /// How often a cycle's header runs each time that the cycle is entered there.
    pub fn trip_count(&self, header: Block) -> f64 {
        self.rounds[header]
    }

    /// Whether a block deserves larger code: by its count, or else because it is in a loop.
    pub fn is_hot(&self, func: &Function, block: Block) -> bool {
        match self.count(func, block) {
            Some(count) => count >= self.hot_count,
            None if self.is_cold(func, block) => false,
            None => self.block(block) >= HOT_FREQUENCY || self.attributes.contains(Attributes::HOT),
        }
    }

    /// A block's count as a multiple of the lowest hot one; zero without a profile.
    pub fn warmth(&self, func: &Function, block: Block) -> f64 {
        self.count(func, block).unwrap_or(0) as f64 / self.hot_count as f64
    }

    /// Whether a block's speed is of no account: the profile never saw it run, or else it is on
    /// the way to an error exit, against a hint or in a cold function.
    pub fn is_cold(&self, func: &Function, block: Block) -> bool {
        match func.entry_count {
            Some(calls) => calls == 0 || self.block(block) == 0.0,
            None => {
                self.block(block) < COLD_FREQUENCY || self.attributes.contains(Attributes::COLD)
            }
        }
    }
}

/// The flow equations after elimination. Blocks go by their ranks in reverse postorder.
#[derive(Default)]
struct System {
    rows: Vec<Row>,
    /// The entries of all rows: a rank and a chance.
    entries: Vec<(u32, f64)>,
}

#[derive(Clone, Default)]
struct Row {
    /// The flow into later blocks, for each run of this one.
    forward: Range<usize>,
    /// The chance that each earlier block is the next to run, of all those.
    backward: Range<usize>,
    /// The chance that no earlier block runs again.
    leak: f64,
    /// How often the block runs before an earlier one does.
    rounds: f64,
}

/// A sparse row under construction, which gives up its highest rank first.
struct Accumulator {
    chances: Vec<f64>,
    ranks: BinaryHeap<u32>,
}

impl Accumulator {
    fn add(&mut self, rank: u32, chance: f64) {
        if self.chances[rank as usize] == 0.0 && chance > 0.0 {
            self.ranks.push(rank);
        }
        self.chances[rank as usize] += chance;
    }

    fn pop(&mut self) -> Option<(u32, f64)> {
        let rank = self.ranks.pop()?;
        Some((rank, std::mem::take(&mut self.chances[rank as usize])))
    }
}

impl System {
    fn eliminate(func: &Function, order: &[Block], probabilities: &Probabilities) -> Self {
        let mut ranks: SecondaryMap<Block, u32> = SecondaryMap::new();
        ranks.resize(func.block_capacity());
        (0..).zip(order).for_each(|(rank, &block)| ranks[block] = rank);
        // A row costs up to the square of its width, so large functions get narrower ones.
        let width = ((1 << 22) / order.len()).isqrt().clamp(8, 64);
        let entries = Vec::with_capacity(3 * order.len());
        let mut system = Self { rows: vec![Row::default(); order.len()], entries };
        let mut pending = Accumulator { chances: vec![0.0; order.len()], ranks: BinaryHeap::new() };
        for &block in order.iter().rev() {
            for edge in func.edges(block) {
                pending.add(ranks[func.target(edge)], probabilities.of(edge));
            }
            system.reduce_row(ranks[block], &mut pending, width);
        }
        system
    }

    fn reduce_row(&mut self, own: u32, pending: &mut Accumulator, width: usize) {
        let start = self.entries.len();
        let limit = start + pending.ranks.len() + width;
        let mut leak = if pending.ranks.is_empty() { 1.0 } else { 0.0 };
        let mut split = start;
        while let Some((rank, chance)) = pending.pop() {
            if rank < own {
                self.entries.push((rank, chance));
            } else if rank > own && split == limit {
                leak += chance;
            } else if rank > own {
                self.entries.push((rank, chance));
                split += 1;
                let later = &self.rows[rank as usize];
                leak += chance * later.leak;
                for &(header, onward) in &self.entries[later.backward.clone()] {
                    pending.add(header, chance * onward);
                }
            }
        }
        if self.entries.len() > split + width {
            self.entries[split..].sort_by(|a, b| b.1.total_cmp(&a.1));
            leak += self.entries.drain(split + width..).map(|entry| entry.1).sum::<f64>();
        }
        // Summing the ways out avoids the cancellation in one minus the chance of coming back.
        let escape = leak + self.entries[split..].iter().map(|entry| entry.1).sum::<f64>();
        let (rounds, leak) = match escape * MAX_FREQUENCY > 1.0 {
            true => (1.0 / escape, leak / escape),
            false => (ENDLESS_ROUNDS, 1.0),
        };
        self.entries[split..].iter_mut().for_each(|entry| entry.1 *= rounds);
        let (forward, backward) = (start..split, split..self.entries.len());
        self.rows[own as usize] = Row { forward, backward, leak, rounds };
    }

    fn solve(&self) -> Vec<f64> {
        let mut flow = vec![0.0; self.rows.len()];
        flow[0] = 1.0;
        for (rank, row) in self.rows.iter().enumerate() {
            flow[rank] = f64::min(flow[rank] * row.rounds, MAX_FREQUENCY);
            for &(later, chance) in &self.entries[row.forward.clone()] {
                flow[later as usize] += flow[rank] * chance;
            }
        }
        flow
    }
}
