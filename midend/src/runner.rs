//! Runs passes, on all threads, and does their timing and verifying for them.

use std::sync::atomic::AtomicU64;
use std::time::Instant;

use jib_ir::{Attributes, Blame, Function, Module, Symbol, largest_first};

use crate::passes::{Pass, Run};
use crate::{Log, Observer, Options, PassContext};

/// Fewer removed instructions than this are not worth a renumbering.
const MIN_WASTE: usize = 64;

/// Applies passes to modules and collects what they report.
pub struct Runner<'a> {
    /// The settings.
    pub options: &'a Options,
    /// What has been reported so far.
    pub log: Log,
    /// Sees each function after each pass.
    pub observer: Option<Observer<'a>>,
    rewrites: AtomicU64,
    pub(crate) module_pass: &'static str,
}

impl<'a> Runner<'a> {
    /// A runner with an empty log.
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            log: Log::default(),
            observer: None,
            rewrites: AtomicU64::new(0),
            module_pass: "",
        }
    }

    /// Runs passes in order. Neighbouring function passes take each function in one go.
    pub fn run(&mut self, module: &mut Module, passes: &[&Pass]) {
        let is_local = |pass: &Pass| matches!(pass.run, Run::Function(_));
        for group in passes.chunk_by(|a, b| is_local(a) && is_local(b)) {
            match group[0].run {
                Run::Function(_) => {
                    let all: Vec<Symbol> = module.functions().map(Function::symbol).collect();
                    self.edit_functions(module, &all, |func, cx| {
                        cx.run(func, group);
                        // All bodies now wait in memory at once.
                        if func.removed_count() > MIN_WASTE {
                            func.compact();
                        }
                    });
                }
                Run::Module(run) if self.options.enables(group[0]) => {
                    let start = Instant::now();
                    self.module_pass = group[0].name;
                    Blame::during(self.module_pass, None, || {
                        self.watch(group[0].name, module, run)
                    });
                    self.log.stats_of(group[0].name).time += start.elapsed();
                }
                Run::Module(_) => {}
            }
        }
    }

    /// Counts a rewrite of the module pass that is running.
    pub(crate) fn count(&mut self, event: &'static str) {
        self.log.stats_of(self.module_pass).count(event, 1);
    }

    /// Takes these bodies out of the module, edits them in parallel and puts them back. Bodies
    /// that must not be optimised are skipped; the results of the others come back in order.
    pub(crate) fn edit_functions<T: Send>(
        &mut self,
        module: &mut Module,
        symbols: &[Symbol],
        edit: impl Fn(&mut Function, &mut PassContext) -> T + Sync,
    ) -> Vec<(Symbol, T)> {
        let mut bodies: Vec<Function> = Vec::with_capacity(symbols.len());
        for &symbol in symbols {
            if !module.symbols[symbol].attributes.contains(Attributes::CALLS_RETURNS_TWICE) {
                bodies.extend(module.take_body(symbol));
            }
        }
        let edit_one = |func: &mut Function| {
            let mut cx = PassContext::new(module, self.options, func.symbol(), &self.rewrites);
            (cx.pass, cx.observer) = (self.module_pass, self.observer);
            cx.shown_version = func.version();
            let name = module.symbols.name(func.symbol());
            let result = Blame::during(cx.pass, Some(name), || edit(func, &mut cx));
            (result, cx.log)
        };
        let outcomes: Vec<(T, Log)> = match self.options.rewrite_limit {
            Some(_) => bodies.iter_mut().map(edit_one).collect(),
            None => {
                let jobs = bodies.iter_mut().map(|func| (func.inst_count(), func));
                largest_first(jobs, edit_one)
            }
        };
        let mut results = Vec::with_capacity(bodies.len());
        for (func, (result, log)) in bodies.into_iter().zip(outcomes) {
            results.push((func.symbol(), result));
            module.define(func);
            self.log.append(log);
        }
        results
    }
}

impl Options {
    fn enables(&self, pass: &Pass) -> bool {
        !self.disabled.iter().any(|name| name == pass.name)
    }
}

impl PassContext<'_> {
    /// Runs function passes in order. Each starts on a function without unreachable blocks, and
    /// no value or block keeps its number from one to the next.
    pub(crate) fn run(&mut self, func: &mut Function, passes: &[&Pass]) {
        let outer = self.pass;
        self.show_progress(func);
        for pass in passes.iter().filter(|pass| self.options.enables(pass)) {
            let Run::Function(run) = pass.run else { panic!("{} is no function pass", pass.name) };
            if self.analyses.settled.contains(&(pass.name, func.version())) {
                continue;
            }
            let start = self.options.time_passes.then(Instant::now);
            self.pass = pass.name;
            Blame::during(pass.name, Some(self.module.symbols.name(func.symbol())), || {
                self.tidy(func);
                self.watch(func, run);
            });
            if pass.is_idempotent {
                self.analyses.settled.retain(|&(_, version)| version == func.version());
                self.analyses.settled.push((pass.name, func.version()));
            }
            if let Some(start) = start {
                self.log.stats_of(pass.name).time += start.elapsed();
            }
        }
        self.tidy(func);
        (self.pass, self.shown_version) = (outer, func.version());
    }

    /// Runs passes, and then the follow-ups if the first ones asked for any rewrite, which it says.
    pub(crate) fn run_then(
        &mut self,
        func: &mut Function,
        passes: &[&Pass],
        follow_ups: &[&Pass],
    ) -> bool {
        let before = self.permits;
        self.run(func, passes);
        let has_rewritten = self.permits != before;
        if has_rewritten {
            self.run(func, follow_ups);
        }
        has_rewritten
    }

    fn tidy(&mut self, func: &mut Function) {
        // Side tables are as large as the numbering, so renumber once much of it is unused.
        if func.removed_count() > func.inst_count() / 2 + MIN_WASTE {
            func.compact();
        } else if self.analyses.pruned_at != Some(func.cfg_version()) {
            func.remove_unreachable_blocks();
        }
        self.analyses.pruned_at = Some(func.cfg_version());
    }
}
