//! `jibc man`: one page for all commands, since one binary is all that is installed.

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use crate::cli::Cli;
use crate::system::output;

pub fn execute() -> Result<()> {
    let (root, mut page) = (Cli::command(), Vec::new());
    let man = Man::new(root.clone()).manual("Jib manual");
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    let mut synopsis = Roff::new();
    synopsis
        .control("SH", ["SYNOPSIS"])
        .text([bold("jibc"), roman(" [COMMAND] [OPTIONS] FILE...")]);
    synopsis.to_writer(&mut page)?;
    man.render_options_section(&mut page)?;
    let mut closing = Roff::new();
    closing.control("PP", []).control("nf", []);
    closing.text([roman(root.get_after_help().unwrap_or_default().to_string())]);
    closing.control("fi", []).control("SH", ["COMMANDS"]).to_writer(&mut page)?;
    describe_commands("jibc", &root, &root, &mut page)?;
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

        let flags = command.get_arguments().filter(is_own);
        let mut list = Vec::new();
        Man::new(Command::new("jibc").disable_help_flag(true).args(flags))
            .render_options_section(&mut list)?;
        page.extend(String::from_utf8(list)?.replace(".SH OPTIONS\n", "").bytes());
    }
    Ok(())
}
