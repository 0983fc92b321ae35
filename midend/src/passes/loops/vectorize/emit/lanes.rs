//! Vectors that stand for scalar values, in lanes no wider than their ranges need.
//!
//! C widens bytes to `int` before any arithmetic. Keeping a sum of bytes in 16-bit lanes instead
//! halves the instructions.

use jib_ir::{Op, Scalar, Type, Value};

use super::Emitter;
use crate::analysis::{Range, has_range, range_of};

/// A vector for a value of the original loop.
#[derive(Clone, Copy)]
pub(super) struct Lanes {
    pub(super) value: Value,
    /// Whether narrow lanes are to be sign-extended to give the value.
    pub(super) signed: bool,
    /// For a mask, the width of the lanes that were compared.
    pub(super) mask_width: u32,
}

impl Lanes {
    /// Lanes as wide as the value's type.
    pub(super) fn whole(value: Value) -> Self {
        Self { value, signed: true, mask_width: 32 }
    }
}

/// The least width of a lane that holds a signed or an unsigned reading of a range.
pub(super) fn width_for(range: Range, signed: bool) -> u32 {
    let fits = |&width: &u32| {
        let (low, high) = range.bounds(signed);
        let magnitude = width - u32::from(signed);
        high < 1 << magnitude && low >= -(1 << magnitude)
    };
    [8, 16, 32].into_iter().find(fits).unwrap_or(64).min(range.width())
}

impl Emitter<'_, '_> {
    pub(super) fn vector_of(&self, ty: Type) -> Type {
        Type::Vector(ty.lane(), self.lanes)
    }

    pub(super) fn int_vector(&self, width: u32) -> Type {
        Type::Vector(Scalar::int(width).expect("a lane width"), self.lanes)
    }

    /// What stands for a value that all lanes share.
    pub(super) fn scalar(&self, value: Value) -> Value {
        self.shared.get(&value).copied().unwrap_or(value)
    }

    pub(super) fn splat(&mut self, scalar: Value) -> Value {
        let ty = self.vector_of(self.b.func.ty(scalar));
        match self.b.func.as_const(scalar) {
            Some(constant) => self.b.func.constant(ty, constant),
            None if self.is_fixed(scalar) => {
                self.once(|b, _| b.insert(Op::Splat(scalar), ty).value())
            }
            None => self.b.insert(Op::Splat(scalar), ty).value(),
        }
    }

    /// The lane that holds a round of the vector round, and likewise the round in a lane.
    pub(super) fn lane_of(&self, round: u8) -> u8 {
        if self.descending { self.lanes - 1 - round } else { round }
    }

    /// A vector built from a scalar for each round.
    pub(super) fn by_lane(
        &mut self,
        ty: Type,
        mut scalar: impl FnMut(&mut Self, i128) -> Value,
    ) -> Value {
        let ty = self.vector_of(ty);
        (0..self.lanes).fold(self.b.int(ty, 0), |vector, lane| {
            let element = scalar(self, self.lane_of(lane).into());
            self.b.insert(Op::Insert([vector, element], lane), ty).value()
        })
    }

    /// The range of an integer of the original loop.
    pub(super) fn range(&self, value: Value) -> Range {
        self.ranges.get(&value).copied().unwrap_or_else(|| range_of(self.b.func, value))
    }

    pub(super) fn note_range(&mut self, value: Value) {
        if has_range(self.b.func.ty(value)) {
            let range = Range::of_result(self.b.func, value, |operand| self.range(operand));
            self.ranges.insert(value, range);
        }
    }

    /// A value's vector as it stands.
    pub(super) fn own_lanes(&mut self, value: Value) -> Option<Lanes> {
        if self.plan.varying.contains(&value) {
            return self.vectors.get(&value).copied();
        }
        has_lanes(self.b.func.ty(value)).then(|| Lanes::whole(self.splat(self.scalar(value))))
    }

    /// A value's vector in lanes of its own type.
    pub(super) fn full(&mut self, value: Value) -> Option<Value> {
        match self.b.func.ty(value) {
            ty if ty.is_int() && has_lanes(ty) => self.at_width(value, ty.bits()),
            _ => self.own_lanes(value).map(|lanes| lanes.value),
        }
    }

    /// The low bits of an integer, in lanes no wider than its type.
    pub(super) fn at_width(&mut self, value: Value, width: u32) -> Option<Value> {
        let ty = self.int_vector(width);
        if self.plan.varying.contains(&value) {
            let lanes = self.own_lanes(value)?;
            return Some(self.b.resize(lanes.value, ty, lanes.signed));
        }
        let (scalar, lane) = (self.scalar(value), Type::from(ty.lane()));
        let narrow = match self.is_fixed(scalar) {
            true => self.once(|b, _| b.resize(scalar, lane, true)),
            false => self.b.resize(scalar, lane, true),
        };
        Some(self.splat(narrow))
    }

    /// The widest lanes that any of these values already has; narrowing them would cost more than
    /// it saves.
    pub(super) fn present_width(&self, values: &[Value]) -> u32 {
        let widths = values.iter().filter_map(|value| self.vectors.get(value));
        widths.map(|lanes| self.b.func.ty(lanes.value).bits()).max().unwrap_or(8)
    }
}

/// Whether values of a type can be put in lanes.
pub(super) fn has_lanes(ty: Type) -> bool {
    ty.is_float() || ty.is_int() && ty != Type::I128
}
