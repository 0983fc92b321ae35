//! Short pieces of the source, as messages quote them.

use std::ops::Range;

use super::{SourceMap, Span};

/// Longer text is no help within a line of a message.
const MAX_BYTES: u32 = 80;

impl SourceMap {
    /// The text of an expression, on one line. There is none if it is long, or if macros leave no
    /// stretch of any file that spells just this.
    pub fn quote(&self, span: Span) -> Option<String> {
        let is_written_in_one_piece = self.region_index(span.start) == self.region_index(span.end);
        let Span { start, end } =
            if is_written_in_one_piece { self.spelled(span) } else { self.in_file(span) };
        let (inclusion, offset) = self.inclusion_at(start)?;
        let length = end.checked_sub(start).filter(|&length| length <= MAX_BYTES)?;
        let file = inclusion.file.text();
        let range = with_parentheses(file, offset as usize..(offset + length) as usize)?;
        let text = String::from_utf8_lossy(&file[range]);
        let words: Vec<&str> = text.split_whitespace().filter(|&word| word != "\\").collect();
        (!words.is_empty()).then(|| words.join(" "))
    }

    /// `span`, with each end that a macro produced moved to that end of the outermost call.
    pub fn in_file(&self, Span { start, mut end }: Span) -> Span {
        while let Some(expansion) = self.expansion_at(end) {
            end = expansion.call_end;
        }
        Span { start: self.outermost(start), end }
    }
}

/// The span of `(a + b) * c` starts at `a`, so this takes in the parentheses that a range lacks.
/// It fails on one that runs across the arguments of a macro.
fn with_parentheses(
    file: &[u8],
    Range { mut start, mut end }: Range<usize>,
) -> Option<Range<usize>> {
    let mut depth = 0;
    for byte in file.get(start..end)? {
        match (byte, depth) {
            (b'(' | b'[', _) => depth += 1,
            (b')', 0) => start = file[..start].trim_ascii_end().strip_suffix(b"(")?.len(),
            (b',' | b']', 0) => return None,
            (b')' | b']', _) => depth -= 1,
            _ => {}
        }
    }
    for _ in 0..depth {
        end = file.len() - file[end..].trim_ascii_start().strip_prefix(b")")?.len();
    }
    Some(start..end)
}
