//! Works out from its body what a function does to memory, and whether it returns.
//!
//! Callees come first. A call to a function that has no summary yet may do anything, except that
//! a function's calls to itself are first assumed to do nothing, until the assumption holds.

use jib_ir::{
    ArgumentSet, Attributes, Call, Def, Effects, Function, Inst, Intrinsic, Module, Op, Reach,
    Symbol, Type, Use, Value,
};

use super::Pass;
use crate::analysis::alias::{self, Origin};
use crate::analysis::call_graph::bottom_up_waves;
use crate::pattern::Pattern;
use crate::{PassContext, Runner};

pub(crate) const PASS: Pass = Pass::module("function-attrs", run);

fn run(module: &mut Module, runner: &mut Runner) {
    for wave in bottom_up_waves(module) {
        for (symbol, summary) in
            runner.edit_functions(module, &wave, |func, cx| Summary::of(func, cx))
        {
            summary.record(module, symbol);
        }
    }
}

/// What a function's callers may rely on.
pub(crate) struct Summary {
    effects: Effects,
    attributes: Attributes,
}

impl Summary {
    pub(crate) fn of(func: &Function, cx: &PassContext) -> Self {
        let mut effects = Effects::default();
        loop {
            let found = Scan { func, module: cx.module, own: effects }.effects();
            let is_stable = found == effects || func.find_address(func.symbol()).is_none();
            effects = found;
            if is_stable {
                return Self { effects, attributes: attributes(func, cx) };
            }
        }
    }

    pub(crate) fn record(self, module: &mut Module, symbol: Symbol) {
        let data = &mut module.symbols[symbol];
        if data.is_final() && !data.attributes.contains(Attributes::LIBRARY) {
            data.inferred = Some(self.effects);
            data.attributes |= self.attributes;
        }
    }
}

fn attributes(func: &Function, cx: &PassContext) -> Attributes {
    let is_quiet = |inst: Inst| match func.direct_callee(inst) {
        Some(callee) => cx.module.symbols[callee].attributes.contains(Attributes::WILL_RETURN),
        None => !func.op(inst).is_observable(),
    };
    let results: Vec<Option<Value>> = (func.blocks())
        .filter_map(|block| match *func.op(func.terminator(block)) {
            Op::Return(result) => Some(result),
            _ => None,
        })
        .collect();
    let is_fresh = |result: &Option<Value>| {
        result
            .is_some_and(|result| func.ty(result) == Type::PTR && is_fresh(func, cx.module, result))
    };
    let mut attributes = Attributes::empty();
    // A program's main loop that ends in `exit` must not look like an error exit to its caller.
    if results.is_empty() {
        attributes.set(Attributes::NORETURN, cx.cycles(func).is_empty());
    } else {
        attributes.set(
            Attributes::WILL_RETURN,
            func.all_insts().all(is_quiet) && cx.cycles(func).is_empty(),
        );
        attributes
            .set(Attributes::FRESH_RESULT, results.len() <= 4 && results.iter().all(is_fresh));
    }
    attributes
}

/// Whether a result is null or new memory whose address goes nowhere else.
fn is_fresh(func: &Function, module: &Module, result: Value) -> bool {
    let is_only_returned = |pointer: Value| {
        alias::final_uses(func, pointer).all(|usage| {
            matches!(func.op(usage.user), Op::Return(_)) || !alias::captures(func, module, usage)
        })
    };
    func.as_int(result).is_some_and(|bits| bits.is_zero())
        || (alias::origins(func, module, result).into_iter())
            .all(|origin| matches!(origin, Origin::Fresh(pointer) if is_only_returned(pointer)))
}

/// One look at a body.
struct Scan<'a> {
    func: &'a Function,
    module: &'a Module,
    /// What the function's calls to itself are assumed to do.
    own: Effects,
}

impl Scan<'_> {
    fn effects(&self) -> Effects {
        let mut effects = Effects { captures: self.captures(), ..self.own };
        for inst in self.func.all_insts() {
            let (reads, writes) = self.accesses(inst);
            (effects.reads, effects.writes) = (effects.reads | reads, effects.writes | writes);
        }
        effects
    }

    fn captures(&self) -> ArgumentSet {
        let func = self.func;
        let captures = |usage: Use| match (usage.index as usize).checked_sub(1) {
            Some(position) if func.direct_callee(usage.user) == Some(func.symbol()) => {
                self.own.captures.contains(position)
            }
            _ => alias::captures(func, self.module, usage),
        };
        let is_kept = |param: Value| {
            func.ty(param) == Type::PTR && !alias::final_uses(func, param).any(captures)
        };
        // What arrives through `...`, or as another type, is not followed.
        let kept = func.params().take(63).enumerate().filter(|&(_, param)| is_kept(param));
        ArgumentSet(
            self.own.captures.0
                | !kept.fold(0, |kept, (position, _)| kept | ArgumentSet::of(position).0),
        )
    }

    /// What an instruction may read and write.
    fn accesses(&self, inst: Inst) -> (Reach, Reach) {
        let none = Reach::default();
        match *self.func.op(inst) {
            Op::Load { address, volatile: false } => (self.reach(address), none),
            Op::Store { args: [address, _], volatile: false } => (none, self.reach(address)),
            Op::Intrinsic(Intrinsic::Memset, ref args) => (none, self.reach(args[0])),
            Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove, ref args) => {
                (self.reach(args[1]), self.reach(args[0]))
            }
            Op::Call(ref call) => self.accesses_of_call(inst, call),
            // A call that counts must be neither dropped nor merged with another.
            ref op if op.is_count() => (none, Reach { shared: true, ..none }),
            ref op if op.may_read() || op.may_write() => (Reach::ALL, Reach::ALL),
            _ => (none, none),
        }
    }

    /// The callee's effects, with what the arguments point to in place of its parameters.
    fn accesses_of_call(&self, inst: Inst, call: &Call) -> (Reach, Reach) {
        let effects = match self.func.direct_callee(inst) == Some(self.func.symbol()) {
            true => self.own,
            false => alias::call_effects(self.func, self.module, inst),
        };
        let (mut reads, mut writes) = (effects.reads, effects.writes);
        (reads.arguments, writes.arguments) = Default::default();
        for (position, (&arg, param)) in call.args().iter().zip(&call.signature.params).enumerate()
        {
            if param.ty != Type::PTR || self.func.is_int(arg, 0) {
                continue;
            }
            let reach = self.reach(arg);
            if effects.reads.arguments.contains(position) || param.passing.is_by_value() {
                reads = reads | reach;
            }
            if effects.writes.arguments.contains(position) {
                writes = writes | reach;
            }
        }
        (reads, writes)
    }

    /// What an access through a pointer is to the caller, who cannot see the function's own objects.
    fn reach(&self, pointer: Value) -> Reach {
        let none = Reach::default();
        let of_origin = |origin: Origin| match origin {
            Origin::Slot(_) | Origin::Fresh(_) => none,
            Origin::Parameter(param) | Origin::Restricted(param) => match *self.func.def(param) {
                Def::Param(position) => Reach::arguments(ArgumentSet::of(position as usize)),
                _ => unreachable!("a parameter is defined as one"),
            },
            Origin::Global(symbol) => match &self.module.symbols[symbol] {
                data if data.variable().is_some_and(|variable| variable.constant) => none,
                data if data.attributes.contains(Attributes::PRIVATE_ADDRESS) => {
                    Reach { private: Reach::private_bit(symbol), ..none }
                }
                _ => Reach { shared: true, ..none },
            },
            Origin::Loaded => Reach { shared: true, ..none },
            Origin::Unknown => Reach::ALL,
        };
        alias::origins(self.func, self.module, pointer)
            .into_iter()
            .map(of_origin)
            .fold(none, |all, one| all | one)
    }
}
