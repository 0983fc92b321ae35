//! What the optimiser did, in words, for `--remarks` and for the report.

use std::fmt::Write;

use jib_ir::{CheckKind, Loc, Module};
use jib_midend::{Event, Finding};
use serde::Serialize;

use crate::cli::{RemarkFlags, RemarkFormat};

/// One finding, as its JSON form has it.
#[derive(Serialize)]
pub struct Remark<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    function: &'a str,
    kind: &'static str,
    pass: Option<&'static str>,
    message: String,
    facts: Vec<Fact<'a>>,
    /// How often a remaining check runs, by the profile.
    count: Option<u64>,
    /// How many copies of a check are in the final code.
    copies: usize,
}

#[derive(Serialize)]
pub struct Place<'a> {
    file: &'a str,
    line: u32,
    column: u32,
}

#[derive(Serialize)]
struct Fact<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    text: &'a str,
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
    pub fn new(module: &'a Module, finding: &'a Finding) -> Self {
        let (kind, message) = describe(finding.event, &finding.explanation.reason);
        let known_facts = finding.explanation.facts.iter().filter(|(loc, _)| loc.is_known());
        Self {
            place: Place::new(module, finding.loc),
            function: source_name(module, finding.function),
            kind,
            pass: finding.pass,
            message,
            facts: known_facts
                .map(|(loc, text)| Fact { place: Place::new(module, *loc), text })
                .collect(),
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
            && admits(&flags.remarks_kind, Some(self.kind))
    }

    fn write_text(&self, out: &mut String) -> std::fmt::Result {
        write!(out, "{}: remark: {} (in {}", self.place, self.message, self.function)?;
        self.count.iter().try_for_each(|count| write!(out, ", runs {count} times"))?;
        writeln!(out, "){}", self.pass.map(|pass| format!(" [{pass}]")).unwrap_or_default())?;
        self.facts
            .iter()
            .try_for_each(|fact| writeln!(out, "{}: note: here {}", fact.place, fact.text))
    }
}

/// What to say about the last rewrite that a limit allowed.
pub fn last_rewrite(module: &Module, remark: &jib_midend::Remark) -> String {
    let (event, function) = (remark.event.name(), module.symbols.name(remark.function));
    let line =
        if remark.loc.is_known() { format!(" at line {}", remark.loc.line) } else { String::new() };
    format!("the last rewrite was '{event}' by {}, in '{function}'{line}", remark.pass)
}

/// A function's name without the suffix that tells its copies and namesakes apart.
pub fn source_name(module: &Module, function: jib_ir::Symbol) -> &str {
    let name = module.symbols.name(function);
    name.split_once('.').map_or(name, |(stem, _)| stem)
}

/// The findings that the flags ask for, as lines of text or of JSON.
pub fn render(
    module: &Module,
    findings: &[Finding],
    flags: &RemarkFlags,
    format: RemarkFormat,
) -> anyhow::Result<String> {
    let mut out = String::new();
    for remark in findings
        .iter()
        .map(|finding| Remark::new(module, finding))
        .filter(|remark| remark.is_wanted(flags))
    {
        match format {
            RemarkFormat::Text => remark.write_text(&mut out)?,
            RemarkFormat::Json => writeln!(out, "{}", serde_json::to_string(&remark)?)?,
        }
    }
    Ok(out)
}

/// The name of each kind of remark.
pub const KINDS: [&str; 9] = [
    "check-removed",
    "check-moved",
    "check-vectorized",
    "check-kept",
    "inlined",
    "threaded",
    "split",
    "vectorized",
    "not-vectorized",
];

fn describe(event: Event, reason: &str) -> (&'static str, String) {
    let check = event.check().map_or("", check_name);
    let (kind, headline) = match event {
        Event::CheckRemoved(_) => (0, format!("{check} removed")),
        Event::CheckHoisted(_) => (1, format!("{check} moved out of the loop")),
        Event::CheckVectorized(_) => {
            (2, format!("{check} tested in all lanes of a vector at once"))
        }
        Event::CheckKept(_) | Event::CheckAlwaysFails(_) => (3, format!("{check} kept")),
        Event::Inlined => (4, "call inlined".into()),
        Event::Threaded => (5, "branch threaded".into()),
        Event::Split => (6, "call split".into()),
        Event::Vectorized => (7, "loop vectorised".into()),
        Event::NotVectorized => (8, "loop not vectorised".into()),
        Event::Other(_) => unreachable!("routine rewrites are only counted"),
    };
    (KINDS[kind], if reason.is_empty() { headline } else { format!("{headline}: {reason}") })
}

pub fn check_name(kind: CheckKind) -> &'static str {
    match kind {
        CheckKind::Index { .. } | CheckKind::EndIndex { .. } => "bounds check",
        CheckKind::Add => "overflow check of '+'",
        CheckKind::Sub | CheckKind::Neg => "overflow check of '-'",
        CheckKind::Mul | CheckKind::PromotedMul => "overflow check of '*'",
        CheckKind::Div => "overflow check of '/'",
        CheckKind::Rem => "overflow check of '%'",
        CheckKind::ZeroDivisor => "check for a zero divisor",
        CheckKind::Shift { .. } => "check of the shift count",
        CheckKind::Unreachable | CheckKind::Returned => "check that this is never reached",
    }
}
