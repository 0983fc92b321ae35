//! Reads the files that are compiled; `-` is standard input.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use jib_frontend::syntax::SourceFile;
use jib_ir::{Arch, Module, text};

/// The text of a file.
pub fn read(path: &Path) -> Result<SourceFile> {
    let file = if path.as_os_str() == "-" {
        SourceFile::read("<stdin>", std::io::stdin().lock(), 0)
    } else {
        File::open(path).and_then(|file| SourceFile::read(path, &file, file.metadata()?.len()))
    };
    file.with_context(|| format!("cannot read '{}'", path.display()))
}

/// The module that a file of IR spells, which is to be compiled for `arch` if one is given.
pub fn read_ir(path: &Path, arch: Option<Arch>) -> Result<Module> {
    let file = read(path)?;
    let (name, bytes) = (file.path().display(), file.text());
    ensure!(!bytes.starts_with(b"BC\xc0\xde"), "'{name}' is bitcode; llvm-dis turns it into text");
    let ir = String::from_utf8_lossy(bytes);
    let module = arch.map_or_else(|| text::read(&ir), |arch| text::read_for(&ir, arch));
    module.map_err(|error| anyhow!("{name}:{error}"))
}
