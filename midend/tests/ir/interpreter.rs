//! The interpreter judges every pass, so it must notice what has no meaning.

use std::assert_matches;

use jib_ir::Int;
use jib_ir::interp::{self, Agreement, Interpreter, Stop, Trial};

use crate::{function, read};

/// The result of `@f(x, null)`, which is `None` for poison.
fn run(body: &str, x: i32) -> Result<Option<i128>, Stop> {
    let module =
        read(&format!("declare ptr @malloc(i64)\ndeclare void @free(ptr)\n{}", function(body)));
    let mut machine = Interpreter::new(&module);
    machine.steps_left = 1000;
    let arguments = [Some(Int::new(32, x.into())), Some(Int::new(64, 0))];
    Ok(machine.call(module.symbols.find("f").unwrap(), &arguments)?[0].map(Int::signed))
}

#[test]
fn broken_promises_give_poison() {
    let cases = [
        ("add nsw i32 %x, 1", (5, 6), i32::MAX),
        ("sub nuw i32 %x, 1", (5, 4), 0),
        ("shl i32 1, %x", (5, 32), 32),
        ("sdiv exact i32 %x, 2", (-6, -3), 5),
        ("or disjoint i32 %x, 1", (4, 5), 5),
    ];
    for (operation, (good, result), bad) in cases {
        let body = format!("%y = {operation}\n%z = xor i32 %y, 0\nret i32 %z");
        assert_eq!([good, bad].map(|x| run(&body, x)), [Ok(Some(result)), Ok(None)], "{operation}");
    }
}

#[test]
fn freeze_and_the_other_arm_of_a_select_stop_poison() {
    assert!(run("%y = freeze i32 poison\nret i32 %y", 0).unwrap().is_some());
    let choice = "%c = icmp eq i32 %x, 0\n%y = select i1 %c, i32 7, i32 poison\nret i32 %y";
    assert_eq!([0, 1].map(|x| run(choice, x)), [Ok(Some(7)), Ok(None)]);
}

#[test]
fn undefined_behaviour_stops_the_run() {
    let bodies = [
        "%y = udiv i32 1, %x\nret i32 %y",
        "%y = sdiv i32 -2147483648, -1\nret i32 %y",
        "br i1 poison, label %a, label %a\na:\nret i32 0",
        "%y = load i32, ptr %p\nret i32 %y",
        "%s = alloca i16\n%y = load i32, ptr %s\nret i32 %y",
        "%s = call ptr @malloc(i64 4)\ncall void @free(ptr %s)\n%y = load i32, ptr %s\nret i32 %y",
        "call void @llvm.assume(i1 false)\nret i32 0",
        "call void @jib.check.add(i32 poison, i32 1)\nret i32 0",
        "unreachable",
    ];
    for body in bodies {
        assert_matches!(run(body, 0), Err(Stop::Undefined(_)), "{body}");
    }
    assert_eq!(run("br label %a\na:\nbr label %a", 0), Err(Stop::OutOfSteps));
}

#[test]
fn a_failed_check_gives_the_programs_message() {
    let body = "call void @jib.check.index(i32 %x, i32 4)\nret i32 1";
    assert_eq!(run(body, 3), Ok(Some(1)));
    assert!(
        run(body, -1).unwrap_err().to_string().ends_with("index -1 out of bounds for length 4")
    );
}

#[test]
fn comparing_allows_only_refinements() {
    let verdict = |before: &str, after: &str| {
        let [before, after] = [before, after].map(|body| read(&function(body)));
        let trial = Trial { arguments: vec![i32::MAX.into()], ..Trial::seeded(1) };
        interp::compare(&before, &after, before.symbols.find("f").unwrap(), &trial).ok()
    };
    let (strict, wrapping) =
        ("%y = add nsw i32 %x, 1\nret i32 %y", "%y = add i32 %x, 1\nret i32 %y");
    assert_eq!(verdict(strict, wrapping), Some(Agreement::Same));
    assert_eq!(verdict(wrapping, strict), None);
    assert_eq!(verdict("call void @jib.check.add(i32 %x, i32 1)\nret i32 0", "ret i32 0"), None);
    assert_eq!(verdict("store i32 %x, ptr %p\nret i32 0", "ret i32 0"), None);
}

#[test]
fn a_wide_variable_argument_takes_two_registers() {
    let module = read(
        "define i64 @upper(i32 %count, ...) {
           %list = alloca [24 x i8]
           call void @llvm.va_start(ptr %list)
           %field = getelementptr i8, ptr %list, i64 16
           %registers = load ptr, ptr %field
           %third = getelementptr i64, ptr %registers, i64 2
           %half = load i64, ptr %third
           ret i64 %half
         }
         define i64 @f() {
           %half = call i64 (i32, ...) @upper(i32 2, i128 55340232221128654849, i64 9)
           ret i64 %half
         }",
    );
    let result = Interpreter::new(&module).call(module.symbols.find("f").unwrap(), &[]);
    assert_eq!(result, Ok(vec![Some(Int::new(64, 3))]));
}
