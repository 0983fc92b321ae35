//! Runs the mid-end, and reports what it found out about the program.

use anyhow::Result;
use jib_frontend::syntax::{Diagnostic, Severity, Span};
use jib_ir::{Loc, Module};
use jib_midend::{Event, Log, Observer, Runner};

use super::Build;
use super::front::{Origin, point_at};
use crate::messages::Messages;
use crate::remarks;
use crate::settings::Profiling;

impl Build<'_> {
    pub(super) fn optimize(
        &self,
        module: &mut Module,
        origins: &[Origin],
        messages: &mut Messages,
        observer: Option<Observer>,
    ) -> Result<Log> {
        let mut runner = Runner::new(&self.settings.optimizer);
        runner.observer = observer;
        self.start_profiling(module, &mut runner, origins, messages);
        if self.settings.optimizes {
            self.timings.stage("optimising", || jib_midend::optimize(module, &mut runner));
        }
        if let Some(Profiling::Generate(_)) = self.settings.profiling {
            jib_midend::profile::lower_counts(module);
        }
        if !self.settings.optimizes {
            return Ok(Log::default());
        }
        let log = runner.log;
        self.timings.add_passes(&log.stats);
        if let Some(remark) = &log.last_rewrite {
            let note = remarks::last_rewrite(module, remark);
            messages.add_placeless(Diagnostic::new(Severity::Note, Span::default(), note));
        }

        let is_news = |&loc: &Loc| !origins.iter().any(|origin| origin.has_fault_at(module, loc));
        for loc in failing_checks(&log).into_iter().filter(is_news) {
            point_at(module, loc, origins, messages, |span| {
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
            point_at(module, loc, origins, messages, |span| {
                error(span).with_help("--remarks says what could not be proved")
            });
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
