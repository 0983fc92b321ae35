//! Runs the stages of a build, one job for each source.
//!
//! ```text
//! source -> front -> module -> optimise -> generate -> object -> the system's linker
//! ```
//!
//! When an optimised program is built in one command, the modules are first joined into one.

mod dependencies;
mod front;
mod generate;
mod optimize;
mod profile;
mod timing;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jib_backend::Emit;
use jib_ir::Module;
use jib_midend::profile::Profile;
use rayon::prelude::*;

use crate::messages::{self, Messages, Reported};
use crate::report::Recorder;
use crate::settings::{Goal, Profiling, Settings, Source};
use crate::system::{cleanup, linkage, linker, output, threads};
pub use dependencies::DependencyOptions;
use front::Origin;
pub use profile::read_profile;
use timing::Timings;

/// Does all that `settings` asks for.
pub fn build(settings: &Settings) -> Result<()> {
    settings.check_outputs()?;
    let mut build = Build::new(settings);
    if let Some(Profiling::Use(path)) = &settings.profiling
        && !matches!(settings.goal, Goal::Dependencies | Goal::Text(_) | Goal::Check)
        && !settings.sources().is_empty()
    {
        build.profile = Some(build.timings.stage("reading the profile", || read_profile(path))?);
    }
    threads::start(settings.jobs);
    let result = match settings.goal {
        Goal::Program => build.program(),
        Goal::Report => build.report(),
        _ => build.for_each_source(|source, job| build.stop_early(source, job)).map(drop),
    };
    if settings.reports_time {
        messages::print(&build.timings.report());
    }
    result
}

/// The module of each source, before any pass.
pub fn modules(settings: &Settings) -> Result<Vec<Module>> {
    let build = Build::new(settings);
    build.for_each_source(|source, job| Ok(build.translate(source, job)?.0))
}

/// What the jobs of a build share.
struct Build<'a> {
    settings: &'a Settings,
    timings: Timings,
    profile: Option<Profile>,
}

/// What one job has to say and to write. Both wait for it to end, and keep the order of the sources.
struct Job<'a> {
    messages: Messages<'a>,
    files: Vec<(PathBuf, Vec<u8>)>,
}

impl<'a> Build<'a> {
    fn new(settings: &'a Settings) -> Self {
        Self { settings, timings: Timings::start(), profile: None }
    }

    /// Compiles one source as far as the goal, which is not a program.
    fn stop_early(&self, source: &Source, job: &mut Job) -> Result<()> {
        let bytes = match self.settings.goal {
            Goal::Dependencies => return self.preprocess(source, job).map(drop),
            Goal::Check => return self.translate(source, job).map(drop),
            Goal::Text(options) => self.preprocess_to_text(source, options, job)?,
            Goal::Listing(form) => self.listing(self.optimized(source, job)?, form)?,
            Goal::Objects | Goal::Program | Goal::Report => {
                self.generate(self.optimized(source, job)?, Emit::Object)?
            }
        };
        job.files.push((self.settings.output_for(source), bytes));
        Ok(())
    }

    fn program(&self) -> Result<()> {
        linker::check_objects(self.settings)?;
        let objects = if self.settings.optimizes && !linkage::rebinds_names(self.settings) {
            self.whole_program()?.into_iter().collect()
        } else {
            self.for_each_source(|source, job| {
                self.generate(self.optimized(source, job)?, Emit::Object)
            })?
        };
        cleanup::release_job_slots();
        self.timings.stage("linking", || {
            let directory = cleanup::scratch_directory()?;
            let paths: Vec<_> =
                (0..objects.len()).map(|index| directory.join(format!("{index}.o"))).collect();
            for (path, bytes) in paths.iter().zip(&objects) {
                output::write_in_place(path, bytes)
                    .with_context(|| format!("cannot write '{}'", path.display()))?;
            }
            linker::link(self.settings, &paths, self.settings.program_path())
        })
    }

    /// One object for all the sources, if there are any.
    fn whole_program(&self) -> Result<Option<Vec<u8>>> {
        let Some((mut program, origins)) = self.joined()? else { return Ok(None) };
        let mut messages = Messages::new(self.settings);
        self.optimize(&mut program, &origins, &mut messages, None)?;
        messages.print()?;
        self.generate(program, Emit::Object).map(Some)
    }

    /// One module for all the sources, if there are any.
    fn joined(&self) -> Result<Option<(Module, Vec<Origin>)>> {
        let units = self.for_each_source(|source, job| self.translate(source, job))?;
        let (modules, origins): (Vec<Module>, Vec<Origin>) = units.into_iter().unzip();
        let mut modules = modules.into_iter();
        let Some(mut program) = modules.next() else { return Ok(None) };
        self.timings.stage("joining modules", || {
            modules.try_for_each(|module| program.link(module))?;
            // A report on a library has no `main` to keep its functions alive.
            let is_whole =
                self.settings.goal == Goal::Program || program.symbols.find("main").is_some();
            if let Some(is_named_outside) =
                linkage::outside_names(self.settings).filter(|_| is_whole)
            {
                program.internalize(is_named_outside);
            }
            anyhow::Ok(())
        })?;
        Ok(Some((program, origins)))
    }

    fn report(&self) -> Result<()> {
        let Some((mut program, origins)) = self.joined()? else { return Ok(()) };
        let (recorder, mut messages) = (Recorder::default(), Messages::new(self.settings));
        recorder.start(&program);
        let log = self.optimize(
            &mut program,
            &origins,
            &mut messages,
            Some(&|seen| recorder.record(seen)),
        )?;
        messages.print()?;
        let names: Vec<_> =
            self.settings.sources().iter().map(|source| source.path.to_string_lossy()).collect();
        let sources = optimize::source_lines(&origins);
        let page = self.timings.stage("writing the page", || {
            recorder.page(&names.join(" "), &program, &log, &sources)
        })?;
        output::write(self.settings.program_path(), page.as_bytes())
    }

    fn optimized(&self, source: &Source, job: &mut Job) -> Result<Module> {
        let (mut module, origin) = self.translate(source, job)?;
        self.optimize(&mut module, &[origin], &mut job.messages, None)?;
        job.messages.check()?;
        Ok(module)
    }

    /// Runs `step` on all sources in parallel. Those that succeed write their files even if
    /// others fail, as with `cc`.
    fn for_each_source<T: Send>(
        &self,
        step: impl Fn(&Source, &mut Job) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let run = |source: &Source| {
            let mut job = Job { messages: Messages::new(self.settings), files: Vec::new() };
            let result =
                step(source, &mut job).inspect_err(|error| job.messages.add_failure(error));
            (job, result.ok())
        };
        let outcomes: Vec<_> =
            self.settings.sources().into_par_iter().with_max_len(1).map(run).collect();
        let count = outcomes.len();
        let mut results = Vec::new();
        for (job, result) in outcomes {
            if let (Ok(()), Some(result)) = (job.messages.print(), result) {
                job.files.iter().try_for_each(|(path, bytes)| output::write(path, bytes))?;
                results.push(result);
            }
        }
        ensure!(results.len() == count, Reported);
        Ok(results)
    }

    /// Drops what a job is done with, unless the process is about to end and can save the time.
    fn discard<T>(&self, large: T) {
        if self.settings.sources().len() == 1 {
            std::mem::forget(large);
        }
    }
}
