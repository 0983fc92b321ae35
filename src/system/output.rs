//! Writes results so that a file is either whole or as it was, and never one of the inputs.

use std::collections::HashMap;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::cleanup;

/// Writes to standard output. A reader that has seen enough is no error.
pub fn print(bytes: &[u8]) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Makes `bytes` the contents of `path`; `-` is standard output.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if path.as_os_str() == "-" {
        return print(bytes);
    }
    replace(path, |draft| {
        write_in_place(draft, bytes).with_context(|| format!("cannot write '{}'", path.display()))
    })
}

/// Writes a file that nobody else sees yet, or a device.
pub fn write_in_place(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    // Opening a device or a pipe may block, and must stay open to Ctrl-C.
    let create = || std::fs::File::create(path);
    let mut file = if path.exists() { create() } else { cleanup::uninterrupted(create) }?;
    file.write_all(bytes)
}

/// Has `make` write a draft, which then takes the place of `path`.
///
/// The draft has the same name in another directory, since a linker may record the name.
pub fn replace(path: &Path, make: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let failure = || format!("cannot write '{}'", path.display());
    let is_device = path.starts_with("/dev/fd")
        || path.starts_with("/proc")
        || path.parent() == Some(Path::new("/dev"));
    if is_device || path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return make(path);
    }
    let parent =
        path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let draft: PathBuf = cleanup::directory_in(parent)
        .with_context(failure)?
        .join(path.file_name().with_context(failure)?);
    make(&draft)?;
    // A link that only prints the linker's version makes no file.
    if draft.exists() { std::fs::rename(draft, path).with_context(failure) } else { Ok(()) }
}

/// Fails if one of `outputs` is one of `inputs`, under whatever name.
pub fn ensure_distinct<'a>(
    outputs: impl IntoIterator<Item = PathBuf>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    let identity = |path: &Path| {
        let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
        Some((metadata.dev(), metadata.ino()))
    };
    let existing: HashMap<_, _> =
        outputs.into_iter().filter_map(|path| Some((identity(&path)?, path))).collect();
    for input in inputs.into_iter().take_while(|_| !existing.is_empty()) {
        if let Some(output) = identity(input).and_then(|identity| existing.get(&identity)) {
            bail!(
                "the output '{}' would overwrite the input '{}'",
                output.display(),
                input.display()
            );
        }
    }
    Ok(())
}
