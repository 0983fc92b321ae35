//! Compiles each C file here with `-Wall -Wextra`, and compares what is said with its snapshot.
//!
//! Files under `warnings/` must compile, and all others must be refused. To accept new output,
//! run with `INSTA_UPDATE=always`.

#[path = "../support/mod.rs"]
pub mod support;

use support::{Run, Target, files_under, root};

fn check_folder(name: &str, status: i32) {
    let folder = root().join("tests/diagnostics").join(name);
    let files = files_under(&folder, "c");
    assert!(!files.is_empty());
    for file in files {
        let scratch = tempfile::tempdir().unwrap();
        let object = scratch.path().join("out.o");
        let mut jibc = Target::X86_64.jibc();
        jibc.current_dir(&folder).args(["-Wall", "-Wextra", "-c"]).arg(file.file_name().unwrap());
        let outcome = jibc.arg("-o").arg(&object).outcome().unwrap();
        assert_eq!(outcome.status.code(), Some(status), "{file:?}: {}", outcome.stderr);
        assert_eq!(object.exists(), status == 0, "{file:?}");

        let mut settings = insta::Settings::new();
        settings.set_snapshot_path(&folder);
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        let stem = file.file_stem().unwrap().to_str().unwrap();
        settings.bind(|| insta::assert_snapshot!(stem, outcome.stderr));
    }
}

#[test]
fn errors() {
    check_folder("errors", 1);
}

#[test]
fn what_is_left_out() {
    check_folder("left_out", 1);
}

#[test]
fn limits() {
    check_folder("limits", 1);
}

#[test]
fn warnings() {
    check_folder("warnings", 0);
}
