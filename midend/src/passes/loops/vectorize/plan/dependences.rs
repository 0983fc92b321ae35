//! Makes sure that doing all loads of a vector round first, and its stores last, changes nothing.

use std::ops::RangeInclusive;

use jib_ir::Inst;

use super::{Draft, Obstacle, Shape};
use crate::analysis::evolution::{Clause, Poly};
use crate::passes::loops::goals;

/// A store and another access that advance together, a fixed but unknown distance apart.
#[derive(PartialEq)]
pub(crate) struct Window {
    /// From the other access to the store, in one round.
    distance: Poly,
    stride: i128,
    store_size: i128,
    other_size: i128,
    order: Order,
}

/// What the other access is, seen from the store.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    EarlierLoad,
    LaterLoad,
    LaterStore,
}

impl Window {
    /// How many rounds after the store the other access would be done in the wrong order.
    fn unsafe_lags(&self, lanes: u8) -> RangeInclusive<i128> {
        let last = i128::from(lanes) - 1;
        match self.order {
            Order::EarlierLoad => 1..=last,
            Order::LaterLoad => 0..=last,
            Order::LaterStore => -last..=-1,
        }
    }

    /// The claim that the accesses do not meet in the wrong order within a vector round.
    pub(crate) fn clause(&self, lanes: u8) -> Clause {
        let lags = self.unsafe_lags(lanes);
        let (first, second) = (lags.start() * self.stride, lags.end() * self.stride);
        let (low, high) =
            (first.min(second) - self.store_size + 1, first.max(second) + self.other_size);
        Clause::Outside { offset: self.distance.clone() - low, length: (high - low).into() }
    }

    fn is_safe_at(&self, distance: i128, lanes: u8) -> bool {
        let meets = |lag: i128| {
            (1 - self.store_size..self.other_size).contains(&(distance - lag * self.stride))
        };
        !self.unsafe_lags(lanes).any(meets)
    }
}

impl Draft<'_, '_> {
    pub(super) fn rule_out_dependences(&mut self) -> Result<(), Obstacle> {
        let (func, aliases) = (self.func, &self.context.aliases);
        let insts: Vec<Inst> = self.plan.accesses.keys().copied().collect();
        for (position, &store) in
            insts.iter().enumerate().filter(|(_, inst)| func.op(**inst).may_write())
        {
            let written = aliases
                .accessed(func, store)
                .map(|at| at.throughout(|v| self.evolution.is_fixed(v)));
            for (other_position, &other) in insts.iter().enumerate() {
                let order = match (func.op(other).may_write(), other_position > position) {
                    (true, false) => continue,
                    (true, true) => Order::LaterStore,
                    (false, true) => Order::LaterLoad,
                    (false, false) => Order::EarlierLoad,
                };
                let touched = aliases.accessed(func, other);
                if written
                    .as_ref()
                    .zip(touched)
                    .is_none_or(|(one, other)| aliases.may_alias(func, one, &other))
                {
                    self.keep_order(store, other, order)?;
                }
            }
        }
        Ok(())
    }

    fn keep_order(&mut self, store: Inst, other: Inst, order: Order) -> Result<(), Obstacle> {
        if let Some(window) = self.window(store, other, order) {
            match window.distance.as_constant() {
                Some(distance) => {
                    let mut options =
                        [32, 16, 8, 4, 2].into_iter().filter(|&lanes| lanes <= self.plan.max_lanes);
                    let lanes = options.find(|&lanes| window.is_safe_at(distance, lanes));
                    self.plan.max_lanes =
                        lanes.ok_or("a round uses memory that the one before it stores to")?;
                }
                None if self.plan.windows.contains(&window) => {}
                None => self.plan.windows.push(window),
            }
            return Ok(());
        }
        let clauses = goals::for_separation(&mut self.evolution, [store, other]);
        if clauses
            .and_then(|clauses| self.plan.conditions.add(&mut self.evolution, clauses))
            .is_some()
        {
            return Ok(());
        }
        let is_in_own_block = self.plan.kernels.cycles.innermost(self.func.block_of(other))
            == Some(self.plan.lp.cycle);
        if matches!(self.plan.accesses[&other].shape, Shape::Uniform) && is_in_own_block {
            self.plan.hazards.push([other, store]);
            return Ok(());
        }
        Err("a store may overlap another access in a way that cannot be tested")
    }

    fn window(&self, store: Inst, other: Inst, order: Order) -> Option<Window> {
        let (store, other) = (&self.plan.accesses[&store], &self.plan.accesses[&other]);
        let (Shape::Strided(first), Shape::Strided(second)) = (&store.shape, &other.shape) else {
            return None;
        };
        (first.stride == second.stride && first.offsets == second.offsets).then_some(())?;
        Some(Window {
            distance: (first.start.clone() - &second.start).wrapped(),
            stride: store.stride()?,
            store_size: store.ty.bytes().into(),
            other_size: other.ty.bytes().into(),
            order,
        })
    }
}
