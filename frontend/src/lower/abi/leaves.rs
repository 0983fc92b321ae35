//! Takes a small aggregate apart, to see what lies at each of its bytes.

use std::ops::Range;

use jib_ir::Type as IrType;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::size;
use crate::lower::scalar_type;
use crate::types::{Length, Record, Type, Types};

/// A part of an aggregate that has no parts.
pub(super) enum Leaf {
    /// A scalar at an offset.
    Scalar(u64, IrType),
    /// The bytes that a bit-field touches.
    Bits(Range<u64>),
    /// Padding in some record, or an array without elements.
    Gap,
}

/// The leaves of `aggregate`, in no particular order.
pub(super) fn leaves(types: &Types, aggregate: Type) -> SmallVec<Leaf, 8> {
    let mut leaves = SmallVec::new();
    let mut pending: SmallVec<_, 8> = SmallVec::from([(aggregate, 0)]);
    // Unions of unions reach the same part in exponentially many ways.
    let mut seen = FxHashSet::default();
    while let Some((ty, offset)) = pending.pop() {
        if let Some(scalar) = scalar_type(types, ty) {
            leaves.push(Leaf::Scalar(offset, scalar));
        } else if ty != aggregate && !seen.insert((ty, offset)) {
            continue;
        } else if let Some(record) = types.record(ty) {
            leaves.extend(has_padding(types, record).then_some(Leaf::Gap));
            for field in &record.fields {
                let offset = offset + field.offset;
                match field.bits {
                    None => pending.push((field.ty, offset)),
                    Some(bits) if bits.width == 0 => {}
                    Some(bits) => {
                        let start = 8 * offset + u64::from(bits.shift);
                        let end = start + u64::from(bits.width);
                        leaves.push(Leaf::Bits(start / 8..end.div_ceil(8)));
                    }
                }
            }
        } else if let Some((element, Length::Fixed(length @ 1..))) = types.element(ty) {
            let step = size(types, element);
            let count = if step == 0 { 1 } else { length };
            pending.extend((0..count).map(|index| (element, offset + index * step)));
        } else {
            leaves.push(Leaf::Gap);
        }
    }
    leaves
}

/// Whether the members that are no bit-fields leave a byte uncovered.
fn has_padding(types: &Types, record: &Record) -> bool {
    let mut members = record.fields.iter().filter(|field| field.bits.is_none());
    let covered = members.try_fold(0, |covered: u64, field| {
        (field.offset <= covered).then(|| covered.max(field.offset + size(types, field.ty)))
    });
    covered != Some(record.size)
}
