//! `#include`, and the stack of open files.

use super::conditional::Conditional;
use super::lexer::Lexer;
use super::limits::{MAX_INCLUDE_DEPTH, MAX_INCLUSIONS};
use super::print::Transition;
use super::search::{Found, Header, Identity, identity};
use super::{Dependency, Preprocessor, token};
use crate::source::{Inclusion, LineMark, Region};
use crate::{Diagnostic, SourceFile, Span};
use rustc_hash::FxHashSet;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::rc::Rc;

/// A file that is being read.
pub(super) struct OpenFile {
    pub header: Rc<Header>,
    pub is_system: bool,
    next_directory: Option<usize>,
    /// The position of its first token.
    pub first_token: u32,
    pub conditionals: Vec<Conditional>,
}

pub(super) struct Files {
    pub current: OpenFile,
    pub lexer: Lexer,
    /// The files that wait for `current` to end. The first is an empty one, below the main file.
    waiting: Vec<(OpenFile, Lexer)>,
    /// The files that said `#pragma once`.
    pub once: FxHashSet<Identity>,
    listed: FxHashSet<Identity>,
    pub dependencies: Vec<Dependency>,
    inclusions: usize,
}

impl Files {
    pub fn new() -> Self {
        let header = Header::new(SourceFile::new("", b""), None);
        Self {
            lexer: Lexer::new(header.file.clone(), 0, false),
            current: OpenFile {
                header,
                is_system: false,
                next_directory: None,
                first_token: 0,
                conditionals: Vec::new(),
            },
            waiting: Vec::new(),
            once: FxHashSet::default(),
            listed: FxHashSet::default(),
            dependencies: Vec::new(),
            inclusions: 0,
        }
    }

    /// How many files are open, besides the main one.
    pub fn depth(&self) -> usize {
        self.waiting.len().saturating_sub(1)
    }

    pub fn main(&self) -> &SourceFile {
        &self.waiting.get(1).map_or(&self.current, |(file, _)| file).header.file
    }
}

impl Preprocessor<'_> {
    /// ```text
    /// # include <name>
    /// # include "name"
    /// # include tokens
    /// ```
    pub(super) fn include(&mut self, is_next: bool) {
        let (written, span) = self.header_name();
        self.finish_directive();
        match split_header_name(&written) {
            Some((name, is_angled)) => {
                let found = self.find(name, is_angled, is_next);
                self.enter_header(found, name, span);
            }
            None => {
                self.report(Diagnostic::error(span, "expected \"FILE\" or <FILE> after '#include'"))
            }
        }
    }

    /// `-include`, which looks in the working directory first.
    pub(super) fn force_include(&mut self, name: &Path) {
        let found = self.find_from(Path::new(""), name);
        self.enter_header(found, name, Span::default());
    }

    /// Whether a header exists; `None` if `written` is not the name of one.
    pub(super) fn has_include(&mut self, written: &[u8], is_next: bool) -> Option<bool> {
        let (name, is_angled) = split_header_name(written)?;
        Some(!matches!(self.find(name, is_angled, is_next), Ok(None)))
    }

    pub(super) fn enter_main(&mut self, file: SourceFile) {
        let identity = file.path().metadata().ok().map(|metadata| identity(&metadata));
        self.files.listed.extend(identity);
        self.enter(
            Found { header: Header::new(file, identity), next_directory: None, is_system: false },
            None,
        );
        self.print_transition(Transition::Start);
    }

    pub(super) fn enter(&mut self, found: Found, included_at: Option<Span>) {
        let Found { header, next_directory, is_system } = found;
        let file = header.file.clone();
        let name = file.path().to_string_lossy().into();
        let marks = vec![LineMark { physical_line: 0, line: 1, name, is_system }];
        let region = Region::File(Box::new(Inclusion { file: file.clone(), included_at, marks }));
        let base = self.add_region(region, file.text().len() as u32);
        let mut lexer = Lexer::new(file, base, self.has_digit_separators());
        lexer.skip_blank();
        let first_token = lexer.position();
        let file =
            OpenFile { header, is_system, next_directory, first_token, conditionals: Vec::new() };
        let Files { current, lexer: current_lexer, waiting, .. } = &mut self.files;
        waiting.push((std::mem::replace(current, file), std::mem::replace(current_lexer, lexer)));
    }

    /// Goes back to the file that included the one that has ended.
    pub(super) fn leave(&mut self) {
        if let Some(span) = self.files.lexer.open_comment {
            self.report(Diagnostic::error(span, "this comment has no closing '*/'"));
        } else if let Some(conditional) = self.files.current.conditionals.last() {
            self.report(Diagnostic::error(conditional.span, "this conditional has no '#endif'"));
        }
        if let Some(outer) = self.files.waiting.pop() {
            (self.files.current, self.files.lexer) = outer;
        }
    }

    fn header_name(&mut self) -> (Vec<u8>, Span) {
        if let Some(name) = self.files.lexer.header_name() {
            self.expect_line_end("include");
            return name;
        }
        let start = self.files.lexer.position();
        let (line, mut expanded) = (self.rest_of_line(), Vec::new());
        self.expand_alone(&line, &mut expanded);
        let end = line.last().map_or(start, |last| last.span.end);
        (token::join(&expanded, &self.names), Span { start, end })
    }

    fn find(&mut self, name: &Path, is_angled: bool, is_next: bool) -> io::Result<Option<Found>> {
        match self.files.current.next_directory {
            _ if name.is_absolute() => self.find_from(Path::new(""), name),
            Some(next) if is_next => self.search.find(name, next),
            _ if is_angled => self.search.find(name, self.search.first_angled),
            _ if is_next => self.search.find(name, 0),
            _ => {
                let includer = self.files.current.header.file.clone();
                self.find_from(includer.path().parent().unwrap_or(Path::new("")), name)
            }
        }
    }

    /// Looks in `directory`, and then in all the directories for quoted names.
    fn find_from(&mut self, directory: &Path, name: &Path) -> io::Result<Option<Found>> {
        match self.search.open(&directory.join(name))? {
            Some(header) => Ok(Some(Found { header, next_directory: Some(0), is_system: false })),
            None => self.search.find(name, 0),
        }
    }

    fn enter_header(&mut self, found: io::Result<Option<Found>>, name: &Path, span: Span) {
        let mut found = match found {
            Ok(Some(found)) => found,
            Ok(None) if self.options.lists_missing_headers => {
                return self
                    .files
                    .dependencies
                    .push(Dependency { path: name.into(), is_system: false });
            }
            Ok(None) => return self.stop(missing_header(name, span)),
            Err(error) => {
                return self.stop(Diagnostic::error(
                    span,
                    format!("cannot read '{}': {error}", name.display()),
                ));
            }
        };
        found.is_system |= self.files.current.is_system;
        let (header, files) = (&found.header, &mut self.files);
        if let Some(identity) = header.identity {
            if files.once.contains(&identity) {
                return;
            }
            if files.listed.insert(identity) {
                files.dependencies.push(Dependency {
                    path: header.file.path().into(),
                    is_system: found.is_system,
                });
            }
        }
        if header.guard.get().is_some_and(|guard| self.is_defined(guard)) {
            return;
        }
        self.files.inclusions += 1;
        if self.files.depth() == MAX_INCLUDE_DEPTH {
            let message =
                format!("'#include' is nested deeper than the limit of {MAX_INCLUDE_DEPTH}");
            let help = "a header that includes itself needs an include guard or '#pragma once'";
            return self.stop(Diagnostic::error(span, message).with_help(help));
        }
        if self.files.inclusions > MAX_INCLUSIONS {
            let message = format!("more files are included than the limit of {MAX_INCLUSIONS}");
            return self.stop(Diagnostic::error(span, message));
        }
        self.enter(found, Some(span).filter(|&span| span != Span::default()));
        self.print_transition(Transition::Enter);
    }
}

/// The path in `<path>` or `"path"`, and whether it was the former.
fn split_header_name(written: &[u8]) -> Option<(&Path, bool)> {
    match written {
        [b'<', name @ .., b'>'] | [b'"', name @ .., b'"'] if !name.is_empty() => {
            Some((Path::new(OsStr::from_bytes(name)), written[0] == b'<'))
        }
        _ => None,
    }
}

fn missing_header(name: &Path, span: Span) -> Diagnostic {
    let name = name.to_string_lossy();
    let error = Diagnostic::error(span, format!("cannot find the header '{name}'"));
    if name.ends_with("intrin.h") || matches!(&*name, "arm_neon.h" | "arm_acle.h" | "cpuid.h") {
        error.with_note("Jib has no vector intrinsics; build the library's portable code instead")
    } else {
        error.with_help("if it exists, add its directory with '-I'")
    }
}
