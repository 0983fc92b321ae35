//! The runs on which a module must keep its behaviour.

use jib_ir::interp::{Agreement, Trial, compare};
use jib_ir::{Module, Symbol};

use crate::generate::MAIN;

/// How many inputs are tried on each module.
const INPUTS: u64 = 4;

/// A module as it was made, and the inputs on which its behaviour is defined.
pub struct Behaviour {
    original: Module,
    main: Symbol,
    trials: Vec<Trial>,
}

impl Behaviour {
    pub fn of(module: &Module, seed: u64) -> Self {
        let main = module.symbols.find(MAIN).expect("every module has it");
        let trial = |input| Trial { step_limit: 20_000, ..Trial::seeded(seed * INPUTS + input) };
        let is_defined =
            |trial: &Trial| matches!(compare(module, module, main, trial), Ok(Agreement::Same));
        Self {
            original: module.clone(),
            main,
            trials: (0..INPUTS).map(trial).filter(is_defined).collect(),
        }
    }

    pub fn defined_runs(&self) -> usize {
        self.trials.len()
    }

    /// Says how a module that passes have made from the original behaves differently.
    pub fn compare(&self, module: &Module) -> Result<(), String> {
        let run = |trial| compare(&self.original, module, self.main, trial).map(drop);
        self.trials.iter().try_for_each(run).map_err(|difference| difference.to_string())
    }
}
