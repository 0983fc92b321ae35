//! The accesses of a loop, and which fixed locations among them could live in a register.

use indexmap::IndexMap;
use jib_ir::{Block, Dominators, Edge, Function, Inst, Type, Value};

use crate::analysis::alias::Aliases;
use crate::analysis::plain_access;
use crate::transform::Promotion;

/// Comparing more accesses than this with each other takes too long.
const MAX_ACCESSES: usize = 200;

/// The instructions of a loop that touch memory, in order.
pub(super) struct LoopMemory {
    accesses: Vec<Inst>,
}

impl LoopMemory {
    /// Lists the accesses in some blocks, unless there are too many.
    pub(super) fn new(func: &Function, blocks: &[Block]) -> Option<Self> {
        let insts = blocks.iter().flat_map(|&block| func.insts(block));
        let touches = |&inst: &Inst| func.op(inst).may_read() || func.op(inst).may_write();
        let accesses: Vec<Inst> = insts.filter(touches).take(MAX_ACCESSES + 1).collect();
        (accesses.len() <= MAX_ACCESSES).then_some(Self { accesses })
    }

    /// The plain accesses, grouped by address and type.
    pub(super) fn groups(&self, func: &Function) -> IndexMap<(Value, Type), Vec<Inst>> {
        let mut groups: IndexMap<(Value, Type), Vec<Inst>> = IndexMap::new();
        for &access in self.accesses.iter().filter(|&&access| !func.is_removed(access)) {
            if let Some(key) = plain_access(func, access) {
                groups.entry(key).or_default().push(access);
            }
        }
        groups
    }

    /// The instructions that come before a load and may write what it reads.
    pub(super) fn earlier_writers(
        &self,
        func: &Function,
        aliases: &Aliases,
        load: Inst,
    ) -> Vec<Inst> {
        let earlier = self.accesses.split(|&access| access == load).next().unwrap_or_default();
        self.rivals(func, aliases, &[load], false).filter(|rival| earlier.contains(rival)).collect()
    }

    /// The other instructions that may write, or if `and_reads` also read, what a group accesses.
    pub(super) fn rivals<'a>(
        &'a self,
        func: &'a Function,
        aliases: &'a Aliases,
        group: &'a [Inst],
        and_reads: bool,
    ) -> impl Iterator<Item = Inst> {
        let location = aliases.accessed(func, group[0]).expect("a group holds plain accesses");
        self.accesses.iter().copied().filter(move |&other| {
            !func.is_removed(other)
                && !group.contains(&other)
                && (aliases.may_write(func, other, &location)
                    || and_reads && aliases.may_read(func, other, &location))
        })
    }
}

/// The promotion of a group with no writing rival. `is_private` says that nothing else reads it.
pub(super) fn promotion(
    func: &Function,
    dominators: &Dominators,
    exits: &[Edge],
    accesses: Vec<Inst>,
    is_private: bool,
) -> Option<Promotion> {
    let (address, ty) = plain_access(func, accesses[0])?;
    let stores = || accesses.iter().filter(|&&access| func.op(access).may_write());
    let precedes_exits = |&store: &Inst| {
        exits.iter().all(|exit| dominators.dominates(func.block_of(store), exit.from))
    };
    let sinks_stores = is_private && !exits.is_empty() && stores().any(precedes_exits);
    (sinks_stores || stores().count() < accesses.len()).then_some(Promotion {
        address,
        ty,
        accesses,
        sinks_stores,
    })
}
