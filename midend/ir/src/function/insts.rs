//! Making constants, and adding, changing, moving and removing instructions.

use smallvec::SmallVec;

use super::{Block, Const, Def, Function, Inst, Value};
use crate::{Flags, Int, Loc, Op, Symbol, Type};

impl Function {
    /// The value for a constant.
    pub fn constant(&mut self, ty: Type, constant: Const) -> Value {
        debug_assert!(!matches!(constant, Const::Bits(bits) if bits.width() != ty.bits()));
        if let Some(&value) = self.constants.get(&(ty, constant)) {
            return value;
        }
        let value = self.add_node(Def::Const(constant), ty, Loc::default());
        self.constants.insert((ty, constant), value);
        value
    }

    /// The constant of a scalar or vector type with the low bits of `value`; 0 is also null and 0.0.
    pub fn int(&mut self, ty: Type, value: i128) -> Value {
        self.constant(ty, Const::Bits(Int::new(ty.bits(), value)))
    }

    /// A floating-point constant.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.constant(ty, Const::Bits(Int::from_float(ty.bits(), value)))
    }

    /// `true` or `false`.
    pub fn bool(&mut self, value: bool) -> Value {
        self.int(Type::I1, value.into())
    }

    /// Poison of a type.
    pub fn poison(&mut self, ty: Type) -> Value {
        self.constant(ty, Const::Poison)
    }

    /// The address of a symbol.
    pub fn address_of(&mut self, symbol: Symbol) -> Value {
        self.constant(Type::PTR, Const::Symbol(symbol))
    }

    /// Adds an instruction at the end of a block, before its terminator if it has one.
    pub fn append(&mut self, block: Block, op: Op, ty: Type, loc: Loc) -> Inst {
        debug_assert!(!op.is_phi() && !op.is_terminator());
        self.add_inst(block, self.try_terminator(block), op, ty, loc)
    }

    /// Adds an instruction before another.
    pub fn insert_before(&mut self, next: Inst, op: Op, ty: Type, loc: Loc) -> Inst {
        debug_assert!(!op.is_phi() && !op.is_terminator());
        self.add_inst(self.block_of(next), Some(next), op, ty, loc)
    }

    /// Adds a stack slot to the entry block.
    pub fn add_alloca(&mut self, size: u64, align: u32) -> Value {
        let (entry, op) = (self.entry(), Op::Alloca { size, align, local: None });
        self.add_inst(entry, self.first_inst(entry), op, Type::PTR, Loc::default()).value()
    }

    /// Tells debuggers which local a slot holds, or that it no longer holds all of one.
    pub fn set_slot_local(&mut self, slot: Value, index: Option<u32>) {
        if let Def::Inst(Op::Alloca { local, .. }) = &mut self.nodes[slot].def {
            *local = index;
        }
    }

    /// Adds a phi, as the block's first, whose inputs are all poison until they are set.
    pub fn add_phi(&mut self, block: Block, ty: Type) -> Inst {
        let inputs = vec![self.poison(ty); self.preds(block).len()];
        self.add_phi_of(block, ty, inputs)
    }

    /// Adds a phi, as the block's first, with an input for each of its [`preds`](Self::preds).
    pub fn add_phi_of(&mut self, block: Block, ty: Type, inputs: Vec<Value>) -> Inst {
        debug_assert_eq!(inputs.len(), self.preds(block).len());
        self.add_inst(block, self.first_inst(block), Op::Phi(inputs), ty, Loc::default())
    }

    /// Changes what an instruction does and clears its flags. Its type, its position and a
    /// terminator's edges stay.
    pub fn replace_op(&mut self, inst: Inst, op: Op) {
        debug_assert_eq!(self.op(inst).is_terminator(), op.is_terminator());
        debug_assert_eq!(self.op(inst).is_phi(), op.is_phi());
        self.unlink_operands(inst);
        *self.op_mut(inst) = op;
        self.nodes[inst.value()].flags = Flags::empty();
        self.link_operands(inst);
    }

    /// Replaces an instruction's flags.
    pub fn set_flags(&mut self, inst: Inst, flags: Flags) {
        let old = std::mem::replace(&mut self.nodes[inst.value()].flags, flags);
        self.version += u64::from(old != flags);
    }

    /// Changes an instruction's source position.
    pub fn set_loc(&mut self, inst: Inst, loc: Loc) {
        self.nodes[inst.value()].loc = loc;
    }

    /// Moves an instruction that is no phi or terminator before another.
    pub fn move_before(&mut self, inst: Inst, next: Inst) {
        debug_assert!(inst != next && !self.op(inst).is_phi() && !self.op(inst).is_terminator());
        self.detach(inst);
        self.attach(inst, self.block_of(next), Some(next));
    }

    /// Removes an instruction that is no terminator. Any remaining uses read poison.
    pub fn remove_inst(&mut self, inst: Inst) {
        debug_assert!(!self.op(inst).is_terminator());
        self.erase(inst);
    }

    /// Makes every use of an instruction read `value`, and removes the instruction.
    pub fn replace_inst(&mut self, inst: Inst, value: Value) {
        self.replace_uses(inst.value(), value);
        self.remove_inst(inst);
    }

    /// Removes the instruction behind a value if it is unused and has no effect, and then does the
    /// same for its operands.
    pub fn remove_if_dead(&mut self, value: Value) {
        let mut pending: SmallVec<Value, 8> = SmallVec::from([value]);
        while let Some(value) = pending.pop() {
            if self.use_count(value) == 0
                && let Some(inst) = self.as_inst(value)
                && !self.is_removed(inst)
                && !self.op(inst).has_effect()
            {
                pending.extend(self.operands(inst));
                self.erase(inst);
            }
        }
    }

    pub(super) fn add_inst(
        &mut self,
        block: Block,
        next: Option<Inst>,
        op: Op,
        ty: Type,
        loc: Loc,
    ) -> Inst {
        let inst = Inst(self.add_node(Def::Inst(op), ty, loc).0);
        self.attach(inst, block, next);
        self.link_operands(inst);
        inst
    }

    pub(super) fn erase(&mut self, inst: Inst) {
        self.unlink_operands(inst);
        self.detach(inst);
        if self.use_count(inst.value()) > 0 {
            let poison = self.poison(self.ty(inst.value()));
            self.replace_uses(inst.value(), poison);
        }
    }

    /// Places a detached instruction before `next`, or last.
    pub(super) fn attach(&mut self, inst: Inst, block: Block, next: Option<Inst>) {
        let after = match next {
            Some(next) => &mut self.nodes[next.value()].prev,
            None => &mut self.blocks[block].last,
        };
        let prev = std::mem::replace(after, inst.into());
        match prev.expand() {
            Some(prev) => self.nodes[prev.value()].next = inst.into(),
            None => self.blocks[block].first = inst.into(),
        }
        let node = &mut self.nodes[inst.value()];
        (node.block, node.prev, node.next) = (block.into(), prev, next.into());
        self.inst_count += 1;
        self.version += 1;
    }

    pub(super) fn detach(&mut self, inst: Inst) {
        let block = self.block_of(inst);
        let node = &mut self.nodes[inst.value()];
        node.block = None.into();
        let (prev, next) = (node.prev, node.next);
        match prev.expand() {
            Some(prev) => self.nodes[prev.value()].next = next,
            None => self.blocks[block].first = next,
        }
        match next.expand() {
            Some(next) => self.nodes[next.value()].prev = prev,
            None => self.blocks[block].last = prev,
        }
        self.inst_count -= 1;
        self.version += 1;
    }
}
