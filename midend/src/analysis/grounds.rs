//! Traces the bounds of a range back to the source that set them, for remarks.

use jib_ir::{BinOp, CastOp, CheckTest, Const, Def, Inst, Loc, Op, Value};
use rustc_hash::FxHashSet;

use super::Range;
use super::facts::Fact;
use super::predicate_info::{Constraint, Name};
use super::propagation::Subject;
use crate::Explanation;

/// A longer list would explain less.
const MAX_GROUNDS: usize = 5;
/// How many bounds are traced for one check.
const MAX_VISITS: usize = 64;

/// One end of a range's signed reading.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum End {
    Lower,
    Upper,
}

impl End {
    const BOTH: [Self; 2] = [Self::Lower, Self::Upper];

    fn of(self, range: Range) -> i128 {
        let (low, high) = range.bounds(true);
        if self == Self::Lower { low } else { high }
    }

    fn opposite(self) -> Self {
        if self == Self::Lower { Self::Upper } else { Self::Lower }
    }

    /// A range without its bound at this end.
    fn opened(self, range: Range) -> Range {
        let (low, high) = range.bounds(true);
        let (low, high) = if self == Self::Lower { (i128::MIN, low) } else { (high, i128::MAX) };
        range.union(Range::signed(range.width(), low, high))
    }
}

/// Collects the reasons why one check passes.
pub(crate) struct Grounds<'a> {
    subject: Subject<'a>,
    range: &'a dyn Fn(Name) -> Range,
    check: Inst,
    seen: FxHashSet<(Name, End)>,
    found: Vec<(Loc, String)>,
}

impl<'a> Grounds<'a> {
    /// No reason yet for a check, whose function's names have these ranges.
    pub(crate) fn new(subject: Subject<'a>, range: &'a dyn Fn(Name) -> Range, check: Inst) -> Self {
        Self { subject, range, check, seen: FxHashSet::default(), found: Vec::new() }
    }

    /// Adds what has set the bounds without which the operands' ranges would not pass a test.
    pub(crate) fn trace_needed_bounds(&mut self, test: CheckTest, operands: [Value; 2]) {
        let [a, b] = operands.map(|operand| self.name_before(self.check, operand));
        let (left, right) = ((self.range)(a), (self.range)(b));
        for end in End::BOTH {
            if end.opened(left).passes(test, right) != Some(true) {
                self.trace(a, end);
            }
            if left.passes(test, end.opened(right)) != Some(true) {
                self.trace(b, end);
            }
        }
    }

    /// Adds what has set one bound of an operand.
    pub(crate) fn trace_operand(&mut self, operand: Value, end: End) {
        self.trace(self.name_before(self.check, operand), end);
    }

    /// Adds the place that has taught a fact.
    pub(crate) fn cite_fact(&mut self, fact: &Fact) {
        let func = self.subject.func;
        let (inst, phrase) = match *func.op(fact.origin) {
            _ if fact.is_from_callers() => return self.cite_callers(),
            Op::Branch(condition) => {
                (func.as_inst(condition).unwrap_or(fact.origin), "this condition")
            }
            Op::Switch(..) => (fact.origin, "this switch"),
            Op::Assume(_) => (fact.origin, "this assumption"),
            Op::Check(..) => (fact.origin, "this earlier check"),
            _ => (fact.origin, "this earlier access"),
        };
        self.cite(func.loc(inst), phrase);
    }

    /// Adds a loop's phi, at the place that gives it its next value.
    pub(crate) fn cite_loop_variable(&mut self, phi: Value) {
        let Subject { func, info, .. } = self.subject;
        let Some(phi) = func.as_inst(phi) else { return };
        let returning = func
            .preds(func.block_of(phi))
            .iter()
            .filter(|&&edge| !info.facts.is_forward(func, edge));
        let places = returning.flat_map(|&edge| {
            func.as_inst(func.phi_input(phi, edge)).into_iter().chain([func.terminator(edge.from)])
        });
        if let Some(loc) = places.map(|inst| func.loc(inst)).find(|loc| loc.is_known()) {
            self.cite(loc, "the way this loop variable changes");
        }
    }

    /// Adds an operation that bounds its result whatever it is given, and says whether it is one.
    pub(crate) fn cite_operation(&mut self, value: Value) -> bool {
        let func = self.subject.func;
        let Some(inst) = func.as_inst(value) else { return false };
        let phrase = match *func.op(inst) {
            Op::Binary(BinOp::And, _) => "this mask",
            Op::Binary(BinOp::SRem | BinOp::URem, _) => "this remainder",
            Op::Binary(BinOp::SDiv | BinOp::UDiv, _) => "this quotient",
            Op::Binary(BinOp::LShr | BinOp::AShr, _) => "this shift",
            Op::Binary(BinOp::SMin | BinOp::UMin, _) => "this minimum",
            Op::Binary(BinOp::SMax | BinOp::UMax, _) => "this maximum",
            Op::Unary(..) => "this function's result",
            _ => return false,
        };
        self.cite(func.loc(inst), phrase);
        true
    }

    /// The first few reasons, in the order of the source.
    pub(crate) fn into_explanation(mut self) -> Explanation {
        self.found.truncate(MAX_GROUNDS);
        self.found.sort_by_key(|&(loc, _)| (loc.file, loc.line, loc.column));
        Explanation { facts: self.found, ..Explanation::default() }
    }

    fn trace(&mut self, name: Name, end: End) {
        let (Subject { func, info, .. }, range) = (self.subject, (self.range)(name));
        let is_bounded = end.of(range) != end.of(Range::full(range.width()));
        if !is_bounded || self.seen.len() >= MAX_VISITS || !self.seen.insert((name, end)) {
            return;
        }
        let Some(copy) = info.as_copy(name) else {
            return self.trace_definition(info.original(name), end);
        };
        if end.of((self.range)(copy.previous)) == end.of(range) {
            return self.trace(copy.previous, end);
        }
        self.cite_fact(info.fact_of(copy));
        if let Constraint::Compares(_, other) = copy.constraint
            && func.as_const(info.original(other)).is_none()
        {
            self.trace(other, end);
        }
    }

    fn trace_definition(&mut self, value: Value, end: End) {
        let Subject { func, info, .. } = self.subject;
        let Some(inst) = func.as_inst(value) else {
            if matches!(func.def(value), Def::Param(_)) {
                self.cite_callers();
            }
            return;
        };
        match *func.op(inst) {
            Op::Load { .. } => {
                self.cite(func.loc(inst), "all values that this variable ever holds")
            }
            Op::Call(_) => self.cite(func.loc(inst), "all values that this call can return"),
            Op::Phi(ref inputs) => {
                let edges = func.preds(func.block_of(inst)).iter().zip(inputs);
                for (&edge, &input) in
                    edges.filter(|(edge, _)| info.facts.dominators().is_reachable(edge.from))
                {
                    let name = info.name_at(input, info.facts.on_edge(func, edge));
                    if end.of((self.range)(name)) == end.of((self.range)(value.into())) {
                        self.trace(name, end);
                        if func
                            .preds(func.block_of(inst))
                            .iter()
                            .any(|&edge| !info.facts.is_forward(func, edge))
                        {
                            self.cite_loop_variable(value);
                        }
                    }
                }
            }
            Op::Cast(CastOp::ZExt | CastOp::SExt, narrow)
                if func.ty(narrow).bits() < 32
                    && (self.range)(self.name_before(inst, narrow)).is_full() =>
            {
                self.cite(func.loc(func.as_inst(narrow).unwrap_or(inst)), "the type of this value");
            }
            Op::Binary(BinOp::Sub, [a, b]) => {
                self.trace(self.name_before(inst, a), end);
                self.trace(self.name_before(inst, b), end.opposite());
            }
            ref op => {
                let is_mask = self.cite_operation(value) && matches!(op, Op::Binary(BinOp::And, _));
                let operands =
                    op.operands().iter().filter(|&&operand| !is_mask && func.ty(operand).is_int());
                for &operand in operands
                    .filter(|&&operand| !matches!(func.as_const(operand), Some(Const::Bits(_))))
                {
                    self.trace(self.name_before(inst, operand), end);
                }
            }
        }
    }

    fn name_before(&self, inst: Inst, value: Value) -> Name {
        self.subject.info.name_at(value, self.subject.info.facts.before(inst))
    }

    fn cite_callers(&mut self) {
        let Subject { func, module, .. } = self.subject;
        self.cite(module.symbols[func.symbol()].loc, "all calls of this function");
    }

    fn cite(&mut self, loc: Loc, phrase: &str) {
        let place = |loc: Loc| (loc.file, loc.line);
        if loc.is_known()
            && !self.found.iter().any(|(old, words)| place(*old) == place(loc) && words == phrase)
        {
            self.found.push((loc, phrase.into()));
        }
    }
}
