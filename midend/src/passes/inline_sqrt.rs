//! Computes square roots in line, and leaves to the library only those that set `errno`.
//!
//! ```text
//! y = sqrt(x);      =>      y = x < 0 ? sqrt(x) : the instruction;
//! ```

use jib_ir::{Builder, FloatPred, Function, Inst, UnOp};

use super::Pass;
use super::infer_library::library_call;
use crate::{Event, PassContext};

pub(crate) const PASS: Pass = Pass::function("partially-inline-libcalls", run);

/// The weights of the library's way and of the instruction's.
const WEIGHTS: [u64; 2] = [1, 1 << 20];

fn run(func: &mut Function, cx: &mut PassContext) {
    let is_root =
        |&inst: &Inst| matches!(library_call(func, cx.module, inst), Some(("sqrt" | "sqrtf", _)));
    let calls: Vec<Inst> = func.all_insts().filter(is_root).collect();
    for call in calls.into_iter().rev() {
        if cx.permit(Event::Other("square roots inlined"), func.loc(call)) {
            guard(func, call);
        }
    }
}

fn guard(func: &mut Function, call: Inst) {
    let (head, ty) = (func.block_of(call), func.ty(call.value()));
    let rest = func.split_block_before(func.next_inst(call).expect("a call ends no block"));
    let slow = func.split_block_before(call);
    let mut build = Builder::at_end(func, head);
    // Branching on poison is undefined, where passing it was not.
    let operand = build.freeze(build.func.operands(call)[1]);
    let (root, zero) = (build.unary(UnOp::Sqrt, operand), build.func.float(ty, 0.0));
    let is_negative = build.fcmp(FloatPred::Olt, operand, zero);
    build.branch(is_negative, slow, rest);
    func.set_weights(head, &WEIGHTS);
    let result = func.add_phi(rest, ty);
    func.replace_uses(call.value(), result.value());
    for edge in func.preds(rest).to_vec() {
        func.set_phi_input(result, edge, if edge.from == slow { call.value() } else { root });
    }
}
