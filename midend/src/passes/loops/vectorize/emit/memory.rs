//! Vector loads, which never fault where the original would not, and the stores that end a round.

use jib_ir::{BinOp, CastOp, Flags, Inst, IntPred, Op, Type, Value};
use rustc_hash::FxHashMap;

use super::super::Obstacle;
use super::super::plan::{Access, Shape, Walk};
use super::lanes::{Lanes, has_lanes};
use super::{Emitter, UNSUPPORTED};
use crate::analysis::evolution::{Atom, Poly};
use crate::transform::as_wide_integer;

/// No target has smaller pages.
const PAGE_BYTES: i128 = 4096;
/// The most bytes that one access may span, and the size of the scratch slot.
const MAX_SPAN: i128 = 256;
/// Up to this many elements apart, lanes are picked out of whole vectors.
const MAX_INTERLEAVING: i128 = 4;

const UNTESTABLE: Obstacle = "a store may overlap a load in a way that cannot be tested";

#[derive(Default)]
pub(super) struct Pending {
    /// Each store with its value and its mask.
    stores: Vec<(Inst, Value, Option<Lanes>)>,
    /// The places in the plan of the hazards that have been tested.
    tested_hazards: Vec<usize>,
    /// The pointer for each start of a walk, less its constant.
    bases: FxHashMap<Poly, Value>,
    /// A slot that stands in for memory which must not be touched.
    scratch: Option<Value>,
    /// A slot that says whether the loop has run to its end since the loop around it started.
    pub(super) has_run: Option<Value>,
}

impl Emitter<'_, '_> {
    pub(super) fn load(&mut self, inst: Inst, address: Value) -> Result<(), Obstacle> {
        let access = &self.plan.accesses[&inst];
        if self.is_same_in_all_rounds(inst, address) {
            let address = self.scalar(address);
            let value = self.once(|b, _| b.load(access.ty, address));
            self.shared.insert(inst.value(), value);
            return Ok(());
        }
        let is_sure = access.is_readable && !self.plan.may_stop;
        if !is_sure {
            self.settle_doubts();
        }
        let vector = match &access.shape {
            Shape::Uniform => {
                let address = self.scalar(address);
                let address =
                    if access.is_readable { address } else { self.unless_masked_off(address) };
                let value = self.b.load(access.ty, address);
                self.shared.insert(inst.value(), value);
                return Ok(());
            }
            _ if !has_lanes(access.ty) || access.ty == Type::I1 => return Err(UNSUPPORTED),
            Shape::Strided(walk) => self.load_strided(access, walk),
            Shape::Gather => access.is_readable.then(|| self.gather(access.ty, address)).flatten(),
        };
        let vector =
            vector.ok_or("it loads from scattered places, which cannot safely be read ahead")?;
        self.vectors.insert(inst.value(), Lanes::whole(vector));
        Ok(())
    }

    /// Whether a load, which the first round is sure to do, reads what no vector round changes.
    fn is_same_in_all_rounds(&self, load: Inst, address: Value) -> bool {
        !self.plan.varying.contains(&address)
            && self.is_fixed(self.scalar(address))
            && self.mask.is_none()
            && !self.may_have_stopped
            // A pointer that was read after a store may be stale until overlaps have been ruled out.
            && (self.scalar(address) == address || self.memory.stores.is_empty())
            && self.plan.hazards.iter().all(|hazard| hazard[0] != load)
    }

    fn load_strided(&mut self, access: &Access, walk: &Walk) -> Option<Value> {
        let (size, lanes) = (i128::from(access.ty.bytes()), i128::from(self.lanes));
        let first = self.address_of(walk);
        let Some((stride, span)) = self.span_of(access) else {
            let stride = access.is_readable.then(|| self.fixed(&walk.stride))?;
            return Some(self.by_lane(access.ty, |this, round| {
                let offset = this.once(|b, _| b.binary_imm(BinOp::Mul, stride, round));
                let address = this.b.ptr_add(first, offset, 1, Flags::empty());
                this.b.load(access.ty, address)
            }));
        };
        let lowest_offset = self.lowest_offset(stride);
        let mut lowest = self.displaced(first, lowest_offset);
        if !access.is_readable {
            self.bail_across_pages(lowest, span, access.is_reread);
            lowest = self.unless_masked_off(lowest);
        }
        // The place of each round's element, in bytes from the lowest.
        let place = |round: i128| stride * round - lowest_offset;
        if stride % size != 0 || !(1..=MAX_INTERLEAVING).contains(&(stride.abs() / size)) {
            return Some(self.by_lane(access.ty, |this, round| {
                let address = this.displaced(lowest, place(round));
                this.b.load(access.ty, address)
            }));
        }
        // Two vectors, one from each end, cover the span without reading beyond it.
        let half = (span as u128 / size as u128).div_ceil(2).next_power_of_two().max(lanes as u128)
            as i128;
        let (ty, second) = (Type::Vector(access.ty.lane(), half as u8), span / size - half);
        let low = self.b.load(ty, lowest);
        let picks: Box<[u8]> = (0..self.lanes)
            .map(|lane| place(self.lane_of(lane).into()) / size)
            .map(|index| if index < half { index } else { index - second + half } as u8)
            .collect();
        if picks.iter().copied().eq(0..self.lanes) {
            return Some(low);
        }
        let high = if second == 0 {
            low
        } else {
            let address = self.displaced(lowest, second * size);
            self.b.load(ty, address)
        };
        Some(self.b.insert(Op::Shuffle([low, high], picks), self.vector_of(access.ty)).value())
    }

    /// How far the lowest address of a vector round lies from that of its first round.
    fn lowest_offset(&self, stride: i128) -> i128 {
        (stride * (i128::from(self.lanes) - 1)).min(0)
    }

    /// The stride of an access whose lanes lie close together, and the bytes that they span.
    fn span_of(&self, access: &Access) -> Option<(i128, i128)> {
        let stride = access.stride()?;
        let span = stride.abs() * (i128::from(self.lanes) - 1) + i128::from(access.ty.bytes());
        (span <= MAX_SPAN).then_some((stride, span))
    }

    /// Loads lane by lane, from a shared base and varying indices.
    fn gather(&mut self, ty: Type, address: Value) -> Option<Value> {
        let mut steps: Vec<(Result<Lanes, Value>, u64)> = Vec::new();
        let mut base = address;
        while self.plan.varying.contains(&base) {
            let &Op::PtrAdd { args: [inner, index], scale, .. } = self.b.func.as_op(base)? else {
                return None;
            };
            let index = match self.plan.varying.contains(&index) {
                true => Ok(self.own_lanes(index)?),
                false => Err(self.scalar(index)),
            };
            steps.push((index, scale));
            base = inner;
        }
        let base = self.scalar(base);
        Some(self.by_lane(ty, |this, round| {
            let address = steps.iter().rev().fold(base, |address, &(index, scale)| {
                let index = index.map_or_else(
                    |shared| shared,
                    |lanes| {
                        let element = this.b.extract(lanes.value, this.lane_of(round as u8));
                        this.b.resize(element, Type::I64, lanes.signed)
                    },
                );
                this.b.ptr_add(address, index, scale, Flags::empty())
            });
            this.b.load(ty, address)
        }))
    }

    /// One lane's access shows its page to be readable, but not the next page.
    fn bail_across_pages(&mut self, lowest: Value, span: i128, is_reread: bool) {
        let mut last_start = self.b.int(Type::I64, PAGE_BYTES - span);
        if is_reread {
            let flag = self.has_run_slot();
            last_start = self.once(|b, _| {
                let (has_run, anywhere) = (b.load(Type::I8, flag), b.int(Type::I64, PAGE_BYTES));
                let has_run = b.icmp_imm(IntPred::Ne, has_run, 0);
                b.select(has_run, anywhere, last_start)
            });
        }
        let bits = self.b.cast(CastOp::PtrToInt, lowest, Type::I64);
        let bits = self.b.freeze(bits);
        let within_page = self.b.binary_imm(BinOp::And, bits, PAGE_BYTES - 1);
        let crosses = self.b.icmp(IntPred::Ugt, within_page, last_start);
        self.bail_if(crosses);
    }

    /// The address, or the scratch slot if no lane runs this block.
    fn unless_masked_off(&mut self, address: Value) -> Value {
        let Some(mask) = self.mask else { return address };
        let (any, scratch) = (self.any(mask.value), self.scratch());
        self.b.select(any, address, scratch)
    }

    fn has_run_slot(&mut self) -> Value {
        *self.memory.has_run.get_or_insert_with(|| self.b.func.add_alloca(1, 1))
    }

    fn scratch(&mut self) -> Value {
        *self.memory.scratch.get_or_insert_with(|| self.b.func.add_alloca(MAX_SPAN as u64, 16))
    }

    /// The address that the first round of the vector round accesses.
    fn address_of(&mut self, walk: &Walk) -> Value {
        let start = walk.start.variable_part();
        let mut address = self
            .memory
            .bases
            .get(&start)
            .copied()
            .unwrap_or_else(|| self.once(|b, expander| expander.value(b, &start, Type::PTR)));
        self.memory.bases.insert(start, address);
        let own = (Atom::Round(self.plan.lp.cycle), walk.stride.clone());
        for (atom, slope) in [&own].into_iter().chain(&walk.offsets) {
            let mut index = match *atom {
                Atom::Round(cycle) => self.rounds[&cycle],
                Atom::Value(value) => {
                    let shared = self.scalar(value);
                    as_wide_integer(&mut self.b, shared)
                }
                Atom::Quotient(_) => unreachable!("no walk holds a varying quotient"),
            };
            let scale = slope
                .as_constant()
                .and_then(|scale| u64::try_from(scale).ok())
                .unwrap_or_else(|| {
                    let slope = self.fixed(slope);
                    index = self.b.binary(BinOp::Mul, index, slope);
                    1
                });
            address = self.b.ptr_add(address, index, scale, Flags::empty());
        }
        self.displaced(address, walk.start.constant)
    }

    fn displaced(&mut self, address: Value, bytes: i128) -> Value {
        let bytes = self.b.int(Type::I64, bytes);
        self.b.ptr_add(address, bytes, 1, Flags::empty())
    }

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
