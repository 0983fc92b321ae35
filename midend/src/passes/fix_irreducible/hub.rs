//! Builds a hub: one block that takes a set of edges and passes each on to its old target.

use jib_ir::{Block, Edge, Function, Inst, Int, Op, Type, Value};
use rustc_hash::FxHashMap;

use crate::transform::{EdgeFlows, set_shares};

/// Leads edges through a new hub. Those with one target must be neighbours in the list.
pub(super) fn route_through_hub(
    func: &mut Function,
    edges: &[Edge],
    flows: &mut EdgeFlows,
) -> Block {
    let groups: Vec<&[Edge]> = edges.chunk_by(|&a, &b| func.target(a) == func.target(b)).collect();
    let targets: Vec<Block> = groups.iter().map(|group| func.target(group[0])).collect();
    let shares: Vec<f64> =
        groups.iter().map(|group| group.iter().map(|&edge| flows.of(edge)).sum()).collect();
    let (selector, carriers) = (Selector::new(func, &groups), Carriers::new(func, &groups));

    let (hub, loc) = (func.add_block(), func.loc(func.terminator(targets[0])));
    for &edge in edges {
        func.redirect_edge(edge, hub, &[]);
    }
    let dispatch = selector.into_terminator(func, hub);
    func.set_terminator(hub, dispatch, &targets, loc);
    carriers.connect(func, hub);
    set_shares(func, hub, &shares);
    func.edges(hub).zip(shares).for_each(|(edge, share)| flows.set(edge, share));
    hub
}

/// The phi that says where each edge is bound: a condition for two targets, else their number.
struct Selector {
    targets: usize,
    inputs: Vec<Value>,
}

impl Selector {
    fn new(func: &mut Function, groups: &[&[Edge]]) -> Self {
        let mut inputs = Vec::new();
        for (number, group) in (0..).zip(groups) {
            let input = match groups.len() {
                2 => func.bool(number == 0),
                _ => func.int(Type::I32, number),
            };
            inputs.extend(group.iter().map(|_| input));
        }
        Self { targets: groups.len(), inputs }
    }

    fn into_terminator(self, func: &mut Function, hub: Block) -> Op {
        let selector = func.add_phi_of(hub, func.ty(self.inputs[0]), self.inputs).value();
        match self.targets {
            2 => Op::Branch(selector),
            count => Op::Switch(selector, (1..count).map(|k| Int::new(32, k as i128)).collect()),
        }
    }
}

/// The phis that carry the targets' inputs through the hub. An edge is bound for one target, so
/// the targets share them: a hub has as many of a type as any one target has.
#[derive(Default)]
struct Carriers {
    columns: Vec<(Type, Vec<Value>)>,
    /// A target's phi, the target's number and the column that serves the phi.
    served: Vec<(Inst, u32, usize)>,
}

impl Carriers {
    fn new(func: &mut Function, groups: &[&[Edge]]) -> Self {
        let edge_count = groups.iter().map(|group| group.len()).sum();
        let mut carriers = Self::default();
        let mut columns_by_type: FxHashMap<Type, Vec<usize>> = FxHashMap::default();
        let mut first_row = 0;
        for (number, group) in (0..).zip(groups) {
            let mut taken: FxHashMap<Type, usize> = FxHashMap::default();
            for phi in func.phis(func.target(group[0])).collect::<Vec<Inst>>() {
                let ty = func.ty(phi.value());
                let (columns, taken) =
                    (columns_by_type.entry(ty).or_default(), taken.entry(ty).or_default());
                if *taken == columns.len() {
                    columns.push(carriers.columns.len());
                    carriers.columns.push((ty, vec![func.poison(ty); edge_count]));
                }
                let column = columns[*taken];
                *taken += 1;
                for (input, &edge) in carriers.columns[column].1[first_row..].iter_mut().zip(*group)
                {
                    *input = func.phi_input(phi, edge);
                }
                carriers.served.push((phi, number, column));
            }
            first_row += group.len();
        }
        carriers
    }

    fn connect(self, func: &mut Function, hub: Block) {
        let add_phi = |(ty, inputs)| func.add_phi_of(hub, ty, inputs).value();
        let carriers: Vec<Value> = self.columns.into_iter().map(add_phi).collect();
        for (phi, number, column) in self.served {
            func.set_phi_input(phi, Edge::new(hub, number), carriers[column]);
        }
    }
}
