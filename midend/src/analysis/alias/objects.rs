//! Which objects a pointer may point into, and whether an object's address gets away.

use jib_ir::{
    Attributes, BinOp, CastOp, Const, Def, Effects, Function, Inst, Intrinsic, Module, Op,
    ParamFacts, Passing, Symbol, SymbolKind, Use, Value,
};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// How many phis and selects, and how many steps in all, are followed back from a pointer.
const MAX_MERGES: usize = 8;
const MAX_STEPS: usize = 48;

/// Where a pointer comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A stack slot, or a parameter that is passed by value.
    Slot(Value),
    /// The result of an allocating call.
    Fresh(Value),
    /// A `noalias` parameter.
    Restricted(Value),
    /// A variable or a function.
    Global(Symbol),
    /// Any other parameter.
    Parameter(Value),
    /// Memory, a call or an integer: anything whose address has got away.
    Loaded,
    /// Any object: the search gave up, or met a step from a number.
    Unknown,
}

impl Origin {
    /// The pointer to an object that only this function knows, unless it [`escapes`].
    pub fn local(self) -> Option<Value> {
        match self {
            Self::Slot(value) | Self::Fresh(value) | Self::Restricted(value) => Some(value),
            Self::Global(_) | Self::Parameter(_) | Self::Loaded | Self::Unknown => None,
        }
    }

    /// The size of the object, if it is known exactly.
    pub fn size(self, func: &Function, module: &Module) -> Option<u64> {
        match self {
            Self::Slot(slot) => slot_size(func, slot),
            Self::Global(symbol) if !module.symbols[symbol].is_replaceable() => {
                let variable = module.symbols[symbol].variable()?;
                variable.initializer.as_ref().map(|_| variable.size)
            }
            _ => None,
        }
    }
}

/// The size of a stack slot or of a parameter that is passed by value.
pub fn slot_size(func: &Function, slot: Value) -> Option<u64> {
    match *func.def(slot) {
        Def::Inst(Op::Alloca { size, .. }) => Some(size),
        Def::Param(index) => match func.signature().params[index as usize].passing {
            Passing::ByValue { size, .. } => Some(size.into()),
            _ => None,
        },
        _ => None,
    }
}

/// Every origin that a pointer may have. Null and poison have none.
pub fn origins(func: &Function, module: &Module, pointer: Value) -> SmallVec<Origin, 2> {
    let mut found = SmallVec::new();
    let mut merges: SmallVec<Value, MAX_MERGES> = SmallVec::new();
    let mut pending: SmallVec<Value, 8> = SmallVec::from([pointer]);
    for _ in 0..MAX_STEPS {
        let Some(value) = pending.pop() else { return found };
        match func.as_op(value) {
            // Old code reaches fixed addresses by stepping from null, and loop passes any address.
            Some(&Op::PtrAdd { args: [base, _], .. }) if func.as_int(base).is_some() => break,
            Some(&Op::PtrAdd { args: [base, _], .. }) => pending.push(base),
            Some(&Op::Freeze(inner)) => pending.push(inner),
            Some(Op::Phi(_) | Op::Select(_)) if merges.contains(&value) => {}
            Some(op @ (Op::Phi(_) | Op::Select(_))) => {
                let inputs = &op.operands()[usize::from(!op.is_phi())..];
                if merges.len() == MAX_MERGES || inputs.len() > MAX_STEPS {
                    break;
                }
                merges.push(value);
                pending.extend(inputs);
            }
            _ => {
                let origin = direct_origin(func, module, value, merges.is_empty());
                found.extend(origin.filter(|origin| !found.contains(origin)));
            }
        }
    }
    SmallVec::from([Origin::Unknown])
}

fn direct_origin(func: &Function, module: &Module, value: Value, is_only: bool) -> Option<Origin> {
    if slot_size(func, value).is_some() {
        return Some(Origin::Slot(value));
    }
    Some(match *func.def(value) {
        Def::Param(index) if func.param_facts[index as usize].contains(ParamFacts::NOALIAS) => {
            Origin::Restricted(value)
        }
        Def::Param(_) => Origin::Parameter(value),
        Def::Const(Const::Symbol(symbol)) => match module.symbols[symbol].kind {
            SymbolKind::Alias(_) => Origin::Loaded,
            _ => Origin::Global(symbol),
        },
        Def::Const(Const::Poison) => return None,
        Def::Const(Const::Bits(bits)) if bits.is_zero() && !is_only => return None,
        Def::Inst(Op::Call(ref call))
            if func.as_symbol(call.callee()).is_some_and(|callee| {
                module.symbols[callee].attributes.contains(Attributes::FRESH_RESULT)
            }) =>
        {
            Origin::Fresh(value)
        }
        _ => Origin::Loaded,
    })
}

/// The most that a call does to memory, apart from reading the arguments passed by value.
pub fn call_effects(func: &Function, module: &Module, call: Inst) -> Effects {
    func.direct_callee(call).map_or(Effects::ANY, |callee| module.symbols[callee].effects())
}

/// Whether a call surely comes back.
pub fn will_return(func: &Function, module: &Module, call: Inst) -> bool {
    let callee = func.direct_callee(call);
    callee.is_some_and(|callee| module.symbols[callee].attributes.contains(Attributes::WILL_RETURN))
}

/// Whether a pointer's value may reach memory, an integer, the caller or a callee that keeps it.
pub fn escapes(func: &Function, module: &Module, pointer: Value) -> bool {
    final_uses(func, pointer).any(|usage| captures(func, module, usage))
}

/// The uses of a pointer, and of the pointers computed from it, that compute no further pointer.
pub fn final_uses(func: &Function, pointer: Value) -> impl Iterator<Item = Use> {
    let mut merges: FxHashSet<Inst> = FxHashSet::default();
    let mut pending: SmallVec<Value, 8> = SmallVec::new();
    let mut uses = func.uses(pointer);
    std::iter::from_fn(move || {
        loop {
            let Some(usage) = uses.next() else {
                uses = func.uses(pending.pop()?);
                continue;
            };
            match func.op(usage.user) {
                Op::PtrAdd { .. } | Op::Freeze(_) => pending.push(usage.user.value()),
                Op::Phi(_) | Op::Select(_) => {
                    pending.extend(merges.insert(usage.user).then(|| usage.user.value()));
                }
                _ => return Some(usage),
            }
        }
    })
}

/// Whether one of the [`final_uses`] of a pointer lets it get away.
pub fn captures(func: &Function, module: &Module, usage: Use) -> bool {
    match func.op(usage.user) {
        Op::Load { .. } | Op::Icmp(..) => false,
        Op::Store { .. } => usage.index == 1,
        Op::Intrinsic(Intrinsic::Atomic(_), _) => usage.index != 0,
        Op::Intrinsic(..) => false,
        Op::Cast(CastOp::PtrToInt, _) => !only_measures(func, module, usage.user.value()),
        Op::Call(call) => (usage.index as usize).checked_sub(1).is_some_and(|position| {
            !call.signature.params[position].passing.is_by_value()
                && call_effects(func, module, usage.user).captures.contains(position)
        }),
        _ => true,
    }
}

/// Whether an address as an integer serves only for distances within its own object.
fn only_measures(func: &Function, module: &Module, integer: Value) -> bool {
    let sole_origin = |operand: Value| {
        let &Op::Cast(CastOp::PtrToInt, pointer) = func.as_op(operand)? else { return None };
        match origins(func, module, pointer)[..] {
            [Origin::Loaded | Origin::Unknown] => None,
            [origin] => Some(origin),
            _ => None,
        }
    };
    func.users(integer).all(|user| match *func.op(user) {
        Op::Binary(BinOp::Sub, [end, start]) => {
            sole_origin(end).is_some_and(|origin| sole_origin(start) == Some(origin))
        }
        _ => false,
    })
}
