//! What a function with a loop or a recursion would gain from a copy that knows some arguments.

use std::rc::Rc;

use jib_ir::{Attributes, Const, Function, Inst, Module, Op, Type, Value};

use super::callee::{fits, has_loop, is_recursive, may_be_copied, recursive_calls};
use super::estimate::{Known, estimate};
use crate::analysis::{Frequencies, cost};
use crate::analyze;

/// A larger function costs too much to copy.
const MAX_SIZE: u32 = 1_200;
/// The least work saved in one call, and the least share of that call's work.
const MIN_SAVING: f64 = 15.0;
const MIN_SHARE: f64 = 0.04;

/// For each parameter, the constant that a call passes.
pub(crate) type Constants = Vec<Option<Const>>;

/// Whether a constant may be passed in place of an equal value: an integer, null or a function.
/// Other pointers that are equal may still belong to different objects.
pub(crate) fn may_be_passed(module: &Module, ty: Type, constant: Const) -> bool {
    match constant {
        Const::Bits(bits) => ty.is_int() || ty == Type::PTR && bits.is_zero(),
        Const::Symbol(symbol) => module.symbols[symbol].signature().is_some(),
        Const::Poison => false,
    }
}

/// The body that a call goes to, and the constants that it gets to use.
pub(crate) fn passed_constants<'m>(
    func: &Function,
    module: &'m Module,
    inst: Inst,
) -> Option<(&'m Function, Constants)> {
    let Op::Call(call) = func.op(inst) else { return None };
    let body = module.body(func.direct_callee(inst)?).filter(|body| fits(call, body))?;
    let useful = |(&arg, param): (&Value, Value)| {
        let is_used = body.use_count(param) > 0;
        func.as_const(arg).filter(|&it| is_used && may_be_passed(module, func.ty(arg), it))
    };
    Some((body, call.args().iter().zip(body.params()).map(useful).collect()))
}

/// The measurements of a function that may be copied.
pub(crate) struct Appraisal<'f> {
    func: &'f Function,
    frequencies: Rc<Frequencies>,
    /// The sizes of its blocks, weighted by their frequencies.
    work: f64,
}

impl<'f> Appraisal<'f> {
    pub(crate) fn of(func: &'f Function, module: &Module) -> Option<Self> {
        let data = &module.symbols[func.symbol()];
        if !may_be_copied(data)
            || !data.is_final()
            || data.attributes.intersects(Attributes::COLD | Attributes::ALWAYS_INLINE)
            || func.inst_count() > 2 * MAX_SIZE as usize
            || cost::function_size(func) > MAX_SIZE
            || !is_recursive(func) && !has_loop(func)
        {
            return None;
        }
        let frequencies = analyze::<Frequencies>(module, func);
        let work = |block| f64::from(cost::block_size(func, block)) * frequencies.block(block);
        Some(Self { func, work: func.blocks().map(work).sum(), frequencies })
    }

    /// The work that these constants save in each call.
    pub(crate) fn saving(&self, constants: &Constants) -> f64 {
        let known = |(position, constant): (usize, &Option<Const>)| match constant {
            _ if !is_steady(self.func, position) => Known::Nothing,
            Some(Const::Bits(bits)) => Known::Bits(*bits),
            Some(Const::Symbol(_)) => Known::Symbol,
            Some(Const::Poison) | None => Known::Nothing,
        };
        let args: Vec<Known> = constants.iter().enumerate().map(known).collect();
        estimate(self.func, &args, |block| self.frequencies.block(block)).saving
    }

    /// Whether a saving is worth a copy.
    pub(crate) fn is_much(&self, saving: f64) -> bool {
        saving >= MIN_SAVING.max(MIN_SHARE * self.work)
    }

    /// Whether so many of its entries would make a block hot. Without a profile any may.
    pub(crate) fn is_hot(&self, own_entries: Option<u64>) -> bool {
        let Some(entries) = self.func.entry_count else { return true };
        let warmths = self.func.blocks().map(|block| self.frequencies.warmth(self.func, block));
        warmths.fold(0.0, f64::max) * own_entries.unwrap_or(entries) as f64 >= entries.max(1) as f64
    }

    /// How many of its entries stem from so many calls by other functions, directly or by recursion.
    pub(super) fn entries_from(&self, calls: Option<u64>) -> Option<u64> {
        let frequency = |call| self.frequencies.block(self.func.block_of(call));
        let recursion: f64 = recursive_calls(self.func).map(frequency).sum();
        let entries = calls? as f64 / (1.0 - recursion).max(f64::EPSILON);
        Some(self.func.entry_count?.min(entries.round() as u64))
    }
}

/// Whether a function's calls to itself pass a parameter on unchanged.
pub(super) fn is_steady(func: &Function, position: usize) -> bool {
    recursive_calls(func)
        .all(|call| func.operands(call).get(position + 1) == Some(&func.param(position)))
}
