//! From a source file to a module.

use anyhow::Result;
use jib_frontend::supports;
use jib_frontend::syntax::preprocess::{self, Preprocessed, TextOptions};
use jib_frontend::syntax::{Diagnostic, SourceMap, Span, WarningPragmas};
use jib_ir::debug::Compilation;
use jib_ir::{Loc, Module};

use super::{Build, Job};
use crate::messages::{Messages, Reported};
use crate::settings::{Language, Source};
use crate::system::{input, output};

/// What later stages need in order to point into a module's source.
#[derive(Default)]
pub struct Origin {
    pub sources: SourceMap,
    pub warning_pragmas: WarningPragmas,
    /// Where the front end has already found that a check must fail.
    faults: Vec<Span>,
}

impl Origin {
    /// Whether the front end has warned of a failing check on the line of `loc`.
    pub(super) fn has_fault_at(&self, module: &Module, loc: Loc) -> bool {
        let mut places = self.faults.iter().map(|&span| self.sources.location(span));
        places.any(|place| place.line == loc.line && place.file == module.files[loc.file])
    }
}

/// Adds a diagnostic at the place in the sources that a position of the IR stands for, if any.
pub(super) fn point_at(
    module: &Module,
    loc: Loc,
    origins: &[Origin],
    messages: &mut Messages,
    diagnostic: impl FnOnce(Span) -> Diagnostic,
) {
    let locate =
        |origin: &Origin| origin.sources.span_at(module.files.get(loc.file)?, loc.line, loc.column);
    match origins.iter().find_map(|origin| Some((origin, locate(origin)?))) {
        Some((origin, span)) => {
            messages.add(vec![diagnostic(span)], &origin.sources, &origin.warning_pragmas)
        }
        None => messages.add_placeless(diagnostic(Span::default())),
    }
}

impl Build<'_> {
    pub(super) fn translate(&self, source: &Source, job: &mut Job) -> Result<(Module, Origin)> {
        if source.language == Language::Ir {
            let arch = Some(self.settings.frontend.target.arch());
            let module = self.timings.stage("reading IR", || input::read_ir(&source.path, arch))?;
            return Ok((module, Origin::default()));
        }
        let Preprocessed { tokens, names, sources, warning_pragmas, .. } =
            self.preprocess(source, job)?;
        let (module, diagnostics) = self.timings.stage("parsing, checking and lowering", || {
            jib_frontend::compile(tokens, names, &sources, &self.settings.frontend)
        });
        let faults = diagnostics.iter().filter(|found| jib_frontend::foretells_trap(found));
        let faults = faults.map(|found| found.primary.span).collect();
        job.messages.add(diagnostics, &sources, &warning_pragmas);
        job.messages.check()?;
        let mut module = module.ok_or(Reported)?;
        module.debug = self.settings.frontend.debug_info.then(|| Compilation {
            source: source.path.display().to_string(),
            directory: std::env::current_dir().unwrap_or_default().display().to_string(),
        });
        Ok((module, Origin { sources, warning_pragmas, faults }))
    }

    pub(super) fn preprocess(&self, source: &Source, job: &mut Job) -> Result<Preprocessed> {
        let (file, options) = (input::read(&source.path)?, self.options_for(source));
        let mut unit = self
            .timings
            .stage("preprocessing", || preprocess::preprocess(file, &options, supports));
        self.conclude(source, &mut unit, job)?;
        Ok(unit)
    }

    pub(super) fn preprocess_to_text(
        &self,
        source: &Source,
        form: TextOptions,
        job: &mut Job,
    ) -> Result<Vec<u8>> {
        let (file, options) = (input::read(&source.path)?, self.options_for(source));
        let (text, mut unit) = self.timings.stage("preprocessing", || {
            preprocess::preprocess_to_text(file, &options, supports, form)
        });
        self.conclude(source, &mut unit, job)?;
        self.discard(unit);
        Ok(text)
    }

    fn options_for(&self, source: &Source) -> preprocess::Options {
        let mut options = self.settings.preprocessor.clone();
        options.is_preprocessed |= source.language == Language::PreprocessedC;
        options
    }

    /// Reports on preprocessing, and makes the rule for make now that the headers are known.
    fn conclude(&self, source: &Source, unit: &mut Preprocessed, job: &mut Job) -> Result<()> {
        job.messages.add(
            std::mem::take(&mut unit.diagnostics),
            &unit.sources,
            &unit.warning_pragmas,
        );
        job.messages.check()?;
        let mut outputs = vec![self.settings.output_for(source)];
        if let Some(options) = &self.settings.dependencies {
            let path = options.path(source, self.settings);
            outputs.push(path.clone());
            job.files.push((path, options.rule(source, &unit.dependencies, self.settings)?));
        }
        let headers =
            unit.dependencies.iter().filter(|header| !header.is_system).map(|header| &*header.path);
        output::ensure_distinct(outputs, headers.chain([&*source.path]))
    }
}
