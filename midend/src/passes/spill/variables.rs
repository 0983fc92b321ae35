//! Groups values into variables, each of which has one slot.
//!
//! A phi shares a variable with its inputs, so that a value which stays in memory passes a join
//! without being copied. No two values of one variable are ever live together.

use cranelift_entity::{EntityRef, SecondaryMap};
use jib_ir::{Block, Def, Edge, Function, Inst, Op, Value};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::code::Code;
use super::liveness::Liveness;
use crate::analysis::Frequencies;

/// The pass gives up on a function with more pairs of values that clash.
const CLASHES_PER_INST: usize = 16;

/// A variable has the number of one of its values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Variable(u32);
cranelift_entity::entity_impl!(Variable);

pub(super) struct Variables {
    of: SecondaryMap<Value, Variable>,
    /// How often each gets a new value.
    pub(super) write_frequency: SecondaryMap<Variable, f64>,
}

/// The constant that a value merely keeps in a register, and that needs no slot to come back.
pub(super) fn pinned_constant(func: &Function, value: Value) -> Option<Value> {
    match *func.as_op(value)? {
        Op::Freeze(fixed) => {
            matches!(func.def(fixed), Def::Const(_) | Def::Inst(Op::Alloca { .. })).then_some(fixed)
        }
        _ => None,
    }
}

impl Variables {
    pub(super) fn new(
        func: &Function,
        code: &Code,
        liveness: &Liveness,
        frequencies: &Frequencies,
    ) -> Option<Self> {
        let mut variables = Self { of: SecondaryMap::new(), write_frequency: SecondaryMap::new() };
        let mut links = links(func, code, liveness, frequencies);
        variables.group(func, &links, &[]);
        let clashes = variables.clashes(func, code, liveness)?;
        if !clashes.is_empty() {
            links.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
            variables.group(func, &links, &clashes);
        }
        func.params().for_each(|param| variables.write_frequency[variables.of[param]] += 1.0);
        for &block in code.order {
            for inst in func.insts(block).filter(|inst| code.class(inst.value()).is_some()) {
                let variable = variables.of(inst.value());
                let is_copy = |&edge: &Edge| {
                    !variables.is_passed_on(func.phi_input(inst, edge), inst.value())
                };
                variables.write_frequency[variable] += match func.op(inst) {
                    Op::Phi(_) => func
                        .preds(block)
                        .iter()
                        .copied()
                        .filter(is_copy)
                        .map(|edge| frequencies.edge(edge))
                        .sum(),
                    _ if pinned_constant(func, inst.value()).is_some() => 0.0,
                    _ => frequencies.block(block),
                };
            }
        }
        Some(variables)
    }

    /// Joins the ends of each link in turn, unless two values that clash would come together.
    fn group(&mut self, func: &Function, links: &[Link], clashes: &[[Value; 2]]) {
        let mut groups: UnionFind<u32> = UnionFind::new(func.value_capacity());
        let mut rivals: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
        for [one, other] in clashes.iter().map(|pair| pair.map(Value::as_u32)) {
            rivals.entry(one).or_default().push(other);
            rivals.entry(other).or_default().push(one);
        }
        for link in links {
            let mut ends = link.ends.map(|value| groups.find_mut(value.as_u32()));
            ends.sort_by_key(|end| rivals.get(end).map_or(0, Vec::len));
            let [lesser, greater] = ends;
            let mut own_rivals = rivals.get(&lesser).into_iter().flatten();
            if !own_rivals.any(|&rival| groups.find(rival) == greater)
                && groups.union(lesser, greater)
            {
                let mut all = rivals.remove(&greater).unwrap_or_default();
                all.extend(rivals.remove(&lesser).unwrap_or_default());
                rivals.extend((!all.is_empty()).then(|| (groups.find(lesser), all)));
            }
        }
        for (index, group) in groups.into_labeling().into_iter().enumerate() {
            self.of[Value::new(index)] = Variable(group);
        }
    }

    pub(super) fn of(&self, value: Value) -> Variable {
        self.of[value]
    }

    /// Whether a value at the end of an edge's source is in the same place as one at its target.
    pub(super) fn is_passed_on(&self, source: Value, value: Value) -> bool {
        self.of[source] == self.of[value]
    }

    /// The pairs of one variable that are live together, unless there are too many.
    fn clashes(
        &self,
        func: &Function,
        code: &Code,
        liveness: &Liveness,
    ) -> Option<Vec<[Value; 2]>> {
        let mut walk = Walk { variables: self, live: SecondaryMap::new(), clashes: Vec::new() };
        for &block in code.order {
            liveness.at_end[block].iter().for_each(|&(value, _)| walk.add(value));
            for step in code.steps[code.span(block)].iter().rev() {
                walk.define(step.inst.value());
                code.reads[step.reads.clone()].iter().for_each(|&value| walk.add(value));
                (walk.clashes.len() <= CLASHES_PER_INST * func.inst_count()).then_some(())?;
            }
            arrivals(func, block).for_each(|value| walk.add(value));
            arrivals(func, block).for_each(|value| walk.define(value));
            liveness.at_start[block].iter().for_each(|&(value, _)| walk.remove(value));
        }
        Some(walk.clashes)
    }
}

/// The values that are defined together at the start of a block.
fn arrivals(func: &Function, block: Block) -> impl Iterator<Item = Value> {
    func.params()
        .take(if block == func.entry() { usize::MAX } else { 0 })
        .chain(func.phis(block).map(Inst::value))
}

/// A phi and an input that dies on its way there, which had better be one variable.
struct Link {
    ends: [Value; 2],
    frequency: f64,
}

fn links(
    func: &Function,
    code: &Code,
    liveness: &Liveness,
    frequencies: &Frequencies,
) -> Vec<Link> {
    let mut links = Vec::new();
    let mut live_in: SecondaryMap<Value, Option<Block>> = SecondaryMap::new();
    for &block in code.order.iter().filter(|&&block| func.phis(block).next().is_some()) {
        liveness.at_start[block].iter().for_each(|&(value, _)| live_in[value] = Some(block));
        for phi in func.phis(block) {
            for (&input, &edge) in func.operands(phi).iter().zip(func.preds(block)) {
                if code.class(input).is_some()
                    && live_in[input] != Some(block)
                    && pinned_constant(func, input).is_none()
                {
                    links.push(Link {
                        ends: [phi.value(), input],
                        frequency: frequencies.edge(edge),
                    });
                }
            }
        }
    }
    links
}

/// A walk backwards through a block.
struct Walk<'a> {
    variables: &'a Variables,
    live: SecondaryMap<Variable, SmallVec<Value, 2>>,
    clashes: Vec<[Value; 2]>,
}

impl Walk<'_> {
    fn add(&mut self, value: Value) {
        let live = &mut self.live[self.variables.of(value)];
        if !live.contains(&value) {
            live.push(value);
        }
    }

    fn remove(&mut self, value: Value) {
        self.live[self.variables.of(value)].retain(|other| *other != value);
    }

    fn define(&mut self, value: Value) {
        self.remove(value);
        let others = &self.live[self.variables.of(value)];
        self.clashes.extend(others.iter().map(|&other| [value, other]));
    }
}
