//! `jibc man`: one page for all commands, since one binary is all that is installed.

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use crate::cli::Cli;
use crate::system::output;

const DESCRIPTION: &str = "\
jibc compiles C with its array indexing, signed overflow, shifts and division checked at run time. \
A failed check prints its place and its operands, and aborts. An index is checked wherever the \
type states a length; plain pointers and lifetimes are not checked. With -O2 most checks are \
proved away, and --remarks says which remain and what to change. -fno-checks=KINDS turns off some \
of bounds, parameter-bounds, trailing-bounds, overflow, division, shift and unreachable.";

const ENVIRONMENT: &[(&str, &str)] = &[
    ("JIB_LINKER", "The C compiler to link with; the default is cc"),
    ("JIB_PROFILE_FILE", "Where a program that was built with counters writes them"),
    ("CPATH, C_INCLUDE_PATH", "More directories, as with -I and -isystem"),
    ("SOURCE_DATE_EPOCH", "The time for __DATE__ and __TIME__"),
    ("TMPDIR", "Where objects wait for the linker"),
];

const EXIT_STATUS: &str =
    "0 on success, 1 for an error in the program or the command, and 4 for a bug in jibc.";

pub fn execute() -> Result<()> {
    let (root, mut page) = (Cli::command(), Vec::new());
    let man = Man::new(root.clone()).manual("Jib manual");
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    let mut synopsis = Roff::new();
    synopsis
        .control("SH", ["SYNOPSIS"])
        .text([bold("jibc"), roman(" [COMMAND] [OPTIONS] FILE...")])
        .control("SH", ["DESCRIPTION"])
        .text([roman(DESCRIPTION)])
        .control("PP", [])
        .control("nf", [])
        .text([roman(root.get_after_help().unwrap_or_default().to_string())])
        .control("fi", []);
    synopsis.to_writer(&mut page)?;
    man.render_options_section(&mut page)?;
    Roff::new().control("SH", ["COMMANDS"]).to_writer(&mut page)?;
    describe_commands("jibc", &root, &root, &mut page)?;
    let mut ending = Roff::new();
    ending.control("SH", ["ENVIRONMENT"]);
    for &(name, meaning) in ENVIRONMENT {
        ending.control("TP", []).text([bold(name)]).text([roman(meaning)]);
    }
    ending.control("SH", ["EXIT STATUS"]).text([roman(EXIT_STATUS)]).to_writer(&mut page)?;
    output::print(&page)
}

/// Adds a subsection for each command below `parent`, with the flags that `root` lacks.
fn describe_commands(
    prefix: &str,
    parent: &Command,
    root: &Command,
    page: &mut Vec<u8>,
) -> Result<()> {
    for command in parent.get_subcommands() {
        let name = format!("{prefix} {}", command.get_name());
        if command.has_subcommands() {
            describe_commands(&name, command, root, page)?;
            continue;
        }
        let builds = command.get_arguments().count() >= root.get_arguments().count();
        let is_own = |flag: &&clap::Arg| {
            !builds || root.get_arguments().all(|shared| shared.get_id() != flag.get_id())
        };
        let about = command.get_about().unwrap_or_default();
        let shared = if builds { " It takes the options above." } else { "" };
        let mut heading = Roff::new();
        heading
            .control("SS", [&*name])
            .text([roman(format!("{about}.{shared}"))])
            .to_writer(page)?;

        // A heading among the flags would end the section.
        let flags = command.get_arguments().filter(is_own);
        let flags = flags.map(|flag| flag.clone().help_heading(None));
        let mut list = Vec::new();
        Man::new(Command::new("jibc").disable_help_flag(true).args(flags))
            .render_options_section(&mut list)?;
        page.extend(String::from_utf8(list)?.replace(".SH OPTIONS\n", "").bytes());
    }
    Ok(())
}
