//! Carries a plan out.
//!
//! Each variable that moves gets a second slot that stands for its register: definitions store
//! there, uses load from there, and transfers copy between the two. Promoting that slot then
//! rebuilds SSA, with no phi wherever the variable is in memory.

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use jib_ir::{Block, Builder, Edge, Function, Inst, Op, Type, Use, Value};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::plan::{Direction, Place, Plan, Transfer};
use super::variables::{Variable, Variables, pinned_constant};
use crate::PassContext;
use crate::analysis::Frequencies;
use crate::transform::{bypass, is_forwarder, promote_slots};

/// What a store costs in code, as a frequency.
const SIZE_COST: f64 = 0.02;

/// Where a variable is kept.
#[derive(Clone, Copy)]
struct Home {
    ty: Type,
    register: Value,
    memory: Memory,
}

#[derive(Clone, Copy)]
enum Memory {
    /// A slot that is written at each definition.
    AlwaysValid(Value),
    /// A slot that is written at each eviction.
    OnDemand(Value),
    Constant(Value),
}

struct Rewriter<'a> {
    variables: &'a Variables,
    homes: SecondaryMap<Variable, Option<Home>>,
}

/// What must happen on an edge.
#[derive(Default)]
struct EdgeWork {
    transfers: SmallVec<Transfer, 4>,
    /// Phis, with inputs from other variables.
    copies: SmallVec<(Value, Value), 2>,
}

pub(super) fn apply(
    func: &mut Function,
    cx: &PassContext,
    plan: &Plan,
    variables: &Variables,
    frequencies: &Frequencies,
) {
    let insts: Vec<Inst> = func.all_insts().collect();
    let start = func.first_non_phi(func.entry());
    let rewriter = Rewriter { variables, homes: make_homes(func, plan, variables, frequencies) };
    let values = func.params().chain(insts.iter().map(|inst| inst.value()));
    let moving: Vec<(Value, Home)> =
        values.filter_map(|value| Some((value, rewriter.home(value)?))).collect();
    let mut edges = rewriter.edge_work(func, plan, &insts);
    let uses =
        moving.iter().flat_map(|&(value, home)| func.uses(value).map(move |usage| (usage, home)));
    let uses: Vec<(Use, Home)> = uses.filter(|(usage, _)| !func.op(usage.user).is_phi()).collect();

    // Each of these three puts its code behind that of the one before.
    let mut phis: Vec<Inst> = Vec::new();
    for &(value, home) in &moving {
        match func.as_inst(value) {
            Some(phi) if func.op(phi).is_phi() => phis.push(phi),
            inst => {
                let next = inst.and_then(|inst| func.next_inst(inst)).unwrap_or(start);
                home.define(&mut Builder::before(func, next), value, false);
            }
        }
    }
    for transfer in &plan.transfers {
        if let Place::Before(inst) = transfer.place {
            rewriter.transfer(&mut Builder::before(func, inst), transfer);
        }
    }
    for (usage, home) in uses {
        let value = Builder::before(func, usage.user).load(home.ty, home.register);
        func.set_use(usage, value);
    }
    let split: Vec<Block> =
        edges.drain(..).filter_map(|(edge, work)| rewriter.fill_edge(func, edge, &work)).collect();
    phis.into_iter().for_each(|phi| func.remove_inst(phi));

    let registers: Vec<Value> =
        rewriter.homes.values().flatten().map(|home| home.register).collect();
    promote_slots(func, &cx.dominators(func), &registers);
    for block in split {
        if is_forwarder(func, block) {
            bypass(func, block);
        }
    }
}

/// Gives slots to the variables that move. The busiest end up nearest to the stack pointer.
fn make_homes(
    func: &mut Function,
    plan: &Plan,
    variables: &Variables,
    frequencies: &Frequencies,
) -> SecondaryMap<Variable, Option<Home>> {
    // For each variable one of its values, its number of transfers and the cost of its stores.
    let mut traffic: IndexMap<Variable, (Value, usize, f64), FxBuildHasher> = IndexMap::default();
    for &Transfer { place, direction, value } in &plan.transfers {
        let (_, count, stores) = traffic.entry(variables.of(value)).or_insert((value, 0, 0.0));
        *count += 1;
        *stores += match place {
            _ if direction == Direction::Reload => 0.0,
            Place::Before(inst) => SIZE_COST + frequencies.block(func.block_of(inst)),
            Place::On(edge) => SIZE_COST + frequencies.edge(edge),
        };
    }
    traffic.sort_by_cached_key(|_, &(_, count, _)| count);
    let mut homes = SecondaryMap::new();
    for (variable, (value, _, stores)) in traffic {
        let ty = func.ty(value);
        let constant = pinned_constant(func, value);
        let mut new_slot = || func.add_alloca(ty.bytes(), ty.bytes() as u32);
        let memory = match constant {
            Some(constant) => Memory::Constant(constant),
            None if variables.write_frequency[variable] < stores => Memory::AlwaysValid(new_slot()),
            None => Memory::OnDemand(new_slot()),
        };
        homes[variable] = Some(Home { ty, register: new_slot(), memory });
    }
    homes
}

impl Home {
    fn define(self, build: &mut Builder, value: Value, leaves_register: bool) {
        build.store(self.register, value);
        match self.memory {
            Memory::AlwaysValid(slot) => _ = build.store(slot, value),
            Memory::OnDemand(slot) if leaves_register => _ = build.store(slot, value),
            Memory::OnDemand(_) | Memory::Constant(_) => {}
        }
    }
}

impl Rewriter<'_> {
    fn home(&self, value: Value) -> Option<Home> {
        self.homes[self.variables.of(value)]
    }

    fn edge_work(
        &self,
        func: &Function,
        plan: &Plan,
        insts: &[Inst],
    ) -> IndexMap<Edge, EdgeWork, FxBuildHasher> {
        let mut edges: IndexMap<Edge, EdgeWork, FxBuildHasher> = IndexMap::default();
        for transfer in &plan.transfers {
            if let Place::On(edge) = transfer.place {
                edges.entry(edge).or_default().transfers.push(*transfer);
            }
        }
        for phi in insts.iter().copied().filter(|&inst| func.op(inst).is_phi()) {
            for (&edge, &input) in func.preds(func.block_of(phi)).iter().zip(func.operands(phi)) {
                let moves = self.home(phi.value()).or(self.home(input)).is_some();
                if moves && !self.variables.is_passed_on(input, phi.value()) {
                    edges.entry(edge).or_default().copies.push((phi.value(), input));
                }
            }
        }
        edges
    }

    fn transfer(&self, build: &mut Builder, transfer: &Transfer) {
        let Home { ty, register, memory } =
            self.home(transfer.value).expect("what moves has a home");
        let (value, to) = match (transfer.direction, memory) {
            (Direction::Evict, Memory::OnDemand(slot)) => (build.load(ty, register), slot),
            (Direction::Reload, Memory::OnDemand(slot) | Memory::AlwaysValid(slot)) => {
                (build.load(ty, slot), register)
            }
            (Direction::Reload, Memory::Constant(constant)) => {
                (build.insert(Op::Freeze(constant), ty).value(), register)
            }
            _ => return,
        };
        build.store(to, value);
    }

    /// Puts an edge's code in place, and gives the block that was made for it, if any.
    fn fill_edge(&self, func: &mut Function, edge: Edge, work: &EdgeWork) -> Option<Block> {
        let new = (func.edges(edge.from).len() > 1).then(|| func.split_edge(edge));
        let edge = new.map_or(edge, |block| Edge::new(block, 0));
        if let Some(block) = new {
            func.set_cold(
                block,
                func.is_cold(func.preds(block)[0].from) || func.is_cold(func.target(edge)),
            );
        }
        let build = &mut Builder::at_end(func, edge.from);
        for direction in [Direction::Evict, Direction::Reload] {
            let transfers =
                work.transfers.iter().filter(|transfer| transfer.direction == direction);
            transfers.for_each(|transfer| self.transfer(build, transfer));
        }
        // Phis assign at once, so all are read before any is written.
        let mut read = |input: Value| {
            self.home(input).map_or(input, |home| build.load(home.ty, home.register))
        };
        let inputs: SmallVec<Value, 4> =
            work.copies.iter().map(|&(_, input)| read(input)).collect();
        for (&(phi, _), input) in work.copies.iter().zip(inputs) {
            let arrives = |transfer: &Transfer| {
                transfer.direction == Direction::Arrive && transfer.value == phi
            };
            match self.home(phi) {
                Some(home) => home.define(build, input, work.transfers.iter().any(arrives)),
                None => build.func.set_phi_input(build.func.as_inst(phi)?, edge, input),
            }
        }
        new
    }
}
