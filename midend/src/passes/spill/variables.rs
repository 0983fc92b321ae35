//! Groups values into variables, each of which has one slot.
//!
//! A phi shares a variable with its inputs, so that a value which stays in memory passes a join
//! without being copied. No two values of one variable are ever live together.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use jib_ir::{Block, Function, Inst, Op, Value};
use petgraph::unionfind::UnionFind;

use super::code::Code;
use super::liveness::Liveness;
use crate::analysis::Frequencies;

/// A variable is named by a number below twice the function's value capacity.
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
        Op::Freeze(constant) => func.as_const(constant).map(|_| constant),
        _ => None,
    }
}

impl Variables {
    pub(super) fn new(
        func: &Function,
        code: &Code,
        liveness: &Liveness,
        frequencies: &Frequencies,
    ) -> Self {
        let groups = join_phis(func, code, liveness);
        let mut variables = Self { of: SecondaryMap::new(), write_frequency: SecondaryMap::new() };
        for (index, group) in groups.into_labeling().into_iter().enumerate() {
            variables.of[Value::new(index)] = Variable(group);
        }
        for value in variables.clashes(func, code, liveness) {
            variables.of[value] = Variable::new(func.value_capacity() + value.index());
        }
        func.params().for_each(|param| variables.write_frequency[variables.of[param]] += 1.0);
        for &block in code.order {
            for inst in func.insts(block).filter(|inst| code.class(inst.value()).is_some()) {
                let variable = variables.of(inst.value());
                let is_copy = |&edge: &jib_ir::Edge| {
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
        variables
    }

    pub(super) fn of(&self, value: Value) -> Variable {
        self.of[value]
    }

    /// Whether a value at the end of an edge's source is in the same place as one at its target.
    pub(super) fn is_passed_on(&self, source: Value, value: Value) -> bool {
        self.of[source] == self.of[value]
    }

    /// The values that are defined while another of their group is live.
    fn clashes(&self, func: &Function, code: &Code, liveness: &Liveness) -> Vec<Value> {
        let mut walk =
            Walk { variables: self, live: EntitySet::new(), counts: SecondaryMap::new() };
        let mut clashes = Vec::new();
        for &block in code.order {
            liveness.at_end[block].iter().for_each(|&(value, _)| walk.add(value));
            for step in code.steps[code.span(block)].iter().rev() {
                clashes.extend(walk.define(step.inst.value()));
                code.reads[step.reads.clone()].iter().for_each(|&value| walk.add(value));
            }
            arrivals(func, block).for_each(|value| walk.add(value));
            clashes.extend(arrivals(func, block).filter_map(|value| walk.define(value)));
            liveness.at_start[block].iter().for_each(|&(value, _)| walk.remove(value));
        }
        clashes
    }
}

/// The values that are defined together at the start of a block.
fn arrivals(func: &Function, block: Block) -> impl Iterator<Item = Value> {
    func.params()
        .take(if block == func.entry() { usize::MAX } else { 0 })
        .chain(func.phis(block).map(Inst::value))
}

/// Joins each phi with those inputs that die on their way to it.
fn join_phis(func: &Function, code: &Code, liveness: &Liveness) -> UnionFind<u32> {
    let mut groups = UnionFind::new(func.value_capacity());
    let mut live_in: SecondaryMap<Value, Option<Block>> = SecondaryMap::new();
    for &block in code.order.iter().filter(|&&block| func.phis(block).next().is_some()) {
        liveness.at_start[block].iter().for_each(|&(value, _)| live_in[value] = Some(block));
        for phi in func.phis(block) {
            for &input in func.operands(phi) {
                if code.class(input).is_some()
                    && live_in[input] != Some(block)
                    && pinned_constant(func, input).is_none()
                {
                    groups.union(phi.value().as_u32(), input.as_u32());
                }
            }
        }
    }
    groups
}

/// A walk backwards through a block.
struct Walk<'a> {
    variables: &'a Variables,
    live: EntitySet<Value>,
    counts: SecondaryMap<Variable, u32>,
}

impl Walk<'_> {
    fn add(&mut self, value: Value) {
        self.counts[self.variables.of(value)] += u32::from(self.live.insert(value));
    }

    fn remove(&mut self, value: Value) {
        self.counts[self.variables.of(value)] -= u32::from(self.live.remove(value));
    }

    /// Passes a definition, and gives the value if it clashes.
    fn define(&mut self, value: Value) -> Option<Value> {
        self.remove(value);
        (self.counts[self.variables.of(value)] > 0).then_some(value)
    }
}
