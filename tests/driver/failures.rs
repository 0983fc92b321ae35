//! When a build goes wrong, it says why, overwrites no source and leaves nothing behind.

use std::os::unix::process::ExitStatusExt;

use crate::folder::{Folder, HELLO};

/// Keeps a script alive until `jibc`, which started it, has ended.
const AWAIT_PARENT: &str = "for i in $(seq 100); do kill -0 $PPID 2>/dev/null && sleep 0.1; done";

#[test]
fn an_output_never_replaces_an_input() {
    let folder =
        Folder::with(&[("t.c", &format!("#include \"t.h\"\n{HELLO}")), ("t.h", "/* mine */")]);
    folder.run("ln t.c same.c; ln -s t.c link.c; jibc -c t.c");
    for arguments in [
        "t.c -o t.c",
        "-c t.c -o ./same.c",
        "-E link.c -o t.c",
        "-E t.c -o t.h",
        "-c t.c -MD -MF t.c",
        "t.o -o t.o",
    ] {
        folder.refuses(&format!("jibc {arguments}"), "would overwrite the input");
    }
    assert!(folder.read("t.c").ends_with(HELLO) && folder.read("t.h") == "/* mine */");
}

#[test]
fn a_forgotten_output_name_does_not_cost_a_source() {
    let folder = Folder::with(&[("main.c", HELLO), ("util.c", HELLO)]);
    folder.refuses("jibc -o main.c util.c", "would overwrite the source 'main.c'");
    assert_eq!(folder.read("main.c"), HELLO);
}

#[test]
fn errors_in_several_files_come_in_order() {
    let folder =
        Folder::with(&[("a.c", "int a = b;"), ("b.c", "#error second"), ("good.c", HELLO)]);
    let (status, _, stderr) = folder.try_run("jibc a.c missing.c b.c good.c");
    let places = ["a.c:1:9: error", "cannot read 'missing.c'", "b.c:1:1: error"]
        .map(|part| stderr.find(part).expect(&stderr));
    assert!(status == Some(1) && places.is_sorted() && !stderr.contains('\x1B'), "{stderr}");
    assert_eq!(folder.entries(), ["a.c", "b.c", "good.c"]);
}

#[test]
fn a_full_disk_keeps_the_old_output() {
    let folder = Folder::with(&[
        ("t.c", "char data[99999] = {[99998] = 1}; int main(void) { return 0; }"),
        ("t.o", "old"),
    ]);
    folder.refuses("jibc -c t.c -o /dev/full", "No space left on device");
    folder.refuses("jibc -E t.c >/dev/full", "No space left on device");
    folder.refuses("ulimit -f 8; jibc -c t.c", "cannot write 't.o': File too large");
    folder.refuses("ulimit -f 8; jibc t.c", "File too large");
    folder.refuses("jibc -c t.c -o nowhere/t.o", "cannot write 'nowhere/t.o'");
    assert_eq!(folder.read("t.o"), "old");
}

#[test]
fn a_missing_or_failing_linker_is_named() {
    let folder = Folder::with(&[("t.c", HELLO), ("a.out", "old")]);
    folder.write_script("half", "for last; do :; done; echo half >\"$last\"; exit 3");
    folder.refuses("JIB_LINKER=absent jibc t.c", "cannot run 'absent'");
    folder.refuses("JIB_LINKER=./half jibc t.c", "linking with './half' failed");
    folder.refuses("JIB_LINKER=jibc jibc t.c", "jibc itself");
    assert_eq!(folder.read("a.out"), "old");
}

#[test]
fn an_interrupt_removes_the_temporary_files() {
    let folder = Folder::with(&[("t.c", HELLO)]);

    for signal in [libc::SIGINT, libc::SIGTERM] {
        folder.write_script(
            "slow",
            &format!(
                "for last; do :; done; echo half >\"$last\"; kill -{signal} $PPID; {AWAIT_PARENT}"
            ),
        );
        let mut jibc = folder.command("env");
        // A shell starts a background job with SIGINT ignored, and `jibc` would respect that.
        jibc.args(["--default-signal", "jibc", "t.c"]).env("JIB_LINKER", "./slow");
        assert_eq!(jibc.status().unwrap().signal(), Some(signal));
        assert_eq!(folder.entries(), ["slow", "t.c"]);
    }
}

#[test]
fn an_interrupted_training_leaves_the_old_program() {
    let folder = Folder::with(&[("t.c", HELLO), ("app", "old")]);
    let mut jibc = folder.command("jibc");
    jibc.args(["pgo", "t.c", "-o", "app", "--train"]).arg(format!("kill $PPID; {AWAIT_PARENT}"));
    assert_eq!(jibc.output().unwrap().status.signal(), Some(libc::SIGTERM));
    assert_eq!(folder.entries(), ["app", "t.c"]);
    assert_eq!(folder.read("app"), "old");
}

#[test]
fn a_label_outside_a_function_of_ir_is_an_error() {
    let folder = Folder::with(&[("t.ll", "define void @f() {\nret void\n} {\nstray:\n}")]);
    folder.refuses("jibc -c t.ll", "this label starts no block");
}
