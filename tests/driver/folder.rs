//! A scratch folder in which commands run.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support;

/// The tools that a setting may name.
const TOOLS: &[&str] = &[
    "make",
    "cmake",
    "autoconf",
    "ccache",
    "distccd",
    "gcc",
    "readelf",
    "gdb",
    "addr2line",
    "objcopy",
    "llvm-dwarfdump-22",
    "zsh",
    "fish",
];

pub const HELLO: &str = "int puts(const char *);\nint main(void) { puts(\"hello\"); }\n";

pub struct Folder {
    root: tempfile::TempDir,
    /// The commands' `TMPDIR`.
    temporary: tempfile::TempDir,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder =
            Self { root: tempfile::tempdir().unwrap(), temporary: tempfile::tempdir().unwrap() };
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn write_script(&self, name: &str, body: &str) {
        self.write(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names here and in `TMPDIR`, sorted.
    pub fn entries(&self) -> Vec<String> {
        let entries =
            [&self.root, &self.temporary].into_iter().flat_map(|root| fs::read_dir(root).unwrap());
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().display().to_string()).collect();
        names.sort();
        names
    }

    /// A command that runs here, and finds the `jibc` under test on its `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let named = TOOLS.iter().filter_map(|tool| std::env::var_os(support::setting_for(tool)));
        let programs = std::iter::once(support::jibc_path()).chain(named.map(PathBuf::from));
        let mut path: Vec<_> =
            programs.filter_map(|program| Some(program.parent()?.to_owned())).collect();
        path.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
        let mut command = Command::new(program);
        command.current_dir(&self.root).env("TMPDIR", self.temporary.path());
        command.env("PATH", std::env::join_paths(path).unwrap()).env("LC_ALL", "C");
        command.env_remove("MAKEFLAGS").env_remove("CARGO_MAKEFLAGS").env_remove("RUST_BACKTRACE");
        command
    }

    /// Runs a shell script, and gives its exit status, standard output and standard error.
    pub fn try_run(&self, script: &str) -> (Option<i32>, String, String) {
        let output = self.command("sh").args(["-ec", script]).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        (output.status.code(), text(&output.stdout), text(&output.stderr))
    }

    /// The standard output of a script that must succeed.
    #[track_caller]
    pub fn run(&self, script: &str) -> String {
        let (status, stdout, stderr) = self.try_run(script);
        assert_eq!(status, Some(0), "{script}\n{stdout}{stderr}");
        stdout
    }

    /// Checks that a script exits with 1, says `message` and leaves no file behind.
    #[track_caller]
    pub fn refuses(&self, script: &str, message: &str) {
        let before = self.entries();
        let (status, _, stderr) = self.try_run(script);
        assert!(status == Some(1) && stderr.contains(message), "{script}\n{status:?}\n{stderr}");
        assert_eq!(self.entries(), before, "{script}");
    }
}

/// `text` with single spaces between its words.
pub fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The number of the first line of `source` that holds `text`.
#[track_caller]
pub fn line_with(source: &str, text: &str) -> usize {
    source[..source.find(text).expect(text)].matches('\n').count() + 1
}

/// Checks that `text` holds these pieces, one after the other.
#[track_caller]
pub fn assert_in_order(text: &str, pieces: &[&str]) {
    let mut rest = text;
    for piece in pieces {
        match rest.split_once(piece) {
            Some((_, after)) => rest = after,
            None => panic!("expected {piece:?} at this point of:\n{text}"),
        }
    }
}
