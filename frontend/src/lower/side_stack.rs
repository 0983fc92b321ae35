//! Variable-length arrays and `alloca`.
//!
//! Cranelift's frames have a fixed size, so these live on a second stack, which the runtime keeps
//! for each thread. Allocating is a call. Freeing is a store to the stack's top: at the end of an
//! array's scope, when the function returns, and when `setjmp` does.

use std::sync::Arc;

use indexmap::IndexMap;
use jib_ir::{
    Attributes, Builder, Inst, Linkage, Op, OverflowOp, Signature, Symbol, SymbolData, SymbolKind,
    Symbols, Type as IrType, Value, Variable, Visibility,
};
use rustc_hash::FxBuildHasher;

use super::function::Lowering;
use crate::tree::LocalId;

/// The runtime's symbols. They stay out of the object unless they are used.
pub(super) struct SideStack {
    top: Symbol,
    allocate: Symbol,
    signature: Arc<Signature>,
}

impl SideStack {
    pub fn declare(symbols: &mut Symbols) -> Self {
        let mut declare = |name: &str, kind, attributes| {
            let data = SymbolData::new(kind, Linkage::External);
            let data = SymbolData { visibility: Visibility::Hidden, attributes, ..data };
            symbols.find(name).unwrap_or_else(|| symbols.add(name, data))
        };
        let signature = Arc::new(Signature::new(&[IrType::I64, IrType::I64], IrType::PTR));
        let function = SymbolKind::Function { signature: signature.clone() };
        let pointer =
            Variable { size: 8, align: 8, constant: false, thread_local: true, initializer: None };
        Self {
            top: declare("__jib_stack_top", SymbolKind::Variable(pointer), Attributes::empty()),
            allocate: declare("__jib_stack_allocate", function, Attributes::FRESH_RESULT),
            signature,
        }
    }
}

/// What one function has put on the side stack.
#[derive(Default)]
pub(super) struct Allocations {
    alloca_calls: u32,
    arrays: IndexMap<LocalId, Array, FxBuildHasher>,
}

struct Array {
    /// How many calls of `alloca` were lowered before it.
    alloca_calls_before: u32,
    /// The memory of `alloca` must last, so an array that may lie under some is never freed.
    is_buried: bool,
    releases: Vec<Inst>,
}

impl Allocations {
    /// Makes a finished function free all that it allocated. `prologue` builds at its start.
    pub fn free_on_return(self, runtime: &SideStack, mut prologue: Builder) {
        if self.alloca_calls == 0 && self.arrays.is_empty() {
            return;
        }
        let top = prologue.func.address_of(runtime.top);
        let mark = prologue.load(IrType::PTR, top);
        let func = prologue.func;
        let terminators = func.blocks().map(|block| func.terminator(block));
        let returns: Vec<Inst> =
            terminators.filter(|&inst| matches!(func.op(inst), Op::Return(_))).collect();
        for inst in returns {
            Builder::before(func, inst).store(top, mark);
        }
        let buried = self.arrays.into_values().filter(|array| array.is_buried);
        for release in buried.flat_map(|array| array.releases) {
            if !func.is_removed(release) {
                func.remove_inst(release);
            }
        }
    }
}

impl Lowering<'_> {
    pub fn alloca(&mut self, size: Value) -> Value {
        self.allocations.alloca_calls += 1;
        self.allocate(size, 1)
    }

    fn allocate(&mut self, size: Value, alignment: u32) -> Value {
        let runtime = &self.context.side_stack;
        let callee = self.ir.func.address_of(runtime.allocate);
        let alignment = self.ir.int(IrType::I64, alignment.max(16).into());
        self.ir.call(callee, runtime.signature.clone(), &[size, alignment])
    }

    /// A size that overflows becomes one that the runtime is sure to refuse.
    pub fn allocate_array(&mut self, local: LocalId) {
        let (lengths, scale) = self.size_factors(self.body[local].ty);
        let (scale, too_large) =
            (self.ir.int(IrType::I64, scale.into()), self.ir.int(IrType::I64, -1));
        let size = lengths.into_iter().fold(scale, |size, length| {
            let (product, overflowed) = self.overflowing(OverflowOp::UMul, [length, size]);
            self.ir.select(overflowed, too_large, product)
        });
        let (array, slot) = (self.allocate(size, self.body[local].alignment), self.slot(local));
        self.ir.store(slot, array);
        let alloca_calls_before = self.allocations.alloca_calls;
        let record = Array { alloca_calls_before, is_buried: false, releases: Vec::new() };
        self.allocations.arrays.insert(local, record);
    }

    pub fn release_array(&mut self, local: LocalId) {
        let array = self.local_address(local);
        let release = self.release_side_stack(array);
        let record = &mut self.allocations.arrays[&local];
        record.is_buried = record.alloca_calls_before < self.allocations.alloca_calls;
        record.releases.push(release);
    }

    pub fn side_stack_mark(&mut self) -> Value {
        let top = self.ir.func.address_of(self.context.side_stack.top);
        self.ir.load(IrType::PTR, top)
    }

    /// Frees what lies at `mark` and above.
    pub fn release_side_stack(&mut self, mark: Value) -> Inst {
        let top = self.ir.func.address_of(self.context.side_stack.top);
        self.ir.store(top, mark)
    }
}
