//! Whether one module does what another did: the same calls with the same arguments and memory,
//! the same output, and the same result or trap. Poison and undefined behaviour may become anything.

use super::script::Event;
use super::{Datum, Interpreter, Stop};
use crate::{Function, Int, Module, Symbol};

/// One way of calling a function.
#[derive(Clone, Debug)]
pub struct Trial {
    /// Decides the arguments, the memory behind them, and what external functions do.
    pub seed: u64,
    /// Replace the first arguments, unless those are pointers.
    pub arguments: Vec<i128>,
    /// How many instructions the original may run.
    pub step_limit: u64,
}

impl Trial {
    /// A trial that a seed decides.
    pub fn seeded(seed: u64) -> Self {
        Self { seed, arguments: Vec::new(), step_limit: 4_000 }
    }
}

/// What a trial without a difference has shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agreement {
    /// Both ran to the same end.
    Same,
    /// They did the same until the original ran out of steps.
    SameSoFar,
    /// Nothing: the original's behaviour is undefined, or depends on what a `freeze` chose.
    Inconclusive,
}

/// How two modules behaved differently.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{call} with seed {seed} behaves differently\n  before: {before}\n  after:  {after}")]
pub struct Difference {
    /// The function and its arguments.
    pub call: String,
    /// The seed of the trial.
    pub seed: u64,
    /// What the original did.
    pub before: String,
    /// What the other did instead.
    pub after: String,
}

struct Behaviour {
    arguments: Vec<Datum>,
    events: Vec<Event>,
    output: Vec<u8>,
    stop: Option<Stop>,
    froze_poison: bool,
}

/// Calls a function in `before`, and in `after`, which passes have made from a clone of it.
pub fn compare(
    before: &Module,
    after: &Module,
    function: Symbol,
    trial: &Trial,
) -> Result<Agreement, Difference> {
    /// A pass may trade one instruction for several, but not for this many.
    const SLOWDOWN: u64 = 16;
    let Some(original) = before.body(function) else { return Ok(Agreement::Inconclusive) };
    let old = observe(before, original, trial, trial.step_limit);
    let is_cut_short = old.stop == Some(Stop::OutOfSteps);
    if matches!(old.stop, Some(Stop::Undefined(_) | Stop::Unsupported(_))) {
        return Ok(Agreement::Inconclusive);
    }
    let new =
        observe(after, original, trial, trial.step_limit * if is_cut_short { 1 } else { SLOWDOWN });
    match first_difference(&old, &new, is_cut_short) {
        None if is_cut_short => Ok(Agreement::SameSoFar),
        None => Ok(Agreement::Same),
        Some(_) if old.froze_poison => Ok(Agreement::Inconclusive),
        Some((did, does)) => Err(Difference {
            call: format!("@{}({})", before.symbols.name(function), show(&old.arguments)),
            seed: trial.seed,
            before: did,
            after: does,
        }),
    }
}

fn observe(module: &Module, original: &Function, trial: &Trial, steps: u64) -> Behaviour {
    let mut machine = Interpreter::new(module);
    machine.steps_left = steps;
    let mut arguments = machine.start_script(original, trial.seed).unwrap_or_default();
    let params = &original.signature().params;
    for ((argument, &given), param) in arguments.iter_mut().zip(&trial.arguments).zip(params) {
        if param.ty.is_int() {
            *argument = Some(Int::new(param.ty.bits(), given));
        }
    }
    let outcome = machine.call(original.symbol(), &arguments);
    if let Ok(results) = &outcome {
        let ty = original.signature().result.ty;
        let is_nan = |index, bits: Int| {
            ty.member(index).is_some_and(|m| m.is_float() && bits.float().is_nan())
        };
        let plain = |(index, datum): (usize, &Datum)| {
            datum.map(|bits| if is_nan(index, bits) { Int::all_ones(bits.width()) } else { bits })
        };
        machine.record_with_memory(
            "return",
            &results.iter().enumerate().map(plain).collect::<Vec<_>>(),
        );
    }
    Behaviour {
        arguments,
        output: machine.stdout().to_vec(),
        events: machine.script.map_or_default(|script| script.events),
        stop: outcome.err(),
        froze_poison: machine.froze_poison,
    }
}

fn first_difference(
    old: &Behaviour,
    new: &Behaviour,
    is_cut_short: bool,
) -> Option<(String, String)> {
    let describe = |run: &Behaviour, index: usize| match (run.events.get(index), &run.stop) {
        (Some(event), _) => format!("event {}: {}({})", index + 1, event.what, show(&event.values)),
        (None, Some(stop)) => stop.to_string(),
        (None, None) => "nothing more".into(),
    };
    for (index, (did, does)) in old.events.iter().zip(&new.events).enumerate() {
        let allows = |(old, new): (&Datum, &Datum)| old.is_none() || old == new;
        if did.what != does.what || !did.values.iter().zip(&does.values).all(allows) {
            return Some((describe(old, index), describe(new, index)));
        }
        if did.memory.is_some() && did.memory != does.memory {
            return Some((
                describe(old, index),
                "the same, but with other contents in memory".into(),
            ));
        }
    }
    let common = old.events.len().min(new.events.len());
    let ends_alike = match is_cut_short {
        true => new.events.len() >= old.events.len() || new.stop == old.stop,
        false => new.events.len() == old.events.len() && new.stop == old.stop,
    };
    if !ends_alike {
        return Some((describe(old, common), describe(new, common)));
    }
    let printed = |run: &Behaviour| format!("printed \"{}\"", run.output.escape_ascii());
    (!is_cut_short && old.output != new.output).then(|| (printed(old), printed(new)))
}

fn show(values: &[Datum]) -> String {
    let show_one = |datum: &Datum| datum.map_or("poison".into(), |bits| format!("{bits:?}"));
    values.iter().map(show_one).collect::<Vec<_>>().join(", ")
}
