//! The addresses of a vector round, and what its loads and stores share.

use jib_ir::{BinOp, Flags, Inst, Type, Value};
use rustc_hash::FxHashMap;

use super::super::plan::{Access, Walk};
use super::{Emitter, Lanes};
use crate::analysis::evolution::{Atom, Poly};
use crate::transform::as_wide_integer;

/// The most bytes that one access may span, and the size of the scratch slot.
const MAX_SPAN: i128 = 256;

#[derive(Default)]
pub(super) struct Pending {
    /// Each store with its value and its mask.
    pub(super) stores: Vec<(Inst, Value, Option<Lanes>)>,
    /// The places in the plan of the hazards that have been tested.
    pub(super) tested_hazards: Vec<usize>,
    /// The pointer for each start of a walk, less its constant.
    bases: FxHashMap<Poly, Value>,
    /// A slot that stands in for memory which must not be touched.
    scratch: Option<Value>,
    /// A slot that says whether the loop has run to its end since the loop around it started.
    pub(super) has_run: Option<Value>,
}

impl Emitter<'_, '_> {
    /// How far the lowest address of a vector round lies from that of its first round.
    pub(super) fn lowest_offset(&self, stride: i128) -> i128 {
        (stride * (i128::from(self.lanes) - 1)).min(0)
    }

    /// The stride of an access whose lanes lie close together, and the bytes that they span.
    pub(super) fn span_of(&self, access: &Access) -> Option<(i128, i128)> {
        let stride = access.stride()?;
        let span = stride.abs() * (i128::from(self.lanes) - 1) + i128::from(access.ty.bytes());
        (span <= MAX_SPAN).then_some((stride, span))
    }

    pub(super) fn scratch(&mut self) -> Value {
        *self.memory.scratch.get_or_insert_with(|| self.b.func.add_alloca(MAX_SPAN as u64, 16))
    }

    /// The address that the first round of the vector round accesses.
    pub(super) fn address_of(&mut self, walk: &Walk) -> Value {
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

    pub(super) fn displaced(&mut self, address: Value, bytes: i128) -> Value {
        let bytes = self.b.int(Type::I64, bytes);
        self.b.ptr_add(address, bytes, 1, Flags::empty())
    }
}
