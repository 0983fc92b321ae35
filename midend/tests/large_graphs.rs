//! Shapes on which threading and hubs are known to blow up: the result must stay in proportion to
//! the input, and do the same.

use std::fmt::Write;

use fastrand::Rng;
use jib_ir::interp::{Agreement, Trial, compare};
use jib_ir::{Function, Module, Op, text};
use jib_midend::analysis::Cycles;
use jib_midend::{Options, Runner, parse_passes};

const UNITS: usize = 1500;

/// Runs a pass on a body, and checks its behaviour and that it grows less than `growth` times.
fn run(pass: &str, body: &str, growth: usize) -> Function {
    let source = format!(
        "declare void @note(i32)\ndeclare i32 @next()\ndefine i32 @f(i32 %x) {{\n{body}}}\n"
    );
    let before: Module = text::read(&source).unwrap();
    let (mut after, options) =
        (before.clone(), Options { verify_each: true, ..Options::default() });
    Runner::new(&options).run(&mut after, &parse_passes(pass).unwrap());
    let symbol = before.symbols.find("f").unwrap();
    for seed in 0..8 {
        assert_ne!(
            compare(&before, &after, symbol, &Trial::seeded(seed)).unwrap(),
            Agreement::Inconclusive
        );
    }
    let size = |module: &Module| {
        let func = module.body(symbol).unwrap();
        func.all_insts().map(|inst| 1 + func.operands(inst).len()).sum::<usize>()
    };
    assert!(size(&after) < growth * size(&before), "{} from {}", size(&after), size(&before));
    after.take_body(symbol).unwrap()
}

fn count(func: &Function, is_counted: fn(&Op) -> bool) -> usize {
    func.all_insts().filter(|&inst| is_counted(func.op(inst))).count()
}

#[test]
fn a_chain_of_tests_of_one_flag_is_threaded_without_piling_up_phis() {
    let mut body =
        "entry:\n  %flag = icmp eq i32 %x, 0\n  %v0 = add i32 %x, 1\n  br label %test0\ntest0:\n"
            .to_string();
    for (k, next) in (0..UNITS).zip(1..) {
        writeln!(body, "  br i1 %flag, label %then{k}, label %test{next}").unwrap();
        writeln!(body, "then{k}:\n  %w{k} = call i32 @next()\n  br label %test{next}").unwrap();
        writeln!(
            body,
            "test{next}:\n  %v{next} = phi i32 [ %v{k}, %test{k} ], [ %w{k}, %then{k} ]"
        )
        .unwrap();
    }
    let func = run("jump-threading", &format!("{body}  ret i32 %v{UNITS}\n"), 1);
    assert_eq!(count(&func, |op| matches!(op, Op::Branch(_))), 1);
}

/// A loop around a switch whose cases each choose between two next states.
fn state_machine(states: usize) -> String {
    let (mut rng, mut cases, mut arms, mut inputs) =
        (Rng::with_seed(1), String::new(), String::new(), String::new());
    for k in 0..states {
        write!(cases, " i32 {k}, label %state{k}").unwrap();
        writeln!(arms, "state{k}:\n  %small{k} = icmp ult i32 %input, 3\n  br i1 %small{k}, label %head, label %other{k}").unwrap();
        writeln!(arms, "other{k}:\n  call void @note(i32 {k})\n  br label %head").unwrap();
        write!(inputs, ", [ {}, %state{k} ], [ {}, %other{k} ]", rng.usize(..states), k + 1)
            .unwrap();
    }
    format!(
        "entry:\n  br label %head\nhead:\n  %state = phi i32 [ 0, %entry ]{inputs}\n  %input = call i32 @next()\n  \
         switch i32 %state, label %out [{cases} ]\n{arms}out:\n  ret i32 %input\n"
    )
}

#[test]
fn a_state_machine_loses_its_dispatch_unless_it_is_huge() {
    let is_switch = |op: &Op| matches!(op, Op::Switch(..));
    assert_eq!(count(&run("jump-threading", &state_machine(150), 2), is_switch), 0);
    assert_eq!(count(&run("jump-threading", &state_machine(UNITS), 2), is_switch), 1);
}

#[test]
fn a_tangle_of_jumps_becomes_reducible() {
    let mut rng = Rng::with_seed(2);
    let jumps: Vec<usize> = (0..UNITS).map(|_| rng.usize(..UNITS)).collect();
    let mut body = "entry:\n  br label %label0\n".to_string();
    for (k, next) in (0..UNITS).zip(1..) {
        let first =
            if k == 0 { "[ %x, %entry ]".into() } else { format!("[ %w{0}, %rest{0} ]", k - 1) };
        let others = (0..UNITS)
            .filter(|&from| jumps[from] == k)
            .map(|from| format!(", [ %v{from}, %label{from} ]"));
        writeln!(body, "label{k}:\n  %v{k} = phi i32 {first}{}", others.collect::<String>())
            .unwrap();
        writeln!(body, "  %in{k} = call i32 @next()\n  %far{k} = icmp ult i32 %in{k}, 3").unwrap();
        writeln!(body, "  br i1 %far{k}, label %label{}, label %spin{k}", jumps[k]).unwrap();
        // A small tangle of its own, which reads a value from the label.
        writeln!(body, "spin{k}:\n  %odd{k} = icmp eq i32 %in{k}, 4\n  br i1 %odd{k}, label %side{k}, label %rest{k}").unwrap();
        writeln!(body, "side{k}:\n  call void @note(i32 %v{k})\n  br label %rest{k}").unwrap();
        writeln!(body, "rest{k}:\n  %w{k} = add i32 %v{k}, %in{k}\n  %again{k} = call i32 @next()")
            .unwrap();
        writeln!(body, "  %back{k} = icmp eq i32 %again{k}, 1\n  br i1 %back{k}, label %side{k}, label %label{next}").unwrap();
    }
    let func =
        run("fix-irreducible", &format!("{body}label{UNITS}:\n  ret i32 %w{}\n", UNITS - 1), 3);
    assert!(Cycles::new(&func).are_all_reducible());
}

#[test]
fn a_sum_that_uses_up_the_prover_keeps_its_checks_and_loses_one_that_ranges_decide() {
    let mut body = "entry:\n  %s0 = call i32 @next()\n".to_string();
    for (k, next) in (0..UNITS).zip(1..) {
        writeln!(body, "  call void @jib.check.add.i32(i32 %s{k}, i32 %x)").unwrap();
        writeln!(body, "  %s{next} = add nsw i32 %s{k}, %x").unwrap();
    }
    writeln!(body, "  %low = and i32 %s{UNITS}, 7").unwrap();
    writeln!(body, "  call void @jib.check.index.i32(i32 %low, i32 8)\n  ret i32 %low").unwrap();
    let func = run("constraint-elimination", &body, 1);
    assert_eq!(count(&func, |op| matches!(op, Op::Check(..))), UNITS);
}
