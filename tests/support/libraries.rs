//! Real C libraries, fetched as their crates, each with a workload of ours.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::{Run, files_under, root};

/// A library, and the program that exercises it.
pub struct Library {
    pub name: &'static str,
    /// The library's own source files.
    pub sources: Vec<PathBuf>,
    /// What those and the workload are compiled with.
    pub flags: Vec<String>,
}

impl Library {
    /// A workload's arguments for a short run, which trains profiles and serves the tests.
    pub const TRAINING: [&str; 2] = ["1", "2"];

    /// Its arguments for a timed run, on other data.
    pub const TIMING: [&str; 2] = ["7", "20"];

    /// Lua, zlib, bzip2 and SQLite. Cargo downloads them if it has to.
    pub fn all() -> Result<Vec<Self>, String> {
        let metadata = Self::cargo("metadata").arg("--format-version=1").succeed()?.stdout;
        let metadata: Value = serde_json::from_str(&metadata).map_err(|error| error.to_string())?;
        let folder = |package: &str, inside: &str| {
            let packages = metadata["packages"].as_array().unwrap();
            let package = packages.iter().find(|found| found["name"] == package).unwrap();
            Path::new(package["manifest_path"].as_str().unwrap()).with_file_name(inside)
        };
        let zlib = "adler32 crc32 deflate inffast inflate inftrees trees zutil";
        let bzip2 = "blocksort bzlib compress crctable decompress huffman randtable";
        Ok(vec![
            Self::new("lua", &folder("lua-src", "lua-5.4.9"), None, &["-DLUA_USE_LINUX"]),
            Self::new("zlib", &folder("libz-sys", "src/zlib"), Some(zlib), &[]),
            Self::new(
                "bzip2",
                &folder("bzip2-sys", "bzip2-1.0.8"),
                Some(bzip2),
                &["-DBZ_NO_STDIO"],
            ),
            Self::new("sqlite", &folder("libsqlite3-sys", "sqlite3"), Some("sqlite3"), &[]),
        ])
    }

    /// The library in `folder`: the files with these stems, or else all.
    fn new(name: &'static str, folder: &Path, stems: Option<&str>, defines: &[&str]) -> Self {
        let sources = match stems {
            Some(stems) => stems.split(' ').map(|stem| folder.join(format!("{stem}.c"))).collect(),
            None => files_under(folder, "c"),
        };
        let include = format!("-I{}", folder.display());
        Self {
            name,
            sources,
            flags: defines.iter().map(|&flag| flag.into()).chain([include]).collect(),
        }
    }

    /// A Cargo command for the crate that depends on the libraries.
    pub fn cargo(subcommand: &str) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([subcommand, "--locked", "--manifest-path"]);
        cargo.arg(root().join("tests/libraries/sources/Cargo.toml"));
        cargo
    }

    /// The folder that holds the workloads, and in which they must run.
    pub fn folder() -> PathBuf {
        root().join("tests/libraries/workloads")
    }

    /// The source file with `main`. It needs `-lm`.
    pub fn workload(&self) -> PathBuf {
        Self::folder().join(format!("{}.c", self.name))
    }
}
