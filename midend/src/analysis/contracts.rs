//! The ranges of values that enter a function from outside: parameters, results and loads.

use jib_ir::{
    Attributes, Call, Contract, Def, Function, Intervals, Module, Op, ParamFacts, Symbol, Value,
};

use super::Range;
use super::alias::Address;
use super::footprint::{covers, footprint};

/// How many address steps are followed to see whether a load reads a variable.
const MAX_STEPS: usize = 8;

/// What attributes, constant data and [contracts](Contract) say about a parameter, a call or a load.
pub(crate) fn range_from_outside(func: &Function, module: &Module, value: Value) -> Range {
    let width = func.ty(value).bits();
    let contract = |symbol: Symbol| module.symbols[symbol].contract.as_deref();
    let known = match *func.def(value) {
        Def::Param(index) if func.param_facts[index as usize].contains(ParamFacts::NONNULL) => {
            Some(Range::non_zero(width))
        }
        Def::Param(index) => contract(func.symbol())
            .and_then(|own| own.params.get(index as usize)?.as_ref())
            .map(Range::from),
        Def::Inst(Op::Call(ref call)) if let Some(name) = library_name(func, module, call) => {
            library_result(name, width)
        }
        Def::Inst(Op::Call(ref call)) => (func.as_symbol(call.callee()))
            .filter(|&callee| module.symbols[callee].signature() == Some(&call.signature))
            .and_then(|callee| contract(callee)?.result.as_ref())
            .map(Range::from),
        Def::Inst(Op::Load { address, volatile: false }) => loaded(func, module, value, address),
        _ => None,
    };
    known.filter(|range| range.width() == width).unwrap_or(Range::full(width))
}

/// The function of the C library that a call goes to.
pub(super) fn library_name<'m>(
    func: &Function,
    module: &'m Module,
    call: &Call,
) -> Option<&'m str> {
    let callee = func.as_symbol(call.callee())?;
    module.symbols[callee]
        .attributes
        .contains(Attributes::LIBRARY)
        .then(|| module.symbols.name(callee))
}

fn library_result(name: &str, width: u32) -> Option<Range> {
    let (low, high) = match (name, width) {
        ("getchar" | "getc" | "fgetc", 32) => (-1, 255),
        ("rand", 32) => (0, i32::MAX.into()),
        ("strlen" | "strnlen" | "strspn" | "strcspn", 64) => (0, i64::MAX.into()),
        _ => return None,
    };
    Some(Range::signed(width, low, high))
}

fn loaded(func: &Function, module: &Module, load: Value, pointer: Value) -> Option<Range> {
    let bases = std::iter::successors(Some(pointer), |&pointer| match *func.as_op(pointer)? {
        Op::PtrAdd { args: [base, _], .. } => Some(base),
        _ => None,
    });
    let data = &module.symbols[func.as_symbol(bases.take(MAX_STEPS).last()?)?];
    let (constant, contract) = (data.constant_contents(), data.contract.as_deref());
    if constant.is_none() && contract.is_none() {
        return None;
    }
    let ty = func.ty(load);
    let pieces = footprint(&Address::of(func, pointer), ty.bytes(), data.variable()?.size)?;
    if let Some(contents) = constant.filter(|_| pieces.stride == 0) {
        return contents.read(pieces.first, ty.bits()).map(Range::constant);
    }
    let Contract { contents, .. } = contract?;
    let holding = contents
        .iter()
        .filter(|(known, values)| covers(*known, pieces) && values.width == ty.bits());
    holding.map(|(_, values)| Range::from(values)).reduce(Range::intersect)
}

impl From<&Intervals> for Range {
    fn from(&Intervals { width, ref bounds }: &Intervals) -> Self {
        let parts = bounds.iter().map(|&(low, high)| Self::signed(width, low.into(), high.into()));
        parts.fold(Self::empty(width), Self::union)
    }
}

impl Range {
    /// The range as a contract holds it, if it says anything. An empty one is left out, since the
    /// prover takes poison from outside for some value in its range.
    pub(crate) fn as_intervals(self) -> Option<Intervals> {
        let bounds = self.intervals().map(|(low, high)| (low as i64, high as i64));
        (!self.is_full() && !self.is_empty())
            .then(|| Intervals { width: self.width(), bounds: bounds.collect() })
    }
}
