//! The stores that set an automatic object.

use std::collections::BTreeMap;
use std::ops::Range;

use jib_syntax::Span;

use super::image::Image;
use super::{Repeats, Sink, for_each_copy};
use crate::check::Checker;
use crate::limits;
use crate::tree::{ExprId, ExprKind, Initializer, PlaceKind, Store};
use crate::types::{Length, Qualifiers, Type};

/// More constants than this are copied from a template: one call in place of a store for each.
const MOST_CONSTANT_STORES: usize = 16;

/// A template may hold this many bytes for each constant in it.
const TEMPLATE_BYTES_PER_CONSTANT: u64 = 32;

/// The stores so far. One that is overridden is dropped with its effects, as C17 6.7.9p19 permits.
#[derive(Default)]
pub(super) struct Stores {
    /// By the first bit that they set and the one after the last, with their place in the order.
    by_extent: BTreeMap<(u64, u64), (u64, Store)>,
    count: u64,
    repeated: u64,
    /// Evaluates the values that range designators repeat, before any store.
    setup: Vec<ExprId>,
}

impl Sink for Stores {
    fn clear(&mut self, bytes: Range<u64>) {
        let (start, end) = (bytes.start.saturating_mul(8), bytes.end.saturating_mul(8));
        self.by_extent.extract_if((start, 0)..(end, 0), |&(_, last), _| last <= end).for_each(drop);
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
                    "range designators set more than the limit of {} elements of an automatic object",
                    limits::REPEATED_STORES
                ));
            }
            if !checker.types.is_array(checker.body[value].ty) {
                value = checker.reusable(value, &mut self.setup);
            }
        }
        for_each_copy(repeats, store.offset, &mut |offset| {
            let start = offset * 8 + shift;
            self.by_extent
                .insert((start, start + width), (self.count, Store { offset, value, ..store }));
            self.count += 1;
        });
        Ok(())
    }
}

impl Stores {
    pub fn finish(self, checker: &mut Checker, ty: Type, span: Span) -> Initializer {
        let size = checker.types.size(ty).unwrap_or(0);
        let (mut covered, mut has_gaps, mut has_overlaps) = (0, false, false);
        for (&(start, end), (_, store)) in &self.by_extent {
            has_gaps |= start > covered || store.bits.is_some();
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
        let mut ordered: Vec<_> = ordered.into_iter().map(|(_, store)| store).collect();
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
    let mut data = image.into_data();
    data.read_only = true;
    let size = data.size;
    let ty = checker.types.array_of(Type::CHAR.with(Qualifiers::CONST), Length::Fixed(size));
    let template = checker.new_literal(ty, span, data);
    checker.symbols[template].alignment = Some(16);
    let template = checker.place(PlaceKind::Symbol(template), ty, span);
    stores.insert(0, Store { offset: 0, bits: None, value: checker.read(template) });
    size
}
