//! What loops carry from round to round, and its passage between the original and vector forms.

use jib_ir::{BinOp, Block, Edge, Flags, Inst, Int, Op, Type, Value};

use super::super::Obstacle;
use super::super::plan::Recurrence;
use super::{Emitter, Handover, Lanes, UNSUPPORTED};
use crate::transform::{Loop, weights_of};

impl Emitter<'_, '_> {
    /// A block with a phi for the round and one for each phi of the original header.
    pub(super) fn open_gate(&mut self) -> Handover {
        let block = self.start_block();
        let func = &mut *self.b.func;
        let types: Vec<Type> =
            self.plan.recurrences.iter().map(|(phi, _)| func.ty(phi.value())).collect();
        let state = types.into_iter().map(|ty| func.add_phi(block, ty).value()).collect();
        Handover { block, round: func.add_phi(block, Type::I64).value(), state }
    }

    /// The first vector of each recurrence that has a vector form.
    pub(super) fn starting_vectors(&mut self, gate: &Handover) -> Vec<Option<Value>> {
        let plan = self.plan;
        let start = |((_, recurrence), &scalar): (&(Inst, Recurrence), &Value)| {
            let ty = self.b.func.ty(scalar);
            ty.is_int().then(|| match *recurrence {
                Recurrence::Induction(ref step) => {
                    let step = self.fixed(step);
                    let step = self.b.resize(step, ty, true);
                    let offsets =
                        self.by_lane(ty, |this, round| this.b.binary_imm(BinOp::Mul, step, round));
                    let first = self.splat(scalar);
                    self.b.binary(BinOp::Add, first, offsets)
                }
                // Equal shares keep every lane as far from overflow as the whole sum is.
                Recurrence::Reduction(BinOp::Add) => {
                    let share = self.b.binary_imm(BinOp::AShr, scalar, self.lanes.ilog2().into());
                    self.splat(share)
                }
                Recurrence::Reduction(op) => {
                    self.b.int(self.vector_of(ty), identity(op, ty).signed())
                }
            })
        };
        plan.recurrences.iter().zip(&gate.state).map(start).collect()
    }

    /// The vector of each recurrence for the next vector round.
    pub(super) fn next_vectors(&mut self) -> Result<Vec<Option<Value>>, Obstacle> {
        let plan = self.plan;
        let next = |(phi, recurrence): &(Inst, Recurrence)| match recurrence {
            Recurrence::Induction(step) => {
                Ok(self.vectors.get(&phi.value()).copied().map(|held| {
                    let (ty, lanes) = (self.b.func.ty(phi.value()), self.lanes);
                    let stride = self.once(|b, expander| {
                        let step = expander.value(b, step, ty);
                        b.binary_imm(BinOp::Mul, step, lanes.into())
                    });
                    let stride = self.splat(stride);
                    self.b.binary(BinOp::Add, held.value, stride)
                }))
            }
            Recurrence::Reduction(_) => {
                let result = self.b.func.phi_input(*phi, plan.lp.back_edge);
                self.full(result).map(Some).ok_or(UNSUPPORTED)
            }
        };
        plan.recurrences.iter().map(next).collect()
    }

    /// What stands for each phi of a loop's header.
    pub(super) fn held_vectors(&self, lp: &Loop) -> Vec<Option<Value>> {
        let held = |phi: Value| {
            self.vectors.get(&phi).map(|lanes| lanes.value).or(self.shared.get(&phi).copied())
        };
        self.b.func.phis(lp.header).map(|phi| held(phi.value())).collect()
    }

    /// Works out the original's state at the start of a round, in an empty block.
    pub(super) fn hand_over(
        &mut self,
        block: Block,
        round: Value,
        gate: &Handover,
        vectors: &[Option<Value>],
    ) -> Handover {
        self.b.switch_to(block);
        let plan = self.plan;
        let mut state = Vec::new();
        for (((phi, recurrence), &at_gate), &vector) in
            plan.recurrences.iter().zip(&gate.state).zip(vectors)
        {
            let ty = self.b.func.ty(at_gate);
            state.push(match *recurrence {
                Recurrence::Induction(ref step) => {
                    let (first, step) =
                        (self.b.func.phi_input(*phi, plan.lp.entry_edge()), self.fixed(step));
                    let moved = self.b.binary(BinOp::Mul, round, step);
                    if ty == Type::PTR {
                        self.b.ptr_add(first, moved, 1, Flags::empty())
                    } else {
                        let moved = self.b.resize(moved, ty, true);
                        self.b.binary(BinOp::Add, first, moved)
                    }
                }
                Recurrence::Reduction(op) => {
                    let parts = vector.expect("a reduction has a vector");
                    let total = self.b.insert(Op::Reduce(op, parts), ty).value();
                    let unshared = match op {
                        BinOp::Add => {
                            self.b.binary_imm(BinOp::And, at_gate, i128::from(self.lanes) - 1)
                        }
                        _ => at_gate,
                    };
                    self.b.binary(op, total, unshared)
                }
            });
        }
        Handover { block, round, state }
    }

    /// Starts a loop with a phi for its round, and one for each header phi that has an input.
    pub(super) fn open_loop(
        &mut self,
        lp: &Loop,
        round: Value,
        inputs: Vec<Option<Value>>,
    ) -> Block {
        let header = self.new_block();
        self.b.jump(header);
        self.b.switch_to(header);
        self.body.push((header, lp.header));
        let originals: Vec<Inst> = self.b.func.phis(lp.header).collect();
        // A new phi goes first, so this leaves the round first and the others in order.
        for (original, input) in originals.into_iter().map(Inst::value).zip(inputs).rev() {
            let Some(input) = input else { continue };
            let phi = self.b.func.add_phi_of(header, self.b.func.ty(input), vec![input]).value();
            if self.plan.varying.contains(&original) {
                self.vectors.insert(original, Lanes::whole(phi));
            } else {
                self.shared.insert(original, phi);
            }
        }
        self.rounds
            .insert(lp.cycle, self.b.func.add_phi_of(header, Type::I64, vec![round]).value());
        header
    }

    /// Ends a loop whose branch goes round on edge `again`, and gives the block after it.
    pub(super) fn close_loop(
        &mut self,
        header: Block,
        condition: Value,
        again: u32,
        round: Value,
        inputs: &[Option<Value>],
    ) -> Block {
        let (latch, after) = (self.b.block(), self.new_block());
        self.b.branch(condition, after, after);
        let inputs: Vec<Value> =
            [round].into_iter().chain(inputs.iter().flatten().copied()).collect();
        self.b.func.redirect_edge(Edge::new(latch, again), header, &inputs);
        after
    }

    pub(super) fn enter_inner_loop(&mut self, inner: &Loop) {
        self.settle_doubts();
        let (inputs, zero) = (self.inputs_on(inner.entry_edge()), self.b.int(Type::I64, 0));
        self.open_loop(inner, zero, inputs);
    }

    pub(super) fn leave_inner_loop(&mut self, inner: &Loop) -> Result<(), Obstacle> {
        self.settle_doubts();
        let latch = inner.back_edge.from;
        let condition = self.b.func.operands(self.b.func.terminator(latch))[0];
        if self.plan.varying.contains(&condition) {
            return Err("its inner loop does not run alike in all rounds");
        }
        let mut inputs = self.inputs_on(inner.back_edge);
        for (input, held) in inputs.iter_mut().zip(self.held_vectors(inner)) {
            *input = held.map(|_| input.ok_or(UNSUPPORTED)).transpose()?;
        }
        let round = self.rounds[&inner.cycle];
        let header = self.b.func.def_block(round).expect("the round is a phi");
        let next = self.b.binary_imm(BinOp::Add, round, 1);
        let (condition, copy) = (self.scalar(condition), self.b.block());
        let after = self.close_loop(header, condition, inner.back_edge.index, next, &inputs);
        if let Some(weights) = weights_of(self.b.func, latch) {
            self.b.func.set_weights(copy, &weights);
        }
        self.body.push((after, inner.preheader));
        self.b.switch_to(after);
        self.edge_masks.insert(Edge::new(latch, 1 - inner.back_edge.index), None);
        Ok(())
    }

    fn inputs_on(&mut self, edge: Edge) -> Vec<Option<Value>> {
        let phis: Vec<Inst> = self.b.func.phis(self.b.func.target(edge)).collect();
        let input = |phi: Inst| {
            let input = self.b.func.phi_input(phi, edge);
            if self.plan.varying.contains(&phi.value()) {
                self.full(input)
            } else {
                Some(self.scalar(input))
            }
        };
        phis.into_iter().map(input).collect()
    }
}

/// The value that an associative operation leaves others unchanged with.
fn identity(op: BinOp, ty: Type) -> Int {
    let width = ty.bits();
    match op {
        BinOp::Mul => Int::new(width, 1),
        BinOp::And | BinOp::UMin => Int::all_ones(width),
        BinOp::SMin => Int::signed_max(width),
        BinOp::SMax => Int::signed_min(width),
        _ => Int::new(width, 0),
    }
}
