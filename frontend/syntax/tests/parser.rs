//! The parser alone: the shape of its trees, its recovery and its limits.

use jib_syntax::ast::{ExprId, ExprKind, ExternalDeclaration, StmtKind, TranslationUnit, Tree};
use jib_syntax::preprocess::{Options, preprocess};
use jib_syntax::{NESTING_LIMIT, Names, SourceFile};

/// The tree, the names, and each error as `line:column: message`.
fn parse(text: &str) -> (TranslationUnit, Names, Vec<String>) {
    let file = SourceFile::new("test.c", text.as_bytes().to_vec());
    let input = preprocess(file, &Options::default(), |_, _| false);
    let (unit, errors) = jib_syntax::parse(input.tokens, &input.names, &input.sources);
    let errors = errors.iter().map(|error| {
        let place = input.sources.location(error.primary.span);
        format!("{}:{}: {}", place.line, place.column, error.message)
    });
    let errors = errors.collect();
    (unit, input.names, errors)
}

fn errors(text: &str) -> Vec<String> {
    parse(text).2
}

fn show(tree: &Tree, names: &Names, expr: ExprId) -> String {
    let show = |expr| show(tree, names, expr);
    match tree[expr].kind {
        ExprKind::Identifier(name) => names.text(name).into(),
        ExprKind::Parenthesized(inner) => show(inner),
        ExprKind::Unary { op, operand, .. } => format!("({op:?} {})", show(operand)),
        ExprKind::Cast { operand, .. } => format!("(Cast {})", show(operand)),
        ExprKind::Index { base, index, .. } => format!("{}[{}]", show(base), show(index)),
        ExprKind::Assign { target, value, .. } => format!("({} = {})", show(target), show(value)),
        ExprKind::Binary { op, left, right, .. } => {
            format!("({} {op:?} {})", show(left), show(right))
        }
        ExprKind::Conditional { condition, then: Some(then), otherwise } => {
            format!("({} ? {} : {})", show(condition), show(then), show(otherwise))
        }
        ref other => format!("{other:?}").split([' ', '(']).next().unwrap().into(),
    }
}

/// The last statement of the last function in `text`.
fn last_statement(text: &str) -> String {
    let (unit, names, errors) = parse(text);
    assert_eq!(errors, [""; 0]);
    let mut functions = unit.items.iter().filter_map(|item| match item {
        ExternalDeclaration::Function(function) => Some(&function.body),
        _ => None,
    });
    let body = functions.next_back().unwrap();
    match body.tree[*body.statements.last().unwrap()].kind {
        StmtKind::Expression(expr) => show(&body.tree, &names, expr),
        StmtKind::Declaration(_) => "declaration".into(),
        ref other => panic!("{other:?}"),
    }
}

#[test]
fn precedence_and_associativity() {
    for (source, expected) in [
        ("a - b - c * d", "((a Subtract b) Subtract (c Multiply d))"),
        ("a || b && c | d", "(a LogicalOr (b LogicalAnd (c BitOr d)))"),
        ("a & b == c < d << e", "(a BitAnd (b Equal (c Less (d ShiftLeft e))))"),
        ("a = b = c ? d : e ? f : g", "(a = (b = (c ? d : (e ? f : g))))"),
        ("-*p++", "(Negate (Dereference (PostIncrement p)))"),
        ("(int)a[i] + b", "((Cast a[i]) Add b)"),
        ("(int[]){1}[i]", "CompoundLiteral[i]"),
        ("sizeof(int) * a", "(SizeOf Multiply a)"),
        ("sizeof(int){1} * a", "(SizeOf Multiply a)"),
    ] {
        assert_eq!(last_statement(&format!("void f() {{ {source}; }}")), expected);
    }
}

#[test]
fn typedef_names_follow_scopes() {
    for (source, expected) in [
        ("typedef int t; void f() { t * x; }", "declaration"),
        ("typedef int t; void f() { (t) - x; }", "(Cast (Negate x))"),
        ("typedef int t; void f(int t) { (t) - x; }", "(t Subtract x)"),
        ("typedef int t; void f() { long t; t * x; }", "(t Multiply x)"),
        ("typedef int t; void f() { enum { t }; t * x; }", "(t Multiply x)"),
        ("typedef int t; void f() { { t t; } for (int t;;); t * x; }", "declaration"),
        ("typedef int t; void g(int t); void f() { t: ; t * x; }", "declaration"),
        ("typedef int t; void f() { if (sizeof(enum { t })); t * x; }", "declaration"),
        ("void f() { t * x; } typedef int t;", "(t Multiply x)"),
    ] {
        assert_eq!(last_statement(source), expected, "{source}");
    }
}

#[test]
fn accepts_the_odd_corners() {
    let source = r#"
        int old(a, b) int a; char *b; { return a; };
        void (*signal(int, void (*)(int)))(int), arrays(int n, int a[static const n][*]);
        __extension__ struct __attribute__((packed)) s { int : 3, a : 2;; union { int b; }; int c }
        typedef s_t;
        enum e : unsigned char { A [[deprecated]] = 1, B, };
        [[gnu::const]] int named(void) __asm__("other") __attribute__((nonnull(1), , const));
        int table[] = { [0 ... 3] = 1, [5] = {0}, };
        long unsigned static const long number = _Generic(1, int: 1, default: 2);
        void f(int x, ...) {
            __label__ out;
            __auto_type y = ({ typeof(x) z = x ?: 1; z; });
            switch (x) { case 1 ... 2: __attribute__((fallthrough)); default: }
            asm volatile("" : [r] "=r"(x) : "0"(y) : "memory");
            goto *&&out;
            out: int last = __builtin_offsetof(s_t, a.b[1]);
        }"#;
    assert_eq!(errors(source), [""; 0]);
}

#[test]
fn each_mistake_is_reported_once() {
    let source = "struct s { int a; int b c; }
int g(int, );
void f(foo x) {
    int a = 1
    a = (a + ;
    for (a = 0; a < ]; a++) { a; }
    if (a { a; } else { a; }
    a = g(1, 2;
    return a)
;}
}
unsigned float h;
main() { {";
    let expected = [
        "1:24: expected ';' after the member",
        "1:29: expected ';' after the declaration",
        "2:12: expected a parameter",
        "3:8: unknown type name 'foo'",
        "4:14: expected ';' after the declaration",
        "5:14: expected an expression",
        "6:21: expected an expression",
        "7:11: expected ')'",
        "8:15: expected ')'",
        "9:13: unmatched ')'",
        "11:1: unmatched '}'",
        "12:10: 'float' cannot be combined with the specifiers before it",
        "13:1: the type is missing from this declaration",
        "13:11: expected '}'",
    ];
    assert_eq!(errors(source), expected);
}

#[test]
fn nesting_has_a_limit() {
    let depth = NESTING_LIMIT as usize;
    for (start, open, middle, close, end) in [
        ("int x = ", "(", "1", ")", ";"),
        ("int x = ", "- ", "1", "", ";"),
        ("int x = ", "1 ? 1 : ", "1", "", ";"),
        ("int x = ", "{", "1", "}", ";"),
        ("int ", "(", "x", ")", ";"),
        ("", "struct {", "int x;", "} x;", ""),
        ("void f() {", "{", "", "}", "}"),
        ("void f() {", "if (1)", ";", "", "}"),
    ] {
        let nest = |n| [start, &open.repeat(n), middle, &close.repeat(n), end].concat();
        assert_eq!(errors(&nest(depth - 4)), [""; 0], "{open}");
        let errors = errors(&nest(depth + 1));
        assert!(matches!(&errors[..], [only] if only.contains("limit")), "{open}: {errors:?}");
    }
}

#[test]
fn chains_are_not_nesting() {
    for link in ["x + ", "x, ", "case 1: ", "if (x) x; else "] {
        let source = format!("void f() {{ {} x; }}", link.repeat(5 * NESTING_LIMIT as usize));
        assert_eq!(errors(&source), [""; 0], "{link}");
    }
}
