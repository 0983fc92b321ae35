//! Sources as people really save and name them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::folder::{Folder, HELLO};

const PROGRAM: &str = "#include <stdio.h>
#define SUM(a, b) \\
    ((a) + (b))
int main(int argc, char **argv) { // a comment
    int größe[2] = {0};
    printf(\"%d line\\
s\\n\", SUM(__LINE__, 0));
    return gr\\u00f6\\u00dfe[argc + 1];
}
";

#[test]
fn line_ends_and_marks_change_neither_the_object_nor_the_positions() {
    let folder = Folder::with(&[("t.c", PROGRAM)]);
    let clean = folder.try_run("jibc -c t.c -o clean.o; jibc run t.c");
    assert_eq!(clean.1, "7 lines\n");
    assert!(clean.2.starts_with("t.c:8:"), "{}", clean.2);
    let (before, after) = PROGRAM.split_once("comment").unwrap();
    for variant in [
        PROGRAM.replace('\n', "\r\n").into_bytes(),
        PROGRAM.replace('\n', "\r").into_bytes(),
        PROGRAM.replace("\\\n", "\\ \n").into_bytes(),
        format!("\u{FEFF}{PROGRAM}").into_bytes(),
        PROGRAM.trim_end().into(),
        [before.as_bytes(), b"caf\xE9", after.as_bytes()].concat(),
    ] {
        folder.write("t.c", &variant);
        folder.run("jibc -c t.c; cmp t.o clean.o");
    }
}

#[test]
fn latin_1_bytes_in_strings_reach_the_program() {
    let folder = Folder::with(&[]);
    folder.write("t.c", b"int main(void) { return sizeof \"\xE9\" != 2 || \"\xE9\"[0] != '\xE9' || '\xE9' != '\\351'; }");
    folder.run("jibc run t.c; jibc -E t.c -o t.i; jibc run t.i");
}

#[test]
fn utf_16_is_refused_by_name() {
    let folder = Folder::with(&[]);
    let units = std::iter::once(0xFEFF).chain(HELLO.encode_utf16());
    folder.write("t.c", units.flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    folder.refuses("jibc t.c", "UTF-16");
}

#[test]
fn odd_paths_stay_text() {
    let folder = Folder::with(&[(
        "a $b/\"%s\\ é.c",
        "int puts(const char *);\nint main(void) { puts(__FILE__); }",
    )]);
    assert_eq!(folder.run("jibc a*/*.c -o '$(false) x'; ./*x"), "a $b/\"%s\\ é.c\n");
    assert_eq!(
        folder
            .run("jibc -c a*/*.c -o -@.o; jibc ./-@.o; jibc -E a*/*.c | jibc run -x cpp-output -"),
        "a $b/\"%s\\ é.c\n"
    );
    folder.write(OsStr::from_bytes(b"caf\xE9/t.c"), "#include \"t.h\"");
    folder.write(OsStr::from_bytes(b"caf\xE9/t.h"), HELLO);
    assert_eq!(folder.run("jibc run caf*/t.c"), "hello\n");
}
