//! Finds the few constants that a value is one of, and where each was chosen.

use jib_ir::{CastOp, Const, Edge, Flags, Function, Int, Module, Op, Type, Value, eval};
use smallvec::SmallVec;

use crate::passes::inline::gain::may_be_passed;

/// How many values are looked at.
const MAX_STEPS: usize = 32;

/// One way in which a value gets a constant: an integer, null or a function's address.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub(super) constant: Const,
    /// The edge on which a phi of the same function takes it, if one does.
    pub(super) edge: Option<Edge>,
}

/// All the sources of a value, if it has no others. A constant may come several times.
pub(super) fn sources(func: &Function, module: &Module, value: Value) -> Option<Vec<Source>> {
    let mut search = Search { module, found: Vec::new(), open: SmallVec::new(), steps: 0 };
    search.follow(func, value, None)?;
    Some(search.found)
}

struct Search<'m> {
    module: &'m Module,
    found: Vec<Source>,
    /// The phis that lead to the value at hand with no cast in between.
    open: SmallVec<Value, 4>,
    steps: usize,
}

impl Search<'_> {
    fn follow(&mut self, func: &Function, value: Value, edge: Option<Edge>) -> Option<()> {
        self.steps += 1;
        let ty = func.ty(value);
        if self.steps > MAX_STEPS || !ty.is_int() && ty != Type::PTR {
            return None;
        }
        if let Some(constant) = func.as_const(value) {
            let may_stand_in = may_be_passed(self.module, ty, constant);
            return may_stand_in.then(|| self.found.push(Source { constant, edge }));
        }
        if ty == Type::I1 {
            let source = |truth| Source { constant: Const::Bits(Int::from_bool(truth)), edge };
            self.found.extend([true, false].map(source));
            return Some(());
        }
        match *func.as_op(value)? {
            // A phi that goes round a loop unchanged adds nothing.
            Op::Phi(_) if self.open.contains(&value) => Some(()),
            Op::Phi(ref inputs) => {
                self.open.push(value);
                for (&edge, &input) in func.preds(func.def_block(value)?).iter().zip(inputs) {
                    self.follow(func, input, Some(edge))?;
                }
                self.open.pop().map(drop)
            }
            Op::Select([_, if_true, if_false]) => {
                self.follow(func, if_true, edge)?;
                self.follow(func, if_false, edge)
            }
            Op::Cast(op @ (CastOp::ZExt | CastOp::SExt | CastOp::Trunc), from) => {
                for source in self.follow_apart(func, from, edge)? {
                    let Const::Bits(bits) = source.constant else { return None };
                    let bits = eval::cast(op, Flags::empty(), bits, ty.bits()).ok()?;
                    source.constant = Const::Bits(bits);
                }
                Some(())
            }
            Op::Call(ref call) => {
                let callee = func.as_symbol(call.callee())?;
                let is_final = self.module.symbols[callee].is_final();
                let body = self.module.body(callee).filter(|_| is_final)?;
                (*body.signature() == call.signature).then(|| self.follow_results(body, edge))?
            }
            _ => None,
        }
    }

    /// Follows what a small function returns.
    fn follow_results(&mut self, body: &Function, edge: Option<Edge>) -> Option<()> {
        (body.inst_count() <= 2 * MAX_STEPS).then_some(())?;
        for block in body.blocks() {
            if let Op::Return(result) = *body.op(body.terminator(block)) {
                self.follow_apart(body, result?, None)?.iter_mut().for_each(|it| it.edge = edge);
            }
        }
        Some(())
    }

    /// Follows a value that is no input of the open phis, and gives the sources that it added.
    fn follow_apart(
        &mut self,
        func: &Function,
        value: Value,
        edge: Option<Edge>,
    ) -> Option<&mut [Source]> {
        let (start, open) = (self.found.len(), std::mem::take(&mut self.open));
        self.follow(func, value, edge)?;
        self.open = open;
        Some(&mut self.found[start..])
    }
}
