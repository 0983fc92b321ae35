//! The bytes of one file, and its lines.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// The largest source file, in MiB. SQLite's amalgamation takes 9.
const MAX_FILE_MIB: u64 = 256;

/// A source file, in no particular encoding.
#[derive(Debug)]
pub struct SourceFile {
    path: PathBuf,
    text: Cow<'static, [u8]>,
    /// Found on demand: nobody asks for a line of most headers.
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    /// A file called `path`. Its quoted includes are first looked for beside it.
    pub fn new(path: impl Into<PathBuf>, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        let mut text = bytes.into();
        if text.starts_with(BYTE_ORDER_MARK) {
            text.to_mut().drain(..BYTE_ORDER_MARK.len());
        }
        // As in gcc, a carriage return on its own ends a line too.
        let lone_returns: Vec<_> = memchr::memchr_iter(b'\r', &text)
            .filter(|&offset| text.get(offset + 1) != Some(&b'\n'))
            .collect();
        lone_returns.into_iter().for_each(|offset| text.to_mut()[offset] = b'\n');
        Self { path: path.into(), text, line_starts: OnceLock::new() }
    }

    /// Reads all of `reader`, which is expected to hold about `size_hint` bytes.
    pub fn read(path: impl Into<PathBuf>, reader: impl Read, size_hint: u64) -> io::Result<Self> {
        let limit = MAX_FILE_MIB << 20;
        let too_large =
            || io::Error::other(format!("the file is larger than the limit of {MAX_FILE_MIB} MiB"));
        if size_hint > limit {
            return Err(too_large());
        }
        let mut bytes = Vec::with_capacity(size_hint as usize + 1);
        if reader.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            return Err(too_large());
        }
        if matches!(bytes[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
            return Err(io::Error::other("the file is in UTF-16; save it as UTF-8"));
        }
        Ok(Self::new(path, bytes))
    }

    /// The file's path, as it was spelled.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The contents, without a byte order mark.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// The line and the column of the byte at `offset`, both from 0.
    pub(crate) fn line_and_column(&self, offset: u32) -> (u32, u32) {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset) - 1;
        (line as u32, offset - starts[line])
    }

    /// The offset of a line, if the file has it.
    pub(crate) fn line_start(&self, line: u32) -> Option<u32> {
        self.line_starts().get(line as usize).copied()
    }

    /// The offsets of a line, without its line feed.
    pub(crate) fn line_range(&self, line: u32) -> Range<usize> {
        let starts = self.line_starts();
        let end = starts.get(line as usize + 1).map_or(self.text.len(), |&next| next as usize - 1);
        starts[line as usize] as usize..end
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends = memchr::memchr_iter(b'\n', &self.text);
            std::iter::once(0).chain(ends.map(|end| end as u32 + 1)).collect()
        })
    }
}
