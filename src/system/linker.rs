//! Links through the system's C compiler, which knows where the start files and libraries are.

use std::ffi::{CString, OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::{emulator, output};
use crate::settings::{Input, Settings};

/// Names the driver to link with.
const DRIVER_VARIABLE: &str = "JIB_LINKER";
/// Set for the driver, so that a `cc` which turns out to be jibc does not call itself for ever.
const NESTED_VARIABLE: &str = "JIB_IS_LINKING";

/// Flags that bring in no code but the C library's, and that export nothing.
const CLOSED_FLAGS: &[&str] =
    &["-lm", "-lc", "-lpthread", "-pthread", "-ldl", "-lrt", "-pie", "-no-pie", "-s"];

/// Options of the linker that change which definition a name means.
const REBINDING_OPTIONS: &[&str] = &["wrap", "defsym", "allow-multiple-definition", "muldefs"];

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
    if is_closed(settings) {
        command.arg("-static-libgcc");
    }
    output::replace(program, |draft| run(command.arg("-o").arg(draft)))
}

/// Lets the driver answer a question such as `-print-search-dirs`.
pub fn ask(settings: &Settings, question: &OsStr) -> Result<()> {
    run(driver(settings)?.arg(question))
}

/// Whether the linker may bind names in its own way, and so must see each source's object.
pub fn rebinds_names(settings: &Settings) -> bool {
    let rebinds = |word: &str| {
        let option = word.strip_prefix("-z").unwrap_or(word).trim_start_matches('-');
        // The linker's own response file may hold any option.
        word.starts_with('@')
            || option.split('=').next().is_some_and(|name| REBINDING_OPTIONS.contains(&name))
    };
    settings.inputs.iter().any(|input| {
        matches!(input, Input::LinkerFlag(flag) if flag.to_string_lossy().split(',').any(rebinds))
    })
}

/// If the sources and the C library are the whole program, a test of whether anything outside
/// the sources may name a symbol of theirs.
///
/// The C library does name some: a program can replace `malloc`, or define `opterr`. All of those
/// are reserved names or ones that the library itself exports, as the copy on this machine tells.
pub fn outside_names(settings: &Settings) -> Option<impl Fn(&str) -> bool> {
    if !is_closed(settings) {
        return None;
    }
    // SAFETY: loading libm has no effect on this program. A search in it covers libc too.
    let library = unsafe { libc::dlopen(c"libm.so.6".as_ptr(), libc::RTLD_LAZY) };
    (!library.is_null()).then_some(move |name: &str| {
        // SAFETY: the handle is never closed, and the address is not used.
        let is_exported = |name: CString| unsafe { !libc::dlsym(library, name.as_ptr()).is_null() };
        name == "main" || name.starts_with('_') || CString::new(name).map_or(true, is_exported)
    })
}

/// Whether the sources and the system's usual C library are the whole program.
fn is_closed(settings: &Settings) -> bool {
    let adds_nothing = |input: &Input| match input {
        Input::Source(_) => true,
        Input::Object(_) => false,
        Input::LinkerFlag(flag) => CLOSED_FLAGS.iter().any(|closed| flag == closed),
    };
    settings.inputs.iter().all(adds_nothing)
        && settings.preprocessor.sysroot.is_none()
        && std::env::var_os(DRIVER_VARIABLE).is_none()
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

fn run(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let status = command.status().with_context(|| {
        format!("cannot run '{name}', which jibc needs to link; install it, or name another in {DRIVER_VARIABLE}")
    })?;
    ensure!(status.success(), "linking with '{name}' failed ({status})");
    Ok(())
}
