//! What the stand-ins for a function share. Each holds a part of the body and no frame, and for
//! all else calls the function, which starts afresh. So a function that takes a record by value
//! has none: the record would be copied twice.

use jib_ir::{Block, Builder, Function, Loc, Type, Value};

/// Adds the block that returns what a call of `func` does.
pub(super) fn add_slow_path(stand_in: &mut Function, func: &Function) -> Block {
    let (params, slow): (Vec<Value>, _) = (func.params().collect(), stand_in.add_block());
    let mut build = Builder::at_end(stand_in, slow);
    build.loc = Loc { inlined: None.into(), ..func.loc(func.terminator(func.entry())) };
    let callee = build.func.address_of(func.symbol());
    let result = build.call(callee, func.signature().clone(), &params);
    build.ret((func.signature().result.ty != Type::Void).then_some(result));
    slow
}
