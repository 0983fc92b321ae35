//! Finds the usual value of an operand, and gives it a path of its own.
//!
//! ```text
//! r = a % n        =>      r = n == 10 ? a % 10 : a % n
//! r = f(x)         =>      r = f == compare ? compare(x) : f(x)
//! ```
//!
//! A slot holds a candidate and its lead over all other values, as in Boyer and Moore's majority
//! vote. A call has several slots, which count as many targets exactly. The new path is guarded
//! by a comparison, so a wrong profile costs only time.

use std::cmp::Reverse;

use jib_ir::{
    Builder, Const, Counted, Function, Inst, Int, Linkage, Module, Op, Symbol, Type, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use super::counter::Counter;
use super::shape::source_name;
use crate::transform::Variants;
use crate::{Event, PassContext};

/// Marks a word as a candidate rather than a count, for those who add up sets of counters.
pub(super) const CANDIDATE: u64 = 1 << 63;
/// The words of a slot: its candidate, then its lead.
pub(super) const SLOT_WORDS: u64 = 2;
/// The runtime has the same number.
const TARGET_SLOTS: u32 = 8;
/// Each target that is tested for delays all later ones.
const MAX_TARGETS: usize = 4;
/// The share of the remaining calls that a target must have. Four that are equally frequent pass.
const MIN_TARGET_SHARE: f64 = 0.24;
/// The lead that a divisor must have, as a share of all divisions: three in four.
const MIN_DIVISOR_LEAD: f64 = 0.5;
/// A few calls say little, however short the training was.
const MIN_COUNT: u64 = 32;

/// An instruction with an operand that is worth knowing.
#[derive(Clone, Copy)]
pub(super) enum Site {
    Call(Inst),
    Division(Inst),
}

pub(super) fn sites(func: &Function) -> Vec<Site> {
    let site = |inst: Inst| match *func.op(inst) {
        Op::Call(ref call) if func.as_const(call.callee()).is_none() => Some(Site::Call(inst)),
        Op::Binary(op, [_, divisor]) if op.is_division() && func.as_const(divisor).is_none() => {
            matches!(func.ty(divisor), Type::I32 | Type::I64).then_some(Site::Division(inst))
        }
        _ => None,
    };
    func.all_insts().filter_map(site).collect()
}

/// What stands for a function in a profile.
pub(super) fn identity(module: &Module, function: Symbol) -> u64 {
    xxh3_64(source_name(module, function).as_bytes()) & !CANDIDATE
}

/// Adds up the leads of equal values, drops those without any, and puts the highest first.
pub(super) fn tally(values: &mut Vec<(u64, u64)>) {
    values.sort_unstable();
    values.dedup_by(|later, kept| {
        kept.1 = kept.1.saturating_add(if later.0 == kept.0 { later.1 } else { 0 });
        later.0 == kept.0
    });
    values.retain(|&(_, lead)| lead > 0);
    values.sort_by_key(|&(_, lead)| Reverse(lead));
}

impl Site {
    pub(super) fn slots(self) -> u32 {
        match self {
            Self::Call(_) => TARGET_SLOTS,
            Self::Division(_) => 1,
        }
    }

    pub(super) fn inst(self) -> Inst {
        let (Self::Call(inst) | Self::Division(inst)) = self;
        inst
    }

    fn operand(self) -> usize {
        matches!(self, Self::Division(_)).into()
    }

    /// Lets the operand vote in the slots from `word` on. A call does so through the runtime.
    pub(super) fn watch(
        self,
        func: &mut Function,
        counters: Value,
        word: u64,
        vote_for_target: &impl Fn(&mut Builder, [Value; 2]),
    ) {
        let operand = func.operands(self.inst())[self.operand()];
        let mut builder = Builder::before(func, self.inst());
        match self {
            Self::Call(_) => {
                let slots = builder.offset(counters, 8 * word as i64);
                vote_for_target(&mut builder, [slots, operand]);
            }
            Self::Division(_) => {
                let [index, one] = [word, 1].map(|number| builder.int(Type::I64, number.into()));
                let place =
                    SmallVec::from([counters, index, builder.resize(operand, Type::I64, false)]);
                Counter { of: Counted::Votes, atomic: false, place }.add(&mut builder, one);
            }
        }
    }
}

/// The functions that a call could be promoted to, by [`identity`].
pub(super) struct Targets(FxHashMap<u64, Vec<Symbol>>);

impl Targets {
    /// A direct call gains most from inlining, so only functions with a body are listed.
    pub(super) fn of(module: &Module, address_taken: &[Symbol]) -> Self {
        let mut targets: FxHashMap<u64, Vec<Symbol>> = FxHashMap::default();
        let is_exported = |&symbol: &Symbol| module.symbols[symbol].linkage == Linkage::External;
        let taken = address_taken.iter().copied().filter(|symbol| !is_exported(symbol));
        for symbol in module.symbols.keys().filter(is_exported).chain(taken) {
            if module.body(symbol).is_some() && !module.symbols[symbol].is_replaceable() {
                targets.entry(identity(module, symbol)).or_default().push(symbol);
            }
        }
        Self(targets)
    }

    /// Of namesakes, one from the file of the call is the most likely.
    fn find(&self, module: &Module, func: &Function, call: Inst, identity: u64) -> Option<Symbol> {
        let Op::Call(details) = func.op(call) else { return None };
        let fits =
            |&&symbol: &&Symbol| module.symbols[symbol].signature() == Some(&details.signature);
        let is_foreign =
            |&&symbol: &&Symbol| module.symbols[symbol].loc.file != func.loc(call).file;
        self.0.get(&identity)?.iter().filter(fits).min_by_key(is_foreign).copied()
    }
}

/// Gives the usual values of a site, which ran `count` times, paths of their own.
pub(super) fn specialize(
    func: &mut Function,
    cx: &mut PassContext,
    targets: &Targets,
    site: Site,
    values: &[(u64, u64)],
    mut count: u64,
) {
    let (module, inst) = (cx.module, site.inst());
    let least = module.hot_count.unwrap_or(0).max(MIN_COUNT);
    for &(value, lead) in values.iter().take(MAX_TARGETS) {
        let (lead, ty) = (lead.min(count), func.ty(func.operands(inst)[site.operand()]));
        let share = lead as f64 / count as f64;
        let (constant, hits, event) = match site {
            Site::Call(_) if share >= MIN_TARGET_SHARE => {
                let Some(target) = targets.find(module, func, inst, value) else { continue };
                (Const::Symbol(target), lead, "calls promoted")
            }
            Site::Division(_) if share >= MIN_DIVISOR_LEAD => {
                let divisor = Int::from_bits(ty.bits(), value.into());
                if divisor.is_zero() || divisor.is_all_ones() {
                    continue;
                }
                (Const::Bits(divisor), lead.midpoint(count), "divisors specialised")
            }
            _ => return,
        };
        if hits < least || !cx.permit(Event::Other(event), func.loc(inst)) {
            return;
        }
        count -= hits;
        let constant = func.constant(ty, constant);
        let test = Variants::behind_test(func, site.inst(), site.operand(), constant);
        func.set_weights(test, &[hits, count]);
    }
}

/// The functions whose addresses the module uses other than to call them.
pub(super) fn address_taken(module: &Module) -> Vec<Symbol> {
    let mut taken = Vec::new();
    for func in module.functions() {
        let is_taken = |&(_, address): &(Symbol, Value)| {
            func.uses(address)
                .any(|usage| usage.index != 0 || !matches!(func.op(usage.user), Op::Call(_)))
        };
        taken.extend(func.used_addresses().filter(is_taken).map(|(symbol, _)| symbol));
    }
    let initializers =
        module.symbols.iter().filter_map(|(_, data)| data.variable()?.initializer.as_ref());
    taken.extend(
        initializers.flat_map(|contents| &contents.relocations).map(|relocation| relocation.symbol),
    );
    taken.retain(|&symbol| module.symbols[symbol].signature().is_some());
    taken.sort_unstable();
    taken.dedup();
    taken
}
