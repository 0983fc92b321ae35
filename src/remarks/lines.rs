//! The lines of the sources, by the names and numbers that positions use.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;

use jib_frontend::syntax::SourceMap;

/// A quoted line is cut after this many characters.
const MAX_QUOTE: usize = 100;

/// The sources of a module. A file is split into lines when it is first quoted.
pub struct SourceLines<'a> {
    sources: Vec<&'a SourceMap>,
    split: RefCell<HashMap<String, Vec<&'a [u8]>>>,
}

impl<'a> SourceLines<'a> {
    pub fn new(sources: Vec<&'a SourceMap>) -> Self {
        Self { sources, split: RefCell::default() }
    }

    /// All of a file.
    pub fn text(&self, file: &str) -> Option<Cow<'_, str>> {
        self.bytes(file).map(String::from_utf8_lossy)
    }

    /// A line, made fit to follow a message.
    pub(super) fn quote(&self, file: &str, line: u32) -> Option<String> {
        let mut split = self.split.borrow_mut();
        let lines = split.entry(file.into()).or_insert_with(|| {
            self.bytes(file).unwrap_or_default().split(|&byte| byte == b'\n').collect()
        });
        let bytes = lines.get(line.checked_sub(1)? as usize)?.trim_ascii();
        let text = String::from_utf8_lossy(&bytes[..bytes.len().min(4 * MAX_QUOTE + 1)]);
        let mut characters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
        let start: String = characters.by_ref().take(MAX_QUOTE).collect();
        let rest = if characters.next().is_some() { "..." } else { "" };
        (!start.is_empty()).then(|| start + rest)
    }

    fn bytes(&self, file: &str) -> Option<&'a [u8]> {
        self.sources.iter().find_map(|sources| sources.text_of(file))
    }
}
