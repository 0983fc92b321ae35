//! The blocks that a vector round runs, and the edges on which it gives up instead.

use jib_ir::{Block, Edge, Function, Inst, Op, Value};
use rustc_hash::FxHashSet;

use super::Obstacle;
use crate::passes::loops::context::LoopContext;
use crate::transform::{Kernels, Loop};

/// An edge that is taken in a smaller share of the rounds than this is left to the original loop.
const RARE: f64 = 0.004;
/// With a profile, so is an exit that is taken in a smaller share than this.
const MEASURED_EXIT: f64 = 1.0 / 32.0;

pub(crate) struct Body {
    /// In reverse postorder, with the blocks of an inner loop together.
    pub(crate) blocks: Vec<Block>,
    /// The edges that no lane may take.
    pub(crate) bails: Vec<Edge>,
}

impl Body {
    pub(super) fn new(context: &LoopContext, lp: &Loop) -> Result<Self, Obstacle> {
        let (func, kernels, frequencies) = (context.func, context.kernels, &context.frequencies);
        let max_exit_share = if func.entry_count.is_some() { MEASURED_EXIT } else { RARE };
        let mut body = Self { blocks: Vec::new(), bails: Vec::new() };
        for &block in &lp.blocks {
            if block != lp.header && body.edges_into(func, block).next().is_none() {
                continue;
            }
            body.blocks.push(block);
            func.insts(block).try_for_each(|inst| admit(func, inst))?;
            let own = kernels.around(block).unwrap_or(lp);
            if block == own.back_edge.from {
                continue;
            }
            for edge in func.edges(block).filter(|_| func.edges(block).len() > 1) {
                let share = frequencies.edge(edge) / frequencies.block(lp.header);
                let leaves = !kernels.cycles.contains(own.cycle, func.target(edge));
                if leaves && share > max_exit_share {
                    return Err("it may end early, and is not known to run for long");
                }
                if leaves
                    || share < RARE && frequencies.probability(edge) < 0.5
                    || skips_inner_loop(func, kernels, edge)
                {
                    body.bails.push(edge);
                }
            }
        }
        body.check_nesting(func, kernels, lp)
            .ok_or("its inner loop does not run alike in all rounds")?;
        Ok(body)
    }

    /// The forward edges by which a vector round reaches a block.
    pub(crate) fn edges_into(&self, func: &Function, block: Block) -> impl Iterator<Item = Edge> {
        let earlier =
            self.blocks.iter().position(|&other| other == block).unwrap_or(self.blocks.len());
        let is_live = move |edge: &Edge| {
            self.blocks[..earlier].contains(&edge.from) && !self.bails.contains(edge)
        };
        func.preds(block).iter().copied().filter(is_live)
    }

    pub(crate) fn insts(&self, func: &Function) -> impl Iterator<Item = Inst> {
        self.blocks.iter().flat_map(|&block| func.insts(block))
    }

    /// Whether every lane that does not give up runs a block.
    pub(crate) fn is_unconditional(&self, func: &Function, block: Block) -> bool {
        let mut later = self.blocks.iter().skip_while(|&&other| other != block).skip(1);
        let earlier: Vec<Block> =
            self.blocks.iter().copied().take_while(|&other| other != block).collect();
        later.all(|&target| self.edges_into(func, target).all(|edge| !earlier.contains(&edge.from)))
    }

    /// Each loop runs in all lanes, from its header to a test in its latch, with nothing between.
    fn check_nesting(&self, func: &Function, kernels: &Kernels, lp: &Loop) -> Option<()> {
        (self.blocks.last() == Some(&lp.back_edge.from)).then_some(())?;
        for (start, &block) in self.blocks.iter().enumerate().skip(1) {
            let Some(cycle) = kernels.cycles.headed_by(block) else { continue };
            let latch = kernels.get(cycle)?.back_edge.from;
            let length = self.blocks[start..]
                .iter()
                .take_while(|&&b| kernels.cycles.contains(cycle, b))
                .count();
            let is_plain = self.blocks[start + length - 1] == latch
                && matches!(func.op(func.terminator(latch)), Op::Branch(_))
                && func.succs(latch).any(|succ| !kernels.cycles.contains(cycle, succ))
                && self.is_unconditional(func, block)
                && self.is_unconditional(func, latch);
            is_plain.then_some(())?;
        }
        Some(())
    }

    /// The values that depend on the round, or on the path that a lane took.
    pub(super) fn varying_values(
        &self,
        func: &Function,
        kernels: &Kernels,
        lp: &Loop,
    ) -> FxHashSet<Value> {
        let mut varying: FxHashSet<Value> = func.phis(lp.header).map(Inst::value).collect();
        loop {
            let before = varying.len();
            for inst in self.insts(func) {
                let block = func.block_of(inst);
                let varies = if func.op(inst).is_phi() && kernels.cycles.headed_by(block).is_none()
                {
                    let inputs: Vec<Value> = self
                        .edges_into(func, block)
                        .map(|edge| func.phi_input(inst, edge))
                        .collect();
                    inputs.iter().any(|input| varying.contains(input) || *input != inputs[0])
                } else {
                    func.operands(inst).iter().any(|operand| varying.contains(operand))
                };
                if varies {
                    varying.insert(inst.value());
                }
            }
            if varying.len() == before {
                return varying;
            }
        }
    }
}

fn admit(func: &Function, inst: Inst) -> Result<(), Obstacle> {
    match func.op(inst) {
        op if op.is_call_like() => Err("it calls a function"),
        Op::Switch(..) => Err("it holds a switch"),
        Op::Load { volatile: true, .. } | Op::Store { volatile: true, .. } => {
            Err("it has a volatile access")
        }
        _ if func.ty(inst.value()).is_vector() => Err("it works on vectors already"),
        _ => Ok(()),
    }
}

/// Whether the other edge of a branch, and not this one, leads straight to an inner loop.
fn skips_inner_loop(func: &Function, kernels: &Kernels, edge: Edge) -> bool {
    let enters_loop = |edge: Edge| {
        let target = func.target(edge);
        let next = func.succs(target).next().and_then(|next| kernels.cycles.headed_by(next));
        next.and_then(|cycle| kernels.get(cycle)).is_some_and(|inner| inner.preheader == target)
    };
    !enters_loop(edge) && func.edges(edge.from).any(enters_loop)
}
