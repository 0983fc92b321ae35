//! Evaluates one lane of a function without memory or branches.

use jib_ir::eval::{self, Fault, Outcome};
use jib_ir::text::{self, Style};
use jib_ir::{Const, Def, Function, Int, Module, Op, Value};
use jib_midend::{Options, Runner, find_pass};

/// A function before and after a pass.
pub struct Case {
    before: Module,
    after: Module,
}

impl Case {
    pub fn new(before: Module, pass: &str) -> Self {
        let mut after = before.clone();
        let options = Options { verify_each: true, ..Options::default() };
        Runner::new(&options).run(&mut after, &[find_pass(pass).unwrap()]);
        Self { before, after }
    }

    pub fn result(&self) -> &Function {
        only(&self.after)
    }

    pub fn is_rewritten(&self) -> bool {
        only(&self.before).version() != self.result().version()
    }

    pub fn used_params(&self) -> [bool; 3] {
        let func = only(&self.before);
        [0, 1, 2].map(|index| func.use_count(func.param(index)) > 0)
    }

    /// Panics unless the rewritten function gives the same result, where the original gives any.
    pub fn compare(&self, args: &[Int]) {
        let expected = evaluate(only(&self.before), args);
        let agrees = |actual: Outcome| match expected {
            Ok(_) => actual == expected,
            Err(Fault::Poison) => actual != Err(Fault::Undefined),
            Err(Fault::Undefined) => true,
        };
        let actual = evaluate(self.result(), args);
        let show = |module: &Module| text::print(module, Style::Brief);
        assert!(
            agrees(actual),
            "{args:?} gave {expected:?} in\n{}but {actual:?} in\n{}",
            show(&self.before),
            show(&self.after)
        );
    }
}

fn only(module: &Module) -> &Function {
    module.functions().next().unwrap()
}

fn evaluate(func: &Function, args: &[Int]) -> Outcome {
    let mut results: Vec<Outcome> = vec![Err(Fault::Poison); func.value_capacity()];
    for inst in func.insts(func.entry()) {
        let get = |value: Value| match *func.def(value) {
            Def::Param(index) => Ok(args[index as usize]),
            Def::Const(Const::Bits(bits)) => Ok(bits),
            _ => results[value.as_u32() as usize],
        };
        let apply = |op: &Op, args: &[Int]| {
            eval::apply(op, func.flags(inst.value()), func.ty(inst.value()).bits(), args).unwrap()
        };
        let result = match (func.op(inst), func.operands(inst)) {
            (Op::Return(_), &[result]) => return get(result),
            (Op::Select(_), &[c, yes, no]) => {
                get(c).and_then(|c| get(if c.is_zero() { no } else { yes }))
            }
            (op @ Op::Binary(which, _), &[a, b]) if which.is_division() => match (get(a), get(b)) {
                (Ok(a), Ok(b)) => apply(op, &[a, b]),
                (_, Ok(b)) if !b.is_zero() => Err(Fault::Poison),
                _ => Err(Fault::Undefined),
            },
            (op, &[a]) => get(a).and_then(|a| apply(op, &[a])),
            (op, &[a, b]) => get(a).and_then(|a| apply(op, &[a, get(b)?])),
            (op, _) => panic!("{op:?} is not arithmetic"),
        };
        if result == Err(Fault::Undefined) {
            return result;
        }
        results[inst.value().as_u32() as usize] = result;
    }
    unreachable!("a block has a terminator")
}

/// The values at which arithmetic tends to go wrong, the likeliest first.
pub fn edge_cases(width: u32) -> Vec<Int> {
    let (min, max) = (Int::signed_min(width).signed(), Int::signed_max(width).signed());
    let first = [0, 1, -1, min, max, 3, -6, 37, 2, -2, min + 1, max - 1, 5, 6, 7, 10, 100];
    let powers = (2..width).flat_map(|bit| {
        let power = 1i128 << bit.min(126);
        [power, power - 1, -power]
    });
    first.into_iter().chain(powers).map(|value| Int::new(width, value)).collect()
}
