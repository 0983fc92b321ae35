//! Programs from Csmith, which have no undefined behaviour once signed overflow wraps.

use std::path::Path;

use crate::support::{Run, tool};

/// Where Debian puts `csmith.h`, unless the setting `JIB_CSMITH_INCLUDE` says otherwise.
const HEADERS: &str = "/usr/include/csmith";

/// What every compiler needs for these programs.
pub fn flags() -> Vec<String> {
    let headers = std::env::var("JIB_CSMITH_INCLUDE").unwrap_or(HEADERS.into());
    ["-w", "-fwrapv", "-fsigned-char", "-I", &headers].map(String::from).into()
}

/// Csmith leaves a file in its working folder, so it is given one.
pub fn source(seed: u64, folder: &Path) -> Result<String, String> {
    let functions = (2 + seed % 5).to_string();
    let mut command = tool("csmith");
    command.current_dir(folder).args([
        "--quiet",
        "--seed",
        &seed.to_string(),
        "--max-funcs",
        &functions,
    ]);
    Ok(command.succeed()?.stdout)
}
