//! Runs the mid-end, and reports what it found out about the program.

use anyhow::Result;
use jib_frontend::syntax::{Diagnostic, Severity, Span};
use jib_ir::{Loc, Module};
use jib_midend::{Log, Observer, Runner};

use super::Build;
use super::front::{Origin, point_at};
use crate::messages::Messages;
use crate::remarks::{self, Remark, SourceLines};
use crate::settings::{Goal, Profiling};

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
        for loc in jib_midend::failing_checks(module, &log).into_iter().filter(is_news) {
            point_at(module, loc, origins, messages, |span| {
                Diagnostic::warning("failing-check", span, "this fails its check whenever it runs")
            });
        }
        let lines = source_lines(origins);
        for finding in jib_midend::unwanted_checks(module, &log) {
            let remark = Remark::new(module, &lines, &finding);
            point_at(module, finding.loc, origins, messages, |span| unwanted_check(remark, span));
        }
        let flags = &self.settings.remarks;
        if flags.remarks.is_some() {
            messages.add_text(&remarks::render(module, &lines, &log.findings(), flags)?);
        }
        // An object is usually one of many, and most of those lack the function.
        if self.settings.goal == Goal::Program {
            for name in remarks::unknown_functions(module, flags) {
                let note = format!("there is no function '{name}' to make remarks on");
                messages.add_placeless(Diagnostic::new(Severity::Note, Span::default(), note));
            }
        }
        Ok(log)
    }
}

pub(super) fn source_lines(origins: &[Origin]) -> SourceLines<'_> {
    SourceLines::new(origins.iter().map(|origin| &origin.sources).collect())
}

fn unwanted_check(remark: Remark, span: Span) -> Diagnostic {
    let Remark { function, subject, reason, notes, help, .. } = remark;
    let message = format!("'{function}' must be free of checks, but the {subject} remains");
    let notes = notes.iter().map(|note| format!("{}: {}", note.place, note.text)).collect();
    Diagnostic { notes, help, ..Diagnostic::error(span, message).with_caption(reason) }
}
