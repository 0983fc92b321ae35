//! The questions that build systems ask a compiler about itself.

use std::os::unix::ffi::OsStrExt;

use anyhow::Result;

use crate::cli::Flags;
use crate::messages;
use crate::settings::Settings;
use crate::system::{linker, output};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Answers the question in `flags`, and tells whether there was one.
pub fn answer(flags: &Flags, settings: &Settings) -> Result<bool> {
    let (queries, triple) = (&flags.queries, settings.preprocessor.architecture.triple());
    let answer = if flags.version {
        format!("jibc {VERSION}\nTarget: {triple}\n").into()
    } else if queries.dumpversion {
        format!("{VERSION}\n").into()
    } else if queries.dumpmachine {
        format!("{triple}\n").into()
    } else if queries.print_sysroot {
        flags
            .sysroot
            .as_ref()
            .map_or(Vec::new(), |root| [root.as_os_str().as_bytes(), b"\n"].concat())
    } else if let Some(question) = &queries.ask_linker {
        return linker::ask(settings, question).map(|()| true);
    } else {
        return Ok(false);
    };
    output::print(&answer).map(|()| true)
}

/// What `-v` prints, in the words of gcc, for which CMake and others search.
pub fn describe(settings: &Settings) {
    let triple = settings.preprocessor.architecture.triple();
    let mut text = format!("jibc version {VERSION}\nTarget: {triple}\nThread model: posix\n");
    if !settings.sources().is_empty() {
        text += "#include \"...\" search starts here:\n#include <...> search starts here:\n";
        for directory in settings.preprocessor.include_directories() {
            text += &format!(" {}\n", directory.display());
        }
        text += "End of search list.\n";
    }
    messages::print(&text);
}
