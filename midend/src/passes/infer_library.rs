//! Recognises functions of the C library by name, and records what they do to memory.
//!
//! C reserves these names, yet programs have a `log` or a `round` of their own. A module that defines
//! one, or declares it with other types, is taken at its word. `-fno-builtin` turns the pass off.

use std::sync::Arc;

use jib_ir::{
    ArgumentSet, Attributes, BinOp, Builder, Effects, Flags, Function, Inst, IntPred, Linkage,
    Module, Op, Reach, Signature, SymbolData, Type, Value,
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
    supply_case_mapping(module, "tolower", "__ctype_tolower_loc");
    supply_case_mapping(module, "toupper", "__ctype_toupper_loc");
    for symbol in module.symbols.keys() {
        let data = &module.symbols[symbol];
        let is_declaration = match data.linkage {
            Linkage::External => !module.is_defined(symbol),
            linkage => linkage == Linkage::AvailableExternally,
        };
        let name = module.symbols.name(symbol);
        if is_declaration
            && let Some((effects, attributes)) = describe(name, runner.options.sets_no_math_errno)
            && data.signature().is_some_and(|signature| looks_standard(name, signature))
            && !(has_own_heap && attributes.contains(Attributes::FRESH_RESULT))
        {
            let data = &mut module.symbols[symbol];
            data.inferred = Some(effects);
            data.attributes |= attributes | Attributes::LIBRARY;
        }
    }
}

/// Gives `tolower` or `toupper` the body that it has in glibc, for the inliner: a look-up in the
/// table of the thread's locale, which has an entry for each `char` and `unsigned char`.
fn supply_case_mapping(module: &mut Module, name: &str, table_name: &str) {
    let Some(symbol) = module.symbols.find(name) else { return };
    let signature = Arc::new(Signature::new(&[Type::I32], Type::I32));
    let data = &module.symbols[symbol];
    if module.is_defined(symbol)
        || data.linkage != Linkage::External
        || data.signature() != Some(&signature)
    {
        return;
    }
    let finder = Arc::new(Signature::new(&[], Type::PTR));
    let table = module.symbols.find(table_name).unwrap_or_else(|| {
        module.symbols.add(table_name, SymbolData::function(finder.clone(), Linkage::External))
    });
    let mut func = Function::new(symbol, signature);
    let (entry, table) = (func.entry(), func.address_of(table));
    let character = func.params().next().expect("it has a parameter");
    let [look_up, pass_on] = [func.add_block(), func.add_block()];
    let mut b = Builder::at_end(&mut func, entry);
    let rank = b.binary_imm(BinOp::Add, character, 128);
    let is_listed = b.icmp_imm(IntPred::Ult, rank, 384);
    b.branch(is_listed, look_up, pass_on);
    b.func.set_weights(entry, &[2000, 1]);
    b.switch_to(look_up);
    let (table, index) = (b.call(table, finder, &[]), b.resize(character, Type::I64, true));
    let table = b.load(Type::PTR, table);
    let entry = b.ptr_add(table, index, 4, Flags::empty());
    let mapped = b.load(Type::I32, entry);
    b.ret(Some(mapped));
    b.switch_to(pass_on);
    b.ret(Some(character));
    module.symbols[symbol].linkage = Linkage::AvailableExternally;
    module.symbols[symbol].attributes |= Attributes::ALWAYS_INLINE;
    module.define(func);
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

fn is_among(name: &str, names: &[&str]) -> bool {
    names.contains(&name) || name.strip_suffix('f').is_some_and(|stem| names.contains(&stem))
}

/// Whether a known name is declared with the kinds of values that the library's function takes.
fn looks_standard(name: &str, signature: &Signature) -> bool {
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
