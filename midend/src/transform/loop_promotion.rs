//! Keeps one memory location in a register while a loop runs.
//!
//! ```text
//! loop { *p = *p + x }     =>     t = *p; loop { t = t + x }; *p = t
//! ```

use jib_ir::{Block, Builder, Edge, Function, Inst, Op, Type, Use, Value};

use super::Definitions;

/// Loads and stores of one address that nothing else in their loop touches.
#[derive(Clone, Debug)]
pub struct Promotion {
    /// The address, which the loop does not change and which can be read ahead of it.
    pub address: Value,
    /// The type of every access.
    pub ty: Type,
    /// The accesses, those of each block together and in order.
    pub accesses: Vec<Inst>,
    /// Whether one store at each exit replaces those in the loop. That would be an invented store,
    /// which another thread could see, unless one surely runs before every exit.
    pub sinks_stores: bool,
}

impl Promotion {
    /// Rewrites the accesses. If stores sink, only the loop may enter the targets of its exits.
    pub fn apply(&self, func: &mut Function, preheader: Block, exits: &[Edge]) {
        let mut definitions = Definitions::new(self.ty);
        definitions.add(preheader, Builder::at_end(func, preheader).load(self.ty, self.address));
        let poison = func.poison(self.ty);
        // The first read of each block waits, as a placeholder, for the value at its start.
        let mut readers: Vec<Inst> = Vec::new();
        let mut latest: Option<(Block, Value)> = None;
        for &access in &self.accesses {
            let block = func.block_of(access);
            match (func.op(access), latest.filter(|&(home, _)| home == block)) {
                (&Op::Store { args: [_, value], .. }, _) => {
                    let kept = Builder::before(func, access).insert(Op::Freeze(value), self.ty);
                    definitions.add(block, kept.value());
                    latest = Some((block, kept.value()));
                    readers.push(kept);
                    if self.sinks_stores {
                        func.remove_inst(access);
                    }
                }
                (_, Some((_, value))) => func.replace_inst(access, value),
                (_, None) => {
                    func.replace_op(access, Op::Freeze(poison));
                    latest = Some((block, access.value()));
                    readers.push(access);
                }
            }
        }
        let is_waiting = |&&reader: &&Inst| self.accesses.contains(&reader);
        let mut uses: Vec<Use> =
            readers.iter().filter(is_waiting).map(|&user| Use { user, index: 0 }).collect();
        let mut targets: Vec<Block> =
            exits.iter().filter(|_| self.sinks_stores).map(|&exit| func.target(exit)).collect();
        targets.sort_unstable();
        targets.dedup();
        for target in targets {
            let first = func.first_non_phi(target);
            uses.push(Use {
                user: Builder::before(func, first).store(self.address, poison),
                index: 1,
            });
        }
        definitions.rewrite(func, &uses);
        for reader in readers {
            func.replace_inst(reader, func.operands(reader)[0]);
        }
    }
}
