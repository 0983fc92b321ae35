//! Guesses the slip behind a link that failed.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use clap::CommandFactory;

use super::linkage;
use crate::cli::Cli;
use crate::settings::Settings;

const ARGUMENTS: &str = "the program's arguments go after '--'";

/// Why a word that was taken for an object names no file.
pub(super) fn for_missing(settings: &Settings, path: &Path) -> Option<String> {
    if settings.remarks.remarks.is_some() && path == "json" {
        return Some("that format is spelt '--remarks=json'".into());
    }
    if settings.is_run_at_once {
        return Some(ARGUMENTS.into());
    }
    let word = path.to_str().filter(|word| word.chars().all(|c| c.is_ascii_alphabetic()))?;
    Some(match Cli::command().find_subcommand(word) {
        Some(_) => format!("a command goes before all flags: 'jibc {word} ...'"),
        None => "it is no command either; 'jibc --help' lists them".into(),
    })
}

/// What to change, given what the linker said.
pub(super) fn for_failure(settings: &Settings, complaints: &str) -> Option<String> {
    let is_blamed = |path: &&Path| complaints.contains(&format!("{}:", path.display()));
    if let Some(path) = settings.objects().filter(is_blamed).find(|path| is_text(path)) {
        let is_argument = settings.is_run_at_once && !settings.sources().is_empty();
        let cure = if is_argument { ARGUMENTS } else { "if it is C, put '-x c' before it" };
        return Some(format!("'{}' went to the linker; {cure}", path.display()));
    }
    let (in_libm, in_libc) = (linkage::exports(c"libm.so.6")?, linkage::exports(c"libc.so.6")?);
    let undefined = complaints.lines().filter(|line| line.contains("undefined"));
    let mut names =
        undefined.filter_map(|line| Some(line.rsplit(' ').next()?.trim_matches(['`', '\''])));
    let name = names.find(|name| in_libm(name) && !in_libc(name))?;
    Some(format!("'{name}' is in the maths library: put '-lm' after the files"))
}

/// Whether a file starts like neither an object nor an archive.
fn is_text(path: &Path) -> bool {
    let mut magic = [0; 4];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut magic));
    read.is_ok() && !matches!(&magic, b"\x7fELF" | b"!<ar" | b"!<th")
}
