//! What matters about a function for inlining it, whatever the call.

use std::sync::Arc;

use jib_ir::{Attributes, Call, Function, Inst, Intrinsic, Op, ParamFacts, SymbolData};

use super::{early_exit, hot_path};
use crate::PassContext;
use crate::analysis::{cost, loop_headers};

/// The measurements of a body.
#[derive(Clone)]
pub(super) struct Callee {
    pub(super) size: u32,
    pub(super) stack_bytes: u64,
    pub(super) is_recursive: bool,
    /// Whether a profile shows it to have a hot loop, however seldom it is called.
    pub(super) is_busy: bool,
    /// Whether it reads its own frame, and so must have one.
    pub(super) needs_frame: bool,
    /// Whether its loops have `restrict` pointers, whose promise a copy would lose.
    pub(super) relies_on_restrict: bool,
    /// Its quick or usual part, which calls it for all else.
    pub(super) stand_in: Option<Arc<Function>>,
}

impl Callee {
    /// Measures the function that `cx` belongs to.
    pub(super) fn new(func: &Function, cx: &PassContext) -> Self {
        let measured = Self::measure(func);
        let stand_in = match func.entry_count {
            None => early_exit::extract(func),
            Some(0) => None,
            Some(_) => {
                let frequencies = cx.frequencies(func);
                let is_wanted = frequencies.is_hot(func, func.entry()) && !measured.needs_frame;
                let usual = is_wanted.then(|| hot_path::extract(func, &frequencies)).flatten();
                usual.or_else(|| early_exit::extract_likely(func, &frequencies))
            }
        };
        let is_busy = func.entry_count.is_some() && {
            let (cycles, frequencies) = (cx.cycles(func), cx.frequencies(func));
            cycles.inner_to_outer().any(|cycle| frequencies.is_hot(func, cycles.header(cycle)))
        };
        Self { stand_in: stand_in.map(Arc::new), is_busy, ..measured }
    }

    /// Measures any function, without looking for a stand-in.
    pub(super) fn measure(func: &Function) -> Self {
        let (mut size, mut stack_bytes, mut needs_frame) = (0, 0u64, false);
        for inst in func.all_insts() {
            size += cost::size(func, inst);
            match *func.op(inst) {
                Op::Alloca { size, .. } => stack_bytes = stack_bytes.saturating_add(size),
                Op::Intrinsic(
                    Intrinsic::VaStart | Intrinsic::FrameAddress | Intrinsic::ReturnAddress,
                    _,
                ) => {
                    needs_frame = true;
                }
                _ => {}
            }
        }
        let has_restrict = func.param_facts.iter().any(|facts| facts.contains(ParamFacts::NOALIAS));
        let relies_on_restrict = has_restrict && has_loop(func);
        Self {
            size,
            stack_bytes,
            is_recursive: is_recursive(func),
            is_busy: false,
            needs_frame,
            relies_on_restrict,
            stand_in: None,
        }
    }
}

/// Whether a function's body may stand in for a call of it, or be copied under another name.
pub(super) fn may_be_copied(data: &SymbolData) -> bool {
    let forbidding = Attributes::NO_INLINE
        | Attributes::CALLS_RETURNS_TWICE
        | Attributes::RETURNS_TWICE
        | Attributes::DEMANDS_NO_CHECKS;
    !data.attributes.intersects(forbidding) && !data.is_replaceable()
}

/// Whether a call passes just what a body expects. In old C it need not.
pub(super) fn fits(call: &Call, body: &Function) -> bool {
    call.signature == *body.signature() && call.signature.variadic_after.is_none()
}

pub(super) fn takes_by_value(func: &Function) -> bool {
    func.signature().params.iter().any(|param| param.passing.is_by_value())
}

pub(super) fn has_loop(func: &Function) -> bool {
    !loop_headers(func, &func.reverse_postorder()).is_empty()
}

/// Whether a function refers to itself.
pub(super) fn is_recursive(func: &Function) -> bool {
    func.find_address(func.symbol()).is_some()
}

/// A function's direct calls of itself.
pub(super) fn recursive_calls(func: &Function) -> impl Iterator<Item = Inst> {
    let uses = func.find_address(func.symbol()).into_iter().flat_map(|address| func.uses(address));
    uses.filter(|usage| usage.index == 0 && matches!(func.op(usage.user), Op::Call(_)))
        .map(|usage| usage.user)
}
