//! Asks z3 whether a probed condition always has one truth, in a function without cycles.
//!
//! Each value becomes a bit vector `v` and a flag `p` for poison. Undefined behaviour and a failed
//! check end the path. An address that is promised not to wrap is poison if it does.

use std::fmt::Write;

use jib_ir::{
    BinOp, CastOp, CheckTest, Edge, Flags, Function, Inst, IntPred, Op, OverflowOp, Type, UnOp,
    Value,
};

use crate::support::{Run, tool};

/// The work that z3 may spend on one question. Unlike a time limit, it is repeatable.
const WORK_LIMIT: u32 = 2_000_000;

/// Whether the condition of a probe has this truth whenever it is reached and is not poison.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub func: &'a Function,
    pub probe: i128,
    pub truth: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Proved,
    Refuted,
    Unknown,
}

pub fn judge(questions: &[Question]) -> Vec<Verdict> {
    let mut script = String::new();
    for group in questions.chunk_by(|a, b| a.func.symbol() == b.func.symbol()) {
        write!(
            script,
            "(reset)(set-option :rlimit {WORK_LIMIT})(set-logic QF_BV){}",
            model(group[0].func)
        )
        .unwrap();
        for Question { probe, truth, .. } in group {
            writeln!(script, "(check-sat-assuming (probe{probe}_{}))", !truth).unwrap();
        }
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, script).unwrap();
    let answers = tool("z3").arg("-smt2").arg(file.path()).outcome().unwrap().stdout;
    let verdict = |answer: &str| match answer {
        "unsat" => Verdict::Proved,
        "sat" => Verdict::Refuted,
        "unknown" => Verdict::Unknown,
        _ => panic!("z3 says {answer}"),
    };
    let verdicts: Vec<Verdict> = answers.lines().map(verdict).collect();
    assert_eq!(verdicts.len(), questions.len());
    verdicts
}

/// Definitions up to `probeN_true` and `probeN_false`, which say that a probe sees that truth.
fn model(func: &Function) -> String {
    let (terms, mut text) = (Terms(func), String::new());
    let mut define = |name: &str, sort: &str, term: Option<&str>| match term {
        Some(term) => writeln!(text, "(define-fun {name} () {sort} {term})").unwrap(),
        None => writeln!(text, "(declare-const {name} {sort})").unwrap(),
    };
    let mut probes = Vec::new();
    for param in func.params() {
        define(&param.to_string(), &terms.sort(param), None);
        define(&format!("p{param}"), "Bool", Some("false"));
    }
    for block in func.reverse_postorder() {
        let entries: String =
            func.preds(block).iter().map(|&edge| format!(" {}", taken(edge))).collect();
        let mut runs = format!("(or {} {entries})", block == func.entry());
        for inst in func.insts(block) {
            let value = inst.value();
            if let Type::Scalar(_) = func.ty(value) {
                let (bits, poison) = terms.result(inst);
                define(&value.to_string(), &terms.sort(value), Some(&bits));
                define(&format!("p{value}"), "Bool", Some(&poison));
            }
            if let Op::Call(call) = func.op(inst) {
                let (number, condition) =
                    (func.as_int(call.args()[0]).unwrap().signed(), call.args()[1]);
                let is_seen = format!("{runs} (not {})", terms.poison(condition));
                probes.extend([false, true].map(|truth| {
                    let has_truth = format!("(= {} #b{})", terms.bits(condition), u8::from(truth));
                    (format!("probe{number}_{truth}"), format!("(and {is_seen} {has_truth})"))
                }));
            }
            if let Some(goes_on) = terms.goes_on(inst) {
                define(&format!("after{value}"), "Bool", Some(&format!("(and {runs} {goes_on})")));
                runs = format!("after{value}");
            }
        }
        for edge in func.edges(block) {
            define(&taken(edge), "Bool", Some(&format!("(and {runs} {})", terms.chooses(edge))));
        }
    }
    for (name, term) in probes {
        writeln!(text, "(declare-const {name} Bool)(assert (=> {name} {term}))").unwrap();
    }
    text
}

fn taken(edge: Edge) -> String {
    format!("{}_{}", edge.from, edge.index)
}

#[derive(Clone, Copy)]
struct Terms<'a>(&'a Function);

impl Terms<'_> {
    fn width(self, value: Value) -> u32 {
        self.0.ty(value).bits()
    }

    fn sort(self, value: Value) -> String {
        format!("(_ BitVec {})", self.width(value))
    }

    fn bits(self, value: Value) -> String {
        self.0.as_int(value).map_or(value.to_string(), |int| number(int.unsigned(), int.width()))
    }

    fn poison(self, value: Value) -> String {
        if self.0.as_int(value).is_some() { "false".into() } else { format!("p{value}") }
    }

    fn any_poison(self, values: &[Value]) -> String {
        format!(
            "(or false {})",
            values.iter().map(|&value| self.poison(value) + " ").collect::<String>()
        )
    }

    /// A value's signed or unsigned reading, with so many more bits.
    fn extended(self, value: Value, signed: bool, more: u32) -> String {
        format!("((_ {}_extend {more}) {})", if signed { "sign" } else { "zero" }, self.bits(value))
    }

    fn is_negative(self, value: Value) -> String {
        format!("(bvslt {} {})", self.bits(value), number(0, self.width(value)))
    }

    fn compares(self, pred: IntPred, [a, b]: [Value; 2]) -> String {
        let name = match pred {
            IntPred::Eq => "=".into(),
            IntPred::Ne => "distinct".into(),
            _ => format!("bv{pred:?}").to_lowercase(),
        };
        format!("({name} {} {})", self.bits(a), self.bits(b))
    }

    /// Whether a sum, a difference, a product or a shift differs from its exact result.
    fn wraps(self, op: BinOp, signed: bool, [a, b]: [Value; 2]) -> String {
        let name = format!("bv{op:?}").to_lowercase();
        let is_small = matches!(op, BinOp::Add | BinOp::Sub)
            || self.0.as_int(b).is_some_and(|b| (0..8).contains(&b.signed()));
        let more = if is_small { 8 } else { self.width(a) };
        let [x, y] = [a, b].map(|value| self.extended(value, signed, more));
        let kind = if signed { "sign" } else { "zero" };
        format!(
            "(distinct ({name} {x} {y}) ((_ {kind}_extend {more}) ({name} {} {})))",
            self.bits(a),
            self.bits(b)
        )
    }

    fn overflows(self, op: OverflowOp, operands: [Value; 2]) -> String {
        self.wraps(op.wrapping(), op.is_signed(), operands)
    }

    /// The bits of an instruction's result, and whether it is poison.
    fn result(self, inst: Inst) -> (String, String) {
        let (func, flags, width) = (self.0, self.0.flags(inst.value()), self.width(inst.value()));
        let as_bit = |condition: String| format!("(ite {condition} #b1 #b0)");
        let promise = |flag: Flags, broken: String| {
            if flags.intersects(flag) { broken } else { "false".into() }
        };
        let (bits, broken) = match *func.op(inst) {
            Op::Phi(ref inputs) => {
                let merged = |term: fn(Self, Value) -> String| {
                    let edges = func.preds(func.block_of(inst)).iter().zip(inputs);
                    edges.fold(term(self, inputs[0]), |rest, (&edge, &input)| {
                        format!("(ite {} {} {rest})", taken(edge), term(self, input))
                    })
                };
                return (merged(Self::bits), merged(Self::poison));
            }
            Op::Select([condition, yes, no]) => {
                let chosen = |term: fn(Self, Value) -> String| {
                    format!(
                        "(ite (= {} #b1) {} {})",
                        self.bits(condition),
                        term(self, yes),
                        term(self, no)
                    )
                };
                return (
                    chosen(Self::bits),
                    format!("(or {} {})", self.poison(condition), chosen(Self::poison)),
                );
            }
            Op::Extract(pair, 1) => {
                let &Op::Overflowing(op, operands) = func.as_op(pair).unwrap() else {
                    unreachable!()
                };
                return (as_bit(self.overflows(op, operands)), self.any_poison(&operands));
            }
            Op::Icmp(pred, [a, b]) => {
                let differ = format!("(distinct {} {})", self.is_negative(a), self.is_negative(b));
                (as_bit(self.compares(pred, [a, b])), promise(Flags::SAMESIGN, differ))
            }
            Op::Cast(CastOp::Trunc, a) => {
                let low = format!("((_ extract {} 0) {})", width - 1, self.bits(a));
                let loses = |kind| {
                    format!(
                        "(distinct {} ((_ {kind}_extend {}) {low}))",
                        self.bits(a),
                        self.width(a) - width
                    )
                };
                (
                    low.clone(),
                    format!(
                        "(or {} {})",
                        promise(Flags::NSW, loses("sign")),
                        promise(Flags::NUW, loses("zero"))
                    ),
                )
            }
            Op::Cast(op, a) => (
                self.extended(a, op == CastOp::SExt, width - self.width(a)),
                promise(Flags::NNEG, self.is_negative(a)),
            ),
            Op::Unary(UnOp::Abs, a) => {
                let is_min = format!("(= {} {})", self.bits(a), number(1 << (width - 1), width));
                (
                    format!("(ite {} (bvneg {1}) {1})", self.is_negative(a), self.bits(a)),
                    promise(Flags::NSW, is_min),
                )
            }
            Op::PtrAdd { args: [base, index], scale, .. } => {
                let exact = |signed| {
                    format!(
                        "(bvadd {} (bvmul {} {}))",
                        self.extended(base, false, 8),
                        self.extended(index, signed, 8),
                        number(scale.into(), 72)
                    )
                };
                let wraps =
                    |signed| format!("(distinct #x00 ((_ extract 71 64) {}))", exact(signed));
                let broken = format!(
                    "(or {} {})",
                    promise(Flags::INBOUNDS, wraps(true)),
                    promise(Flags::NUW, wraps(false))
                );
                (format!("((_ extract 63 0) {})", exact(true)), broken)
            }
            Op::Binary(op, [a, b]) => {
                let shares = format!(
                    "(distinct (bvand {} {}) {})",
                    self.bits(a),
                    self.bits(b),
                    number(0, width)
                );
                let is_shift = matches!(op, BinOp::Shl | BinOp::LShr | BinOp::AShr);
                let broken = [
                    promise(Flags::NSW, self.wraps(op, true, [a, b])),
                    promise(Flags::NUW, self.wraps(op, false, [a, b])),
                    promise(Flags::DISJOINT, shares),
                    format!(
                        "(and {is_shift} (bvuge {} {}))",
                        self.bits(b),
                        number(width.into(), width)
                    ),
                ];
                (self.binary(op, [a, b]), format!("(or {})", broken.join(" ")))
            }
            ref op => panic!("{op:?} has no model"),
        };
        (bits, format!("(or {broken} {})", self.any_poison(func.operands(inst))))
    }

    fn binary(self, op: BinOp, [a, b]: [Value; 2]) -> String {
        let (x, y, width) = (self.bits(a), self.bits(b), self.width(a));
        let first_if = |pred| format!("(ite {} {x} {y})", self.compares(pred, [a, b]));
        let saturated = |op: OverflowOp, limit: String| {
            format!(
                "(ite {} {limit} {})",
                self.overflows(op, [a, b]),
                self.binary(op.wrapping(), [a, b])
            )
        };
        let min = 1 << (width - 1);
        let signed_limit = format!(
            "(ite {} {} {})",
            self.is_negative(a),
            number(min, width),
            number(min - 1, width)
        );
        match op {
            BinOp::SMin => first_if(IntPred::Slt),
            BinOp::SMax => first_if(IntPred::Sgt),
            BinOp::UMin => first_if(IntPred::Ult),
            BinOp::UMax => first_if(IntPred::Ugt),
            BinOp::SAddSat => saturated(OverflowOp::SAdd, signed_limit),
            BinOp::SSubSat => saturated(OverflowOp::SSub, signed_limit),
            BinOp::UAddSat => saturated(OverflowOp::UAdd, number(2 * min - 1, width)),
            BinOp::USubSat => saturated(OverflowOp::USub, number(0, width)),
            _ => format!("({} {x} {y})", format!("bv{op:?}").to_lowercase()),
        }
    }

    /// The condition under which execution gets past an instruction that may stop it.
    fn goes_on(self, inst: Inst) -> Option<String> {
        let func = self.0;
        let (needed, holds) = match *func.op(inst) {
            Op::Assume(condition) => {
                (func.operands(inst), format!("(= {} #b1)", self.bits(condition)))
            }
            Op::Branch(_) | Op::Switch(..) => (func.operands(inst), "true".into()),
            Op::Check(kind, operands) => match kind.test() {
                CheckTest::Holds(pred) => (func.operands(inst), self.compares(pred, operands)),
                CheckTest::Fits(op) => {
                    (func.operands(inst), format!("(not {})", self.overflows(op, operands)))
                }
                CheckTest::QuotientFits => panic!("{kind:?} has no model"),
            },
            Op::Binary(op, [a, b]) if op.is_division() => {
                let (width, is_signed) = (self.width(a), matches!(op, BinOp::SDiv | BinOp::SRem));
                let is = |value: Value, bits: u128| {
                    format!("(= {} {})", self.bits(value), number(bits, width))
                };
                let overflows = format!(
                    "(and {is_signed} {} {})",
                    is(a, 1 << (width - 1)),
                    is(b, (1 << width) - 1)
                );
                (&func.operands(inst)[1..], format!("(not (or {} {overflows}))", is(b, 0)))
            }
            _ => return None,
        };
        Some(format!("(and (not {}) {holds})", self.any_poison(needed)))
    }

    fn chooses(self, edge: Edge) -> String {
        match self.0.op(self.0.terminator(edge.from)) {
            &Op::Branch(condition) => format!("(= {} #b{})", self.bits(condition), 1 - edge.index),
            Op::Switch(value, cases) => {
                let is_case = |case: &jib_ir::Int| {
                    format!("(= {} {}) ", self.bits(*value), number(case.unsigned(), case.width()))
                };
                match edge.index as usize {
                    0 => format!("(not (or {}))", cases.iter().map(is_case).collect::<String>()),
                    index => is_case(&cases[index - 1]),
                }
            }
            _ => "true".into(),
        }
    }
}

fn number(bits: u128, width: u32) -> String {
    format!("(_ bv{bits} {width})")
}
