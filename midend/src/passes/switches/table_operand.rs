//! A switch on an entry of a constant table becomes one on the index, which saves the load.
//!
//! ```text
//! goto *labels[op];     =>     switch (op) { case 0: goto add; case 1: goto sub; ... }
//! ```
//!
//! A computed `goto` arrives as a switch on a phi of such loads. An index outside the table would
//! have made the load undefined, so it may go anywhere.

use jib_ir::{Block, CastOp, Edge, Function, Initializer, Int, Module, Op, Type, Value, eval};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::alias::Address;
use crate::transform::{set_shares, tested_value};
use crate::{Event, PassContext};

/// A larger table would make too large a jump table.
const MAX_ENTRIES: u64 = 512;
/// With fewer cases the back end compares, which is faster than the jump table for the index.
const MIN_CASES: usize = 5;
/// How many casts and phis may lie between the load and the switch.
const MAX_DEPTH: usize = 4;

/// An array inside a constant variable.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Table {
    base: Value,
    offset: u64,
    stride: u64,
    entry_type: Type,
    index_type: Type,
    is_index_signed: bool,
}

pub(super) fn rewrite(func: &mut Function, cx: &mut PassContext, block: Block) {
    let tested = tested_value(func, block).expect("the block ends in a switch");
    let mut casts: SmallVec<(CastOp, u32), MAX_DEPTH> = SmallVec::new();
    let mut entry = tested;
    while let Some(&Op::Cast(op @ (CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt), from)) =
        func.as_op(entry)
        && casts.len() < MAX_DEPTH
    {
        casts.push((op, func.ty(entry).bits()));
        entry = from;
    }
    if func.edges(block).len() <= MIN_CASES {
        return;
    }
    let Some(source) = Source::of(func, entry) else { return };
    let Some(entries) = source.table.read(func, cx.module) else { return };
    let index_of = |constant: Int| entries.iter().position(|&entry| entry == constant);
    let Some(constant_indices) =
        source.constants.iter().map(|&(value, bits)| Some((value, index_of(bits)?))).collect()
    else {
        return;
    };
    if !cx.permit(Event::Other("table switches"), func.loc(func.terminator(block))) {
        return;
    }
    let cast = |entry: Int, &(op, width): &(CastOp, u32)| {
        eval::cast(op, jib_ir::Flags::empty(), entry, width)
            .expect("a cast without flags has a result")
    };
    let operands: Vec<Int> =
        entries.iter().map(|&entry| casts.iter().rev().fold(entry, cast)).collect();
    let index = source.build_index(func, entry, constant_indices);
    switch_on_index(func, block, index, &operands);
    func.remove_if_dead(tested);
}

/// The loads from one table, and the constants, that a value is one of.
struct Source {
    table: Table,
    /// Each load, with its index.
    loads: Vec<(Value, Value)>,
    constants: Vec<(Value, Int)>,
}

impl Source {
    fn of(func: &Function, entry: Value) -> Option<Self> {
        let inputs = match func.as_op(entry)? {
            Op::Phi(inputs) => inputs.as_slice(),
            _ => std::slice::from_ref(&entry),
        };
        let (mut table, mut loads, mut constants) = (None, Vec::new(), Vec::new());
        for &input in inputs {
            if let Some(bits) = func.as_int(input) {
                constants.push((input, bits));
                continue;
            }
            let (own, index) = Table::read_by(func, input)?;
            if *table.get_or_insert(own) != own {
                return None;
            }
            loads.push((input, index));
        }
        Some(Self { table: table?, loads, constants })
    }

    /// The index at which the table holds `entry`.
    fn build_index(
        &self,
        func: &mut Function,
        entry: Value,
        constants: Vec<(Value, usize)>,
    ) -> Value {
        let ty = self.table.index_type;
        let mut indices: FxHashMap<Value, Value> = self.loads.iter().copied().collect();
        indices.extend(
            constants.into_iter().map(|(value, index)| (value, func.int(ty, index as i128))),
        );
        match (func.as_op(entry), func.def_block(entry)) {
            (Some(Op::Phi(inputs)), Some(block)) => {
                let inputs = inputs.iter().map(|input| indices[input]).collect();
                func.add_phi_of(block, ty, inputs).value()
            }
            _ => indices[&entry],
        }
    }
}

impl Table {
    /// The table that a value is loaded from, and the index.
    pub(super) fn read_by(func: &Function, value: Value) -> Option<(Self, Value)> {
        let (value, entry_type) = match *func.as_op(value)? {
            Op::Cast(CastOp::PtrToInt, pointer) if func.ty(value) == Type::I64 => {
                (pointer, Type::I64)
            }
            _ => (value, func.ty(value)),
        };
        let Op::Load { address, volatile: false } = *func.as_op(value)? else { return None };
        let address = Address::of(func, address);
        let [term] = address.terms[..] else { return None };
        let (offset, stride) =
            (u64::try_from(address.offset).ok()?, u64::try_from(term.scale).ok()?);
        // With a whole entry before the first, a negative index would be valid too.
        let is_first = offset < stride && address.in_bounds;
        let (index_type, is_index_signed) = (func.ty(term.index), term.signed);
        let table =
            Self { base: address.base, offset, stride, entry_type, index_type, is_index_signed };
        (is_first && func.as_symbol(address.base).is_some()).then_some((table, term.index))
    }

    /// The entries that the index can reach.
    fn read(self, func: &Function, module: &Module) -> Option<Vec<Int>> {
        let (contents, offsets) = self.offsets(func, module)?;
        offsets.map(|offset| contents.read(offset, self.entry_type.bits())).collect()
    }

    /// The variable's contents, and where in them each of those entries starts.
    pub(super) fn offsets<'m>(
        self,
        func: &Function,
        module: &'m Module,
    ) -> Option<(&'m Initializer, impl Iterator<Item = u64> + use<>)> {
        let data = &module.symbols[func.as_symbol(self.base)?];
        let (contents, size) = (data.constant_contents()?, self.entry_type.bytes());
        let count = data.variable()?.size.checked_sub(self.offset + size)? / self.stride + 1;
        let index_bits = self.index_type.bits() - u32::from(self.is_index_signed);
        let count = count.min(1 << index_bits.min(32));
        let offsets = (0..count).map(move |index| self.offset + index * self.stride);
        (count <= MAX_ENTRIES).then_some((contents, offsets))
    }
}

/// Replaces a block's switch by one on `index`, for which its operand would be `operands[index]`.
fn switch_on_index(func: &mut Function, block: Block, index: Value, operands: &[Int]) {
    let Op::Switch(_, cases) = func.op(func.terminator(block)) else {
        unreachable!("it is a switch")
    };
    let numbers: FxHashMap<Int, u32> = cases.iter().copied().zip(1..).collect();
    let edge_for = |operand: &Int| Edge::new(block, numbers.get(operand).copied().unwrap_or(0));
    let default = Edge::new(block, 0);
    let (mut cases, mut edges) = (Vec::new(), vec![default]);
    for (position, edge) in (0..).zip(operands.iter().map(edge_for)) {
        if edge != default {
            cases.push(Int::new(func.ty(index).bits(), position));
            edges.push(edge);
        }
    }
    let mut sharing = vec![0.0; func.edges(block).len()];
    edges.iter().for_each(|edge| sharing[edge.index as usize] += 1.0);
    let share = |&edge: &Edge| Some(f64::from(func.weight(edge)?) / sharing[edge.index as usize]);
    let shares: Option<Vec<f64>> = edges.iter().map(share).collect();
    func.reshape_terminator(block, Op::Switch(index, cases), &edges);
    if let Some(shares) = shares {
        set_shares(func, block, &shares);
    }
}
