//! Runs the mid-end, and reports what it found out about the program.

use jib_frontend::syntax::{Diagnostic, Severity, Span};
use jib_ir::{Loc, Module};
use jib_midend::{Event, Remark, Runner};

use super::Build;
use super::front::Origin;
use crate::messages::Messages;

impl Build<'_> {
    pub(super) fn optimize(
        &self,
        module: &mut Module,
        origins: &[Origin],
        messages: &mut Messages,
    ) {
        if !self.settings.optimizes {
            return;
        }
        let mut runner = Runner::new(&self.settings.optimizer);
        self.timings.stage("optimising", || jib_midend::optimize(module, &mut runner));
        self.timings.add_passes(&runner.log.stats);
        if let Some(Remark { pass, function, loc, event, .. }) = &runner.log.last_rewrite {
            let (event, function) = (event.name(), module.symbols.name(*function));
            let note = format!(
                "the last rewrite was '{event}' by {pass}, in '{function}' at line {}",
                loc.line
            );
            messages.add_placeless(Diagnostic::new(Severity::Note, Span::default(), note));
        }

        let failures = runner.log.remarks.iter().filter(|remark| {
            // One caller's arguments prove nothing about the function, and may never be passed.
            matches!(remark.event, Event::CheckAlwaysFails(_)) && remark.loc.inlined.is_none()
        });
        let mut places: Vec<Loc> =
            failures.map(|remark| remark.loc).filter(|loc| loc.is_known()).collect();
        places.sort();
        places.dedup();
        for loc in places {
            let locate = |origin: &Origin| {
                origin.sources.span_at(&module.files[loc.file], loc.line, loc.column)
            };
            if let Some((origin, span)) =
                origins.iter().find_map(|origin| Some((origin, locate(origin)?)))
            {
                let warning = Diagnostic::warning(
                    "failing-check",
                    span,
                    "this fails its check whenever it runs",
                );
                messages.add(vec![warning], &origin.sources, &origin.warning_pragmas);
            }
        }
    }
}
