//! The functions of the C library that are known: their types, and what they do.

use jib_ir::{ArgumentSet, Attributes, Effects, Reach, Signature, Type};

/// Functions of one or two numbers that may set `errno`. Each also has a form that ends in `f`.
#[rustfmt::skip]
const MATH: &[&str] = &[
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "erf",
    "erfc", "exp", "exp2", "expm1", "fmod", "hypot", "ldexp", "llrint", "llround", "log", "log10",
    "log1p", "log2", "lrint", "lround", "pow", "remainder", "sin", "sinh", "sqrt", "tan", "tanh",
];
/// Those that never do.
const EXACT_MATH: &[&str] =
    &["ceil", "copysign", "fabs", "floor", "fmax", "fmin", "round", "trunc"];

fn is_among(name: &str, names: &[&str]) -> bool {
    names.contains(&name) || name.strip_suffix('f').is_some_and(|stem| names.contains(&stem))
}

/// Whether a known name is declared with the kinds of values that the library's function takes.
pub(super) fn looks_standard(name: &str, signature: &Signature) -> bool {
    let params: Vec<Type> = signature.params.iter().map(|param| param.ty).collect();
    let result = signature.result.ty;
    match (name, &params[..]) {
        ("abs" | "labs" | "llabs", &[operand]) => operand.is_int() && result == operand,
        ("malloc" | "calloc" | "aligned_alloc", [size, ..]) => size.is_int() && result == Type::PTR,
        ("abs" | "labs" | "llabs", _) => false,
        ("ldexp" | "ldexpf", &[number, Type::I32]) => number.is_float() && result == number,
        ("lrint" | "lrintf" | "llrint" | "llrintf", [number])
        | ("lround" | "lroundf" | "llround" | "llroundf", [number]) => {
            number.is_float() && result == Type::I64
        }
        _ if is_among(name, MATH) || is_among(name, EXACT_MATH) => {
            result.is_float() && !params.is_empty() && params.iter().all(|&ty| ty == result)
        }
        ("getchar" | "rand", _) => params.is_empty(),
        ("getc" | "fgetc" | "free", _) => params == [Type::PTR],
        ("clock_gettime", _) => result.is_int(),
        (_, []) => name.starts_with("__"),
        (_, [first, ..]) => *first == Type::PTR,
    }
}

/// What the function of this name does to memory, and what else it promises.
pub(super) fn describe(name: &str, sets_no_math_errno: bool) -> Option<(Effects, Attributes)> {
    // The masks have a bit for each argument that is read, written and captured.
    let on_arguments = |reads: u64, writes: u64, captures: u64| Effects {
        reads: Reach::arguments(ArgumentSet(reads)),
        writes: Reach::arguments(ArgumentSet(writes)),
        captures: ArgumentSet(captures),
    };
    let with_errno =
        |effects: Effects| Effects { writes: Reach { errno: true, ..effects.writes }, ..effects };
    // A stream may run code of the program's own, so it reaches all that has escaped.
    let on_stream = |writes: u64, captures: u64| Effects {
        writes: Reach { arguments: ArgumentSet(writes), ..Reach::ALL },
        captures: ArgumentSet(captures),
        ..Effects::ANY
    };
    let (nothing, quiet) = (Effects::default(), Attributes::WILL_RETURN);
    let fresh = quiet | Attributes::FRESH_RESULT;
    Some(match name {
        "abs" | "labs" | "llabs" | "__errno_location" | "__ctype_b_loc" => (nothing, quiet),
        "__ctype_tolower_loc" | "__ctype_toupper_loc" => (nothing, quiet),
        "strlen" | "strnlen" | "strcmp" | "strncmp" | "memcmp" | "strspn" | "strcspn" => {
            (on_arguments(0b11, 0, 0), quiet)
        }
        "strchr" | "strrchr" | "strstr" | "strpbrk" | "memchr" => {
            (on_arguments(0b11, 0, 0b1), quiet)
        }
        "memcpy" | "memmove" | "strcpy" | "strncpy" | "stpcpy" => {
            (on_arguments(0b10, 0b1, 0b1), quiet)
        }
        "strcat" | "strncat" => (on_arguments(0b11, 0b1, 0b1), quiet),
        "memset" => (on_arguments(0, 0b1, 0b1), quiet),
        "malloc" | "calloc" | "aligned_alloc" => (with_errno(nothing), fresh),
        "strdup" | "strndup" => (with_errno(on_arguments(0b1, 0, 0)), fresh),
        "realloc" => (with_errno(on_arguments(0b1, 0b1, 0)), fresh),
        "free" => (with_errno(on_arguments(0b1, 0b1, 0)), quiet),
        "puts" | "atoi" | "atol" | "atof" => (on_stream(0, 0), Attributes::empty()),
        "fputs" | "fwrite" => (on_stream(!0b1, !0b1), Attributes::empty()),
        "getchar" | "getc" | "fgetc" | "rand" => (Effects::ANY, Attributes::empty()),
        "fread" => (on_stream(u64::MAX, !0b1), Attributes::empty()),
        "scanf" | "fscanf" | "sscanf" | "__isoc99_scanf" | "__isoc99_fscanf"
        | "__isoc99_sscanf" | "__isoc23_scanf" | "__isoc23_fscanf" | "__isoc23_sscanf"
        | "printf" | "clock_gettime" => (on_stream(u64::MAX, 0), Attributes::empty()),
        _ if is_among(name, EXACT_MATH) => (nothing, quiet),
        _ if is_among(name, MATH) && sets_no_math_errno => (nothing, quiet),
        _ if is_among(name, MATH) => (with_errno(nothing), quiet),
        _ => return None,
    })
}
