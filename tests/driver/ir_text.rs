//! The IR of real programs is LLVM's, and reads back unchanged.

use std::path::Path;

use rayon::prelude::*;

use crate::folder::Folder;
use crate::support::{Run, files_under, root, tool};

#[test]
fn llvm_accepts_the_ir_of_every_example_and_it_reads_back() {
    files_under(&root().join("examples"), "c").par_iter().for_each(|path| check_example(path));
}

fn check_example(source: &Path) {
    let (folder, name) = (Folder::with(&[]), source.display());
    folder.write("a.c", std::fs::read(source).unwrap());
    folder.run("jibc -fprofile-generate=\"$PWD/counts\" a.c -lm");
    let input = crate::profiles::small_input(source);
    folder.command("./a.out").args(input).succeed().unwrap();
    for flags in ["-O0", "-O2", "-O2 -fprofile-use=counts --target=aarch64-linux-gnu"] {
        folder.run(&format!("jibc {flags} --emit=ir a.c -o a.ll"));
        tool("llvm-as-22").arg("-disable-output").arg(folder.path("a.ll")).succeed().unwrap();
        let (first, second) = (folder.read("a.ll"), folder.run("jibc opt a.ll"));
        let difference = first.lines().zip(second.lines()).find(|(a, b)| a != b);
        assert_eq!((difference, first.len()), (None, second.len()), "{name} with {flags}");
    }
}

#[test]
fn a_program_that_llvm_has_optimised_keeps_its_checks() {
    let source = "int printf(const char *, ...), table[4] = {1, 2, 3, 4};
        int main(int argc, char **argv) { for (int i = 0; i < 3 * argc; i++) printf(\"%d\", table[i]); }";
    let folder = Folder::with(&[("a.c", source)]);
    folder.run("jibc --emit=ir a.c -o a.ll; jibc a.c -o direct");
    let mut opt = tool("opt-22");
    opt.args(["-O2", "-S", "a.ll", "-o", "b.ll"]).current_dir(folder.path("")).succeed().unwrap();
    folder.run("jibc -O2 b.ll");
    assert_eq!(folder.run("./a.out"), "123");
    let (_, output, report) = folder.try_run("./a.out more");
    assert_eq!(output, "1234");
    assert!(report.starts_with("a.c:2:") && report.contains("index 4 out of bounds for length 4"));
}

#[test]
fn the_ir_that_clang_writes_compiles() {
    let examples = root().join("examples");
    for (example, level) in [("stack_machine", "-O0"), ("json_scan", "-O2"), ("tree_map", "-O1")] {
        let folder = Folder::with(&[]);
        let mut clang = tool("clang-22");
        clang.args([level, "-g", "-S", "-emit-llvm", "-fno-vectorize", "-fno-slp-vectorize"]);
        clang.args(["-ffp-contract=off", "-fno-pic", "-o"]).arg(folder.path("a.ll"));
        clang.arg(examples.join(example).with_extension("c")).succeed().unwrap();
        let expected = examples.join("expected").join(example).with_extension("out");
        let output = folder.run("jibc opt -O2 --verify-each a.ll -o b.ll; jibc b.ll -lm; ./a.out");
        assert_eq!(output, std::fs::read_to_string(expected).unwrap(), "{example}");
    }
}

#[test]
fn a_text_without_a_triple_is_compiled_for_the_target() {
    let folder = Folder::with(&[("a.ll", "define i32 @main() { ret i32 0 }")]);
    for target in ["x86_64", "aarch64"] {
        let listing = folder.run(&format!("jibc --target={target}-linux-gnu --emit=ir a.ll -o -"));
        assert!(listing.contains(&format!("target triple = \"{target}-")), "{listing}");
    }
    folder.write("b.ll", "target triple = \"aarch64-unknown-linux-gnu\"\n@b = global i8 0");
    folder.refuses("jibc -O2 --target=x86_64-linux-gnu a.ll b.ll", "different targets");
}

#[test]
fn what_no_object_can_hold_is_refused() {
    let in_function = |line: &str| format!("define void @f(ptr %p) {{\n{line}\nret void\n}}");
    for (text, message) in [
        (r#"@"a\00b" = global i32 1"#.into(), "holds a zero byte"),
        (r#"@a = global i32 1, section "a\00b""#.into(), "holds a zero byte"),
        ("declare void @g()\n@a = alias void (), ptr @g".into(), "not defined here"),
        ("@g = common global i32 0\n@a = alias i32, ptr @g".into(), "is common"),
        (
            r#"@a = global i32 1, section "s" define void @f() section "s" { ret void }"#.into(),
            "its section holds code",
        ),
        (
            r#"@a = global i8 1, section "s" @b = thread_local global i8 1, section "s""#.into(),
            "thread-local",
        ),
        (in_function("%x = load atomic i128, ptr %p seq_cst"), "at most 64 bits"),
        (in_function("%x = load <3 x i32>, ptr %p"), "2^n lanes"),
        (in_function("call void @jib.profile.count(ptr %p, i64 0, i64 1, i1 false)"), "count"),
    ] {
        Folder::with(&[("a.ll", &text)]).refuses("jibc -c a.ll", message);
    }
}
