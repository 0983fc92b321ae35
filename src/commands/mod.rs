//! One module for each thing that `jibc` can be asked to do.

mod cc;
mod completions;
mod man;
mod opt;
mod pgo;
mod profile;
mod query;
mod report;
mod run;

use anyhow::Result;

use crate::cli::{Cli, Command};

/// Does what the command line says.
pub fn dispatch(cli: Cli) -> Result<()> {
    match cli.command {
        None => cc::execute(&cli.build),
        Some(Command::Run { build, arguments }) => run::execute(&build, &arguments),
        Some(Command::Pgo { build, train, arguments }) => pgo::execute(&build, &train, &arguments),
        Some(Command::Profile(command)) => profile::execute(&command),
        Some(Command::Opt(flags)) => opt::execute(&flags),
        Some(Command::Report { build }) => report::execute(&build),
        Some(Command::Completions { shell }) => completions::execute(shell),
        Some(Command::Man) => man::execute(),
    }
}
