//! Turns a diagnostic into text: a `file:line:column:` headline, then ariadne's excerpts.

use crate::source::Inclusion;
use crate::{Diagnostic, Location, Severity, SourceMap, Span};
use ariadne::{Color, Config, Fmt, Report, ReportKind, Source};
use std::fmt::Write;
use std::ops::Range;

/// Generated code has lines that would fill the screen; they are named but not shown.
const MAX_SHOWN_LINE: usize = 400;
/// An excerpt costs memory for each line above it, and `#line` can claim billions.
const MAX_SHOWN_LINE_NUMBER: u32 = 1_000_000;
/// Places that are at most this many lines apart share an excerpt.
const MAX_GAP: u32 = 12;
/// How many steps of a macro or include trace are shown.
const MAX_TRACE: usize = 6;

impl Severity {
    fn style(self) -> (&'static str, Color) {
        match self {
            Self::Error => ("error", Color::Red),
            Self::Warning => ("warning", Color::Yellow),
            Self::Note => ("note", Color::Cyan),
        }
    }
}

impl Diagnostic {
    /// The first line alone: the place, the severity and the message.
    pub fn headline(&self, sources: &SourceMap, use_color: bool) -> String {
        let (word, color) = self.severity.style();
        let location = sources.location(self.primary.span);
        let place = if location.file.is_empty() { "jibc".into() } else { location.to_string() };
        let flag = self.warning_name.map_or(String::new(), |name| format!(" [-W{name}]"));
        format!("{place}: {}: {}{flag}\n", word.fg(use_color.then_some(color)), self.message)
    }

    /// The text to print, with a final newline.
    pub fn render(&self, sources: &SourceMap, use_color: bool) -> String {
        let mut text = String::new();
        let includes: Vec<_> = sources.include_trace(self.primary.span).take(MAX_TRACE).collect();
        for &include in includes.iter().rev() {
            let Location { file, line, .. } = sources.location(include);
            _ = writeln!(text, "In file included from {file}:{line}:");
        }
        text += &self.headline(sources, use_color);
        let primary = Place::new(sources, self.primary.span, self.primary.message.clone());
        let primary = primary.map(|place| Place { color: self.severity.style().1, ..place });
        let (shown, hidden): (Vec<_>, Vec<_>) =
            primary.into_iter().chain(self.other_places(sources)).partition(Place::fits_on_screen);
        for place in hidden.iter().filter(|place| !place.message.is_empty()) {
            _ = writeln!(text, "{}: note: {}", place.location, place.message);
        }
        text += &draw_excerpts(&shown, use_color);
        self.notes.iter().for_each(|note| _ = writeln!(text, "  note: {note}"));
        self.help.iter().for_each(|help| _ = writeln!(text, "  help: {help}"));
        text
    }

    /// The macro trace and the labels.
    fn other_places<'a>(&self, sources: &'a SourceMap) -> impl Iterator<Item = Place<'a>> {
        let trace = sources.macro_trace(self.primary.span).take(MAX_TRACE);
        let trace = trace.filter_map(|(name, place)| {
            let name = sources.spelled(name);
            let (inclusion, offset) = sources.inclusion_at(name.start)?;
            let name =
                inclusion.file.text()[offset as usize..].get(..(name.end - name.start) as usize)?;
            Place::new(sources, place, format!("in the macro '{}'", String::from_utf8_lossy(name)))
        });
        let labels = self.labels.iter();
        trace.chain(
            labels.filter_map(|label| Place::new(sources, label.span, label.message.clone())),
        )
    }
}

/// A remark on part of one line of a file.
struct Place<'a> {
    inclusion: &'a Inclusion,
    location: Location<'a>,
    physical_line: u32,
    offsets: Range<usize>,
    message: String,
    color: Color,
}

impl<'a> Place<'a> {
    fn new(sources: &'a SourceMap, span: Span, message: String) -> Option<Self> {
        let Span { start, end } = sources.in_file(span);
        let (inclusion, offset) = sources.inclusion_at(start)?;
        let physical_line = inclusion.file.line_and_column(offset).0;
        let line_end = inclusion.file.line_range(physical_line).end;
        let length = end.saturating_sub(start) as usize;
        Some(Self {
            inclusion,
            location: sources.location(span),
            physical_line,
            offsets: offset as usize..line_end.min(offset as usize + length),
            message,
            color: Color::Cyan,
        })
    }

    fn fits_on_screen(&self) -> bool {
        self.inclusion.file.line_range(self.physical_line).len() <= MAX_SHOWN_LINE
            && self.location.line <= MAX_SHOWN_LINE_NUMBER
    }

    fn is_near(&self, other: &Self) -> bool {
        let gap = self.physical_line.abs_diff(other.physical_line);
        std::ptr::eq(self.inclusion, other.inclusion)
            && gap <= MAX_GAP
            && gap == self.location.line.abs_diff(other.location.line)
    }
}

/// A few lines of a file. To ariadne each is a source of its own.
struct Excerpts<'a>(Vec<(&'a str, Source)>);

impl ariadne::Cache<usize> for Excerpts<'_> {
    type Storage = String;

    fn fetch(&mut self, index: &usize) -> Result<&Source, impl std::fmt::Debug> {
        self.0.get(*index).map(|(_, source)| source).ok_or("no such excerpt")
    }

    fn display<'b>(&self, index: &'b usize) -> Option<impl std::fmt::Display + 'b> {
        self.0.get(*index).map(|(name, _)| name.to_string())
    }
}

fn draw_excerpts(places: &[Place], use_color: bool) -> String {
    let mut groups: Vec<Vec<&Place>> = Vec::new();
    for place in places {
        match groups.iter_mut().find(|group| group[0].is_near(place)) {
            Some(group) => group.push(place),
            None => groups.push(vec![place]),
        }
    }
    let (mut excerpts, mut labels, mut primary) = (Excerpts(Vec::new()), Vec::new(), None);
    for (index, group) in groups.iter_mut().enumerate() {
        group.sort_by_key(|place| place.offsets.start);
        let (first, last) = (group[0], group[group.len() - 1]);
        let file = &first.inclusion.file;
        let start = file.line_range(first.physical_line).start;
        // ariadne numbers the margin by counting lines, whatever offset it is given.
        let padding = first.location.line.saturating_sub(1) as usize;
        let lines = &file.text()[start..file.line_range(last.physical_line).end];
        let text = "\n".repeat(padding) + &printable(lines);
        for &place in group.iter() {
            let from = text.floor_char_boundary(padding + place.offsets.start - start);
            let to = text.ceil_char_boundary((padding + place.offsets.end - start).max(from + 1));
            // Given bytes, ariadne takes the characters of a later excerpt for bytes too.
            let [from, to] = [from, to].map(|end| text[..end].chars().count());
            if std::ptr::eq(place, &places[0]) {
                primary = Some((index, from..to));
            }
            let label = ariadne::Label::new((index, from..to)).with_color(place.color);
            let message = if place.message.is_empty() { "here" } else { &place.message };
            labels.push(label.with_message(message));
        }
        excerpts.0.push((first.location.file, Source::from(text)));
    }
    let Some(primary) = primary else { return String::new() };
    let config = Config::new().with_color(use_color);
    let report = Report::build(ReportKind::Error, primary).with_config(config).with_labels(labels);
    let mut bytes = Vec::new();
    report.finish().write(excerpts, &mut bytes).expect("writing to memory cannot fail");
    // The first line is ariadne's own headline.
    String::from_utf8_lossy(&bytes)
        .lines()
        .skip(1)
        .flat_map(|line| [line.trim_end(), "\n"])
        .collect()
}

/// The text with the same offsets, but with nothing that a terminal would obey or that ariadne
/// would take for a line break. A final space gives the end of the line a column.
fn printable(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len() + 1);
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            let is_blanked = character.is_control() || matches!(character, '\u{2028}' | '\u{2029}');
            if is_blanked && !matches!(character, '\n' | '\t') {
                text.extend(std::iter::repeat_n(' ', character.len_utf8()));
            } else {
                text.push(character);
            }
        }
        text.extend(chunk.invalid().iter().map(|_| '?'));
    }
    text + " "
}
