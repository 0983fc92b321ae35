//! Writes the instructions that compute polynomials and test clauses.

use jib_ir::{BinOp, Builder, CastOp, Flags, Function, IntPred, Type, Value};
use rustc_hash::FxHashMap;

use crate::analysis::evolution::{Atom, Clause, Evolution, Poly};

/// Computes modulo 2^64. It reuses what it has computed, so each call must build at a place that
/// the earlier ones dominate.
#[derive(Clone)]
pub struct Expander {
    quotients: Vec<(Poly, i128)>,
    atoms: FxHashMap<Atom, Value>,
    sums: FxHashMap<Poly, Value>,
}

impl Expander {
    /// An expander for the polynomials that an evolution has given so far.
    pub fn new(evolution: &Evolution) -> Self {
        let quotients = evolution.quotients().to_vec();
        Self { quotients, atoms: FxHashMap::default(), sums: FxHashMap::default() }
    }

    /// A polynomial without rounds, as an `i64`.
    pub fn integer(&mut self, b: &mut Builder, poly: &Poly) -> Value {
        if poly.terms().is_empty() {
            return b.int(Type::I64, poly.constant);
        }
        let sum = self.sum(b, poly.variable_part());
        if poly.constant == 0 { sum } else { b.binary_imm(BinOp::Add, sum, poly.constant) }
    }

    /// A polynomial without rounds as a value of any type that has forms.
    pub fn value(&mut self, b: &mut Builder, poly: &Poly, ty: Type) -> Value {
        if ty == Type::PTR {
            return self.address(b, poly, base_pointer(b.func, poly));
        }
        let wide = self.integer(b, poly);
        b.resize(wide, ty, true)
    }

    /// An address as a step from `base`, whose object it keeps. Without one it steps from null,
    /// which reaches any object; an integer made into a pointer reaches only those that escape.
    pub fn address(&mut self, b: &mut Builder, poly: &Poly, base: Option<Value>) -> Value {
        let (base, offset) = match base {
            Some(base) => (base, poly.clone() - &Atom::Value(base).into()),
            None => (b.int(Type::PTR, 0), poly.clone()),
        };
        let offset = self.integer(b, &offset);
        b.ptr_add(base, offset, 1, Flags::empty())
    }

    /// The clauses with their indices, where a lower and an upper bound on one sum have become
    /// one clause and a width for [`test`](Self::test).
    pub fn pair_up(clauses: &[Clause]) -> Vec<(usize, Clause, Option<i128>)> {
        let mut tests: Vec<(usize, Clause, Option<i128>)> = Vec::new();
        for (index, clause) in clauses.iter().enumerate() {
            let opposite = clause.single().and_then(|upper| {
                tests.iter_mut().filter(|test| test.2.is_none()).find_map(|test| {
                    let width = (test.1.single()?.clone() + upper).as_constant()?;
                    let is_exact = (0..1 << 62).contains(&width) && upper.constant.abs() < 1 << 62;
                    is_exact.then_some((test, width))
                })
            });
            match opposite {
                Some((test, width)) => test.2 = Some(width),
                None => tests.push((index, clause.clone(), None)),
            }
        }
        tests
    }

    /// Whether a clause holds; with `width`, whether its one polynomial is in `0..=width`.
    pub fn test(&mut self, b: &mut Builder, clause: &Clause, width: Option<i128>) -> Value {
        match (clause, width) {
            (Clause::Any(polys), Some(width)) => {
                let sum = self.integer(b, &polys[0]);
                b.icmp_imm(IntPred::Ule, sum, width)
            }
            (Clause::Any(polys), None) => {
                let holds: Vec<Value> =
                    polys.iter().map(|poly| self.is_not_negative(b, poly)).collect();
                let any = holds.into_iter().reduce(|one, other| b.binary(BinOp::Or, one, other));
                any.unwrap_or_else(|| b.func.bool(false))
            }
            (Clause::Outside { offset, length }, _) => {
                let (offset, length) = (self.integer(b, offset), self.integer(b, length));
                b.icmp(IntPred::Uge, offset, length)
            }
        }
    }

    /// Whether all clauses hold, without a branch.
    pub fn all_hold(&mut self, b: &mut Builder, clauses: &[Clause]) -> Value {
        let mut all = b.func.bool(true);
        for (_, clause, width) in Self::pair_up(clauses) {
            let holds = self.test(b, &clause, width);
            let holds = b.freeze(holds);
            all = if b.func.as_int(all).is_some_and(|c| !c.is_zero()) {
                holds
            } else {
                b.binary(BinOp::And, all, holds)
            };
        }
        all
    }

    /// Compares the variable part, which fits in 64 bits, with the constant, which may not.
    fn is_not_negative(&mut self, b: &mut Builder, poly: &Poly) -> Value {
        let is_negated = matches!(poly.terms(), [(atoms, -1)] if atoms.len() == 1);
        let (pred, sum, limit) = match is_negated {
            true => (IntPred::Sle, -poly.variable_part(), poly.constant),
            false => (IntPred::Sge, poly.variable_part(), -poly.constant),
        };
        if i64::try_from(limit).is_err() {
            return b.func.bool(poly.constant > 0);
        }
        let sum = self.integer(b, &sum);
        b.icmp_imm(pred, sum, limit)
    }

    fn sum(&mut self, b: &mut Builder, poly: Poly) -> Value {
        if let Some(&known) = self.sums.get(&poly) {
            return known;
        }
        let mut product_of = |monomial: &[Atom]| {
            let factors: Vec<Value> = monomial.iter().map(|&atom| self.atom(b, atom)).collect();
            let product = factors.into_iter().reduce(|one, other| b.binary(BinOp::Mul, one, other));
            product.expect("a monomial has an atom")
        };
        let terms: Vec<(Value, i128)> =
            poly.terms().iter().map(|(monomial, c)| (product_of(monomial), *c)).collect();
        let mut sum: Option<Value> = None;
        for (product, coefficient) in terms {
            let op = if coefficient < 0 && sum.is_some() { BinOp::Sub } else { BinOp::Add };
            let factor = if op == BinOp::Sub { -coefficient } else { coefficient };
            let term =
                if factor == 1 { product } else { b.binary_imm(BinOp::Mul, product, factor) };
            sum = Some(sum.map_or(term, |sum| b.binary(op, sum, term)));
        }
        let sum = sum.unwrap_or_else(|| b.int(Type::I64, 0));
        self.sums.insert(poly, sum);
        sum
    }

    fn atom(&mut self, b: &mut Builder, atom: Atom) -> Value {
        if let Some(&known) = self.atoms.get(&atom) {
            return known;
        }
        let value = match atom {
            Atom::Value(value) => as_wide_integer(b, value),
            Atom::Quotient(index) => {
                let (numerator, divisor) = self.quotients[index as usize].clone();
                if divisor.count_ones() == 1 {
                    let numerator = self.integer(b, &numerator);
                    b.binary_imm(BinOp::AShr, numerator, divisor.ilog2().into())
                } else {
                    let raised = self.integer(b, &(numerator + divisor));
                    let quotient = b.binary_imm(BinOp::SDiv, raised, divisor);
                    b.binary_imm(BinOp::Add, quotient, -1)
                }
            }
            Atom::Round(_) => unreachable!("a round has no value outside its loop"),
        };
        self.atoms.insert(atom, value);
        value
    }
}

/// The only pointer in a polynomial, if the rest is an offset from it.
pub fn base_pointer(func: &Function, poly: &Poly) -> Option<Value> {
    let mut pointers = poly.atoms().filter_map(|atom| match atom {
        Atom::Value(value) if func.ty(value) == Type::PTR => Some(value),
        _ => None,
    });
    let base = pointers.next().filter(|_| pointers.next().is_none())?;
    (poly.split(Atom::Value(base))?.0 == 1.into()).then_some(base)
}

/// The signed reading of an integer or a pointer, as an `i64`.
pub fn as_wide_integer(b: &mut Builder, value: Value) -> Value {
    match b.func.ty(value) {
        Type::PTR => b.cast(CastOp::PtrToInt, value, Type::I64),
        _ => b.resize(value, Type::I64, true),
    }
}
