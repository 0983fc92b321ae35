//! Runs IR, noticing undefined behaviour. It is the judge of what a pass may do: see [`compare`].
//!
//! ```
//! use jib_ir::interp::{Interpreter, Stop};
//! use jib_ir::{Int, text};
//!
//! let module = text::read(
//!     "define i32 @next(i32 %x) {
//!        call void @jib.check.add(i32 %x, i32 1)
//!        %sum = add nsw i32 %x, 1
//!        ret i32 %sum
//!      }",
//! )?;
//! let next = module.symbols.find("next").unwrap();
//! let mut machine = Interpreter::new(&module);
//! assert_eq!(machine.call(next, &[Some(Int::new(32, 41))]), Ok(vec![Some(Int::new(32, 42))]));
//! assert!(matches!(machine.call(next, &[Some(Int::signed_max(32))]), Err(Stop::Trap(_))));
//! # Ok::<(), text::ReadError>(())
//! ```

mod arithmetic;
mod compare;
mod control;
mod effects;
mod libc;
mod memory;
mod script;
mod varargs;

use std::rc::Rc;

use cranelift_entity::SecondaryMap;

pub use compare::{Agreement, Difference, Trial, compare};
use control::{Frame, Plan};
use memory::{Kind, Memory};

use crate::{Block, Edge, Function, Int, Linkage, Module, Symbol, SymbolKind};

/// The bits of one scalar, or `None` for poison.
pub type Datum = Option<Int>;

/// Why a run ended before its function returned.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    /// A check failed; this is the line that a compiled program prints.
    #[error("{0}")]
    Trap(String),
    /// The program called `exit`, or `main` returned.
    #[error("exit status {0}")]
    Exit(i32),
    /// The program called `abort`, or executed an illegal instruction.
    #[error("aborted")]
    Abort,
    /// The program has no meaning from here on.
    #[error("undefined behaviour: {0}")]
    Undefined(String),
    /// The program needs something that the interpreter lacks.
    #[error("the interpreter lacks {0}")]
    Unsupported(String),
    /// The limit on steps, or on the depth of calls, was reached.
    #[error("out of steps")]
    OutOfSteps,
}

type Result<T> = std::result::Result<T, Stop>;

fn undefined<T>(what: &str) -> Result<T> {
    Err(Stop::Undefined(what.into()))
}

/// The bits of a datum whose being poison is undefined behaviour.
fn defined(datum: Datum, usage: &str) -> Result<Int> {
    datum.ok_or_else(|| Stop::Undefined(format!("{usage} is poison")))
}

fn word(bits: u64) -> Datum {
    Some(Int::from_bits(64, bits.into()))
}

/// How often the parts of one function ran.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    /// The number of calls.
    pub entries: u64,
    edges: SecondaryMap<Block, Vec<u64>>,
}

impl Counts {
    /// How often an edge was taken.
    pub fn edge(&self, edge: Edge) -> u64 {
        self.edges[edge.from].get(edge.index as usize).copied().unwrap_or(0)
    }

    /// How often a block was entered.
    pub fn block(&self, func: &Function, block: Block) -> u64 {
        let calls = if block == func.entry() { self.entries } else { 0 };
        calls + func.preds(block).iter().map(|&edge| self.edge(edge)).sum::<u64>()
    }
}

/// A volatile access, with the first scalar that it moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VolatileAccess {
    /// A read.
    Load(Datum),
    /// A write.
    Store(Datum),
}

/// One run of a program: its memory, its output and its counts.
pub struct Interpreter<'m> {
    /// How many more instructions may run.
    pub steps_left: u64,
    /// The volatile accesses so far, in their order.
    pub volatile_accesses: Vec<VolatileAccess>,
    module: &'m Module,
    memory: Memory,
    addresses: SecondaryMap<Symbol, u64>,
    plans: SecondaryMap<Symbol, Option<Rc<Plan>>>,
    counts: SecondaryMap<Symbol, Counts>,
    frames: Vec<Frame<'m>>,
    /// The values of all frames, one datum for each scalar.
    cells: Vec<Datum>,
    libc: libc::State,
    script: Option<script::Script>,
    /// Whether a `freeze` had to choose a value.
    froze_poison: bool,
}

impl<'m> Interpreter<'m> {
    /// A machine whose variables have their first contents, with no limit on steps.
    pub fn new(module: &'m Module) -> Self {
        let mut machine = Self {
            steps_left: u64::MAX,
            volatile_accesses: Vec::new(),
            module,
            memory: Memory::default(),
            addresses: SecondaryMap::new(),
            plans: SecondaryMap::new(),
            counts: SecondaryMap::new(),
            frames: Vec::new(),
            cells: Vec::new(),
            libc: libc::State::default(),
            script: None,
            froze_poison: false,
        };
        machine.place_symbols();
        machine.start_libc();
        machine
    }

    /// Calls a function; a vector or a pair takes one datum for each member.
    pub fn call(&mut self, function: Symbol, args: &[Datum]) -> Result<Vec<Datum>> {
        self.call_address(self.addresses[function], args)
    }

    /// Runs the constructors, `main` with these arguments after the program's name, and whatever
    /// runs at exit. A normal end is [`Stop::Exit`].
    pub fn run_main(&mut self, args: &[&str]) -> Stop {
        let status = match self.start_main(args) {
            Ok(status) | Err(Stop::Exit(status)) => status,
            Err(stop) => return stop,
        };
        self.run_exit_handlers().err().unwrap_or(Stop::Exit(status & 0xff))
    }

    /// How often the parts of a function have run.
    pub fn counts(&self, function: Symbol) -> &Counts {
        &self.counts[function]
    }

    fn start_main(&mut self, args: &[&str]) -> Result<i32> {
        let main = self.module.symbols.find("main").filter(|&main| self.module.is_defined(main));
        let main = main.ok_or_else(|| Stop::Unsupported("a `main` to run".into()))?;
        let argv = self.memory.allocate(8 * (args.len() as u64 + 2), Kind::Static)?;
        for (index, arg) in (0..).zip(["program"].iter().chain(args)) {
            let text = self.memory.allocate_string(arg.as_bytes(), Kind::Static)?;
            self.memory.store(argv + 8 * index, 8, word(text))?;
        }
        let mut constructors = self.module.constructors.clone();
        constructors.sort_by_key(|constructor| constructor.priority);
        for constructor in constructors {
            self.call(constructor.function, &[])?;
        }
        let (count, environment) = (args.len() as u64 + 1, argv + 8 * (args.len() as u64 + 1));
        match self.call(main, &[word(count), word(argv), word(environment)])?[..] {
            [status] => Ok(defined(status, "the exit status")?.signed() as i32),
            _ => Ok(0),
        }
    }

    fn run_exit_handlers(&mut self) -> Result<()> {
        while let Some(handler) = self.libc.exit_handlers.pop() {
            self.call_address(handler, &[])?;
        }
        let mut destructors = self.module.destructors.clone();
        destructors.sort_by_key(|destructor| destructor.priority);
        destructors.iter().rev().try_for_each(|last| self.call(last.function, &[]).map(drop))
    }

    /// Gives each symbol an object, in the order of the symbols, which passes only ever append to.
    fn place_symbols(&mut self) {
        /// A declaration states only a lower bound on its variable's size.
        const UNKNOWN_SIZE: u64 = 256;
        let module = self.module;
        for (symbol, data) in module.symbols.iter() {
            let (size, kind) = match &data.kind {
                SymbolKind::Variable(v) if v.initializer.is_some() => (v.size, Kind::Static),
                SymbolKind::Variable(variable) => (variable.size.max(UNKNOWN_SIZE), Kind::Static),
                SymbolKind::Function { .. } | SymbolKind::Alias(_) => (0, Kind::Code(symbol)),
            };
            let address = self.memory.allocate(size, kind).unwrap_or(0);
            if module.is_defined(symbol) || data.linkage != Linkage::Weak {
                self.addresses[symbol] = address;
            }
        }
        for (symbol, data) in module.symbols.iter() {
            if let SymbolKind::Alias(target) = data.kind {
                self.addresses[symbol] = self.addresses[module.symbols.resolve(target)];
            }
        }
        for (symbol, variable) in
            module.symbols.iter().filter_map(|(s, d)| Some((s, d.variable()?)))
        {
            let Some(initializer) = &variable.initializer else { continue };
            // A variable too large to allocate is null, so any access to it is reported.
            let address = self.addresses[symbol];
            let _ = self.memory.write(address, &initializer.bytes);
            for relocation in &initializer.relocations {
                let target =
                    self.addresses[relocation.symbol].wrapping_add_signed(relocation.addend);
                let _ = self.memory.store(address + relocation.offset, 8, word(target));
            }
            if variable.constant {
                self.memory.set_kind(address, Kind::Constant);
            }
        }
    }
}
