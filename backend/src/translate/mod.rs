//! Translates one function into Cranelift's IR.
//!
//! Cranelift's optimiser is off, so this is where instructions are chosen. Its lowering still
//! matches small trees, such as an address or a comparison under a branch, and the translation
//! writes those trees out at each use.

mod abi;
mod address;
mod arithmetic;
mod call;
mod cast;
mod check;
mod compare;
mod control;
mod entry;
mod extension;
mod fixed_registers;
mod intrinsic;
mod limits;
mod memory;
mod operand_order;
mod overflow;
mod report;
mod returns_twice;
mod switch;
mod values;
mod vector;

use cranelift_codegen::CodegenError;
use cranelift_codegen::ir::{self as clif, InstBuilder};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder, FunctionBuilderContext};
use jib_ir::{Arch, Attributes, Block, CheckKind, Function, Inst, Loc, Module, Op, Type, Value};
use rustc_hash::FxHashMap;

pub(crate) use self::address::STACK_ALIGNMENT;
use self::entry::Frame;
use self::extension::{Widened, choose_widened};
use self::fixed_registers::Copies;
use self::values::{Lowered, Parts};
use crate::link::Target;
use crate::machine::{Features, Machine};

/// What the rest of the back end must know about a translated function.
pub(crate) struct Translation {
    /// What each of its external names stands for.
    pub(crate) targets: Vec<Target>,
    /// Whether it reads its frame pointer.
    pub(crate) needs_frame_pointer: bool,
    /// What its source locations index.
    pub(crate) marks: Vec<Mark>,
    /// For a debugger, the slots of variables.
    pub(crate) slots: Vec<crate::dwarf::VariableSlot>,
}

/// What is known about a stretch of code.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Mark {
    /// Its position, if a debugger is to know it.
    pub(crate) loc: Loc,
    /// The [`heat`](Function::heat) of its block.
    pub(crate) heat: f32,
}

/// Writes `func` into the empty `output`.
pub(crate) fn translate(
    module: &Module,
    func: &Function,
    machine: &Machine,
    output: &mut clif::Function,
    scratch: &mut FunctionBuilderContext,
) -> Result<Translation, CodegenError> {
    limits::check(func)?;
    let attributes = module.symbols[func.symbol()].attributes;
    let in_memory = attributes
        .contains(Attributes::CALLS_RETURNS_TWICE)
        .then(|| returns_twice::keep_values_in_memory(func));
    let func = in_memory.as_ref().unwrap_or(func);
    let mut translator = Translator {
        module,
        func,
        arch: machine.arch,
        features: machine.features,
        builder: FunctionBuilder::new(output, scratch),
        blocks: SecondaryMap::with_capacity(func.block_capacity()),
        values: SecondaryMap::with_capacity(func.value_capacity()),
        started: EntitySet::new(),
        parts: Vec::new(),
        // AArch64 extends an operand as it reads it.
        widened: if machine.arch == Arch::X86_64 { choose_widened(func) } else { Widened::new() },
        extensions: FxHashMap::default(),
        copies: Copies::choose(func, machine),
        nearby_constants: FxHashMap::default(),
        waiting_check: None,
        frame: Frame::default(),
        targets: Vec::new(),
        marks: Vec::new(),
        names: FxHashMap::default(),
        callees: FxHashMap::default(),
        signatures: FxHashMap::default(),
    };
    translator.body();
    let slots = module.debug.as_ref().map_or_else(Vec::new, |_| translator.variable_slots());
    let Translator { mut builder, targets, frame, marks, .. } = translator;
    builder.seal_all_blocks();
    builder.finalize(machine.isa(false).frontend_config());
    Ok(Translation { targets, needs_frame_pointer: frame.is_read, marks, slots })
}

struct Translator<'a> {
    module: &'a Module,
    func: &'a Function,
    arch: Arch,
    features: Features,
    builder: FunctionBuilder<'a>,
    /// Where each block starts; checks split it into several.
    blocks: SecondaryMap<Block, PackedOption<clif::Block>>,
    /// The blocks that the translation has reached.
    started: EntitySet<Block>,
    values: SecondaryMap<Value, Lowered>,
    /// The registers of values that take several.
    parts: Vec<clif::Value>,
    widened: Widened,
    /// For a narrow integer, the register that holds it extended with its sign, or with zeros.
    extensions: FxHashMap<(clif::Value, bool), clif::Value>,
    copies: Copies,
    /// Costly constants that were loaded in this block since its last call.
    nearby_constants: FxHashMap<Value, clif::Value>,
    /// A check that is left to the failing path of the next.
    waiting_check: Option<(Inst, CheckKind, [Value; 2])>,
    frame: Frame,
    targets: Vec<Target>,
    marks: Vec<Mark>,
    names: FxHashMap<Target, clif::UserExternalNameRef>,
    callees: FxHashMap<(Target, clif::SigRef), clif::FuncRef>,
    signatures: FxHashMap<clif::Signature, clif::SigRef>,
}

impl<'a> Translator<'a> {
    fn body(&mut self) {
        let func = self.func;
        let order = func.reverse_postorder();
        for &block in &order {
            self.declare_block(block);
        }
        for block in order {
            self.enter(self.blocks[block].unwrap());
            self.started.insert(block);
            self.mark(|mark| mark.heat = func.heat(block));
            self.narrow_phis(block);
            if block == func.entry() {
                self.receive_arguments();
            }
            for inst in func.insts(block) {
                // Phis, and whatever was fused with an earlier instruction, have their value.
                if matches!(self.values[inst.value()], Lowered::Nothing) {
                    self.locate(func.loc(inst));
                    if !self.vector_inst(inst) {
                        self.inst(inst);
                    }
                }
            }
        }
    }

    /// Marks the instructions that follow with a position, if a debugger is to know it.
    fn locate(&mut self, loc: Loc) {
        if self.module.debug.is_some() && loc.is_known() {
            self.mark(|mark| mark.loc = loc);
        }
    }

    fn mark(&mut self, change: impl FnOnce(&mut Mark)) {
        let last = self.marks.last().copied().unwrap_or_default();
        let mut mark = last;
        change(&mut mark);
        if mark != last {
            self.builder.set_srcloc(clif::SourceLoc::new(self.marks.len() as u32));
            self.marks.push(mark);
        }
    }

    fn inst(&mut self, inst: Inst) {
        let (func, result) = (self.func, inst.value());
        let ty = func.ty(result);
        let value = match *func.op(inst) {
            Op::Binary(op, args) => {
                let value = self.binary_inst(inst, op, args);
                return self.define_arrived(result, value);
            }
            Op::Unary(op, arg) => {
                let arg = self.value(arg);
                self.unary(op, ty.lane(), arg)
            }
            Op::Cast(op, arg) => self.cast_inst(inst, op, arg),
            Op::Icmp(..) | Op::Fcmp(..) if self.is_only_tested(result) => return,
            Op::Icmp(..) | Op::Fcmp(..) => self.comparison_value(result),
            Op::Load { address, volatile } => return self.load_inst(inst, address, volatile),
            Op::Store { args: [address, value], volatile } => {
                return self.store_inst(address, value, volatile);
            }
            Op::PtrAdd { args, scale, .. } => return self.ptr_add(inst, args, scale),
            Op::Alloca { size, align, .. } => return self.alloca(inst, size, align),
            Op::Select(args) => return self.select(inst, args),
            Op::Freeze(arg) => return self.freeze(inst, arg),
            Op::Overflowing(op, [a, b]) => {
                let (x, y) = (self.value(a), self.value(b));
                let (wrapped, overflowed) = self.overflowing(op, func.ty(a).lane(), x, y);
                return self.define_parts(result, &[wrapped, overflowed]);
            }
            Op::Extract(aggregate, index) => self.parts(aggregate)[usize::from(index)],
            Op::Insert([aggregate, member], index) => {
                let mut parts = self.parts(aggregate);
                parts[usize::from(index)] = self.value(member);
                return self.define_parts(result, &parts);
            }
            Op::Intrinsic(which, ref args) => return self.intrinsic(inst, which, args),
            Op::Call(ref call) => return self.call(inst, call),
            Op::Check(kind, args) => return self.check(inst, kind, args),
            Op::Jump => return self.jump(func.block_of(inst)),
            Op::Branch(condition) => return self.branch(func.block_of(inst), condition),
            Op::Switch(value, ref cases) => return self.switch(func.block_of(inst), value, cases),
            Op::Return(value) => return self.ret(inst, value),
            Op::Unreachable => return self.stop(),
            Op::Phi(_) | Op::Assume(_) => return,
            Op::Splat(_) | Op::Shuffle(..) | Op::Reduce(..) => unreachable!("works on vectors"),
        };
        self.define(result, value);
    }

    /// Besides fixing poison, a freeze pins its operand: the value is computed here and kept in a
    /// register, even if it is a constant or would fit into its users' instructions.
    fn freeze(&mut self, inst: Inst, arg: Value) {
        let mut parts: Parts = self.parts(arg);
        if matches!(self.func.ty(arg), Type::I32 | Type::I64 | Type::PTR) {
            parts[0] = self.opaque(parts[0]);
        }
        self.define_parts(inst.value(), &parts);
    }

    /// The same register, which Cranelift's patterns cannot see through.
    fn opaque(&mut self, value: clif::Value) -> clif::Value {
        let ty = self.type_of(value);
        self.ins().bitcast(ty, clif::MemFlagsData::new(), value)
    }

    fn ins<'short>(&'short mut self) -> FuncInstBuilder<'short, 'a> {
        self.builder.ins()
    }

    fn type_of(&self, value: clif::Value) -> clif::Type {
        self.builder.func.dfg.value_type(value)
    }

    /// Cranelift's name for something outside the function.
    fn name(&mut self, target: Target) -> clif::ExternalName {
        let name = *self.names.entry(target).or_insert_with(|| {
            let name = clif::UserExternalName::new(0, self.targets.len() as u32);
            self.targets.push(target);
            self.builder.func.declare_imported_user_function(name)
        });
        clif::ExternalName::User(name)
    }
}
