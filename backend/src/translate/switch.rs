//! Turns a switch into a search tree whose leaves are ranges, bit tests and jump tables.
//!
//! ```text
//! case 1 ... 9, 11, 12, 500        x < 500 ? table[x - 1] : x == 500
//! ```
//!
//! The tree is balanced by the weights of the edges, so a frequent case is near its root.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, JumpTableData, types};
use jib_ir::{Block, Edge, Int, Op, Value, Values};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Translator;

/// With fewer ranges than this, comparing is faster than an indirect jump.
const MIN_TABLE_RANGES: usize = 5;
/// A table may have this many entries for each range that it serves.
const MAX_ENTRIES_PER_RANGE: u128 = 10;
/// With fewer ranges than this for one, two or three targets, comparing beats testing bits.
const MIN_BIT_TEST_RANGES: [usize; 3] = [3, 4, 5];
/// A default that takes more than one run in this many is not reached by an indirect jump.
const FREQUENT_DEFAULT: u64 = 8;
/// Up to this many leaves are tried one after another, the likeliest first.
const MAX_CHAIN: usize = 3;

/// Consecutive cases, read as signed, that go the same way.
#[derive(Clone, Copy)]
struct Range {
    low: i128,
    high: i128,
    target: clif::Block,
    weight: u64,
}

/// One range, or several that are told apart in one step.
type Leaf<'r> = &'r [Range];

struct Switch {
    operand: clif::Value,
    default: clif::Block,
    /// Whether no other value than the cases can come.
    is_exhaustive: bool,
    is_cold: bool,
    is_default_frequent: bool,
}

impl Translator<'_> {
    pub(super) fn switch(&mut self, block: Block, value: Value, cases: &[Int]) {
        let func = self.func;
        let (scalar, operand) = (func.ty(value).lane(), self.value(value));
        let operand = match scalar.bits() {
            ..32 => self.extend(scalar, operand, types::I32, false),
            _ => operand,
        };
        let (targets, detours) = self.switch_targets(block);
        let is_exhaustive = func
            .first_inst(func.target(Edge::new(block, 0)))
            .is_some_and(|first| *func.op(first) == Op::Unreachable);
        let weight = |edge: Edge| u64::from(func.weight(edge).unwrap_or(0));
        let total: u64 = func.edges(block).map(weight).sum();
        let switch = Switch {
            operand,
            default: targets[0],
            is_exhaustive,
            is_cold: func.is_cold(block),
            is_default_frequent: weight(Edge::new(block, 0)) * FREQUENT_DEFAULT > total,
        };

        let ranges = (1..).zip(cases).map(|(index, case)| {
            let low = if case.width() < 32 { case.unsigned() as i128 } else { case.signed() };
            let weight = weight(Edge::new(block, index)) + 1;
            Range { low, high: low, target: targets[index as usize], weight }
        });
        let ranges = merge(ranges.filter(|range| range.target != switch.default).collect());
        self.search(&switch, &mut leaves(&ranges));
        for (detour, edge) in detours {
            self.enter(detour);
            self.take_edge(edge);
        }
    }

    /// A block without parameters for each edge, and those among them that are yet to be filled.
    /// Edges that do the same share one, so that Cranelift has few to split.
    fn switch_targets(&mut self, block: Block) -> (Vec<clif::Block>, Vec<(clif::Block, Edge)>) {
        let func = self.func;
        let mut shared: FxHashMap<(Block, Values), clif::Block> = FxHashMap::default();
        let mut detours = Vec::new();
        let targets = func.edges(block).map(|edge| {
            let (target, inputs) = (func.target(edge), func.edge_inputs(edge));
            if inputs.is_empty() {
                return self.blocks[target].unwrap();
            }
            *shared.entry((target, inputs)).or_insert_with(|| {
                let detour = self.new_block(func.is_cold(block) || func.is_cold(target));
                detours.push((detour, edge));
                detour
            })
        });
        (targets.collect(), detours)
    }

    fn search(&mut self, switch: &Switch, leaves: &mut [Leaf]) {
        if leaves.len() <= MAX_CHAIN {
            return self.chain(switch, leaves);
        }
        let (below, above) = leaves.split_at_mut(balance_point(leaves));
        let blocks = [self.new_block(switch.is_cold), self.new_block(switch.is_cold)];
        let is_above =
            self.compare_with(IntCC::SignedGreaterThanOrEqual, switch.operand, above[0][0].low);
        self.ins().brif(is_above, blocks[1], &[], blocks[0], &[]);
        for (block, half) in blocks.into_iter().zip([below, above]) {
            self.enter(block);
            self.search(switch, half);
        }
    }

    fn chain(&mut self, switch: &Switch, leaves: &mut [Leaf]) {
        leaves.sort_by_key(|leaf| std::cmp::Reverse(weight(leaf)));
        let Some((last, others)) = leaves.split_last() else {
            self.ins().jump(switch.default, &[]);
            return;
        };
        for leaf in others {
            let rest = self.new_block(switch.is_cold);
            self.leaf(switch, leaf, rest);
            self.enter(rest);
        }
        match last {
            [only] if switch.is_exhaustive => _ = self.ins().jump(only.target, &[]),
            _ => self.leaf(switch, last, switch.default),
        }
    }

    /// Goes to the leaf's target for the operand, or to `outside` if the leaf does not span it.
    fn leaf(&mut self, switch: &Switch, leaf: Leaf, outside: clif::Block) {
        let (low, span) = (leaf[0].low, span(leaf));
        if span == 0 {
            let matches = self.compare_with(IntCC::Equal, switch.operand, low);
            self.ins().brif(matches, leaf[0].target, &[], outside, &[]);
            return;
        }
        let mut index = switch.operand;
        if low != 0 {
            let start = self.int_like(index, low.wrapping_neg());
            index = self.ins().iadd(index, start);
        }
        if let [only] = leaf {
            let matches = self.compare_with(IntCC::UnsignedLessThanOrEqual, index, span as i128);
            self.ins().brif(matches, only.target, &[], outside, &[]);
            return;
        }
        // A jump table has a bound of its own, but takes 32 bits only, and reaches `outside` by
        // an indirect jump.
        let is_bounded = self.type_of(index) == types::I32
            && outside == switch.default
            && !switch.is_default_frequent;
        if fits_bit_test(leaf) || !is_bounded {
            let inside = self.new_block(switch.is_cold);
            let misses = self.compare_with(IntCC::UnsignedGreaterThan, index, span as i128);
            self.ins().brif(misses, outside, &[], inside, &[]);
            self.enter(inside);
            index = self.resize(index, types::I32, false);
        }
        match fits_bit_test(leaf) {
            true => self.bit_test(switch, leaf, index),
            false => self.jump_table(switch, leaf, index),
        }
    }

    fn bit_test(&mut self, switch: &Switch, leaf: Leaf, index: clif::Value) {
        let mut masks: FxHashMap<clif::Block, (u64, i128)> = FxHashMap::default();
        for range in leaf {
            let (weight, mask) = masks.entry(range.target).or_default();
            *weight += range.weight;
            (range.low..=range.high).for_each(|case| *mask |= 1 << (case - leaf[0].low));
        }
        let mut masks: Vec<_> = masks.into_iter().collect();
        masks.sort_by_key(|&(target, (weight, _))| (std::cmp::Reverse(weight), target));
        for (rank, &(target, (_, mask))) in masks.iter().enumerate() {
            let is_last = rank + 1 == masks.len();
            let rest = if is_last { switch.default } else { self.new_block(switch.is_cold) };
            let (mask, one) = (self.int(types::I64, mask), self.int(types::I64, 1));
            let bit = self.ins().ishl(one, index);
            let matches = self.ins().band(mask, bit);
            self.ins().brif(matches, target, &[], rest, &[]);
            if !is_last {
                self.enter(rest);
            }
        }
    }

    fn jump_table(&mut self, switch: &Switch, leaf: Leaf, index: clif::Value) {
        let mut targets = vec![switch.default; span(leaf) as usize + 1];
        for range in leaf {
            let (first, last) = (range.low - leaf[0].low, range.high - leaf[0].low);
            targets[first as usize..=last as usize].fill(range.target);
        }
        let graph = &mut self.builder.func.dfg;
        let entries: Vec<_> = targets.iter().map(|&target| graph.block_call(target, &[])).collect();
        let table = JumpTableData::new(graph.block_call(switch.default, &[]), &entries);
        let table = self.builder.create_jump_table(table);
        self.ins().br_table(index, table);
    }
}

/// Sorts single cases, and joins neighbours with one target.
fn merge(mut ranges: Vec<Range>) -> Vec<Range> {
    ranges.sort_unstable_by_key(|range| range.low);
    ranges.dedup_by(|next, last| {
        let joins = next.target == last.target && next.low - 1 == last.high;
        if joins {
            (last.high, last.weight) = (next.high, last.weight + next.weight);
        }
        joins
    });
    ranges
}

/// Cuts sorted ranges into leaves, each as long as it can be.
fn leaves(mut ranges: &[Range]) -> Vec<Leaf<'_>> {
    /// How far to look, past the last good end, for the run to become dense again.
    const PATIENCE: usize = 32;
    let mut leaves = Vec::new();
    while !ranges.is_empty() {
        let mut length = 1;
        for candidate in 2..=ranges.len() {
            let run = &ranges[..candidate];
            let is_dense = span(run) < candidate as u128 * MAX_ENTRIES_PER_RANGE;
            if is_dense && candidate >= MIN_TABLE_RANGES || fits_bit_test(run) {
                length = candidate;
            } else if candidate > length + PATIENCE {
                break;
            }
        }
        let leaf;
        (leaf, ranges) = ranges.split_at(length);
        leaves.push(leaf);
    }
    leaves
}

fn fits_bit_test(leaf: Leaf) -> bool {
    if span(leaf) >= 64 {
        return false;
    }
    let targets: FxHashSet<clif::Block> = leaf.iter().map(|range| range.target).collect();
    MIN_BIT_TEST_RANGES.get(targets.len() - 1).is_some_and(|&least| leaf.len() >= least)
}

/// The distance from the first case to the last.
fn span(leaf: Leaf) -> u128 {
    leaf[leaf.len() - 1].high.abs_diff(leaf[0].low)
}

fn weight(leaf: Leaf) -> u64 {
    leaf.iter().map(|range| range.weight).sum()
}

/// Where to cut so that both sides weigh about the same, and neither is empty.
fn balance_point(leaves: &[Leaf]) -> usize {
    let total: u64 = leaves.iter().map(|leaf| weight(leaf)).sum();
    let mut before = 0;
    let lighter = leaves.iter().take_while(|leaf| {
        let is_on_left = 2 * before + weight(leaf) <= total;
        before += weight(leaf);
        is_on_left
    });
    lighter.count().clamp(1, leaves.len() - 1)
}
