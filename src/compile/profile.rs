//! `-fprofile-generate` and `-fprofile-use`.

use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Context, Result, bail};
use jib_frontend::syntax::{Diagnostic, Severity, Span};
use jib_ir::Module;
use jib_midend::Runner;
use jib_midend::profile::{self, Fit, Instrumentation, Profile};

use super::Build;
use super::front::{Origin, point_at};
use crate::messages::Messages;
use crate::remarks::source_name;
use crate::settings::Profiling;

/// Reads a profile; an error names the file.
pub fn read_profile(path: &Path) -> Result<Profile> {
    let read = || match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => bail!(
            "{error}\n  a program that was built with -fprofile-generate writes it when it runs, \
             and 'jibc pgo -fprofile-generate' keeps it"
        ),
        bytes => Ok(Profile::read(&bytes?)?),
    };
    read().with_context(|| format!("cannot read the profile '{}'", path.display()))
}

impl Build<'_> {
    /// Instruments a module that no pass has touched, or gives it its counts.
    pub(super) fn start_profiling(
        &self,
        module: &mut Module,
        runner: &mut Runner,
        origins: &[Origin],
        messages: &mut Messages,
    ) {
        match (&self.settings.profiling, &self.profile) {
            (Some(Profiling::Generate(path)), _) => {
                let settings = Instrumentation {
                    path: path.as_os_str().as_bytes().into(),
                    is_threaded: self.settings.counts_atomically,
                };
                self.timings.stage("instrumenting", || profile::instrument(module, &settings));
            }
            (Some(Profiling::Use(path)), Some(counts)) => {
                let fit =
                    self.timings.stage("attaching the profile", || match self.settings.optimizes {
                        true => profile::attach(module, counts, runner),
                        false => profile::fit(module, counts),
                    });
                self.report_fit(module, &fit, path, origins, messages);
            }
            _ => {}
        }
    }

    fn report_fit(
        &self,
        module: &Module,
        fit: &Fit,
        path: &Path,
        origins: &[Origin],
        messages: &mut Messages,
    ) {
        let (path, total) = (path.display(), module.functions().count());
        let summary = format!("matches {} of {total} functions", fit.matched.len());
        for &function in &fit.stale {
            let name = source_name(module, function);
            point_at(module, module.symbols[function].loc, origins, messages, |span| {
                let message =
                    format!("'{name}' has changed since the profile '{path}' was recorded");
                let help = format!("it has no counts until you train again; the profile {summary}");
                Diagnostic::warning("profile-stale", span, message).with_help(help)
            });
        }
        if let [first, ..] = fit.missing[..]
            && fit.missing.len() == total
        {
            let file = module
                .files
                .get(module.symbols[first].loc.file)
                .map_or("this file", String::as_str);
            let message = format!("the profile '{path}' knows no function of {file}");
            messages.add_placeless(Diagnostic::warning(
                "missing-profile",
                Span::default(),
                message,
            ));
        } else if self.settings.is_verbose {
            let message = format!("the profile '{path}' {summary}");
            messages.add_placeless(Diagnostic::new(Severity::Note, Span::default(), message));
        }
    }
}
