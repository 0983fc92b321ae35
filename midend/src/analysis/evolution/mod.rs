//! How values change as loops go round, as polynomials over the rounds and what stays the same.
//!
//! In `for (i = lo; i < n; i++) a[y * w + i]` the address is `a + 4*y*w + 4*lo + 4*K` in round K.
//! Such a sum always equals the value modulo its width. That it also equals the signed or unsigned
//! reading follows from no-wrap flags, or is left to conditions that can be tested ahead.

mod conditions;
mod data;
mod facts;
mod form;
mod limits;
mod poly;
mod trips;

use std::rc::Rc;

use jib_ir::{Function, Int, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub use conditions::{Clause, Conditions};
pub use form::Form;
pub use limits::{Extent, Slack};
pub use poly::{Atom, Poly};
pub use trips::Trips;

use super::Cycle;
use crate::transform::{Kernels, Loop};

/// Describes values from the viewpoint of one loop, its scope. Loops around the scope stand still.
pub struct Evolution<'a> {
    /// The function.
    pub func: &'a Function,
    /// Its loops.
    pub kernels: &'a Kernels,
    /// The outermost loop that goes round.
    pub scope: &'a Loop,
    /// Values in the scope that are taken to be the same in all rounds.
    assumed: FxHashSet<Value>,
    forms: FxHashMap<Value, Form>,
    trips: FxHashMap<Cycle, Option<Rc<Trips>>>,
    quotients: Vec<(Poly, i128)>,
    entry_facts: Option<Rc<[Poly]>>,
    depth: u32,
}

impl<'a> Evolution<'a> {
    /// Starts with nothing worked out.
    pub fn new(func: &'a Function, kernels: &'a Kernels, scope: &'a Loop) -> Self {
        Self::assuming(func, kernels, scope, FxHashSet::default())
    }

    /// Like [`new`](Self::new), for a caller that will move some values out of the scope.
    pub fn assuming(
        func: &'a Function,
        kernels: &'a Kernels,
        scope: &'a Loop,
        assumed: FxHashSet<Value>,
    ) -> Self {
        let (forms, trips, quotients) = Default::default();
        Self { func, kernels, scope, assumed, forms, trips, quotients, entry_facts: None, depth: 0 }
    }

    /// Whether a value is the same throughout the scope.
    pub fn is_fixed(&self, value: Value) -> bool {
        self.kernels.cycles.is_invariant(self.func, self.scope.cycle, value)
            || self.assumed.contains(&value)
    }

    /// Whether an atom may change while a loop in the scope goes round.
    pub fn varies_in(&self, atom: Atom, cycle: Cycle) -> bool {
        let cycles = &self.kernels.cycles;
        match atom {
            Atom::Value(value) => {
                !cycles.is_invariant(self.func, cycle, value) && !self.assumed.contains(&value)
            }
            Atom::Round(other) => cycles.encloses(cycle, other),
            Atom::Quotient(index) => !self.is_steady(&self.quotients[index as usize].0, cycle),
        }
    }

    /// Whether a polynomial keeps its value while a loop in the scope goes round.
    pub fn is_steady(&self, poly: &Poly, cycle: Cycle) -> bool {
        !poly.atoms().any(|atom| self.varies_in(atom, cycle))
    }

    /// A value in a polynomial that changes within the scope in no known way.
    pub fn data_in(&self, poly: &Poly) -> Option<Value> {
        poly.atoms().find_map(|atom| match atom {
            Atom::Value(value) if !self.is_fixed(value) => Some(value),
            _ => None,
        })
    }

    /// Whether every value that a polynomial reads is accepted.
    pub fn reads_only(&self, poly: &Poly, accepts: &impl Fn(Value) -> bool) -> bool {
        poly.atoms().all(|atom| match atom {
            Atom::Value(value) => accepts(value),
            Atom::Quotient(index) => self.reads_only(&self.quotients[index as usize].0, accepts),
            Atom::Round(_) => true,
        })
    }

    /// `(step, start)` of a polynomial that changes by the same amount in each round of a loop.
    pub fn progression(&self, poly: &Poly, cycle: Cycle) -> Option<(Poly, Poly)> {
        let (step, start) = poly.split(Atom::Round(cycle))?;
        (self.is_steady(&step, cycle) && self.is_steady(&start, cycle)).then_some((step, start))
    }

    /// The numerator and the divisor of each [`Atom::Quotient`].
    pub fn quotients(&self) -> &[(Poly, i128)] {
        &self.quotients
    }

    /// A polynomial over a positive divisor, rounded down if that is at least -1, and else negative.
    pub fn quotient(&mut self, numerator: Poly, divisor: i128) -> Poly {
        numerator.divided(divisor).unwrap_or_else(|| {
            let entry = (numerator, divisor);
            let index =
                self.quotients.iter().position(|known| *known == entry).unwrap_or_else(|| {
                    self.quotients.push(entry);
                    self.quotients.len() - 1
                });
            Atom::Quotient(index as u32).into()
        })
    }
}

/// Whether values of a type have forms.
pub fn is_counter_type(ty: Type) -> bool {
    matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::PTR)
}

/// The least and the greatest signed or unsigned value of a type.
pub fn limits(ty: Type, signed: bool) -> (i128, i128) {
    match signed {
        true => (Int::signed_min(ty.bits()).signed(), Int::signed_max(ty.bits()).signed()),
        false => (0, Int::all_ones(ty.bits()).unsigned() as i128),
    }
}
