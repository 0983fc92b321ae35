//! Gives an instruction copies beside it, each with a constant for one operand.
//!
//! ```text
//!                            head
//! r = f(x)       =>        /      \
//!                   r1 = g(x)    r2 = f(x)
//!                          \      /
//!                       r = phi(r1, r2)
//! ```

use jib_ir::{Block, Builder, CopyMap, Function, Inst, IntPred, Type, Value};

/// An instruction in a block of its own.
pub struct Variants {
    /// What came before it. The caller ends this block with the choice of a variant.
    pub head: Block,
    /// The block of the instruction as it was.
    pub general: Block,
    inst: Inst,
    join: Block,
}

impl Variants {
    /// Sets an instruction apart, which is no phi or terminator.
    pub fn of(func: &mut Function, inst: Inst) -> Self {
        let (head, ty) = (func.block_of(inst), func.ty(inst.value()));
        let general = func.split_block_before(inst);
        let join = func.split_block_before(func.next_inst(inst).expect("a terminator follows"));
        if ty != Type::Void {
            let phi = func.add_phi(join, ty);
            func.replace_uses(inst.value(), phi.value());
            func.set_operand(phi, 0, inst.value());
        }
        Self { head, general, inst, join }
    }

    /// Adds one variant, which runs if the operand at `index` equals `constant`. The result is the
    /// block that ends in this test.
    pub fn behind_test(func: &mut Function, inst: Inst, index: usize, constant: Value) -> Block {
        let operand = func.operands(inst)[index];
        let variants = Self::of(func, inst);
        let special = variants.add(func, index, constant);
        let mut builder = Builder::at_end(func, variants.head);
        builder.loc = builder.func.loc(inst);
        let is_equal = builder.icmp(IntPred::Eq, operand, constant);
        builder.branch(is_equal, special, variants.general);
        variants.head
    }

    /// Adds a block with a copy that reads `constant` for the operand at `index`.
    pub fn add(&self, func: &mut Function, index: usize, constant: Value) -> Block {
        let block = func.add_block();
        let copy = func.copy_inst(self.inst, block, &mut CopyMap::default());
        func.set_operand(copy, index, constant);
        let result = Some(copy.value()).filter(|&value| func.ty(value) != Type::Void);
        func.set_jump(block, self.join, result.as_slice(), func.loc(self.inst));
        block
    }
}
