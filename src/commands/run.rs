//! `jibc run`: builds a program, and becomes it.

use std::ffi::OsString;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::cli::BuildFlags;
use crate::compile;
use crate::settings::{Goal, Input, Settings};
use crate::system::{cleanup, emulator};

/// The settings of a command that builds a program in order to run it.
pub fn runnable_settings(build: &BuildFlags) -> Result<Settings> {
    let mut settings = Settings::new(build, "2")?;
    ensure!(
        settings.goal == Goal::Program,
        "this command links a program, so it cannot stop at an earlier stage"
    );
    ensure!(settings.inputs.iter().any(Input::is_work), "no input files");
    settings.is_run_at_once = true;
    Ok(settings)
}

pub fn execute(build: &BuildFlags, arguments: &[OsString]) -> Result<()> {
    let mut settings = runnable_settings(build)?;
    let name = settings.sources().first().map_or("a.out".into(), |source| source.derived_name(""));
    let path = match &settings.output {
        Some(path) => Path::new(".").join(path),
        None => cleanup::scratch_directory()?.join("program"),
    };
    settings.output = Some(path.clone());
    compile::build(&settings)?;

    // Replacing this process gives the program its terminal, signals and exit status. The open
    // file outlives its name, so nothing is left to remove afterwards.
    let program = File::open(&path).with_context(|| format!("cannot open '{}'", path.display()))?;
    cleanup::release_all();
    let architecture = settings.preprocessor.architecture;
    if emulator::is_needed(architecture) {
        // SAFETY: the descriptor is open. The emulator opens it after the `exec`.
        unsafe { libc::fcntl(program.as_raw_fd(), libc::F_SETFD, 0) };
    }
    let path = if path.exists() {
        path
    } else {
        PathBuf::from(format!("/proc/self/fd/{}", program.as_raw_fd()))
    };
    let mut command = emulator::command(&settings, &path);
    let error = command.arg0(name).args(arguments).exec();
    Err(error).with_context(|| format!("cannot run '{}'", command.get_program().display()))
}
