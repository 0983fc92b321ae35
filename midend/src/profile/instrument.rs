//! Adds counters to a module, and the record through which the runtime finds them.
//!
//! The runtime maps the profile over the counters, so a count is in the file as soon as it is made.
//! Until [`lower_counts`](super::lower_counts) a count is an [`Intrinsic::Count`], which passes keep but need not fear.

use std::sync::Arc;

use jib_ir::{
    Arch, Attributes, BinOp, Builder, Edge, Function, Initializer, Inst, Intrinsic, Linkage,
    Module, Op, Relocation, Signature, Structor, Symbol, SymbolData, SymbolKind, Type, Value,
    Variable, Visibility,
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::placement::{Escapes, Point, place_counters};
use super::shape::Shape;
use super::values::{self, SLOT_SIZE};
use super::{flow, format};
use crate::analysis::{Cycle, Cycles};
use crate::analyze;

/// A loop keeps no more counts than this in registers.
const MAX_LOCAL_COUNTERS: usize = 4;
/// Each exit of such a loop gets code for each of them.
const MAX_EXITS: usize = 6;

/// How to instrument.
#[derive(Clone, Debug)]
pub struct Instrumentation {
    /// Where the program writes its profile, unless `JIB_PROFILE_FILE` says otherwise.
    pub path: Vec<u8>,
    /// Whether threads may run the code, even if the module itself starts none.
    pub is_threaded: bool,
}

/// What one function gets.
struct Plan {
    function: Symbol,
    shape: Shape,
    arcs: Vec<flow::Arc>,
    points: Vec<Point>,
    loops: Vec<CountingLoop>,
}

/// An innermost loop without calls, which counts in registers and reports when it ends. Only a
/// trap or a signal can end it otherwise.
struct CountingLoop {
    /// Indices into the plan's points.
    counters: Vec<usize>,
    entries: Vec<Edge>,
    exits: Vec<Edge>,
}

/// Instruments a module that no pass has touched.
pub fn instrument(module: &mut Module, settings: &Instrumentation) {
    let plans = plan_all(module);
    if plans.is_empty() {
        return;
    }
    let starts_threads =
        ["pthread_create", "thrd_create"].iter().any(|name| module.symbols.find(name).is_some());
    let count = Intrinsic::Count { atomic: settings.is_threaded || starts_threads };
    let targets = values::address_taken(module);
    let size = 8 * plans
        .iter()
        .map(|plan| format::counter_words(&plan.shape.outline, &plan.arcs))
        .sum::<u64>();
    // The counters have their pages to themselves, whatever size the kernel makes those.
    let page: u32 = if module.arch == Arch::X86_64 { 4096 } else { 65536 };
    let counters = add_variable(
        module,
        "counters",
        size.next_multiple_of(page.into()),
        page,
        Initializer::default(),
    );
    let vote = runtime_function(module, "__jib_profile_vote", 2);
    module.symbols[vote.0].attributes |= Attributes::ARGUMENT_MEMORY | Attributes::WILL_RETURN;

    let mut first_word = 0;
    for plan in &plans {
        let func = module.body_mut(plan.function).expect("the plan is for a body");
        let counters = func.address_of(counters);
        first_word = plan.apply(func, counters, first_word, count, &vote);
    }
    let descriptor =
        format::describe(plans.iter().map(|plan| (&plan.shape.outline, &plan.arcs[..])));
    register(module, (counters, size), descriptor, &targets, &settings.path);
}

fn plan_all(module: &Module) -> Vec<Plan> {
    let escapes = Escapes::of(module);
    let plan = |func: &Function| {
        let shape = Shape::of(module, func);
        let (arcs, points) = place_counters(func, &shape, &analyze(module, func), &escapes);
        let loops = counting_loops(func, &Cycles::new(func), &points);
        Plan { function: func.symbol(), shape, arcs, points, loops }
    };
    module.functions().collect::<Vec<_>>().into_par_iter().map(plan).collect()
}

fn counting_loops(func: &Function, cycles: &Cycles, points: &[Point]) -> Vec<CountingLoop> {
    let mut inside: FxHashMap<Cycle, Vec<usize>> = FxHashMap::default();
    for (index, &point) in points.iter().enumerate() {
        if let Point::Edge(edge) = point
            && let Some(cycle) = cycles.innermost(edge.from)
            && cycles.contains(cycle, func.target(edge))
        {
            inside.entry(cycle).or_default().push(index);
        }
    }
    let is_quiet =
        |inst: Inst| !func.op(inst).is_observable() || matches!(func.op(inst), Op::Check(..));
    let innermost = cycles.inner_to_outer().filter(|&cycle| cycles.children(cycle).is_empty());
    let counting_loop = |cycle| {
        let counters =
            inside.remove(&cycle).filter(|counters| counters.len() <= MAX_LOCAL_COUNTERS)?;
        let exits: Vec<Edge> = cycles.exit_edges(func, cycle).collect();
        let mut insts = cycles.blocks(cycle).iter().flat_map(|&block| func.insts(block));
        ((1..=MAX_EXITS).contains(&exits.len()) && insts.all(is_quiet)).then(|| CountingLoop {
            counters,
            entries: cycles.entry_edges(func, cycle).collect(),
            exits,
        })
    };
    innermost.filter_map(counting_loop).collect()
}

impl Plan {
    /// Uses the counters from `first_word` on, and gives the first that it does not use.
    fn apply(
        &self,
        func: &mut Function,
        counters: Value,
        first_word: u64,
        count: Intrinsic,
        vote: &Callee,
    ) -> u64 {
        let add = |builder: &mut Builder, counter: usize, amount: Value| {
            let index = builder.int(Type::I64, (first_word + counter as u64).into());
            builder.intrinsic(count, &[counters, index, amount], Type::Void);
        };
        let (zero, one) = (func.int(Type::I64, 0), func.int(Type::I64, 1));
        let mut slots: Vec<Option<Value>> = vec![None; self.points.len()];
        for CountingLoop { counters, entries, exits } in &self.loops {
            for &counter in counters {
                let slot = *slots[counter].insert(func.add_alloca(8, 8));
                for &edge in entries {
                    builder_at(func, Point::Edge(edge)).store(slot, zero);
                }
                for &edge in exits {
                    let mut builder = builder_at(func, Point::Edge(edge));
                    let total = builder.load(Type::I64, slot);
                    add(&mut builder, counter, total);
                }
            }
        }
        for (counter, (&point, slot)) in self.points.iter().zip(slots).enumerate() {
            let mut builder = builder_at(func, point);
            if let Some(slot) = slot {
                let so_far = builder.load(Type::I64, slot);
                let total = builder.binary(BinOp::Add, so_far, one);
                builder.store(slot, total);
            } else {
                add(&mut builder, counter, one);
            }
        }
        let mut offset = 8 * (first_word + self.points.len() as u64);
        for site in &self.shape.sites {
            site.watch(func, counters, offset, &|builder, args| call(builder, vote, &args));
            offset += SLOT_SIZE * u64::from(site.slots());
        }
        offset / 8
    }
}

/// Builds code that runs exactly when control passes a point.
fn builder_at(func: &mut Function, point: Point) -> Builder<'_> {
    let next = match point {
        Point::Entry => {
            let is_code = |&inst: &Inst| !matches!(func.op(inst), Op::Alloca { .. });
            func.insts(func.entry()).find(is_code).expect("a block has a terminator")
        }
        Point::Return(block) => func.terminator(block),
        Point::Edge(edge) if func.edges(edge.from).len() == 1 => func.terminator(edge.from),
        Point::Edge(edge) => {
            let target = func.target(edge);
            let own = if func.preds(target).len() == 1 { target } else { func.split_edge(edge) };
            func.first_non_phi(own)
        }
    };
    Builder::before(func, next)
}

/// Adds the runtime's `struct unit`, and a constructor that hands it over.
fn register(
    module: &mut Module,
    (counters, size): (Symbol, u64),
    descriptor: Vec<u8>,
    targets: &[Symbol],
    path: &[u8],
) {
    let mut table = Record::default();
    for &target in targets {
        table.address(target).word(values::identity(module, target));
    }
    let (length, hash) = (descriptor.len() as u64, format::hash(&descriptor));
    let mut unit = Record::default();
    unit.word(0).word(hash).word(length).word(size).word(targets.len() as u64).address(counters);
    unit.address(Record::of(descriptor).finish(module, "descriptor"));
    unit.address(table.finish(module, "targets"));
    unit.address(Record::of([path, &[0]].concat()).finish(module, "path"));
    let unit = unit.finish(module, "unit");

    let add = runtime_function(module, "__jib_profile_add", 1);
    let signature = Arc::new(Signature::new(&[], Type::Void));
    let function = module
        .symbols
        .add("__jib_profile.register", SymbolData::function(signature.clone(), Linkage::Internal));
    let mut func = Function::new(function, signature);
    let (entry, unit) = (func.entry(), func.address_of(unit));
    let mut builder = Builder::at_end(&mut func, entry);
    call(&mut builder, &add, &[unit]);
    builder.ret(None);
    module.define(func);
    module.constructors.push(Structor { function, priority: 0 });
}

/// The contents of a variable, in the making.
#[derive(Default)]
struct Record(Initializer);

impl Record {
    fn of(bytes: Vec<u8>) -> Self {
        Self(Initializer { bytes, relocations: Vec::new() })
    }

    fn word(&mut self, word: u64) -> &mut Self {
        self.0.bytes.extend(word.to_le_bytes());
        self
    }

    fn address(&mut self, symbol: Symbol) -> &mut Self {
        self.0.relocations.push(Relocation {
            offset: self.0.bytes.len() as u64,
            symbol,
            addend: 0,
        });
        self.word(0)
    }

    fn finish(self, module: &mut Module, name: &str) -> Symbol {
        add_variable(module, name, self.0.bytes.len() as u64, 8, self.0)
    }
}

fn add_variable(
    module: &mut Module,
    name: &str,
    size: u64,
    align: u32,
    contents: Initializer,
) -> Symbol {
    let variable =
        Variable { size, align, constant: false, thread_local: false, initializer: Some(contents) };
    let data = SymbolData::new(SymbolKind::Variable(variable), Linkage::Internal);
    module
        .symbols
        .add(&format!("__jib_profile.{name}"), SymbolData { attributes: Attributes::USED, ..data })
}

/// A function of the runtime, which takes pointers and gives nothing.
type Callee = (Symbol, Arc<Signature>);

fn runtime_function(module: &mut Module, name: &str, params: usize) -> Callee {
    let signature = Arc::new(Signature::new(&vec![Type::PTR; params], Type::Void));
    let data = SymbolData {
        visibility: Visibility::Hidden,
        ..SymbolData::function(signature.clone(), Linkage::External)
    };
    (module.symbols.find(name).unwrap_or_else(|| module.symbols.add(name, data)), signature)
}

fn call(builder: &mut Builder, (function, signature): &Callee, args: &[Value]) {
    let callee = builder.func.address_of(*function);
    builder.call(callee, signature.clone(), args);
}
