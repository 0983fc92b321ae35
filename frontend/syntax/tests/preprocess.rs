//! The preprocessor on text in memory. What needs files is tested through the driver.

use jib_syntax::preprocess::{
    Capability, Options, Preprocessed, Standard, TextOptions, preprocess, preprocess_to_text,
};
use jib_syntax::{Pragma, SourceFile, TokenKind, WarningPolicy};

fn supports(capability: Capability, name: &str) -> bool {
    matches!(
        (capability, name),
        (Capability::Attribute, "packed") | (Capability::Builtin, "__builtin_trap")
    )
}

fn file(source: impl AsRef<[u8]>) -> SourceFile {
    SourceFile::new("t.c", source.as_ref().to_vec())
}

fn run(source: impl AsRef<[u8]>) -> Preprocessed {
    preprocess(file(source), &Options::default(), supports)
}

fn text_with(source: &str, options: &Options) -> String {
    let text_options = TextOptions { omits_line_markers: true, ..TextOptions::default() };
    let (text, unit) = preprocess_to_text(file(source), options, supports, text_options);
    assert_eq!(unit.diagnostics, []);
    String::from_utf8(text).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check(source: &str, expected: &str) {
    assert_eq!(text_with(source, &Options::default()), expected);
    assert_eq!(text_with(&source.replace('\n', "\r\n"), &Options::default()), expected);
}

#[track_caller]
fn check_error(source: &str, expected: &str) {
    let messages: Vec<_> = run(source).diagnostics.into_iter().map(|error| error.message).collect();
    assert!(matches!(&messages[..], [message] if message.contains(expected)), "{messages:?}");
}

#[test]
fn a_macro_does_not_expand_inside_itself() {
    check("#define a a b\n#define b a b\na", "a a b");
    check("#define id(x) x\n#define self id(self)\nid(self) id(id)(1)", "self id(1)");
    check("#define open id(open\n#define id(x) x\nopen)", "open");
}

#[test]
fn rescanning_reaches_into_the_following_text() {
    check("#define f(x) x+g\n#define g(x) f(x)\nf(1)(2)", "1+2+g");
    check(
        "#define NIL\n#define f() 1\n#define later f NIL ()\n#define id(x) x\nlater id(later)",
        "f () 1",
    );
    check("#define f(x) [x]\nf\n(\n1\n) f + f\n#define y\n(2)", "[1] f + f (2)");
}

#[test]
fn directives_run_inside_arguments() {
    check("#define f(x) [x]\nf(\n#if 0\n1\n#elif defined f\n2\n#endif\n)", "[2]");
}

#[test]
fn stringifying_keeps_spelling_and_single_spaces() {
    check(
        "#define s(x) #x\ns( a  +\n b/**/c ) s(\"\\n\" '\"') s() s(<: %:) s(\\n)",
        r#""a + b c" "\"\\n\" '\"'" "" "<: %:" "\n""#,
    );
    check("#define s(x) #x\n#define t(a,b) s(a.b [ a] b)\nt(, y)", r#"".y [ ] y""#);
    check("#define s(x) #x\n#define t(x) s(x)\n#define f(a) - a\nt([f()])", r#""[- ]""#);
}

#[test]
fn pasting_treats_empty_arguments_as_placemarkers() {
    check(
        "#define p(a,b,c) [a##b##c]\np(1,2,3) p(,2,3) p(1,,3) p(1,2,) p(,,) p(x y,,z w)",
        "[123] [23] [13] [12] [] [x yz w]",
    );
    check(
        "#define p(a,b) a##b\n#define one 1\np(o,ne) p(one,2) p(<,<=) p(L,'x') p(1e,+)",
        "1 one2 <<= L'x' 1e+",
    );
    check_error("#define p(a,b) a##b\np(/,/)", "does not give one token");
}

#[test]
fn variadic_macros() {
    check("#define f(a,...) g(a, ##__VA_ARGS__)\nf(1) f(1,) f(1,2,3)", "g(1) g(1,) g(1,2,3)");
    check("#define f(rest...) g(0, ##rest)\nf() f(1)", "g(0) g(0,1)");
    check(
        "#define NIL\n#define f(...) [0 __VA_OPT__(, __VA_ARGS__)]\nf() f(NIL) f(1)",
        "[0 ] [0 ] [0 , 1]",
    );
    check(
        "#define f(x,...) a##__VA_OPT__(b x##x)##c #__VA_OPT__(x)\nf(,1) f(y) f(y,1)",
        r#"ab c "" ac "" ab yyc "y""#,
    );
    check_error("#define f(a,b,...)\nf(1)", "takes at least 2 arguments, not 1");
}

#[test]
fn printed_tokens_never_merge() {
    check(
        "#define id(x) x\n-id(-)id(a)id(b) id(.)id(.)id(.) id(/)* id(1e)+ id(L)\"s\"",
        "- -a b . . . / * 1e + L \"s\"",
    );
}

#[test]
fn conditions_follow_the_rules_of_intmax_t() {
    for truth in [
        "-1 < 0 && -1 > 0u",
        "(1 ? -1 : 0u) > 0",
        "1 || 1 / 0",
        "!(0 && 1 % 0)",
        "0xffffffffffffffff > 0 && -1 >> 70 == -1 && 1 << 63 < 0",
        "2 + 3 * 4 == 14 && 7 - 2 - 1 == 4 && -7 / 2 == -3 && -7 % 2 == -1",
        "(0 ? 1 : 0 ? 2 : 3) == 3 && (1, 2) == 2",
        "'a' == 97 && '\\377' < 0 && L'\\x100' == 256 && 0b11 == 3 && 010 == 8",
        "unknown == 0 && defined __LINE__ && !defined(unknown)",
        "__has_attribute(__packed__) && !__has_attribute(naked) && __has_builtin(__builtin_trap)",
        "!__has_include(<no/such.h>) && !__has_include(\"no/such.h\")",
    ] {
        check(&format!("#if {truth}\nyes\n#else\nno\n#endif"), "yes");
    }
    check_error("#if 1 / 0\n#endif", "division by zero");
    check_error("#if f(1)\n#endif", "'f' is not defined");
}

#[test]
fn skipped_groups_are_not_tokenised_but_know_comments() {
    check(
        "#if 0\ndon't /*\n#elif 0\n\"/*\"\n#if 1\n#else\n#endif\nx /*\n#endif */\na\\\n#endif\n /**/ %: else\nyes\n#endif",
        "yes",
    );
    check("#if 1\nyes\n#elif 1 / 0\n#bogus\n#endif", "yes");
}

#[test]
fn a_splice_may_come_anywhere() {
    let source = "#define f(x) x##1 /* c */ \"s\\n\" // d\nf(ab) ... %:%: 1.5e+3 <<= \\u00e9";
    let expected = text_with(source, &Options::default());
    for offset in 0..source.len() {
        check(&format!("{}\\\n{}", &source[..offset], &source[offset..]), &expected);
    }
    check(
        &source.chars().flat_map(|character| [character, '\\', '\n']).collect::<String>(),
        &expected,
    );
}

#[test]
fn digit_separators_belong_to_c23() {
    let source = "#define f(x) [x]\nf(1'2),3'4)";
    check(source, "[1'2),3'4]");
    assert!(
        text_with(
            "#if 1'000 == 1000\nyes\n#endif",
            &Options { standard: Standard::C23, ..Options::default() }
        ) == "yes"
    );
}

#[test]
fn computed_macros() {
    check(
        "#define L __LINE__\n\nL __COUNTER__ __COUNTER__\n#line 70 \"a\\\\b.c\"\nL __FILE__",
        r#"3 0 1 70 "a\\b.c""#,
    );
    let options = Options { timestamp: Some(86_400 + 61), ..Options::default() };
    assert_eq!(text_with("__DATE__ __TIME__", &options), r#""Jan 2 1970" "00:01:01""#);
}

#[test]
fn pragmas() {
    check(
        "#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA",
        "A 1",
    );
    check(
        "#define twice(x) x x\ntwice(_Pragma(\"x \\\"y\\\"\") a)",
        "#pragma x \"y\" a #pragma x \"y\" a",
    );
    let unit = run(
        "#define N 2\n#pragma pack(N)\n#pragma pack(push, a, 1)\n_Pragma(\"pack(push)\")\n#pragma pack(pop, a)\n#pragma pack()",
    );
    let kinds: Vec<_> = unit.tokens.iter().map(|token| token.kind).collect();
    assert_eq!(
        kinds,
        [Some(2), Some(1), Some(1), Some(2), None]
            .map(|pack| TokenKind::Pragma(Pragma::Pack(pack)))
    );
}

#[test]
fn tokens_know_their_line_and_column() {
    let unit = run(b"\xEF\xBB\xBFa /* \xE9 */ b\r\n#define m(x) x c\r\n  m(\rd) e\\\nf g");
    let places: Vec<_> =
        unit.tokens.iter().map(|token| unit.sources.location(token.span).to_string()).collect();
    assert_eq!(places, ["t.c:1:1", "t.c:1:11", "t.c:4:1", "t.c:3:3", "t.c:4:4", "t.c:5:3"]);
}

#[test]
fn unfinished_things_are_errors() {
    check_error("/* a", "no closing '*/'");
    check_error("\"a\nb", "no closing '\"'");
    check_error("#if 1\n", "no '#endif'");
    check_error("#define f(x)\nf(", "no closing ')'");
    check_error("#endif", "no matching '#if'");
    check_error("a @", "stray '@'");
    check_error("a\u{a0}b", "U+00A0");
}

#[test]
fn warnings_obey_flags_and_pragmas() {
    let shown = |flags: &[&str]| {
        let unit = run(
            "#pragma a\n#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wcpp\"\n#warning b\n#pragma GCC diagnostic pop\n#warning c",
        );
        let mut policy = WarningPolicy::default();
        flags.iter().for_each(|flag| policy.add_flag(flag));
        let shown = unit
            .diagnostics
            .into_iter()
            .filter_map(|warning| policy.apply(warning, &unit.sources, &unit.warning_pragmas));
        shown
            .map(|warning| (unit.sources.location(warning.primary.span).line, warning.is_error()))
            .collect::<Vec<_>>()
    };
    assert_eq!(shown(&[]), [(6, false)]);
    assert_eq!(shown(&["all", "error", "no-error=cpp"]), [(1, true), (6, false)]);
    assert_eq!(shown(&["no-cpp"]), []);
    assert_eq!(shown(&["error=#warnings"]), [(6, true)]);
}

#[test]
fn a_diagnostic_shows_the_macros_that_led_to_it() {
    let unit = run(b"#define inner(x) x @\n#define outer inner(1)\nint a /* \xE9 */ = outer;");
    let text = unit.diagnostics[0].render(&unit.sources, false);
    assert!(text.starts_with("t.c:3:17: error: stray '@' in the program\n"), "{text}");
    for part in ["3 │ int a /* ? */ = outer;", "in the macro 'inner'", "in the macro 'outer'"] {
        assert!(text.contains(part), "{text}");
    }
}

/// `JIB_SOUPS` sets the number of inputs, for a longer run.
#[test]
fn random_fragments_are_diagnosed_without_a_panic() {
    let fragments: Vec<&[u8]> = b"\n#define f(a,...) |\n#define g |\n#define h(a) |\n#if |\n#ifdef |\n#elif |\n#else|\n#endif|\
        \n#include |\n#line |\n# 7 |\n#pragma |\n#undef |\n#error |f|g|h|a|f(|h(|(|)|)|,|#|##|%:|__VA_ARGS__|__VA_OPT__(|\
        defined|_Pragma(|__LINE__|__has_include(|__has_attribute(|__has_c_attribute(|pack|push|GCC |diagnostic |weak |\
        \"s\"|\"pack(1)\"|'c'|L'\\x|\"|'|\\|\\\n|\\u00e9|\xC3\xA9|\xE9|/*|*/|//|/|.|1|0|4294967295|<|>|<<|-|?|:| | |\t|\n|\r"
        .split(|&byte| byte == b'|')
        .collect();
    let count = std::env::var("JIB_SOUPS").map_or(1000, |count| count.parse().unwrap());
    for seed in 0..count {
        let mut random = fastrand::Rng::with_seed(seed);
        let source = (0..random.usize(1..50))
            .map(|_| fragments[random.usize(..fragments.len())])
            .collect::<Vec<_>>()
            .concat();
        let outcome = std::panic::catch_unwind(|| {
            preprocess_to_text(
                file(&source),
                &Options::default(),
                supports,
                TextOptions::default(),
            );
            let unit = run(&source);
            unit.diagnostics.iter().all(|diagnostic| {
                diagnostic.render(&unit.sources, false).contains(&diagnostic.message)
            })
        });
        assert!(matches!(outcome, Ok(true)), "seed {seed}: {}", source.escape_ascii());
    }
}
