//! Passes that move edges must keep a true profile true: the weights must still predict how often
//! each call runs, summed over its copies.

use std::collections::BTreeMap;

use jib_ir::interp::Interpreter;
use jib_ir::{BinOp, Builder, Function, Int, Loc, Module, Op, Symbol, Type};
use jib_midend::analysis::Frequencies;
use jib_midend::{Options, Runner, analyze, parse_passes};

use crate::generate;

const SEEDS: u64 = 250;
const CALLS: i128 = 12;

#[test]
fn edits_that_need_no_guess_keep_every_count() {
    let passes = [
        "simplifycfg",
        "callsite-splitting",
        "fix-irreducible",
        "if-conversion",
        "switch-peeling",
        "switch-to-lookup",
        "switch-on-table",
    ];
    for (seed, module) in profiled_modules() {
        for pass in passes {
            let error = error_after(&module, pass);
            assert!(error < 1e-4, "{pass} is off by {error} on seed {seed}");
        }
    }
}

/// A path of several blocks takes their average odds along, which may not be its own.
#[test]
fn threading_keeps_nearly_every_count() {
    let errors: Vec<f64> =
        profiled_modules().map(|(_, module)| error_after(&module, "jump-threading")).collect();
    let exact = errors.iter().filter(|&&error| error < 1e-4).count();
    let mean = errors.iter().sum::<f64>() / errors.len() as f64;
    assert!(
        errors.len() > 100 && exact * 100 >= errors.len() * 80 && mean < 0.03,
        "{exact} of {} are exact, mean error {mean}",
        errors.len()
    );
}

#[test]
fn threading_over_one_block_keeps_every_count() {
    for (split, known, limit) in [(1, 0, 2), (1, 5, 0), (2, -3, 4), (2, 7, 1)] {
        let source = format!(
            "@g0 = global i32 0
            declare void @note(i32)
            declare i32 @next()
            define i32 @f(i32 %a, i32 %b, i32 %c) {{
            entry:
              %skips = icmp sge i32 %a, {split}
              br i1 %skips, label %join, label %side
            side:
              call void @note(i32 0)
              br label %join
            join:
              %merged = phi i32 [ %b, %entry ], [ {known}, %side ]
              %is.low = icmp slt i32 %merged, {limit}
              br i1 %is.low, label %low, label %high
            low:
              call void @note(i32 1)
              ret i32 0
            high:
              call void @note(i32 2)
              ret i32 1
            }}"
        );
        let mut module = jib_ir::text::read(&source).expect("it is well formed");
        for func in module.functions_mut() {
            for (line, inst) in (1..).zip(func.all_insts().collect::<Vec<_>>()) {
                func.set_loc(inst, Loc { line, ..func.loc(inst) });
            }
        }
        let error = error_after(&profiled(module).expect("it returns"), "jump-threading");
        assert!(error < 1e-4, "the counts are off by {error} in\n{source}");
    }
}

/// The part of all calls that the weights put in the wrong place after a pass.
fn error_after(module: &Module, pass: &str) -> f64 {
    let (mut after, options) = (module.clone(), Options::default());
    Runner::new(&options).run(&mut after, &parse_passes(pass).expect("the pass exists"));
    let (old, new) = (predicted_calls(module), predicted_calls(&after));
    let errors = old.iter().map(|(loc, count)| (count - new.get(loc).unwrap_or(&0.0)).abs());
    errors.sum::<f64>() / old.values().sum::<f64>().max(1.0)
}

fn predicted_calls(module: &Module) -> BTreeMap<Loc, f64> {
    let mut counts = BTreeMap::new();
    for func in module.functions() {
        let frequencies = analyze::<Frequencies>(module, func);
        for call in func.all_insts().filter(|&inst| matches!(func.op(inst), Op::Call(_))) {
            let count =
                frequencies.block(func.block_of(call)) * func.entry_count.unwrap_or(0) as f64;
            *counts.entry(func.loc(call)).or_default() += count;
        }
    }
    counts
}

/// The random modules that return from all their training runs, with the counts of those.
fn profiled_modules() -> impl Iterator<Item = (u64, Module)> {
    (0..SEEDS).filter_map(|seed| Some((seed, profiled(generate::module(seed))?)))
}

fn profiled(mut module: Module) -> Option<Module> {
    define_externals(&mut module);
    let (trained, main) = (module.clone(), module.symbols.find(generate::MAIN)?);
    let mut machine = Interpreter::new(&trained);
    machine.steps_left = 200_000;
    for call in 0..CALLS {
        machine.call(main, &[call % 3, call - 4, call % 5].map(|n| Some(Int::new(32, n)))).ok()?;
    }
    for func in module.functions_mut() {
        let counts = machine.counts(func.symbol());
        func.entry_count = Some(counts.entries);
        for block in func.blocks().collect::<Vec<_>>() {
            func.set_weights(
                block,
                &func.edges(block).map(|e| counts.edge(e)).collect::<Vec<u64>>(),
            );
        }
    }
    Some(module)
}

/// Lets `note` do nothing, and `next` count through the first element of an array.
fn define_externals(module: &mut Module) {
    let [note, next, array] =
        ["note", "next", "g0"].map(|name| module.symbols.find(name).expect("it exists"));
    let mut define = |symbol: Symbol, write: &dyn Fn(&mut Builder)| {
        let mut func = Function::new(
            symbol,
            module.symbols[symbol].signature().expect("it is a function").clone(),
        );
        let entry = func.entry();
        write(&mut Builder::at_end(&mut func, entry));
        module.define(func);
    };
    define(note, &|build| _ = build.ret(None));
    define(next, &|build| {
        let address = build.func.address_of(array);
        let old = build.load(Type::I32, address);
        let new = build.binary_imm(BinOp::Add, old, 1);
        build.store(address, new);
        let small = build.binary_imm(BinOp::URem, new, 5);
        build.ret(Some(small));
    });
}
