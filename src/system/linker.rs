//! Links through the system's C compiler, which knows where the start files and libraries are.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, anyhow, ensure};

use super::{emulator, link_hints, linkage, output};
use crate::settings::{Input, Settings};

/// Names the driver to link with.
pub(super) const DRIVER_VARIABLE: &str = "JIB_LINKER";
/// Set for the driver, so that a `cc` which turns out to be jibc does not call itself for ever.
const NESTED_VARIABLE: &str = "JIB_IS_LINKING";

/// Names a missing object before the sources are compiled in vain.
pub fn check_objects(settings: &Settings) -> Result<()> {
    settings.objects().try_for_each(|path| {
        path.metadata().map(drop).map_err(|error| {
            let hint = link_hints::for_missing(settings, path);
            anyhow!("cannot read '{}': {error}{}", path.display(), on_its_own_line(hint))
        })
    })
}

/// Links `objects`, which stand for the first sources, with the other inputs.
pub fn link(settings: &Settings, objects: &[PathBuf], program: &Path) -> Result<()> {
    let mut objects = objects.iter();
    let mut command = driver(settings)?;
    if settings.is_verbose {
        command.arg("-v");
    }
    for input in &settings.inputs {
        match input {
            Input::Source(_) => command.args(objects.next()),
            // A name must not be taken for a flag or a response file.
            Input::Object(path) if path.to_string_lossy().starts_with(['-', '@']) => {
                command.arg(Path::new(".").join(path))
            }
            Input::Object(path) => command.arg(path),
            Input::LinkerFlag(flag) => command.arg(flag),
        };
    }
    if settings.is_run_at_once {
        command.args(["-Wl,--as-needed", "-lm"]);
    }
    // Our code needs nothing of the shared libgcc, and reading it is a quarter of a small link.
    if linkage::is_closed(settings) {
        command.arg("-static-libgcc");
    }
    output::replace(program, |draft| run(settings, command.arg("-o").arg(draft)))
}

/// Lets the driver answer a question such as `-print-search-dirs`.
pub fn ask(settings: &Settings, question: &OsStr) -> Result<()> {
    run(settings, driver(settings)?.arg(question))
}

fn driver(settings: &Settings) -> Result<Command> {
    let architecture = settings.preprocessor.architecture;
    ensure!(
        std::env::var_os(NESTED_VARIABLE).is_none(),
        "jibc links through 'cc', which is jibc itself here; set {DRIVER_VARIABLE} to gcc or clang"
    );
    let mut command = Command::new(std::env::var_os(DRIVER_VARIABLE).unwrap_or_else(|| {
        if emulator::is_needed(architecture) {
            format!("{}-gcc", architecture.triple()).into()
        } else {
            OsString::from("cc")
        }
    }));
    command.env(NESTED_VARIABLE, "1");
    if let Some(root) = &settings.preprocessor.sysroot {
        command.arg("--sysroot").arg(root);
    }
    Ok(command)
}

fn run(settings: &Settings, command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    command.stdin(Stdio::inherit()).stdout(Stdio::inherit());
    let Output { status, stderr, .. } = command.output().with_context(|| {
        format!(
            "cannot run '{name}', which jibc needs to link; \
             install it, or name another in {DRIVER_VARIABLE}"
        )
    })?;
    _ = std::io::stderr().write_all(&stderr);
    ensure!(
        status.success(),
        "linking with '{name}' failed ({status}){}",
        on_its_own_line(link_hints::for_failure(settings, &String::from_utf8_lossy(&stderr)))
    );
    Ok(())
}

fn on_its_own_line(hint: Option<String>) -> String {
    hint.map(|hint| format!("\n  {hint}")).unwrap_or_default()
}
