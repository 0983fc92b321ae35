//! Value numbering: an instruction that repeats a dominating one is replaced by it.
//!
//! ```text
//! check(i < n); x = a[i];          check(i < n); x = a[i];
//! check(i < n); y = a[i];    =>    y = x;
//! ```
//!
//! Sound because the earlier instruction has run, on the same operands, whenever the later one is
//! reached: it gave the same result, or passed the same check. It keeps only the flags that both
//! have. Loads also need memory to be unchanged, which [`loads`] finds out.

mod loads;
mod twin_phis;

use std::collections::hash_map::Entry;

use jib_ir::{
    Attributes, Block, CastOp, CheckTest, Dominators, Flags, Function, Inst, Op, Type, Value,
};
use rustc_hash::FxHashMap;

use self::loads::Memory;
use super::Pass;
use crate::transform::simplify;
use crate::{Event, Explanation, PassContext};

pub(crate) const PASS: Pass = Pass::function("gvn", run);

fn run(func: &mut Function, cx: &mut PassContext) {
    let dominators = cx.dominators(func);
    let old_values = func.value_capacity();
    let mut memory = Memory::new(func, cx.module, &dominators);
    let mut numbering = Numbering::new(func, &dominators);
    for block in dominators.preorder() {
        numbering.epoch += 1;
        let mut next = func.first_inst(block);
        while let Some(inst) = next {
            next = func.next_inst(inst);
            match func.op(inst) {
                Op::Load { volatile: false, .. } => memory.visit_load(func, cx, inst),
                Op::Store { volatile: false, .. } => memory.visit_store(func, cx, inst),
                _ => numbering.visit(func, cx, inst, &mut memory),
            }
            numbering.epoch += u32::from(!func.is_removed(inst) && memory.writes(func, inst));
        }
    }
    // Each load that is replaced gets a web of its own.
    if func.value_capacity() > old_values {
        twin_phis::merge(func, cx);
    }
}

/// What makes two instructions the same.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Computed(Op, Type),
    Merged(Block, Op),
    Checked(CheckTest, [Value; 2]),
    /// A call that only reads, with the epoch in which it did.
    Read(Op, u32),
}

struct Numbering<'d> {
    dominators: &'d Dominators,
    /// The latest instruction of each kind. Blocks come in preorder, so one that does not dominate
    /// the current block dominates no later one either.
    leaders: FxHashMap<Key, Inst>,
    /// Changes whenever memory may have.
    epoch: u32,
}

impl<'d> Numbering<'d> {
    fn new(func: &Function, dominators: &'d Dominators) -> Self {
        let leaders =
            FxHashMap::with_capacity_and_hasher(func.inst_count() / 2, Default::default());
        Self { dominators, leaders, epoch: 0 }
    }

    fn visit(
        &mut self,
        func: &mut Function,
        cx: &mut PassContext,
        inst: Inst,
        memory: &mut Memory,
    ) {
        let Some(key) = self.key(func, cx, inst) else { return };
        if let Some(simpler) = simplify(func, inst) {
            if cx.permit(Event::Other("simplified"), func.loc(inst)) {
                func.replace_inst(inst, simpler);
            }
            return;
        }
        let leader = match self.leaders.entry(key) {
            Entry::Occupied(entry)
                if self.dominators.dominates(func.block_of(*entry.get()), func.block_of(inst)) =>
            {
                *entry.get()
            }
            entry => {
                entry.insert_entry(inst);
                return;
            }
        };
        let is_permitted = match *func.op(inst) {
            Op::Check(kind, _) => {
                cx.permit_because(Event::CheckRemoved(kind), func.loc(inst), || {
                    let facts = vec![(func.loc(leader), "this check".to_owned())];
                    Explanation { reason: "it repeats an earlier check".into(), facts }
                })
            }
            _ => cx.permit(Event::Other("values merged"), func.loc(inst)),
        };
        if is_permitted {
            if weaken_to_serve(func, leader, inst) {
                memory.forget_addresses();
            }
            func.replace_inst(inst, leader.value());
        }
    }

    fn key(&self, func: &Function, cx: &PassContext, inst: Inst) -> Option<Key> {
        let (value, sorted) = (inst.value(), |[a, b]: [Value; 2]| [a.min(b), a.max(b)]);
        let op = match *func.op(inst) {
            Op::Binary(op, args) if op.is_commutative() => Op::Binary(op, sorted(args)),
            Op::Icmp(pred, [a, b]) if b < a => Op::Icmp(pred.swapped(), [b, a]),
            // Such an extension equals both the plain one and the signed one.
            Op::Cast(CastOp::ZExt, narrow) if func.flags(value).contains(Flags::NNEG) => {
                let plain = Key::Computed(func.op(inst).clone(), func.ty(value));
                if self.leads(func, &plain, inst) {
                    return Some(plain);
                }
                Op::Cast(CastOp::SExt, narrow)
            }
            ref op @ Op::Phi(_) => return Some(Key::Merged(func.block_of(inst), op.clone())),
            Op::Check(kind, args) => {
                let is_symmetric =
                    matches!(kind.test(), CheckTest::Fits(op) if op.wrapping().is_commutative());
                return Some(Key::Checked(
                    kind.test(),
                    if is_symmetric { sorted(args) } else { args },
                ));
            }
            ref op @ Op::Call(ref call) => {
                let callee = &cx.module.symbols[func.as_symbol(call.callee())?];
                let (effects, is_fresh) =
                    (callee.effects(), callee.attributes.contains(Attributes::FRESH_RESULT));
                let copies = call.signature.params.iter().any(|param| param.passing.is_by_value());
                let epoch = if effects.reads.is_empty() && !copies { 0 } else { self.epoch };
                return (effects.writes.is_empty() && !is_fresh)
                    .then(|| Key::Read(op.clone(), epoch));
            }
            ref op if op.is_pure() || matches!(op, Op::Assume(_)) => op.clone(),
            _ => return None,
        };
        Some(Key::Computed(op, func.ty(value)))
    }

    /// Whether an instruction with this key dominates `inst`.
    fn leads(&self, func: &Function, key: &Key, inst: Inst) -> bool {
        let dominates =
            |&leader: &Inst| self.dominators.dominates(func.block_of(leader), func.block_of(inst));
        self.leaders.get(key).is_some_and(dominates)
    }
}

/// Makes a leader no more poisonous than a follower, and says whether it had to change.
fn weaken_to_serve(func: &mut Function, leader: Inst, follower: Inst) -> bool {
    let version = func.version();
    match *func.op(follower) {
        Op::Cast(CastOp::SExt, _) if func.op(leader) != func.op(follower) => {
            func.replace_op(leader, func.op(follower).clone());
        }
        _ => func.set_flags(leader, func.flags(leader.value()) & func.flags(follower.value())),
    }
    func.version() != version
}
