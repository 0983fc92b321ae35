//! Copying instructions and blocks, within a function or from another one.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::{Block, Const, Def, Edge, Function, Inst, Value, Values};
use crate::{Flags, InlineSite, InlinedCall, Loc, Op, Symbol, Type};

/// Which copy stands for which original.
#[derive(Clone, Debug, Default)]
pub struct CopyMap {
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
}

impl CopyMap {
    /// A value's stand-in, or the value itself if it has none.
    #[inline]
    pub fn value(&self, original: Value) -> Value {
        self.values.get(&original).copied().unwrap_or(original)
    }

    /// A block's copy, or the block itself if it was not copied.
    #[inline]
    pub fn block(&self, original: Block) -> Block {
        self.blocks.get(&original).copied().unwrap_or(original)
    }

    /// An edge's copy, or the edge itself if its source was not copied.
    pub fn edge(&self, original: Edge) -> Edge {
        Edge::new(self.block(original.from), original.index)
    }

    /// Lets `stand_in` stand for `original`.
    pub fn set_value(&mut self, original: Value, stand_in: Value) {
        self.values.insert(original, stand_in);
    }

    /// Lets `copy` stand for `original`.
    pub fn set_block(&mut self, original: Block, copy: Block) {
        self.blocks.insert(original, copy);
    }

    /// Replaces each operand by its stand-in.
    pub fn apply(&self, op: &mut Op) {
        op.operands_mut().iter_mut().for_each(|operand| *operand = self.value(*operand));
    }
}

/// A block lifted out of its function, so that the same or another function can take it in.
struct Cutting {
    block: Block,
    insts: Vec<(Inst, Op, Type, Flags, Loc)>,
    edges: Vec<(Block, Values, u32)>,
    weighted: bool,
    cold: bool,
}

impl Function {
    /// Copies an instruction that is no phi or terminator to the end of a block, reading the
    /// stand-ins of its operands, and enters the copy in the map.
    pub fn copy_inst(&mut self, inst: Inst, to: Block, map: &mut CopyMap) -> Inst {
        self.note_copy(inst);
        let mut op = self.op(inst).clone();
        map.apply(&mut op);
        let copy = self.append(to, op, self.ty(inst.value()), self.loc(inst));
        self.set_flags(copy, self.flags(inst.value()));
        map.set_value(inst.value(), copy.value());
        copy
    }

    /// Copies blocks with their weights. Edges among them join the copies, and edges that leave
    /// them are doubled. Nothing enters the copies yet, and uses elsewhere still read the originals.
    pub fn clone_blocks(&mut self, blocks: &[Block]) -> CopyMap {
        let cuttings: Vec<Cutting> = blocks.iter().map(|&block| self.cut(block)).collect();
        for (inst, ..) in cuttings.iter().flat_map(|cutting| &cutting.insts) {
            self.note_copy(*inst);
        }
        let mut map = CopyMap::default();
        self.plant(cuttings, &mut map, |loc| loc);
        map
    }

    /// Whether a check stands for only some of the runs of its place in the source.
    pub fn is_copied_check(&self, check: Inst) -> bool {
        self.copied_checks.contains(&self.loc(check))
    }

    /// Notes that this whole function is a copy, which takes only some of the original's calls.
    pub fn note_copied_whole(&mut self) {
        self.all_insts().collect::<Vec<_>>().into_iter().for_each(|inst| self.note_copy(inst));
    }

    fn note_copy(&mut self, original: Inst) {
        if matches!(self.op(original), Op::Check(..)) {
            self.copied_checks.insert(self.loc(original));
        }
    }

    /// Sends an edge to the copy of its target, with the same phi inputs.
    pub fn redirect_to_copy(&mut self, edge: Edge, map: &CopyMap) {
        self.redirect_edge(edge, map.block(self.target(edge)), &self.edge_inputs(edge));
    }

    /// Copies in the reachable blocks of a callee, reading `args` for its parameters, with their
    /// positions marked as inlined at `call`. The caller wires up its entry, slots and returns.
    pub fn import_body(&mut self, callee: &Function, args: &[Value], call: Loc) -> CopyMap {
        let mut map = CopyMap::default();
        map.values.reserve(callee.inst_count());
        map.values.extend(callee.params().zip(args.iter().copied()));
        for (value, node) in &callee.nodes {
            if let Def::Const(constant) = node.def
                && node.use_count > 0
            {
                map.set_value(value, self.constant(node.ty, constant));
            }
        }
        let site = self.inlined_calls.push(InlinedCall { callee: callee.symbol, call });
        let relocate = |loc: Loc| {
            let nested = |inner: InlineSite| InlineSite::new(site.index() + 1 + inner.index());
            Loc { inlined: loc.inlined.expand().map_or(site, nested).into(), ..loc }
        };
        for inner in callee.inlined_calls.values() {
            self.inlined_calls.push(InlinedCall { call: relocate(inner.call), ..*inner });
        }
        let cuttings = callee.reverse_postorder().into_iter().map(|b| callee.cut(b)).collect();
        self.plant(cuttings, &mut map, relocate);
        map
    }

    /// Makes this the body of `symbol` in another module, whose symbols and files have other numbers.
    pub(crate) fn transplant(
        &mut self,
        symbol: Symbol,
        rename: impl Fn(Symbol) -> Symbol,
        relocate: impl Fn(Loc) -> Loc,
    ) {
        self.symbol = symbol;
        self.constants.clear();
        for (value, node) in &mut self.nodes {
            node.loc = relocate(node.loc);
            if let Def::Const(constant) = &mut node.def {
                if let Const::Symbol(symbol) = constant {
                    *symbol = rename(*symbol);
                }
                self.constants.insert((node.ty, *constant), value);
            }
        }
        for inlined in self.inlined_calls.values_mut() {
            *inlined = InlinedCall { callee: rename(inlined.callee), call: relocate(inlined.call) };
        }
    }

    fn cut(&self, block: Block) -> Cutting {
        let lift = |inst: Inst| {
            let op = match self.op(inst) {
                Op::Phi(_) => Op::Phi(Vec::new()),
                op => op.clone(),
            };
            (inst, op, self.ty(inst.value()), self.flags(inst.value()), self.loc(inst))
        };
        let lift_edge = |edge: Edge| {
            (self.target(edge), self.edge_inputs(edge), self.weight(edge).unwrap_or(0))
        };
        Cutting {
            block,
            insts: self.insts(block).map(lift).collect(),
            edges: self.edges(block).map(lift_edge).collect(),
            weighted: self.has_weights(block),
            cold: self.is_cold(block),
        }
    }

    fn plant(
        &mut self,
        mut cuttings: Vec<Cutting>,
        map: &mut CopyMap,
        relocate: impl Fn(Loc) -> Loc,
    ) {
        // All copies exist before any is linked, since an operand may be defined further on.
        let first_copy = self.nodes.len();
        for cutting in &mut cuttings {
            let block = self.add_block();
            (self.blocks[block].weighted, self.blocks[block].cold) =
                (cutting.weighted, cutting.cold);
            map.blocks.insert(cutting.block, block);
            for (original, op, ty, flags, loc) in cutting.insts.drain(..) {
                let copy = self.add_node(Def::Inst(op), ty, relocate(loc));
                self.nodes[copy].flags = flags;
                self.attach(Inst(copy.0), block, None);
                map.set_value(original.value(), copy);
            }
        }
        for copy in (first_copy..self.nodes.len()).map(Inst::new) {
            map.apply(self.op_mut(copy));
            self.link_operands(copy);
        }
        for cutting in cuttings {
            for (target, mut inputs, weight) in cutting.edges {
                inputs.iter_mut().for_each(|input| *input = map.value(*input));
                self.push_edge(map.block(cutting.block), map.block(target), &inputs, weight);
            }
        }
    }
}
