//! What the optimiser did, in words, for `--remarks` and for the report.

mod advice;
mod lines;
mod terms;

use std::fmt::Write;

use jib_ir::{Loc, Module, Symbol};
use jib_midend::{Event, Finding};
use serde::Serialize;

use crate::cli::{RemarkFlags, RemarkFormat, RemarkKind};
pub use lines::SourceLines;
use terms::Terms;

/// One finding, as its JSON form has it.
#[derive(Serialize)]
pub struct Remark<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    pub function: &'a str,
    kind: RemarkKind,
    pass: Option<&'static str>,
    /// What it is about, such as `bounds check in 'a[i]'`.
    pub subject: String,
    /// Why it happened; may be empty.
    pub reason: String,
    /// The subject, what happened to it and why.
    message: String,
    pub notes: Vec<Note<'a>>,
    /// What to change.
    pub help: Option<String>,
    /// How often a remaining check runs, by the profile.
    count: Option<u64>,
    /// How many copies of a check are in the final code.
    copies: usize,
}

/// A position, with its file's name.
#[derive(Serialize)]
pub struct Place<'a> {
    file: &'a str,
    line: u32,
    column: u32,
}

/// A fact that a proof used, or the source of a value that none could bound.
#[derive(Serialize)]
pub struct Note<'a> {
    #[serde(flatten)]
    pub place: Place<'a>,
    pub text: String,
    /// The line that it points at.
    source: Option<String>,
}

impl<'a> Place<'a> {
    pub fn new(module: &'a Module, loc: Loc) -> Self {
        let file = module.files.get(loc.file).filter(|_| loc.is_known()).map_or("", String::as_str);
        Self { file, line: loc.line, column: loc.column }
    }
}

impl std::fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl<'a> Remark<'a> {
    pub fn new(module: &'a Module, lines: &SourceLines, finding: &Finding) -> Self {
        let terms = Terms::of(module, finding);
        let (kind, subject, outcome) = headline(finding.event, &terms);
        let reason = terms.fill_fact(&finding.explanation.reason);
        let facts = finding.explanation.facts.iter();
        let facts = facts.map(|(loc, text)| (*loc, format!("from {}", terms.fill_fact(text))));
        let cause = finding.cause.map(|cause| (cause.loc, advice::blame(module, cause, &terms)));
        let note = |(loc, text): (Loc, String)| {
            let place = Place::new(module, loc);
            Note { source: lines.quote(place.file, place.line), place, text }
        };
        Self {
            place: Place::new(module, finding.loc),
            function: source_name(module, finding.function),
            kind,
            pass: finding.pass,
            message: match reason.is_empty() {
                true => format!("{subject} {outcome}"),
                false => format!("{subject} {outcome}: {reason}"),
            },
            subject,
            reason,
            notes: facts.chain(cause).filter(|(loc, _)| loc.is_known()).map(note).collect(),
            help: advice::remedy(finding, &terms),
            count: finding.count,
            copies: finding.copies,
        }
    }

    fn is_wanted(&self, flags: &RemarkFlags) -> bool {
        let admits = |names: &[String], name: Option<&str>| {
            names.is_empty() || names.iter().any(|wanted| Some(&**wanted) == name)
        };
        admits(&flags.remarks_function, Some(self.function))
            && admits(&flags.remarks_pass, self.pass)
            && (flags.remarks_kind.is_empty() || flags.remarks_kind.contains(&self.kind))
    }

    fn write_text(&self, out: &mut String) -> std::fmt::Result {
        write!(out, "{}: remark: {} (in {}", self.place, self.message, self.function)?;
        self.count.iter().try_for_each(|count| write!(out, ", ran {count} times"))?;
        writeln!(out, "){}", self.pass.map(|pass| format!(" [{pass}]")).unwrap_or_default())?;
        for Note { place, text, source } in &self.notes {
            let source = source.as_ref().map(|line| format!(": {line}")).unwrap_or_default();
            writeln!(out, "{place}: note: {text}{source}")?;
        }
        self.help.iter().try_for_each(|help| writeln!(out, "{}: help: {help}", self.place))
    }
}

/// The findings that the flags ask for, as lines of text or of JSON.
pub fn render(
    module: &Module,
    lines: &SourceLines,
    findings: &[Finding],
    flags: &RemarkFlags,
) -> anyhow::Result<String> {
    let mut out = String::new();
    let remarks = findings.iter().map(|finding| Remark::new(module, lines, finding));
    let wanted = remarks.filter(|remark| remark.is_wanted(flags));
    for remark in wanted.take(flags.remarks_top.unwrap_or(usize::MAX)) {
        match flags.remarks {
            Some(RemarkFormat::Json) => writeln!(out, "{}", serde_json::to_string(&remark)?)?,
            _ => remark.write_text(&mut out)?,
        }
    }
    Ok(out)
}

/// The functions that the flags ask about and the module lacks.
pub fn unknown_functions<'a>(module: &Module, flags: &'a RemarkFlags) -> Vec<&'a String> {
    let is_known =
        |name: &String| module.symbols.keys().any(|symbol| source_name(module, symbol) == name);
    flags.remarks_function.iter().filter(|name| !is_known(name)).collect()
}

/// What to say about the last rewrite that a limit allowed.
pub fn last_rewrite(module: &Module, remark: &jib_midend::Remark) -> String {
    let (event, function) = (remark.event.name(), module.symbols.name(remark.function));
    let line =
        if remark.loc.is_known() { format!(" at line {}", remark.loc.line) } else { String::new() };
    format!("the last rewrite was '{event}' by {}, in '{function}'{line}", remark.pass)
}

/// A function's name without the suffix that tells its copies and namesakes apart.
pub fn source_name(module: &Module, function: Symbol) -> &str {
    let name = module.symbols.name(function);
    name.split_once('.').map_or(name, |(stem, _)| stem)
}

/// The kind of a remark, its subject, and what happened to that.
fn headline(event: Event, terms: &Terms) -> (RemarkKind, String, &'static str) {
    let (kind, subject, outcome) = match event {
        Event::CheckRemoved(_) => (RemarkKind::CheckRemoved, "", "removed"),
        Event::CheckHoisted(_) => (RemarkKind::CheckMoved, "", "moved out of the loop"),
        Event::CheckVectorized(_) => {
            (RemarkKind::CheckVectorized, "", "tested in all lanes of a vector at once")
        }
        Event::CheckKept(_) | Event::CheckAlwaysFails(_) => (RemarkKind::CheckKept, "", "kept"),
        Event::Inlined => (RemarkKind::Inlined, "call", "inlined"),
        Event::Threaded => (RemarkKind::Threaded, "branch", "threaded"),
        Event::Split => (RemarkKind::Split, "call", "split"),
        Event::Untangled => (RemarkKind::Untangled, "loop", "given a single entry"),
        Event::Vectorized => (RemarkKind::Vectorized, "loop", "vectorised"),
        Event::NotVectorized => (RemarkKind::NotVectorized, "loop", "not vectorised"),
        Event::Other(_) => unreachable!("routine rewrites are only counted"),
    };
    (kind, event.check().map_or_else(|| subject.into(), |check| terms.subject(check)), outcome)
}
