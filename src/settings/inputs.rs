//! Sorts the files of a command into sources and the linker's inputs.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Goal;
use crate::cli::{BuildFlags, Ordered};

/// Something that takes part in the link, where order matters.
#[derive(Clone)]
pub enum Input {
    Source(Source),
    /// An object, a library or a linker script.
    Object(PathBuf),
    LinkerFlag(OsString),
}

/// A file to compile.
#[derive(Clone)]
pub struct Source {
    pub path: PathBuf,
    pub language: Language,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    PreprocessedC,
    Ir,
}

impl Input {
    /// The file, if this is one.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Source(Source { path, .. }) | Self::Object(path) => Some(path),
            Self::LinkerFlag(_) => None,
        }
    }

    /// Whether a command with only this input has something to do, as with `-Wl,--version`.
    pub fn is_work(&self) -> bool {
        let Self::LinkerFlag(flag) = self else { return true };
        ["-l", "-Wl,", "-Xlinker"].iter().any(|start| flag.to_string_lossy().starts_with(start))
    }
}

impl Source {
    /// Whether this is `-`.
    pub fn is_standard_input(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    /// The name in the working directory of a file that is made from this one.
    pub fn derived_name(&self, extension: &str) -> PathBuf {
        Path::new(self.path.file_name().unwrap_or_default()).with_extension(extension)
    }
}

pub fn classify(build: &BuildFlags, goal: Goal) -> Result<Vec<Input>> {
    let flag =
        |name: &str, value: &OsStr| Input::LinkerFlag([name.as_ref(), value].join(OsStr::new("")));
    let mut inputs: Vec<_> =
        build.flags.library_directories.iter().map(|path| flag("-L", path.as_os_str())).collect();
    let mut chosen = None;
    for item in &build.ordered {
        match item {
            Ordered::Language(name) => chosen = named_language(&name.to_string_lossy(), goal)?,
            Ordered::Library(name) => inputs.push(flag("-l", name)),
            Ordered::Linker(text) => inputs.push(flag("", text)),
            Ordered::File(path) => {
                let path = PathBuf::from(path);
                let language = if chosen.is_some() { chosen } else { language_of(&path, goal)? };
                inputs.push(match language {
                    Some(language) => Input::Source(Source { path, language }),
                    None => Input::Object(path),
                });
            }
            Ordered::Define(_) | Ordered::Undefine(_) => {}
        }
    }
    Ok(inputs)
}

fn named_language(name: &str, goal: Goal) -> Result<Option<Language>> {
    Ok(Some(match name {
        "none" => return Ok(None),
        "c" => Language::C,
        "c-header" if makes_no_code(goal) => Language::C,
        "cpp-output" => Language::PreprocessedC,
        "ir" => Language::Ir,
        _ => bail!("'-x {name}' is not supported; Jib compiles c, cpp-output and ir"),
    }))
}

fn language_of(path: &Path, goal: Goal) -> Result<Option<Language>> {
    let other = match path.extension().and_then(OsStr::to_str).unwrap_or_default() {
        "c" => return Ok(Some(Language::C)),
        "i" => return Ok(Some(Language::PreprocessedC)),
        "ll" => return Ok(Some(Language::Ir)),
        "h" if makes_no_code(goal) => return Ok(Some(Language::C)),
        "h" => "a header; compile the sources that include it",
        "s" | "S" | "sx" => "assembly, which Jib does not assemble; build it with 'cc -c'",
        "cc" | "cpp" | "cxx" | "c++" | "C" | "hpp" | "ii" | "m" | "mm" => "not C",
        _ => return Ok((path.as_os_str() == "-").then_some(Language::C)),
    };
    bail!("'{}' is {other}", path.display())
}

fn makes_no_code(goal: Goal) -> bool {
    matches!(goal, Goal::Dependencies | Goal::Text(_) | Goal::Check)
}
