//! Runs a program that was built for the target, under qemu if that is not this machine.

use std::path::{Path, PathBuf};
use std::process::Command;

use jib_frontend::syntax::preprocess::Architecture;

use crate::settings::Settings;

/// Whether programs for `architecture` need an emulator here.
pub fn is_needed(architecture: Architecture) -> bool {
    Some(architecture) != Architecture::HOST
}

/// The command that starts `program`.
pub fn command(settings: &Settings, program: &Path) -> Command {
    let architecture = settings.preprocessor.architecture;
    if !is_needed(architecture) {
        return Command::new(program);
    }
    let triple = architecture.triple();
    let mut command = Command::new(format!("qemu-{}", triple.trim_end_matches("-linux-gnu")));
    let libraries =
        settings.preprocessor.sysroot.clone().unwrap_or_else(|| PathBuf::from("/usr").join(triple));
    command.arg("-L").arg(libraries).arg(program);
    command
}
