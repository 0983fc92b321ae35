//! Restores SSA form after a value has gained a second definition.
//!
//! ```text
//! a: x = ...    b: x' = ...          a: x = ...    b: x' = ...
//!        \      /              =>           \      /
//!       c: use(x)                     c: use(phi(x, x'))
//! ```
//!
//! It needs no analysis, and visits only the blocks between the uses and the definitions. Every
//! join there starts as a planned phi; those that merge only one value are struck out, and the
//! rest are created.

use jib_ir::{Block, CopyMap, Function, Inst, Type, Use, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Repairs the uses of all that `blocks` and their copies define, so that each reads whichever
/// ran last. Call it once the edges are in place, and before simplifying the copies.
pub fn repair_ssa(func: &mut Function, blocks: &[Block], copies: &[&CopyMap]) {
    let insts: Vec<Inst> = blocks.iter().flat_map(|&block| func.insts(block)).collect();
    for inst in insts {
        let (original, home) = (inst.value(), func.block_of(inst));
        let versions = || {
            let copied = copies.iter().map(|copy| (copy.block(home), copy.value(original)));
            std::iter::once((home, original)).chain(copied.filter(|&(block, _)| block != home))
        };
        let mut uses: Vec<Use> = Vec::new();
        for (block, value) in versions() {
            uses.extend(func.uses(value).filter(|&usage| func.use_block(usage) != block));
        }
        if !uses.is_empty() {
            let mut definitions = Definitions::new(func.ty(original));
            versions().for_each(|(block, value)| definitions.add(block, value));
            definitions.rewrite(func, &uses);
        }
    }
}

/// The values that one variable has at the ends of some blocks.
pub struct Definitions {
    ty: Type,
    at_end: FxHashMap<Block, Value>,
}

/// What the variable holds at some point.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Value(Value),
    /// Whatever it holds at the start of the block with this index in the region.
    StartOf(usize),
}

impl Definitions {
    /// A variable with no definition yet.
    pub fn new(ty: Type) -> Self {
        Self { ty, at_end: FxHashMap::default() }
    }

    /// Says what the variable holds at the end of a block.
    pub fn add(&mut self, block: Block, value: Value) {
        self.at_end.insert(block, value);
    }

    /// Makes each use read the variable: a phi at the end of its predecessor, any other
    /// instruction at the start of its block. On a path with no definition it is poison.
    pub fn rewrite(&self, func: &mut Function, uses: &[Use]) {
        let mut region = Region::default();
        let wanted: Vec<Source> = (uses.iter())
            .map(|&usage| match func.use_edge(usage) {
                Some(edge) => self.end_of(edge.from, &mut region),
                None => region.start_of(func.block_of(usage.user)),
            })
            .collect();
        for (&usage, value) in uses.iter().zip(self.resolve(func, region, wanted)) {
            func.set_use(usage, value);
        }
    }

    /// What the variable holds at the end of each of these blocks.
    pub fn at_ends(&self, func: &mut Function, blocks: &[Block]) -> Vec<Value> {
        let mut region = Region::default();
        let wanted = blocks.iter().map(|&block| self.end_of(block, &mut region)).collect();
        self.resolve(func, region, wanted)
    }

    fn resolve(&self, func: &mut Function, mut region: Region, wanted: Vec<Source>) -> Vec<Value> {
        let poison = func.poison(self.ty);
        while let Some(&block) = region.blocks.get(region.inputs.len()) {
            let preds = func.preds(block).iter();
            let inputs = preds.map(|edge| self.end_of(edge.from, &mut region)).collect();
            region.inputs.push(inputs);
        }
        region.strike_trivial_phis(poison);
        region.create_phis(func, self.ty);
        wanted.into_iter().map(|source| region.value(source)).collect()
    }

    fn end_of(&self, block: Block, region: &mut Region) -> Source {
        self.at_end.get(&block).map_or_else(|| region.start_of(block), |&v| Source::Value(v))
    }
}

/// The blocks at whose start the variable is needed.
#[derive(Default)]
struct Region {
    blocks: Vec<Block>,
    indices: FxHashMap<Block, usize>,
    inputs: Vec<SmallVec<Source, 2>>,
    /// What each block's start is known to equal; itself while it may need a phi.
    equals: Vec<Source>,
}

impl Region {
    fn start_of(&mut self, block: Block) -> Source {
        Source::StartOf(*self.indices.entry(block).or_insert_with(|| {
            self.equals.push(Source::StartOf(self.blocks.len()));
            self.blocks.push(block);
            self.blocks.len() - 1
        }))
    }

    fn resolve(&mut self, source: Source) -> Source {
        let mut root = source;
        while let Source::StartOf(index) = root
            && self.equals[index] != root
        {
            root = self.equals[index];
        }
        let mut step = source;
        while let Source::StartOf(index) = step
            && step != root
        {
            step = std::mem::replace(&mut self.equals[index], root);
        }
        root
    }

    fn strike_trivial_phis(&mut self, poison: Value) {
        // The region was found backwards, so this order mostly meets a block after its inputs.
        let mut planned: Vec<usize> = (0..self.blocks.len()).rev().collect();
        loop {
            let before = planned.len();
            planned.retain(|&index| !self.strike_if_trivial(index, poison));
            if planned.len() == before {
                break;
            }
        }
    }

    fn strike_if_trivial(&mut self, index: usize, poison: Value) -> bool {
        let mut only: Option<Source> = None;
        for input in 0..self.inputs[index].len() {
            let source = self.resolve(self.inputs[index][input]);
            if source != Source::StartOf(index) && *only.get_or_insert(source) != source {
                return false;
            }
        }
        self.equals[index] = only.unwrap_or(Source::Value(poison));
        true
    }

    fn create_phis(&mut self, func: &mut Function, ty: Type) {
        let mut phis: Vec<(usize, Inst)> = Vec::new();
        for (index, equal) in self.equals.iter_mut().enumerate() {
            if *equal == Source::StartOf(index) {
                let phi = func.add_phi(self.blocks[index], ty);
                *equal = Source::Value(phi.value());
                phis.push((index, phi));
            }
        }
        for (index, phi) in phis {
            for (position, source) in
                std::mem::take(&mut self.inputs[index]).into_iter().enumerate()
            {
                func.set_operand(phi, position, self.value(source));
            }
        }
    }

    fn value(&mut self, source: Source) -> Value {
        let Source::Value(value) = self.resolve(source) else { unreachable!("all phis exist") };
        value
    }
}
