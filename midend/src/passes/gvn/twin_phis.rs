//! Merges phis that are equal only on the assumption that they are.
//!
//! ```text
//! a = phi(n, a'); b = phi(n, b')
//! a' = phi(a, m); b' = phi(b, m)      =>      b = a; b' = a'
//! ```
//!
//! All phis of a block start in one class, and classes split until their members agree on every
//! edge. By induction over a run, they then hold the same value whenever their block is entered.

use jib_ir::{Function, Inst, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Event, PassContext};

/// A web that takes longer to settle is left alone.
const MAX_ROUNDS: usize = 8;

pub(super) fn merge(func: &mut Function, cx: &mut PassContext) {
    let has_several = |&block: &_| func.phis(block).nth(1).is_some();
    let mut classes: Vec<Vec<Inst>> =
        func.blocks().filter(has_several).map(|block| func.phis(block).collect()).collect();
    if !(0..MAX_ROUNDS).any(|_| is_settled(func, &mut classes)) {
        return;
    }
    for class in classes {
        for &twin in &class[1..] {
            if cx.permit(Event::Other("values merged"), func.loc(twin)) {
                func.replace_inst(twin, class[0].value());
            }
        }
    }
}

/// Splits the classes by their inputs, drops those of one member, and says whether none changed.
fn is_settled(func: &Function, classes: &mut Vec<Vec<Inst>>) -> bool {
    let members =
        classes.iter().flat_map(|class| class.iter().map(|phi| (phi.value(), class[0].value())));
    let leaders: FxHashMap<Value, Value> = members.collect();
    let inputs = |phi: &Inst| {
        let leader = |input: &Value| *leaders.get(input).unwrap_or(input);
        (
            func.ty(phi.value()),
            func.operands(*phi).iter().map(leader).collect::<SmallVec<Value, 4>>(),
        )
    };
    let mut is_settled = true;
    for class in std::mem::take(classes) {
        let mut keyed: Vec<_> = class.iter().map(|phi| (inputs(phi), *phi)).collect();
        keyed.sort_unstable();
        for part in keyed.chunk_by(|a, b| a.0 == b.0) {
            is_settled &= part.len() == class.len();
            classes.extend((part.len() > 1).then(|| part.iter().map(|&(_, phi)| phi).collect()));
        }
    }
    is_settled
}
