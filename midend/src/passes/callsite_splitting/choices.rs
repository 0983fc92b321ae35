//! Splits a call on an operand that is one of a few constants, if the callee would gain by them.
//!
//! ```text
//! base = hex ? 16 : 10;           base = hex ? 16 : 10;
//! ...                       =>    ...
//! put_digits(n, base);            if (base == 16) put_digits(n, 16); else put_digits(n, 10);
//! ```
//!
//! Nothing but the call is copied, so the choice may lie any distance before it. Each copy stands
//! behind a test for its constant, except the last, for which no other value is left. The operand
//! is frozen first, since passing poison was harmless and testing it is not.

use cranelift_entity::SecondaryMap;
use jib_ir::{Builder, Const, Function, Inst, Module, Op, Symbol};
use rayon::prelude::*;

use super::WAYS;
use super::constants::{Source, sources};
use crate::analysis::Frequencies;
use crate::passes::inline::gain::{self, Appraisal};
use crate::transform::{Variants, set_shares};
use crate::{Event, PassContext, Runner};

/// A call with an operand that is worth knowing.
#[derive(Clone)]
struct Choice {
    call: Inst,
    operand: usize,
    sources: Vec<Source>,
    /// The different constants, and whether the callee gains by each.
    constants: Vec<(Const, bool)>,
}

/// One constant of a choice.
struct Case {
    constant: Const,
    gains: bool,
    /// How often it is passed, relative to the others.
    share: f64,
}

pub(super) fn split_all(module: &mut Module, runner: &mut Runner) {
    let bodies: Vec<&Function> =
        module.functions().filter(|func| func.entry_count != Some(0)).collect();
    let find_in = |func: &Function| -> Vec<Choice> {
        func.all_insts().filter_map(|inst| find(func, module, inst)).collect()
    };
    let found: Vec<_> = bodies.par_iter().map(|func| (func.symbol(), find_in(func))).collect();
    let mut choices: SecondaryMap<Symbol, Vec<Choice>> = SecondaryMap::new();
    let mut callers = Vec::new();
    for (caller, own) in found.into_iter().filter(|(_, own)| !own.is_empty()) {
        callers.push(caller);
        choices[caller] = own;
    }
    runner.edit_functions(module, &callers, |func, cx| {
        split_calls(func, cx, &choices[func.symbol()]);
    });
}

/// The first operand of a call that is one of a few constants, and worth knowing.
fn find(func: &Function, module: &Module, call: Inst) -> Option<Choice> {
    let Op::Call(details) = func.op(call) else { return None };
    let variables = details.operands.iter().enumerate();
    variables.filter(|&(_, &value)| func.as_const(value).is_none()).find_map(|(operand, &value)| {
        let sources = sources(func, module, value)?;
        let mut constants: Vec<Const> = Vec::new();
        for source in &sources {
            if !constants.contains(&source.constant) {
                constants.push(source.constant);
            }
        }
        (constants.len() > 1).then_some(())?;
        let gains = gains(func, module, call, operand, &constants)?;
        let is_worthwhile = gains.contains(&true);
        let constants = constants.into_iter().zip(gains).collect();
        is_worthwhile.then_some(Choice { call, operand, sources, constants })
    })
}

/// For each of an operand's constants, whether it would make the call much cheaper.
fn gains(
    func: &Function,
    module: &Module,
    call: Inst,
    operand: usize,
    constants: &[Const],
) -> Option<Vec<bool>> {
    let Some(position) = operand.checked_sub(1) else {
        let has_body = |constant: &Const| match *constant {
            Const::Symbol(callee) => module.body(callee).is_some(),
            Const::Bits(_) | Const::Poison => false,
        };
        return Some(constants.iter().map(has_body).collect());
    };
    let (body, mut passed) = gain::passed_constants(func, module, call)?;
    let appraisal = Appraisal::of(body, module)?;
    let before = appraisal.saving(&passed);
    let gains = |&constant: &Const| {
        passed[position] = Some(constant);
        appraisal.is_hot(body.entry_count) && appraisal.is_much(appraisal.saving(&passed) - before)
    };
    Some(constants.iter().map(gains).collect())
}

fn split_calls(func: &mut Function, cx: &mut PassContext, choices: &[Choice]) {
    let (frequencies, limit) = (cx.frequencies(func), cx.threshold(WAYS) as usize);
    let plans: Vec<(&Choice, Vec<Case>)> = (choices.iter())
        .filter_map(|choice| Some((choice, cases(func, &frequencies, choice, limit)?)))
        .collect();
    // Last first, so that splitting a block at each call moves each instruction only once.
    for (choice, cases) in plans.into_iter().rev() {
        let explain = || match func.direct_callee(choice.call) {
            Some(callee) => {
                let name = cx.module.symbols.name(callee);
                format!("'{name}' is passed one of {} constants", cases.len())
            }
            None => format!("the call goes to one of {} functions", cases.len()),
        };
        if cx.permit_because(Event::Split, func.loc(choice.call), explain) {
            split(func, choice, &cases);
        }
    }
}

/// A choice's constants, those that get a copy first and by their shares, if the split pays.
fn cases(
    func: &Function,
    frequencies: &Frequencies,
    choice: &Choice,
    limit: usize,
) -> Option<Vec<Case>> {
    let block = func.block_of(choice.call);
    // A call that becomes direct saves little each time, while an argument pays in a single call.
    if frequencies.is_cold(func, block) || choice.operand == 0 && !frequencies.is_hot(func, block) {
        return None;
    }
    let case = |&(constant, gains): &(Const, bool)| {
        let own = choice.sources.iter().filter(|source| source.constant == constant);
        let flow = |it: &Source| it.edge.map_or(frequencies.block(block), |e| frequencies.edge(e));
        let share: f64 = own.map(flow).sum();
        Case { constant, gains: gains && share > 0.0, share }
    };
    let mut cases: Vec<Case> = choice.constants.iter().map(case).collect();
    cases.sort_by(|a, b| b.gains.cmp(&a.gains).then(b.share.total_cmp(&a.share)));
    let gaining = cases.iter().filter(|case| case.gains).count();
    (gaining > 0 && cases.len().min(gaining + 1) <= limit).then_some(cases)
}

fn split(func: &mut Function, &Choice { call, operand, .. }: &Choice, mut cases: &[Case]) {
    let value = func.operands(call)[operand];
    let (ty, frozen) = (func.ty(value), Builder::before(func, call).freeze(value));
    func.set_operand(call, operand, frozen);
    while let [case, rest @ ..] = cases {
        let constant = func.constant(ty, case.constant);
        if rest.is_empty() {
            func.set_operand(call, operand, constant);
        } else if case.gains {
            let test = Variants::behind_test(func, call, operand, constant);
            set_shares(func, test, &[case.share, rest.iter().map(|case| case.share).sum()]);
        } else {
            break;
        }
        cases = rest;
    }
}
