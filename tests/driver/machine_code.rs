//! The instructions that the back end relies on Cranelift to choose.

use crate::folder::Folder;

/// The x86-64 listing of a source.
fn listing(source: &str) -> String {
    let folder = Folder::with(&[("t.c", source)]);
    folder.run("jibc -O2 --target=x86_64-linux-gnu --emit=asm t.c")
}

#[test]
fn an_overflow_check_branches_on_the_flag_of_its_operation() {
    for (ty, expression, mnemonic) in [
        ("int", "a + b", "addl"),
        ("int", "a + 5", "addl"),
        ("long", "a - b", "subq"),
        ("int", "a * b", "imull"),
        ("long", "a * b", "imulq"),
    ] {
        let code = listing(&format!("{ty} f({ty} a, {ty} b) {{ return {expression}; }}"));
        let passing = code.split("ret").next().unwrap();
        assert_eq!(passing.matches(mnemonic).count(), 1, "{code}");
        assert!(passing.contains("jo ") && !code.contains("seto"), "{code}");
    }
}

#[test]
fn a_small_multiple_is_compared_with_its_limits() {
    let code = listing("int f(int a) { return a * 5; }");
    assert!(!code.contains("imul") && !code.contains("jo "), "{code}");
}

#[test]
fn a_test_for_zero_computes_nothing_twice() {
    let fresh =
        listing("void g(unsigned); void f(unsigned a, unsigned b) { if (a ^ b) g(a ^ b); }");
    assert!(fresh.matches("xorl").count() == 1 && !fresh.contains("test"), "{fresh}");
    let read = listing("void g(void); void f(unsigned *p, unsigned b) { if (*p ^= b) g(); }");
    assert!(read.matches("xorl").count() == 1 && read.contains("test"), "{read}");
}

#[test]
fn an_index_that_goes_round_a_loop_stays_extended() {
    let code = listing(
        "unsigned f(unsigned *next) { unsigned i = 0; while (next[i] != i) i = next[i]; return i; }",
    );
    let moves = code.lines().filter(|line| line.trim().starts_with("movl %"));
    assert_eq!(moves.count(), 0, "{code}");
}

#[test]
fn a_failing_path_copies_an_operand_that_is_extended_already() {
    let code = listing("int f(int *p, int *a, int x) { int i = *p; return a[i] ^ x * i; }");
    let failing = code.rsplit("ret").next().unwrap();
    assert_eq!(failing.matches("movslq").count(), 2, "{code}");
}

#[test]
fn a_parameter_leaves_its_register_only_if_that_is_needed() {
    let source = |step: &str| {
        format!("void g(void); void f(volatile int *p) {{ while (*p) {{ {step}; }} }}")
    };
    assert!(listing(&source("g()")).contains("leaq (%rdi)"));
    assert!(!listing(&source("*p = 0")).contains("leaq (%rdi)"));
}
