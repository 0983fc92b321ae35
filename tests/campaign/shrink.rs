//! Narrows a failure down: to one rewrite with the rewrite limit, and to a small program with cvise.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::behaviour::{Behaviour, interpret};
use crate::case::{Build, Case, Failure, Kind};
use crate::support::{Run, find_tool, tool};

/// No generated program has this many rewrites.
const MANY_REWRITES: u64 = 1 << 20;
const CVISE_SECONDS: &str = "240";

/// Keeps the failing program, and says all that can be found out about it.
pub fn investigate(case: Case, failure: &Failure, should_shrink: bool) -> String {
    let folder =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}-{}", case.kind.name(), case.seed));
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::copy(case.source(), folder.join("case.c")).unwrap();
    let mut report = format!("{}\n  the program is in {}", failure.what, folder.display());
    if let Some((build, args)) = &failure.witness {
        report.extend(
            first_wrong_rewrite(&case, *build, args).map(|rewrite| format!("\n  {rewrite}")),
        );
        if should_shrink {
            report += &reduce(&case, *build, args, &folder).map_or_else(
                |error| format!("\n  cvise: {error}"),
                |()| ", and shrunk in small.c".into(),
            );
        }
    }
    report
}

fn expected(case: &Case, args: &[String]) -> Option<Behaviour> {
    case.expected(&[args.to_vec()]).ok()??.pop()
}

fn first_wrong_rewrite(case: &Case, build: Build, args: &[String]) -> Option<String> {
    let expected = expected(case, args)?;
    let flag = |limit: u64| [format!("--rewrite-limit={limit}")];
    let is_right = |limit: u64| {
        let program = case.build(build, &flag(limit));
        program
            .and_then(|program| case.run(build, &program, args))
            .is_ok_and(|actual| actual == expected)
    };
    let (mut right, mut wrong) = (0, MANY_REWRITES);
    (is_right(right) && !is_right(wrong)).then_some(())?;
    while wrong - right > 1 {
        let middle = right.midpoint(wrong);
        *(if is_right(middle) { &mut right } else { &mut wrong }) = middle;
    }
    let messages =
        case.build_with_messages(build, &flag(wrong)).map_or_default(|(_, messages)| messages);
    Some(format!("it goes wrong with --rewrite-limit={wrong}: {}", messages.trim()))
}

fn reduce(case: &Case, build: Build, args: &[String], folder: &Path) -> Result<(), String> {
    // No test needs it, so `tests/run` does not install it. The report must not be lost for that.
    let reducer = find_tool("cvise").ok_or("it is not installed")?;
    let (this, seed) = (std::env::current_exe().unwrap(), case.seed.to_string());
    let words = [this.to_str().unwrap(), "judge", case.kind.name(), &seed, "small.c", build.name];
    let command =
        shlex::try_join(words.into_iter().chain(args.iter().map(String::as_str))).unwrap();
    let script = folder.join("fails");
    std::fs::write(&script, format!("#!/bin/sh\nexec {command}\n")).unwrap();
    std::fs::set_permissions(&script, std::fs::Permissions::from_mode(0o755)).unwrap();
    std::fs::copy(case.source(), folder.join("small.c")).unwrap();
    let mut cvise = tool("timeout");
    cvise.arg(CVISE_SECONDS).arg(reducer).args(["--tidy", "--n", "1", "./fails", "small.c"]);
    cvise.current_dir(folder).outcome().map(drop)
}

/// Whether a file is still free of undefined behaviour, by the interpreter, and still fails.
pub fn still_fails(kind: Kind, seed: u64, file: &Path, build: &str, args: Vec<String>) -> bool {
    let case = Case::empty(kind, seed);
    std::fs::copy(file, case.source()).unwrap();
    let build =
        case.builds().into_iter().find(|each| each.name == build).expect("the build exists");
    let is_defined = case.module("-O0").and_then(|module| interpret(&module, &args)).is_ok();
    let Some(expected) = expected(&case, &args).filter(|_| is_defined) else { return false };
    !case
        .build(build, &[])
        .and_then(|program| case.run(build, &program, &args))
        .is_ok_and(|actual| actual == expected)
}
