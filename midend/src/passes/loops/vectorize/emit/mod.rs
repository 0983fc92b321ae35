//! Writes the vector loop, in new blocks that nothing enters yet.
//!
//! Branches become masks, so the body is one straight line apart from inner loops and bail-outs.

mod arithmetic;
mod checks;
mod counts;
mod lanes;
mod loads;
mod masks;
mod memory;
mod state;
mod stores;

use jib_ir::{BinOp, Block, Builder, Edge, Flags, Function, Inst, IntPred, Op, Type, Value};
use rustc_hash::FxHashMap;

use super::Obstacle;
use super::plan::Plan;
use super::vector_loop::{Handover, VectorLoop};
use crate::analysis::evolution::{Clause, Poly};
use crate::analysis::{Cycle, Range};
use crate::transform::Expander;
use lanes::Lanes;

const UNSUPPORTED: Obstacle = "it computes with something that has no vector form";
/// How much likelier a vector round is to go on than to give up.
const BAIL_ODDS: u64 = 20_000;

struct Emitter<'a, 'f> {
    b: Builder<'f>,
    plan: &'a Plan<'a>,
    lanes: u8,
    /// Whether lane 0 holds the last round rather than the first.
    descending: bool,
    expander: Expander,
    ahead: Block,
    bail: Block,
    blocks: Vec<Block>,
    body: Vec<(Block, Block)>,
    /// The first round of this vector round, and the round of each inner loop.
    rounds: FxHashMap<Cycle, Value>,
    shared: FxHashMap<Value, Value>,
    vectors: FxHashMap<Value, Lanes>,
    ranges: FxHashMap<Value, Range>,
    /// The lanes that take each edge; none stands for all.
    edge_masks: FxHashMap<Edge, Option<Lanes>>,
    /// The lanes that run the current block.
    mask: Option<Lanes>,
    /// Masks, or integers whose sign bits are set, for the lanes that must give up; not yet tested.
    doubts: Vec<Value>,
    /// Whether the original might stop, in its first round, before it gets to the current instruction.
    may_have_stopped: bool,
    memory: memory::Pending,
    tallies: counts::Tallies,
}

impl VectorLoop {
    pub(super) fn emit(func: &mut Function, plan: &Plan, lanes: u8) -> Result<Self, Obstacle> {
        let (ahead, bail) = (func.add_block(), func.add_block());
        let loc = plan.lp.loc(func);
        let strides = || plan.accesses.values().filter_map(|access| access.stride());
        let mut emitter = Emitter {
            b: Builder::at_end(func, ahead),
            plan,
            lanes,
            descending: strides().filter(|&s| s < 0).count() > strides().filter(|&s| s > 0).count(),
            expander: plan.expander.clone(),
            ahead,
            bail,
            blocks: vec![ahead, bail],
            body: Vec::new(),
            rounds: FxHashMap::default(),
            shared: FxHashMap::default(),
            vectors: FxHashMap::default(),
            ranges: FxHashMap::default(),
            edge_masks: FxHashMap::default(),
            mask: None,
            doubts: Vec::new(),
            may_have_stopped: false,
            memory: memory::Pending::default(),
            tallies: counts::Tallies::new(),
        };
        emitter.b.loc = loc;
        let result = emitter.whole_loop();
        match &result {
            Ok(vector) => vector.sweep(emitter.b.func),
            Err(_) => emitter.b.func.remove_blocks(&emitter.blocks),
        }
        result
    }
}

impl Emitter<'_, '_> {
    fn whole_loop(&mut self) -> Result<VectorLoop, Obstacle> {
        let (lp, lanes) = (self.plan.lp, i128::from(self.lanes));
        let count = self.expander.integer(&mut self.b, &self.plan.count);
        let spared = i128::from(!super::splice::can_leave_directly(self.b.func, self.plan));
        let limit = self.b.binary_imm(BinOp::Add, count, -lanes - spared);
        let mut clauses: Vec<Clause> = self.plan.conditions.clauses().to_vec();
        clauses.extend(self.plan.windows.iter().map(|window| window.clause(self.lanes)));
        clauses.push(Clause::of(self.plan.count.clone() - lanes - spared));
        let may_start = self.expander.all_hold(&mut self.b, &clauses);

        let gate = self.open_gate();
        let setup = self.start_block();
        let inputs = self.starting_vectors(&gate);
        let header = self.open_loop(lp, gate.round, inputs);
        self.open_tallies();
        for &block in &self.plan.body.blocks {
            self.block(block)?;
        }
        self.commit_stores()?;
        self.commit_counts();

        self.b.loc = lp.loc(self.b.func);
        let (round, latch) = (self.rounds[&lp.cycle], self.b.block());
        let step = self.b.int(Type::I64, lanes);
        let next = self.b.binary_with(BinOp::Add, Flags::NSW | Flags::NUW, round, step);
        let goes_on = self.b.icmp(IntPred::Sle, next, limit);
        let results = self.next_vectors()?;
        let after = self.close_loop(header, goes_on, 0, next, &results);
        let finish = self.hand_over(after, next, &gate, &results);
        let bail = (!self.b.func.preds(self.bail).is_empty()).then(|| {
            let held: Vec<Option<Value>> = self.held_vectors(lp);
            self.hand_over(self.bail, round, &gate, &held)
        });
        if bail.is_none() {
            self.blocks.retain(|&block| block != self.bail);
            self.b.func.remove_blocks(&[self.bail]);
        }
        Ok(VectorLoop {
            lanes: self.lanes,
            ahead: self.ahead,
            count,
            limit,
            may_start,
            gate,
            setup,
            latch,
            finish,
            bail,
            has_run: self.memory.has_run,
            body: std::mem::take(&mut self.body),
            blocks: std::mem::take(&mut self.blocks),
        })
    }

    fn block(&mut self, block: Block) -> Result<(), Obstacle> {
        let (plan, kernels) = (self.plan, self.plan.kernels);
        let own = kernels.around(block).unwrap_or(plan.lp);
        self.mask = None;
        if block != own.header {
            self.join(block);
        } else if block != plan.lp.header {
            self.enter_inner_loop(own);
        }
        for inst in self.b.func.body(block).collect::<Vec<Inst>>() {
            self.b.loc = self.b.func.loc(inst);
            self.inst(inst)?;
            self.settle_hazards()?;
        }
        if block != own.back_edge.from {
            self.branch(block)
        } else if own.cycle != plan.lp.cycle {
            self.leave_inner_loop(own)
        } else {
            Ok(())
        }
    }

    fn inst(&mut self, inst: Inst) -> Result<(), Obstacle> {
        let value = inst.value();
        let varies = self.plan.varying.contains(&value);
        self.may_have_stopped |= self.b.func.op(inst).is_observable();
        match *self.b.func.op(inst) {
            Op::Assume(_) => {}
            Op::Check(..) if self.plan.settled_checks.contains(&inst) => {}
            // A check that trapped here would lose the counts of the round.
            Op::Check(kind, operands)
                if varies || self.mask.is_some() || !self.tallies.is_empty() =>
            {
                self.check(kind, operands).ok_or(UNSUPPORTED)?
            }
            Op::Load { address, .. } => self.load(inst, address)?,
            Op::Store { .. } => self.defer_store(inst)?,
            ref op if op.is_count() => self.defer_count(inst).ok_or(UNSUPPORTED)?,
            _ if varies => {
                self.keep_to_share(inst).ok_or(UNSUPPORTED)?;
                // What has no vector form may only feed addresses, which are computed apart.
                let result = self.compute(inst);
                self.vectors.extend(result.map(|lanes| (value, lanes)));
            }
            _ if self.b.func.is_speculatable(inst) => self.copy_shared(inst),
            _ if self.mask.is_none() => {
                self.settle_doubts();
                self.copy_shared(inst);
            }
            _ => return Err("it divides under a condition"),
        }
        Ok(())
    }

    fn copy_shared(&mut self, inst: Inst) {
        let mut op = self.b.func.op(inst).clone();
        op.operands_mut().iter_mut().for_each(|operand| *operand = self.scalar(*operand));
        let (flags, ty) = (self.b.func.flags(inst.value()), self.b.func.ty(inst.value()));
        let is_fixed = self.b.func.is_speculatable(inst)
            && op.operands().iter().all(|&operand| self.is_fixed(operand));
        let copy = if is_fixed {
            self.once(|b, _| b.compute(op, flags, ty))
        } else {
            self.b.compute(op, flags, ty)
        };
        self.shared.insert(inst.value(), copy);
    }

    fn bail_if(&mut self, condition: Value) {
        let (from, next) = (self.b.block(), self.new_block());
        self.b.branch(condition, self.bail, next);
        self.b.func.set_weights(from, &[1, BAIL_ODDS]);
        self.continue_in(next);
    }

    fn new_block(&mut self) -> Block {
        let block = self.b.func.add_block();
        self.blocks.push(block);
        block
    }

    fn start_block(&mut self) -> Block {
        let block = self.new_block();
        self.b.switch_to(block);
        block
    }

    /// Goes on with the round in a block that runs as often as the current one.
    fn continue_in(&mut self, block: Block) {
        let twin = self.body.last().map_or(self.plan.lp.header, |&(_, twin)| twin);
        self.body.push((block, twin));
        self.b.switch_to(block);
    }

    /// Builds something once, ahead of the loop.
    fn once<T>(&mut self, build: impl FnOnce(&mut Builder, &mut Expander) -> T) -> T {
        let current = self.b.block();
        self.b.switch_to(self.ahead);
        let result = build(&mut self.b, &mut self.expander);
        self.b.switch_to(current);
        result
    }

    /// Whether an emitted scalar is there ahead of the loop, whose blocks are newer than all others.
    fn is_fixed(&self, scalar: Value) -> bool {
        self.b.func.def_block(scalar) <= Some(self.ahead)
    }

    /// A fixed polynomial as an `i64`.
    fn fixed(&mut self, poly: &Poly) -> Value {
        self.once(|b, expander| expander.integer(b, poly))
    }
}
