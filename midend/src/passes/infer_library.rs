//! Recognises functions of the C library by name, and records what they do to memory.
//!
//! C reserves these names, so a declaration can mean nothing else. A module that defines one of
//! them is taken at its word, and `-fno-builtin` turns the pass off.

use jib_ir::{
    ArgumentSet, Attributes, Effects, Function, Inst, Linkage, Module, Op, Reach, Type, Value,
};

use super::Pass;
use crate::Runner;

pub(crate) const PASS: Pass = Pass::module("inferattrs", run);

/// Functions of one or two numbers that may set `errno`. Each also has a form that ends in `f`.
const MATH: &[&str] = &[
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "cbrt",
    "cos",
    "cosh",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "expm1",
    "fmod",
    "hypot",
    "ldexp",
    "llrint",
    "llround",
    "log",
    "log10",
    "log1p",
    "log2",
    "lrint",
    "lround",
    "pow",
    "remainder",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
];
/// Those that never do.
const EXACT_MATH: &[&str] =
    &["ceil", "copysign", "fabs", "floor", "fmax", "fmin", "round", "trunc"];

fn run(module: &mut Module, runner: &mut Runner) {
    let has_own_heap =
        module.symbols.find("malloc").is_some_and(|malloc| module.is_defined(malloc));
    for symbol in module.symbols.keys() {
        let data = &module.symbols[symbol];
        let is_declaration = match data.linkage {
            Linkage::External => !module.is_defined(symbol),
            linkage => linkage == Linkage::AvailableExternally,
        };
        if is_declaration
            && data.signature().is_some()
            && let Some((effects, attributes)) =
                describe(module.symbols.name(symbol), runner.options.sets_no_math_errno)
            && !(has_own_heap && attributes.contains(Attributes::FRESH_RESULT))
        {
            let data = &mut module.symbols[symbol];
            data.inferred = Some(effects);
            data.attributes |= attributes | Attributes::LIBRARY;
        }
    }
}

/// Whether a function of the C library is known by this name. Each of those returns exactly once.
pub(crate) fn is_known(name: &str) -> bool {
    describe(name, false).is_some()
}

/// The name and the arguments of a call to a library function that may be rewritten. Only a call
/// with the standard's types qualifies; old code declares these functions in its own ways.
pub(crate) fn library_call<'f, 'm>(
    func: &'f Function,
    module: &'m Module,
    inst: Inst,
) -> Option<(&'m str, &'f [Value])> {
    const SIZE: Type = Type::I64;
    const PTR: Type = Type::PTR;
    let (Op::Call(call), callee) = (func.op(inst), func.direct_callee(inst)?) else { return None };
    if !module.symbols[callee].attributes.contains(Attributes::LIBRARY) {
        return None;
    }
    let name = module.symbols.name(callee);
    let float = if name.ends_with('f') { Type::F32 } else { Type::F64 };
    let (params, result): (&[Type], Type) = match name {
        "abs" => (&[Type::I32], Type::I32),
        "labs" | "llabs" => (&[Type::I64], Type::I64),
        "strlen" => (&[PTR], SIZE),
        "strcmp" => (&[PTR, PTR], Type::I32),
        "strcpy" => (&[PTR, PTR], PTR),
        "memcmp" => (&[PTR, PTR, SIZE], Type::I32),
        "memcpy" | "memmove" => (&[PTR, PTR, SIZE], PTR),
        "memset" => (&[PTR, Type::I32, SIZE], PTR),
        "pow" | "powf" | "copysign" | "copysignf" => (&[float, float], float),
        _ => (&[float], float),
    };
    let types = call.args().iter().map(|&arg| func.ty(arg));
    (types.eq(params.iter().copied()) && func.ty(inst.value()) == result)
        .then(|| (name, call.args()))
}

fn describe(name: &str, sets_no_math_errno: bool) -> Option<(Effects, Attributes)> {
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
    let is_among = |names: &[&str]| {
        names.contains(&name) || name.strip_suffix('f').is_some_and(|stem| names.contains(&stem))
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
        "getchar" | "getc" | "fgetc" | "rand" | "random" => (Effects::ANY, Attributes::empty()),
        "fread" => (on_stream(u64::MAX, !0b1), Attributes::empty()),
        "scanf" | "fscanf" | "sscanf" | "__isoc99_scanf" | "__isoc99_fscanf"
        | "__isoc99_sscanf" | "__isoc23_scanf" | "__isoc23_fscanf" | "__isoc23_sscanf"
        | "printf" | "clock_gettime" => (on_stream(u64::MAX, 0), Attributes::empty()),
        _ if is_among(EXACT_MATH) || is_among(MATH) && sets_no_math_errno => (nothing, quiet),
        _ if is_among(MATH) => (with_errno(nothing), quiet),
        _ => return None,
    })
}
