//! Runs each `passes/<pass>/*.ll` through the pass that its folder names. The result is verified,
//! read back from both styles of text, and run against the original on many inputs.
//!
//! A test must expect something, in comment lines:
//!
//! | Line | Meaning |
//! |---|---|
//! | `; check:`, `; nextln:`, `; not:`, ... | [`filecheck`] on what printers wrote and the brief text |
//! | `; expect: true false keep` | the argument of each call of `@use`, in order |
//! | `; expect: condbr<=2` | at most so many branches and switches |
//! | `; expect: calls=2`, `checks=0` | so many calls of `@callee`, or so many checks |
//! | `; expect: reducible`, `unchanged` | no cycle has two entries, or no text changed |
//! | `; passes: sroa,gvn` | these passes instead |
//! | `; threshold: name=4`, `; vectors: sse4` | options |
//! | `; input: 3, -1` | one more call of each function, with these first arguments |
//! | `; input: none` | the functions cannot be run |

use std::fs;
use std::path::Path;

use filecheck::{CheckerBuilder, NO_VARIABLES};
use jib_midend::analysis::Cycles;
use jib_midend::ir::interp::{self, Agreement};
use jib_midend::ir::text::{self, Style};
use jib_midend::ir::{Function, Inst, Linkage, Module, Op};
use jib_midend::{Options, Runner, VectorUnit, parse_passes};
use libtest_mimic::{Arguments, Failed, Trial};

const SEEDS: u64 = 48;

fn main() -> std::io::Result<()> {
    let mut trials = Vec::new();
    for folder in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes"))? {
        let folder = folder?;
        for file in fs::read_dir(folder.path())? {
            let (path, pass) = (file?.path(), folder.file_name().display().to_string());
            let name = format!("{pass}/{}", path.file_stem().unwrap_or_default().display());
            trials.push(Trial::test(name, move || run(&pass, &fs::read_to_string(path)?)));
        }
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn directives<'s>(source: &'s str, name: &'s str) -> impl Iterator<Item = &'s str> {
    let value = move |line: &'s str| line.strip_prefix("; ")?.strip_prefix(name)?.strip_prefix(':');
    source.lines().filter_map(value).map(str::trim)
}

fn run(pass: &str, source: &str) -> Result<(), Failed> {
    let before = text::read(source)?;
    let (mut after, options) = (before.clone(), options(source)?);
    let mut runner = Runner::new(&options);
    runner.run(&mut after, &parse_passes(directives(source, "passes").next().unwrap_or(pass))?);
    let output = runner.log.printed + &text::print(&after, Style::Brief);
    check_behaviour(source, &before, &after)
        .and_then(|()| check_expectations(source, &before, &after, &output))
        .and_then(|()| check_round_trip(&after))
        .map_err(|failure| format!("{}\n\n{output}", failure.message().unwrap_or_default()).into())
}

fn options(source: &str) -> Result<Options, Failed> {
    let mut options = Options { verify_each: true, remarks: true, ..Options::default() };
    for setting in directives(source, "threshold") {
        let (name, value) = setting.split_once('=').ok_or("a threshold needs a value")?;
        options.thresholds.push((name.into(), value.parse()?));
    }
    options.vectors = match directives(source, "vectors").next() {
        None | Some("sse2") => VectorUnit::Sse2,
        Some("sse4") => VectorUnit::Sse4,
        Some("neon") => VectorUnit::Neon,
        Some(other) => return Err(format!("no vector unit is called `{other}`").into()),
    };
    Ok(options)
}

fn check_behaviour(source: &str, before: &Module, after: &Module) -> Result<(), Failed> {
    let mut trials: Vec<interp::Trial> = (0..SEEDS).map(interp::Trial::seeded).collect();
    for input in directives(source, "input") {
        if input == "none" {
            return Ok(());
        }
        let arguments = input.split(',').map(|n| n.trim().parse()).collect::<Result<_, _>>()?;
        trials.push(interp::Trial { seed: 0, arguments, step_limit: 1_000_000 });
    }
    let exported = before.functions().map(Function::symbol);
    for function in exported.filter(|&symbol| before.symbols[symbol].linkage != Linkage::Internal) {
        let mut was_judged = false;
        for trial in &trials {
            was_judged |=
                interp::compare(before, after, function, trial)? != Agreement::Inconclusive;
        }
        if !was_judged {
            let name = before.symbols.name(function);
            return Err(
                format!("@{name} is undefined on every input; add an `; input:` line").into()
            );
        }
    }
    Ok(())
}

fn check_expectations(
    source: &str,
    before: &Module,
    after: &Module,
    output: &str,
) -> Result<(), Failed> {
    let checker = CheckerBuilder::new().text(source)?.finish();
    if checker.is_empty() && directives(source, "expect").next().is_none() {
        return Err("the test expects nothing".into());
    }
    if let (false, explanation) = checker.explain(output, NO_VARIABLES)? {
        return Err(explanation.into());
    }
    for expected in directives(source, "expect") {
        let found = measure(expected, before, after)?;
        if found != expected {
            return Err(format!("expected `{expected}`, found `{found}`").into());
        }
    }
    Ok(())
}

/// What holds in the terms of an expectation, in the same words if that is met.
fn measure(expected: &str, before: &Module, after: &Module) -> Result<String, Failed> {
    let insts =
        || after.functions().flat_map(|func| func.all_insts().map(move |inst| (func, inst)));
    let count =
        |is_counted: fn(&Op) -> bool| insts().filter(|(f, inst)| is_counted(f.op(*inst))).count();
    let calls = |name: &'static str| {
        insts().filter(move |(f, inst)| {
            f.direct_callee(*inst).is_some_and(|s| after.symbols.name(s) == name)
        })
    };
    let is_reducible = |func: &Function| Cycles::new(func).are_all_reducible();
    let verdict = |(func, call): (&Function, Inst)| {
        let constant = func.operands(call).last().and_then(|&argument| func.as_int(argument));
        constant.map_or("keep", |constant| if constant.is_zero() { "false" } else { "true" })
    };
    Ok(match expected.split_once('=').unwrap_or((expected, "")) {
        ("condbr<", most) => {
            let found = count(|op| matches!(op, Op::Branch(_) | Op::Switch(..)));
            format!("condbr<={}", found.max(most.parse()?))
        }
        ("calls", _) => format!("calls={}", calls("callee").count()),
        ("checks", _) => format!("checks={}", count(|op| matches!(op, Op::Check(..)))),
        ("reducible", _) if after.functions().all(is_reducible) => expected.into(),
        ("unchanged", _) if before.to_string() == after.to_string() => expected.into(),
        ("reducible" | "unchanged", _) => format!("not {expected}"),
        _ => calls("use").map(verdict).collect::<Vec<_>>().join(" "),
    })
}

fn check_round_trip(module: &Module) -> Result<(), Failed> {
    for style in [Style::Brief, Style::Llvm] {
        let printed = text::print(module, style);
        let again = text::read(&printed).map_err(|error| format!("{error}, in\n{printed}"))?;
        if text::print(&again, style) != printed {
            return Err(format!("this reads back as\n{again}\nbut was\n{printed}").into());
        }
    }
    Ok(())
}
