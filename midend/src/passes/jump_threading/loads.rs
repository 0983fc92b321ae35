//! Replaces a tested load by the values that were just stored or loaded there.
//!
//! ```text
//! a: *p = 0     b: f()           a: *p = 0     b: f(); y = *p
//!        \      /           =>          \      /
//!       c: x = *p                  c: x = phi(0, y)
//! ```

use jib_ir::{Block, Builder, CopyMap, Edge, Function, Inst, Op, Type, Value};
use smallvec::SmallVec;

use super::test_chain::Chain;
use crate::analysis::alias::{Aliases, Location, Overlap};
use crate::pattern::Pattern;
use crate::transform::tested_value;
use crate::{Event, PassContext};

/// How many accesses and calls are scanned on one path, and how many instructions in all.
const MAX_ACCESSES: u32 = 6;
const MAX_STEPS: u32 = 32;

/// Forwards values to the loads that a block's test reads.
pub(super) fn forward_tested_loads(
    func: &mut Function,
    cx: &mut PassContext,
    aliases: &Aliases,
    block: Block,
    is_header: bool,
) {
    let Some(tested) = tested_value(func, block) else { return };
    let root = Chain::new(func, tested).root;
    let roots: SmallVec<Value, 2> = match func.as_icmp(root) {
        Some((_, sides)) => sides.iter().map(|&side| Chain::new(func, side).root).collect(),
        None => SmallVec::from([root]),
    };
    for root in roots {
        if let Some(&Op::Load { address, volatile: false }) = func.as_op(root)
            && func.def_block(root) == Some(block)
        {
            let inst = func.as_inst(root).expect("a load is an instruction");
            Load { inst, address, ty: func.ty(root), aliases }.forward(func, cx, is_header);
        }
    }
}

struct Load<'a> {
    inst: Inst,
    address: Value,
    ty: Type,
    aliases: &'a Aliases<'a>,
}

/// What a backward scan has left to spend.
#[derive(Clone, Copy)]
struct Budget {
    accesses: u32,
    steps: u32,
}

enum Scan {
    Found(Value),
    /// The memory may change, or the budget has run out.
    Unknown,
    /// Nothing happens to the memory after the start of the block.
    Untouched,
}

impl Load<'_> {
    fn forward(&self, func: &mut Function, cx: &mut PassContext, is_header: bool) {
        let (block, loc) = (func.block_of(self.inst), func.loc(self.inst));
        let mut budget = Budget { accesses: MAX_ACCESSES, steps: MAX_STEPS };
        let location = self.location(func, self.address);
        let found = match self.scan(func, &location, func.prev_inst(self.inst), &mut budget) {
            Scan::Found(value) => Some(value),
            Scan::Unknown => return,
            Scan::Untouched => match func.single_pred(block) {
                Some(edge) => self.value_before(func, &location, edge, budget),
                None => return self.forward_across_join(func, cx, is_header, budget),
            },
        };
        if let Some(value) = found.filter(|_| cx.permit(Event::Other("loads forwarded"), loc)) {
            func.replace_inst(self.inst, value);
        }
    }

    fn forward_across_join(
        &self,
        func: &mut Function,
        cx: &mut PassContext,
        is_header: bool,
        budget: Budget,
    ) {
        let block = func.block_of(self.inst);
        // An address that the block computes must be computed the same way before it.
        let is_local = |value: Value| func.def_block(value) == Some(block);
        let computation =
            func.as_inst(self.address).filter(|&i| is_local(i.value()) && !func.op(i).is_phi());
        if computation.is_some_and(|i| {
            !func.is_speculatable(i) || func.operands(i).iter().any(|&v| is_local(v))
        }) {
            return;
        }
        let on_edge = |&edge: &Edge| {
            let location = self.location(func, func.value_on_edge(self.address, edge));
            (edge, self.value_before(func, &location, edge, budget))
        };
        let mut values: Vec<(Edge, Option<Value>)> =
            func.preds(block).iter().map(on_edge).collect();
        let missing: Vec<Edge> = values.iter().filter(|v| v.1.is_none()).map(|v| v.0).collect();
        // A check before the load may be what makes it safe, and in a loop a reload would only
        // move it to the round before.
        let before = || func.body(block).take_while(|&inst| inst != self.inst);
        let may_reload = !is_header && !before().any(|inst| func.op(inst).is_observable());
        let is_possible = missing.len() < values.len() && (missing.is_empty() || may_reload);
        if !is_possible || !cx.permit(Event::Other("loads forwarded"), func.loc(self.inst)) {
            return;
        }
        if !missing.is_empty() {
            let onward = Edge::new(func.funnel_edges(&missing), 0);
            let address = match computation {
                Some(inst) => func.copy_inst(inst, onward.from, &mut CopyMap::default()).value(),
                None => func.value_on_edge(self.address, onward),
            };
            let mut builder = Builder::at_end(func, onward.from);
            builder.loc = builder.func.loc(self.inst);
            values.push((onward, Some(builder.load(self.ty, address))));
        }
        let phi = func.add_phi(block, self.ty);
        for (edge, value) in values {
            value.into_iter().for_each(|value| func.set_phi_input(phi, edge, value));
        }
        func.replace_inst(self.inst, phi.value());
        func.remove_if_dead(self.address);
    }

    fn location(&self, func: &Function, address: Value) -> Location {
        self.aliases.location(func, address, Some(self.ty.bytes()))
    }

    /// What the memory holds on an edge, going by its source and that one's single predecessors.
    fn value_before(
        &self,
        func: &Function,
        location: &Location,
        mut edge: Edge,
        mut budget: Budget,
    ) -> Option<Value> {
        loop {
            match self.scan(func, location, Some(func.terminator(edge.from)), &mut budget) {
                Scan::Found(value) => return Some(value),
                Scan::Unknown => return None,
                Scan::Untouched => edge = func.single_pred(edge.from)?,
            }
        }
    }

    /// Scans from an instruction to the start of its block.
    fn scan(
        &self,
        func: &Function,
        location: &Location,
        last: Option<Inst>,
        budget: &mut Budget,
    ) -> Scan {
        let insts = std::iter::successors(last, |&inst| func.prev_inst(inst));
        for inst in insts.take_while(|&inst| !func.op(inst).is_phi()) {
            let op = func.op(inst);
            let is_access = op.may_read() || op.may_write();
            if budget.steps == 0 || is_access && budget.accesses == 0 {
                return Scan::Unknown;
            }
            (budget.steps, budget.accesses) =
                (budget.steps - 1, budget.accesses - u32::from(is_access));
            let held = match *op {
                Op::Load { volatile: false, .. } => Some(inst.value()),
                Op::Store { args: [_, value], volatile: false } => Some(value),
                _ => None,
            };
            let is_same =
                |other: Location| self.aliases.overlap(func, &other, location) == Overlap::At(0);
            if let Some(value) = held.filter(|&value| func.ty(value) == self.ty)
                && self.aliases.accessed(func, inst).is_some_and(is_same)
            {
                return Scan::Found(value);
            }
            if self.aliases.may_write(func, inst, location) {
                return Scan::Unknown;
            }
        }
        Scan::Untouched
    }
}
