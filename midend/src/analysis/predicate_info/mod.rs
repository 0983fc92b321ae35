//! Gives a value a new name wherever a fact says something about it.
//!
//! ```text
//! if (x < n) {          if (x < n) {
//!     use(x);     =>        x1 = x, known to be < n;
//! }                         use(x1);
//!                       }
//! ```
//!
//! An analysis that keeps one result for each name is then sensitive to branches, assumptions and
//! checks. The copies exist only in this table, so the function and its analyses stay as they are,
//! and no consumer has anything to remove.

mod print;

use cranelift_entity::{EntityRef, entity_impl};
use jib_ir::{BinOp, CastOp, FloatPred, Function, Int, IntPred, Op, Value};

use super::facts::{Claim, Fact, Facts, Position, Timeline, TimelineBuilder};

/// Through how many casts and constant offsets a fact is carried back to their operand.
const MAX_CARRY_DEPTH: usize = 3;

/// How many of the nearest facts on a value are searched for one that excludes a constant.
const MAX_EXCLUSIONS: usize = 16;

/// A value under its own name, or under that of a [`Copy`](struct@Copy).
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(u32);
entity_impl!(Name, "name");

impl From<Value> for Name {
    #[inline]
    fn from(value: Value) -> Self {
        Self(value.as_u32())
    }
}

/// A value where one more fact is known about it.
#[derive(Clone, Copy, Debug)]
pub struct Copy {
    /// The value.
    pub original: Value,
    /// Its name before the fact.
    pub previous: Name,
    /// The fact's index in [`Facts::all`].
    pub fact: u32,
    /// What the fact says about it.
    pub constraint: Constraint,
}

/// What is known about a [`Copy`](struct@Copy).
#[derive(Clone, Copy, Debug)]
pub enum Constraint {
    /// It compares this way with another value.
    Compares(IntPred, Name),
    /// It is the only operand of the fact's claim that is no constant.
    Claimed,
    /// It is the variable operand of a cast, or of an offset by a constant, that has this name.
    Yields(Name),
}

/// The facts of a function, and the names that they give to values.
pub struct PredicateInfo {
    /// The facts.
    pub facts: Facts,
    copies: Vec<Copy>,
    timeline: Timeline,
    /// Lower names are those of values.
    first_copy: usize,
}

impl PredicateInfo {
    /// Names the operands of each fact.
    pub fn new(func: &Function, facts: Facts) -> Self {
        let first_copy = func.value_capacity();
        let timeline = TimelineBuilder::new(first_copy);
        let mut namer = Namer { func, timeline, copies: Vec::with_capacity(2 * facts.all().len()) };
        for (index, fact) in (0..).zip(facts.all()) {
            namer.name_operands(index, fact);
        }
        Self { facts, copies: namer.copies, timeline: namer.timeline.finish(), first_copy }
    }

    /// The name that a value has at a position.
    #[inline]
    pub fn name_at(&self, value: Value, position: Position) -> Name {
        self.timeline.top(value, position).map_or(value.into(), |copy| self.name_of_copy(copy))
    }

    /// A bound on the indices of names.
    pub fn name_capacity(&self) -> usize {
        self.first_copy + self.copies.len()
    }

    /// All copies, by rising position.
    pub fn copies(&self) -> &[Copy] {
        &self.copies
    }

    /// The name of the copy with this index.
    #[inline]
    pub fn name_of_copy(&self, index: usize) -> Name {
        Name::new(self.first_copy + index)
    }

    /// The copy that has a name, unless that is a value's own.
    #[inline]
    pub fn as_copy(&self, name: Name) -> Option<&Copy> {
        self.copy_index(name).map(|index| &self.copies[index])
    }

    #[inline]
    fn copy_index(&self, name: Name) -> Option<usize> {
        name.index().checked_sub(self.first_copy)
    }

    /// The copies behind a name, newest first.
    pub fn history(&self, name: Name) -> impl Iterator<Item = &Copy> {
        std::iter::successors(self.as_copy(name), |copy| self.as_copy(copy.previous))
    }

    /// Whether a fact behind a name rules out a constant, which a range can say only at its ends.
    pub fn excludes(&self, func: &Function, name: Name, constant: Int) -> bool {
        let is_among = |cases: &[i64]| cases.binary_search(&(constant.signed() as i64)).is_ok();
        self.history(name).take(MAX_EXCLUSIONS).any(|copy| {
            match (copy.constraint, &self.fact_of(copy).claim) {
                (Constraint::Compares(IntPred::Ne, other), _) => {
                    func.as_int(self.original(other)) == Some(constant)
                }
                (Constraint::Claimed, Claim::Among(_, cases)) => !is_among(cases),
                (Constraint::Claimed, Claim::Outside(_, cases)) => is_among(cases),
                _ => false,
            }
        })
    }

    /// The value behind a name.
    #[inline]
    pub fn original(&self, name: Name) -> Value {
        self.as_copy(name).map_or(Value::new(name.index()), |copy| copy.original)
    }

    /// The fact behind a copy.
    #[inline]
    pub fn fact_of(&self, copy: &Copy) -> &Fact {
        &self.facts.all()[copy.fact as usize]
    }
}

struct Namer<'f> {
    func: &'f Function,
    timeline: TimelineBuilder,
    copies: Vec<Copy>,
}

impl Namer<'_> {
    fn name_operands(&mut self, index: u32, fact: &Fact) {
        let func = self.func;
        let is_constant = |value: Value| func.as_const(value).is_some();
        match fact.claim {
            Claim::Compare(pred, a, b) => {
                let (a_name, b_name) = (self.current(a, fact), self.current(b, fact));
                self.add(a, index, fact, Constraint::Compares(pred, b_name));
                self.add(b, index, fact, Constraint::Compares(pred.swapped(), a_name));
            }
            Claim::CompareFloats(FloatPred::Oeq, a, b) | Claim::Fits(_, a, b)
                if is_constant(a) || is_constant(b) =>
            {
                self.add(if is_constant(a) { b } else { a }, index, fact, Constraint::Claimed);
            }
            Claim::CompareFloats(..) | Claim::Fits(..) => {}
            Claim::Within(value, _) | Claim::Among(value, _) | Claim::Outside(value, _) => {
                self.add(value, index, fact, Constraint::Claimed);
            }
        }
    }

    fn current(&mut self, value: Value, fact: &Fact) -> Name {
        let copy = self.timeline.advance(value, fact.learnt);
        copy.map_or(value.into(), |copy| Name::new(self.func.value_capacity() + copy))
    }

    fn add(&mut self, mut original: Value, index: u32, fact: &Fact, mut constraint: Constraint) {
        if self.func.as_const(original).is_some() {
            return;
        }
        for _ in 0..=MAX_CARRY_DEPTH {
            let previous = self.current(original, fact);
            self.timeline.push(original, fact.learnt, fact.end);
            self.copies.push(Copy { original, previous, fact: index, constraint });
            let Some(operand) = invertible_operand(self.func, original) else { return };
            (constraint, original) = (Constraint::Yields(self.current(original, fact)), operand);
        }
    }
}

/// The variable operand of an integer cast, or of a sum or a difference with a constant.
pub(crate) fn invertible_operand(func: &Function, value: Value) -> Option<Value> {
    let operand = match *func.as_op(value)? {
        Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc, operand) => operand,
        Op::Binary(BinOp::Add | BinOp::Sub, [a, b]) if func.as_int(b).is_some() => a,
        Op::Binary(BinOp::Add | BinOp::Sub, [a, b]) if func.as_int(a).is_some() => b,
        _ => return None,
    };
    func.as_const(operand).is_none().then_some(operand)
}
