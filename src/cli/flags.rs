//! The flags of a build, as they are written. [`crate::settings`] gives them their meaning.
//!
//! The long names of `cc`'s words, such as `-isystem`, are hidden: clap would show two dashes.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::ArgPredicate;
use clap::{ArgMatches, Args, FromArgMatches, ValueEnum, ValueHint};

/// The flags of a build, with the order of those whose order matters.
#[derive(Clone)]
pub struct BuildFlags {
    pub flags: Box<Flags>,
    pub ordered: Vec<Ordered>,
}

/// An argument whose place among those of other kinds matters.
#[derive(Clone)]
pub enum Ordered {
    File(OsString),
    Language(OsString),
    Library(OsString),
    Linker(OsString),
    Define(OsString),
    Undefine(OsString),
}

/// A form of the program that can be printed.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    Ir,
    Clif,
    Asm,
}

#[derive(Args, Clone)]
pub struct Flags {
    /// C sources, objects and libraries; - is standard input
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    files: Vec<OsString>,
    /// Write the result to FILE
    #[arg(short = 'o', value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Compile to objects, and do not link
    #[arg(short = 'c')]
    pub compile_only: bool,
    /// Only preprocess
    #[arg(short = 'E')]
    pub preprocess_only: bool,
    /// -O0 (the default), -O2, or -Os for size; -O1 and -O3 are the same as -O2
    #[arg(short = 'O', value_name = "LEVEL")]
    pub level: Option<String>,
    /// Write debugging information
    #[arg(short = 'g', overrides_with = "no_debug")]
    pub debug: bool,
    /// Look for headers in DIR
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub include_directories: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<OsString>,
    /// Link with a library
    #[arg(short = 'l', value_name = "NAME")]
    libraries: Vec<OsString>,
    /// Look for libraries in DIR
    #[arg(short = 'L', value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub library_directories: Vec<PathBuf>,
    /// -fno-checks[=KINDS], -fwrapv, -fprofile-generate, -fprofile-use, -ftime-report, ...
    #[arg(short = 'f', value_name = "FEATURE")]
    pub features: Vec<String>,
    /// -march=x86-64 (the default), x86-64-v2, x86-64-v3 or native
    #[arg(short = 'm', value_name = "MACHINE")]
    pub machine: Vec<String>,
    /// x86_64-linux-gnu or aarch64-linux-gnu
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    /// Print a form of the program instead of building it
    #[arg(long, value_name = "FORM")]
    pub emit: Option<Emit>,
    #[command(flatten)]
    pub remarks: RemarkFlags,
    /// Use N threads rather than all cores, or make's free slots
    #[arg(short = 'j', long, value_name = "N")]
    pub jobs: Option<std::num::NonZeroUsize>,
    /// Print the version, the header search path and the link command
    #[arg(short = 'v', long)]
    pub verbose: bool,
    /// Print the version
    #[arg(long)]
    pub version: bool,

    #[arg(short = 'S', hide = true)]
    pub assembly_only: bool,
    #[arg(long = "g0", hide = true)]
    no_debug: bool,
    #[arg(short = 'x', hide = true)]
    languages: Vec<OsString>,
    #[arg(long = "std", hide = true)]
    pub standard: Option<String>,
    #[arg(short = 'W', hide = true)]
    pub warnings: Vec<String>,
    #[arg(short = 'w', hide = true)]
    pub no_warnings: bool,
    #[arg(long, hide = true)]
    pub pthread: bool,
    #[arg(long, hide = true)]
    pub sysroot: Option<PathBuf>,
    #[command(flatten)]
    pub preprocessor: PreprocessorFlags,
    #[command(flatten)]
    pub dependencies: DependencyFlags,
    #[command(flatten)]
    pub queries: QueryFlags,
    #[command(flatten)]
    pub optimizer: OptimizerFlags,
    /// A flag of `cc` that is accepted with a warning.
    #[arg(long, hide = true)]
    pub without_effect: Vec<String>,
    /// An argument for the driver that links.
    #[arg(long = "link-with", hide = true)]
    linker: Vec<OsString>,
}

#[derive(Args, Clone)]
pub struct PreprocessorFlags {
    #[arg(short = 'U', hide = true)]
    undefines: Vec<OsString>,
    #[arg(long, hide = true)]
    pub include: Vec<PathBuf>,
    #[arg(long, hide = true)]
    pub isystem: Vec<PathBuf>,
    #[arg(long, hide = true)]
    pub iquote: Vec<PathBuf>,
    #[arg(long, hide = true)]
    pub idirafter: Vec<PathBuf>,
    #[arg(long, hide = true)]
    pub nostdinc: bool,
    #[arg(short = 'P', hide = true)]
    pub no_line_markers: bool,
    #[arg(long = "dM", hide = true)]
    pub only_macros: bool,
    #[arg(long = "dD", hide = true)]
    pub keep_definitions: bool,
}

#[derive(Args, Clone)]
pub struct DependencyFlags {
    #[arg(short = 'M', hide = true)]
    pub only: bool,
    #[arg(long = "MM", hide = true)]
    pub only_user: bool,
    #[arg(long = "MD", hide = true)]
    pub also: bool,
    #[arg(long = "MMD", hide = true)]
    pub also_user: bool,
    #[arg(long = "MF", hide = true)]
    pub file: Option<PathBuf>,
    #[arg(long = "MT", hide = true)]
    pub targets: Vec<OsString>,
    #[arg(long = "MQ", hide = true)]
    pub quoted_targets: Vec<PathBuf>,
    #[arg(long = "MP", hide = true)]
    pub phony_targets: bool,
    #[arg(long = "MG", hide = true)]
    pub generated: bool,
}

#[derive(Args, Clone)]
pub struct QueryFlags {
    #[arg(long, hide = true, alias = "print-multiarch")]
    pub dumpmachine: bool,
    #[arg(long, hide = true, alias = "dumpfullversion")]
    pub dumpversion: bool,
    #[arg(long, hide = true)]
    pub print_sysroot: bool,
    /// A question about the system's libraries and tools, for the driver that links.
    #[arg(long, hide = true)]
    pub ask_linker: Option<OsString>,
}

/// Each of these asks for remarks too.
const FILTERS: [&str; 4] = ["remarks_function", "remarks_pass", "remarks_kind", "remarks_top"];

#[derive(Args, Clone)]
pub struct RemarkFlags {
    /// Say what became of each check, call and loop, hottest first
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "text")]
    #[arg(default_value_ifs = FILTERS.map(|filter| (filter, ArgPredicate::IsPresent, "text")))]
    pub remarks: Option<RemarkFormat>,
    /// Only remarks on these functions
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub remarks_function: Vec<String>,
    /// Only remarks of these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    pub remarks_pass: Vec<String>,
    /// Only remarks of these kinds, such as check-kept,not-vectorized
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    #[arg(hide_possible_values = true)]
    pub remarks_kind: Vec<RemarkKind>,
    /// Only the N hottest remarks
    #[arg(long, value_name = "N")]
    pub remarks_top: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RemarkKind {
    CheckRemoved,
    CheckMoved,
    CheckVectorized,
    CheckKept,
    Inlined,
    Threaded,
    Split,
    Untangled,
    Vectorized,
    NotVectorized,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum RemarkFormat {
    Text,
    Json,
}

const FAULTS: &str = "Finding a fault in the compiler";

#[derive(Args, Clone)]
pub struct OptimizerFlags {
    /// Skip these passes, also within others
    #[arg(long, value_name = "PASSES", value_delimiter = ',', help_heading = FAULTS)]
    pub disable_pass: Vec<String>,
    /// Change a limit of a pass; 'jibc opt --print-passes' lists them
    #[arg(long, value_name = "NAME=N", help_heading = FAULTS)]
    pub threshold: Vec<String>,
    /// Allow only the first N optional rewrites, and name the last
    #[arg(long, value_name = "N", help_heading = FAULTS)]
    pub rewrite_limit: Option<u64>,
    /// Verify the IR and the analyses after each pass
    #[arg(long, help_heading = FAULTS)]
    pub verify_each: bool,
}

impl Args for BuildFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        Flags::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Flags::augment_args_for_update(command)
    }
}

impl FromArgMatches for BuildFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let flags = Flags::from_arg_matches(matches)?;
        let mut ordered = Vec::new();
        let mut add = |id, values: &[OsString], kind: fn(OsString) -> Ordered| {
            let indices = matches.indices_of(id).into_iter().flatten();
            ordered.extend(indices.zip(values.iter().cloned().map(kind)));
        };
        add("files", &flags.files, Ordered::File);
        add("languages", &flags.languages, Ordered::Language);
        add("libraries", &flags.libraries, Ordered::Library);
        add("linker", &flags.linker, Ordered::Linker);
        add("defines", &flags.defines, Ordered::Define);
        add("undefines", &flags.preprocessor.undefines, Ordered::Undefine);
        ordered.sort_by_key(|&(index, _)| index);
        Ok(Self {
            flags: Box::new(flags),
            ordered: ordered.into_iter().map(|(_, item)| item).collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
