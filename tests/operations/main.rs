//! Compiles every operation of the IR for every type, on both targets and at each level of
//! x86-64, and compares what the code computes with what the interpreter does.

mod cases;
#[path = "../support/mod.rs"]
pub mod support;

use std::fs;
use std::sync::{Arc, LazyLock};

use cases::Case;
use jib_backend::{Emit, Level, Options};
use jib_ir::interp::{Datum, Interpreter, Stop};
use jib_ir::{
    Arch, Builder, Function, Initializer, Int, Linkage, Module, Relocation, Scalar, Signature,
    Symbol, SymbolData, SymbolKind, Type, Value, Variable,
};
use support::{Run, Target, root};

/// A case gets as many sets of arguments as it takes to try this many lanes.
const LANES_PER_CASE: usize = 96;

/// The bytes after a result that must stay as `driver.c` set them.
const GUARD: [u8; 16] = [0xa5; 16];

#[test]
fn x86_64_baseline() {
    compare(Target::X86_64, Level::Baseline);
}

#[test]
fn x86_64_v2() {
    compare(Target::X86_64, Level::V2);
}

#[test]
fn x86_64_v3() {
    compare(Target::X86_64, Level::V3);
}

#[test]
fn aarch64() {
    compare(Target::Aarch64, Level::Baseline);
}

/// One call, and what the interpreter made of it.
struct Trial {
    case: usize,
    args: Vec<Datum>,
    /// The lanes of the result, or none if a check fails.
    expected: Option<Vec<Datum>>,
}

static CASES: LazyLock<Vec<Case>> = LazyLock::new(cases::all);
static TRIALS: LazyLock<Vec<Trial>> = LazyLock::new(interpret);

fn interpret() -> Vec<Trial> {
    let mut module = Module::new(Arch::X86_64);
    let mut define = |case: &Case| {
        add_function(&mut module, Signature::new(&case.params, case.result), |builder, params| {
            let result = (case.body)(builder, params);
            builder.ret(Some(result));
        })
    };
    let functions: Vec<Symbol> = CASES.iter().map(&mut define).collect();
    let mut interpreter = Interpreter::new(&module);
    let mut random = fastrand::Rng::with_seed(1);
    let mut trials = Vec::new();
    for (index, (case, function)) in CASES.iter().zip(functions).enumerate() {
        for _ in 0..(LANES_PER_CASE / case.params[0].member_count()).max(8) {
            let args = case.arguments(&mut random);
            let expected = match interpreter.call(function, &args) {
                Ok(lanes) => Some(lanes),
                Err(Stop::Trap(_)) => None,
                Err(Stop::Undefined(_)) => continue,
                Err(other) => panic!("{}: {other}", case.name),
            };
            trials.push(Trial { case: index, args, expected });
        }
    }
    trials
}

fn add_function(
    module: &mut Module,
    signature: Signature,
    body: impl FnOnce(&mut Builder, &[Value]),
) -> Symbol {
    let signature = Arc::new(signature);
    let symbol =
        module.symbols.add("f", SymbolData::function(signature.clone(), Linkage::Internal));
    let mut func = Function::new(symbol, signature);
    let (entry, params): (_, Vec<Value>) = (func.entry(), func.params().collect());
    body(&mut Builder::at_end(&mut func, entry), &params);
    jib_ir::verify(&func).unwrap();
    module.define(func);
    symbol
}

/// The table `cases`, of functions that load their arguments and store their result.
fn module_to_compile(arch: Arch) -> Module {
    let mut module = Module::new(arch);
    let mut table = Initializer::default();
    for case in CASES.iter() {
        let signature = Signature::new(&[Type::PTR, Type::PTR], Type::Void);
        let symbol = add_function(&mut module, signature, |builder, pointers| {
            let mut offset = 0;
            let mut load = |&ty: &Type| {
                let address = builder.offset(pointers[0], offset);
                offset += ty.bytes() as i64;
                builder.load(ty, address)
            };
            let args: Vec<Value> = case.params.iter().map(&mut load).collect();
            let result = (case.body)(builder, &args);
            builder.store(pointers[1], result);
            builder.ret(None);
        });
        module.symbols.rename(symbol, &case.name);
        table.relocations.push(Relocation { offset: table.bytes.len() as u64, symbol, addend: 0 });
        table.bytes.extend([0; 8]);
    }
    let size = table.bytes.len() as u64;
    let table =
        Variable { size, align: 8, constant: true, thread_local: false, initializer: Some(table) };
    module.symbols.add("cases", SymbolData::new(SymbolKind::Variable(table), Linkage::External));
    module
}

/// For each trial: the case, the size of the arguments, that of the result, and the arguments.
fn script() -> Vec<u8> {
    let mut script = Vec::new();
    for trial in TRIALS.iter() {
        let bytes = |int: Int| {
            int.unsigned().to_le_bytes().into_iter().take(int.width().div_ceil(8) as usize)
        };
        let args: Vec<u8> = trial.args.iter().flatten().copied().flat_map(bytes).collect();
        let result_size = CASES[trial.case].result.bytes() as usize + GUARD.len();
        script.extend([trial.case, args.len(), result_size].map(usize::to_le_bytes).concat());
        script.extend(args);
    }
    script
}

fn compare(target: Target, level: Level) {
    let arch = if target == Target::X86_64 { Arch::X86_64 } else { Arch::Aarch64 };
    let options = Options { level, verify: true, ..Options::default() };
    let object = jib_backend::compile(&[&module_to_compile(arch)], &options, Emit::Object).unwrap();
    let scratch = tempfile::tempdir().unwrap();
    let path = |name: &str| scratch.path().join(name);
    fs::write(path("cases.o"), object).unwrap();
    fs::write(path("script"), script()).unwrap();
    let mut gcc = target.gcc();
    gcc.arg(root().join("tests/operations/driver.c")).arg(path("cases.o"));
    gcc.args(["-lm", "-o"]).arg(path("driver")).succeed().unwrap();
    target.program(&path("driver")).arg(path("script")).arg(path("results")).succeed().unwrap();

    let results = fs::read(path("results")).unwrap();
    let mut rest = &results[..];
    let mut failures: Vec<(usize, String)> = Vec::new();
    for trial in TRIALS.iter() {
        let case = &CASES[trial.case];
        let (record, later) = rest.split_at(1 + case.result.bytes() as usize + GUARD.len());
        rest = later;
        if !agrees(trial, case.result.lane(), record[0] != 0, &record[1..]) {
            let Trial { args, expected, .. } = trial;
            let text =
                format!("{}\n  on {args:?}\n  expected {expected:?}\n  got {record:x?}", case.name);
            failures.push((trial.case, text));
        }
    }
    failures.dedup_by_key(|(case, _)| *case);
    let shown: Vec<&str> = failures.iter().take(12).map(|(_, text)| text.as_str()).collect();
    assert!(failures.is_empty(), "{} cases fail:\n{}", failures.len(), shown.join("\n"));
}

fn agrees(trial: &Trial, lane: Scalar, trapped: bool, bytes: &[u8]) -> bool {
    let Some(expected) = &trial.expected else { return trapped };
    let (result, guard) = bytes.split_at(bytes.len() - GUARD.len());
    let mut lanes = expected.iter().zip(result.chunks(lane.bytes() as usize));
    let is_right = |(expected, bytes): (&Datum, &[u8])| {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        expected.is_none_or(|expected| {
            let is_nan = |int: Int| lane.is_float() && int.float().is_nan();
            expected.unsigned() == bits
                || is_nan(expected) && is_nan(Int::from_bits(lane.bits(), bits))
        })
    };
    !trapped && guard == GUARD && lanes.all(is_right)
}
