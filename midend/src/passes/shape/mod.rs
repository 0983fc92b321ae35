//! Arranges live ranges so that Cranelift's allocator gives the registers to the hot code.
//!
//! That allocator knows no frequencies, and splits a live range only twice before it leaves the
//! value on the stack for good, to be reloaded at each use. So the long ranges are cut here, by
//! copies that it cannot see through:
//!
//! ```text
//! n = ...;                        n = ...;
//! crowded code                    crowded code
//!                         =>      m = copy n;
//! loop { use(n) }                 loop { use(m) }
//! ```
//!
//! A copy is a `bitcast` to the same type, which the back end turns into a real instruction. Of a
//! constant, it says where that is loaded. A `freeze` costs nothing, and keeps the back end from
//! working a value out again at its uses. Any other pass would undo all this, so it runs last.

mod calls;
mod counters;
mod loops;
mod plan;
mod pressure;

use jib_ir::{Builder, CastOp, Function, Op, Value};

use self::pressure::Pressure;
use crate::{Pass, PassContext};

pub(crate) const PASS: Pass = Pass::function("shape-registers", run);

pub(crate) const COUNTERS: Pass = Pass::function("step-last", |func, cx| {
    let cycles = cx.cycles(func);
    counters::step_last(func, cx, &cycles);
});

fn run(func: &mut Function, cx: &mut PassContext) {
    let (cycles, frequencies) = (cx.cycles(func), cx.frequencies(func));
    let Some(pressure) = Pressure::new(func, cx.module.arch, &cycles) else { return };
    let plans = plan::plan(func, &cycles, &frequencies, &pressure);
    let copies = loops::apply(func, cx, plans);
    calls::free_from_argument_registers(func, cx, &pressure, &copies);
}

fn copy(builder: &mut Builder, value: Value) -> Value {
    builder.insert(Op::Cast(CastOp::Bitcast, value), builder.func.ty(value)).value()
}
