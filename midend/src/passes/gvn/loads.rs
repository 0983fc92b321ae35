//! Replaces a load by what was stored or loaded there before, on every path that leads to it.
//!
//! ```text
//! a: store x, p    b: call f()          a: store x, p    b: call f(); y = load p
//!        \          /             =>           \          /
//!        c: load p                             c: phi(x, y)
//! ```
//!
//! The search runs backwards until each path meets a source of the bytes, and fails at anything
//! that may write them. At the first join, the address is rewritten for each incoming edge. If
//! just one edge fails, the load moves there, provided that nothing on the way could have stopped it.

use cranelift_entity::SecondaryMap;
use jib_ir::{
    Block, Builder, CopyMap, Dominators, Edge, Function, Inst, Intrinsic, Module, Op, Type, Value,
};
use smallvec::SmallVec;

use crate::analysis::alias::{self, Aliases, Location, Origin, Overlap};
use crate::transform::{Definitions, can_extract, extract_bytes, repeat_byte};
use crate::{Event, PassContext};

/// The blocks and accesses that are looked at for one load.
const STEP_BUDGET: u32 = 200;
/// The instructions that are passed to find out that a load surely runs.
const MAX_DISTANCE: usize = 40;
/// The depth of an address computation that is repeated in a predecessor.
const MAX_ADDRESS_DEPTH: u32 = 5;

/// A function's accesses, for searching backwards.
pub(super) struct Memory<'a> {
    module: &'a Module,
    dominators: &'a Dominators,
    aliases: Aliases<'a>,
    /// Each block's last instruction that loads or may write.
    last: SecondaryMap<Block, Option<Inst>>,
    /// The one before each such instruction, in its block.
    earlier: SecondaryMap<Inst, Option<Inst>>,
    /// The number of the last supply whose search has passed each block.
    visited_by: SecondaryMap<Block, u32>,
    supply_count: u32,
    steps_left: u32,
}

/// An access that covers the wanted bytes, which start `offset` bytes into it.
#[derive(Clone, Copy)]
struct Source {
    inst: Inst,
    offset: u64,
}

/// How a backward scan of one block ends.
enum Scan {
    Found(Source),
    Blocked,
    Clear,
}

/// What a load wants.
#[derive(Clone)]
struct Query {
    location: Location,
    ty: Type,
}

/// The sources of one location at the ends of some predecessors of a join.
struct Supply {
    query: Query,
    edges: SmallVec<Edge, 2>,
    sources: Vec<Source>,
}

impl<'a> Memory<'a> {
    pub(super) fn new(func: &Function, module: &'a Module, dominators: &'a Dominators) -> Self {
        let (last, earlier, visited_by) = Default::default();
        let aliases = Aliases::new(module);
        let mut memory = Self {
            module,
            dominators,
            aliases,
            last,
            earlier,
            visited_by,
            supply_count: 0,
            steps_left: 0,
        };
        memory.last.resize(func.block_capacity());
        memory.visited_by.resize(func.block_capacity());
        memory.earlier.resize(func.value_capacity());
        for inst in func.all_insts() {
            if matches!(func.op(inst), Op::Load { .. }) || memory.writes(func, inst) {
                memory.append(func, inst);
            }
        }
        memory
    }

    fn append(&mut self, func: &Function, inst: Inst) {
        self.earlier[inst] = self.last[func.block_of(inst)].replace(inst);
    }

    /// Whether an instruction may write anything at all.
    pub(super) fn writes(&self, func: &Function, inst: Inst) -> bool {
        match func.op(inst) {
            Op::Call(_) => !alias::call_effects(func, self.module, inst).writes.is_empty(),
            op => op.may_write(),
        }
    }

    /// Drops what was worked out from flags that no longer hold.
    pub(super) fn forget_addresses(&mut self) {
        self.aliases.forget_addresses();
    }

    /// Removes a store of the value that is already there.
    pub(super) fn visit_store(&mut self, func: &mut Function, cx: &mut PassContext, store: Inst) {
        let value = func.operands(store)[1];
        if !matches!(func.as_op(value), Some(Op::Load { .. })) {
            return;
        }
        let query = self.start(func, store, func.ty(value));
        if let (Scan::Found(source), _) = self.scan_to_join(func, store, &query)
            && source.inst.value() == value
            && cx.permit(Event::Other("stores removed"), func.loc(store))
        {
            func.remove_inst(store);
        }
    }

    /// Replaces a load if its value is known.
    pub(super) fn visit_load(&mut self, func: &mut Function, cx: &mut PassContext, load: Inst) {
        let query = self.start(func, load, func.ty(load.value()));
        let event = Event::Other("loads removed");
        let value = match self.scan_to_join(func, load, &query) {
            (Scan::Found(source), _) if cx.permit(event, func.loc(load)) => {
                self.value_of(func, source, query.ty)
            }
            (Scan::Clear, join) => match self.supplies(func, load, &query, join) {
                Some((supplies, missing)) if cx.permit(event, func.loc(load)) => {
                    self.merge(func, load, join, supplies, missing)
                }
                _ => return,
            },
            _ => return,
        };
        func.replace_inst(load, value);
    }

    fn start(&mut self, func: &Function, access: Inst, ty: Type) -> Query {
        self.steps_left = STEP_BUDGET;
        Query {
            location: self.aliases.location(func, func.operands(access)[0], Some(ty.bytes())),
            ty,
        }
    }

    /// Scans back from an access through single predecessors, and gives the last block scanned.
    fn scan_to_join(&mut self, func: &Function, access: Inst, query: &Query) -> (Scan, Block) {
        let (mut block, mut from) = (func.block_of(access), self.earlier[access]);
        loop {
            match (self.scan(func, from, query), func.single_pred(block)) {
                (Scan::Clear, Some(edge)) => (block, from) = (edge.from, self.last[edge.from]),
                (outcome, _) => return (outcome, block),
            }
        }
    }

    fn scan(&mut self, func: &Function, mut next: Option<Inst>, query: &Query) -> Scan {
        loop {
            let Some(steps_left) = self.steps_left.checked_sub(1) else { return Scan::Blocked };
            self.steps_left = steps_left;
            let Some(inst) = next else { return Scan::Clear };
            next = self.earlier[inst];
            if !func.is_removed(inst) {
                match self.examine(func, inst, query) {
                    Scan::Clear => {}
                    outcome => return outcome,
                }
            }
        }
    }

    fn examine(&self, func: &Function, inst: Inst, query: &Query) -> Scan {
        if let Op::Load { address, volatile } = *func.op(inst) {
            // Picking a wider load apart costs more than a load, and the rest might be poison.
            let is_source = !volatile
                && func.ty(inst.value()) == query.ty
                && self
                    .aliases
                    .location(func, address, None)
                    .address()
                    .coincides_with(query.location.address());
            return if is_source { Scan::Found(Source { inst, offset: 0 }) } else { Scan::Clear };
        }
        let Some(accessed) = self.aliases.accessed(func, inst) else {
            let blocks = self.aliases.may_write(func, inst, &query.location);
            return if blocks { Scan::Blocked } else { Scan::Clear };
        };
        match self.aliases.overlap(func, &accessed, &query.location) {
            Overlap::At(offset @ 0..)
                if Some(offset as u64 + query.ty.bytes()) <= accessed.size
                    && self.can_supply(func, inst, query) =>
            {
                Scan::Found(Source { inst, offset: offset as u64 })
            }
            Overlap::No => Scan::Clear,
            _ if self.aliases.is_constant(&query.location) => Scan::Clear,
            _ => Scan::Blocked,
        }
    }

    /// Whether the wanted bytes can be had from a write that covers them.
    fn can_supply(&self, func: &Function, inst: Inst, query: &Query) -> bool {
        match *func.op(inst) {
            Op::Store { args: [_, value], volatile } => {
                !volatile && can_extract(func.ty(value), query.ty)
            }
            Op::Intrinsic(Intrinsic::Memset, _) => can_extract(Type::I8, query.ty),
            // Loading from the copy's source instead pays if the copy then dies, or the load folds.
            _ => {
                matches!(query.location.origins(), [Origin::Slot(_)])
                    || self
                        .aliases
                        .copied(func, inst)
                        .is_some_and(|from| self.aliases.is_constant(&from))
            }
        }
    }

    /// The sources for each edge into a join, but for at most one edge that can take the load.
    fn supplies(
        &mut self,
        func: &Function,
        load: Inst,
        query: &Query,
        join: Block,
    ) -> Option<(Vec<Supply>, Option<Edge>)> {
        // A value that is computed after the join has no meaning before it.
        let is_known_before = |part: Value| {
            func.def_block(part).is_none_or(|block| match block == join {
                true => func.as_op(part).is_some_and(Op::is_phi),
                false => self.dominators.dominates(block, join),
            })
        };
        if func.preds(join).is_empty() || !query.location.address().parts().all(is_known_before) {
            return None;
        }
        let varies =
            query.location.address().parts().any(|part| func.def_block(part) == Some(join));
        let (mut supplies, mut missing): (Vec<Supply>, _) = (Vec::new(), None);
        for &edge in func.preds(join) {
            if varies || supplies.is_empty() {
                let location = self.aliases.on_edge(func, &query.location, edge);
                let (edges, sources) = Default::default();
                self.supply_count += 1;
                supplies.push(Supply { query: Query { location, ..*query }, edges, sources });
            }
            if !self.extend(func, supplies.last_mut()?, edge)
                && (missing.replace(edge).is_some() || !self.can_move(func, load, edge))
            {
                return None;
            }
        }
        // A load that finds only itself, around a loop, is for invariant motion to move.
        let helps = |source: &Source| source.inst != load;
        supplies
            .iter()
            .any(|supply| supply.sources.iter().any(helps))
            .then_some((supplies, missing))
    }

    /// Adds the sources for all paths to an edge, unless one of them has none.
    fn extend(&mut self, func: &Function, supply: &mut Supply, edge: Edge) -> bool {
        let known_sources = supply.sources.len();
        let mut blocks: SmallVec<Block, 16> = SmallVec::new();
        blocks.extend(self.visit(edge.from).then_some(edge.from));
        let mut scanned = 0;
        while let Some(&block) = blocks.get(scanned) {
            scanned += 1;
            let defines = |part: Value| func.def_block(part) == Some(block);
            match self.scan(func, self.last[block], &supply.query) {
                Scan::Found(source) => supply.sources.push(source),
                Scan::Clear
                    if (1..=self.steps_left as usize).contains(&func.preds(block).len())
                        && !supply.query.location.address().parts().any(defines) =>
                {
                    let preds = func.preds(block).iter().map(|edge| edge.from);
                    preds.filter(|&pred| self.visit(pred)).for_each(|pred| blocks.push(pred));
                }
                Scan::Clear | Scan::Blocked => {
                    supply.sources.truncate(known_sources);
                    blocks.iter().for_each(|&block| self.visited_by[block] = 0);
                    return false;
                }
            }
        }
        supply.edges.push(edge);
        true
    }

    /// Marks a block for the newest supply, and says whether that is the first time.
    fn visit(&mut self, block: Block) -> bool {
        std::mem::replace(&mut self.visited_by[block], self.supply_count) != self.supply_count
    }

    /// Whether a load can run at the end of an edge's source instead, and then runs no more often.
    fn can_move(&self, func: &Function, load: Inst, edge: Edge) -> bool {
        let join = func.target(edge);
        if func.block_of(load) != join
            || func.edges(edge.from).len() != 1
            || self.dominators.rank(edge.from) >= self.dominators.rank(join)
        {
            return false;
        }
        let (address, size) = (func.operands(load)[0], func.ty(load.value()).bytes());
        let surely_runs = || {
            let mut before = func.insts(join).take(MAX_DISTANCE);
            before.find(|&inst| inst == load || func.op(inst).is_observable()) == Some(load)
        };
        is_repeatable(func, address, join, MAX_ADDRESS_DEPTH)
            && (alias::is_readable(func, self.module, address, size) || surely_runs())
    }

    fn merge(
        &mut self,
        func: &mut Function,
        load: Inst,
        join: Block,
        supplies: Vec<Supply>,
        missing: Option<Edge>,
    ) -> Value {
        let ty = func.ty(load.value());
        let mut inputs = vec![load.value(); func.preds(join).len()];
        for supply in supplies {
            let mut definitions = Definitions::new(ty);
            for source in supply.sources {
                definitions.add(func.block_of(source.inst), self.value_of(func, source, ty));
            }
            let preds: Vec<Block> = supply.edges.iter().map(|edge| edge.from).collect();
            for (&edge, value) in supply.edges.iter().zip(definitions.at_ends(func, &preds)) {
                inputs[func.pred_index(edge)] = value;
            }
        }
        if let Some(edge) = missing {
            let moved = repeat_on_edge(func, load.value(), edge, &mut CopyMap::default());
            self.append(func, func.as_inst(moved).expect("the load was copied"));
            inputs[func.pred_index(edge)] = moved;
        }
        match inputs.iter().all(|&input| input == inputs[0]) {
            true => inputs[0],
            false => func.add_phi_of(join, ty, inputs).value(),
        }
    }

    /// The wanted bytes as a value that is available after their source.
    fn value_of(
        &mut self,
        func: &mut Function,
        Source { inst, offset }: Source,
        ty: Type,
    ) -> Value {
        let op = func.op(inst).clone();
        let builder = &mut Builder::before(func, inst);
        match op {
            Op::Store { args: [_, value], .. } => extract_bytes(builder, value, offset, ty),
            Op::Intrinsic(Intrinsic::Memset, args) => repeat_byte(builder, args[1], ty),
            Op::Intrinsic(_, args) => {
                let address = builder.offset(args[1], offset as i64);
                let load = builder.insert(Op::Load { address, volatile: false }, ty);
                self.earlier[load] = self.earlier[inst].replace(load);
                load.value()
            }
            _ => inst.value(),
        }
    }
}

/// Whether a value can be computed on the edges into a block.
fn is_repeatable(func: &Function, value: Value, block: Block, depth: u32) -> bool {
    let Some(inst) = func.as_inst(value).filter(|&inst| func.block_of(inst) == block) else {
        return true;
    };
    func.op(inst).is_phi()
        || depth > 0
            && func.is_speculatable(inst)
            && func
                .operands(inst)
                .iter()
                .all(|&operand| is_repeatable(func, operand, block, depth - 1))
}

/// Computes a value of an edge's target at the end of the edge's source.
fn repeat_on_edge(func: &mut Function, value: Value, edge: Edge, copies: &mut CopyMap) -> Value {
    let Some(inst) = func.as_inst(value).filter(|&inst| func.block_of(inst) == func.target(edge))
    else {
        return value;
    };
    if func.op(inst).is_phi() {
        return func.phi_input(inst, edge);
    }
    for position in 0..func.operands(inst).len() {
        let operand = func.operands(inst)[position];
        let copy = repeat_on_edge(func, operand, edge, copies);
        copies.set_value(operand, copy);
    }
    func.copy_inst(inst, edge.from, copies).value()
}
