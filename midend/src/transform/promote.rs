//! Turns stack slots into SSA values.
//!
//! ```text
//! a: store 1, x    b: store 2, x          a:           b:
//!        \         /               =>       \         /
//!        c: load x                        c: phi(1, 2)
//! ```
//!
//! Each slot is handled on its own, in time proportional to its accesses and phis rather than to
//! the function. Its definitions, the stores and the joins in their iterated frontier, cut the
//! dominator tree's preorder into stretches, so a binary search finds the one that reaches a block.
//! A join gets a phi only when a load needs it. An unwritten slot reads zero.

use cranelift_entity::SecondaryMap;
use jib_ir::{Block, Dominators, Function, Inst, Op, Type, Value};

use crate::analysis::Frontiers;

/// Whether a slot is only loaded and stored, whole and with one type.
pub fn is_promotable(func: &Function, slot: Value) -> bool {
    let Some(&Op::Alloca { size, .. }) = func.as_op(slot) else { return false };
    let mut only: Option<Type> = None;
    func.uses(slot).all(|usage| {
        let ty = match *func.op(usage.user) {
            Op::Load { volatile: false, .. } => func.ty(usage.user.value()),
            Op::Store { args: [_, value], volatile: false } if usage.index == 0 => func.ty(value),
            _ => return false,
        };
        *only.get_or_insert(ty) == ty && ty.bytes() <= size
    })
}

/// Removes [promotable](is_promotable) slots. The function has no unreachable block.
pub fn promote_slots(func: &mut Function, dominators: &Dominators, slots: &[Value]) {
    let preorder = dominators.preorder();
    let mut numbers: SecondaryMap<Value, usize> = SecondaryMap::with_default(usize::MAX);
    numbers.resize(func.value_capacity());
    slots.iter().enumerate().for_each(|(number, &slot)| numbers[slot] = number);
    let mut accesses: Vec<Vec<Inst>> =
        slots.iter().map(|&slot| Vec::with_capacity(func.use_count(slot))).collect();
    for inst in preorder.iter().flat_map(|&block| func.insts(block)) {
        if let Op::Load { address, .. } | Op::Store { args: [address, _], .. } = *func.op(inst)
            && let Some(list) = accesses.get_mut(numbers[address])
        {
            list.push(inst);
        }
    }
    let mut frontiers = Frontiers::new(func, dominators, &preorder);
    let mut variable = Variable { dominators, definitions: Vec::new(), stretches: Vec::new() };
    for (&slot, accesses) in slots.iter().zip(accesses) {
        if let Some(&load) = accesses.iter().find(|&&inst| !is_store(func, inst)) {
            variable.find_definitions(func, &accesses, &mut frontiers);
            variable.replace_loads(func, &accesses, func.ty(load.value()));
        }
        accesses.into_iter().for_each(|access| func.remove_inst(access));
        func.remove_if_dead(slot);
    }
}

fn is_store(func: &Function, access: Inst) -> bool {
    matches!(func.op(access), Op::Store { .. })
}

/// What a slot holds at some point. A store's operand is read late, as it may be a load that is
/// being replaced.
#[derive(Clone, Copy)]
enum Content {
    Stored(Inst),
    Value(Value),
}

/// A block in which a slot gets new contents.
struct Definition {
    block: Block,
    is_join: bool,
    phi: Option<Inst>,
    last_store: Option<Inst>,
}

/// The slot that is being promoted.
struct Variable<'d> {
    dominators: &'d Dominators,
    /// In preorder.
    definitions: Vec<Definition>,
    /// From each of these preorder numbers on, the definition that reaches the ends of the blocks.
    stretches: Vec<(u32, Option<usize>)>,
}

impl Variable<'_> {
    fn find_definitions(&mut self, func: &Function, accesses: &[Inst], frontiers: &mut Frontiers) {
        let dominators = self.dominators;
        self.definitions.clear();
        for &store in accesses.iter().filter(|&&inst| is_store(func, inst)) {
            let block = func.block_of(store);
            self.definitions.pop_if(|last| last.block == block);
            self.definitions.push(Definition {
                block,
                is_join: false,
                phi: None,
                last_store: Some(store),
            });
        }
        // Outside the reach of a store that precedes all accesses, the slot is dead.
        let (first, last) =
            (func.block_of(accesses[0]), func.block_of(accesses[accesses.len() - 1]));
        let is_scoped = is_store(func, accesses[0]) && dominators.dominates(first, last);
        if !is_scoped || self.definitions.len() > 1 {
            let stores = self.definitions.iter().map(|definition| definition.block).collect();
            let joins = frontiers.iterated(stores, if is_scoped { first } else { func.entry() });
            let at_join = |block| Definition { block, is_join: true, phi: None, last_store: None };
            self.definitions.extend(joins.into_iter().map(at_join));
            self.definitions.sort_by_key(|definition| dominators.preorder_index(definition.block));
            self.definitions.dedup_by(|join, store| {
                store.is_join |= join.block == store.block;
                join.block == store.block
            });
        }
        self.cut_stretches();
    }

    fn cut_stretches(&mut self) {
        self.stretches.clear();
        self.stretches.push((0, None));
        let mut open: Vec<(u32, usize)> = Vec::new();
        let subtrees = self.definitions.iter().map(|d| self.dominators.preorder_range(d.block));
        for (index, subtree) in subtrees.chain(std::iter::once(u32::MAX..u32::MAX)).enumerate() {
            while let Some((end, _)) = open.pop_if(|(end, _)| *end <= subtree.start) {
                self.stretches.push((end, open.last().map(|&(_, outer)| outer)));
            }
            self.stretches.push((subtree.start, Some(index)));
            open.push((subtree.end, index));
        }
    }

    /// The nearest definition that dominates the end of a block.
    fn reaching(&self, block: Block) -> Option<usize> {
        let number = self.dominators.preorder_index(block);
        self.stretches[self.stretches.partition_point(|&(start, _)| start <= number) - 1].1
    }

    fn replace_loads(&mut self, func: &mut Function, accesses: &[Inst], ty: Type) {
        let mut unfilled: Vec<Inst> = Vec::new();
        let mut loads: Vec<(Inst, Content)> = Vec::with_capacity(accesses.len());
        let mut current: Option<(Block, Content)> = None;
        for &access in accesses {
            let block = func.block_of(access);
            let content = match current {
                _ if is_store(func, access) => Content::Stored(access),
                Some((known, content)) if known == block => content,
                _ => self.at_start(func, block, ty, &mut unfilled),
            };
            current = Some((block, content));
            loads.extend((!is_store(func, access)).then_some((access, content)));
        }
        let value = |func: &Function, content: Content| match content {
            Content::Stored(store) => func.operands(store)[1],
            Content::Value(value) => value,
        };
        while let Some(phi) = unfilled.pop() {
            for position in 0..func.operands(phi).len() {
                let pred = func.preds(func.block_of(phi))[position].from;
                let content = self.at_end(func, Some(pred), ty, &mut unfilled);
                func.set_operand(phi, position, value(func, content));
            }
        }
        for (load, content) in loads {
            func.replace_uses(load.value(), value(func, content));
        }
    }

    fn at_start(
        &mut self,
        func: &mut Function,
        block: Block,
        ty: Type,
        unfilled: &mut Vec<Inst>,
    ) -> Content {
        match self.reaching(block) {
            Some(index)
                if self.definitions[index].block == block && self.definitions[index].is_join =>
            {
                self.phi(func, index, ty, unfilled)
            }
            _ => self.at_end(func, self.dominators.parent(block), ty, unfilled),
        }
    }

    fn at_end(
        &mut self,
        func: &mut Function,
        block: Option<Block>,
        ty: Type,
        unfilled: &mut Vec<Inst>,
    ) -> Content {
        let Some(index) = block.and_then(|block| self.reaching(block)) else {
            return Content::Value(func.int(ty, 0));
        };
        match self.definitions[index].last_store {
            Some(store) => Content::Stored(store),
            None => self.phi(func, index, ty, unfilled),
        }
    }

    fn phi(
        &mut self,
        func: &mut Function,
        index: usize,
        ty: Type,
        unfilled: &mut Vec<Inst>,
    ) -> Content {
        let Definition { block, phi, .. } = &mut self.definitions[index];
        let phi = phi.get_or_insert_with(|| {
            let phi = func.add_phi(*block, ty);
            unfilled.push(phi);
            phi
        });
        Content::Value(phi.value())
    }
}
