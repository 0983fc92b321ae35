//! How the addresses of a vector round's loads and stores lie, and whether they can be read early.

use jib_ir::{Block, Edge, Inst, Op, Type, Value};

use super::{Draft, Obstacle};
use crate::analysis::alias::{Address, object_size, origins};
use crate::analysis::evolution::{Atom, Poly};
use crate::analysis::plain_access;
use crate::transform::base_pointer;

/// A load or a store of the loop.
pub(crate) struct Access {
    pub(crate) ty: Type,
    pub(crate) shape: Shape,
    /// Whether every lane may be loaded, even if the original loop would not have.
    pub(crate) is_readable: bool,
    /// Whether it reads the same memory each time that the loop around this one goes round.
    pub(crate) is_reread: bool,
    /// Whether no other thread can see the memory, so that writing back what it holds is harmless.
    pub(crate) is_private: bool,
}

pub(crate) enum Shape {
    /// One address for all lanes.
    Uniform,
    /// Evenly spaced addresses.
    Strided(Walk),
    /// Any addresses: one base, and an index for each lane.
    Gather,
}

/// An address as `start`, plus `stride` for each round, plus multiples of what all lanes share.
pub(crate) struct Walk {
    pub(crate) start: Poly,
    pub(crate) stride: Poly,
    pub(crate) offsets: Vec<(Atom, Poly)>,
}

impl Access {
    /// The constant distance between the addresses of neighbouring rounds.
    pub(crate) fn stride(&self) -> Option<i128> {
        let Shape::Strided(walk) = &self.shape else { return None };
        walk.stride.as_constant()
    }

    pub(crate) fn is_contiguous(&self) -> bool {
        self.stride().is_some_and(|stride| stride.unsigned_abs() == self.ty.bytes().into())
    }
}

impl Draft<'_, '_> {
    pub(super) fn classify_accesses(&mut self) -> Result<(), Obstacle> {
        let (func, lp) = (self.func, self.plan.lp);
        for inst in self.plan.body.insts(func).collect::<Vec<Inst>>() {
            let Some((address, ty)) = plain_access(func, inst) else { continue };
            let (block, is_store) = (func.block_of(inst), func.op(inst).may_write());
            let shape = match self.plan.varying.contains(&address) {
                true => self.walk(address, block).map_or(Shape::Gather, Shape::Strided),
                false => Shape::Uniform,
            };
            let is_private = origins(func, self.context.module, Address::of(func, address).base)
                .into_iter()
                .all(|origin| {
                    origin.local().is_some() && !self.context.aliases.is_shared(func, origin)
                });
            let mut access = Access { ty, shape, is_readable: false, is_reread: false, is_private };
            let is_nested = self.plan.kernels.cycles.innermost(block) != Some(lp.cycle);
            let is_unconditional = self.plan.body.is_unconditional(func, block);
            if is_store {
                let advances = access
                    .stride()
                    .is_some_and(|stride| stride.unsigned_abs() >= ty.bytes().into());
                if !advances || is_nested {
                    return Err("it stores to places that do not advance evenly with the rounds");
                }
            } else {
                let is_sure = !self.plan.may_stop || matches!(access.shape, Shape::Uniform);
                access.is_readable = is_sure
                    && (is_unconditional
                        || !self.plan.may_stop && self.is_also_accessed(address, ty))
                    || self.stays_in_object(address, &access, block, is_unconditional).is_some();
            }
            // Some round of an inner loop nearly always crosses a page, so the vector loop would
            // never get through unless it learns that all those pages are there.
            if is_nested && !access.is_readable && !matches!(access.shape, Shape::Uniform) {
                access.is_reread = is_unconditional && self.is_reread(address, block).is_some();
                if !access.is_reread {
                    return Err("its lanes would read further ahead than is known to be safe");
                }
            }
            self.plan.accesses.insert(inst, access);
        }
        Ok(())
    }

    fn walk(&mut self, address: Value, block: Block) -> Option<Walk> {
        let form = self.evolution.form(address);
        let cycle = self.plan.lp.cycle;
        let (stride, mut start) = form.poly.split(Atom::Round(cycle))?;
        let mut offsets = Vec::new();
        while let Some(atom) = { start.atoms().find(|&atom| self.evolution.varies_in(atom, cycle)) }
        {
            let is_shared = match atom {
                Atom::Value(value) => !self.plan.varying.contains(&value),
                Atom::Round(_) => true,
                Atom::Quotient(_) => false,
            };
            let (slope, rest) = start.split(atom).filter(|_| is_shared)?;
            offsets.push((atom, slope));
            start = rest;
        }
        let is_steady = |slope: &Poly| self.evolution.is_steady(slope, cycle);
        (is_steady(&stride) && offsets.iter().all(|(_, slope)| is_steady(slope))).then_some(())?;
        self.require(form.needs, block)?;
        Some(Walk { start, stride, offsets })
    }

    /// Whether a complete run of the loop loads from the same addresses as the next run will, with
    /// no call between them that could unmap the memory.
    fn is_reread(&mut self, address: Value, block: Block) -> Option<()> {
        let (func, kernels, lp) = (self.func, self.plan.kernels, self.plan.lp);
        let outer = kernels.parent(lp)?;
        let is_fixed = |value: Value| kernels.cycles.is_invariant(func, outer.cycle, value);
        let is_steady_bail = |edge: &Edge| {
            !kernels.cycles.contains(lp.cycle, func.target(*edge))
                || func.operands(func.terminator(edge.from)).iter().all(|&tested| is_fixed(tested))
        };
        let form = self.evolution.form(address);
        let mut is_same = form.needs.is_empty() && self.evolution.reads_only(&form.poly, &is_fixed);
        for cycle in kernels.cycles.around(block).take_while(|&cycle| cycle != outer.cycle) {
            let trips = self.evolution.trips(kernels.get(cycle)?)?;
            is_same &= trips.needs.is_empty() && self.evolution.reads_only(&trips.last, &is_fixed);
        }
        let end = func.target(self.evolution.trips(lp)?.exit);
        let has_call = outer.insts(func).any(|inst| matches!(func.op(inst), Op::Call(_)));
        (is_same
            && !has_call
            && func.single_pred(end).is_some()
            && self.plan.body.bails.iter().all(is_steady_bail))
        .then_some(())
    }

    /// Whether every round accesses these bytes anyway.
    fn is_also_accessed(&self, address: Value, ty: Type) -> bool {
        let (func, body) = (self.func, &self.plan.body);
        let mut same =
            body.insts(func).filter(|&inst| plain_access(func, inst) == Some((address, ty)));
        same.any(|inst| body.is_unconditional(func, func.block_of(inst)))
    }

    /// Requires that a load stays inside an object whose size is known.
    fn stays_in_object(
        &mut self,
        address: Value,
        access: &Access,
        block: Block,
        is_unconditional: bool,
    ) -> Option<()> {
        let (func, bytes) = (self.func, access.ty.bytes());
        if let Shape::Gather = access.shape {
            // The bounds may rest on a check, which only lanes that run the load have passed.
            let parts = Address::of(func, address);
            let size = self.object_size(parts.base, false)?.as_constant()?;
            let (low, high) = parts.offset_bounds().filter(|_| is_unconditional)?;
            return (low >= 0 && high + i128::from(bytes) <= size).then_some(());
        }
        // All lanes load, whichever branches they take, so no guard may narrow the extent.
        let extent = self.evolution.extent(address, bytes, block)?;
        let base = base_pointer(func, &extent.start)?;
        let size = self.object_size(base, is_unconditional)?;
        let base = Poly::from(Atom::Value(base));
        extent
            .needs
            .iter()
            .all(|need| self.evolution.is_steady(need, self.plan.lp.cycle))
            .then_some(())?;
        let goals = [vec![extent.start - &base, size + &base - &extent.end], extent.needs].concat();
        self.require(goals, self.plan.lp.header)
    }

    /// The size of the object that starts at a pointer. One on the heap counts only if the first
    /// lane's access shows that it is still there.
    fn object_size(&mut self, base: Value, is_accessed: bool) -> Option<Poly> {
        let (func, module) = (self.func, self.context.module);
        if let Some(size) = object_size(func, module, base) {
            return Some(i128::from(size).into());
        }
        let call = func.as_inst(base).filter(|_| is_accessed)?;
        let callee = func.direct_callee(call).filter(|&callee| !module.is_defined(callee))?;
        let Op::Call(call) = func.op(call) else { return None };
        let ("malloc" | "calloc") = module.symbols.name(callee) else { return None };
        let mut size = Poly::from(1);
        for &factor in call.args() {
            let form = self.evolution.reading(factor, true);
            self.require([form.needs, vec![form.poly.clone()]].concat(), self.plan.lp.header)?;
            size = size.times(&form.poly)?;
        }
        (!call.args().is_empty()).then_some(size)
    }
}
