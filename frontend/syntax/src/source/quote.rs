//! Short pieces of the source, as messages quote them.

use super::{SourceMap, Span};

/// Longer text is no help within a line of a message.
const MAX_BYTES: usize = 80;

impl SourceMap {
    /// The text of an expression, on one line. There is none if it is long, or if macros leave no
    /// stretch of any file that spells just this.
    pub fn quote(&self, span: Span) -> Option<String> {
        let is_written_in_one_piece = self.region_index(span.start) == self.region_index(span.end);
        let Span { start, end } = match is_written_in_one_piece {
            true => self.spelled(span),
            false => Span { start: self.outermost(span.start), end: self.outermost_end(span.end) },
        };
        let (inclusion, offset) = self.inclusion_at(start)?;
        let length = end.checked_sub(start).filter(|&length| length as usize <= MAX_BYTES)?;
        let bytes = inclusion.file.text().get(offset as usize..)?.get(..length as usize)?;
        let text = String::from_utf8_lossy(bytes);
        let words: Vec<&str> = text.split_whitespace().filter(|&word| word != "\\").collect();
        (!words.is_empty() && is_balanced(bytes)).then(|| words.join(" "))
    }

    /// The position in a file after the macro calls that produced the byte before `end`.
    fn outermost_end(&self, mut end: u32) -> u32 {
        while let Some(expansion) = self.expansion_at(end) {
            end = expansion.call_end;
        }
        end
    }
}

/// Text from within a macro's argument to the end of its call is not.
fn is_balanced(text: &[u8]) -> bool {
    let depth = text.iter().try_fold(0u32, |depth, byte| match byte {
        b'(' | b'[' => Some(depth + 1),
        b')' | b']' => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth == Some(0)
}
