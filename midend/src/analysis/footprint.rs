//! Which pieces of an object an access may touch, and how two sets of pieces lie.

use jib_ir::Footprint;
use num_integer::gcd;

use super::alias::Address;

/// How the pieces of two footprints lie relative to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Contact {
    /// They share no byte.
    Apart,
    /// Pieces that share a byte are the same piece.
    Aligned,
    /// Nothing is known.
    Tangled,
}

/// The pieces of an object of `whole` bytes that an access of `size` bytes may touch.
pub(crate) fn footprint(address: &Address, size: u64, whole: u64) -> Option<Footprint> {
    let (offset, stride) = (i128::from(address.offset), i128::from(stride(address)));
    // A sum that cannot wrap around lies in the object only where its bounds do.
    let is_small = |&(low, high): &(i128, i128)| low.abs().max(high.abs()) < 1 << 62;
    let (low, high) = address.offset_bounds().filter(is_small).unwrap_or((0, i128::MAX));
    let (mut first, mut last) = (low.max(0), high.min(whole.checked_sub(size)?.into()));
    if stride != 0 {
        first += (offset - first).rem_euclid(stride);
        last -= (last - offset).rem_euclid(stride);
    }
    let stride = if first == last { 0 } else { stride as u64 };
    (first <= last).then_some(Footprint { first: first as u64, last: last as u64, stride, size })
}

/// A number that divides the variable part of an address, or zero if there is none.
pub(crate) fn stride(address: &Address) -> u64 {
    let stride =
        address.terms.iter().fold(0, |stride, term| gcd(stride, term.scale.unsigned_abs()));
    // Only powers of two survive wrapping around.
    if address.in_bounds { stride } else { stride.isolate_lowest_one() }
}

/// Whether every piece of `inner` is one of `outer`.
pub(crate) fn covers(outer: Footprint, inner: Footprint) -> bool {
    outer.size == inner.size
        && outer.first <= inner.first
        && inner.last <= outer.last
        && (inner.first - outer.first).is_multiple_of(outer.stride)
        && inner.stride.is_multiple_of(outer.stride)
}

pub(crate) fn contact(a: Footprint, b: Footprint) -> Contact {
    if a.last + a.size <= b.first || b.last + b.size <= a.first {
        return Contact::Apart;
    }
    let (distance, period) = phase(a, b.first.into(), b.stride);
    if distance >= a.size.into() && distance + i128::from(b.size) <= period {
        Contact::Apart
    } else if distance == 0 && a.size == b.size && period >= a.size.into() {
        Contact::Aligned
    } else {
        Contact::Tangled
    }
}

/// Whether a border at `offset`, plus any multiple of `stride`, may run through a piece.
pub(crate) fn may_cut(pieces: Footprint, offset: i128, stride: u64) -> bool {
    let (distance, period) = phase(pieces, offset, stride);
    let least_positive = if distance == 0 { period } else { distance };
    least_positive < pieces.size.into()
}

/// The distances from the start of a piece to `offset` plus a multiple of `stride`: the least one
/// that is not negative, and their period.
fn phase(pieces: Footprint, offset: i128, stride: u64) -> (i128, i128) {
    let period = match gcd(pieces.stride, stride) {
        0 => 1 << 64,
        period => i128::from(period),
    };
    ((offset - i128::from(pieces.first)).rem_euclid(period), period)
}
