//! Where tokens came from.
//!
//! Every inclusion of a file and every expansion of a macro takes a *region* of one 32-bit space
//! of positions, so a [`Span`] is two integers and yet knows its whole history:
//!
//! ```text
//! | main.c ...  MAX(a, b) ... | stdio.h ... | (x > y ? x : y) |
//!               ^^^^^^^^^ call <------------- this expansion ---> definition of MAX
//! ```
//!
//! The tokens of a macro's arguments keep the positions at which they were written.

mod file;
mod quote;

pub use file::SourceFile;

use std::sync::Arc;

/// A range of positions in a [`SourceMap`]. The default span is nowhere.
///
/// The two ends may lie in different regions, so `end` can be below `start`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Span {
    /// The position of the first byte.
    pub start: u32,
    /// The position after the last byte.
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    /// The empty span just after this one, where a missing token belongs.
    pub fn after(self) -> Span {
        Span { start: self.end, end: self.end }
    }
}

/// A place as users see it: after `#line`, and at the call of the outermost macro.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Location<'a> {
    /// The file's name, as it was spelled.
    pub file: &'a str,
    /// The line, from 1; 0 if the span is nowhere.
    pub line: u32,
    /// The column in bytes, from 1.
    pub column: u32,
    /// Whether this is a system header, in which warnings stay silent.
    pub is_system: bool,
}

impl std::fmt::Display for Location<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// One expansion of a macro.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Expansion {
    /// The macro's name where it was called.
    pub name: Span,
    /// The end of the call.
    pub call_end: u32,
    /// The position in the definition that the region's first position stands for.
    pub definition: u32,
}

/// One inclusion of a file.
#[derive(Debug)]
pub(crate) struct Inclusion {
    pub file: Arc<SourceFile>,
    /// The `#include` line.
    pub included_at: Option<Span>,
    /// Sorted by line; the first one covers the start of the file.
    pub marks: Vec<LineMark>,
}

/// How lines are named from some line on: the effect of `#line`.
#[derive(Clone, Debug)]
pub(crate) struct LineMark {
    /// The index of the first physical line that it covers.
    pub physical_line: u32,
    pub line: u32,
    pub name: Arc<str>,
    pub is_system: bool,
}

#[derive(Debug)]
pub(crate) enum Region {
    File(Box<Inclusion>),
    Macro(Expansion),
}

/// Gives meaning to the [`Span`]s of one translation unit. It can be shared between threads.
#[derive(Debug, Default)]
pub struct SourceMap {
    starts: Vec<u32>,
    regions: Vec<Region>,
    /// The last position in use. Position 0 is nowhere.
    last: u32,
}

impl SourceMap {
    /// Where users would say that `span` starts.
    pub fn location(&self, span: Span) -> Location<'_> {
        let Some((inclusion, offset)) = self.outermost_inclusion(span.start) else {
            return Location { file: "", line: 0, column: 0, is_system: false };
        };
        let (physical_line, column) = inclusion.file.line_and_column(offset);
        let marks = &inclusion.marks;
        let mark = &marks[marks.partition_point(|mark| mark.physical_line <= physical_line) - 1];
        Location {
            file: &mark.name,
            line: mark.line.saturating_add(physical_line - mark.physical_line),
            column: column + 1,
            is_system: mark.is_system,
        }
    }

    /// Every name that [`location`](Self::location) can give, some more than once.
    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        let marks = self.regions.iter().flat_map(|region| match region {
            Region::File(inclusion) => &inclusion.marks[..],
            Region::Macro(_) => &[],
        });
        marks.map(|mark| &*mark.name)
    }

    /// The span of the byte that has this [`location`](Self::location). It searches all files.
    pub fn span_at(&self, file: &str, line: u32, column: u32) -> Option<Span> {
        let inclusions =
            self.starts.iter().zip(&self.regions).filter_map(|(&base, region)| match region {
                Region::File(inclusion) => Some((base, inclusion)),
                Region::Macro(_) => None,
            });
        let marks = inclusions.flat_map(|(base, inclusion)| {
            inclusion.marks.iter().map(move |mark| (base, inclusion, mark))
        });
        marks.filter(|(.., mark)| &*mark.name == file).find_map(|(base, inclusion, mark)| {
            let physical_line = mark.physical_line.checked_add(line.checked_sub(mark.line)?)?;
            let start = base + inclusion.file.line_start(physical_line)? + column.checked_sub(1)?;
            let span = Span { start, end: start + 1 };
            let found = self.location(span);
            ((found.file, found.line) == (file, line)).then_some(span)
        })
    }

    /// The text of the file that was read under this name.
    pub fn text_of(&self, name: &str) -> Option<&[u8]> {
        self.regions.iter().find_map(|region| match region {
            Region::File(inclusion) if &*inclusion.marks[0].name == name => {
                Some(inclusion.file.text())
            }
            _ => None,
        })
    }

    /// Whether a macro's body produced the start of `span`.
    pub fn is_from_macro(&self, span: Span) -> bool {
        self.expansion_at(span.start).is_some()
    }

    /// Whether the start of `span` was written in a system header, if only in one of its macros.
    pub fn is_in_system_header(&self, span: Span) -> bool {
        self.location(self.spelled(span)).is_system
    }

    /// The `#include` lines that led to `span`, innermost first.
    pub(crate) fn include_trace(&self, span: Span) -> impl Iterator<Item = Span> {
        let parent = |span: &Span| self.outermost_inclusion(span.start)?.0.included_at;
        std::iter::successors(parent(&span), parent)
    }

    /// The macros that produced the start of `span`, innermost first: for each, its name at the
    /// call, and the place in its definition.
    pub(crate) fn macro_trace(&self, span: Span) -> impl Iterator<Item = (Span, Span)> {
        let mut inner = span;
        std::iter::from_fn(move || {
            let name = self.expansion_at(inner.start)?.name;
            Some((name, self.spelled(std::mem::replace(&mut inner, name))))
        })
    }

    /// A key that sorts places in the order in which the preprocessor read them.
    pub fn reading_order(&self, span: Span) -> Vec<u32> {
        let places = std::iter::once(span).chain(self.include_trace(span));
        let mut key: Vec<_> = places.map(|place| self.outermost(place.start)).collect();
        key.reverse();
        key
    }

    /// Where the text of `span` was written. Only its start is kept if it crosses regions.
    pub(crate) fn spelled(&self, span: Span) -> Span {
        let Some(index) = self.region_index(span.start) else { return span };
        let is_whole = span.start <= span.end && self.region_index(span.end) == Some(index);
        let length = if is_whole { span.end - span.start } else { 1 };
        let start = match &self.regions[index] {
            Region::File(_) => span.start,
            Region::Macro(expansion) => expansion.definition + (span.start - self.starts[index]),
        };
        Span { start, end: start + length }
    }

    /// The position in a file at which the macros that produced `position` were called.
    pub(crate) fn outermost(&self, mut position: u32) -> u32 {
        while let Some(expansion) = self.expansion_at(position) {
            position = expansion.name.start;
        }
        position
    }

    pub(crate) fn expansion_at(&self, position: u32) -> Option<&Expansion> {
        match &self.regions[self.region_index(position)?] {
            Region::Macro(expansion) => Some(expansion),
            Region::File(_) => None,
        }
    }

    /// The file that holds `position`, and the offset in it.
    pub(crate) fn inclusion_at(&self, position: u32) -> Option<(&Inclusion, u32)> {
        let index = self.region_index(position)?;
        match &self.regions[index] {
            Region::File(inclusion) => Some((inclusion, position - self.starts[index])),
            Region::Macro(_) => None,
        }
    }

    /// The file and the offset of [`outermost`](Self::outermost), with one search for each level.
    fn outermost_inclusion(&self, mut position: u32) -> Option<(&Inclusion, u32)> {
        loop {
            let index = self.region_index(position)?;
            match &self.regions[index] {
                Region::File(inclusion) => return Some((inclusion, position - self.starts[index])),
                Region::Macro(expansion) => position = expansion.name.start,
            }
        }
    }

    fn region_index(&self, position: u32) -> Option<usize> {
        self.starts.partition_point(|&start| start <= position).checked_sub(1)
    }

    /// Adds a region of `length` bytes and returns its first position, unless the space is full.
    pub(crate) fn add(&mut self, region: Region, length: u32) -> Option<u32> {
        // One spare position, so that the end of the region's last token lies inside it.
        let start = self.last.checked_add(1)?;
        self.last = start.checked_add(length).filter(|&last| last < u32::MAX)?;
        self.starts.push(start);
        self.regions.push(region);
        Some(start)
    }

    /// Renames the lines after the one that holds `position`.
    pub(crate) fn mark_line(&mut self, position: u32, line: u32, name: Arc<str>, is_system: bool) {
        if let Some(index) = self.region_index(position)
            && let Region::File(inclusion) = &mut self.regions[index]
        {
            let physical_line = inclusion.file.line_and_column(position - self.starts[index]).0 + 1;
            inclusion.marks.push(LineMark { physical_line, line, name, is_system });
        }
    }
}
