//! The bytes of one file, and its lines.

use std::borrow::Cow;
use std::sync::OnceLock;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// A source file, in no particular encoding.
#[derive(Debug)]
pub struct SourceFile {
    name: String,
    bytes: Cow<'static, [u8]>,
    /// Found on demand: nobody asks for a line of most headers.
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    /// A file called `name`. Its quoted includes are first looked for beside it.
    pub fn new(name: impl Into<String>, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        Self { name: name.into(), bytes: bytes.into(), line_starts: OnceLock::new() }
    }

    /// The file's path, as it was spelled.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The contents, without a byte order mark.
    pub fn text(&self) -> &[u8] {
        self.bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.bytes)
    }

    /// The line and the column of the byte at `offset`, both from 0.
    pub(crate) fn line_and_column(&self, offset: u32) -> (u32, u32) {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset) - 1;
        (line as u32, offset - starts[line])
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends = memchr::memchr_iter(b'\n', self.text());
            std::iter::once(0).chain(ends.map(|end| end as u32 + 1)).collect()
        })
    }
}
