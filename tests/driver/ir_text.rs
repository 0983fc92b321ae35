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
