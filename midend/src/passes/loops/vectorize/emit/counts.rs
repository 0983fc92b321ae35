//! A profile's counts. Like stores they wait for the end of the round, since a replay counts itself.

use indexmap::IndexMap;
use jib_ir::{BinOp, CastOp, Inst, Op, Type, Value};

use super::{Emitter, Lanes};
use crate::pattern::Pattern;
use crate::profile::counter::Counter;

/// For each counter of the loop, a slot with what the round adds to it.
pub(super) type Tallies = IndexMap<Counter, Value>;

impl Emitter<'_, '_> {
    pub(super) fn open_tallies(&mut self) {
        let func = &*self.b.func;
        let counts = self.plan.body.insts(func).filter_map(|inst| Counter::of(func, inst));
        for (counter, _) in counts.collect::<Vec<(Counter, Value)>>() {
            self.tallies.entry(counter).or_insert_with(|| {
                let (slot, zero) = (self.b.func.add_alloca(8, 8), self.b.int(Type::I64, 0));
                self.b.store(slot, zero);
                slot
            });
        }
    }

    pub(super) fn defer_count(&mut self, count: Inst) -> Option<()> {
        let (counter, amount) = Counter::of(self.b.func, count)?;
        let is_fixed = |&value: &Value| {
            self.b.func.def_block(value).is_none_or(|block| !self.plan.lp.blocks.contains(&block))
        };
        counter.place.iter().all(is_fixed).then_some(())?;
        let (slot, more) = (self.tallies[&counter], self.sum_of_lanes(amount, self.mask)?);
        let so_far = self.b.load(Type::I64, slot);
        let total = self.b.binary(BinOp::Add, so_far, more);
        self.b.store(slot, total);
        Some(())
    }

    pub(super) fn commit_counts(&mut self) {
        for (counter, slot) in std::mem::take(&mut self.tallies) {
            let total = self.b.load(Type::I64, slot);
            counter.add(&mut self.b, total);
        }
    }

    /// An amount is mostly a choice between constants, so it is enough to count the lanes of masks.
    fn sum_of_lanes(&mut self, amount: Value, mask: Option<Lanes>) -> Option<Value> {
        if self.b.func.is_int(amount, 0) {
            return Some(amount);
        }
        if !self.plan.varying.contains(&amount) {
            let (amount, lanes) = (self.scalar(amount), self.lanes_in(mask));
            let amount = self.b.freeze(amount);
            return Some(self.b.binary(BinOp::Mul, lanes, amount));
        }
        let flag = self
            .b
            .func
            .as_cast(amount, CastOp::ZExt)
            .filter(|&flag| self.b.func.ty(flag) == Type::I1);
        let as_choice = flag.map(|flag| [flag, self.b.int(Type::I64, 1), self.b.int(Type::I64, 0)]);
        let Some([condition, if_true, if_false]) = as_choice.or(self.b.func.as_select(amount))
        else {
            let (all, none) = (self.full(amount)?, self.b.int(self.vector_of(Type::I64), 0));
            let own = mask.map_or(all, |mask| self.b.select(mask.value, all, none));
            return Some(self.b.insert(Op::Reduce(BinOp::Add, own), Type::I64).value());
        };
        let [holds, fails] = self.ways_of(condition)?.map(|way| Some(self.within(mask, way)));
        let sums = [self.sum_of_lanes(if_true, holds)?, self.sum_of_lanes(if_false, fails)?];
        Some(self.b.binary(BinOp::Add, sums[0], sums[1]))
    }

    fn lanes_in(&mut self, mask: Option<Lanes>) -> Value {
        let Some(mask) = mask else { return self.b.int(Type::I64, self.lanes.into()) };
        // The two ways of a branch mostly both have counters.
        if let Some(others) = self.b.func.as_not(mask.value) {
            let [all, others] =
                [None, Some(Lanes { value: others, ..mask })].map(|mask| self.lanes_in(mask));
            return self.b.binary(BinOp::Sub, all, others);
        }
        let ones = self.b.cast(CastOp::ZExt, mask.value, self.int_vector(8));
        let count = self.b.insert(Op::Reduce(BinOp::Add, ones), Type::I8).value();
        self.b.cast(CastOp::ZExt, count, Type::I64)
    }
}
