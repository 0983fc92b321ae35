//! `jibc pgo`: instruments, trains and rebuilds.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::run::runnable_settings;
use crate::cli::BuildFlags;
use crate::settings::{DEFAULT_PROFILE, Profiling};
use crate::system::{cleanup, emulator, output};
use crate::{compile, messages};

pub fn execute(build: &BuildFlags, scripts: &[OsString], arguments: &[OsString]) -> Result<()> {
    let mut settings = runnable_settings(build)?;
    ensure!(
        scripts.is_empty() || arguments.is_empty(),
        "give either arguments or '--train', not both"
    );
    ensure!(
        settings.sources().iter().all(|source| !source.is_standard_input()),
        "'jibc pgo' builds twice, so it cannot read a source from standard input"
    );
    let program = Path::new(".").join(settings.output.get_or_insert("a.out".into()));
    settings.check_outputs()?;
    let scratch = cleanup::scratch_directory()?;
    let profile = match &settings.profiling {
        Some(Profiling::Generate(path) | Profiling::Use(path)) => std::path::absolute(path)?,
        None => std::path::absolute(scratch.join(DEFAULT_PROFILE))?,
    };
    let with_profiling = |profiling, output: &Path| {
        let mut step = settings.clone();
        (step.profiling, step.output) = (Some(profiling), Some(output.into()));
        step
    };

    messages::print("jibc pgo: [1/3] building with counters\n");
    let instrumented = scratch.join(program.file_name().context("the output has no name")?);
    let mut first = with_profiling(Profiling::Generate(profile.clone()), &instrumented);
    // Whatever there is to say about the sources, the second build says.
    (first.warnings.is_silent, first.remarks.remarks) = (true, None);
    compile::build(&first)?;

    if scripts.is_empty() {
        train(
            emulator::command(&settings, &instrumented).args(arguments),
            &profile,
            program.as_os_str(),
        )?;
    } else {
        stand_in(&instrumented, &program)?;
        for script in scripts {
            train(Command::new("sh").arg("-c").arg(script), &profile, script)?;
        }
        cleanup::put_back();
    }
    ensure!(profile.exists(), "the training never ran '{}'", program.display());

    messages::print("jibc pgo: [3/3] building with the profile\n");
    compile::build(&with_profiling(Profiling::Use(profile), &program))
}

fn train(command: &mut Command, profile: &Path, name: &OsStr) -> Result<()> {
    messages::print(&format!("jibc pgo: [2/3] training: {}\n", name.display()));
    let status = command.env("JIB_PROFILE_FILE", profile).status();
    let status =
        status.with_context(|| format!("cannot run '{}'", command.get_program().display()))?;
    ensure!(
        status.success(),
        "the training failed ({status}); to accept that, use --train 'COMMAND || true'"
    );
    Ok(())
}

/// Puts the instrumented program where a training script expects the real one, for the time being.
fn stand_in(instrumented: &Path, path: &Path) -> Result<()> {
    let failure = || format!("cannot write '{}'", path.display());
    ensure!(!path.exists() || path.is_file(), "'{}' is no regular file", path.display());
    cleanup::set_aside(path).with_context(failure)?;
    output::replace(path, |draft| {
        std::fs::copy(instrumented, draft).map(drop).with_context(failure)
    })
}
