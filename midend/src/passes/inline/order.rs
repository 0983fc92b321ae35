//! The order in which the inliner takes functions.
//!
//! In a cycle of calls some caller must come before its callee, and can then judge only a rough
//! form of it. With a profile, that lot falls to the calls that hardly run.

use cranelift_entity::{EntityRef, SecondaryMap};
use jib_ir::{Attributes, Function, Module, Symbol};
use petgraph::graph::{DiGraph, NodeIndex};
use rayon::prelude::*;

use crate::analysis::Frequencies;
use crate::analysis::call_graph::{bottom_up_waves, defined_callees, waves_by};
use crate::analyze;

/// A call that runs this many times less often than a hot one does not decide the order.
const WARM_RATIO: u64 = 16;

/// The functions with bodies, in groups that can each be worked on in parallel.
pub(super) fn waves(module: &Module) -> Vec<Vec<Symbol>> {
    let Some(hot_count) = module.hot_count else { return bottom_up_waves(module) };
    let cycle_of = cycles(module);
    let awaited = |func: &Function| {
        let mut callees = defined_callees(module, func.symbol());
        let may_wait = |&callee: &Symbol| {
            cycle_of[callee] == cycle_of[func.symbol()]
                && !module.symbols[callee].attributes.contains(Attributes::ALWAYS_INLINE)
        };
        if func.entry_count.is_some() && callees.iter().any(may_wait) {
            let warm = warm_callees(module, func, hot_count.div_ceil(WARM_RATIO));
            callees.retain(|callee| !may_wait(callee) || warm.binary_search(callee).is_ok());
        }
        (func.symbol(), callees)
    };
    let functions: Vec<&Function> = module.functions().collect();
    let lists: Vec<_> = functions.into_par_iter().map(awaited).collect();
    let mut callees: SecondaryMap<Symbol, Vec<Symbol>> = SecondaryMap::new();
    lists.into_iter().for_each(|(symbol, list)| callees[symbol] = list);
    waves_by(module, |symbol| callees[symbol].clone())
}

/// A number for each function, shared by those that reach each other.
fn cycles(module: &Module) -> SecondaryMap<Symbol, usize> {
    let node = |symbol: Symbol| NodeIndex::new(symbol.index());
    let edges = module.functions().map(Function::symbol).flat_map(|caller| {
        defined_callees(module, caller).into_iter().map(move |callee| (node(caller), node(callee)))
    });
    let components = petgraph::algo::kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges));
    let mut cycle_of = SecondaryMap::new();
    for (number, members) in components.into_iter().enumerate() {
        members.into_iter().for_each(|member| cycle_of[Symbol::new(member.index())] = number);
    }
    cycle_of
}

/// The functions that `func` calls from a block that ran at least `least` times, sorted.
fn warm_callees(module: &Module, func: &Function, least: u64) -> Vec<Symbol> {
    if func.entry_count == Some(0) {
        return Vec::new();
    }
    let frequencies = analyze::<Frequencies>(module, func);
    let warm = func.blocks().filter(|&block| frequencies.count(func, block) >= Some(least));
    let insts = warm.flat_map(|block| func.insts(block));
    let mut callees: Vec<Symbol> = insts.filter_map(|inst| func.direct_callee(inst)).collect();
    callees.sort_unstable();
    callees
}
