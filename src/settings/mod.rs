//! What the flags of a build mean.
//!
//! A flag that only tunes another compiler is accepted. One that promises a protection that Jib
//! does not give draws a warning, and one that would change the program's meaning is an error.

mod features;
mod inputs;
mod optimizer;
mod outputs;
mod preprocessor;
mod target;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jib_frontend::syntax::preprocess::{self, PrefixMap, Prelude, TextOptions};
use jib_frontend::syntax::{Diagnostic, Span, WarningPolicy};

use crate::cli::{BuildFlags, Emit, Flags, RemarkFlags};
use crate::compile::DependencyOptions;
use crate::messages::{self, Messages};
pub use inputs::{Input, Language, Source};
pub use optimizer::{optimizer_options, require_passes};

/// Where a build stops.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// `-M`: only the rule for make.
    Dependencies,
    /// `-E`.
    Text(TextOptions),
    /// `-fsyntax-only`.
    Check,
    /// `--emit` or `-S`.
    Listing(Emit),
    /// `-c`.
    Objects,
    /// An executable or a shared library.
    Program,
    /// `jibc report`.
    Report,
}

/// The name of a profile that the flags do not name.
pub const DEFAULT_PROFILE: &str = "default.jibprof";

/// What a build does with a profile, and where that is.
#[derive(Clone)]
pub enum Profiling {
    Generate(PathBuf),
    Use(PathBuf),
}

/// Everything about one build.
#[derive(Clone)]
pub struct Settings {
    pub goal: Goal,
    pub inputs: Vec<Input>,
    pub output: Option<PathBuf>,
    /// The extension of an output that is named after its source; otherwise it is printed.
    pub output_extension: Option<&'static str>,
    pub dependencies: Option<DependencyOptions>,
    pub optimizes: bool,
    pub profiling: Option<Profiling>,
    /// Whether a profile's counters must be safe from threads.
    pub counts_atomically: bool,
    /// `-fdebug-prefix-map`.
    pub debug_prefixes: PrefixMap,
    /// Whether the command runs the program too, which then gets libm without `-lm`.
    pub is_run_at_once: bool,

    pub preprocessor: preprocess::Options,
    pub frontend: jib_frontend::Options,
    pub optimizer: jib_midend::Options,
    pub backend: jib_backend::Options,

    pub remarks: RemarkFlags,
    pub warnings: WarningPolicy,
    pub max_errors: usize,
    pub use_color: bool,
    pub is_verbose: bool,
    pub reports_time: bool,
    pub jobs: Option<usize>,
    /// What is to be said about the flags themselves.
    complaints: Vec<Diagnostic>,
}

impl Settings {
    /// Interprets `build`, and prints any warnings about it. `default_level` stands in for `-O`.
    pub fn new(build: &BuildFlags, default_level: &str) -> Result<Self> {
        let flags = &*build.flags;
        let goal = goal(flags);
        require_passes(&flags.remarks.remarks_pass)?;
        let mut settings = Self {
            goal,
            inputs: inputs::classify(build, goal)?,
            output: flags.output.clone(),
            output_extension: (goal == Goal::Objects).then_some("o"),
            dependencies: DependencyOptions::new(&flags.dependencies),
            optimizes: false,
            profiling: None,
            counts_atomically: flags.pthread,
            debug_prefixes: PrefixMap::default(),
            is_run_at_once: false,
            preprocessor: preprocessor::options(build, goal)?,
            frontend: jib_frontend::Options { debug_info: flags.debug, ..Default::default() },
            optimizer: jib_midend::Options {
                remarks: flags.remarks.remarks.is_some(),
                ..optimizer_options(&flags.optimizer)?
            },
            backend: jib_backend::Options {
                verify: flags.optimizer.verify_each,
                ..Default::default()
            },
            remarks: flags.remarks.clone(),
            warnings: WarningPolicy::default(),
            max_errors: 20,
            use_color: messages::wants_color(),
            is_verbose: flags.verbose,
            reports_time: false,
            jobs: flags.jobs.map(usize::from),
            complaints: Vec::new(),
        };
        settings.warnings.is_silent = flags.no_warnings;
        flags.warnings.iter().for_each(|flag| settings.warnings.add_flag(flag));
        settings.set_level(flags.level.as_deref().unwrap_or(default_level))?;
        settings.set_target(flags)?;
        flags.features.iter().try_for_each(|feature| settings.set_feature(feature))?;
        flags.without_effect.iter().for_each(|flag| settings.warn_of_no_effect(flag));
        if flags.assembly_only && flags.emit.is_none() && matches!(goal, Goal::Listing(_)) {
            settings.output_extension = Some("s");
            settings
                .warn("'-S' writes a listing to read, which an assembler does not accept".into());
        }
        if settings.optimizer.remarks && !settings.optimizes {
            settings.warn("'--remarks' has nothing to say without -O2: all checks are kept".into());
        }
        settings.finish(flags);

        let complaints = std::mem::take(&mut settings.complaints);
        let mut messages = Messages::new(&settings);
        complaints.into_iter().for_each(|complaint| messages.add_placeless(complaint));
        messages.print()?;
        Ok(settings)
    }

    /// The files to compile.
    pub fn sources(&self) -> Vec<&Source> {
        let sources = self.inputs.iter().filter_map(|input| match input {
            Input::Source(source) => Some(source),
            Input::Object(_) | Input::LinkerFlag(_) => None,
        });
        sources.collect()
    }

    /// The files that go to the linker as they are.
    pub fn objects(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().filter_map(|input| match input {
            Input::Object(path) => Some(&**path),
            Input::Source(_) | Input::LinkerFlag(_) => None,
        })
    }

    fn set_level(&mut self, level: &str) -> Result<()> {
        self.optimizer.optimize_size = matches!(level, "s" | "z");
        self.optimizer.sets_no_math_errno = level == "fast";
        self.optimizes = match level {
            "0" | "g" => false,
            "s" | "z" | "fast" => true,
            _ => {
                level.parse::<u8>().ok().with_context(|| format!("unknown level '-O{level}'"))? > 0
            }
        };
        Ok(())
    }

    /// Derives what depends on several flags.
    fn finish(&mut self, flags: &Flags) {
        if flags.pthread {
            self.predefine("_REENTRANT");
            self.inputs.push(Input::LinkerFlag("-pthread".into()));
        }
        if self.optimizer.sets_no_math_errno {
            self.predefine("__NO_MATH_ERRNO__");
        }
        // All code is fit for a shared library, so `-fPIC` changes nothing else.
        let is_for_library =
            flags.features.iter().any(|feature| feature.eq_ignore_ascii_case("pic"));
        let names =
            ["PIC", "pic", "PIE", "pie"].into_iter().take(if is_for_library { 2 } else { 4 });
        names.for_each(|name| self.predefine(&format!("__{name}__=2")));
        self.frontend.standard = self.preprocessor.standard;
        self.frontend.gnu89_inline = self.preprocessor.has_gnu89_inline();
        self.frontend.no_builtins |= self.preprocessor.is_freestanding;
        self.frontend.target = jib_frontend::Target {
            architecture: self.preprocessor.architecture,
            char_is_signed: self.preprocessor.char_is_signed(),
        };
        if self.frontend.no_builtins {
            self.optimizer.disabled.push("inferattrs".into());
        }
        self.frontend.keeps_wording = self.optimizer.remarks;
        self.optimizer.time_passes = self.reports_time;
        if self.goal != Goal::Program {
            for input in self.inputs.clone() {
                if let Input::Object(path) = input {
                    self.warn(format!("'{}' is not used, since nothing is linked", path.display()));
                }
            }
        }
    }

    /// Defines a macro ahead of those of `-D`, which may then replace it.
    fn predefine(&mut self, definition: &str) {
        self.preprocessor.prelude.insert(0, Prelude::Define(definition.into()));
    }

    fn warn(&mut self, message: String) {
        self.complaints.push(Diagnostic::warning(
            "unused-command-line-argument",
            Span::default(),
            message,
        ));
    }

    /// Warns of a flag whose promise is not kept.
    fn warn_of_no_effect(&mut self, flag: &str) {
        self.warn(format!("'{flag}' has no effect: Jib does not provide it"));
    }
}

fn goal(flags: &Flags) -> Goal {
    if flags.dependencies.only || flags.dependencies.only_user {
        Goal::Dependencies
    } else if flags.preprocess_only {
        Goal::Text(TextOptions {
            omits_line_markers: flags.preprocessor.no_line_markers,
            keeps_definitions: flags.preprocessor.keep_definitions,
            is_only_macros: flags.preprocessor.only_macros,
        })
    } else if flags.features.iter().any(|feature| feature == "syntax-only") {
        Goal::Check
    } else if let Some(form) = flags.emit.or(flags.assembly_only.then_some(Emit::Asm)) {
        Goal::Listing(form)
    } else if flags.compile_only {
        Goal::Objects
    } else {
        Goal::Program
    }
}
