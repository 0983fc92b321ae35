//! Writes the vector loop, in new blocks that nothing enters yet.
//!
//! Branches become masks, so the body is one straight line apart from inner loops and bail-outs.

mod arithmetic;
mod checks;
mod counts;
mod lanes;
mod memory;
mod state;

use cranelift_entity::EntitySet;
use jib_ir::{BinOp, Block, Builder, Edge, Flags, Function, Inst, IntPred, Op, Type, Value};
use rustc_hash::FxHashMap;

use super::Obstacle;
use super::plan::Plan;
use crate::analysis::evolution::{Clause, Poly};
use crate::analysis::{Cycle, Range};
use crate::pattern::Pattern;
use crate::transform::Expander;
use lanes::Lanes;

const UNSUPPORTED: Obstacle = "it computes with something that has no vector form";
/// How much likelier a vector round is to go on than to give up.
const BAIL_ODDS: u64 = 20_000;

/// A way out of the vector loop, to a place where the original can carry on.
pub(super) struct Handover {
    /// An unfinished block.
    pub(super) block: Block,
    /// The next round to run.
    pub(super) round: Value,
    /// The values of the original's header phis in that round.
    pub(super) state: Vec<Value>,
}

/// The emitted code. Its `ahead`, `gate` and handover blocks have no terminators.
pub(super) struct VectorLoop {
    pub(super) lanes: u8,
    /// Runs once, and computes the three values below.
    pub(super) ahead: Block,
    pub(super) count: Value,
    /// The last round with which a vector round may start.
    pub(super) limit: Value,
    pub(super) may_start: Value,
    /// Holds phis for the round and the state with which the vector loop starts.
    pub(super) gate: Handover,
    pub(super) setup: Block,
    pub(super) latch: Block,
    pub(super) finish: Handover,
    pub(super) bail: Option<Handover>,
    /// A byte to set once the loop has run to its end, and to clear ahead of the loop around it.
    pub(super) has_run: Option<Value>,
    /// The blocks of a vector round, each with the original block that runs as often.
    pub(super) body: Vec<(Block, Block)>,
    blocks: Vec<Block>,
}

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
        let blocks = emitter.blocks;
        match result {
            Ok(vector) => {
                let vector = Self { blocks, ..vector };
                vector.sweep(func);
                Ok(vector)
            }
            Err(obstacle) => {
                func.remove_blocks(&blocks);
                Err(obstacle)
            }
        }
    }

    pub(super) fn discard(self, func: &mut Function) {
        func.remove_blocks(&self.blocks);
    }

    fn vector_types(&self, func: &Function) -> impl Iterator<Item = Type> {
        let insts = self.body.iter().flat_map(|&(block, _)| func.insts(block));
        let values = insts.map(|inst| stored(func, inst).unwrap_or(inst.value()));
        values.map(|value| func.ty(value)).filter(|ty| ty.is_vector())
    }

    /// The bytes of the widest lane that a round computes.
    pub(super) fn widest_lane(&self, func: &Function) -> Option<u32> {
        self.vector_types(func).map(|ty| ty.lane().bytes() as u32).max()
    }

    /// How many vectors a round computes.
    pub(super) fn vector_count(&self, func: &Function) -> usize {
        self.vector_types(func).count()
    }

    /// Removes what was emitted in case it was needed, and was not.
    fn sweep(&self, func: &mut Function) {
        let insts: Vec<Inst> = self.blocks.iter().flat_map(|&block| func.insts(block)).collect();
        let handovers = [&self.gate, &self.finish].into_iter().chain(&self.bail);
        let mut pending: Vec<Value> = vec![self.count, self.limit, self.may_start];
        pending
            .extend(handovers.flat_map(|handover| handover.state.iter().chain([&handover.round])));
        pending.extend(
            insts.iter().filter(|&&inst| func.op(inst).has_effect()).map(|inst| inst.value()),
        );
        let mut live: EntitySet<Value> = EntitySet::new();
        while let Some(value) = pending.pop() {
            if func.def_block(value) >= Some(self.ahead) && live.insert(value) {
                pending.extend(func.as_op(value).map_or(&[][..], Op::operands));
            }
        }
        insts
            .into_iter()
            .filter(|inst| !live.contains(inst.value()))
            .for_each(|inst| func.remove_inst(inst));
    }
}

fn stored(func: &Function, inst: Inst) -> Option<Value> {
    let Op::Store { args: [_, value], .. } = *func.op(inst) else { return None };
    Some(value)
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
        let body = std::mem::take(&mut self.body);
        let (ahead, lanes, blocks) = (self.ahead, self.lanes, Vec::new());
        Ok(VectorLoop {
            lanes,
            ahead,
            count,
            limit,
            may_start,
            gate,
            setup,
            latch,
            finish,
            bail,
            has_run: self.memory.has_run,
            body,
            blocks,
        })
    }

    fn block(&mut self, block: Block) -> Result<(), Obstacle> {
        let (plan, kernels) = (self.plan, self.plan.kernels);
        let own =
            kernels.cycles.innermost(block).and_then(|cycle| kernels.get(cycle)).unwrap_or(plan.lp);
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

    /// Works out which lanes run a block, and turns its phis into selects.
    fn join(&mut self, block: Block) {
        let edges: Vec<Edge> = self.plan.body.edges_into(self.b.func, block).collect();
        if !self.plan.body.is_unconditional(self.b.func, block) {
            let masks: Option<Vec<Lanes>> =
                edges.iter().map(|edge| self.edge_masks[edge]).collect();
            self.mask = masks
                .and_then(|masks| masks.into_iter().reduce(|a, b| self.combine(BinOp::Or, a, b)));
        }
        for phi in self.b.func.phis(block).collect::<Vec<Inst>>() {
            let arms: Vec<(Option<Lanes>, Value)> = edges
                .iter()
                .map(|&edge| (self.edge_masks[&edge], self.b.func.phi_input(phi, edge)))
                .collect();
            self.merge(phi.value(), &arms);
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

    fn branch(&mut self, block: Block) -> Result<(), Obstacle> {
        let Op::Branch(condition) = *self.b.func.op(self.b.func.terminator(block)) else {
            self.edge_masks.insert(Edge::new(block, 0), self.mask);
            return Ok(());
        };
        let [if_true, if_false] = [0, 1].map(|index| Edge::new(block, index));
        let is_bail = |edge: &Edge| self.plan.body.bails.contains(edge);
        let bail = [if_true, if_false].into_iter().find(is_bail);
        self.may_have_stopped |= bail.is_some();
        if is_bail(&if_true) && is_bail(&if_false) {
            let all_lanes = self.b.int(self.vector_of(Type::I1), -1);
            self.doubt(all_lanes);
            return Ok(());
        }
        if let Some(bail) =
            bail.filter(|_| self.mask.is_none() && !self.plan.varying.contains(&condition))
        {
            let holds = self.scalar(condition);
            let holds = self.b.freeze(holds);
            let gives_up = if bail == if_true { holds } else { self.b.not(holds) };
            self.bail_if(gives_up);
            self.edge_masks.extend([(if_true, None), (if_false, None)]);
            return Ok(());
        }
        let [holds, fails] = self.ways_of(condition).ok_or(UNSUPPORTED)?;
        for (edge, taken) in [(if_true, holds), (if_false, fails)] {
            let mask = match bail {
                Some(bail) if bail == edge => {
                    self.doubt(taken.value);
                    continue;
                }
                Some(_) => self.mask,
                None => Some(self.within(self.mask, taken)),
            };
            self.edge_masks.insert(edge, mask);
        }
        Ok(())
    }

    /// The lanes in which a condition holds, and the others.
    fn ways_of(&mut self, condition: Value) -> Option<[Lanes; 2]> {
        if let Some(opposite) = self.b.func.as_not(condition) {
            return self.ways_of(opposite).map(|[fails, holds]| [holds, fails]);
        }
        let holds = self.own_lanes(condition)?;
        let holds = Lanes { value: self.b.freeze(holds.value), ..holds };
        Some([holds, Lanes { value: self.b.not(holds.value), ..holds }])
    }

    fn within(&mut self, mask: Option<Lanes>, lanes: Lanes) -> Lanes {
        mask.map_or(lanes, |mask| self.combine(BinOp::And, mask, lanes))
    }

    fn combine(&mut self, op: BinOp, first: Lanes, second: Lanes) -> Lanes {
        Lanes { value: self.b.binary(op, first.value, second.value), ..first }
    }

    fn any(&mut self, mask: Value) -> Value {
        self.b.insert(Op::Reduce(BinOp::Or, mask), Type::I1).value()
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
