//! Removes checks from the functions that call `setjmp`, which no other pass may edit.
//!
//! The proofs are made on a scratch copy in SSA form. In it, each call that returns twice fills all
//! local variables with unknown bytes, which covers whatever they hold at the second return.

use jib_ir::{
    Attributes, Builder, CheckKind, Function, Inst, Intrinsic, Loc, Module, Op, Symbol, Type, Value,
};
use rustc_hash::FxHashSet;

use crate::Runner;
use crate::analysis::alias::slot_size;
use crate::passes::{Pass, Run, sroa};

pub(crate) const PASS: Pass = Pass { run: Run::Module(run), ..super::PASS };

/// A function with more such calls times variables is left alone.
const MAX_FILLS: usize = 1024;

fn run(module: &mut Module, runner: &mut Runner) {
    const MARK: Attributes = Attributes::CALLS_RETURNS_TWICE;
    let marked = module.symbols.iter().filter(|(_, data)| data.attributes.contains(MARK));
    for symbol in marked.map(|(symbol, _)| symbol).collect::<Vec<Symbol>>() {
        let Some(scratch) = module.body(symbol).and_then(|func| with_unknown_locals(func, module))
        else {
            continue;
        };
        let mut func = module.take_body(symbol).expect("it was copied");
        module.define(scratch);
        module.symbols[symbol].attributes -= MARK;
        runner.edit_functions(module, &[symbol], |func, cx| {
            cx.run(func, &[&sroa::PASS, &super::PASS])
        });
        module.symbols[symbol].attributes |= MARK;
        let scratch = module.body(symbol).expect("it was put back");
        let kept: FxHashSet<(Loc, CheckKind)> = checks(scratch).map(|(_, check)| check).collect();
        let proved: Vec<Inst> = checks(&func)
            .filter(|(_, check)| !kept.contains(check))
            .map(|(inst, _)| inst)
            .collect();
        proved.into_iter().for_each(|check| func.remove_inst(check));
        module.define(func);
    }
}

fn with_unknown_locals(func: &Function, module: &Module) -> Option<Function> {
    let is_marked =
        |callee: Symbol| module.symbols[callee].attributes.contains(Attributes::RETURNS_TWICE);
    let returns_twice = |&inst: &Inst| {
        matches!(func.op(inst), Op::Call(_)) && func.direct_callee(inst).is_none_or(is_marked)
    };
    let calls: Vec<Inst> = func.all_insts().filter(returns_twice).collect();
    let locals = func.params().chain(func.insts(func.entry()).map(Inst::value));
    let slots: Vec<(Value, u64)> =
        locals.filter_map(|slot| Some((slot, slot_size(func, slot)?))).collect();
    let mut scratch =
        (1..=MAX_FILLS).contains(&(calls.len() * slots.len())).then(|| func.clone())?;
    for call in calls {
        let mut build = Builder::before(&mut scratch, func.next_inst(call)?);
        for &(slot, size) in &slots {
            let (unknown, size) =
                (build.load(Type::PTR, func.operands(call)[0]), build.int(Type::I64, size.into()));
            build.intrinsic(Intrinsic::Memcpy, &[slot, unknown, size], Type::Void);
        }
    }
    Some(scratch)
}

fn checks(func: &Function) -> impl Iterator<Item = (Inst, (Loc, CheckKind))> {
    func.all_insts().filter_map(|inst| match *func.op(inst) {
        Op::Check(kind, _) => Some((inst, (func.loc(inst), kind))),
        _ => None,
    })
}
