//! Checks arithmetic rewrites by evaluating a function before and after them.
//!
//! The default run tries every 8-bit first operand against the edge cases of the second. To try
//! every pair, on more instances: `cargo test --release -p jib-midend --test folds -- --ignored`.

mod division;
mod lane;
mod ranges;
mod template;

use jib_ir::Int;

use crate::lane::{Case, edge_cases};

const RULES: &str = include_str!("rules.txt");

fn templates() -> impl Iterator<Item = &'static str> {
    RULES.lines().filter(|line| !line.is_empty() && !line.starts_with(';'))
}

/// Compares a case with its rewritten form on all values of `x` and these of `y`.
fn check(case: &Case, seconds: &[Int]) {
    let [_, uses_y, uses_c] = case.used_params();
    for &y in &seconds[..if uses_y { seconds.len() } else { 1 }] {
        for c in [false, true].into_iter().take(1 + usize::from(uses_c)) {
            (0..256).for_each(|x| case.compare(&[Int::new(8, x), y, Int::from_bool(c)]));
        }
    }
}

fn check_templates(instances: usize, seconds: &[Int]) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut idle = Vec::new();
    for text in templates() {
        let cases = (0..100 * instances)
            .map(|_| Case::new(template::instantiate(text, &mut random), "instcombine"));
        let rewritten = cases.filter(Case::is_rewritten).take(instances);
        if rewritten.inspect(|case| check(case, seconds)).count() == 0 {
            idle.push(text);
        }
    }
    assert!(idle.is_empty(), "no rule applies to {idle:#?}");
}

fn check_random_expressions(count: usize, seconds: &[Int]) {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..count {
        let text = template::random(&mut random, 8, 3);
        let case = Case::new(template::instantiate(&text, &mut random), "instcombine");
        if case.is_rewritten() {
            check(&case, seconds);
        }
    }
}

#[test]
fn each_rule_keeps_the_result() {
    check_templates(20, &edge_cases(8)[..8]);
}

#[test]
fn rules_in_combination_keep_the_result() {
    check_random_expressions(3_000, &edge_cases(8)[..8]);
}

#[test]
#[ignore = "takes minutes"]
fn all_pairs_of_operands() {
    let all: Vec<Int> = (0..256).map(|y| Int::new(8, y)).collect();
    check_templates(200, &all);
    check_random_expressions(20_000, &all);
}
