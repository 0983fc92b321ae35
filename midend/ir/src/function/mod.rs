//! A function's storage, and the questions that it answers.
//!
//! Edits are in the submodules: `insts` for instructions, `edges` and `blocks` for control flow,
//! `copy` for cloning and inlining, `uses` for use lists and `compact` for renumbering.

mod blocks;
mod compact;
mod copy;
mod edges;
mod insts;
mod uses;

use std::iter::successors;
use std::sync::Arc;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use copy::CopyMap;
pub use uses::Use;
use uses::{Link, LinkId};

use crate::{
    BinOp, Flags, InlineSite, InlinedCall, Int, Intrinsic, Loc, Op, ParamFacts, Signature, Symbol,
    Type,
};

/// A parameter, a constant or the result of an instruction. Equal constants are one value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

/// An instruction. It has the index of its [value](Inst::value).
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Inst(u32);
entity_impl!(Inst, "inst");

impl Inst {
    /// The result, which may be of type `Void`.
    #[inline]
    pub fn value(self) -> Value {
        Value(self.0)
    }
}

/// A basic block: phis, then other instructions, then a terminator.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// One way out of a block. Two edges may join the same blocks, even with different phi inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Edge {
    /// The block that it leaves.
    pub from: Block,
    /// Which of the terminator's targets it is.
    pub index: u32,
}

impl Edge {
    /// The way out of `from` with this index.
    #[inline]
    pub fn new(from: Block, index: u32) -> Self {
        Self { from, index }
    }
}

/// A short list of values.
pub type Values = SmallVec<Value, 8>;

/// A constant. One of a vector type has this value in every lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Const {
    /// The bits of an integer, a float or a pointer such as null.
    Bits(Int),
    /// The address of a symbol; for a thread-local one, in the running thread.
    Symbol(Symbol),
    /// Poison.
    Poison,
}

/// Where a value comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Def {
    /// The parameter with this index.
    Param(u32),
    /// A constant.
    Const(Const),
    /// An instruction.
    Inst(Op),
}

#[derive(Clone, Debug)]
struct Node {
    def: Def,
    ty: Type,
    flags: Flags,
    loc: Loc,
    /// None for a removed instruction, and for other values.
    block: PackedOption<Block>,
    prev: PackedOption<Inst>,
    next: PackedOption<Inst>,
    first_use: PackedOption<LinkId>,
    use_count: u32,
    /// The link of operand 0; those of the other operands follow it.
    links: u32,
}

#[derive(Clone, Copy, Debug)]
struct Successor {
    target: Block,
    /// The edge's place among the target's predecessors, and so among each phi's inputs.
    slot: u32,
    weight: u32,
}

#[derive(Clone, Debug, Default)]
struct BlockData {
    first: PackedOption<Inst>,
    last: PackedOption<Inst>,
    preds: SmallVec<Edge, 2>,
    succs: SmallVec<Successor, 2>,
    /// The version of the graph in which `preds` last changed.
    rewired_at: u64,
    weighted: bool,
    cold: bool,
    heat: f32,
    removed: bool,
}

/// The body of a function. Its entry block has no predecessors.
///
/// Indices are dense, so side tables are `SecondaryMap`s. They stay valid until
/// [`compact`](Self::compact), which the pass runner may call between two passes.
#[derive(Clone, Debug)]
pub struct Function {
    symbol: Symbol,
    signature: Arc<Signature>,
    nodes: PrimaryMap<Value, Node>,
    links: PrimaryMap<LinkId, Link>,
    blocks: PrimaryMap<Block, BlockData>,
    constants: FxHashMap<(Type, Const), Value>,
    inlined_calls: PrimaryMap<InlineSite, InlinedCall>,
    value_names: FxHashMap<Value, Box<str>>,
    block_names: FxHashMap<Block, Box<str>>,
    /// The positions of the checks that have been copied within this function.
    copied_checks: FxHashSet<Loc>,
    inst_count: usize,
    version: u64,
    cfg_version: u64,
    weights_version: u64,
    /// What may be assumed about each parameter.
    pub param_facts: Vec<ParamFacts>,
    /// How often a profile saw the function called. Without it, any weights are only hints.
    pub entry_count: Option<u64>,
}

impl Function {
    /// A body for `symbol`, with an empty entry block.
    pub fn new(symbol: Symbol, signature: Arc<Signature>) -> Self {
        let mut func = Self {
            symbol,
            signature: signature.clone(),
            nodes: PrimaryMap::new(),
            links: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            constants: FxHashMap::default(),
            inlined_calls: PrimaryMap::new(),
            value_names: FxHashMap::default(),
            block_names: FxHashMap::default(),
            copied_checks: FxHashSet::default(),
            inst_count: 0,
            version: 0,
            cfg_version: 0,
            weights_version: 0,
            param_facts: vec![ParamFacts::empty(); signature.params.len()],
            entry_count: None,
        };
        for (index, param) in (0..).zip(&signature.params) {
            func.add_node(Def::Param(index), param.ty, Loc::default());
        }
        func.add_block();
        func
    }

    /// The symbol whose body this is.
    #[inline]
    pub fn symbol(&self) -> Symbol {
        self.symbol
    }

    /// Makes this the body of another symbol of the same type.
    pub fn set_symbol(&mut self, symbol: Symbol) {
        self.symbol = symbol;
    }

    /// The function's type.
    #[inline]
    pub fn signature(&self) -> &Arc<Signature> {
        &self.signature
    }

    /// Grows with every edit.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Grows with every edit of blocks or edges.
    pub fn cfg_version(&self) -> u64 {
        self.cfg_version
    }

    /// Grows with every edit of blocks, edges or weights.
    pub fn weights_version(&self) -> u64 {
        self.cfg_version + self.weights_version
    }

    /// The number of instructions.
    pub fn inst_count(&self) -> usize {
        self.inst_count
    }

    /// The number of removed instructions that still take up an index.
    pub fn removed_count(&self) -> usize {
        self.nodes.len() - self.signature.params.len() - self.constants.len() - self.inst_count
    }

    /// A bound on the indices of values and instructions.
    pub fn value_capacity(&self) -> usize {
        self.nodes.len()
    }

    /// A bound on the indices of blocks.
    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    /// The parameters, in order.
    pub fn params(&self) -> impl ExactSizeIterator<Item = Value> + use<> {
        (0..self.signature.params.len()).map(Value::new)
    }

    /// One parameter.
    pub fn param(&self, index: usize) -> Value {
        assert!(index < self.signature.params.len());
        Value::new(index)
    }

    /// Where a value comes from.
    #[inline]
    pub fn def(&self, value: Value) -> &Def {
        &self.nodes[value].def
    }

    /// A value's type.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.nodes[value].ty
    }

    /// The instruction that gives a value.
    #[inline]
    pub fn as_inst(&self, value: Value) -> Option<Inst> {
        self.as_op(value).map(|_| Inst(value.0))
    }

    /// The operation that gives a value.
    #[inline]
    pub fn as_op(&self, value: Value) -> Option<&Op> {
        match self.def(value) {
            Def::Inst(op) => Some(op),
            Def::Param(_) | Def::Const(_) => None,
        }
    }

    /// The constant that a value is.
    #[inline]
    pub fn as_const(&self, value: Value) -> Option<Const> {
        match self.def(value) {
            Def::Const(constant) => Some(*constant),
            Def::Param(_) | Def::Inst(_) => None,
        }
    }

    /// The bits of a scalar integer or pointer constant.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<Int> {
        let node = &self.nodes[value];
        match node.def {
            Def::Const(Const::Bits(int)) if node.ty.is_int() || node.ty == Type::PTR => Some(int),
            _ => None,
        }
    }

    /// The symbol whose address a value is.
    #[inline]
    pub fn as_symbol(&self, value: Value) -> Option<Symbol> {
        match self.def(value) {
            Def::Const(Const::Symbol(symbol)) => Some(*symbol),
            _ => None,
        }
    }

    /// Whether a value is the address of one of the function's stack slots.
    #[inline]
    pub fn is_slot(&self, value: Value) -> bool {
        matches!(self.as_op(value), Some(Op::Alloca { .. }))
    }

    /// The symbols that instructions refer to, each once.
    pub fn used_symbols(&self) -> impl Iterator<Item = Symbol> {
        self.used_addresses().map(|(symbol, _)| symbol)
    }

    /// The symbols that instructions refer to, each with the value of its address.
    pub fn used_addresses(&self) -> impl Iterator<Item = (Symbol, Value)> {
        let used = self.constants.iter().filter_map(|(&(_, constant), &value)| match constant {
            Const::Symbol(symbol) if self.use_count(value) > 0 => Some((symbol, value)),
            _ => None,
        });
        let mut used: SmallVec<_, 16> = used.collect();
        used.sort_unstable_by_key(|&(_, value)| value);
        used.into_iter()
    }

    /// The value of a symbol's address, if an instruction refers to it.
    pub fn find_address(&self, symbol: Symbol) -> Option<Value> {
        let address = self.constants.get(&(Type::PTR, Const::Symbol(symbol)));
        address.copied().filter(|&address| self.use_count(address) > 0)
    }

    /// The block that defines a value, if an instruction does.
    #[inline]
    pub fn def_block(&self, value: Value) -> Option<Block> {
        self.nodes[value].block.expand()
    }

    /// An instruction's operation.
    #[inline]
    pub fn op(&self, inst: Inst) -> &Op {
        self.as_op(inst.value()).expect("an instruction has an operation")
    }

    /// The values that an instruction reads.
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        self.op(inst).operands()
    }

    /// The flags of the instruction that gives a value; none for other values.
    #[inline]
    pub fn flags(&self, value: Value) -> Flags {
        self.nodes[value].flags
    }

    /// An instruction's source position.
    #[inline]
    pub fn loc(&self, inst: Inst) -> Loc {
        self.nodes[inst.value()].loc
    }

    /// The call behind [`Loc::inlined`].
    pub fn inlined_call(&self, site: InlineSite) -> InlinedCall {
        self.inlined_calls[site]
    }

    /// The calls that brought code with this position here, innermost first.
    pub fn inlined_calls(&self, loc: Loc) -> impl Iterator<Item = InlinedCall> {
        let around = |loc: Loc| Some(self.inlined_call(loc.inlined.expand()?));
        successors(around(loc), move |inner| around(inner.call))
    }

    /// Records a call that was inlined, for positions to refer to.
    pub fn add_inlined_call(&mut self, call: InlinedCall) -> InlineSite {
        self.inlined_calls.push(call)
    }

    /// The block that holds an instruction.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        self.def_block(inst.value()).expect("the instruction was removed")
    }

    /// Whether an instruction has been removed.
    #[inline]
    pub fn is_removed(&self, inst: Inst) -> bool {
        self.nodes[inst.value()].block.is_none()
    }

    /// The function that an instruction calls by name.
    #[inline]
    pub fn direct_callee(&self, inst: Inst) -> Option<Symbol> {
        let Op::Call(call) = self.op(inst) else { return None };
        self.as_symbol(call.callee())
    }

    /// Whether an instruction may run where it otherwise would not, at worst giving poison.
    pub fn is_speculatable(&self, inst: Inst) -> bool {
        match *self.op(inst) {
            Op::Binary(op, [_, divisor]) if op.is_division() => {
                let unsigned = matches!(op, BinOp::UDiv | BinOp::URem);
                self.as_int(divisor).is_some_and(|d| !d.is_zero() && (unsigned || !d.is_all_ones()))
            }
            ref op => op.is_pure(),
        }
    }

    /// The size of a copy or a fill that becomes loads and stores. Any other calls the C library.
    pub fn inline_size(&self, inst: Inst) -> Option<u32> {
        let size = match self.op(inst) {
            Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove, args) => args[2],
            Op::Intrinsic(Intrinsic::Memset, args) if self.as_int(args[1]).is_some() => args[2],
            _ => return None,
        };
        let size = u32::try_from(self.as_int(size)?.unsigned()).ok()?;
        (size <= Intrinsic::MAX_INLINE_BYTES).then_some(size)
    }

    /// The block where execution starts.
    #[inline]
    pub fn entry(&self) -> Block {
        Block(0)
    }

    /// All blocks that have not been removed, reachable or not, oldest first.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        self.blocks.iter().filter(|(_, data)| !data.removed).map(|(block, _)| block)
    }

    /// Whether a block has been removed.
    #[inline]
    pub fn is_block_removed(&self, block: Block) -> bool {
        self.blocks[block].removed
    }

    /// Whether the edges into a block, removed or not, have changed since the graph had this
    /// [version](Self::cfg_version).
    #[inline]
    pub fn is_rewired_since(&self, block: Block, cfg_version: u64) -> bool {
        self.blocks[block].rewired_at > cfg_version
    }

    /// Whether a block is to be laid out away from the others.
    pub fn is_cold(&self, block: Block) -> bool {
        self.blocks[block].cold
    }

    /// A block's first instruction.
    #[inline]
    pub fn first_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].first.expand()
    }

    /// The next instruction in the same block.
    #[inline]
    pub fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.nodes[inst.value()].next.expand()
    }

    /// The previous instruction in the same block.
    #[inline]
    pub fn prev_inst(&self, inst: Inst) -> Option<Inst> {
        self.nodes[inst.value()].prev.expand()
    }

    /// All of a block's instructions.
    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> {
        successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    /// All of a block's instructions, last first.
    #[inline]
    pub fn insts_reversed(&self, block: Block) -> impl Iterator<Item = Inst> {
        successors(self.blocks[block].last.expand(), |&inst| self.prev_inst(inst))
    }

    /// The instructions of all [blocks](Self::blocks).
    pub fn all_insts(&self) -> impl Iterator<Item = Inst> {
        self.blocks().flat_map(|block| self.insts(block))
    }

    /// A block's phis.
    #[inline]
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> {
        self.insts(block).take_while(|&inst| self.op(inst).is_phi())
    }

    /// A block's instructions between its phis and its terminator.
    #[inline]
    pub fn body(&self, block: Block) -> impl Iterator<Item = Inst> {
        self.insts(block).filter(|&inst| !self.op(inst).is_phi() && !self.op(inst).is_terminator())
    }

    /// The first instruction after a finished block's phis.
    #[inline]
    pub fn first_non_phi(&self, block: Block) -> Inst {
        self.insts(block).find(|&inst| !self.op(inst).is_phi()).expect("the block is unfinished")
    }

    /// A block's terminator, unless the block is still being built.
    #[inline]
    pub fn try_terminator(&self, block: Block) -> Option<Inst> {
        self.blocks[block].last.expand().filter(|&inst| self.op(inst).is_terminator())
    }

    /// A finished block's terminator.
    #[inline]
    pub fn terminator(&self, block: Block) -> Inst {
        self.try_terminator(block).expect("the block is unfinished")
    }

    /// The name that a value had in text.
    pub fn value_name(&self, value: Value) -> Option<&str> {
        self.value_names.get(&value).map(|name| &**name)
    }

    /// The name that a block had in text.
    pub fn block_name(&self, block: Block) -> Option<&str> {
        self.block_names.get(&block).map(|name| &**name)
    }

    /// Suggests a name for printing.
    pub fn set_value_name(&mut self, value: Value, name: &str) {
        self.value_names.insert(value, name.into());
    }

    /// Suggests a name for printing.
    pub fn set_block_name(&mut self, block: Block, name: &str) {
        self.block_names.insert(block, name.into());
    }

    fn add_node(&mut self, def: Def, ty: Type, loc: Loc) -> Value {
        self.nodes.push(Node {
            def,
            ty,
            flags: Flags::empty(),
            loc,
            block: None.into(),
            prev: None.into(),
            next: None.into(),
            first_use: None.into(),
            use_count: 0,
            links: 0,
        })
    }

    fn op_mut(&mut self, inst: Inst) -> &mut Op {
        self.version += 1;
        match &mut self.nodes[inst.value()].def {
            Def::Inst(op) => op,
            Def::Param(_) | Def::Const(_) => unreachable!("an instruction has an operation"),
        }
    }

    fn cfg_changed(&mut self) {
        self.version += 1;
        self.cfg_version += 1;
    }
}
