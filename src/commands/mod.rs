//! One module for each thing that `jibc` can be asked to do.

mod cc;
mod man;
mod opt;
mod pgo;
mod profile;
mod query;
mod report;
mod run;

use anyhow::Result;
use clap::CommandFactory;

use crate::cli::{Cli, Command};
use crate::system::output;

/// Does what the command line says.
pub fn dispatch(cli: Cli) -> Result<()> {
    match cli.command {
        None => cc::execute(&cli.build),
        Some(Command::Run { build, arguments }) => run::execute(&build, &arguments),
        Some(Command::Pgo { build, train, arguments }) => pgo::execute(&build, &train, &arguments),
        Some(Command::Profile(command)) => profile::execute(&command),
        Some(Command::Opt(flags)) => opt::execute(&flags),
        Some(Command::Report { build }) => report::execute(&build),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "jibc", &mut script);
            output::print(&script)
        }
        Some(Command::Man) => man::execute(),
    }
}
