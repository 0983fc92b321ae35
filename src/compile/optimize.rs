//! Runs the mid-end, and reports what it found out about the program.

use anyhow::Result;
use jib_frontend::syntax::{Diagnostic, Severity, Span};
use jib_ir::{Loc, Module};
use jib_midend::{Event, Log, Observer, Remark, Runner};

use super::Build;
use super::front::Origin;
use crate::messages::Messages;
use crate::remarks;

impl Build<'_> {
    pub(super) fn optimize(
        &self,
        module: &mut Module,
        origins: &[Origin],
        messages: &mut Messages,
        observer: Option<Observer>,
    ) -> Result<Log> {
        if !self.settings.optimizes {
            return Ok(Log::default());
        }
        let mut runner = Runner::new(&self.settings.optimizer);
        runner.observer = observer;
        self.timings.stage("optimising", || jib_midend::optimize(module, &mut runner));
        let log = runner.log;
        self.timings.add_passes(&log.stats);
        if let Some(Remark { pass, function, loc, event, .. }) = &log.last_rewrite {
            let (event, function) = (event.name(), module.symbols.name(*function));
            let note = format!(
                "the last rewrite was '{event}' by {pass}, in '{function}' at line {}",
                loc.line
            );
            messages.add_placeless(Diagnostic::new(Severity::Note, Span::default(), note));
        }

        let mut point_at = |loc: Loc, diagnostic: &dyn Fn(Span) -> Diagnostic| {
            let locate = |origin: &Origin| {
                origin.sources.span_at(module.files.get(loc.file)?, loc.line, loc.column)
            };
            match origins.iter().find_map(|origin| Some((origin, locate(origin)?))) {
                Some((origin, span)) => {
                    messages.add(vec![diagnostic(span)], &origin.sources, &origin.warning_pragmas)
                }
                None => messages.add_placeless(diagnostic(Span::default())),
            }
        };
        for loc in failing_checks(&log) {
            point_at(loc, &|span| {
                Diagnostic::warning("failing-check", span, "this fails its check whenever it runs")
            });
        }
        for (loc, kind, owner) in jib_midend::unwanted_checks(module) {
            let (check, owner) = (remarks::check_name(kind), remarks::source_name(module, owner));
            let error = |span| {
                Diagnostic::error(
                    span,
                    format!("'{owner}' must be free of checks, but this {check} remains"),
                )
            };
            point_at(loc, &|span| error(span).with_help("--remarks says what could not be proved"));
        }
        if let Some(format) = self.settings.remarks.remarks {
            messages.add_text(&remarks::render(
                module,
                &log.findings(),
                &self.settings.remarks,
                format,
            )?);
        }
        Ok(log)
    }
}

fn failing_checks(log: &Log) -> Vec<Loc> {
    let failures = log.remarks.iter().filter(|remark| {
        // One caller's arguments prove nothing about the function, and may never be passed.
        matches!(remark.event, Event::CheckAlwaysFails(_)) && remark.loc.inlined.is_none()
    });
    let mut places: Vec<Loc> =
        failures.map(|remark| remark.loc).filter(|loc| loc.is_known()).collect();
    places.sort();
    places.dedup();
    places
}
