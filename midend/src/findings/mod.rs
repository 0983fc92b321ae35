//! What became of the source, in a user's terms.
//!
//! Inlining and loop passes make many copies of a check, and each copy has its own remarks. A user
//! wants one verdict for each check that they wrote, so remarks are merged by position and held
//! against the final code.

mod cause;
mod demands;
mod failures;
mod growth;
pub(crate) mod survey;

use indexmap::IndexMap;
use jib_ir::{CheckKind, FileId, Loc, Symbol};
use rustc_hash::FxHashMap;

pub use cause::{Cause, Origin};
pub use demands::unwanted_checks;
pub use failures::failing_checks;
pub use survey::{CheckSite, Survey};

use crate::{Event, Explanation, Log, Remark};

/// Passes keep counts only roughly, so one this close below the profile's own stands for that.
const COUNT_DRIFT: f64 = 0.02;

/// One verdict on one position.
#[derive(Clone, Debug)]
pub struct Finding {
    /// What happened. A check has one of the events for checks.
    pub event: Event,
    /// Where, apart from any inlining.
    pub loc: Loc,
    /// The function in whose source that is.
    pub function: Symbol,
    /// The pass that did it, if one did.
    pub pass: Option<&'static str>,
    /// Why.
    pub explanation: Explanation,
    /// For a check that is kept, the value that is to blame.
    pub cause: Option<Cause>,
    /// For a check that is kept, how often it runs; else how often its line did.
    pub heat: f64,
    /// How often it runs in the final code, if a profile says.
    pub count: Option<u64>,
    /// For a check, the number of its copies in the final code.
    pub copies: usize,
}

/// All that is known about one check of the source.
#[derive(Default)]
struct Fate<'a> {
    home: Option<Symbol>,
    /// How often it runs as written, unless a pass made it.
    written_heat: Option<f64>,
    /// The cause that the code shows only as written.
    written_cause: Option<Cause>,
    remarks: Vec<&'a Remark>,
    copies: Vec<(&'a Survey, &'a CheckSite)>,
}

impl Log {
    /// The verdicts, hottest first, of a run of [`optimize`](crate::optimize) that asked for remarks.
    pub fn findings(&self) -> Vec<Finding> {
        let mut lines: FxHashMap<(FileId, u32), (Symbol, f64)> = FxHashMap::default();
        for survey in &self.first_survey {
            lines.extend(survey.lines.iter().map(|(&line, &heat)| (line, (survey.function, heat))));
        }
        let blank = |event: Event, loc: Loc, fallback: Symbol| {
            let (function, heat) =
                lines.get(&(loc.file, loc.line)).copied().unwrap_or((fallback, 0.0));
            Finding { heat, ..Finding::new(event, loc, function) }
        };

        let mut checks: IndexMap<(Loc, CheckKind), Fate> = IndexMap::new();
        let mut others: IndexMap<(Loc, Event), Finding> = IndexMap::new();
        for (survey, site) in sites(&self.first_survey) {
            let fate = checks.entry((written_at(site.loc), site.kind)).or_default();
            fate.home = Some(survey.function);
            *fate.written_heat.get_or_insert_default() += site.heat;
            fate.written_cause = site.cause;
        }
        for (survey, site) in sites(&self.last_survey) {
            let fate = checks.entry((written_at(site.loc), site.kind)).or_default();
            fate.home.get_or_insert(survey.function);
            fate.copies.push((survey, site));
        }
        for remark in self.remarks.iter().filter(|remark| remark.loc.is_known()) {
            let loc = written_at(remark.loc);
            if let Some(kind) = remark.event.check() {
                let fate = checks.entry((loc, kind)).or_default();
                fate.home.get_or_insert(remark.function);
                fate.remarks.push(remark);
            } else {
                others
                    .entry((loc, remark.event))
                    .or_insert_with(|| blank(remark.event, loc, remark.function).credit(remark));
            }
        }

        // What is left of a vectorised loop, or another copy of it, is no missed chance.
        let is_outdone = |loc: Loc, event: Event| {
            event == Event::NotVectorized && others.contains_key(&(loc, Event::Vectorized))
        };
        let mut findings: Vec<Finding> = others
            .iter()
            .filter(|((loc, event), _)| !is_outdone(*loc, *event))
            .map(|(_, finding)| finding.clone())
            .collect();
        for ((loc, kind), fate) in checks {
            findings.extend(
                fate.home
                    .map(|home| fate.verdict(blank(Event::CheckRemoved(kind), loc, home), kind)),
            );
        }
        findings.sort_by(|a, b| b.heat.total_cmp(&a.heat).then(a.loc.cmp(&b.loc)));
        findings
    }
}

impl Finding {
    fn new(event: Event, loc: Loc, function: Symbol) -> Self {
        let (pass, explanation, cause, heat, count, copies) = Default::default();
        Self { event, loc, function, pass, explanation, cause, heat, count, copies }
    }

    fn credit(self, remark: &Remark) -> Self {
        Self {
            event: remark.event,
            pass: Some(remark.pass),
            explanation: remark.explanation.clone(),
            ..self
        }
    }
}

impl Fate<'_> {
    fn verdict(&self, removed: Finding, kind: CheckKind) -> Finding {
        let Some(&(survey, hottest)) =
            self.copies.iter().max_by(|a, b| a.1.heat.total_cmp(&b.1.heat))
        else {
            let by_detail =
                |remark: &&&Remark| (remark.event == removed.event, remark.explanation.facts.len());
            return self.remarks.iter().max_by_key(by_detail).map_or(removed.clone(), |remark| {
                match remark.event {
                    Event::CheckHoisted(_) | Event::CheckRemoved(_) => removed.credit(remark),
                    _ => removed,
                }
            });
        };
        let heat: f64 = self.copies.iter().map(|(_, site)| site.heat).sum();
        // A check that no pass has touched runs as often as it did, whatever became of its loop.
        let is_undiminished =
            |&written: &f64| self.remarks.is_empty() || heat >= (1.0 - COUNT_DRIFT) * written;
        let heat = self.written_heat.filter(is_undiminished).unwrap_or(heat);
        let count = survey.is_measured.then_some(heat.round() as u64);
        let finding = Finding { count, copies: self.copies.len(), ..removed };
        let relief = |event: Event| {
            self.remarks.iter().rev().find(|remark| {
                remark.event == event
                    && (remark.function, remark.loc) == (survey.function, hottest.loc)
            })
        };
        match relief(Event::CheckVectorized(kind)).or_else(|| relief(Event::CheckHoisted(kind))) {
            Some(remark) => finding.credit(remark),
            None => Finding {
                event: Event::CheckKept(kind),
                explanation: hottest.obstacle.clone(),
                cause: self.written_cause.or(hottest.cause),
                heat,
                ..finding
            },
        }
    }
}

fn sites(surveys: &[Survey]) -> impl Iterator<Item = (&Survey, &CheckSite)> {
    surveys.iter().flat_map(|survey| survey.checks.iter().map(move |site| (survey, site)))
}

fn written_at(loc: Loc) -> Loc {
    Loc::new(loc.file, loc.line, loc.column)
}
