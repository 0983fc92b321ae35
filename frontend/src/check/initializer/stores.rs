//! The stores that set an automatic object.

use std::collections::BTreeMap;
use std::ops::Range;

use jib_syntax::Span;

use super::image::Image;
use super::{Repeats, Sink, for_each_copy};
use crate::check::Checker;
use crate::limits;
use crate::tree::{Data, ExprId, ExprKind, Initializer, PlaceKind, Store};
use crate::types::{Length, Qualifiers, Type};

/// More constants than this are copied from a template: one call in place of a store for each.
const MOST_CONSTANT_STORES: usize = 16;

/// A template may hold this many bytes for each constant in it.
const TEMPLATE_BYTES_PER_CONSTANT: u64 = 32;

/// The stores so far. One that is overridden is dropped with its effects, as C17 6.7.9p19 permits.
#[derive(Default)]
pub(super) struct Stores {
    /// By the first bit that they set and the one after the last, with their place in the order.
    by_extent: BTreeMap<(u64, u64), (u64, Step)>,
    /// The start and the end, in bits, of each outermost record or array that a store copies whole.
    copies: BTreeMap<u64, u64>,
    count: u64,
    repeated: u64,
    /// Evaluates the values that range designators repeat, before any store.
    setup: Vec<ExprId>,
}

enum Step {
    Store(Store),
    /// Clears these bytes of an earlier copy, as the braces in `{.a = other, .a.part = {1}}` do.
    Erase(Range<u64>),
}

impl Sink for Stores {
    fn clear(&mut self, bytes: Range<u64>) {
        let (start, end) = (bytes.start.saturating_mul(8), bytes.end.saturating_mul(8));
        self.by_extent.extract_if((start, 0)..(end, 0), |&(_, last), _| last <= end).for_each(drop);
        self.copies.extract_if(start..end, |_, last| *last <= end).for_each(drop);
        if start < end && self.is_within_copy(start) {
            self.add(start..end, Step::Erase(bytes));
        }
    }

    fn put(
        &mut self,
        checker: &mut Checker,
        store: Store,
        repeats: &Repeats,
    ) -> Result<(), String> {
        let mut value = store.value;
        let (shift, width) = store.bits.map_or((0, checker.stored_size(value) * 8), |bits| {
            (bits.shift.into(), bits.width.into())
        });
        // The gap is cleared, so `{0}` serves for a record that starts with a `long double`.
        let node = checker.body[value];
        if matches!(node.kind, ExprKind::Float(bits) if bits.get() == 0)
            && checker.types.opaque_name(node.ty).is_some()
        {
            let size = width / 8;
            for_each_copy(repeats, store.offset, &mut |offset| self.clear(offset..offset + size));
            return Ok(());
        }
        if !repeats.is_empty() {
            self.repeated += repeats.iter().map(|&(count, _)| count).product::<u64>();
            if self.repeated > limits::REPEATED_STORES {
                return Err(format!(
                    "range designators set more than the limit of {} elements \
                     of an automatic object",
                    limits::REPEATED_STORES
                ));
            }
            if !checker.types.is_array(checker.body[value].ty) {
                value = checker.reusable(value, &mut self.setup);
            }
        }
        let is_copy = !checker.types.is_scalar(node.ty) && width > 0;
        for_each_copy(repeats, store.offset, &mut |offset| {
            let start = offset * 8 + shift;
            if is_copy {
                self.clear(offset..offset + width / 8);
                if !self.is_within_copy(start) {
                    self.copies.insert(start, start + width);
                }
            }
            self.add(start..start + width, Step::Store(Store { offset, value, ..store }));
        });
        Ok(())
    }
}

impl Stores {
    fn add(&mut self, bits: Range<u64>, step: Step) {
        self.by_extent.insert((bits.start, bits.end), (self.count, step));
        self.count += 1;
    }

    fn is_within_copy(&self, bit: u64) -> bool {
        self.copies.range(..=bit).next_back().is_some_and(|(_, &end)| bit < end)
    }

    pub fn finish(self, checker: &mut Checker, ty: Type, span: Span) -> Initializer {
        let size = checker.types.size(ty).unwrap_or(0);
        let (mut covered, mut has_gaps, mut has_overlaps) = (0, false, false);
        for (&(start, end), (_, step)) in &self.by_extent {
            has_gaps |= start > covered || matches!(step, Step::Store(Store { bits: Some(_), .. }));
            has_overlaps |= start < covered;
            covered = covered.max(end);
        }
        if covered.div_ceil(8) > size && !checker.types.is_error(ty) {
            checker
                .error(span, "a flexible array member can be initialized only in a static object");
        }
        has_gaps |= covered.div_ceil(8) < size;
        let mut ordered: Vec<_> = self.by_extent.into_values().collect();
        ordered.sort_unstable_by_key(|&(order, _)| order);
        let as_store = |(_, step)| match step {
            Step::Store(store) => store,
            Step::Erase(bytes) => {
                let zeros = Data { size: bytes.end - bytes.start, ..Data::default() };
                copy_of(checker, zeros, bytes.start, span)
            }
        };
        let mut ordered: Vec<_> = ordered.into_iter().map(as_store).collect();
        if !has_overlaps {
            if has_gaps {
                ordered.retain(|store| checker.body.int_value(store.value) != Some(0));
            }
            has_gaps &= gather_constants(checker, &mut ordered, span) < size;
        }
        if let Some(first) = ordered.first_mut() {
            first.value = checker.after(self.setup, first.value);
        }
        checker.store_list(has_gaps, ordered)
    }
}

/// Replaces many constant stores by one copy from a template, and returns its size.
fn gather_constants(checker: &mut Checker, stores: &mut Vec<Store>, span: Span) -> u64 {
    let constants = || stores.iter().filter(|store| checker.is_literal(store.value));
    let count = constants().count();
    let reach = constants().map(|store| store.offset).max().unwrap_or(0);
    if count <= MOST_CONSTANT_STORES || reach > count as u64 * TEMPLATE_BYTES_PER_CONSTANT {
        return 0;
    }
    let mut image = Image::default();
    stores.retain(|&store| {
        !checker.is_literal(store.value) || image.put(checker, store, &[]).is_err()
    });
    let data = image.into_data();
    let size = data.size;
    stores.insert(0, copy_of(checker, data, 0, span));
    size
}

/// A store that copies `data` to `offset`.
fn copy_of(checker: &mut Checker, data: Data, offset: u64, span: Span) -> Store {
    let ty = checker.types.array_of(Type::CHAR.with(Qualifiers::CONST), Length::Fixed(data.size));
    let template = checker.new_literal(ty, span, Data { read_only: true, ..data });
    checker.symbols[template].alignment = Some(16);
    let template = checker.place(PlaceKind::Symbol(template), ty, span);
    Store { offset, bits: None, value: checker.read(template) }
}
