//! The ways on which values pass from one function to another.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use jib_ir::{
    Attributes, Contract, Footprint, Function, Inst, Module, Op, Passing, Symbol, Type, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::call_graph::{called_only_by_name, used_outside_code};
use crate::analysis::propagation::{Estimate, ValueSet};

/// A parameter, a function's result, or some pieces of a variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Channel(u32);
entity_impl!(Channel, "channel");

/// Which part of its symbol a channel is.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Param(usize),
    Result,
    Pieces(Footprint),
}

pub(super) struct ChannelData {
    pub(super) symbol: Symbol,
    part: Part,
    /// The values that are there before any instruction has run.
    pub(super) initial: Estimate,
    /// The values that have been found so far.
    pub(super) set: Estimate,
    /// The parameters, calls and loads that get them.
    pub(super) readers: Vec<(Symbol, Value)>,
    /// The calls, returns and stores that supply them, each with its operand.
    pub(super) writers: Vec<(Symbol, Inst, Value)>,
}

/// Where one function meets the channels.
#[derive(Clone, Default)]
pub(super) struct Ports {
    pub(super) inputs: FxHashMap<Value, Channel>,
    pub(super) outputs: FxHashMap<Inst, SmallVec<(Channel, Value), 2>>,
}

/// All channels of a module.
pub(super) struct Channels {
    pub(super) all: PrimaryMap<Channel, ChannelData>,
    pub(super) ports: SecondaryMap<Symbol, Ports>,
    /// The functions that run only when a call that is followed here does.
    pub(super) enclosed: EntitySet<Symbol>,
}

impl Channels {
    pub(super) fn new(module: &Module) -> Self {
        let pinned = used_outside_code(module);
        let enclosed = enclosed_functions(module, &pinned);
        let mut channels = Self { all: PrimaryMap::new(), ports: SecondaryMap::new(), enclosed };
        let mut signatures: SecondaryMap<Symbol, (Vec<Option<Channel>>, Option<Channel>)> =
            SecondaryMap::new();
        for func in followed_functions(module) {
            signatures[func.symbol()] =
                (channels.add_params(func), channels.add_result(module, func));
        }
        for func in followed_functions(module) {
            for inst in func.all_insts() {
                let (Some(callee), Op::Call(call)) = (func.direct_callee(inst), func.op(inst))
                else {
                    continue;
                };
                if module.symbols[callee].signature() != Some(&call.signature) {
                    continue;
                }
                let (params, result) = &signatures[callee];
                if channels.enclosed.contains(callee) {
                    channels.ports[func.symbol()].outputs.entry(inst).or_default();
                }
                for (param, &arg) in params.iter().zip(call.args()) {
                    param.iter().for_each(|&param| channels.add_writer(param, func, inst, arg));
                }
                result.iter().for_each(|&result| channels.add_reader(result, func, inst.value()));
            }
        }
        channels.add_variables(module, &pinned);
        channels
    }

    fn add_params(&mut self, func: &Function) -> Vec<Option<Channel>> {
        if !self.enclosed.contains(func.symbol()) {
            return Vec::new();
        }
        let add = |(position, param): (usize, Value)| {
            let passing = func.signature().params[position].passing;
            let is_same_value = !passing.is_by_value() && passing != Passing::ResultAddress;
            (is_same_value && is_carried(func.ty(param)) && func.use_count(param) > 0).then(|| {
                let channel = self.add(
                    func.symbol(),
                    Part::Param(position),
                    Estimate::nothing(func.ty(param)),
                );
                self.add_reader(channel, func, param);
                channel
            })
        };
        func.params().enumerate().map(add).collect()
    }

    fn add_result(&mut self, module: &Module, func: &Function) -> Option<Channel> {
        let (data, ty) = (&module.symbols[func.symbol()], func.signature().result.ty);
        let is_final = data.is_final()
            && !data.attributes.intersects(Attributes::LIBRARY | Attributes::RETURNS_TWICE);
        let channel = (is_final && is_carried(ty))
            .then(|| self.add(func.symbol(), Part::Result, Estimate::nothing(ty)))?;
        for inst in func.blocks().map(|block| func.terminator(block)) {
            if let Op::Return(Some(result)) = *func.op(inst) {
                self.add_writer(channel, func, inst, result);
            }
        }
        Some(channel)
    }

    pub(super) fn add(&mut self, symbol: Symbol, part: Part, initial: Estimate) -> Channel {
        let (readers, writers) = Default::default();
        self.all.push(ChannelData { symbol, part, initial, set: initial, readers, writers })
    }

    pub(super) fn add_reader(&mut self, channel: Channel, func: &Function, value: Value) {
        self.all[channel].readers.push((func.symbol(), value));
        self.ports[func.symbol()].inputs.insert(value, channel);
    }

    pub(super) fn add_writer(
        &mut self,
        channel: Channel,
        func: &Function,
        inst: Inst,
        value: Value,
    ) {
        self.all[channel].writers.push((func.symbol(), inst, value));
        self.ports[func.symbol()].outputs.entry(inst).or_default().push((channel, value));
    }

    /// What the sets of the channels say about their symbols.
    pub(super) fn contracts(&self) -> FxHashMap<Symbol, Contract> {
        let mut contracts: FxHashMap<Symbol, Contract> = FxHashMap::default();
        for channel in self.all.values() {
            let Some(values) = channel.set.range().as_intervals() else { continue };
            let contract = contracts.entry(channel.symbol).or_default();
            match channel.part {
                Part::Param(position) => {
                    contract.params.resize(position, None);
                    contract.params.push(Some(values));
                }
                Part::Result => contract.result = Some(values),
                Part::Pieces(pieces) => contract.contents.push((pieces, values)),
            }
        }
        contracts
    }
}

/// Whether values of a type are followed.
pub(super) fn is_carried(ty: Type) -> bool {
    Estimate::describes(ty) && ty != Type::I128
}

/// Whether a function's graph shows all that it does.
pub(super) fn is_followed(module: &Module, func: &Function) -> bool {
    !module.symbols[func.symbol()].attributes.contains(Attributes::CALLS_RETURNS_TWICE)
}

pub(super) fn followed_functions(module: &Module) -> impl Iterator<Item = &Function> {
    module.functions().filter(|func| is_followed(module, func))
}

/// The functions that are followed, and that only such functions call, by name.
pub(super) fn enclosed_functions(module: &Module, pinned: &EntitySet<Symbol>) -> EntitySet<Symbol> {
    let mut enclosed = called_only_by_name(module, pinned);
    for func in module.functions().filter(|func| !is_followed(module, func)) {
        for symbol in func.used_symbols().chain([func.symbol()]) {
            enclosed.remove(symbol);
        }
    }
    enclosed
}
