//! Input that is made to explode gets a diagnostic that names the limit, in little memory.

use crate::folder::Folder;

#[track_caller]
fn check(source: &str, message: &str) {
    let folder = Folder::with(&[("t.c", source)]);
    folder.refuses("ulimit -v 8388608; jibc -c t.c", message);
}

/// Macros `m0` to `m40`, each made of the one before by `body`.
fn tower(parameters: &str, bottom: &str, body: impl Fn(&str) -> String) -> String {
    let levels = (1..=40).map(|level| {
        format!("#define m{level}{parameters} {}\n", body(&format!("m{}", level - 1)))
    });
    format!("#define m0{parameters} {bottom}\n{}", levels.collect::<String>())
}

#[test]
fn macros_that_double() {
    let message = "expansion exceeds the limit";
    check(&(tower("", "1,", |inner| format!("{inner} {inner}")) + "m40"), message);
    check(&(tower("(x)", "x", |inner| format!("{inner}(x x)")) + "m40(1)"), message);
    check(&(tower("(x)", "x", |inner| format!("{inner}(x##x)")) + "m40(a)"), message);
    check(&(tower("(x)", "x", |inner| format!("{inner}(#x)")) + "m40(a)"), message);
}

#[test]
fn deep_nesting_in_the_preprocessor() {
    let nest = |open: &str, depth| format!("{}1{}", open.repeat(depth), ")".repeat(depth));
    check(&format!("#if {}\n#endif", nest("(", 200_000)), "deeper than the limit of 1000");
    check(&format!("#define f(x) x\n{}", nest("f(", 1500)), "deeper than the limit of 1000");
    check(&format!("#define f(x) x\n{}", nest("f(", 200_000)), "the limit of");
}

#[test]
fn a_file_that_includes_itself() {
    check("#include __FILE__\n#include __FILE__\n", "deeper than the limit of 200");
}

#[test]
fn an_endless_file() {
    check("#include \"/dev/zero\"", "larger than the limit of 256 MiB");
}

#[test]
fn deep_nesting_in_the_parser() {
    let nest = |open: &str, close: &str| open.repeat(200_000) + "0" + &close.repeat(200_000);
    let message = "deeper than the limit of 2048";
    check(&format!("int x = {};", nest("(", ")")), message);
    check(&format!("void f(void) {}", nest("{", ";}")), message);
}

#[test]
fn a_very_long_sum() {
    check(&format!("int f(int x) {{ return {}0; }}", "x + ".repeat(200_000)), "limit of 65536");
}

#[test]
fn an_element_far_into_an_array() {
    check("char a[] = {[1000000000000] = 1};", "limit of 256 MiB");
}

#[test]
fn deep_trees_below_the_limits_compile() {
    let chains = ["x ^ ", "x && ", "x, "].map(|link| format!("x = ({}x);", link.repeat(10_000)));
    let nests = format!("{}x++;{}", "if (x) {".repeat(1000), "}".repeat(1000));
    let unions: String =
        (0..50).map(|n| format!("typedef union {{ t{n} a, b; }} t{};", n + 1)).collect();
    let source = format!(
        "typedef float t0; {unions} int f(int x, t50 u) {{ {} {nests} return x; }}",
        chains.concat()
    );
    Folder::with(&[("t.c", &source)]).run("ulimit -s 1024; jibc -w -c t.c; test -s t.o");
}

#[test]
fn an_array_that_outgrows_the_side_stack() {
    for length in ["1l << 40", "1l << 61"] {
        let source =
            format!("int main(void) {{ volatile long n = {length}; long a[n]; return a[0] = 0; }}");
        let (status, _, errors) = Folder::with(&[("t.c", &source)]).try_run("jibc t.c; ./a.out");
        assert!(status != Some(0) && errors.contains("no room on the stack"), "{errors}");
    }
}
