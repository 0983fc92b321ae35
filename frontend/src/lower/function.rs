//! One function: its frame, its parameters and the blocks that are being written.

use cranelift_entity::SecondaryMap;
use jib_ir::{Attributes, Block, Builder, Function, Inst, Op, ParamFacts, Type as IrType, Value};
use jib_syntax::Span;

use super::abi::{Argument, Class, Convention};
use super::side_stack::Allocations;
use super::symbols::array_alignment;
use super::{Context, scalar_type};
use crate::tree::{Body, LabelId, LocalId, SymbolId};
use crate::types::{Type, Types};

pub(super) fn lower(context: &Context, id: SymbolId, body: &Body) -> Function {
    let (types, symbol) = (&context.unit.types, &context.unit.symbols[id]);
    let convention = Convention::of_function(types, symbol.ty, Some(body));
    let mut func = Function::new(context.ir_symbols.get(id), convention.signature.into());
    let entry = func.entry();
    let mut lowering = Lowering {
        context,
        types,
        body,
        ir: Builder::at_end(&mut func, entry),
        result_type: types.signature(symbol.ty).expect("a function has a signature").result,
        result_class: convention.result,
        is_noreturn: symbol.attributes.contains(Attributes::NORETURN),
        locals: SecondaryMap::with_capacity(body.locals.len()),
        labels: SecondaryMap::with_capacity(body.labels.len()),
        labels_passed: 0,
        zeroed_on_entry: Vec::new(),
        has_left: false,
        update: None,
        dispatch: None,
        allocations: Allocations::default(),
    };
    lowering.at(symbol.span);
    lowering.receive_arguments(&convention.arguments);
    body.statements.iter().for_each(|&statement| lowering.statement(statement));
    lowering.finish();
    func
}

/// The state of one function's lowering. Its methods are spread over this module's siblings.
pub(super) struct Lowering<'a> {
    pub context: &'a Context<'a>,
    pub types: &'a Types,
    pub body: &'a Body,
    pub ir: Builder<'a>,
    pub result_type: Type,
    pub result_class: Class,
    pub is_noreturn: bool,
    locals: SecondaryMap<LocalId, Slot>,
    pub labels: SecondaryMap<LabelId, Option<Block>>,
    /// How many labels of the source have been lowered.
    pub labels_passed: u32,
    zeroed_on_entry: Vec<LocalId>,
    /// Whether the block that was being written has ended, and no other has begun.
    pub has_left: bool,
    /// The old value and the operand of the compound assignment that is being lowered.
    pub update: Option<(Value, Value)>,
    /// The phi of the block that all computed jumps go through.
    pub dispatch: Option<Inst>,
    pub allocations: Allocations,
}

/// Where a local lives. For a variable-length array, the slot holds the array's address.
#[derive(Clone, Copy, Default)]
struct Slot {
    address: Option<Value>,
    setting: Setting,
}

/// Whether a scalar local is sure to have been given a value.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Setting {
    #[default]
    Always,
    /// Its own initialiser is running.
    NotYet,
    /// While no more than this many labels have been passed, since a jump to a later one can
    /// bypass the declaration.
    UpToLabel(u32),
}

impl Lowering<'_> {
    /// Gives the instructions from here on this position.
    pub fn at(&mut self, span: Span) {
        self.ir.loc = self.context.positions.loc(span);
    }

    pub fn is_scalar(&self, ty: Type) -> bool {
        self.types.scalar(ty).is_some()
    }

    pub fn ir_type(&self, ty: Type) -> IrType {
        scalar_type(self.types, ty).expect("the type is a scalar")
    }

    pub fn size_of(&self, ty: Type) -> u64 {
        self.types.size(ty).expect("the type has a fixed size")
    }

    /// A new stack slot for a value of `ty`.
    pub fn temporary(&mut self, ty: Type) -> Value {
        self.ir.func.add_alloca(self.size_of(ty), self.types.alignment(ty))
    }

    pub fn new_block(&mut self) -> Block {
        self.ir.func.add_block()
    }

    /// Goes on in `block`. The block before it must have ended.
    pub fn begin(&mut self, block: Block) {
        self.ir.switch_to(block);
        self.has_left = false;
    }

    /// Ends the current block with a jump, unless it has ended.
    pub fn jump(&mut self, target: Block) {
        if !std::mem::replace(&mut self.has_left, true) {
            self.ir.jump(target);
        }
    }

    /// Runs on into `block`.
    pub fn fall_into(&mut self, block: Block) {
        self.jump(block);
        self.begin(block);
    }

    /// Ends the current block with a terminator that has no targets.
    pub fn leave(&mut self, terminator: Op) {
        self.ir.terminate(terminator, &[]);
        self.has_left = true;
    }

    /// Makes sure that there is a block to write to, if only one that nothing enters.
    pub fn reopen(&mut self) {
        if self.has_left {
            let block = self.new_block();
            self.begin(block);
        }
    }

    /// The address of a local's slot.
    pub fn slot(&mut self, local: LocalId) -> Value {
        let Slot { address, setting } = self.locals[local];
        if setting != Setting::Always && setting != Setting::UpToLabel(self.labels_passed) {
            self.zeroed_on_entry.push(local);
            self.locals[local].setting = Setting::Always;
        }
        address.unwrap_or_else(|| {
            let (ty, alignment) = (self.body[local].ty, self.body[local].alignment);
            let (size, alignment) = match self.types.size(ty) {
                Some(size) => (size, alignment.max(array_alignment(self.types, ty, size))),
                None => (8, 8),
            };
            let slot = self.add_slot_of(local, size, alignment);
            *self.locals[local].address.insert(slot)
        })
    }

    /// A new slot through which a debugger finds a local.
    fn add_slot_of(&mut self, local: LocalId, size: u64, alignment: u32) -> Value {
        let slot = self.ir.func.add_alloca(size, alignment);
        self.ir.func.set_slot_local(slot, Some(local.as_u32()));
        slot
    }

    pub fn note_setting(&mut self, local: LocalId, setting: Setting) {
        self.locals[local].setting = setting;
    }

    fn receive_arguments(&mut self, arguments: &[Argument]) {
        if matches!(self.result_class, Class::Indirect) {
            self.ir.func.param_facts[0] |= ParamFacts::NOALIAS;
        }
        for (&local, &Argument { ref class, first }) in self.body.parameters.iter().zip(arguments) {
            match class {
                Class::Scalar(_) => {
                    if self.body[local].ty.is_restrict() {
                        self.ir.func.param_facts[first] |= ParamFacts::NOALIAS;
                    }
                    let (slot, value) = (self.slot(local), self.ir.func.param(first));
                    self.ir.store(slot, value);
                }
                Class::Pieces(pieces) => {
                    let slot = self.slot(local);
                    for (index, &piece) in (first..).zip(pieces) {
                        self.store_piece(slot, piece, self.ir.func.param(index));
                    }
                }
                // The copy that the caller made is ours to change.
                Class::Stack | Class::Indirect => {
                    let address = self.ir.func.param(first);
                    self.locals[local].address = Some(address);
                    // For debuggers, but also without `-g`, which must not change the code.
                    let note = self.add_slot_of(local, 8, 8);
                    self.ir.store(note, address);
                }
            }
        }
    }

    fn finish(mut self) {
        if !self.has_left {
            self.at(self.body.end);
            self.return_statement(None, &[]);
        }
        self.ir.func.remove_unreachable_blocks();

        let func = &mut *self.ir.func;
        let is_code = |&inst: &Inst| !matches!(func.op(inst), Op::Alloca { .. });
        let start = func.insts(func.entry()).find(is_code).expect("a block has a terminator");
        let mut prologue = Builder::before(func, start);
        for local in self.zeroed_on_entry {
            let ty = scalar_type(self.types, self.body[local].ty).expect("only scalars are zeroed");
            let zero = prologue.int(ty, 0);
            prologue.store(self.locals[local].address.expect("it has been used"), zero);
        }
        self.allocations.free_on_return(&self.context.side_stack, prologue);
    }
}
