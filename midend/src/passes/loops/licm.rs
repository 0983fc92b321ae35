//! Moves out of a loop what does not change in it, and keeps fixed locations in registers.
//!
//! ```text
//! do { check(k < n); s->sum += a[k] * x[i]; }     check(k < n); t = a[k]; r = s->sum;
//! while (++i < m);                            =>  do r += t * x[i]; while (++i < m);
//!                                                 s->sum = r;
//! ```
//!
//! Arithmetic that at worst gives poison may always move. A check, a division or a load moves only
//! if the first round surely reaches it before anything that can be seen, so the same check still
//! fails first. Stores may be delayed past checks, since memory is unspecified at a trap.

use cranelift_entity::SecondaryMap;
use jib_ir::{Attributes, Block, Dominators, Edge, Effects, Function, Inst, Op, Value};

use super::memory::{LoopMemory, promotion};
use crate::analysis::alias::Aliases;
use crate::analysis::{Cycle, Cycles, Frequencies, is_readable_after, plain_access};
use crate::profile::counter::counts_call;
use crate::transform::{dedicate_exits, ensure_preheader};
use crate::{Event, Pass, PassContext};

pub(crate) const PASS: Pass = Pass::function("licm", run);

/// A register is worth holding only for what runs in at least this share of the rounds.
const MIN_SHARE: f64 = 0.1;
/// In a loop of more blocks than this, memory is left alone.
const MAX_BLOCKS: usize = 200;

fn run(func: &mut Function, cx: &mut PassContext) {
    let cycles = cx.cycles(func);
    if cycles.is_empty() {
        return;
    }
    for cycle in cycles.inner_to_outer().rev().filter(|&cycle| cycles.is_reducible(cycle)) {
        ensure_preheader(func, &cycles, cycle);
        if may_sink_stores(func, &cycles, cycle) {
            dedicate_exits(func, &cycles, cycle);
        }
    }
    let (cycles, dominators) = (cx.cycles(func), cx.dominators(func));
    let mut own_blocks: SecondaryMap<Cycle, Vec<Block>> = SecondaryMap::new();
    for &block in dominators.reverse_postorder() {
        cycles.innermost(block).into_iter().for_each(|cycle| own_blocks[cycle].push(block));
    }
    let (frequencies, aliases) = (cx.frequencies(func), Aliases::new(cx.module));
    for cycle in cycles.inner_to_outer().filter(|&cycle| cycles.is_reducible(cycle)) {
        let Some(preheader) = cycles.preheader(func, cycle) else { continue };
        let is_small = cycles.blocks(cycle).len() <= MAX_BLOCKS;
        let mut motion = Motion {
            cycles: &cycles,
            dominators: &dominators,
            frequencies: &frequencies,
            aliases: &aliases,
            cycle,
            preheader,
            memory: is_small.then(|| LoopMemory::new(func, cycles.blocks(cycle))).flatten(),
            reached: Vec::new(),
        };
        motion.hoist_all(func, cx, &own_blocks[cycle]);
        motion.promote_all(func, cx);
    }
}

fn may_sink_stores(func: &Function, cycles: &Cycles, cycle: Cycle) -> bool {
    cycles.blocks(cycle).len() <= MAX_BLOCKS
        && cycles.insts(func, cycle).any(|inst| matches!(func.op(inst), Op::Store { .. }))
}

struct Motion<'a> {
    cycles: &'a Cycles,
    dominators: &'a Dominators,
    frequencies: &'a Frequencies,
    aliases: &'a Aliases<'a>,
    cycle: Cycle,
    preheader: Block,
    memory: Option<LoopMemory>,
    /// The accesses that the first round surely reaches before anything that can be seen.
    reached: Vec<Inst>,
}

impl Motion<'_> {
    fn hoist_all(&mut self, func: &mut Function, cx: &mut PassContext, own_blocks: &[Block]) {
        let latches: Vec<Block> =
            self.cycles.back_edges(func, self.cycle).map(|edge| edge.from).collect();
        let rounds = self.frequencies.block(self.cycles.header(self.cycle));
        let least_runs = self.frequencies.block(self.preheader).max(rounds * MIN_SHARE);
        let (mut is_unseen, mut has_called) = (true, false);
        for &block in own_blocks {
            let is_on_every_path =
                is_unseen && latches.iter().all(|&latch| self.dominators.dominates(block, latch));
            let is_frequent = self.frequencies.block(block) >= least_runs;
            for inst in func.body(block).collect::<Vec<Inst>>() {
                let is_reached = is_unseen && is_on_every_path;
                has_called |= counts_call(func.op(inst));
                let may_move =
                    is_frequent && !(has_called && matches!(func.op(inst), Op::Check(..)));
                if may_move
                    && self.can_hoist(func, cx, inst, is_reached)
                    && self.hoist(func, cx, inst)
                {
                    continue;
                }
                is_unseen &= !func.op(inst).is_observable();
                if is_reached && plain_access(func, inst).is_some() {
                    self.reached.push(inst);
                }
            }
            // An inner loop may never end, and an exit skips what follows.
            is_unseen &=
                func.succs(block).all(|succ| self.cycles.innermost(succ) == Some(self.cycle));
        }
    }

    fn can_hoist(&self, func: &Function, cx: &PassContext, inst: Inst, is_reached: bool) -> bool {
        if !func.operands(inst).iter().all(|&operand| self.is_invariant(func, operand)) {
            return false;
        }
        match func.op(inst) {
            Op::Check(..) => is_reached,
            Op::Load { volatile: false, .. } => {
                let is_unchanged = |memory: &LoopMemory| {
                    memory.rivals(func, self.aliases, &[inst], false).next().is_none()
                };
                (is_reached || self.is_readable(func, cx, inst))
                    && self.memory.as_ref().is_some_and(is_unchanged)
            }
            // Such as the calls behind `errno` and `isalpha`.
            Op::Call(_) => func.direct_callee(inst).is_some_and(|callee| {
                let callee = &cx.module.symbols[callee];
                callee.attributes.contains(Attributes::LIBRARY | Attributes::WILL_RETURN)
                    && callee.effects() == Effects::default()
            }),
            op => op.is_pure() && (is_reached || func.is_speculatable(inst)),
        }
    }

    fn hoist(&self, func: &mut Function, cx: &mut PassContext, inst: Inst) -> bool {
        let event = match *func.op(inst) {
            Op::Check(kind, _) => Event::CheckHoisted(kind),
            _ => Event::Other("instructions hoisted"),
        };
        let is_permitted = cx.permit_because(event, func.loc(inst), || {
            "its operands do not change in the loop".to_owned()
        });
        if is_permitted {
            func.move_before(inst, func.terminator(self.preheader));
        }
        is_permitted
    }

    fn promote_all(&self, func: &mut Function, cx: &mut PassContext) {
        let Some(memory) = &self.memory else { return };
        let exits: Vec<Edge> = self.cycles.exit_edges(func, self.cycle).collect();
        let is_dedicated = |&exit: &Edge| {
            func.preds(func.target(exit))
                .iter()
                .all(|edge| self.cycles.contains(self.cycle, edge.from))
        };
        let can_sink = exits.iter().all(is_dedicated);
        for ((address, _), group) in memory.groups(func) {
            let is_candidate = self.is_invariant(func, address)
                && group.iter().any(|&access| func.op(access).may_write())
                && (group.iter().any(|access| self.reached.contains(access))
                    || self.is_readable(func, cx, group[0]))
                && memory.rivals(func, self.aliases, &group, false).next().is_none();
            if !is_candidate {
                continue;
            }
            let is_private =
                can_sink && memory.rivals(func, self.aliases, &group, true).next().is_none();
            if let Some(promotion) = promotion(func, self.dominators, &exits, group, is_private)
                && cx.permit(Event::Other("locations promoted"), func.loc(promotion.accesses[0]))
            {
                promotion.apply(func, self.preheader, &exits);
            }
        }
    }

    fn is_invariant(&self, func: &Function, value: Value) -> bool {
        self.cycles.is_invariant(func, self.cycle, value)
    }

    fn is_readable(&self, func: &Function, cx: &PassContext, access: Inst) -> bool {
        plain_access(func, access).is_some_and(|(address, ty)| {
            is_readable_after(func, cx.module, self.preheader, address, ty)
        })
    }
}
