//! The flags of the commands that build nothing: `jibc opt` and `jibc profile`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::OptimizerFlags;

#[derive(Args)]
#[allow(rustdoc::invalid_html_tags, reason = "the comments are the help, where `<` is text")]
pub struct OptFlags {
    /// IR in LLVM's text form; - is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    pub input: PathBuf,
    /// The passes to run, such as sroa,jump-threading or default<O2>
    #[arg(short = 'p', long, value_name = "LIST")]
    pub passes: Vec<String>,
    /// The same as --passes=default<OLEVEL>
    #[arg(short = 'O', value_name = "LEVEL")]
    pub level: Option<u8>,
    /// Write the IR to FILE
    #[arg(short = 'o', value_name = "FILE", default_value = "-")]
    pub output: PathBuf,
    /// Write no IR
    #[arg(long)]
    pub disable_output: bool,
    /// Write each check as one line, and no positions
    #[arg(long)]
    pub brief: bool,
    /// List the passes and their thresholds, each of which is a flag too
    #[arg(long)]
    pub print_passes: bool,
    #[command(flatten)]
    pub optimizer: OptimizerFlags,
    /// Write a stand-alone function for each fold of constraint-elimination to FILE
    #[arg(long, value_name = "FILE")]
    pub reproducers: Option<PathBuf>,
    /// Count what each pass did
    #[arg(long)]
    pub stats: bool,
    /// Time each pass, with those that it runs
    #[arg(long)]
    pub time_passes: bool,
    /// Print each function after these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    pub print_after: Vec<String>,
    /// Print each function after every pass
    #[arg(long)]
    pub print_after_all: bool,
    /// Print each function after every pass that changed it
    #[arg(long)]
    pub print_changed: bool,
    /// Print only these functions
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub filter_print_funcs: Vec<String>,
    /// Use N threads rather than all cores
    #[arg(short = 'j', long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// The output is always text.
    #[arg(short = 'S', hide = true)]
    text: bool,
}

/// What can be done with profiles.
#[derive(Subcommand)]
pub enum ProfileCommand {
    /// List the functions by heat, with their entry counts, and the hottest lines
    Show {
        /// The profile
        #[arg(value_name = "FILE", default_value = crate::settings::DEFAULT_PROFILE)]
        profile: PathBuf,
        /// List only the N hottest functions
        #[arg(long, value_name = "N")]
        top: Option<usize>,
        /// Sources and their flags, to see how much of the profile still matches them
        #[arg(last = true, value_name = "BUILD")]
        build: Vec<OsString>,
    },
    /// Add up profiles
    Merge {
        /// The profiles
        #[arg(value_name = "FILE", required_unless_present = "weighted")]
        profiles: Vec<PathBuf>,
        /// A profile whose counts are multiplied by WEIGHT
        #[arg(long, value_name = "WEIGHT,FILE", alias = "weighted-input")]
        weighted: Vec<String>,
        /// Write the sum to OUT, which may be one of the profiles
        #[arg(short = 'o', long, value_name = "OUT")]
        output: PathBuf,
    },
}
