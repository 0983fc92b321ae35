//! Finding headers, and the headers that the compiler supplies.

use crate::folder::{Folder, words};

#[test]
fn directories_are_searched_in_the_order_of_cc() {
    let next = |word: &str| {
        format!("{word}\n#if __has_include_next(<h.h>)\n#include_next <h.h>\n#endif\n")
    };
    let folder =
        Folder::with(&[("src/t.c", "#include \"h.h\"\n|\n#define NAME <h.h>\n#include NAME")]);
    for name in ["src", "quote", "user", "system", "after"] {
        folder.write(format!("{name}/h.h"), next(name));
    }
    let text = folder.run("jibc -E -P -idirafter after -Isystem -isystem system -Iuser -I ./user -iquote quote src/t.c");
    assert_eq!(words(&text), "src quote user system after | user system after");
}

#[test]
fn a_sysroot_replaces_the_standard_directories() {
    let folder = Folder::with(&[
        ("t.c", "#include <stdio.h>\n#include <stdbool.h>\nbool"),
        ("root/usr/include/stdio.h", "mine"),
    ]);
    assert_eq!(words(&folder.run("jibc -E -P --sysroot=root t.c")), "mine _Bool");
    folder.refuses("jibc -E -nostdinc t.c", "cannot find the header 'stdio.h'");
}

#[test]
fn only_a_true_guard_keeps_a_header_from_being_read_again() {
    let folder = Folder::with(&[
        ("once.h", "#pragma once\nonce"),
        ("guard.h", "/* */\n#if !defined(G)\n#define G\nguard\n#endif\n"),
        ("tail.h", "#ifndef T\n#define T\n#endif\ntail"),
        ("else.h", "#ifndef E\n#define E\n#else\nelse\n#endif"),
        (
            "all.h",
            "#include \"guard.h\"\n#include \"tail.h\"\n#include \"else.h\"\n#include \"once.h\"\n",
        ),
        (
            "t.c",
            "#include \"all.h\"\n#include \"all.h\"\n#include \"link.h\"\n#undef G\n#include \"guard.h\"",
        ),
    ]);
    assert_eq!(
        words(&folder.run("ln -s once.h link.h; jibc -E -P t.c")),
        "guard tail once tail else guard"
    );
}

#[test]
fn a_diagnostic_names_the_includes_that_led_to_it() {
    let folder = Folder::with(&[
        ("t.c", "\n#include \"a.h\""),
        ("a.h", "#include \"b.h\""),
        ("b.h", "#error stop"),
    ]);
    folder.refuses(
        "jibc -c t.c",
        "In file included from t.c:2:\nIn file included from a.h:1:\nb.h:1:1: error: #error stop\n",
    );
}

#[test]
fn the_supplied_headers_agree_with_gcc() {
    let folder = Folder::with(&[("t.c", include_str!("supplied_headers.c"))]);
    for (target, runner) in [("x86_64", "qemu-x86_64"), ("aarch64", "qemu-aarch64")] {
        let theirs = folder.run(&format!("{target}-linux-gnu-gcc -static t.c; {runner} a.out"));
        assert_eq!(folder.run(&format!("jibc run --target={target}-linux-gnu t.c")), theirs);
    }
}

#[test]
fn a_source_can_ask_what_the_compiler_has() {
    let source = "#if __has_attribute(counted_by) && __has_builtin(__builtin_clz) \\
        && __has_feature(c_atomic) && __has_c_attribute(fallthrough) \\
        && !__has_attribute(ifunc) && !__has_builtin(__builtin_shufflevector)
        int main(void) {}
        #endif";
    let folder = Folder::with(&[("t.c", source)]);
    assert_eq!(words(&folder.run("jibc t.c; jibc -E -P t.c")), "int main(void) {}");
}
