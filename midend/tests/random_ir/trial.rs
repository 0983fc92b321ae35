//! Runs passes on one random module, and narrows a failure down to one rewrite.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, Mutex};

use jib_ir::text::{self, Style};
use jib_ir::{Arch, Blame, Function, Module, verify};
use jib_midend::{Options, Pass, Remark, Runner, VectorUnit, optimize};

use crate::generate;
use crate::judge::Behaviour;

/// No pass makes more rewrites than this in a random module.
const MAX_REWRITES: u64 = 1 << 14;

/// Limits under which rare rewrites become common.
const EAGER: &[(&str, u32)] = &[
    ("if-conversion-miss-cost", 1000),
    ("loop-unroll-partial-size", 400),
    ("loop-unroll-partial-rounds", 1),
];

/// How often each pass has made each kind of rewrite, which shows what the generator reaches.
pub static REWRITES: Mutex<BTreeMap<(&str, &str), u64>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy)]
pub enum Step {
    Pass(&'static Pass),
    Pipeline,
}

impl Step {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass(pass) => pass.name,
            Self::Pipeline => "O2",
        }
    }
}

/// A module on its way through passes, with the behaviour that it must keep.
#[derive(Clone)]
pub struct Subject {
    seed: u64,
    module: Module,
    behaviour: Arc<Behaviour>,
}

/// A step that broke a module.
pub struct Failure {
    pub seed: u64,
    pub step: Step,
    input: Box<Subject>,
}

impl Subject {
    pub fn new(seed: u64) -> Self {
        let module = generate::module(seed);
        check_form(&module).unwrap_or_else(|error| panic!("seed {seed} is made wrongly: {error}"));
        Self { seed, behaviour: Arc::new(Behaviour::of(&module, seed)), module }
    }

    pub fn defined_runs(&self) -> usize {
        self.behaviour.defined_runs()
    }

    /// Runs steps in order, and judges the module after each.
    pub fn apply(&mut self, steps: &[Step]) -> Result<(), Failure> {
        for &step in steps {
            match self.attempt(step, None).0 {
                Ok(module) => self.module = module,
                Err(_) => {
                    return Err(Failure { seed: self.seed, step, input: Box::new(self.clone()) });
                }
            }
        }
        Ok(())
    }

    /// The module after a step, or what is wrong with it; and the last rewrite under a limit.
    fn attempt(
        &self,
        step: Step,
        rewrite_limit: Option<u64>,
    ) -> (Result<Module, String>, Option<Remark>) {
        let vectors = match self.module.arch {
            Arch::Aarch64 => VectorUnit::Neon,
            Arch::X86_64 if self.seed.is_multiple_of(4) => VectorUnit::Sse2,
            Arch::X86_64 => VectorUnit::Sse4,
        };
        let eager = EAGER.iter().filter(|_| self.seed.is_multiple_of(3));
        let options = Options {
            thresholds: eager.map(|&(name, value)| (name.into(), value)).collect(),
            verify_each: true,
            remarks: true,
            rewrite_limit,
            vectors,
            ..Options::default()
        };
        let (mut module, mut runner) = (self.module.clone(), Runner::new(&options));
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            match step {
                Step::Pass(pass) => runner.run(&mut module, &[pass]),
                Step::Pipeline => optimize(&mut module, &mut runner),
            }
            check_form(&module)?;
            if is_unchanged(&self.module, &module) {
                Ok(())
            } else {
                self.behaviour.compare(&module)
            }
        }));
        let outcome = outcome.unwrap_or_else(|payload| {
            Err(payload
                .downcast_ref::<Blame>()
                .map_or("a panic".into(), |blame| format!("a panic {blame}")))
        });
        let mut rewrites = REWRITES.lock().expect("nothing panics under the lock");
        for stats in &runner.log.stats {
            for &(event, count) in &stats.events {
                *rewrites.entry((stats.pass, event)).or_default() += count;
            }
        }
        (outcome.map(|()| module), runner.log.last_rewrite)
    }
}

fn check_form(module: &Module) -> Result<(), String> {
    module
        .functions()
        .try_for_each(|func| verify(func).map_err(|error| format!("invalid IR: {}", error.message)))
}

fn is_unchanged(before: &Module, after: &Module) -> bool {
    let shape = |func: &Function| (func.symbol(), func.version(), func.inst_count());
    before.functions().map(shape).eq(after.functions().map(shape))
        && before.symbols.iter().eq(after.symbols.iter())
}

impl Failure {
    /// The number of instructions in the input.
    pub fn size(&self) -> usize {
        self.input.module.inst_count()
    }

    /// Says what is wrong, blames a rewrite, and writes the input to a file.
    pub fn report(&self) -> String {
        let (name, attempt) = (self.step.name(), |limit| self.input.attempt(self.step, limit));
        let limits: Vec<u64> = (0..MAX_REWRITES).collect();
        let limit = limits.partition_point(|&limit| attempt(Some(limit)).0.is_ok()) as u64;
        let (outcome, rewrite) = attempt(Some(limit));
        let error = outcome.err().unwrap_or_else(|| "it fails only without a rewrite limit".into());
        let rewrite = rewrite.map_or_default(|remark| {
            format!(
                " ({}: {} at {}:{})",
                remark.pass,
                remark.event.name(),
                remark.loc.line,
                remark.loc.column
            )
        });
        let path =
            Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("random-{name}-{}.ll", self.seed));
        std::fs::write(&path, text::print(&self.input.module, Style::Brief))
            .expect("the input is saved");
        format!(
            "{name}, seed {}: {error}\nfrom rewrite {limit} on{rewrite}, on {}",
            self.seed,
            path.display()
        )
    }
}
