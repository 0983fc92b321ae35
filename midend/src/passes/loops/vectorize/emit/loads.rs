//! Vector loads, which never fault where the original would not.

use jib_ir::{BinOp, CastOp, Flags, Inst, IntPred, Op, Type, Value};

use super::super::plan::{Access, Shape, Walk};
use super::lanes::{Lanes, has_lanes};
use super::{Emitter, Obstacle, UNSUPPORTED};

/// No target has smaller pages.
const PAGE_BYTES: i128 = 4096;
/// Up to this many elements apart, lanes are picked out of whole vectors.
const MAX_INTERLEAVING: i128 = 4;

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
}
