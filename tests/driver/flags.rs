//! The flags of `cc`, and the commands of our own.

use crate::folder::{Folder, HELLO, words};

#[test]
fn outputs_have_the_names_that_cc_gives() {
    let folder = Folder::with(&[("src/main.c", HELLO), ("other.c", "int other;")]);
    assert_eq!(folder.run("jibc -c src/main.c other.c; jibc main.o other.o; ./a.out"), "hello\n");
    assert_eq!(folder.entries(), ["a.out", "main.o", "other.c", "other.o", "src"]);
    folder.refuses("jibc -c src/main.c other.c -o both.o", "each of the 2 sources");
}

#[test]
fn macros_are_defined_in_order_and_before_forced_includes() {
    let folder = Folder::with(&[("t.c", "A B C F(1)"), ("first.h", "#if A\n#define C c\n#endif")]);
    let text = folder.run("jibc -E -P -include first.h -DA -D B=2 -UB '-DF(x)=x==x' t.c");
    assert_eq!(words(&text), "1 B c 1==1");
    assert!(folder.run("jibc -dM -E -Wp,-DX=7 - </dev/null").contains("#define X 7\n"));
}

#[test]
fn predefined_macros_follow_the_flags_as_in_gcc() {
    let macros = "__GNUC_GNU_INLINE__ __GNUC_STDC_INLINE__ __STDC_HOSTED__ __NO_MATH_ERRNO__";
    let folder = Folder::with(&[("t.c", macros)]);
    for flags in [
        "",
        "-std=gnu89",
        "-fgnu89-inline",
        "-ffreestanding",
        "-ffreestanding -fhosted",
        "-fno-math-errno",
    ] {
        let [ours, theirs] = ["jibc", "gcc"]
            .map(|compiler| words(&folder.run(&format!("{compiler} {flags} -E -P t.c"))));
        assert_eq!(ours, theirs, "{flags}");
    }
}

#[test]
fn preprocessed_text_compiles_and_keeps_its_lines() {
    let source = "#include <stdio.h>\n#pragma pack(1)\nstruct s { char c; int i; };\n\
                  int main(int argc, char **argv) {\n    printf(\"%zu\\n\", sizeof(struct s));\n    return 1 / (argc - 1);\n}\n";
    let folder = Folder::with(&[("t.c", source)]);
    let (_, stdout, stderr) = folder.try_run("jibc -E t.c -o t.i; jibc t.i; ./a.out");
    assert_eq!(stdout, "5\n");
    assert!(stderr.starts_with("t.c:6:14: runtime error"), "{stderr}");
}

#[test]
fn response_files_nest_and_quote() {
    let folder = Folder::with(&[
        ("a b.c", HELLO),
        ("outer", "-o 'my app'\r\n@inner\r\n"),
        ("inner", "a\\ b.c"),
        ("loop", "@loop"),
    ]);
    assert_eq!(folder.run("jibc @outer; './my app'"), "hello\n");
    folder.refuses("jibc @loop", "limit of 2000");
}

#[test]
fn libraries_keep_their_place_among_the_inputs() {
    let folder = Folder::with(&[
        ("main.c", "int seven(void); int main(void) { return seven() - 7; }"),
        ("seven.txt", "int seven(void) { return 7; }"),
    ]);
    folder.run("jibc -c -x c seven.txt; ar rc libseven.a seven.o; jibc -O2 main.c -L. -lseven -static; ./a.out");
    folder.refuses("jibc -L. -lseven main.c -o early", "undefined reference");
    folder.run("jibc -L. -Wl,--whole-archive -lseven -Xlinker --no-whole-archive main.c; ./a.out");
}

#[test]
fn the_flags_of_common_build_systems_are_accepted_silently() {
    let folder = Folder::with(&[("t.c", HELLO)]);
    for flags in [
        "-O3 -ffunction-sections -fdata-sections -fPIC -Wall -Wextra -g -gdwarf-4 -fno-omit-frame-pointer",
        "-Os -std=gnu11 -fvisibility=hidden -fno-common -fno-tree-vectorize -pipe -pthread -Wa,--noexecstack -pedantic -mtune=generic",
        "-O -Winline -Wstrict-aliasing=1 -fno-strict-aliasing --param inline-unit-growth=9 -ffile-prefix-map=/a=. -Werror",
    ] {
        assert_eq!(folder.run(&format!("jibc {flags} t.c -Wl,-z,relro 2>&1; ./a.out")), "hello\n");
    }
}

#[test]
fn a_promise_that_is_not_kept_is_never_silent() {
    let folder = Folder::with(&[("t.c", HELLO)]);
    assert!(
        folder
            .run("jibc -fstack-protector-strong -fsyntax-only t.c 2>&1")
            .contains("has no effect")
    );
    for flag in ["-fcf-protection", "-pedantic-errors", "-Wa,--defsym,x=1"] {
        folder.refuses(&format!("jibc -Werror {flag} -c t.c"), &format!("'{flag}' has no effect"));
    }
    for flag in ["-fshort-enums", "-fsanitize=address", "-m32", "-fopenmp"] {
        folder.refuses(&format!("jibc {flag} -c t.c"), &format!("'{flag}' is not supported"));
    }
    for flag in ["-?", "-fwarp-speed", "-static-libasan", "-std=c++17", "--coverage", "-Oops"] {
        folder.refuses(&format!("jibc '{flag}' -c t.c"), flag);
    }
}

#[test]
fn checks_are_switched_by_kind() {
    let source = "int main(int argc, char **argv) { volatile int big = 0x7fffffff; volatile int sum = big + argc; }";
    let folder = Folder::with(&[("t.c", source)]);
    for (flags, traps) in [
        ("", true),
        ("-fno-checks=shift,bounds", true),
        ("-fno-checks=overflow", false),
        ("-fno-checks -fchecks=overflow", true),
        ("-fwrapv", false),
    ] {
        assert_eq!(
            folder.try_run(&format!("jibc run {flags} t.c")).2.contains("runtime error"),
            traps,
            "{flags}"
        );
    }
    folder.refuses("jibc -fno-checks=speed t.c", "no check called 'speed'");
}

#[test]
fn run_passes_arguments_and_status_and_leaves_nothing() {
    let source = "#include <math.h>\n#include <stdio.h>\n\
                  int main(int argc, char **argv) { printf(\"%s %s %.0f\\n\", argv[1], argv[2], cbrt(9.0 * argc)); return 7; }";
    let folder = Folder::with(&[("t.c", source)]);
    for target in ["x86_64-linux-gnu", "aarch64-linux-gnu"] {
        let outcome = folder.try_run(&format!("jibc run --target={target} t.c -- -O2 @x"));
        assert_eq!(outcome, (Some(7), "-O2 @x 3\n".into(), String::new()));
    }
    assert_eq!(folder.entries(), ["t.c"]);
}

#[test]
fn a_newcomers_slips_are_named() {
    let source = "double cbrt(double); int main(int n, char **v) { return cbrt(n); }";
    let folder = Folder::with(&[("t.c", source), ("words.txt", "some words\n"), ("t.jib", source)]);
    for (command, hint) in [
        ("jibc run t.c 1000", "arguments go after '--'"),
        ("jibc run t.c words.txt", "'words.txt' went to the linker; the program's arguments"),
        ("jibc run t.c -5", "arguments go after '--'"),
        ("jibc run t.jib", "if it is C, put '-x c' before it"),
        ("jibc -O2 --remarks json t.c", "'--remarks=json'"),
        ("jibc -c t.c -o no/t.o", "'no/t.o': No such file or directory"),
        ("jibc t.c", "'cbrt' is in the maths library"),
        ("jibc -O2 run t.c", "a command goes before all flags"),
        ("jibc reprot t.c", "no command either"),
        ("jibc -Rpass=inline t.c", "'--remarks'"),
    ] {
        folder.refuses(command, hint);
    }
    let (_, _, said) = folder.try_run("jibc -nostdlib t.c -Dcbrt=atoi -w");
    assert!(said.contains("atoi") && !said.contains("maths"), "{said}");
}

#[test]
fn emitted_ir_builds_the_same_program() {
    let folder = Folder::with(&[("t.c", HELLO)]);
    assert_eq!(folder.run("jibc -O2 --emit=ir t.c >t.ll; jibc t.ll; ./a.out"), "hello\n");
    assert!(folder.run("jibc --emit=clif t.c").contains("block0"));
    assert!(folder.run("jibc --emit asm t.c").contains("ret"));
}

#[test]
fn inlining_can_be_turned_off() {
    let folder = Folder::with(&[(
        "t.c",
        "static int next(int x) { return x ^ 1; } int f(int x) { return next(x); }",
    )]);
    assert!(!folder.run("jibc -O2 --emit=ir t.c").contains("@next"));
    assert!(folder.run("jibc -O2 -fno-inline --emit=ir t.c").contains("@next"));
}

#[test]
fn objects_do_not_depend_on_the_number_of_threads() {
    let functions = (0..60).map(|n| {
        format!("int f{n}(int a[9], int i) {{ while (a[i] < {n}) i += a[i]; return i; }}\n")
    });
    let folder = Folder::with(&[("t.c", &functions.collect::<String>())]);
    folder.run(
        "jibc -O2 -g -j1 -c t.c -o one.o; jibc -O2 -g -j7 -c t.c -o seven.o; cmp one.o seven.o",
    );
}

#[test]
fn jibc_describes_itself() {
    let folder = Folder::with(&[("t.c", HELLO)]);
    assert!(folder.run("jibc --version").starts_with("jibc 0."));
    assert_eq!(
        folder.run("jibc --target=aarch64-unknown-linux-gnu -dumpmachine"),
        "aarch64-linux-gnu\n"
    );
    assert!(folder.run("jibc -v -E t.c 2>&1").contains(" /usr/include\nEnd of search list."));
    assert!(folder.run("jibc -O2 -ftime-report t.c 2>&1").contains("ms  linking"));
    assert!(folder.run("jibc --help").contains("Examples:"));
    assert!(folder.run("jibc man").contains(".TH jibc 1"));
    assert!(folder.run("jibc completions bash >c; bash -n c; cat c").contains("--emit"));
}
