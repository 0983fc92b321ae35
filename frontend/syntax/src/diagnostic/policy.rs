//! Decides which warnings are shown, and which are errors.

use crate::{Diagnostic, Severity, SourceMap, Span};
use rustc_hash::FxHashMap;

/// Warnings about code that is often right, with the groups that turn each on.
const OFF_BY_DEFAULT: &[(&str, &[&str])] = &[
    ("unknown-pragmas", &["all"]),
    ("unused-function", &["all", "unused"]),
    ("unused-label", &["all", "unused"]),
    ("unused-value", &["all", "unused"]),
    ("unused-variable", &["all", "unused"]),
    ("unused-but-set-variable", &["all", "unused"]),
    ("uninitialized", &["all"]),
    ("unused-parameter", &["extra"]),
    ("parentheses", &["all"]),
    ("pointer-sign", &["all"]),
    ("sign-compare", &["extra"]),
];

/// Flags, mostly gcc's, that stand for warnings with other names too.
const SYNONYMS: &[(&str, &[&str])] = &[
    ("#warnings", &["cpp"]),
    ("address", &["string-compare"]),
    ("attributes", &["ignored-attributes", "unknown-attributes"]),
    ("div-by-zero", &["division-by-zero"]),
    ("format", &["format-extra-args"]),
    ("incompatible-pointer-types-discards-qualifiers", &["discarded-qualifiers"]),
    ("overflow", &["constant-conversion", "integer-overflow", "literal-range"]),
    ("return-local-addr", &["return-stack-address"]),
    ("stringop-overflow", &["array-argument"]),
];

/// The warnings that `flag` names.
fn names(flag: &str) -> impl Iterator<Item = &str> {
    let synonyms = SYNONYMS.iter().filter(move |&&(own, _)| own == flag);
    std::iter::once(flag).chain(synonyms.flat_map(|(_, names)| names.iter().copied()))
}

/// Warnings that a header asks for, and that are therefore shown in system headers too.
const REQUESTED: &[&str] = &["cpp"];

/// What becomes of a warning.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Level {
    Ignored,
    Warning,
    Error,
}

/// One `#pragma GCC diagnostic`.
#[derive(Debug)]
pub(crate) enum WarningPragma {
    Push,
    Pop,
    Set(String, Level),
}

/// The `#pragma GCC diagnostic` lines of a translation unit, in the order they were read.
#[derive(Debug, Default)]
pub struct WarningPragmas(pub(crate) Vec<(Span, WarningPragma)>);

impl WarningPragmas {
    fn level(&self, name: &str, span: Span, sources: &SourceMap) -> Option<Level> {
        let place = sources.reading_order(span);
        let before = self.0.partition_point(|&(pragma, _)| sources.reading_order(pragma) < place);
        let (mut level, mut saved) = (None, Vec::new());
        for (_, pragma) in &self.0[..before] {
            match pragma {
                WarningPragma::Push => saved.push(level),
                WarningPragma::Pop => level = saved.pop().flatten(),
                WarningPragma::Set(set, new) if names(set).any(|set| set == name) => {
                    level = Some(*new)
                }
                WarningPragma::Set(..) => {}
            }
        }
        level
    }
}

/// The effect of the `-W` flags.
#[derive(Clone, Debug, Default)]
pub struct WarningPolicy {
    /// `-w`.
    pub is_silent: bool,
    all_are_errors: bool,
    is_on: FxHashMap<String, bool>,
    is_error: FxHashMap<String, bool>,
}

impl WarningPolicy {
    /// Takes in what follows `-W`. Names of warnings that Jib does not have are harmless.
    pub fn add_flag(&mut self, flag: &str) {
        let (flag, is_on) = flag.strip_prefix("no-").map_or((flag, true), |flag| (flag, false));
        let set = |table: &mut FxHashMap<String, bool>, flag, value| {
            table.extend(names(flag).map(|name| (name.into(), value)));
        };
        match flag.split_once('=') {
            None if flag == "error" => self.all_are_errors = is_on,
            Some(("error", name)) => {
                set(&mut self.is_error, name, is_on);
                if is_on {
                    set(&mut self.is_on, name, true);
                }
            }
            Some((name, level)) => set(&mut self.is_on, name, is_on && level != "0"),
            None => set(&mut self.is_on, flag, is_on),
        }
    }

    /// The diagnostic as it should be shown, if at all.
    pub fn apply(
        &self,
        diagnostic: Diagnostic,
        sources: &SourceMap,
        pragmas: &WarningPragmas,
    ) -> Option<Diagnostic> {
        let Some(name) = diagnostic.warning_name else { return Some(diagnostic) };
        let span = diagnostic.primary.span;
        if self.is_silent || (sources.is_in_system_header(span) && !REQUESTED.contains(&name)) {
            return None;
        }
        match pragmas.level(name, span, sources).unwrap_or_else(|| self.level(name)) {
            Level::Ignored => None,
            Level::Warning => Some(diagnostic),
            Level::Error => Some(Diagnostic { severity: Severity::Error, ..diagnostic }),
        }
    }

    fn level(&self, name: &str) -> Level {
        let is_on = self.is_on.get(name).copied().unwrap_or_else(|| {
            let optional = OFF_BY_DEFAULT.iter().find(|&&(optional, _)| optional == name);
            optional.is_none_or(|(_, groups)| {
                groups.iter().rev().find_map(|&group| self.is_on.get(group)) == Some(&true)
            })
        });
        match (is_on, self.is_error.get(name).copied().unwrap_or(self.all_are_errors)) {
            (false, _) => Level::Ignored,
            (true, false) => Level::Warning,
            (true, true) => Level::Error,
        }
    }
}
