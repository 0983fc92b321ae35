//! What an installation consists of: the packages, one binary, completions and a manual page.

use std::collections::BTreeSet;
use std::process::Command;

use crate::folder::{Folder, assert_in_order};
use crate::support::{Run, jibc_path, root};

#[test]
fn a_lone_copy_of_the_binary_builds_profiles_and_reports() {
    let source = "#include <stdarg.h>\n#include <stdio.h>\n\
                  int main(int n, char **v) { int a[n]; a[0] = 6; printf(\"%d\\n\", a[n - 1] * 7); }\n";
    let folder = Folder::with(&[("t.c", source)]);
    std::fs::create_dir(folder.path("bin")).unwrap();
    // Another test's child could inherit a file that this process writes, and keep it from running.
    assert!(folder.command("cp").arg(jibc_path()).arg("bin/jibc").status().unwrap().success());
    let output = folder.run("bin/jibc pgo t.c -o t; ./t; bin/jibc report t.c; test -s report.html");
    assert_eq!(output, "42\n42\n");
}

#[test]
fn the_packages_hold_every_file_that_the_build_reads() {
    for (folder, read) in [
        (".", "src build.rs README.md LICENSE-MIT LICENSE-APACHE"),
        ("runtime", "src c include"),
        ("frontend", "src"),
        ("frontend/syntax", "src"),
        ("midend", "src"),
        ("midend/ir", "src"),
        ("backend", "src"),
    ] {
        let lines = |command: &mut Command| -> BTreeSet<String> {
            let output = command.current_dir(root().join(folder)).succeed().unwrap();
            output.stdout.lines().map(String::from).collect()
        };
        let wanted = lines(Command::new("find").args(read.split(' ')).args(["-type", "f"]));
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["package", "--list", "--offline", "--allow-dirty"]);
        // In the root, cargo would list all members.
        let packed = lines(cargo.args(["--package=jibc"].into_iter().filter(|_| folder == ".")));
        let missing: Vec<_> = wanted.difference(&packed).collect();
        assert!(missing.is_empty(), "{folder}: {missing:?}");
    }
}

#[test]
fn bash_completes_commands_flags_values_and_files() {
    let script = r#"eval "$(jibc completions bash)"
        function=$(complete -p jibc | sed 's/.*-F \([^ ]*\).*/\1/')
        try() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); $function jibc "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"; }
        try jibc rep; try jibc pgo --tr; try jibc profile me; try jibc ma; try jibc --target aa
        try jibc --link; try jibc run ''"#;
    let folder = Folder::with(&[("script", script), ("main.c", "")]);
    // With nothing on offer, bash completes the names of files.
    let offers = "report\n--train\nmerge\nman main.c\naarch64-linux-gnu\n\n\n";
    assert_eq!(folder.run("bash script"), offers);
}

/// What is typed, and what Tab makes of its last word.
const COMPLETIONS: [(&str, &str); 6] = [
    ("jibc rep", "report"),
    ("jibc a.c b.c ot", "other.c"),
    ("jibc run a.c ot", "other.c"),
    ("jibc profile me", "merge"),
    ("jibc a.c --verify", "--verify-each"),
    ("jibc --disable-pass=loop-vec", "--disable-pass=loop-vectorize"),
];

#[test]
fn fish_completes_them_too() {
    let folder = Folder::with(&[("other.c", "")]);
    for (typed, word) in COMPLETIONS {
        let script = format!("jibc completions fish | source; complete -C \"{typed}\"");
        let offers = folder.run(&format!("HOME=$TMPDIR fish --no-config -c '{script}' 2>&1"));
        assert_eq!(offers.split(['\t', '\n']).next(), Some(word), "{offers}");
    }
}

#[test]
fn zsh_completes_them_too() {
    // zsh completes only at a terminal. There, Ctrl-T records the last word and ends the line.
    let setup = "fpath=($PWD $fpath); autoload compinit; compinit -u -D; bindkey -e
        note() { print -r -- ${${=BUFFER}[-1]} >>seen; BUFFER=; zle accept-line }
        ready() { print -n READY }
        zle -N note; bindkey ^T note; zle -N zle-line-init ready";
    let script = r"zmodload zsh/zpty; export ZDOTDIR=$PWD; zpty shell zsh -di
        zpty -r shell screen '*READY'
        for line; do zpty -wn shell $line$'\t\C-t'; zpty -r shell screen '*READY'; done";
    let folder = Folder::with(&[("other.c", ""), (".zshrc", setup), ("script", script)]);
    let lines = COMPLETIONS.map(|(typed, _)| format!("'{typed}'")).join(" ");
    folder.run(&format!("jibc completions zsh >_jibc; timeout 30 zsh -f script {lines}"));
    let seen = folder.read("seen");
    assert!(seen.lines().eq(COMPLETIONS.map(|(_, word)| word)), "{seen}");
}

#[test]
fn the_manual_page_covers_the_commands_and_their_flags() {
    let page = Folder::with(&[]).run("jibc man").replace("\\-", "-");
    assert_in_order(
        &page,
        &[
            ".TH jibc 1",
            "--remarks",
            "jibc pgo",
            "--train",
            "jibc profile merge",
            "JIB_LINKER",
            "EXIT STATUS",
        ],
    );
    let commands = page.split_once(".SH COMMANDS").unwrap().1.split(".SH").next().unwrap();
    assert!(commands.contains("jibc man"), "a section starts among the commands:\n{page}");
    // No other page is installed, so none may be referred to.
    assert!(!page.contains("(1)"), "{page}");
}
