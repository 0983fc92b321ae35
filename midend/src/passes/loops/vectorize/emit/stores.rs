//! The stores that end a vector round, and the tests that no load of the round should have seen them.

use jib_ir::{BinOp, CastOp, Inst, IntPred, Op, Type, Value};

use super::super::plan::Shape;
use super::{Emitter, Lanes, Obstacle, UNSUPPORTED};
use crate::analysis::evolution::{Atom, Poly};

const UNTESTABLE: Obstacle = "a store may overlap a load in a way that cannot be tested";

impl Emitter<'_, '_> {
    pub(super) fn defer_store(&mut self, store: Inst) -> Result<(), Obstacle> {
        let value = self.b.func.operands(store)[1];
        let vector =
            self.full(value).filter(|_| self.b.func.ty(value) != Type::I1).ok_or(UNSUPPORTED)?;
        self.memory.stores.push((store, vector, self.mask));
        Ok(())
    }

    pub(super) fn commit_stores(&mut self) -> Result<(), Obstacle> {
        self.settle_doubts();
        if self.memory.tested_hazards.len() < self.plan.hazards.len() {
            return Err(UNTESTABLE);
        }
        for (store, vector, mask) in std::mem::take(&mut self.memory.stores) {
            self.b.loc = self.b.func.loc(store);
            let access = &self.plan.accesses[&store];
            let (Shape::Strided(walk), Some(stride)) = (&access.shape, access.stride()) else {
                return Err(UNSUPPORTED);
            };
            let first = self.address_of(walk);
            let can_blend = access.is_private && self.was_loaded_whole(store);
            if access.is_contiguous() && (mask.is_none() || can_blend) {
                self.store_whole(first, stride, vector, mask);
            } else {
                self.store_by_lane(first, stride, vector, mask);
            }
        }
        Ok(())
    }

    /// Whether every round loads what a store overwrites, so that all lanes are there to write.
    fn was_loaded_whole(&self, store: Inst) -> bool {
        let (func, plan) = (&*self.b.func, self.plan);
        plan.accesses.iter().any(|(&other, access)| {
            func.operands(other)[0] == func.operands(store)[0]
                && access.ty == plan.accesses[&store].ty
                && plan.body.is_unconditional(func, func.block_of(other))
        })
    }

    /// Tests each hazard as soon as both its addresses are known, before a stale value can trap or
    /// be followed.
    pub(super) fn settle_hazards(&mut self) -> Result<(), Obstacle> {
        for (index, &[load, store]) in self.plan.hazards.iter().enumerate() {
            let is_known = |(atom, _): &(Atom, Poly)| match *atom {
                Atom::Value(value) => self.shared.contains_key(&value),
                Atom::Round(cycle) => self.rounds.contains_key(&cycle),
                Atom::Quotient(_) => false,
            };
            let Shape::Strided(walk) = &self.plan.accesses[&store].shape else { continue };
            if self.shared.contains_key(&load.value())
                && walk.offsets.iter().all(is_known)
                && !self.memory.tested_hazards.contains(&index)
            {
                self.memory.tested_hazards.push(index);
                self.bail_on_hazard(load, store).ok_or(UNTESTABLE)?;
            }
        }
        Ok(())
    }

    fn bail_on_hazard(&mut self, load: Inst, store: Inst) -> Option<()> {
        let (written, read) =
            (&self.plan.accesses[&store], i128::from(self.plan.accesses[&load].ty.bytes()));
        let (Shape::Strided(walk), Some((stride, span))) = (&written.shape, self.span_of(written))
        else {
            return None;
        };
        let first = self.address_of(walk);
        let earliest = self.displaced(first, self.lowest_offset(stride) - read + 1);
        let ends = [self.scalar(self.b.func.operands(load)[0]), earliest];
        let [address, earliest] =
            ends.map(|pointer| self.b.cast(CastOp::PtrToInt, pointer, Type::I64));
        let distance = self.b.binary(BinOp::Sub, address, earliest);
        let distance = self.b.freeze(distance);
        let meets = self.b.icmp_imm(IntPred::Ult, distance, span + read - 1);
        self.bail_if(meets);
        Some(())
    }

    fn store_whole(&mut self, first: Value, stride: i128, mut vector: Value, mask: Option<Lanes>) {
        let ty = self.b.func.ty(vector);
        let lowest = self.displaced(first, self.lowest_offset(stride));
        let in_memory_order = |this: &mut Self, vector: Value| match (stride < 0) == this.descending
        {
            true => vector,
            false => this
                .b
                .insert(Op::Shuffle([vector, vector], (0..this.lanes).rev().collect()), ty)
                .value(),
        };
        if let Some(mask) = mask {
            let held = self.b.load(ty, lowest);
            let held = in_memory_order(self, held);
            vector = self.b.select(mask.value, vector, held);
        }
        let vector = in_memory_order(self, vector);
        self.b.store(lowest, vector);
    }

    /// A lane that is masked off stores to the scratch slot, which takes no branch.
    fn store_by_lane(&mut self, first: Value, stride: i128, vector: Value, mask: Option<Lanes>) {
        let after = mask.map(|mask| {
            let (any, stores, after) = (self.any(mask.value), self.new_block(), self.new_block());
            self.b.branch(any, stores, after);
            self.continue_in(stores);
            after
        });
        for round in 0..self.lanes {
            let lane = self.lane_of(round);
            let mut address = self.displaced(first, stride * i128::from(round));
            if let Some(mask) = mask {
                let (is_set, scratch) = (self.b.extract(mask.value, lane), self.scratch());
                address = self.b.select(is_set, address, scratch);
            }
            let element = self.b.extract(vector, lane);
            self.b.store(address, element);
        }
        if let Some(after) = after {
            self.b.jump(after);
            self.continue_in(after);
        }
    }
}
