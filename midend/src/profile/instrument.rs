//! Adds counters to a module, and the record through which the runtime finds them.
//!
//! The runtime maps the profile over the counters, so a count is in the file as soon as it is made.
//! Until [`lower_counts`](super::lower_counts) a count is a [`jib_ir::Intrinsic::Count`], which
//! passes keep but need not fear.

use std::sync::Arc;

use jib_ir::{
    Arch, Attributes, Builder, Counted, Function, Initializer, Linkage, Module, Relocation,
    Signature, Structor, Symbol, SymbolData, SymbolKind, Type, Value, Variable, Visibility,
};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::counter::Counter;
use super::placement::{Escapes, Point, place_counters};
use super::shape::Shape;
use super::values::{self, SLOT_WORDS};
use super::{flow, format};
use crate::analyze;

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
}

/// Instruments a module that no pass has touched.
pub fn instrument(module: &mut Module, settings: &Instrumentation) {
    let plans = plan_all(module);
    if plans.is_empty() {
        return;
    }
    let starts_threads =
        ["pthread_create", "thrd_create"].iter().any(|name| module.symbols.find(name).is_some());
    let atomic = settings.is_threaded || starts_threads;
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
        first_word = plan.apply(func, counters, first_word, atomic, &vote);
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
        Plan { function: func.symbol(), shape, arcs, points }
    };
    module.functions().collect::<Vec<_>>().into_par_iter().map(plan).collect()
}

impl Plan {
    /// Uses the counters from `first_word` on, and gives the first that it does not use.
    fn apply(
        &self,
        func: &mut Function,
        counters: Value,
        first_word: u64,
        atomic: bool,
        vote: &Callee,
    ) -> u64 {
        let one = func.int(Type::I64, 1);
        let mut words = first_word..;
        for (&point, word) in self.points.iter().zip(&mut words) {
            let of = if matches!(point, Point::Entry) { Counted::Calls } else { Counted::Edges };
            let place = SmallVec::from([counters, func.int(Type::I64, word.into())]);
            Counter { of, atomic, place }.add(&mut point.builder(func), one);
        }
        self.shape.sites.iter().fold(words.start, |word, site| {
            site.watch(func, counters, word, &|builder, args| call(builder, vote, &args));
            word + SLOT_WORDS * u64::from(site.slots())
        })
    }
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
