//! What the end-to-end tests and the benchmark share: finding tools and running programs.

mod libraries;
mod process;
mod target;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

pub use libraries::Library;
pub use process::{Outcome, Run};
pub use target::Target;

/// The root of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The compiler under test: the setting `JIB_JIBC`, or else the one that Cargo built.
pub fn jibc_path() -> PathBuf {
    env::var_os("JIB_JIBC").map_or_else(|| env!("CARGO_BIN_EXE_jibc").into(), PathBuf::from)
}

/// A command that starts the compiler under test.
pub fn jibc() -> Command {
    Command::new(jibc_path())
}

/// The setting that says where a tool is, such as `JIB_CLANG_22` for `clang-22`.
pub fn setting_for(tool: &str) -> String {
    format!("JIB_{}", tool.to_uppercase().replace('-', "_"))
}

/// Where a tool is, by its [setting](setting_for) or else on `PATH`.
pub fn find_tool(name: &str) -> Option<PathBuf> {
    env::var_os(setting_for(name)).map(PathBuf::from).or_else(|| which::which(name).ok())
}

/// A command that starts a tool.
///
/// # Panics
/// If the tool is missing, so that no test passes for lack of one.
pub fn tool(name: &str) -> Command {
    Command::new(find_tool(name).unwrap_or_else(|| {
        panic!("{name} is not on PATH: run tests/run to install it, or set {}", setting_for(name))
    }))
}

/// The files under a folder whose names have just this extension, sorted. Files such as
/// `sum.helper.c` belong to another one and are left out.
pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{folder:?}: {error}"));
    let mut files = Vec::new();
    for path in entries.map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_string_lossy();
        if path.is_dir() {
            files.extend(files_under(&path, extension));
        } else if name.split_once('.').is_some_and(|(_, rest)| rest == extension) {
            files.push(path);
        }
    }
    files.sort();
    files
}

/// The text after `// key:` on each line of a source that starts so.
pub fn directives<'a>(source: &'a str, key: &str) -> impl Iterator<Item = &'a str> {
    source.lines().filter_map(move |line| {
        let text = line.trim_start().strip_prefix("// ")?.strip_prefix(key)?.strip_prefix(':')?;
        Some(text.strip_prefix(' ').unwrap_or(text))
    })
}

/// The words of all [`directives`] with a key.
pub fn directive_words<'a>(source: &'a str, key: &str) -> Vec<&'a str> {
    directives(source, key).flat_map(str::split_whitespace).collect()
}
