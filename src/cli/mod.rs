//! The command line, from which the help, the completions and the manual page are made too.

mod flags;
mod rewrite;
mod tools;

use std::ffi::OsString;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use flags::{
    BuildFlags, DependencyFlags, Emit, Flags, OptimizerFlags, Ordered, RemarkFlags, RemarkFormat,
    RemarkKind,
};
pub use tools::{OptFlags, ProfileCommand};

const EXAMPLES: &str = "\
The usual flags of cc work too, among them -std=, -Wall, -Werror, -fPIC, -shared,
-static, -pthread, -include, -isystem, -MD, -Wl, and @FILE.

Examples:
  jibc run sieve.c -- 1000               build with checks at -O2, and run
  jibc -O2 -g main.c util.c -o app -lm   build as cc would
  jibc pgo app.c -o app -- input.txt     train on an input, and rebuild
  make CC=jibc                           build an existing project";

/// A compiler for checked C that proves most of its checks away
#[derive(Parser)]
#[command(name = "jibc", version, after_help = EXAMPLES)]
#[command(args_conflicts_with_subcommands = true, args_override_self = true)]
#[command(disable_help_subcommand = true, disable_version_flag = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub build: BuildFlags,
}

/// What `jibc` does besides standing in for `cc`.
#[derive(Subcommand)]
pub enum Command {
    /// Build at -O2 and run
    Run {
        #[command(flatten)]
        build: BuildFlags,
        /// The program's arguments
        #[arg(last = true, value_name = "ARGS")]
        arguments: Vec<OsString>,
    },
    /// Build with counters, train, and build again at -O2 with the profile
    Pgo {
        #[command(flatten)]
        build: BuildFlags,
        /// Train with a shell command that runs the output; may be repeated
        #[arg(long, value_name = "COMMAND")]
        train: Vec<OsString>,
        /// The arguments to train with
        #[arg(last = true, value_name = "ARGS")]
        arguments: Vec<OsString>,
    },
    /// Show or merge profiles
    #[command(subcommand)]
    Profile(ProfileCommand),
    /// Run passes on IR, like LLVM's opt
    Opt(OptFlags),
    /// Write a page, report.html by default, that shows what the optimiser did
    Report {
        #[command(flatten)]
        build: BuildFlags,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page, in roff
    Man,
}

/// Reads the arguments after the program's name. `--help` or a usage error ends the process here.
pub fn parse(arguments: Vec<OsString>) -> Result<Cli> {
    let definition = Cli::command();
    let arguments = rewrite::rewrite(arguments, &definition)?;
    let arguments = std::iter::once("jibc".into()).chain(arguments);
    let parsed = definition.try_get_matches_from(arguments);
    match parsed.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => Ok(cli),
        Err(error) => {
            _ = error.print();
            // Like cc, and unlike clap, fail with 1.
            std::process::exit(error.use_stderr().into())
        }
    }
}
