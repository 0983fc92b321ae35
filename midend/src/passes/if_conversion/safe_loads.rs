//! Finds the loads that stay inside their object even if they run ahead of a branch.

use jib_ir::{Block, Builder, Flags, Function, Inst, Op, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::PassContext;
use crate::analysis::alias::{Address, object_size};
use crate::analysis::{Effort, Place, Prover};

/// How many branches a load may be lifted over.
const MAX_LEVELS: usize = 3;

/// For each load, its address and the blocks at whose ends that can be read.
#[derive(Default)]
pub(super) struct SafeLoads(FxHashMap<Inst, (Address, SmallVec<Block, MAX_LEVELS>)>);

impl SafeLoads {
    /// Looks at the loads from arrays of known size in the short ways of loops.
    pub(super) fn new(func: &Function, cx: &PassContext) -> Self {
        let (cycles, dominators) = (cx.cycles(func), cx.dominators(func));
        let is_arm = |&block: &Block| {
            cycles.innermost(block).is_some()
                && func.single_pred(block).is_some()
                && func
                    .succs(block)
                    .all(|next| func.edges(block).len() == 2 || func.preds(next).len() > 1)
        };
        let (mut prover, mut found) = (None, Self::default());
        for load in func.blocks().filter(is_arm).flat_map(|block| func.body(block)) {
            let Op::Load { address, volatile: false } = *func.op(load) else { continue };
            let address = Address::of(func, address);
            let size = object_size(func, cx.module, address.base);
            let Some(size) = size.filter(|_| !address.terms.is_empty()) else { continue };
            let last_start = i128::from(size) - i128::from(func.ty(load.value()).bytes());
            let prover = prover.get_or_insert_with(|| Prover::new(func, cx, Effort::Glance));
            let is_inside = |&head: &Block| {
                let is_ready = |value: Value| dominators.is_available_at_end(func, value, head);
                address.parts().all(is_ready)
                    && offsets(prover, head, &address)
                        .is_some_and(|(low, high)| low >= 0 && high <= last_start)
            };
            let heads = dominators.ancestors(func.block_of(load)).skip(1).take(MAX_LEVELS);
            let heads = heads.take_while(is_inside).collect();
            found.0.insert(load, (address, heads));
        }
        found
    }

    pub(super) fn allows(&self, load: Inst, head: Block) -> bool {
        self.0.get(&load).is_some_and(|(_, heads)| heads.contains(&head))
    }

    /// The address of an allowed load, free of the promises that held only where it was.
    pub(super) fn plain_address(&self, b: &mut Builder, load: Inst) -> Value {
        let address = &self.0[&load].0;
        let start = address.terms.iter().rev().fold(address.base, |start, term| {
            let index = b.resize(term.index, Type::I64, term.signed);
            b.ptr_add(start, index, term.scale as u64, Flags::empty())
        });
        let offset = b.int(Type::I64, address.offset.into());
        b.ptr_add(start, offset, 1, Flags::empty())
    }
}

/// The least and the greatest offset that an address has at the end of a block.
fn offsets(prover: &Prover, block: Block, address: &Address) -> Option<(i128, i128)> {
    let (at, offset) = (Place::End(block), i128::from(address.offset));
    address.terms.iter().try_fold((offset, offset), |(low, high), term| {
        let range = prover.range(at, term.index);
        (term.scale > 0 && !range.is_empty() && prover.is_trusted(at, term.index)).then_some(())?;
        let ((least, most), scale) = (range.bounds(term.signed), i128::from(term.scale));
        Some((low.checked_add(least * scale)?, high.checked_add(most * scale)?))
    })
}
