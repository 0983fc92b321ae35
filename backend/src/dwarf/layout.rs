//! Where Cranelift put the code of each source position, and each stack slot.

use cranelift_codegen::CompiledCode;
use cranelift_codegen::ir::StackSlot;
use jib_ir::{InlineSite, Loc};
use rustc_hash::FxHashMap;

use crate::translate::Mark;

/// What a debugger needs to know about one function's code.
pub(crate) struct Layout {
    /// The offsets at which the position changes, from 0.
    rows: Vec<(u32, Loc)>,
    slots: FxHashMap<(Option<InlineSite>, usize), SlotPlace>,
}

/// The slot of a variable of the function, or of a call that was inlined into it.
pub(crate) struct VariableSlot {
    pub(crate) site: Option<InlineSite>,
    /// The variable's index in its frame.
    pub(crate) local: u32,
    pub(crate) slot: StackSlot,
    pub(crate) align: u32,
}

/// The first address from the frame pointer plus `offset` on that has this alignment.
#[derive(Clone, Copy)]
pub(crate) struct SlotPlace {
    pub(super) offset: i64,
    pub(super) align: u32,
}

impl Layout {
    /// `marks` holds the positions that Cranelift's source locations index. Code without one, such
    /// as a spill, counts with the code before it.
    pub(crate) fn new(
        compiled: &CompiledCode,
        start: Loc,
        marks: &[Mark],
        slots: &[VariableSlot],
    ) -> Self {
        let mut rows = vec![(0, start)];
        for range in
            compiled.buffer.get_srclocs_sorted().iter().filter(|range| range.start < range.end)
        {
            let loc = marks.get(range.loc.as_abs().bits() as usize).map(|mark| mark.loc);
            let Some(loc) = loc.filter(|loc| loc.is_known()) else { continue };
            rows.pop_if(|last| last.0 == range.start);
            if rows.last().is_none_or(|last| last.1 != loc) {
                rows.push((range.start, loc));
            }
        }
        // On both targets, Cranelift gives a frame pointer to any function that has a slot.
        let place = |&VariableSlot { site, local, slot, align }: &VariableSlot| {
            let frame = compiled.buffer.frame_layout()?;
            let offset =
                i64::from(frame.stackslots[slot].offset) - i64::from(frame.frame_to_fp_offset);
            Some(((site, local as usize), SlotPlace { offset, align }))
        };
        Self { rows, slots: slots.iter().filter_map(place).collect() }
    }

    /// Each offset at which a position starts.
    pub(super) fn rows(&self) -> impl Iterator<Item = (u64, Loc)> {
        self.rows.iter().map(|&(offset, loc)| (offset.into(), loc))
    }

    /// Each stretch of code of `length` bytes, with its position.
    pub(super) fn stretches(
        &self,
        length: u64,
    ) -> impl Iterator<Item = (std::ops::Range<u64>, Loc)> {
        let ends = self.rows().skip(1).map(|(offset, _)| offset).chain([length]);
        self.rows().zip(ends).map(|((start, loc), end)| (start..end, loc))
    }

    pub(super) fn slot(&self, site: Option<InlineSite>, local: usize) -> Option<SlotPlace> {
        self.slots.get(&(site, local)).copied()
    }
}
