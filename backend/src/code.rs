//! Runs Cranelift on every function.

use std::fmt::Write;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{ExternalName, LibCall};
use cranelift_codegen::isa::unwind::{UnwindInfo, systemv};
use cranelift_codegen::{CodegenError, Context, MachReloc, RelocTarget};
use cranelift_entity::EntityRef;
use cranelift_frontend::FunctionBuilderContext;
use jib_ir::{Blame, Function, Linkage, Module, Symbol, largest_first_with};

use crate::dwarf::Layout;
use crate::link::Target;
use crate::machine::Machine;
use crate::placement::best_offset;
use crate::translate::{Translation, translate};
use crate::{Emit, Error};

/// A compiled function.
pub(crate) struct Code {
    /// The index of its module.
    pub(crate) module: usize,
    pub(crate) symbol: Symbol,
    pub(crate) bytes: Vec<u8>,
    /// What its constants need.
    pub(crate) align: u32,
    /// Where in a cache line it had best start.
    pub(crate) line_offset: Option<u32>,
    pub(crate) fixups: Vec<Fixup>,
    pub(crate) unwind: Option<systemv::UnwindInfo>,
    /// Set if the module wants debugging information.
    pub(crate) layout: Option<Layout>,
    /// The text, if one was asked for.
    pub(crate) listing: String,
}

/// A place in code that the linker fills in.
pub(crate) struct Fixup {
    pub(crate) offset: u32,
    pub(crate) kind: Reloc,
    pub(crate) target: Target,
    pub(crate) addend: i64,
}

/// The code of all bodies that are to be emitted, in the order of their modules and symbols.
pub(crate) fn compile_all(
    modules: &[&Module],
    machine: &Machine,
    emit: Emit,
) -> Result<Vec<Code>, Error> {
    let mut jobs = Vec::new();
    for (index, module) in modules.iter().enumerate() {
        let is_emitted = |func: &&Function| {
            module.symbols[func.symbol()].linkage != Linkage::AvailableExternally
        };
        jobs.extend(module.functions().filter(is_emitted).map(|func| (index, func)));
    }
    let jobs = jobs.into_iter().map(|(index, func)| (func.inst_count(), (index, func)));
    let new_worker =
        || Worker { machine, emit, context: Context::new(), builder: Default::default() };
    let results = largest_first_with(jobs, new_worker, |worker, (index, func)| {
        let name = modules[index].symbols.name(func.symbol());
        let compile = || worker.compile(index, modules[index], func);
        Blame::during("generating code", Some(name), compile)
            .map_err(|error| Error::Function { function: name.into(), reason: explain(error) })
    });
    results.into_iter().collect()
}

/// One thread's buffers, which serve function after function.
struct Worker<'a> {
    machine: &'a Machine,
    emit: Emit,
    context: Context,
    builder: FunctionBuilderContext,
}

impl Worker<'_> {
    fn compile(
        &mut self,
        index: usize,
        module: &Module,
        func: &Function,
    ) -> Result<Code, CodegenError> {
        let context = &mut self.context;
        context.clear();
        let Translation { targets, needs_frame_pointer, marks, slots } =
            translate(module, func, self.machine, &mut context.func, &mut self.builder)?;
        let name = module.symbols.name(func.symbol());
        let mut listing = match self.emit {
            Emit::Clif => clif_listing(name, &context.func.to_string(), &targets, module),
            Emit::Object | Emit::Asm => String::new(),
        };
        let isa = self.machine.isa(needs_frame_pointer);
        context.set_disasm(self.emit == Emit::Asm);
        let compiled = context.compile(isa, &mut ControlPlane::default());
        let compiled = compiled.map_err(|error| error.inner)?;
        if let Some(instructions) = &compiled.vcode {
            listing = asm_listing(name, instructions, &targets, module);
        }
        let unwind = match compiled.create_unwind_info(isa)? {
            Some(UnwindInfo::SystemV(info)) => Some(info),
            _ => None,
        };
        let start = module.symbols[func.symbol()].loc;
        Ok(Code {
            module: index,
            symbol: func.symbol(),
            bytes: compiled.code_buffer().to_vec(),
            align: compiled.buffer.min_alignment,
            line_offset: best_offset(compiled, &marks, compiled.buffer.min_alignment),
            fixups: compiled.buffer.relocs().iter().map(|reloc| fixup(reloc, &targets)).collect(),
            unwind,
            layout: module.debug.as_ref().map(|_| Layout::new(compiled, start, &marks, &slots)),
            listing,
        })
    }
}

fn explain(error: CodegenError) -> String {
    match error {
        CodegenError::ImplLimitExceeded => "its stack frame is larger than 1 GiB".into(),
        CodegenError::Unsupported(reason) => reason,
        CodegenError::Verifier(errors) => errors.to_string(),
        other => other.to_string(),
    }
}

fn fixup(reloc: &MachReloc, targets: &[Target]) -> Fixup {
    let target = match &reloc.target {
        RelocTarget::ExternalName(ExternalName::User(name)) => targets[name.index()],
        RelocTarget::ExternalName(ExternalName::LibCall(call)) => {
            Target::Library(library_name(*call))
        }
        other => unreachable!("no ELF code refers to {other:?}"),
    };
    Fixup { offset: reloc.offset, kind: reloc.kind, target, addend: reloc.addend }
}

/// The function behind an operation that Cranelift does not expand.
fn library_name(call: LibCall) -> &'static str {
    match call {
        LibCall::CeilF32 => "ceilf",
        LibCall::CeilF64 => "ceil",
        LibCall::FloorF32 => "floorf",
        LibCall::FloorF64 => "floor",
        LibCall::TruncF32 => "truncf",
        LibCall::TruncF64 => "trunc",
        LibCall::Memcpy => "memcpy",
        LibCall::ElfTlsGetAddr => "__tls_get_addr",
        other => unreachable!("the translation emits nothing that needs {other}"),
    }
}

fn clif_listing(name: &str, body: &str, targets: &[Target], module: &Module) -> String {
    let mut text = format!("; {name}\n");
    for (index, target) in targets.iter().enumerate() {
        _ = writeln!(text, ";   u0:{index}, userextname{index}: {}", target.name(module));
    }
    text + body + "\n"
}

/// Cranelift's listing, with names in place of its numbers for them.
fn asm_listing(name: &str, body: &str, targets: &[Target], module: &Module) -> String {
    let mut pieces = body.split("User(userextname");
    let mut text = format!("{name}:\n{}", pieces.next().unwrap_or_default());
    for piece in pieces {
        let (number, rest) = piece.split_once(')').expect("the parenthesis is closed");
        let index: usize = number.parse().expect("names are numbered");
        text += &targets[index].name(module);
        text += rest;
    }
    text + "\n"
}
