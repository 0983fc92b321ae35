//! Chooses where in a cache line a function starts.
//!
//! A processor fetches one line at a time, so a small loop that straddles two can take half as long
//! again. Cranelift cannot pad before a loop, but a function can be moved as a whole: to where the
//! ends of lines fall on the code that runs least.

use cranelift_codegen::CompiledCode;

use crate::translate::Mark;

/// The bytes of a line.
pub(crate) const LINE: u32 = 64;
/// The least alignment of a function that is moved; programs keep flags in the lowest bits.
const STEP: u32 = 4;
/// The usual alignment is good enough if it costs no more than this part above the best place.
const TOLERANCE: f32 = 1.05;

/// The best offset from the start of a line, if the function has code that is hot enough to care.
pub(crate) fn best_offset(compiled: &CompiledCode, marks: &[Mark], align: u32) -> Option<u32> {
    let ranges = compiled.buffer.get_srclocs_sorted();
    let heat_of = |index: u32| marks.get(index as usize).map(|mark| mark.heat);
    let marked =
        ranges.iter().filter_map(|range| Some((range, heat_of(range.loc.as_abs().bits())?)));
    // For each offset into the function, modulo a line, how often control flows across it.
    let mut crossings = [0.0f32; LINE as usize];
    let (mut end, mut last_heat) = (0, 0.0f32);
    for (range, heat) in marked.filter(|(range, _)| range.start < range.end) {
        // Unmarked code between two ranges is the allocator's.
        for offset in end..range.end {
            crossings[(offset % LINE) as usize] +=
                if offset <= range.start { heat.min(last_heat) } else { heat };
        }
        (end, last_heat) = (range.end, heat);
    }
    let cost = |offset: u32| crossings[((LINE - offset) % LINE) as usize];
    let offsets = (0..LINE).step_by(align.max(STEP) as usize);
    let least = offsets.clone().map(cost).fold(f32::INFINITY, f32::min);
    let is_indifferent = (0..LINE).step_by(16).all(|offset| cost(offset) <= least * TOLERANCE);
    offsets.filter(|_| !is_indifferent).find(|&offset| cost(offset) == least)
}
