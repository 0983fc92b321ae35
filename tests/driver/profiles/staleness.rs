//! A profile fits its sources wherever and however they are built, and says when it does not.

use super::{DEFAULT, STEPS};
use crate::folder::Folder;
use crate::support::{Run, Target, root};

fn trained() -> Folder {
    let folder = Folder::with(&[("src/a.c", STEPS)]);
    folder.run("jibc -O2 -fprofile-generate src/a.c; ./a.out 1000");
    folder
}

#[track_caller]
fn expect_full_match(folder: &Folder, build: &str) {
    let messages = folder.messages(&format!("{build} -v -Werror -c"));
    assert!(messages.contains("matches 3 of 3 functions"), "{build}\n{messages}");
}

#[test]
fn comments_moved_lines_and_straight_code_change_nothing() {
    let folder = trained();
    let edits = [
        format!("// A comment.\n\n{STEPS}"),
        STEPS.replace(";\n", ";\r\n\r\n"),
        STEPS.replace("total++;", "int twice = 2 * i; total += twice;"),
    ];
    for edited in edits {
        folder.write("src/a.c", edited);
        expect_full_match(&folder, "jibc -O2 -fprofile-use src/a.c");
    }
}

#[test]
fn paths_trees_and_object_names_change_nothing() {
    let folder = trained();
    for path in ["./src/a.c", "\"$PWD/src/a.c\"", "src/../src//a.c -o other.o"] {
        expect_full_match(&folder, &format!("jibc -O2 -fprofile-use {path}"));
    }
    folder.run(&format!("mkdir -p far/away; mv src far/away/lib; mv {DEFAULT} far/p"));
    expect_full_match(&folder, "cd far/away/lib; jibc -O2 -fprofile-use=../../p a.c");
    folder.run("mv far/away/lib/a.c renamed.c");
    expect_full_match(&folder, "jibc -O2 -fprofile-use=far/p renamed.c");
}

#[test]
fn flags_and_targets_change_nothing() {
    let folder = Folder::with(&[]);
    let examples = ["calculator", "gunzip", "json_scan", "ray_tracer", "stack_machine", "tree_map"];
    let other = Target::ALL.into_iter().find(|&target| target != Target::HOST).unwrap();
    let crossing = format!("--target={}", other.triple());
    for example in examples {
        folder.run(&format!("rm -f {DEFAULT}"));
        let source = root().join(format!("examples/{example}.c"));
        folder.write("a.c", std::fs::read(source).unwrap());
        folder.run("jibc -fprofile-generate a.c -lm; ./a.out 1 1 || true");
        for flags in ["-O2 -g", "-Os -fwrapv", "-fno-checks -fPIC", "-funsigned-char", &crossing] {
            let listing = folder.run(&format!("jibc profile show -- a.c {flags}"));
            let (_, verdict) = listing.split_once("still match: ").unwrap();
            let (matched, total) = verdict.trim().split_once(" of ").unwrap();
            assert_eq!(matched, total, "{example} with {flags}");
        }
    }
}

#[test]
fn a_profile_from_one_target_guides_the_other() {
    for [first, second] in [Target::ALL, [Target::ALL[1], Target::ALL[0]]] {
        let folder = Folder::with(&[("a.c", STEPS)]);
        let run = |target: Target, flag: &str| {
            let triple = target.triple();
            folder.run(&format!("jibc --target={triple} -O2 -Werror {flag} a.c"));
            let mut program = target.program(&folder.path("a.out"));
            program.arg("70").current_dir(folder.path("")).succeed().unwrap().stdout
        };
        assert_eq!(run(first, "-fprofile-generate"), "770");
        assert_eq!(run(second, "-fprofile-use"), "770");
        let ir = folder
            .run(&format!("jibc --target={} -O2 -fprofile-use --emit=ir a.c", second.triple()));
        assert!(ir.contains("\"function_entry_count\", i64 1}"), "{ir}");
        run(second, "-fprofile-generate");
        assert_eq!(folder.calls(DEFAULT, ["main", "step", "rare"]), [2, 140, 14]);
    }
}

#[test]
fn an_edited_function_is_named_and_the_others_keep_their_counts() {
    let folder = trained();
    let edits = [
        ("total++;", "if (i > 5) total++;"),
        ("i % 10 == 0", "i % 10 != 0"),
        ("i % 10 == 0", "!(i % 10 == 0)"),
        ("i % 10 == 0", "i % 10 == 3"),
        ("i % 10 == 0", "i % 2 == 0"),
    ];
    for (old, new) in edits {
        folder.write("src/a.c", STEPS.replace(old, new));
        let (status, ir, messages) =
            folder.try_run("jibc -O2 -fno-inline -fprofile-use --emit=ir src/a.c");
        assert_eq!(status, Some(0));
        for expected in ["'step' has changed since the profile", "a.c:4:", "matches 2 of 3"] {
            assert!(messages.contains(expected), "{new}\n{messages}");
        }
        assert!(ir.contains("\"function_entry_count\", i64 100}"), "{ir}");
        assert!(!ir.contains("\"function_entry_count\", i64 1000}"), "{ir}");
    }
    assert_eq!(folder.messages("jibc -O2 -fprofile-use -Wno-profile-stale -c src/a.c"), "");
    folder.refuses("jibc -O2 -fprofile-use -Werror=profile-stale src/a.c -o new", "'step'");

    folder.run("jibc -fprofile-generate src/a.c; ./a.out 10");
    expect_full_match(&folder, "jibc -O2 -fprofile-use src/a.c");
}

#[test]
fn static_namesakes_keep_their_own_counts() {
    let unit = |name: &str| {
        format!(
            "static int helper(int i) {{ return i > 3; }} int {name}(int i) {{ return helper(i); }}"
        )
    };
    let main = "int one(int), two(int);
        int main(void) { for (int i = 0; i < 7; i++) one(i), two(i), two(i); }";
    let folder = Folder::with(&[("x/u.c", &unit("one")), ("y/u.c", &unit("two")), ("m.c", main)]);
    folder.run("jibc -O2 -fprofile-generate x/u.c y/u.c m.c; ./a.out");
    for (path, calls) in [("./x/u.c", 7), ("$PWD/y/u.c", 14)] {
        let ir =
            folder.run(&format!("jibc -O2 -Werror -fno-inline -fprofile-use --emit=ir {path}"));
        let counts: Vec<&str> = ir.lines().filter(|line| line.contains("entry_count")).collect();
        assert!(matches!(counts[..], [only] if only.ends_with(&format!(" {calls}}}"))), "{ir}");
    }
}

#[test]
fn a_source_that_the_profile_does_not_know_gets_a_warning() {
    let folder = trained();
    folder.write("b.c", "static int step(void) { return 1; } int other(void) { return step(); }");
    let messages = folder.messages("jibc -O2 -fprofile-use -c b.c");
    assert!(messages.contains("knows no function of b.c"), "{messages}");
}
