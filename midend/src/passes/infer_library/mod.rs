//! Recognises functions of the C library by name, and records what they do to memory.
//!
//! C reserves these names, yet programs have a `log` or a `round` of their own. A module that defines
//! one, declares it with other types or marks it `nobuiltin` is taken at its word. `-fno-builtin`
//! turns the pass off.

mod case_mapping;
mod catalogue;

use jib_ir::{Attributes, Function, Inst, Linkage, Module, Op, Type, Value};

use self::catalogue::{describe, looks_standard};
use super::Pass;
use crate::Runner;

pub(crate) const PASS: Pass = Pass::module("inferattrs", run);

fn run(module: &mut Module, runner: &mut Runner) {
    let has_own_heap =
        module.symbols.find("malloc").is_some_and(|malloc| module.is_defined(malloc));
    case_mapping::supply_bodies(module);
    for symbol in module.symbols.keys() {
        let data = &module.symbols[symbol];
        let is_declaration = match data.linkage {
            Linkage::External => !module.is_defined(symbol),
            linkage => linkage == Linkage::AvailableExternally,
        };
        let name = module.symbols.name(symbol);
        if is_declaration
            && !data.attributes.contains(Attributes::NO_BUILTIN)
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
