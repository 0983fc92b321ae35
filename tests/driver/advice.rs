//! Following the advice on a check removes it, in remarks and under `checks_proved`.

use serde_json::Value;

use crate::folder::Folder;
use crate::remarks::remarks;

/// The text between the quotes that follow `lead`.
fn quoted_after<'a>(help: &'a Value, lead: &str) -> &'a str {
    let help = help.as_str().unwrap();
    help.split_once(&format!("{lead} '")).expect(help).1.split('\'').next().unwrap()
}

#[test]
fn pasting_the_advice_removes_the_check() {
    let prelude = "int a[100], b[64]; struct s { int n; int v[] __attribute__((counted_by(n))); };";
    // The body, the words before the code in the advice, and the body with that code at `@`.
    let cases = [
        ("return a[i ^ 1];", "test", "if (!(@)) return 0; return a[i ^ 1];"),
        ("return a[*p];", "promise it:", "@; return a[*p];"),
        ("return b[*p];", "mask it:", "return b[@];"),
        ("return s->v[*p];", "promise it:", "@; return s->v[*p];"),
        ("return 1u << (i ^ *p);", "nothing:", "return 1u << (@);"),
        (
            "while (a[i] != i) i = a[i]; return i;",
            "this runs:",
            "while (@, a[i] != i) i = a[i]; return i;",
        ),
        ("return 1000 / *p;", "promise it:", "@; return 1000 / *p;"),
    ];
    let kept = |body: &str| {
        let source = format!("{prelude}\nint f(int i, int *p, struct s *s) {{ {body} }}");
        remarks(&Folder::with(&[("t.c", &source)]), "t.c --remarks-kind=check-kept")
    };
    for (body, lead, mended) in cases {
        let before = kept(body);
        assert_eq!(before.len(), 1, "{before:?}");
        let mended = mended.replace('@', quoted_after(&before[0]["help"], lead));
        assert_eq!(kept(&mended), [] as [Value; 0], "{mended}");
    }
}

#[test]
fn the_advice_for_everyday_loops_works() {
    // A body, what the advice on each of its checks says, and bodies that follow that advice.
    let cases: [(&str, &str, &[&str]); 5] = [
        (
            "int h = 0; while (*s) h = h * 31 + *s++; return h;",
            "can outgrow any type",
            &[
                "unsigned h = 0; while (*s) h = h * 31 + *s++; return h;",
                "int h = 0; while (*s && h > -9999 && h < 9999) h = h * 31 + *s++; return h;",
            ],
        ),
        (
            "int sum = 0; for (int i = 0; i < n; i++) sum += next(); return sum;",
            "make 'sum' a 'long'",
            &["long sum = 0; for (int i = 0; i < n; i++) sum += next(); return sum;"],
        ),
        (
            "int x = 1; while (next()) x = x * n % 1009; return x;",
            "compute in 'long'",
            &["int x = 1; while (next()) x = (long)x * n % 1009; return x;"],
        ),
        (
            "while (n = next()) a[n % 100] = 1; return 0;",
            "'%' keeps the sign of 'n'",
            &["for (unsigned n; n = next();) a[n % 100] = 1; return 0;"],
        ),
        (
            "unsigned top = 0; while (next()) if (next()) b[top++] = 1; else top--; return 0;",
            "mask it: 'top++ & 63'",
            &[
                "unsigned top = 0; while (next()) if (next()) b[top++ & 63] = 1; else top--; return 0;",
            ],
        ),
    ];
    let kept = |body: &str| {
        let source = format!("int a[100], b[64], next(void); int f(int n, char *s) {{ {body} }}");
        remarks(&Folder::with(&[("t.c", &source)]), "t.c --remarks-kind=check-kept")
    };
    for (body, advice, mended) in cases {
        let before = kept(body);
        let advises = |remark: &Value| remark["help"].as_str().unwrap().contains(advice);
        assert!(!before.is_empty() && before.iter().all(advises), "{before:#?}");
        mended.iter().for_each(|body| assert_eq!(kept(body), [] as [Value; 0], "{body}"));
    }
}

/// What is said against a function of this body that demands to be free of checks.
fn objections(body: &str) -> String {
    let source = format!(
        "__attribute__((checks_proved)) long f(int n, int k, int a[n], int *p, char *s) {{ {body} }}"
    );
    Folder::with(&[("t.c", &source)]).try_run("jibc -O2 -w -c t.c").2
}

#[test]
fn a_long_is_advised_just_where_it_helps() {
    for (body, helps) in [
        ("T x = 0; for (int i = 0; i < n; i++) x += a[i];", true),
        ("T x = 0; for (int i = 0; i < n; i++) if (a[i]) x += 2;", true),
        ("T x = 0; for (int i = 0; i < n; i++) x = x + a[i] + 1;", true),
        ("T x = 0; for (unsigned i = 0; i < k; i++) x -= p[i];", true),
        ("T x = 0; for (int i = 0; i < 99; i++) for (int j = 0; j < 99; j++) x += p[j] ^ i;", true),
        ("T x = 0; for (; x <= n; x++) p[x] ^= *s;", true),
        ("T x = 0; for (; x < n; x += 3) a[x] ^= *s;", true),
        ("T x = 0; for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) x += a[j] ^ i;", false),
        ("T x = 0; for (unsigned long i = 0; i < (long)s; i++) x += p[i];", false),
        ("T x = 0; for (; *s; s++) if (*s == ' ') x++;", false),
        ("T x = 1; for (int i = 0; i < n; i++) x += x;", false),
        ("T x = 0, y = 1; for (int i = 0; i < n; i++) { T z = x + y; x = y; y = z; }", false),
    ] {
        let with = |ty: &str| objections(&format!("typedef {ty} T; {body} return x;"));
        let said = with("int");
        assert!(said.contains("help:"), "{body}\n{said}");
        assert_eq!(said.contains("'long'"), helps, "{body}\n{said}");
        assert_eq!(with("long").is_empty(), helps, "{body}");
    }
    let said = objections("for (int i = 1; i < n; i++) a[i] += a[i - 1];");
    assert!(said.contains("if 'a[i]' is never negative"), "{said}");
}

#[test]
fn advice_names_only_what_is_in_reach() {
    let said = objections("for (int i = 0; i < n; i++) a[i] = a[i + k];");
    assert!(said.contains("assume(i + k >= 0 && i + k < n)") && !said.contains("early"), "{said}");
    let said = objections("while (*s++) a[k++] = 0;");
    assert!(said.contains("cannot prove 0 <= k < n"), "{said}");
}

#[test]
fn a_binary_search_comes_clean() {
    let search = |guard: &str, cast: &str| {
        objections(&format!(
            "{guard} int low = 0, high = n - 1;
             while (low <= high) {{
                 int middle = ({cast}low + high) / 2;
                 if (a[middle] < k) low = middle + 1; else high = middle - 1;
             }}
             return low;"
        ))
    };
    let said = search("", "");
    assert!(said.contains("test 'n >= 0' once") && said.contains("compute in 'long'"), "{said}");
    assert_eq!(search("if (!(n >= 0)) return 0;", "(long)"), "");
}

#[test]
fn a_function_can_demand_that_no_check_remains() {
    let source = |guard: &str| {
        format!(
            "int a[8];
             __attribute__((checks_proved)) static int get(int i) {{ {guard} return a[i]; }}
             int other(int i) {{ return get(i) + 1; }}"
        )
    };
    let folder = Folder::with(&[("bad.c", &source("")), ("good.c", &source("i &= 7;"))]);
    let error = "'get' must be free of checks, but the bounds check in 'a[i]' remains";
    folder.refuses("jibc -O2 -c bad.c", error);
    folder.refuses("jibc -O2 -shared bad.c", "test 'i >= 0 && i < 8'");
    folder.run("jibc -O2 -c good.c; jibc -O0 -c bad.c");
}

#[test]
fn the_demand_quotes_what_was_inlined() {
    let source = "int a[8]; static int get(int at) { return a[at]; }
        __attribute__((checks_proved)) int f(int i) { return get(i); }";
    let error = "'f' must be free of checks, but the bounds check in 'a[at]' remains";
    Folder::with(&[("t.c", source)]).refuses("jibc -O2 -c t.c", error);
}
