//! What holds in a chain's copy, where its own branches and flags say nothing.

use jib_ir::{BinOp, Block, CastOp, CheckTest, Flags, Function, Inst, Module, Op, Value};
use rustc_hash::FxHashMap;

use super::{Pair, links};
use crate::analysis::alias::object_size;
use crate::analysis::{Place, Prover, Range};

/// How many steps of an address, and of an index, are looked through.
const MAX_DEPTH: u32 = 6;

pub(super) struct Reach<'a> {
    func: &'a Function,
    prover: &'a Prover<'a>,
    /// Where the copy will start.
    start: Place<'a>,
    links: Vec<Block>,
    /// What the checks so far have shown.
    checked: FxHashMap<Value, Range>,
}

impl<'a> Reach<'a> {
    pub(super) fn new(func: &'a Function, prover: &'a Prover<'a>, pairs: &[Pair]) -> Self {
        let (start, links) = (Place::End(pairs[0].onward.from), links(pairs).collect());
        Self { func, prover, start, links, checked: FxHashMap::default() }
    }

    /// The loads that may be outside their objects.
    pub(super) fn unsafe_loads(mut self, module: &Module) -> Vec<Inst> {
        let mut loads = Vec::new();
        for inst in self.insts() {
            match *self.func.op(inst) {
                Op::Check(kind, [a, b]) if let CheckTest::Holds(pred) = kind.test() => {
                    let [index, length] = [a, b].map(|it| self.range(it, MAX_DEPTH));
                    self.checked.insert(a, index.refined(pred, length));
                }
                Op::Load { address, .. } if !self.stays_inside(module, inst, address) => {
                    loads.push(inst);
                }
                _ => {}
            }
        }
        loads
    }

    /// The values from before the chain that it reads and that may be poison, sorted.
    pub(super) fn untrusted(&self) -> Vec<Value> {
        let operands = self.insts().into_iter().flat_map(|inst| self.func.operands(inst));
        let mut values: Vec<Value> =
            operands.copied().filter(|&it| self.is_untrusted(it)).collect();
        values.sort_unstable();
        values.dedup();
        values
    }

    fn insts(&self) -> Vec<Inst> {
        self.links.iter().flat_map(|&link| self.func.insts(link)).collect()
    }

    fn is_copied(&self, value: Value) -> bool {
        self.func.def_block(value).is_some_and(|block| self.links.contains(&block))
    }

    fn is_untrusted(&self, value: Value) -> bool {
        !self.is_copied(value) && !self.prover.is_trusted(self.start, value)
    }

    fn stays_inside(&self, module: &Module, load: Inst, address: Value) -> bool {
        self.offsets(address, MAX_DEPTH).is_some_and(|(base, low, high)| {
            let size = object_size(self.func, module, base).unwrap_or(0);
            low >= 0 && high + i128::from(self.func.ty(load.value()).bytes()) <= size.into()
        })
    }

    /// An address as a base, and its least and greatest offset from that.
    fn offsets(&self, address: Value, depth: u32) -> Option<(Value, i128, i128)> {
        let Some(&Op::PtrAdd { args: [base, index], scale, .. }) = self.func.as_op(address) else {
            return Some((address, 0, 0));
        };
        (!self.is_untrusted(address)).then_some(())?;
        let (base, low, high) = self.offsets(base, depth.checked_sub(1)?)?;
        let range = Some(self.range(index, MAX_DEPTH)).filter(|range| !range.is_empty())?;
        let ((least, most), scale) = (range.bounds(true), i128::from(u32::try_from(scale).ok()?));
        Some((base, low + least * scale, high + most * scale))
    }

    fn range(&self, value: Value, depth: u32) -> Range {
        use BinOp::{AShr, LShr, Shl};
        let (func, full) = (self.func, Range::full(self.func.ty(value).bits()));
        let of = |operand: Value| self.range(operand, depth - 1);
        match func.as_op(value) {
            _ if let Some(&range) = self.checked.get(&value) => range,
            _ if self.is_untrusted(value) => full,
            _ if !self.is_copied(value) => self.prover.range(self.start, value),
            _ if depth == 0 => full,
            Some(&Op::Binary(Shl | LShr | AShr, [_, count])) if func.as_int(count).is_none() => {
                full
            }
            Some(&Op::Binary(op, [a, b])) => of(a).binary(op, Flags::empty(), of(b)),
            Some(&Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt), from))
                if func.ty(from).is_int() =>
            {
                of(from).cast(op, Flags::empty(), full.width())
            }
            _ => full,
        }
    }
}
