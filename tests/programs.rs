//! Builds each C file under `tests/programs/` and `examples/` at `-O0`, at `-O2` and with a
//! profile, for both targets, and runs it from its own folder.
//!
//! A program must exit with status 0 and print exactly what is expected, which may be nothing.
//! Comments at the start of a line say more:
//!
//! | Comment | Meaning |
//! |---|---|
//! | `// out: TEXT` | a line of the output; or put it all in `NAME.out` or `expected/NAME.out` |
//! | `// exit: N` | another exit status |
//! | `// flags: ...` | more arguments for `jibc`, such as options or `NAME.other.c` |
//! | `// gcc: NAME.other.c` | sources that gcc compiles and that are linked in |
//! | `// only: x86_64` | the one target on which the test makes sense |
//! | `// remark: TEXT` | at `-O2`, some line of `--remarks` contains this |
//!
//! A comment `// trap: MESSAGE` at the end of a line says that the program fails a check there,
//! after the expected output. With `// trap WORD: MESSAGE` it does so when it is given that word
//! as its argument, and prints what it prints at `-O0`. The message may start with `COLUMN: `.

pub mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::{Arguments, Failed, Trial};
use support::{Outcome, Run, Target, directive_words, directives, files_under, root};

fn main() {
    let mut trials = Vec::new();
    for (folder, shown_from) in [("tests/programs", "tests/programs"), ("examples", "")] {
        for path in files_under(&root().join(folder), "c") {
            let name = path.strip_prefix(root().join(shown_from)).unwrap().with_extension("");
            let source = String::from_utf8_lossy_owned(fs::read(&path).unwrap());
            for target in Target::ALL {
                if directives(&source, "only").all(|only| only == target.name()) {
                    let test = Test { path: path.clone(), source: source.clone(), target };
                    let name = format!("{}::{}", name.display(), target.name());
                    trials.push(Trial::test(name, move || test.run()));
                }
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

struct Test {
    path: PathBuf,
    source: String,
    target: Target,
}

/// A check that is expected to fail.
struct Trap<'a> {
    argument: Option<&'a str>,
    line: usize,
    message: &'a str,
}

impl Test {
    fn run(&self) -> Result<(), Failed> {
        let scratch = tempfile::tempdir()?;
        let objects = self.compile_with_gcc(scratch.path())?;
        let profile = scratch.path().join("test.jibprof").display().to_string();
        let (generate, consume) =
            (format!("-fprofile-generate={profile}"), format!("-fprofile-use={profile}"));
        let builds: [&[&str]; 4] =
            [&["-O0"], &["-O2", "--remarks"], &["-O2", &generate], &["-O2", &consume]];
        let mut first_reports = None;
        for flags in builds {
            let program = scratch.path().join("program");
            let in_context = |error: String| format!("with {}: {error}", flags.join(" "));
            self.build(flags, &objects, &program).map_err(in_context)?;
            let reports = self.check_runs(&program).map_err(in_context)?;
            let first = first_reports.get_or_insert_with(|| reports.clone());
            expect_same("the failing runs, against -O0", first, &reports).map_err(in_context)?;
        }
        Ok(())
    }

    fn in_folder(&self, mut command: Command) -> Command {
        command.current_dir(self.path.parent().unwrap());
        command
    }

    fn file_name(&self) -> &str {
        self.path.file_name().unwrap().to_str().unwrap()
    }

    fn compile_with_gcc(&self, scratch: &Path) -> Result<Vec<PathBuf>, String> {
        let compile = |source: &str| {
            let object = scratch.join(source).with_extension("o");
            let mut gcc = self.in_folder(self.target.gcc());
            gcc.args(["-O1", "-fPIC", "-c", source, "-o"]).arg(&object).succeed()?;
            Ok(object)
        };
        directive_words(&self.source, "gcc").into_iter().map(compile).collect()
    }

    fn build(&self, flags: &[&str], objects: &[PathBuf], program: &Path) -> Result<(), String> {
        let remarks: Vec<&str> = directives(&self.source, "remark").collect();
        let mut jibc = self.in_folder(self.target.jibc());
        jibc.args(flags.iter().filter(|&&flag| flag != "--remarks" || !remarks.is_empty()));
        jibc.arg(self.file_name()).args(objects).args(directive_words(&self.source, "flags"));
        let Outcome { stderr, .. } = jibc.arg("-lm").arg("-o").arg(program).succeed()?;
        match remarks.iter().find(|&&remark| !stderr.contains(remark)) {
            Some(missing) if flags.contains(&"--remarks") => {
                Err(format!("no remark says '{missing}':\n{stderr}"))
            }
            _ => Ok(()),
        }
    }

    /// Runs the program in every way, and gives all that the runs which trap printed.
    fn check_runs(&self, program: &Path) -> Result<String, String> {
        let run = |argument: Option<&str>| {
            self.in_folder(self.target.program(program)).args(argument).outcome()
        };
        let traps = self.traps();
        if traps.iter().all(|trap| trap.argument.is_some()) {
            self.check_exit(&run(None)?)?;
        }
        let mut reports = String::new();
        for trap in traps {
            let outcome = run(trap.argument)?;
            if trap.argument.is_none() {
                expect_same("the output", &self.expected_output(), &outcome.stdout)?;
            }
            let report = self.check_trap(&trap, &outcome)?;
            reports += &format!("{}{report}\n", outcome.stdout);
        }
        Ok(reports)
    }

    fn check_exit(&self, outcome: &Outcome) -> Result<(), String> {
        let status =
            directives(&self.source, "exit").next().map_or(0, |text| text.parse().unwrap());
        if outcome.status.code() != Some(status) {
            return Err(format!("{}\n{}{}", outcome.status, outcome.stdout, outcome.stderr));
        }
        expect_same("the output", &self.expected_output(), &outcome.stdout)
    }

    fn check_trap<'a>(&self, trap: &Trap, outcome: &'a Outcome) -> Result<&'a str, String> {
        let place = format!("{}:{}:", self.file_name(), trap.line);
        let is_expected = |report: &&str| {
            let parts =
                report.strip_prefix(&place).and_then(|it| it.split_once(": runtime error: "));
            parts.is_some_and(|(column, message)| {
                trap.message == message || trap.message == format!("{column}: {message}")
            })
        };
        outcome.stderr.lines().find(is_expected).filter(|_| outcome.aborted()).ok_or_else(|| {
            format!("expected {place} {}\ngot {}\n{}", trap.message, outcome.status, outcome.stderr)
        })
    }

    fn traps(&self) -> Vec<Trap<'_>> {
        let traps = (1..).zip(self.source.lines()).filter_map(|(line, text)| {
            let (argument, message) = text.split_once("// trap")?.1.split_once(": ")?;
            let argument =
                if argument.is_empty() { None } else { Some(argument.strip_prefix(' ')?) };
            Some(Trap { argument, line, message })
        });
        traps.collect()
    }

    fn expected_output(&self) -> String {
        let beside = self.path.with_extension("out");
        let apart = beside.with_file_name("expected").join(beside.file_name().unwrap());
        match fs::read(beside).or_else(|_| fs::read(apart)) {
            Ok(bytes) => String::from_utf8_lossy_owned(bytes),
            Err(_) => directives(&self.source, "out").map(|line| format!("{line}\n")).collect(),
        }
    }
}

fn expect_same(what: &str, expected: &str, actual: &str) -> Result<(), String> {
    if expected == actual {
        return Ok(());
    }
    let line = expected.lines().zip(actual.lines()).take_while(|(a, b)| a == b).count();
    let [expected, actual] = [expected, actual].map(|text| text.lines().nth(line));
    Err(format!("line {} of {what}:\nexpected {expected:?}\n     got {actual:?}", line + 1))
}
