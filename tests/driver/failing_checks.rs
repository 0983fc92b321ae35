//! `-Wfailing-check`.

use crate::folder::Folder;

#[test]
fn a_check_that_always_fails_draws_one_warning() {
    let source = "int a[4];\nint seen(void) { return a[4]; }\n\
        int proved(int i) { return i > 3 ? a[i] : 0; }\n\
        int sometimes(int n, int k) { if (k) n = 0, seen(); int q = 100 / n; return k ? seen() : q; }";
    let warnings = Folder::with(&[("t.c", source)]).run("jibc -O2 -c t.c 2>&1 | grep warning:");
    let lines: Vec<_> = warnings.lines().map(|warning| &warning[..6]).collect();
    assert_eq!(lines, ["t.c:2:", "t.c:3:"], "{warnings}");
}

#[test]
fn code_that_never_runs_draws_none() {
    let source = |verbose: u8| {
        format!(
            "int total, count;
static int mean(void) {{ return total / count; }}
static int is_set(int *flag) {{ return *flag; }}
int main(void) {{ int verbose = {verbose}; return is_set(&verbose) ? mean() : 0; }}"
        )
    };
    let folder = Folder::with(&[("quiet.c", &source(0)), ("verbose.c", &source(1))]);
    assert_eq!(folder.run("jibc -O2 quiet.c 2>&1"), "");
    assert!(folder.run("jibc -O2 verbose.c 2>&1").starts_with("verbose.c:2:38: warning"));
}

#[test]
fn the_arguments_of_one_call_draw_none() {
    let source = format!(
        "int getpid(void);
static int work(int divisor, int rounds, int mode) {{
    int sum = 0;
    for (int i = 0; i < rounds; i++) {{
        if (mode == 1) {{ {slow} }}
        if (mode == 2) {{ {slow} }}
        if (getpid() == divisor) sum ^= i / divisor;
    }}
    return sum;
}}
int main(int n, char **v) {{ return work(0, n, 0) ^ work(n, n, n) ^ work(n, n ^ 1, n ^ 1); }}",
        slow = "sum ^= getpid();".repeat(30)
    );
    assert_eq!(Folder::with(&[("t.c", &source)]).run("jibc -O2 t.c 2>&1"), "");
}
