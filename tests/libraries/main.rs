//! Lua, zlib, bzip2 and SQLite build unmodified, with checks on, and compute what gcc's builds do.

#[path = "../support/mod.rs"]
pub mod support;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;
use support::{Library, Run, Target, files_under, jibc_path};

/// Each library, with what its workload prints when gcc builds both.
static EXPECTED: LazyLock<Vec<(Library, String)>> = LazyLock::new(|| {
    let with_output = |library: Library| {
        let output = output_of(Target::HOST.gcc(), Target::HOST, &library, &library.sources);
        assert!(output.lines().count() >= 3, "{} printed too little: {output}", library.name);
        (library, output)
    };
    Library::all().unwrap().into_iter().map(with_output).collect()
});

/// Builds the workload of `library` with `inputs`, and runs it.
fn output_of(
    mut compiler: Command,
    target: Target,
    library: &Library,
    inputs: &[PathBuf],
) -> String {
    let scratch = tempfile::tempdir().unwrap();
    let program = scratch.path().join(library.name);
    compiler.args(&library.flags).arg(library.workload()).args(inputs);
    compiler.args(["-lm", "-o"]).arg(&program).succeed().unwrap();
    let mut run = target.program(&program);
    run.args(Library::TRAINING).current_dir(Library::folder()).succeed().unwrap().stdout
}

/// The archives that the crates' own build scripts make with `CC=jibc`.
fn archives_built_by_cargo(level: &str, target_folder: &Path) -> Vec<PathBuf> {
    let mut cargo = Library::cargo("build");
    cargo.args(["--message-format=json", "--target-dir"]).arg(target_folder);
    cargo.env("CC", jibc_path()).env("CFLAGS", level);
    let messages = cargo.succeed().unwrap().stdout;
    let messages = messages.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let folders = messages.filter_map(|message| message["out_dir"].as_str().map(PathBuf::from));
    folders.flat_map(|folder| all_archives(&folder)).collect()
}

/// Lua's is `liblua5.4.a`.
fn all_archives(folder: &Path) -> Vec<PathBuf> {
    [files_under(folder, "a"), files_under(folder, "4.a")].concat()
}

#[test]
fn the_crates_build_with_jibc_as_cc() {
    // A fresh folder, since Cargo would not notice that the compiler has changed.
    let target_folder = tempfile::tempdir().unwrap();
    for level in ["-O0", "-O2"] {
        let archives = archives_built_by_cargo(level, target_folder.path());
        assert_eq!(archives.len(), EXPECTED.len(), "{archives:?}");
        for (library, expected) in EXPECTED.iter() {
            let output = output_of(Target::HOST.jibc(), Target::HOST, library, &archives);
            assert_eq!(&output, expected, "{} at {level}", library.name);
        }
    }
}

#[test]
fn lua_and_zlib_run_on_the_other_target() {
    let target = Target::OTHER;
    for (library, expected) in EXPECTED.iter().filter(|(it, _)| matches!(it.name, "lua" | "zlib")) {
        for level in ["-O0", "-O2"] {
            let mut jibc = target.jibc();
            jibc.arg(level);
            let output = output_of(jibc, target, library, &library.sources);
            assert_eq!(&output, expected, "{} at {level}", library.name);
        }
    }
}
