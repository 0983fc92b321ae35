//! Removes stores whose bytes nobody reads.
//!
//! ```text
//! p->n = 0;
//! check(i < n);    =>    check(i < n);
//! p->n = i;              p->n = i;
//! ```
//!
//! A store is dead if every path from it overwrites its bytes, or ends their life, before anything
//! may read them. A check reads nothing: the contents of memory at a trap are unspecified.

use cranelift_entity::SecondaryMap;
use jib_ir::{Block, Function, Inst, Op, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Pass;
use crate::analysis::alias::{self, Aliases, Location, Origin, Overlap};
use crate::{Event, PassContext};

pub(crate) const PASS: Pass = Pass::function("dse", run);

/// The blocks and accesses that are looked at for one store.
const STEP_BUDGET: usize = 80;

fn run(func: &mut Function, cx: &mut PassContext) {
    let mut search = Search::new(func, Aliases::new(cx.module));
    let stores: Vec<Inst> = func.all_insts().filter(|&inst| is_plain_write(func, inst)).collect();
    // Last first, because a dead copy may be the only reader of an earlier store.
    for store in stores.into_iter().rev() {
        let Some(location) = search.aliases.accessed(func, store) else { continue };
        if (search.is_never_read(func, cx, &location)
            || search.is_overwritten(func, store, &location))
            && cx.permit(Event::Other("stores removed"), func.loc(store))
        {
            let operands: SmallVec<Value, 3> = func.operands(store).into();
            func.remove_inst(store);
            operands.into_iter().for_each(|operand| func.remove_if_dead(operand));
        }
    }
}

fn is_plain_write(func: &Function, inst: Inst) -> bool {
    let op = func.op(inst);
    op.may_write() && !op.is_observable()
}

struct Search<'m> {
    aliases: Aliases<'m>,
    /// Each block's first instruction that touches memory.
    first: SecondaryMap<Block, Option<Inst>>,
    /// The one after each such instruction, in its block.
    later: SecondaryMap<Inst, Option<Inst>>,
    write_only: FxHashMap<Value, bool>,
}

impl<'m> Search<'m> {
    fn new(func: &Function, aliases: Aliases<'m>) -> Self {
        let (first, later, write_only) = Default::default();
        let mut search = Self { aliases, first, later, write_only };
        search.first.resize(func.block_capacity());
        search.later.resize(func.value_capacity());
        for block in func.blocks() {
            for inst in func.insts_reversed(block) {
                if func.op(inst).may_read() || func.op(inst).may_write() {
                    search.later[inst] = search.first[block].replace(inst);
                }
            }
        }
        search
    }

    /// Whether a location lies in slots that are only ever written.
    fn is_never_read(&mut self, func: &Function, cx: &PassContext, location: &Location) -> bool {
        location.origins().iter().all(|&origin| {
            let Origin::Slot(slot) = origin else { return false };
            *self.write_only.entry(slot).or_insert_with(|| {
                alias::final_uses(func, slot).all(|usage| {
                    usage.index == 0
                        && is_plain_write(func, usage.user)
                        && !alias::captures(func, cx.module, usage)
                })
            })
        })
    }

    fn is_overwritten(&self, func: &Function, store: Inst, location: &Location) -> bool {
        let dies_on_return =
            location.origins().iter().all(|origin| matches!(origin, Origin::Slot(_)));
        let mut visited: SmallVec<Block, 16> = SmallVec::new();
        let mut pending: SmallVec<(Block, Option<Inst>), 8> =
            SmallVec::from([(func.block_of(store), self.later[store])]);
        for _ in 0..STEP_BUDGET {
            match pending.pop() {
                None => return true,
                Some((block, Some(inst))) => {
                    let is_live = !func.is_removed(inst);
                    if is_live && self.aliases.may_read(func, inst, location) {
                        return false;
                    }
                    if !is_live || inst == store || !self.covers(func, inst, location) {
                        pending.push((block, self.later[inst]));
                    }
                }
                Some((block, None)) => {
                    let returns = matches!(func.op(func.terminator(block)), Op::Return(_));
                    if returns && !dies_on_return || func.edges(block).len() > STEP_BUDGET {
                        return false;
                    }
                    for succ in func.succs(block) {
                        // Past a new definition of one of its parts, the address means other bytes.
                        if location.address().parts().any(|part| func.def_block(part) == Some(succ))
                        {
                            return false;
                        }
                        if !visited.contains(&succ) {
                            visited.push(succ);
                            pending.push((succ, self.first[succ]));
                        }
                    }
                }
            }
        }
        false
    }

    /// Whether an instruction surely writes all of a location.
    fn covers(&self, func: &Function, inst: Inst, location: &Location) -> bool {
        is_plain_write(func, inst)
            && self.aliases.accessed(func, inst).is_some_and(|written| {
                let Overlap::At(offset @ 0..) = self.aliases.overlap(func, &written, location)
                else {
                    return false;
                };
                location.size.map(|size| offset as u64 + size) <= written.size
            })
    }
}
