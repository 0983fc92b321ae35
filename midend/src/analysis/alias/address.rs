//! Addresses as sums, and whether two sums over one base can name the same byte.

use jib_ir::{BinOp, CastOp, Edge, Flags, Function, Op, Value};
use num_integer::gcd;
use smallvec::SmallVec;

/// How many address steps, and how many steps of one index, are looked through.
const MAX_DEPTH: usize = 12;

/// `base + offset + the sum of the terms`, modulo 2^64.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// A pointer that is no address step, unless the chain was too long to follow.
    pub base: Value,
    /// The constant part, in bytes.
    pub offset: i64,
    /// The variable parts.
    pub terms: SmallVec<Term, 2>,
    /// Whether every step stays in the base's object, so that the sum is also exact.
    pub in_bounds: bool,
}

/// `index * scale`, with the index extended to 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    /// An integer of at most 64 bits.
    pub index: Value,
    /// Whether a narrow index is sign-extended.
    pub signed: bool,
    /// The bytes for each unit of the index.
    pub scale: i64,
    /// The least and the greatest extended index, as far as the address itself shows them.
    pub bounds: Option<(i64, i64)>,
    /// Whether the index equals the same value in another address. In a loop it may not.
    pub stable: bool,
}

/// How two accesses lie relative to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    /// They share no byte.
    No,
    /// Nothing is known.
    Maybe,
    /// They share a byte, and the second starts this many bytes after the first.
    At(i64),
}

impl Address {
    /// Takes a pointer apart.
    pub fn of(func: &Function, pointer: Value) -> Self {
        let mut sum = Self { base: pointer, offset: 0, terms: SmallVec::new(), in_bounds: true };
        for _ in 0..MAX_DEPTH {
            let Some(&Op::PtrAdd { args: [base, index], scale, limit }) = func.as_op(sum.base)
            else {
                break;
            };
            sum.in_bounds &= func.flags(sum.base).contains(Flags::INBOUNDS);
            sum.base = base;
            let bounds = limit.map(|limit| (0, i64::from(limit.get()) - 1));
            sum.add(func, Term { index, signed: true, scale: scale as i64, bounds, stable: true });
        }
        sum
    }

    /// The base and the indices.
    pub fn parts(&self) -> impl Iterator<Item = Value> {
        std::iter::once(self.base).chain(self.terms.iter().map(|term| term.index))
    }

    /// The same address with the phis of an edge's target replaced by their inputs.
    pub fn on_edge(&self, func: &Function, edge: Edge) -> Self {
        let mut sum = Self::of(func, func.value_on_edge(self.base, edge));
        sum.offset = sum.offset.wrapping_add(self.offset);
        sum.in_bounds &= self.in_bounds;
        for term in &self.terms {
            sum.add(func, Term { index: func.value_on_edge(term.index, edge), ..*term });
        }
        sum
    }

    /// The offset from the base, if no index is variable.
    pub fn constant_offset(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.offset)
    }

    /// The bytes from this address to another, if they differ only by a constant.
    pub fn distance_to(&self, other: &Self) -> Option<i64> {
        (self.base == other.base && self.unshared_terms(other).is_empty())
            .then(|| other.offset.wrapping_sub(self.offset))
    }

    /// Whether another address is surely the same.
    pub fn coincides_with(&self, other: &Self) -> bool {
        self.offset == other.offset && self.distance_to(other).is_some()
    }

    /// The least and the greatest offset from the base, if every index is bounded.
    pub fn offset_bounds(&self) -> Option<(i128, i128)> {
        self.terms.iter().try_fold((self.offset.into(), self.offset.into()), |(low, high), term| {
            let (least, most) = term.byte_bounds()?;
            Some((low + least, high + most))
        })
    }

    /// Compares accesses of the given sizes at this address and at another with the same base.
    pub(super) fn overlap(&self, size: u64, other: &Self, other_size: u64) -> Overlap {
        let distance = other.offset.wrapping_sub(self.offset);
        let terms = self.unshared_terms(other);
        if terms.is_empty() {
            let start = u128::from(distance as u64);
            let is_apart = start >= size.into() && start + u128::from(other_size) <= 1 << 64;
            return if is_apart { Overlap::No } else { Overlap::At(distance) };
        }
        // The distance lies in `low..=high`, plus any multiple of `period`.
        let (mut low, mut high, mut period) = (i128::from(distance), i128::from(distance), 0);
        for term in &terms {
            match term.byte_bounds() {
                Some((least, most)) => (low, high) = (low + least, high + most),
                None => period = gcd(period, term.scale.unsigned_abs()),
            }
        }
        let is_exact = self.in_bounds && other.in_bounds;
        // Only powers of two survive wrapping around.
        let modulus = |period: u64| match period {
            0 => 1 << 64,
            _ if is_exact => i128::from(period),
            _ => 1 << period.trailing_zeros(),
        };
        let is_apart = |low: i128, high: i128, modulus: i128| {
            let start = low.rem_euclid(modulus);
            start >= size.into() && start + (high - low) + i128::from(other_size) <= modulus
        };
        let stride = terms.iter().fold(0, |stride, term| gcd(stride, term.scale.unsigned_abs()));
        if is_apart(low, high, modulus(period))
            || is_apart(distance.into(), distance.into(), modulus(stride))
        {
            Overlap::No
        } else {
            Overlap::Maybe
        }
    }

    /// The terms of `other - self`.
    fn unshared_terms(&self, other: &Self) -> SmallVec<Term, 4> {
        let mut terms: SmallVec<Term, 4> = other.terms.iter().copied().collect();
        for mine in &self.terms {
            match terms.iter().position(|theirs| mine.cancels(theirs)) {
                Some(position) => drop(terms.swap_remove(position)),
                None => {
                    terms.push(Term { scale: mine.scale.wrapping_neg(), stable: false, ..*mine })
                }
            }
        }
        terms
    }

    /// Adds a term, after moving what is constant in it to the offset and the scale.
    fn add(&mut self, func: &Function, mut term: Term) {
        for _ in 0..MAX_DEPTH {
            if let Some(constant) = term.extended(func, term.index) {
                self.offset = self.offset.wrapping_add(constant.wrapping_mul(term.scale));
                return;
            }
            if self.peel(func, &mut term).is_none() {
                break;
            }
        }
        term.bounds = term.bounds.or_else(|| natural_bounds(func, &term));
        if term.scale != 0 {
            self.terms.push(term);
        }
    }

    /// Looks through one operation on a term's index.
    fn peel(&mut self, func: &Function, term: &mut Term) -> Option<()> {
        let flags = func.flags(term.index);
        let is_wide = func.ty(term.index).bits() == 64;
        match *func.as_op(term.index)? {
            Op::Cast(CastOp::SExt, narrow) if term.signed => term.index = narrow,
            Op::Cast(CastOp::ZExt, narrow) => {
                // Read as signed, a non-negative index meets the `sext` of its neighbours.
                (term.index, term.signed) = (narrow, flags.contains(Flags::NNEG));
                if term.signed {
                    let most = (1 << (func.ty(narrow).bits() - 1)) - 1;
                    term.bounds = term.bounds.or(Some((0, most)));
                }
            }
            Op::Binary(op, [inner, constant]) => {
                let constant = term.extended(func, constant)?;
                let no_wrap = if term.signed { Flags::NSW } else { Flags::NUW };
                let is_exact = flags.intersects(no_wrap | Flags::DISJOINT);
                if !is_exact && !is_wide {
                    return None;
                }
                match op {
                    BinOp::Add | BinOp::Or if op == BinOp::Add || is_exact => {
                        self.offset = self.offset.wrapping_add(constant.wrapping_mul(term.scale));
                        term.bounds = term.bounds.and_then(|(least, most)| {
                            least.checked_sub(constant).zip(most.checked_sub(constant))
                        });
                    }
                    // A stated limit is worth more than a finer scale.
                    _ if term.bounds.is_some_and(|(_, most)| most < i32::MAX.into()) => {
                        return None;
                    }
                    BinOp::Mul => {
                        (term.scale, term.bounds) = (term.scale.checked_mul(constant)?, None)
                    }
                    BinOp::Shl if (0..32).contains(&constant) => {
                        (term.scale, term.bounds) = (term.scale.checked_mul(1 << constant)?, None);
                    }
                    _ => return None,
                }
                self.in_bounds &= is_exact;
                term.index = inner;
            }
            _ => return None,
        }
        Some(())
    }
}

impl Term {
    fn cancels(&self, other: &Self) -> bool {
        self.stable
            && other.stable
            && (self.index, self.signed, self.scale) == (other.index, other.signed, other.scale)
    }

    /// A constant of the index's type, extended as the index is.
    fn extended(&self, func: &Function, value: Value) -> Option<i64> {
        let int = func.as_int(value)?;
        Some(if self.signed { int.signed() as i64 } else { int.unsigned() as i64 })
    }

    /// The least and the greatest contribution, if they are small enough to be added up.
    fn byte_bounds(&self) -> Option<(i128, i128)> {
        let (least, most) = self.bounds?;
        let (first, second) = (least.checked_mul(self.scale)?, most.checked_mul(self.scale)?);
        Some((first.min(second).into(), first.max(second).into()))
    }
}

/// The bounds that an index has by its type or by its last operation.
fn natural_bounds(func: &Function, term: &Term) -> Option<(i64, i64)> {
    let bits = func.ty(term.index).bits();
    if let Some(&Op::Binary(op @ (BinOp::And | BinOp::URem), [_, operand])) = func.as_op(term.index)
        && let Some(constant) = func.as_int(operand).filter(|constant| constant.signed() > 0)
    {
        return Some((0, constant.signed() as i64 - i64::from(op == BinOp::URem)));
    }
    (!term.signed && bits <= 32).then(|| (0, (1 << bits) - 1))
}
