//! Cuts one answer out of its function, so that another tool can check it.
//!
//! The result has one block. Values that the prover does not look into are its parameters. Their
//! ranges, the loop invariants and the facts that bear on the question are assumed, and the
//! question's condition is returned.

use std::sync::Arc;

use indexmap::IndexSet;
use jib_ir::{
    BinOp, Builder, CheckTest, Flags, Function, Int, IntPred, Op, OverflowOp, Signature, Type,
    Value,
};
use rustc_hash::FxHashMap;

use super::invariants::Invariant;
use super::{Place, Prover};
use crate::analysis::facts::{Claim, Position};
use crate::analysis::{Range, has_range};

/// The most values whose definitions and facts are taken along.
const MAX_VALUES: usize = 96;
/// The most facts behind the name of each that are taken along.
const MAX_FACTS: usize = 48;

/// What a question depends on.
#[derive(Default)]
struct Slice {
    values: IndexSet<Value>,
    facts: IndexSet<u32>,
    invariants: IndexSet<usize>,
}

impl Prover<'_> {
    /// A function that returns whether a test passes, under what is known at a place and the truth
    /// of a condition. It has the symbol of the function that it comes from.
    pub fn reproducer(
        &self,
        at: Place,
        test: CheckTest,
        operands: [Value; 2],
        given: Option<(Value, bool)>,
    ) -> Function {
        let (source, position) = (self.known.func, self.position(at));
        let slice = self.slice(operands.into_iter().chain(given.map(|given| given.0)), position);
        let is_opaque = |&(index, &value): &(usize, &Value)| {
            source.as_int(value).is_none() && (index >= MAX_VALUES || !is_copied(source, value))
        };
        let opaque: Vec<Value> =
            slice.values.iter().enumerate().filter(is_opaque).map(|(_, &value)| value).collect();
        let invariants: Vec<&Invariant> =
            slice.invariants.iter().map(|&index| &self.invariants.all[index]).collect();
        let loops: IndexSet<_> =
            invariants.iter().filter_map(|invariant| Some(invariant.sum.rounds?.1)).collect();
        let params: Vec<Type> = opaque
            .iter()
            .map(|&value| source.ty(value))
            .chain(loops.iter().map(|_| Type::I64))
            .collect();

        let mut func = Function::new(source.symbol(), Arc::new(Signature::new(&params, Type::I1)));
        let (values, entry) = (opaque.iter().copied().zip(func.params()).collect(), func.entry());
        let mut writer = Writer { source, values, build: Builder::at_end(&mut func, entry) };
        for &value in opaque.iter().filter(|&&value| has_range(source.ty(value))) {
            writer.assume_claim(&Claim::Within(
                value,
                self.known.ranges.set_of(self.known.subject(), value.into()),
            ));
        }
        for invariant in invariants {
            let rounds = invariant.sum.rounds.and_then(|(_, header)| loops.get_index_of(&header));
            let rounds = rounds.map(|index| writer.build.func.param(opaque.len() + index));
            let most = invariant
                .sum
                .rounds
                .and_then(|(_, header)| self.known.rounds_until_used_up(header, &[position]));
            if let Some((rounds, most)) = rounds.zip(most) {
                let is_within = writer.build.icmp_imm(IntPred::Ule, rounds, most);
                writer.assume(is_within);
            }
            writer.assume_invariant(invariant, rounds);
        }
        slice.facts.iter().for_each(|&index| writer.assume_claim(&self.known.fact(index).claim));
        if let Some((condition, truth)) = given {
            writer.assume_claim(&Claim::Within(condition, Range::condition(Some(truth))));
        }
        let passes = writer.test(test, operands);
        writer.build.ret(Some(passes));
        func
    }

    fn slice(&self, roots: impl Iterator<Item = Value>, position: Position) -> Slice {
        let (known, func) = (&self.known, self.known.func);
        let mut slice = Slice { values: roots.collect(), ..Slice::default() };
        for next in 0..MAX_VALUES {
            let Some(&value) = slice.values.get_index(next) else { break };
            if is_copied(func, value) {
                slice.values.extend(func.as_op(value).into_iter().flat_map(Op::operands));
            }
            let named =
                known.info.history(known.info.name_at(value, position)).map(|copy| copy.fact);
            for index in named.take(MAX_FACTS).chain(known.relations.of(value, position)) {
                slice.facts.insert(index);
                match known.fact(index).claim {
                    Claim::Compare(_, a, b)
                    | Claim::CompareFloats(_, a, b)
                    | Claim::Fits(_, a, b) => slice.values.extend([a, b]),
                    Claim::Within(a, _) | Claim::Among(a, _) | Claim::Outside(a, _) => {
                        slice.values.extend([a])
                    }
                }
            }
            for (index, invariant) in self.invariants.of(value) {
                slice.invariants.insert(index);
                slice.values.extend(invariant.sum.terms.iter().map(|term| term.1));
                slice.values.extend(invariant.sum.pace.map(|pace| pace.0));
                slice.values.extend(invariant.unless_at);
            }
        }
        slice
    }
}

fn is_copied(func: &Function, value: Value) -> bool {
    let is_plain = |op: &Op| {
        op.is_pure() && op.operands().iter().all(|&a| has_range(func.ty(a)) || is_copied(func, a))
    };
    func.as_op(value).is_some_and(|op| !matches!(op, Op::Freeze(_)) && is_plain(op))
}

struct Writer<'a> {
    source: &'a Function,
    values: FxHashMap<Value, Value>,
    build: Builder<'a>,
}

impl Writer<'_> {
    fn value(&mut self, original: Value) -> Value {
        let (source, ty) = (self.source, self.source.ty(original));
        if let Some(&copy) = self.values.get(&original) {
            return copy;
        }
        if let Some(constant) = source.as_int(original) {
            return self.build.int(ty, constant.signed());
        }
        let mut op = source.as_op(original).expect("all else is a parameter").clone();
        op.operands_mut().iter_mut().for_each(|operand| *operand = self.value(*operand));
        let copy = self.build.compute(op, source.flags(original), ty);
        self.values.insert(original, copy);
        copy
    }

    fn test(&mut self, test: CheckTest, operands: [Value; 2]) -> Value {
        let [a, b] = operands.map(|operand| self.value(operand));
        let overflows = |build: &mut Builder, op: OverflowOp, a: Value, b: Value| {
            let pair = Type::Pair(build.func.ty(a).lane(), Type::I1.lane());
            let pair = build.insert(Op::Overflowing(op, [a, b]), pair).value();
            build.extract(pair, 1)
        };
        let fails = match test {
            CheckTest::Holds(pred) => return self.build.icmp(pred, a, b),
            CheckTest::Fits(op) => overflows(&mut self.build, op, a, b),
            CheckTest::QuotientFits => {
                let is_min = self.build.icmp_imm(
                    IntPred::Eq,
                    a,
                    Int::signed_min(self.build.func.ty(a).bits()).signed(),
                );
                let is_minus_one = self.build.icmp_imm(IntPred::Eq, b, -1);
                self.build.binary(BinOp::And, is_min, is_minus_one)
            }
        };
        self.build.not(fails)
    }

    fn assume_claim(&mut self, claim: &Claim) {
        let single = |&case: &i64| (case.into(), case.into());
        let holds = match *claim {
            Claim::Compare(pred, a, b) => self.test(CheckTest::Holds(pred), [a, b]),
            Claim::Fits(op, a, b) => self.test(CheckTest::Fits(op), [a, b]),
            Claim::Within(_, range) if range.is_full() => return,
            Claim::Within(value, range) => self.lies_in(value, range.intervals()),
            Claim::Among(value, ref cases) => self.lies_in(value, cases.iter().map(single)),
            Claim::Outside(value, ref cases) => {
                return cases.iter().for_each(|&case| {
                    let value = self.value(value);
                    let differs = self.build.icmp_imm(IntPred::Ne, value, case.into());
                    self.assume(differs);
                });
            }
            Claim::CompareFloats(..) => return,
        };
        self.assume(holds);
    }

    /// Whether the signed reading of a value is in one of some intervals.
    fn lies_in(&mut self, value: Value, intervals: impl Iterator<Item = (i128, i128)>) -> Value {
        let (value, build) = (self.value(value), &mut self.build);
        let mut joined: Vec<(i128, i128)> = Vec::new();
        for (low, high) in intervals {
            match joined.last_mut() {
                Some(last) if last.1 + 1 == low => last.1 = high,
                _ => joined.push((low, high)),
            }
        }
        let tests: Vec<Value> = (joined.into_iter())
            .map(|(low, high)| match (low == high, build.func.ty(value)) {
                (true, Type::I1) if low != 0 => value,
                (true, _) => build.icmp_imm(IntPred::Eq, value, low),
                _ => {
                    let (above, below) = (
                        build.icmp_imm(IntPred::Sge, value, low),
                        build.icmp_imm(IntPred::Sle, value, high),
                    );
                    build.binary(BinOp::And, above, below)
                }
            })
            .collect();
        let any = tests.into_iter().reduce(|a, b| build.binary(BinOp::Or, a, b));
        any.unwrap_or_else(|| build.func.bool(false))
    }

    /// An invariant speaks of exact integers, for which 128 bits stand in.
    fn assume_invariant(&mut self, invariant: &Invariant, rounds: Option<Value>) {
        let Invariant { ref sum, modulus, unless_at, .. } = *invariant;
        let mut terms: Vec<(i128, Value, bool)> = sum
            .terms
            .iter()
            .map(|&(factor, value, signed)| (factor, self.value(value), signed))
            .collect();
        if let Some(((factor, _), rounds)) = sum.rounds.zip(rounds) {
            let mut travel = self.build.resize(rounds, Type::I128, false);
            if let Some((pace, signed)) = sum.pace {
                let pace = self.value(pace);
                let pace = self.build.resize(pace, Type::I128, signed);
                travel = self.build.binary_with(BinOp::Mul, Flags::NSW, travel, pace);
            }
            terms.push((factor, travel, true));
        }
        let build = &mut self.build;
        let mut total = build.int(Type::I128, sum.constant);
        for (factor, mut value, signed) in terms {
            if build.func.ty(value) == Type::PTR {
                value = build.cast(jib_ir::CastOp::PtrToInt, value, Type::I64);
            }
            let (wide, factor) =
                (build.resize(value, Type::I128, signed), build.int(Type::I128, factor));
            let term = build.binary_with(BinOp::Mul, Flags::NSW, wide, factor);
            total = build.binary_with(BinOp::Add, Flags::NSW, total, term);
        }
        let mut holds = match modulus {
            None => build.icmp_imm(IntPred::Sle, total, 0),
            Some(modulus) => {
                let rest = build.binary_imm(BinOp::SRem, total, modulus);
                build.icmp_imm(IntPred::Eq, rest, 0)
            }
        };
        if let Some(start) = unless_at {
            let is_at_start = self.test(CheckTest::Holds(IntPred::Eq), [sum.terms[0].1, start]);
            holds = self.build.binary(BinOp::Or, holds, is_at_start);
        }
        self.assume(holds);
    }

    fn assume(&mut self, condition: Value) {
        self.build.insert(Op::Assume(condition), Type::Void);
    }
}
