//! Brings the sets of all functions, and of the channels between them, to rest.
//!
//! A function keeps its sets, so when a channel grows only what depends on it is worked out again.
//! A channel that keeps growing is widened. At rest every set is right, and so is what follows from
//! them, which lets the widened channels shrink again to what their writers really supply.
//!
//! Each round takes all functions that are behind at once, in parallel. Their writes reach the
//! channels afterwards and in order, so threads make no difference.

use std::rc::Rc;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use jib_ir::{Contract, Dominators, Function, Inst, Module, Symbol, Value, largest_first};
use rustc_hash::FxHashMap;

use super::channels::{Channel, Channels, followed_functions};
use super::plan::Plan;
use crate::analysis::Facts;
use crate::analysis::contracts::range_from_outside;
use crate::analysis::predicate_info::PredicateInfo;
use crate::analysis::propagation::{Estimate, Propagation, Subject, ValueSet};

/// Through how many channels in a row a narrower set is passed on.
const NARROWING_ROUNDS: usize = 3;

/// What has been found out about a module.
pub(super) struct Solution {
    /// The edits of each function that gets any.
    pub(super) plans: FxHashMap<Symbol, Plan>,
    pub(super) contracts: FxHashMap<Symbol, Contract>,
}

/// Follows values through a module. A channel is widened once it has grown `patience` times.
pub(super) fn solve(module: &Module, patience: u32, explains: bool) -> Solution {
    let (queue, queued) = Default::default();
    let bodies = module.symbols.keys().map(|_| None).collect();
    let mut solver = Solver { module, channels: Channels::new(module), bodies, queue, queued };
    for func in followed_functions(module) {
        if !solver.channels.enclosed.contains(func.symbol()) {
            solver.reach(func.symbol());
        }
    }
    let widened = solver.grow(patience);
    solver.narrow(widened);
    let bodies = module.symbols.keys().zip(solver.bodies);
    let jobs = bodies.filter_map(|(symbol, body)| Some((size(module, symbol), (symbol, *body?))));
    let plans = largest_first(jobs, |(symbol, Body { info, sets })| {
        let plan = Plan::new(subject(module, symbol, &info), &sets, explains);
        (!plan.is_empty()).then_some((symbol, plan))
    });
    let plans = plans.into_iter().flatten().collect();
    Solution { plans, contracts: solver.channels.contracts() }
}

/// A function that may run.
struct Body {
    info: PredicateInfo,
    sets: Propagation<Estimate>,
}

impl Body {
    fn new(module: &Module, channels: &Channels, symbol: Symbol) -> Self {
        let func = body_of(module, symbol);
        let facts = Facts::new(func, module, Rc::new(Dominators::new(func)));
        let info = PredicateInfo::new(func, facts);
        let mut sets = Propagation::new(subject(module, symbol, &info));
        channels.ports[symbol].outputs.keys().for_each(|&inst| sets.watch(inst));
        Self { info, sets }
    }

    /// Brings the sets up to date, and gives the instructions that may write something new.
    fn settle(&mut self, module: &Module, channels: &Channels, symbol: Symbol) -> Vec<Inst> {
        let subject = subject(module, symbol, &self.info);
        self.sets.settle(subject, &mut |value| match channels.ports[symbol].inputs.get(&value) {
            Some(&channel) => channels.all[channel].set,
            None => Estimate::Bits(range_from_outside(subject.func, module, value)),
        })
    }
}

/// An instruction's operand on its way into a channel.
type Write = (Channel, Inst, Value);

struct Solver<'m> {
    module: &'m Module,
    channels: Channels,
    /// By the index of the symbol.
    bodies: Vec<Option<Box<Body>>>,
    queue: Vec<Symbol>,
    queued: EntitySet<Symbol>,
}

impl Solver<'_> {
    /// Works until no channel grows, and gives those that were widened.
    fn grow(&mut self, patience: u32) -> Vec<Channel> {
        let mut extensions: SecondaryMap<Channel, u32> = SecondaryMap::new();
        while !self.queue.is_empty() {
            for (symbol, writes) in self.settle_queue() {
                // All writers in one function count as one extension.
                let mut grown: Vec<(Channel, Estimate)> = Vec::new();
                for (channel, inst, value) in writes {
                    let old = self.channels.all[channel].set;
                    let new = old.union(&self.supplied(symbol, inst, value));
                    if new != old {
                        self.channels.all[channel].set = new;
                        grown.push((channel, old));
                    }
                }
                grown.sort_by_key(|&(channel, _)| channel);
                grown.dedup_by_key(|&mut (channel, _)| channel);
                for (channel, old) in grown {
                    extensions[channel] += 1;
                    let set = &mut self.channels.all[channel].set;
                    if extensions[channel] > patience {
                        let body = self.bodies[symbol.index()].as_ref().expect("it has just run");
                        *set = body.sets.widened(&old, set);
                    }
                    self.notify(channel);
                }
            }
        }
        self.channels.all.keys().filter(|&channel| extensions[channel] > patience).collect()
    }

    fn narrow(&mut self, mut doubtful: Vec<Channel>) {
        for _ in 0..NARROWING_ROUNDS {
            let narrowed = |&channel: &Channel| {
                let data = &self.channels.all[channel];
                let supplied = data
                    .writers
                    .iter()
                    .map(|&(symbol, inst, value)| self.supplied(symbol, inst, value));
                let set = supplied.fold(data.initial, |all, one| all.union(&one));
                (set != data.set && set.union(&data.set) == data.set).then_some((channel, set))
            };
            for (channel, set) in doubtful.iter().filter_map(narrowed).collect::<Vec<_>>() {
                self.channels.all[channel].set = set;
                self.notify(channel);
            }
            doubtful.clear();
            while !self.queue.is_empty() {
                let writes = self.settle_queue().into_iter().flat_map(|(_, writes)| writes);
                doubtful.extend(writes.map(|(channel, ..)| channel));
            }
            doubtful.sort_unstable();
            doubtful.dedup();
        }
    }

    fn reach(&mut self, symbol: Symbol) {
        if self.bodies[symbol.index()].is_none() && self.queued.insert(symbol) {
            self.queue.push(symbol);
        }
    }

    /// Brings the queued functions up to date, and gives their writes that may supply something new.
    fn settle_queue(&mut self) -> Vec<(Symbol, Vec<Write>)> {
        let (module, channels) = (self.module, &self.channels);
        let jobs = self.queue.drain(..).map(|symbol| {
            self.queued.remove(symbol);
            (size(module, symbol), (symbol, self.bodies[symbol.index()].take()))
        });
        let settled = largest_first(jobs, |(symbol, body)| {
            let mut body = body.unwrap_or_else(|| Body::new(module, channels, symbol).into());
            (symbol, body.settle(module, channels, symbol), body)
        });
        let (mut all_writes, mut callees) = (Vec::new(), Vec::new());
        for (symbol, stirred, body) in settled {
            self.bodies[symbol.index()] = Some(body);
            let func = body_of(module, symbol);
            let mut writes = Vec::new();
            for inst in stirred {
                let outputs = &channels.ports[symbol].outputs[&inst];
                writes.extend(outputs.iter().map(|&(channel, value)| (channel, inst, value)));
                callees.extend(func.direct_callee(inst));
            }
            all_writes.push((symbol, writes));
        }
        callees.into_iter().for_each(|callee| self.reach(callee));
        all_writes
    }

    /// What an instruction of a function writes to a channel.
    fn supplied(&self, symbol: Symbol, inst: Inst, value: Value) -> Estimate {
        let func = body_of(self.module, symbol);
        match self.bodies[symbol.index()].as_deref() {
            Some(Body { info, sets }) if sets.is_reached(func.block_of(inst)) => {
                sets.passed_on(subject(self.module, symbol, info), inst, value)
            }
            _ => Estimate::nothing(func.ty(value)),
        }
    }

    /// Tells a channel's readers that its set has changed.
    fn notify(&mut self, channel: Channel) {
        for &(symbol, value) in &self.channels.all[channel].readers {
            let Some(Body { info, sets }) = self.bodies[symbol.index()].as_deref_mut() else {
                continue;
            };
            sets.unsettle(subject(self.module, symbol, info), value.into());
            if self.queued.insert(symbol) {
                self.queue.push(symbol);
            }
        }
    }
}

fn body_of(module: &Module, symbol: Symbol) -> &Function {
    module.body(symbol).expect("only bodies are followed")
}

fn subject<'a>(module: &'a Module, symbol: Symbol, info: &'a PredicateInfo) -> Subject<'a> {
    Subject { func: body_of(module, symbol), module, info }
}

fn size(module: &Module, symbol: Symbol) -> usize {
    module.body(symbol).map_or(0, Function::inst_count)
}
