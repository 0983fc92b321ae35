//! The sets of conditional constant propagation: ranges, addresses and the bits of floats.

use jib_ir::{
    Const, FloatPred, Function, Int, IntPred, Linkage, Module, Op, Symbol, Type, Value, eval,
};
use smallvec::SmallVec;

use super::{Subject, ValueSet};
use crate::analysis::facts::Claim;
use crate::analysis::predicate_info::{Constraint, Copy, Name};
use crate::analysis::{Range, has_range};

/// The values that a scalar may have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Estimate {
    /// Its bits are in this range.
    Bits(Range),
    /// It is the address of a symbol, which is not null and the same in every thread.
    Address(Symbol),
}

impl Estimate {
    /// The address of a symbol.
    pub(crate) fn of_symbol(module: &Module, symbol: Symbol) -> Self {
        let data = &module.symbols[module.symbols.resolve(symbol)];
        if data.linkage == Linkage::Weak {
            Self::anything(Type::PTR)
        } else if module.symbols.is_thread_local(symbol) {
            Self::Bits(Range::non_zero(Type::PTR.bits()))
        } else {
            Self::Address(symbol)
        }
    }

    /// The range of the bits.
    #[inline]
    pub(crate) fn range(self) -> Range {
        match self {
            Self::Bits(range) => range,
            Self::Address(_) => Range::non_zero(Type::PTR.bits()),
        }
    }

    /// The constant that may stand in for a value of this type. A pointer that equals some number
    /// other than zero may still belong to an object.
    #[inline]
    pub(crate) fn as_constant(self, ty: Type) -> Option<Const> {
        match self {
            Self::Bits(range) => range
                .as_constant()
                .filter(|bits| ty != Type::PTR || bits.is_zero())
                .map(Const::Bits),
            Self::Address(symbol) => Some(Const::Symbol(symbol)),
        }
    }
}

impl ValueSet for Estimate {
    const PATIENCE: u8 = Range::PATIENCE;

    #[inline]
    fn describes(ty: Type) -> bool {
        matches!(ty, Type::Scalar(_))
    }

    #[inline]
    fn nothing(ty: Type) -> Self {
        Self::Bits(Range::nothing(ty))
    }

    #[inline]
    fn anything(ty: Type) -> Self {
        Self::Bits(Range::anything(ty))
    }

    #[inline]
    fn of_constant(module: &Module, ty: Type, constant: Const) -> Self {
        match constant {
            Const::Symbol(symbol) => Self::of_symbol(module, symbol),
            _ => Self::Bits(Range::of_constant(module, ty, constant)),
        }
    }

    fn of_result(func: &Function, value: Value, mut operand: impl FnMut(Value) -> Self) -> Self {
        let (ty, op) = (func.ty(value), func.as_op(value).expect("it is a result"));
        if !op.operands().iter().all(|&operand| Self::describes(func.ty(operand))) {
            return Self::Bits(Range::of_result(func, value, |member| operand(member).range()));
        }
        let sets: SmallVec<Self, 3> = op.operands().iter().map(|&arg| operand(arg)).collect();
        match (op, &sets[..]) {
            (Op::Select(_), [condition, yes, no]) if ty == Type::PTR => {
                let arms = [(yes, true), (no, false)].into_iter();
                let chosen = arms.filter(|&(_, truth)| condition.contains(Int::from_bool(truth)));
                return chosen.fold(Self::nothing(ty), |all, (arm, _)| all.union(arm));
            }
            (Op::Select(_) | Op::Freeze(_), _) => {}
            (&Op::Icmp(pred, _), [Self::Address(a), Self::Address(b)]) if a == b => {
                let same = Int::from_bool(true);
                return Self::Bits(Range::condition(Some(eval::compare(pred, same, same))));
            }
            _ if sets.iter().any(|set| set.range().is_empty()) => return Self::nothing(ty),
            _ => {
                if let Some(bits) = folded(func, value, &sets) {
                    return Self::Bits(Range::constant(bits));
                }
            }
        }
        let range = |arg: Value| match op.operands().iter().position(|&own| own == arg) {
            Some(index) => sets[index].range(),
            None => operand(arg).range(),
        };
        Self::Bits(Range::of_result(func, value, range))
    }

    fn of_copy(subject: Subject, copy: &Copy, set: impl Fn(Name) -> Self) -> Self {
        let (func, previous) = (subject.func, set(copy.previous));
        if !has_range(func.ty(copy.original)) {
            let equal = equal_float(func, &subject.info.fact_of(copy).claim);
            return equal.map_or(previous, |bits| Self::Bits(Range::constant(bits)));
        }
        if let Self::Address(_) = previous {
            return previous;
        }
        // Equal pointers to data may belong to different objects, but a function has only one.
        if let Constraint::Compares(IntPred::Eq, other) = copy.constraint
            && let function @ Self::Address(symbol) = set(other)
            && subject.module.symbols[symbol].signature().is_some()
        {
            return function;
        }
        let range = |name| if name == copy.previous { previous } else { set(name) }.range();
        Self::Bits(Range::of_copy(subject, copy, range))
    }

    #[inline]
    fn union(&self, other: &Self) -> Self {
        match (self, other) {
            _ if self == other || other.range().is_empty() => *self,
            _ if self.range().is_empty() => *other,
            _ => Self::Bits(self.range().union(other.range())),
        }
    }

    fn widened(&self, next: &Self, stops: &[i64]) -> Self {
        match self.union(next) {
            Self::Bits(_) => Self::Bits(ValueSet::widened(&self.range(), &next.range(), stops)),
            address => address,
        }
    }

    #[inline]
    fn contains(&self, value: Int) -> bool {
        self.range().contains(value)
    }

    fn exceeds(&self, cases: &[Int]) -> bool {
        self.range().exceeds(cases)
    }
}

/// The result of an operation whose operands each have one value. The bits of a NaN depend on the
/// target.
fn folded(func: &Function, value: Value, operands: &[Estimate]) -> Option<Int> {
    let args: SmallVec<Int, 3> =
        operands.iter().map(|set| set.range().as_constant()).collect::<Option<_>>()?;
    let ty = func.ty(value);
    let bits = eval::apply(func.as_op(value)?, func.flags(value), ty.bits(), &args)?.ok()?;
    (!ty.is_float() || !bits.float().is_nan()).then_some(bits)
}

/// The constant that a float equals, if no other bits compare equal to it: there are two zeros, and
/// a processor may be set to read denormals as zero.
fn equal_float(func: &Function, claim: &Claim) -> Option<Int> {
    let &Claim::CompareFloats(FloatPred::Oeq, a, b) = claim else { return None };
    let Const::Bits(bits) = func.as_const(b).or(func.as_const(a))? else { return None };
    let least = if bits.width() == 32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
    (bits.float().abs() >= least).then_some(bits)
}
