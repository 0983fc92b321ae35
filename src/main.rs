//! The `jibc` command: arguments, jobs, linking and printing.
//!
//! It knows nothing of how anything is compiled, and it is the only crate that prints.

mod cli;
mod commands;
mod compile;
mod internal_error;
mod messages;
mod remarks;
mod report;
mod settings;
mod system;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let arguments = std::env::args_os().skip(1).collect();
    let result = internal_error::catch(|| commands::dispatch(cli::parse(arguments)?));
    system::cleanup::release_all();
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => messages::report_failure(&error),
    }
}
