//! Blocks, jumps and branches, and through them the order of the code.
//!
//! Cranelift lays blocks out in reverse postorder, taking the second target of a branch first, and
//! moves cold blocks to the end. So a condition is turned until the likelier edge is its second.

use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, TrapCode};
use jib_ir::{Block, Edge, Inst, Type, Value};
use smallvec::SmallVec;

use super::Translator;
use super::values::{Lowered, Parts, register_type, register_types};

/// The code of every illegal instruction; nothing reads it.
pub(super) const STOP: TrapCode = TrapCode::unwrap_user(1);

/// The moves of an edge are put out of line if the other edge is this many times as likely.
const RARE_EDGE_RATIO: u64 = 4;

type BlockArgs = SmallVec<BlockArg, 8>;

impl Translator<'_> {
    /// Makes the block, with a parameter for each register of its phis.
    pub(super) fn declare_block(&mut self, block: Block) {
        let func = self.func;
        let start = self.new_block(func.is_cold(block) && block != func.entry());
        self.blocks[block] = start.into();
        for phi in func.phis(block) {
            let ty =
                if self.widened[phi.value()].is_some() { Type::I64 } else { func.ty(phi.value()) };
            let parts: Parts = register_types(ty)
                .into_iter()
                .map(|ty| self.builder.append_block_param(start, ty))
                .collect();
            self.define_parts(phi.value(), &parts);
        }
    }

    /// Gives the phis that arrive extended their own type.
    pub(super) fn narrow_phis(&mut self, block: Block) {
        let func = self.func;
        for phi in func.phis(block).map(Inst::value) {
            if let Some(signed) = self.widened[phi] {
                let wide = self.value(phi);
                let narrow = self.low_part(wide, register_type(func.ty(phi).lane()), signed);
                self.define(phi, narrow);
            }
        }
    }

    pub(super) fn new_block(&mut self, cold: bool) -> clif::Block {
        let block = self.builder.create_block();
        if cold {
            self.builder.set_cold_block(block);
        }
        block
    }

    /// Continues in a block that need not lie below the one before.
    pub(super) fn enter(&mut self, block: clif::Block) {
        self.builder.switch_to_block(block);
        self.nearby_constants.clear();
    }

    pub(super) fn stop(&mut self) {
        self.ins().trap(STOP);
    }

    pub(super) fn jump(&mut self, block: Block) {
        self.take_edge(Edge::new(block, 0));
    }

    /// Ends the current block with a jump along an edge.
    pub(super) fn take_edge(&mut self, edge: Edge) {
        let (target, args) = self.destination(edge);
        self.ins().jump(target, &args);
    }

    fn destination(&mut self, edge: Edge) -> (clif::Block, BlockArgs) {
        let (func, target) = (self.func, self.func.target(edge));
        let mut args = BlockArgs::new();
        for phi in func.phis(target) {
            let input = func.phi_input(phi, edge);
            match self.widened[phi.value()] {
                Some(signed) => args.push(BlockArg::Value(self.wide_value(input, signed))),
                None => args.extend(self.parts(input).into_iter().map(BlockArg::Value)),
            }
        }
        (self.blocks[target].unwrap(), args)
    }

    pub(super) fn branch(&mut self, block: Block, condition: Value) {
        let func = self.func;
        let edges = [Edge::new(block, 0), Edge::new(block, 1)];
        let rank = |edge: Edge| (!func.is_cold(func.target(edge)), func.weight(edge));
        let likely = usize::from(rank(edges[1]) > rank(edges[0]));
        // Code that is laid out already cannot come next.
        let goes_back = self.started.contains(func.target(edges[likely]));
        let test = self.test(condition, (likely == 0) != goes_back);
        // Not every comparison can be turned round.
        let (next, away) =
            if test.is_negated { (edges[0], edges[1]) } else { (edges[1], edges[0]) };

        let detours = [(away, next), (next, away)].map(|(edge, other)| {
            let is_rare = self.is_rare(edge, other);
            let is_cold =
                is_rare && !goes_back || func.is_cold(block) || func.is_cold(func.target(edge));
            let is_needed = self.needs_detour(edge, edge == away && !goes_back, is_rare)
                || edge == next && self.extends_input(edge);
            is_needed.then(|| self.new_block(is_cold))
        });
        let [taken, fallen] = [(away, detours[0]), (next, detours[1])].map(|(edge, detour)| {
            detour.map_or_else(|| self.destination(edge), |detour| (detour, BlockArgs::new()))
        });
        self.ins().brif(test.value, taken.0, &taken.1, fallen.0, &fallen.1);
        for (edge, detour) in [away, next].into_iter().zip(detours) {
            if let Some(detour) = detour {
                self.enter(detour);
                self.take_edge(edge);
            }
        }
    }

    /// Whether an edge has an input to extend, which the other edge should not wait for.
    fn extends_input(&self, edge: Edge) -> bool {
        let func = self.func;
        func.phis(func.target(edge)).any(|phi| {
            let (input, signed) = (func.phi_input(phi, edge), self.widened[phi.value()]);
            matches!((self.values[input], signed), (Lowered::Register(narrow), Some(signed))
                if !self.extensions.contains_key(&(narrow, signed)))
        })
    }

    fn is_rare(&self, edge: Edge, other: Edge) -> bool {
        let weights = self.func.weight(edge).zip(self.func.weight(other));
        weights.is_some_and(|(own, other)| u64::from(own) * RARE_EDGE_RATIO < other.into())
    }

    /// Whether an edge gets a block of its own. Cranelift would put the edge's moves right behind
    /// the branch, for the likelier path to jump over, and load its constants on both paths.
    fn needs_detour(&self, edge: Edge, is_away: bool, is_rare: bool) -> bool {
        let (func, target) = (self.func, self.func.target(edge));
        let loads_constants =
            || func.phis(target).any(|phi| !self.is_in_registers(func.phi_input(phi, edge)));
        func.preds(target).len() > 1 && (is_away || is_rare && loads_constants())
    }
}
