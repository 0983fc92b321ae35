//! Finds the copies. A web is a set of values that the allocator gives one register; each place
//! where one of them arrives or ends in a particular register is an end of the web.

use cranelift_entity::{EntitySet, SecondaryMap};
use jib_ir::{Block, Function, Inst, Op, Type, Use, Value};
use rustc_hash::FxHashMap;

use super::Copies;
use super::demands::{Demand, Registers, argument_registers, demand, is_word};
use crate::machine::Machine;
use crate::translate::values::shares_register;

/// The search takes at most this many steps for each instruction of the function.
const STEPS_PER_INST: usize = 64;
/// The position of a read beyond the end of a block.
const LIVE_OUT: u32 = u32::MAX;

/// A stretch of a block, between the positions of two instructions.
#[derive(Clone, Copy)]
struct Span {
    from: u32,
    to: u32,
}

/// Registers that only their owner, if they have one, can use for a while.
#[derive(Clone, Copy)]
struct Claim {
    span: Span,
    registers: Registers,
    owner: Option<Value>,
}

struct End {
    value: Value,
    /// Who reads the value; without one this is where it arrives.
    user: Option<Inst>,
    register: Registers,
    weight: f32,
}

#[derive(Default)]
struct Web {
    spans: Vec<(Block, Span)>,
    ends: Vec<End>,
    /// The registers that are claimed somewhere along it.
    taken: Registers,
    /// Whether it is a single 64-bit value outside hot loops. The allocator does no worse there
    /// than a few moves, which unlike a copy take no time.
    is_plain: bool,
}

struct Search<'a> {
    func: &'a Function,
    /// The place of each instruction in its block, from 1; phis and parameters have 0.
    positions: SecondaryMap<Value, u32>,
    demands: FxHashMap<Inst, Demand>,
    /// The register that each parameter or result arrives in.
    arrivals: SecondaryMap<Value, Registers>,
    claims: SecondaryMap<Block, Vec<Claim>>,
    seen: EntitySet<Value>,
    steps_left: usize,
    copies: Copies,
}

pub(super) fn find_copies(func: &Function, machine: &Machine) -> Copies {
    let mut search = Search::new(func, machine);
    for value in func.params().chain(func.all_insts().map(Inst::value)) {
        if search.steps_left > 0 && !search.seen.contains(value) && search.is_far_reaching(value) {
            let web = search.follow(value);
            if !web.is_plain {
                search.settle(web);
            }
        }
    }
    search.copies
}

impl<'a> Search<'a> {
    fn new(func: &'a Function, machine: &Machine) -> Self {
        let (demands, arrivals, claims, seen, copies) = Default::default();
        let positions = SecondaryMap::with_capacity(func.value_capacity());
        let (arch, steps_left) = (machine.arch, STEPS_PER_INST * func.inst_count());
        let mut search =
            Self { func, positions, demands, arrivals, claims, seen, steps_left, copies };
        for (param, register) in
            func.params().zip(argument_registers(arch, &func.signature().params))
        {
            search.arrivals[param] = register;
        }
        for block in func.blocks() {
            for (position, inst) in (1..).zip(func.insts(block).filter(|&it| !func.op(it).is_phi()))
            {
                search.positions[inst.value()] = position;
                if let Some(demand) = demand(func, machine, inst) {
                    search.add_demand(inst, demand);
                }
            }
        }
        search
    }

    fn add_demand(&mut self, inst: Inst, demand: Demand) {
        let (block, to) = (self.func.block_of(inst), self.positions[inst.value()]);
        // The allocator deals with the cold part of a life on its own.
        if !self.func.is_cold(block) {
            for &(operand, registers) in &demand.operands {
                let is_local = self.positions[operand] > 0 && self.home(operand) == block;
                let from = if is_local { self.positions[operand] } else { to - 1 };
                self.claims[block].push(Claim {
                    span: Span { from, to },
                    registers,
                    owner: Some(operand),
                });
            }
            let span = Span { from: to, to };
            self.claims[block].push(Claim { span, registers: demand.clobbers, owner: None });
        }
        self.arrivals[inst.value()] = demand.result;
        self.demands.insert(inst, demand);
    }

    fn home(&self, value: Value) -> Block {
        self.func.as_inst(value).map_or(self.func.entry(), |inst| self.func.block_of(inst))
    }

    /// Within one block the allocator's own moves are as good as any.
    fn is_far_reaching(&self, value: Value) -> bool {
        let (func, home) = (self.func, self.home(value));
        self.needs_register(value)
            && func.users(value).any(|user| func.block_of(user) != home || func.op(user).is_phi())
    }

    fn needs_register(&self, value: Value) -> bool {
        let func = self.func;
        is_word(func.ty(value))
            && func.as_const(value).is_none()
            && !matches!(func.as_op(value), Some(Op::Alloca { .. }))
    }

    /// The web of a value.
    fn follow(&mut self, root: Value) -> Web {
        let (func, mut web, mut pending) = (self.func, Web::default(), vec![root]);
        let weight = |block| if func.is_cold(block) { 0.0 } else { 1.0 + func.heat(block) };
        web.is_plain = func.ty(root) != Type::I32;
        while let Some(value) = pending.pop() {
            if !self.needs_register(value) || self.steps_left == 0 || !self.seen.insert(value) {
                continue;
            }
            let (home, last_reads) = (self.home(value), self.last_reads(value));
            for (&block, &to) in &last_reads {
                let span = Span { from: if block == home { self.positions[value] } else { 0 }, to };
                web.taken |= self.claimed(block, span, value);
                web.spans.push((block, span));
                web.is_plain &= func.heat(block) <= 1.0;
            }
            if let Some(op) = func.as_op(value).filter(|op| shares_register(op)) {
                pending.extend(op.operands());
                web.is_plain &= !op.is_phi();
            }
            if let register @ 1.. = self.arrivals[value] {
                // What is computed from a product or a quotient inherits its register unseen.
                if let Some(Op::Binary(..)) = func.as_op(value) {
                    web.taken |= register;
                }
                web.ends.push(End { value, user: None, register, weight: weight(home) });
            }
            for user in func.users(value) {
                let block = func.block_of(user);
                if shares_register(func.op(user)) {
                    pending.push(user.value());
                    continue;
                }
                let dies = last_reads[&block] == self.positions[user.value()];
                if let Some(register) = self.register_for(user, value, dies) {
                    web.ends.push(End { value, user: Some(user), register, weight: weight(block) });
                }
            }
        }
        web
    }

    /// For each block in which a value is live, the position of its last read.
    fn last_reads(&self, value: Value) -> FxHashMap<Block, u32> {
        let (func, home) = (self.func, self.home(value));
        let position = |usage: Use| match func.use_edge(usage) {
            Some(_) => LIVE_OUT,
            None => self.positions[usage.user.value()],
        };
        let mut reads: Vec<(Block, u32)> =
            func.uses(value).map(|usage| (func.use_block(usage), position(usage))).collect();
        let mut last_reads = FxHashMap::default();
        while let Some((block, position)) = reads.pop() {
            let last = last_reads.entry(block).or_insert_with(|| {
                let preds = if block == home { &[] } else { func.preds(block) };
                reads.extend(preds.iter().map(|edge| (edge.from, LIVE_OUT)));
                position
            });
            *last = position.max(*last);
        }
        last_reads
    }

    /// The registers that a value cannot have during a span.
    fn claimed(&mut self, block: Block, span: Span, value: Value) -> Registers {
        self.steps_left = self.steps_left.saturating_sub(1 + self.claims[block].len() / 8);
        let is_rival = |claim: &&Claim| {
            claim.owner != Some(value) && claim.span.from < span.to && span.from < claim.span.to
        };
        self.claims[block].iter().filter(is_rival).fold(0, |all, claim| all | claim.registers)
    }

    /// The register that a read fixes. If that is overwritten while the value lives on, the
    /// allocator makes a copy itself.
    fn register_for(&self, user: Inst, value: Value, dies: bool) -> Option<Registers> {
        let demand = self.demands.get(&user)?;
        let &(_, register) = demand.operands.iter().find(|&&(operand, _)| operand == value)?;
        (register != 0 && (dies || register & demand.clobbers == 0)).then_some(register)
    }

    /// Leaves a web the free register that its ends want most, and copies at the other ends.
    fn settle(&mut self, web: Web) {
        let support = |register: &Registers| -> f32 {
            web.ends.iter().filter(|end| end.register == *register).map(|end| end.weight).sum()
        };
        let free = (0..Registers::BITS).rev().map(|bit| 1 << bit).filter(|it| web.taken & it == 0);
        let kept = free
            .filter(|register| support(register) > 0.0)
            .max_by(|a, b| support(a).total_cmp(&support(b)));
        if let Some(registers) = kept {
            for (block, span) in web.spans {
                self.claims[block].push(Claim { span, registers, owner: None });
            }
        }
        for end in web.ends.into_iter().filter(|end| Some(end.register) != kept) {
            match end.user {
                Some(user) => self.copies.operands.insert((user, end.value)),
                None => self.copies.results.insert(end.value),
            };
        }
    }
}
